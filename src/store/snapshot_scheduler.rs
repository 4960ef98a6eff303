//! Rewrites the snapshot on a background thread while a long-running process adds proofs.
//!
//! This bounds the number of proofs in memory, and no attempt or request waits for it.

use super::database::{Access, Database, JournalMode};
use super::files::contains_database;
use super::snapshot_cache::{ModelState, Verification};
use std::path::Path;
use std::thread::{Builder, JoinHandle};

/// A long-running process rewrites the snapshot after this many new proofs.
pub(super) const SNAPSHOT_INTERVAL: usize = 1024;

#[derive(Default)]
pub(super) struct SnapshotScheduler {
    /// The number of proofs that were added since the last thread started.
    new_proof_count: usize,
    /// The number of consecutive failures, as on a full disk. Each doubles the interval.
    failure_count: u32,
    thread: Option<JoinHandle<Option<ModelState>>>,
}

impl SnapshotScheduler {
    /// Counts a new proof in `database`, and starts a rewrite if one is due. If a rewrite has
    /// succeeded since the last call, it returns the state in the new snapshot.
    pub fn record_proof(&mut self, database: &Database) -> Option<ModelState> {
        self.new_proof_count += 1;
        if let Some(thread) = self.thread.take_if(|thread| thread.is_finished()) {
            let state = thread.join().unwrap_or_default();
            match state {
                Some(_) => self.failure_count = 0,
                None => self.failure_count += 1,
            }
            return state;
        }
        let is_due = self.new_proof_count >> self.failure_count >= SNAPSHOT_INTERVAL;
        if is_due && self.thread.is_none() && database.access() == Access::ReadWrite {
            let directory = database.directory().to_owned();
            let thread = Builder::new().spawn(move || rewrite_snapshot(&directory));
            self.thread = thread.ok();
            self.new_proof_count = 0;
        }
        None
    }
}

/// Joins the thread, since its open connection would prevent the final checkpoint of the WAL.
impl Drop for SnapshotScheduler {
    fn drop(&mut self) {
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}

/// Returns the state in the new snapshot, or `None` if it could not be written.
fn rewrite_snapshot(directory: &Path) -> Option<ModelState> {
    if !contains_database(directory) {
        return None;
    }
    let database = Database::open(directory, JournalMode::Default).ok()?;
    let mut state = ModelState::load(&database, Verification::Eager);
    state.update(&database, 1, None).ok()?;
    (!state.has_pending_proofs()).then_some(state)
}
