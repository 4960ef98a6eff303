//! Trains the built-in trees of the premise reranker on the proofs of passes over the given lists.
//!
//!     cargo run --release --example train_premises -- LIST STORE [LIST STORE ...] > trees.txt

use prentice::training::{SolvedList, train_premise_reranker};
use std::error::Error;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let (pairs, unpaired) = arguments.as_chunks();
    if let [list_path] = unpaired {
        return Err(format!("expected a store after the list {}", list_path.display()).into());
    }
    let mut solved_lists = Vec::new();
    for [list_path, store_directory] in pairs.iter().cloned() {
        solved_lists.push(SolvedList {
            list_path,
            store_directory,
        });
    }
    let model = train_premise_reranker(&solved_lists)?;
    eprintln!("Trained on {} candidates.", model.sample_count);
    print!("{}", model.text);
    Ok(())
}
