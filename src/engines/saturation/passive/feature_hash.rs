//! The hash that identifies a clause feature.
//!
//! Stores and the built-in scorer hold these hashes, so changing this function changes the store
//! format. The in-memory tables have their own function, in `table_hash`.

/// Returns the hash of a feature's family and values.
#[inline]
pub fn hash_feature<const LENGTH: usize>(words: [u32; LENGTH]) -> u64 {
    let mut hash = 0_u64;
    for word in words {
        hash = (hash.rotate_left(26) ^ u64::from(word))
            .wrapping_add(1)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
    hash
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn feature_hashes_keep_their_stored_values() {
        assert_eq!(hash_feature([1, 8, 2]), 0xc47a_1e33_d103_8258);
        assert_eq!(hash_feature([50, 7, u32::MAX, 3]), 0xe7e8_da97_34dd_189d);
    }
}
