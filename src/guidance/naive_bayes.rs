//! A naive Bayes classifier that counts in a monoid, after Färber and Brown, "Internal Guidance for
//! Satallax" (2016).
//!
//! A *label* is a class to predict, such as a premise or a contrapositive. The classifier keeps the
//! occurrences D_l of each label l, those of each feature f, and the occurrences D_l,f of the two
//! in the same example. With counts, the rank of l under the features f_i is
//!
//! r(l) = log D_l + Σ log idf(f_i) · c(l, f_i),
//!
//! where c(l, f) is log(D_l,f / D_l), or a constant σ if D_l,f is 0.

use super::monoid::{Monoid, SharedList, merge_sorted_entries};
use super::occurrences::{Count, Occurrences, OutcomeCounts};
use super::paged_map::PagedMap;
use super::snapshot::{SnapshotCodec, SnapshotReader, SnapshotWriter};
use crate::logic::ContentHash;
use serde::{Deserialize, Serialize};

/// Features with their occurrences D_l,f, in ascending order of feature.
type FeatureCounts<M> = SharedList<(ContentHash, M)>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Classifier<M: Occurrences> {
    labels: PagedMap<LabelRow<M>>,
    features: PagedMap<M>,
    total: M,
}

impl<M: Occurrences> Classifier<M> {
    /// Adds one example, in which each of `labels` has `occurrences` under the distinct `features`.
    pub(super) fn learn(
        &mut self,
        labels: &[ContentHash],
        features: &[ContentHash],
        occurrences: M,
    ) {
        self.total.merge(&occurrences);
        for &feature in features {
            self.features.delta_mut(feature).merge(&occurrences);
        }
        for &label in labels {
            self.labels.delta_mut(label).add(features, occurrences);
        }
    }

    /// Returns D_l and D_l,f of `label`, or `None` if it has never occurred.
    pub fn find_label_counts(&self, label: ContentHash) -> Option<LabelCounts<M>> {
        let [base, delta] = self.labels.get_parts(label);
        let total = base.total.saturating_add(delta.total);
        if total == M::default() {
            return None;
        }
        Some(LabelCounts {
            total,
            feature_parts: [base.features, delta.features],
        })
    }

    /// Returns D_l of `label`.
    pub fn get_label_total(&self, label: ContentHash) -> M {
        self.find_label_counts(label)
            .map_or_else(M::default, |counts| counts.total)
    }

    /// Returns every label with its D_l, in ascending order of label.
    pub fn collect_label_totals(&self) -> Vec<(ContentHash, M)> {
        self.labels
            .iter()
            .map(|(label, row)| (label, row.total))
            .collect()
    }

    /// Returns the count of the examples that have `feature`.
    pub fn get_feature_total(&self, feature: ContentHash) -> M {
        self.features.get(feature)
    }

    /// Returns the count of all the examples.
    pub fn example_count(&self) -> M {
        self.total
    }
}

impl Classifier<Count> {
    /// Returns log idf(`feature`), or 0 if it has never occurred.
    pub fn compute_feature_weight(&self, feature: ContentHash) -> f32 {
        match self.get_feature_total(feature) {
            Count(0) => 0.0,
            Count(example_count) => (self.total.0 as f32 / example_count as f32).ln(),
        }
    }
}

impl Classifier<OutcomeCounts> {
    /// Adds a positive example of the `used` labels and a negative one of the `rejected` labels.
    pub(super) fn learn_outcomes(&mut self, used: &[ContentHash], rejected: &[ContentHash]) {
        self.learn(used, &[], OutcomeCounts::POSITIVE);
        self.learn(rejected, &[], OutcomeCounts::NEGATIVE);
    }
}

impl<M: Occurrences> SnapshotCodec for Classifier<M> {
    fn write(&self, writer: &mut SnapshotWriter) -> std::io::Result<()> {
        self.labels.write(writer)?;
        self.features.write(writer)?;
        writer.write_value(&self.total)
    }

    fn read(reader: &mut SnapshotReader) -> Option<Self> {
        Some(Self {
            labels: PagedMap::read(reader)?,
            features: PagedMap::read(reader)?,
            total: reader.read_value()?,
        })
    }
}

/// The occurrences of one label, as a query returns them.
#[derive(Clone, Debug)]
pub struct LabelCounts<M> {
    /// D_l.
    pub total: M,
    /// D_l,f is the sum of these two parts, which come from the snapshot and from memory.
    feature_parts: [FeatureCounts<M>; 2],
}

impl<M: Occurrences> LabelCounts<M> {
    /// Returns D_l,f of `feature`.
    pub fn get_cooccurrences(&self, feature: ContentHash) -> M {
        let mut occurrences = M::default();
        for part in &self.feature_parts {
            if let Ok(index) = find_feature(part, feature) {
                occurrences.merge(&part[index].1);
            }
        }
        occurrences
    }

    /// Iterates over the features that co-occur with the label, in ascending order, with D_l,f.
    pub fn iter_features(&self) -> impl Iterator<Item = (ContentHash, M)> {
        let [base, delta] = &self.feature_parts;
        merge_sorted_entries(base.iter().copied(), delta.iter().copied())
    }

    /// Returns whether more than `limit` features co-occur with the label.
    pub fn feature_count_exceeds(&self, limit: usize) -> bool {
        let [base, delta] = &self.feature_parts;
        if base.len().max(delta.len()) > limit {
            return true;
        }
        base.len() + delta.len() > limit && self.iter_features().count() > limit
    }
}

impl LabelCounts<Count> {
    /// Returns log D_l.
    pub fn compute_log_prior(&self) -> f32 {
        (self.total.0 as f32).ln()
    }

    /// Returns Σ w_i · c(l, f_i) over the `weighted_features` (f_i, w_i), with `sigma` as σ.
    pub fn compute_log_likelihood(
        &self,
        weighted_features: impl IntoIterator<Item = (ContentHash, f32)>,
        sigma: f32,
    ) -> f32 {
        let log_probability = |feature| match self.get_cooccurrences(feature) {
            Count(0) => sigma,
            Count(count) => (count as f32 / self.total.0 as f32).ln(),
        };
        weighted_features
            .into_iter()
            .map(|(feature, weight)| weight * log_probability(feature))
            .sum()
    }
}

/// The occurrences of one label, as they are stored.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
struct LabelRow<M> {
    total: M,
    features: FeatureCounts<M>,
}

impl<M: Occurrences> LabelRow<M> {
    fn add(&mut self, features: &[ContentHash], occurrences: M) {
        self.total.merge(&occurrences);
        for &feature in features {
            let entries = self.features.to_mut();
            match find_feature(entries, feature) {
                Ok(index) => entries[index].1.merge(&occurrences),
                Err(index) => entries.insert(index, (feature, occurrences)),
            }
        }
    }
}

impl<M: Occurrences> Monoid for LabelRow<M> {
    fn merge(&mut self, later: &Self) {
        self.total.merge(&later.total);
        let own_entries = self.features.iter().copied();
        let later_entries = later.features.iter().copied();
        self.features = merge_sorted_entries(own_entries, later_entries).collect();
    }

    fn item_count(&self) -> usize {
        1 + self.features.len()
    }
}

fn find_feature<M>(entries: &[(ContentHash, M)], feature: ContentHash) -> Result<usize, usize> {
    entries.binary_search_by_key(&feature, |entry| entry.0)
}
