//! Training data and results on disk, in one SQLite database (`docs/store.md`).
//!
//! A proof's training data and its attempt are committed in one transaction, before the proof is
//! reported. Several processes on one host may write at the same time.
//!
//! [`Store`] is the interface. It delegates to these modules.
//!
//! | Modules | Responsibility |
//! |---|---|
//! | `files`, `database`, `schema`, `columns` | The files, the connection, the formats |
//! | `training_data`, `clause_examples`, `reranker_data`, `network_examples`, `derivations` | The proofs |
//! | `attempts`, `trials` | The results of passes and of tuners |
//! | `snapshot_cache`, `snapshot_scheduler` | The model that is derived from the proofs |
//! | `library_cache` | The files of parsed and indexed libraries |
//! | `maintenance`, `shards` | Merging, deleting, and jobs on several hosts |

mod attempts;
mod clause_examples;
mod columns;
mod database;
mod derivations;
mod error;
mod files;
mod library_cache;
mod maintenance;
mod network_examples;
mod reranker_data;
mod schema;
mod shards;
mod snapshot_cache;
mod snapshot_scheduler;
#[cfg(test)]
mod tests;
mod traces;
mod training_data;
mod trials;

pub use attempts::{Attempt, PassId, merge_attempts};
pub use error::StoreError;
pub use files::is_store_file;
pub use library_cache::LibraryCache;
pub use shards::{Shard, ShardRole};
pub use trials::Trial;

use crate::guidance::{Model, Reranker, TrainedTrees, TrainingData};
use crate::logic::ContentHash;
use ahash::HashSet;
use columns::ProofId;
use database::{Access, Database, JournalMode};
use error::StoreErrorKind;
use shards::ShardsDirectory;
use snapshot_cache::{ModelState, Verification};
use snapshot_scheduler::{SNAPSHOT_INTERVAL, SnapshotScheduler};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// [`Store::load_search_model`] rewrites the snapshot once this many proofs are not in it.
const SEARCH_SNAPSHOT_THRESHOLD: usize = 48;

/// The proofs that have been learned, and the results of passes and tuners.
pub struct Store {
    /// This is dropped before `database`, so that the last connection to close is that one.
    snapshot_scheduler: SnapshotScheduler,
    database: Database,
    was_created: bool,
}

/// Opening and deleting.
impl Store {
    /// Opens the store in `directory`, and creates it if it does not exist.
    ///
    /// If the process may not write to the store, it is opened [read-only](Self::is_read_only).
    pub fn open(directory: &Path) -> Result<Self, StoreError> {
        Self::open_with_journal(directory, JournalMode::Default)
    }

    /// Creates an empty store that is discarded when it is dropped.
    pub fn in_memory() -> Result<Self, StoreError> {
        Database::open_in_memory().map(Self::new)
    }

    /// Opens the store in `directory`, and fails if it does not exist.
    pub(crate) fn open_existing(directory: &Path) -> Result<Self, StoreError> {
        if !Self::exists(directory) {
            return Err(StoreError::new(directory, StoreErrorKind::NotFound));
        }
        Self::open(directory)
    }

    /// Opens the store in `directory` for a process with `role`. A shard only reads it, without
    /// locks. A merge switches it to a rollback journal, which is safe on a shared file system.
    pub fn open_for_role(directory: &Path, role: ShardRole) -> Result<Self, StoreError> {
        match role {
            ShardRole::Unsharded => Self::open(directory),
            ShardRole::Shard(_) => Database::open_immutable(directory).map(Self::new),
            ShardRole::Merge => Self::open_with_journal(directory, JournalMode::Rollback),
        }
    }

    /// Returns whether `directory` contains a store.
    pub(crate) fn exists(directory: &Path) -> bool {
        files::contains_database(directory)
    }

    /// Returns whether the store did not exist before it was opened.
    pub(crate) fn was_created(&self) -> bool {
        self.was_created
    }

    /// Returns whether the process has no permission to write to the store. Every method still
    /// works, but changes go to a temporary copy that is discarded when the store is dropped.
    pub fn is_read_only(&self) -> bool {
        self.database.access() == Access::ReadOnly
    }

    /// Returns the store's cache of libraries, unless the store is in memory.
    pub fn get_library_cache(&self) -> Option<LibraryCache> {
        let access = self.database.access();
        let directory = self.database.directory().join(files::LIBRARIES_DIRECTORY);
        (access != Access::InMemory)
            .then(|| LibraryCache::new(directory, access == Access::ReadWrite))
    }

    /// Deletes the store's files, and its directory if that is then empty. Does nothing unless the
    /// store is writable and on disk.
    pub(crate) fn delete(mut self) -> Result<(), StoreError> {
        if self.database.access() != Access::ReadWrite {
            return Ok(());
        }
        self.wait_for_snapshot_thread();
        snapshot_cache::delete_snapshot(&self.database);
        let directory = self.database.directory().to_owned();
        drop(self);
        fs::remove_file(directory.join(files::DATABASE_FILE))
            .map_err(|error| StoreError::new(&directory, error))?;
        fs::remove_dir(&directory).ok();
        Ok(())
    }

    fn open_with_journal(directory: &Path, journal_mode: JournalMode) -> Result<Self, StoreError> {
        let was_created = !Self::exists(directory);
        let mut store = Self::new(Database::open(directory, journal_mode)?);
        store.was_created = was_created;
        Ok(store)
    }

    fn new(database: Database) -> Self {
        Self {
            snapshot_scheduler: SnapshotScheduler::default(),
            database,
            was_created: false,
        }
    }
}

/// Proofs.
impl Store {
    /// Adds a proof of `problem`. Returns false if the store already has a proof of the same goal
    /// from the same premises.
    pub fn add_proof(&mut self, problem: &str, data: &TrainingData) -> Result<bool, StoreError> {
        let proof = self
            .database
            .write(|connection| training_data::insert_proof(connection, problem, data))?;
        Ok(proof.is_some())
    }

    /// Adds the derivation in `data` alone, unless the store has it.
    pub(crate) fn add_derivation(
        &mut self,
        problem: &str,
        data: &TrainingData,
    ) -> Result<(), StoreError> {
        self.database
            .write(|connection| training_data::insert_derivation_only(connection, problem, data))
    }

    /// Calls `visit` with the problem name and the training data of each proof, oldest first.
    pub(crate) fn for_each_proof(
        &self,
        mut visit: impl FnMut(&str, TrainingData),
    ) -> Result<(), StoreError> {
        self.scan_proofs(|problem, data| {
            visit(problem, data);
            true
        })
    }

    /// Calls `visit` with the problem name and the training data of each proof, oldest first, until
    /// it returns false.
    pub(crate) fn scan_proofs(
        &self,
        mut visit: impl FnMut(&str, TrainingData) -> bool,
    ) -> Result<(), StoreError> {
        self.database.read(|connection| {
            training_data::scan_proofs(connection, ProofId::BEFORE_FIRST, |proof| {
                visit(&proof.problem, proof.training_data)
            })
        })
    }

    pub(crate) fn has_proofs_or_trials(&self) -> Result<bool, StoreError> {
        self.database.read(maintenance::has_proofs_or_trials)
    }

    /// Adds the proofs and trials of `other` that this store does not have. Returns the count of
    /// new proofs.
    pub fn merge(&mut self, other: &Self) -> Result<usize, StoreError> {
        let proof_count = maintenance::copy_proofs(&other.database, &mut self.database)?;
        self.copy_trials(other)?;
        Ok(proof_count)
    }

    /// Deletes the proofs, attempts and trials of `problems`, and returns the count of deleted
    /// proofs. If one of `problems` is unknown, it deletes nothing and returns that problem.
    pub(crate) fn delete_problems<'a>(
        &mut self,
        problems: &'a [String],
    ) -> Result<Result<usize, &'a str>, StoreError> {
        let result = self
            .database
            .write(|connection| maintenance::delete_problems(connection, problems))?;
        if result.is_ok() {
            snapshot_cache::delete_snapshot(&self.database);
        }
        Ok(result)
    }
}

/// The model.
impl Store {
    /// Returns the model of all the proofs.
    pub fn load_model(&self) -> Result<Model, StoreError> {
        let mut state = ModelState::load(&self.database, Verification::Eager);
        state.update(&self.database, SNAPSHOT_INTERVAL, None)?;
        let mut model = state.into_model();
        model.premises.reranker = self.load_reranker(&HashSet::default())?;
        Ok(model)
    }

    /// Returns the model of all the proofs but those that `round` of `pass` added.
    pub(crate) fn load_model_before_round(
        &self,
        pass: PassId,
        round: u32,
    ) -> Result<Model, StoreError> {
        let excluded_proofs = self
            .database
            .read(|connection| attempts::find_proofs_of_round(connection, pass, round))?;
        if excluded_proofs.is_empty() {
            return self.load_model();
        }
        let mut model = snapshot_cache::load_model_excluding(&self.database, &excluded_proofs)?;
        model.premises.reranker = self.load_reranker(&excluded_proofs)?;
        Ok(model)
    }

    /// Returns a model that can guide searches but cannot train its reranker. It loads quickly,
    /// since the snapshot's pages are verified only as they are read.
    ///
    /// If many proofs are not in the snapshot, it learns them until `deadline` and writes a new
    /// snapshot, from which the next call continues.
    pub(crate) fn load_search_model(&self, deadline: Option<Instant>) -> Result<Model, StoreError> {
        let mut state = ModelState::load(&self.database, Verification::Lazy);
        state.update(&self.database, SEARCH_SNAPSHOT_THRESHOLD, deadline)?;
        let mut model = state.into_model();
        let trained = self.database.read(reranker_data::load_trees)?;
        model.premises.reranker.set_trees(trained);
        Ok(model)
    }

    /// Updates this store's `model` with the `data` of a proof that has just been added.
    ///
    /// After each rewrite of the snapshot, `model` is reloaded from it. That frees the proofs in
    /// memory, and adds those of other processes.
    pub(crate) fn update_model(&mut self, model: &mut Model, data: &TrainingData) {
        model.learn(data);
        let Some(mut state) = self.snapshot_scheduler.record_proof(&self.database) else {
            return;
        };
        // If the latest proofs cannot be read, `model` is still valid.
        if state.update(&self.database, usize::MAX, None).is_ok() {
            let mut old_model = std::mem::replace(model, state.into_model());
            model.premises.reranker = std::mem::take(&mut old_model.premises.reranker);
            // Deallocating the old model on this thread would delay a request.
            std::thread::Builder::new().spawn(|| drop(old_model)).ok();
        }
    }

    /// Counts a proof that has just been added, and starts a rewrite of the snapshot if one is due.
    /// A process that has not loaded the model calls this instead of [`Self::update_model`].
    pub(crate) fn schedule_snapshot(&mut self) {
        self.snapshot_scheduler.record_proof(&self.database);
    }

    /// Trains `reranker` if that is due, and saves the new trees.
    pub(crate) fn train_reranker(&mut self, reranker: &mut Reranker) -> Result<(), StoreError> {
        match reranker.train_if_due() {
            Some(trained) => self.save_trees(&trained),
            None => Ok(()),
        }
    }

    /// Saves the reranker's trees, so that the next process need not train them again.
    pub(crate) fn save_trees(&mut self, trained: &TrainedTrees) -> Result<(), StoreError> {
        self.database
            .write(|connection| reranker_data::save_trees(connection, trained))
    }

    /// Trains the reranker if that is due, and brings the snapshot up to date. Does nothing unless
    /// the results can be saved.
    pub(crate) fn checkpoint(&mut self) -> Result<(), StoreError> {
        if self.is_read_only() {
            return Ok(());
        }
        self.wait_for_snapshot_thread();
        let mut reranker = self.load_reranker(&HashSet::default())?;
        self.train_reranker(&mut reranker)?;
        ModelState::load(&self.database, Verification::Eager).update(&self.database, 1, None)
    }

    fn load_reranker(&self, excluded_proofs: &HashSet<ProofId>) -> Result<Reranker, StoreError> {
        self.database
            .read(|connection| reranker_data::load_reranker(connection, excluded_proofs))
    }

    fn wait_for_snapshot_thread(&mut self) {
        drop(std::mem::take(&mut self.snapshot_scheduler));
    }
}

/// Passes and trials. `settings` is a hash of all that determines their results.
impl Store {
    /// Returns the unfinished pass with `settings` and its attempts, or else starts a new pass.
    pub(crate) fn begin_pass(
        &mut self,
        settings: ContentHash,
    ) -> Result<(PassId, Vec<Attempt>), StoreError> {
        self.database.write(|connection| {
            match attempts::find_unfinished_pass(connection, settings)? {
                Some(unfinished_pass) => Ok(unfinished_pass),
                None => Ok((attempts::insert_pass(connection, settings)?, Vec::new())),
            }
        })
    }

    /// Returns the unfinished pass with `settings` and its attempts. If there is none, it returns
    /// an id that has no attempts and to which none may be added.
    pub(crate) fn find_pass(
        &self,
        settings: ContentHash,
    ) -> Result<(PassId, Vec<Attempt>), StoreError> {
        let unfinished_pass = self
            .database
            .read(|connection| attempts::find_unfinished_pass(connection, settings))?;
        Ok(unfinished_pass.unwrap_or((PassId::NONE, Vec::new())))
    }

    /// Marks `pass` as finished, so that the same settings start a new pass.
    pub fn finish_pass(&mut self, pass: PassId) -> Result<(), StoreError> {
        self.database
            .write(|connection| attempts::finish_pass(connection, pass))
    }

    /// Adds `attempt` and the `data` of its proof in one transaction. Returns whether that added a
    /// new proof.
    pub(crate) fn add_attempt(
        &mut self,
        pass: PassId,
        attempt: &Attempt,
        data: Option<&TrainingData>,
    ) -> Result<bool, StoreError> {
        self.database.write(|connection| {
            let proof = match data {
                Some(data) => training_data::insert_proof(connection, &attempt.problem, data)?,
                None => None,
            };
            attempts::insert_attempt(connection, pass, attempt, proof)?;
            Ok(proof.is_some())
        })
    }

    /// Returns the training data of the proof that the recorded `attempt` added, if any.
    pub(crate) fn find_training_data(
        &self,
        pass: PassId,
        attempt: &Attempt,
    ) -> Result<Option<TrainingData>, StoreError> {
        self.database.read(|connection| {
            let Some(id) = attempts::find_proof_of_attempt(connection, pass, attempt)? else {
                return Ok(None);
            };
            let proof = training_data::find_proof(connection, id)?;
            Ok(proof.map(|proof| proof.training_data))
        })
    }

    pub(crate) fn find_trial(
        &self,
        settings: ContentHash,
        problem: &str,
    ) -> Result<Option<Trial>, StoreError> {
        self.database
            .read(|connection| trials::find_trial(connection, settings, problem))
    }

    /// Adds `trial`, unless there is one with the same `settings` and `problem`.
    pub(crate) fn add_trial(
        &mut self,
        settings: ContentHash,
        problem: &str,
        trial: Trial,
    ) -> Result<(), StoreError> {
        self.database
            .write(|connection| trials::insert_trial(connection, settings, problem, trial))
    }

    /// Adds the trials of `other` that this store does not have.
    pub(crate) fn copy_trials(&mut self, other: &Self) -> Result<(), StoreError> {
        maintenance::copy_trials(&other.database, &mut self.database)
    }
}

/// Shard stores.
impl Store {
    /// Opens the shard store in `directory`, with a journal that is safe on a shared file system.
    pub(crate) fn open_shard_store(directory: &Path) -> Result<Self, StoreError> {
        Self::open_with_journal(directory, JournalMode::Rollback)
    }

    /// Opens or creates the store to which `shard` writes its part of the job `job_name`.
    pub(crate) fn open_shard(&self, job_name: &str, shard: Shard) -> Result<Self, StoreError> {
        Self::open_shard_store(&self.locate_shards(job_name).locate_store(shard))
    }

    /// Returns the directories of the shard stores of the job `job_name`.
    pub(crate) fn list_shard_stores(&self, job_name: &str) -> Vec<PathBuf> {
        self.locate_shards(job_name).list_stores()
    }

    pub(crate) fn delete_shard_stores(&self, job_name: &str) -> Result<(), StoreError> {
        self.locate_shards(job_name).delete()
    }

    fn locate_shards(&self, job_name: &str) -> ShardsDirectory {
        ShardsDirectory::new(self.database.directory(), job_name)
    }
}
