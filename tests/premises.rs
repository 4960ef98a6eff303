//! Premise selection, in the prover and through `prentice premises`.

mod common;

use common::{create_temp_directory, long_timeout, prove_and_check, run_prentice};
use prentice::{Outcome, Prover, Status, Strategy};
use std::fs;
use std::path::Path;
use tempfile::TempDir;

fn prove_with_strategy(strategy: &str, problem: &str) -> Outcome {
    let prover = Prover {
        strategy: Strategy::parse(strategy).unwrap(),
        ..Prover::default()
    };
    prove_and_check(&prover, problem, &long_timeout())
}

/// Returns `count` axioms that share no symbol with each other or with any goal.
fn generate_irrelevant_axioms(count: usize) -> String {
    let mut text = String::new();
    for n in 0..count {
        text += &format!("fof(irrelevant{n}, axiom, ![X]: ?[Y]: (n{n}(X) => m{n}(Y, X))).\n");
    }
    text
}

fn make_large_problem(conjecture: &str) -> String {
    format!(
        "fof(a, axiom, ![X]: ?[Y]: (p(X) => q(X, Y))). {}
         fof(b, axiom, p(c)). fof(g, conjecture, {conjecture}).",
        generate_irrelevant_axioms(60)
    )
}

#[test]
fn proof_on_a_slice_proves_the_problem() {
    let problem = make_large_problem("?[Y]: q(c, Y)");
    for table in ["mode", "tableau", "saturation"] {
        let outcome = prove_with_strategy(
            &format!("[[{table}]]\nname = 'few'\npremises = [4]"),
            &problem,
        );
        assert_eq!(outcome.status, Status::Theorem, "{table}");
        assert_eq!(outcome.mode.as_deref(), Some("few@4"));
    }
}

#[test]
fn only_a_slice_with_all_axioms_reports_satisfiable() {
    let problem = make_large_problem("q(c, c)");
    for (sizes, expected) in [
        ("[4]", Status::GaveUp),
        ("[4, 100]", Status::CounterSatisfiable),
    ] {
        let outcome = prove_with_strategy(&format!("[[saturation]]\npremises = {sizes}"), &problem);
        assert_eq!(outcome.status, expected, "{sizes}");
    }
}

#[test]
fn learned_premise_is_selected_without_shared_symbols() {
    let make_problem = |constant: &str| {
        format!(
            "fof(key, axiom, hidden). {} fof(rule, axiom, ![X]: (hidden => shown(X))).
             fof(g, conjecture, shown({constant})).",
            generate_irrelevant_axioms(60)
        )
    };
    let directory = create_temp_directory(&[
        ("a.p", make_problem("a")),
        ("b.p", make_problem("b")),
        (
            "narrow.toml",
            "[[saturation]]\npremises = [2]\nselector = 'knn'".to_owned(),
        ),
    ]);
    for (arguments, expected) in [
        ("b.p --strategy narrow.toml", "SZS status GaveUp"),
        ("a.p", "SZS status Theorem"),
        ("b.p --strategy narrow.toml", "SZS status Theorem"),
    ] {
        let (_, stdout, _) = run_prentice(
            directory.path(),
            &format!("{arguments} --store store --time 60 --cores 1"),
        );
        assert!(stdout.contains(expected), "{arguments}: {stdout}");
    }
}

#[test]
fn proof_is_minimized_before_its_premises_are_learned_or_printed() {
    // Saturation first rewrites with the equation, which the proof does not need.
    let problem = "fof(unneeded, axiom, f(a) = a). fof(fact, axiom, p(f(a))).
                   fof(g, conjecture, p(f(a)) | q).";
    let strategy = "[[saturation]]\nstart = 'first'\ninline_size = 0";
    let directory = create_temp_directory(&[("problem.p", problem), ("strategy.toml", strategy)]);
    for (options, uses_equation) in [
        ("--proof tstp", true),
        ("--proof premises", false),
        ("--proof tstp --store store", false),
    ] {
        let arguments = format!("problem.p --strategy strategy.toml --time 60 --cores 1 {options}");
        let (exit_code, stdout, _) = run_prentice(directory.path(), &arguments);
        assert_eq!(exit_code, 0, "{options}");
        assert_eq!(
            stdout.contains("unneeded"),
            uses_equation,
            "{options}: {stdout}"
        );
    }
    let (_, export, _) = run_prentice(directory.path(), "store export --store store");
    assert!(export.contains("\"fact\""), "{export}");
    assert!(!export.contains("unneeded"), "{export}");
}

#[test]
fn caches_of_a_pass_change_no_search() {
    let make_problem = |includes: &str, axioms: &str| {
        let mut text = String::new();
        for name in includes.chars() {
            text += &format!("include('{name}.ax').");
        }
        format!("{text} {axioms} fof(g, conjecture, ?[Y]: q(c, Y)).")
    };
    let rule = "fof(a, axiom, ![X]: ?[Y]: (p(X) => q(X, Y))).";
    let directory = create_temp_directory(&[
        ("a.ax", format!("{rule} {}", generate_irrelevant_axioms(20))),
        ("b.ax", "fof(b, axiom, p(c)).".to_owned()),
        ("c.ax", "tff(type, type, p: $int > $o).".to_owned()),
        (
            "1.p",
            make_problem("a", "fof(own, axiom, other(d) & p(c))."),
        ),
        ("2.p", make_problem("ab", "")),
        ("3.p", make_problem("a", "")),
        ("4.p", make_problem("ac", "")),
        ("5.p", make_problem("ba", "")),
        (
            "6.p",
            make_problem("ab", "fof(more, axiom, ![X]: ?[Y]: r(X, Y))."),
        ),
    ]);
    let directory = directory.path();
    // This returns the status, the mode and the inference count of each problem.
    let run_pass = |problems: &[&str]| {
        fs::write(directory.join("list"), problems.join("\n")).unwrap();
        run_prentice(
            directory,
            "learn list --unguided --jobs 1 --time 60 --results results.tsv",
        );
        let mut rows = Vec::new();
        for line in fs::read_to_string(directory.join("results.tsv"))
            .unwrap()
            .lines()
            .skip(1)
        {
            let fields: Vec<&str> = line.split('\t').collect();
            rows.push([0, 1, 5, 6].map(|column| fields[column].to_owned()));
        }
        rows
    };
    let problems = ["1.p", "2.p", "3.p", "4.p", "5.p", "6.p"];
    let expected: Vec<_> = problems
        .iter()
        .flat_map(|&problem| run_pass(&[problem]))
        .collect();
    assert_eq!(expected.len(), problems.len());
    assert_eq!(run_pass(&problems), expected);
}

/// Creates a library `all.p` of 50 theorems, each of which `deps` proves from the axiom `key`.
fn create_library() -> TempDir {
    let axioms = format!(
        "fof(key, axiom, hidden). {}",
        generate_irrelevant_axioms(30)
    );
    let mut library = axioms.clone();
    let mut dependencies = "\u{feff}# a comment\r\n\r\n".to_owned();
    for n in 0..50 {
        library += &format!("fof('t{n}', axiom, shown(c{n})).\n");
        dependencies += &format!("t{n} : key\r\n");
    }
    let problem = format!("{axioms} fof(g, conjecture, shown(d)).");
    create_temp_directory(&[
        ("all.p", library.as_str()),
        ("deps", &dependencies),
        ("new.p", &problem),
        ("one", "t1:key"),
        ("typo", "t1:key\nt2:key irrelevant1 kye"),
        ("no_colon", "t1 key"),
        ("order", "t1\nkey"),
        ("duplicate_order", "t1\nkey\nkey"),
    ])
}

/// Runs `prentice premises`, and returns the standard output of its success.
#[track_caller]
fn run_premises(directory: &Path, arguments: &str) -> String {
    let (exit_code, stdout, stderr) = run_prentice(directory, &format!("premises {arguments}"));
    assert_eq!(exit_code, 0, "{arguments}: {stderr}");
    stdout
}

#[test]
fn imported_dependencies_guide_the_learning_selectors() {
    let directory = create_library();
    let directory = directory.path();
    for expected in ["Added 50 of 50", "Added 0 of 50"] {
        let output = run_premises(directory, "import all.p deps --store store");
        assert!(output.starts_with(expected), "{output}");
    }
    assert_eq!(run_premises(directory, "new.p").lines().count(), 32);
    for selector in ["knn", "bayes", "combined", "trees"] {
        let output = run_premises(
            directory,
            &format!("new.p --store store --top 1 --selector {selector}"),
        );
        assert!(
            output.starts_with("name\tscore\nkey\t"),
            "{selector}: {output}"
        );
    }
}

#[test]
fn evaluation_uses_only_earlier_proofs_and_statements() {
    let directory = create_library();
    // The first of the 50 rankings has no proof from which to learn `key`.
    let output = run_premises(
        directory.path(),
        "evaluate all.p deps --selector bayes --at 1",
    );
    assert!(
        output.contains("proofs\t50\nrecall at 1\t0.9800\n"),
        "{output}"
    );
    let output = run_premises(directory.path(), "evaluate all.p one --order order --at 9");
    assert!(output.contains("recall at 9\t0.0000"), "{output}");
}

#[test]
fn invalid_input_is_rejected_without_creating_a_store() {
    let directory = create_library();
    for (arguments, expected_error) in [
        (
            "import all.p typo",
            "typo:2:20: the library has no statement called `kye`",
        ),
        (
            "evaluate all.p no_colon",
            "no_colon:1:1: expected `name:premise",
        ),
        (
            "import all.p one --order duplicate_order",
            "one:1:4: the library has more than one statement called `key`",
        ),
        ("all.p", "has no conjecture"),
        (
            "new.p --store absent",
            "store absent: store.sqlite not found",
        ),
    ] {
        let (exit_code, _, stderr) =
            run_prentice(directory.path(), &format!("premises {arguments}"));
        assert_eq!(exit_code, 2, "{arguments}");
        assert!(stderr.contains(expected_error), "{stderr}");
    }
    assert!(!directory.path().join("absent").exists());
    assert!(!directory.path().join("prentice-store").exists());
}

#[test]
fn import_omits_valid_premises() {
    let library = "fof(identity, axiom, ![X]: (p(X) => p(X))). fof(fact, axiom, p(a)).
                   fof(theorem, axiom, p(a) | q).";
    let directory = create_temp_directory(&[("all.p", library), ("deps", "theorem:identity fact")]);
    run_premises(directory.path(), "import all.p deps --store store");
    let (_, export, _) = run_prentice(directory.path(), "store export --store store");
    assert!(export.contains("\"fact\""), "{export}");
    assert!(!export.contains("identity"), "{export}");
}

#[test]
fn import_keeps_a_second_proof_with_its_search_examples() {
    let library = "fof(rule, axiom, ![X]: (p(X) => q(X))). fof(fact, axiom, p(a)).
                   fof(unneeded, axiom, r(a)). fof(theorem, axiom, q(a)).";
    let directory =
        create_temp_directory(&[("all.p", library), ("deps", "theorem:rule fact unneeded")]);
    for _ in 0..2 {
        run_premises(directory.path(), "import all.p deps --store store");
        let (_, export, _) = run_prentice(directory.path(), "store export --store store");
        assert_eq!(
            export.matches(r#""topic":"premise""#).count(),
            2,
            "{export}"
        );
        assert_eq!(
            export.matches(r#""topic":"formula""#).count(),
            1,
            "{export}"
        );
    }
}
