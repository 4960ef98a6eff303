//! The Otter loop: small passive clauses simplify, and are simplified by, all other simplifiers.
//!
//! Such a clause is *pending*. It is in the active set with no eligible literal, and stays in the
//! passive queues until it is selected.

use super::backward_demodulation::demodulate_backward;
use super::backward_subsumption::subsume_backward;
use super::forward::simplify_given_clause;
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::literal::sum_sizes;
use crate::engines::saturation::proof_state::ProofState;

/// Simplifies the active clauses with the active clause `id`.
pub fn simplify_backward(state: &mut ProofState, id: ClauseId) {
    demodulate_backward(state, id);
    if state.mode().backward_subsumption {
        subsume_backward(state, id);
    }
}

/// Makes each small passive clause from `first_index` on pending, including those that result.
pub fn interreduce_new_clauses(state: &mut ProofState, first_index: usize) {
    let mut index = first_index;
    while index < state.clauses().ids().len() && state.empty_clause().is_none() {
        let id = ClauseId::from_index(index);
        index += 1;
        if !is_small_passive(state, id) || !state.try_withdraw_passive(id) {
            continue;
        }
        match simplify_given_clause(state, id) {
            Some(simplified) if simplified == id => {
                state.activate_as_pending(id);
                simplify_backward(state, id);
            }
            Some(simplified) => state.enqueue(simplified),
            None => {}
        }
    }
}

fn is_small_passive(state: &ProofState, id: ClauseId) -> bool {
    let clauses = state.clauses();
    clauses[id].is_whole_passive()
        && sum_sizes(state.terms(), clauses.literals(id)) <= state.mode().otter_size.into()
}
