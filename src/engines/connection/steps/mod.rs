//! The inference rules of the calculus. A rule lists its alternatives for a goal, and applies one.

pub mod extension;
pub mod ground_matching;
pub mod lemma;
pub mod lookahead;
pub mod reduction;
pub mod rewriting;
