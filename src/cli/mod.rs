//! The command line: argument parsing, progress and output. Each command has a module.

mod check;
mod compare;
mod features;
mod flags;
mod learn;
mod options;
mod output;
mod pass_progress;
mod premises;
mod prove;
mod serve;
mod store;
mod tune;
mod watchdog;

use clap::error::ContextKind;
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

const PROGRAM_NAME: &str = "prentice";
/// The exit code for invalid arguments or input.
const EXIT_BAD_INPUT: u8 = 2;
/// The exit code of a merge after which the shards have more work.
const EXIT_SHARDS_PENDING: u8 = 3;

/// An error that ends a command.
type CommandError = Box<dyn std::error::Error + Send + Sync>;

/// A theorem prover that learns from its own proofs
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true
)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    prove: Option<prove::Arguments>,
}

#[derive(Subcommand)]
enum Command {
    /// Prove one problem (the default command)
    Prove(prove::Arguments),
    /// Prove a library in order, learning from each proof
    Learn(learn::Arguments),
    /// Check a proof that `prove` printed
    Check(check::Arguments),
    /// Compare results files
    Compare(compare::Arguments),
    /// Rank premises, import known dependencies, or evaluate a selector
    Premises(premises::Arguments),
    /// Fit modes and schedules, guidance weights, or the choice of E's heuristic to a corpus
    #[command(subcommand)]
    Tune(tune::Tuner),
    /// Show, export, merge or forget what was learned
    Store(store::Arguments),
    /// Keep a library in memory, and answer JSON-RPC requests on standard input
    Serve(serve::Arguments),
    /// Print a problem's 14 static and 39 dynamic features
    Features(features::Arguments),
    /// List the options of a mode in a strategy file
    Flags,
    /// Print a script that completes these commands in a shell
    Completions { shell: Shell },
}

/// Runs the command that the arguments of the process name.
pub fn main() -> ExitCode {
    let start_time = Instant::now();
    let result = match parse_command() {
        Command::Prove(arguments) => prove::run(&arguments, start_time),
        Command::Learn(arguments) => learn::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Premises(arguments) => premises::run(arguments),
        Command::Tune(tuner) => tune::run(&tuner),
        Command::Store(arguments) => store::run(&arguments),
        Command::Serve(arguments) => serve::run(&arguments),
        Command::Features(arguments) => features::run(&arguments),
        Command::Flags => flags::run(),
        Command::Completions { shell } => print_completions(shell),
    };
    match result {
        Ok(exit_code) => exit_code,
        Err(error) if error.downcast_ref().is_some_and(output::is_broken_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            output::print_error(&error);
            ExitCode::from(EXIT_BAD_INPUT)
        }
    }
}

/// Parses the arguments of the process, or prints a usage error and exits.
fn parse_command() -> Command {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() => find_misspelled_command().unwrap_or(error).exit(),
        Err(help) => help.exit(),
    };
    if arguments.command.is_none()
        && let Some(error) = find_misspelled_command()
    {
        error.exit();
    }
    let command = arguments.command.or(arguments.prove.map(Command::Prove));
    command.expect("clap requires a command or a file")
}

/// Returns an error that suggests a command, if the arguments have a word that resembles one.
///
/// Where a command has a default, clap takes an unknown word for a file name and suggests nothing.
/// So the word is parsed again, by a parser that has only the commands.
fn find_misspelled_command() -> Option<clap::Error> {
    let root = Arguments::command();
    let mut parent = &root;
    let mut usage_name = PROGRAM_NAME.to_owned();
    for argument in std::env::args_os().skip(1) {
        let word = argument.to_str()?;
        if let Some(command) = parent.find_subcommand(word) {
            parent = command;
            usage_name = format!("{usage_name} {word}");
            continue;
        }
        if !word.chars().all(char::is_alphabetic) || Path::new(word).exists() {
            return None;
        }
        let parser = clap::Command::new(PROGRAM_NAME)
            .bin_name(usage_name)
            .subcommands(parent.get_subcommands().cloned());
        let error = parser.try_get_matches_from([PROGRAM_NAME, word]).err()?;
        let has_suggestion = error.get(ContextKind::SuggestedSubcommand).is_some();
        return has_suggestion.then_some(error);
    }
    None
}

fn print_completions(shell: Shell) -> Result<ExitCode, CommandError> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), PROGRAM_NAME, &mut script);
    output::print_result(String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}
