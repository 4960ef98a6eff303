//! The surrogate model and the acquisition function for Bayesian optimization.
//!
//! As in SMAC, the surrogate is a random forest, and the variance between its trees is its
//! uncertainty. The acquisition function is the expected improvement.

use super::Rng;
use rand::RngExt;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::tree::decision_tree_regressor::{
    DecisionTreeRegressor, DecisionTreeRegressorParameters,
};

const TREE_COUNT: usize = 12;
/// The probability that a tree may split on a given coordinate.
const COORDINATE_PROBABILITY: f64 = 0.6;
const MIN_DEVIATION: f64 = 1e-9;

/// A point whose cost has been measured.
pub struct Observation {
    pub point: Vec<f64>,
    pub cost: f64,
}

/// Returns the index of the candidate with the maximal expected improvement on `observations`.
pub fn select_candidate(
    observations: &[Observation],
    candidates: &[Vec<f64>],
    rng: &mut Rng,
) -> usize {
    let observed_costs = observations.iter().map(|observation| observation.cost);
    let min_cost = observed_costs.fold(f64::INFINITY, f64::min);
    let predictions: Vec<Vec<f64>> = (0..TREE_COUNT)
        .filter_map(|_| predict_with_random_tree(observations, candidates, rng))
        .collect();
    let tree_count = predictions.len().max(1) as f64;
    let mut improvements = Vec::with_capacity(candidates.len());
    for candidate_index in 0..candidates.len() {
        let costs = predictions.iter().map(|costs| costs[candidate_index]);
        let mean = costs.clone().sum::<f64>() / tree_count;
        let variance = costs.map(|cost| (cost - mean).powi(2)).sum::<f64>() / tree_count;
        let deviation = variance.sqrt().max(MIN_DEVIATION);
        improvements.push(compute_expected_improvement(min_cost - mean, deviation));
    }
    (0..candidates.len())
        .max_by(|&left, &right| improvements[left].total_cmp(&improvements[right]))
        .unwrap_or(0)
}

/// Fits one tree to a bootstrap sample of `observations` in a random subspace, and returns its
/// costs for `candidates`. Returns `None` if the sample or the subspace is degenerate.
fn predict_with_random_tree(
    observations: &[Observation],
    candidates: &[Vec<f64>],
    rng: &mut Rng,
) -> Option<Vec<f64>> {
    let coordinate_indices: Vec<usize> = (0..candidates.first()?.len())
        .filter(|_| rng.random_bool(COORDINATE_PROBABILITY))
        .collect();
    let project = |point: &Vec<f64>| -> Vec<f64> {
        let indices = coordinate_indices.iter();
        indices.map(|&index| point[index]).collect()
    };
    let mut points = Vec::new();
    let mut costs = Vec::new();
    for _ in 0..observations.len() {
        let observation = &observations[rng.random_range(0..observations.len())];
        points.push(project(&observation.point));
        costs.push(observation.cost);
    }
    let parameters = DecisionTreeRegressorParameters {
        seed: Some(rng.random()),
        ..Default::default()
    };
    let training_matrix = DenseMatrix::from_2d_vec(&points).ok()?;
    let tree = DecisionTreeRegressor::fit(&training_matrix, &costs, parameters).ok()?;
    let candidate_points = candidates.iter().map(project).collect();
    let candidate_matrix = DenseMatrix::from_2d_vec(&candidate_points).ok()?;
    tree.predict(&candidate_matrix).ok()
}

/// Returns the expected value of max(0, X), where X has the given `mean` and `deviation`. X is
/// taken to be logistic instead of normal, which gives a closed form.
fn compute_expected_improvement(mean: f64, deviation: f64) -> f64 {
    let scale = deviation * 3_f64.sqrt() / std::f64::consts::PI;
    mean.max(0.0) + scale * (-(mean / scale).abs()).exp().ln_1p()
}
