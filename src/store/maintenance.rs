//! Operations on all the tables: merging two stores, and deleting problems.

use super::columns::ProofId;
use super::database::Database;
use super::error::{StoreError, StoreErrorKind};
use super::training_data::{
    StoredProof, delete_proofs, insert_derivation_only, insert_proof, scan_proofs,
};
use super::{attempts, reranker_data, trials};
use rusqlite::Connection;

/// A merge commits after this many proofs, so that it does not block other writers for long.
const MERGE_BATCH_SIZE: usize = 256;

/// Copies the proofs of `source` that `target` does not have, and returns their count.
pub(super) fn copy_proofs(source: &Database, target: &mut Database) -> Result<usize, StoreError> {
    let mut copied_count = 0;
    let mut last_id = ProofId::BEFORE_FIRST;
    loop {
        let mut batch: Vec<StoredProof> = Vec::new();
        source.read(|connection| {
            scan_proofs(connection, last_id, |proof| {
                batch.push(proof);
                batch.len() < MERGE_BATCH_SIZE
            })
        })?;
        let Some(last_proof) = batch.last() else {
            return Ok(copied_count);
        };
        last_id = last_proof.id;
        target.write(|connection| {
            for proof in &batch {
                let data = &proof.training_data;
                match insert_proof(connection, &proof.problem, data)? {
                    Some(_) => copied_count += usize::from(!data.is_derivation_only),
                    None => insert_derivation_only(connection, &proof.problem, data)?,
                }
            }
            Ok(())
        })?;
    }
}

/// Copies the trials of `source` that `target` does not have.
pub(super) fn copy_trials(source: &Database, target: &mut Database) -> Result<(), StoreError> {
    let rows = source.read(trials::read_all_trials)?;
    target.write(|connection| {
        for row in &rows {
            trials::insert_trial(connection, row.settings, &row.problem, row.trial)?;
        }
        Ok(())
    })
}

pub(super) fn has_proofs_or_trials(connection: &Connection) -> Result<bool, StoreErrorKind> {
    let query = "SELECT 1 FROM proofs UNION ALL SELECT 1 FROM trials";
    Ok(connection.prepare(query)?.exists([])?)
}

/// Deletes the proofs, attempts and trials of `problems`, and returns the count of deleted proofs.
/// If one of `problems` has none of these, it deletes nothing and returns that problem.
pub(super) fn delete_problems<'a>(
    connection: &Connection,
    problems: &'a [String],
) -> Result<Result<usize, &'a str>, StoreErrorKind> {
    let mut find_problem = connection.prepare(
        "SELECT 1 FROM proofs WHERE problem = ?1
         UNION ALL SELECT 1 FROM attempts WHERE problem = ?1
         UNION ALL SELECT 1 FROM trials WHERE problem = ?1",
    )?;
    for problem in problems {
        if !find_problem.exists([problem])? {
            return Ok(Err(problem));
        }
    }
    let mut proof_count = 0;
    for problem in problems {
        proof_count += delete_proofs(connection, problem)?;
        attempts::delete_attempts(connection, problem)?;
        trials::delete_trials(connection, problem)?;
    }
    if proof_count > 0 {
        reranker_data::delete_trees(connection)?;
    }
    Ok(Ok(proof_count))
}
