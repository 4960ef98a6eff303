//! The builder of graphs. An engine names its features and its matrices by two enums.

use super::graph::{EmbeddingKey, Graph, NodeId, Operation};

/// The number of values that a feature distinguishes.
const FEATURE_VALUE_COUNT: u32 = 32;
/// The number of values of a feature that is paired with a flag.
const FLAGGED_VALUE_COUNT: u32 = FEATURE_VALUE_COUNT / 2;

/// Appends operations to a graph. Each method but `pool_nodes` corresponds to an [`Operation`].
#[derive(Default)]
pub struct GraphBuilder {
    /// The operations that have not been evaluated.
    pub graph: Graph,
    node_count: u32,
}

impl GraphBuilder {
    #[inline]
    pub fn add_feature(&mut self, feature: impl Into<u8>, value: u32) {
        let index =
            u32::from(feature.into()) * FEATURE_VALUE_COUNT + value.min(FEATURE_VALUE_COUNT - 1);
        self.push(Operation::AddFeature(index as u16));
    }

    #[inline]
    pub fn add_flagged_feature(&mut self, feature: impl Into<u8>, value: u32, flag: bool) {
        let offset = FLAGGED_VALUE_COUNT * u32::from(flag);
        self.add_feature(feature, offset + value.min(FLAGGED_VALUE_COUNT - 1));
    }

    pub fn add_key(&mut self, key: EmbeddingKey) {
        self.graph.keys.push(key);
        self.push(Operation::AddKey);
    }

    #[inline]
    pub fn add_node(&mut self, node: NodeId) {
        self.push(Operation::AddNode(node));
    }

    #[inline]
    pub fn transform_node(&mut self, transform: impl Into<u8>, node: NodeId) {
        self.push(Operation::TransformNode(transform.into(), node));
    }

    #[inline]
    pub fn move_to_pool(&mut self) {
        self.push(Operation::Pool);
    }

    #[inline]
    pub fn transform_pool(&mut self, transform: impl Into<u8>) {
        self.push(Operation::TransformPool(transform.into()));
    }

    /// Adds the product of the normalized sum of `nodes` and a matrix. The accumulator must be empty.
    #[inline]
    pub fn pool_nodes(
        &mut self,
        transform: impl Into<u8>,
        nodes: impl IntoIterator<Item = NodeId>,
    ) {
        for node in nodes {
            self.add_node(node);
            self.move_to_pool();
        }
        self.transform_pool(transform);
    }

    #[inline]
    pub fn store_node(&mut self) -> NodeId {
        self.push(Operation::Store);
        self.node_count += 1;
        NodeId(self.node_count - 1)
    }

    pub fn output_score(&mut self) {
        self.push(Operation::Score);
    }

    #[inline]
    fn push(&mut self, operation: Operation) {
        self.graph.operations.push(operation);
    }
}
