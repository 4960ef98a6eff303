//! Stores of every released format open with all their data.

use super::{ATOMIC_PROBLEM, read_all_training_data};
use crate::guidance::tests::make_hashes;
use crate::guidance::{
    CANDIDATE_FEATURE_COUNT, Candidate, ClauseFeature, Count, Example, ExampleKind, Model,
    OutcomeCounts, TrainingData,
};
use crate::logic::ContentHash;
use crate::store::Store;
use crate::store::schema::FORMAT_VERSION;
use crate::{Limits, Prover};
use rusqlite::Connection;
use std::fs;
use tempfile::TempDir;

/// The goal of the proof in each SQL fixture.
const GOAL: ContentHash = ContentHash(u64::MAX);

struct Fixture {
    connection: Connection,
    directory: TempDir,
}

impl Fixture {
    fn new(script: &str) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let connection = Connection::open(directory.path().join("store.sqlite")).unwrap();
        connection.execute_batch(script).unwrap();
        Self {
            connection,
            directory,
        }
    }

    fn execute(&self, statement: &str) {
        self.connection.execute_batch(statement).unwrap();
    }

    fn open_store(&self) -> Store {
        Store::open(self.directory.path()).unwrap()
    }

    fn load_model(&self) -> Model {
        self.open_store().load_model().unwrap()
    }

    #[track_caller]
    fn assert_error(&self, expected: &str) {
        let result = Store::open(self.directory.path()).and_then(|store| store.load_model());
        let directory = self.directory.path().display();
        assert_eq!(
            result.err().unwrap().to_string(),
            format!("store {directory}: {expected}")
        );
    }
}

#[test]
fn format_1_keeps_its_examples_and_attempts() {
    let fixture = Fixture::new(include_str!("../fixtures/format_1.sql"));
    let model = fixture.load_model();
    assert!(model.has_proof(GOAL, [ContentHash(2)].into_iter()));
    assert!(!model.has_proof(GOAL, [ContentHash(3)].into_iter()));
    let feature_counts = model
        .premises
        .cooccurrences()
        .find_label_counts(ContentHash(1));
    assert_eq!(
        feature_counts.unwrap().get_cooccurrences(ContentHash(2)),
        Count(1)
    );
    let get_outcomes = |kind, label| model.outcomes(kind).get_label_total(ContentHash(label));
    assert_eq!(
        get_outcomes(ExampleKind::Extension, 0x0105),
        OutcomeCounts::NEGATIVE
    );
    assert_eq!(get_outcomes(ExampleKind::Edge, 6), OutcomeCounts::POSITIVE);
    let query = "SELECT status FROM attempts WHERE problem = 'one.p'";
    let status: String = fixture
        .connection
        .query_row(query, [], |row| row.get(0))
        .unwrap();
    assert_eq!(status, "Theorem");
}

#[test]
fn migrated_format_1_stores_priorities() {
    let fixture = Fixture::new(include_str!("../fixtures/format_1.sql"));
    let mut example = Example::new(
        ExampleKind::Formula,
        Vec::new(),
        make_hashes(&[1]),
        Vec::new(),
    );
    example.priorities = vec![0.5];
    let data = TrainingData {
        examples: vec![example],
        ..TrainingData::default()
    };
    let mut store = fixture.open_store();
    assert!(store.add_proof("new.p", &data).unwrap());
    assert_eq!(read_all_training_data(&store)[1], data);
}

#[test]
fn format_2_keeps_its_priorities() {
    let fixture = Fixture::new(include_str!("../fixtures/format_2.sql"));
    let expected = Example {
        kind: ExampleKind::Formula,
        features: make_hashes(&[1]),
        used: make_hashes(&[2]),
        rejected: make_hashes(&[3]),
        priorities: vec![1.0, 2.0],
    };
    assert_eq!(
        read_all_training_data(&fixture.open_store())[0].examples,
        [expected]
    );
}

#[test]
fn format_3_keeps_its_clauses_and_mixture() {
    let model = Fixture::new(include_str!("../fixtures/format_3.sql")).load_model();
    assert!(model.clause_scorer.weight(ClauseFeature(9000)) > 0.0);
    assert!(model.clause_scorer.weight(ClauseFeature(9001)) < 0.0);
    assert_eq!(model.mixtures[0].to_floats(), [0.0; 72]);
}

#[test]
fn format_4_keeps_its_candidates_names_and_trials() {
    let fixture = Fixture::new(include_str!("../fixtures/format_4.sql"));
    let store = fixture.open_store();
    let data = &read_all_training_data(&store)[0];
    let expected_candidate = Candidate {
        features: [0.0; CANDIDATE_FEATURE_COUNT],
        is_used: true,
        weight: 2.0,
    };
    assert_eq!(data.candidates, [expected_candidate]);
    assert_eq!(data.names, [(ContentHash(9), "ninth".to_owned())]);
    assert_eq!(
        store
            .find_trial(ContentHash(5), "one.p")
            .unwrap()
            .unwrap()
            .ticks,
        1000
    );
    let model = store.load_model().unwrap();
    let run_counts = &model.statistics(ExampleKind::Run).counts;
    assert_eq!(run_counts.get_label_total(ContentHash(9)), Count(1));
}

#[test]
fn stored_trees_are_used_unless_they_are_invalid() {
    let fixture = Fixture::new(include_str!("../fixtures/format_4.sql"));
    let predict = |model: Model| {
        model
            .premises
            .reranker
            .predict_log_odds(&[[0.0; CANDIDATE_FEATURE_COUNT]])
            .unwrap()[0]
    };
    assert!(predict(fixture.load_model()) > predict(Model::default()));
    fixture.execute("UPDATE models SET content = 'no trees'");
    assert_eq!(predict(fixture.load_model()), predict(Model::default()));
}

#[test]
fn invalid_blobs_are_reported() {
    let fixture = Fixture::new(include_str!("../fixtures/format_3.sql"));
    fixture.execute("UPDATE saturations SET used = x'01000000ffffffff0000803f'");
    fixture
        .assert_error("store.sqlite is damaged: proof 1 has an invalid blob in the column `used`");
    let fixture = Fixture::new(include_str!("../fixtures/format_4.sql"));
    fixture.execute("UPDATE rankings SET candidates = x'00000000'");
    fixture.assert_error(
        "store.sqlite is damaged: proof 1 has an invalid blob in the column `candidates`",
    );
}

#[test]
fn newer_formats_and_other_databases_are_rejected() {
    let fixture = Fixture::new(include_str!("../fixtures/format_4.sql"));
    fixture.execute("PRAGMA user_version = 99");
    fixture.assert_error(&format!(
        "store.sqlite has format 99, and this version of Prentice reads formats up to \
         {FORMAT_VERSION}; upgrade Prentice"
    ));
    Fixture::new("CREATE TABLE other (value)").assert_error("store.sqlite is not a Prentice store");
}

/// Release 0.4.0 wrote the fixture with `learn --engine connection`, over `ATOMIC_PROBLEM` and
/// `GOAL_LESS_PROBLEM`.
#[test]
fn store_of_release_0_4_0_opens_and_gets_a_new_snapshot() {
    const GOAL_LESS_PROBLEM: &str = "fof(a, axiom, q). fof(b, axiom, ~q).";
    const DATABASE: &[u8] = include_bytes!("../fixtures/release_0.4.0/store.sqlite");
    const SNAPSHOT: &[u8] = include_bytes!("../fixtures/release_0.4.0/model.bin");
    let directory = tempfile::tempdir().unwrap();
    let snapshot_path = directory.path().join("model.bin");
    fs::write(directory.path().join("store.sqlite"), DATABASE).unwrap();
    fs::write(&snapshot_path, SNAPSHOT).unwrap();

    let mut store = Store::open(directory.path()).unwrap();
    let mut expected = Model::default();
    let mut example_counts = Vec::new();
    for data in read_all_training_data(&store) {
        expected.learn(&data);
        example_counts.push(data.examples.len());
    }
    assert_eq!(example_counts, [3, 2]);
    assert!(store.load_search_model(None).unwrap() == expected);
    store.checkpoint().unwrap();
    assert!(fs::read(&snapshot_path).unwrap() != SNAPSHOT);
    let model = store.load_model().unwrap();
    assert!(model == expected);

    for (problem, is_remembered) in [
        (ATOMIC_PROBLEM, true),
        (
            "fof(rule, axiom, ![X]: p(X)). fof(goal, conjecture, p(f(a))).",
            false,
        ),
        (GOAL_LESS_PROBLEM, true),
        (
            "fof(a, axiom, q). fof(b, axiom, ~q). fof(c, axiom, r).",
            false,
        ),
    ] {
        let outcome = Prover::default().prove_text(problem, Some(&model), &Limits::default());
        assert_eq!(outcome.is_remembered, is_remembered, "{problem}");
    }
}
