//! Runs, and the matrix of their solution times on the training problems.

use super::context::{MeasuredProblem, TuningContext};
use super::document::{deserialize_strategy, serialize_to_table, split_option_tables};
use super::error::TuningError;
use super::trials::{TrialConfiguration, TrialRequest, run_trials};
use crate::engines::common::options::TuningGroup;
use crate::engines::{ENGINES, Engine};
use crate::logic::ContentHash;
use crate::portfolio::{Strategy, format_run_name};
use toml::{Table, Value};

/// The keys of options that the modes of all engines have.
pub const NAME_KEY: &str = "name";
pub const PREMISES_KEY: &str = "premises";
const SHARE_KEY: &str = "share";
/// A generated name has six hexadecimal digits.
const NAME_HASH_BITS: u32 = 24;

/// For each of some problems, the ticks in which a run solves it, or `None` if the run fails.
pub type SolutionTimes = Vec<Option<u64>>;

/// A mode with at most one slice size. Holden and Korovin call it a heuristic.
#[derive(Clone, Debug)]
pub struct Run {
    pub engine: &'static Engine,
    /// The value of every option of the mode.
    pub options: Table,
}

impl Run {
    /// Returns the run with `options`, under a name that is a hash of them.
    pub fn with_generated_name(engine: &'static Engine, mut options: Table) -> Self {
        let hash = ContentHash::from_text(&options.to_string()).0 >> (u64::BITS - NAME_HASH_BITS);
        options[NAME_KEY] = format!("{}-{hash:06x}", engine.name).into();
        Self { engine, options }
    }

    /// Returns the runs of `strategy` that its first schedule can govern.
    pub fn list_unstacked_runs(strategy: &Strategy) -> Vec<Self> {
        let stacked_modes = strategy.collect_stacked_modes();
        let mut runs = Self::list_runs(strategy);
        runs.retain(|run| !stacked_modes.contains(run.get_mode_name()));
        runs
    }

    /// Returns the runs of `strategy`, except those in a subprocess, which has no tick count, and those
    /// with lemmas, which no schedule governs.
    pub fn list_runs(strategy: &Strategy) -> Vec<Self> {
        let mut runs = Vec::new();
        for &engine in ENGINES.iter().filter(|engine| !engine.is_subprocess) {
            let modes = strategy.iter_modes_of(engine);
            for mode in modes.filter(|mode| mode.common_options().lemma_count == 0) {
                for slice_size in mode.common_options().list_slice_sizes() {
                    let mut options = mode.to_table();
                    options[PREMISES_KEY] = Vec::from_iter(slice_size).into();
                    runs.push(Self { engine, options });
                }
            }
        }
        runs
    }

    fn get_mode_name(&self) -> &str {
        self.options[NAME_KEY].as_str().unwrap_or_default()
    }

    /// Returns the name by which a schedule refers to the run.
    pub fn format_name(&self) -> String {
        format_run_name(self.get_mode_name(), get_slice_size(&self.options))
    }

    /// Returns the strategy that has only this run. The options that cannot affect an unguided
    /// trial are reset, so that runs which differ only in those share their recorded trials.
    pub fn to_strategy(&self) -> Strategy {
        let mut options = self.options.clone();
        options.remove(NAME_KEY);
        options.remove(SHARE_KEY);
        let (mode_table, _) = split_option_tables(self.engine);
        for option in &mode_table.options {
            if option.tuning_group == TuningGroup::Guidance {
                options.remove(option.name);
            }
        }
        let modes = Value::from(vec![options]);
        deserialize_strategy(Table::from_iter([(mode_table.key.to_owned(), modes)]))
    }

    /// Returns, for each of the `problems`, whether the mode runs on problems of its class.
    pub fn compute_applicability<'a>(
        &self,
        problems: impl IntoIterator<Item = &'a MeasuredProblem>,
    ) -> Vec<bool> {
        let strategy = self.to_strategy();
        let mode = &strategy.modes[0];
        problems
            .into_iter()
            .map(|problem| mode.is_applicable(problem.features.class))
            .collect()
    }

    /// Returns the run of the same mode on all axioms.
    fn to_unsliced(&self) -> Self {
        let mut run = self.clone();
        run.options[PREMISES_KEY] = Value::Array(Vec::new());
        run
    }
}

/// Returns `base` with the modes of `runs` added, and with no schedule.
pub fn append_modes<'a>(base: &Strategy, runs: impl IntoIterator<Item = &'a Run>) -> Strategy {
    let mut document = serialize_to_table(&base.with_modes(base.modes.clone()));
    for run in runs {
        let modes = document[run.engine.mode_table]
            .as_array_mut()
            .expect("a serialized strategy has an array of modes for every engine");
        modes.push(run.options.clone().into());
    }
    deserialize_strategy(document)
}

/// Returns the slice size in the `options` of a run, or `None` if the run takes all axioms.
pub fn get_slice_size(options: &Table) -> Option<u32> {
    let size = options[PREMISES_KEY].as_array()?.first()?.as_integer()?;
    size.try_into().ok()
}

/// The solution times of a growing set of runs on all training problems.
pub struct RunTimeMatrix {
    problems: Vec<MeasuredProblem>,
    runs: Vec<Run>,
    /// One row for each run, with one column for each problem.
    times: Vec<SolutionTimes>,
}

impl RunTimeMatrix {
    pub fn new(problems: Vec<MeasuredProblem>) -> Self {
        Self {
            problems,
            runs: Vec::new(),
            times: Vec::new(),
        }
    }

    pub fn problems(&self) -> &[MeasuredProblem] {
        &self.problems
    }

    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    pub fn times(&self) -> &[SolutionTimes] {
        &self.times
    }

    /// Tries `runs` on every problem, and adds them. After an error the matrix is unchanged.
    pub fn add_runs(
        &mut self,
        context: &TuningContext,
        title: &str,
        runs: Vec<Run>,
    ) -> Result<(), TuningError> {
        let problems: Vec<_> = self.problems.iter().collect();
        let times = measure_solution_times(context, title, &runs, &problems)?;
        self.times.extend(times);
        self.runs.extend(runs);
        Ok(())
    }

    /// Returns true if some run solves the problem at `problem_index`.
    pub fn is_solved(&self, problem_index: usize) -> bool {
        self.times.iter().any(|row| row[problem_index].is_some())
    }

    pub fn count_solved_problems(&self) -> usize {
        (0..self.problems.len())
            .filter(|&problem_index| self.is_solved(problem_index))
            .count()
    }
}

/// Returns the times of each of the `runs` on `problems`. A run is not tried on a problem to which
/// it does not apply.
pub fn measure_solution_times(
    context: &TuningContext,
    title: &str,
    runs: &[Run],
    problems: &[&MeasuredProblem],
) -> Result<Vec<SolutionTimes>, TuningError> {
    let trial_time = context.settings().trial_time;
    let configure = |run: &Run| TrialConfiguration::with_tick_limit(run.to_strategy(), trial_time);
    let mut sliced_configurations = Vec::new();
    let mut unsliced_configurations = Vec::new();
    let mut is_applicable = Vec::new();
    for run in runs {
        sliced_configurations.push(configure(run));
        unsliced_configurations.push(configure(&run.to_unsliced()));
        is_applicable.push(run.compute_applicability(problems.iter().copied()));
    }

    let mut requests = Vec::new();
    let mut cells = Vec::new();
    for (problem_index, problem) in problems.iter().enumerate() {
        for (run_index, run) in runs.iter().enumerate() {
            if !is_applicable[run_index][problem_index] {
                continue;
            }
            // All slice sizes that cover the whole problem share one trial.
            let drops_axioms = get_slice_size(&run.options)
                .is_some_and(|size| (size as usize) < problem.features.axiom_count);
            let configuration = if drops_axioms {
                &sliced_configurations[run_index]
            } else {
                &unsliced_configurations[run_index]
            };
            requests.push(TrialRequest {
                configuration,
                problem: problem.id,
            });
            cells.push((run_index, problem_index));
        }
    }

    let trials = run_trials(context, title, &requests)?;
    let mut times = vec![vec![None; problems.len()]; runs.len()];
    for (trial, (run_index, problem_index)) in trials.into_iter().zip(cells) {
        times[run_index][problem_index] = trial.is_solved.then_some(trial.ticks);
    }
    Ok(times)
}
