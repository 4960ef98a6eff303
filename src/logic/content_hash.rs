//! Stable 64-bit hashes of content, which have the same value in every problem and release.
//!
//! Stores and built-in models contain these hashes, so every function here and in `content_hasher`
//! is part of the store format (`docs/store.md`). Tests pin their values.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// An XXH3 hash of a name, a term or a feature.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize,
)]
pub struct ContentHash(pub u64);

impl std::fmt::Display for ContentHash {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:016x}", self.0)
    }
}

impl ContentHash {
    /// Hashes the UTF-8 bytes of `text`.
    pub fn from_text(text: &str) -> Self {
        Self(xxh3_64(text.as_bytes()))
    }

    /// Hashes the little-endian bytes of `words`.
    pub fn from_words(words: &[u64]) -> Self {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        Self(xxh3_64(&bytes))
    }

    /// Returns the hash of a problem's goal, from the hashes of its goal formulas.
    pub fn from_goal_formulas(formula_hashes: impl IntoIterator<Item = Self>) -> Self {
        formula_hashes.into_iter().fold(Self(0), Self::combine)
    }

    /// Hashes the little-endian bytes of `self` followed by those of `next`.
    #[inline]
    pub fn combine(self, next: Self) -> Self {
        let pair = u128::from(next.0) << 64 | u128::from(self.0);
        Self(xxh3_64(&pair.to_le_bytes()))
    }

    /// Combines `self` with `number`, which serves as its own hash.
    pub fn combine_number(self, number: impl Into<u64>) -> Self {
        self.combine(Self(number.into()))
    }
}
