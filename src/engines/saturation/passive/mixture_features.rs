//! The inputs of the mixture of experts, after Erkek, "Mixture of Experts Learning in Automated
//! Theorem Proving" (2010).

use super::clause_view::ClauseView;
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::clause_store::ClauseStore;
use crate::engines::saturation::terms::{FunctorKind, TermId, TermTable};
use crate::guidance::{MixtureInput, PROBLEM_FEATURE_COUNT};

/// The part of a search's initial state from which the problem's features can be computed later.
#[derive(Default)]
pub struct InitialClauses {
    ids: Vec<ClauseId>,
    functor_count: usize,
}

impl InitialClauses {
    pub fn new(terms: &TermTable, ids: &[ClauseId]) -> Self {
        Self {
            ids: ids.to_vec(),
            functor_count: terms.functors().len(),
        }
    }

    pub fn ids(&self) -> &[ClauseId] {
        &self.ids
    }

    /// Returns the clause count, the mean and the standard deviation of the clause depths, the
    /// counts of functions of arity 0, 1, 2 and more, and the count of predicates. Each is on a
    /// logarithmic scale, so that none dominates the distance between problems.
    pub fn compute_problem_features(
        &self,
        terms: &TermTable,
        clauses: &ClauseStore,
    ) -> [f32; PROBLEM_FEATURE_COUNT] {
        let compute_depth =
            |&id: &ClauseId| ClauseView::new(terms, clauses, id).compute_depth() as f32;
        let depths: Vec<f32> = self.ids.iter().map(compute_depth).collect();
        let divisor = depths.len().max(1) as f32;
        let mean_depth = depths.iter().sum::<f32>() / divisor;
        let squared_errors = depths
            .iter()
            .map(|depth| (depth - mean_depth) * (depth - mean_depth));
        let depth_deviation = (squared_errors.sum::<f32>() / divisor).sqrt();
        let mut function_counts = [0.0; 4];
        let mut predicate_count = 0.0;
        for functor in &terms.functors()[..self.functor_count] {
            let FunctorKind::Symbol { arity, .. } = functor.kind else {
                continue;
            };
            if functor.result_type == TermId::BOOL_TYPE {
                predicate_count += 1.0;
            } else {
                function_counts[arity.min(3)] += 1.0;
            }
        }
        let [constant_count, unary_count, binary_count, other_count] = function_counts;
        [
            depths.len() as f32,
            mean_depth,
            depth_deviation,
            constant_count,
            unary_count,
            binary_count,
            other_count,
            predicate_count,
        ]
        .map(f32::ln_1p)
    }
}

/// Returns the experts' scores and the gate's features for `view`. The experts are Erkek's three
/// heuristics, scaled so that a typical clause scores 0, and the linear scorer's `log_odds`.
pub fn build_mixture_input(view: &ClauseView, log_odds: f32) -> MixtureInput {
    let size = view.size() as f32;
    let variable_count = view.variable_count() as f32;
    let depth = view.compute_depth() as f32;
    let literal_count = view.literals.len() as f32;
    let positive_count = view.positive_count() as f32;
    let standard_weight = 2.0 * size - variable_count;
    MixtureInput {
        experts: [
            size / 8.0 - 1.0,
            depth / 2.0 - 1.0,
            standard_weight / 14.0 - 1.0,
            -log_odds,
        ],
        features: [
            size.ln_1p(),
            variable_count.ln_1p(),
            depth.ln_1p(),
            literal_count.ln_1p(),
            positive_count.ln_1p(),
            (literal_count - positive_count).ln_1p(),
            (view.equation_count() as f32).ln_1p(),
            variable_count / size,
            view.goal_symbol_count() as f32 / size,
            f32::from(view.clause.derivation_depth).ln_1p(),
            f32::from(view.clause.sine_level).ln_1p(),
            (view.assertion_count() as f32).ln_1p(),
            view.clause.is_from_goal.into(),
            1.0,
        ],
    }
}
