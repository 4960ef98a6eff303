//! The hashes in training data have the definitions of `docs/store.md`.
//!
//! If one of these tests fails, existing stores have changed their meaning. Add a format, with a
//! migration.

use crate::guidance::{Example, ExampleKind, Model, TrainingData};
use crate::logic::ContentHash;
use crate::{Limits, Prover, Strategy};
use xxhash_rust::xxh3::xxh3_64;

/// The goal is a negated conjecture, since nothing is learned if a conjecture is also an axiom.
const UNIT_CLAUSE_PROBLEM: &str =
    "fof(rule, axiom, p(f(a))). fof(goal, negated_conjecture, ~p(f(a))).";

fn select_engine(engine_name: &str) -> Strategy {
    Strategy::default().restrict_to_engine(engine_name).unwrap()
}

fn extract_training_data(strategy: Strategy, problem: &str) -> TrainingData {
    let prover = Prover {
        strategy,
        ticks: Some(10_000_000),
        ..Prover::default()
    };
    let outcome = prover.prove_text(problem, Some(&Model::default()), &Limits::default());
    outcome.training_data.unwrap()
}

fn find_example(data: &TrainingData, kind: ExampleKind) -> &Example {
    data.examples
        .iter()
        .find(|example| example.kind == kind)
        .unwrap()
}

fn hash_words(words: &[u64]) -> ContentHash {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    ContentHash(xxh3_64(&bytes))
}

#[test]
fn content_hash_is_xxh3() {
    // This is the published test vector of XXH3.
    assert_eq!(
        ContentHash::from_text(""),
        ContentHash(0x2d06_8005_38d3_94c2)
    );
    assert_eq!(ContentHash(1).combine(ContentHash(2)), hash_words(&[1, 2]));
}

#[test]
fn connection_labels_match_their_definition() {
    let [zero, one] = [0, 1].map(ContentHash);
    let [p, f, a] = ["p", "f", "a"].map(ContentHash::from_text);
    let atom = p.combine(f.combine(a));
    let clause = zero.combine(atom).combine(one);
    let literal = clause.combine(zero);
    let contrapositive = literal.combine(zero);
    let mut edges = [p.combine(zero).combine(f), f.combine(zero).combine(a)];
    edges.sort();

    let data = extract_training_data(select_engine("connection"), UNIT_CLAUSE_PROBLEM);
    let negated_atom = ContentHash::from_text("(~)").combine(atom);
    assert_eq!(data.goal, zero.combine(negated_atom));
    assert_eq!(find_example(&data, ExampleKind::Premise).used, [atom]);
    assert_eq!(
        find_example(&data, ExampleKind::Extension).used,
        [contrapositive]
    );
    assert_eq!(find_example(&data, ExampleKind::Edge).used, edges);
}

#[test]
fn tableau_labels_match_their_definition() {
    const ONE_ARGUMENT: u64 = 1 << 8;
    const POSITIVE: u64 = 1;
    const FIRST_VARIABLE: u64 = 2;
    const FIRST_FRESH_CONSTANT: u64 = 5;
    let hash_text = |text| ContentHash::from_text(text).0;
    let p = hash_text("p");
    let hash_atom =
        |kind, argument| hash_words(&[hash_text(kind), POSITIVE, p ^ ONE_ARGUMENT, argument]);
    let axiom = hash_words(&[
        hash_text("axiom"),
        POSITIVE,
        hash_text("!!") ^ ONE_ARGUMENT,
        p,
    ]);
    let pattern = hash_atom("pattern", FIRST_VARIABLE);
    let trigger = hash_atom("start", FIRST_VARIABLE);
    let instance = hash_atom("lemma", FIRST_FRESH_CONSTANT);
    let mut expected = [
        axiom,
        pattern,
        pattern.combine(ContentHash(1)),
        trigger,
        pattern.combine(trigger),
        instance,
    ];
    expected.sort();

    let problem = "fof(rule, axiom, ![X]: p(X)). fof(goal, conjecture, ![X]: (p(X) | q)).";
    let data = extract_training_data(select_engine("tableau"), problem);
    assert_eq!(find_example(&data, ExampleKind::Formula).used, expected);
}

#[test]
fn goal_features_match_their_definition() {
    let [p, f, a] = ["p", "f", "a"].map(ContentHash::from_text);
    let atom = p.combine(f.combine(a));
    let hash_edge = |parent, child| {
        ContentHash(7)
            .combine(parent)
            .combine(ContentHash(0))
            .combine(child)
    };
    let hash_positive = |hash| ContentHash(8).combine(ContentHash(1)).combine(hash);
    let mut expected = vec![p, f, a];
    expected.extend([p.combine(f), f.combine(a), atom]);
    expected.extend([hash_edge(p, f), hash_edge(f, a)]);
    expected.extend([hash_positive(p), hash_positive(atom)]);
    expected.sort();

    let data = extract_training_data(Strategy::default(), UNIT_CLAUSE_PROBLEM);
    assert_eq!(find_example(&data, ExampleKind::Premise).features, expected);
}

#[test]
fn clause_features_keep_their_indices() {
    const ANONYMOUS_INDICES: [u32; 18] = [
        15, 1088, 1479, 1532, 1549, 1910, 2637, 2638, 3547, 3569, 3617, 3983, 4546, 4779, 5949,
        6025, 6300, 7717,
    ];
    const NAMED_INDICES: [u32; 7] = [43_919, 59_488, 110_463, 122_850, 142_777, 167_144, 255_923];
    let problem = "fof(rule, axiom, ![X]: p(f(X))). fof(goal, conjecture, p(f(a))).";
    let data = extract_training_data(Strategy::parse("[[saturation]]").unwrap(), problem);
    let features = &data.clauses[0].features;
    let indices: Vec<u32> = features.iter().map(|(feature, _)| feature.0).collect();
    assert_eq!(indices, [&ANONYMOUS_INDICES[..], &NAMED_INDICES].concat());
}
