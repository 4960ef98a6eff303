//! Tests of remaking built-in models from a small corpus.

mod common;

use common::list_library_problems;
use prentice::training::{BuiltInModel, remake_model};
use std::fs;
use std::path::Path;
use tempfile::TempDir;

/// Returns a directory of corpora with one list, which has every `stride`th sample problem.
fn create_corpora(stride: usize) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    let paths = list_library_problems().into_iter().step_by(stride);
    let text: String = paths.map(|path| format!("{}\n", path.display())).collect();
    fs::create_dir(directory.path().join("sample")).unwrap();
    fs::write(directory.path().join("sample/all.list"), text).unwrap();
    directory
}

fn remake(
    model: BuiltInModel,
    corpora: &TempDir,
    work_directory: &Path,
    round_count: u64,
) -> Result<Vec<u8>, String> {
    remake_model(model, corpora.path(), work_directory, round_count, |_| {})
        .map_err(|error| error.to_string())
}

#[test]
fn resumed_training_gives_the_same_weights() {
    let corpora = create_corpora(16);
    for model in [BuiltInModel::CommandNetwork, BuiltInModel::ExtensionNetwork] {
        let whole_directory = tempfile::tempdir().unwrap();
        let resumed_directory = tempfile::tempdir().unwrap();
        let expected = remake(model, &corpora, whole_directory.path(), 2).unwrap();
        let first_round = remake(model, &corpora, resumed_directory.path(), 1).unwrap();
        assert!(first_round != expected);
        assert!(remake(model, &corpora, resumed_directory.path(), 2).unwrap() == expected);
    }
}

#[test]
fn progress_on_other_problems_is_rejected() {
    let work_directory = tempfile::tempdir().unwrap();
    let model = BuiltInModel::PremiseReranker;
    let trees = remake(model, &create_corpora(16), work_directory.path(), 1).unwrap();
    assert_eq!(String::from_utf8(trees).unwrap().lines().count(), 90);
    let message = remake(model, &create_corpora(17), work_directory.path(), 1).unwrap_err();
    assert!(
        message.contains("the saved progress is of other problems"),
        "{message}"
    );
}

#[test]
fn premise_network_needs_a_large_library() {
    let work_directory = tempfile::tempdir().unwrap();
    let result = remake(
        BuiltInModel::PremiseNetwork,
        &create_corpora(64),
        work_directory.path(),
        1,
    );
    assert!(result.unwrap_err().contains("ranked in rounds"));
}
