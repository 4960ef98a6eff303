//! The weights of ground terms. Lighter atoms are preferred as matches for a goal.
//!
//! A term's weight is the sum of the weights of its edges. Without guidance every edge weighs 1,
//! so that the weight is the size. With guidance, an edge weighs less the more often it has
//! occurred in proofs.

use super::content_hashes::Edge;
use super::scoring::Guide;
use crate::engines::connection::matrix::Matrix;
use crate::engines::connection::terms::{TermId, TermStore};
use crate::limits::with_stack_growth;
use ahash::HashMap;

/// Keeps the weight of an exponentially large shared term finite.
const MAX_TERM_WEIGHT: f32 = 1e9;
const NOT_COMPUTED: f32 = -1.0;

/// Computes and caches the weights of the terms of one [`TermStore`].
pub struct TermWeights<'a> {
    matrix: &'a Matrix,
    guide: Option<&'a Guide>,
    /// The exponent of the learned edge weights.
    edge_power: f32,
    edge_weight_cache: HashMap<Edge, f32>,
    /// The weight of each term at its table index, or `NOT_COMPUTED`.
    term_weight_cache: Vec<f32>,
}

impl<'a> TermWeights<'a> {
    pub fn new(matrix: &'a Matrix, guide: Option<&'a Guide>, edge_power: f32) -> Self {
        Self {
            matrix,
            guide: guide.filter(|_| edge_power > 0.0),
            edge_power,
            edge_weight_cache: HashMap::default(),
            term_weight_cache: Vec::new(),
        }
    }

    pub fn compute_weight(&mut self, terms: &TermStore, term: TermId) -> f32 {
        if term.is_variable() {
            return 0.0;
        }
        let index = term.table_index();
        if self.term_weight_cache.len() <= index {
            self.term_weight_cache
                .resize(2 * terms.table_length(), NOT_COMPUTED);
        }
        if self.term_weight_cache[index] == NOT_COMPUTED {
            let edges = Edge::list_from_root(terms, term);
            let root_weight: f32 = edges.map(|edge| self.compute_edge_weight(edge)).sum();
            let arguments = terms.arguments(term).iter();
            let argument_weight: f32 = with_stack_growth(|| {
                arguments
                    .map(|&argument| self.compute_weight(terms, argument))
                    .sum()
            });
            self.term_weight_cache[index] = (root_weight + argument_weight).min(MAX_TERM_WEIGHT);
        }
        self.term_weight_cache[index]
    }

    fn compute_edge_weight(&mut self, edge: Edge) -> f32 {
        let Some(guide) = self.guide else {
            return 1.0;
        };
        let entry = self.edge_weight_cache.entry(edge);
        *entry.or_insert_with(|| {
            guide
                .compute_edge_weight(self.matrix, edge)
                .powf(self.edge_power)
        })
    }
}
