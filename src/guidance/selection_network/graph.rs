//! The computation graph of a selection network, and its forward and backward passes.
//!
//! A graph is a program for a machine with two vector registers. The *accumulator* sums the inputs
//! of one unit, and the *pool* sums the outputs of several units. A search evaluates the program as
//! it grows. A store keeps programs as training examples, so they are part of the store format.

use super::vector::{Matrix, Vector, WIDTH, transpose};
use crate::logic::ContentHash;
use pulp::{Arch, Simd, WithSimd};
use serde::{Deserialize, Serialize};

/// The number of feature embeddings.
pub const FEATURE_COUNT: usize = 1024;
pub const MATRIX_COUNT: usize = 20;
const OUTPUT_INDEX: usize = FEATURE_COUNT + MATRIX_COUNT * WIDTH;
/// The shared parameters are the feature embeddings, the rows of the matrices and the output weights.
pub const PARAMETER_COUNT: usize = OUTPUT_INDEX + 1;

/// The index of a stored vector among those of its graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct NodeId(pub u32);

/// The identifier of an embedding that is not among the shared parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub enum EmbeddingKey {
    /// A hash that is invariant under renaming of symbols.
    Anonymous(ContentHash),
    /// The hash of a symbol or of a premise.
    Named(ContentHash),
}

impl EmbeddingKey {
    pub fn hash(self) -> ContentHash {
        match self {
            Self::Anonymous(hash) | Self::Named(hash) => hash,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum Operation {
    /// Adds the feature embedding with this index to the accumulator.
    AddFeature(u16),
    /// Adds the embedding of the graph's next key to the accumulator.
    AddKey,
    AddNode(NodeId),
    /// Adds the product of a node and a matrix to the accumulator.
    TransformNode(u8, NodeId),
    /// Activates the accumulator, and moves it into the pool.
    Pool,
    /// Empties the pool, and adds the product of its normalized sum and a matrix to the accumulator.
    TransformPool(u8),
    /// Activates the accumulator, and moves it into a new node.
    Store,
    /// Activates and clears the accumulator, and outputs its product with the output weights.
    Score,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Graph {
    pub operations: Vec<Operation>,
    /// The key of each `AddKey`, in order.
    pub keys: Vec<EmbeddingKey>,
}

/// The results of the forward passes so far.
#[derive(Default)]
pub struct Activations {
    pub nodes: Vec<Vector>,
    pub scores: Vec<f32>,
    /// The vector that each `Pool`, `TransformPool` and `Score` consumed, for the backward pass.
    intermediates: Vec<Vector>,
    pool_scales: Vec<f32>,
}

fn get_matrix(parameters: &[Vector], matrix_index: u8) -> &Matrix {
    &parameters[FEATURE_COUNT..].as_chunks().0[usize::from(matrix_index)]
}

impl Graph {
    /// Returns the number of scores, or `None` if an operation refers to something that is absent.
    pub fn validate(&self) -> Option<usize> {
        let mut node_count = 0;
        let mut key_count = 0;
        let mut score_count = 0;
        for &operation in &self.operations {
            let is_valid = match operation {
                Operation::AddFeature(feature) => usize::from(feature) < FEATURE_COUNT,
                Operation::AddNode(node) => node.0 < node_count,
                Operation::TransformNode(matrix, node) => {
                    usize::from(matrix) < MATRIX_COUNT && node.0 < node_count
                }
                Operation::TransformPool(matrix) => usize::from(matrix) < MATRIX_COUNT,
                Operation::AddKey | Operation::Pool | Operation::Store | Operation::Score => true,
            };
            if !is_valid {
                return None;
            }
            node_count += u32::from(operation == Operation::Store);
            key_count += usize::from(operation == Operation::AddKey);
            score_count += usize::from(operation == Operation::Score);
        }
        (key_count == self.keys.len()).then_some(score_count)
    }

    /// Executes the operations with the best instruction set of the processor, and appends their
    /// results to `activations`. `embeddings` has a vector for each key.
    pub(super) fn run_forward<const IS_TRAINING: bool>(
        &self,
        parameters: &[Vector],
        embeddings: &[Vector],
        activations: &mut Activations,
    ) {
        Arch::new().dispatch(ForwardPass::<IS_TRAINING> {
            graph: self,
            parameters,
            embeddings,
            activations,
        });
    }

    #[inline(always)]
    fn execute<const IS_TRAINING: bool>(
        &self,
        parameters: &[Vector],
        embeddings: &[Vector],
        activations: &mut Activations,
    ) {
        let mut accumulator = Vector::ZERO;
        let mut pool = Vector::ZERO;
        let mut pooled_count = 0_u32;
        let mut key_index = 0;
        for &operation in &self.operations {
            match operation {
                Operation::AddFeature(feature) => {
                    accumulator.add(&parameters[usize::from(feature)]);
                }
                Operation::AddKey => {
                    accumulator.add(&embeddings[key_index]);
                    key_index += 1;
                }
                Operation::AddNode(node) => accumulator.add(&activations.nodes[node.0 as usize]),
                Operation::TransformNode(matrix, node) => {
                    let input = &activations.nodes[node.0 as usize];
                    accumulator.add_product(input, get_matrix(parameters, matrix));
                }
                Operation::Pool => {
                    let output = accumulator.activate();
                    accumulator = Vector::ZERO;
                    pool.add(&output);
                    pooled_count += 1;
                    if IS_TRAINING {
                        activations.intermediates.push(output);
                    }
                }
                Operation::TransformPool(matrix) => {
                    let scale = (pooled_count.max(1) as f32).sqrt().recip();
                    let input = pool.scale(scale);
                    pool = Vector::ZERO;
                    pooled_count = 0;
                    accumulator.add_product(&input, get_matrix(parameters, matrix));
                    if IS_TRAINING {
                        activations.intermediates.push(input);
                        activations.pool_scales.push(scale);
                    }
                }
                Operation::Store => {
                    activations.nodes.push(accumulator.activate());
                    accumulator = Vector::ZERO;
                }
                Operation::Score => {
                    let output = accumulator.activate();
                    accumulator = Vector::ZERO;
                    let score = output.dot(&parameters[OUTPUT_INDEX]);
                    activations.scores.push(score);
                    if IS_TRAINING {
                        activations.intermediates.push(output);
                    }
                }
            }
        }
    }

    /// Returns the gradients of a loss by backpropagation, given its derivative by each score.
    /// `activations` must come from one training pass over this graph.
    pub(super) fn run_backward(
        &self,
        parameters: &[Vector],
        activations: &Activations,
        score_gradients: &[f32],
    ) -> Gradients {
        Arch::new().dispatch(BackwardPass {
            graph: self,
            parameters,
            activations,
            score_gradients,
        })
    }

    #[inline(always)]
    fn backpropagate(
        &self,
        parameters: &[Vector],
        activations: &Activations,
        score_gradients: &[f32],
    ) -> Gradients {
        let transposes: Vec<Matrix> = (0..MATRIX_COUNT as u8)
            .map(|matrix| transpose(get_matrix(parameters, matrix)))
            .collect();
        let mut gradients = Gradients {
            parameters: vec![Vector::ZERO; PARAMETER_COUNT],
            embeddings: Vec::with_capacity(self.keys.len()),
        };
        let mut node_gradients = vec![Vector::ZERO; activations.nodes.len()];
        let mut node_index = activations.nodes.len();
        let mut intermediate_index = activations.intermediates.len();
        let mut pool_index = activations.pool_scales.len();
        let mut score_index = score_gradients.len();
        let mut accumulator = Vector::ZERO;
        let mut pool = Vector::ZERO;
        for &operation in self.operations.iter().rev() {
            match operation {
                Operation::AddFeature(feature) => {
                    gradients.parameters[usize::from(feature)].add(&accumulator);
                }
                Operation::AddKey => gradients.embeddings.push(accumulator),
                Operation::AddNode(node) => node_gradients[node.0 as usize].add(&accumulator),
                Operation::TransformNode(matrix, node) => {
                    let input = &activations.nodes[node.0 as usize];
                    gradients.add_outer_product(matrix, input, &accumulator);
                    node_gradients[node.0 as usize]
                        .add_product(&accumulator, &transposes[usize::from(matrix)]);
                }
                Operation::Pool => {
                    intermediate_index -= 1;
                    let output = &activations.intermediates[intermediate_index];
                    accumulator = pool.backpropagate_activation(output);
                }
                Operation::TransformPool(matrix) => {
                    intermediate_index -= 1;
                    pool_index -= 1;
                    let input = &activations.intermediates[intermediate_index];
                    gradients.add_outer_product(matrix, input, &accumulator);
                    pool = Vector::ZERO;
                    pool.add_product(&accumulator, &transposes[usize::from(matrix)]);
                    pool = pool.scale(activations.pool_scales[pool_index]);
                }
                Operation::Store => {
                    node_index -= 1;
                    let output = &activations.nodes[node_index];
                    accumulator = node_gradients[node_index].backpropagate_activation(output);
                }
                Operation::Score => {
                    intermediate_index -= 1;
                    score_index -= 1;
                    let output = &activations.intermediates[intermediate_index];
                    let derivative = score_gradients[score_index];
                    gradients.parameters[OUTPUT_INDEX].add_scaled(output, derivative);
                    accumulator = parameters[OUTPUT_INDEX]
                        .scale(derivative)
                        .backpropagate_activation(output);
                }
            }
        }
        gradients.embeddings.reverse();
        gradients
    }
}

/// A pass is a struct and not a closure, since only inlined code gets the dispatched instruction set.
struct ForwardPass<'a, const IS_TRAINING: bool> {
    graph: &'a Graph,
    parameters: &'a [Vector],
    embeddings: &'a [Vector],
    activations: &'a mut Activations,
}

impl<const IS_TRAINING: bool> WithSimd for ForwardPass<'_, IS_TRAINING> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        self.graph
            .execute::<IS_TRAINING>(self.parameters, self.embeddings, self.activations);
    }
}

struct BackwardPass<'a> {
    graph: &'a Graph,
    parameters: &'a [Vector],
    activations: &'a Activations,
    score_gradients: &'a [f32],
}

impl WithSimd for BackwardPass<'_> {
    type Output = Gradients;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Gradients {
        self.graph
            .backpropagate(self.parameters, self.activations, self.score_gradients)
    }
}

pub(super) struct Gradients {
    pub parameters: Vec<Vector>,
    /// The gradient for each key of the graph.
    pub embeddings: Vec<Vector>,
}

impl Gradients {
    #[inline(always)]
    fn add_outer_product(&mut self, matrix_index: u8, input: &Vector, output_gradient: &Vector) {
        let matrices = self.parameters[FEATURE_COUNT..].as_chunks_mut::<WIDTH>().0;
        let matrix = &mut matrices[usize::from(matrix_index)];
        for (row, &value) in matrix.iter_mut().zip(&input.0) {
            row.add_scaled(output_gradient, value);
        }
    }
}
