//! The table `derivations`: the checked steps of each proof, and the lemmas of failed searches.

use super::columns::{ProofId, encode_hash, read_blob, read_hash};
use super::error::StoreErrorKind;
use crate::lemmas::DerivationRecord;
use crate::logic::ContentHash;
use rusqlite::{Connection, Row};

pub(super) fn insert_derivation(
    connection: &Connection,
    proof: ProofId,
    record: Option<&DerivationRecord>,
) -> Result<(), StoreErrorKind> {
    if let Some(record) = record {
        connection
            .prepare_cached("INSERT INTO derivations VALUES (?, ?, ?)")?
            .execute((
                proof,
                encode_hash(record.compute_digest()),
                record.as_bytes(),
            ))?;
    }
    Ok(())
}

pub(super) fn has_derivation(
    connection: &Connection,
    digest: ContentHash,
) -> Result<bool, StoreErrorKind> {
    let mut statement = connection.prepare_cached("SELECT 1 FROM derivations WHERE digest = ?")?;
    Ok(statement.exists([encode_hash(digest)])?)
}

/// Returns the derivation of `proof`. Its row is corrupt unless the content has the digest.
pub(super) fn read_derivation(
    connection: &Connection,
    proof: ProofId,
) -> Result<Option<DerivationRecord>, StoreErrorKind> {
    let mut statement = connection.prepare_cached("SELECT * FROM derivations WHERE proof = ?")?;
    let read_row = |row: &Row| {
        let digest = read_hash(row, "digest")?;
        read_blob(row, "content", proof, |blob| {
            Some(DerivationRecord::from_bytes(blob))
                .filter(|record| record.compute_digest() == digest)
        })
    };
    statement
        .query_and_then([proof], read_row)?
        .next()
        .transpose()
}
