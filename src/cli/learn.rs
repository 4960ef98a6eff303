//! `prentice learn`: runs a pass over a list of problems, and with `--baseline` an unguided pass
//! before it.

use super::options::{
    SearchOptions, ShardOptions, parse_duration, parse_seconds, resolve_thread_count,
};
use super::pass_progress::PassProgress;
use super::store::{DEFAULT_STORE_DIRECTORY, open_store_for_role};
use super::{CommandError, EXIT_SHARDS_PENDING, output};
use crate::corpus::{
    EarlierProofs, Learning, Pass, PassEvent, PassOptions, PassResult, ProblemList,
};
use crate::report::{Comparison, ProofCurve, ResultsWriter, RunResults};
use crate::store::{ShardRole, Store};
use clap::builder::ArgPredicate;
use clap::{Args, value_parser};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

const MAX_ROUND_COUNT: i64 = 10_000;
/// The extensions of a results file that a derived name does not keep.
const TABLE_EXTENSIONS: [&str; 3] = ["tsv", "csv", "txt"];

#[derive(Args)]
pub struct Arguments {
    /// A directory of .p files, or a file of problem paths relative to it, in library order
    #[arg(value_name = "LIST")]
    list_path: PathBuf,
    /// The store to learn from and to add the proofs to
    #[arg(long = "store", value_name = "DIR", default_value = DEFAULT_STORE_DIRECTORY)]
    store_directory: PathBuf,
    /// Seconds for each problem, on one core; with --budget, for its first attempt, and 0.1 by default
    #[arg(long = "time", value_name = "S", default_value = "1", value_parser = parse_seconds)]
    #[arg(default_value_if("budget", ArgPredicate::IsPresent, "0.1"))]
    timeout: Duration,
    /// Retry and learn until this much CPU time is spent, such as 90s or 2h; a larger budget continues
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, conflicts_with = "round_count")]
    budget: Option<Duration>,
    /// Problems to attempt at once [default: all cores]
    #[arg(long = "jobs", value_name = "N")]
    job_count: Option<NonZeroUsize>,
    /// Try everything unguided first, then retry the unsolved with what was learned
    #[arg(long, conflicts_with = "unguided")]
    offline: bool,
    /// Guided rounds; each retries what is still unsolved. With --offline, 0 only fills the store
    #[arg(long = "rounds", value_name = "N", default_value_t = 1)]
    #[arg(value_parser = value_parser!(u32).range(0..=MAX_ROUND_COUNT))]
    round_count: u32,
    /// Search the same way, but read and write no store
    #[arg(long, conflicts_with = "baseline")]
    unguided: bool,
    /// Run an unguided pass too, and compare the two; earlier proofs of these problems are not used
    #[arg(long)]
    baseline: bool,
    /// Write a row for each problem: comma-separated if FILE ends in .csv, else tab-separated
    #[arg(long = "results", value_name = "FILE")]
    results_path: Option<PathBuf>,
    #[command(flatten)]
    search: SearchOptions,
    #[command(flatten)]
    shards: ShardOptions,
}

/// One of the passes that the command runs.
struct PlannedPass {
    learning: Learning,
    results_path: Option<PathBuf>,
}

impl PlannedPass {
    fn name(&self) -> &'static str {
        match self.learning {
            Learning::Unguided => "unguided",
            Learning::Online | Learning::Offline => "guided",
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, CommandError> {
    arguments.validate()?;
    let shard_role = arguments.shards.shard_role();
    let list = ProblemList::load(&arguments.list_path)?;
    let strategy = arguments.search.load_strategy()?;
    let eprover = arguments.search.resolve_eprover()?;
    let planned_passes = arguments.plan_passes();

    let mut store = if arguments.unguided {
        None
    } else {
        Some(open_store_for_role(&arguments.store_directory, shard_role)?)
    };
    for planned in &planned_passes {
        if let Some(path) = &planned.results_path {
            let input_paths = [arguments.list_path.clone()]
                .into_iter()
                .chain(arguments.search.strategy.clone())
                .chain(eprover.map(Path::to_owned))
                .chain(list.iter_input_files());
            output::check_output_path(path, input_paths)?;
        }
    }
    if arguments.unguided {
        store = arguments.open_journal()?;
    } else if shard_role == ShardRole::Unsharded {
        let store_name = arguments.store_directory.display();
        output::print_result(format_args!("The store is in {store_name}"))?;
    }

    let mut runs = Vec::new();
    let mut pass_ids = Vec::new();
    for planned in &planned_passes {
        let pass = Pass {
            list: &list,
            strategy: &strategy,
            learning: planned.learning,
            time: arguments.timeout,
            ticks: arguments.search.ticks,
            eprover,
            memory: Some(arguments.search.compute_search_memory_limit()),
            jobs: resolve_thread_count(arguments.job_count),
            rounds: arguments.round_count,
            seed: arguments.search.seed,
            division: shard_role,
        };
        let result = run_pass(
            &pass,
            planned,
            store.as_mut(),
            arguments.build_pass_options(),
        )?;
        if let ShardRole::Shard(_) = shard_role {
            return Ok(ExitCode::SUCCESS);
        }
        if let Some(pending_work) = result.waiting {
            output::print_result(pending_work)?;
            return Ok(EXIT_SHARDS_PENDING.into());
        }
        if arguments.budget.is_some() {
            // The pass stays unfinished, so that a larger budget continues it.
            output::print_result(ProofCurve {
                pass_name: planned.name(),
                attempts: &result.history,
            })?;
        } else {
            pass_ids.extend(result.id);
        }
        runs.push(RunResults {
            name: planned.name().to_owned(),
            attempts: result.attempts,
        });
    }
    output::print_result(Comparison::new(&runs))?;

    match store {
        Some(journal) if arguments.unguided => journal.delete()?,
        Some(mut store) => {
            for pass_id in pass_ids {
                store.finish_pass(pass_id)?;
            }
            store.checkpoint()?;
        }
        None => {}
    }
    Ok(ExitCode::SUCCESS)
}

impl Arguments {
    fn validate(&self) -> Result<(), &'static str> {
        if self.round_count == 0 && !self.offline {
            return Err("`--rounds 0` attempts nothing without `--offline`");
        }
        if self.budget.is_some_and(|budget| budget < self.timeout) {
            return Err("`--budget` is less than `--time`, so no attempt fits into it");
        }
        if self.shards.shard_role() != ShardRole::Unsharded && (!self.offline || self.baseline) {
            return Err("`--shard` and `--merge` need `--offline`, and conflict with `--baseline`");
        }
        Ok(())
    }

    fn build_pass_options(&self) -> PassOptions {
        let earlier_proofs = if self.baseline {
            EarlierProofs::HeldOut
        } else {
            EarlierProofs::Used
        };
        PassOptions {
            earlier_proofs,
            budget: self.budget,
        }
    }

    fn plan_passes(&self) -> Vec<PlannedPass> {
        // The merge writes the results of a sharded pass.
        let is_shard = matches!(self.shards.shard_role(), ShardRole::Shard(_));
        let results_path = self.results_path.as_deref().filter(|_| !is_shard);
        let mut passes = Vec::new();
        if self.baseline {
            passes.push(PlannedPass {
                learning: Learning::Unguided,
                results_path: results_path.map(|path| derive_sibling_path(path, "unguided.tsv")),
            });
        }
        let learning = if self.unguided {
            Learning::Unguided
        } else if self.offline {
            Learning::Offline
        } else {
            Learning::Online
        };
        passes.push(PlannedPass {
            learning,
            results_path: results_path.map(Path::to_owned),
        });
        passes
    }

    /// Opens the temporary store beside the results file from which an unguided pass resumes.
    fn open_journal(&self) -> Result<Option<Store>, CommandError> {
        let Some(results_path) = &self.results_path else {
            return Ok(None);
        };
        let directory = derive_sibling_path(results_path, "journal");
        let journal = Store::open(&directory)?;
        // The journal is deleted when the pass ends.
        if journal.has_proofs_or_trials()? {
            let message = format!(
                "{}: the journal of `--results {}` would overwrite a store",
                directory.display(),
                results_path.display()
            );
            return Err(message.into());
        }
        Ok(Some(journal))
    }
}

/// Returns `results_path` with `suffix` as its extension. Only one of [`TABLE_EXTENSIONS`] is
/// replaced, so that `run.1` and `run.2` get different paths.
fn derive_sibling_path(results_path: &Path, suffix: &str) -> PathBuf {
    let extension = results_path.extension().unwrap_or_default();
    if TABLE_EXTENSIONS.iter().any(|known| extension == *known) {
        results_path.with_extension(suffix)
    } else {
        results_path.with_added_extension(suffix)
    }
}

/// Runs `pass` with a progress bar, and writes its results file.
fn run_pass(
    pass: &Pass,
    planned: &PlannedPass,
    store: Option<&mut Store>,
    options: PassOptions,
) -> Result<PassResult, CommandError> {
    let results_path = planned.results_path.as_deref();
    let results_writer = match results_path {
        Some(path) => Some(ResultsWriter::create(path).map_err(|error| add_path(path, error))?),
        None => None,
    };
    let mut progress = PassProgress::new(
        planned.name(),
        pass.division,
        options.budget,
        results_writer,
    );
    let observer = |event: PassEvent| progress.handle_event(event);
    let result = pass.run_with_options(store, options, observer);
    progress.finish();
    let result = result?;

    // The file has every attempt so far, in order of completion. It ends up with one row for
    // each problem, in the order of the list.
    if let Some(path) = results_path {
        ResultsWriter::replace_rows(path, &result.attempts)
            .map_err(|error| add_path(path, error))?;
    }
    Ok(result)
}

fn add_path(path: &Path, error: csv::Error) -> String {
    format!("{}: {error}", path.display())
}
