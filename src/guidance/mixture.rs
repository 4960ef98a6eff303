//! A mixture of experts for clause selection, after Erkek, "Mixture of Experts Learning in
//! Automated Theorem Proving" (2010), chapters 3 and 4.
//!
//! Each expert h is a clause evaluation heuristic, which a perceptron maps to a probability w_h. A
//! softmax gate over the clause's features gives the expert a weight g_h. The prediction is
//! y = Σ g_h · w_h. Training fits the perceptrons first, and then the gate.

use std::array::from_fn;

pub const EXPERT_COUNT: usize = 4;
/// The number of inputs of the gate. The last is the bias input, which is always 1.
pub const GATE_FEATURE_COUNT: usize = 14;
pub const PROBLEM_FEATURE_COUNT: usize = 8;

/// No mixture is trained on fewer examples.
const MIN_EXAMPLE_COUNT: usize = 35;
const EPOCH_COUNT: usize = 12;
const PERCEPTRON_LEARNING_RATE: f32 = 0.02;
/// η in the update rule of the gate.
const GATE_LEARNING_RATE: f32 = 0.05;
/// A perceptron's weight stays negative, since an expert that prefers large clauses is not fair.
const MAX_PERCEPTRON_WEIGHT: f32 = -0.1;
/// The initial gate bias of the last expert, which is the learned clause scorer.
const LEARNED_EXPERT_BIAS: f32 = 2.0;
/// A mixture applies only to problems within this Euclidean distance of its training problem.
const MAX_PROBLEM_DISTANCE: f32 = 0.5;

/// The values that a mixture reads from one clause.
#[derive(Clone, Copy, Debug)]
pub struct MixtureInput {
    /// The evaluation of each expert. A smaller value is better.
    pub experts: [f32; EXPERT_COUNT],
    /// The inputs of the gate.
    pub features: [f32; GATE_FEATURE_COUNT],
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Mixture {
    /// The features of the problem that it was trained on.
    problem_features: [f32; PROBLEM_FEATURE_COUNT],
    /// The weight and the bias of each expert's perceptron.
    perceptrons: [[f32; 2]; EXPERT_COUNT],
    /// The gate's parameter vector m_h for each expert.
    gate: [[f32; GATE_FEATURE_COUNT]; EXPERT_COUNT],
}

/// The untrained mixture, which mostly follows the learned clause scorer.
impl Default for Mixture {
    fn default() -> Self {
        let mut gate = [[0.0; GATE_FEATURE_COUNT]; EXPERT_COUNT];
        gate[EXPERT_COUNT - 1][GATE_FEATURE_COUNT - 1] = LEARNED_EXPERT_BIAS;
        Self {
            problem_features: [0.0; PROBLEM_FEATURE_COUNT],
            perceptrons: [[-1.0, 0.0]; EXPERT_COUNT],
            gate,
        }
    }
}

impl Mixture {
    /// Fits a mixture to the `examples` of one search: clauses, each with whether the proof uses
    /// it. Returns `None` if there are too few examples, or no negative one.
    pub fn train(
        problem_features: [f32; PROBLEM_FEATURE_COUNT],
        examples: &[(MixtureInput, bool)],
    ) -> Option<Self> {
        if examples.len() < MIN_EXAMPLE_COUNT || examples.iter().all(|&(_, is_used)| is_used) {
            return None;
        }
        let mut mixture = Self {
            problem_features,
            ..Self::default()
        };
        for _ in 0..EPOCH_COUNT {
            for (clause, is_used) in examples {
                mixture.update_perceptrons(clause, f32::from(*is_used));
            }
        }
        for _ in 0..EPOCH_COUNT {
            for (clause, is_used) in examples {
                mixture.update_gate(clause, f32::from(*is_used));
            }
        }
        Some(mixture)
    }

    /// Returns the one of `mixtures` whose problem is nearest to `problem_features`, or the default
    /// if none is within `MAX_PROBLEM_DISTANCE`.
    pub fn find_nearest<'a>(
        mixtures: impl IntoIterator<Item = &'a Self>,
        problem_features: &[f32; PROBLEM_FEATURE_COUNT],
    ) -> Self {
        mixtures
            .into_iter()
            .map(|mixture| (mixture.compute_distance(problem_features), mixture))
            .filter(|&(distance, _)| distance <= MAX_PROBLEM_DISTANCE)
            .min_by(|left, right| left.0.total_cmp(&right.0))
            .map_or_else(Self::default, |(_, mixture)| *mixture)
    }

    /// Returns y, the probability that a proof uses `clause`.
    pub fn predict(&self, clause: &MixtureInput) -> f32 {
        let outputs = self.compute_expert_outputs(clause);
        compute_dot_product(&outputs, &self.compute_gate_weights(clause))
    }

    /// Returns the problem features, the perceptrons and the gate, in the stored order.
    pub fn to_floats(self) -> Vec<f32> {
        let mut floats = self.problem_features.to_vec();
        floats.extend(self.perceptrons.as_flattened());
        floats.extend(self.gate.as_flattened());
        floats
    }

    /// The inverse of [`Self::to_floats`]. Returns `None` if `floats` has the wrong length.
    pub fn from_floats(floats: &[f32]) -> Option<Self> {
        let (&problem_features, parameters) = floats.split_first_chunk()?;
        let (perceptrons, gate) = parameters.split_at_checked(2 * EXPERT_COUNT)?;
        let (gate_rows, []) = gate.as_chunks() else {
            return None;
        };
        Some(Self {
            problem_features,
            perceptrons: perceptrons.as_chunks().0.try_into().ok()?,
            gate: gate_rows.try_into().ok()?,
        })
    }

    fn update_perceptrons(&mut self, clause: &MixtureInput, target: f32) {
        let outputs = self.compute_expert_outputs(clause);
        for (expert, [weight, bias]) in self.perceptrons.iter_mut().enumerate() {
            let step = PERCEPTRON_LEARNING_RATE * (target - outputs[expert]);
            *weight = (*weight + step * clause.experts[expert]).min(MAX_PERCEPTRON_WEIGHT);
            *bias += step;
        }
    }

    fn update_gate(&mut self, clause: &MixtureInput, target: f32) {
        let outputs = self.compute_expert_outputs(clause);
        let gate_weights = self.compute_gate_weights(clause);
        let prediction = compute_dot_product(&outputs, &gate_weights);
        for (expert, parameters) in self.gate.iter_mut().enumerate() {
            let step = GATE_LEARNING_RATE
                * (target - prediction)
                * (outputs[expert] - prediction)
                * gate_weights[expert];
            for (parameter, feature) in parameters.iter_mut().zip(clause.features) {
                *parameter += step * feature;
            }
        }
    }

    /// Returns w_h for each expert.
    fn compute_expert_outputs(&self, clause: &MixtureInput) -> [f32; EXPERT_COUNT] {
        from_fn(|expert| {
            let [weight, bias] = self.perceptrons[expert];
            1.0 / (1.0 + (-weight * clause.experts[expert] - bias).exp())
        })
    }

    /// Returns g_h for each expert.
    fn compute_gate_weights(&self, clause: &MixtureInput) -> [f32; EXPERT_COUNT] {
        let logits: [f32; EXPERT_COUNT] =
            from_fn(|expert| compute_dot_product(&self.gate[expert], &clause.features));
        let max_logit = logits.into_iter().fold(f32::MIN, f32::max);
        let exponentials = logits.map(|logit| (logit - max_logit).exp());
        let total: f32 = exponentials.iter().sum();
        exponentials.map(|exponential| exponential / total)
    }

    fn compute_distance(&self, problem_features: &[f32; PROBLEM_FEATURE_COUNT]) -> f32 {
        let differences: [f32; PROBLEM_FEATURE_COUNT] =
            from_fn(|index| self.problem_features[index] - problem_features[index]);
        compute_dot_product(&differences, &differences).sqrt()
    }
}

#[inline]
fn compute_dot_product<const N: usize>(left: &[f32; N], right: &[f32; N]) -> f32 {
    left.iter().zip(right).map(|(x, y)| x * y).sum()
}
