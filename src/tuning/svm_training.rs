//! Fits and cross-validates the support vector machines of a [`HeuristicSelector`].
//!
//! As in Bridge, "Machine Learning and Automated Theorem Proving" (2010), chapters 5 and 6, each
//! heuristic has a binary classifier with an RBF kernel that predicts whether it is the best one.

use super::document::round_to_three_digits;
use crate::engines::common::heuristic_selector::{
    FeatureScaling, HEURISTIC_COUNT, HeuristicSelector, Svm,
};
use crate::store::Trial;
use libsvm_rs::{KernelType, SvmNode, SvmParameter, SvmProblem, SvmType};

pub const FOLD_COUNT: usize = 3;
/// A heuristic counts as best if it takes at most this multiple of the fastest time, plus
/// [`TOLERANCE_SECONDS`].
const TOLERANCE_FACTOR: f64 = 1.5;
const TOLERANCE_SECONDS: f64 = 0.1;
/// The time of a failed trial counts this many times.
const FAILURE_PENALTY_FACTOR: f64 = 3.0;
/// The class weight of the unsolved problems in the failure classifier. It is below 1 because
/// skipping a solvable problem is the worse error.
const UNSOLVED_CLASS_WEIGHT: f64 = 0.5;
const MIN_DEVIATION: f32 = 1e-3;
/// Dual coefficients are rounded to multiples of the reciprocal of this.
const COEFFICIENT_SCALE: f64 = 1e3;

/// The features of a problem, and the result of each heuristic on it.
pub struct SvmSample {
    pub features: Vec<f32>,
    pub trials: [Trial; HEURISTIC_COUNT],
}

#[derive(Clone, Debug)]
pub struct Hyperparameters {
    pub feature_indices: Vec<usize>,
    /// The soft-margin parameter C.
    pub penalty: f64,
    /// The parameter γ of the RBF kernel.
    pub gamma: f32,
}

impl SvmSample {
    pub fn is_solved(&self) -> bool {
        self.trials.iter().any(|trial| trial.is_solved)
    }

    fn is_best_heuristic(&self, heuristic_index: usize) -> bool {
        let solutions = self.trials.iter().filter(|trial| trial.is_solved);
        let min_seconds = solutions.fold(f64::MAX, |min, trial| min.min(trial.cpu_seconds));
        let trial = self.trials[heuristic_index];
        trial.is_solved && trial.cpu_seconds <= TOLERANCE_FACTOR * min_seconds + TOLERANCE_SECONDS
    }

    fn count_best_heuristics(&self) -> usize {
        (0..HEURISTIC_COUNT)
            .filter(|&heuristic_index| self.is_best_heuristic(heuristic_index))
            .count()
    }

    /// Returns true if the choice of the heuristic matters for this problem.
    fn is_informative(&self) -> bool {
        self.is_solved() && self.count_best_heuristics() < HEURISTIC_COUNT
    }
}

/// Returns the penalized time of the heuristics that `select_heuristic` returns, summed over those
/// `samples` that some heuristic solves.
pub fn compute_penalized_time<'a>(
    samples: impl IntoIterator<Item = &'a SvmSample>,
    select_heuristic: impl Fn(&SvmSample) -> usize,
) -> f32 {
    let mut seconds = 0.0;
    for sample in samples.into_iter().filter(|sample| sample.is_solved()) {
        let trial = sample.trials[select_heuristic(sample)];
        seconds += if trial.is_solved {
            trial.cpu_seconds
        } else {
            trial.cpu_seconds * FAILURE_PENALTY_FACTOR
        };
    }
    seconds as f32
}

/// Returns the penalized time of the selected heuristics under k-fold cross-validation.
pub fn cross_validate(samples: &[SvmSample], hyperparameters: &Hyperparameters) -> f32 {
    let mut cost = 0.0;
    for fold_index in 0..FOLD_COUNT {
        let mut training_samples = Vec::new();
        let mut test_samples = Vec::new();
        for (sample_index, sample) in samples.iter().enumerate() {
            if sample_index % FOLD_COUNT == fold_index {
                test_samples.push(sample);
            } else if sample.is_informative() {
                // The cost ignores the failure classifier, and only it needs the other samples.
                training_samples.push(sample);
            }
        }
        let selector = fit_selector(&training_samples, hyperparameters);
        cost += compute_penalized_time(test_samples, |sample| {
            selector.predict(&sample.features).heuristic_index
        });
    }
    cost
}

/// Fits the heuristics' classifiers to the informative `samples`, and the failure classifier to
/// all.
pub fn fit_selector(
    samples: &[&SvmSample],
    hyperparameters: &Hyperparameters,
) -> HeuristicSelector {
    let scalings: Vec<FeatureScaling> = hyperparameters
        .feature_indices
        .iter()
        .map(|&feature_index| compute_scaling(samples, feature_index))
        .collect();
    let mut vectors = Vec::new();
    for sample in samples {
        let mut vector = HeuristicSelector::scale_features(&scalings, &sample.features);
        for value in &mut vector {
            *value = round_to_three_digits(f64::from(*value)) as f32;
        }
        vectors.push(vector);
    }

    let positive_weight = compute_positive_class_weight(samples);
    let heuristics = std::array::from_fn(|heuristic_index| {
        let mut labels = vec![None; samples.len()];
        for (label, sample) in labels.iter_mut().zip(samples) {
            if sample.is_informative() {
                *label = Some(sample.is_best_heuristic(heuristic_index));
            }
        }
        fit_svm(&vectors, &labels, hyperparameters, positive_weight)
    });
    let failure_labels: Vec<_> = samples
        .iter()
        .map(|sample| Some(!sample.is_solved()))
        .collect();
    let failure_classifier = fit_svm(
        &vectors,
        &failure_labels,
        hyperparameters,
        UNSOLVED_CLASS_WEIGHT,
    );
    HeuristicSelector {
        features: scalings,
        gamma: hyperparameters.gamma,
        vectors,
        heuristics,
        failure_classifier,
    }
}

fn compute_scaling(samples: &[&SvmSample], feature_index: usize) -> FeatureScaling {
    let values = samples
        .iter()
        .map(|sample| sample.features[feature_index].ln_1p());
    let sample_count = samples.len().max(1) as f32;
    let mean = values.clone().sum::<f32>() / sample_count;
    let variance = values.map(|value| (value - mean).powi(2)).sum::<f32>() / sample_count;
    (feature_index, mean, variance.sqrt().max(MIN_DEVIATION))
}

/// Returns the weight that balances the positive and negative labels of all heuristics together.
/// With one weight for all, a heuristic that is best more often keeps a larger margin.
fn compute_positive_class_weight(samples: &[&SvmSample]) -> f64 {
    let mut positive_count = 1;
    let mut negative_count = 0;
    for sample in samples.iter().filter(|sample| sample.is_informative()) {
        let best_count = sample.count_best_heuristics();
        positive_count += best_count;
        negative_count += HEURISTIC_COUNT - best_count;
    }
    negative_count.max(1) as f64 / positive_count as f64
}

/// Fits a classifier to those `vectors` that have a label. If they are all in one class, the
/// classifier is constant.
fn fit_svm(
    vectors: &[Vec<f32>],
    labels: &[Option<bool>],
    hyperparameters: &Hyperparameters,
    positive_weight: f64,
) -> Svm {
    let mut coefficients = vec![0.0; vectors.len()];
    let has_positive = labels.contains(&Some(true));
    let has_negative = labels.contains(&Some(false));
    if !has_positive || !has_negative {
        let rho = if has_positive { -1.0 } else { 1.0 };
        return Svm { coefficients, rho };
    }

    let mut problem = SvmProblem {
        labels: Vec::new(),
        instances: Vec::new(),
    };
    let mut vector_indices = Vec::new();
    for (vector_index, label) in labels.iter().enumerate() {
        let Some(is_positive) = *label else {
            continue;
        };
        let values = vectors[vector_index].iter().copied().map(f64::from);
        let nodes = (1..)
            .zip(values)
            .map(|(index, value)| SvmNode { index, value });
        problem.instances.push(nodes.collect());
        problem.labels.push(if is_positive { 1.0 } else { -1.0 });
        vector_indices.push(vector_index);
    }
    let parameters = SvmParameter {
        svm_type: SvmType::CSvc,
        kernel_type: KernelType::Rbf,
        gamma: hyperparameters.gamma.into(),
        c: hyperparameters.penalty,
        weight: vec![(1, positive_weight)],
        ..SvmParameter::default()
    };
    libsvm_rs::set_quiet(true);
    let model = libsvm_rs::train::svm_train(&problem, &parameters);

    // LIBSVM's margin is positive for its first label, and it numbers the instances from 1.
    let sign = f64::from(model.label[0]);
    for (&instance_number, &coefficient) in model.sv_indices.iter().zip(&model.sv_coef[0]) {
        let rounded = (sign * coefficient * COEFFICIENT_SCALE).round() / COEFFICIENT_SCALE;
        coefficients[vector_indices[instance_number - 1]] = rounded as f32;
    }
    let rho = (sign * model.rho[0]) as f32;
    Svm { coefficients, rho }
}
