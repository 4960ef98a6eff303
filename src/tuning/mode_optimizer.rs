//! Finds new modes for a sample of problems by Bayesian optimization.
//!
//! The cost function is that of Holden and Korovin, "Heterogeneous Heuristic Optimisation and
//! Scheduling for First-Order Theorem Proving" (2021). The search starts from the incumbent, which
//! is the known run with the lowest cost, and stays within the modes of its engine.

use super::Rng;
use super::budget::convert_to_ticks;
use super::clustering::argmin_by;
use super::context::TuningContext;
use super::error::TuningError;
use super::mode_space::ModeSpace;
use super::run_times::{Run, RunTimeMatrix, SolutionTimes, measure_solution_times};
use super::surrogate::{Observation, select_candidate};
use rand::seq::IndexedRandom;

/// The number of new modes that are tried on a sample.
const EVALUATION_COUNT: usize = 10;
/// The surrogate selects each new mode from this many candidates.
const CANDIDATE_COUNT: usize = 100;
/// Each candidate is a neighbor of one of this many best runs.
const PARENT_COUNT: usize = 3;
/// The maximal number of new runs that one optimization returns.
const MAX_RESULT_COUNT: usize = 3;

/// A run with its results on the sample.
struct EvaluatedRun {
    run: Run,
    times: SolutionTimes,
    cost: f64,
}

/// One optimization on one sample of problems.
pub struct ModeOptimizer<'a> {
    context: &'a TuningContext,
    matrix: &'a RunTimeMatrix,
    /// The indices of the sample's problems in `matrix`.
    sample: Vec<usize>,
}

impl<'a> ModeOptimizer<'a> {
    pub fn new(context: &'a TuningContext, matrix: &'a RunTimeMatrix, sample: Vec<usize>) -> Self {
        Self {
            context,
            matrix,
            sample,
        }
    }

    /// Returns the new runs that deserve a trial on every problem.
    pub fn find_new_runs(&self, title: &str, rng: &mut Rng) -> Result<Vec<Run>, TuningError> {
        let mut history = self.collect_initial_runs();
        let initial_count = history.len();
        let space = ModeSpace::new(history[0].run.engine);
        let problems: Vec<_> = self
            .sample
            .iter()
            .map(|&problem_index| &self.matrix.problems()[problem_index])
            .collect();
        for _ in 0..EVALUATION_COUNT {
            let run = propose_run(&space, &history, rng);
            let runs = std::slice::from_ref(&run);
            let times = measure_solution_times(self.context, title, runs, &problems)?.remove(0);
            let cost = self.compute_cost(&times);
            history.push(EvaluatedRun { run, times, cost });
        }
        Ok(self.select_greedy_cover(history.split_off(initial_count)))
    }

    /// Returns the known runs whose costs are comparable with the incumbent's: those of its engine
    /// that apply to the same problems. The incumbent is one of them.
    fn collect_initial_runs(&self) -> Vec<EvaluatedRun> {
        let mut known_runs = Vec::new();
        for (run, row) in self.matrix.runs().iter().zip(self.matrix.times()) {
            let times: SolutionTimes = self.sample.iter().map(|&index| row[index]).collect();
            known_runs.push(EvaluatedRun {
                run: run.clone(),
                cost: self.compute_cost(&times),
                times,
            });
        }
        let incumbent_index = argmin_by(0..known_runs.len(), |index| known_runs[index].cost as f32);
        let incumbent = &self.matrix.runs()[incumbent_index];
        let problems = self.matrix.problems();
        let applicability = incumbent.compute_applicability(problems);
        known_runs.retain(|EvaluatedRun { run, .. }| {
            run.engine == incumbent.engine && run.compute_applicability(problems) == applicability
        });
        known_runs
    }

    /// Returns the cost of a run with `times` on the sample. A failure costs 1, and a solution its
    /// fraction of the tick limit. The first solution of a problem outweighs all other terms.
    fn compute_cost(&self, times: &[Option<u64>]) -> f64 {
        let tick_limit = convert_to_ticks(self.context.settings().trial_time) as f64;
        let mut cost = 0.0;
        for (&problem_index, time) in self.sample.iter().zip(times) {
            cost += match time {
                None => 1.0,
                Some(ticks) if self.matrix.is_solved(problem_index) => *ticks as f64 / tick_limit,
                Some(_) => -(self.sample.len() as f64),
            };
        }
        cost
    }

    /// Returns the first runs of a greedy cover of the problems that `candidates` solve.
    fn select_greedy_cover(&self, mut candidates: Vec<EvaluatedRun>) -> Vec<Run> {
        let mut selected_runs = Vec::new();
        while selected_runs.len() < MAX_RESULT_COUNT && !candidates.is_empty() {
            let best_index = argmin_by(0..candidates.len(), |index| {
                self.compute_cost(&candidates[index].times) as f32
            });
            let best = candidates.swap_remove(best_index);
            // Each selected run costs a trial on every problem. After the first, only one that
            // solves a previously unsolved problem justifies that.
            let mut results = self.sample.iter().zip(&best.times);
            let is_useful = results.any(|(&problem_index, time)| {
                let is_new = !self.matrix.is_solved(problem_index);
                time.is_some() && (selected_runs.is_empty() || is_new)
            });
            if !is_useful {
                break;
            }
            // The problems that are now covered no longer count for the other candidates.
            for candidate in &mut candidates {
                for (time, best_time) in candidate.times.iter_mut().zip(&best.times) {
                    if best_time.is_some() {
                        *time = None;
                    }
                }
            }
            selected_runs.push(best.run);
        }
        selected_runs
    }
}

/// Returns the neighbor of the best runs in `history` that has the maximal expected improvement.
fn propose_run(space: &ModeSpace, history: &[EvaluatedRun], rng: &mut Rng) -> Run {
    let mut parents: Vec<_> = history.iter().collect();
    parents.sort_by(|left, right| left.cost.total_cmp(&right.cost));
    parents.truncate(PARENT_COUNT);
    let mut candidates = Vec::with_capacity(CANDIDATE_COUNT);
    for _ in 0..CANDIDATE_COUNT {
        let parent = parents.choose(rng).expect("`history` has the incumbent");
        candidates.push(space.sample_neighbor(&parent.run.options, rng));
    }
    let observations: Vec<_> = history
        .iter()
        .map(|evaluated| Observation {
            point: space.encode_mode(&evaluated.run.options),
            cost: evaluated.cost,
        })
        .collect();
    let points: Vec<_> = candidates
        .iter()
        .map(|candidate| space.encode_mode(candidate))
        .collect();
    let options = candidates.swap_remove(select_candidate(&observations, &points, rng));
    Run::with_generated_name(history[0].run.engine, options)
}
