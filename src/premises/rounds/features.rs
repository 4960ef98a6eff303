//! The features of a candidate premise that depend on the context of a round.
//!
//! No feature depends on a symbol's name. Stores and the built-in network contain the features, so
//! their values and their order are part of the store format.

use super::context::{KeyWeight, RoundContext};
use crate::premises::inverted_index::{DenseId, SymbolId};
use crate::premises::premise_index::PremiseIndex;
use crate::premises::profile::{FormulaProfile, Key, LiteralProfile};

const SYMBOL_FEATURE_COUNT: usize = 10;
const PATTERN_FEATURE_COUNT: usize = 6;
const LITERAL_FEATURE_COUNT: usize = 14;
pub const STATISTICS_FEATURE_COUNT: usize = 6;

/// A weight is multiplied by this before its logarithm is taken, so that small ones differ.
pub const WEIGHT_SCALE: f32 = 50.0;
/// A symbol with a lower relevance counts as absent from the context.
const MIN_RELEVANCE: f32 = 0.05;
/// The axioms within this distance of the end of the input count as recent.
const RECENT_AXIOM_COUNT: usize = 256;
/// The uses of this many of the first axioms with a symbol estimate how often proofs involve it.
const USAGE_SAMPLE_SIZE: usize = 16;

/// The properties of a symbol that are the same in every round.
#[derive(Clone, Copy)]
struct SymbolStatistics {
    axiom_count: u32,
    first_axiom_index: u32,
    recent_axiom_count: u32,
    max_use_count: u32,
}

/// Computes the statistics of each symbol on first use.
pub struct SymbolStatisticsCache<'a> {
    index: &'a PremiseIndex,
    statistics: Vec<Option<SymbolStatistics>>,
}

impl<'a> SymbolStatisticsCache<'a> {
    pub fn new(index: &'a PremiseIndex) -> Self {
        Self {
            index,
            statistics: vec![None; index.symbols().key_bound()],
        }
    }

    fn get(&mut self, symbol: SymbolId) -> SymbolStatistics {
        let index = self.index;
        *self.statistics[symbol.index()].get_or_insert_with(|| {
            let postings = index.symbols().postings(symbol);
            let first_recent_index = index.axioms().len().saturating_sub(RECENT_AXIOM_COUNT);
            let old_count =
                postings.partition_point(|&axiom| (axiom as usize) < first_recent_index);
            let sample = postings.iter().take(USAGE_SAMPLE_SIZE);
            let use_counts = sample.map(|&axiom| index.get_usage(axiom as usize).proof_count);
            SymbolStatistics {
                axiom_count: postings.len() as u32,
                first_axiom_index: postings[0],
                recent_axiom_count: (postings.len() - old_count) as u32,
                max_use_count: use_counts.max().unwrap_or(0),
            }
        })
    }

    /// Returns the symbol of an axiom that the input introduces last, which it most likely defines.
    fn find_newest_symbol(&mut self, axiom_index: usize) -> Option<SymbolId> {
        let symbols = self.index.symbols().keys(axiom_index);
        // The ids of symbols depend on earlier problems, but their order in an axiom does not.
        symbols
            .iter()
            .copied()
            .max_by_key(|&symbol| self.get(symbol).first_axiom_index)
    }

    /// Returns how rare and how recent the symbols of an axiom are, and how often the axiom is used
    /// relative to the other axioms about its newest symbol.
    pub fn extract_features(&mut self, axiom_index: usize) -> [f32; STATISTICS_FEATURE_COUNT] {
        let Some(newest_symbol) = self.find_newest_symbol(axiom_index) else {
            return [0.0; _];
        };
        let newest = self.get(newest_symbol);
        let mut min_axiom_count = u32::MAX;
        let mut min_recent_count = u32::MAX;
        for &symbol in self.index.symbols().keys(axiom_index) {
            let statistics = self.get(symbol);
            min_axiom_count = min_axiom_count.min(statistics.axiom_count);
            min_recent_count = min_recent_count.min(statistics.recent_axiom_count);
        }
        let use_count = self.index.get_usage(axiom_index).proof_count;
        [
            min_axiom_count as f32,
            min_recent_count as f32,
            newest.axiom_count as f32,
            (axiom_index as u32 - newest.first_axiom_index) as f32,
            newest.max_use_count as f32,
            WEIGHT_SCALE * use_count as f32 / (1 + newest.max_use_count.max(use_count)) as f32,
        ]
    }
}

/// A candidate in the context of one round.
pub struct CandidateInContext<'a> {
    pub context: &'a RoundContext,
    pub axiom_index: usize,
    pub profile: &'a FormulaProfile,
    /// The weight that the candidate has added to its own keys, if it is a seed.
    pub own_probability: f32,
}

/// The minimum, maximum and mean of some values. All three are 0 if there are none.
#[derive(Default)]
struct Summary {
    min: f32,
    max: f32,
    sum: f32,
    count: f32,
}

impl Summary {
    #[inline]
    fn add(&mut self, value: f32) {
        self.min = if self.count == 0.0 {
            value
        } else {
            self.min.min(value)
        };
        self.max = self.max.max(value);
        self.sum += value;
        self.count += 1.0;
    }

    fn mean(&self) -> f32 {
        self.sum / self.count.max(1.0)
    }
}

impl CandidateInContext<'_> {
    /// Returns how relevant the candidate's symbols are.
    pub fn extract_symbol_features(
        &self,
        statistics: &mut SymbolStatisticsCache,
    ) -> [f32; SYMBOL_FEATURE_COUNT] {
        let index = statistics.index;
        let mut relevances = Summary::default();
        let mut absent_count = 0.0;
        let mut max_rarity = 0.0_f32;
        for &symbol in index.symbols().keys(self.axiom_index) {
            let relevance = self.compute_relevance(self.context.get_symbol_weight(symbol));
            relevances.add(relevance);
            absent_count += f32::from(relevance < MIN_RELEVANCE);
            let rarity = index.axioms().len() as f32 / statistics.get(symbol).axiom_count as f32;
            max_rarity = max_rarity.max(relevance * rarity);
        }
        let newest_weight = match statistics.find_newest_symbol(self.axiom_index) {
            Some(symbol) => self.context.get_symbol_weight(symbol),
            None => KeyWeight::default(),
        };
        let mut function_relevances = Summary::default();
        for &function in &self.profile.functions {
            function_relevances.add(self.compute_relevance(self.context.get_key_weight(function)));
        }
        [
            relevances.count,
            WEIGHT_SCALE * relevances.min,
            relevances.count - relevances.sum,
            absent_count,
            max_rarity,
            newest_weight.goal,
            WEIGHT_SCALE * (newest_weight.seeds - self.own_probability),
            function_relevances.count,
            WEIGHT_SCALE * function_relevances.min,
            function_relevances.count - function_relevances.sum,
        ]
    }

    /// Returns how many of the candidate's formula features the context has, and how rare they are.
    pub fn extract_pattern_features(&self, index: &PremiseIndex) -> [f32; PATTERN_FEATURE_COUNT] {
        let mut relevances = Summary::default();
        let mut absent_count = 0.0;
        let mut goal_rarities = Summary::default();
        let mut max_seed_rarity = 0.0_f32;
        for &feature in index.features().keys(self.axiom_index) {
            let weight = self.context.get_feature_weight(feature);
            let relevance = self.compute_relevance(weight);
            relevances.add(relevance);
            if relevance < MIN_RELEVANCE {
                absent_count += 1.0;
                continue;
            }
            let rarity =
                index.axioms().len() as f32 / index.features().postings(feature).len() as f32;
            if weight.goal > 0.0 {
                goal_rarities.add(rarity);
            } else {
                max_seed_rarity = max_seed_rarity.max(relevance * rarity);
            }
        }
        [
            relevances.mean(),
            relevances.count - relevances.sum,
            absent_count,
            goal_rarities.max,
            goal_rarities.sum,
            max_seed_rarity,
        ]
    }

    /// Returns how well the context complements the candidate's literals of one sign.
    pub fn extract_literal_features(&self, is_positive: bool) -> [f32; LITERAL_FEATURE_COUNT] {
        let mut goal_predicates = Summary::default();
        let mut predicates = Summary::default();
        let mut goal_arguments = Summary::default();
        let mut arguments = Summary::default();
        let mut demands = Summary::default();
        let mut functions = Summary::default();
        let mut connections = Summary::default();
        for literal in &self.profile.literals {
            if literal.is_positive != is_positive {
                continue;
            }
            let predicate_weight = self.get_complement_weight(literal, literal.predicate);
            let predicate_relevance = predicate_weight.compute_relevance(0.0);
            goal_predicates.add(predicate_weight.goal);
            predicates.add(predicate_relevance);
            let mut best_argument = KeyWeight::default();
            let mut best_demand = 0.0_f32;
            for &key in &literal.argument_keys {
                let weight = self.get_complement_weight(literal, key);
                best_argument.goal = best_argument.goal.max(weight.goal);
                best_argument.seeds = best_argument.seeds.max(weight.seeds);
                best_demand = best_demand.max(self.context.get_demand_weight(key));
            }
            if !literal.argument_keys.is_empty() {
                goal_arguments.add(best_argument.goal);
                arguments.add(best_argument.seeds);
                demands.add(best_demand);
            }
            if let Some(function_relevance) = self.find_min_function_relevance(literal) {
                functions.add(function_relevance);
                connections
                    .add(function_relevance * predicate_relevance * literal.functions.len() as f32);
            }
        }
        [
            predicates.count,
            goal_predicates.mean(),
            WEIGHT_SCALE * predicates.min,
            WEIGHT_SCALE * predicates.max,
            predicates.count - predicates.sum,
            goal_arguments.max,
            goal_arguments.mean(),
            WEIGHT_SCALE * arguments.max,
            WEIGHT_SCALE * arguments.min,
            WEIGHT_SCALE * demands.max,
            WEIGHT_SCALE * demands.min,
            WEIGHT_SCALE * functions.max,
            WEIGHT_SCALE * functions.min,
            connections.max,
        ]
    }

    fn compute_relevance(&self, weight: KeyWeight) -> f32 {
        weight.compute_relevance(self.own_probability)
    }

    fn get_complement_weight(&self, literal: &LiteralProfile, key: Key) -> KeyWeight {
        self.context
            .get_key_weight(key.with_sign(!literal.is_positive))
    }

    fn find_min_function_relevance(&self, literal: &LiteralProfile) -> Option<f32> {
        let weights = literal
            .functions
            .iter()
            .map(|&function| self.context.get_key_weight(function));
        weights
            .map(|weight| self.compute_relevance(weight))
            .reduce(f32::min)
    }
}
