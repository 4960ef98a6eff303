//! Turns a refutation of the negation of a conjecture C into a derivation of C.
//!
//! Each step `∀x̄. φ` that depends on ¬C becomes the *guarded* step `∀x̄. C ∨ φ`. It follows by the
//! same rule, since the negation of its conclusion contains ¬C.

use crate::kernel::{Derivation, Premise, QuantifierStep, Rule, StepId};
use crate::logic::{Connective, Term, TermBank};

/// Returns `∀x̄. conjecture ∨ φ`, where `formula` is `∀x̄. φ` and x̄ has at most `max_variable_count`
/// variables.
pub(super) fn guard_formula(
    bank: &mut TermBank,
    conjecture: Term,
    formula: Term,
    max_variable_count: usize,
) -> Term {
    let (types, body) = bank.strip_universals(formula, max_variable_count);
    let variables = bank.make_variables(&types);
    let body = bank.substitute_bound(body, &variables);
    let disjunction = bank.make_binary(Connective::Or, conjecture, body);
    bank.close_universally(&variables, disjunction)
}

/// Returns a step that has the guard after the first `variable_count` quantifiers of `formula`, for a
/// premise that instantiates only those. `guarded_step` has the guard after all of them.
pub(super) fn move_guard(
    derivation: &mut Derivation,
    bank: &mut TermBank,
    conjecture: Term,
    formula: Term,
    guarded_step: StepId,
    variable_count: usize,
) -> StepId {
    let (variables, _) = bank.open_universals(formula);
    if variable_count >= variables.len() {
        return guarded_step;
    }
    let mut quantifier_steps = Vec::new();
    let mut quantified = formula;
    for (index, &variable) in variables.iter().enumerate() {
        if index >= variable_count {
            quantifier_steps.push(QuantifierStep::Witness {
                quantified,
                variable,
            });
        }
        quantified = bank.instantiate_quantifier(quantified, variable);
    }
    let rule = Rule::Follows {
        premises: vec![Premise {
            step: guarded_step,
            types: Vec::new(),
            terms: variables,
        }],
        quantifier_steps,
    };
    derivation.push(
        guard_formula(bank, conjecture, formula, variable_count),
        rule,
    )
}

/// Derives `conjecture` from `guarded_falsity`, which is the step `conjecture ∨ $false`.
pub(super) fn remove_guard(
    derivation: &mut Derivation,
    bank: &mut TermBank,
    conjecture: Term,
    guarded_falsity: StepId,
) -> StepId {
    let rule = Rule::Follows {
        premises: vec![Premise {
            step: guarded_falsity,
            types: Vec::new(),
            terms: Vec::new(),
        }],
        quantifier_steps: Vec::new(),
    };
    derivation.add_step(bank, conjecture, rule).step
}
