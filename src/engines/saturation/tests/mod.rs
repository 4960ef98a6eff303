//! Property tests of the term operations against naive versions, and tests of whole searches.

mod collection;
mod indexes;
mod random_terms;
mod searches;
mod term_operations;

use std::path::{Path, PathBuf};

/// Returns the sorted paths of the problem files in `directory`.
fn list_problems(directory: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(directory).unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "p"));
    paths.sort();
    paths
}
