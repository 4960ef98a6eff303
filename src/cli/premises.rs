//! `prentice premises`: ranks a problem's axioms, imports known proofs, or evaluates a selector.

use super::store::{DEFAULT_STORE_DIRECTORY, open_writable_store};
use super::{CommandError, output};
use crate::corpus::{DependencyGraph, evaluate_selector, import_proofs};
use crate::guidance::Model;
use crate::logic::{ContentHasher, TermBank};
use crate::premises::{PremiseIndex, Query, Selector};
use crate::store::Store;
use crate::tptp::{ReadError, Reader};
use clap::{Args, Subcommand};
use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Args)]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true
)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    rank: Option<RankArguments>,
}

#[derive(Subcommand)]
enum Action {
    /// Rank a problem's axioms, best first (the default)
    Rank(RankArguments),
    /// Add a library's known dependencies to a store
    Import(ImportArguments),
    /// Score a selector on known dependencies, learning only from earlier theorems
    Evaluate(EvaluateArguments),
}

#[derive(Args)]
struct RankArguments {
    /// A TPTP problem, or - for standard input
    file: PathBuf,
    /// The premise selector
    #[arg(long, value_enum, default_value_t)]
    selector: Selector,
    /// Use what this store has learned
    #[arg(long = "store", value_name = "DIR")]
    store_directory: Option<PathBuf>,
    /// Print only the best N [default: all]
    #[arg(long = "top", value_name = "N")]
    max_count: Option<usize>,
}

#[derive(Args)]
struct ImportArguments {
    #[command(flatten)]
    library: LibraryFiles,
    /// The store to add the proofs to
    #[arg(long = "store", value_name = "DIR", default_value = DEFAULT_STORE_DIRECTORY)]
    store_directory: PathBuf,
}

#[derive(Args)]
struct EvaluateArguments {
    #[command(flatten)]
    library: LibraryFiles,
    /// The premise selector
    #[arg(long, value_enum, default_value_t)]
    selector: Selector,
    /// Count recall and full cover among this many of the best
    #[arg(
        long = "at",
        value_name = "N,...",
        value_delimiter = ',',
        default_value = "16,64,256"
    )]
    cutoffs: Vec<usize>,
    /// Score only the last N theorems [default: all]
    #[arg(long = "last", value_name = "N")]
    scored_count: Option<usize>,
}

#[derive(Args)]
struct LibraryFiles {
    /// A TPTP file with the library's statements
    statements: PathBuf,
    /// A file with a line `name:premise premise ...` for each proof
    dependencies: PathBuf,
    /// A file with the statements' names in library order [default: their order in STATEMENTS]
    #[arg(long, value_name = "FILE")]
    order: Option<PathBuf>,
}

impl LibraryFiles {
    fn load(&self) -> Result<DependencyGraph, ReadError> {
        DependencyGraph::load(&self.statements, &self.dependencies, self.order.as_deref())
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode, CommandError> {
    let action = arguments.action.or(arguments.rank.map(Action::Rank));
    let report = match action.expect("clap requires an action or a file") {
        Action::Rank(arguments) => rank_axioms(&arguments)?,
        Action::Import(arguments) => import_library(&arguments)?,
        Action::Evaluate(arguments) => evaluate_library(&arguments)?,
    };
    output::print_result(report)?;
    Ok(ExitCode::SUCCESS)
}

fn rank_axioms(arguments: &RankArguments) -> Result<String, CommandError> {
    let mut bank = TermBank::new();
    let problem = Reader::from_environment().read_file(&mut bank, &arguments.file)?;
    if !problem.has_goal() {
        let message = "has no conjecture to rank the axioms for";
        return Err(ReadError::for_file(&arguments.file.to_string_lossy(), message).into());
    }
    let model = match &arguments.store_directory {
        Some(directory) => Store::open_existing(directory)?.load_search_model(None)?,
        None => Model::default(),
    };
    let mut premise_index = PremiseIndex::default();
    let mut hasher = ContentHasher::default();
    let query = Query::for_problem(
        &mut premise_index,
        &bank,
        &mut hasher,
        &problem,
        &model.premises,
    );
    let max_count = arguments.max_count.unwrap_or(usize::MAX);
    let mut table = "name\tscore".to_owned();
    for (axiom, score) in query.rank_axioms(&problem, arguments.selector, max_count) {
        write!(table, "\n{}\t{score}", axiom.name)?;
    }
    Ok(table)
}

fn import_library(arguments: &ImportArguments) -> Result<String, CommandError> {
    let mut library = arguments.library.load()?;
    library.remove_valid_premises();
    let mut store = open_writable_store(&arguments.store_directory)?;
    let added_count = import_proofs(&library, &mut store)?;
    Ok(format!(
        "Added {added_count} of {} proofs to the store in {}; the rest were there.",
        library.count_proofs(),
        arguments.store_directory.display()
    ))
}

fn evaluate_library(arguments: &EvaluateArguments) -> Result<String, CommandError> {
    let evaluation = evaluate_selector(
        &arguments.library.load()?,
        arguments.selector,
        arguments.scored_count.unwrap_or(usize::MAX),
        &arguments.cutoffs,
    );
    Ok(evaluation.to_string())
}
