//! Loads a store's model, with the snapshot `model.bin` as a cache of its older proofs.
//!
//! A snapshot records the id of its last proof, and a fingerprint of the program and of the proofs
//! up to that id. It is used only if the database gives the same fingerprint. Later proofs are
//! learned in memory, until there are enough of them to write a new snapshot.

use super::columns::ProofId;
use super::database::{Access, Database};
use super::error::StoreError;
use super::files::{PARTIAL_SNAPSHOT_FILE, SNAPSHOT_FILE};
use super::training_data::{hash_digests, scan_proofs};
use crate::guidance::snapshot::{
    OnCorruption, SNAPSHOT_VERSION, SnapshotCodec, SnapshotReader, SnapshotWriter,
};
use crate::guidance::{ClauseScorer, Model, NetworkKind, PremiseNetwork};
use crate::logic::ContentHash;
use ahash::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::Path;
use std::time::Instant;
use xxhash_rust::xxh3::xxh3_64;

const WRITE_BUFFER_BYTES: usize = 1 << 20;

/// When the pages of a snapshot are compared with their checksums.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verification {
    /// The whole file is verified when it is opened.
    Eager,
    /// Each page is verified when it is read. A corrupt page reads as empty.
    Lazy,
}

/// A model, and which of the store's proofs it has learned.
pub(super) struct ModelState {
    model: Model,
    last_proof: ProofId,
    fingerprint: ContentHash,
    /// The number of learned proofs that are not in the snapshot.
    pending_proof_count: usize,
}

impl ModelState {
    /// Returns the state in the snapshot of `database`. If that is missing, corrupt or stale, it
    /// returns the state before the first proof.
    pub fn load(database: &Database, verification: Verification) -> Self {
        Self::read_snapshot(database, verification).unwrap_or_else(Self::empty)
    }

    pub fn into_model(self) -> Model {
        self.model
    }

    pub fn has_pending_proofs(&self) -> bool {
        self.pending_proof_count > 0
    }

    /// Learns the proofs after `last_proof`, and writes a snapshot if at least `snapshot_threshold`
    /// are then pending. Once that many are pending, it stops learning at `deadline`.
    pub fn update(
        &mut self,
        database: &Database,
        snapshot_threshold: usize,
        deadline: Option<Instant>,
    ) -> Result<(), StoreError> {
        database.read(|connection| {
            scan_proofs(connection, self.last_proof, |proof| {
                self.model.learn(&proof.training_data);
                self.last_proof = proof.id;
                // The fingerprint is not read from the database, where another process may delete
                // a proof after this one has learned it.
                self.fingerprint = self.fingerprint.combine(proof.digest);
                self.pending_proof_count += 1;
                self.pending_proof_count < snapshot_threshold
                    || deadline.is_none_or(|deadline| Instant::now() < deadline)
            })
        })?;
        // A failure to write, as on a full disk, is no error: it only costs time and memory.
        if self.pending_proof_count >= snapshot_threshold
            && database.access() == Access::ReadWrite
            && self.write_snapshot(database.directory()).is_ok()
            && let Some(state) = Self::read_snapshot(database, Verification::Lazy)
            && state.last_proof >= self.last_proof
        {
            *self = state;
        }
        Ok(())
    }

    fn empty() -> Self {
        Self {
            model: Model::default(),
            last_proof: ProofId::BEFORE_FIRST,
            fingerprint: compute_program_fingerprint(),
            pending_proof_count: 0,
        }
    }

    fn read_snapshot(database: &Database, verification: Verification) -> Option<Self> {
        let on_corruption = match database.access() {
            Access::InMemory => return None,
            Access::ReadWrite => OnCorruption::DeleteFile,
            Access::ReadOnly | Access::Immutable => OnCorruption::KeepFile,
        };
        let path = database.directory().join(SNAPSHOT_FILE);
        let mut reader = SnapshotReader::open(&path, on_corruption)?;
        let (last_proof, fingerprint) = reader.read_value()?;
        let expected_fingerprint = database
            .read(|connection| hash_digests(connection, compute_program_fingerprint(), last_proof))
            .ok()?;
        if fingerprint != expected_fingerprint {
            return None;
        }
        if verification == Verification::Eager && !reader.verify_checksum() {
            return None;
        }
        Some(Self {
            model: Model::read(&mut reader)?,
            last_proof,
            fingerprint,
            pending_proof_count: 0,
        })
    }

    /// Replaces the snapshot in `directory` atomically.
    fn write_snapshot(&self, directory: &Path) -> io::Result<()> {
        // All processes use the same temporary name, so that killed ones do not accumulate files.
        // If two of them race, the checksums reject the result.
        let partial_path = directory.join(PARTIAL_SNAPSHOT_FILE);
        fs::remove_file(&partial_path).ok();
        let file = File::create_new(&partial_path)?;
        let result = self
            .serialize(file)
            .and_then(|()| fs::rename(&partial_path, directory.join(SNAPSHOT_FILE)));
        if result.is_err() {
            fs::remove_file(&partial_path).ok();
        }
        result
    }

    fn serialize(&self, file: File) -> io::Result<()> {
        let mut output = BufWriter::with_capacity(WRITE_BUFFER_BYTES, file);
        let mut writer = SnapshotWriter::new(&mut output);
        writer.write_value(&(self.last_proof, self.fingerprint))?;
        self.model.write(&mut writer)?;
        writer.finish()
    }
}

/// Returns the model of all the proofs in `database` but `excluded_proofs`. Writes no snapshot.
pub(super) fn load_model_excluding(
    database: &Database,
    excluded_proofs: &HashSet<ProofId>,
) -> Result<Model, StoreError> {
    let mut state = ModelState::load(database, Verification::Eager);
    if excluded_proofs.iter().any(|&id| id <= state.last_proof) {
        state = ModelState::empty();
    }
    database.read(|connection| {
        scan_proofs(connection, state.last_proof, |proof| {
            if !excluded_proofs.contains(&proof.id) {
                state.model.learn(&proof.training_data);
            }
            true
        })
    })?;
    Ok(state.model)
}

/// Deletes the snapshot of `database`, if there is one and the store is writable.
pub(super) fn delete_snapshot(database: &Database) {
    if database.access() == Access::ReadWrite {
        fs::remove_file(database.directory().join(SNAPSHOT_FILE)).ok();
    }
}

/// Returns a hash of all that a snapshot depends on, other than the proofs.
fn compute_program_fingerprint() -> ContentHash {
    let mut fingerprint = ContentHash::from_text(env!("CARGO_PKG_VERSION"))
        .combine(ContentHash::from_text(ClauseScorer::BUILT_IN_TEXT))
        .combine(ContentHash::from_text(PremiseNetwork::BUILT_IN_TEXT))
        .combine_number(SNAPSHOT_VERSION);
    for kind in NetworkKind::ALL {
        fingerprint = fingerprint.combine_number(xxh3_64(kind.built_in_bytes()));
    }
    fingerprint
}
