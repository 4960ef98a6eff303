//! `tune modes`: discovers modes, and builds schedules for them.
//!
//! The method is HOS-ML, from Holden and Korovin, "Heterogeneous Heuristic Optimisation and
//! Scheduling for First-Order Theorem Proving" (2021). Each round clusters the problems by the runs
//! that solve them fast, optimizes a mode on a sample of each cluster, and tries the new runs on
//! all problems. The final matrix of solution times determines the schedules.

use super::Rng;
use super::clustering::argmin_by;
use super::context::{TuningContext, TuningResult};
use super::error::{TuningError, catch_exhausted_budget};
use super::mode_optimizer::ModeOptimizer;
use super::problem_clusters::ProblemClusters;
use super::run_times::{Run, RunTimeMatrix, append_modes};
use super::schedules::{ScheduleTarget, build_schedules};
use super::trials::{ReportRow, TrialConfiguration, report_held_out_results};
use crate::portfolio::{Schedules, Strategy};
use itertools::Itertools;
use rand::seq::IteratorRandom;

/// A mode is optimized on this many members of a cluster, and this many unsolved problems near it.
const SOLVED_SAMPLE_SIZE: usize = 26;
const UNSOLVED_SAMPLE_SIZE: usize = 12;
/// The unsolved problems are sampled from this many nearest ones, so that they vary between rounds.
const UNSOLVED_POOL_SIZE: usize = 3 * UNSOLVED_SAMPLE_SIZE;

/// Adds modes to `base` for at most `round_count` rounds, and builds schedules for `targets`.
pub fn tune_modes(
    context: &TuningContext,
    base: &Strategy,
    round_count: usize,
    targets: &[ScheduleTarget],
) -> Result<TuningResult, TuningError> {
    let base_runs = Run::list_unstacked_runs(base);
    let base_run_count = base_runs.len();
    if let Some(name) = base_runs.iter().map(Run::format_name).duplicates().next() {
        return Err(TuningError::InvalidInput(format!(
            "the strategy has two runs called `{name}`; a schedule needs a unique name for each"
        )));
    }
    let mut matrix = RunTimeMatrix::new(context.measure_training_problems()?);
    matrix.add_runs(context, "the starting modes", base_runs)?;
    if matrix.count_solved_problems() == 0 {
        return Err(TuningError::InvalidInput(format!(
            "no mode solves any of the {} training problems within `--time {}`",
            matrix.problems().len(),
            context.settings().trial_time.as_secs_f64()
        )));
    }

    let mut rng = context.create_rng();
    for round in 1..=round_count {
        context.workers().emit_message(&format!(
            "Round {round}: {} runs solve {} of {} problems",
            matrix.runs().len(),
            matrix.count_solved_problems(),
            matrix.problems().len()
        ));
        let result = run_round(context, &mut matrix, &mut rng);
        if catch_exhausted_budget(result)?.is_none() {
            break;
        }
    }

    context.budget().release_reserve();
    let mut schedules = build_schedules(context, &matrix, targets)?;
    if let Some(base_schedules) = &base.schedule {
        schedules.copy_library_schedules(base_schedules);
        schedules.stacked.clone_from(&base_schedules.stacked);
    }
    let strategy = extend_strategy(base, &matrix.runs()[base_run_count..], schedules);
    let report = report_results(context, &matrix, base, &strategy, targets)?;
    Ok(TuningResult { strategy, report })
}

/// Optimizes modes for each cluster, and adds the new runs to `matrix`.
fn run_round(
    context: &TuningContext,
    matrix: &mut RunTimeMatrix,
    rng: &mut Rng,
) -> Result<(), TuningError> {
    let clusters = ProblemClusters::compute(context, matrix);
    let cluster_count = clusters.medoids.len();
    let mut new_runs = Vec::new();
    for cluster_index in 0..cluster_count {
        let sample = sample_problems(&clusters, cluster_index, rng);
        let title = format!("cluster {} of {cluster_count}", cluster_index + 1);
        let optimizer = ModeOptimizer::new(context, matrix, sample);
        new_runs.extend(optimizer.find_new_runs(&title, rng)?);
    }
    matrix.add_runs(context, "the new modes", new_runs)
}

/// Returns the sorted indices of some members of a cluster and of some unsolved problems near it.
fn sample_problems(clusters: &ProblemClusters, cluster_index: usize, rng: &mut Rng) -> Vec<usize> {
    let assignments = &clusters.assignments;
    let mut sample = (0..assignments.len())
        .filter(|&problem_index| assignments[problem_index] == Some(cluster_index))
        .sample(rng, SOLVED_SAMPLE_SIZE);
    let mut unsolved: Vec<usize> = assignments.iter().positions(Option::is_none).collect();
    let get_distance = |problem_index: usize| clusters.distances[problem_index][cluster_index];
    unsolved.sort_by(|&left, &right| get_distance(left).total_cmp(&get_distance(right)));
    unsolved.truncate(UNSOLVED_POOL_SIZE);
    sample.extend(unsolved.into_iter().sample(rng, UNSOLVED_SAMPLE_SIZE));
    sample.sort_unstable();
    sample
}

/// Returns `base` with `schedules`, and with those of the `new_runs` that a schedule uses.
fn extend_strategy(base: &Strategy, new_runs: &[Run], schedules: Schedules) -> Strategy {
    let is_scheduled = |run: &&Run| {
        let name = run.format_name();
        let mut clusters = schedules.clusters.iter();
        schedules.global.contains_key(&name)
            || clusters.any(|cluster| cluster.runs.contains_key(&name))
    };
    let strategy = append_modes(base, new_runs.iter().filter(is_scheduled));
    Strategy {
        schedule: Some(schedules),
        ..strategy
    }
}

/// Compares the `tuned` strategy with simpler ones, at the longest time limit of `targets`.
fn report_results(
    context: &TuningContext,
    matrix: &RunTimeMatrix,
    base: &Strategy,
    tuned: &Strategy,
    targets: &[ScheduleTarget],
) -> Result<String, TuningError> {
    let best_run_index = argmin_by(0..matrix.runs().len(), |run_index| {
        let times = matrix.times()[run_index].iter();
        times.filter(|time| time.is_none()).count() as f32
    });
    let best_run = &matrix.runs()[best_run_index];
    let best_run_title = format!("the best single mode, {}", best_run.format_name());
    let mut unclustered = tuned.clone();
    if let Some(schedules) = &mut unclustered.schedule {
        schedules.clusters.clear();
    }
    let time_limits = targets.iter().map(|target| target.time_limit);
    let time_limit = time_limits.max().unwrap_or_default();
    let configure = |strategy| TrialConfiguration::with_tick_limit(strategy, time_limit);
    let rows = [
        ReportRow::new(best_run_title, configure(best_run.to_strategy())),
        ReportRow::new("the starting strategy", configure(base.clone())),
        ReportRow::new("one global schedule", configure(unclustered)),
        ReportRow::new("the clusters' schedules", configure(tuned.clone())),
    ];
    report_held_out_results(context, &rows)
}
