//! The extraction of a [`SelectionTrace`] from a successful search.

use crate::collections::{sample_evenly, sample_with_weights};
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::proof_state::ProofState;
use crate::guidance::{SelectionTrace, TracedCandidate};
use ahash::HashMap;

/// A search with fewer selections than this outside its proof has little to teach.
const MIN_UNUSED_SELECTION_COUNT: usize = 12;
// The sample sizes for the clauses of the proof, for the others that left the passive set, and for
// those that stayed in it.
const MAX_USED_COUNT: usize = 64;
const MAX_POPPED_COUNT: usize = 96;
const MAX_REMAINING_COUNT: usize = 128;

/// Returns the trace of the search in `state`, unless it is trivial. `proof_clauses` must be sorted.
pub fn extract_trace(state: &mut ProofState, proof_clauses: &[ClauseId]) -> Option<SelectionTrace> {
    let pops = state.passive_journal().to_vec();
    let (evaluator, terms, clauses) = state.evaluator_inputs();
    let pop_indices: HashMap<ClauseId, usize> = pops
        .iter()
        .enumerate()
        .map(|(index, pop)| (pop.clause, index))
        .collect();
    let (used, popped): (Vec<_>, Vec<_>) = pops
        .iter()
        .map(|pop| pop.clause)
        .filter(|&id| !clauses[id].is_compact)
        .partition(|id| proof_clauses.binary_search(id).is_ok());
    let selections: Vec<usize> = (0..pops.len())
        .filter(|&index| pops[index].is_selected)
        .collect();
    if used.is_empty() || selections.len() < used.len() + MIN_UNUSED_SELECTION_COUNT {
        return None;
    }
    let remaining: Vec<ClauseId> = clauses
        .ids()
        .filter(|&id| clauses[id].is_whole_passive())
        .collect();
    let steps: Vec<usize> = sample_evenly(&selections, SelectionTrace::MAX_STEP_COUNT).collect();

    let mut ids = Vec::new();
    let mut traced_clauses = Vec::new();
    for (group, max_count, is_used) in [
        (used, MAX_USED_COUNT, true),
        (popped, MAX_POPPED_COUNT, false),
        (remaining, MAX_REMAINING_COUNT, false),
    ] {
        for (id, weight) in sample_with_weights(&group, max_count) {
            let first_step = steps.partition_point(|&index| pops[index].next_clause <= id);
            let pop_index = pop_indices.get(&id).copied().unwrap_or(pops.len());
            let end_step = steps.partition_point(|&index| index <= pop_index);
            if first_step < end_step {
                ids.push(id);
                traced_clauses.push(TracedCandidate {
                    first_step: first_step as u8,
                    last_step: (end_step - 1) as u8,
                    is_used,
                    weight,
                });
            }
        }
    }
    Some(evaluator.build_trace(terms, clauses, &ids, traced_clauses))
}
