//! Forward subsumption and subsumption resolution.
//!
//! `C` subsumes `D` if `Cσ` is a submultiset of `D`. Subsumption resolution removes `L` from
//! `L ∨ D` if `Cσ` is a subset of `¬L ∨ D`.

use super::outcome::Simplification;
use crate::engines::saturation::clause::{ClauseId, Inference};
use crate::engines::saturation::index::subsumption::{Subsumer, SubsumerScope};
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};

pub fn subsume_forward(
    state: &mut ProofState,
    id: ClauseId,
    scope: SubsumerScope,
) -> Simplification {
    let RuleInputs {
        terms,
        matcher,
        clauses,
        active,
        ..
    } = state.rule_inputs();
    let index = active.subsumers_mut();
    let Some(subsumer) = index.find_subsumer(terms, matcher, clauses, clauses.literals(id), scope)
    else {
        return Simplification::Unchanged;
    };
    if subsumer.resolved_index.is_some() {
        state.counters_mut().forward_subsumption_resolution_count += 1;
    } else {
        state.counters_mut().forward_subsumed_count += 1;
    }
    apply_subsumer(state, id, subsumer)
}

/// Deletes the clause `id`, or removes the literal that `subsumer` resolves.
pub fn apply_subsumer(state: &mut ProofState, id: ClauseId, subsumer: Subsumer) -> Simplification {
    let conditions = state.clauses()[subsumer.id].assertions;
    let Some(resolved_index) = subsumer.resolved_index else {
        state.delete_redundant(id, conditions);
        return Simplification::Deleted;
    };
    let RuleInputs {
        clauses,
        literal_buffer,
        ..
    } = state.rule_inputs();
    clauses.literals(id).clone_into(literal_buffer);
    literal_buffer.remove(resolved_index);
    Simplification::from_replacement(state.replace_clause(
        id,
        Inference::SubsumptionResolution,
        subsumer.id,
        conditions,
    ))
}
