//! Compares the engines with each other and with small finite models, on random problems.
//!
//! `PRENTICE_RANDOM_PROBLEMS` sets the number of problems in each test.

mod common;

use common::random::{Construct, Order, Problem, collect_verdicts};

/// Asserts that no problem in `order` is both proved and refuted, by an engine or by a model with
/// at most `max_domain_size` individuals.
fn check_random_problems(order: Order, max_domain_size: usize, default_problem_count: u64) {
    let problem_count = std::env::var("PRENTICE_RANDOM_PROBLEMS")
        .map_or(default_problem_count, |count| count.parse().unwrap());
    let mut proof_count = 0;
    let mut countermodel_count = 0;
    for seed in 0..problem_count {
        let problem = Problem::random(seed, order);
        let statuses = collect_verdicts(&problem.text, seed);
        let has_countermodel = problem.has_countermodel(max_domain_size);
        countermodel_count += u64::from(has_countermodel);
        if statuses.iter().any(|status| status.is_proof()) {
            proof_count += 1;
            assert!(!has_countermodel, "proved a non-theorem:\n{}", problem.text);
            assert!(
                statuses.iter().all(|status| status.is_proof()),
                "the engines disagree, with {statuses:?}:\n{}",
                problem.text
            );
        }
    }
    // The comparison is vacuous unless both outcomes are frequent and most problems have one.
    let summary = format!(
        "{order:?}: {proof_count} proofs and {countermodel_count} countermodels \
         in {problem_count} problems"
    );
    assert!(proof_count > problem_count / 10, "{summary}");
    assert!(countermodel_count > problem_count / 5, "{summary}");
    assert!(
        proof_count + countermodel_count > problem_count * 7 / 10,
        "{summary}"
    );
}

#[test]
fn first_order_verdicts_agree_with_finite_models() {
    check_random_problems(Order::First, 3, 300);
}

#[test]
fn higher_order_verdicts_agree_with_finite_models() {
    check_random_problems(Order::Higher, 2, 300);
}

/// A construct that is wrongly taken for first-order shows only where no other construct makes
/// the search incomplete.
#[test]
fn verdicts_on_each_tx_construct_agree_with_finite_models() {
    for construct in Construct::ALL.chunks(1) {
        check_random_problems(Order::Extended(construct), 2, 60);
    }
}

#[test]
fn verdicts_on_mixed_tx_constructs_agree_with_finite_models() {
    check_random_problems(Order::Extended(Construct::ALL), 2, 150);
}
