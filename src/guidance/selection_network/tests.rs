//! Compares the loss and the gradients of a selection network with naive computations.

use super::graph::{FEATURE_COUNT, MATRIX_COUNT, Operation};
use super::pretraining::convert_to_vectors;
use super::vector::WIDTH;
use super::*;
use crate::guidance::TracedCandidate;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const CANDIDATE_COUNT: usize = 12;
const STEP_COUNT: u8 = 9;

/// Returns a trace whose graph has every operation.
fn generate_trace(random: &mut Xoshiro256PlusPlus) -> SelectionTrace {
    let mut trace = SelectionTrace::default();
    let graph = &mut trace.graph;
    graph.operations = vec![Operation::AddFeature(0), Operation::Store];
    for index in 0..CANDIDATE_COUNT as u32 {
        let mut draw_node = || NodeId(random.random_range(0..=index));
        let nodes = [draw_node(), draw_node(), NodeId(index + 1)];
        graph.operations.extend([
            Operation::AddFeature(random.random_range(0..4)),
            Operation::AddKey,
            Operation::TransformNode(0, nodes[0]),
            Operation::Store,
            Operation::AddNode(nodes[1]),
            Operation::Pool,
            Operation::TransformNode(1, nodes[2]),
            Operation::Pool,
            Operation::TransformPool(2),
            Operation::Score,
        ]);
        graph
            .keys
            .push(EmbeddingKey::Named(ContentHash(index.into())));
        let first_step = random.random_range(0..STEP_COUNT);
        trace.candidates.push(TracedCandidate {
            first_step,
            last_step: random.random_range(first_step..STEP_COUNT),
            is_used: index % 3 == 0,
            weight: random.random_range(1.0..4.0),
        });
    }
    trace
}

/// Returns weights with an embedding for each key of [`generate_trace`].
fn generate_weights(random: &mut Xoshiro256PlusPlus) -> SelectionWeights {
    let key_hashes = (0..CANDIDATE_COUNT as u64).map(ContentHash).collect();
    let mut weights = SelectionWeights::initialize(key_hashes, random);
    weights.embeddings = weights.parameters[FEATURE_COUNT..][..CANDIDATE_COUNT].to_vec();
    weights
}

fn compute_naive_loss(candidates: &[TracedCandidate], scores: &[f32]) -> f32 {
    let mut losses = Vec::new();
    for step in 0..STEP_COUNT {
        let mut mass = 0.0;
        let mut used_score = 0.0;
        let mut used_weight = 0.0;
        for (candidate, score) in candidates.iter().zip(scores) {
            if (candidate.first_step..=candidate.last_step).contains(&step) {
                mass += candidate.weight * score.exp();
                used_score += f32::from(candidate.is_used) * candidate.weight * score;
                used_weight += f32::from(candidate.is_used) * candidate.weight;
            }
        }
        if used_weight > 0.0 {
            losses.push(f32::ln(mass) - used_score / used_weight);
        }
    }
    losses.iter().sum::<f32>() / losses.len() as f32
}

#[test]
fn loss_equals_the_mean_over_selections() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..200 {
        let trace = generate_trace(&mut random);
        let scores: Vec<f32> = (0..CANDIDATE_COUNT)
            .map(|_| random.random_range(-5.0..5.0))
            .collect();
        let expected = compute_naive_loss(&trace.candidates, &scores);
        assert!((trace.compute_loss(&scores).value - expected).abs() < 1e-4);
    }
}

#[test]
fn gradients_equal_finite_differences() {
    const STEP: f32 = 1e-3;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    let trace = generate_trace(&mut random);
    let weights = generate_weights(&mut random);
    let gradients = SelectionNetwork::from_weights(NetworkKind::Clause, weights.clone())
        .compute_gradients(&trace);

    let mut errors = Vec::new();
    let mut compare = |actual: &Vector, select: &dyn Fn(&mut SelectionWeights) -> &mut Vector| {
        let component = random.random_range(0..WIDTH);
        let [lower, upper] = [-STEP, STEP].map(|change| {
            let mut changed = weights.clone();
            select(&mut changed).0[component] += change;
            SelectionNetwork::from_weights(NetworkKind::Clause, changed).compute_loss(&trace)
        });
        let expected = (upper - lower) / (2.0 * STEP);
        errors.push(((actual.0[component] - expected).abs(), expected.abs()));
    };
    let matrix_rows = FEATURE_COUNT..FEATURE_COUNT + 3 * WIDTH;
    for index in (0..4)
        .chain(matrix_rows)
        .chain([FEATURE_COUNT + MATRIX_COUNT * WIDTH])
    {
        compare(&gradients.parameters[index], &|weights| {
            &mut weights.parameters[index]
        });
    }
    for index in 0..CANDIDATE_COUNT {
        compare(&gradients.embeddings[index], &|weights| {
            &mut weights.embeddings[index]
        });
    }
    let total_error: f32 = errors.iter().map(|&(error, _)| error).sum();
    let total_magnitude: f32 = errors.iter().map(|&(_, magnitude)| magnitude).sum();
    assert!(total_error < 0.03 * total_magnitude, "{errors:?}");
}

#[test]
fn pretraining_and_fine_tuning_compute_the_same_gradients() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    for _ in 0..20 {
        let traces = [generate_trace(&mut random), generate_trace(&mut random)];
        let mut weights = generate_weights(&mut random);
        // This component exceeds the maximum of the activation function.
        weights.embeddings[1].0[0] = 20.0;
        let network = SelectionNetwork::from_weights(NetworkKind::Clause, weights.clone());
        let pretrainer = Pretrainer::new(weights.clone()).unwrap();
        assert_eq!(pretrainer.export_weights().unwrap(), weights);

        let (mut loss_error, surrogate) = pretrainer.compute_loss(&traces.each_ref()).unwrap();
        let gradient_store = surrogate.backward().unwrap();
        let get_gradient = |variable| convert_to_vectors(gradient_store.get(variable).unwrap());
        let mut errors = get_gradient(&pretrainer.embeddings).unwrap();
        let transform_gradients = get_gradient(&pretrainer.transforms).unwrap();
        errors.splice(FEATURE_COUNT..FEATURE_COUNT, transform_gradients);
        for trace in &traces {
            loss_error -= network.compute_loss(trace);
            let gradients = network.compute_gradients(trace);
            let expected = gradients.parameters.iter().chain(&gradients.embeddings);
            for (error, gradient) in itertools::zip_eq(&mut errors, expected) {
                error.add_scaled(gradient, -1.0);
            }
        }
        assert!(loss_error.abs() < 1e-4, "{loss_error}");
        for error in errors {
            assert!(error.dot(&error) < 1e-7, "{error:?}");
        }
    }
}

#[test]
fn pretraining_lowers_the_loss() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(6);
    let trace = generate_trace(&mut random);
    let mut pretrainer = Pretrainer::new(generate_weights(&mut random)).unwrap();
    let initial_loss = pretrainer.train_batch(&[&trace], 1e-3).unwrap();
    let weights = pretrainer.export_weights().unwrap();
    let network = SelectionNetwork::from_weights(NetworkKind::Clause, weights);
    assert!(network.compute_loss(&trace) < initial_loss);
}

#[test]
fn fine_tuning_lowers_the_loss_and_leaves_clones_unchanged() {
    let trace = generate_trace(&mut Xoshiro256PlusPlus::seed_from_u64(3));
    let original = SelectionNetwork::new(NetworkKind::Clause);
    let original_loss = original.compute_loss(&trace);
    let mut network = original.clone();
    network.learn(&trace);
    assert!(network.compute_loss(&trace) < original_loss);
    assert_eq!(original.compute_loss(&trace), original_loss);
}

#[test]
fn decoding_rejects_a_trace_with_a_dangling_reference() {
    let trace = generate_trace(&mut Xoshiro256PlusPlus::seed_from_u64(4));
    assert_eq!(
        SelectionTrace::decode(&trace.encode()).as_ref(),
        Some(&trace)
    );
    for operation in [
        Operation::AddFeature(FEATURE_COUNT as u16),
        Operation::AddNode(NodeId(0)),
        Operation::TransformPool(MATRIX_COUNT as u8),
        Operation::AddKey,
        Operation::Score,
    ] {
        let mut invalid = trace.clone();
        invalid.graph.operations.insert(0, operation);
        assert_eq!(
            SelectionTrace::decode(&invalid.encode()),
            None,
            "{operation:?}"
        );
    }
}
