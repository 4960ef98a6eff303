//! `prove` under limits on time, ticks, memory, address space and nesting depth.

mod common;

use common::{
    INFINITE_MODEL_PROBLEM, build_command, create_temp_directory, decode_output, run_prentice,
};
use std::process::{Command, Stdio};
use tempfile::TempDir;

/// Creates `doubling.p`, whose conjecture has 2^60 symbols once its `$let` terms are expanded.
fn create_exponential_problem() -> TempDir {
    let bindings = "$let(g: $i > $i, g(X) := g(g(X)), ".repeat(60);
    let problem = format!("tff(g, conjecture, {bindings} p(g(a)) {}).", ")".repeat(60));
    create_temp_directory(&[("doubling.p", problem)])
}

/// Creates `deep.p`, a theorem with a term of `depth` nested applications.
fn create_deep_problem(depth: usize) -> TempDir {
    let term = format!("{}a{}", "f(".repeat(depth), ")".repeat(depth));
    let problem = format!("fof(a, axiom, ![X]: p(X)). fof(g, conjecture, p({term})).");
    create_temp_directory(&[("deep.p", problem)])
}

fn run_under_address_space_limit(
    directory: &TempDir,
    kibibytes: u32,
    arguments: &str,
) -> (i32, String, String) {
    let mut command = Command::new("sh");
    command.current_dir(directory.path());
    command
        .arg("-c")
        .arg(format!(r#"ulimit -v {kibibytes} && exec "$0" {arguments}"#));
    command.arg(env!("CARGO_BIN_EXE_prentice"));
    decode_output(command.output().unwrap())
}

#[test]
fn time_limit_stops_a_blocked_read_and_prints_statistics() {
    let directory = tempfile::tempdir().unwrap();
    let mut command = build_command(directory.path(), "- --time 0.1 --statistics");
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut prover = command.spawn().unwrap();
    let _open_stdin = prover.stdin.take();
    let (code, stdout, stderr) = decode_output(prover.wait_with_output().unwrap());
    assert_eq!(code, 1);
    assert_eq!(stdout, "% SZS status Timeout for stdin\n");
    assert!(stderr.starts_with("mode none, 0 ticks"), "{stderr}");
}

#[test]
fn time_limit_stops_a_search_and_prints_statistics() {
    let directory = create_temp_directory(&[("endless.p", INFINITE_MODEL_PROBLEM)]);
    for _ in 0..10 {
        let (_, stdout, stderr) =
            run_prentice(directory.path(), "endless.p --time 0.05 --statistics");
        assert_eq!(stdout, "% SZS status Timeout for endless\n");
        assert_eq!(stderr.matches(" inferences, ").count(), 1, "{stderr}");
    }
}

#[test]
fn tick_limit_stops_a_search_deterministically() {
    let directory = create_temp_directory(&[("endless.p", INFINITE_MODEL_PROBLEM)]);
    let run_once = || {
        let arguments = "endless.p --ticks 2000000 --time 600 --cores 1 --statistics";
        let (_, stdout, stderr) = run_prentice(directory.path(), arguments);
        assert_eq!(stdout, "% SZS status Timeout for endless\n");
        stderr.split_once(" inferences").unwrap().0.to_owned()
    };
    assert_eq!(run_once(), run_once());
}

#[test]
fn time_limit_stops_exponential_expansion() {
    let directory = create_exponential_problem();
    let (_, stdout, _) = run_prentice(directory.path(), "doubling.p --time 0.1");
    assert_eq!(stdout, "% SZS status Timeout for doubling\n");
}

#[test]
fn memory_limit_stops_exponential_expansion() {
    let directory = create_exponential_problem();
    let (_, stdout, _) = run_prentice(directory.path(), "doubling.p --time 600 --memory 64");
    assert_eq!(stdout, "% SZS status MemoryOut for doubling\n");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs RLIMIT_AS")]
fn address_space_limit_gives_memory_out() {
    let directory = create_exponential_problem();
    for kibibytes in [60_000, 150_000, 400_000] {
        let (code, stdout, stderr) =
            run_under_address_space_limit(&directory, kibibytes, "doubling.p --time 600 --cores 8");
        assert_eq!(
            stdout, "% SZS status MemoryOut for doubling\n",
            "{kibibytes} KiB: {stderr}"
        );
        assert_eq!(code, 1);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs RLIMIT_AS")]
fn eight_threads_search_under_an_address_space_limit() {
    let directory = create_temp_directory(&[("endless.p", INFINITE_MODEL_PROBLEM)]);
    let arguments = "endless.p --time 600 --cores 8 --ticks 10000000";
    let (_, stdout, stderr) = run_under_address_space_limit(&directory, 400_000, arguments);
    assert_eq!(stdout, "% SZS status Timeout for endless\n");
    assert_eq!(stderr, "");
}

#[test]
fn memory_limit_in_one_mode_loses_no_proof() {
    // Unfolding the definitions doubles a term 40 times, and the proof needs none of them.
    let mut problem =
        "thf(t, type, f0: $i > $i). thf(t, type, p: $i > $o). thf(t, type, c: $i).".to_owned();
    for index in 1..40 {
        let previous = format!("f{}", index - 1);
        problem += &format!("thf(t, type, f{index}: $i > $i).");
        problem +=
            &format!("thf(d, definition, f{index} = (^[X: $i]: ({previous} @ ({previous} @ X)))).");
    }
    problem += "thf(a, axiom, p @ (f39 @ c)). thf(b, axiom, ![X: $i]: (p @ X)).";
    problem += "thf(g, conjecture, p @ c).";
    let directory = create_temp_directory(&[("doubling.p", problem)]);
    let arguments = "doubling.p --memory 200 --time 600 --cores 1 --proof none";
    let (_, stdout, _) = run_prentice(directory.path(), arguments);
    assert_eq!(stdout, "% SZS status Theorem for doubling\n");
}

#[test]
fn deep_term_is_proved_and_checked() {
    let directory = create_deep_problem(100_000);
    let (code, proof, _) = run_prentice(directory.path(), "deep.p --time 600");
    assert_eq!(code, 0);
    std::fs::write(directory.path().join("proof"), proof).unwrap();
    let (code, _, stderr) = run_prentice(directory.path(), "check deep.p proof");
    assert_eq!(code, 0, "{stderr}");
}

#[test]
fn term_deeper_than_the_limit_is_rejected() {
    let directory = create_deep_problem(300_000);
    let (code, _, stderr) = run_prentice(directory.path(), "deep.p --time 600");
    assert_eq!(code, 2);
    assert!(stderr.contains("deeper than the limit"), "{stderr}");
}
