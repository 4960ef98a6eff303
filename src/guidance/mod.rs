//! The training data that proofs yield, and the models that are learned from it
//! (`docs/guidance.md`).
//!
//! An engine turns a checked proof into [`TrainingData`], and queries a [`Model`] while it
//! searches. Both identify formulas, clauses and symbols by content hashes, so this module depends
//! on no engine.
//!
//! | Modules | Content |
//! |---|---|
//! | `training_data`, `model` | The interface |
//! | `naive_bayes`, `occurrences` | Counts of labels and features |
//! | `premise_model`, `premise_network`, `reranker`, `boosted_trees` | The models for premise selection |
//! | `selection_network`, `selection_trace` | The networks that guide the three engines |
//! | `clause_scorer`, `mixture` | The other models for clause selection |
//! | `adam` | The optimizer that fine-tunes the networks |
//! | `lemma_pool` | The best lemmas of the stored derivations |
//! | `proved_goals` | Which problems already have a proof |
//! | `snapshot`, `paged_map`, `monoid` | A model that is mostly on disk |

mod adam;
mod boosted_trees;
mod clause_scorer;
mod lemma_pool;
mod mixture;
mod model;
mod monoid;
mod naive_bayes;
mod occurrences;
mod paged_map;
mod premise_model;
mod premise_network;
mod proved_goals;
mod reranker;
mod selection_network;
mod selection_trace;
pub mod snapshot;
#[cfg(test)]
pub(crate) mod tests;
mod training_data;

pub use boosted_trees::{BoostedTrees, BoostingParameters, sigmoid};
pub use clause_scorer::{ClauseExample, ClauseFeature, ClauseScorer};
pub use lemma_pool::{AvailablePremise, OfferedLemma};
pub use mixture::{Mixture, MixtureInput, PROBLEM_FEATURE_COUNT};
pub use model::{Model, TaskStatistics};
pub use naive_bayes::LabelCounts;
pub use occurrences::{Count, OutcomeCounts};
pub use premise_model::{
    ModelVersion, PremiseModel, PremiseUsage, ProofIndex, ProofList, ProofReader,
};
pub use premise_network::{
    NETWORK_INPUT_COUNT, NetworkExample, NetworkInput, NetworkTrainer, NetworkWeights,
    PremiseNetwork, approximate_log1p, compress_feature,
};
pub use reranker::{
    CANDIDATE_FEATURE_COUNT, Candidate, Reranker, TRAINING_WINDOW, TrainedTrees, fit_reranker_trees,
};
pub use selection_network::{
    EmbeddingKey, Graph, GraphBuilder, GraphEvaluator, NetworkKind, NodeId, Pretrainer,
    SelectionNetwork, SelectionWeights,
};
pub use selection_trace::{SelectionTrace, TracedCandidate};
pub use training_data::{Example, ExampleKind, TrainingData};
