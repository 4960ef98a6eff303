//! Retrieves from the whole library the axioms whose symbols the context of a round covers.
//!
//! A typing or closure fact about a symbol that only another premise brings in resembles neither the
//! goal nor any proved goal, so no base scorer finds it.

use super::context::RoundContext;
use crate::guidance::approximate_log1p;
use crate::premises::inverted_index::{DenseId, SymbolId};
use crate::premises::premise_index::PremiseIndex;
use crate::premises::top_k::select_top_indices;
use std::collections::VecDeque;

/// The cost of a symbol that the context lacks. A symbol of relevance r costs −ln r, up to this.
const MAX_SYMBOL_COST: f32 = 4.0;
/// A covered symbol adds this times its relevance and its log inverse document frequency.
const RARITY_WEIGHT: f32 = 0.4;
/// The cost of an axiom's size is this times the logarithm of its number of formula features.
const SIZE_WEIGHT: f32 = 1.5;
/// A smaller change in the gain of a symbol does not update the scores.
const MIN_GAIN_CHANGE: f32 = 0.15;
/// This many of the first axioms with a symbol count as its introduction.
const INTRODUCTION_LENGTH: usize = 4;
/// The introduction of a symbol is retrieved if the symbol has at least this relevance.
const MIN_INTRODUCED_RELEVANCE: f32 = 0.06;
/// An introduction passes this fraction of its symbol's relevance on to the other symbols in it.
const INTRODUCTION_DECAY: f32 = 0.5;
/// An axiom with more symbols passes no relevance on.
const MAX_PROPAGATING_SYMBOL_COUNT: usize = 4;
const MAX_INTRODUCTION_COUNT: usize = 600;

pub struct Retriever<'a> {
    index: &'a PremiseIndex,
    /// The score of each axiom in the last context. It is `f32::MIN` for an excluded axiom.
    scores: Vec<f32>,
    /// The gain of each symbol id in that context.
    symbol_gains: Vec<f32>,
    relevant_symbols: Vec<SymbolId>,
}

impl<'a> Retriever<'a> {
    pub fn new(index: &'a PremiseIndex) -> Self {
        let key_counts = index
            .symbols()
            .iter_key_counts()
            .zip(index.features().iter_key_counts());
        let mut scores: Vec<f32> = key_counts
            .map(|(symbol_count, feature_count)| {
                -SIZE_WEIGHT * approximate_log1p(feature_count as f32)
                    - MAX_SYMBOL_COST * symbol_count.max(1) as f32
            })
            .collect();
        for (axiom_index, score) in scores.iter_mut().enumerate() {
            let use_count = index.get_usage(axiom_index).proof_count;
            if use_count > 0 {
                *score += approximate_log1p(use_count as f32);
            }
        }
        Self {
            index,
            scores,
            symbol_gains: vec![0.0; index.symbols().key_bound()],
            relevant_symbols: Vec::new(),
        }
    }

    /// Excludes an axiom from all later results. Returns false if it was excluded already.
    pub fn try_exclude(&mut self, axiom_index: usize) -> bool {
        std::mem::replace(&mut self.scores[axiom_index], f32::MIN) != f32::MIN
    }

    /// Returns the axioms that introduce the symbols of `context`, and transitively those that
    /// introduce the symbols of short introductions. They are typically definitions and types.
    pub fn list_introductions(&self, context: &RoundContext) -> Vec<u32> {
        let symbols = self.index.symbols();
        let mut queue: VecDeque<(SymbolId, f32)> = VecDeque::new();
        for &symbol in context.relevant_symbols() {
            queue.push_back((
                symbol,
                context.get_symbol_weight(symbol).compute_relevance(0.0),
            ));
        }
        let mut is_visited = vec![false; symbols.key_bound()];
        let mut axiom_indices = Vec::new();
        while let Some((symbol, relevance)) = queue.pop_front() {
            if relevance < MIN_INTRODUCED_RELEVANCE || is_visited[symbol.index()] {
                continue;
            }
            is_visited[symbol.index()] = true;
            for &axiom_index in symbols.postings(symbol).iter().take(INTRODUCTION_LENGTH) {
                axiom_indices.push(axiom_index);
                let other_symbols = symbols.keys(axiom_index as usize);
                if other_symbols.len() <= MAX_PROPAGATING_SYMBOL_COUNT {
                    queue.extend(
                        other_symbols
                            .iter()
                            .map(|&other| (other, INTRODUCTION_DECAY * relevance)),
                    );
                }
            }
        }
        axiom_indices.truncate(MAX_INTRODUCTION_COUNT);
        axiom_indices
    }

    /// Returns the indices of the `count` axioms that `context` covers best.
    pub fn retrieve(&mut self, context: &RoundContext, count: usize) -> Vec<u32> {
        let mut symbols = std::mem::take(&mut self.relevant_symbols);
        symbols.extend(context.relevant_symbols());
        for symbol in symbols {
            crate::limits::count_step();
            let gain = self.compute_gain(context, symbol);
            let change = gain - self.symbol_gains[symbol.index()];
            // The frequent symbols have long posting lists, and are mostly relevant in every round.
            if change.abs() < MIN_GAIN_CHANGE {
                continue;
            }
            self.symbol_gains[symbol.index()] = gain;
            for &axiom_index in self.index.symbols().postings(symbol) {
                self.scores[axiom_index as usize] += change;
            }
        }
        self.relevant_symbols.extend(context.relevant_symbols());
        select_top_indices(&self.scores, count)
    }

    /// Returns what `symbol` adds in `context` to the score of each axiom that has it.
    fn compute_gain(&self, context: &RoundContext, symbol: SymbolId) -> f32 {
        let relevance = context.get_symbol_weight(symbol).compute_relevance(0.0);
        let saved_cost = MAX_SYMBOL_COST + relevance.ln();
        if saved_cost <= 0.0 {
            return 0.0;
        }
        saved_cost + RARITY_WEIGHT * relevance * self.index.compute_symbol_weight(symbol)
    }
}
