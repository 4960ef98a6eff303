//! `prentice store`, the option `--store`, and sharded jobs.

mod common;

use common::{
    build_command, create_library_sample, create_temp_directory, make_trivial_problem, run_prentice,
};
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::Stdio;
use tempfile::TempDir;

const REMEMBERED_NOTE: &str = "already had a proof";
/// The exit code with which `--merge` asks for the shards to be run.
const SHARDS_PENDING: i32 = 3;

/// Runs `arguments`, and returns the standard output of its success.
#[track_caller]
fn run_successfully(directory: &Path, arguments: &str) -> String {
    let (exit_code, stdout, stderr) = run_prentice(directory, arguments);
    assert_eq!(exit_code, 0, "{arguments}: {stderr}");
    stdout
}

#[track_caller]
fn prove_with_store(directory: &Path, problem: &str, store: &str) -> String {
    run_prentice(
        directory,
        &format!("{problem} --store {store} --time 60 --cores 1"),
    )
    .1
}

/// Creates the store `one` with proofs of 1.p and 2.p, and `two` with proofs of 2.p and 3.p.
fn create_overlapping_stores() -> TempDir {
    let directory = create_temp_directory(&[
        ("1.p", make_trivial_problem(1)),
        ("2.p", make_trivial_problem(2)),
        ("3.p", make_trivial_problem(3)),
    ]);
    for (problem, store) in [
        ("1.p", "one"),
        ("2.p", "one"),
        ("2.p", "two"),
        ("3.p", "two"),
    ] {
        prove_with_store(directory.path(), problem, store);
    }
    directory
}

#[test]
fn merge_adds_each_proof_once() {
    let directory = create_overlapping_stores();
    assert_eq!(
        run_successfully(directory.path(), "store merge one two one"),
        "one: 2 new proofs\ntwo: 1 new proofs\none: 0 new proofs\n"
    );
}

#[test]
fn show_and_export_name_the_most_used_premise() {
    let directory = create_overlapping_stores();
    let directory = directory.path();
    run_successfully(directory, "store merge one two");
    let summary = run_successfully(directory, "store show --top 1");
    assert!(summary.starts_with("3 proofs"), "{summary}");
    let top_premise: Vec<&str> = summary.lines().nth(4).unwrap().split_whitespace().collect();
    let hash = top_premise[3];
    assert_eq!(top_premise, ["3.0", "3", "0", hash, "rule"]);

    let mut problems = Vec::new();
    for line in run_successfully(directory, "store export").lines() {
        let example: Value = line.parse().unwrap();
        if example["topic"] == "premise" {
            assert_eq!(example["names"][hash], "rule");
            problems.push(example["problem"].clone());
        }
    }
    assert_eq!(problems, ["1.p", "2.p", "3.p"]);
}

#[test]
fn failed_commands_leave_the_store_unchanged() {
    let directory = create_overlapping_stores();
    let directory = directory.path();
    let expected_export = run_successfully(directory, "store export --store one");
    for (arguments, expected_error) in [
        ("store forget 2.p 4.p --store one", "`4.p`"),
        (
            "store merge two absent --store one",
            "store absent: store.sqlite not found",
        ),
        (
            "store --store absent",
            "store absent: store.sqlite not found",
        ),
    ] {
        let (exit_code, _, stderr) = run_prentice(directory, arguments);
        assert_eq!(exit_code, 2, "{arguments}");
        assert!(stderr.contains(expected_error), "{stderr}");
        assert_eq!(
            run_successfully(directory, "store export --store one"),
            expected_export
        );
    }
}

#[test]
fn forget_deletes_the_proofs_of_its_problems() {
    let directory = create_overlapping_stores();
    let directory = directory.path();
    run_successfully(directory, "store merge one two");
    prove_with_store(directory, "1.p", "expected");
    assert_eq!(
        run_successfully(directory, "store forget 2.p 3.p"),
        "Proofs forgotten: 2\n"
    );
    assert_eq!(
        run_successfully(directory, "store export"),
        run_successfully(directory, "store export --store expected")
    );
    assert!(prove_with_store(directory, "1.p", "prentice-store").contains(REMEMBERED_NOTE));
    assert!(!prove_with_store(directory, "2.p", "prentice-store").contains(REMEMBERED_NOTE));
}

#[test]
fn problem_is_remembered_only_if_it_has_the_premises_of_a_stored_proof() {
    let directory = tempfile::tempdir().unwrap();
    let problem_path = directory.path().join("problem.p");
    for (axioms, status, is_remembered) in [
        (&["p", "p => thesis"][..], "Theorem", false),
        (&["r", "p => thesis", "p"], "Theorem", true),
        (&["p => thesis"], "CounterSatisfiable", false),
        (&["q", "q => thesis"], "Theorem", false),
        (&["q", "q => thesis"], "Theorem", true),
        (&["p", "q => thesis"], "CounterSatisfiable", false),
    ] {
        let mut problem = "fof(goal, conjecture, thesis).".to_owned();
        for (index, axiom) in axioms.iter().enumerate() {
            problem += &format!("fof(a{index}, axiom, {axiom}).");
        }
        fs::write(&problem_path, &problem).unwrap();
        let output = prove_with_store(directory.path(), "problem.p", "store");
        assert!(
            output.contains(&format!("SZS status {status}")),
            "{problem}\n{output}"
        );
        assert_eq!(output.contains(REMEMBERED_NOTE), is_remembered, "{problem}");
    }
}

#[test]
fn store_path_is_not_parsed_as_a_uri() {
    let directory = create_temp_directory(&[("1.p", make_trivial_problem(1))]);
    let directory = directory.path();
    for store in ["file:x", "file::memory:?mode=ro"] {
        prove_with_store(directory, "1.p", store);
        assert!(
            directory.join(store).join("store.sqlite").exists(),
            "{store}"
        );
        assert!(
            prove_with_store(directory, "1.p", store).contains(REMEMBERED_NOTE),
            "{store}"
        );
    }
}

/// Alternates between `--merge` and three shards until the job ends, and returns the output of the
/// last merge. In the first step, the last shard is not started.
fn run_sharded(directory: &Path, arguments: &str) -> String {
    const MAX_STEP_COUNT: usize = 200;
    for step in 0..MAX_STEP_COUNT {
        let (exit_code, stdout, stderr) = run_prentice(directory, &format!("{arguments} --merge"));
        if exit_code == 0 {
            assert!(step > 2, "the job ended after only {step} steps");
            return stdout;
        }
        assert_eq!(exit_code, SHARDS_PENDING, "{stderr}");
        let started_count = if step == 0 { 2 } else { 3 };
        let mut children = Vec::new();
        for shard in 1..=started_count {
            let mut command = build_command(directory, &format!("{arguments} --shard {shard}/3"));
            children.push(command.stderr(Stdio::null()).spawn().unwrap());
        }
        for mut child in children {
            assert!(child.wait().unwrap().success());
        }
    }
    panic!("the job did not end within {MAX_STEP_COUNT} steps")
}

/// Returns the problem, status, round, mode and inference count in each row of a results file.
fn read_deterministic_columns(path: &Path) -> Vec<[String; 5]> {
    let text = fs::read_to_string(path).unwrap();
    let mut rows = Vec::new();
    for line in text.lines().skip(1) {
        let fields: Vec<&str> = line.split('\t').collect();
        rows.push([0, 1, 3, 5, 6].map(|column| fields[column].to_owned()));
    }
    rows
}

#[test]
fn sharded_pass_equals_unsharded_pass() {
    const LEARN: &str = "learn list --offline --rounds 2 --time 60 --ticks 60000";
    // Shards open the store by a URI, in which these characters need escaping.
    const SHARDED_STORE: &str = "a?b#%20";
    let directory = create_library_sample(70);
    let directory = directory.path();
    let list_path = directory.join("list");
    fs::write(
        &list_path,
        fs::read_to_string(&list_path).unwrap() + "absent.p",
    )
    .unwrap();
    run_successfully(
        directory,
        &format!("{LEARN} --store unsharded --jobs 2 --results unsharded.tsv"),
    );
    run_sharded(
        directory,
        &format!("{LEARN} --store {SHARDED_STORE} --results sharded.tsv"),
    );

    let expected_rows = read_deterministic_columns(&directory.join("unsharded.tsv"));
    assert_eq!(
        read_deterministic_columns(&directory.join("sharded.tsv")),
        expected_rows
    );
    let has_guided_proof = expected_rows
        .iter()
        .any(|[_, status, round, ..]| status == "Theorem" && round != "0");
    assert!(has_guided_proof);
    let export = |store| run_successfully(directory, &format!("store export --store {store}"));
    assert!(
        export(SHARDED_STORE) == export("unsharded"),
        "the training data differs"
    );
    // Only the database and the snapshot remain.
    assert_eq!(
        fs::read_dir(directory.join(SHARDED_STORE)).unwrap().count(),
        2
    );
}

#[test]
fn invalid_shard_options_are_rejected() {
    let directory = create_library_sample(1);
    for (options, expected_error) in [
        ("--shard 4/3 --offline", "expected K/N, with K from 1 to N"),
        ("--shard 1/3", "`--offline`"),
    ] {
        let (exit_code, _, stderr) =
            run_prentice(directory.path(), &format!("learn list {options}"));
        assert_eq!(exit_code, 2, "{options}");
        assert!(stderr.contains(expected_error), "{stderr}");
    }
}

#[test]
fn sharded_tuners_equal_unsharded_tuners() {
    let directory = create_library_sample(24);
    let directory = directory.path();
    let strategy = "[[tableau]]\nname = 'plain'\n[[saturation]]\nname = 'other'";
    fs::write(directory.join("start.toml"), strategy).unwrap();
    for tuner in ["weights --evaluations 8", "modes --rounds 1 --limits 0.002"] {
        let tune = format!("tune {tuner} list --strategy start.toml --time 0.001");
        run_successfully(
            directory,
            &format!("{tune} --store unsharded --out unsharded.toml"),
        );
        let output = run_sharded(
            directory,
            &format!("{tune} --store sharded --out sharded.toml"),
        );
        assert!(output.contains("held-out"), "{output}");
        let read_strategy = |name| fs::read_to_string(directory.join(name)).unwrap();
        assert_eq!(
            read_strategy("sharded.toml"),
            read_strategy("unsharded.toml")
        );
    }
}
