//! The clause examples of a proof, and the mixture of experts that was fitted to them.
//!
//! Their table is called `saturations`. A blob of clauses is a sequence of 32-bit words: for each
//! clause its feature count, and then an index and a value for each feature.

use super::columns::{
    ProofId, decode_float, decode_floats, decode_words, encode_floats, encode_words, read_blob,
};
use super::error::StoreErrorKind;
use crate::guidance::{ClauseExample, ClauseFeature, Mixture, TrainingData};
use rusqlite::Connection;
use rusqlite::types::ValueRef;

pub(super) fn insert_clauses(
    connection: &Connection,
    proof: ProofId,
    training_data: &TrainingData,
) -> Result<(), StoreErrorKind> {
    let clauses = &training_data.clauses;
    if clauses.is_empty() {
        return Ok(());
    }
    let used = encode_clauses(clauses.iter().filter(|clause| clause.is_used));
    let unused = encode_clauses(clauses.iter().filter(|clause| !clause.is_used));
    let mixture = training_data
        .mixture
        .map(|mixture| encode_floats(&mixture.to_floats()));
    connection
        .prepare_cached("INSERT INTO saturations VALUES (?, ?, ?, ?)")?
        .execute((proof, used, unused, mixture))?;
    Ok(())
}

/// Returns the clause examples of `proof`, with the used ones first, and its mixture.
pub(super) fn read_clauses(
    connection: &Connection,
    proof: ProofId,
) -> Result<(Vec<ClauseExample>, Option<Mixture>), StoreErrorKind> {
    let mut statement = connection.prepare_cached("SELECT * FROM saturations WHERE proof = ?")?;
    let mut rows = statement.query([proof])?;
    let Some(row) = rows.next()? else {
        return Ok((Vec::new(), None));
    };
    let mut clauses = read_blob(row, "used", proof, |blob| decode_clauses(blob, true))?;
    let unused = read_blob(row, "rejected", proof, |blob| decode_clauses(blob, false))?;
    clauses.extend(unused);
    let mixture = match row.get_ref("mixture")? {
        ValueRef::Null => None,
        _ => Some(read_blob(row, "mixture", proof, decode_mixture)?),
    };
    Ok((clauses, mixture))
}

fn encode_clauses<'a>(clauses: impl Iterator<Item = &'a ClauseExample>) -> Vec<u8> {
    let mut words = Vec::new();
    for clause in clauses {
        words.push(clause.features.len() as u32);
        for &(feature, value) in &clause.features {
            words.extend([feature.0, value.to_bits()]);
        }
    }
    encode_words(words)
}

fn decode_clauses(blob: &[u8], is_used: bool) -> Option<Vec<ClauseExample>> {
    let words = decode_words(blob)?;
    let mut remaining_words = words.as_slice();
    let mut clauses = Vec::new();
    while let Some(&feature_count) = remaining_words.split_off_first() {
        let feature_words = remaining_words.split_off(..2 * feature_count as usize)?;
        let mut features = Vec::with_capacity(feature_count as usize);
        for &[index, value_bits] in feature_words.as_chunks().0 {
            let feature = ClauseFeature(index);
            if !feature.is_valid() {
                return None;
            }
            features.push((feature, decode_float(value_bits)?));
        }
        clauses.push(ClauseExample { features, is_used });
    }
    Some(clauses)
}

fn decode_mixture(blob: &[u8]) -> Option<Mixture> {
    Mixture::from_floats(&decode_floats(blob)?)
}
