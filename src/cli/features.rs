//! `prentice features`: prints the problem features of Bridge (2010, appendix A.2).

use super::{CommandError, output};
use crate::engines::measure_search_features;
use crate::logic::TermBank;
use crate::tptp::Reader;
use clap::Args;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Args)]
pub struct Arguments {
    /// A TPTP problem, or - for standard input
    file: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, CommandError> {
    let mut bank = TermBank::new();
    let problem = Reader::from_environment().read_file(&mut bank, &arguments.file)?;
    let features = measure_search_features(&bank, &problem, u64::MAX);
    for (kind, values) in [
        ("static", &features.static_features[..]),
        ("dynamic", &features.dynamic_features[..]),
    ] {
        for (number, value) in (1..).zip(values) {
            output::print_result(format_args!("{kind}\t{number}\t{value}"))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
