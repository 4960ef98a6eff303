//! The choices of a search as a training example, and the loss of a scorer on it.
//!
//! At each selection, the loss is the log-sum-exp of the scores of all candidates, such as the whole
//! passive set, minus the mean score of those that the proof uses. A score never changes during a
//! search, so the loss over all selections takes two prefix sums.

use super::clause_scorer::ClauseFeature;
use super::selection_network::Graph;
use serde::{Deserialize, Serialize};

/// A score that is this far below the best one counts as if it were not further. That bounds the
/// cancellation in the prefix sums.
const MAX_SCORE_RANGE: f32 = 24.0;

/// A sampled candidate, with the selections at which it was available.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct TracedCandidate {
    pub first_step: u8,
    /// The last selection, inclusive.
    pub last_step: u8,
    /// Whether the proof uses the candidate.
    pub is_used: bool,
    /// The number of candidates that this one represents.
    pub weight: f32,
}

/// A sample of the selections and of the candidates of a search that found a proof.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct SelectionTrace {
    pub candidates: Vec<TracedCandidate>,
    /// The graph that scores `candidates`, in order.
    pub graph: Graph,
    /// The linear scorer's features of each candidate, if the built-in scorer is being trained.
    pub linear_features: Vec<Vec<(ClauseFeature, f32)>>,
}

pub struct SelectionLoss {
    /// The mean over the selections at which a candidate of the proof was available.
    pub value: f32,
    /// The derivative of `value` by the score of each candidate.
    pub score_gradients: Vec<f32>,
}

impl SelectionTrace {
    pub const MAX_STEP_COUNT: usize = 1 << u8::BITS;

    /// Decodes a trace that [`Self::encode`] wrote. Returns `None` if it is invalid.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let trace: Self = postcard::from_bytes_exact(bytes).ok()?;
        let is_valid = |candidate: &TracedCandidate| {
            candidate.first_step <= candidate.last_step
                && (1.0..=f32::MAX).contains(&candidate.weight)
        };
        let has_score_for_each_candidate = trace.graph.validate()? == trace.candidates.len();
        (has_score_for_each_candidate && trace.candidates.iter().all(is_valid)).then_some(trace)
    }

    pub fn encode(&self) -> Vec<u8> {
        postcard::to_vec(self).expect("a trace is serializable")
    }

    /// Returns the loss of `scores`, which has one for each candidate.
    pub fn compute_loss(&self, scores: &[f32]) -> SelectionLoss {
        let max_score = scores.iter().copied().fold(f32::MIN, f32::max);
        let shifted_scores: Vec<f64> = scores
            .iter()
            .map(|score| (score - max_score).max(-MAX_SCORE_RANGE).into())
            .collect();
        let masses: Vec<f64> = std::iter::zip(&self.candidates, &shifted_scores)
            .map(|(candidate, score)| f64::from(candidate.weight) * score.exp())
            .collect();
        let used_weights: Vec<f64> = self
            .candidates
            .iter()
            .map(|candidate| f64::from(candidate.is_used) * f64::from(candidate.weight))
            .collect();
        let total_masses = self.sum_at_each_step(&masses);
        let used_totals = self.sum_at_each_step(&used_weights);

        // The prefix sums of the reciprocals of both totals.
        let mut mass_shares = vec![0.0];
        let mut used_shares = vec![0.0];
        let mut loss = 0.0;
        let mut step_count = 0_u32;
        for (step, total_mass) in total_masses.into_iter().enumerate() {
            let mut mass_share = 0.0;
            let mut used_share = 0.0;
            // A weight is at least 1, so a smaller total is a rounding error.
            if used_totals[step] > 0.5 {
                let total_mass = total_mass.max(f64::from(-MAX_SCORE_RANGE).exp());
                loss += total_mass.ln();
                step_count += 1;
                mass_share = total_mass.recip();
                used_share = used_totals[step].recip();
            }
            mass_shares.push(mass_shares[step] + mass_share);
            used_shares.push(used_shares[step] + used_share);
        }

        let divisor = f64::from(step_count.max(1));
        let mut score_gradients = Vec::with_capacity(scores.len());
        for (index, candidate) in self.candidates.iter().enumerate() {
            let sum_over_steps = |prefix_sums: &[f64]| {
                prefix_sums[usize::from(candidate.last_step) + 1]
                    - prefix_sums[usize::from(candidate.first_step)]
            };
            let target = used_weights[index] * sum_over_steps(&used_shares);
            let probability = masses[index] * sum_over_steps(&mass_shares);
            loss -= target * shifted_scores[index];
            score_gradients.push(((probability - target) / divisor) as f32);
        }
        SelectionLoss {
            value: (loss / divisor) as f32,
            score_gradients,
        }
    }

    /// Returns, for each step, the sum of the `values` of the candidates that are available at it.
    fn sum_at_each_step(&self, values: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; Self::MAX_STEP_COUNT + 1];
        for (candidate, value) in self.candidates.iter().zip(values) {
            sums[usize::from(candidate.first_step)] += value;
            sums[usize::from(candidate.last_step) + 1] -= value;
        }
        sums.pop();
        for step in 1..sums.len() {
            sums[step] += sums[step - 1];
        }
        sums
    }
}
