//! The lemmas that a failed search leaves: its small, deep active clauses that hold without the goal.

use super::collect_ancestors;
use super::derivation::write_clause_derivation;
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::clausifier::Clausifier;
use crate::engines::saturation::passive::ClauseView;
use crate::engines::saturation::proof_state::ProofState;
use crate::kernel::Derivation;

const MAX_LEMMA_COUNT: usize = 12;
/// No further lemma is added once the derivation has this many clauses.
const MAX_CLAUSE_COUNT: usize = 100;
const MAX_LEMMA_SIZE: u32 = 24;

/// Returns the derivation of the best lemmas in `state`, unless there are none.
pub fn derive_lemmas<'a>(
    state: &mut ProofState<'a>,
    clausifier: &mut Clausifier<'a>,
) -> Option<Derivation> {
    let candidates = list_lemma_candidates(state);
    let mut proof_clauses = Vec::new();
    for count in 1..=candidates.len().min(MAX_LEMMA_COUNT) {
        if proof_clauses.len() < MAX_CLAUSE_COUNT {
            proof_clauses = collect_ancestors(state, candidates[..count].to_vec());
        }
    }
    if proof_clauses.is_empty() {
        return None;
    }
    let (derivation, _) = write_clause_derivation(state, clausifier, &proof_clauses, &[]);
    Some(derivation)
}

/// Returns the active clauses that may serve as lemmas, best first.
pub fn list_lemma_candidates(state: &ProofState) -> Vec<ClauseId> {
    let view = |id| ClauseView::new(state.terms(), state.clauses(), id);
    let ids = state.clauses().ids();
    let mut candidates: Vec<ClauseId> = ids
        .filter(|&id| state.clauses().is_active(id) && is_lemma(&view(id)))
        .collect();
    // Among clauses of one size, the latest was the hardest to find.
    candidates.sort_by_cached_key(|&id| (view(id).size(), std::cmp::Reverse(id)));
    candidates
}

fn is_lemma(view: &ClauseView) -> bool {
    let clause = view.clause;
    if clause.is_from_goal
        || clause.derivation_depth == 0
        || view.assertion_count() > 0
        || view.size() > MAX_LEMMA_SIZE
    {
        return false;
    }
    let mut has_introduced_symbol = false;
    for side in view.sides() {
        view.terms.for_each_subterm(side, |subterm| {
            has_introduced_symbol |= view.terms.functor(subterm).is_introduced;
        });
    }
    !has_introduced_symbol
}
