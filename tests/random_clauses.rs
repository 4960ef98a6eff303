//! Compares modes with each other on random clause sets with functions and equality.
//!
//! Such sets have no small models to enumerate, so the modes are each other's oracle: no mode may
//! report a set as satisfiable that another has refuted with a checked proof.

mod common;

use prentice::{Prover, Status, Strategy};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const PROBLEM_COUNT: u64 = 800;
const TICK_LIMIT: u64 = 100_000;

const STRATEGIES: [&str; 8] = [
    "[[saturation]]\ncautious = true\notter_size = 1000",
    "[[saturation]]\notter_size = 6\nsplitting = 'never'\njoinability = 'keep'\nconnectedness = true",
    "[[saturation]]\ncautious = true\ninline_size = 0\nsplitting = 'never'",
    "[[saturation]]\nordering = 'lpo'\nranking = 'random'\nbackward_subsumption = false",
    "[[saturation]]\nranking = 'random'\nweighting = 'uniform'\nselection = 'never'\n\
     condensation = true\nqueues = [{ by = 'fifo' }]",
    "[[saturation]]\ncautious = true\nflatten_goal = true\nselection = 'negative'\n\
     eager_subsumption = true",
    "[[mode]]\nequality = 'axioms'\ngoal_order = 'written'",
    "[[mode]]\ngrounding = true\ncut = 'exclusive'\nrestart = 2000\nnoise = 1.0",
];

fn generate_term(random: &mut Xoshiro256PlusPlus, max_depth: u32, leaves: &[&str]) -> String {
    let choice_count = if max_depth == 0 { 1 } else { 4 };
    match random.random_range(0..choice_count) {
        0 | 1 => (*leaves.choose(random).unwrap()).to_owned(),
        2 => format!("f({})", generate_term(random, max_depth - 1, leaves)),
        _ => {
            let left = generate_term(random, max_depth - 1, leaves);
            let right = generate_term(random, max_depth - 1, leaves);
            format!("g({left}, {right})")
        }
    }
}

/// Returns a clause of `literal_count` literals. A goal clause is ground and negative, and any
/// other unit clause is a positive equation.
fn generate_clause(random: &mut Xoshiro256PlusPlus, literal_count: usize, is_goal: bool) -> String {
    let leaves: &[&str] = if is_goal {
        &["a", "b", "c"]
    } else {
        &["a", "b", "c", "a", "b", "c", "X", "Y"]
    };
    let mut literals = Vec::new();
    for _ in 0..literal_count {
        let left = generate_term(random, 2, leaves);
        let right = generate_term(random, 1, leaves);
        let is_negative = is_goal || (literal_count > 1 && random.random());
        let sign = if is_negative { "~" } else { "" };
        if literal_count > 1 && random.random() {
            literals.push(format!("{sign}p({left})"));
        } else {
            literals.push(format!("{sign}({left} = {right})"));
        }
    }
    format!("fof(a, axiom, ![X, Y]: ({})).\n", literals.join(" | "))
}

fn generate_problem(
    random: &mut Xoshiro256PlusPlus,
    clause_count: usize,
    max_literal_count: usize,
) -> String {
    let mut problem = String::new();
    for index in 0..clause_count {
        let literal_count = random.random_range(1..=max_literal_count);
        problem += &generate_clause(random, literal_count, index == 0);
    }
    problem
}

#[test]
fn modes_agree_on_satisfiability_of_random_clauses() {
    let strategies = STRATEGIES.map(|text| Strategy::parse(text).unwrap());
    let mut random = Xoshiro256PlusPlus::seed_from_u64(9);
    let mut refutation_counts = [0; STRATEGIES.len()];
    let mut satisfiable_count = 0;
    for seed in 0..PROBLEM_COUNT {
        // Every second problem has only unit equations.
        let problem = if seed % 2 == 0 {
            generate_problem(&mut random, 5, 1)
        } else {
            generate_problem(&mut random, 10, 3)
        };
        let statuses = strategies.clone().map(|strategy| {
            let prover = Prover {
                strategy,
                seed,
                ticks: Some(TICK_LIMIT),
                ..Prover::default()
            };
            common::prove_and_check(&prover, &problem, &common::long_timeout()).status
        });
        if statuses.contains(&Status::Satisfiable) {
            assert!(
                !statuses.contains(&Status::Unsatisfiable),
                "the modes disagree, with {statuses:?}:\n{problem}"
            );
            satisfiable_count += 1;
        }
        for (count, status) in refutation_counts.iter_mut().zip(statuses) {
            *count += u64::from(status == Status::Unsatisfiable);
        }
    }
    let min_count = PROBLEM_COUNT / 12;
    assert!(
        refutation_counts.iter().all(|&count| count > min_count),
        "the modes refuted {refutation_counts:?} problems"
    );
    assert!(
        satisfiable_count > min_count,
        "{satisfiable_count} problems were satisfiable"
    );
}
