//! `prentice prove`: attempts one problem, and prints exactly one SZS status.

use super::options::{SearchOptions, parse_seconds, resolve_thread_count};
use super::store::open_or_create_store;
use super::watchdog::start_watchdog;
use super::{CommandError, EXIT_BAD_INPUT, output};
use crate::engines::SearchStatistics;
use crate::limits::{Limits, StopReason, memory};
use crate::portfolio::{Outcome, ProofFormat};
use crate::store::Store;
use crate::tptp::Status;
use clap::Args;
use parking_lot::Mutex;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// This fraction of `--time` is left for the system to reclaim the memory of the process.
const EXIT_TIME_DIVISOR: u32 = 100;
/// Rebuilding the snapshot of a model may take this fraction of `--time`.
const MODEL_LOADING_DIVISOR: u32 = 4;
/// The exit code of an attempt that reached no verdict.
const NO_VERDICT: u8 = 1;
const STATUS_LOCK_TIMEOUT: Duration = Duration::from_secs(1);

/// The thread that takes this lock prints the status line and ends the process.
static STATUS_OUTPUT_LOCK: Mutex<()> = Mutex::new(());
/// It is static, so that the allocator can report a failure through it.
static REPORTER: OnceLock<Reporter> = OnceLock::new();

#[derive(Args)]
// The group is named, since clap cannot infer the members of an optional group that flattens
// another.
#[group(id = "prove", args = ["file"])]
pub struct Arguments {
    /// A TPTP problem, or - for standard input
    file: PathBuf,
    /// Wall-clock seconds, from start to exit
    #[arg(long, value_name = "S", default_value = "10", value_parser = parse_seconds)]
    time: Duration,
    /// Threads to search on [default: all cores]
    #[arg(long, value_name = "N")]
    cores: Option<NonZeroUsize>,
    /// Be guided by this store, and add the proof to it
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,
    /// What to print of the proof
    #[arg(long, value_enum, default_value_t)]
    proof: ProofFormat,
    /// Print on standard error which mode answered, and after how much work
    #[arg(long)]
    statistics: bool,
    #[command(flatten)]
    search: SearchOptions,
}

/// Prints the outcome of the attempt, on the main thread or on the watchdog's.
struct Reporter {
    problem_name: String,
    started_at: Instant,
    has_statistics_option: bool,
    /// The totals of the search so far, for an attempt that is ended from outside.
    live_statistics: Arc<Mutex<SearchStatistics>>,
}

pub fn run(arguments: &Arguments, started_at: Instant) -> Result<ExitCode, CommandError> {
    let reporter = REPORTER.get_or_init(|| Reporter {
        problem_name: derive_problem_name(&arguments.file),
        started_at,
        has_statistics_option: arguments.statistics,
        live_statistics: Arc::default(),
    });
    // Standard output allocates its buffer on first use.
    _ = std::io::stdout();
    memory::set_failure_hook(report_allocation_failure);
    let limits = Limits {
        deadline: started_at.checked_add(arguments.time - arguments.time / EXIT_TIME_DIVISOR),
        memory: Some(arguments.search.compute_search_memory_limit()),
        ..Limits::default()
    };

    let on_stop = |reason| reporter.report_and_exit(&reporter.build_stopped_outcome(reason));
    start_watchdog(
        limits.deadline,
        arguments.search.compute_exit_memory_limit(),
        on_stop,
    )?;

    let live_statistics = reporter.live_statistics.clone();
    let outcome = attempt_problem(arguments, &limits, live_statistics).unwrap_or_else(|failure| {
        output::print_error(&failure);
        Outcome::new(Status::InputError)
    });
    reporter.report_and_exit(&outcome)
}

/// Prints the status `MemoryOut`, without allocating.
fn report_allocation_failure() {
    let Some(reporter) = REPORTER.get() else {
        return;
    };
    // The lock is never released if this thread failed while it was reporting.
    let Some(guard) = STATUS_OUTPUT_LOCK.try_lock_for(STATUS_LOCK_TIMEOUT) else {
        return;
    };
    let outcome = reporter.build_stopped_outcome(StopReason::Memory);
    reporter.print_statistics(&outcome);
    _ = writeln!(
        std::io::stdout(),
        "{}",
        reporter.format_status_line(outcome.status)
    );
    std::mem::forget(guard);
}

fn derive_problem_name(path: &Path) -> String {
    match path.file_stem() {
        Some(stem) if path.as_os_str() != "-" => {
            stem.to_string_lossy().replace(char::is_control, "?")
        }
        _ => "stdin".to_owned(),
    }
}

fn attempt_problem(
    arguments: &Arguments,
    limits: &Limits,
    live_statistics: Arc<Mutex<SearchStatistics>>,
) -> Result<Outcome, CommandError> {
    // The process is about to exit, so it frees neither the prover nor the model.
    let mut prover = ManuallyDrop::new(
        arguments
            .search
            .build_prover(resolve_thread_count(arguments.cores))?,
    );
    prover.format = arguments.proof;
    prover.skip_deallocation = true;
    prover.live_statistics = Some(live_statistics);
    let mut store = arguments
        .store
        .as_deref()
        .map(open_or_create_store)
        .transpose()?;
    prover.library_cache = store.as_ref().and_then(Store::get_library_cache);
    let loading_deadline = Instant::now().checked_add(arguments.time / MODEL_LOADING_DIVISOR);
    let model = store
        .as_ref()
        .map(|store| store.load_search_model(loading_deadline));
    let model = ManuallyDrop::new(model.transpose()?);

    let outcome = prover.prove_file(&arguments.file, model.as_ref(), limits);
    if let (Some(requested), Some(actual)) = (arguments.search.engine(), outcome.engine)
        && requested.name != actual
    {
        output::print_diagnostic(format_args!(
            "note: `--engine {}` cannot run on this problem, so the {actual} engine ran instead",
            requested.name
        ));
    }
    if let (Some(store), Some(training_data)) = (&mut store, outcome.find_data_to_learn())
        && !store.is_read_only()
        && let Err(error) = store.add_proof(&arguments.file.to_string_lossy(), training_data)
    {
        output::print_diagnostic(format_args!("error: the proof was not learned: {error}"));
    }
    Ok(outcome)
}

impl Reporter {
    fn build_stopped_outcome(&self, reason: StopReason) -> Outcome {
        let mut outcome = Outcome::from_stop_reason(reason);
        outcome.set_statistics(*self.live_statistics.lock());
        outcome
    }

    fn report_and_exit(&self, outcome: &Outcome) -> ! {
        let answer = self.format_answer(outcome);
        let _guard = STATUS_OUTPUT_LOCK.lock();
        self.print_statistics(outcome);
        if let Some(error) = &outcome.error {
            output::print_read_error(error);
        }
        if let Some(message) = &outcome.internal_error {
            output::print_diagnostic(format_args!("error: this is a bug in Prentice: {message}"));
        }
        let exit_code = match output::print_result(answer) {
            Err(error) => {
                output::print_diagnostic(format_args!("error: cannot write the answer: {error}"));
                NO_VERDICT
            }
            Ok(()) if outcome.status.is_bad_input() => EXIT_BAD_INPUT,
            Ok(()) if outcome.status.is_verdict() => 0,
            Ok(()) => NO_VERDICT,
        };
        std::process::exit(exit_code.into())
    }

    fn format_status_line(&self, status: Status) -> impl std::fmt::Display {
        std::fmt::from_fn(move |formatter| {
            write!(formatter, "% SZS status {status} for {}", self.problem_name)
        })
    }

    fn format_answer(&self, outcome: &Outcome) -> String {
        let mut text = self.format_status_line(outcome.status).to_string();
        if outcome.has_inconsistent_axioms {
            text += "\n% The axioms are inconsistent: the proof does not use the conjecture.";
        }
        if outcome.is_leaked {
            text += "\n% The conjecture is among the axioms, so nothing is learned from its proof.";
        }
        if outcome.is_remembered {
            text += "\n% The store already had a proof of this conjecture.";
        }
        if let Some(proof) = &outcome.proof {
            let name = &self.problem_name;
            text += &format!("\n% SZS output start Refutation for {name}\n");
            text += proof;
            text += &format!("% SZS output end Refutation for {name}");
        }
        text
    }

    fn print_statistics(&self, outcome: &Outcome) {
        if !self.has_statistics_option {
            return;
        }
        let finished_at = outcome.finished_at.unwrap_or_else(Instant::now);
        output::print_diagnostic(format_args!(
            "mode {}, {} ticks, {} inferences, {:.4} s to the answer, {:.4} s in E",
            outcome.mode.as_deref().unwrap_or("none"),
            outcome.ticks,
            outcome.inferences,
            (finished_at - self.started_at).as_secs_f64(),
            outcome.subprocess_time.as_secs_f64(),
        ));
    }
}
