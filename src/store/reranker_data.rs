//! The tables `rankings` and `models`: the premise reranker's training rows, and its latest trees.

use super::columns::{ProofId, decode_floats, encode_floats, read_blob};
use super::error::StoreErrorKind;
use crate::guidance::{
    CANDIDATE_FEATURE_COUNT, Candidate, Reranker, TRAINING_WINDOW, TrainedTrees,
};
use ahash::HashSet;
use rusqlite::{Connection, Row};
use std::sync::Arc;

/// A candidate is stored as its label (1 if it was used), its weight and its features.
const FLOATS_PER_CANDIDATE: usize = 2 + CANDIDATE_FEATURE_COUNT;

pub(super) fn insert_candidates(
    connection: &Connection,
    proof: ProofId,
    candidates: &[Candidate],
) -> Result<(), StoreErrorKind> {
    if candidates.is_empty() {
        return Ok(());
    }
    let mut floats = Vec::with_capacity(candidates.len() * FLOATS_PER_CANDIDATE);
    for candidate in candidates {
        floats.push(f32::from(candidate.is_used));
        floats.push(candidate.weight);
        floats.extend(candidate.features);
    }
    connection
        .prepare_cached("INSERT INTO rankings VALUES (?, ?)")?
        .execute((proof, encode_floats(&floats)))?;
    Ok(())
}

pub(super) fn read_candidates(
    connection: &Connection,
    proof: ProofId,
) -> Result<Vec<Candidate>, StoreErrorKind> {
    let mut statement =
        connection.prepare_cached("SELECT candidates FROM rankings WHERE proof = ?")?;
    let mut rows = statement.query([proof])?;
    match rows.next()? {
        Some(row) => read_blob(row, "candidates", proof, decode_candidates),
        None => Ok(Vec::new()),
    }
}

/// Returns a reranker with the stored trees, and with the candidates of the latest proofs that are
/// not in `excluded_proofs`.
pub(super) fn load_reranker(
    connection: &Connection,
    excluded_proofs: &HashSet<ProofId>,
) -> Result<Reranker, StoreErrorKind> {
    let mut proofs: Vec<ProofId> = connection
        .prepare("SELECT proof FROM rankings ORDER BY proof")?
        .query_map([], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    proofs.retain(|proof| !excluded_proofs.contains(proof));
    let skipped_count = proofs.len().saturating_sub(TRAINING_WINDOW);
    let mut reranker = Reranker::with_skipped_proofs(skipped_count);
    for &proof in &proofs[skipped_count..] {
        reranker.learn(&read_candidates(connection, proof)?);
    }
    reranker.set_trees(load_trees(connection)?);
    Ok(reranker)
}

/// Returns the stored trees. If they are missing or invalid it returns none, so that they are
/// trained again.
pub(super) fn load_trees(connection: &Connection) -> Result<TrainedTrees, StoreErrorKind> {
    let mut statement = connection.prepare("SELECT * FROM models WHERE name = 'reranker'")?;
    let mut rows = statement.query([])?;
    Ok(rows.next()?.and_then(parse_trees).unwrap_or_default())
}

pub(super) fn save_trees(
    connection: &Connection,
    trained: &TrainedTrees,
) -> Result<(), StoreErrorKind> {
    connection.execute(
        "INSERT OR REPLACE INTO models VALUES ('reranker', ?, ?)",
        (trained.proof_count as i64, trained.trees.to_string()),
    )?;
    Ok(())
}

pub(super) fn delete_trees(connection: &Connection) -> Result<(), StoreErrorKind> {
    connection.execute("DELETE FROM models", [])?;
    Ok(())
}

fn parse_trees(row: &Row) -> Option<TrainedTrees> {
    let text: String = row.get("content").ok()?;
    let proof_count: u32 = row.get("proofs").ok()?;
    Some(TrainedTrees {
        trees: Arc::new(text.parse().ok()?),
        proof_count: proof_count as usize,
    })
}

fn decode_candidates(blob: &[u8]) -> Option<Vec<Candidate>> {
    let floats = decode_floats(blob)?;
    let (rows, []) = floats.as_chunks::<FLOATS_PER_CANDIDATE>() else {
        return None;
    };
    let mut candidates = Vec::with_capacity(rows.len());
    for &[label, weight, features @ ..] in rows {
        candidates.push(Candidate {
            features,
            is_used: label > 0.0,
            weight,
        });
    }
    Some(candidates)
}
