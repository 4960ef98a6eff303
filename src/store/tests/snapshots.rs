//! A model that is loaded through a snapshot equals the model that is learned in memory.

use super::{list_file_names, read_all_training_data};
use crate::guidance::{
    CANDIDATE_FEATURE_COUNT, Candidate, Example, ExampleKind, Model, TrainingData,
};
use crate::logic::ContentHash;
use crate::store::snapshot_scheduler::SNAPSHOT_INTERVAL;
use crate::store::{Attempt, Store};
use crate::tptp::Status;
use crate::{Limits, Prover};
use std::fs;
use std::path::Path;

const INTERVAL: u64 = SNAPSHOT_INTERVAL as u64;

fn make_training_data(index: u64) -> TrainingData {
    let make_hashes = |modulus: u64| vec![ContentHash(index % modulus), ContentHash(100 + index)];
    let examples = [ExampleKind::Premise, ExampleKind::Formula]
        .map(|kind| Example::new(kind, make_hashes(7), make_hashes(11), make_hashes(13)));
    let candidate = Candidate {
        features: [index as f32; CANDIDATE_FEATURE_COUNT],
        is_used: true,
        weight: 1.0,
    };
    TrainingData {
        goal: ContentHash(index),
        examples: examples.into(),
        candidates: vec![candidate],
        ..TrainingData::default()
    }
}

fn make_attempt(index: u64, round: u32) -> Attempt {
    Attempt {
        problem: index.to_string(),
        status: Status::Theorem,
        cpu_seconds: 0.5,
        round,
        remembered: true,
        mode: "mode".to_owned(),
        inferences: u64::MAX,
        search_seconds: 0.25,
        engine: "engine".to_owned(),
        leaked: true,
        content_hash: ContentHash(u64::MAX - index),
        charged_seconds: 0.0,
        goal_sketch: Vec::new(),
    }
}

/// Asserts that `model` has learned the first `proof_count` results of `make_training_data`.
#[track_caller]
fn assert_model_has_proofs(model: &Model, proof_count: u64) {
    let mut expected = Model::default();
    for index in 0..proof_count {
        expected.learn(&make_training_data(index));
    }
    // `assert_eq!` would print both models.
    assert!(
        *model == expected,
        "the model is not that of {proof_count} proofs"
    );
}

#[test]
fn update_model_reloads_from_each_new_snapshot() {
    let directory = tempfile::tempdir().unwrap();
    let mut store = Store::open(directory.path()).unwrap();
    let mut model = store.load_model().unwrap();
    // Another connection adds the first proof, so `model` gets it only by being reloaded.
    let first_data = make_training_data(0);
    let mut other_store = Store::open(directory.path()).unwrap();
    other_store.add_proof("first", &first_data).unwrap();
    model.premises.reranker.learn(&first_data.candidates);
    let first_premises = &first_data.examples[0].used;

    let mut proof_count = 1;
    while proof_count < 2 * INTERVAL + 100
        || !model.has_proof(first_data.goal, first_premises.iter().copied())
    {
        assert!(proof_count < 100 * INTERVAL, "the model was never reloaded");
        let data = make_training_data(proof_count);
        assert!(store.add_proof("later", &data).unwrap());
        store.update_model(&mut model, &data);
        proof_count += 1;
    }
    assert_model_has_proofs(&model, proof_count);
    drop(store);
    drop(other_store);
    assert_eq!(
        list_file_names(directory.path()),
        ["model.bin", "store.sqlite"]
    );
}

#[test]
fn corrupt_or_too_recent_snapshot_is_not_used() {
    let directory = tempfile::tempdir().unwrap();
    let mut store = Store::open(directory.path()).unwrap();
    let (pass, _) = store.begin_pass(ContentHash(0)).unwrap();
    for index in 0..2100 {
        let attempt = make_attempt(index, u32::from(index >= 2050));
        store
            .add_attempt(pass, &attempt, Some(&make_training_data(index)))
            .unwrap();
        if index == 2000 {
            // This writes a snapshot.
            store.load_search_model(None).unwrap();
        }
    }
    let snapshot_path = directory.path().join("model.bin");
    let mut snapshot = fs::read(&snapshot_path).unwrap();
    assert_model_has_proofs(&store.load_model_before_round(pass, 1).unwrap(), 2050);
    assert!(fs::read(&snapshot_path).unwrap() == snapshot);

    snapshot[1000] ^= 1;
    fs::write(&snapshot_path, &snapshot).unwrap();
    assert_model_has_proofs(&store.load_model().unwrap(), 2100);
    assert!(fs::read(&snapshot_path).unwrap() != snapshot);
    // The new snapshot includes the proofs of round 1.
    assert_model_has_proofs(&store.load_model_before_round(pass, 1).unwrap(), 2050);
}

#[test]
fn model_stays_in_memory_if_no_snapshot_can_be_written() {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("model.partial")).unwrap();
    let mut store = Store::open(directory.path()).unwrap();
    let mut model = store.load_model().unwrap();
    for index in 0..INTERVAL + 100 {
        let data = make_training_data(index);
        store.add_proof("problem", &data).unwrap();
        store.update_model(&mut model, &data);
    }
    store.checkpoint().unwrap();
    assert_model_has_proofs(&model, INTERVAL + 100);
    assert!(!directory.path().join("model.bin").exists());
}

#[test]
fn unfinished_pass_returns_its_attempts() {
    let mut store = Store::in_memory().unwrap();
    let (pass, _) = store.begin_pass(ContentHash(1)).unwrap();
    let attempt = make_attempt(5, 2);
    let data = make_training_data(5);
    assert!(store.add_attempt(pass, &attempt, Some(&data)).unwrap());
    assert_eq!(
        store.find_training_data(pass, &attempt).unwrap().as_ref(),
        Some(&data)
    );
    assert_eq!(read_all_training_data(&store), [data]);
    assert_eq!(store.begin_pass(ContentHash(1)).unwrap().1, [attempt]);
    store.finish_pass(pass).unwrap();
    assert_eq!(store.begin_pass(ContentHash(1)).unwrap().1, []);
}

#[test]
fn training_data_of_real_proofs_rebuilds_the_model() {
    const PROOF_COUNT: usize = 20;
    let library = Path::new(env!("CARGO_MANIFEST_DIR")).join("problems/library");
    let list = crate::corpus::ProblemList::load(&library).unwrap();
    let directory = tempfile::tempdir().unwrap();
    let mut store = Store::open(directory.path()).unwrap();
    let mut expected = Model::default();
    let prover = Prover {
        ticks: Some(100_000_000),
        ..Prover::default()
    };
    for (index, name) in list.problems[..PROOF_COUNT].iter().enumerate() {
        if index == PROOF_COUNT / 2 {
            store.checkpoint().unwrap();
        }
        let outcome = prover.prove_file(&library.join(name), Some(&expected), &Limits::default());
        let data = outcome.training_data.expect(name);
        assert!(store.add_proof(name, &data).unwrap());
        expected.learn(&data);
    }
    assert!(directory.path().join("model.bin").exists());
    assert!(store.load_model().unwrap() == expected);
    // A search model does not have the reranker's training window.
    let mut search_model = store.load_search_model(None).unwrap();
    search_model.premises.reranker = expected.premises.reranker.clone();
    assert!(search_model == expected);
}
