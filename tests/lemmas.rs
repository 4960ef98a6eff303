//! Tests that stored lemmas shorten later proofs, and never make a non-theorem provable.

mod common;

use common::{create_temp_directory, list_library_problems, long_timeout, run_prentice};
use prentice::{Model, Outcome, Prover, Status, Store, Strategy, check_proof};
use std::fs;

const GROUP_AXIOMS: &str = "
    fof(associativity, axiom, ![X, Y, Z]: m(m(X, Y), Z) = m(X, m(Y, Z))).
    fof(identity, axiom, ![X]: m(e, X) = X).
    fof(inverse, axiom, ![X]: m(i(X), X) = e).";
const INVERSE_OF_PRODUCT: &str = "fof(goal, conjecture, ![X, Y]: i(m(X, Y)) = m(i(Y), i(X))).";
const INVERSE_OF_TRIPLE: &str =
    "fof(goal, conjecture, ![X, Y, Z]: i(m(X, m(Y, Z))) = m(i(Z), m(i(Y), i(X)))).";
const COMMUTATIVITY: &str = "fof(goal, conjecture, ![X, Y]: m(X, Y) = m(Y, X)).";
const LEMMA_MODE: &str = "[[saturation]]\nlemmas = 100\nstart = 'first'";

fn build_prover(strategy: &str) -> Prover {
    Prover {
        strategy: Strategy::parse(strategy).unwrap(),
        ticks: Some(300_000),
        ..Prover::default()
    }
}

/// Attempts `problem`, checks any proof again from its text, and returns the outcome.
#[track_caller]
fn attempt(prover: &Prover, problem: &str, model: &Model) -> Outcome {
    let outcome = prover.prove_text(problem, Some(model), &long_timeout());
    assert_eq!(outcome.internal_error, None, "{problem}");
    if let Some(proof) = &outcome.proof {
        check_proof(problem, proof).unwrap_or_else(|error| panic!("{error}\n{problem}\n{proof}"));
    }
    outcome
}

fn learn_problem(prover: &Prover, problem: &str) -> Model {
    let mut model = Model::default();
    model.learn(
        attempt(prover, problem, &model)
            .find_data_to_learn()
            .expect(problem),
    );
    model
}

/// Returns the inferences that the lemma mode needs for `problem` without and with `model`.
fn count_inferences(problem: &str, model: &Model) -> [u64; 2] {
    [&Model::default(), model].map(|model| {
        let outcome = attempt(&build_prover(LEMMA_MODE), problem, model);
        assert_eq!(outcome.status, Status::Theorem);
        assert!(!outcome.is_remembered);
        outcome.inferences
    })
}

#[test]
fn lemmas_of_a_proof_shorten_the_search_for_another() {
    let model = learn_problem(
        &build_prover(LEMMA_MODE),
        &format!("{GROUP_AXIOMS}{INVERSE_OF_PRODUCT}"),
    );
    let renamed_axioms = GROUP_AXIOMS.replace("identity", "neutral");
    let [unguided, guided] =
        count_inferences(&format!("{INVERSE_OF_TRIPLE}{renamed_axioms}"), &model);
    assert!(guided < unguided, "{guided} inferences, against {unguided}");
}

#[test]
fn lemma_that_matches_the_goal_is_offered_first() {
    let problem = format!("{GROUP_AXIOMS}{INVERSE_OF_PRODUCT}");
    let model = learn_problem(&build_prover(LEMMA_MODE), &problem);
    let instance = "fof(goal, conjecture, ![X]: i(m(X, i(X))) = m(i(i(X)), i(X))).";
    let prover = build_prover("[[saturation]]\nlemmas = 1\nstart = 'support'\ninline_size = 0");
    let outcome = attempt(&prover, &format!("{GROUP_AXIOMS}{instance}"), &model);
    assert_eq!(outcome.status, Status::Theorem);
    assert_eq!(outcome.inferences, 0);
}

#[test]
fn failed_search_leaves_lemmas_and_no_proof() {
    let endless_axiom = "fof(endless, axiom, ![X]: f(g(f(X))) = g(f(X))).";
    let failing_problem = format!("{GROUP_AXIOMS}{endless_axiom}{COMMUTATIVITY}");
    let prover = build_prover(LEMMA_MODE);
    let outcome = attempt(&prover, &failing_problem, &Model::default());
    assert_eq!(outcome.status, Status::Timeout);
    assert!(outcome.training_data.is_none());

    let mut store = Store::in_memory().unwrap();
    assert!(
        store
            .add_proof("failing.p", &outcome.lemma_data.unwrap())
            .unwrap()
    );
    let model = store.load_model().unwrap();
    assert!(model.is_empty());
    assert!(!attempt(&prover, &failing_problem, &model).is_remembered);
    let [unguided, guided] = count_inferences(
        &format!("{GROUP_AXIOMS}fof(goal, conjecture, i(i(m(a, e))) = a)."),
        &model,
    );
    assert!(guided < unguided, "{guided} inferences, against {unguided}");
}

#[test]
fn lemma_is_not_offered_without_its_premises() {
    let prover = build_prover(LEMMA_MODE);
    let involution = "fof(involution, axiom, ![X]: m(X, X) = e).";
    let model = learn_problem(
        &prover,
        &format!("{GROUP_AXIOMS}{involution}{COMMUTATIVITY}"),
    );
    let outcome = attempt(&prover, &format!("{GROUP_AXIOMS}{COMMUTATIVITY}"), &model);
    assert!(!outcome.status.is_proof());
}

#[test]
fn lemma_is_not_used_where_its_premises_have_other_types() {
    let build_problem = |sort: &str| {
        format!(
            "tff(s, type, s: $tType). tff(t, type, t: $tType). tff(c, type, c: {sort}).
             tff(p, type, p: {sort} > $o). tff(q, type, q: {sort} > $o). tff(r, type, r: $o).
             tff(a1, axiom, p(c)). tff(a2, axiom, p(c) => q(c)). tff(a3, axiom, q(c) => r).
             tff(goal, conjecture, r)."
        )
    };
    let model = learn_problem(
        &build_prover("[[saturation]]\nsplitting = 'never'"),
        &build_problem("s"),
    );
    let prover = build_prover(&format!("{LEMMA_MODE}\n[[saturation]]"));
    assert_eq!(
        attempt(&prover, &build_problem("t"), &model).status,
        Status::Theorem
    );
}

/// The stored conjecture is then a lemma, whose derivation is the whole refutation turned around.
#[test]
fn refutations_of_every_engine_splice_into_checked_proofs() {
    let lemma_prover = build_prover("[[tableau]]\nlemmas = 100\npremises = [1]");
    for strategy in [
        "[[saturation]]\nflatten_goal = true",
        "[[tableau]]",
        "[[mode]]",
    ] {
        let prover = build_prover(&format!("{strategy}\npremises = [24]"));
        let mut proof_count = 0;
        let mut spliced_count = 0;
        for path in list_library_problems() {
            let mut model = Model::default();
            let Some(data) = prover
                .prove_file(&path, Some(&model), &long_timeout())
                .training_data
            else {
                continue;
            };
            proof_count += 1;
            model.learn(&data);
            let outcome = lemma_prover.prove_file(&path, Some(&model), &long_timeout());
            assert_eq!(outcome.internal_error, None, "{}", path.display());
            assert!(outcome.status.is_proof(), "{}", path.display());
            // The slice has one axiom, so any other premise comes from a lemma.
            spliced_count += usize::from(outcome.premises.len() > 1);
        }
        assert!(
            2 * spliced_count > proof_count,
            "{strategy}: {spliced_count} of {proof_count}"
        );
    }
}

#[test]
fn forgetting_and_merging_keep_derivations_consistent() {
    let directory = create_temp_directory(&[
        ("first.p", format!("{GROUP_AXIOMS}{INVERSE_OF_PRODUCT}")),
        ("second.p", format!("{GROUP_AXIOMS}{INVERSE_OF_TRIPLE}")),
        ("lemmas.toml", LEMMA_MODE.to_owned()),
    ]);
    let run = |arguments: &str| {
        let (exit_code, stdout, stderr) = run_prentice(directory.path(), arguments);
        assert_eq!(exit_code, 0, "{stderr}");
        stdout
    };
    run("learn . --strategy lemmas.toml --jobs 1 --time 600 --store learned");
    let summary = run("store --store learned");
    assert!(summary.contains("2 derivations"), "{summary}");
    run("store --store merged merge learned learned");
    assert_eq!(run("store --store merged"), summary);

    // The derivation of the second problem cites that of the first.
    run("store --store merged forget first.p");
    assert!(run("store --store merged").contains("1 derivations"));
    let proof = run("second.p --strategy lemmas.toml --time 600 --store merged");
    fs::write(directory.path().join("proof.txt"), proof).unwrap();
    run("check second.p proof.txt");
}
