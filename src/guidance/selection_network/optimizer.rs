//! The optimizers of a selection network: Adam for the shared parameters, and AdaGrad for the
//! embeddings of keys, which are updated too rarely for momentum.

use super::vector::{Vector, WIDTH};
use crate::guidance::adam::Adam;
use crate::guidance::monoid::Monoid;
use serde::{Deserialize, Serialize};

/// AdaGrad's initial sum of squared gradient norms.
const INITIAL_ACCUMULATOR: f32 = 0.01;

/// The shared parameters, with the state of their optimizer.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct SharedParameters {
    pub values: Vec<Vector>,
    adam: Adam,
}

impl SharedParameters {
    pub fn new(values: Vec<Vector>) -> Self {
        Self {
            adam: Adam::new(values.len() * WIDTH),
            values,
        }
    }

    pub fn apply_gradients(&mut self, gradients: &[Vector], learning_rate: f32) {
        let values = bytemuck::cast_slice_mut(&mut self.values);
        self.adam
            .apply_gradient(values, bytemuck::cast_slice(gradients), learning_rate);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct Embedding {
    /// The components, without the alignment of a `Vector`.
    values: [f32; WIDTH],
    accumulator: f32,
}

impl Embedding {
    pub fn new(vector: Vector) -> Self {
        Self {
            values: vector.0,
            accumulator: INITIAL_ACCUMULATOR,
        }
    }

    pub fn to_vector(self) -> Vector {
        Vector(self.values)
    }

    pub fn apply_gradient(&mut self, gradient: &Vector, learning_rate: f32) {
        self.accumulator += gradient.dot(gradient);
        let mut vector = self.to_vector();
        vector.add_scaled(gradient, -learning_rate / self.accumulator.sqrt());
        self.values = vector.0;
    }
}

/// The later value replaces the earlier one.
impl Monoid for Option<Embedding> {
    fn merge(&mut self, later: &Self) {
        *self = later.or(*self);
    }

    fn item_count(&self) -> usize {
        size_of::<Embedding>() / size_of::<u64>()
    }
}
