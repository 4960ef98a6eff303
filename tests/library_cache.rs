//! Neither a reused workspace nor a cached library changes the result of an attempt.

mod common;

use common::{long_timeout, run_prentice};
use prentice::{Model, Outcome, Prover, Status, Store};
use std::fs;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

/// A library of this many rules is large enough to be cached.
const BASE_RULE_COUNT: usize = 2100;
const TICK_LIMIT: u64 = 1_000_000;
const FOF_CONJECTURE: &str = "fof(goal, conjecture, p5(c) => ?[Y]: p7(Y)).";

type RuleFormatter = fn(usize) -> String;

fn format_fof_rule(index: usize) -> String {
    let next = index + 1;
    format!("fof(r{index}, axiom, ![X]: (p{index}(X) => p{next}(f(X)))).\n")
}

fn format_thf_rule(index: usize) -> String {
    let next = index + 1;
    let mut text = String::new();
    if index == 0 {
        text += "thf(f, type, f: $i > $i). thf(c, type, c: $i). thf(p0, type, p0: $i > $o).\n";
    }
    text += &format!("thf(t{index}, type, t{index}: $tType). thf(d, type, d{index}: t{index}).\n");
    text += &format!("thf(p{next}, type, p{next}: $i > $o).\n");
    text + &format!("thf(r{index}, axiom, ![X: $i]: ((p{index} @ X) => (p{next} @ (f @ X)))).\n")
}

/// A directory of included files, with a store.
struct Library {
    directory: TempDir,
    store: Store,
}

impl Library {
    fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let store = Store::open(&directory.path().join("store")).unwrap();
        Self { directory, store }
    }

    fn write_file(&self, name: &str, text: &str) -> PathBuf {
        let path = self.directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    fn write_rules(&self, name: &str, indices: Range<usize>, format_rule: RuleFormatter) {
        self.write_file(name, &indices.map(format_rule).collect::<String>());
    }

    /// Writes a problem that includes `base.ax`, with `extra_text` after the rules in that file.
    fn write_base_problem(&self, extra_text: &str, conjecture: &str) -> PathBuf {
        let rules: String = (0..BASE_RULE_COUNT).map(format_fof_rule).collect();
        self.write_file("base.ax", &(rules + extra_text));
        self.write_file("x.p", &format!("include('base.ax'). {conjecture}"))
    }

    fn prove_with_cache(&self, path: &Path) -> Outcome {
        let prover = Prover {
            library_cache: self.store.get_library_cache(),
            ..build_prover()
        };
        attempt_problem(&prover, path)
    }

    fn list_cache_files(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.directory.path().join("store/library-cache")).unwrap();
        entries.map(|entry| entry.unwrap().path()).collect()
    }

    #[track_caller]
    fn get_only_cache_file(&self) -> PathBuf {
        let [path] = self.list_cache_files().try_into().unwrap();
        path
    }
}

fn build_prover() -> Prover {
    Prover {
        ticks: Some(TICK_LIMIT),
        ..Prover::default()
    }
}

fn attempt_problem(prover: &Prover, path: &Path) -> Outcome {
    prover.prove_file(path, Some(&Model::default()), &long_timeout())
}

/// Returns all of `outcome` that does not depend on the clock.
fn describe_outcome(mut outcome: Outcome) -> String {
    outcome.search_time = Default::default();
    outcome.finished_at = None;
    format!("{outcome:?}")
}

/// Attempts problems whose includes grow, shrink and move, with each kind of cache and without.
fn check_problem_sequence(format_rule: RuleFormatter, format_conjecture: RuleFormatter) {
    let library = Library::new();
    for directory in ["a", "moved"] {
        library.write_rules(&format!("{directory}/inner.ax"), 0..2100, format_rule);
        library.write_file(&format!("{directory}/0.ax"), "include('inner.ax').");
        library.write_rules(&format!("{directory}/1.ax"), 2100..2110, format_rule);
        library.write_rules(&format!("{directory}/2.ax"), 2110..2120, format_rule);
        library.write_rules(&format!("{directory}/3.ax"), 2100..2500, format_rule);
    }
    let reused_prover = build_prover();
    let mut inodes = Vec::new();
    for (directory, includes, rule_count) in [
        ("a", &[0, 1][..], 2110),
        ("a", &[0, 1], 2110),
        ("a", &[0, 1, 2], 2120),
        ("a", &[0], 2100),
        ("moved", &[0, 1], 2110),
        ("a", &[0, 3], 2500),
        ("a", &[0, 3], 2500),
        ("a", &[0, 1], 2110),
    ] {
        let mut text = String::new();
        for index in includes {
            text += &format!("include('{index}.ax').\n");
        }
        text += &format_rule(rule_count);
        text += &format_conjecture(rule_count - 1);
        let path = library.write_file(&format!("{directory}/x.p"), &text);
        let expected = attempt_problem(&build_prover(), &path);
        assert_eq!(expected.status, Status::Theorem, "{text}");
        let expected = describe_outcome(expected);
        assert_eq!(
            describe_outcome(attempt_problem(&reused_prover, &path)),
            expected
        );
        assert_eq!(describe_outcome(library.prove_with_cache(&path)), expected);
        inodes.push(library.get_only_cache_file().metadata().unwrap().ino());
    }
    // Only the 400 new rules make the file worth writing again.
    assert_eq!(inodes[..5], [inodes[0]; 5]);
    assert_ne!(inodes[5], inodes[0]);
    assert_eq!(inodes[5..], [inodes[5]; 3]);
}

#[test]
fn caches_keep_results_on_first_order_library() {
    check_problem_sequence(format_fof_rule, |index| {
        format!(
            "fof(goal, conjecture, p{index}(c) => p{}(f(f(c)))).",
            index + 2
        )
    });
}

#[test]
fn caches_keep_results_on_higher_order_library() {
    check_problem_sequence(format_thf_rule, |index| {
        let last = index + 2;
        format!("thf(goal, conjecture, (p{index} @ c) => (p{last} @ (f @ (f @ c)))).")
    });
}

#[test]
fn stale_library_is_ignored() {
    let library = Library::new();
    for (axiom, is_theorem) in [("q", true), ("r", false), ("q", true)] {
        let axiom = format!("fof(a, axiom, {axiom} & s).");
        let path = library.write_base_problem(&axiom, "fof(goal, conjecture, q).");
        assert_eq!(
            library.prove_with_cache(&path).status.is_proof(),
            is_theorem
        );
    }
    assert_eq!(library.list_cache_files().len(), 2);
}

#[test]
fn damaged_library_is_ignored_and_rebuilt() {
    let library = Library::new();
    let path = library.write_base_problem("", FOF_CONJECTURE);
    let expected = describe_outcome(library.prove_with_cache(&path));
    let cache_path = library.get_only_cache_file();
    let original = fs::read(&cache_path).unwrap();
    let mut variants = vec![b"foreign".to_vec(), original[..original.len() / 2].to_vec()];
    // The damage starts in an eagerly read section, or in one that only a search reads.
    for start in [0, 20, original.len() / 4, original.len() / 2] {
        let mut bytes = original.clone();
        bytes[start..start + original.len() / 4].fill(1);
        variants.push(bytes);
    }
    for bytes in variants {
        fs::write(&cache_path, &bytes).unwrap();
        assert_eq!(describe_outcome(library.prove_with_cache(&path)), expected);
        assert!(fs::read(&cache_path).unwrap() != bytes);
    }
}

/// Edits the root value of the cached library at `path`, so that it claims to be that of the text
/// `new_text` instead of `old_text`. Its checksum stays valid.
fn replace_digest(path: &Path, old_text: &[u8], new_text: &[u8]) {
    let mut bytes = fs::read(path).unwrap();
    let (content, trailer) = bytes.split_last_chunk_mut::<16>().unwrap();
    let root_offset = u64::from_ne_bytes(*trailer.first_chunk().unwrap());
    let (root, checksum) = content[root_offset as usize..]
        .split_last_chunk_mut()
        .unwrap();
    let old_digest = xxh3_128(old_text).to_le_bytes();
    let start = root
        .array_windows()
        .position(|window| *window == old_digest);
    root[start.unwrap()..][..16].copy_from_slice(&xxh3_128(new_text).to_le_bytes());
    *checksum = xxh3_64_with_seed(root, root_offset).to_ne_bytes();
    fs::write(path, bytes).unwrap();
}

/// Returns an axiom that implies `q` if `constant_type` has at most two elements.
fn format_equation_axiom(constant_type: &str) -> String {
    let mut text = "thf(q, type, q: $o).".to_owned();
    for name in ["x", "y", "z"] {
        text += &format!("thf({name}, type, {name}: {constant_type}).");
    }
    text + "thf(a, axiom, ((x = y) | (y = z) | (x = z)) => q)."
}

#[test]
fn library_that_disagrees_with_its_source_proves_nothing() {
    for (cached_text, source_text) in [
        ("fof(a, axiom, q & r).", "fof(a, axiom, s & r)."),
        ("fof(a, axiom, q & r).", "/* . fof(a, axiom, q & r). */"),
        (
            "fof(a, axiom, q & r).",
            "fof(a, axiom, q & r). fof(b, conjecture, s).",
        ),
        (&format_equation_axiom("$o"), &format_equation_axiom("$i")),
    ] {
        let library = Library::new();
        let base_path = library.directory.path().join("base.ax");
        let path = library.write_base_problem(cached_text, "fof(goal, conjecture, q).");
        assert_eq!(library.prove_with_cache(&path).status, Status::Theorem);
        let old_text = fs::read(&base_path).unwrap();
        library.write_base_problem(source_text, "fof(goal, conjecture, q).");
        let cache_path = library.get_only_cache_file();
        replace_digest(&cache_path, &old_text, &fs::read(&base_path).unwrap());

        let outcome = library.prove_with_cache(&path);
        assert!(!outcome.status.is_proof(), "{source_text}");
        assert_eq!(outcome.internal_error, None);
        // Only an attempt that has used the file deletes it.
        assert!(!cache_path.exists(), "{source_text}");
    }
}

#[test]
fn cache_keeps_at_most_four_files() {
    let library = Library::new();
    for index in 0..6 {
        let path = library.write_base_problem(&format!("% {index}"), FOF_CONJECTURE);
        library.prove_with_cache(&path);
        assert_eq!(library.list_cache_files().len(), 4.min(index + 1));
    }
}

#[test]
fn prove_command_caches_library_and_no_output_replaces_it() {
    let library = Library::new();
    let directory = library.directory.path();
    library.write_base_problem("", FOF_CONJECTURE);
    for _ in 0..2 {
        let (exit_code, _, stderr) = run_prentice(directory, "x.p --store store --time 300");
        assert_eq!(exit_code, 0, "{stderr}");
    }
    fs::hard_link(library.get_only_cache_file(), directory.join("link")).unwrap();
    let (exit_code, _, stderr) = run_prentice(directory, "learn . --results link");
    assert_eq!(exit_code, 2, "{stderr}");
}
