//! The passive set, and the heuristics that select the given clause from it.

mod clause_features;
mod clause_view;
mod evaluator;
mod feature_hash;
mod goal_matcher;
mod mixture_features;
mod network;
mod network_scorer;
mod passive_set;
mod term_weigher;
mod weight;

pub use clause_view::ClauseView;
pub use evaluator::ClauseEvaluator;
pub use passive_set::{PassiveSet, Pop};
