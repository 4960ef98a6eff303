//! `prentice serve`: answers JSON-RPC requests on standard input.

use super::CommandError;
use super::options::{SearchOptions, parse_seconds, resolve_thread_count};
use super::store::open_or_create_store;
use crate::portfolio::Session;
use crate::server::Server;
use crate::store::Store;
use clap::Args;
use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

#[derive(Args)]
pub struct Arguments {
    /// Start from this store, and add each proof to it [default: learn in memory only]
    #[arg(long = "store", value_name = "DIR")]
    store_directory: Option<PathBuf>,
    /// Wall-clock seconds for a proof, unless the request gives its own
    #[arg(long = "time", value_name = "S", default_value = "10", value_parser = parse_seconds)]
    timeout: Duration,
    /// Threads to search on [default: all cores]
    #[arg(long = "cores", value_name = "N")]
    core_count: Option<NonZeroUsize>,
    #[command(flatten)]
    search: SearchOptions,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, CommandError> {
    let prover = arguments
        .search
        .build_prover(resolve_thread_count(arguments.core_count))?;
    let store = match &arguments.store_directory {
        Some(directory) => open_or_create_store(directory)?,
        None => Store::in_memory()?,
    };
    let session = Session::new(prover, store)?;
    let mut server = Server::new(
        session,
        arguments.timeout,
        arguments.search.compute_search_memory_limit(),
    );
    server.run(io::stdin(), io::stdout())?;
    Ok(ExitCode::SUCCESS)
}
