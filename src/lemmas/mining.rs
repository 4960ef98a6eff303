//! Finds the steps of a derivation that may serve other problems.
//!
//! A lemma is a small step that depends only on axioms, mentions only the problem's own symbols, and
//! took several inferences. The conjecture of a refutation is a lemma too.

use super::fingerprint::{FORALL_NAME, FormulaSignature, compute_variant_key};
use super::portable_terms::{PortableFormula, PortableTerm, PortableTerms, PortableType};
use super::record::{Citation, DerivationRecord, PortableDerivation, PortableRule};
use crate::collections::sorted_unique;
use crate::logic::ContentHash;

/// The maximum number of symbols and variables in a lemma, not counting its quantifiers.
const MAX_LEMMA_SIZE: u32 = 48;
const MIN_INFERENCE_COUNT: u32 = 2;

/// A set of indices into the premises of a derivation.
type PremiseSet = u128;

pub struct MinedLemma {
    /// The hash that the variants of the formula share.
    pub key: ContentHash,
    pub formula: PortableFormula,
    pub size: u32,
    pub signature: FormulaSignature,
    pub citation: Citation,
    /// Whether the derivation took the lemma from the store, instead of deriving it.
    pub is_cited: bool,
    /// Whether the lemma is the conjecture.
    pub is_theorem: bool,
}

#[derive(Clone, Copy, Default)]
struct TermSummary {
    size: u32,
    has_introduced_symbol: bool,
    has_introduced_type: bool,
}

/// The properties of a step and its ancestors.
#[derive(Clone, Copy, Default)]
struct StepSummary {
    premises: PremiseSet,
    inference_count: u32,
    depends_on_goal: bool,
    /// Whether the steps cannot be replayed in another problem.
    is_local: bool,
}

/// Returns the lemmas of `record`. `has_record` tells whether a cited record is available.
pub fn mine_lemmas(
    record: &DerivationRecord,
    has_record: impl Fn(ContentHash) -> bool,
) -> Vec<MinedLemma> {
    let Some(derivation) = record.decode() else {
        return Vec::new();
    };
    let term_summaries = summarize_terms(&derivation.terms);
    let step_summaries = summarize_steps(&derivation, &term_summaries, has_record);
    let digest = record.compute_digest();
    let mut lemmas = Vec::new();
    for (index, step) in derivation.steps.iter().enumerate() {
        let mut summary = step_summaries[index];
        let mut location = (digest, index as u32);
        match step.rule {
            PortableRule::Conjecture if derivation.is_refutation => {
                summary = step_summaries[step_summaries.len() - 1];
            }
            PortableRule::Lemma { record, step, .. } => location = (record, step),
            PortableRule::Follows { .. } if !summary.depends_on_goal => {}
            _ => continue,
        }
        let term_summary = term_summaries[step.formula as usize];
        if summary.is_local
            || summary.premises == 0
            || summary.inference_count < MIN_INFERENCE_COUNT
            || term_summary.has_introduced_symbol
            || term_summary.size > MAX_LEMMA_SIZE
        {
            continue;
        }
        let premise_indices =
            (0..PremiseSet::BITS as usize).filter(|bit| summary.premises >> bit & 1 == 1);
        lemmas.push(MinedLemma {
            key: compute_variant_key(&derivation.terms, step.formula),
            formula: derivation.terms.extract_formula(step.formula),
            size: term_summary.size,
            signature: FormulaSignature::from_portable(&derivation.terms, vec![step.formula]),
            citation: Citation {
                record: location.0,
                step: location.1,
                premises: sorted_unique(premise_indices.map(|index| derivation.premises[index])),
                inference_count: summary.inference_count,
            },
            is_cited: matches!(step.rule, PortableRule::Lemma { .. }),
            is_theorem: matches!(step.rule, PortableRule::Conjecture),
        });
    }
    lemmas
}

fn summarize_terms(table: &PortableTerms) -> Vec<TermSummary> {
    let mut is_type_introduced: Vec<bool> = Vec::with_capacity(table.types.len());
    for ty in &table.types {
        is_type_introduced.push(match ty {
            PortableType::Variable(_) => false,
            PortableType::Applied {
                is_introduced,
                arguments,
                ..
            } => {
                *is_introduced
                    || arguments
                        .iter()
                        .any(|&index| is_type_introduced[index as usize])
            }
        });
    }
    let is_introduced = |&index: &u32| is_type_introduced[index as usize];
    let mut summaries: Vec<TermSummary> = Vec::with_capacity(table.terms.len());
    for term in &table.terms {
        let mut summary = TermSummary::default();
        match term {
            PortableTerm::Constant { symbol, types } => {
                let symbol = &table.symbols[*symbol as usize];
                summary.size = u32::from(symbol.name != FORALL_NAME);
                summary.has_introduced_symbol = symbol.is_introduced;
                summary.has_introduced_type =
                    types.iter().chain([&symbol.scheme]).any(is_introduced);
            }
            PortableTerm::Variable { ty, .. } | PortableTerm::Bound { ty, .. } => {
                summary.size = 1;
                summary.has_introduced_type = is_introduced(ty);
            }
            PortableTerm::Applied { head, arguments } => {
                for &child in [head].into_iter().chain(arguments) {
                    let child = summaries[child as usize];
                    summary.size = summary.size.saturating_add(child.size);
                    summary.has_introduced_symbol |= child.has_introduced_symbol;
                    summary.has_introduced_type |= child.has_introduced_type;
                }
            }
            PortableTerm::Lambda {
                parameter_type,
                body,
            } => {
                summary = summaries[*body as usize];
                summary.has_introduced_type |= is_introduced(parameter_type);
            }
        }
        summaries.push(summary);
    }
    summaries
}

fn summarize_steps(
    derivation: &PortableDerivation,
    term_summaries: &[TermSummary],
    has_record: impl Fn(ContentHash) -> bool,
) -> Vec<StepSummary> {
    let mut summaries: Vec<StepSummary> = Vec::with_capacity(derivation.steps.len());
    for step in &derivation.steps {
        let mut summary = StepSummary {
            is_local: term_summaries[step.formula as usize].has_introduced_type,
            ..StepSummary::default()
        };
        let parents = step.rule.list_parents();
        for parent in sorted_unique(parents.iter().copied()) {
            let parent = summaries[parent as usize];
            summary.premises |= parent.premises;
            summary.inference_count = summary
                .inference_count
                .saturating_add(parent.inference_count);
            summary.depends_on_goal |= parent.depends_on_goal;
            summary.is_local |= parent.is_local;
        }
        match &step.rule {
            PortableRule::Premise(index) => summary.add_premises(&[*index]),
            PortableRule::Lemma {
                record,
                premises,
                inference_count,
                ..
            } => {
                summary.add_premises(premises);
                summary.inference_count = *inference_count;
                summary.is_local |= !has_record(*record);
            }
            PortableRule::Conjecture => summary.depends_on_goal = true,
            PortableRule::NegatedConjecture => summary.is_local = true,
            // Only the refutation of one monomorphic conjecture can be turned into its derivation.
            PortableRule::Negate { conjectures, types } => {
                summary.is_local |= conjectures.len() > 1 || !types.is_empty();
            }
            PortableRule::Skolemize { .. } => summary.is_local |= summary.depends_on_goal,
            PortableRule::Follows { .. } if parents.len() > 1 => {
                summary.inference_count = summary.inference_count.saturating_add(1);
            }
            PortableRule::Follows { .. } | PortableRule::Define | PortableRule::Axiom(_) => {}
        }
        summaries.push(summary);
    }
    summaries
}

impl StepSummary {
    fn add_premises(&mut self, indices: &[u32]) {
        for &index in indices {
            match PremiseSet::checked_shl(1, index) {
                Some(bit) => self.premises |= bit,
                None => self.is_local = true,
            }
        }
    }
}
