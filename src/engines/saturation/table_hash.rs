//! The hash function of the engine's in-memory tables. No stored data depends on it.

/// Adds `word` to `hash`, by a rotation and a multiplication. The high bits are the best mixed.
#[inline]
pub fn combine_hash(hash: u64, word: u32) -> u64 {
    (hash.rotate_left(26) ^ u64::from(word))
        .wrapping_add(1)
        .wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Returns the high 32 bits of `hash`.
#[inline]
pub fn truncate_hash(hash: u64) -> u32 {
    (hash >> 32) as u32
}
