//! The priority functions and the symbol-counting weight functions of the passive queues, after
//! Schulz, "E: A Brainiac Theorem Prover" (2002).

use super::clause_view::ClauseView;
use super::term_weigher::TermWeigher;
use crate::engines::saturation::clause::LOG_RANK_SCALE;
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::mode::{PriorityFunction, QueueOptions, WeightFunction};
use crate::engines::saturation::terms::{TermId, TermTable};

/// Returns true if the weights of a queue depend on the term ordering.
pub fn depends_on_ordering(options: &QueueOptions) -> bool {
    options.maximal_side_factor != 1.0
        || options.maximal_literal_factor != 1.0
        || options.unoriented_factor != 1.0
}

/// Returns true if `priority_function` ranks `view` before the other clauses.
pub fn has_priority(priority_function: PriorityFunction, view: &ClauseView) -> bool {
    match priority_function {
        PriorityFunction::Any => true,
        PriorityFunction::Goals => view.positive_count() == 0,
        PriorityFunction::NonGoals => view.positive_count() > 0,
        PriorityFunction::Support => view.clause.is_from_goal,
        PriorityFunction::UnitGroundGoals => {
            view.literals.len() == 1 && view.positive_count() == 0 && view.variable_count() == 0
        }
        PriorityFunction::Ground => view.variable_count() == 0,
        PriorityFunction::Units => view.literals.len() == 1,
        PriorityFunction::Horn => view.positive_count() <= 1,
        PriorityFunction::Processed => view.clause.was_active,
    }
}

/// Returns the weight of `view` without any learned score.
pub fn compute_clause_weight(
    options: &QueueOptions,
    weigher: &mut TermWeigher,
    view: &ClauseView,
) -> f32 {
    weigher.start_clause();
    let clause = view.clause;
    let mut weight = match options.weight_function {
        WeightFunction::Fifo => 0.0,
        WeightFunction::Depth => view.compute_depth() as f32,
        WeightFunction::SymbolCount
        | WeightFunction::Learned
        | WeightFunction::Mixture
        | WeightFunction::Network => view
            .literals
            .iter()
            .map(|literal| compute_literal_weight(options, weigher, view.terms, literal))
            .sum(),
    };
    if !clause.is_from_goal {
        weight *= options.non_goal_factor;
    }
    weight += options.derivation_depth_penalty * f32::from(clause.derivation_depth)
        + options.sine_level_penalty * f32::from(clause.sine_level)
        + options.log_rank_penalty * f32::from(clause.log_rank) / LOG_RANK_SCALE;
    if options.assertion_penalty > 0.0 {
        weight += options.assertion_penalty * view.assertion_count() as f32;
    }
    weight
}

fn compute_literal_weight(
    options: &QueueOptions,
    weigher: &mut TermWeigher,
    terms: &TermTable,
    literal: &Literal,
) -> f32 {
    let mut variable_weight = options.variable_weight;
    if !literal.is_positive {
        variable_weight *= options.negative_variable_factor;
    }
    let mut compute_term_weight = |term: TermId| {
        if TermWeigher::is_needed(options) {
            return weigher.compute_weight(options, terms, variable_weight, term);
        }
        f32::from(terms.size(term))
            + f32::from(terms.variable_count(term)) * (variable_weight - 1.0)
            + f32::from(terms.goal_symbol_count(term)) * (options.goal_symbol_weight - 1.0)
    };
    let is_unoriented = !literal.is_oriented && !literal.is_predicate();
    let mut weight = compute_term_weight(literal.sides[0]) * options.maximal_side_factor;
    if is_unoriented {
        weight += compute_term_weight(literal.sides[1]) * options.maximal_side_factor;
    } else if !literal.is_predicate() {
        weight += compute_term_weight(literal.sides[1]);
    }
    if literal.is_positive {
        weight *= options.positive_factor;
    }
    if literal.is_maximal {
        weight *= options.maximal_literal_factor;
    }
    if is_unoriented {
        weight *= options.unoriented_factor;
    }
    weight + options.literal_penalty
}
