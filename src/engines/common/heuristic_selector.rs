//! Selects a clause selection heuristic for a problem by support vector machines.
//!
//! The method is that of Bridge, "Machine Learning and Automated Theorem Proving" (2010), chapters
//! 5 and 6: one classifier with an RBF kernel for each heuristic, of which the largest margin wins.

use super::problem_features::SearchFeatures;
use serde::{Deserialize, Serialize};

/// The number of heuristics in Bridge's thesis.
pub const HEURISTIC_COUNT: usize = 5;

/// The index of a search feature, and the mean and standard deviation of ln(1 + feature).
pub type FeatureScaling = (usize, f32, f32);

/// One SVM for each heuristic, and one that predicts that none succeeds. They share their features
/// and their training vectors.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct HeuristicSelector {
    pub features: Vec<FeatureScaling>,
    /// The parameter γ of the kernel exp(−γ · |x − y|²).
    pub gamma: f32,
    /// The scaled features of the training problems.
    pub vectors: Vec<Vec<f32>>,
    pub heuristics: [Svm; HEURISTIC_COUNT],
    #[serde(rename = "hopeless")]
    pub failure_classifier: Svm,
}

/// A binary support vector classifier over the vectors of a [`HeuristicSelector`].
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Svm {
    /// The dual coefficient of each training vector, which is 0 unless it is a support vector.
    pub coefficients: Vec<f32>,
    /// The negated bias, as in LIBSVM.
    pub rho: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeuristicPrediction {
    pub heuristic_index: usize,
    /// Whether no heuristic is expected to find a proof.
    pub is_predicted_to_fail: bool,
}

impl Svm {
    /// Returns the signed margin of the point that has `kernel_values` with the training vectors.
    fn compute_margin(&self, kernel_values: &[f32]) -> f32 {
        let terms = self.coefficients.iter().zip(kernel_values);
        let sum: f32 = terms.map(|(weight, value)| weight * value).sum();
        sum - self.rho
    }
}

impl HeuristicSelector {
    /// Returns the heuristic with the largest margin for a problem with `feature_values`.
    pub fn predict(&self, feature_values: &[f32]) -> HeuristicPrediction {
        let point = Self::scale_features(&self.features, feature_values);
        let mut kernel_values = Vec::with_capacity(self.vectors.len());
        for vector in &self.vectors {
            let coordinates = vector.iter().zip(&point);
            let squared_distance: f32 = coordinates.map(|(x, y)| (x - y) * (x - y)).sum();
            kernel_values.push((-self.gamma * squared_distance).exp());
        }
        let margins = self
            .heuristics
            .iter()
            .map(|svm| svm.compute_margin(&kernel_values));
        let best = margins
            .enumerate()
            .max_by(|left, right| left.1.total_cmp(&right.1));
        HeuristicPrediction {
            heuristic_index: best.map_or(0, |(index, _)| index),
            is_predicted_to_fail: self.failure_classifier.compute_margin(&kernel_values) > 0.0,
        }
    }

    /// Returns the standardized logarithms of those `feature_values` that `scalings` selects.
    pub fn scale_features(scalings: &[FeatureScaling], feature_values: &[f32]) -> Vec<f32> {
        scalings
            .iter()
            .map(|&(index, mean, deviation)| (feature_values[index].ln_1p() - mean) / deviation)
            .collect()
    }

    /// Returns an error if the dimensions of the features, vectors and coefficients disagree.
    pub fn validate(&self) -> Result<(), String> {
        for &(index, _, deviation) in &self.features {
            let is_valid = index < SearchFeatures::COUNT && deviation > 0.0;
            if !is_valid {
                return Err(format!(
                    "`svm` has feature {index} with deviation {deviation}; expected an index below {} and a positive deviation",
                    SearchFeatures::COUNT
                ));
            }
        }
        for vector in &self.vectors {
            if vector.len() != self.features.len() {
                return Err(format!(
                    "`svm` has a vector of length {}; expected {}, the number of `features`",
                    vector.len(),
                    self.features.len()
                ));
            }
        }
        for svm in self.heuristics.iter().chain([&self.failure_classifier]) {
            if svm.coefficients.len() != self.vectors.len() {
                return Err(format!(
                    "`svm` has a classifier with {} coefficients; expected {}, the number of `vectors`",
                    svm.coefficients.len(),
                    self.vectors.len()
                ));
            }
        }
        Ok(())
    }
}
