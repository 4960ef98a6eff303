//! Tests of learning the extension network from connection proofs.

use crate::guidance::{Model, NetworkKind, SelectionTrace};
use crate::{Limits, Outcome, Prover, Status, Strategy, TrainingData};

/// Proves a problem in which each goal has three candidates of the same form, of which one is useful.
fn prove_chain(model: &Model) -> Outcome {
    let problem = "fof(first, axiom, ![X]: (p(g(X)) => p(X))).
        fof(second, axiom, ![X]: (p(h(X)) => p(X))).
        fof(third, axiom, ![X]: (p(f(X)) => p(X))).
        fof(fact, axiom, p(f(f(f(f(f(a))))))).
        fof(goal, conjecture, p(a)).";
    let prover = Prover {
        strategy: Strategy::parse("[[mode]]\nnetwork = 1\npath_cost = 0\npremise_weight = 0")
            .unwrap(),
        ticks: Some(100_000_000),
        ..Prover::default()
    };
    let outcome = prover.prove_text(problem, Some(model), &Limits::default());
    assert_eq!(outcome.status, Status::Theorem);
    outcome
}

#[test]
fn fine_tuning_alone_shortens_the_search() {
    let mut model = Model::default();
    let initial = prove_chain(&model);
    let data = TrainingData {
        trace: initial.training_data.unwrap().trace,
        ..TrainingData::default()
    };
    let (kind, trace) = data.trace.as_ref().unwrap();
    assert_eq!(*kind, NetworkKind::Extension);
    assert_eq!(
        SelectionTrace::decode(&trace.encode()).as_ref(),
        Some(trace)
    );
    for _ in 0..50 {
        model.learn(&data);
    }
    let tuned_count = prove_chain(&model).inferences;
    assert!(
        2 * tuned_count < initial.inferences,
        "{tuned_count} inferences, against {}",
        initial.inferences
    );
}
