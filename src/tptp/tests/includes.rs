//! Includes, their caches, and file encodings.

use crate::logic::{Dialect, TermBank};
use crate::tptp::{Printer, ReadError, Reader};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

fn create_files(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    directory
}

/// Returns the names of the inputs of the problem at `path`, or the error message.
fn read_input_names(reader: &Reader, path: &Path) -> Result<String, String> {
    let problem = reader
        .read_file(&mut TermBank::new(), path)
        .map_err(|error| error.message)?;
    let names: Vec<&str> = problem.inputs.iter().map(|input| &*input.name).collect();
    Ok(names.join(" "))
}

/// Returns everything that `reader` gives for the problem at `path`, as lines of text.
fn dump_problem(reader: &Reader, path: &Path) -> Result<Vec<String>, String> {
    let mut bank = TermBank::new();
    let problem = reader
        .read_file(&mut bank, path)
        .map_err(|error: ReadError| error.to_string())?;
    let mut lines = vec![format!(
        "{:?} {}",
        problem.dialect, problem.has_interpreted_symbols
    )];
    for symbol in bank.signature.iter_symbols() {
        lines.push(format!("{:?}", bank.signature[symbol]));
    }
    let mut printer = Printer::new(&mut bank, problem.dialect);
    for input in &problem.inputs {
        let formula = printer.format_term(input.formula);
        lines.push(format!(
            "{} {} {:?} {formula}",
            input.file, input.name, input.role
        ));
    }
    Ok(lines)
}

#[test]
fn resolves_and_filters_includes() {
    let directory = create_files(&[
        (
            "Axioms/outer.ax",
            "include('inner part.ax'). fof(o, axiom, o).",
        ),
        (
            "Axioms/inner part.ax",
            "fof(i, axiom, i). fof(7, axiom, j).",
        ),
        (
            "Problems/X/all.p",
            "include('Axioms/outer.ax'). fof(g, conjecture, g).",
        ),
        ("Problems/X/some.p", "include('Axioms/outer.ax', [7, 'o'])."),
        ("star.p", "include('Axioms/outer.ax', *, space)."),
        ("space.p", "include('Axioms/outer.ax', [i], space)."),
        ("filtered.p", "include('space.p', [o])."),
        ("missing.p", "include('nowhere.ax')."),
        ("cycle.p", "include('cycle.p')."),
    ]);
    let reader = Reader::default();
    for (name, expected) in [
        ("Problems/X/all.p", Ok("i 7 o g")),
        ("Problems/X/some.p", Ok("7 o")),
        ("star.p", Ok("i 7 o")),
        ("space.p", Ok("i")),
        ("filtered.p", Err("`space.p` has no formula called `o`")),
        (
            "missing.p",
            Err("cannot find `nowhere.ax` beside this file, in $TPTP or in the working directory"),
        ),
        ("cycle.p", Err("`cycle.p` includes itself")),
    ] {
        let actual = read_input_names(&reader, &directory.path().join(name));
        assert_eq!(actual.as_deref().map_err(String::as_str), expected);
    }
}

#[test]
fn unselected_statements_do_not_affect_problem() {
    let directory = create_files(&[
        (
            "all.ax",
            r#"tff(o, type, "o": $i). thf(h, axiom, $true). fof(one, axiom, ![X, Y]: X = Y)."#,
        ),
        ("some.p", "include('all.ax', [one])."),
    ]);
    let mut bank = TermBank::new();
    let problem = Reader::default()
        .read_file(&mut bank, &directory.path().join("some.p"))
        .unwrap();
    assert_eq!(bank.signature.find_symbol("\"o\""), None);
    assert_eq!(problem.dialect, Dialect::Fof);
}

/// Creates `A` and `B`, each with its own `local.ax` and a link to one file that includes it.
#[cfg(unix)]
fn create_linked_includes() -> TempDir {
    let problem = "% include('comment.ax').\ninclude('common.ax'). fof(g, conjecture, include).";
    let directory = create_files(&[
        ("shared.ax", "include('local.ax')."),
        ("A/local.ax", "fof(a, axiom, p)."),
        ("B/local.ax", "fof(b, axiom, ~p)."),
        ("A/comment.ax", ""),
        ("A/x.p", problem),
        ("B/x.p", problem),
    ]);
    for link in ["A/common.ax", "B/common.ax"] {
        std::os::unix::fs::symlink("../shared.ax", directory.path().join(link)).unwrap();
    }
    directory
}

#[cfg(unix)]
#[test]
fn nested_include_is_relative_to_symbolic_link() {
    let directory = create_linked_includes();
    let reader = Reader::default().with_prefix_cache();
    for (name, expected) in [("A/x.p", "a g"), ("B/x.p", "b g"), ("A/x.p", "a g")] {
        assert_eq!(
            read_input_names(&reader, &directory.path().join(name)).unwrap(),
            expected
        );
    }
}

#[cfg(unix)]
#[test]
fn scanner_lists_transitive_includes() {
    let directory = create_linked_includes();
    let root = directory.path().canonicalize().unwrap();
    fs::write(
        root.join("B/local.ax"),
        "fof(b, axiom, p). include('common.ax'). include(none).",
    )
    .unwrap();
    let mut scanner = Reader::default().create_include_scanner();
    for subdirectory in ["A", "B"].map(|name| root.join(name)) {
        let expected = [root.join("shared.ax"), subdirectory.join("local.ax")];
        assert_eq!(scanner.list_includes(&subdirectory.join("x.p")), expected);
    }
}

#[test]
fn cache_detects_write_that_keeps_size_and_modification_time() {
    let directory = create_files(&[("a.ax", "fof(a, axiom, p)."), ("x.p", "include('a.ax').")]);
    let axiom_path = directory.path().join("a.ax");
    let problem_path = directory.path().join("x.p");
    // The cache relies on metadata only for files that are more than two seconds old.
    std::thread::sleep(std::time::Duration::from_millis(2100));
    let reader = Reader::default().with_prefix_cache();
    assert_eq!(read_input_names(&reader, &problem_path).unwrap(), "a");

    let modification_time = axiom_path.metadata().unwrap().modified().unwrap();
    fs::write(&axiom_path, "fof(b, axiom, p).").unwrap();
    let file = fs::File::options().write(true).open(&axiom_path).unwrap();
    file.set_modified(modification_time).unwrap();
    assert_eq!(read_input_names(&reader, &problem_path).unwrap(), "b");
}

/// Returns the text of a file that may include `1.ax` to `3.ax`, from `first_include` on.
fn generate_file_text(random: &mut Xoshiro256PlusPlus, first_include: usize) -> String {
    const STATEMENTS: [&str; 7] = [
        "fof(a, axiom, p).",
        "fof(a, axiom, ~p).",
        "fof(a, axiom, p(p)).",
        "fof(a, axiom, q(\"x\", 1)).",
        "thf(a, axiom, $true).",
        "tff(c, type, c: $int). fof(a, axiom, r).",
        "tff(a, axiom, c = c).",
    ];
    let mut text = String::new();
    for index in first_include..=3 {
        let selection = ["", "", "", ", [a]"].choose(random).unwrap();
        if random.random_bool(0.7) {
            text += &format!("include('{index}.ax'{selection}). ");
        }
    }
    text + STATEMENTS.choose(random).unwrap()
}

#[cfg(unix)]
#[test]
fn caching_reader_agrees_with_new_reader() {
    const DIRECTORIES: [&str; 3] = [".", "A", "B"];
    let mut readable_count = 0;
    for seed in 0..10 {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let root = create_files(&[("A/x.p", ""), ("B/x.p", "")]);
        for index in 1..=3 {
            let text = generate_file_text(random, index + 1);
            fs::write(root.path().join(format!("{index}.ax")), text).unwrap();
        }
        let reader = Reader::default().with_prefix_cache();
        for _ in 0..60 {
            let index = random.random_range(1..=3);
            let name = format!("{index}.ax");
            let directory = root.path().join(DIRECTORIES.choose(random).unwrap());
            let subdirectory = root.path().join(DIRECTORIES[1..].choose(random).unwrap());
            let local_path = subdirectory.join(&name);
            match random.random_range(0..6) {
                0 => {
                    fs::write(directory.join(&name), generate_file_text(random, index + 1)).unwrap()
                }
                1 if local_path.exists() => fs::remove_file(local_path).unwrap(),
                1 | 2 if !local_path.exists() => {
                    std::os::unix::fs::symlink(root.path().join(&name), local_path).unwrap();
                }
                _ => {}
            }
            let problem = directory.join("x.p");
            fs::write(&problem, generate_file_text(random, 1)).unwrap();
            let expected = dump_problem(&Reader::default(), &problem);
            assert_eq!(dump_problem(&reader, &problem), expected, "seed {seed}");
            readable_count += usize::from(expected.is_ok());
        }
    }
    assert!(
        readable_count >= 100,
        "only {readable_count} problems were readable"
    );
}

#[test]
fn caching_reader_agrees_with_new_reader_on_sample_library() {
    let reader = Reader::default().with_prefix_cache();
    for path in list_library_problems().iter().step_by(5) {
        let expected = dump_problem(&Reader::default(), path).unwrap();
        assert_eq!(dump_problem(&reader, path).unwrap(), expected);
    }
}

#[test]
fn each_library_problem_includes_exactly_the_earlier_theorems() {
    let paths = list_library_problems();
    assert!(paths.len() >= 150);
    let reader = Reader::default();
    let mut bank = TermBank::new();
    let mut expected = Vec::new();
    for path in paths {
        let inputs = reader.read_file(&mut bank, &path).unwrap().inputs;
        let theorems = inputs
            .iter()
            .filter(|input| input.file.ends_with("_theorems.ax"));
        let actual: Vec<_> = theorems.map(|input| input.formula).collect();
        assert_eq!(actual, expected, "{}", path.display());
        expected.push(inputs.last().unwrap().formula);
    }
}

fn list_library_problems() -> Vec<PathBuf> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("problems/library");
    let entries = fs::read_dir(directory).unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "p"));
    paths.sort();
    paths
}

#[test]
fn reads_file_encodings_and_line_endings() {
    let utf16_units = "\u{feff}fof(a, axiom, p).\r\nfof(b, axiom, q).".encode_utf16();
    let utf16: Vec<u8> = utf16_units.flat_map(u16::to_le_bytes).collect();
    let files: [(&str, &[u8]); 4] = [
        (
            "bom.p",
            b"\xef\xbb\xbffof(a, axiom, p).\r\nfof(b, axiom, q).",
        ),
        (
            "latin1.p",
            b"% F\xe4rber\nfof(a, axiom, p). /* \xe9 */ fof(b, axiom, q).\n",
        ),
        (
            "mac.p",
            b"% comment\rfof(a, axiom, p).\rfof(b, axiom, q).\r% end",
        ),
        ("utf16.p", &utf16),
    ];
    let directory = create_files(&files);
    for (name, _) in files {
        let actual = read_input_names(&Reader::default(), &directory.path().join(name));
        assert_eq!(actual.unwrap(), "a b", "{name}");
    }
}

#[test]
fn rejects_name_that_is_not_utf8() {
    let directory = create_files(&[("x.p", b"fof(a, axiom, '\xe9'). fof(b, conjecture, '\xe8').")]);
    let message = read_input_names(&Reader::default(), &directory.path().join("x.p")).unwrap_err();
    assert!(message.ends_with("non-UTF-8 byte"), "{message}");
}
