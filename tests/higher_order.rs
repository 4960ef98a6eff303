//! The tableau engine's calculus: each rule proves a theorem whose proof checks, and no rule proves
//! a similar non-theorem.

mod common;

use common::{
    create_temp_directory, long_timeout, problems_directory, prove_and_check, run_prentice,
};
use prentice::Strategy;
use prentice::{Prover, Status};

const DECLARATIONS: &str = "thf(t, type, a: $i). thf(t, type, b: $i).
    thf(t, type, f: $i > $i). thf(t, type, g: $i > $i).
    thf(t, type, p: $i > $o). thf(t, type, q: $i > $o). thf(t, type, r: $i > $i > $o).
    thf(t, type, k: ($i > $o) > $o). thf(t, type, h: ($i > $o) > $i). thf(t, type, m: $o > $i).";

/// Returns a prover with the built-in tableau modes.
fn make_prover() -> Prover {
    Prover {
        strategy: Strategy::default().restrict_to_engine("tableau").unwrap(),
        ticks: Some(500_000_000),
        ..Prover::default()
    }
}

fn make_problem(conjecture: &str) -> String {
    format!("{DECLARATIONS} thf(goal, conjecture, {conjecture}).")
}

/// Attempts `problem`, checks the printed proof if there is one, and returns the status.
#[track_caller]
fn prove_problem(prover: &Prover, problem: &str) -> Status {
    prove_and_check(prover, problem, &long_timeout()).status
}

#[test]
fn each_rule_yields_a_checkable_proof() {
    for (rule, conjecture) in [
        (
            "mating",
            "(k @ (^[X: $i]: ((p @ X) & (q @ X)))) => (k @ (^[X: $i]: ((q @ X) & (p @ X))))",
        ),
        (
            "confrontation",
            "((h @ p) = a) => ((h @ (^[X: $i]: ~ ~(p @ X))) = a)",
        ),
        (
            "decomposition",
            "(q @ (f @ (h @ p))) => (q @ (f @ (h @ (^[X: $i]: ((p @ X) | (p @ X))))))",
        ),
        (
            "Boolean extensionality",
            "((m @ (p @ a)) = (m @ $true)) | ((m @ (p @ a)) = (m @ $false))",
        ),
        (
            "unequal functions",
            "(![X: $i]: ((f @ X) = (g @ X))) => (f = g)",
        ),
        (
            "equal functions",
            "(f = (^[X: $i]: (g @ (g @ X)))) => ((f @ a) = (g @ (g @ a)))",
        ),
        (
            "equal functions in a clause",
            "(![Y: $i]: ((r @ Y) = p)) => ((r @ a @ b) => (p @ b))",
        ),
        ("default elements", "?[X: $i]: (X = X)"),
        (
            "matching modulo equations",
            "((a = (f @ b)) & (![X: $i]: (p @ (f @ X)))) => (p @ a)",
        ),
        (
            "pattern unification",
            "(![P: $i > $o]: (k @ (^[X: $i]: ~(P @ X))))
                => (k @ (^[X: $i]: ~(r @ (f @ X) @ (g @ X))))",
        ),
        (
            "abstraction",
            "?[F: $i > $i]: ((F @ a) = (f @ (g @ (f @ (f @ (g @ a))))))",
        ),
        (
            "Leibniz equality",
            "(![P: $i > $o]: ((P @ a) => (P @ b))) => (b = a)",
        ),
        ("enumeration", "?[P: $i > $o]: ![X: $i]: ((r @ X) != P)"),
        ("choice", "(p @ a) => (p @ (@+[X: $i]: (p @ X)))"),
        (
            "choice functions",
            "(![X: $i]: ?[Y: $i]: (r @ X @ Y)) => ?[F: $i > $i]: ![X: $i]: (r @ X @ (F @ X))",
        ),
        ("description", "(@-[X: $i]: (X = a)) = a"),
        (
            "conditionals",
            "(p @ a) => (($ite((p @ a), f, g) @ b) = (f @ b))",
        ),
    ] {
        let status = prove_problem(&make_prover(), &make_problem(conjecture));
        assert_eq!(status, Status::Theorem, "{rule}");
    }
}

#[test]
fn does_not_prove_non_theorems() {
    let prover = Prover {
        ticks: Some(2_000_000),
        ..make_prover()
    };
    for (conjecture, expected) in [
        ("((f @ a) = (g @ a)) => (f = g)", Status::GaveUp),
        (
            "(k @ p) => (k @ (^[X: $i]: ((p @ X) & (q @ X))))",
            Status::GaveUp,
        ),
        ("p @ (@+[X: $i]: (p @ X))", Status::GaveUp),
        ("(p @ a) => (p @ (@-[X: $i]: (p @ X)))", Status::Timeout),
        (
            "((m @ (p @ a)) = (m @ (p @ b))) => ((p @ a) = (p @ b))",
            Status::GaveUp,
        ),
        ("?[F: $i > $i]: ![X: $i]: ((F @ X) != X)", Status::Timeout),
    ] {
        assert_eq!(
            prove_problem(&prover, &make_problem(conjecture)),
            expected,
            "{conjecture}"
        );
    }
}

#[test]
fn proves_with_each_level_of_definition_unfolding() {
    let problem = "thf(t, type, yes: $o). thf(t, type, c: $i).
        thf(t, type, p: $i > $o). thf(t, type, loop: $o > $o).
        thf(t, type, has: !>[A: $tType]: ((A > $o) > A > $o)).
        thf(t, type, both: $i > $o). thf(t, type, back: $o > $o).
        thf(t, type, all: !>[A: $tType, B: $tType]: (B > (A > $o) > $o)).
        thf(a, axiom, yes).
        thf(b, axiom, ![B: $tType, A: $tType, S: A > $o, Y: B]:
            ((![X: A]: (has @ A @ S @ X)) <=> (all @ A @ B @ Y @ S))).
        thf(c, axiom, ![A: $tType, X: A, S: A > $o]: ((has @ A @ S @ X) = (S @ X))).
        thf(d, definition, both = (^[X: $i]: ((p @ X) & yes & (loop @ yes)))).
        thf(e, definition, loop = (^[X: $o]: (back @ X))).
        thf(f, definition, back = (^[X: $o]: (X | (loop @ X)))).
        thf(g, conjecture,
            (all @ $i @ $o @ yes @ p) => (has @ ($i > $o) @ (all @ $i @ $i @ c) @ both)).";
    for level in ["none", "logical", "constants", "all"] {
        let strategy = Strategy::parse(&format!("[[tableau]]\nunfold = '{level}'")).unwrap();
        let prover = Prover {
            strategy,
            ..make_prover()
        };
        assert_eq!(prove_problem(&prover, problem), Status::Theorem, "{level}");
    }
}

#[test]
fn instantiates_type_variables_with_the_types_of_the_branch() {
    let problem = "thf(t, type, u: $tType). thf(t, type, c: u). thf(t, type, d: u).
        thf(a, axiom, ![A: $tType, X: A]: ?[F: A > $i, G: $i > A]: ![Y: A]: ((G @ (F @ Y)) = Y)).
        thf(b, axiom, ![X: $i, Y: $i]: (X = Y)).
        thf(g, conjecture, c = d).";
    assert_eq!(prove_problem(&make_prover(), problem), Status::Theorem);
}

#[test]
fn type_variables_range_over_booleans_only_in_thf() {
    for (dialect, expected) in [("thf", Status::Theorem), ("tff", Status::GaveUp)] {
        let problem = format!(
            "{dialect}(a, axiom, ![A: $tType]:
                 ?[X: A, Y: A, Z: A]: ((X != Y) & (Y != Z) & (X != Z))).
             {dialect}(g, conjecture, $false)."
        );
        assert_eq!(
            prove_problem(&make_prover(), &problem),
            expected,
            "{dialect}"
        );
    }
}

#[test]
fn matches_an_atom_with_many_arguments() {
    let problem = format!(
        "fof(a, axiom, ![X]: p({})). fof(g, conjecture, p({})).",
        ["X"; 20_000].join(","),
        ["a"; 20_000].join(",")
    );
    assert_eq!(prove_problem(&make_prover(), &problem), Status::Theorem);
}

#[test]
fn matches_a_deeply_nested_term() {
    let nest_term = |inner| format!("{}{inner}{}", "f(".repeat(20_000), ")".repeat(20_000));
    let problem = format!(
        "fof(a, axiom, ![X]: p({}, X)). fof(g, conjecture, p({}, a)).",
        nest_term("X"),
        nest_term("a")
    );
    assert_eq!(prove_problem(&make_prover(), &problem), Status::Theorem);
}

#[test]
fn instantiates_more_variables_than_a_pattern_clause_holds() {
    let variables: Vec<String> = (0..100).map(|index| format!("X{index}")).collect();
    let problem = format!(
        "fof(a, axiom, ![{0}]: p({0})). fof(g, conjecture, ![{0}]: (q | p({0}))).",
        variables.join(",")
    );
    assert_eq!(prove_problem(&make_prover(), &problem), Status::Theorem);
}

#[test]
fn proves_the_higher_order_problems_of_the_sample_library() {
    let prover = make_prover();
    let mut problem_count = 0;
    for entry in std::fs::read_dir(problems_directory().join("library")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        if name.ends_with(".p") && name >= "210" {
            assert_eq!(
                prover.prove_file(&path, None, &long_timeout()).status,
                Status::Theorem,
                "{name}"
            );
            problem_count += 1;
        }
    }
    assert_eq!(problem_count, 29);
}

#[test]
fn strategy_file_errors_name_the_option() {
    let problem = make_problem("?[P: $i > $o]: (P @ a)");
    let directory = create_temp_directory(&[
        ("one.p", problem.as_str()),
        ("valid.toml", "[[tableau]]\nname = 'valid'\nmate_delay = 2"),
        ("misspelt.toml", "[[tableau]]\nmate_dealy = 2"),
        ("range.toml", "[[tableau]]\nname = 'invalid'\nbatch = 0"),
    ]);
    let (exit_code, _, stderr) = run_prentice(
        directory.path(),
        "one.p --engine tableau --strategy valid.toml",
    );
    assert_eq!(exit_code, 0, "{stderr}");
    for (arguments, expected) in [
        ("misspelt.toml", "unknown field `mate_dealy`"),
        (
            "range.toml",
            "in mode `invalid`, `batch` is 0, outside 1..=100_000",
        ),
        (
            "valid.toml --engine connection",
            "mode for `--engine connection`",
        ),
    ] {
        let (exit_code, _, stderr) =
            run_prentice(directory.path(), &format!("one.p --strategy {arguments}"));
        assert_eq!(exit_code, 2, "{arguments}");
        assert!(stderr.contains(expected), "{stderr}");
    }
}
