//! The trained weights of a selection network, and their file format.

use super::graph::{FEATURE_COUNT, PARAMETER_COUNT};
use super::vector::{Vector, WIDTH};
use crate::logic::ContentHash;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

/// The bound of the initial values of a feature embedding.
const INITIAL_FEATURE_BOUND: f32 = 0.1;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SelectionWeights {
    pub(super) parameters: Vec<Vector>,
    /// The hashes of the anonymous keys that have an embedding, in ascending order.
    pub(super) key_hashes: Vec<ContentHash>,
    pub(super) embeddings: Vec<Vector>,
}

impl SelectionWeights {
    /// Returns untrained weights, whose matrices preserve the norm of their inputs. Each of
    /// `key_hashes` gets the embedding zero.
    pub fn initialize(mut key_hashes: Vec<ContentHash>, random: &mut impl Rng) -> Self {
        key_hashes.sort_unstable();
        let matrix_bound = (3.0 / WIDTH as f32).sqrt();
        let mut parameters = Vec::with_capacity(PARAMETER_COUNT);
        for index in 0..PARAMETER_COUNT {
            let bound = if index < FEATURE_COUNT {
                INITIAL_FEATURE_BOUND
            } else {
                matrix_bound
            };
            let values = std::array::from_fn(|_| random.random_range(-bound..bound));
            parameters.push(Vector(values));
        }
        Self {
            parameters,
            embeddings: vec![Vector::ZERO; key_hashes.len()],
            key_hashes,
        }
    }

    /// Decodes the format of the `.bin` files in `training/`, which is the fields in Postcard.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let weights: Self = postcard::from_bytes_exact(bytes).ok()?;
        let is_valid = weights.parameters.len() == PARAMETER_COUNT
            && weights.key_hashes.len() == weights.embeddings.len();
        is_valid.then_some(weights)
    }

    pub fn encode(&self) -> Vec<u8> {
        postcard::to_vec(self).expect("weights are serializable")
    }

    /// Returns the embedding of the key with `hash`, which is zero unless it has been trained.
    pub(super) fn find_embedding(&self, hash: ContentHash) -> Vector {
        match self.find_key_index(hash) {
            Some(index) => self.embeddings[index],
            None => Vector::ZERO,
        }
    }

    pub(super) fn find_key_index(&self, hash: ContentHash) -> Option<usize> {
        self.key_hashes.binary_search(&hash).ok()
    }
}
