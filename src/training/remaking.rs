//! The one entry point that remakes any built-in model.

use super::expert_iteration::train_selection_model;
use super::job::TrainingJob;
use super::premise_network::train_premise_network;
use super::reranker::remake_reranker;
use super::selection_fitting::SelectionModelKind;
use super::strategies::{remake_strategy, remake_svms};
use crate::guidance::NetworkKind;
use std::error::Error;
use std::path::Path;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum BuiltInModel {
    ClauseNetwork,
    ClauseScorer,
    CommandNetwork,
    ExtensionNetwork,
    PremiseNetwork,
    PremiseReranker,
    Strategy,
    Svms,
}

impl BuiltInModel {
    /// Returns the path of the model's file in the repository.
    pub fn path(self) -> &'static Path {
        Path::new(match self {
            Self::ClauseNetwork => "training/clause_network.bin",
            Self::ClauseScorer => "training/clauses.tsv",
            Self::CommandNetwork => "training/command_network.bin",
            Self::ExtensionNetwork => "training/extension_network.bin",
            Self::PremiseNetwork => "training/premise_network.txt",
            Self::PremiseReranker => "training/premises.txt",
            Self::Strategy => "strategies/built-in.toml",
            Self::Svms => "strategies/svm.toml",
        })
    }
}

/// Trains `model` on the corpora in `corpora_directory`, and returns the content of its file. A
/// model that is trained in rounds gets `round_count` of them. The progress is kept in
/// `work_directory`, and `report` gets a line after each step.
pub fn remake_model(
    model: BuiltInModel,
    corpora_directory: &Path,
    work_directory: &Path,
    round_count: u64,
    report: fn(String),
) -> Result<Vec<u8>, Box<dyn Error>> {
    let job = TrainingJob::new(corpora_directory, work_directory, report)?;
    let train_network =
        |kind| train_selection_model(&job, SelectionModelKind::Network(kind), round_count);
    match model {
        BuiltInModel::ClauseNetwork => train_network(NetworkKind::Clause),
        BuiltInModel::ClauseScorer => {
            train_selection_model(&job, SelectionModelKind::Linear, round_count)
        }
        BuiltInModel::CommandNetwork => train_network(NetworkKind::Command),
        BuiltInModel::ExtensionNetwork => train_network(NetworkKind::Extension),
        BuiltInModel::PremiseNetwork => train_premise_network(&job).map(String::into_bytes),
        BuiltInModel::PremiseReranker => remake_reranker(&job).map(String::into_bytes),
        BuiltInModel::Strategy => remake_strategy(&job, round_count).map(String::into_bytes),
        BuiltInModel::Svms => remake_svms(&job).map(String::into_bytes),
    }
}
