//! Graphs as layers of units, so that one tensor operation evaluates a whole layer.
//!
//! A unit is one activation of the accumulator. Its layer follows the layers of all its inputs.

use super::graph::{EmbeddingKey, Graph, MATRIX_COUNT, Operation};
use std::mem::take;

/// The matrix index of an input that is added unchanged.
pub const IDENTITY_MATRIX: u32 = MATRIX_COUNT as u32;

/// The units of several graphs. A *row* is the index of a unit in the order of the layers.
#[derive(Default)]
pub struct LayeredGraph {
    pub layers: Vec<Layer>,
    /// The embedding indices of all units, with the row that each is added to.
    pub embedding_indices: Vec<u32>,
    pub embedding_rows: Vec<u32>,
    /// The row of each score, in the order of the graphs.
    pub score_rows: Vec<u32>,
}

#[derive(Default)]
pub struct Layer {
    pub unit_count: usize,
    pub edges: Vec<Edge>,
}

/// An input of a unit: the output of an earlier unit, times `scale` and a matrix.
#[derive(Clone, Copy)]
pub struct Edge {
    pub source_row: u32,
    /// The index of the unit within its layer.
    pub target_index: u32,
    pub matrix_index: u32,
    pub scale: f32,
}

#[derive(Default)]
struct Unit {
    layer_index: usize,
    embedding_indices: Vec<u32>,
    inputs: Vec<UnitInput>,
}

struct UnitInput {
    unit_index: usize,
    matrix_index: u32,
    scale: f32,
}

impl LayeredGraph {
    /// The embedding index of a feature is its number. That of a key comes from `find_key_index`,
    /// and a key without one is omitted.
    pub fn new<'a>(
        graphs: impl IntoIterator<Item = &'a Graph>,
        find_key_index: impl Fn(EmbeddingKey) -> Option<u32>,
    ) -> Self {
        let mut units = Vec::new();
        let mut score_units = Vec::new();
        for graph in graphs {
            score_units.extend(append_units(graph, &find_key_index, &mut units));
        }
        let mut order: Vec<usize> = (0..units.len()).collect();
        order.sort_by_key(|&unit_index| units[unit_index].layer_index);

        let mut result = Self::default();
        let mut rows = vec![0; units.len()];
        for (row, unit_index) in (0..).zip(order) {
            let unit = &units[unit_index];
            rows[unit_index] = row;
            result.embedding_indices.extend(&unit.embedding_indices);
            result
                .embedding_rows
                .resize(result.embedding_indices.len(), row);
            result
                .layers
                .resize_with(unit.layer_index + 1, Layer::default);
            let layer = &mut result.layers[unit.layer_index];
            for input in &unit.inputs {
                layer.edges.push(Edge {
                    source_row: rows[input.unit_index],
                    target_index: layer.unit_count as u32,
                    matrix_index: input.matrix_index,
                    scale: input.scale,
                });
            }
            layer.unit_count += 1;
        }
        result.score_rows = score_units.iter().map(|&index| rows[index]).collect();
        result
    }
}

/// Appends the units of `graph` to `units`, and returns the indices of those that give scores.
fn append_units(
    graph: &Graph,
    find_key_index: impl Fn(EmbeddingKey) -> Option<u32>,
    units: &mut Vec<Unit>,
) -> Vec<usize> {
    let mut keys = graph.keys.iter();
    let mut node_units = Vec::new();
    let mut pooled_units = Vec::new();
    let mut score_units = Vec::new();
    let mut current = Unit::default();
    for &operation in &graph.operations {
        match operation {
            Operation::AddFeature(feature) => current.embedding_indices.push(feature.into()),
            Operation::AddKey => {
                if let Some(index) = keys.next().and_then(|&key| find_key_index(key)) {
                    current.embedding_indices.push(index);
                }
            }
            Operation::AddNode(node) => {
                current.add_input(node_units[node.0 as usize], IDENTITY_MATRIX, 1.0);
            }
            Operation::TransformNode(matrix, node) => {
                current.add_input(node_units[node.0 as usize], matrix.into(), 1.0);
            }
            Operation::TransformPool(matrix) => {
                let scale = (pooled_units.len() as f32).sqrt().recip();
                for unit_index in pooled_units.drain(..) {
                    current.add_input(unit_index, matrix.into(), scale);
                }
            }
            Operation::Pool => pooled_units.push(push_unit(units, take(&mut current))),
            Operation::Store => node_units.push(push_unit(units, take(&mut current))),
            Operation::Score => score_units.push(push_unit(units, take(&mut current))),
        }
    }
    score_units
}

/// Assigns `unit` its layer, appends it to `units`, and returns its index.
fn push_unit(units: &mut Vec<Unit>, mut unit: Unit) -> usize {
    let inputs = unit.inputs.iter();
    let layer_indices = inputs.map(|input| units[input.unit_index].layer_index + 1);
    unit.layer_index = layer_indices.max().unwrap_or(0);
    units.push(unit);
    units.len() - 1
}

impl Unit {
    fn add_input(&mut self, unit_index: usize, matrix_index: u32, scale: f32) {
        self.inputs.push(UnitInput {
            unit_index,
            matrix_index,
            scale,
        });
    }
}
