//! Backward subsumption and subsumption resolution of the active clauses by the given clause.
//!
//! The candidates are the clauses that contain an instance of the given clause's largest term.

use super::forward::simplify_and_enqueue;
use super::outcome::Simplification;
use super::subsumption::apply_subsumer;
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::index::fingerprint::Retrieval;
use crate::engines::saturation::index::subsumption::Subsumer;
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};
use crate::engines::saturation::terms::{TermId, TermTable};

const CANDIDATE_COST: u64 = 15;

pub fn subsume_backward(state: &mut ProofState, given: ClauseId) {
    let Some(query) = select_query_term(state.terms(), state.clauses().literals(given)) else {
        return;
    };
    for candidate in find_candidates(state.rule_inputs(), given, query) {
        let Some(subsumer) = match_candidate(state.rule_inputs(), given, candidate) else {
            continue;
        };
        state.counters_mut().backward_subsumed_count += 1;
        if let Simplification::Replaced(resolvent) = apply_subsumer(state, candidate, subsumer) {
            simplify_and_enqueue(state, resolvent);
        }
    }
}

/// Returns the larger indexable side of the first literal. A unit predicate literal has none, since
/// backward demodulation covers it.
fn select_query_term(terms: &TermTable, literals: &[Literal]) -> Option<TermId> {
    if let [unit] = literals
        && unit.is_predicate()
    {
        return None;
    }
    let sides = literals[0].sides.into_iter();
    let indexable_sides = sides.filter(|&side| side != TermId::TRUE && !side.is_variable());
    indexable_sides.max_by_key(|&side| terms.size(side))
}

/// Returns the active clauses other than `given` that contain an instance of `query`.
fn find_candidates(inputs: RuleInputs, given: ClauseId, query: TermId) -> Vec<ClauseId> {
    let RuleInputs {
        terms,
        matcher,
        clauses,
        active,
        ..
    } = inputs;
    let variable_bound = clauses.variable_bound(given);
    let mut candidates = Vec::new();
    active.subterms_mut().for_each_candidate(
        terms,
        query,
        Retrieval::Instances,
        |terms, term, containing_clauses| {
            matcher.reset(variable_bound);
            if matcher.match_term(terms, query, term) {
                containing_clauses.retain(|clause| clauses.is_active(*clause));
                terms.charge(CANDIDATE_COST * containing_clauses.len() as u64);
                candidates.extend(containing_clauses.iter().filter(|&&clause| clause != given));
            }
        },
    );
    candidates.sort_unstable();
    candidates.dedup();
    candidates
}

fn match_candidate(inputs: RuleInputs, given: ClauseId, candidate: ClauseId) -> Option<Subsumer> {
    let RuleInputs {
        terms,
        matcher,
        clauses,
        active,
        ..
    } = inputs;
    for &kind in active
        .signature(given)
        .list_possible_matches(active.signature(candidate))
    {
        let pattern = clauses.literals(given);
        let target = clauses.literals(candidate);
        if matcher.match_clause(terms, pattern, clauses.variable_bound(given), target, kind) {
            return Some(Subsumer {
                id: given,
                resolved_index: matcher.resolved_index(),
            });
        }
    }
    None
}
