//! Fault injection: killed processes, a full disk, concurrent writers, corrupt files and closed
//! pipes. No proof that was reported may be lost.

mod common;

use common::{build_command, decode_output, make_trivial_problem, run_prentice};
use prentice::Store;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::json;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::ops::Range;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use tempfile::TempDir;

/// Returns a directory with the trivial problems `0.p`, `1.p` and so on.
fn create_corpus(problem_count: usize) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    for index in 0..problem_count {
        fs::write(
            directory.path().join(format!("{index}.p")),
            make_trivial_problem(index),
        )
        .unwrap();
    }
    directory
}

/// Runs a command that must succeed, and returns its standard output.
#[track_caller]
fn run_successfully(directory: &Path, arguments: &str) -> String {
    let (exit_code, stdout, stderr) = run_prentice(directory, arguments);
    assert_eq!(exit_code, 0, "{arguments}: {stderr}");
    stdout
}

/// Checks the integrity of a store, and returns the problems of which it has a proof.
fn read_stored_problems(store_directory: &Path) -> BTreeSet<String> {
    // This completes a store whose creation was interrupted.
    Store::open(store_directory).unwrap();
    let database = rusqlite::Connection::open(store_directory.join("store.sqlite")).unwrap();
    let query_strings = |query: &str| -> Vec<String> {
        let mut statement = database.prepare(query).unwrap();
        let rows = statement.query_map([], |row| row.get(0)).unwrap();
        rows.map(Result::unwrap).collect()
    };
    assert_eq!(query_strings("PRAGMA integrity_check"), ["ok"]);
    let without_examples =
        "SELECT problem FROM proofs WHERE id NOT IN (SELECT proof FROM examples)";
    assert_eq!(query_strings(without_examples), [""; 0]);
    let duplicates = "SELECT problem FROM proofs GROUP BY problem HAVING count(*) > 1";
    assert_eq!(query_strings(duplicates), [""; 0]);
    BTreeSet::from_iter(query_strings("SELECT problem FROM proofs"))
}

/// Returns the theorems in the complete lines of a results file or of a server's output.
fn read_reported_problems(output_path: &Path) -> BTreeSet<String> {
    let text = fs::read_to_string(output_path).unwrap_or_default();
    let mut problems = BTreeSet::new();
    for line in text.split_inclusive('\n') {
        if line.ends_with('\n') && line.contains("Theorem") {
            let problem = line.split(['\t', '"']).find(|word| word.ends_with(".p"));
            problems.insert(problem.unwrap().to_owned());
        }
    }
    problems
}

/// Returns a `prove` request for each problem of a corpus, with the problem's name as its id.
fn build_prove_requests(problem_count: usize) -> String {
    let mut lines = String::new();
    for index in 0..problem_count {
        let name = format!("{index}.p");
        let params =
            json!({ "tptp": make_trivial_problem(index).replace("goal", &format!("'{name}'")) });
        let request = json!({ "jsonrpc": "2.0", "id": name, "method": "prove", "params": params });
        lines += &format!("{request}\n");
    }
    lines
}

fn wait_until_proof_reported(process: &mut Child, output_path: &Path) {
    while read_reported_problems(output_path).is_empty() && process.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn killed_process_loses_no_reported_proof() {
    const PROBLEM_COUNT: usize = 150;
    const STORES_PER_COMMAND: usize = 8;
    /// The first kill of a store may interrupt its creation. The last one follows a proof.
    const KILLS_PER_STORE: usize = 5;
    const MAX_DELAY_MICROSECONDS: u64 = 90_000;
    let directory = create_corpus(PROBLEM_COUNT);
    let directory = directory.path();
    let requests_path = directory.join("requests");
    let output_path = directory.join("out");
    fs::write(&requests_path, build_prove_requests(PROBLEM_COUNT)).unwrap();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);

    for (name, options) in [
        ("learn", ". --time 600 --results out"),
        ("serve", "--time 600"),
        ("tune", "weights . --time 0.001 --evaluations 2 --out tuned"),
    ] {
        let format_arguments = |index| format!("{name} {options} --store {name}-{index}");
        for kill_index in 0..STORES_PER_COMMAND * KILLS_PER_STORE {
            let store_index = kill_index / KILLS_PER_STORE;
            let output = File::create(&output_path).unwrap();
            let stdout = match name {
                "serve" => output.into(),
                _ => Stdio::null(),
            };
            let mut process = build_command(directory, &format_arguments(store_index))
                .stdin(File::open(&requests_path).unwrap())
                .stdout(stdout)
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            let awaits_proof = name != "tune" && (kill_index + 1) % KILLS_PER_STORE == 0;
            if awaits_proof {
                wait_until_proof_reported(&mut process, &output_path);
            }
            let delay = random.random_range(0..MAX_DELAY_MICROSECONDS);
            std::thread::sleep(Duration::from_micros(delay));
            process.kill().unwrap();
            let exit_code = process.wait().unwrap().code();
            assert!(matches!(exit_code, None | Some(0)), "{name}: {exit_code:?}");

            let reported = read_reported_problems(&output_path);
            let stored = read_stored_problems(&directory.join(format!("{name}-{store_index}")));
            assert!(reported.is_subset(&stored), "{name}: {reported:?}");
            if awaits_proof {
                assert!(!reported.is_empty(), "{name}");
            }
        }
        run_successfully(directory, &format_arguments(0));
    }
    let stored = read_stored_problems(&directory.join("learn-0"));
    assert_eq!(stored.len(), PROBLEM_COUNT);
}

#[test]
fn pass_fails_on_full_disk_and_resumes() {
    const PROBLEM_COUNT: usize = 100;
    let directory = create_corpus(PROBLEM_COUNT);
    let directory = directory.path();
    let results_path = directory.join("out");
    let store_directory = directory.join("prentice-store");
    let arguments = "learn . --time 600 --results out";
    // A write beyond this file size fails.
    let script = format!("trap '' XFSZ; ulimit -f 1000; exec \"$0\" {arguments}");
    let output = Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_prentice")])
        .current_dir(directory)
        .output();
    let (exit_code, _, stderr) = decode_output(output.unwrap());
    assert_eq!(exit_code, 2);
    assert!(stderr.contains("error: store ./prentice-store"), "{stderr}");
    let reported = read_reported_problems(&results_path);
    assert!(!reported.is_empty());
    assert!(reported.is_subset(&read_stored_problems(&store_directory)));

    let (_, _, stderr) = run_prentice(directory, arguments);
    assert!(stderr.starts_with("Resuming the guided pass"), "{stderr}");
    assert_eq!(read_reported_problems(&results_path).len(), PROBLEM_COUNT);
    assert_eq!(read_stored_problems(&store_directory).len(), PROBLEM_COUNT);
}

#[test]
fn concurrent_passes_share_new_store() {
    const WRITER_COUNT: usize = 8;
    const PROBLEM_COUNT: usize = 160;
    let directory = create_corpus(PROBLEM_COUNT);
    let directory = directory.path();
    let mut writers = Vec::new();
    for writer_index in 0..WRITER_COUNT {
        let indices = (writer_index..PROBLEM_COUNT).step_by(WRITER_COUNT);
        let list: String = indices.map(|index| format!("{index}.p\n")).collect();
        fs::write(directory.join(format!("{writer_index}.list")), list).unwrap();
        let mut command =
            build_command(directory, &format!("learn {writer_index}.list --time 600"));
        writers.push(command.stdout(Stdio::null()).spawn().unwrap());
    }
    for mut writer in writers {
        assert_eq!(writer.wait().unwrap().code(), Some(0));
    }
    let stored = read_stored_problems(&directory.join("prentice-store"));
    assert_eq!(stored.len(), PROBLEM_COUNT);
}

fn zero_range(bytes: &[u8], range: Range<usize>) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[range].fill(0);
    bytes
}

#[test]
fn corrupt_snapshot_is_rebuilt() {
    let directory = create_corpus(60);
    let directory = directory.path();
    let snapshot_path = directory.join("prentice-store/model.bin");
    run_successfully(directory, "learn . --time 600");
    let summary = run_successfully(directory, "store");
    let snapshot = fs::read(&snapshot_path).unwrap();
    let length = snapshot.len();
    let half_zeroed = zero_range(&snapshot, 0..length / 2);
    for corrupt_snapshot in [
        &[],
        &snapshot[..length / 2],
        &zero_range(&snapshot, length - 99..length - 30),
        &half_zeroed,
    ] {
        fs::write(&snapshot_path, corrupt_snapshot).unwrap();
        // The first process may find the corruption only during its search.
        for _ in 0..2 {
            let stdout = run_successfully(directory, "7.p --store prentice-store --time 600");
            assert!(stdout.contains("already had a proof"), "{stdout}");
        }
        assert!(fs::read(&snapshot_path).unwrap() == snapshot);
    }

    fs::write(&snapshot_path, &half_zeroed).unwrap();
    assert_eq!(run_successfully(directory, "store"), summary);

    // The snapshot after a merge equals one that is built from the database alone.
    fs::write(directory.join("60.p"), make_trivial_problem(60)).unwrap();
    run_successfully(directory, "60.p --store other --time 600");
    run_successfully(directory, "store merge other");
    let merged_snapshot = fs::read(&snapshot_path).unwrap();
    fs::remove_file(&snapshot_path).unwrap();
    run_successfully(directory, "store merge other");
    assert!(fs::read(&snapshot_path).unwrap() == merged_snapshot);
}

#[test]
fn truncated_database_is_reported_and_left_unchanged() {
    let directory = create_corpus(60);
    let directory = directory.path();
    let database_path = directory.join("prentice-store/store.sqlite");
    run_successfully(directory, "learn . --time 600");
    let database = fs::read(&database_path).unwrap();
    for length in [50, 4096, database.len() / 2, database.len() - 1000] {
        fs::write(&database_path, &database[..length]).unwrap();
        for command in ["prove 7.p", "learn .", "store", "serve"] {
            let arguments = format!("{command} --store prentice-store");
            let (exit_code, _, stderr) = run_prentice(directory, &arguments);
            assert_eq!(exit_code, 2, "{length}, {command}");
            assert!(stderr.contains("damaged"), "{length}, {command}: {stderr}");
            assert!(fs::read(&database_path).unwrap() == database[..length]);
        }
    }
}

#[test]
fn commands_exit_quietly_on_closed_pipe() {
    let directory = create_corpus(3);
    let directory = directory.path();
    let request_path = directory.join("request");
    fs::write(&request_path, "{}\n").unwrap();
    Store::open(&directory.join("prentice-store")).unwrap();
    for arguments in [
        "1.p --time 600",
        "learn . --time 600 --results out",
        "compare out",
        "store",
        "store export",
        "serve",
        "premises 1.p",
        "flags",
        "completions bash",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = build_command(directory, arguments)
            .stdin(File::open(&request_path).unwrap())
            .stdout(writer)
            .output();
        let (exit_code, _, stderr) = decode_output(output.unwrap());
        assert_eq!(stderr, "", "{arguments}");
        assert_eq!(exit_code, 0, "{arguments}");
    }
}
