//! The neural networks that select the next step of a search, after Suda, "Efficient Neural
//! Clause-Selection Reinforcement" (2025).
//!
//! An engine describes its candidates as a [`Graph`], so this module knows nothing about terms. A
//! network starts from built-in weights, and takes one step on each trace that it learns.

mod builder;
mod evaluator;
mod graph;
mod kind;
mod layers;
mod optimizer;
mod pretraining;
#[cfg(test)]
mod tests;
mod vector;
mod weights;

pub use builder::GraphBuilder;
pub use evaluator::GraphEvaluator;
pub use graph::{EmbeddingKey, Graph, NodeId};
pub use kind::NetworkKind;
pub use pretraining::Pretrainer;
pub use weights::SelectionWeights;

use super::paged_map::PagedMap;
use super::selection_trace::SelectionTrace;
use super::snapshot::{SnapshotCodec, SnapshotReader, SnapshotWriter};
use crate::logic::ContentHash;
use graph::{Activations, Gradients};
use optimizer::{Embedding, SharedParameters};
use std::collections::BTreeMap;
use std::io;
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use vector::Vector;

/// The learning rates of fine-tuning.
const SHARED_RATE: f32 = 1e-4;
const EMBEDDING_RATE: f32 = 0.05;

/// A clone shares its parameters until it learns.
#[derive(Clone, Debug, PartialEq)]
pub struct SelectionNetwork {
    kind: NetworkKind,
    /// The weights that replace the built-in ones. A snapshot does not have them.
    initial_weights: Option<Arc<SelectionWeights>>,
    /// The shared parameters, once they have changed.
    shared: Option<Arc<SharedParameters>>,
    /// The embeddings that have changed, by the hashes of their keys.
    embeddings: PagedMap<Option<Embedding>>,
}

impl SelectionNetwork {
    /// Returns the network of `kind` with its built-in weights.
    pub fn new(kind: NetworkKind) -> Self {
        Self {
            kind,
            initial_weights: None,
            shared: None,
            embeddings: PagedMap::default(),
        }
    }

    pub fn from_weights(kind: NetworkKind, weights: SelectionWeights) -> Self {
        Self {
            initial_weights: Some(Arc::new(weights)),
            ..Self::new(kind)
        }
    }

    /// Evaluates `graph`, which continues the graphs whose results are in `activations`.
    fn evaluate(&self, graph: &Graph, activations: &mut Activations) {
        let embeddings = self.look_up_embeddings(graph);
        graph.run_forward::<false>(self.get_parameters(), &embeddings, activations);
    }

    /// Takes one step on the `trace` of one proof.
    pub fn learn(&mut self, trace: &SelectionTrace) {
        let gradients = self.compute_gradients(trace);
        let mut embedding_gradients: BTreeMap<ContentHash, Vector> = BTreeMap::new();
        for (&key, gradient) in trace.graph.keys.iter().zip(&gradients.embeddings) {
            let sum = embedding_gradients.entry(key.hash()).or_default();
            sum.add(gradient);
        }
        for (hash, gradient) in embedding_gradients {
            let mut embedding = self.find_embedding(hash);
            embedding.apply_gradient(&gradient, EMBEDDING_RATE);
            *self.embeddings.delta_mut(hash) = Some(embedding);
        }
        let mut shared = match self.shared.take() {
            Some(shared) => shared,
            None => Arc::new(SharedParameters::new(self.get_parameters().to_vec())),
        };
        Arc::make_mut(&mut shared).apply_gradients(&gradients.parameters, SHARED_RATE);
        self.shared = Some(shared);
    }

    pub fn compute_loss(&self, trace: &SelectionTrace) -> f32 {
        let mut activations = Activations::default();
        self.evaluate(&trace.graph, &mut activations);
        trace.compute_loss(&activations.scores).value
    }

    fn compute_gradients(&self, trace: &SelectionTrace) -> Gradients {
        let graph = &trace.graph;
        let parameters = self.get_parameters();
        let mut activations = Activations::default();
        graph.run_forward::<true>(
            parameters,
            &self.look_up_embeddings(graph),
            &mut activations,
        );
        let loss = trace.compute_loss(&activations.scores);
        graph.run_backward(parameters, &activations, &loss.score_gradients)
    }

    fn get_initial_weights(&self) -> &SelectionWeights {
        match &self.initial_weights {
            Some(weights) => weights,
            None => self.kind.get_built_in_weights(),
        }
    }

    fn get_parameters(&self) -> &[Vector] {
        match &self.shared {
            Some(shared) => &shared.values,
            None => &self.get_initial_weights().parameters,
        }
    }

    fn find_embedding(&self, hash: ContentHash) -> Embedding {
        let changed = self.embeddings.get(hash);
        changed.unwrap_or_else(|| Embedding::new(self.get_initial_weights().find_embedding(hash)))
    }

    fn look_up_embeddings(&self, graph: &Graph) -> Vec<Vector> {
        let keys = graph.keys.iter();
        keys.map(|key| self.find_embedding(key.hash()).to_vector())
            .collect()
    }
}

/// One network of each kind. The default has the built-in weights.
#[derive(Clone, Debug, PartialEq)]
pub struct SelectionNetworks([SelectionNetwork; NetworkKind::ALL.len()]);

impl Default for SelectionNetworks {
    fn default() -> Self {
        Self(NetworkKind::ALL.map(SelectionNetwork::new))
    }
}

impl Index<NetworkKind> for SelectionNetworks {
    type Output = SelectionNetwork;

    fn index(&self, kind: NetworkKind) -> &SelectionNetwork {
        &self.0[kind as usize]
    }
}

impl IndexMut<NetworkKind> for SelectionNetworks {
    fn index_mut(&mut self, kind: NetworkKind) -> &mut SelectionNetwork {
        &mut self.0[kind as usize]
    }
}

impl SnapshotCodec for SelectionNetworks {
    fn write(&self, writer: &mut SnapshotWriter) -> io::Result<()> {
        for network in &self.0 {
            debug_assert!(network.initial_weights.is_none());
            writer.write_value(&network.shared)?;
            network.embeddings.write(writer)?;
        }
        Ok(())
    }

    fn read(reader: &mut SnapshotReader) -> Option<Self> {
        let mut networks = Self::default();
        for network in &mut networks.0 {
            network.shared = reader.read_value()?;
            network.embeddings = PagedMap::read(reader)?;
        }
        Some(networks)
    }
}
