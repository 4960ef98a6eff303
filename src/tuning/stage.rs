//! `tune stage`: discovers modes for the problems that a strategy leaves, and stacks a stage on it.
//!
//! As in Voronkov's Spider, the modes are random variants that solve an unsolved problem, and the
//! stage is a cover of their solutions. Each class of problems has its own race and its own runs.

use super::Rng;
use super::allocation::AllocationProblem;
use super::budget::convert_to_ticks;
use super::context::{MeasuredProblem, TuningContext, TuningResult};
use super::error::{TuningError, catch_exhausted_budget};
use super::mode_space::ModeSpace;
use super::race::Race;
use super::run_times::{Run, append_modes};
use super::schedules::{compute_ilp_timeout, convert_to_schedule_units};
use super::trials::{ReportRow, TrialConfiguration, report_held_out_results, run_configuration};
use crate::engines::TICKS_PER_SECOND;
use crate::engines::common::problem_class::ProblemClass;
use crate::logic::Dialect;
use crate::portfolio::stacked_stage::{STACKED_FRACTION, StackedStage};
use crate::portfolio::{Schedules, Strategy};
use crate::premises::MIN_AXIOMS_FOR_ROUNDS;
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use std::collections::BTreeMap;
use std::time::Duration;

/// In each round, a race gets one new run for this many of its problems.
const PROBLEMS_PER_NEW_RUN: usize = 25;
/// The probability that a new run is a variant of a successful one, and not of a starting one.
const EXPLOITATION_PROBABILITY: f64 = 0.75;

pub struct StageSettings {
    /// The CPU time after which the new stage ends.
    pub end_time: Duration,
    /// The modes to race before any variants.
    pub candidates: Option<Strategy>,
    pub round_count: usize,
}

/// Returns `base` with one more stacked stage.
pub fn tune_stage(
    context: &TuningContext,
    base: &Strategy,
    settings: &StageSettings,
) -> Result<TuningResult, TuningError> {
    let Some(schedules) = &base.schedule else {
        let message = "the strategy has no schedule to stack a stage on; `tune modes` writes one";
        return Err(TuningError::InvalidInput(message.to_owned()));
    };
    let stacked_ticks: u64 = schedules
        .stacked
        .iter()
        .map(StackedStage::length_ticks)
        .sum();
    let start_ticks = schedules.get_last_stage_end() + stacked_ticks;
    let start_time = Duration::from_secs_f64(start_ticks as f64 / TICKS_PER_SECOND);
    let length_ticks = convert_to_ticks(settings.end_time).saturating_sub(start_ticks);
    if length_ticks == 0 {
        return Err(TuningError::InvalidInput(format!(
            "`--until` is {}; expected more than {}, at which the strategy's last stage ends",
            settings.end_time.as_secs_f64(),
            start_time.as_secs_f64()
        )));
    }

    let mut races = create_races(context, base, schedules, start_time)?;
    catch_exhausted_budget(run_races(context, base, settings, &mut races))?;
    if races.iter().all(|race| race.count_solved_problems() == 0) {
        return Err(TuningError::InvalidInput(format!(
            "no new mode solves any of the {} training problems that the strategy leaves, within `--time {}`",
            races.iter().map(Race::problem_count).sum::<usize>(),
            context.settings().trial_time.as_secs_f64()
        )));
    }

    context.budget().release_reserve();
    let strategy = stack_stage(context, base, schedules.clone(), &races, length_ticks);
    let configure = |strategy: &Strategy| {
        TrialConfiguration::with_tick_limit(strategy.clone(), settings.end_time)
    };
    let rows = [
        ReportRow::new("the starting strategy", configure(base)),
        ReportRow::new("with the new stage", configure(&strategy)),
    ];
    let report = report_held_out_results(context, &rows)?;
    Ok(TuningResult { strategy, report })
}

/// Returns a race for each class that has training problems which `base` leaves at `start_time`.
fn create_races(
    context: &TuningContext,
    base: &Strategy,
    schedules: &Schedules,
    start_time: Duration,
) -> Result<Vec<Race>, TuningError> {
    let mut problems = context.measure_training_problems()?;
    problems.retain(|problem| !has_library_schedule(schedules, problem));
    let ids: Vec<_> = problems.iter().map(|problem| problem.id).collect();
    let configuration = TrialConfiguration::with_tick_limit(base.clone(), start_time);
    let trials = run_configuration(context, "the starting strategy", &configuration, &ids)?;
    let mut ids_by_class: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (problem, trial) in problems.iter().zip(trials) {
        if !trial.is_solved {
            let ids = ids_by_class.entry(problem.features.class).or_default();
            ids.push(problem.id);
        }
    }
    let races = ids_by_class.into_iter();
    Ok(races.map(|(class, ids)| Race::new(class, ids)).collect())
}

/// Returns true if a library schedule governs `problem`, so that no stacked stage does.
fn has_library_schedule(schedules: &Schedules, problem: &MeasuredProblem) -> bool {
    let dialect = if problem.features.class == ProblemClass::HigherOrder {
        Dialect::Thf
    } else {
        Dialect::Fof
    };
    problem.features.axiom_count >= MIN_AXIOMS_FOR_ROUNDS
        && schedules.library.find_schedule(dialect).is_some()
}

fn run_races(
    context: &TuningContext,
    base: &Strategy,
    settings: &StageSettings,
    races: &mut [Race],
) -> Result<(), TuningError> {
    let mut rng = context.create_rng();
    let candidates = settings.candidates.as_ref().map_or_default(Run::list_runs);
    for race in &mut *races {
        for run in select_applicable_runs(&candidates, race.class) {
            race.add_entrant(Run::with_generated_name(run.engine, run.options.clone()));
        }
        race.run_trials(context, &mut rng)?;
    }
    let starting_runs = [Run::list_runs(base), candidates].concat();
    for round in 1..=settings.round_count {
        let run_count: usize = races.iter().map(|race| race.entrants().len()).sum();
        let solved_count: usize = races.iter().map(Race::count_solved_problems).sum();
        let problem_count: usize = races.iter().map(Race::problem_count).sum();
        context.workers().emit_message(&format!(
            "Round {round}: {run_count} runs solve {solved_count} of {problem_count} unsolved problems"
        ));
        for race in &mut *races {
            let applicable_runs = select_applicable_runs(&starting_runs, race.class);
            for _ in 0..race.problem_count().div_ceil(PROBLEMS_PER_NEW_RUN) {
                if let Some(run) = sample_variant(race, &applicable_runs, &mut rng) {
                    race.add_entrant(run);
                }
            }
            race.run_trials(context, &mut rng)?;
        }
    }
    Ok(())
}

fn select_applicable_runs(runs: &[Run], class: ProblemClass) -> Vec<&Run> {
    let is_applicable = |run: &&Run| run.to_strategy().modes[0].is_applicable(class);
    runs.iter().filter(is_applicable).collect()
}

/// Returns a variant of an entrant, chosen by its merit, or else of one of `starting_runs`.
fn sample_variant(race: &Race, starting_runs: &[&Run], rng: &mut Rng) -> Option<Run> {
    let get_merit = |entrant: &_| race.compute_merit(entrant);
    let parent = match race.entrants().choose_weighted(rng, get_merit) {
        Ok(entrant) if rng.random_bool(EXPLOITATION_PROBABILITY) => &entrant.run,
        _ => starting_runs.choose(rng)?,
    };
    let options = ModeSpace::new(parent.engine).sample_neighbor(&parent.options, rng);
    Some(Run::with_generated_name(parent.engine, options))
}

/// Returns `base` with `schedules`, a stage of `length_ticks` from `races`, and its modes.
fn stack_stage(
    context: &TuningContext,
    base: &Strategy,
    mut schedules: Schedules,
    races: &[Race],
    length_ticks: u64,
) -> Strategy {
    let mut stage = StackedStage {
        length: convert_to_schedule_units(length_ticks),
        runs: BTreeMap::new(),
    };
    let mut new_runs = Vec::new();
    for race in races {
        let budgets = allocate_budgets(context, race, length_ticks);
        for (entrant, budget) in race.entrants().iter().zip(budgets) {
            if budget > 0 {
                let runs = stage.runs.entry(race.class).or_default();
                runs.insert(entrant.run.format_name(), convert_to_schedule_units(budget));
                new_runs.push(&entrant.run);
            }
        }
    }
    schedules.stacked.push(stage);
    let new_runs = new_runs.into_iter().unique_by(|run| run.format_name());
    Strategy {
        schedule: Some(schedules),
        ..append_modes(base, new_runs)
    }
}

/// Returns the ticks of each entrant of `race` in a stage of `length_ticks`.
fn allocate_budgets(context: &TuningContext, race: &Race, length_ticks: u64) -> Vec<u64> {
    let entrants = race.entrants().iter();
    let times: Vec<_> = entrants.map(|entrant| entrant.times.clone()).collect();
    let problem = AllocationProblem {
        times: &times,
        applicability: &vec![1.0; times.len()],
        min_budgets: &vec![0; times.len()],
        problem_weights: &vec![1.0; race.problem_count()],
        max_budget: convert_to_ticks(context.settings().trial_time),
        total_budget: f64::from(STACKED_FRACTION) * length_ticks as f64,
    };
    problem.solve(compute_ilp_timeout(context))
}
