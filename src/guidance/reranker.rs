//! The boosted trees that rerank the best candidate premises, and the schedule of their training.
//!
//! The prediction interpolates between built-in trees and trees that were trained on a store's own
//! proofs. The weight of the latter grows with the number of those proofs.

use super::boosted_trees::{BoostedTrees, BoostingParameters};
use std::sync::{Arc, LazyLock};

/// The number of features of a candidate.
pub const CANDIDATE_FEATURE_COUNT: usize = 36;
/// The trees are trained on the candidates of this many of the latest proofs.
pub const TRAINING_WINDOW: usize = 2000;
/// Two trainings are at least this many proofs apart, and at most `TRAINING_WINDOW`.
const MIN_TRAINING_INTERVAL: usize = 32;
/// Within those bounds, the interval is the proof count of the last training divided by this.
const TRAINING_INTERVAL_DIVISOR: usize = 4;
const TREE_COUNT: usize = 70;
const LEAVES_PER_TREE: usize = 32;
/// With this many proofs, a store's own trees have the same weight as the built-in ones.
const EQUAL_WEIGHT_PROOF_COUNT: f32 = 400.0;

pub type RerankerTrees = BoostedTrees<CANDIDATE_FEATURE_COUNT, LEAVES_PER_TREE>;

static BUILT_IN_TREES: LazyLock<Arc<RerankerTrees>> = LazyLock::new(|| {
    let text = include_str!("../../training/premises.txt");
    Arc::new(text.parse().expect("training/premises.txt is valid"))
});

/// A training row: an axiom that was ranked high for a goal that was then proved.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub features: [f32; CANDIDATE_FEATURE_COUNT],
    /// Whether the proof uses the axiom.
    pub is_used: bool,
    /// The sample weight: the number of candidates that this one represents.
    pub weight: f32,
}

/// The result of one training.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrainedTrees {
    pub trees: Arc<RerankerTrees>,
    /// The number of proofs with candidates when the training started.
    pub proof_count: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reranker {
    built_in_trees: Arc<RerankerTrees>,
    trained: TrainedTrees,
    /// The candidates of the latest proofs, oldest first.
    window: imbl::Vector<Arc<[Candidate]>>,
    /// The number of proofs that had candidates.
    proof_count: usize,
    /// The value of `proof_count` when the last training started.
    last_training_proof_count: usize,
}

impl Default for Reranker {
    fn default() -> Self {
        Self {
            built_in_trees: BUILT_IN_TREES.clone(),
            ..Self::without_built_in_trees()
        }
    }
}

impl Reranker {
    /// Creates a reranker that uses only the trees that it trains itself.
    pub fn without_built_in_trees() -> Self {
        Self {
            built_in_trees: Arc::default(),
            trained: TrainedTrees::default(),
            window: imbl::Vector::new(),
            proof_count: 0,
            last_training_proof_count: 0,
        }
    }

    /// Creates a reranker that has counted `proof_count` proofs which are too old for its window.
    pub fn with_skipped_proofs(proof_count: usize) -> Self {
        Self {
            proof_count,
            ..Self::default()
        }
    }

    /// Adds the `candidates` of one proof to the training window.
    pub fn learn(&mut self, candidates: &[Candidate]) {
        if candidates.is_empty() {
            return;
        }
        self.proof_count += 1;
        self.window.push_back(candidates.into());
        if self.window.len() > TRAINING_WINDOW {
            self.window.pop_front();
        }
    }

    /// If a training is due, marks it as started and returns the job that does it. The job takes
    /// seconds and borrows nothing, so it can run on another thread. Pass its result to
    /// [`Self::set_trees`].
    pub fn take_training_job(&mut self) -> Option<impl FnOnce() -> TrainedTrees + use<>> {
        let interval = (self.last_training_proof_count / TRAINING_INTERVAL_DIVISOR)
            .clamp(MIN_TRAINING_INTERVAL, TRAINING_WINDOW);
        if self.proof_count < self.last_training_proof_count + interval {
            return None;
        }
        self.last_training_proof_count = self.proof_count;
        let window = self.window.clone();
        let proof_count = self.proof_count;
        Some(move || {
            let candidates = window.iter().flat_map(|candidates| candidates.iter());
            let trees = Arc::new(fit_reranker_trees(candidates, TREE_COUNT));
            TrainedTrees { trees, proof_count }
        })
    }

    /// If a training is due, runs it on this thread, and installs and returns its trees.
    pub fn train_if_due(&mut self) -> Option<TrainedTrees> {
        let job = self.take_training_job()?;
        let trained = job();
        self.set_trees(trained.clone());
        Some(trained)
    }

    /// Installs `trained`, unless the current trees were trained on at least as many proofs.
    pub fn set_trees(&mut self, trained: TrainedTrees) {
        if trained.proof_count > self.trained.proof_count {
            self.last_training_proof_count =
                self.last_training_proof_count.max(trained.proof_count);
            self.trained = trained;
        }
    }

    /// Returns the log odds that each of `candidates` is used, or `None` if there are no trees.
    pub fn predict_log_odds(
        &self,
        candidates: &[[f32; CANDIDATE_FEATURE_COUNT]],
    ) -> Option<Vec<f32>> {
        let own_trees = &self.trained.trees;
        if self.built_in_trees.is_empty() {
            return (!own_trees.is_empty()).then(|| own_trees.predict_log_odds(candidates));
        }
        let mut log_odds = self.built_in_trees.predict_log_odds(candidates);
        if !own_trees.is_empty() {
            let proof_count = self.trained.proof_count as f32;
            let own_weight = proof_count / (proof_count + EQUAL_WEIGHT_PROOF_COUNT);
            let own_log_odds = own_trees.predict_log_odds(candidates);
            for (value, own_value) in log_odds.iter_mut().zip(own_log_odds) {
                *value += own_weight * (own_value - *value);
            }
        }
        Some(log_odds)
    }
}

/// Fits `tree_count` trees that predict which of `candidates` are used.
pub fn fit_reranker_trees<'a>(
    candidates: impl Iterator<Item = &'a Candidate>,
    tree_count: usize,
) -> RerankerTrees {
    let rows: Vec<_> = candidates
        .map(|candidate| (&candidate.features, candidate.is_used, candidate.weight))
        .collect();
    let parameters = BoostingParameters {
        tree_count,
        learning_rate: 0.08,
        l2: 100.0,
        column_fraction: 0.3,
    };
    BoostedTrees::fit(&rows, parameters)
}
