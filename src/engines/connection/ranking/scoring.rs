//! The linear model that gives a contrapositive its logit.
//!
//! There are four groups of features: the syntax of the clause, which needs no training data; the
//! contrapositive's usage in stored proofs; its usage for the goal's literal; and its usage under
//! the symbols on the path. The coefficients come from a softmax regression over the steps of
//! proofs (`docs/guidance.md`), and do not depend on any symbol.

use super::content_hashes::{Edge, MatrixHashes, SymbolSet};
use crate::engines::connection::encoding::ClauseOrigin;
use crate::engines::connection::ids::LiteralId;
use crate::engines::connection::matrix::{Contrapositive, Matrix};
use crate::engines::connection::mode::Mode;
use crate::engines::connection::terms::{TermId, TermStore};
use crate::guidance::{Count, ExampleKind, LabelCounts, Model, OutcomeCounts};
use std::sync::Arc;

/// The number of subterms of a pattern that its syntactic features count.
const MAX_SUBTERM_COUNT: usize = 64;
/// The pseudocounts of an edge's occurrences: in proofs, and in total.
const EDGE_POSITIVE_PSEUDOCOUNT: f32 = 0.3;
const EDGE_TOTAL_PSEUDOCOUNT: f32 = 2.0;

/// The naive Bayes counts of a contrapositive that a stored proof has used.
pub type UsageRecord = LabelCounts<Count>;

/// The weighted log-likelihood of each path symbol, given one contrapositive.
pub type PathLikelihoods = [f32; SymbolSet::CAPACITY];

fn log_count(count: u32) -> f32 {
    (count as f32).ln_1p()
}

/// Returns the dot product of pairs of a coefficient and a feature value.
fn sum_products<const N: usize>(pairs: [(f32, f32); N]) -> f32 {
    pairs
        .iter()
        .map(|(coefficient, value)| coefficient * value)
        .sum()
}

struct TermSize {
    functor_count: u32,
    /// The number of distinct variables.
    variable_count: u32,
}

fn measure_term(terms: &TermStore, term: TermId) -> TermSize {
    let mut functor_count = 0;
    let mut variable_bits = 0_u64;
    terms.visit_subterms(term, MAX_SUBTERM_COUNT, |subterm| {
        if subterm.is_variable() {
            variable_bits |= 1 << (subterm.variable_index() % 64);
        } else {
            functor_count += 1;
        }
    });
    TermSize {
        functor_count,
        variable_count: variable_bits.count_ones(),
    }
}

/// Returns the part of the logit of `contrapositive` that depends only on its clause.
pub fn compute_syntactic_logit(matrix: &Matrix, contrapositive: &Contrapositive) -> f32 {
    let terms = matrix.terms();
    let clause = matrix.clause_of(contrapositive);
    let pattern_size = measure_term(terms, contrapositive.pattern);
    let log_pattern_size = log_count(pattern_size.functor_count);
    let mut log_size_increase = 0.0;
    let mut has_variable_side = false;
    if contrapositive.is_rewrite_rule() {
        let replacement_size = measure_term(terms, contrapositive.replacement);
        log_size_increase = log_count(replacement_size.functor_count) - log_pattern_size;
    } else if let Some([_, left, right]) = terms.as_equation(contrapositive.pattern) {
        has_variable_side = left.is_variable() || right.is_variable();
    }
    let side_literal_count = contrapositive.side_literals().count();
    let positive_side_literal_count = contrapositive
        .side_literals()
        .filter(|&literal| matrix[literal].key.is_positive())
        .count();
    let extra_variable_count = clause
        .variable_count
        .saturating_sub(pattern_size.variable_count);
    sum_products([
        (1.6, log_pattern_size),
        (-1.0, log_count(side_literal_count as u32)),
        (-0.35, log_count(positive_side_literal_count as u32)),
        (-1.2, log_count(extra_variable_count)),
        (-1.1, has_variable_side.into()),
        (0.3, log_size_increase),
        (-0.6, clause.is_conjecture().into()),
        (-0.3, (clause.origin == ClauseOrigin::Reflexivity).into()),
        (-1.0, (clause.origin == ClauseOrigin::EqualityAxiom).into()),
    ])
}

/// A learned model, applied to one matrix.
pub struct Guide {
    model: Model,
    hashes: Arc<MatrixHashes>,
    /// The logarithm of the inverse document frequency of each path symbol.
    path_symbol_weights: Vec<f32>,
}

impl Guide {
    pub fn new(model: &Model, hashes: Arc<MatrixHashes>) -> Self {
        let counts = &model.statistics(ExampleKind::Extension).counts;
        let path_symbol_weights = hashes
            .path_symbols()
            .iter()
            .map(|&symbol| counts.compute_feature_weight(symbol))
            .collect();
        Self {
            model: model.clone(),
            hashes,
            path_symbol_weights,
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    #[inline]
    pub fn hashes(&self) -> &MatrixHashes {
        &self.hashes
    }

    #[inline]
    pub fn sum_symbol_weights(&self, symbols: SymbolSet) -> f32 {
        symbols
            .iter()
            .map(|index| self.path_symbol_weights[index])
            .sum()
    }

    /// Returns the part of the logit that depends on the usage of `contrapositive` for any goal,
    /// and its usage record if a stored proof has used it.
    pub fn compute_usage_logit(
        &self,
        mode: &Mode,
        contrapositive: &Contrapositive,
    ) -> (f32, Option<UsageRecord>) {
        let statistics = self.model.statistics(ExampleKind::Extension);
        let hash = self.hashes.hash_contrapositive(contrapositive);
        let occurrences = statistics.outcomes.get_label_total(hash);
        let usage = if occurrences.positive > 0 {
            statistics.counts.find_label_counts(hash)
        } else {
            None
        };
        let pair_rank = occurrences.rank((mode.positive_weight, mode.negative_weight));
        let occurrence_count = occurrences.positive.saturating_add(occurrences.negative);
        let logit = sum_products([
            (1.05, usage.is_some().into()),
            (
                1.2,
                usage.as_ref().map_or(0.0, UsageRecord::compute_log_prior),
            ),
            (-1.05, log_count(occurrence_count)),
            (0.05, pair_rank.abs().ln_1p().copysign(pair_rank)),
        ]);
        (logit, usage)
    }

    /// Returns the number of steps of stored proofs whose goal was `literal`.
    pub fn count_goal_occurrences(&self, literal: LiteralId) -> Count {
        let counts = &self.model.statistics(ExampleKind::Extension).counts;
        counts.get_feature_total(self.hashes.literal_hash(literal))
    }

    /// Returns the part of the logit that depends on how many of the `goal_count` stored steps for
    /// the goal `literal` used the contrapositive with this `usage`.
    pub fn compute_goal_logit(
        &self,
        usage: &UsageRecord,
        literal: LiteralId,
        goal_count: Count,
    ) -> f32 {
        let Count(joint_count) = usage.get_cooccurrences(self.hashes.literal_hash(literal));
        if joint_count == 0 {
            return 0.0;
        }
        let frequency = joint_count as f32 / (1.0 + goal_count.0 as f32);
        sum_products([(0.35, log_count(joint_count)), (0.8, frequency.sqrt())])
    }

    pub fn compute_path_likelihoods(&self, usage: &UsageRecord, mode: &Mode) -> PathLikelihoods {
        let mut likelihoods = [0.0; SymbolSet::CAPACITY];
        for (index, &symbol) in self.hashes.path_symbols().iter().enumerate() {
            likelihoods[index] = usage
                .compute_log_likelihood([(symbol, self.path_symbol_weights[index])], mode.sigma);
        }
        likelihoods
    }

    /// Returns the negative log-probability that a proof has `edge`, divided by that of an edge
    /// without training data.
    pub fn compute_edge_weight(&self, matrix: &Matrix, edge: Edge) -> f32 {
        let negative_log_probability = |OutcomeCounts { positive, negative }| {
            let total = positive as f32 + negative as f32 + EDGE_TOTAL_PSEUDOCOUNT;
            (total / (positive as f32 + EDGE_POSITIVE_PSEUDOCOUNT)).ln()
        };
        let pairs = &self.model.statistics(ExampleKind::Edge).outcomes;
        let occurrences = pairs.get_label_total(edge.compute_hash(matrix));
        negative_log_probability(occurrences) / negative_log_probability(OutcomeCounts::default())
    }
}
