//! The tables `passes` and `attempts`, from which an interrupted pass resumes.

use super::columns::{ProofId, decode_words, encode_hash, encode_words, read_hash, read_u64};
use super::error::StoreErrorKind;
use crate::logic::ContentHash;
use crate::tptp::Status;
use ahash::{HashMap, HashSet};
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};

/// The result of one attempt on one problem. Its serialized fields are the columns of a results
/// file, in order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    /// The problem's path, as it is written in the list.
    pub problem: String,
    pub status: Status,
    pub cpu_seconds: f64,
    /// The round of the pass, counted from 0.
    #[serde(default)]
    pub round: u32,
    /// Whether the store already had a proof of the conjecture from premises of the problem.
    #[serde(default)]
    pub remembered: bool,
    /// The mode that reached the verdict, if any did.
    #[serde(default)]
    pub mode: String,
    #[serde(default)]
    pub inferences: u64,
    /// The part of the time that was spent in searches.
    #[serde(default)]
    pub search_seconds: f64,
    /// The engine that reached the verdict, if any did.
    #[serde(default)]
    pub engine: String,
    /// Whether the conjecture is itself among the axioms.
    #[serde(default)]
    pub leaked: bool,
    /// The hash of the problem's content, or 0 if that is unknown. Results files do not have it.
    #[serde(skip)]
    pub content_hash: ContentHash,
    /// The CPU time of the whole process since the previous attempt ended, which includes learning.
    /// Results files do not have it.
    #[serde(skip)]
    pub charged_seconds: f64,
    /// A sample of the goal's features, by which similar problems are found. Results files do not
    /// have it.
    #[serde(skip)]
    pub goal_sketch: Vec<u32>,
}

/// Returns the last of the `attempts` on each problem, with the times and the inferences of all of
/// them. The problems are in the order of their first attempts.
pub fn merge_attempts(attempts: Vec<Attempt>) -> Vec<Attempt> {
    let mut merged: Vec<Attempt> = Vec::new();
    let mut indices: HashMap<String, usize> = HashMap::default();
    for attempt in attempts {
        let Some(&index) = indices.get(&attempt.problem) else {
            indices.insert(attempt.problem.clone(), merged.len());
            merged.push(attempt);
            continue;
        };
        let earlier = &merged[index];
        merged[index] = Attempt {
            cpu_seconds: add_seconds(earlier.cpu_seconds, attempt.cpu_seconds),
            search_seconds: add_seconds(earlier.search_seconds, attempt.search_seconds),
            charged_seconds: add_seconds(earlier.charged_seconds, attempt.charged_seconds),
            inferences: earlier.inferences.saturating_add(attempt.inferences),
            ..attempt
        };
    }
    merged
}

/// Returns the sum rounded to microseconds, so that a results file has no further digits.
fn add_seconds(first: f64, second: f64) -> f64 {
    ((first + second) * 1e6).round() / 1e6
}

/// The `id` of a row of `passes`.
#[derive(Clone, Copy, Debug)]
pub struct PassId(i64);

impl PassId {
    /// The id of no pass.
    pub(super) const NONE: Self = Self(0);
}

pub(super) fn insert_pass(
    connection: &Connection,
    settings: ContentHash,
) -> Result<PassId, StoreErrorKind> {
    connection.execute(
        "INSERT INTO passes (settings, finished) VALUES (?, FALSE)",
        [encode_hash(settings)],
    )?;
    Ok(PassId(connection.last_insert_rowid()))
}

/// Returns the unfinished pass with `settings`, and its attempts in ascending order of round.
pub(super) fn find_unfinished_pass(
    connection: &Connection,
    settings: ContentHash,
) -> Result<Option<(PassId, Vec<Attempt>)>, StoreErrorKind> {
    let query = "SELECT id FROM passes WHERE settings = ? AND NOT finished";
    let result = connection.query_row(query, [encode_hash(settings)], |row| row.get(0));
    let Some(id) = result.optional()? else {
        return Ok(None);
    };
    let attempts = connection
        .prepare("SELECT * FROM attempts WHERE pass = ? ORDER BY round, rowid")?
        .query_and_then([id], read_attempt)?
        .collect::<Result<_, _>>()?;
    Ok(Some((PassId(id), attempts)))
}

pub(super) fn finish_pass(connection: &Connection, pass: PassId) -> Result<(), StoreErrorKind> {
    connection.execute("UPDATE passes SET finished = TRUE WHERE id = ?", [pass.0])?;
    Ok(())
}

/// Records `attempt`, with the id of the `proof` that it added to the store, if any.
pub(super) fn insert_attempt(
    connection: &Connection,
    pass: PassId,
    attempt: &Attempt,
    proof: Option<ProofId>,
) -> Result<(), StoreErrorKind> {
    let query =
        "INSERT OR REPLACE INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    connection.prepare_cached(query)?.execute(params![
        pass.0,
        attempt.problem,
        attempt.status.to_string(),
        attempt.cpu_seconds,
        attempt.round,
        attempt.remembered,
        attempt.mode,
        attempt.inferences.cast_signed(),
        attempt.search_seconds,
        attempt.engine,
        proof,
        encode_hash(attempt.content_hash),
        attempt.leaked,
        attempt.charged_seconds,
        encode_words(attempt.goal_sketch.iter().copied()),
    ])?;
    Ok(())
}

/// Returns the proof that the recorded `attempt` added to the store, if any.
pub(super) fn find_proof_of_attempt(
    connection: &Connection,
    pass: PassId,
    attempt: &Attempt,
) -> Result<Option<ProofId>, StoreErrorKind> {
    let query = "SELECT proof FROM attempts WHERE pass = ? AND round = ? AND problem = ?";
    let key = (pass.0, attempt.round, &attempt.problem);
    Ok(connection.query_row(query, key, |row| row.get(0))?)
}

/// Returns the proofs that `round` of `pass` added to the store.
pub(super) fn find_proofs_of_round(
    connection: &Connection,
    pass: PassId,
    round: u32,
) -> Result<HashSet<ProofId>, StoreErrorKind> {
    let proofs = connection
        .prepare("SELECT proof FROM attempts WHERE pass = ? AND round = ? AND proof NOT NULL")?
        .query_map((pass.0, round), |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    Ok(proofs)
}

pub(super) fn delete_attempts(
    connection: &Connection,
    problem: &str,
) -> Result<(), StoreErrorKind> {
    connection.execute("DELETE FROM attempts WHERE problem = ?", [problem])?;
    Ok(())
}

fn read_attempt(row: &Row) -> Result<Attempt, StoreErrorKind> {
    let problem: String = row.get("problem")?;
    let status_name: String = row.get("status")?;
    let Ok(status) = status_name.parse() else {
        return Err(StoreErrorKind::Corrupt(format!(
            "the attempt on `{problem}` has the unknown status `{status_name}`"
        )));
    };
    Ok(Attempt {
        problem,
        status,
        cpu_seconds: row.get("cpu_seconds")?,
        round: row.get("round")?,
        remembered: row.get("remembered")?,
        mode: row.get("mode")?,
        inferences: read_u64(row, "inferences")?,
        search_seconds: row.get("search_seconds")?,
        engine: row.get("engine")?,
        leaked: row.get("leaked")?,
        content_hash: read_hash(row, "content_hash")?,
        charged_seconds: row.get("charged_seconds")?,
        goal_sketch: decode_words(&row.get::<_, Vec<u8>>("goal_sketch")?).unwrap_or_default(),
    })
}
