//! Quantifier instantiation: finds the instances of a pattern clause that are useful on a branch.
//!
//! A depth-first search binds the clause's variables in steps. A step either E-matches a trigger
//! against the branch, or guesses a value as in enumerative instantiation. After each step, the
//! literals that have become ground are evaluated in the e-graph. An instance that is already true
//! is discarded, and a conflicting instance, whose literals are all false, has the least delay.
//!
//! `generator` drives the search. It passes its continuation to `matching` and `guessing`, which
//! call it once for each way of extending the bindings.

mod bindings;
mod context;
mod evaluation;
mod generator;
mod guessing;
mod higher_order;
mod matching;
mod watermarks;

pub use context::{InstantiationCaches, MatchContext, PartialInstance};
pub use generator::InstanceGenerator;
pub use watermarks::MatchWatermarks;
