//! `prove` with a shell script as a mock of E: the fallback, untrusted output, and orphans.

mod common;

use common::{build_command, create_temp_directory, decode_output, run_prentice, wait_until};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use tempfile::TempDir;

const THEOREM: &str = "fof(a, axiom, ![X]: (p(X) => q(f(X)))). fof(b, axiom, p(c)).
                       fof(g, conjecture, ?[Y]: q(Y)).";
const TYPED_THEOREM: &str = "tff(t, type, t: $tType). tff(g, conjecture, ![X: t]: X = X).";
const NON_THEOREM: &str = "fof(a, axiom, p | q). fof(b, axiom, ~p | ~q). fof(g, conjecture, p).";
/// A wrapper script that runs the real program as a child, and records the ids of both.
const WRAPPER_SCRIPT: &str = "echo $$ >>pids\nsh -c 'echo $$ >>pids; exec sleep 600'\nexit 0";

/// Creates a directory with the problems, and a program `e` that runs `script`.
fn create_mock_eprover(script: &str) -> TempDir {
    let program = format!("#!/bin/sh\n[ \"$1\" = --version ] && exit\n{script}");
    let directory = create_temp_directory(&[
        ("theorem.p", THEOREM),
        ("typed.p", TYPED_THEOREM),
        ("non-theorem.p", NON_THEOREM),
        ("pids", ""),
        ("e", &program),
    ]);
    let permissions = std::fs::Permissions::from_mode(0o755);
    std::fs::set_permissions(directory.path().join("e"), permissions).unwrap();
    directory
}

fn spawn_prover(directory: &Path, time_limit: &str) -> Child {
    let mut command = build_command(directory, "theorem.p --engine e --eprover ./e --time");
    command.arg(time_limit);
    command.stdout(Stdio::null());
    command.spawn().unwrap()
}

fn read_pids(directory: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(directory.join("pids")).unwrap();
    text.lines().map(str::to_owned).collect()
}

fn is_alive(pid: &str) -> bool {
    let output = Command::new("ps")
        .args(["-o", "stat=", "-p", pid])
        .output()
        .unwrap();
    output.stdout.first().is_some_and(|&state| state != b'Z')
}

#[test]
fn missing_eprover_is_an_error_if_requested() {
    let directory = create_mock_eprover("");
    let mut command = build_command(directory.path(), "theorem.p --engine e");
    let (code, _, stderr) = decode_output(command.env("PATH", "").output().unwrap());
    assert_eq!(code, 2);
    assert!(stderr.contains("apt-get install eprover"), "{stderr}");
}

#[test]
fn fallback_reports_the_engine_that_ran() {
    let directory = create_mock_eprover("");
    let arguments = "typed.p --engine e --eprover ./e --statistics --time 600";
    let (code, _, stderr) = run_prentice(directory.path(), arguments);
    assert_eq!(code, 0);
    assert!(
        stderr.contains("the saturation engine ran instead"),
        "{stderr}"
    );
    assert!(stderr.contains("mode bridge-"), "{stderr}");
}

#[test]
fn rejects_invalid_eprover_output() {
    let forged_refutation = "# SZS output start CNFRefutation
        cnf(i0, axiom, s1, file(x, i0)).
        cnf(c, plain, $false, inference(spm, [status(thm)], [i0])).";
    for output in [
        forged_refutation,
        "# SZS status Satisfiable",
        "SZS output start CNFRefutation\n((",
        "",
    ] {
        let directory = create_mock_eprover(&format!("cat >/dev/null\necho '{output}'"));
        let (_, stdout, stderr) = run_prentice(
            directory.path(),
            "non-theorem.p --engine e --eprover ./e --time 600",
        );
        assert_eq!(stdout, "% SZS status GaveUp for non-theorem\n");
        assert_eq!(stderr, "");
    }
}

#[test]
fn no_descendant_outlives_a_killed_prover() {
    let directory = create_mock_eprover(WRAPPER_SCRIPT);
    let mut prover = spawn_prover(directory.path(), "600");
    wait_until("the wrapper has started its child", || {
        read_pids(directory.path()).len() == 2
    });
    let pids = read_pids(directory.path());
    assert!(is_alive(&pids[1]));
    prover.kill().unwrap();
    prover.wait().unwrap();
    for pid in pids {
        wait_until("the descendant has exited", || !is_alive(&pid));
    }
}

#[test]
fn no_descendant_outlives_a_prover_that_reaches_its_time_limit() {
    let directory = create_mock_eprover(WRAPPER_SCRIPT);
    // The provers compete for the CPU, so their limits expire at all stages of starting E. On a
    // busy machine, the limit doubles until some of them get that far.
    let mut time_limit = 0.1;
    while read_pids(directory.path()).len() < 20 {
        let provers: Vec<Child> = (0..40)
            .map(|_| spawn_prover(directory.path(), &time_limit.to_string()))
            .collect();
        for mut prover in provers {
            prover.wait().unwrap();
        }
        time_limit *= 2.0;
        assert!(time_limit < 100.0, "no prover started E");
    }
    for pid in read_pids(directory.path()) {
        wait_until("the descendant has exited", || !is_alive(&pid));
    }
}
