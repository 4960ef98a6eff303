//! A checked derivation as a store keeps it. It is encoded with Postcard, so the order of the fields
//! and variants here is part of the store format.
//!
//! A record does not repeat the derivation of a lemma that it uses. It cites the record that has it.

use super::portable_terms::{PortableTerm, PortableTerms};
use super::term_transfer::TermExporter;
use crate::kernel::{Axiom, QuantifierStep, Rule, Step};
use crate::logic::{ContentHash, ContentHasher, Problem, Role, Term, TermBank};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64;

/// The location of the derivation of a lemma, with a summary of that derivation.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Citation {
    /// The digest of the record.
    pub record: ContentHash,
    /// The index of the step. If that step is the conjecture, the whole record derives it.
    pub step: u32,
    /// The hashes of the axioms that the lemma depends on, in ascending order.
    pub premises: Vec<ContentHash>,
    /// The number of inferences in the derivation, as a tree.
    pub inference_count: u32,
}

/// The origin of an input step.
pub enum InputSource<'a> {
    Problem(Role),
    Lemma(&'a Citation),
}

#[derive(Deserialize, Serialize)]
pub(super) struct PortablePremise {
    pub step: u32,
    pub types: Vec<u32>,
    pub terms: Vec<u32>,
}

#[derive(Deserialize, Serialize)]
pub(super) enum PortableQuantifierStep {
    Instance { quantified: u32, terms: Vec<u32> },
    Witness { quantified: u32, variable: u32 },
}

/// The first four variants are the kernel's `Input`, and the others mirror its other rules.
#[derive(Deserialize, Serialize)]
pub(super) enum PortableRule {
    /// The axiom with this index in `premises`.
    Premise(u32),
    Conjecture,
    NegatedConjecture,
    Lemma {
        record: ContentHash,
        step: u32,
        premises: Vec<u32>,
        inference_count: u32,
    },
    Negate {
        conjectures: Vec<u32>,
        types: Vec<u32>,
    },
    Define,
    Skolemize {
        parent: u32,
        witness: u32,
    },
    /// The axiom of the logic with this name.
    Axiom(String),
    Follows {
        premises: Vec<PortablePremise>,
        quantifier_steps: Vec<PortableQuantifierStep>,
    },
}

impl PortableRule {
    pub fn list_parents(&self) -> Vec<u32> {
        match self {
            Self::Negate { conjectures, .. } => conjectures.clone(),
            Self::Skolemize { parent, .. } => vec![*parent],
            Self::Follows { premises, .. } => premises.iter().map(|premise| premise.step).collect(),
            _ => Vec::new(),
        }
    }
}

#[derive(Deserialize, Serialize)]
pub(super) struct PortableStep {
    pub formula: u32,
    pub rule: PortableRule,
}

#[derive(Deserialize, Serialize)]
pub(super) struct PortableDerivation {
    /// Whether the last step is `$false`. Otherwise the steps are the lemmas of a failed search.
    pub is_refutation: bool,
    /// The hashes of the axioms that the steps and their lemmas depend on.
    pub premises: Vec<ContentHash>,
    pub terms: PortableTerms,
    pub steps: Vec<PortableStep>,
}

impl PortableDerivation {
    /// Returns the first step whose formula has the symbol with `symbol_index`, if it introduces one.
    pub fn find_introduction(&self, symbol_index: u32) -> Option<u32> {
        let terms = &self.terms.terms;
        let constant_index = terms.iter().position(
            |term| matches!(term, PortableTerm::Constant { symbol, .. } if *symbol == symbol_index),
        )?;
        // The formulas of all steps precede the other terms, in the order of the steps.
        let step_index = self
            .steps
            .iter()
            .position(|step| step.formula as usize >= constant_index)?;
        let rule = &self.steps[step_index].rule;
        matches!(rule, PortableRule::Define | PortableRule::Skolemize { .. })
            .then_some(step_index as u32)
    }
}

/// An encoded derivation. A clone shares its bytes.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct DerivationRecord(Arc<[u8]>);

impl DerivationRecord {
    /// Encodes `steps`, whose terms are in `bank` and whose symbols extend those of `problem`.
    /// `find_source` describes the input with a given index.
    pub fn new<'a>(
        bank: &TermBank,
        problem: &Problem,
        steps: &[Step],
        find_source: impl Fn(usize) -> InputSource<'a>,
    ) -> Self {
        let mut writer = RecordWriter {
            bank,
            exporter: TermExporter::new(bank, problem),
            hasher: ContentHasher::default(),
            premises: Vec::new(),
        };
        let mut portable_steps = Vec::with_capacity(steps.len());
        let formulas: Vec<Term> = steps.iter().map(|step| step.formula).collect();
        for (step, formula) in steps.iter().zip(writer.exporter.export_terms(&formulas)) {
            portable_steps.push(PortableStep {
                formula,
                rule: writer.export_rule(step, &find_source),
            });
        }
        let derivation = PortableDerivation {
            is_refutation: steps.last().is_some_and(|step| step.formula == Term::FALSE),
            premises: writer.premises,
            terms: writer.exporter.into_table(),
            steps: portable_steps,
        };
        let bytes = postcard::to_vec(&derivation).expect("a derivation is serializable");
        Self(bytes.into())
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Returns the hash by which other records cite this one.
    pub fn compute_digest(&self) -> ContentHash {
        ContentHash(xxh3_64(&self.0))
    }

    pub(super) fn decode(&self) -> Option<PortableDerivation> {
        postcard::from_bytes_exact(&self.0).ok()
    }
}

struct RecordWriter<'a> {
    bank: &'a TermBank,
    exporter: TermExporter<'a>,
    hasher: ContentHasher,
    premises: Vec<ContentHash>,
}

impl RecordWriter<'_> {
    fn export_rule<'a>(
        &mut self,
        step: &Step,
        find_source: impl Fn(usize) -> InputSource<'a>,
    ) -> PortableRule {
        let exporter = &mut self.exporter;
        match &step.rule {
            Rule::Input(input_index) => self.export_input(step.formula, find_source(*input_index)),
            Rule::Negate { conjectures, types } => PortableRule::Negate {
                conjectures: conjectures.iter().map(|&id| id as u32).collect(),
                types: exporter.export_types(types),
            },
            Rule::Define => PortableRule::Define,
            Rule::Skolemize { parent, witness } => PortableRule::Skolemize {
                parent: *parent as u32,
                witness: exporter.export_term(*witness),
            },
            Rule::Axiom(axiom) => PortableRule::Axiom(Axiom::name(*axiom).to_owned()),
            Rule::Follows {
                premises,
                quantifier_steps,
            } => PortableRule::Follows {
                premises: premises
                    .iter()
                    .map(|premise| PortablePremise {
                        step: premise.step as u32,
                        types: exporter.export_types(&premise.types),
                        terms: exporter.export_terms(&premise.terms),
                    })
                    .collect(),
                quantifier_steps: quantifier_steps
                    .iter()
                    .map(|step| export_quantifier_step(exporter, step))
                    .collect(),
            },
        }
    }

    fn export_input(&mut self, formula: Term, source: InputSource) -> PortableRule {
        match source {
            InputSource::Problem(Role::Axiom) => {
                let hash = self.hasher.hash_term(self.bank, formula);
                PortableRule::Premise(self.intern_premise(hash))
            }
            InputSource::Problem(Role::Conjecture) => PortableRule::Conjecture,
            InputSource::Problem(Role::NegatedConjecture) => PortableRule::NegatedConjecture,
            InputSource::Lemma(citation) => PortableRule::Lemma {
                record: citation.record,
                step: citation.step,
                premises: citation
                    .premises
                    .iter()
                    .map(|&hash| self.intern_premise(hash))
                    .collect(),
                inference_count: citation.inference_count,
            },
        }
    }

    fn intern_premise(&mut self, hash: ContentHash) -> u32 {
        crate::collections::find_or_append(&mut self.premises, hash) as u32
    }
}

fn export_quantifier_step(
    exporter: &mut TermExporter,
    step: &QuantifierStep,
) -> PortableQuantifierStep {
    match step {
        QuantifierStep::Instance { quantified, terms } => PortableQuantifierStep::Instance {
            quantified: exporter.export_term(*quantified),
            terms: exporter.export_terms(terms),
        },
        QuantifierStep::Witness {
            quantified,
            variable,
        } => PortableQuantifierStep::Witness {
            quantified: exporter.export_term(*quantified),
            variable: exporter.export_term(*variable),
        },
    }
}
