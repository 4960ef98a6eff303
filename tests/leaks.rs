//! A conjecture that is among the axioms is reported, and nothing is learned from its proof.

mod common;

use common::{create_temp_directory, long_timeout, make_trivial_problem, run_prentice};
use prentice::{Model, Prover, Session, Store};

const LEAKED_PROBLEM: &str = "fof(a, axiom, ![X]: p(X)). fof(goal, conjecture, ![Y]: p(Y)).";

#[test]
fn problem_is_leaked_only_if_all_its_conjectures_are_axioms() {
    for (goals, expected) in [
        ("fof(g, conjecture, ![Y]: p(Y)).", true),
        (
            "fof(g, conjecture, ![Y]: p(Y)). fof(h, conjecture, q).",
            true,
        ),
        (
            "fof(g, conjecture, ![Y]: p(Y)). fof(h, conjecture, p(c)).",
            false,
        ),
        ("fof(g, conjecture, p(c)).", false),
        (
            "cnf(g, negated_conjecture, q). cnf(h, negated_conjecture, ~p(c)).",
            false,
        ),
    ] {
        let problem = format!("fof(a, axiom, ![X]: p(X)). fof(b, axiom, q). {goals}");
        let model = Model::default();
        let outcome = Prover::default().prove_text(&problem, Some(&model), &long_timeout());
        assert!(outcome.status.is_proof(), "{goals}");
        assert_eq!(outcome.is_leaked, expected, "{goals}");
        assert_eq!(outcome.training_data.is_none(), expected, "{goals}");
    }
}

#[test]
fn session_reports_leak_until_the_fact_is_replaced() {
    let mut session = Session::new(Prover::default(), Store::in_memory().unwrap()).unwrap();
    for (fact, expected) in [("p & q", false), ("p", true), ("q & p", false)] {
        let axiom = format!("fof(a, axiom, {fact}).");
        session.add(&axiom, &long_timeout()).unwrap();
        let outcome = session
            .prove("fof(g, conjecture, p).", &long_timeout())
            .unwrap();
        assert_eq!(outcome.premises, ["a"]);
        assert_eq!(outcome.is_leaked, expected, "{fact}");
    }
}

#[test]
fn commands_report_leak() {
    let directory =
        create_temp_directory(&[("1.p", LEAKED_PROBLEM), ("2.p", &make_trivial_problem(2))]);
    let directory = directory.path();
    for (arguments, expected) in [
        (
            "1.p --store prentice-store --time 300",
            "% The conjecture is among the axioms",
        ),
        (
            "learn . --time 300 --results out.tsv",
            "Left out: 1 whose conjecture is among",
        ),
        (
            "compare out.tsv out.tsv",
            "Left out: 1 whose conjecture is among",
        ),
        ("store show", "1 proof"),
    ] {
        let (_, stdout, stderr) = run_prentice(directory, arguments);
        assert!(stdout.contains(expected), "{arguments}: {stdout}{stderr}");
    }
}
