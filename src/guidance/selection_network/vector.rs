//! The vectors of a selection network, as arrays that the compiler vectorizes.
//!
//! No operation fuses a multiplication with an addition or reorders a sum, so every instruction set
//! gives the same bits.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// The dimension of every embedding.
pub const WIDTH: usize = 16;
/// The slope of the activation function below 0.
pub const LEAK: f32 = 0.125;
/// The activation function is constant above this, which bounds the embedding of a deep term.
pub const MAX_ACTIVATION: f32 = 8.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Vector(pub [f32; WIDTH]);

/// A square matrix, with one row for each component of its input.
pub type Matrix = [Vector; WIDTH];

impl Vector {
    pub const ZERO: Self = Self([0.0; WIDTH]);

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        for index in 0..WIDTH {
            self.0[index] += other.0[index];
        }
    }

    #[inline(always)]
    pub fn add_scaled(&mut self, other: &Self, factor: f32) {
        for index in 0..WIDTH {
            self.0[index] += other.0[index] * factor;
        }
    }

    #[inline(always)]
    pub fn scale(mut self, factor: f32) -> Self {
        for value in &mut self.0 {
            *value *= factor;
        }
        self
    }

    #[inline(always)]
    pub fn dot(&self, other: &Self) -> f32 {
        let mut partial_sums = [0.0; 4];
        for index in 0..WIDTH {
            partial_sums[index % 4] += self.0[index] * other.0[index];
        }
        partial_sums.iter().sum()
    }

    /// Adds the product of `input` and `matrix`. Two partial sums halve the dependency chain.
    #[inline(always)]
    pub fn add_product(&mut self, input: &Self, matrix: &Matrix) {
        let mut odd_sum = Self::ZERO;
        for index in (0..WIDTH).step_by(2) {
            self.add_scaled(&matrix[index], input.0[index]);
            odd_sum.add_scaled(&matrix[index + 1], input.0[index + 1]);
        }
        self.add(&odd_sum);
    }

    /// Applies a leaky ReLU that is clipped above.
    #[inline(always)]
    pub fn activate(mut self) -> Self {
        for value in &mut self.0 {
            let rectified = if *value > 0.0 { *value } else { *value * LEAK };
            *value = if rectified < MAX_ACTIVATION {
                rectified
            } else {
                MAX_ACTIVATION
            };
        }
        self
    }

    /// Multiplies this gradient by the derivative of the activation function that gave `output`.
    #[inline(always)]
    pub fn backpropagate_activation(mut self, output: &Self) -> Self {
        for index in 0..WIDTH {
            let value = output.0[index];
            let slope = if value > 0.0 { 1.0 } else { LEAK };
            self.0[index] *= if value < MAX_ACTIVATION { slope } else { 0.0 };
        }
        self
    }
}

pub fn transpose(matrix: &Matrix) -> Matrix {
    std::array::from_fn(|column| Vector(std::array::from_fn(|row| matrix[row].0[column])))
}
