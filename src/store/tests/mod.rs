mod files;
mod formats;
mod snapshots;
mod stored_hashes;

use super::Store;
use crate::guidance::TrainingData;
use std::path::Path;

/// The problem of `fixtures/release_0.4.0`'s first proof.
const ATOMIC_PROBLEM: &str = "fof(rule, axiom, p(f(a))). fof(goal, conjecture, p(f(a))).";

fn read_all_training_data(store: &Store) -> Vec<TrainingData> {
    let mut all_data = Vec::new();
    store.for_each_proof(|_, data| all_data.push(data)).unwrap();
    all_data
}

fn list_file_names(directory: &Path) -> Vec<String> {
    let mut names = Vec::new();
    for entry in std::fs::read_dir(directory).unwrap() {
        names.push(entry.unwrap().file_name().into_string().unwrap());
    }
    names.sort();
    names
}
