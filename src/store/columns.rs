//! Conversions between Rust values and SQL columns. The numbers in a blob are little-endian.

use super::error::StoreErrorKind;
use crate::logic::ContentHash;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ValueRef};
use rusqlite::{Connection, Row, RowIndex, ToSql};

/// The `id` of a row of `proofs`. Ids increase in the order of insertion.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize, serde::Serialize,
)]
pub(super) struct ProofId(i64);

impl ProofId {
    /// An id that is less than that of every proof.
    pub const BEFORE_FIRST: Self = Self(0);

    /// Returns the id of the row that `connection` has just inserted into `proofs`.
    pub fn from_last_insertion(connection: &Connection) -> Self {
        Self(connection.last_insert_rowid())
    }
}

impl std::fmt::Display for ProofId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl ToSql for ProofId {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(target)
    }
}

impl FromSql for ProofId {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        i64::column_result(value).map(Self)
    }
}

/// Decodes the blob in `column` of a `row` that belongs to `proof`. The row is corrupt if `decode`
/// returns `None`.
pub(super) fn read_blob<T>(
    row: &Row,
    column: &str,
    proof: ProofId,
    decode: impl FnOnce(&[u8]) -> Option<T>,
) -> Result<T, StoreErrorKind> {
    let blob: Vec<u8> = row.get(column)?;
    decode(&blob).ok_or_else(|| {
        StoreErrorKind::Corrupt(format!(
            "proof {proof} has an invalid blob in the column `{column}`"
        ))
    })
}

/// Returns `hash` as an SQL integer, which is signed.
pub(super) fn encode_hash(hash: ContentHash) -> i64 {
    hash.0.cast_signed()
}

pub(super) fn read_hash(row: &Row, column: impl RowIndex) -> rusqlite::Result<ContentHash> {
    read_u64(row, column).map(ContentHash)
}

/// Reads a `u64` that was stored as the signed integer with the same bits.
pub(super) fn read_u64(row: &Row, column: impl RowIndex) -> rusqlite::Result<u64> {
    row.get(column).map(i64::cast_unsigned)
}

pub(super) fn encode_hashes(hashes: &[ContentHash]) -> Vec<u8> {
    hashes
        .iter()
        .flat_map(|hash| hash.0.to_le_bytes())
        .collect()
}

/// Returns `None` if the length of `blob` is not a multiple of 8.
pub(super) fn decode_hashes(blob: &[u8]) -> Option<Vec<ContentHash>> {
    let (chunks, []) = blob.as_chunks() else {
        return None;
    };
    let values = chunks.iter().copied().map(u64::from_le_bytes);
    Some(values.map(ContentHash).collect())
}

pub(super) fn encode_words(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// Returns `None` if the length of `blob` is not a multiple of 4.
pub(super) fn decode_words(blob: &[u8]) -> Option<Vec<u32>> {
    let (chunks, []) = blob.as_chunks() else {
        return None;
    };
    Some(chunks.iter().copied().map(u32::from_le_bytes).collect())
}

pub(super) fn encode_floats(floats: &[f32]) -> Vec<u8> {
    encode_words(floats.iter().map(|float| float.to_bits()))
}

/// Returns `None` unless `blob` is an array of finite floats.
pub(super) fn decode_floats(blob: &[u8]) -> Option<Vec<f32>> {
    decode_words(blob)?.into_iter().map(decode_float).collect()
}

/// Returns `None` if `bits` is an infinity or a NaN.
pub(super) fn decode_float(bits: u32) -> Option<f32> {
    let float = f32::from_bits(bits);
    float.is_finite().then_some(float)
}
