//! Tests of learning from tableau proofs.

use crate::engines::tableau::Mode;
use crate::guidance::{Model, NetworkKind, OutcomeCounts, SelectionTrace};
use crate::{Limits, Outcome, Prover, Status, portfolio::Strategy};
use std::time::Duration;

const NO_NETWORK: &str = "start_network = 0\nmatch_network = 0";

/// Proves `problem` with one tableau mode that has these TOML `options`.
#[track_caller]
fn prove_with_options(options: &str, problem: &str, model: Option<&Model>) -> Outcome {
    let prover = Prover {
        strategy: Strategy::parse(&format!("[[tableau]]\n{options}")).unwrap(),
        ticks: Some(100_000_000),
        ..Prover::default()
    };
    let outcome = prover.prove_text(problem, model, &Limits::lasting(Duration::from_hours(1)));
    assert_eq!(outcome.status, Status::Theorem, "{options}");
    outcome
}

/// Returns a problem whose proof applies one of its two axioms `depth` times.
fn make_chain_problem(depth: usize) -> String {
    format!(
        "fof(step, axiom, ![X]: (p(X) => p(f(X)))).
             fof(irrelevant, axiom, ![X]: (p(X) => (p(g(X)) & p(h(X))))).
             fof(goal, conjecture, (p(a) & ![X]: ~p({}X{})) => q).",
        "f(".repeat(depth),
        ")".repeat(depth)
    )
}

/// Returns such a problem with eight more irrelevant axioms, so that its search gives a trace.
fn make_wide_problem(depth: usize) -> String {
    let mut problem = make_chain_problem(depth);
    for index in 0..8 {
        problem += &format!("fof(extra{index}, axiom, ![X]: (p(X) => p(g{index}(X)))).");
    }
    problem
}

#[test]
fn negative_examples_delay_an_irrelevant_axiom() {
    let mut model = Model::default();
    for depth in (1..5).cycle().take(40) {
        let outcome = prove_with_options(NO_NETWORK, &make_chain_problem(depth), Some(&model));
        model.learn(&outcome.training_data.unwrap());
    }
    let unguided_count = prove_with_options(NO_NETWORK, &make_chain_problem(6), None).inferences;
    let guided_count =
        prove_with_options(NO_NETWORK, &make_chain_problem(6), Some(&model)).inferences;
    assert!(
        2 * guided_count < unguided_count,
        "{guided_count} inferences with guidance, and {unguided_count} without"
    );
}

#[test]
fn search_is_fair_under_inverted_guidance() {
    let problem = "thf(t, type, a: $i). thf(t, type, f: $i > $i).
        thf(t, type, p: $i > $o). thf(t, type, q: $i > $o).
        thf(a, axiom, ![X: $i]: ((p @ X) => (p @ (f @ X)))).
        thf(b, axiom, ![X: $i]: ((p @ X) => (q @ X))).
        thf(g, conjecture, (p @ a) => (q @ (f @ a))).";
    for options in [
        "batch = 1\nbatch_growth = 0\nlemma_guidance = 5",
        "ranking = 'pairs'",
        "ranking = 'confident'",
        "postprocessing = 'drop'",
        "postprocessing = 'anonymous'",
        "postprocessing = 'axioms'",
        "features = 'axioms'",
        "features = 'symbols'",
    ] {
        let mut model = Model::default();
        let mut training_data = prove_with_options(options, problem, Some(&model))
            .training_data
            .unwrap();
        let example = &mut training_data.examples[0];
        assert!(example.used.len() >= 2, "{options}");
        std::mem::swap(&mut example.used, &mut example.rejected);
        for _ in 0..10_000 {
            model.learn(&training_data);
        }
        prove_with_options(options, problem, Some(&model));
    }
}

#[test]
fn label_is_delayed_only_below_the_prior_rate() {
    let compute_shift = |positive, negative| {
        Mode::default().compute_priority_shift(1.0, OutcomeCounts { positive, negative }, 0.0)
    };
    assert!(compute_shift(30, 70) < 0.0);
    assert!(compute_shift(2, 98) > 0.0);
    assert!(compute_shift(10, 90).abs() < 1e-3);
    assert!(compute_shift(0, 0).abs() < 1e-3);
}

#[test]
fn fine_tuning_alone_delays_an_irrelevant_axiom() {
    const NO_COUNTS: &str = "axiom_guidance = 0\npattern_guidance = 0\nshape_guidance = 0
        trigger_guidance = 0\nsequel_guidance = 0\nlemma_guidance = 0";
    let mut model = Model::default();
    let count_inferences = |model: &Model| {
        prove_with_options(NO_COUNTS, &make_wide_problem(10), Some(model)).inferences
    };
    let initial_count = count_inferences(&model);
    let outcome = prove_with_options(NO_NETWORK, &make_wide_problem(12), Some(&model));
    let (kind, trace) = outcome.training_data.unwrap().trace.unwrap();
    assert_eq!(kind, NetworkKind::Command);
    assert_eq!(
        SelectionTrace::decode(&trace.encode()).as_ref(),
        Some(&trace)
    );
    for _ in 0..50 {
        model.networks[kind].learn(&trace);
    }
    let tuned_count = count_inferences(&model);
    assert!(
        tuned_count < initial_count,
        "{tuned_count} inferences after fine-tuning, and {initial_count} before"
    );
}

#[test]
fn search_is_fair_under_an_inverted_network() {
    let mut model = Model::default();
    let outcome = prove_with_options(NO_NETWORK, &make_wide_problem(12), Some(&model));
    let (kind, mut trace) = outcome.training_data.unwrap().trace.unwrap();
    for candidate in &mut trace.candidates {
        candidate.is_used = !candidate.is_used;
    }
    for _ in 0..200 {
        model.networks[kind].learn(&trace);
    }
    let options = "start_network = 10\nmatch_network = 10\nmax_network_shift = 1";
    prove_with_options(options, &make_chain_problem(2), Some(&model));
}
