//! The table `ranking_rounds`: the training rows of the premise network.
//!
//! A row is a sequence of 16-bit integers: its label, its weight and its quantized inputs.

use super::columns::{ProofId, read_blob};
use super::error::StoreErrorKind;
use crate::guidance::{NETWORK_INPUT_COUNT, NetworkExample};
use rusqlite::Connection;

const INTEGERS_PER_EXAMPLE: usize = 2 + NETWORK_INPUT_COUNT;

pub(super) fn insert_examples(
    connection: &Connection,
    proof: ProofId,
    examples: &[NetworkExample],
) -> Result<(), StoreErrorKind> {
    if examples.is_empty() {
        return Ok(());
    }
    let mut integers = Vec::with_capacity(examples.len() * INTEGERS_PER_EXAMPLE);
    for example in examples {
        integers.push(i16::from(example.is_used));
        integers.push(example.weight);
        integers.extend(example.quantized_input);
    }
    let blob: Vec<u8> = integers.into_iter().flat_map(i16::to_le_bytes).collect();
    connection
        .prepare_cached("INSERT INTO ranking_rounds VALUES (?, ?)")?
        .execute((proof, blob))?;
    Ok(())
}

pub(super) fn read_examples(
    connection: &Connection,
    proof: ProofId,
) -> Result<Vec<NetworkExample>, StoreErrorKind> {
    let mut statement =
        connection.prepare_cached("SELECT candidates FROM ranking_rounds WHERE proof = ?")?;
    let mut rows = statement.query([proof])?;
    match rows.next()? {
        Some(row) => read_blob(row, "candidates", proof, decode_examples),
        None => Ok(Vec::new()),
    }
}

fn decode_examples(blob: &[u8]) -> Option<Vec<NetworkExample>> {
    let (byte_pairs, []) = blob.as_chunks() else {
        return None;
    };
    let integers: Vec<i16> = byte_pairs.iter().copied().map(i16::from_le_bytes).collect();
    let (rows, []) = integers.as_chunks::<INTEGERS_PER_EXAMPLE>() else {
        return None;
    };
    let mut examples = Vec::with_capacity(rows.len());
    for &[label, weight, quantized_input @ ..] in rows {
        examples.push(NetworkExample {
            quantized_input,
            is_used: label > 0,
            weight,
        });
    }
    Some(examples)
}
