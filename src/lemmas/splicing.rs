//! Replaces each lemma among the inputs of a derivation by the stored steps that derive it.
//!
//! Each record gets fresh symbols in place of those that it introduced. A formula that has already
//! been derived is not derived again, so lemmas share their ancestors.

use super::contraposition::{guard_formula, move_guard, remove_guard};
use super::record::{
    Citation, DerivationRecord, PortableDerivation, PortablePremise, PortableQuantifierStep,
    PortableRule,
};
use super::term_transfer::TermRestorer;
use crate::kernel::{Axiom, Derivation, Premise, QuantifierStep, Rule, Step, StepId};
use crate::limits::with_stack_growth;
use crate::logic::{ContentHash, Problem, Role, Term, TermBank, TermImporter};
use ahash::HashMap;
use std::rc::Rc;

/// The problem that is being proved, and the store that its lemmas come from.
pub struct SplicingSource<'a> {
    pub problem_bank: &'a TermBank,
    pub problem: &'a Problem,
    /// Returns the citation of an input index that is beyond those of `problem`.
    pub get_citation: &'a dyn Fn(usize) -> &'a Citation,
    /// Returns the index of the axiom of `problem` that has a hash.
    pub find_premise: &'a dyn Fn(ContentHash) -> Option<usize>,
    pub find_record: &'a dyn Fn(ContentHash) -> Option<DerivationRecord>,
}

/// A step of a record, after it has been added to the derivation.
#[derive(Clone, Copy)]
struct SplicedStep {
    id: StepId,
    /// The formula in the record.
    formula: Term,
    /// The conjecture of the record, if the step depends on its negation and is guarded by it.
    guard: Option<Term>,
}

struct OpenRecord {
    derivation: Rc<PortableDerivation>,
    restorer: TermRestorer,
    steps: Vec<Option<SplicedStep>>,
}

/// Each method returns `None` if a record does not fit the problem.
struct Splicer<'a> {
    source: &'a SplicingSource<'a>,
    bank: &'a mut TermBank,
    importer: TermImporter,
    records: Vec<OpenRecord>,
    record_indices: HashMap<ContentHash, usize>,
    /// The step that derives each formula from axioms alone.
    steps_by_formula: HashMap<Term, StepId>,
    output: Derivation,
}

/// Returns `steps`, whose terms are in `bank`, with only the problem's formulas as inputs. Returns
/// `None` if a record is missing, or if its symbols have other types in this problem.
pub fn splice_lemmas<'a>(
    source: &'a SplicingSource<'a>,
    bank: &'a mut TermBank,
    steps: Vec<Step>,
) -> Option<Vec<Step>> {
    let mut splicer = Splicer {
        source,
        bank,
        importer: TermImporter::default(),
        records: Vec::new(),
        record_indices: HashMap::default(),
        steps_by_formula: HashMap::default(),
        output: Derivation::default(),
    };
    let inputs = &source.problem.inputs;
    let mut new_ids = Vec::with_capacity(steps.len());
    for Step { formula, mut rule } in steps {
        let id = match rule {
            Rule::Input(index) if index >= inputs.len() => {
                let citation = (source.get_citation)(index);
                splicer.splice_citation(citation.record, citation.step, formula)?
            }
            Rule::Input(index) if inputs[index].role == Role::Axiom => {
                splicer.add_unless_derived(formula, rule)
            }
            _ => {
                renumber_parents(&mut rule, &new_ids);
                splicer.output.push(formula, rule)
            }
        };
        new_ids.push(id);
    }
    Some(splicer.output.steps)
}

fn renumber_parents(rule: &mut Rule, new_ids: &[StepId]) {
    match rule {
        Rule::Input(_) | Rule::Define | Rule::Axiom(_) => {}
        Rule::Negate { conjectures, .. } => {
            for parent in conjectures {
                *parent = new_ids[*parent];
            }
        }
        Rule::Skolemize { parent, .. } => *parent = new_ids[*parent],
        Rule::Follows { premises, .. } => {
            for premise in premises {
                premise.step = new_ids[premise.step];
            }
        }
    }
}

impl Splicer<'_> {
    fn add_unless_derived(&mut self, formula: Term, rule: Rule) -> StepId {
        let entry = self.steps_by_formula.entry(formula);
        *entry.or_insert_with(|| self.output.push(formula, rule))
    }

    /// Derives `expected`, which is the step `step_index` of the record with `digest`.
    fn splice_citation(
        &mut self,
        digest: ContentHash,
        step_index: u32,
        expected: Term,
    ) -> Option<StepId> {
        if let Some(&id) = self.steps_by_formula.get(&expected) {
            return Some(id);
        }
        let record_index = self.open_record(digest)?;
        let derivation = Rc::clone(&self.records[record_index].derivation);
        let step = derivation.steps.get(step_index as usize)?;
        if self.restore_term(record_index, step.formula)? != expected {
            return None;
        }
        if !matches!(step.rule, PortableRule::Conjecture) {
            return Some(self.splice_step(record_index, step_index)?.id);
        }
        let falsity = self.splice_step(record_index, derivation.steps.len() as u32 - 1)?;
        let id = remove_guard(&mut self.output, self.bank, expected, falsity.id);
        self.steps_by_formula.insert(expected, id);
        Some(id)
    }

    fn open_record(&mut self, digest: ContentHash) -> Option<usize> {
        if let Some(&index) = self.record_indices.get(&digest) {
            return Some(index);
        }
        let derivation = (self.source.find_record)(digest)?.decode()?;
        self.records.push(OpenRecord {
            restorer: TermRestorer::new(&derivation.terms, true),
            steps: vec![None; derivation.steps.len()],
            derivation: Rc::new(derivation),
        });
        self.record_indices.insert(digest, self.records.len() - 1);
        Some(self.records.len() - 1)
    }

    fn splice_step(&mut self, record_index: usize, step_index: u32) -> Option<SplicedStep> {
        if self.records[record_index].steps[step_index as usize].is_none() {
            let step = with_stack_growth(|| self.splice_new_step(record_index, step_index));
            self.records[record_index].steps[step_index as usize] = step;
        }
        self.records[record_index].steps[step_index as usize]
    }

    fn splice_new_step(&mut self, record_index: usize, step_index: u32) -> Option<SplicedStep> {
        let derivation = Rc::clone(&self.records[record_index].derivation);
        let step = &derivation.steps[step_index as usize];
        let formula = self.restore_term(record_index, step.formula)?;
        let unguarded = |id| SplicedStep {
            id,
            formula,
            guard: None,
        };
        if let Some(&id) = self.steps_by_formula.get(&formula) {
            return Some(unguarded(id));
        }
        // A symbol must be introduced before any other step mentions it, and a step may mention it
        // without depending on its introduction.
        self.splice_introductions(record_index, step_index, formula)?;
        let mut guard = None;
        let rule = match &step.rule {
            PortableRule::Premise(index) => {
                Rule::Input(self.find_input(derivation.premises[*index as usize], formula)?)
            }
            PortableRule::Lemma { record, step, .. } => {
                return self.splice_citation(*record, *step, formula).map(unguarded);
            }
            PortableRule::Conjecture | PortableRule::NegatedConjecture => return None,
            PortableRule::Negate { conjectures, .. } => {
                let conjecture = derivation.steps[*conjectures.first()? as usize].formula;
                guard = Some(self.restore_term(record_index, conjecture)?);
                Rule::Follows {
                    premises: Vec::new(),
                    quantifier_steps: Vec::new(),
                }
            }
            PortableRule::Define => Rule::Define,
            PortableRule::Skolemize { parent, witness } => Rule::Skolemize {
                parent: self.splice_step(record_index, *parent)?.id,
                witness: self.restore_term(record_index, *witness)?,
            },
            PortableRule::Axiom(name) => {
                Rule::Axiom(Axiom::ALL.into_iter().find(|axiom| axiom.name() == name)?)
            }
            PortableRule::Follows {
                premises,
                quantifier_steps,
            } => Rule::Follows {
                premises: premises
                    .iter()
                    .map(|premise| self.splice_premise(record_index, premise, &mut guard))
                    .collect::<Option<_>>()?,
                quantifier_steps: quantifier_steps
                    .iter()
                    .map(|step| self.restore_quantifier_step(record_index, step))
                    .collect::<Option<_>>()?,
            },
        };
        let stated_formula = match guard {
            Some(conjecture) => guard_formula(self.bank, conjecture, formula, usize::MAX),
            None => formula,
        };
        let id = self.add_unless_derived(stated_formula, rule);
        Some(SplicedStep { id, formula, guard })
    }

    /// Adds the steps before `step_index` that introduce a symbol of its `formula`.
    fn splice_introductions(
        &mut self,
        record_index: usize,
        step_index: u32,
        formula: Term,
    ) -> Option<()> {
        for constant in self.bank.collect_constants(&[formula]) {
            let (symbol, ..) = self.bank.as_symbol_application(constant)?;
            let record = &self.records[record_index];
            if symbol >= self.source.problem.first_fresh_symbol
                && let Some(symbol_index) = record.restorer.find_symbol_index(symbol)
                && let Some(introduction) = record.derivation.find_introduction(symbol_index)
                && introduction < step_index
            {
                self.splice_step(record_index, introduction)?;
            }
        }
        Some(())
    }

    /// Returns the index of the axiom with `hash`, provided that it is `formula`.
    fn find_input(&mut self, hash: ContentHash, formula: Term) -> Option<usize> {
        let source = self.source;
        let input_index = (source.find_premise)(hash)?;
        let axiom = source.problem.inputs[input_index].formula;
        let is_equal = self
            .importer
            .import_term(source.problem_bank, self.bank, axiom)
            == formula;
        is_equal.then_some(input_index)
    }

    /// Adds the parent step of `premise`. If that is guarded, sets `guard`.
    fn splice_premise(
        &mut self,
        record_index: usize,
        premise: &PortablePremise,
        guard: &mut Option<Term>,
    ) -> Option<Premise> {
        let parent = self.splice_step(record_index, premise.step)?;
        let mut step = parent.id;
        if let Some(conjecture) = parent.guard {
            *guard = Some(conjecture);
            let variable_count = premise.terms.len();
            step = move_guard(
                &mut self.output,
                self.bank,
                conjecture,
                parent.formula,
                step,
                variable_count,
            );
        }
        let OpenRecord {
            derivation,
            restorer,
            ..
        } = &mut self.records[record_index];
        let problem = self.source.problem;
        Some(Premise {
            step,
            types: restorer.restore_types(&derivation.terms, self.bank, &premise.types)?,
            terms: restorer.restore_terms(&derivation.terms, self.bank, problem, &premise.terms)?,
        })
    }

    fn restore_quantifier_step(
        &mut self,
        record_index: usize,
        step: &PortableQuantifierStep,
    ) -> Option<QuantifierStep> {
        let mut restore = |&index| self.restore_term(record_index, index);
        Some(match step {
            PortableQuantifierStep::Instance { quantified, terms } => QuantifierStep::Instance {
                quantified: restore(quantified)?,
                terms: terms.iter().map(restore).collect::<Option<_>>()?,
            },
            PortableQuantifierStep::Witness {
                quantified,
                variable,
            } => QuantifierStep::Witness {
                quantified: restore(quantified)?,
                variable: restore(variable)?,
            },
        })
    }

    fn restore_term(&mut self, record_index: usize, term_index: u32) -> Option<Term> {
        let OpenRecord {
            derivation,
            restorer,
            ..
        } = &mut self.records[record_index];
        restorer.restore_term(
            &derivation.terms,
            self.bank,
            self.source.problem,
            term_index,
        )
    }
}
