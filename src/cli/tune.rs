//! `prentice tune`: runs a tuner on a list of problems, and writes the tuned strategy.

use super::options::{SearchOptions, ShardOptions, parse_seconds, resolve_thread_count};
use super::store::open_store_for_role;
use super::{CommandError, EXIT_SHARDS_PENDING, output};
use crate::corpus::ProblemList;
use crate::portfolio::Strategy;
use crate::store::{ShardRole, Store};
use crate::tuning::{
    ScheduleTarget, StageSettings, TuningContext, TuningError, TuningEvent, TuningResult,
    TuningSettings, format_strategy, tune_modes, tune_stage, tune_svm, tune_weights,
};
use clap::{Args, Subcommand, value_parser};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::iproduct;
use std::fs::{self, File};
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

const PROGRESS_TEMPLATE: &str = "{prefix} {wide_bar} {pos}/{len}, {eta} left";
const FILE_HEADER: &str = "# Written by `prentice tune`.\n\n";

#[derive(Subcommand)]
pub enum Tuner {
    /// Discover modes, and schedule them for each cluster of problems
    Modes {
        #[command(flatten)]
        options: TuneOptions,
        /// Maximal number of discovery rounds. With 0, only the given modes are scheduled
        #[arg(long = "rounds", value_name = "N", default_value_t = 100)]
        round_count: usize,
        /// The time limits for which the schedules are optimized
        #[arg(long = "limits", value_name = "S,...", value_delimiter = ',')]
        #[arg(default_value = "0.1,1", value_parser = parse_seconds)]
        time_limits: Vec<Duration>,
        /// The numbers of cores for which the schedules are optimized
        #[arg(long = "cores", value_name = "N,...", value_delimiter = ',')]
        #[arg(default_value = "1,2", value_parser = value_parser!(u32).range(1..=1024))]
        core_counts: Vec<u32>,
    },
    /// Discover modes for the problems that a strategy leaves, and stack a stage of them on it
    Stage {
        #[command(flatten)]
        options: TuneOptions,
        /// The CPU seconds after which the new stage ends
        #[arg(long = "until", value_name = "S", default_value = "10", value_parser = parse_seconds)]
        end_time: Duration,
        /// A strategy file whose modes are tried before any variants
        #[arg(long = "candidates", value_name = "FILE")]
        candidates_path: Option<PathBuf>,
        /// Maximal number of races
        #[arg(long = "rounds", value_name = "N", default_value_t = 1000)]
        round_count: usize,
    },
    /// Tune the weights with which a store guides the connection and tableau engines
    Weights {
        #[command(flatten)]
        options: TuneOptions,
        /// Maximal number of weight vectors that the particle swarm tries
        #[arg(long = "evaluations", value_name = "N", default_value_t = 200)]
        evaluation_count: usize,
    },
    /// Train the support vector machines that choose E's heuristic
    Svm {
        #[command(flatten)]
        options: TuneOptions,
    },
}

/// The options of all tuners.
#[derive(Args)]
pub struct TuneOptions {
    /// A directory of .p files, or a file of problem paths relative to it, in library order
    #[arg(value_name = "LIST")]
    list_path: PathBuf,
    /// The strategy file to write
    #[arg(long = "out", value_name = "FILE")]
    output_path: PathBuf,
    /// Wall-clock seconds for the whole tuning; in shards, CPU seconds for all their trials
    #[arg(long, value_name = "S", default_value = "3600", value_parser = parse_seconds)]
    budget: Duration,
    /// Seconds for each trial of a strategy on a problem
    #[arg(long = "time", value_name = "S", default_value = "0.1", value_parser = parse_seconds)]
    trial_time: Duration,
    /// The store that records the trials, so that tuning resumes and repeats none
    #[arg(
        long = "store",
        value_name = "DIR",
        default_value = "./prentice-tuning"
    )]
    store_directory: PathBuf,
    /// Trials to run in parallel [default: all cores]
    #[arg(long = "jobs", value_name = "N")]
    job_count: Option<NonZeroUsize>,
    #[command(flatten)]
    search: SearchOptions,
    #[command(flatten)]
    shards: ShardOptions,
}

impl Tuner {
    fn options(&self) -> &TuneOptions {
        match self {
            Self::Modes { options, .. }
            | Self::Stage { options, .. }
            | Self::Weights { options, .. }
            | Self::Svm { options } => options,
        }
    }

    fn get_candidates_path(&self) -> Option<PathBuf> {
        match self {
            Self::Stage {
                candidates_path, ..
            } => candidates_path.clone(),
            _ => None,
        }
    }

    fn build_settings(&self) -> Result<TuningSettings, CommandError> {
        let options = self.options();
        if options.search.ticks.is_some() {
            return Err("`tune` takes no `--ticks`; `--time` sets the ticks of a trial".into());
        }
        let external_prover = match self {
            Self::Svm { .. } => Some(options.search.require_eprover()?.to_owned()),
            Self::Modes { .. } | Self::Stage { .. } | Self::Weights { .. } => None,
        };
        Ok(TuningSettings {
            trial_time: options.trial_time,
            budget: options.budget,
            job_count: resolve_thread_count(options.job_count),
            seed: options.search.seed,
            memory_limit: Some(options.search.compute_search_memory_limit()),
            external_prover,
            shard_role: options.shards.shard_role(),
            store_directory: options.store_directory.clone(),
        })
    }

    fn tune_strategy(
        &self,
        context: &TuningContext,
        base: &Strategy,
    ) -> Result<TuningResult, TuningError> {
        match self {
            Self::Modes {
                round_count,
                time_limits,
                core_counts,
                ..
            } => {
                let targets: Vec<_> = iproduct!(time_limits, core_counts)
                    .map(|(&time_limit, &core_count)| ScheduleTarget {
                        time_limit,
                        core_count,
                    })
                    .collect();
                tune_modes(context, base, *round_count, &targets)
            }
            Self::Stage {
                end_time,
                candidates_path,
                round_count,
                ..
            } => {
                let candidates = candidates_path.as_deref().map(Strategy::load).transpose();
                let settings = StageSettings {
                    end_time: *end_time,
                    candidates: candidates
                        .map_err(|error| TuningError::InvalidInput(error.to_string()))?,
                    round_count: *round_count,
                };
                tune_stage(context, base, &settings)
            }
            Self::Weights {
                evaluation_count, ..
            } => tune_weights(context, base, *evaluation_count),
            Self::Svm { .. } => tune_svm(context, base),
        }
    }
}

pub fn run(tuner: &Tuner) -> Result<ExitCode, CommandError> {
    let options = tuner.options();
    let settings = tuner.build_settings()?;
    let list = ProblemList::load(&options.list_path)?;
    let base = options.search.load_strategy()?;
    let store = open_store_for_role(&options.store_directory, settings.shard_role)?;
    if let ShardRole::Shard(_) = settings.shard_role {
        // A shard only records trials. The merge writes the strategy.
        return match tune_with_progress_bar(tuner, list, store, settings, &base) {
            Ok(_) | Err(TuningError::PendingShardWork(_)) => Ok(ExitCode::SUCCESS),
            Err(error) => Err(error.into()),
        };
    }
    let output_file = OutputFile::create(tuner, &list)?;
    let result = match tune_with_progress_bar(tuner, list, store, settings, &base) {
        Ok(result) => result,
        Err(TuningError::PendingShardWork(pending_work)) => {
            output::print_result(pending_work)?;
            return Ok(EXIT_SHARDS_PENDING.into());
        }
        Err(error) => return Err(error.into()),
    };
    output_file.commit(&format!(
        "{FILE_HEADER}{}",
        format_strategy(&result.strategy)
    ))?;
    output::print_result(result.report)?;
    let output_name = options.output_path.display();
    output::print_result(format_args!("The strategy is in {output_name}"))?;
    Ok(ExitCode::SUCCESS)
}

fn tune_with_progress_bar(
    tuner: &Tuner,
    list: ProblemList,
    store: Store,
    settings: TuningSettings,
    base: &Strategy,
) -> Result<TuningResult, TuningError> {
    let style = ProgressStyle::with_template(PROGRESS_TEMPLATE).expect("the template is valid");
    let progress_bar = ProgressBar::no_length().with_style(style);
    let observed_bar = progress_bar.clone();
    let observer = move |event: TuningEvent| display_event(&observed_bar, event);
    let context = TuningContext::new(list, store, settings, Box::new(observer))?;
    let result = tuner.tune_strategy(&context, base);
    progress_bar.finish_and_clear();
    result
}

fn display_event(progress_bar: &ProgressBar, event: TuningEvent) {
    match event {
        TuningEvent::BatchStarted { title, item_count } => {
            progress_bar.reset();
            progress_bar.set_length(item_count as u64);
            progress_bar.set_prefix(title.to_owned());
        }
        TuningEvent::ItemFinished => progress_bar.inc(1),
        TuningEvent::Message(message) => progress_bar.suspend(|| output::print_diagnostic(message)),
    }
}

/// The temporary file that replaces `--out` atomically. It is created before tuning starts, so that
/// an unwritable directory is reported at once, and it is deleted unless it is committed.
struct OutputFile<'a> {
    path: &'a Path,
    partial_path: PathBuf,
    file: File,
}

impl<'a> OutputFile<'a> {
    /// Returns an error if `--out` or its temporary file would replace an input or a store's file.
    fn create(tuner: &'a Tuner, list: &ProblemList) -> Result<Self, String> {
        let options = tuner.options();
        let path = options.output_path.as_path();
        if path.is_dir() {
            return Err(format!("{}: `--out` is a directory", path.display()));
        }
        let partial_path = path.with_added_extension("partial");
        for written_path in [path, &partial_path] {
            let input_paths = list
                .iter_input_files()
                .chain([options.list_path.clone()])
                .chain(options.search.strategy.clone())
                .chain(tuner.get_candidates_path());
            output::check_output_path(written_path, input_paths)?;
        }
        let file =
            File::create(&partial_path).map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(Self {
            path,
            partial_path,
            file,
        })
    }

    fn commit(mut self, text: &str) -> Result<(), String> {
        let result = self.file.write_all(text.as_bytes());
        result
            .and_then(|()| fs::rename(&self.partial_path, self.path))
            .map_err(|error| format!("{}: {error}", self.path.display()))
    }
}

impl Drop for OutputFile<'_> {
    fn drop(&mut self) {
        // After a commit the file no longer exists.
        let _ = fs::remove_file(&self.partial_path);
    }
}
