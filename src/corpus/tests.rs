use super::{DependencyGraph, Learning, Pass, PassEvent, ProblemList};
use crate::portfolio::Strategy;
use crate::store::{ShardRole, Store};
use crate::tptp::Status;
use std::fs;
use std::path::Path;
use std::time::Duration;
use tempfile::TempDir;

fn create_temp_directory(files: &[(&str, &str)]) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (name, content) in files {
        fs::write(directory.path().join(name), content).unwrap();
    }
    directory
}

/// Returns a file with `lines` in each of the forms in which Windows and spreadsheets save it.
fn encode_variants(lines: &[&str]) -> Vec<Vec<u8>> {
    let decorate = |prefix: &str, suffix: &str| -> String {
        let lines = lines.iter().chain(&[""]);
        lines.map(|line| [prefix, line, suffix].concat()).collect()
    };
    let with_bom = format!("\u{feff}{}", decorate("", "\r\n"));
    vec![
        lines.join("\n").into(),
        lines.join("\r").into(),
        with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        with_bom.into(),
        decorate("\"", "\"\r\n").into(),
        decorate("\"", "\",\"\",\"\"\r\n").into(),
        decorate("", ",,\r\n").into(),
        decorate("", ";\r\n").into(),
        decorate(" ", "\t\t\n").into(),
    ]
}

#[test]
fn list_loads_windows_and_spreadsheet_files() {
    let directory = create_temp_directory(&[]);
    let path = directory.path().join("list");
    for bytes in encode_variants(&["# a, b", "one two.p", "", "sub\\b.p", "sub/b.p"]) {
        fs::write(&path, bytes).unwrap();
        let list = ProblemList::load(&path).unwrap();
        assert_eq!(list.problems, ["one two.p", "sub/b.p"]);
    }
}

#[test]
fn dependencies_load_windows_and_spreadsheet_files() {
    let statements = "fof(a, axiom, p). fof(b, axiom, q). fof(c, axiom, r).";
    let directory = create_temp_directory(&[("statements.p", statements)]);
    let statements_path = directory.path().join("statements.p");
    let proofs_path = directory.path().join("proofs");
    for bytes in encode_variants(&["% comment", "b:", "c:a b", "c : b"]) {
        fs::write(&proofs_path, bytes).unwrap();
        let library = DependencyGraph::load(&statements_path, &proofs_path, None).unwrap();
        let expected = [vec![], vec![vec![]], vec![vec![0, 1], vec![1]]];
        assert_eq!(library.proofs, expected);
    }
}

const CORPUS_FILES: [(&str, &str); 5] = [
    ("1.p", "include('outer.ax'). fof(goal, conjecture, p)."),
    ("2.p", "fof(a, axiom, q & t). fof(goal, conjecture, q)."),
    ("3.p", "fof("),
    ("outer.ax", "include('inner.ax')."),
    ("inner.ax", "fof(a, axiom, p & t)."),
];

#[test]
fn content_hash_depends_on_includes_and_not_on_paths() {
    let hash_corpus = |directory: &Path| {
        ProblemList::load(directory)
            .unwrap()
            .compute_content_hashes()
    };
    let original = create_temp_directory(&CORPUS_FILES);
    let copy = create_temp_directory(&CORPUS_FILES);
    let original_hashes = hash_corpus(original.path());
    assert_eq!(hash_corpus(copy.path()), original_hashes);

    fs::write(copy.path().join("inner.ax"), "fof(a, axiom, r).").unwrap();
    let changed_hashes = hash_corpus(copy.path());
    assert_ne!(changed_hashes[0], original_hashes[0]);
    assert_eq!(changed_hashes[1..], original_hashes[1..]);
}

fn build_pass<'a>(list: &'a ProblemList, strategy: &'a Strategy) -> Pass<'a> {
    Pass {
        list,
        strategy,
        learning: Learning::Offline,
        time: Duration::from_secs(600),
        ticks: Some(1_000_000),
        eprover: None,
        memory: None,
        jobs: 1,
        rounds: 0,
        seed: 0,
        division: ShardRole::Unsharded,
    }
}

/// Runs `pass` without finishing it. Returns the problem and the status of each new attempt.
fn collect_new_attempts(pass: &Pass, store: &mut Store) -> Vec<String> {
    let mut attempts = Vec::new();
    let observer = |event: PassEvent| {
        if let PassEvent::Attempted(attempt, _) = event {
            attempts.push(format!("{} {}", attempt.problem, attempt.status));
        }
    };
    pass.run(Some(store), observer).unwrap();
    attempts
}

#[test]
fn resumed_pass_repeats_only_changed_problems() {
    let directory = create_temp_directory(&CORPUS_FILES);
    let list = ProblemList::load(directory.path()).unwrap();
    let strategy = Strategy::default();
    let pass = build_pass(&list, &strategy);
    let mut store = Store::in_memory().unwrap();
    assert_eq!(
        collect_new_attempts(&pass, &mut store),
        ["1.p Theorem", "2.p Theorem", "3.p SyntaxError"]
    );

    let repaired = "fof(a, axiom, s & t). fof(goal, conjecture, s).";
    fs::write(directory.path().join("3.p"), repaired).unwrap();
    assert_eq!(collect_new_attempts(&pass, &mut store), ["3.p Theorem"]);

    fs::write(directory.path().join("inner.ax"), "fof(a, axiom, r).").unwrap();
    assert_eq!(
        collect_new_attempts(&pass, &mut store),
        ["1.p CounterSatisfiable"]
    );

    assert_eq!(collect_new_attempts(&pass, &mut store), [""; 0]);
    let result = pass.run(Some(&mut store), |_| {}).unwrap();
    assert_eq!(result.attempts[0].status, Status::CounterSatisfiable);
    let mut proved_problems = Vec::new();
    store
        .for_each_proof(|problem, _| proved_problems.push(problem.to_owned()))
        .unwrap();
    assert_eq!(proved_problems, ["1.p", "2.p", "3.p"]);
}

#[test]
fn pass_key_depends_on_strategy_values_and_not_on_their_text() {
    let directory = create_temp_directory(&[CORPUS_FILES[1]]);
    let list = ProblemList::load(directory.path()).unwrap();
    let strategy_path = directory.path().join("strategy.toml");
    let mut store = Store::in_memory().unwrap();
    for (strategy_text, expected_attempt_count) in [
        ("[[mode]]\nname = 'a'\nshare = 2.0", 1),
        ("# Reordered\n[[mode]]\nshare = 2.0\nname = \"a\"", 0),
        ("[[mode]]\nname = 'a'\nshare = 3.0", 1),
    ] {
        fs::write(&strategy_path, strategy_text).unwrap();
        let strategy = Strategy::load(&strategy_path).unwrap();
        let attempts = collect_new_attempts(&build_pass(&list, &strategy), &mut store);
        assert_eq!(attempts.len(), expected_attempt_count, "{strategy_text}");
    }
}

#[test]
fn merge_ignores_shard_attempts_on_old_content() {
    let directory = create_temp_directory(&CORPUS_FILES);
    let list = ProblemList::load(directory.path()).unwrap();
    let strategy = Strategy::default();
    let store_directory = directory.path().join("store");
    let run_step = |role: ShardRole| {
        let mut pass = build_pass(&list, &strategy);
        pass.division = role;
        let mut store = Store::open_for_role(&store_directory, role).unwrap();
        collect_new_attempts(&pass, &mut store)
    };
    let shard = ShardRole::Shard("1/1".parse().unwrap());
    assert_eq!(run_step(shard).len(), 3);

    fs::write(directory.path().join("inner.ax"), "fof(a, axiom, r).").unwrap();
    assert_eq!(run_step(ShardRole::Merge), [""; 0]);
    assert_eq!(run_step(shard), ["1.p CounterSatisfiable"]);
    assert_eq!(
        run_step(ShardRole::Merge),
        ["1.p CounterSatisfiable", "2.p Theorem", "3.p SyntaxError"]
    );
}
