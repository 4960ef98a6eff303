//! Selection of the greatest scores.

/// The scores are compared with the threshold in blocks of this many, which the compiler vectorizes.
const BLOCK_LENGTH: usize = 32;

/// Returns the indices of the `count` greatest `scores`, best first. Among equal scores, a greater
/// index comes first.
pub fn select_top_indices(scores: &[f32], count: usize) -> Vec<u32> {
    if count == 0 {
        return Vec::new();
    }
    // The best entries so far, and some others. Each is a score above an index, in one integer.
    let mut keys: Vec<i64> = Vec::new();
    // At least `count` entries have this score or a greater one, and greater indices than the rest.
    let mut threshold = None;
    for (block_index, block) in scores.chunks(BLOCK_LENGTH).enumerate().rev() {
        if let Some(threshold) = threshold {
            let is_above = |found, &score| found | (to_ordered_bits(score) > threshold);
            if !block.iter().fold(false, is_above) {
                continue;
            }
        }
        for (offset, &score) in block.iter().enumerate() {
            let bits = to_ordered_bits(score);
            if Some(bits) > threshold {
                let index = block_index * BLOCK_LENGTH + offset;
                keys.push(i64::from(bits) << u32::BITS | index as i64);
            }
        }
        if keys.len() / 2 >= count {
            let (_, worst_key, _) =
                keys.select_nth_unstable_by(count - 1, |left, right| right.cmp(left));
            threshold = Some((*worst_key >> u32::BITS) as i32);
            keys.truncate(count);
        }
    }
    keys.sort_unstable_by(|left, right| right.cmp(left));
    keys.iter().take(count).map(|&key| key as u32).collect()
}

/// Maps the order of `f32::total_cmp` to that of integers.
#[inline]
fn to_ordered_bits(score: f32) -> i32 {
    let bits = score.to_bits().cast_signed();
    bits ^ ((bits >> (i32::BITS - 1)) & i32::MAX)
}
