//! Data structures and algorithms that several engines use.

pub(super) mod egraph;
pub(super) mod feature_values;
pub(super) mod first_order_encoding;
pub mod heuristic_selector;
pub(super) mod ids;
pub(super) mod instantiation;
pub mod options;
pub mod problem_class;
pub mod problem_features;
pub(super) mod sat;
pub mod slice_cache;
