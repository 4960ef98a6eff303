//! The unit clauses that a search shares: its smallest active ones that hold without the goal.

use super::collect_ancestors;
use super::derivation::{Closure, write_clause_derivation};
use super::lemmas::list_lemma_candidates;
use crate::engines::saturation::clause::{ClauseId, Inference};
use crate::engines::saturation::clausifier::Clausifier;
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};
use crate::kernel::{Derivation, StepId};
use crate::logic::{Term, TermBank};
use ahash::HashSet;

/// The candidates are the best units, one for this many selected clauses.
const SELECTIONS_PER_CANDIDATE: u64 = 8;
const MAX_CANDIDATE_COUNT: u64 = 256;
/// The cost of translating one clause into a step of a record.
const DERIVED_CLAUSE_COST: u64 = 8000;
/// An export costs about as much as the search so far, divided by this.
const EXPORT_COST_DIVISOR: u64 = 20;
const MAX_CLAUSE_COUNT: u64 = 5000;

/// Returns the derivation of the best units in `state` whose formulas satisfy `is_new`, with the
/// step of each. Returns `None` if there are none.
pub fn derive_units<'a>(
    state: &mut ProofState<'a>,
    clausifier: &mut Clausifier<'a>,
    is_new: &dyn Fn(&TermBank, Term) -> bool,
) -> Option<(Derivation, Vec<StepId>)> {
    let candidate_count = state.counters().selected_count / SELECTIONS_PER_CANDIDATE;
    let mut candidates = list_lemma_candidates(state);
    candidates.retain(|&id| state.clauses().literals(id).len() == 1);
    candidates.truncate(candidate_count.min(MAX_CANDIDATE_COUNT) as usize);
    candidates.retain(|&id| {
        let RuleInputs { terms, clauses, .. } = state.rule_inputs();
        let formula = Closure::new(terms, clauses.literals(id)).formula;
        is_new(terms.bank(), formula)
    });
    remove_goal_descendants(state, &mut candidates);

    // The ancestors of a prefix of the candidates grow with its length.
    let affordable_count = state.cost() / EXPORT_COST_DIVISOR / DERIVED_CLAUSE_COST;
    let max_clause_count = affordable_count.min(MAX_CLAUSE_COUNT) as usize;
    let lengths: Vec<usize> = (1..=candidates.len()).collect();
    let unit_count = lengths.partition_point(|&length| {
        collect_ancestors(state, candidates[..length].to_vec()).len() <= max_clause_count
    });
    if unit_count == 0 {
        return None;
    }
    candidates.truncate(unit_count);
    let proof_clauses = collect_ancestors(state, candidates.clone());
    let cost = DERIVED_CLAUSE_COST * proof_clauses.len() as u64;
    state.terms_mut().charge(cost);
    Some(write_clause_derivation(
        state,
        clausifier,
        &proof_clauses,
        &candidates,
    ))
}

/// Removes the clauses that a goal clause has generated or simplified, directly or not.
fn remove_goal_descendants(state: &ProofState, ids: &mut Vec<ClauseId>) {
    let clauses = state.clauses();
    let mut descendants = HashSet::default();
    for id in collect_ancestors(state, ids.clone()) {
        let is_goal = match clauses[id].inference {
            Inference::Input(_) => clauses[id].is_from_goal,
            // A named subterm may contain a Skolem symbol of the conjecture.
            Inference::GoalFlattening => true,
            _ => false,
        };
        if is_goal
            || clauses
                .antecedents(id)
                .any(|antecedent| descendants.contains(&antecedent))
        {
            descendants.insert(id);
        }
    }
    ids.retain(|id| !descendants.contains(id));
}
