//! Destructive equality resolution, which replaces `X ≠ t ∨ C` by `C[X ↦ t]`.
//!
//! A literal that is a Boolean variable is eliminated in the same way. The rule may lose
//! completeness, unless `t` is a variable or the clause is an input clause.

use super::outcome::{Simplification, replace_with_instance};
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};
use crate::engines::saturation::terms::{TermId, TermTable, single_binding};

struct Binding {
    variable: TermId,
    value: TermId,
}

pub fn eliminate_variable(state: &mut ProofState, id: ClauseId) -> Simplification {
    let RuleInputs {
        terms,
        clauses,
        completeness,
        ..
    } = state.rule_inputs();
    let is_input = clauses[id].derivation_depth == 0;
    for literal in clauses.literals(id) {
        if let Some(Binding { variable, value }) = find_falsifying_binding(terms, literal)
            && (value.is_variable() || is_input || completeness.try_waive())
        {
            return replace_with_instance(state, id, &single_binding(variable, value));
        }
    }
    Simplification::Unchanged
}

/// Returns the binding of one variable that makes `literal` false.
#[inline]
fn find_falsifying_binding(terms: &TermTable, literal: &Literal) -> Option<Binding> {
    let [variable, value] = match literal.sides {
        [atom, TermId::TRUE] if literal.is_positive => [atom, TermId::FALSE],
        _ if literal.is_positive => return None,
        [left, right] if left.is_variable() => [left, right],
        [left, right] => [right, left],
    };
    let is_solved = variable.is_variable() && !terms.contains_variable(value, variable);
    is_solved.then_some(Binding { variable, value })
}
