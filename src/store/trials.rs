//! The table `trials`, which caches the results of the tuners' runs.

use super::columns::{encode_hash, read_hash, read_u64};
use super::error::StoreErrorKind;
use crate::logic::ContentHash;
use rusqlite::{Connection, OptionalExtension, Row, params};

/// The result of one strategy on one problem.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    /// Whether the strategy reached a verdict.
    pub is_solved: bool,
    pub ticks: u64,
    pub cpu_seconds: f64,
}

/// A trial with its primary key.
pub(super) struct TrialRow {
    pub settings: ContentHash,
    pub problem: String,
    pub trial: Trial,
}

pub(super) fn find_trial(
    connection: &Connection,
    settings: ContentHash,
    problem: &str,
) -> Result<Option<Trial>, StoreErrorKind> {
    let trial = connection
        .prepare_cached("SELECT * FROM trials WHERE settings = ? AND problem = ?")?
        .query_row((encode_hash(settings), problem), read_trial)
        .optional()?;
    Ok(trial)
}

/// Inserts `trial`, unless there is one with the same `settings` and `problem`.
pub(super) fn insert_trial(
    connection: &Connection,
    settings: ContentHash,
    problem: &str,
    trial: Trial,
) -> Result<(), StoreErrorKind> {
    let query = "INSERT OR IGNORE INTO trials VALUES (?, ?, ?, ?, ?)";
    connection.prepare_cached(query)?.execute(params![
        encode_hash(settings),
        problem,
        trial.is_solved,
        trial.ticks.cast_signed(),
        trial.cpu_seconds,
    ])?;
    Ok(())
}

pub(super) fn read_all_trials(connection: &Connection) -> Result<Vec<TrialRow>, StoreErrorKind> {
    let mut statement = connection.prepare("SELECT * FROM trials")?;
    let rows = statement.query_map([], |row| {
        Ok(TrialRow {
            settings: read_hash(row, "settings")?,
            problem: row.get("problem")?,
            trial: read_trial(row)?,
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub(super) fn delete_trials(connection: &Connection, problem: &str) -> Result<(), StoreErrorKind> {
    connection.execute("DELETE FROM trials WHERE problem = ?", [problem])?;
    Ok(())
}

fn read_trial(row: &Row) -> rusqlite::Result<Trial> {
    Ok(Trial {
        is_solved: row.get("solved")?,
        ticks: read_u64(row, "ticks")?,
        cpu_seconds: row.get("cpu_seconds")?,
    })
}
