//! Tests of `prentice learn --budget`.

mod common;

use common::{INFINITE_MODEL_PROBLEM, create_temp_directory, make_trivial_problem, run_prentice};
use std::path::Path;
use tempfile::TempDir;

/// The first attempt on a problem has few ticks, and is far from its time limit.
const LEARN_COMMAND: &str = "learn . --jobs 1 --engine saturation --ticks 2000 --time 0.5";
const HARD_PROBLEM: &str = "
    fof(associativity, axiom, ![X, Y, Z]: m(m(X, Y), Z) = m(X, m(Y, Z))).
    fof(identity, axiom, ![X]: m(e, X) = X).
    fof(inverse, axiom, ![X]: m(i(X), X) = e).
    fof(goal, conjecture, ![X, Y]: i(m(X, Y)) = m(i(Y), i(X))).";

fn create_corpus() -> TempDir {
    create_temp_directory(&[
        ("easy.p", make_trivial_problem(0).as_str()),
        ("hard.p", HARD_PROBLEM),
    ])
}

/// Returns the problem, the round and the status of each attempt in the store.
fn read_attempts(directory: &Path) -> Vec<(String, u32, String)> {
    let database =
        rusqlite::Connection::open(directory.join("prentice-store/store.sqlite")).unwrap();
    let mut statement = database
        .prepare("SELECT problem, round, status FROM attempts ORDER BY rowid")
        .unwrap();
    let rows = statement.query_map([], |row| row.try_into()).unwrap();
    rows.map(Result::unwrap).collect()
}

#[track_caller]
fn run_learn(directory: &Path, arguments: &str) -> String {
    let (exit_code, stdout, stderr) =
        run_prentice(directory, &format!("{LEARN_COMMAND} {arguments}"));
    assert_eq!(exit_code, 0, "{stderr}");
    stdout
}

#[test]
fn retries_raise_the_limit_until_every_problem_is_solved() {
    let directory = create_corpus();
    let stdout = run_learn(directory.path(), "--budget 10h");
    assert!(stdout.contains("CPU seconds   proved"), "{stdout}");
    let attempts = read_attempts(directory.path());
    let (problem, round, status) = attempts.last().unwrap();
    assert_eq!((problem.as_str(), status.as_str()), ("hard.p", "Theorem"));
    assert!(*round > 1);
    assert_eq!(
        attempts
            .iter()
            .filter(|attempt| attempt.0 == "easy.p")
            .count(),
        1
    );
}

#[test]
fn larger_budget_continues_the_pass() {
    let directory = create_corpus();
    run_learn(directory.path(), "--budget 0.9");
    let earlier_attempts = read_attempts(directory.path());
    assert_eq!(earlier_attempts.last().unwrap().2, "Timeout");
    run_learn(directory.path(), "--budget 0.9");
    assert_eq!(read_attempts(directory.path()), earlier_attempts);

    run_learn(directory.path(), "--budget 10h");
    let attempts = read_attempts(directory.path());
    assert!(attempts.starts_with(&earlier_attempts));
    assert_eq!(
        attempts
            .iter()
            .filter(|attempt| attempt.2 == "Theorem")
            .count(),
        2
    );
}

#[test]
fn pass_ends_when_no_retry_fits_the_budget() {
    let directory = create_temp_directory(&[("endless.p", INFINITE_MODEL_PROBLEM)]);
    run_learn(directory.path(), "--budget 7s");
    // The limits are 0.5, 1, 2 and 4 seconds.
    assert_eq!(read_attempts(directory.path()).len(), 4);
}

#[test]
fn shards_make_the_attempts_of_one_process() {
    let single = create_corpus();
    run_learn(single.path(), "--budget 10h --offline");
    let sharded = create_corpus();
    let merge_command = format!("{LEARN_COMMAND} --budget 10h --offline --merge");
    while run_prentice(sharded.path(), &merge_command).0 == 3 {
        for shard in ["1/2", "2/2"] {
            run_learn(
                sharded.path(),
                &format!("--budget 10h --offline --shard {shard}"),
            );
        }
    }
    assert_eq!(read_attempts(sharded.path()), read_attempts(single.path()));
}

#[test]
fn invalid_budget_is_a_usage_error() {
    let directory = create_corpus();
    for (arguments, expected) in [
        ("--budget soon", "a duration such as `90m` or `2h`"),
        ("--budget 0s", "--budget"),
        ("--budget 1h --rounds 2", "cannot be used with"),
        ("--budget 1s --time 2", "`--budget` is less than `--time`"),
    ] {
        let (exit_code, _, stderr) =
            run_prentice(directory.path(), &format!("learn . {arguments}"));
        assert_eq!(exit_code, 2);
        assert!(stderr.contains(expected), "{stderr}");
    }
}
