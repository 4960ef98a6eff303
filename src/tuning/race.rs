//! Races runs on the hard problems of one class, and spends most trials on the runs that solve some.
//!
//! A run starts with a credit of trials, earns more with each solution, and drops out when it has
//! none left. A trial on a problem that another run has solved quickly is capped.

use super::Rng;
use super::budget::convert_to_ticks;
use super::context::{ProblemId, TuningContext};
use super::error::TuningError;
use super::run_times::{Run, SolutionTimes};
use super::trials::{TrialConfiguration, TrialRequest, run_trials};
use crate::engines::common::problem_class::ProblemClass;
use crate::store::Trial;
use rand::seq::IndexedRandom;
use std::time::Duration;

const INITIAL_CREDIT: f64 = 8.0;
/// The credit for the first solution of a problem. The n-th earns this divided by the root of n.
const SOLUTION_CREDIT: f64 = 10.0;
/// A capped trial gets at least this multiple of the best known time.
const CAP_FACTOR: u64 = 8;
/// The limit of a capped trial is `--time`, halved up to this many times.
const MAX_CAP_HALVING_COUNT: u32 = 1;
// A problem is sampled in proportion to its smoothed solution rate, so that one that no run solves
// gets few trials. The upper bound keeps easy ones from getting many.
const PRIOR_SOLUTION_COUNT: f64 = 0.5;
const PRIOR_TRIAL_COUNT: f64 = 3.0;
const MAX_SAMPLING_WEIGHT: f64 = 0.2;

/// The results of all runs on one problem.
struct ProblemRecord {
    id: ProblemId,
    trial_count: u32,
    solution_count: u32,
    best_ticks: u64,
}

/// A run, with its results on the problems of a race.
pub struct Entrant {
    pub run: Run,
    /// `None` also stands for a problem that the run has not tried.
    pub times: SolutionTimes,
    untried_indices: Vec<usize>,
    credit: f64,
}

pub struct Race {
    pub class: ProblemClass,
    records: Vec<ProblemRecord>,
    entrants: Vec<Entrant>,
}

/// A trial of the entrant and the problem with these indices.
#[derive(Clone, Copy)]
struct Pairing {
    entrant_index: usize,
    problem_index: usize,
}

impl ProblemRecord {
    fn compute_sampling_weight(&self) -> f64 {
        let solution_count = f64::from(self.solution_count) + PRIOR_SOLUTION_COUNT;
        let trial_count = f64::from(self.trial_count) + PRIOR_TRIAL_COUNT;
        (solution_count / trial_count).min(MAX_SAMPLING_WEIGHT)
    }

    fn compute_time_limit(&self, trial_time: Duration) -> Duration {
        let min_ticks = self.best_ticks.saturating_mul(CAP_FACTOR);
        let mut limits = (0..=MAX_CAP_HALVING_COUNT)
            .rev()
            .map(|halving_count| trial_time / 2_u32.pow(halving_count));
        limits
            .find(|&limit| convert_to_ticks(limit) >= min_ticks)
            .unwrap_or(trial_time)
    }
}

impl Race {
    pub fn new(class: ProblemClass, problems: Vec<ProblemId>) -> Self {
        let records = problems.into_iter().map(|id| ProblemRecord {
            id,
            trial_count: 0,
            solution_count: 0,
            best_ticks: u64::MAX,
        });
        Self {
            class,
            records: records.collect(),
            entrants: Vec::new(),
        }
    }

    pub fn problem_count(&self) -> usize {
        self.records.len()
    }

    pub fn count_solved_problems(&self) -> usize {
        let records = self.records.iter();
        records.filter(|record| record.solution_count > 0).count()
    }

    pub fn entrants(&self) -> &[Entrant] {
        &self.entrants
    }

    /// Returns the number of problems that `entrant` solves, each divided among all that solve it.
    pub fn compute_merit(&self, entrant: &Entrant) -> f64 {
        let results = self.records.iter().zip(&entrant.times);
        results
            .filter(|(_, time)| time.is_some())
            .map(|(record, _)| 1.0 / f64::from(record.solution_count))
            .sum()
    }

    /// Adds `run`, unless a run with its name has been added.
    pub fn add_entrant(&mut self, run: Run) {
        let name = run.format_name();
        let mut runs = self.entrants.iter().map(|entrant| &entrant.run);
        if runs.any(|other| other.format_name() == name) {
            return;
        }
        self.entrants.push(Entrant {
            run,
            times: vec![None; self.records.len()],
            untried_indices: (0..self.records.len()).collect(),
            credit: INITIAL_CREDIT,
        });
    }

    /// Runs trials until no entrant has both credit and an untried problem.
    pub fn run_trials(
        &mut self,
        context: &TuningContext,
        rng: &mut Rng,
    ) -> Result<(), TuningError> {
        loop {
            let pairings = self.spend_credit(rng);
            if pairings.is_empty() {
                return Ok(());
            }
            let trials = self.run_pairings(context, &pairings)?;
            for (pairing, trial) in pairings.into_iter().zip(trials) {
                self.record_trial(pairing, trial);
            }
        }
    }

    /// Samples as many untried problems for each entrant as its credit pays for.
    fn spend_credit(&mut self, rng: &mut Rng) -> Vec<Pairing> {
        let get_weight = |&index: &usize| self.records[index].compute_sampling_weight();
        let mut pairings = Vec::new();
        for (entrant_index, entrant) in self.entrants.iter_mut().enumerate() {
            while entrant.credit >= 1.0
                && let Ok(&problem_index) = entrant.untried_indices.choose_weighted(rng, get_weight)
            {
                entrant.credit -= 1.0;
                entrant
                    .untried_indices
                    .retain(|&index| index != problem_index);
                pairings.push(Pairing {
                    entrant_index,
                    problem_index,
                });
            }
        }
        pairings
    }

    fn run_pairings(
        &self,
        context: &TuningContext,
        pairings: &[Pairing],
    ) -> Result<Vec<Trial>, TuningError> {
        let trial_time = context.settings().trial_time;
        let configure = |pairing: &Pairing| {
            let strategy = self.entrants[pairing.entrant_index].run.to_strategy();
            let time_limit = self.records[pairing.problem_index].compute_time_limit(trial_time);
            TrialConfiguration::with_tick_limit(strategy, time_limit)
        };
        let configurations: Vec<_> = pairings.iter().map(configure).collect();
        let mut requests = Vec::new();
        for (pairing, configuration) in pairings.iter().zip(&configurations) {
            requests.push(TrialRequest {
                configuration,
                problem: self.records[pairing.problem_index].id,
            });
        }
        run_trials(context, "racing", &requests)
    }

    fn record_trial(&mut self, pairing: Pairing, trial: Trial) {
        let record = &mut self.records[pairing.problem_index];
        record.trial_count += 1;
        if !trial.is_solved {
            return;
        }
        record.solution_count += 1;
        record.best_ticks = record.best_ticks.min(trial.ticks);
        let entrant = &mut self.entrants[pairing.entrant_index];
        entrant.times[pairing.problem_index] = Some(trial.ticks);
        entrant.credit += SOLUTION_CREDIT / f64::from(record.solution_count).sqrt();
    }
}
