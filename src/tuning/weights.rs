//! `tune weights`: tunes the weights with which a model guides the engines.
//!
//! It uses both methods of Färber and Brown, "Internal Guidance for Satallax" (2016). The off-line
//! method ranks recorded examples. Its result is a starting point for a particle swarm that runs
//! the prover on problems from which the model has not learned.

use super::budget::convert_to_ticks;
use super::context::{ProblemId, TuningContext, TuningResult};
use super::error::TuningError;
use super::swarm::Swarm;
use super::tableau_ranking::minimize_inversions;
use super::training::{TrainedModel, train_model};
use super::trials::{ReportRow, TrialConfiguration, report_held_out_results, run_configuration};
use super::weight_space::{SEARCH_RADIUS, WeightSpace};
use crate::portfolio::Strategy;

pub const PARTICLE_COUNT: usize = 8;
/// One training problem in this many is kept from the model, for evaluating the weights.
const VALIDATION_DIVISOR: usize = 3;
/// The maximal size of the swarm's sample. At most half is solved, and at most half is unsolved.
const MAX_SAMPLE_SIZE: usize = 240;
/// A problem that takes at most the tick limit divided by this is too easy to distinguish weights.
const TRIVIAL_TICKS_DIVISOR: u64 = 20;
/// The cost of solving a problem at the tick limit, where a failure costs 1.
const MAX_SOLUTION_COST: f64 = 0.5;

/// Tunes the guidance weights of `base`. The swarm tries at most `evaluation_count` points.
pub fn tune_weights(
    context: &TuningContext,
    base: &Strategy,
    evaluation_count: usize,
) -> Result<TuningResult, TuningError> {
    let tuner = WeightTuner::new(context, base)?;
    let offline_point = tuner.optimize_offline(context)?;
    let best_point = tuner.optimize_by_swarm(context, &offline_point, evaluation_count)?;
    let points = [
        ("the starting weights", tuner.space.create_origin()),
        ("tuned off-line", offline_point),
        ("tuned by the swarm", best_point.clone()),
    ];
    Ok(TuningResult {
        strategy: tuner.space.build_strategy(&best_point),
        report: tuner.report_results(context, &points)?,
    })
}

/// A model, and a sample of problems on which to evaluate guidance weights for it.
pub struct WeightTuner {
    space: WeightSpace,
    trained: TrainedModel,
    sample: Vec<ProblemId>,
}

impl WeightTuner {
    /// Trains a model on some of the training problems, and samples the others.
    pub fn new(context: &TuningContext, base: &Strategy) -> Result<Self, TuningError> {
        let space = WeightSpace::new(base)?;
        let mut model_problems = Vec::new();
        let mut validation_problems = Vec::new();
        for (index, &problem) in context.training_problems().iter().enumerate() {
            if (index + 1).is_multiple_of(VALIDATION_DIVISOR) {
                validation_problems.push(problem);
            } else {
                model_problems.push(problem);
            }
        }
        let mut tuner = Self {
            space,
            trained: train_model(context, base, &model_problems)?,
            sample: Vec::new(),
        };
        tuner.sample = tuner.select_sample(context, &validation_problems)?;
        Ok(tuner)
    }

    pub fn space(&self) -> &WeightSpace {
        &self.space
    }

    /// Returns the point that ranks the recorded examples best.
    pub fn optimize_offline(&self, context: &TuningContext) -> Result<Vec<f64>, TuningError> {
        minimize_inversions(&self.space, &self.trained, context.settings().seed)
    }

    /// Returns the best point of a swarm that starts at `offline_point` and at the base strategy.
    pub fn optimize_by_swarm(
        &self,
        context: &TuningContext,
        offline_point: &[f64],
        evaluation_count: usize,
    ) -> Result<Vec<f64>, TuningError> {
        let swarm = Swarm {
            particle_count: PARTICLE_COUNT,
            max_evaluation_count: evaluation_count,
            radius: SEARCH_RADIUS,
            seed: context.settings().seed,
        };
        let initial_points = [offline_point.to_vec(), self.space.create_origin()];
        swarm.minimize(&|point| self.compute_cost(context, point), &initial_points)
    }

    /// Runs the weights at `point` on the sample. A failure costs 1, and a solution costs less, in
    /// proportion to its ticks.
    pub fn compute_cost(&self, context: &TuningContext, point: &[f64]) -> Result<f64, TuningError> {
        let configuration = self.configure_trial(context, point);
        let trials = run_configuration(context, "trying weights", &configuration, &self.sample)?;
        let tick_limit = convert_to_ticks(context.settings().trial_time) as f64;
        let mut cost = 0.0;
        for trial in trials {
            cost += if trial.is_solved {
                MAX_SOLUTION_COST * trial.ticks as f64 / tick_limit
            } else {
                1.0
            };
        }
        Ok(cost)
    }

    /// Returns a table of the results of the named `points` on the held-out problems.
    pub fn report_results(
        &self,
        context: &TuningContext,
        points: &[(&str, Vec<f64>)],
    ) -> Result<String, TuningError> {
        let rows: Vec<_> = points
            .iter()
            .map(|(name, point)| ReportRow::new(*name, self.configure_trial(context, point)))
            .collect();
        report_held_out_results(context, &rows)
    }

    /// Returns evenly spaced problems among those `candidates` that are not trivial.
    fn select_sample(
        &self,
        context: &TuningContext,
        candidates: &[ProblemId],
    ) -> Result<Vec<ProblemId>, TuningError> {
        let configuration = self.configure_trial(context, &self.space.create_origin());
        let title = "the starting weights";
        let trials = run_configuration(context, title, &configuration, candidates)?;
        let trivial_ticks = convert_to_ticks(context.settings().trial_time) / TRIVIAL_TICKS_DIVISOR;
        let mut solved = Vec::new();
        let mut unsolved = Vec::new();
        for (&problem, trial) in candidates.iter().zip(trials) {
            if trial.ticks <= trivial_ticks {
                continue;
            }
            if trial.is_solved {
                solved.push(problem);
            } else {
                unsolved.push(problem);
            }
        }
        let mut sample = Vec::new();
        for problems in [solved, unsolved] {
            let stride = problems.len().div_ceil(MAX_SAMPLE_SIZE / 2).max(1);
            sample.extend(problems.into_iter().step_by(stride));
        }
        Ok(sample)
    }

    fn configure_trial(&self, context: &TuningContext, point: &[f64]) -> TrialConfiguration<'_> {
        let strategy = self.space.build_strategy(point);
        TrialConfiguration::with_tick_limit(strategy, context.settings().trial_time)
            .with_model(&self.trained.model, self.trained.hash)
    }
}
