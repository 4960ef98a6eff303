//! One attempt on one problem: read it, rank its premises, search, check the proof, minimize it,
//! and extract its training data.

use super::axiom_caches::{AxiomCaches, LoadedProblem};
use super::cached_library::{CachedLibrary, update_cache};
use super::checked_proof::{CheckedProof, ProofFormat};
use super::minimization::minimize_proof;
use super::outcome::Outcome;
use super::problem_context::ProblemContext;
use super::scheduler::{Scheduler, SearchResult};
use super::slice::AxiomSelection;
use super::slice_context::SliceContext;
use super::strategy::Strategy;
use super::task::{ProofOptions, Task};
use super::time_allocation::{Run, TimeAllocation};
use super::workspace::Workspace;
use crate::collections::sorted_unique;
use crate::engines::SearchStatistics;
use crate::engines::common::problem_features::{ProblemFeatureSource, ProblemFeatures};
use crate::guidance::{Model, TrainingData};
use crate::limits::{self, Limits, StopReason};
use crate::logic::{ContentHash, ContentHasher, Problem, TermBank};
use crate::premises::Query;
use crate::store::LibraryCache;
use crate::tptp::{ReadError, Reader, SourceFile, Status, check_against_source, unquote};
use parking_lot::Mutex;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

/// The seed of a run is the prover's seed, shifted by this many bits, plus the index of the run.
const RUN_INDEX_BITS: u32 = 16;

/// The settings for attempts on problems.
///
/// ```
/// use prentice::{Limits, Prover, Status};
/// use std::time::Duration;
///
/// let problem = "fof(mortal, axiom, ![X]: (man(X) => mortal(X))).
///                fof(socrates, axiom, man(socrates)).
///                fof(goal, conjecture, ?[X]: mortal(X)).";
/// let limits = Limits::lasting(Duration::from_secs(10));
/// let outcome = Prover::default().prove_text(problem, None, &limits);
/// assert_eq!(outcome.status, Status::Theorem);
/// ```
#[derive(Default)]
pub struct Prover {
    pub reader: Reader,
    pub strategy: Strategy,
    /// The number of threads for one attempt. With 0 or 1, it runs on the calling thread.
    pub cores: usize,
    /// The number of attempts that run at once, and so divide the memory limit. 0 counts as 1.
    pub concurrent_attempt_count: usize,
    pub seed: u64,
    pub format: ProofFormat,
    /// The number of ticks after which an attempt times out, whatever time it has left.
    pub ticks: Option<u64>,
    /// The program that `[[e]]` modes run. Without one, or if it cannot be started, the saturation
    /// engine runs their heuristics.
    pub eprover: Option<PathBuf>,
    /// Whether to leak the searches, so that a process that makes one attempt answers sooner.
    pub skip_deallocation: bool,
    /// Receives the totals of the running attempt after each quantum, for another thread to read.
    pub live_statistics: Option<Arc<Mutex<SearchStatistics>>>,
    /// The includes of earlier attempts, as terms and indexed. An attempt takes one workspace, reads
    /// its problem into it and returns it.
    pub workspaces: Mutex<Vec<Workspace>>,
    /// The files from which an attempt takes its includes instead, for a process that makes one
    /// attempt. See [`Store::get_library_cache`](crate::Store::get_library_cache).
    pub library_cache: Option<LibraryCache>,
}

#[derive(Clone, Copy)]
enum ProblemSource<'a> {
    File(&'a Path),
    Text(&'a str),
}

impl ProblemSource<'_> {
    fn parse(self) -> Result<SourceFile, ReadError> {
        match self {
            Self::File(path) => SourceFile::load(path),
            Self::Text(text) => SourceFile::parse(Path::new("-"), text.to_owned()),
        }
    }
}

/// The inputs of one attempt, apart from the problem and the prover's settings.
#[derive(Clone, Copy)]
struct AttemptOptions<'a> {
    strategy: &'a Strategy,
    tick_limit: Option<u64>,
    model: Option<&'a Model>,
    /// The file that a proof is checked against, if the problem comes from a cached library.
    source_to_check: Option<&'a SourceFile>,
}

impl Prover {
    /// Attempts the problem in the file at `path`, or on standard input if `path` is `-`.
    ///
    /// A `model`, even an empty one, guides the search and makes a proof yield training data.
    pub fn prove_file(&self, path: &Path, model: Option<&Model>, limits: &Limits) -> Outcome {
        self.attempt(ProblemSource::File(path), self.build_options(model), limits)
    }

    /// Attempts the problem whose TPTP source is `text`. The other parameters are those of
    /// [`Self::prove_file`].
    pub fn prove_text(&self, text: &str, model: Option<&Model>, limits: &Limits) -> Outcome {
        self.attempt(ProblemSource::Text(text), self.build_options(model), limits)
    }

    /// Attempts the problem at `path` with `strategy` and `tick_limit` instead of the prover's own.
    pub(crate) fn prove_file_with_strategy(
        &self,
        strategy: &Strategy,
        tick_limit: Option<u64>,
        path: &Path,
        model: Option<&Model>,
        limits: &Limits,
    ) -> Outcome {
        let options = AttemptOptions {
            strategy,
            tick_limit,
            ..self.build_options(model)
        };
        self.attempt(ProblemSource::File(path), options, limits)
    }

    /// Attempts a problem that the caller has read.
    pub(super) fn prove_loaded(
        &self,
        loaded: LoadedProblem,
        model: &Model,
        limits: &Limits,
    ) -> Outcome {
        self.solve_within_limits(loaded, self.build_options(Some(model)), limits)
    }

    /// Attempts `problem`, whose terms are in `bank`, without caching anything about it.
    pub(crate) fn prove_problem(
        &self,
        bank: &TermBank,
        problem: &Problem,
        model: &Model,
        limits: &Limits,
    ) -> Outcome {
        self.prove_loaded(AxiomCaches::default().attach(bank, problem), model, limits)
    }

    /// Returns the features that an attempt without a model would measure for the problem at
    /// `path`.
    pub(crate) fn measure_features(
        &self,
        path: &Path,
        limits: &Limits,
    ) -> Result<Result<ProblemFeatures, ReadError>, StopReason> {
        self.with_workspace(|workspace| {
            limits.enforce(|| {
                workspace.read(&self.reader, &SourceFile::load(path)?)?;
                let (context, _) = ProblemContext::new(workspace.load(), None);
                Ok(context.problem_features().clone())
            })
        })
    }

    fn build_options<'a>(&'a self, model: Option<&'a Model>) -> AttemptOptions<'a> {
        AttemptOptions {
            strategy: &self.strategy,
            tick_limit: self.ticks,
            model,
            source_to_check: None,
        }
    }

    fn attempt(&self, source: ProblemSource, options: AttemptOptions, limits: &Limits) -> Outcome {
        let file = match limits.enforce(|| source.parse()) {
            Ok(Ok(file)) => file,
            Ok(Err(error)) => return Outcome::from_read_error(error),
            Err(reason) => return Outcome::from_stop_reason(reason),
        };
        if let Some(cache) = &self.library_cache
            && let Some(outcome) = self.attempt_from_cache(cache, &file, options, limits)
        {
            return outcome;
        }
        self.with_workspace(|workspace| {
            self.read_and_solve(workspace, None, &file, options, limits)
        })
    }

    /// Attempts the problem in `file` from a library in `cache`. Returns `None` if there is no such
    /// library, if it turns out to be invalid, or if the verdict would depend on trusting it.
    fn attempt_from_cache(
        &self,
        cache: &LibraryCache,
        file: &SourceFile,
        options: AttemptOptions,
        limits: &Limits,
    ) -> Option<Outcome> {
        let library = CachedLibrary::find(cache, &self.reader, file)?;
        let options = AttemptOptions {
            source_to_check: Some(file),
            ..options
        };
        let mut limits = limits.clone();
        limits.cancellations.push(library.file().corruption_flag());
        let outcome = match limits.enforce(|| library.open_workspace()) {
            Ok(mut workspace) => {
                let outcome =
                    self.read_and_solve(&mut workspace, Some(&library), file, options, &limits);
                if self.skip_deallocation {
                    std::mem::forget(workspace);
                }
                outcome
            }
            Err(reason) => Outcome::from_stop_reason(reason),
        };
        let is_invalid = library.file().is_corrupt() || outcome.status == Status::Error;
        if is_invalid {
            cache.remove(library.path());
        }
        let is_final = outcome.status.is_proof() || !(is_invalid || outcome.status.is_verdict());
        is_final.then_some(outcome)
    }

    /// Calls `operation`, which must not unwind, on a workspace that no other attempt is using.
    fn with_workspace<T>(&self, operation: impl FnOnce(&mut Workspace) -> T) -> T {
        let mut workspace = self.workspaces.lock().pop().unwrap_or_default();
        let result = operation(&mut workspace);
        if !self.skip_deallocation {
            workspace.retain_prefix();
        }
        self.workspaces.lock().push(workspace);
        result
    }

    /// Attempts the problem in `file`. `origin` is the library that `workspace` was opened from.
    fn read_and_solve(
        &self,
        workspace: &mut Workspace,
        origin: Option<&CachedLibrary>,
        file: &SourceFile,
        options: AttemptOptions,
        limits: &Limits,
    ) -> Outcome {
        let result = limits.enforce(|| {
            workspace.read(&self.reader, file)?;
            if let Some(cache) = &self.library_cache {
                update_cache(cache, workspace, origin);
            }
            Ok(workspace.load())
        });
        match result {
            Ok(Ok(loaded)) => self.solve_within_limits(loaded, options, limits),
            Ok(Err(error)) => Outcome::from_read_error(error),
            Err(reason) => Outcome::from_stop_reason(reason),
        }
    }

    fn solve_within_limits(
        &self,
        loaded: LoadedProblem,
        options: AttemptOptions,
        limits: &Limits,
    ) -> Outcome {
        let mut outcome = Outcome::new(Status::GaveUp);
        match limits.enforce(|| self.solve(loaded, options, &mut outcome)) {
            Ok(status) => outcome.status = status,
            Err(reason) => outcome.record_stop(reason),
        }
        if outcome.internal_error.is_some() && !outcome.status.is_verdict() {
            outcome.status = Status::Error;
        }
        outcome
    }

    /// Runs every step of an attempt after reading, and returns the status. It fills in `outcome`
    /// as it goes, so that the statistics survive a limit that unwinds it.
    fn solve(
        &self,
        mut loaded: LoadedProblem,
        options: AttemptOptions,
        outcome: &mut Outcome,
    ) -> Status {
        let problem = loaded.problem;
        let has_conjecture = loaded.input_table.has_conjecture(problem);
        outcome.is_leaked = loaded.input_table.has_leaked_conjecture(problem);
        let mut goal_hash = None;
        if let Some(model) = options.model {
            outcome.is_remembered = loaded.has_stored_proof(model);
            goal_hash = Some(loaded.hash_goal());
        }

        // Rank the premises.
        let (mut context, hasher) = ProblemContext::new(loaded, options.model);
        context.external_prover = self.eprover.as_deref();
        context.heuristic_selector = options.strategy.svm.as_ref();
        context.needs_source_check = options.source_to_check.is_some();

        outcome.goal_sketch = context
            .query
            .as_ref()
            .map(Query::sketch_goal)
            .unwrap_or_default();

        // Create a task for each run of the strategy.
        let allocation = TimeAllocation::new(options.strategy, &context);
        let (slice_contexts, slice_indices) = assign_slices(&context, &allocation.runs);
        let mut tasks = Vec::new();
        for (run_index, run) in allocation.runs.iter().enumerate() {
            let slice_context = &slice_contexts[slice_indices[run_index]];
            let seed = (self.seed << RUN_INDEX_BITS).wrapping_add(run_index as u64);
            let mut task = Task::new(run.mode, slice_context, run_index, seed);
            task.is_optional = allocation.has_optional_lemma_modes;
            task.is_stacked = run.is_stacked();
            tasks.push(task);
        }

        // Search. A task submits its proof to the kernel before it reports it.
        let scheduler = Scheduler {
            compute_shares: &|total_ticks| allocation.compute_shares(total_ticks),
            thread_count: self.cores,
            memory_fraction: 1.0 / self.concurrent_attempt_count.max(1) as f32,
            tick_limit: options.tick_limit,
            proof_options: ProofOptions {
                format: self.format,
                extract_training_data: options.model.is_some(),
            },
            skip_deallocation: self.skip_deallocation,
            live_statistics: self.live_statistics.as_deref(),
            extracts_lemmas: allocation.extracts_lemmas() && !outcome.is_leaked,
        };
        let search_start = Instant::now();
        let (result, statistics) = scheduler.run(tasks);
        outcome.search_time = search_start.elapsed();
        outcome.set_statistics(statistics.totals);
        outcome.internal_error = statistics.internal_error;
        outcome.finished_at = statistics.finished_at;
        if let Some((goal_hash, lemmas)) = goal_hash.zip(statistics.lemmas) {
            outcome.lemma_data = Some(TrainingData::from_derivation(goal_hash, lemmas));
        }
        let (proof, winning_task) = match result {
            SearchResult::Proved(proof, task) => (Some(proof), task),
            SearchResult::Satisfiable(task) => (None, task),
            SearchResult::GaveUp if statistics.reached_memory_limit => return Status::MemoryOut,
            SearchResult::GaveUp => return Status::GaveUp,
            SearchResult::Stopped(reason) => limits::stop(reason),
        };
        outcome.mode = Some(winning_task.format_name());
        outcome.engine = Some(winning_task.running_mode().engine().name);
        let Some(mut proof) = proof else {
            return if has_conjecture {
                Status::CounterSatisfiable
            } else {
                Status::Satisfiable
            };
        };

        // Minimize the proof if its set of premises is to be learned or printed.
        let needs_minimal_premises = options.model.is_some_and(|model| !model.is_pretraining)
            || self.format == ProofFormat::Premises;
        if needs_minimal_premises && context.input_table.has_goal() && !proof.ignores_goal {
            let internal_error = minimize_proof(&mut proof, &winning_task, self.format);
            outcome.internal_error = outcome.internal_error.take().or(internal_error);
        }

        if let Some(source) = options.source_to_check {
            self.confirm_proof(source, &context, &proof);
        }

        // Record the proof and its training data.
        outcome.has_inconsistent_axioms = proof.ignores_goal;
        for &input_index in &proof.axiom_indices {
            outcome
                .premises
                .push(unquote(&problem.inputs[input_index].name));
        }
        outcome.proof = proof.text.take();
        if let Some(goal_hash) = goal_hash
            && !proof.ignores_goal
            && !outcome.is_leaked
        {
            let mut training_data =
                collect_training_data(&context, &slice_contexts, hasher, goal_hash, *proof);
            allocation.record_win(&mut training_data, winning_task.run_index, outcome.ticks);
            outcome.training_data = Some(training_data);
        }
        if has_conjecture {
            Status::Theorem
        } else {
            Status::Unsatisfiable
        }
    }

    /// Stops the attempt with an internal error unless `proof` holds for the text of `source`.
    fn confirm_proof(&self, source: &SourceFile, context: &ProblemContext, proof: &CheckedProof) {
        let problem = context.problem;
        let axiom_indices = proof.axiom_indices.iter();
        let names: Vec<&str> = axiom_indices
            .map(|&index| &*problem.inputs[index].name)
            .collect();
        let text = proof.unconfirmed_text.as_deref().unwrap_or_default();
        let result = check_against_source(&self.reader, source, &names, text);
        let expected = context.input_table.has_conjecture(problem);
        if !result.is_ok_and(|has_conjecture| has_conjecture == expected) {
            let message = "a proof from a cached library does not hold for the source text";
            limits::stop(StopReason::Panic(message.to_owned()));
        }
    }
}

/// Returns the distinct slices of `runs`, and for each run the index of its slice.
fn assign_slices<'a>(
    context: &'a ProblemContext<'a>,
    runs: &[Run],
) -> (Vec<SliceContext<'a>>, Vec<usize>) {
    let mut slice_contexts: Vec<SliceContext> = Vec::new();
    let mut slice_indices = Vec::new();
    for run in runs {
        let selector = run.mode.common_options().selector;
        let selection = AxiomSelection::BestRanked(selector, run.axiom_count);
        let tags = if run.mode.keeps_type_tags() {
            None
        } else {
            context.tags
        };
        // A slice has one extension, so two runs that retrieve axioms cannot share it.
        let is_shareable = run.mode.common_options().retrieval_ticks == 0;
        let existing_index = slice_contexts.iter().position(|slice| {
            is_shareable
                && slice.selection == selection
                && slice.tags == tags
                && slice.lemma_count == run.lemma_count
        });
        slice_indices.push(existing_index.unwrap_or(slice_contexts.len()));
        if existing_index.is_none() {
            let mut slice_context = SliceContext::new(context, selection, tags);
            slice_context.lemma_count = run.lemma_count;
            slice_contexts.push(slice_context);
        }
    }
    (slice_contexts, slice_indices)
}

/// Returns the engine's training data in `proof`, together with that for premise selection.
fn collect_training_data(
    context: &ProblemContext,
    slice_contexts: &[SliceContext],
    hasher: &mut ContentHasher,
    goal_hash: ContentHash,
    proof: CheckedProof,
) -> TrainingData {
    let mut training_data = proof.training_data;
    training_data.goal = goal_hash;
    let is_pretraining = context.model.is_some_and(|model| model.is_pretraining);
    let Some(query) = context.query.as_ref().filter(|_| !is_pretraining) else {
        return training_data;
    };
    let searched_slices = slice_contexts.iter().filter(|slice| slice.is_built());
    let slice_sizes = sorted_unique(searched_slices.map(|slice| slice.selection.axiom_count()));
    // The proof has been found, so no limit may stop the little work that is left.
    let result = Limits::default().enforce(|| {
        let premises =
            context
                .problem
                .list_hashes_and_names(context.bank, hasher, &proof.axiom_indices);
        query.build_training_data(premises, &slice_sizes)
    });
    let premise_data = result.unwrap_or_else(|reason| limits::stop(reason));
    training_data.examples.extend(premise_data.examples);
    training_data.candidates = premise_data.candidates;
    training_data.network_examples = premise_data.network_examples;
    training_data.names = premise_data.names;
    training_data
}
