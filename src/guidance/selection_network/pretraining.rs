//! Trains the built-in weights of a selection network with Candle, by automatic differentiation.
//!
//! Fine-tuning does not use Candle, since its operations start threads that `--cores` cannot limit,
//! and the state of its optimizers cannot be saved.

use super::graph::{EmbeddingKey, FEATURE_COUNT, MATRIX_COUNT};
use super::layers::{Layer, LayeredGraph};
use super::vector::{LEAK, MAX_ACTIVATION, Vector, WIDTH};
use super::weights::SelectionWeights;
use crate::guidance::SelectionTrace;
use candle_core::{DType, Device, Result, Tensor, Var};
use candle_nn::{AdamW, Optimizer, ParamsAdamW};
use itertools::Itertools;

const VARIANCE_DECAY: f64 = 0.995;
const EPSILON: f64 = 1e-6;
const WEIGHT_DECAY: f64 = 0.05;

pub struct Pretrainer {
    /// The starting weights. Only the keys that they have get an embedding.
    initial_weights: SelectionWeights,
    /// The embeddings of the features, followed by those of the keys.
    pub(super) embeddings: Var,
    /// The rows of all matrices, followed by the output weights.
    pub(super) transforms: Var,
    optimizer: AdamW,
}

impl Pretrainer {
    pub fn new(weights: SelectionWeights) -> Result<Self> {
        let (features, transforms) = weights.parameters.split_at(FEATURE_COUNT);
        let embeddings = create_variable(&[features, &weights.embeddings].concat())?;
        let transforms = create_variable(transforms)?;
        let parameters = ParamsAdamW {
            beta2: VARIANCE_DECAY,
            eps: EPSILON,
            weight_decay: WEIGHT_DECAY,
            ..ParamsAdamW::default()
        };
        Ok(Self {
            optimizer: AdamW::from_slice(&[&embeddings, &transforms], parameters)?,
            initial_weights: weights,
            embeddings,
            transforms,
        })
    }

    pub fn export_weights(&self) -> Result<SelectionWeights> {
        let mut parameters = convert_to_vectors(&self.embeddings)?;
        let embeddings = parameters.split_off(FEATURE_COUNT);
        parameters.extend(convert_to_vectors(&self.transforms)?);
        Ok(SelectionWeights {
            parameters,
            key_hashes: self.initial_weights.key_hashes.clone(),
            embeddings,
        })
    }

    /// Takes one step on `traces`, and returns the sum of their losses before it.
    pub fn train_batch(&mut self, traces: &[&SelectionTrace], learning_rate: f64) -> Result<f32> {
        let (loss, surrogate) = self.compute_loss(traces)?;
        self.optimizer.set_learning_rate(learning_rate);
        self.optimizer.backward_step(&surrogate)?;
        Ok(loss)
    }

    /// Returns the sum of the losses of `traces`, and a tensor that has the same gradient.
    pub(super) fn compute_loss(&self, traces: &[&SelectionTrace]) -> Result<(f32, Tensor)> {
        let graphs = traces.iter().map(|trace| &trace.graph);
        let graph = LayeredGraph::new(graphs, |key| self.find_key_index(key));
        let scores = self.compute_scores(&graph)?;
        let score_values = scores.to_vec1::<f32>()?;
        let mut total_loss = 0.0;
        let mut score_gradients = Vec::new();
        for trace in traces {
            let trace_scores = &score_values[score_gradients.len()..][..trace.candidates.len()];
            let loss = trace.compute_loss(trace_scores);
            total_loss += loss.value;
            score_gradients.extend(loss.score_gradients);
        }
        let surrogate = scores.mul(&Tensor::new(score_gradients, &Device::Cpu)?)?;
        Ok((total_loss, surrogate.sum_all()?))
    }

    fn find_key_index(&self, key: EmbeddingKey) -> Option<u32> {
        let index = self.initial_weights.find_key_index(key.hash())?;
        Some((FEATURE_COUNT + index) as u32)
    }

    fn compute_scores(&self, graph: &LayeredGraph) -> Result<Tensor> {
        let matrix_row_count = MATRIX_COUNT * WIDTH;
        let learned_matrices = self.transforms.narrow(0, 0, matrix_row_count)?;
        let identity = Tensor::eye(WIDTH, DType::F32, &Device::Cpu)?;
        let matrices =
            Tensor::cat(&[learned_matrices, identity], 0)?.reshape(((), WIDTH, WIDTH))?;
        let output_weights = self.transforms.narrow(0, matrix_row_count, 1)?;

        let unit_count = graph.layers.iter().map(|layer| layer.unit_count).sum();
        let embeddings = select_rows(&self.embeddings, &graph.embedding_indices)?;
        let embedding_sums = sum_into_rows(&embeddings, &graph.embedding_rows, unit_count)?;
        let mut outputs = activate(&embedding_sums.narrow(0, 0, graph.layers[0].unit_count)?)?;
        for layer in &graph.layers[1..] {
            let biases = embedding_sums.narrow(0, outputs.dim(0)?, layer.unit_count)?;
            let sums = transform_inputs(layer, &outputs, &matrices)?.add(&biases)?;
            outputs = Tensor::cat(&[outputs, activate(&sums)?], 0)?;
        }
        let score_inputs = select_rows(&outputs, &graph.score_rows)?;
        score_inputs.matmul(&output_weights.t()?)?.squeeze(1)
    }
}

/// Returns the sum of the transformed inputs of each unit of `layer`. The inputs that share a matrix
/// are summed first, so that the layer needs one matrix product.
fn transform_inputs(layer: &Layer, outputs: &Tensor, matrices: &Tensor) -> Result<Tensor> {
    let matrix_indices = layer.edges.iter().map(|edge| edge.matrix_index);
    let used_matrices: Vec<u32> = matrix_indices.sorted_unstable().dedup().collect();
    let mut source_rows = Vec::new();
    let mut scales = Vec::new();
    let mut sum_rows = Vec::new();
    for edge in &layer.edges {
        let offset = used_matrices.partition_point(|&index| index < edge.matrix_index);
        source_rows.push(edge.source_row);
        scales.extend([edge.scale; WIDTH]);
        sum_rows.push((edge.target_index as usize * used_matrices.len() + offset) as u32);
    }
    let scales = Tensor::from_vec(scales, ((), WIDTH), &Device::Cpu)?;
    let inputs = select_rows(outputs, &source_rows)?.mul(&scales)?;
    let sums = sum_into_rows(&inputs, &sum_rows, layer.unit_count * used_matrices.len())?;
    let stacked_matrices = select_rows(matrices, &used_matrices)?.reshape(((), WIDTH))?;
    sums.reshape((layer.unit_count, ()))?
        .matmul(&stacked_matrices)
}

/// Applies the function of [`Vector::activate`].
fn activate(sums: &Tensor) -> Result<Tensor> {
    let excess = sums.affine(1.0, f64::from(-MAX_ACTIVATION))?.relu()?;
    let positive_part = sums.relu()?.affine(f64::from(1.0 - LEAK), 0.0)?;
    sums.affine(LEAK.into(), 0.0)?
        .add(&positive_part)?
        .sub(&excess)
}

fn select_rows(tensor: &Tensor, rows: &[u32]) -> Result<Tensor> {
    tensor.index_select(&Tensor::new(rows, &Device::Cpu)?, 0)
}

/// Returns `row_count` rows, to which the rows of `tensor` are added at `target_rows`.
fn sum_into_rows(tensor: &Tensor, target_rows: &[u32], row_count: usize) -> Result<Tensor> {
    let zeros = Tensor::zeros((row_count, WIDTH), DType::F32, &Device::Cpu)?;
    zeros.index_add(&Tensor::new(target_rows, &Device::Cpu)?, tensor, 0)
}

fn create_variable(vectors: &[Vector]) -> Result<Var> {
    let values: &[f32] = bytemuck::cast_slice(vectors);
    Var::from_slice(values, (vectors.len(), WIDTH), &Device::Cpu)
}

pub(super) fn convert_to_vectors(tensor: &Tensor) -> Result<Vec<Vector>> {
    let values = tensor.flatten_all()?.to_vec1::<f32>()?;
    Ok(values.as_chunks().0.iter().copied().map(Vector).collect())
}
