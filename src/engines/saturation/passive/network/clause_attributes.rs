//! The counts and the origin of a clause, as the network sees them.

use super::inputs::Feature;
use crate::engines::common::feature_values::to_bucket;
use crate::engines::saturation::clause::{ClauseId, Inference};
use crate::engines::saturation::clause_store::ClauseStore;
use crate::engines::saturation::passive::ClauseView;
use crate::guidance::GraphBuilder;

pub fn add_clause_features(builder: &mut GraphBuilder, view: &ClauseView) {
    /// The sizes below this have a feature value each.
    const EXACT_SIZE_BOUND: u32 = 16;
    let clause = view.clause;
    let size = view.size();
    let variable_count = view.variable_count();
    let positive_count = view.positive_count() as u32;
    let negative_count = view.literals.len() as u32 - positive_count;
    let fine_size = size.min(EXACT_SIZE_BOUND) + size.saturating_sub(EXACT_SIZE_BOUND) / 3;
    let goal_eighths = 8 * view.goal_symbol_count() / size.saturating_sub(variable_count).max(1);
    let depth = to_bucket(clause.derivation_depth.into());
    let is_from_goal = clause.is_from_goal;
    builder.add_feature(Feature::ClauseSize, fine_size);
    builder.add_feature(Feature::CoarseClauseSize, to_bucket(size));
    builder.add_feature(Feature::PositiveCount, to_bucket(positive_count));
    builder.add_feature(Feature::NegativeCount, to_bucket(negative_count));
    builder.add_feature(Feature::VariableCount, to_bucket(variable_count));
    builder.add_feature(
        Feature::VariableBound,
        to_bucket(clause.variable_bound.into()),
    );
    builder.add_flagged_feature(Feature::GoalSymbolFraction, goal_eighths, is_from_goal);
    builder.add_flagged_feature(Feature::DerivationDepth, depth, is_from_goal);
    builder.add_flagged_feature(Feature::SineLevel, clause.sine_level.into(), depth == 0);
    builder.add_flagged_feature(
        Feature::PremiseRank,
        u32::from(clause.log_rank) / 8,
        depth == 0,
    );
    builder.add_feature(
        Feature::AssertionCount,
        to_bucket(view.assertion_count() as u32),
    );
}

pub fn classify_inference(clauses: &ClauseStore, id: ClauseId) -> u32 {
    match clauses[id].inference {
        Inference::Input(_) if clauses[id].is_lemma => 7,
        Inference::Import(_) => 7,
        Inference::Input(_) => 0,
        Inference::Superposition { .. } => 1,
        Inference::EqualityResolution(_) | Inference::Instantiation(_) => 2,
        Inference::EqualityFactoring(..) => 3,
        Inference::Component => 4,
        Inference::GoalFlattening => 5,
        _ => 6,
    }
}
