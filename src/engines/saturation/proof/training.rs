//! The extraction of training examples for clause selection from a successful search.

use crate::collections::sample_evenly;
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::clause_store::ClauseStore;
use crate::engines::saturation::passive::ClauseView;
use crate::engines::saturation::proof_state::ProofState;
use crate::guidance::{ClauseExample, Mixture, TrainingData};

/// The maximum number of given clauses in the proof that become positive examples.
const MAX_POSITIVE_EXAMPLES: usize = 32;
/// The maximum number of given clauses outside the proof that become negative examples.
const MAX_NEGATIVE_GIVEN_EXAMPLES: usize = 40;
/// The maximum number of passive clauses that become negative examples.
const MAX_NEGATIVE_PASSIVE_EXAMPLES: usize = 12;
/// The approximate number of stored clauses that are examined to find those passive clauses.
const PASSIVE_SAMPLE_SIZE: usize = 8 * MAX_NEGATIVE_PASSIVE_EXAMPLES;
/// The maximum size of an example. Larger clauses have many features, and are seldom selected.
const MAX_EXAMPLE_SIZE: u32 = 200;

/// The maximum number of positive examples, and of negative examples, for the mixture.
const MAX_MIXTURE_EXAMPLES: usize = 100;
/// The number of given clauses that are examined to find the mixture's negative examples.
const MIXTURE_SAMPLE_SIZE: usize = 4 * MAX_MIXTURE_EXAMPLES;
/// The mixture's negative examples are within this many generating inferences of the proof.
const MAX_PROOF_DISTANCE: u16 = 2;
const MAX_VISITED_ANCESTORS: usize = 50;

/// Returns the examples for the linear scorer, and a mixture if there are enough examples to train
/// one. `proof_clauses` must be sorted.
pub fn extract_training_data(
    state: &mut ProofState,
    given_clauses: &[ClauseId],
    proof_clauses: &[ClauseId],
) -> TrainingData {
    let (evaluator, terms, clauses) = state.evaluator_inputs();
    let view = |id| ClauseView::new(terms, clauses, id);
    let is_small = |&id: &ClauseId| view(id).size() <= MAX_EXAMPLE_SIZE;
    let is_in_proof = |id: &ClauseId| proof_clauses.binary_search(id).is_ok();
    let small_given = given_clauses.iter().copied().filter(is_small);
    let (used_given, unused_given): (Vec<_>, Vec<_>) = small_given.partition(is_in_proof);
    let stride = clauses.ids().len() / PASSIVE_SAMPLE_SIZE + 1;
    let is_small_passive = |id: &ClauseId| clauses[*id].is_whole_passive() && is_small(id);
    let passive: Vec<ClauseId> = clauses
        .ids()
        .step_by(stride)
        .filter(is_small_passive)
        .collect();

    let build_example = |id, is_used| ClauseExample {
        features: evaluator.extract_features(&view(id)),
        is_used,
    };
    let mut examples = Vec::new();
    for id in sample_evenly(&used_given, MAX_POSITIVE_EXAMPLES) {
        examples.push(build_example(id, true));
    }
    for id in sample_evenly(&unused_given, MAX_NEGATIVE_GIVEN_EXAMPLES) {
        examples.push(build_example(id, false));
    }
    for id in sample_evenly(&passive, MAX_NEGATIVE_PASSIVE_EXAMPLES) {
        examples.push(build_example(id, false));
    }

    let candidates = sample_evenly(&unused_given, MIXTURE_SAMPLE_SIZE);
    let near_proof: Vec<ClauseId> = candidates
        .filter(|&id| has_recent_ancestor(clauses, id, is_in_proof))
        .collect();
    let mut mixture_ids: Vec<ClauseId> = sample_evenly(&used_given, MAX_MIXTURE_EXAMPLES).collect();
    mixture_ids.extend(sample_evenly(&near_proof, MAX_MIXTURE_EXAMPLES));
    mixture_ids.sort_unstable();
    let mut mixture_examples = Vec::new();
    for id in mixture_ids {
        mixture_examples.push((evaluator.extract_mixture_input(&view(id)), is_in_proof(&id)));
    }
    let problem_features = evaluator.compute_problem_features(terms, clauses);
    TrainingData {
        clauses: examples,
        mixture: Mixture::train(problem_features, &mixture_examples),
        ..TrainingData::default()
    }
}

/// Returns true if an ancestor within [`MAX_PROOF_DISTANCE`] of the clause `id` satisfies
/// `predicate`. Simplification keeps the derivation depth, so only generating inferences count.
fn has_recent_ancestor(
    clauses: &ClauseStore,
    id: ClauseId,
    predicate: impl Fn(&ClauseId) -> bool,
) -> bool {
    let min_depth = clauses[id]
        .derivation_depth
        .saturating_sub(MAX_PROOF_DISTANCE);
    let mut pending = vec![id];
    for _ in 0..MAX_VISITED_ANCESTORS {
        let Some(ancestor) = pending.pop() else {
            break;
        };
        if predicate(&ancestor) {
            return true;
        }
        for parent in clauses[ancestor].parents {
            if parent != ClauseId::NONE && clauses[parent].derivation_depth >= min_depth {
                pending.push(parent);
            }
        }
    }
    false
}
