//! Forward simplification, which applies the rules to one clause until none changes it.

use super::ac_tautology::delete_ac_tautology;
use super::condensation::condense;
use super::demodulation::demodulate;
use super::outcome::Simplification;
use super::subsumption::subsume_forward;
use super::variable_elimination::eliminate_variable;
use crate::engines::saturation::clause::{ClauseId, Inference};
use crate::engines::saturation::index::subsumption::SubsumerScope;
use crate::engines::saturation::proof_state::ProofState;

/// Applies all rules to the clause `id`. Returns what remains of it, unless that is the empty
/// clause, which is recorded.
pub fn simplify_given_clause(state: &mut ProofState, id: ClauseId) -> Option<ClauseId> {
    let id = simplify(state, id, SubsumerScope::All, state.mode().condensation)?;
    if state.try_record_empty_clause(id) {
        None
    } else {
        Some(id)
    }
}

/// Applies the cheap rules to the clause `id`, which must be the newest, and enqueues the result.
pub fn simplify_and_enqueue(state: &mut ProofState, id: ClauseId) {
    let watch_count = state.splitter().watch_count();
    let scope = if state.mode().eager_subsumption {
        SubsumerScope::All
    } else {
        SubsumerScope::Units
    };
    if let Some(simplified) = simplify(state, id, scope, false)
        && (state.try_record_empty_clause(simplified) || state.try_enqueue_unique(simplified))
    {
        return;
    }
    // Nothing refers to the clause or to its replacements, unless one of them has been frozen.
    if watch_count == state.splitter().watch_count() {
        state.discard_from(id);
    }
}

fn simplify(
    state: &mut ProofState,
    mut id: ClauseId,
    scope: SubsumerScope,
    uses_condensation: bool,
) -> Option<ClauseId> {
    let mut is_normal_form = false;
    loop {
        crate::limits::count_step();
        if !is_normal_form {
            id = demodulate(state, id).remaining_clause(id)?;
        }
        let mut simplification = eliminate_variable(state, id)
            .or_else(|| subsume_forward(state, id, scope))
            .or_else(|| delete_ac_tautology(state, id));
        if uses_condensation {
            simplification = simplification.or_else(|| condense(state, id));
        }
        let Simplification::Replaced(replacement) = simplification else {
            return simplification.remaining_clause(id);
        };
        id = replacement;
        is_normal_form = matches!(
            state.clauses()[id].inference,
            Inference::SubsumptionResolution
        );
    }
}
