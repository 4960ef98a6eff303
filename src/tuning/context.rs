//! The state that all tuners share: the problems, the prover, the store, the budget and the
//! workers.

use super::Rng;
use super::budget::TimeBudget;
use super::error::TuningError;
use super::workers::{Observer, WorkerPool};
use crate::corpus::ProblemList;
use crate::engines::common::problem_features::ProblemFeatures;
use crate::limits::Limits;
use crate::logic::ContentHash;
use crate::portfolio::{ProofFormat, Prover, Strategy};
use crate::store::{ShardRole, Store, StoreError};
use parking_lot::Mutex;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

/// The name under which shards keep their trials in the store's directory.
pub const TRIAL_SHARDS_NAME: &str = "trials";
/// The time that an attempt with a tick limit gets for reading its problem and for delays on a busy
/// machine. An attempt that the clock stops is not reproducible, so this is generous.
pub const TIMEOUT_MARGIN: Duration = Duration::from_secs(3);
/// One problem in this many is held out for the report.
const HELD_OUT_DIVISOR: usize = 8;
/// Measuring a problem's features may take this multiple of a trial's time and margin. Processes
/// that disagreed on the measurable problems would request different trials.
const FEATURE_TIMEOUT_FACTOR: u32 = 10;

#[derive(Clone, Debug)]
pub struct TuningSettings {
    /// The time limit of each trial.
    pub trial_time: Duration,
    /// The time limit of the whole tuner.
    pub budget: Duration,
    pub job_count: usize,
    pub seed: u64,
    /// The memory limit of the process, in bytes.
    pub memory_limit: Option<usize>,
    /// The program that an engine with a subprocess runs.
    pub external_prover: Option<PathBuf>,
    pub shard_role: ShardRole,
    pub store_directory: PathBuf,
}

/// The strategy that a tuner produced, and a table of its results on the held-out problems.
pub struct TuningResult {
    pub strategy: Strategy,
    pub report: String,
}

/// The index of a problem in the list that is being tuned on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProblemId(usize);

/// A problem whose features have been measured.
pub struct MeasuredProblem {
    pub id: ProblemId,
    pub features: ProblemFeatures,
}

/// The resources of one run of a tuner.
pub struct TuningContext {
    list: ProblemList,
    settings: TuningSettings,
    /// For each problem, the hash of its text and of the text of the files that it includes.
    content_hashes: Vec<ContentHash>,
    /// The hash of the provers' versions and of the seed.
    prover_hash: ContentHash,
    training_problems: Vec<ProblemId>,
    held_out_problems: Vec<ProblemId>,
    prover: Prover,
    store: Mutex<Store>,
    budget: TimeBudget,
    workers: WorkerPool,
}

impl TuningContext {
    /// Splits `list` into training and held-out problems. `store` is the open store in
    /// `settings.store_directory`. A merge first moves the shards' trials into it.
    pub fn new(
        list: ProblemList,
        mut store: Store,
        settings: TuningSettings,
        observer: Observer,
    ) -> Result<Self, TuningError> {
        if settings.shard_role == ShardRole::Merge {
            merge_shard_trials(&mut store)?;
        }
        let problem_count = list.problems.len();
        let mut training_problems: Vec<_> = (0..problem_count).map(ProblemId).collect();
        training_problems.shuffle(&mut Rng::seed_from_u64(settings.seed));
        let training_count = problem_count - problem_count / HELD_OUT_DIVISOR;
        let mut held_out_problems = training_problems.split_off(training_count);
        training_problems.sort_unstable();
        held_out_problems.sort_unstable();
        let prover = Prover {
            reader: list.create_reader(),
            seed: settings.seed,
            concurrent_attempt_count: settings.job_count,
            eprover: settings.external_prover.clone(),
            format: ProofFormat::None,
            ..Prover::default()
        };
        Ok(Self {
            content_hashes: list.compute_content_hashes(),
            prover_hash: hash_prover(&settings)?,
            training_problems,
            held_out_problems,
            prover,
            store: Mutex::new(store),
            budget: TimeBudget::new(settings.budget, settings.shard_role != ShardRole::Unsharded),
            workers: WorkerPool::new(settings.job_count, observer),
            list,
            settings,
        })
    }

    pub(super) fn settings(&self) -> &TuningSettings {
        &self.settings
    }

    /// Returns the problems that a tuner may learn from, in the order of the list.
    pub(super) fn training_problems(&self) -> &[ProblemId] {
        &self.training_problems
    }

    /// Returns the problems that only the report uses, in the order of the list.
    pub(super) fn held_out_problems(&self) -> &[ProblemId] {
        &self.held_out_problems
    }

    pub(super) fn prover(&self) -> &Prover {
        &self.prover
    }

    pub(super) fn store(&self) -> &Mutex<Store> {
        &self.store
    }

    pub(super) fn budget(&self) -> &TimeBudget {
        &self.budget
    }

    pub(super) fn workers(&self) -> &WorkerPool {
        &self.workers
    }

    pub(super) fn get_problem_name(&self, problem: ProblemId) -> &str {
        &self.list.problems[problem.0]
    }

    pub(super) fn resolve_problem_path(&self, problem: ProblemId) -> PathBuf {
        self.list
            .base_directory
            .join(self.get_problem_name(problem))
    }

    /// Returns a hash of what an attempt on `problem` depends on, apart from its strategy, model
    /// and limits: the content of the problem and its includes, the provers' versions and the seed.
    pub(super) fn hash_attempt_inputs(&self, problem: ProblemId) -> ContentHash {
        self.prover_hash.combine(self.content_hashes[problem.0])
    }

    /// Returns a list that has only `problems`.
    pub(super) fn create_sublist(&self, problems: &[ProblemId]) -> ProblemList {
        let names = problems.iter().map(|&id| self.get_problem_name(id));
        ProblemList {
            base_directory: self.list.base_directory.clone(),
            problems: names.map(str::to_owned).collect(),
        }
    }

    /// Returns a generator that is independent of the one that chose the held-out problems.
    pub(super) fn create_rng(&self) -> Rng {
        Rng::seed_from_u64(!self.settings.seed)
    }

    pub(super) fn create_limits(&self, timeout: Duration) -> Limits {
        Limits {
            memory: self.settings.memory_limit,
            ..Limits::lasting(timeout)
        }
    }

    /// Measures the features of the training problems. A problem that cannot be read or measured is
    /// omitted, with a message.
    pub(super) fn measure_training_problems(&self) -> Result<Vec<MeasuredProblem>, TuningError> {
        let problems =
            self.workers
                .map_in_parallel("measuring problems", &self.training_problems, |&id| {
                    Ok(self.measure_problem(id))
                })?;
        Ok(problems.into_iter().flatten().collect())
    }

    fn measure_problem(&self, id: ProblemId) -> Option<MeasuredProblem> {
        let timeout = FEATURE_TIMEOUT_FACTOR * (self.settings.trial_time + TIMEOUT_MARGIN);
        let limits = self.create_limits(timeout);
        let path = self.resolve_problem_path(id);
        let message = match self.prover.measure_features(&path, &limits) {
            Ok(Ok(features)) => return Some(MeasuredProblem { id, features }),
            Ok(Err(error)) => error.to_string(),
            Err(reason) => format!("measuring its features was stopped: {reason}"),
        };
        let name = self.get_problem_name(id);
        self.workers
            .emit_message(&format!("{name} is omitted: {message}"));
        None
    }
}

/// Moves the trials of all shards into `store`.
fn merge_shard_trials(store: &mut Store) -> Result<(), StoreError> {
    for shard_directory in store.list_shard_stores(TRIAL_SHARDS_NAME) {
        store.copy_trials(&Store::open_shard_store(&shard_directory)?)?;
    }
    store.delete_shard_stores(TRIAL_SHARDS_NAME)
}

fn hash_prover(settings: &TuningSettings) -> Result<ContentHash, TuningError> {
    let mut hash = ContentHash::from_text(env!("CARGO_PKG_VERSION")).combine_number(settings.seed);
    if let Some(program) = &settings.external_prover {
        hash = hash.combine(ContentHash::from_text(&query_version(program)?));
    }
    Ok(hash)
}

/// Returns the output of `program --version`.
fn query_version(program: &Path) -> Result<String, TuningError> {
    match Command::new(program).arg("--version").output() {
        Ok(output) => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        Err(error) => Err(TuningError::InvalidInput(format!(
            "cannot run `{} --version`: {error}",
            program.display()
        ))),
    }
}
