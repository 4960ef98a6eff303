//! The table `traces`: the examples of the selection networks.

use super::columns::{ProofId, read_blob};
use super::error::StoreErrorKind;
use crate::guidance::{NetworkKind, SelectionTrace};
use rusqlite::{Connection, Row};

pub(super) fn insert_trace(
    connection: &Connection,
    proof: ProofId,
    trace: Option<&(NetworkKind, SelectionTrace)>,
) -> Result<(), StoreErrorKind> {
    if let Some((kind, trace)) = trace {
        connection
            .prepare_cached("INSERT INTO traces VALUES (?, ?, ?)")?
            .execute((proof, trace.encode(), kind.name()))?;
    }
    Ok(())
}

pub(super) fn read_trace(
    connection: &Connection,
    proof: ProofId,
) -> Result<Option<(NetworkKind, SelectionTrace)>, StoreErrorKind> {
    let mut statement = connection.prepare_cached("SELECT * FROM traces WHERE proof = ?")?;
    let read_row = |row: &Row| {
        let kind_name: String = row.get("network")?;
        let Some(kind) = NetworkKind::from_name(&kind_name) else {
            return Err(StoreErrorKind::Corrupt(format!(
                "proof {proof} has a trace for the unknown network `{kind_name}`"
            )));
        };
        Ok((
            kind,
            read_blob(row, "content", proof, SelectionTrace::decode)?,
        ))
    };
    statement
        .query_and_then([proof], read_row)?
        .next()
        .transpose()
}
