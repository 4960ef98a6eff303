//! Tunes the tableau engine's guidance weights without running the prover.
//!
//! This is the off-line method of Färber and Brown, "Internal Guidance for Satallax" (2016). The
//! formulas of each recorded search are ranked by the counts from all other searches. The cost is
//! the number of inversions: pairs of an unused formula that is ranked before a used one.

use super::error::TuningError;
use super::swarm::Swarm;
use super::training::TrainedModel;
use super::weight_space::{GuidanceWeight, SEARCH_RADIUS, WeightSpace};
use crate::engines::tableau;
use crate::guidance::{Example, ExampleKind, Model, OutcomeCounts};
use crate::portfolio::Strategy;
use std::any::Any;

const MAX_EXAMPLE_COUNT: usize = 200;
const PARTICLE_COUNT: usize = 12;
const EVALUATION_COUNT: usize = 240;
/// Each coordinate of the swarm scales the options whose keys have one of these suffixes. An
/// example does not record the kinds of its formulas, so the `…_guidance` options share a
/// coordinate.
const KEY_SUFFIXES: [&str; 4] = [
    "positive_weight",
    "negative_weight",
    "max_shift",
    "_guidance",
];

/// A formula that a recorded search processed.
struct ProcessedFormula {
    unguided_priority: f32,
    /// The numbers of other searches whose proofs did and did not use the formula.
    counts: OutcomeCounts,
    is_used: bool,
}

/// A formula in a ranking, in which low priorities come first.
#[derive(Clone, Copy)]
pub struct RankedFormula {
    pub priority: f32,
    pub is_used: bool,
}

/// Returns the point of `space` that minimizes the inversions in the examples of `trained`. The
/// coordinates of other engines are 0.
pub fn minimize_inversions(
    space: &WeightSpace,
    trained: &TrainedModel,
    seed: u64,
) -> Result<Vec<f64>, TuningError> {
    let examples: Vec<&Example> = trained
        .examples
        .iter()
        .filter(|example| example.kind == ExampleKind::Formula)
        .collect();
    let stride = examples.len().div_ceil(MAX_EXAMPLE_COUNT).max(1);
    let searches: Vec<_> = examples
        .into_iter()
        .step_by(stride)
        .map(|example| list_processed_formulas(example, &trained.model))
        .collect();
    let objective = |log_factors: &[f64]| {
        let strategy = space.build_strategy(&expand_point(space, log_factors));
        Ok(count_strategy_inversions(&strategy, &searches) as f64)
    };
    let swarm = Swarm {
        particle_count: PARTICLE_COUNT,
        max_evaluation_count: EVALUATION_COUNT,
        radius: SEARCH_RADIUS,
        seed,
    };
    let log_factors = swarm.minimize(&objective, &[vec![0.0; KEY_SUFFIXES.len()]])?;
    Ok(expand_point(space, &log_factors))
}

/// Converts one log factor for each of [`KEY_SUFFIXES`] to a point of `space`.
fn expand_point(space: &WeightSpace, log_factors: &[f64]) -> Vec<f64> {
    let get_coordinate = |weight: &GuidanceWeight| {
        let mut suffixes = KEY_SUFFIXES.iter();
        match suffixes.position(|suffix| weight.key.ends_with(suffix)) {
            Some(suffix_index) if *weight.engine == tableau::ENGINE => log_factors[suffix_index],
            _ => 0.0,
        }
    };
    space.weights().iter().map(get_coordinate).collect()
}

/// Returns the formulas of `example`, with their counts in `model` minus those of `example` itself.
fn list_processed_formulas(example: &Example, model: &Model) -> Vec<ProcessedFormula> {
    let statistics = model.statistics(ExampleKind::Formula);
    let hashes = example.used.iter().chain(&example.rejected);
    let mut formulas = Vec::new();
    for (formula_index, (&hash, &priority)) in hashes.zip(&example.priorities).enumerate() {
        let is_used = formula_index < example.used.len();
        let mut counts = statistics.outcomes.get_label_total(hash);
        if is_used {
            counts.positive -= 1;
        } else {
            counts.negative -= 1;
        }
        formulas.push(ProcessedFormula {
            unguided_priority: priority,
            counts,
            is_used,
        });
    }
    formulas
}

/// Returns the number of inversions when the first tableau mode of `strategy` ranks `searches`.
fn count_strategy_inversions(strategy: &Strategy, searches: &[Vec<ProcessedFormula>]) -> usize {
    let Some(mode) = strategy.iter_modes_of(&tableau::ENGINE).next() else {
        return 0;
    };
    let mode: &tableau::Mode = (mode as &dyn Any)
        .downcast_ref()
        .expect("the mode belongs to the tableau engine");
    let guidance_weights = [
        mode.pattern_guidance,
        mode.trigger_guidance,
        mode.sequel_guidance,
        mode.lemma_guidance,
    ];
    let mean_weight = guidance_weights.iter().sum::<f32>() / guidance_weights.len() as f32;
    let mut inversion_count = 0;
    for formulas in searches {
        let ranking = formulas.iter().map(|formula| RankedFormula {
            priority: formula.unguided_priority
                + mode.compute_priority_shift(mean_weight, formula.counts, 0.0),
            is_used: formula.is_used,
        });
        inversion_count += count_inversions(ranking.collect());
    }
    inversion_count
}

/// Returns the number of pairs of an unused and a used formula in which the priority of the unused
/// one is lower or equal.
pub fn count_inversions(mut formulas: Vec<RankedFormula>) -> usize {
    formulas.sort_unstable_by(|left, right| {
        let by_priority = left.priority.total_cmp(&right.priority);
        by_priority.then(left.is_used.cmp(&right.is_used))
    });
    let mut unused_count = 0;
    let mut inversion_count = 0;
    for formula in formulas {
        if formula.is_used {
            inversion_count += unused_count;
        } else {
            unused_count += 1;
        }
    }
    inversion_count
}
