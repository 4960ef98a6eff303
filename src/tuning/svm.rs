//! `tune svm`: trains the support vector machines that select E's heuristic.
//!
//! The method is that of Bridge, "Machine Learning and Automated Theorem Proving" (2010), chapters
//! 5 and 6. E runs under each heuristic on each problem. Forward selection then chooses the
//! features, and a grid search chooses C and γ, both by cross-validation.

use super::clustering::argmin_by;
use super::context::{TuningContext, TuningResult};
use super::error::TuningError;
use super::svm_training::{
    FOLD_COUNT, Hyperparameters, SvmSample, compute_penalized_time, cross_validate, fit_selector,
};
use super::trials::{
    ReportRow, TrialConfiguration, list_requests, report_held_out_results, run_trials,
};
use crate::engines::common::heuristic_selector::{HEURISTIC_COUNT, HeuristicSelector};
use crate::engines::common::problem_features::SearchFeatures;
use crate::engines::eprover;
use crate::logic::Dialect;
use crate::portfolio::Strategy;
use std::any::Any;
use std::sync::Arc;

const MAX_SELECTED_FEATURE_COUNT: usize = 4;
/// The values of C and γ during feature selection.
const INITIAL_PENALTY: f64 = 1.0;
const INITIAL_GAMMA: f32 = 0.3;
/// The values of C and γ in the grid search.
const PENALTIES: [f64; 4] = [0.3, 1.0, 3.0, 10.0];
const GAMMAS: [f32; 4] = [0.1, 0.3, 1.0, 3.0];
/// With all features, squared distances are larger, so γ is scaled by this.
const ALL_FEATURES_GAMMA_FACTOR: f32 = 0.03;
/// The value of the option `heuristic` that leaves the choice to the classifiers.
const AUTOMATIC_HEURISTIC: usize = 0;

/// Hyperparameters with their cross-validated cost.
struct Evaluation {
    hyperparameters: Hyperparameters,
    cost: f32,
}

/// Returns `base` with classifiers that are trained on the results of its first `[[e]]` mode.
pub fn tune_svm(context: &TuningContext, base: &Strategy) -> Result<TuningResult, TuningError> {
    let Some(mode) = base.iter_modes_of(&eprover::ENGINE).next() else {
        let message = "the strategy has no `[[e]]` mode".to_owned();
        return Err(TuningError::InvalidInput(message));
    };
    let mode: &eprover::Mode = (mode as &dyn Any)
        .downcast_ref()
        .expect("the mode belongs to E");
    let configure = |heuristic: usize, selector: Option<HeuristicSelector>| {
        let mut strategy = base.with_modes(vec![Arc::new(eprover::Mode {
            heuristic,
            ..mode.clone()
        })]);
        strategy.svm = selector;
        TrialConfiguration::with_timeout(strategy, context.settings().trial_time)
    };
    let mut rows: Vec<_> = (1..=HEURISTIC_COUNT)
        .map(|number| ReportRow::new(format!("heuristic {number}"), configure(number, None)))
        .collect();
    let samples = collect_samples(context, &rows)?;

    let selected = select_features(context, &samples)?;
    let best = find_best(context, "choosing C and γ", &samples, build_grid(selected))?;
    context
        .workers()
        .emit_message(&describe_evaluation(&best, &samples));

    let selector = fit_selector(&Vec::from_iter(&samples), &best.hyperparameters);
    let automatic = configure(AUTOMATIC_HEURISTIC, Some(selector.clone()));
    rows.push(ReportRow::new("selected by the SVMs", automatic));
    Ok(TuningResult {
        strategy: Strategy {
            svm: Some(selector),
            ..base.clone()
        },
        report: report_held_out_results(context, &rows)?,
    })
}

/// Runs each of the `heuristics` on the untyped first-order training problems.
fn collect_samples(
    context: &TuningContext,
    heuristics: &[ReportRow],
) -> Result<Vec<SvmSample>, TuningError> {
    let mut problems = context.measure_training_problems()?;
    problems.retain(|problem| problem.features.dialect == Dialect::Fof);
    let problem_ids: Vec<_> = problems.iter().map(|problem| problem.id).collect();
    let configurations = heuristics.iter().map(|row| &row.configuration);
    let requests = list_requests(configurations, &problem_ids);
    let trials = run_trials(context, "E's heuristics", &requests)?;
    let (trials_by_problem, _) = trials.as_chunks();
    let mut samples = Vec::new();
    for (problem, &trials) in problems.iter().zip(trials_by_problem) {
        let features = problem.features.values.to_vec();
        samples.push(SvmSample { features, trials });
    }
    let solved_count = samples.iter().filter(|sample| sample.is_solved()).count();
    if solved_count < FOLD_COUNT {
        return Err(TuningError::InvalidInput(format!(
            "E solves {solved_count} untyped first-order training problems within `--time {}`; \
             at least {FOLD_COUNT} are needed",
            context.settings().trial_time.as_secs_f64()
        )));
    }
    Ok(samples)
}

/// Adds the best remaining feature as long as that lowers the cost.
fn select_features(
    context: &TuningContext,
    samples: &[SvmSample],
) -> Result<Hyperparameters, TuningError> {
    let mut selected = Hyperparameters {
        feature_indices: Vec::new(),
        penalty: INITIAL_PENALTY,
        gamma: INITIAL_GAMMA,
    };
    let mut cost = f32::INFINITY;
    while selected.feature_indices.len() < MAX_SELECTED_FEATURE_COUNT {
        let mut candidates = Vec::new();
        for feature_index in 0..SearchFeatures::COUNT {
            if !selected.feature_indices.contains(&feature_index) {
                let mut candidate = selected.clone();
                candidate.feature_indices.push(feature_index);
                candidates.push(candidate);
            }
        }
        let best = find_best(context, "selecting features", samples, candidates)?;
        if best.cost >= cost {
            break;
        }
        selected = best.hyperparameters;
        cost = best.cost;
    }
    Ok(selected)
}

/// Returns `selected`, and every pair of C and γ with its features and with all features.
fn build_grid(selected: Hyperparameters) -> Vec<Hyperparameters> {
    let all_features = (0..SearchFeatures::COUNT).collect();
    let feature_sets = [
        (selected.feature_indices.clone(), 1.0),
        (all_features, ALL_FEATURES_GAMMA_FACTOR),
    ];
    let mut grid = vec![selected];
    for (feature_indices, gamma_factor) in feature_sets {
        for penalty in PENALTIES {
            for gamma in GAMMAS {
                grid.push(Hyperparameters {
                    feature_indices: feature_indices.clone(),
                    penalty,
                    gamma: gamma * gamma_factor,
                });
            }
        }
    }
    grid
}

/// Returns the best of those `candidates` that can be cross-validated within the budget, or the
/// first one if none can.
fn find_best(
    context: &TuningContext,
    title: &str,
    samples: &[SvmSample],
    mut candidates: Vec<Hyperparameters>,
) -> Result<Evaluation, TuningError> {
    let costs = context
        .workers()
        .map_in_parallel(title, &candidates, |candidate| {
            if context.budget().is_exhausted() {
                return Ok(f32::MAX);
            }
            Ok(cross_validate(samples, candidate))
        })?;
    let best_index = argmin_by(0..costs.len(), |index| costs[index]);
    Ok(Evaluation {
        hyperparameters: candidates.swap_remove(best_index),
        cost: costs[best_index],
    })
}

fn describe_evaluation(evaluation: &Evaluation, samples: &[SvmSample]) -> String {
    let best_fixed_cost = (0..HEURISTIC_COUNT)
        .map(|heuristic_index| compute_penalized_time(samples, |_| heuristic_index))
        .fold(f32::MAX, f32::min);
    let Hyperparameters {
        feature_indices,
        penalty,
        gamma,
    } = &evaluation.hyperparameters;
    format!(
        "Features {feature_indices:?}, C = {penalty}, γ = {gamma:.3}: a cross-validated cost of \
         {:.1}, against {best_fixed_cost:.1} for the best heuristic",
        evaluation.cost
    )
}
