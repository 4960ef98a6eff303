//! A linear model that scores clauses by hashed features, in the style of ENIGMA (Jakubův and
//! Urban, 2017).
//!
//! It is trained online by AdaGrad on a pairwise logistic ranking loss. Each pair is a clause of a
//! proof and a clause of the same search that the proof does not use.
//!
//! A feature is *anonymous* if it is invariant under renaming symbols. The built-in weights cover
//! only those.

use super::selection_trace::{SelectionLoss, SelectionTrace};
use std::sync::{Arc, LazyLock};

/// The size of the weight vector.
const FEATURE_COUNT: u32 = 1 << 18;
/// The anonymous features have the indices below this.
const ANONYMOUS_FEATURE_COUNT: u32 = 1 << 13;
const LEARNING_RATE: f32 = 0.1;
/// AdaGrad's initial sum of squared gradients, for a feature that depends on symbol names.
const NAMED_INITIAL_ACCUMULATOR: f32 = 0.1;
/// The same value for an anonymous feature. It is larger, since those weights are already trained.
const ANONYMOUS_INITIAL_ACCUMULATOR: f32 = 5.0;
/// A weight of smaller magnitude is 0 in the three decimals of the weights file.
const MIN_PRINTED_WEIGHT: f32 = 0.0005;

static BUILT_IN_WEIGHTS: LazyLock<Arc<Vec<f32>>> = LazyLock::new(|| {
    let weights = parse_anonymous_weights(ClauseScorer::BUILT_IN_TEXT);
    Arc::new(weights.expect("training/clauses.tsv is valid"))
});

/// An index into the weight vector. Stores contain these, so the mapping from hashes to indices is
/// part of the store format.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, serde::Serialize,
)]
pub struct ClauseFeature(pub u32);

impl ClauseFeature {
    /// Returns the anonymous feature for the high 32 bits of `hash`.
    #[inline]
    pub fn anonymous(hash: u64) -> Self {
        Self((hash >> 32) as u32 % ANONYMOUS_FEATURE_COUNT)
    }

    /// Returns the feature that depends on symbol names for the high 32 bits of `hash`.
    #[inline]
    pub fn named(hash: u64) -> Self {
        let named_count = u64::from(FEATURE_COUNT - ANONYMOUS_FEATURE_COUNT);
        let offset = ((hash >> 32) * named_count) >> 32;
        Self(ANONYMOUS_FEATURE_COUNT + offset as u32)
    }

    pub fn is_anonymous(self) -> bool {
        self.0 < ANONYMOUS_FEATURE_COUNT
    }

    pub fn is_valid(self) -> bool {
        self.0 < FEATURE_COUNT
    }
}

/// A clause of a search that found a proof.
#[derive(Clone, Debug, PartialEq)]
pub struct ClauseExample {
    /// The distinct features of the clause, with their values.
    pub features: Vec<(ClauseFeature, f32)>,
    /// Whether the proof uses the clause.
    pub is_used: bool,
}

/// The default has the built-in weights. A clone shares its vectors until it learns.
#[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct ClauseScorer {
    /// The weight of each feature. Those beyond the end are 0.
    weights: Arc<Vec<f32>>,
    /// AdaGrad's sum of squared gradients for each feature. It is empty before the first update.
    accumulators: Arc<Vec<f32>>,
}

impl Default for ClauseScorer {
    fn default() -> Self {
        Self {
            weights: BUILT_IN_WEIGHTS.clone(),
            accumulators: Arc::default(),
        }
    }
}

impl ClauseScorer {
    pub(crate) const BUILT_IN_TEXT: &str = include_str!("../../training/clauses.tsv");

    pub fn with_zero_weights() -> Self {
        Self {
            weights: Arc::default(),
            accumulators: Arc::default(),
        }
    }

    /// Returns whether the scorer has weights for features that depend on symbol names.
    pub fn has_symbol_weights(&self) -> bool {
        !self.accumulators.is_empty()
    }

    #[inline]
    pub fn weight(&self, feature: ClauseFeature) -> f32 {
        self.weights.get(feature.0 as usize).copied().unwrap_or(0.0)
    }

    /// Returns the log odds that a proof uses a clause with `features`, up to an additive constant
    /// for each search.
    pub fn score(&self, features: &[(ClauseFeature, f32)]) -> f32 {
        features
            .iter()
            .map(|&(feature, value)| self.weight(feature) * value)
            .sum()
    }

    /// Trains on the `clauses` of one search. Each clause is in at least one pair.
    pub fn learn(&mut self, clauses: &[ClauseExample]) {
        let (used, unused): (Vec<_>, Vec<_>) = clauses.iter().partition(|clause| clause.is_used);
        if used.is_empty() || unused.is_empty() {
            return;
        }
        if self.accumulators.is_empty() {
            self.allocate_all_features();
        }
        for pair_index in 0..used.len().max(unused.len()) {
            let positive = &used[pair_index % used.len()].features;
            let negative = &unused[pair_index % unused.len()].features;
            let margin = self.score(positive) - self.score(negative);
            let error = 1.0 / (1.0 + margin.exp());
            self.apply_gradient(positive, error, LEARNING_RATE);
            self.apply_gradient(negative, -error, LEARNING_RATE);
        }
    }

    /// Takes one step on the whole passive sets of `trace`, which must have linear features. Returns
    /// its loss before that step.
    pub fn train(&mut self, trace: &SelectionTrace, learning_rate: f32) -> f32 {
        if self.accumulators.is_empty() {
            self.allocate_all_features();
        }
        let loss = self.compute_loss(trace);
        let mut gradient = vec![0.0; ANONYMOUS_FEATURE_COUNT as usize];
        for (features, derivative) in trace.linear_features.iter().zip(loss.score_gradients) {
            for &(feature, value) in features {
                gradient[feature.0 as usize] -= derivative * value;
            }
        }
        let direction: Vec<_> = (0..).map(ClauseFeature).zip(gradient).collect();
        self.apply_gradient(&direction, 1.0, learning_rate);
        loss.value
    }

    pub fn compute_loss(&self, trace: &SelectionTrace) -> SelectionLoss {
        let features = trace.linear_features.iter();
        let scores: Vec<f32> = features.map(|features| self.score(features)).collect();
        trace.compute_loss(&scores)
    }

    /// Returns the scorer whose weights are in `text`, in the format of `training/clauses.tsv`.
    pub fn parse(text: &str) -> Option<Self> {
        Some(Self {
            weights: Arc::new(parse_anonymous_weights(text)?),
            accumulators: Arc::default(),
        })
    }

    /// Returns the anonymous weights in the format of `training/clauses.tsv`.
    pub fn format_anonymous_weights(&self) -> String {
        let mut text = String::new();
        for index in 0..ANONYMOUS_FEATURE_COUNT {
            let weight = self.weight(ClauseFeature(index));
            if weight.abs() >= MIN_PRINTED_WEIGHT {
                text += &format!("{index}\t{weight:.3}\n");
            }
        }
        text
    }

    fn allocate_all_features(&mut self) {
        Arc::make_mut(&mut self.weights).resize(FEATURE_COUNT as usize, 0.0);
        let mut accumulators = vec![NAMED_INITIAL_ACCUMULATOR; FEATURE_COUNT as usize];
        accumulators[..ANONYMOUS_FEATURE_COUNT as usize].fill(ANONYMOUS_INITIAL_ACCUMULATOR);
        self.accumulators = Arc::new(accumulators);
    }

    /// Takes one AdaGrad step in the direction of `scale` times `features`.
    fn apply_gradient(
        &mut self,
        features: &[(ClauseFeature, f32)],
        scale: f32,
        learning_rate: f32,
    ) {
        let weights = Arc::make_mut(&mut self.weights);
        let accumulators = Arc::make_mut(&mut self.accumulators);
        for &(feature, value) in features {
            let index = feature.0 as usize;
            let gradient = scale * value;
            accumulators[index] += gradient * gradient;
            weights[index] += learning_rate * gradient / accumulators[index].sqrt();
        }
    }
}

/// Parses lines that have a feature index, a tab and a weight.
fn parse_anonymous_weights(text: &str) -> Option<Vec<f32>> {
    let mut weights = vec![0.0; ANONYMOUS_FEATURE_COUNT as usize];
    for line in text.lines() {
        let (index, weight) = line.split_once('\t')?;
        let index: usize = index.parse().ok()?;
        *weights.get_mut(index)? = weight.parse().ok()?;
    }
    Some(weights)
}
