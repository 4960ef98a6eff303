//! Trains the built-in weights of the clause scorer on the proofs in the given stores.
//!
//!     cargo run --release --example train -- STORE... > weights.tsv

use prentice::training::train_clause_scorer;
use std::error::Error;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    let store_directories: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let model = train_clause_scorer(&store_directories)?;
    eprintln!("Trained on {} proofs.", model.sample_count);
    print!("{}", model.text);
    Ok(())
}
