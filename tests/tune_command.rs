//! `prentice tune`. The problems are trivial, so no result depends on a timeout.

mod common;

use common::{create_temp_directory, make_trivial_problem, run_prentice};
use std::fs;
use std::path::Path;
use tempfile::TempDir;

/// With 8 problems, 7 are used for training and 1 is held out.
const PROBLEM_COUNT: usize = 8;
const TWO_MODES: &str = "[[tableau]]\nname = 'a'\n[[saturation]]\nname = 'b'\npremises = [16, 64]";
/// A mode that sees one axiom of a large problem, and therefore gives up on a non-theorem.
const ONE_PREMISE_MODE: &str = "[[saturation]]\nname = 'a'\npremises = [1]";
const GOAL: &str = "fof(goal, conjecture, p).";
const COMMON_ARGUMENTS: &str = "list --strategy start.toml --time 2 --jobs 1";

/// Returns a directory with `start.toml`, the problems and their `list`.
fn create_corpus(strategy: &str, make_problem: impl Fn(usize) -> String) -> TempDir {
    let list: String = (0..PROBLEM_COUNT)
        .map(|index| format!("{index}.p\n"))
        .collect();
    let directory = create_temp_directory(&[("start.toml", strategy), ("list", &list)]);
    write_problems(directory.path(), make_problem);
    directory
}

/// Returns enough axioms for the prover to select among them. Each is `prefix` followed by its
/// index.
fn make_axioms(prefix: &str) -> String {
    (0..40)
        .map(|index| format!("fof(a{index}, axiom, {prefix}{index}).\n"))
        .collect()
}

fn write_problems(directory: &Path, make_problem: impl Fn(usize) -> String) {
    for index in 0..PROBLEM_COUNT {
        fs::write(directory.join(format!("{index}.p")), make_problem(index)).unwrap();
    }
}

/// Runs `tuner`, which must succeed, and returns its standard output and standard error.
#[track_caller]
fn run_tuner(directory: &Path, tuner: &str) -> (String, String) {
    let arguments = format!("tune {tuner} {COMMON_ARGUMENTS} --out tuned.toml");
    let (exit_code, stdout, stderr) = run_prentice(directory, &arguments);
    assert_eq!(exit_code, 0, "{stderr}");
    (stdout, stderr)
}

/// Asserts that `tune modes` with the extra `arguments` fails with `expected_message`.
#[track_caller]
fn assert_tuner_fails(directory: &Path, arguments: &str, expected_message: &str) {
    let arguments = format!("tune modes {COMMON_ARGUMENTS} --rounds 0 {arguments}");
    let (exit_code, _, stderr) = run_prentice(directory, &arguments);
    assert_eq!(exit_code, 2, "{arguments}: {stderr}");
    assert!(stderr.contains(expected_message), "{arguments}: {stderr}");
}

fn count_rows(store_directory: &Path, table: &str) -> i64 {
    let connection = rusqlite::Connection::open(store_directory.join("store.sqlite")).unwrap();
    let query = format!("SELECT count(*) FROM {table}");
    connection.query_row(&query, [], |row| row.get(0)).unwrap()
}

fn count_trials(directory: &Path) -> i64 {
    count_rows(&directory.join("prentice-tuning"), "trials")
}

#[test]
fn stage_tuner_stacks_a_mode_for_the_problems_that_the_strategy_leaves() {
    // One premise is too few for the goal.
    let strategy = format!("{ONE_PREMISE_MODE}\n[schedule]\nstages = [9]\nglobal = {{}}");
    let corpus = create_corpus(&strategy, |index| {
        let axioms = make_axioms("q");
        format!("{axioms} fof(goal, conjecture, q{index} & q30).")
    });
    let directory = corpus.path();
    fs::write(directory.join("more.toml"), "[[tableau]]").unwrap();
    let tuner = "stage --until 5 --rounds 2 --candidates more.toml";
    let (report, _) = run_tuner(directory, tuner);
    assert!(report.contains("the starting strategy\t0\t1\t"), "{report}");
    assert!(report.contains("with the new stage\t1\t1\t"), "{report}");
    let trial_count = count_trials(directory);
    assert_eq!(run_tuner(directory, tuner).0, report);
    assert_eq!(count_trials(directory), trial_count);

    for (arguments, expected_message) in [
        ("--strategy tuned.toml --until 5 --out x", "`--until` is 5"),
        ("--strategy more.toml --out x", "no schedule"),
        ("--candidates more.toml --out more.toml", "more.toml"),
    ] {
        let (exit_code, _, stderr) =
            run_prentice(directory, &format!("tune stage list {arguments}"));
        assert_eq!(exit_code, 2, "{arguments}: {stderr}");
        assert!(stderr.contains(expected_message), "{arguments}: {stderr}");
    }
}

#[test]
fn tuners_write_a_usable_strategy_and_repeat_no_trial() {
    for (tuner, expected_row) in [
        ("modes --rounds 1", "one global schedule\t1\t1\t"),
        ("weights --evaluations 16", "tuned by the swarm\t1\t1\t"),
    ] {
        let corpus = create_corpus(TWO_MODES, make_trivial_problem);
        let directory = corpus.path();
        let read_strategy = || fs::read_to_string(directory.join("tuned.toml")).unwrap();
        let (report, _) = run_tuner(directory, tuner);
        assert!(report.contains(expected_row), "{report}");
        let strategy = read_strategy();
        let trial_count = count_trials(directory);

        assert_eq!(run_tuner(directory, tuner).0, report);
        assert_eq!(read_strategy(), strategy);
        assert_eq!(count_trials(directory), trial_count);
        let (_, stdout, _) = run_prentice(directory, "0.p --strategy tuned.toml --time 60");
        assert!(stdout.contains("SZS status Theorem"), "{stdout}");
    }
}

#[test]
fn edited_problems_are_tried_again() {
    let corpus = create_corpus(ONE_PREMISE_MODE, |_| make_axioms("p & q") + GOAL);
    run_tuner(corpus.path(), "modes --rounds 0");
    write_problems(corpus.path(), |_| make_axioms("p | q") + GOAL);
    let expected = "no mode solves any of the 7 training problems";
    assert_tuner_fails(corpus.path(), "--out tuned.toml", expected);
}

#[test]
fn problems_with_an_edited_include_are_tried_again() {
    let corpus = create_corpus(ONE_PREMISE_MODE, |_| format!("include('a.ax'). {GOAL}"));
    let axioms_path = corpus.path().join("a.ax");
    fs::write(&axioms_path, make_axioms("p | q")).unwrap();
    let expected = "no mode solves any of the 7 training problems";
    assert_tuner_fails(corpus.path(), "--out tuned.toml", expected);

    fs::write(&axioms_path, make_axioms("p & q")).unwrap();
    let (report, _) = run_tuner(corpus.path(), "modes --rounds 0");
    assert!(report.contains("the starting strategy\t1\t1\t"), "{report}");
}

#[test]
fn trials_depend_on_option_values_and_not_on_their_notation() {
    let corpus = create_corpus("", make_trivial_problem);
    let directory = corpus.path();
    let count_trials_of = |strategy: &str| {
        fs::write(directory.join("start.toml"), strategy).unwrap();
        run_tuner(directory, "modes --rounds 0");
        count_trials(directory)
    };
    let trial_count = count_trials_of("[[saturation]]\nname = 'a'\ncautious = true");
    let reordered = "[[saturation]]\ncautious = true\nshare = 1.0\nname = 'a'";
    assert_eq!(count_trials_of(reordered), trial_count);
    let changed = "[[saturation]]\nname = 'a'\ncautious = false";
    assert_eq!(count_trials_of(changed), 2 * trial_count);
}

#[test]
fn weights_learn_only_from_proofs_of_the_current_problems() {
    let corpus = create_corpus("[[tableau]]", make_trivial_problem);
    let directory = corpus.path();
    run_tuner(directory, "weights --evaluations 1");
    write_problems(directory, |index| {
        make_trivial_problem(PROBLEM_COUNT + index)
    });
    run_tuner(directory, "weights --evaluations 1");

    // Each of the two models has the proofs of 5 of the 7 training problems.
    let mut proof_counts = Vec::new();
    for entry in fs::read_dir(directory.join("prentice-tuning")).unwrap() {
        let entry = entry.unwrap();
        if entry.file_name().to_string_lossy().starts_with("training-") {
            proof_counts.push(count_rows(&entry.path(), "proofs"));
        }
    }
    assert_eq!(proof_counts, [5, 5]);
}

#[test]
fn output_replaces_no_input() {
    let corpus = create_corpus(TWO_MODES, |_| format!("include('a.partial'). {GOAL}"));
    let directory = corpus.path();
    fs::write(directory.join("a.partial"), make_axioms("p & q")).unwrap();
    for (output_name, input_name) in [
        ("list", "list"),
        ("./3.p", "3.p"),
        ("start.toml", "start.toml"),
        ("a.partial", "a.partial"),
        ("a", "a.partial"),
    ] {
        let content = fs::read(directory.join(input_name)).unwrap();
        assert_tuner_fails(
            directory,
            &format!("--out {output_name}"),
            "would overwrite",
        );
        assert_eq!(fs::read(directory.join(input_name)).unwrap(), content);
    }
}

#[test]
fn output_replaces_no_store_file() {
    let corpus = create_corpus(TWO_MODES, make_trivial_problem);
    let directory = corpus.path();
    let output_argument = "--out prentice-tuning/store.sqlite";
    assert_tuner_fails(directory, output_argument, "would overwrite");
    run_tuner(directory, "modes --rounds 0");
    let trial_count = count_trials(directory);
    for store_argument in ["", "--store other"] {
        let arguments = format!("{output_argument} {store_argument}");
        assert_tuner_fails(directory, &arguments, "would overwrite");
        assert_eq!(count_trials(directory), trial_count);
    }
}

#[test]
fn creating_the_store_is_reported_once() {
    let corpus = create_corpus(TWO_MODES, make_trivial_problem);
    let tuner = "modes --rounds 0 --store typo";
    let (_, stderr) = run_tuner(corpus.path(), tuner);
    assert_eq!(stderr, "Created a new store in typo\n");
    let (_, stderr) = run_tuner(corpus.path(), tuner);
    assert_eq!(stderr, "");
}

#[test]
fn exhausted_budget_leaves_no_output_file() {
    let corpus = create_corpus(TWO_MODES, make_trivial_problem);
    let arguments = "--budget 0.000001 --out never.toml";
    assert_tuner_fails(corpus.path(), arguments, "the budget ran out");
    assert!(!corpus.path().join("never.toml").exists());
    assert!(!corpus.path().join("never.toml.partial").exists());
}

#[test]
fn duplicate_run_names_are_rejected() {
    let corpus = create_corpus(
        "[[tableau]]\nname = 'a'\n[[mode]]\nname = 'a'",
        make_trivial_problem,
    );
    assert_tuner_fails(corpus.path(), "--out tuned.toml", "two runs called `a`");
}

#[test]
#[ignore = "needs eprover"]
fn svm_tuner_trains_on_trials_of_e() {
    let corpus = create_corpus("[[e]]", make_trivial_problem);
    let (report, _) = run_tuner(corpus.path(), "svm");
    assert!(report.contains("selected by the SVMs\t1\t1\t"), "{report}");
    let strategy = fs::read_to_string(corpus.path().join("tuned.toml")).unwrap();
    assert!(strategy.contains("[svm]"), "{strategy}");
    let (_, stdout, _) = run_prentice(corpus.path(), "0.p --strategy tuned.toml --time 60");
    assert!(stdout.contains("SZS status Theorem"), "{stdout}");
}
