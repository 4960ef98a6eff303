//! The steps from a problem to the input clauses of a search.

mod definition_elimination;
mod goal_flattening;
mod input_clauses;

pub use input_clauses::{PreprocessedProblem, preprocess};
