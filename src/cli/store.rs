//! `prentice store`, and the functions with which every command opens a store for writing.

use super::{CommandError, output};
use crate::report::{ExportError, StoreSummary, export_training_data};
use crate::store::{ShardRole, Store, StoreError};
use clap::{Args, Subcommand};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

pub const DEFAULT_STORE_DIRECTORY: &str = "./prentice-store";
const DEFAULT_LABEL_COUNT: usize = 10;

#[derive(Args)]
pub struct Arguments {
    /// The directory of the store
    #[arg(long = "store", global = true, value_name = "DIR")]
    #[arg(default_value = DEFAULT_STORE_DIRECTORY)]
    store_directory: PathBuf,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Count what was learned, and list the labels with the greatest weights (the default)
    Show {
        /// Labels to show for each topic
        #[arg(long = "top", value_name = "N", default_value_t = DEFAULT_LABEL_COUNT)]
        label_count: usize,
    },
    /// Print the examples as JSON Lines
    Export,
    /// Add the proofs of other stores, each proof once
    Merge {
        /// The stores to copy from
        #[arg(required = true, value_name = "DIR")]
        source_directories: Vec<PathBuf>,
    },
    /// Remove all that was learned from some problems
    Forget {
        /// The names of the problems, as `export` prints them
        #[arg(required = true, value_name = "PROBLEM")]
        problems: Vec<String>,
    },
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, CommandError> {
    let directory = &arguments.store_directory;
    match &arguments.action {
        None => show_store(directory, DEFAULT_LABEL_COUNT)?,
        Some(Action::Show { label_count }) => show_store(directory, *label_count)?,
        Some(Action::Export) => export_store(directory)?,
        Some(Action::Merge { source_directories }) => merge_stores(directory, source_directories)?,
        Some(Action::Forget { problems }) => forget_problems(directory, problems)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn show_store(directory: &Path, label_count: usize) -> Result<(), CommandError> {
    let store = Store::open_existing(directory)?;
    Ok(output::print_result(StoreSummary::load(
        &store,
        label_count,
    )?)?)
}

fn export_store(directory: &Path) -> Result<(), CommandError> {
    let store = Store::open_existing(directory)?;
    match export_training_data(&store, BufWriter::new(io::stdout().lock())) {
        Err(ExportError::Output(error)) if output::is_broken_pipe(&error) => Ok(()),
        result => Ok(result?),
    }
}

fn merge_stores(directory: &Path, source_directories: &[PathBuf]) -> Result<(), CommandError> {
    // An invalid source is reported before anything is created or merged.
    for source_directory in source_directories {
        Store::open_existing(source_directory)?;
    }
    let mut store = open_writable_store(directory)?;
    for source_directory in source_directories {
        let added_count = store.merge(&Store::open_existing(source_directory)?)?;
        let source_name = source_directory.display();
        output::print_result(format_args!("{source_name}: {added_count} new proofs"))?;
    }
    Ok(store.checkpoint()?)
}

fn forget_problems(directory: &Path, problems: &[String]) -> Result<(), CommandError> {
    let mut store = Store::open_existing(directory)?;
    require_writable(&store, directory)?;
    let proof_count = store.delete_problems(problems)?.map_err(|name| {
        let store_name = directory.display();
        format!("store {store_name}: there is no problem called `{name}`")
    })?;
    store.checkpoint()?;
    output::print_result(format_args!("Proofs forgotten: {proof_count}"))?;
    Ok(())
}

/// Opens the store in `directory`, or creates it. Reports on standard error if the store is new, so
/// that a mistyped `--store` is noticed, or if it is read-only.
pub fn open_or_create_store(directory: &Path) -> Result<Store, StoreError> {
    let store = Store::open(directory)?;
    report_store_state(&store, directory);
    Ok(store)
}

/// Like [`open_or_create_store`], except that a shard only reads the store, and that a merge
/// requires a writable one.
pub fn open_store_for_role(directory: &Path, role: ShardRole) -> Result<Store, CommandError> {
    match role {
        ShardRole::Unsharded => Ok(open_or_create_store(directory)?),
        ShardRole::Shard(_) => Ok(Store::open_for_role(directory, role)?),
        ShardRole::Merge => open_writable_store(directory),
    }
}

/// Like [`open_or_create_store`], except that a read-only store is an error.
pub fn open_writable_store(directory: &Path) -> Result<Store, CommandError> {
    let store = Store::open(directory)?;
    require_writable(&store, directory)?;
    report_store_state(&store, directory);
    Ok(store)
}

fn require_writable(store: &Store, directory: &Path) -> Result<(), String> {
    if store.is_read_only() {
        let store_name = directory.display();
        return Err(format!(
            "store {store_name}: it is read-only, and this command writes to it"
        ));
    }
    Ok(())
}

fn report_store_state(store: &Store, directory: &Path) {
    let store_name = directory.display();
    if store.was_created() {
        output::print_diagnostic(format_args!("Created a new store in {store_name}"));
    } else if store.is_read_only() {
        output::print_diagnostic(format_args!(
            "The store in {store_name} is read-only, so nothing is saved to it"
        ));
    }
}
