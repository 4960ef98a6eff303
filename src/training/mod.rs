//! Trains the built-in models from corpora, or from the proofs in stores (`training/README.md`).

mod corpora;
mod expert_iteration;
mod job;
mod mode_sampler;
mod premise_network;
mod remaking;
mod reranker;
mod selection_fitting;
mod strategies;
mod trace_collection;

pub use remaking::{BuiltInModel, remake_model};
pub use reranker::{SolvedList, train_premise_reranker};

use crate::guidance::{ClauseExample, ClauseScorer};
use crate::store::Store;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use std::error::Error;
use std::path::PathBuf;

const CLAUSE_SCORER_EPOCH_COUNT: usize = 4;

pub struct TrainedModel {
    /// The content of the model's file in `training/`.
    pub text: String,
    /// The number of proofs for the clause scorer, or of candidates for the reranker.
    pub sample_count: usize,
}

/// Trains the weights of `training/clauses.tsv` on the proofs in `store_directories`.
pub fn train_clause_scorer(store_directories: &[PathBuf]) -> Result<TrainedModel, Box<dyn Error>> {
    let mut searches: Vec<Vec<ClauseExample>> = Vec::new();
    for directory in store_directories {
        Store::open_existing(directory)?.for_each_proof(|_, data| searches.push(data.clauses))?;
    }
    searches.retain(|clauses| !clauses.is_empty());
    for clause in searches.iter_mut().flatten() {
        clause
            .features
            .retain(|(feature, _)| feature.is_anonymous());
    }
    let mut scorer = ClauseScorer::with_zero_weights();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    for _ in 0..CLAUSE_SCORER_EPOCH_COUNT {
        searches.shuffle(&mut random);
        for clauses in &searches {
            scorer.learn(clauses);
        }
    }
    Ok(TrainedModel {
        text: scorer.format_anonymous_weights(),
        sample_count: searches.len(),
    })
}
