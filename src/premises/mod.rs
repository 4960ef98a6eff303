//! Premise selection: ranking the axioms of a problem by their relevance to its goal
//! (`docs/premises.md`).
//!
//! A [`PremiseIndex`] indexes the axioms, and is updated incrementally from one problem to the
//! next. A [`Query`] scores the axioms for one goal, with any [`Selector`].
//!
//! | Step | Modules |
//! |---|---|
//! | Extract features | `formula_features` |
//! | Index the axioms, and look up the goal | `inverted_index`, `premise_index`, `indexed_goal` |
//! | Score all axioms | `sine`, `mepo`, `knn`, `naive_bayes`, `base_scores` |
//! | Rerank the best, and extract training data | `top_k`, `candidate_features`, `query` |
//! | Rank a large library in rounds | `profile`, `rounds` |
//! | Retrieve the axioms that match what a search has derived | `matching` |

mod base_scores;
mod candidate_features;
mod formula_features;
mod indexed_goal;
mod inverted_index;
mod knn;
mod matching;
mod mepo;
mod naive_bayes;
mod premise_index;
mod profile;
mod query;
mod rounds;
mod sine;
#[cfg(test)]
mod tests;
mod top_k;

pub use formula_features::FormulaFeatures;
pub use matching::DerivedLiterals;
pub use premise_index::PremiseIndex;
pub use query::{MIN_AXIOMS_FOR_ROUNDS, Query, Selector};
pub use sine::{Sine, truncate_problem};
pub use top_k::select_top_indices;
