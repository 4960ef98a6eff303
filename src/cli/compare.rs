//! `prentice compare`: compares results files with the first of them.

use super::{CommandError, output};
use crate::corpus::ProblemList;
use crate::report::{Comparison, ResultsFile, RunResults, render_html};
use crate::store::merge_attempts;
use ahash::HashSet;
use clap::Args;
use itertools::Itertools;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(Args)]
pub struct Arguments {
    /// Files written by `learn --results`; the first is the baseline
    #[arg(required = true, value_name = "RESULTS")]
    results_paths: Vec<PathBuf>,
    /// Count only the problems in this list
    #[arg(long = "only", value_name = "LIST")]
    filter_path: Option<PathBuf>,
    /// Name each problem gained or lost
    #[arg(long = "names")]
    print_names: bool,
    /// Also write a page with plots and a significance test
    #[arg(long = "html", value_name = "FILE")]
    html_path: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, CommandError> {
    let filter = arguments.filter_path.as_deref().map(ProblemList::load);
    let filter = filter.transpose()?;
    let mut runs = Vec::new();
    for path in &arguments.results_paths {
        runs.push(load_run(path)?);
    }
    if let Some(list) = &filter {
        restrict_to_list(&mut runs, list);
    }

    let comparison = Comparison::new(&runs);
    if let Some(path) = &arguments.html_path {
        let input_paths = arguments.results_paths.iter().chain(&arguments.filter_path);
        let problem_files = filter.iter().flat_map(ProblemList::iter_input_files);
        output::check_output_path(path, input_paths.cloned().chain(problem_files))?;
        std::fs::write(path, render_html(&comparison))
            .map_err(|error| format!("{}: {error}", path.display()))?;
    }
    output::print_result(&comparison)?;
    if arguments.print_names {
        for line in comparison.describe_changes() {
            output::print_result(line)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn load_run(path: &Path) -> Result<RunResults, CommandError> {
    let name = path.display().to_string();
    let file = ResultsFile::load(path)?;
    if !file.unknown_statuses.is_empty() {
        let statuses = file.unknown_statuses.iter().join(", ");
        output::print_diagnostic(format_args!(
            "{name}: these statuses count as no proof: {statuses}"
        ));
    }
    Ok(RunResults {
        name,
        attempts: merge_attempts(file.attempts),
    })
}

/// Removes the attempts on problems outside `list`, and reports the entries that match no attempt.
fn restrict_to_list(runs: &mut [RunResults], list: &ProblemList) {
    let listed: HashSet<&String> = list.problems.iter().collect();
    let mut attempted = HashSet::default();
    for RunResults { attempts, .. } in runs {
        attempts.retain(|attempt| listed.contains(&attempt.problem));
        attempted.extend(attempts.iter().map(|attempt| &attempt.problem));
    }
    let mut entries = list.problems.iter();
    if let Some(example) = entries.find(|problem| !attempted.contains(problem)) {
        output::print_diagnostic(format_args!(
            "--only: {} of {} problems are in no results file, such as `{example}`",
            listed.len() - attempted.len(),
            listed.len()
        ));
    }
}
