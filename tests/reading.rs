//! Included files and saved proofs, through the `prentice` binary.

mod common;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;

const DIRECTORIES: [&str; 2] = ["A", "B"];
const PROBLEM_COUNT: usize = 12;

/// Returns an axiom called `name` that is a random propositional clause.
fn generate_axiom(random: &mut Xoshiro256PlusPlus, name: &str) -> String {
    let clause = ["p", "~p", "q", "p => q", "p | q"].choose(random).unwrap();
    format!("fof({name}, axiom, {clause}).")
}

/// Creates a library whose directories each have their own `local.ax`, and a symbolic link
/// `common.ax` to one file that includes `local.ax`.
#[cfg(unix)]
fn create_library(random: &mut Xoshiro256PlusPlus) -> tempfile::TempDir {
    let library = common::create_temp_directory(&[
        (
            "shared.ax",
            format!("include('local.ax'). {}", generate_axiom(random, "shared")),
        ),
        ("A/local.ax", "fof(local, axiom, p).".to_owned()),
        ("B/local.ax", "fof(local, axiom, ~p).".to_owned()),
    ]);
    for directory in DIRECTORIES {
        let link = library.path().join(directory).join("common.ax");
        std::os::unix::fs::symlink("../shared.ax", link).unwrap();
    }
    library
}

/// Returns a problem that includes all or part of a `common.ax`, by a path from the library's root.
fn generate_problem(random: &mut Xoshiro256PlusPlus) -> String {
    let directory = DIRECTORIES.choose(random).unwrap();
    let selection = ["", "", "", ", [local]", ", [shared]"]
        .choose(random)
        .unwrap();
    let goal = ["p", "~p", "q"].choose(random).unwrap();
    format!("include('{directory}/common.ax'{selection}). fof(goal, conjecture, {goal}).")
}

/// Returns the status that a new process gives the problem `name` in `directory`.
fn prove_in_new_process(directory: &Path, name: &str) -> String {
    let (_, output, _) =
        common::run_prentice(directory, &format!("prove {name} --time 60 --cores 1"));
    let status = output
        .lines()
        .find_map(|line| line.strip_prefix("% SZS status "));
    status.unwrap().split(' ').next().unwrap().to_owned()
}

#[cfg(unix)]
#[test]
fn learn_agrees_with_prove_on_random_problem_sequences() {
    for seed in 0..3 {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let library = create_library(random);
        let names: Vec<String> = (0..PROBLEM_COUNT)
            .map(|index| format!("{index}.p"))
            .collect();
        for name in &names {
            fs::write(library.path().join(name), generate_problem(random)).unwrap();
        }
        fs::write(library.path().join("list"), names.join("\n")).unwrap();
        let arguments = "learn list --time 60 --jobs 1 --results results.tsv";
        let (exit_code, _, errors) = common::run_prentice(library.path(), arguments);
        assert_eq!(exit_code, 0, "{errors}");

        let results = fs::read_to_string(library.path().join("results.tsv")).unwrap();
        let rows: Vec<Vec<&str>> = results
            .lines()
            .skip(1)
            .map(|row| row.split('\t').collect())
            .collect();
        assert_eq!(rows.len(), PROBLEM_COUNT);
        for row in rows {
            let expected = prove_in_new_process(library.path(), row[0]);
            assert_eq!(row[1], expected, "seed {seed}, problem {}", row[0]);
        }
    }
}

#[cfg(unix)]
#[test]
fn serve_agrees_with_prove_while_included_files_change() {
    for seed in 0..3 {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let library = create_library(random);
        let mut command = common::build_command(library.path(), "serve --time 60");
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut requests = server.stdin.take().unwrap();
        let mut responses = BufReader::new(server.stdout.take().unwrap()).lines();
        for id in 0..PROBLEM_COUNT {
            if random.random_bool(0.5) {
                let path = library
                    .path()
                    .join(DIRECTORIES.choose(random).unwrap())
                    .join("local.ax");
                fs::write(path, generate_axiom(random, "local")).unwrap();
            }
            let problem = generate_problem(random);
            let request =
                json!({"jsonrpc": "2.0", "id": id, "method": "prove", "params": {"tptp": problem}});
            writeln!(requests, "{request}").unwrap();
            let response: Value =
                serde_json::from_str(&responses.next().unwrap().unwrap()).unwrap();
            fs::write(library.path().join("x.p"), &problem).unwrap();
            let expected = prove_in_new_process(library.path(), "x.p");
            assert_eq!(
                response["result"]["status"], expected,
                "seed {seed}: {problem} {response}"
            );
        }
        drop(requests);
        assert!(server.wait().unwrap().success());
    }
}

/// Each file of `tests/saved_proofs` is what release 0.4.0 printed for the case of the same name.
#[test]
fn check_accepts_proofs_of_release_0_4_0() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut proof_count = 0;
    for entry in fs::read_dir(root.join("tests/saved_proofs")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().display();
        let arguments = format!("check problems/cases/{name}.p tests/saved_proofs/{name}.proof");
        let (exit_code, _, errors) = common::run_prentice(root, &arguments);
        assert_eq!(exit_code, 0, "{name}: {errors}");
        proof_count += 1;
    }
    assert!(proof_count >= 5);
}
