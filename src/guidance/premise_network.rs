//! The neural network that predicts whether a proof uses a candidate premise.
//!
//! It is a multilayer perceptron with two hidden ReLU layers over standardized inputs, trained on the
//! weighted logistic loss by Adam. It starts from built-in weights, and takes
//! one step for each learned proof.

#[cfg(test)]
mod tests;

use super::adam::Adam;
use super::boosted_trees::sigmoid;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

pub const NETWORK_INPUT_COUNT: usize = 107;
/// The number of inputs and outputs of each layer.
const LAYER_SHAPES: [(usize, usize); 3] = [(NETWORK_INPUT_COUNT, 64), (64, 32), (32, 1)];
/// The learning rate for a store's own proofs.
const FINE_TUNING_RATE: f32 = 2e-4;
/// An input of a training example is stored as an integer multiple of the inverse of this.
const QUANTIZATION_SCALE: f32 = 1024.0;
/// An input whose standard deviation is smaller is scaled as if it were this.
const MIN_DEVIATION: f32 = 0.05;

static BUILT_IN_WEIGHTS: LazyLock<NetworkWeights> = LazyLock::new(|| {
    PremiseNetwork::BUILT_IN_TEXT
        .parse()
        .expect("training/premise_network.txt is valid")
});

pub type NetworkInput = [f32; NETWORK_INPUT_COUNT];

/// A training row: a candidate in one round of the ranking for a goal that was then proved.
#[derive(Clone, Debug, PartialEq)]
pub struct NetworkExample {
    pub quantized_input: [i16; NETWORK_INPUT_COUNT],
    pub is_used: bool,
    /// The number of candidates that this one represents.
    pub weight: i16,
}

impl NetworkExample {
    pub fn new(input: &NetworkInput, is_used: bool, weight: i16) -> Self {
        let quantized_input = input.map(|value| (value * QUANTIZATION_SCALE).round() as i16);
        Self {
            quantized_input,
            is_used,
            weight,
        }
    }

    pub fn to_input(&self) -> NetworkInput {
        self.quantized_input
            .map(|value| f32::from(value) / QUANTIZATION_SCALE)
    }
}

/// Returns ln(1 + `value`) for a non-negative `value`, within 0.01. It uses only basic operations, so
/// it can be vectorized, and it is the same on every platform.
#[inline]
pub fn approximate_log1p(value: f32) -> f32 {
    const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    const EXPONENT_BIAS: i32 = f32::MAX_EXP - 1;
    /// log2(1 + m) is about m + this · m · (1 − m) for m in [0, 1).
    const CURVATURE: f32 = 0.346;
    let bits = (1.0 + value).to_bits();
    let exponent = (bits >> MANTISSA_BITS) as i32 - EXPONENT_BIAS;
    let mantissa = (bits & ((1 << MANTISSA_BITS) - 1)) as i32 as f32 / (1 << MANTISSA_BITS) as f32;
    let log2 = exponent as f32 + mantissa + CURVATURE * mantissa * (1.0 - mantissa);
    log2 * std::f32::consts::LN_2
}

/// Maps a feature of any magnitude to a network input, by a signed logarithm.
#[inline]
pub fn compress_feature(value: f32) -> f32 {
    approximate_log1p(value.abs()).copysign(value)
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct NetworkWeights {
    input_means: Vec<f32>,
    input_scales: Vec<f32>,
    /// The weight matrix of each layer in row-major order, followed by its biases.
    parameters: Vec<f32>,
}

struct Layer<'a> {
    weights: ArrayView2<'a, f32>,
    biases: ArrayView1<'a, f32>,
}

fn count_parameters() -> usize {
    LAYER_SHAPES
        .iter()
        .map(|(input_count, output_count)| (input_count + 1) * output_count)
        .sum()
}

impl NetworkWeights {
    /// Returns weights with He initialization, whose standardization fits `examples`.
    pub fn initialize(examples: &[&NetworkExample], random: &mut impl Rng) -> Self {
        let inputs: Vec<NetworkInput> = examples.iter().map(|example| example.to_input()).collect();
        let matrix = ndarray::aview2(&inputs);
        let means = matrix
            .mean_axis(Axis(0))
            .unwrap_or_else(|| Array1::zeros(NETWORK_INPUT_COUNT));
        let deviations = matrix.std_axis(Axis(0), 0.0);
        let mut parameters = Vec::with_capacity(count_parameters());
        for (input_count, output_count) in LAYER_SHAPES {
            let bound = (6.0 / input_count as f32).sqrt();
            for _ in 0..input_count * output_count {
                parameters.push(random.random_range(-bound..bound));
            }
            parameters.resize(parameters.len() + output_count, 0.0);
        }
        Self {
            input_means: means.to_vec(),
            input_scales: deviations
                .iter()
                .map(|deviation| deviation.max(MIN_DEVIATION).recip())
                .collect(),
            parameters,
        }
    }

    fn list_layers(&self) -> [Layer<'_>; LAYER_SHAPES.len()] {
        let mut remaining = self.parameters.as_slice();
        LAYER_SHAPES.map(|shape| {
            let (weights, rest) = remaining.split_at(shape.0 * shape.1);
            let (biases, rest) = rest.split_at(shape.1);
            remaining = rest;
            Layer {
                weights: ArrayView2::from_shape(shape, weights).expect("the length fits the shape"),
                biases: ndarray::aview1(biases),
            }
        })
    }

    /// Returns the input of each layer, followed by the log odds. Each has a row for each of `inputs`.
    fn compute_activations(&self, inputs: &[NetworkInput]) -> Vec<Array2<f32>> {
        let mut standardized = &ndarray::aview2(inputs) - &ndarray::aview1(&self.input_means);
        standardized *= &ndarray::aview1(&self.input_scales);
        let mut activations = vec![standardized];
        for (layer_index, layer) in self.list_layers().iter().enumerate() {
            let mut outputs = activations[layer_index].dot(&layer.weights);
            outputs += &layer.biases;
            if layer_index + 1 < LAYER_SHAPES.len() {
                outputs.mapv_inplace(|value| value.max(0.0));
            }
            activations.push(outputs);
        }
        activations
    }

    /// Returns the weighted logistic loss on `examples`, and its gradient by backpropagation.
    fn compute_gradient(&self, examples: &[&NetworkExample]) -> (f32, Vec<f32>) {
        let inputs: Vec<NetworkInput> = examples.iter().map(|example| example.to_input()).collect();
        let mut activations = self.compute_activations(&inputs);
        let mut errors = activations.pop().expect("there is an output layer");
        let mut loss = 0.0;
        for (error, example) in errors.iter_mut().zip(examples) {
            let log_odds = *error;
            let margin = if example.is_used { log_odds } else { -log_odds };
            let weight = f32::from(example.weight);
            loss += weight * ((-margin).max(0.0) + (-margin.abs()).exp().ln_1p());
            *error = weight * (sigmoid(log_odds) - f32::from(example.is_used));
        }
        let mut layer_gradients = Vec::new();
        for (layer_index, layer) in self.list_layers().iter().enumerate().rev() {
            let layer_input = &activations[layer_index];
            layer_gradients.push((layer_input.t().dot(&errors), errors.sum_axis(Axis(0))));
            if layer_index > 0 {
                errors = errors.dot(&layer.weights.t());
                errors.zip_mut_with(layer_input, |error, &value| {
                    *error *= f32::from(value > 0.0)
                });
            }
        }
        let mut gradient = Vec::with_capacity(self.parameters.len());
        for (weight_gradient, bias_gradient) in layer_gradients.iter().rev() {
            gradient.extend(weight_gradient);
            gradient.extend(bias_gradient);
        }
        (loss, gradient)
    }
}

/// The text format has one number on each line: the means, the scales, and then the parameters.
impl fmt::Display for NetworkWeights {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for number in [&self.input_means, &self.input_scales, &self.parameters]
            .into_iter()
            .flatten()
        {
            writeln!(formatter, "{number:.4}")?;
        }
        Ok(())
    }
}

impl FromStr for NetworkWeights {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text
            .lines()
            .map(str::parse)
            .collect::<Result<Vec<f32>, _>>()
            .map_err(|error| error.to_string())?;
        let expected_count = 2 * NETWORK_INPUT_COUNT + count_parameters();
        if numbers.len() != expected_count {
            return Err(format!(
                "the network has {} numbers; expected {expected_count}",
                numbers.len()
            ));
        }
        let (input_means, rest) = numbers.split_at(NETWORK_INPUT_COUNT);
        let (input_scales, parameters) = rest.split_at(NETWORK_INPUT_COUNT);
        Ok(Self {
            input_means: input_means.to_vec(),
            input_scales: input_scales.to_vec(),
            parameters: parameters.to_vec(),
        })
    }
}

/// Weights, with the state of their optimizer.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct NetworkTrainer {
    weights: NetworkWeights,
    adam: Adam,
}

impl NetworkTrainer {
    pub fn new(weights: NetworkWeights) -> Self {
        Self {
            adam: Adam::new(weights.parameters.len()),
            weights,
        }
    }

    pub fn weights(&self) -> &NetworkWeights {
        &self.weights
    }

    /// Takes one Adam step on `examples`, and returns their loss before it.
    pub fn train_batch(&mut self, examples: &[&NetworkExample], learning_rate: f32) -> f32 {
        let (loss, gradient) = self.weights.compute_gradient(examples);
        self.adam
            .apply_gradient(&mut self.weights.parameters, &gradient, learning_rate);
        loss
    }
}

/// The network of a model. A clone shares its weights until it learns.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct PremiseNetwork {
    /// This is `None` for the built-in weights, which a small problem never needs to parse.
    trainer: Option<Arc<NetworkTrainer>>,
}

impl PremiseNetwork {
    pub(crate) const BUILT_IN_TEXT: &str = include_str!("../../training/premise_network.txt");

    pub fn from_weights(weights: NetworkWeights) -> Self {
        Self {
            trainer: Some(Arc::new(NetworkTrainer::new(weights))),
        }
    }

    /// Returns the log odds that a proof uses the candidate with each of `inputs`.
    pub fn predict_log_odds(&self, inputs: &[NetworkInput]) -> Vec<f32> {
        let weights = match &self.trainer {
            Some(trainer) => &trainer.weights,
            None => &*BUILT_IN_WEIGHTS,
        };
        let activations = weights.compute_activations(inputs);
        activations[LAYER_SHAPES.len()].iter().copied().collect()
    }

    /// Fine-tunes the network on the `examples` of one proof.
    pub fn learn(&mut self, examples: &[NetworkExample]) {
        if examples.is_empty() {
            return;
        }
        let trainer = self
            .trainer
            .get_or_insert_with(|| Arc::new(NetworkTrainer::new(BUILT_IN_WEIGHTS.clone())));
        let batch: Vec<&NetworkExample> = examples.iter().collect();
        Arc::make_mut(trainer).train_batch(&batch, FINE_TUNING_RATE);
    }
}
