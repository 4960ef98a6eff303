//! Conversions of counts, flags and real numbers to the small integers that learned models take.
//! Stores hold the results, so these are part of the store format.

use crate::guidance::OutcomeCounts;

const MAX_BUCKET: u32 = 18;
/// The fraction of positive examples relative to which [`quantize_lift`] measures.
const BASE_RATE: f32 = 0.1;

/// Returns the integer whose bit `i` is `bits[i]`.
#[inline]
pub fn pack_bits<const LENGTH: usize>(bits: [bool; LENGTH]) -> u32 {
    bits.into_iter()
        .zip(0..)
        .map(|(bit, shift)| u32::from(bit) << shift)
        .sum()
}

/// Returns the logarithmic bucket of `count`: one for each count below 4, then two for each
/// doubling.
pub fn to_bucket(count: u32) -> u32 {
    let doubling_count = count.max(2).ilog2() - 1;
    (2 * doubling_count + (count >> doubling_count)).min(MAX_BUCKET)
}

/// Returns the number of steps of size `step` from `min` to `value`, or 0 if `value` is smaller.
#[inline]
pub fn quantize(value: f32, min: f32, step: f32) -> u32 {
    ((value - min) / step) as u32
}

/// Returns 0 for a label without examples, and otherwise a number that grows with its lift.
pub fn quantize_lift(counts: OutcomeCounts) -> u32 {
    if counts == OutcomeCounts::default() {
        return 0;
    }
    1 + quantize(counts.compute_log_lift(BASE_RATE), -2.5, 1.0 / 6.0)
}
