//! Naive Bayes with extended features, as presented in Kaliszyk's lecture "Machine Learning for
//! Theorem Proving".
//!
//! t(a) counts the proofs that use the axiom a, and s(a, f) those of them whose goal has
//! the feature f. Each axiom also counts as one proof of itself. Its *extended features* are those
//! with s(a, f) > 0. Its score is the sum of a prior and of one term for each feature, as the
//! constants below define them.

use super::indexed_goal::IndexedGoal;
use super::inverted_index::{DenseId, PremiseId};
use super::knn::compute_axiom_overlaps;
use crate::guidance::Count;
use crate::limits;

/// The prior is this times log t(a).
pub(super) const PRIOR_WEIGHT: f32 = 12.0;
/// A feature of both the goal and the axiom adds w(f) · log(`SHARED_FACTOR` · s(a, f) / t(a)).
pub(super) const SHARED_FACTOR: f32 = 15.0;
/// A feature of only the goal adds this times w(f).
pub(super) const GOAL_ONLY_WEIGHT: f32 = -6.0;
/// A feature of only the axiom adds this times log(1 − (s(a, f) − 1) / t(a)). The logarithm is
/// approximated to the first order, so that the sum over these features follows from one count.
pub(super) const AXIOM_ONLY_WEIGHT: f32 = 1.0;
/// A feature that co-occurs with more premises is uninformative, and its counts are not read.
const MAX_PREMISES_PER_FEATURE: usize = 2500;

pub(super) struct NaiveBayesScores {
    /// The score of each axiom.
    pub scores: Vec<f32>,
    /// For each premise id, the index of its entry in `learned_sums`.
    sum_indices: Vec<u32>,
    /// The first entry is zero, and belongs to all premises that have no other.
    learned_sums: Vec<LearnedSums>,
}

/// Sums over the goal's features that the proofs of one premise have.
#[derive(Clone, Copy, Default)]
struct LearnedSums {
    /// Σ w(f), without the features of the premise's own formula.
    weight: f32,
    /// Σ w(f) · log s(a, f).
    weighted_log_count: f32,
    /// Σ s(a, f), without the premise's proof of itself.
    cooccurrence_count: f32,
    max_conditional_probability: f32,
}

impl NaiveBayesScores {
    /// Returns the maximum over the goal's features f of P(a proof uses `premise` | its goal has f).
    pub fn get_max_conditional_probability(&self, premise: PremiseId) -> f32 {
        let sum_index = self.sum_indices[premise.index()];
        self.learned_sums[sum_index as usize].max_conditional_probability
    }
}

pub(super) fn score_axioms(goal: &IndexedGoal) -> NaiveBayesScores {
    let (sum_indices, learned_sums) = sum_learned_features(goal);
    let total_weight = goal.sum_feature_weights();
    let mut scores = compute_axiom_overlaps(goal, 1);
    for (axiom_index, premise) in goal.index.premises().iter().enumerate() {
        let sums = learned_sums[sum_indices[premise.index()] as usize];
        let shared_weight = scores[axiom_index] + sums.weight;
        let usage = goal.index.get_usage(axiom_index);
        let use_count = 1.0 + usage.proof_count as f32;
        let log_use_count = compute_log_count(use_count);
        let shared_term =
            sums.weighted_log_count + shared_weight * (SHARED_FACTOR.ln() - log_use_count);
        let goal_only_term = GOAL_ONLY_WEIGHT * (total_weight - shared_weight);
        let axiom_only_sum =
            (sums.cooccurrence_count - usage.total_feature_count as f32) / use_count;
        let axiom_only_term = AXIOM_ONLY_WEIGHT * axiom_only_sum;
        scores[axiom_index] =
            PRIOR_WEIGHT * log_use_count + shared_term + goal_only_term + axiom_only_term;
    }
    NaiveBayesScores {
        scores,
        sum_indices,
        learned_sums,
    }
}

/// Returns the fields `sum_indices` and `learned_sums` of [`NaiveBayesScores`].
fn sum_learned_features(goal: &IndexedGoal) -> (Vec<u32>, Vec<LearnedSums>) {
    let axiom_premises = goal.index.premises();
    let premise_ids = goal.index.premise_ids();
    let mut sum_indices = vec![0; premise_ids.id_count()];
    let mut learned_sums = vec![LearnedSums::default()];
    // For each premise, the number, from 1, of the last goal feature in its own formula.
    let mut last_own_features = vec![0_u32; premise_ids.id_count()];
    for (feature, feature_number) in goal.features.iter().zip(1..) {
        limits::count_step();
        let Some(counts) = goal.model.cooccurrences().find_label_counts(feature.hash) else {
            continue;
        };
        if counts.feature_count_exceeds(MAX_PREMISES_PER_FEATURE) {
            continue;
        }
        for &axiom_index in feature.axiom_indices {
            last_own_features[axiom_premises[axiom_index as usize].index()] = feature_number;
        }
        for (premise_hash, Count(count)) in counts.iter_features() {
            let Some(premise) = premise_ids.find_id(premise_hash) else {
                continue;
            };
            let sum_index = &mut sum_indices[premise.index()];
            if *sum_index == 0 {
                *sum_index = learned_sums.len() as u32;
                learned_sums.push(LearnedSums::default());
            }
            let sums = &mut learned_sums[*sum_index as usize];
            let is_own_feature = last_own_features[premise.index()] == feature_number;
            if !is_own_feature {
                sums.weight += feature.weight;
            }
            let count = count as f32;
            sums.weighted_log_count +=
                feature.weight * compute_log_count(count + f32::from(is_own_feature));
            sums.cooccurrence_count += count;
            let probability = count / (1.0 + counts.total.0 as f32);
            sums.max_conditional_probability = sums.max_conditional_probability.max(probability);
        }
    }
    (sum_indices, learned_sums)
}

/// Returns log `count`, without calling `ln` for the most common count, 1.
#[inline]
fn compute_log_count(count: f32) -> f32 {
    if count > 1.0 { count.ln() } else { 0.0 }
}
