//! Deletion of clauses with an equation that holds by associativity and commutativity alone.
//!
//! The rule may lose completeness, because it compares hashes and ignores the term ordering.

use super::outcome::Simplification;
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};
use crate::engines::saturation::set_table::SetId;

pub fn delete_ac_tautology(state: &mut ProofState, id: ClauseId) -> Simplification {
    let is_enabled = state.mode().ac_deletion;
    let RuleInputs {
        terms,
        clauses,
        active,
        completeness,
        ..
    } = state.rule_inputs();
    let ac_symbols = active.ac_symbols();
    if !is_enabled || ac_symbols.is_empty() {
        return Simplification::Unchanged;
    }
    let is_tautology = clauses
        .literals(id)
        .iter()
        .any(|literal| ac_symbols.is_ac_tautology(terms, literal));
    if !is_tautology || !completeness.try_waive() {
        return Simplification::Unchanged;
    }
    state.counters_mut().other_redundant_count += 1;
    state.delete_redundant(id, SetId::EMPTY);
    Simplification::Deleted
}
