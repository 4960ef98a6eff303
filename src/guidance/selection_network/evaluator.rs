//! The evaluation of a graph that grows during a search.

use super::graph::{Activations, Graph};
use super::{NetworkKind, SelectionNetwork};
use crate::guidance::Model;
use crate::limits::COST_PER_TICK;

// The costs are in units of which a tick has `COST_PER_TICK`.
const OPERATION_COST: u64 = 3;
const KEY_COST: u64 = 60;

pub struct GraphEvaluator {
    network: SelectionNetwork,
    activations: Activations,
    cost: u64,
}

impl GraphEvaluator {
    /// Uses the network of `kind` in `model`, or else the built-in one.
    pub fn new(kind: NetworkKind, model: Option<&Model>) -> Self {
        let network = match model {
            Some(model) => model.networks[kind].clone(),
            None => SelectionNetwork::new(kind),
        };
        Self {
            network,
            activations: Activations::default(),
            cost: 0,
        }
    }

    /// Executes and clears `graph`, which continues the earlier graphs. Returns its scores.
    pub fn evaluate(&mut self, graph: &mut Graph) -> &[f32] {
        self.activations.scores.clear();
        self.network.evaluate(graph, &mut self.activations);
        self.cost += OPERATION_COST * graph.operations.len() as u64;
        self.cost += KEY_COST * graph.keys.len() as u64;
        graph.operations.clear();
        graph.keys.clear();
        &self.activations.scores
    }

    /// Returns the cost incurred since the last call.
    pub fn take_cost(&mut self) -> u64 {
        std::mem::take(&mut self.cost)
    }

    /// Returns the whole ticks spent since the last call.
    pub fn take_ticks(&mut self) -> u64 {
        let ticks = self.cost / COST_PER_TICK;
        self.cost %= COST_PER_TICK;
        ticks
    }

    pub fn memory_bytes(&self) -> usize {
        size_of_val(&self.activations.nodes[..])
    }
}
