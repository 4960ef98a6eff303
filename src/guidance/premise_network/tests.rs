use super::*;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

/// Returns examples that are positive if their first two inputs have the same sign.
fn generate_examples(random: &mut Xoshiro256PlusPlus, count: usize) -> Vec<NetworkExample> {
    let mut examples = Vec::new();
    for _ in 0..count {
        let mut input = [0.0; NETWORK_INPUT_COUNT];
        input[..4].fill_with(|| random.random_range(-1.0..1.0));
        let is_used = input[0] * input[1] > 0.0;
        examples.push(NetworkExample::new(
            &input,
            is_used,
            random.random_range(1..4),
        ));
    }
    examples
}

#[test]
fn gradient_matches_finite_differences() {
    const STEP: f32 = 1e-3;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let examples = generate_examples(&mut random, 4);
    let batch: Vec<&NetworkExample> = examples.iter().collect();
    let weights = NetworkWeights::initialize(&batch, &mut random);
    let (_, gradient) = weights.compute_gradient(&batch);
    let compute_shifted_loss = |index: usize, shift: f32| {
        let mut shifted = weights.clone();
        shifted.parameters[index] += shift;
        shifted.compute_gradient(&batch).0
    };
    let mut total_error = 0.0;
    let mut total_magnitude = 0.0;
    for index in (0..gradient.len()).step_by(7) {
        let difference = compute_shifted_loss(index, STEP) - compute_shifted_loss(index, -STEP);
        total_error += (difference / (2.0 * STEP) - gradient[index]).abs();
        total_magnitude += gradient[index].abs();
    }
    assert!(
        total_error < 0.02 * total_magnitude,
        "the error is {total_error}, and the magnitude is {total_magnitude}"
    );
}

#[test]
fn training_learns_a_nonlinear_function() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let examples = generate_examples(&mut random, 200);
    let batch: Vec<&NetworkExample> = examples.iter().collect();
    let mut trainer = NetworkTrainer::new(NetworkWeights::initialize(&batch, &mut random));
    for _ in 0..150 {
        trainer.train_batch(&batch, 1e-2);
    }
    let network = PremiseNetwork::from_weights(trainer.weights().clone());
    let mut correct_count = 0;
    for example in generate_examples(&mut random, 100) {
        let log_odds = network.predict_log_odds(&[example.to_input()])[0];
        correct_count += usize::from((log_odds > 0.0) == example.is_used);
    }
    assert!(correct_count >= 85, "{correct_count} of 100 are correct");
}

#[test]
fn logarithm_is_within_its_stated_error() {
    for step in 0..3000 {
        let value = 1.01_f32.powi(step) - 1.0;
        let error = approximate_log1p(value) - value.ln_1p();
        assert!(error.abs() < 0.01, "the error at {value} is {error}");
    }
}

#[test]
fn built_in_weights_round_trip() {
    assert_eq!(BUILT_IN_WEIGHTS.to_string(), PremiseNetwork::BUILT_IN_TEXT);
}

#[test]
fn weights_of_another_length_are_rejected() {
    let message = "1\n2\n".parse::<NetworkWeights>().unwrap_err();
    assert!(message.contains("has 2 numbers"), "{message}");
}
