//! k nearest neighbours, as presented in Kaliszyk's lecture "Machine Learning for Theorem Proving",
//! and two simpler scorers that use the same measure of similarity.
//!
//! The *overlap* of the goal with a formula is Σ w(f)^τ over their shared features f.

use super::indexed_goal::IndexedGoal;
use super::inverted_index::DenseId;
use super::top_k::select_top_indices;
use crate::guidance::ProofIndex;
use crate::limits;

/// τ1: the exponent of the feature weights in k-NN.
pub(super) const WEIGHT_EXPONENT: i32 = 4;
/// τ2: the weight of a neighbour's premises, relative to the neighbour itself.
pub(super) const DEPENDENCY_WEIGHT: f32 = 1.5;
/// Neighbours are added until this many axioms have a score.
const SUGGESTED_AXIOM_COUNT: u32 = 1024;
const MAX_NEIGHBOUR_COUNT: usize = 2 * SUGGESTED_AXIOM_COUNT as usize;

/// The exponent of the feature weights in the length-normalized similarity.
const SIMILARITY_EXPONENT: i32 = 2;
/// The similarity is the overlap divided by the square root of this plus the feature count.
const LENGTH_SMOOTHING: f32 = 4.0;
/// The number of most similar proved goals that vote for their premises.
const VOTER_COUNT: usize = 64;
/// A vote is the similarity to this power.
const VOTE_EXPONENT: i32 = 3;

/// Scores each axiom by k-NN. A neighbour is an axiom or a proved goal, with the overlap s. An
/// axiom scores s itself, and a proved goal adds τ2 · s / |D| to each of its premises D.
pub(super) fn score_axioms(goal: &IndexedGoal) -> Vec<f32> {
    let axiom_premises = goal.index.premises();
    let premise_ids = goal.index.premise_ids();
    let mut overlaps = compute_axiom_overlaps(goal, WEIGHT_EXPONENT);
    overlaps.extend(compute_proof_overlaps(goal, WEIGHT_EXPONENT));

    // For each premise, the number of its axioms, or 0 once they count as suggested.
    let mut unsuggested_counts = vec![0_u32; premise_ids.id_count()];
    for premise in axiom_premises {
        unsuggested_counts[premise.index()] += 1;
    }
    let mut suggested_count = 0;
    let mut scores = vec![0.0; axiom_premises.len()];
    let mut dependency_scores = vec![0.0; premise_ids.id_count()];
    let mut proof_reader = goal.model.create_proof_reader();
    for neighbour_index in select_top_indices(&overlaps, MAX_NEIGHBOUR_COUNT) {
        let neighbour_index = neighbour_index as usize;
        let overlap = overlaps[neighbour_index];
        if suggested_count >= SUGGESTED_AXIOM_COUNT || overlap == 0.0 {
            break;
        }
        if let Some(premise) = axiom_premises.get(neighbour_index) {
            scores[neighbour_index] = overlap;
            suggested_count += std::mem::take(&mut unsuggested_counts[premise.index()]);
            continue;
        }
        let proof = ProofIndex((neighbour_index - axiom_premises.len()) as u32);
        let premises = proof_reader.read_premises(proof);
        for premise in premise_ids.find_ids(premises) {
            dependency_scores[premise.index()] +=
                DEPENDENCY_WEIGHT * overlap / premises.len() as f32;
            suggested_count += std::mem::take(&mut unsuggested_counts[premise.index()]);
        }
    }
    for (score, premise) in scores.iter_mut().zip(axiom_premises) {
        *score += dependency_scores[premise.index()];
    }
    scores
}

/// Returns the length-normalized similarity of each axiom to the goal.
pub(super) fn compute_similarities(goal: &IndexedGoal) -> Vec<f32> {
    let feature_counts = goal.index.features().iter_key_counts();
    normalize_by_length(
        compute_axiom_overlaps(goal, SIMILARITY_EXPONENT),
        feature_counts,
    )
}

/// Returns for each axiom the weighted fraction of the most similar proved goals that use it.
pub(super) fn compute_votes(goal: &IndexedGoal) -> Vec<f32> {
    let premise_ids = goal.index.premise_ids();
    let similarities = normalize_by_length(
        compute_proof_overlaps(goal, SIMILARITY_EXPONENT),
        goal.model.iter_goal_feature_counts(),
    );
    let mut premise_votes = vec![0.0; premise_ids.id_count()];
    let mut total_vote = f32::MIN_POSITIVE;
    let mut proof_reader = goal.model.create_proof_reader();
    for proof in select_top_indices(&similarities, VOTER_COUNT)
        .into_iter()
        .map(ProofIndex)
    {
        let vote = similarities[proof.to_usize()].powi(VOTE_EXPONENT);
        for premise in premise_ids.find_ids(proof_reader.read_premises(proof)) {
            premise_votes[premise.index()] += vote;
        }
        total_vote += vote;
    }
    let axiom_premises = goal.index.premises().iter();
    axiom_premises
        .map(|premise| premise_votes[premise.index()] / total_vote)
        .collect()
}

/// Returns the overlap of the goal with each axiom.
pub(super) fn compute_axiom_overlaps(goal: &IndexedGoal, exponent: i32) -> Vec<f32> {
    let mut overlaps = vec![0.0; goal.index.axioms().len()];
    for feature in &goal.features {
        limits::count_step();
        let weight = feature.weight.powi(exponent);
        for &axiom_index in feature.axiom_indices {
            overlaps[axiom_index as usize] += weight;
        }
    }
    overlaps
}

/// Returns the overlap of the goal with the goal of each learned proof.
fn compute_proof_overlaps(goal: &IndexedGoal, exponent: i32) -> Vec<f32> {
    let mut overlaps = vec![0.0; goal.model.proof_count()];
    for feature in &goal.features {
        limits::count_step();
        let weight = feature.weight.powi(exponent);
        // `for_each` runs a separate loop over each part of the list, which `for` does not.
        let proofs = feature.proofs.iter();
        proofs.for_each(|proof| overlaps[proof.to_usize()] += weight);
    }
    overlaps
}

fn normalize_by_length(
    mut overlaps: Vec<f32>,
    feature_counts: impl Iterator<Item = u32>,
) -> Vec<f32> {
    for (overlap, feature_count) in overlaps.iter_mut().zip(feature_counts) {
        *overlap /= (LENGTH_SMOOTHING + feature_count as f32).sqrt();
    }
    overlaps
}
