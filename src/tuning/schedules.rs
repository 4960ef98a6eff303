//! Builds a global schedule, and one schedule for each cluster of problems.
//!
//! This is phase 2 of Holden and Korovin, "Heterogeneous Heuristic Optimisation and Scheduling for
//! First-Order Theorem Proving" (2021). A schedule has one stage for each target, and each stage
//! extends the budgets of the previous one.

use super::allocation::AllocationProblem;
use super::budget::convert_to_ticks;
use super::context::TuningContext;
use super::error::TuningError;
use super::problem_clusters::ProblemClusters;
use super::run_times::{Run, RunTimeMatrix};
use crate::portfolio::Schedules;
use crate::portfolio::schedule::{Cluster, Schedule};
use crate::portfolio::stacked_stage::TICKS_PER_SCHEDULE_UNIT;
use std::time::Duration;

/// In a cluster's schedule, the weight of a member that is predicted to be in another cluster.
const MISPREDICTED_MEMBER_WEIGHT: f64 = 0.5;
/// The weight of any other problem is this times the frequency of its class in the cluster.
const NON_MEMBER_WEIGHT: f64 = 0.1;
/// A run is charged for at least this fraction of its budget, however rarely it applies.
const MIN_APPLICABILITY: f64 = 0.05;
/// The time limit of the integer program for one stage.
const ILP_TIMEOUT: Duration = Duration::from_secs(1);
/// The integer program for one stage gets at most the tuner's remaining time divided by this.
const ILP_BUDGET_DIVISOR: u32 = 100;

/// A time limit and a number of cores for which the schedules are optimized.
#[derive(Clone, Copy, Debug)]
pub struct ScheduleTarget {
    pub time_limit: Duration,
    pub core_count: u32,
}

impl ScheduleTarget {
    fn cpu_time(self) -> Duration {
        self.time_limit * self.core_count
    }
}

/// Returns schedules for the runs of `matrix`, with a stage for each CPU time among `targets`.
pub fn build_schedules(
    context: &TuningContext,
    matrix: &RunTimeMatrix,
    targets: &[ScheduleTarget],
) -> Result<Schedules, TuningError> {
    let mut targets = targets.to_vec();
    targets.sort_by_key(|target| (target.cpu_time(), target.time_limit));
    targets.dedup_by_key(|target| target.cpu_time());

    let clusters = ProblemClusters::compute(context, matrix);
    let mut weight_vectors = vec![vec![1.0; matrix.problems().len()]];
    for cluster_index in 0..clusters.medoids.len() {
        weight_vectors.push(compute_problem_weights(matrix, &clusters, cluster_index));
    }
    let mut schedules =
        context
            .workers()
            .map_in_parallel("schedules", &weight_vectors, |weights| {
                Ok(build_schedule(context, matrix, weights, &targets))
            })?;

    let global = schedules.remove(0);
    let stage_ends = targets
        .iter()
        .map(|target| convert_to_schedule_units(convert_to_ticks(target.cpu_time())));
    let cluster_schedules = clusters.medoids.into_iter().zip(schedules);
    Ok(Schedules {
        stages: stage_ends.collect(),
        global,
        clusters: cluster_schedules
            .map(|(medoid, runs)| Cluster { medoid, runs })
            .collect(),
        embedding: clusters.embedding,
        // The tuned schedules apply to every problem of the corpus, however large.
        library: Default::default(),
        stacked: Vec::new(),
    })
}

/// Returns the weight of each problem in the schedule of the cluster at `cluster_index`.
fn compute_problem_weights(
    matrix: &RunTimeMatrix,
    clusters: &ProblemClusters,
    cluster_index: usize,
) -> Vec<f64> {
    let problems = matrix.problems();
    let is_predicted = |problem_index| clusters.predict_cluster(problem_index) == cluster_index;
    let predicted_classes: Vec<_> = (0..problems.len())
        .filter(|&problem_index| is_predicted(problem_index))
        .map(|problem_index| problems[problem_index].features.class)
        .collect();
    let mut weights = Vec::with_capacity(problems.len());
    for (problem_index, problem) in problems.iter().enumerate() {
        let weight = if is_predicted(problem_index) {
            1.0
        } else if clusters.assignments[problem_index] == Some(cluster_index) {
            MISPREDICTED_MEMBER_WEIGHT
        } else {
            let same_class_count = predicted_classes
                .iter()
                .filter(|&&class| class == problem.features.class)
                .count();
            NON_MEMBER_WEIGHT * same_class_count as f64 / predicted_classes.len().max(1) as f64
        };
        weights.push(weight);
    }
    weights
}

fn build_schedule(
    context: &TuningContext,
    matrix: &RunTimeMatrix,
    problem_weights: &[f64],
    targets: &[ScheduleTarget],
) -> Schedule {
    let runs = matrix.runs();
    let applicability: Vec<f64> = runs
        .iter()
        .map(|run| compute_applicable_fraction(run, matrix, problem_weights))
        .collect();
    let trial_time = context.settings().trial_time;
    let mut budgets = vec![0; runs.len()];
    let mut stage_budgets_by_run = vec![Vec::new(); runs.len()];
    for target in targets {
        let problem = AllocationProblem {
            times: matrix.times(),
            applicability: &applicability,
            min_budgets: &budgets,
            problem_weights,
            max_budget: convert_to_ticks(trial_time.min(target.time_limit)),
            total_budget: convert_to_ticks(target.cpu_time()) as f64,
        };
        budgets = problem.solve(compute_ilp_timeout(context));
        for (stage_budgets, &budget) in stage_budgets_by_run.iter_mut().zip(&budgets) {
            stage_budgets.push(convert_to_schedule_units(budget));
        }
    }
    let mut schedule = Schedule::new();
    for (run, stage_budgets) in runs.iter().zip(stage_budgets_by_run) {
        if stage_budgets.iter().any(|&budget| budget > 0) {
            schedule.insert(run.format_name(), stage_budgets);
        }
    }
    schedule
}

/// Returns the time limit of the next integer program.
pub fn compute_ilp_timeout(context: &TuningContext) -> Duration {
    ILP_TIMEOUT.min(context.budget().remaining_time() / ILP_BUDGET_DIVISOR)
}

/// Returns the weighted fraction of the problems to which `run` applies.
fn compute_applicable_fraction(run: &Run, matrix: &RunTimeMatrix, problem_weights: &[f64]) -> f64 {
    let applicability = run.compute_applicability(matrix.problems());
    let mut applicable_weight = 0.0;
    for (is_applicable, weight) in applicability.into_iter().zip(problem_weights) {
        if is_applicable {
            applicable_weight += weight;
        }
    }
    let total_weight: f64 = problem_weights.iter().sum();
    (applicable_weight / total_weight).max(MIN_APPLICABILITY)
}

pub fn convert_to_schedule_units(ticks: u64) -> u32 {
    u32::try_from(ticks.div_ceil(TICKS_PER_SCHEDULE_UNIT)).unwrap_or(u32::MAX)
}
