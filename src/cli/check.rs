//! `prentice check`: replays a printed proof in the kernel.

use super::{CommandError, output};

use crate::logic::TermBank;
use crate::tptp::{ReadError, Reader, check_proof_text, load_text};
use clap::Args;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Args)]
pub struct Arguments {
    /// The TPTP problem
    file: PathBuf,
    /// What `prove` printed for it, or - for standard input
    proof: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, CommandError> {
    match check_proof(arguments) {
        Ok(step_count) => {
            output::print_result(format_args!("The proof is valid: {step_count} steps."))?;
            Ok(ExitCode::SUCCESS)
        }
        Err(error) => {
            output::print_read_error(&error);
            Ok(ExitCode::FAILURE)
        }
    }
}

/// Returns the number of steps of the proof, if it is valid.
fn check_proof(arguments: &Arguments) -> Result<usize, ReadError> {
    let mut bank = TermBank::new();
    let problem = Reader::from_environment().read_file(&mut bank, &arguments.file)?;
    let proof_name = arguments.proof.to_string_lossy();
    let proof_text = load_text(&arguments.proof)?;
    let theorem = check_proof_text(&bank, &problem, &proof_name, proof_text)?;
    Ok(theorem.steps().len())
}
