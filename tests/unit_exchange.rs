//! Tests that a search can finish a proof with the unit clauses of another.

mod common;

use common::{long_timeout, prove_and_check};
use prentice::{Model, Prover, Status, Strategy};

/// Neither the consequences of the group axioms nor those of `start` ever run out.
const AXIOMS: &str = "
    cnf(associativity, axiom, m(m(X, Y), Z) = m(X, m(Y, Z))).
    cnf(identity, axiom, m(e, X) = X).
    cnf(inverse, axiom, m(i(X), X) = e).
    cnf(exponent, axiom, m(X, m(X, m(X, m(X, X)))) = e).
    cnf(step, axiom, ~p(X) | p(s(X))).
    cnf(start, negated_conjecture, p(a)).";
const THEOREM: &str = "cnf(goal, negated_conjecture, m(a, e) != a).";
const NON_THEOREM: &str = "cnf(goal, negated_conjecture, m(a, b) != m(b, a)).";
const EXCHANGE: &str = "exchange = true";

/// The first mode never selects the goal, and the second makes no inference among the axioms.
fn build_prover(producer_options: &str, consumer_options: &str) -> Prover {
    let strategy = format!(
        "[[saturation]]\nname = 'producer'\nqueues = [{{ prefer = 'nongoals' }}]\n{producer_options}
        [[saturation]]\nname = 'consumer'\nstart = 'support'\nselection = 'negative'\n{consumer_options}"
    );
    Prover {
        strategy: Strategy::parse(&strategy).unwrap(),
        ticks: Some(6_000_000),
        ..Prover::default()
    }
}

fn find_status(prover: &Prover, goal: &str) -> Status {
    prove_and_check(prover, &format!("{AXIOMS}{goal}"), &long_timeout()).status
}

#[test]
fn only_modes_that_exchange_units_prove_the_theorem() {
    let private_prover = build_prover("restart_memory = 2", EXCHANGE);
    assert_eq!(find_status(&private_prover, THEOREM), Status::Timeout);
    let prover = build_prover(EXCHANGE, EXCHANGE);
    assert_eq!(find_status(&prover, THEOREM), Status::Unsatisfiable);
    assert_eq!(find_status(&prover, NON_THEOREM), Status::Timeout);
}

#[test]
fn stored_derivation_includes_the_steps_of_shared_units() {
    let prover = build_prover(EXCHANGE, EXCHANGE);
    let problem = format!("{AXIOMS}{THEOREM}");
    let mut model = Model::default();
    let outcome = prover.prove_text(&problem, Some(&model), &long_timeout());
    model.learn(&outcome.training_data.unwrap());

    let consumer = Prover {
        strategy: Strategy::parse("[[saturation]]\nstart = 'support'\nlemmas = 100").unwrap(),
        ticks: Some(300_000),
        ..Prover::default()
    };
    let outcome = consumer.prove_text(&problem, Some(&model), &long_timeout());
    assert_eq!(outcome.status, Status::Unsatisfiable);
}

#[test]
fn restarted_search_keeps_its_best_units() {
    let problem = "
        cnf(associativity, axiom, m(m(X, Y), Z) = m(X, m(Y, Z))).
        cnf(identity, axiom, m(e, X) = X).
        cnf(inverse, axiom, m(i(X), X) = e).
        cnf(exponent, axiom, m(X, m(X, X)) = e).
        cnf(commutator, axiom, c(X, Y) = m(X, m(Y, m(i(X), i(Y))))).
        cnf(goal, negated_conjecture, c(c(a, b), b) != e).";
    for (option, expected) in [
        ("", Status::Timeout),
        ("restart_memory = 2", Status::Unsatisfiable),
    ] {
        let strategy = format!("[[saturation]]\nqueues = [{{ by = 'fifo' }}]\n{option}");
        let prover = Prover {
            strategy: Strategy::parse(&strategy).unwrap(),
            ticks: Some(6_000_000),
            ..Prover::default()
        };
        assert_eq!(
            prove_and_check(&prover, problem, &long_timeout()).status,
            expected
        );
    }
}

#[test]
fn failed_attempt_leaves_no_lemma_that_cites_a_shared_unit() {
    const OTHER_MODES: &str = "[[saturation]]\nshare = 3\nexchange = true\nordering = 'lpo'
        [[saturation]]\nname = 'lemmas'\nlemmas = 10";
    let prover = build_prover(EXCHANGE, &format!("{EXCHANGE}\n{OTHER_MODES}"));
    let problem = format!("{AXIOMS}{NON_THEOREM}");
    let outcome = prover.prove_text(&problem, Some(&Model::default()), &long_timeout());
    assert_eq!(outcome.internal_error, None);
    assert_eq!(outcome.status, Status::Timeout);
}
