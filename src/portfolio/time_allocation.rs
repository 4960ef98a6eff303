//! Determines the runs of an attempt, and each run's share of the time.
//!
//! [`TimeAllocation::compute_shares`] is the whole policy. It starts from the strategy's static
//! shares, and interpolates towards the tuned schedule, towards the current stacked stage, and
//! towards the runs that have found the proofs in the store. Last, it gives the runs with lemmas the
//! fraction that they have earned.

use super::problem_context::ProblemContext;
use super::schedule::{Schedule, Schedules, parse_run_name, parse_stacked_run_name};
use super::scheduler::RunShares;
use super::stacked_stage::{STACKED_FRACTION, StackedStage, TICKS_PER_SCHEDULE_UNIT, locate_stage};
use super::strategy::{Strategy, format_run_name};
use crate::engines::common::problem_class::ProblemClass;
use crate::engines::common::problem_features::ProblemFeatureSource;
use crate::engines::{ENGINES, SearchMode};
use crate::guidance::{Example, ExampleKind, Model, TrainingData};
use crate::logic::{ContentHash, Dialect};
use crate::premises::Query;
use itertools::Itertools;

/// The global schedule runs this long before a problem's features are measured, so that an easy
/// problem does not pay for them.
const GLOBAL_SCHEDULE_TICKS: u64 = 300_000;
/// The fraction of the time that keeps its static shares during the stages of a schedule.
const UNSCHEDULED_FRACTION_IN_STAGES: f32 = 0.06;
/// The fraction of the time that keeps its static shares after the last stage.
const UNSCHEDULED_FRACTION_AFTER_STAGES: f32 = 0.3;
/// The share of a run outside its stacked stage, with which it gets only a core that would be idle.
const IDLE_SHARE: f32 = 1e-15;
/// The maximum fraction of the time that is divided by past wins.
const MAX_ADAPTIVE_FRACTION: f32 = 0.5;
/// With this many past wins, half of `MAX_ADAPTIVE_FRACTION` is divided by them.
const HALF_ADAPTIVE_WIN_COUNT: f32 = 40.0;
/// An earlier proof is not recorded as a win, since most runs would have found it.
const MIN_WIN_TICKS: u64 = 500_000;
/// The bounds of the fraction of the time that the runs with lemmas get.
const MIN_LEMMA_FRACTION: f32 = 0.05;
const MAX_LEMMA_FRACTION: f32 = 0.9;
/// Their fraction under a library schedule. Among many premises a lemma is usually incidental to a
/// proof that other runs find too, so a fraction that followed the citations would feed itself.
const LIBRARY_LEMMA_FRACTION: f32 = 0.03;
/// A failed attempt leaves its lemmas only while the runs with lemmas get this fraction.
const MIN_EXTRACTION_FRACTION: f32 = 0.1;

/// A mode on a given number of a problem's axioms.
pub struct Run<'a> {
    pub mode: &'a dyn SearchMode,
    pub axiom_count: usize,
    pub lemma_count: usize,
    /// The slice sizes of a mode that cover the whole problem form one run, with a name for each.
    names: Vec<String>,
    /// The share of the time from the strategy's engine and mode shares, before normalization.
    static_share: f32,
    stacked_budget: Option<StackedBudget>,
}

/// The relative budget of a run in the one stacked stage that has it.
#[derive(Clone, Copy)]
struct StackedBudget {
    stage_index: usize,
    budget: u32,
}

pub struct TimeAllocation<'a> {
    strategy: &'a Strategy,
    context: &'a ProblemContext<'a>,
    /// The schedule that replaces all others, if the problem is a large library.
    library_schedule: Option<&'a Schedule>,
    stacked_stages: &'a [StackedStage],
    pub runs: Vec<Run<'a>>,
    /// Whether some modes take lemmas and others do not.
    pub has_optional_lemma_modes: bool,
}

impl<'a> TimeAllocation<'a> {
    pub fn new(strategy: &'a Strategy, context: &'a ProblemContext<'a>) -> Self {
        let class = ProblemClass::classify(context.bank, context.problem);
        let engine_shares = compute_engine_shares(strategy, context.problem.dialect);
        let is_library = context
            .query
            .as_ref()
            .is_some_and(Query::is_ranked_in_rounds);
        let library_schedule = match &strategy.schedule {
            Some(schedules) if is_library => {
                schedules.library.find_schedule(context.problem.dialect)
            }
            _ => None,
        };
        let stacked_stages = match &strategy.schedule {
            Some(schedules) if library_schedule.is_none() => &schedules.stacked[..],
            _ => &[],
        };
        let stacked_modes = strategy.collect_stacked_modes();
        let is_applicable = |mode: &dyn SearchMode| {
            mode.is_applicable(class) && !stacked_modes.contains(mode.common_options().name)
        };
        let applicable_modes = strategy.modes.iter().filter(|&mode| is_applicable(&**mode));
        let takes_lemmas = |mode: &dyn SearchMode| mode.common_options().lemma_count > 0;
        let mut allocation = Self {
            has_optional_lemma_modes: !applicable_modes
                .map(|mode| takes_lemmas(&**mode))
                .all_equal(),
            library_schedule,
            stacked_stages,
            strategy,
            context,
            runs: Vec::new(),
        };
        for (engine, engine_share) in ENGINES.iter().zip(engine_shares) {
            let modes = strategy.iter_modes_of(engine);
            let (lemma_modes, other_modes): (Vec<_>, Vec<_>) = modes
                .filter(|&mode| is_applicable(mode))
                .partition(|&mode| takes_lemmas(mode));
            allocation.add_modes(other_modes, engine_share);
            if allocation.count_stored_lemmas() > 0 || !allocation.has_optional_lemma_modes {
                allocation.add_modes(lemma_modes, engine_share);
            }
        }
        allocation.add_stacked_runs(class);
        allocation
    }

    /// Adds the runs that the stacked stages have for `class`.
    fn add_stacked_runs(&mut self, class: ProblemClass) {
        for (stage_index, stage) in self.stacked_stages.iter().enumerate() {
            for (name, &budget) in stage.runs.get(&class).into_iter().flatten() {
                let (mode_name, slice_size) = parse_stacked_run_name(name);
                let mut modes = self.strategy.modes.iter();
                let mode = modes
                    .find(|mode| mode.common_options().name == mode_name)
                    .expect("a valid strategy has the mode of each run");
                self.runs.push(Run {
                    mode: &**mode,
                    axiom_count: self.count_slice_axioms(slice_size),
                    lemma_count: 0,
                    names: vec![name.clone()],
                    static_share: 0.0,
                    stacked_budget: Some(StackedBudget {
                        stage_index,
                        budget,
                    }),
                });
            }
        }
    }

    fn count_slice_axioms(&self, slice_size: Option<u32>) -> usize {
        let total_axiom_count = self.context.axiom_indices.len();
        match slice_size {
            Some(size) if self.context.query.is_some() => total_axiom_count.min(size as usize),
            _ => total_axiom_count,
        }
    }

    /// Returns true if a failed attempt should leave its lemmas.
    pub fn extracts_lemmas(&self) -> bool {
        let mut modes = self.strategy.modes.iter();
        let model = self.context.find_lemma_model();
        modes.any(|mode| mode.common_options().lemma_count > 0)
            && model
                .is_some_and(|model| self.compute_lemma_fraction(model) >= MIN_EXTRACTION_FRACTION)
    }

    /// Returns the fraction of the time for the runs with lemmas, which is normally that of the recent
    /// proofs that used one.
    fn compute_lemma_fraction(&self, model: &Model) -> f32 {
        if self.library_schedule.is_some() {
            return LIBRARY_LEMMA_FRACTION;
        }
        model
            .lemmas
            .success_rate()
            .clamp(MIN_LEMMA_FRACTION, MAX_LEMMA_FRACTION)
    }

    fn count_stored_lemmas(&self) -> usize {
        let model = self.context.find_lemma_model();
        model.map_or(0, |model| model.lemmas.lemma_count())
    }

    /// Adds the runs of `modes`, and divides `engine_share` among them.
    fn add_modes(&mut self, modes: Vec<&'a dyn SearchMode>, engine_share: f32) {
        let total_share: f32 = modes.iter().map(|mode| mode.common_options().share).sum();
        for mode in modes {
            self.add_runs(
                mode,
                engine_share * mode.common_options().share / total_share,
            );
        }
    }

    /// Adds a run of `mode` for each distinct slice size, and divides `mode_share` among them.
    fn add_runs(&mut self, mode: &'a dyn SearchMode, mode_share: f32) {
        let options = mode.common_options();
        let mut slice_sizes = options.list_slice_sizes();
        for run_name in self
            .library_schedule
            .iter()
            .flat_map(|schedule| schedule.keys())
        {
            if let Some((mode_name, size)) = parse_run_name(run_name)
                && mode_name == options.name
                && !slice_sizes.contains(&Some(size))
            {
                slice_sizes.push(Some(size));
            }
        }
        let static_share = mode_share / slice_sizes.len() as f32;
        let lemma_count = self.count_stored_lemmas().min(options.lemma_count as usize);
        let first_run_index = self.runs.len();
        for slice_size in slice_sizes {
            let axiom_count = self.count_slice_axioms(slice_size);
            let name = format_run_name(options.name, slice_size);
            let mut mode_runs = self.runs[first_run_index..].iter_mut();
            match mode_runs.find(|run| run.axiom_count == axiom_count) {
                Some(run) => {
                    run.names.push(name);
                    run.static_share += static_share;
                }
                None => self.runs.push(Run {
                    mode,
                    axiom_count,
                    lemma_count,
                    names: vec![name],
                    static_share,
                    stacked_budget: None,
                }),
            }
        }
    }

    /// Returns each run's share of the time once all runs together have used `total_ticks`.
    pub fn compute_shares(&self, total_ticks: u64) -> RunShares {
        let total_share: f32 = self.runs.iter().map(|run| run.static_share).sum();
        let runs = self.runs.iter();
        let mut result = RunShares {
            shares: runs.map(|run| run.static_share / total_share).collect(),
            valid_until_ticks: u64::MAX,
            epoch: 0,
        };
        if let Some(schedules) = &self.strategy.schedule {
            result.valid_until_ticks =
                self.apply_schedule(&mut result.shares, schedules, total_ticks);
            self.apply_stacked_stage(&mut result, schedules.get_last_stage_end(), total_ticks);
        }
        if let Some(model) = self.context.model {
            self.apply_past_wins(&mut result.shares, model);
            self.apply_lemma_fraction(&mut result.shares, model);
        }
        for share in &mut result.shares {
            *share = share.max(IDLE_SHARE);
        }
        result
    }

    /// Moves `result` towards the current stacked stage. The first one starts at `start_ticks`.
    fn apply_stacked_stage(&self, result: &mut RunShares, start_ticks: u64, total_ticks: u64) {
        let Some(position) = total_ticks
            .checked_sub(start_ticks)
            .and_then(|elapsed_ticks| locate_stage(self.stacked_stages, elapsed_ticks))
        else {
            return;
        };
        let get_budget = |run: &Run| match run.stacked_budget {
            Some(stacked) if stacked.stage_index == position.stage_index => stacked.budget as f32,
            _ => 0.0,
        };
        let budgets: Vec<f32> = self.runs.iter().map(get_budget).collect();
        self.interpolate_shares(&mut result.shares, &budgets, STACKED_FRACTION);
        result.valid_until_ticks = start_ticks.saturating_add(position.end_ticks);
        result.epoch = position.epoch;
    }

    /// Adds to `training_data` that the run with `run_index` found a proof after `total_ticks`.
    pub fn record_win(&self, training_data: &mut TrainingData, run_index: usize, total_ticks: u64) {
        if total_ticks < MIN_WIN_TICKS {
            return;
        }
        let name = &self.runs[run_index].names[0];
        let name_hash = ContentHash::from_text(name);
        let example = Example::new(ExampleKind::Run, Vec::new(), vec![name_hash], Vec::new());
        training_data.examples.push(example);
        training_data.names.push((name_hash, name.clone()));
    }

    /// Moves `shares` towards the schedule's current stage. Returns the ticks at which that ends.
    fn apply_schedule(&self, shares: &mut [f32], schedules: &Schedules, total_ticks: u64) -> u64 {
        let schedule = if let Some(schedule) = self.library_schedule {
            schedule
        } else if total_ticks < GLOBAL_SCHEDULE_TICKS || schedules.clusters.is_empty() {
            &schedules.global
        } else {
            schedules.select_schedule(self.context.problem_features())
        };
        let stage_ends = schedules
            .stages
            .iter()
            .map(|&end| TICKS_PER_SCHEDULE_UNIT * u64::from(end));
        let (stage_index, unscheduled_fraction) =
            match stage_ends.clone().position(|end| end > total_ticks) {
                Some(stage_index) => (stage_index, UNSCHEDULED_FRACTION_IN_STAGES),
                None => (
                    schedules.stages.len() - 1,
                    UNSCHEDULED_FRACTION_AFTER_STAGES,
                ),
            };
        let budgets: Vec<f32> = self
            .runs
            .iter()
            .map(|run| run.find_budget(schedule, stage_index))
            .collect();
        self.interpolate_shares(shares, &budgets, 1.0 - unscheduled_fraction);

        let boundaries = stage_ends.chain([GLOBAL_SCHEDULE_TICKS]);
        let next_boundary = boundaries.filter(|&end| end > total_ticks).min();
        next_boundary.unwrap_or(u64::MAX)
    }

    /// Moves `shares` towards the runs that found the proofs in `model`.
    fn apply_past_wins(&self, shares: &mut [f32], model: &Model) {
        let win_counts: Vec<f32> = self.runs.iter().map(|run| run.count_wins(model)).collect();
        let total: f32 = win_counts.iter().sum();
        let fraction = MAX_ADAPTIVE_FRACTION * total / (total + HALF_ADAPTIVE_WIN_COUNT);
        self.interpolate_shares(shares, &win_counts, fraction);
    }

    /// Scales `shares` so that the runs with lemmas get their fraction of the time.
    fn apply_lemma_fraction(&self, shares: &mut [f32], model: &Model) {
        let mut group_totals = [0.0; 2];
        for (run, share) in self.runs.iter().zip(&*shares) {
            group_totals[usize::from(run.lemma_count > 0)] += share;
        }
        if group_totals.contains(&0.0) {
            return;
        }
        let fraction = self.compute_lemma_fraction(model);
        let group_fractions = [1.0 - fraction, fraction];
        for (run, share) in self.runs.iter().zip(shares) {
            let group_index = usize::from(run.lemma_count > 0);
            *share *= group_fractions[group_index] / group_totals[group_index];
        }
    }

    /// Divides `fraction` of the time in proportion to `weights`. A subprocess keeps its share.
    fn interpolate_shares(&self, shares: &mut [f32], weights: &[f32], fraction: f32) {
        let run_indices: Vec<usize> = (0..self.runs.len())
            .filter(|&index| !self.runs[index].mode.engine().is_subprocess)
            .collect();
        let total_share: f32 = run_indices.iter().map(|&index| shares[index]).sum();
        let total_weight: f32 = run_indices.iter().map(|&index| weights[index]).sum();
        if total_weight <= 0.0 {
            return;
        }
        for index in run_indices {
            let target_share = total_share * weights[index] / total_weight;
            shares[index] += fraction * (target_share - shares[index]);
        }
    }
}

impl Run<'_> {
    pub fn is_stacked(&self) -> bool {
        self.stacked_budget.is_some()
    }

    /// Returns the largest budget that `schedule` gives any of the run's names in a stage.
    fn find_budget(&self, schedule: &Schedule, stage_index: usize) -> f32 {
        let entries = self.names.iter().filter_map(|name| schedule.get(name));
        let max_budget = entries.map(|budgets| budgets[stage_index]).max();
        max_budget.unwrap_or(0) as f32
    }

    /// Returns the wins that earn the run time from the start, of which a stacked run has none.
    fn count_wins(&self, model: &Model) -> f32 {
        if self.is_stacked() {
            return 0.0;
        }
        let name_hashes = self.names.iter().map(|name| ContentHash::from_text(name));
        name_hashes
            .map(|hash| {
                model
                    .statistics(ExampleKind::Run)
                    .counts
                    .get_label_total(hash)
                    .0 as f32
            })
            .sum()
    }
}

/// Returns the fraction of the time of each of [`ENGINES`] on a problem in `dialect`.
///
/// The first engine with modes starts with all the time, and each later one takes its fraction from
/// those before it.
fn compute_engine_shares(strategy: &Strategy, dialect: Dialect) -> Vec<f32> {
    let mut shares: Vec<f32> = Vec::new();
    for engine in ENGINES {
        let has_modes = strategy.iter_modes_of(engine).next().is_some();
        let is_time_allocated = shares.iter().any(|&share| share > 0.0);
        let fraction = match engine.time_share_table {
            _ if !has_modes => 0.0,
            Some(table) if is_time_allocated => strategy.get_time_share(table, dialect),
            _ => 1.0,
        };
        for share in &mut shares {
            *share *= 1.0 - fraction;
        }
        shares.push(fraction);
    }
    shares
}
