//! Retrieves from the whole library the axioms that match the literals that a search has derived.
//!
//! The candidates are the best-ranked axioms, and any other axiom that shares a rare formula feature
//! with a derived literal. A candidate's cost is the logarithm of its rank, reduced by how well the
//! derived literals supply its hypotheses and contradict its conclusions.

use super::formula_features::FeatureExtractor;
use super::inverted_index::FeatureId;
use super::premise_index::PremiseIndex;
use super::profile::{FormulaProfile, Key};
use super::rounds::QueryFormulas;
use super::top_k::select_top_indices;
use crate::guidance::approximate_log1p;
use crate::limits;
use crate::logic::{Term, TermBank};
use crate::prepare::Encoding;
use ahash::HashSet;

/// This many of the best-ranked axioms are candidates.
const RANKED_CANDIDATE_COUNT: usize = 2048;
/// A derived feature retrieves its axioms if it has at most this many.
const MAX_POSTING_COUNT: usize = 24;
const MAX_UNRANKED_CANDIDATE_COUNT: usize = 1024;

// The log odds that a proof uses a candidate, per unit of each property (`training/README.md`). A
// count enters by the logarithm of its successor.
const RANK_WEIGHT: f32 = -1.77;
/// The candidate is not among the best-ranked axioms, so a rare feature has retrieved it.
const UNRANKED_WEIGHT: f32 = 1.54;
/// All its function symbols occur in the derived literals.
const COVERED_WEIGHT: f32 = 0.25;
/// The number of function symbols in its largest literal that has no other ones.
const TRIGGER_SIZE_WEIGHT: f32 = 0.16;
/// The number of its literals that match the complement of a derived literal.
const CONNECTED_LITERAL_WEIGHT: f32 = 0.19;
/// The number of its literals that match a derived literal, and so may be true already.
const SATISFIED_LITERAL_WEIGHT: f32 = -0.16;
/// The number of its formula features that no derived literal has.
const UNSHARED_FEATURE_WEIGHT: f32 = -0.19;
/// The inverse document frequency of the rarest formula feature that it shares.
const RARITY_WEIGHT: f32 = 0.11;

/// The ground literals that a search assumes: those of its open branch, or of its model.
pub struct DerivedLiterals {
    pub bank: TermBank,
    /// Each atom with its truth value.
    pub literals: Vec<(Term, bool)>,
}

impl DerivedLiterals {
    /// A search reports at most this many literals, the oldest first.
    pub const MAX_COUNT: usize = 1500;
}

/// The keys and the formula features of some derived literals.
pub(super) struct DerivedKeys {
    keys: HashSet<Key>,
    features: HashSet<FeatureId>,
    /// The elements of `features` in order of first occurrence.
    ordered_features: Vec<FeatureId>,
}

impl DerivedKeys {
    /// `encoding` is that of the bank of `derived`.
    pub fn new(index: &PremiseIndex, derived: &DerivedLiterals, encoding: Encoding) -> Self {
        let profile =
            FormulaProfile::from_ground_literals(&derived.bank, encoding, &derived.literals);
        let mut keys: HashSet<Key> = profile.functions.iter().copied().collect();
        for literal in &profile.literals {
            for key in &literal.argument_keys {
                keys.insert(key.with_sign(literal.is_positive));
            }
        }
        let mut features = HashSet::default();
        let mut ordered_features = Vec::new();
        let mut extractor = FeatureExtractor::new(&derived.bank, encoding);
        for &(atom, is_true) in &derived.literals {
            // An axiom connects to a literal by the complementary one.
            let extracted = extractor.extract_features([(atom, !is_true)]);
            for feature in index.feature_ids().find_ids(&extracted.features) {
                if features.insert(feature) {
                    ordered_features.push(feature);
                }
            }
        }
        Self {
            keys,
            features,
            ordered_features,
        }
    }

    /// Returns the `count` axioms of least cost that are not among `excluded_indices`, best first.
    /// `scores` determines the rank of each axiom.
    pub fn retrieve_axioms(
        &self,
        index: &PremiseIndex,
        formulas: &QueryFormulas,
        scores: &[f32],
        excluded_indices: &[u32],
        count: usize,
    ) -> Vec<u32> {
        let ranked_count = RANKED_CANDIDATE_COUNT.max(excluded_indices.len() + count);
        let ranking = select_top_indices(scores, ranked_count);
        let rare_postings = self
            .ordered_features
            .iter()
            .map(|&feature| index.features().postings(feature))
            .filter(|postings| postings.len() <= MAX_POSTING_COUNT);
        let mut visited_indices: HashSet<u32> = excluded_indices.iter().copied().collect();
        let mut candidates = Vec::new();
        let mut all_log_odds = Vec::new();
        for (position, &axiom_index) in ranking.iter().chain(rare_postings.flatten()).enumerate() {
            limits::count_step();
            if candidates.len() == ranked_count + MAX_UNRANKED_CANDIDATE_COUNT {
                break;
            }
            if !visited_indices.insert(axiom_index) {
                continue;
            }
            let formula = formulas.axioms[axiom_index as usize];
            let profile = index.get_profile(axiom_index as usize, formulas.bank, formula);
            all_log_odds.push(
                RANK_WEIGHT * approximate_log1p(position.min(ranked_count) as f32)
                    + UNRANKED_WEIGHT * f32::from(position >= ranked_count)
                    + self.score_literals(profile)
                    + self.score_features(index, axiom_index as usize),
            );
            candidates.push(axiom_index);
        }
        let best_positions = select_top_indices(&all_log_odds, count);
        best_positions
            .iter()
            .map(|&position| candidates[position as usize])
            .collect()
    }

    /// Returns the log odds that the formula features of an axiom add.
    fn score_features(&self, index: &PremiseIndex, axiom_index: usize) -> f32 {
        let mut unshared_count = 0.0;
        let mut max_rarity = 0.0_f32;
        for &feature in index.features().keys(axiom_index) {
            if self.features.contains(&feature) {
                let frequency = index.features().postings(feature).len();
                max_rarity = max_rarity.max(index.axioms().len() as f32 / frequency as f32);
            } else {
                unshared_count += 1.0;
            }
        }
        UNSHARED_FEATURE_WEIGHT * approximate_log1p(unshared_count)
            + RARITY_WEIGHT * approximate_log1p(max_rarity)
    }

    /// Returns the log odds that the literals of an axiom add.
    fn score_literals(&self, profile: &FormulaProfile) -> f32 {
        let is_covered = |functions: &[Key]| functions.iter().all(|key| self.keys.contains(key));
        let mut trigger_size = 0;
        let mut connected_count = 0.0;
        let mut satisfied_count = 0.0;
        for literal in &profile.literals {
            if literal.argument_keys.is_empty() || !is_covered(&literal.functions) {
                continue;
            }
            let matches_with_sign = |is_positive| {
                let mut keys = literal.argument_keys.iter();
                keys.all(|key| self.keys.contains(&key.with_sign(is_positive)))
            };
            trigger_size = trigger_size.max(literal.functions.len());
            connected_count += f32::from(matches_with_sign(!literal.is_positive));
            satisfied_count += f32::from(matches_with_sign(literal.is_positive));
        }
        COVERED_WEIGHT * f32::from(is_covered(&profile.functions))
            + TRIGGER_SIZE_WEIGHT * approximate_log1p(trigger_size as f32)
            + CONNECTED_LITERAL_WEIGHT * approximate_log1p(connected_count)
            + SATISFIED_LITERAL_WEIGHT * approximate_log1p(satisfied_count)
    }
}
