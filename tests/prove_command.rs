//! `prove` and `check`, as scripts call them.

mod common;

use common::{
    build_command, create_temp_directory, decode_output, problems_directory, run_prentice,
};
use std::io::Write;
use std::process::Stdio;

const THEOREM: &str = "fof(rule, axiom, ![X]: (p(X) => q(X))). fof(fact, axiom, p(a)).
                       fof(unused, axiom, r). fof(goal, conjecture, q(a)).";
const REMEMBERED_COMMENT: &str = "% The store already had a proof of this conjecture.";

#[test]
fn printed_proof_checks_against_its_own_problem_only() {
    let other_theorem = THEOREM.replace("p(a)", "p(b)");
    let directory = create_temp_directory(&[("theorem.p", THEOREM), ("other.p", &other_theorem)]);
    let (code, proof, _) = run_prentice(directory.path(), "theorem.p --time 600");
    assert_eq!(code, 0);
    assert!(
        proof.starts_with("% SZS status Theorem for theorem\n% SZS output start"),
        "{proof}"
    );
    assert!(proof.contains("status(cth)"), "{proof}");
    assert!(
        proof.ends_with("% SZS output end Refutation for theorem\n"),
        "{proof}"
    );

    std::fs::write(directory.path().join("proof"), &proof).unwrap();
    let (code, _, stderr) = run_prentice(directory.path(), "check theorem.p proof");
    assert_eq!(code, 0, "{stderr}");
    let (code, _, stderr) = run_prentice(directory.path(), "check other.p proof");
    assert_eq!(code, 1);
    assert!(stderr.starts_with("error: proof:"), "{stderr}");
    assert!(stderr.contains("no such formula"), "{stderr}");
}

#[test]
fn premises_format_lists_only_used_formulas() {
    let directory = create_temp_directory(&[("theorem.p", THEOREM)]);
    let arguments = "prove theorem.p --proof premises --engine connection --cores 1 --time 600";
    let (_, stdout, _) = run_prentice(directory.path(), arguments);
    assert!(stdout.contains("file('theorem.p', fact)"), "{stdout}");
    assert!(!stdout.contains("unused"), "{stdout}");
    assert_eq!(stdout.lines().count(), 7);
}

#[test]
fn none_format_prints_only_the_status_and_writes_no_store() {
    let directory = create_temp_directory(&[("theorem.p", THEOREM)]);
    let (_, stdout, _) = run_prentice(directory.path(), "prove --proof none theorem.p --time 600");
    assert_eq!(stdout, "% SZS status Theorem for theorem\n");
    assert!(!directory.path().join("prentice-store").exists());
}

#[test]
fn exit_code_follows_the_status() {
    let directory = create_temp_directory(&[
        ("false.p", "fof(goal, conjecture, p)."),
        ("sums.p", "tff(goal, conjecture, $less(1, 2))."),
        ("modal.p", "tff(goal, conjecture, [.] p)."),
        ("empty.p", "% Nothing was exported."),
        ("cut.p", "fof(goal, conjecture, p"),
        ("free.p", "fof(goal, conjecture, p(X))."),
        ("typo.toml", "[[mode]]\ncutt = 'none'"),
        ("range.toml", "[[mode]]\ncarry = 7.0"),
    ]);
    for (arguments, expected_code, expected_status, expected_message) in [
        ("false.p", 0, "CounterSatisfiable", ""),
        ("sums.p", 1, "GaveUp", ""),
        ("modal.p", 1, "Inappropriate", "modal.p:1:23"),
        ("cut.p", 2, "SyntaxError", "cut.p:1:24"),
        ("free.p", 2, "TypeError", "free.p:1:25"),
        ("empty.p", 2, "InputError", "empty.p: has no formulas"),
        ("absent.p", 2, "InputError", "absent.p: cannot be read"),
        (
            "false.p --strategy typo.toml",
            2,
            "InputError",
            "unknown field `cutt`",
        ),
        (
            "false.p --strategy range.toml",
            2,
            "InputError",
            "`carry` is 7",
        ),
    ] {
        let (code, stdout, stderr) =
            run_prentice(directory.path(), &format!("{arguments} --time 600"));
        assert_eq!(code, expected_code, "{arguments}");
        assert!(
            stdout.starts_with(&format!("% SZS status {expected_status} for")),
            "{arguments}: {stdout}"
        );
        assert!(stderr.contains(expected_message), "{arguments}: {stderr}");
    }
}

#[test]
fn reads_standard_input() {
    let mut command = build_command(&problems_directory(), "- --proof none --time 600");
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut prover = command.spawn().unwrap();
    let mut stdin = prover.stdin.take().unwrap();
    stdin.write_all(THEOREM.as_bytes()).unwrap();
    drop(stdin);
    let (_, stdout, _) = decode_output(prover.wait_with_output().unwrap());
    assert_eq!(stdout, "% SZS status Theorem for stdin\n");
}

#[test]
fn problem_is_remembered_only_with_the_premises_of_a_stored_proof() {
    let other_premises = "fof(all, axiom, ![X]: q(X)). fof(goal, conjecture, q(a)).";
    let directory = create_temp_directory(&[
        ("theorem.p", THEOREM),
        ("other-premises.p", other_premises),
        ("non-theorem.p", "fof(goal, conjecture, q(a))."),
    ]);
    for (problem, expected) in [
        ("theorem.p", false),
        ("theorem.p", true),
        ("non-theorem.p", false),
        ("other-premises.p", false),
        ("other-premises.p", true),
    ] {
        let (_, stdout, _) = run_prentice(
            directory.path(),
            &format!("{problem} --store store --time 600"),
        );
        assert_eq!(stdout.contains(REMEMBERED_COMMENT), expected, "{problem}");
    }
}

#[test]
fn unreadable_store_is_reported_and_left_unchanged() {
    let directory = create_temp_directory(&[
        ("theorem.p", THEOREM),
        ("text/store.sqlite", "These are notes, and no database."),
    ]);
    run_prentice(directory.path(), "theorem.p --store newer --time 600");
    let database = rusqlite::Connection::open(directory.path().join("newer/store.sqlite")).unwrap();
    database.pragma_update(None, "user_version", 99).unwrap();
    drop(database);

    for (store, expected_message) in [("newer", "format 99"), ("text", "not a database")] {
        let path = directory.path().join(store).join("store.sqlite");
        let expected_content = std::fs::read(&path).unwrap();
        let (code, _, stderr) = run_prentice(
            directory.path(),
            &format!("theorem.p --store {store} --time 600"),
        );
        assert_eq!(code, 2);
        assert!(stderr.contains(expected_message), "{stderr}");
        assert_eq!(std::fs::read(&path).unwrap(), expected_content);
    }
}
