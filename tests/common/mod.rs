//! Functions that several integration tests use.

#![allow(dead_code, reason = "each test file uses its own subset")]

pub mod random;

use prentice::{Limits, Outcome, Prover};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// No test comes near this time, even on one busy core.
const TIMEOUT: Duration = Duration::from_secs(300);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// A problem that has only infinite models, so that every search runs until it is stopped.
pub const INFINITE_MODEL_PROBLEM: &str =
    include_str!("../../problems/cases/limits_infinite_model_only.p");

pub fn problems_directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("problems")
}

/// Returns limits that only a hanging test reaches.
pub fn long_timeout() -> Limits {
    Limits::lasting(TIMEOUT)
}

/// Polls `condition` until it is true. Panics with `description` after a long timeout.
#[track_caller]
pub fn wait_until(description: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + TIMEOUT;
    while !condition() {
        assert!(
            Instant::now() < deadline,
            "timed out waiting until {description}"
        );
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// Attempts `problem`, and checks any proof again from its printed text.
#[track_caller]
pub fn prove_and_check(prover: &Prover, problem: &str, limits: &Limits) -> Outcome {
    let outcome = prover.prove_text(problem, None, limits);
    assert_eq!(outcome.internal_error, None, "{problem}");
    if let Some(proof) = &outcome.proof
        && let Err(error) = prentice::check_proof(problem, proof)
    {
        panic!("{error}\n{problem}\n{proof}");
    }
    outcome
}

/// Returns a theorem that is different for each `index`.
pub fn make_trivial_problem(index: usize) -> String {
    format!(
        "fof(rule, axiom, ![X]: (p(X) => q(X))). fof(fact, axiom, p(c{index})). \
         fof(goal, conjecture, q(c{index}))."
    )
}

/// Returns a command that runs the binary in `directory` with the space-separated `arguments`.
pub fn build_command(directory: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_prentice"));
    command.current_dir(directory);
    command.args(arguments.split_whitespace());
    command.env_remove("TPTP");
    command.env_remove("PRENTICE_EPROVER");
    command
}

/// Runs the binary in `directory`, and returns its exit code, standard output and standard error.
pub fn run_prentice(directory: &Path, arguments: &str) -> (i32, String, String) {
    decode_output(build_command(directory, arguments).output().unwrap())
}

/// Returns the exit code, standard output and standard error in `output`.
pub fn decode_output(output: Output) -> (i32, String, String) {
    let stdout = String::from_utf8(output.stdout).unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    let Some(code) = output.status.code() else {
        panic!(
            "the process ended with {}\n{stdout}\n{stderr}",
            output.status
        );
    };
    (code, stdout, stderr)
}

/// Creates a temporary directory with `files`, each a relative path and its content.
pub fn create_temp_directory(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (relative_path, content) in files {
        let path = directory.path().join(relative_path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    directory
}

/// Returns the paths of the problems of the sample library, in order.
pub fn list_library_problems() -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(problems_directory().join("library")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "p") {
            paths.push(path);
        }
    }
    paths.sort();
    paths
}

/// Creates a temporary directory whose file `list` has the first `problem_count` library problems.
pub fn create_library_sample(problem_count: usize) -> TempDir {
    let mut list = String::new();
    for path in &list_library_problems()[..problem_count] {
        list += &format!("{}\n", path.display());
    }
    create_temp_directory(&[("list", list)])
}
