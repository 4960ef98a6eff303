use super::mixture::{EXPERT_COUNT, GATE_FEATURE_COUNT};
use super::naive_bayes::Classifier;
use super::occurrences::Occurrences;
use super::snapshot::{OnCorruption, SnapshotCodec, SnapshotReader, SnapshotWriter};
use super::*;
use crate::collections::sorted_unique;
use crate::logic::ContentHash;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::collections::BTreeMap;
use std::fmt::Debug;

/// Writes `value` to a snapshot, and returns the copy that reads from that snapshot's pages.
pub fn reload_from_snapshot<T: SnapshotCodec>(value: &T) -> T {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let mut writer = SnapshotWriter::new(&mut file);
    value.write(&mut writer).unwrap();
    writer.finish().unwrap();
    let mut reader = SnapshotReader::open(file.path(), OnCorruption::KeepFile).unwrap();
    assert!(reader.verify_checksum());
    T::read(&mut reader).unwrap()
}

pub fn make_hashes(values: &[u64]) -> Vec<ContentHash> {
    values.iter().copied().map(ContentHash).collect()
}

/// Returns the training data of a proof of `goal`, which has `features`, from `premises`.
pub fn make_proof(goal: u64, features: &[u64], premises: &[u64]) -> TrainingData {
    let features = make_hashes(features);
    let example = Example::new(
        ExampleKind::Premise,
        features,
        make_hashes(premises),
        Vec::new(),
    );
    TrainingData {
        goal: ContentHash(goal),
        examples: vec![example],
        ..TrainingData::default()
    }
}

struct ClassifierExample<M> {
    labels: Vec<ContentHash>,
    features: Vec<ContentHash>,
    occurrences: M,
}

/// Returns examples with labels below 8. `make_occurrences` gets a positive and a negative count.
fn generate_examples<M>(
    random: &mut Xoshiro256PlusPlus,
    make_occurrences: impl Fn(u32, u32) -> M,
) -> Vec<ClassifierExample<M>> {
    let mut examples = Vec::new();
    for _ in 0..40 {
        let mut sample_subset = |range: std::ops::Range<u64>| {
            range
                .filter(|_| random.random_bool(0.3))
                .map(ContentHash)
                .collect()
        };
        examples.push(ClassifierExample {
            labels: sample_subset(0..8),
            features: sample_subset(100..108),
            occurrences: make_occurrences(random.random_range(1..3), random.random_range(0..3)),
        });
    }
    examples
}

fn train_classifier<M: Occurrences>(examples: &[ClassifierExample<M>]) -> Classifier<M> {
    let mut classifier = Classifier::default();
    for example in examples {
        classifier.learn(&example.labels, &example.features, example.occurrences);
    }
    classifier
}

fn assert_order_independence<M: Occurrences + Debug>(make_occurrences: impl Fn(u32, u32) -> M) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    for _ in 0..20 {
        let mut examples = generate_examples(&mut random, &make_occurrences);
        let expected = train_classifier(&examples);
        examples.shuffle(&mut random);
        assert_eq!(train_classifier(&examples), expected);
    }
}

#[test]
fn classifier_does_not_depend_on_example_order() {
    assert_order_independence(|count, _| Count(count));
    assert_order_independence(|positive, negative| OutcomeCounts { positive, negative });
}

#[test]
fn classifier_matches_naive_counts_across_snapshots() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    let mut classifier = Classifier::default();
    let mut expected_rows: BTreeMap<ContentHash, BTreeMap<ContentHash, Count>> = BTreeMap::new();
    for _ in 0..300 {
        // Small hashes are frequent, so that some rows are larger than a page.
        let mut sample_hashes = |count, offset| {
            let values = (0..count).map(|_| offset + random.random_range(0..40_u64).pow(3) / 100);
            sorted_unique(values.map(ContentHash))
        };
        let labels = sample_hashes(4, 0);
        let features = sample_hashes(30, expected_rows.len() as u64);
        classifier.learn(&labels, &features, Count(1));
        if random.random_bool(0.05) {
            classifier = reload_from_snapshot(&classifier);
        }
        for label in labels {
            let expected_row = expected_rows.entry(label).or_default();
            for &feature in &features {
                expected_row.entry(feature).or_default().0 += 1;
            }
            let counts = classifier.find_label_counts(label).unwrap();
            assert_eq!(
                Vec::from_iter(counts.iter_features()),
                Vec::from_iter(expected_row.clone())
            );
            for (&feature, &count) in expected_row.iter() {
                assert_eq!(counts.get_cooccurrences(feature), count);
            }
            assert!(counts.feature_count_exceeds(expected_row.len() - 1));
            assert!(!counts.feature_count_exceeds(expected_row.len()));
        }
    }
    let labels = classifier
        .collect_label_totals()
        .into_iter()
        .map(|(label, _)| label);
    assert_eq!(
        Vec::from_iter(labels),
        Vec::from_iter(expected_rows.into_keys())
    );
    assert!(classifier.find_label_counts(ContentHash(999)).is_none());
}

#[test]
fn count_rank_matches_naive_formula() {
    const SIGMA: f32 = -7.0;
    let examples = generate_examples(&mut Xoshiro256PlusPlus::seed_from_u64(3), |_, _| Count(1));
    let classifier = train_classifier(&examples);
    let count_examples = |label: Option<ContentHash>, feature: Option<ContentHash>| {
        let matching = examples
            .iter()
            .filter(|example| label.is_none_or(|label| example.labels.contains(&label)))
            .filter(|example| feature.is_none_or(|feature| example.features.contains(&feature)));
        matching.count() as f32
    };
    for (label, example) in (0..8).map(ContentHash).cycle().zip(&examples) {
        let label_count = count_examples(Some(label), None);
        let mut expected = label_count.ln();
        let mut weighted_features = Vec::new();
        for &feature in &example.features {
            let idf = count_examples(None, None) / count_examples(None, Some(feature));
            let log_probability = match count_examples(Some(label), Some(feature)) {
                0.0 => SIGMA,
                count => (count / label_count).ln(),
            };
            expected += idf.ln() * log_probability;
            weighted_features.push((feature, classifier.compute_feature_weight(feature)));
        }
        let counts = classifier.find_label_counts(label).unwrap();
        let actual =
            counts.compute_log_prior() + counts.compute_log_likelihood(weighted_features, SIGMA);
        assert!(
            (actual - expected).abs() < 1e-4,
            "{actual}; expected {expected}"
        );
    }
}

#[test]
fn outcome_rank_is_scaled_by_confidence() {
    let mut classifier = Classifier::default();
    for (label, (positive, negative)) in (0..).zip([(3, 1), (1, 3), (2, 2), (4, 0)]) {
        classifier.learn(
            &[ContentHash(label)],
            &[],
            OutcomeCounts { positive, negative },
        );
    }
    let ranks = [0, 1, 2, 3, 4].map(|label| {
        classifier
            .get_label_total(ContentHash(label))
            .rank(OutcomeCounts::DEFAULT_WEIGHTS)
    });
    assert_eq!(ranks, [1.0, -1.0, 0.0, 4.0, 0.0]);
    assert_eq!(
        classifier.get_label_total(ContentHash(0)).rank((2.0, -0.5)),
        2.75
    );
}

#[test]
fn premise_model_keeps_proof_indices_across_snapshots() {
    const PROOF_COUNT: u32 = 300;
    let make_data = |index: u32| {
        let index = u64::from(index);
        make_proof(index, &[index % 2], &[index % 3, 3 + index])
    };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    let mut model = PremiseModel::default();
    let mut versions = Vec::new();
    for index in 0..PROOF_COUNT {
        versions.push(model.version());
        model.learn(&make_data(index).examples[0]);
        if random.random_bool(0.05) {
            model = reload_from_snapshot(&model);
        }
    }
    let mut reader = model.create_proof_reader();
    for (index, version) in (0..).zip(versions) {
        assert_eq!(
            reader.read_premises(ProofIndex(index)),
            make_data(index).examples[0].used
        );
        let new_proofs = model.find_proofs_since(version).unwrap();
        assert!(new_proofs.eq((index..PROOF_COUNT).map(ProofIndex)));
    }
    let proofs = model.find_proofs_with_premise(ContentHash(2));
    assert!(
        proofs
            .iter()
            .eq((2..PROOF_COUNT).step_by(3).map(ProofIndex))
    );
    let proofs = model.find_proofs_with_feature(ContentHash(1));
    assert!(
        proofs
            .iter()
            .eq((1..PROOF_COUNT).step_by(2).map(ProofIndex))
    );
    assert!(
        PremiseModel::default()
            .find_proofs_since(model.version())
            .is_none()
    );
}

#[test]
fn example_kinds_are_listed_in_index_order() {
    for (index, kind) in ExampleKind::ALL.into_iter().enumerate() {
        assert_eq!(kind as usize, index);
        assert_eq!(ExampleKind::from_name(kind.name()), Some(kind));
    }
}

#[test]
fn model_clone_is_unaffected_by_later_proofs() {
    let mut model = Model::default();
    model.learn(&make_proof(7, &[1], &[2]));
    let clone = model.clone();
    model.learn(&make_proof(8, &[1], &[2]));
    let count_cooccurrences = |model: &Model| {
        let counts = model
            .premises
            .cooccurrences()
            .find_label_counts(ContentHash(1));
        counts.unwrap().get_cooccurrences(ContentHash(2))
    };
    assert_eq!(count_cooccurrences(&clone), Count(1));
    assert_eq!(count_cooccurrences(&model), Count(2));
}

#[test]
fn has_proof_requires_every_premise_of_one_proof() {
    let mut model = Model::default();
    model.learn(&make_proof(7, &[1], &[10, 11]));
    // One proof of the goal is in the snapshot, and the other is in memory.
    model = reload_from_snapshot(&model);
    model.learn(&make_proof(7, &[1], &[12, 13]));
    model.learn(&make_proof(8, &[1], &[]));
    let has_proof =
        |goal, axioms| model.has_proof(ContentHash(goal), make_hashes(axioms).into_iter());
    assert!(has_proof(7, &[11, 99, 10]));
    assert!(has_proof(7, &[12, 13]));
    assert!(!has_proof(7, &[10, 12]));
    assert!(!has_proof(7, &[]));
    assert!(has_proof(8, &[]));
    assert!(!has_proof(9, &[10, 11]));
}

#[test]
fn refutations_and_proofs_of_goals_are_distinguished() {
    let mut model = Model::default();
    model.learn(&make_proof(7, &[1], &[10]));
    model.learn(&TrainingData {
        goal: ContentHash(8),
        ..TrainingData::default()
    });
    // This is how store formats 1 to 3 record a problem without a goal.
    model.learn(&make_proof(9, &[], &[10]));
    let model = reload_from_snapshot(&model);
    assert!(!model.has_refutation(ContentHash(7)));
    assert!(model.has_refutation(ContentHash(8)));
    assert!(model.has_refutation(ContentHash(9)));
    assert!(!model.has_proof(ContentHash(8), std::iter::empty()));
}

#[test]
fn clause_scorer_learns_to_rank_used_clauses_first() {
    let make_clause = |index, is_used| ClauseExample {
        features: vec![(ClauseFeature(9000), 1.0), (ClauseFeature(index), 1.0)],
        is_used,
    };
    let clauses = [
        make_clause(9001, true),
        make_clause(9002, false),
        make_clause(9003, false),
    ];
    let mut scorer = ClauseScorer::with_zero_weights();
    let clone = scorer.clone();
    scorer.learn(&clauses);
    for unused in &clauses[1..] {
        assert!(scorer.score(&unused.features) < scorer.score(&clauses[0].features));
    }
    assert_eq!(clone.score(&clauses[0].features), 0.0);
}

#[test]
fn built_in_clause_weights_round_trip() {
    assert_eq!(
        ClauseScorer::default().format_anonymous_weights(),
        ClauseScorer::BUILT_IN_TEXT
    );
}

/// Returns examples in two regions. In region `n`, only gate feature `n` is set, and only expert
/// `n` is informative.
fn generate_mixture_examples(count: usize) -> Vec<(MixtureInput, bool)> {
    let mut examples = Vec::new();
    for index in 0..count {
        let region = index % 2;
        let is_used = index % 4 < 2;
        let mut clause = MixtureInput {
            experts: [0.0; EXPERT_COUNT],
            features: [0.0; GATE_FEATURE_COUNT],
        };
        clause.experts[region] = if is_used { -3.0 } else { 3.0 };
        clause.features[region] = 3.0;
        clause.features[GATE_FEATURE_COUNT - 1] = 1.0;
        examples.push((clause, is_used));
    }
    examples
}

#[test]
fn mixture_gate_selects_the_informative_expert() {
    let examples = generate_mixture_examples(200);
    let mixture = Mixture::train([1.0; PROBLEM_FEATURE_COUNT], &examples).unwrap();
    for (clause, is_used) in &examples {
        assert!((mixture.predict(clause) - f32::from(*is_used)).abs() < 0.2);
    }
}

#[test]
fn mixture_needs_35_examples() {
    let examples = generate_mixture_examples(35);
    assert!(Mixture::train([1.0; PROBLEM_FEATURE_COUNT], &examples).is_some());
    assert_eq!(
        Mixture::train([1.0; PROBLEM_FEATURE_COUNT], &examples[..34]),
        None
    );
}

#[test]
fn mixture_applies_only_to_near_problems() {
    let mixture =
        Mixture::train([1.0; PROBLEM_FEATURE_COUNT], &generate_mixture_examples(40)).unwrap();
    assert_eq!(
        Mixture::find_nearest([&mixture], &[1.1; PROBLEM_FEATURE_COUNT]),
        mixture
    );
    assert_eq!(
        Mixture::find_nearest([&mixture], &[2.0; PROBLEM_FEATURE_COUNT]),
        Mixture::default()
    );
}

#[test]
fn mixture_round_trips_through_floats() {
    let floats: Vec<f32> = (0..73).map(|index| index as f32).collect();
    assert_eq!(
        Mixture::from_floats(&floats[..72]).unwrap().to_floats(),
        floats[..72]
    );
    assert_eq!(Mixture::from_floats(&floats[..71]), None);
    assert_eq!(Mixture::from_floats(&floats), None);
}

const BOOSTING_PARAMETERS: BoostingParameters = BoostingParameters {
    tree_count: 20,
    learning_rate: 0.3,
    l2: 1.0,
    column_fraction: 1.0,
};

#[test]
fn boosted_trees_learn_a_conjunction_and_round_trip() {
    let rows: Vec<[f32; 3]> = (0..400)
        .map(|index| [index % 20, index / 20, index % 7].map(|value| value as f32))
        .collect();
    let is_positive = |row: &[f32; 3]| row[0] >= 12.0 && row[1] < 9.0;
    let training_rows: Vec<_> = rows
        .iter()
        .map(|row| (row, is_positive(row), 1.0))
        .collect();
    let trees = BoostedTrees::<3, 8>::fit(&training_rows, BOOSTING_PARAMETERS);
    for (prediction, row) in trees.predict_probabilities(&rows).into_iter().zip(&rows) {
        assert!(
            (prediction - f32::from(is_positive(row))).abs() < 0.2,
            "{row:?}"
        );
    }
    assert_eq!(trees.to_string().parse(), Ok(trees));
}

#[test]
fn boosted_trees_are_empty_for_a_single_class() {
    assert!(BoostedTrees::<1, 8>::fit(&[(&[0.0], true, 1.0)], BOOSTING_PARAMETERS).is_empty());
}

#[test]
fn boosted_trees_reject_a_column_out_of_range() {
    assert_eq!(
        "0 0.5 1 2\n1 0.5 1 2"
            .parse::<BoostedTrees<1, 2>>()
            .unwrap_err(),
        "line 2 is not a tree with 2 leaves over 1 columns"
    );
}

#[test]
fn built_in_trees_round_trip() {
    let text = include_str!("../../training/premises.txt");
    assert_eq!(
        text.parse::<reranker::RerankerTrees>().unwrap().to_string(),
        text
    );
}
