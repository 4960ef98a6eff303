//! The commutative monoids in which a classifier counts, after Färber and Brown, "Internal Guidance
//! for Satallax" (2016).

use super::monoid::Monoid;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A commutative monoid whose identity, `Default::default()`, means that there is no occurrence.
/// The counts of a classifier therefore do not depend on the order of its examples.
pub trait Occurrences:
    Copy + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static
{
    fn saturating_add(self, other: Self) -> Self;
}

impl<M: Occurrences> Monoid for M {
    fn merge(&mut self, later: &Self) {
        *self = self.saturating_add(*later);
    }
}

/// The number of positive examples of a label.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Count(pub u32);

impl Occurrences for Count {
    fn saturating_add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

/// The numbers p of positive and n of negative examples of a label.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct OutcomeCounts {
    pub positive: u32,
    pub negative: u32,
}

impl Occurrences for OutcomeCounts {
    fn saturating_add(self, other: Self) -> Self {
        Self {
            positive: self.positive.saturating_add(other.positive),
            negative: self.negative.saturating_add(other.negative),
        }
    }
}

impl OutcomeCounts {
    /// Returns the logarithm of the smoothed fraction of positive examples, relative to `prior_rate`.
    /// Most labels have more negative than positive examples, even the most useful ones.
    pub fn compute_log_lift(self, prior_rate: f32) -> f32 {
        /// This is added to both the actual and the expected number of positive examples.
        const PSEUDOCOUNT: f32 = 2.0;
        let positive = self.positive as f32;
        let expected_positive = prior_rate * (positive + self.negative as f32);
        ((positive + PSEUDOCOUNT) / (expected_positive + PSEUDOCOUNT)).ln()
    }

    pub const POSITIVE: Self = Self {
        positive: 1,
        negative: 0,
    };
    pub const NEGATIVE: Self = Self {
        positive: 0,
        negative: 1,
    };
    /// The default weights σ_p and σ_n of [`Self::rank`].
    pub const DEFAULT_WEIGHTS: (f32, f32) = (1.0, -1.0);

    /// Returns |p − n| / (p + n). That is 1 if the examples agree, and 0 if p = n.
    pub fn confidence(self) -> f32 {
        let positive = self.positive as f32;
        let negative = self.negative as f32;
        (positive - negative).abs() / (positive + negative).max(1.0)
    }

    /// Returns the confidence times σ_p·p + σ_n·n.
    pub fn rank(self, (positive_weight, negative_weight): (f32, f32)) -> f32 {
        let weighted_sum =
            positive_weight * self.positive as f32 + negative_weight * self.negative as f32;
        self.confidence() * weighted_sum
    }
}
