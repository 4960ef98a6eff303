//! Remakes a built-in model from a directory of corpora (`training/README.md`).
//!
//!     cargo run --release --example remake -- MODEL CORPORA

use clap::Parser;
use prentice::training::{BuiltInModel, remake_model};
use std::error::Error;
use std::path::{Path, PathBuf};

#[derive(Parser)]
struct Arguments {
    model: BuiltInModel,
    /// A directory with a subdirectory for each corpus, which has its `.list` files
    #[arg(value_name = "CORPORA")]
    corpora_directory: PathBuf,
    /// Rounds of searching and training, for a model that selects steps and for the strategy
    #[arg(long = "rounds", value_name = "N", default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    round_count: u64,
    /// The directory from which an interrupted run resumes
    #[arg(long = "work", value_name = "DIR", default_value = "target/remake")]
    work_directory: PathBuf,
    /// The file to write [default: the model's file in the repository]
    #[arg(long = "out", value_name = "FILE")]
    output_path: Option<PathBuf>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Arguments::parse();
    let model_path = arguments.model.path();
    let file_name = model_path.file_name().expect("a model is a file");
    let content = remake_model(
        arguments.model,
        &arguments.corpora_directory,
        &arguments.work_directory.join(file_name),
        arguments.round_count,
        |line| eprintln!("{line}"),
    )?;
    let default_path = Path::new(env!("CARGO_MANIFEST_DIR")).join(model_path);
    let output_path = arguments.output_path.unwrap_or(default_path);
    std::fs::write(&output_path, content)?;
    println!("Wrote {}", output_path.display());
    Ok(())
}
