//! Ranking in rounds, retrieval during a search, and the schedules for large libraries.

mod common;

use common::{create_temp_directory, long_timeout, prove_and_check, run_prentice};
use prentice::{Outcome, Prover, Status, Strategy};

/// A problem with this many axioms is ranked in rounds.
const LIBRARY_SIZE: usize = 1200;
const CHAIN_LENGTH: usize = 12;
/// A grounding connection mode and a tableau mode, which both report derived literals.
const RETRIEVING_TABLES: [&str; 2] = ["[[mode]]\ngrounding = true", "[[tableau]]"];

/// Returns a library of unrelated theories, each with a lemma and the typing fact that it needs.
/// The goal follows from `lemma7` and `type7`, and shares no symbol with the latter.
fn make_library_problem(symbol_prefix: &str) -> String {
    let mut text = String::new();
    for n in 0..LIBRARY_SIZE / 2 {
        let [sort, function, property] =
            ["s", "f", "p"].map(|name| format!("{symbol_prefix}{name}{n}"));
        text += &format!("fof(type{n}, axiom, ![X]: {sort}({function}(X))).\n");
        text += &format!("fof(lemma{n}, axiom, ![X]: ({sort}({function}(X)) => {property}(X))).\n");
    }
    text + &format!("fof(goal, conjecture, {symbol_prefix}p7(c)).")
}

/// Returns a library in which the goal needs a chain of `CHAIN_LENGTH` rules.
fn make_chain_problem(conjecture: &str) -> String {
    let mut text = String::new();
    for n in 0..60 {
        text += &format!("fof(irrelevant{n}, axiom, ![X]: (m{n}(X) => n{n}(X))).\n");
    }
    for n in 0..CHAIN_LENGTH {
        text += &format!("fof(rule{n}, axiom, ![X]: (p{n}(X) => p{}(X))).\n", n + 1);
    }
    text + &format!("fof(goal, conjecture, {conjecture}).")
}

fn prove_with_strategy(strategy: &str, problem: &str) -> Outcome {
    let prover = Prover {
        strategy: Strategy::parse(strategy).unwrap(),
        ticks: Some(30_000_000),
        ..Prover::default()
    };
    prove_and_check(&prover, problem, &long_timeout())
}

fn rank_best_axioms(problem: &str, count: usize) -> Vec<String> {
    let directory = create_temp_directory(&[("problem.p", problem)]);
    let arguments = format!("premises problem.p --top {count}");
    let (_, stdout, _) = run_prentice(directory.path(), &arguments);
    let rows = stdout.lines().skip(1);
    rows.map(|row| row.split('\t').next().unwrap().to_owned())
        .collect()
}

#[test]
fn lemma_brings_in_its_typing_fact_under_any_names() {
    for symbol_prefix in ["", "other_"] {
        let mut names = rank_best_axioms(&make_library_problem(symbol_prefix), 2);
        names.sort();
        assert_eq!(names, ["lemma7", "type7"], "{symbol_prefix}");
    }
}

#[test]
fn library_schedule_applies_only_to_a_library() {
    let strategy = "[[saturation]]\nname = 'first'\n[[saturation]]\nname = 'second'\n\
                    [schedule]\nstages = [9]\nglobal = { first = [9] }\n\
                    library.first_order = { 'second@8' = [9] }";
    let chain_problem = make_chain_problem("p0(c) => p1(c)");
    for (problem, expected) in [
        (make_library_problem(""), "second@8"),
        (chain_problem, "first"),
    ] {
        assert_eq!(
            prove_with_strategy(strategy, &problem).mode.as_deref(),
            Some(expected)
        );
    }
}

#[test]
fn search_retrieves_the_axioms_that_its_slice_omits() {
    let problem = make_chain_problem(&format!("p0(c) => p{CHAIN_LENGTH}(c)"));
    for table in RETRIEVING_TABLES.into_iter().chain(["[[saturation]]"]) {
        let fixed_strategy = format!("{table}\nname = 'few'\npremises = [2]");
        assert_ne!(
            prove_with_strategy(&fixed_strategy, &problem).status,
            Status::Theorem,
            "{table}"
        );
        let outcome = prove_with_strategy(
            &format!("{fixed_strategy}\nretrieval_ticks = 20000"),
            &problem,
        );
        assert_eq!(outcome.status, Status::Theorem, "{table}");
        assert_eq!(outcome.mode.as_deref(), Some("few@2"), "{table}");
    }
}

#[test]
fn derived_literal_retrieves_an_axiom_that_is_ranked_last() {
    // Under `knn`, an axiom that shares no feature with the goal has no score, and an earlier one
    // ranks lower. The ticks do not suffice to reach `key` by its rank, as saturation has to.
    let mut problem = "fof(key, axiom, ![X]: hidden(wrapper(X))).\n".to_owned();
    for n in 0..LIBRARY_SIZE * 2 {
        problem += &format!("fof(irrelevant{n}, axiom, ![X]: (m{n}(X) => n{n}(X))).\n");
    }
    problem += "fof(rule, axiom, ![X]: (hidden(wrapper(X)) => shown(X))). fof(goal, conjecture, shown(c)).";
    let find_premises = |table: &str| {
        let strategy = format!(
            "{table}\npremises = [500]\nselector = 'knn'\nretrieval_ticks = 500000\nretrieval_growth = 0.05"
        );
        let prover = Prover {
            strategy: Strategy::parse(&strategy).unwrap(),
            ticks: Some(3_000_000),
            ..Prover::default()
        };
        prove_and_check(&prover, &problem, &long_timeout()).premises
    };
    for table in RETRIEVING_TABLES {
        assert_eq!(find_premises(table), ["key", "rule"], "{table}");
    }
    assert!(find_premises("[[saturation]]").is_empty());
}

#[test]
fn retrieving_search_reports_satisfiable_only_with_all_axioms() {
    let strategy = "[[saturation]]\npremises = [2]\nretrieval_ticks = 20000";
    let theorem = make_chain_problem(&format!("p0(c) => p{CHAIN_LENGTH}(c)"));
    let non_theorem = make_chain_problem("p1(c) => p0(c)");
    for (problem, expected) in [
        (theorem, Status::Theorem),
        (non_theorem, Status::CounterSatisfiable),
    ] {
        assert_eq!(prove_with_strategy(strategy, &problem).status, expected);
    }
}

#[test]
fn store_keeps_the_examples_of_each_round() {
    let directory = create_temp_directory(&[("problem.p", make_library_problem(""))]);
    let directory = directory.path();
    run_prentice(directory, "problem.p --store first --time 60 --cores 1");
    run_prentice(directory, "store merge first --store second");
    let [first_export, second_export] = ["first", "second"]
        .map(|store| run_prentice(directory, &format!("store export --store {store}")).1);
    let used_count = first_export
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap())
        .filter(|row| row["topic"] == "round" && row["is_used"] == true)
        .count();
    assert_eq!(used_count, 2 * 3, "two premises in each of three rounds");
    assert_eq!(second_export, first_export);
}
