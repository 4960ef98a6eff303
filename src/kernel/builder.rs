//! Builds proof steps from formulas with free variables.
//!
//! This module is not trusted: an error in it can only make the kernel reject a proof.

use super::step::{Premise, QuantifierStep, Rule, Step, StepId};
use crate::logic::{Connective, Term, TermBank};
use ahash::HashMap;

/// The steps of a proof that the kernel has not checked.
#[derive(Clone, Debug, Default)]
pub struct Derivation {
    pub steps: Vec<Step>,
}

/// A step, with the free variables that were generalized to close its formula.
#[derive(Clone, Debug)]
pub struct DerivedStep {
    pub step: StepId,
    pub variables: Vec<Term>,
}

impl DerivedStep {
    /// Returns the step instantiated with its own variables.
    pub fn to_premise(&self) -> Premise {
        Premise {
            step: self.step,
            types: Vec::new(),
            terms: self.variables.clone(),
        }
    }
}

impl Derivation {
    /// Adds a step for the closed `formula`.
    pub fn push(&mut self, formula: Term, rule: Rule) -> StepId {
        self.steps.push(Step { formula, rule });
        self.steps.len() - 1
    }

    /// Adds a step for the universal closure of `formula`, whose free variables `rule` may mention.
    pub fn add_step(&mut self, bank: &mut TermBank, formula: Term, rule: Rule) -> DerivedStep {
        let variables = bank.collect_variables(&[formula]);
        self.add_step_with_variables(bank, variables, formula, rule)
    }

    /// Adds a step for `∀variables. formula`, whose `variables` `rule` may mention.
    pub fn add_step_with_variables(
        &mut self,
        bank: &mut TermBank,
        variables: Vec<Term>,
        formula: Term,
        mut rule: Rule,
    ) -> DerivedStep {
        let closure = bank.close_universally(&variables, formula);
        let (quantifier_types, _) = bank.strip_universals(closure, usize::MAX);
        renumber_variables(bank, &mut rule, &variables, quantifier_types.len());
        // The kernel strips the leading quantifiers of `formula` too, so it needs the implication
        // from `formula` to its body.
        if quantifier_types.len() > variables.len()
            && let Rule::Follows {
                quantifier_steps, ..
            } = &mut rule
        {
            let (terms, _) = bank.open_universals(closure);
            quantifier_steps.insert(
                0,
                QuantifierStep::Instance {
                    quantified: closure,
                    terms,
                },
            );
        }
        DerivedStep {
            step: self.push(closure, rule),
            variables,
        }
    }

    /// Adds the step `∀variables. (∃x. P x) ⇒ P(witness)`, after the tautology that is its parent.
    pub fn add_skolem_axiom(
        &mut self,
        bank: &mut TermBank,
        variables: &[Term],
        existential: Term,
        witness: Term,
    ) -> StepId {
        let instance = bank.instantiate_quantifier(existential, witness);
        let tautology = bank.make_binary(Connective::Implies, existential, existential);
        let axiom = bank.make_binary(Connective::Implies, existential, instance);
        let tautology_rule = Rule::Follows {
            premises: Vec::new(),
            quantifier_steps: Vec::new(),
        };
        let parent = self
            .add_step_with_variables(bank, variables.to_vec(), tautology, tautology_rule)
            .step;
        let rule = Rule::Skolemize { parent, witness };
        self.add_step_with_variables(bank, variables.to_vec(), axiom, rule)
            .step
    }
}

/// Renumbers the free variables of `rule` as the kernel expects: `variables[i]` gets the index `i`,
/// and the others get indices from `quantifier_count` on.
fn renumber_variables(
    bank: &mut TermBank,
    rule: &mut Rule,
    variables: &[Term],
    quantifier_count: usize,
) {
    let mut indices: HashMap<Term, u32> = variables.iter().copied().zip(0..).collect();
    let mut next_index = quantifier_count as u32;
    for term in rule.terms_mut() {
        *term = bank.substitute_variables(*term, |bank, variable| {
            let index = *indices.entry(variable).or_insert_with(|| {
                next_index += 1;
                next_index - 1
            });
            Some(bank.make_variable(index, bank.type_of(variable)))
        });
    }
}
