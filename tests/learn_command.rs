//! Tests of `prentice learn`, and of what the commands share: output paths and usage errors.

mod common;

use common::{
    INFINITE_MODEL_PROBLEM, build_command, create_library_sample, create_temp_directory,
    make_trivial_problem, run_prentice,
};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

/// Runs `learn` with a timeout that no attempt reaches. Returns standard output and standard error.
#[track_caller]
fn run_learn(directory: &Path, arguments: &str) -> (String, String) {
    let (exit_code, stdout, stderr) =
        run_prentice(directory, &format!("learn {arguments} --time 600"));
    assert_eq!(exit_code, 0, "{stderr}");
    (stdout, stderr)
}

/// Returns the cells in `columns` of each row of a tab-separated results file, joined by spaces.
fn read_columns(path: &Path, columns: &[&str]) -> Vec<String> {
    let text = fs::read_to_string(path).unwrap();
    let mut rows = text.lines().map(|line| line.split('\t').collect());
    let header: Vec<&str> = rows.next().unwrap();
    let find_index = |column| header.iter().position(|name| name == column).unwrap();
    let select_cells = |row: Vec<&str>| {
        let cells: Vec<&str> = columns.iter().map(|name| row[find_index(name)]).collect();
        cells.join(" ")
    };
    rows.map(select_cells).collect()
}

fn count_rows(store_directory: &Path, table: &str) -> i64 {
    let database = rusqlite::Connection::open(store_directory.join("store.sqlite")).unwrap();
    let query = format!("SELECT count(*) FROM {table}");
    database.query_row(&query, [], |row| row.get(0)).unwrap()
}

#[test]
fn invalid_problem_affects_only_its_row() {
    let list = "\u{feff}# in order\r\nfirst one.p\r\n\r\nbroken.p\r\nabsent.p\r\n=last.p";
    let directory = create_temp_directory(&[
        ("list", list),
        ("first one.p", &make_trivial_problem(1)),
        ("broken.p", "fof("),
        ("=last.p", &make_trivial_problem(2)),
    ]);
    let directory = directory.path();
    let (_, stderr) = run_learn(directory, "list --results out.tsv --baseline");
    assert!(stderr.contains("broken.p:1:5"), "{stderr}");
    for name in ["out.tsv", "out.unguided.tsv"] {
        assert_eq!(
            read_columns(&directory.join(name), &["problem", "status"]),
            [
                "first one.p Theorem",
                "broken.p SyntaxError",
                "absent.p InputError",
                "./=last.p Theorem"
            ]
        );
    }
}

#[test]
fn second_pass_marks_remembered_problems() {
    let directory = create_temp_directory(&[
        ("1.p", make_trivial_problem(1)),
        ("2.p", make_trivial_problem(2)),
    ]);
    let directory = directory.path();
    for (name, expected) in [("first.tsv", "false"), ("second.tsv", "true")] {
        run_learn(directory, &format!(". --results {name}"));
        let actual = read_columns(&directory.join(name), &["remembered"]);
        assert_eq!(actual, [expected; 2]);
    }
    assert_eq!(count_rows(&directory.join("prentice-store"), "proofs"), 2);
    let (_, stdout, _) = run_prentice(directory, "compare first.tsv second.tsv");
    assert!(stdout.contains("Left out: 2 whose own proof"), "{stdout}");
}

#[test]
fn baseline_repeats_its_comparison_and_keeps_store() {
    let columns = ["problem", "status", "remembered", "mode", "inferences"];
    for pass_option in ["", "--offline"] {
        let directory = create_library_sample(16);
        let directory = directory.path();
        let store_directory = directory.join("prentice-store");
        fs::write(directory.join("other.p"), make_trivial_problem(0)).unwrap();
        run_prentice(directory, "other.p --store prentice-store --time 600");

        let arguments =
            format!("list --baseline {pass_option} --ticks 60000 --jobs 1 --results out");
        run_learn(directory, &arguments);
        let first_rows = read_columns(&directory.join("out"), &columns);
        let proof_count = count_rows(&store_directory, "proofs");
        assert!(proof_count > 2, "{first_rows:?}");

        let (stdout, _) = run_learn(directory, &arguments);
        assert!(!stdout.contains("Left out"), "{stdout}");
        assert_eq!(read_columns(&directory.join("out"), &columns), first_rows);
        assert_eq!(count_rows(&store_directory, "proofs"), proof_count);
    }
}

#[test]
fn unguided_pass_leaves_only_its_results() {
    let directory = create_temp_directory(&[
        ("10.p", make_trivial_problem(1)),
        ("9.p", make_trivial_problem(2)),
        ("a.txt", make_trivial_problem(3)),
    ]);
    let directory = directory.path();
    run_learn(directory, ". --unguided --results out.tsv");
    let problems = read_columns(&directory.join("out.tsv"), &["problem"]);
    assert_eq!(problems, ["9.p", "10.p"]);
    assert_eq!(fs::read_dir(directory).unwrap().count(), 4);
}

#[test]
fn rounds_retry_only_unsolved_problems() {
    let directory = create_temp_directory(&[
        ("1.p", make_trivial_problem(1).as_str()),
        ("2.p", INFINITE_MODEL_PROBLEM),
    ]);
    let directory = directory.path();
    run_learn(
        directory,
        ". --offline --rounds 2 --ticks 200000 --results out.tsv",
    );
    let rows = read_columns(&directory.join("out.tsv"), &["status", "round"]);
    assert_eq!(rows, ["Theorem 0", "Timeout 2"]);
    assert_eq!(count_rows(&directory.join("prentice-store"), "attempts"), 4);
}

#[test]
fn results_have_the_cost_of_every_round() {
    let directory = create_temp_directory(&[("1.p", INFINITE_MODEL_PROBLEM)]);
    let directory = directory.path();
    run_learn(directory, ". --rounds 3 --ticks 200000 --results out.tsv");
    let database =
        rusqlite::Connection::open(directory.join("prentice-store/store.sqlite")).unwrap();
    for column in ["cpu_seconds", "search_seconds", "inferences"] {
        let query = format!("SELECT total({column}) FROM attempts");
        let expected: f64 = database.query_row(&query, [], |row| row.get(0)).unwrap();
        let actual: f64 = read_columns(&directory.join("out.tsv"), &[column])[0]
            .parse()
            .unwrap();
        assert!(
            (actual - expected).abs() < 1e-5,
            "{column} is {actual}; expected {expected}"
        );
    }
    assert_eq!(count_rows(&directory.join("prentice-store"), "attempts"), 3);
}

#[test]
fn killed_pass_resumes_with_every_reported_proof() {
    let directory = create_temp_directory(&[
        ("1.p", make_trivial_problem(1)),
        ("2.p", make_trivial_problem(2)),
        ("4.p", make_trivial_problem(4)),
    ]);
    let directory = directory.path();
    let results_path = directory.join("out.tsv");
    let store_directory = directory.join("prentice-store");
    // Reading a named pipe blocks, so the pass stays at the third problem until it is killed.
    let pipe_path = directory.join("3.p");
    let mkfifo_status = Command::new("mkfifo").arg(&pipe_path).status().unwrap();
    assert!(mkfifo_status.success());
    let arguments = ". --jobs 1 --results out.tsv";
    let mut child = build_command(directory, &format!("learn {arguments} --time 600"))
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let read_results = || fs::read_to_string(&results_path).unwrap_or_default();
    while read_results().matches('\n').count() < 3 {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let reported_rows = read_results();
    assert_eq!(count_rows(&store_directory, "proofs"), 2);

    fs::remove_file(&pipe_path).unwrap();
    fs::write(&pipe_path, make_trivial_problem(3)).unwrap();
    let (_, stderr) = run_learn(directory, arguments);
    assert_eq!(stderr, "Resuming the guided pass after 2 attempts\n");
    assert!(read_results().starts_with(&reported_rows));
    assert_eq!(read_columns(&results_path, &["status"]), ["Theorem"; 4]);
    assert_eq!(count_rows(&store_directory, "attempts"), 4);
    assert_eq!(count_rows(&store_directory, "proofs"), 4);
}

/// Checks that `arguments` fails with `expected_error`, and leaves `protected_name` unchanged.
#[track_caller]
fn assert_output_rejected(
    directory: &Path,
    arguments: &str,
    protected_name: &str,
    expected_error: &str,
) {
    let path = directory.join(protected_name);
    let original_bytes = fs::read(&path).unwrap();
    let (exit_code, _, stderr) = run_prentice(directory, arguments);
    assert_eq!(exit_code, 2, "{arguments}");
    assert!(stderr.contains(expected_error), "{arguments}: {stderr}");
    assert!(fs::read(&path).unwrap() == original_bytes, "{arguments}");
}

#[test]
fn output_does_not_replace_input() {
    let files = [
        ("list", "a.p\n"),
        ("a.p", "include('outer.ax'). fof(goal, conjecture, p)."),
        ("outer.ax", "include('out.unguided.tsv')."),
        ("out.unguided.tsv", "fof(a, axiom, p)."),
        ("modes.toml", "[[mode]]\nname = 'a'"),
    ];
    let directory = create_temp_directory(&files);
    let directory = directory.path();
    let expected_error = "the output would overwrite the input file";
    for (name, _) in files {
        symlink(name, directory.join(format!("{name}.symlink"))).unwrap();
        fs::hard_link(directory.join(name), directory.join(format!("{name}.link"))).unwrap();
        for command in ["learn list --results", "tune modes list --rounds 0 --out"] {
            for suffix in ["", ".symlink", ".link"] {
                let arguments = format!("{command} ./{name}{suffix} --strategy modes.toml");
                assert_output_rejected(directory, &arguments, name, expected_error);
            }
        }
    }
    let arguments = "learn list --baseline --results out.csv";
    assert_output_rejected(directory, arguments, "out.unguided.tsv", expected_error);
}

#[test]
fn output_does_not_replace_store_file() {
    let directory = create_temp_directory(&[("1.p", make_trivial_problem(1))]);
    let directory = directory.path();
    run_learn(directory, ". --store out.journal --results first.tsv");
    let expected_error = "the output would overwrite a file of a store";
    for file_name in ["store.sqlite", "model.bin"] {
        let name = format!("out.journal/{file_name}");
        let symlink_name = format!("{file_name}.symlink");
        let link_name = format!("{file_name}.link");
        symlink(&name, directory.join(&symlink_name)).unwrap();
        fs::hard_link(directory.join(&name), directory.join(&link_name)).unwrap();
        for command in [
            "learn . --results",
            "tune modes . --rounds 0 --out",
            "compare first.tsv --html",
        ] {
            for output_name in [&name, &symlink_name, &link_name] {
                let arguments = format!("{command} {output_name}");
                assert_output_rejected(directory, &arguments, &name, expected_error);
            }
        }
    }
    assert_output_rejected(
        directory,
        "learn . --unguided --results out.tsv",
        "out.journal/store.sqlite",
        "out.journal: the journal of `--results out.tsv` would overwrite a store",
    );
}

#[test]
fn baseline_path_keeps_unknown_extension() {
    let directory = create_temp_directory(&[("1.p", make_trivial_problem(1))]);
    for name in ["run.1", "run.2"] {
        run_learn(directory.path(), &format!(". --baseline --results {name}"));
        let path = directory.path().join(format!("{name}.unguided.tsv"));
        assert_eq!(read_columns(&path, &["problem"]), ["1.p"]);
    }
}

#[test]
fn csv_extension_selects_commas() {
    let directory = create_temp_directory(&[("1.p", make_trivial_problem(1))]);
    run_learn(directory.path(), ". --results out.csv");
    let text = fs::read_to_string(directory.path().join("out.csv")).unwrap();
    let expected = "problem,status,cpu_seconds,round,remembered,mode,inferences,search_seconds,\
                    engine,leaked\n1.p,Theorem,";
    assert!(text.starts_with(expected), "{text}");
}

#[test]
fn engine_column_names_engine_that_ran() {
    let directory = create_temp_directory(&[
        ("1.p", make_trivial_problem(1).as_str()),
        ("e.toml", "[[e]]\nname = 'e'"),
    ]);
    let directory = directory.path();
    for (option, expected) in [
        ("--engine connection", "connection"),
        ("--engine tableau", "tableau"),
        ("--engine saturation", "saturation"),
        // Under `--ticks`, the saturation engine runs instead of E.
        ("--strategy e.toml", "saturation"),
    ] {
        let arguments = format!(". --unguided --ticks 10000000 --results out {option}");
        run_learn(directory, &arguments);
        let actual = read_columns(&directory.join("out"), &["engine"]);
        assert_eq!(actual, [expected], "{option}");
    }
}

#[test]
fn memory_is_released_for_next_attempt() {
    let nested_lets = "$let(g: $i > $i, g(X) := g(g(X)), ".repeat(60);
    let parentheses = ")".repeat(60);
    let exponential_problem = format!("tff(g, conjecture, {nested_lets} p(g(a)) {parentheses}).");
    // These axioms make the attempt long enough for its memory to be sampled.
    let axioms: String = (0..3000)
        .map(|index| format!("fof(a{index}, axiom, r{index}(c))."))
        .collect();
    let directory = create_temp_directory(&[
        ("1.p", exponential_problem),
        ("2.p", axioms + &make_trivial_problem(2)),
    ]);
    run_learn(directory.path(), ". --memory 128 --jobs 1 --results out");
    let statuses = read_columns(&directory.path().join("out"), &["status"]);
    assert_eq!(statuses, ["MemoryOut", "Theorem"]);
}

#[test]
fn commands_report_store_creation_once() {
    let directory = create_temp_directory(&[
        ("1.p", make_trivial_problem(1).as_str()),
        ("proofs", "goal:rule fact"),
    ]);
    for (command, store_name) in [
        ("learn . --time 600", "a"),
        ("prove 1.p --time 600", "b"),
        ("serve", "c"),
        ("premises import 1.p proofs", "d"),
        ("store merge a", "e"),
    ] {
        let arguments = format!("{command} --store {store_name}");
        for expected in [&format!("Created a new store in {store_name}\n"), ""] {
            let (exit_code, _, stderr) = run_prentice(directory.path(), &arguments);
            assert_eq!(stderr, expected, "{arguments}");
            assert_eq!(exit_code, 0, "{arguments}");
        }
    }
}

#[test]
fn misspelled_command_gets_suggestion() {
    let directory = create_temp_directory(&[("lern.p", make_trivial_problem(1))]);
    for (arguments, expected) in [
        ("lern x", "'learn'"),
        ("lern x --baseline", "'learn'"),
        ("premises imprt a b", "'import'"),
        ("lern.p --unknown", "unexpected argument '--unknown'"),
    ] {
        let (exit_code, _, stderr) = run_prentice(directory.path(), arguments);
        assert_eq!(exit_code, 2, "{arguments}");
        assert!(stderr.contains(expected), "{arguments}: {stderr}");
    }
}
