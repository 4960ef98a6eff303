//! Gradient-boosted decision trees for binary classification.
//!
//! The `forust` crate fits the trees. Each is then padded to a complete binary tree in an array, so
//! that prediction has no branches and can evaluate several rows at a time.

use forust_ml::{GradientBooster, Matrix};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};
use std::str::FromStr;

/// The number of histogram bins for each column during training.
const BIN_COUNT: u16 = 48;
/// The maximum magnitude of a leaf before shrinkage.
const MAX_DELTA_STEP: f32 = 3.0;
/// Leaves are rounded to multiples of the inverse of this, which keeps their text short.
const LEAF_ROUNDING_SCALE: f32 = 1e3;
/// The number of rows that descend a tree together, so that their loads overlap.
const LANE_COUNT: usize = 8;

#[derive(Clone, Copy)]
pub struct BoostingParameters {
    pub tree_count: usize,
    pub learning_rate: f32,
    /// The L2 regularization of the leaves.
    pub l2: f32,
    /// The fraction of the columns that each tree may use.
    pub column_fraction: f64,
}

/// A row's features, its label and its sample weight.
pub type TrainingRow<'a, const WIDTH: usize> = (&'a [f32; WIDTH], bool, f32);

/// An ensemble over rows of `WIDTH` features. `LEAVES`, the leaf count of each tree, is a power of
/// two. An empty ensemble predicts the log odds 0.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct BoostedTrees<const WIDTH: usize, const LEAVES: usize>(Vec<Tree<LEAVES>>);

impl<const WIDTH: usize, const LEAVES: usize> BoostedTrees<WIDTH, LEAVES> {
    /// Fits an ensemble to `rows`. It is empty if they all have the same label or fitting fails.
    pub fn fit(rows: &[TrainingRow<WIDTH>], parameters: BoostingParameters) -> Self {
        if rows.iter().map(|&(_, label, _)| label).all_equal() {
            return Self::default();
        }
        let mut column_major_values = Vec::with_capacity(WIDTH * rows.len());
        for column in 0..WIDTH {
            for (features, ..) in rows {
                column_major_values.push(f64::from(features[column]));
            }
        }
        let matrix = Matrix::new(&column_major_values, rows.len(), WIDTH);
        let labels: Vec<f64> = rows.iter().map(|&(_, label, _)| label.into()).collect();
        let weights: Vec<f64> = rows.iter().map(|&(.., weight)| weight.into()).collect();
        let mut booster = GradientBooster::default()
            .set_iterations(parameters.tree_count)
            .set_max_depth(LEAVES.ilog2() as usize)
            .set_learning_rate(parameters.learning_rate)
            .set_nbins(BIN_COUNT)
            .set_l2(parameters.l2)
            .set_max_delta_step(MAX_DELTA_STEP)
            .set_colsample_bytree(parameters.column_fraction)
            .set_allow_missing_splits(false)
            .set_parallel(false);
        if booster.fit(&matrix, &labels, &weights, None).is_err() {
            return Self::default();
        }

        let mut trees: Vec<Tree<LEAVES>> = booster.trees.iter().map(Tree::from_forust).collect();
        if let Some(first_tree) = trees.first_mut() {
            for leaf in &mut first_tree.leaves {
                *leaf += booster.base_score as f32;
            }
        }
        for leaf in trees.iter_mut().flat_map(|tree| &mut tree.leaves) {
            *leaf = (*leaf * LEAF_ROUNDING_SCALE).round() / LEAF_ROUNDING_SCALE;
        }
        Self(trees)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the probability of the positive class for each of `rows`.
    pub fn predict_probabilities(&self, rows: &[[f32; WIDTH]]) -> Vec<f32> {
        let log_odds = self.predict_log_odds(rows);
        log_odds.into_iter().map(sigmoid).collect()
    }

    /// Returns the log odds of the positive class for each of `rows`.
    pub fn predict_log_odds(&self, rows: &[[f32; WIDTH]]) -> Vec<f32> {
        let mut log_odds = Vec::with_capacity(rows.len());
        for chunk in rows.chunks(LANE_COUNT) {
            // A short chunk is padded with its last row.
            let lanes: [_; LANE_COUNT] =
                std::array::from_fn(|lane| &chunk[lane.min(chunk.len() - 1)]);
            let mut sums = [0.0; LANE_COUNT];
            for tree in &self.0 {
                let mut nodes = [1; LANE_COUNT];
                // Each `% LEAVES` lets the compiler omit a bounds check.
                for _ in 0..LEAVES.ilog2() {
                    for (node, row) in nodes.iter_mut().zip(lanes) {
                        let split = tree.splits[*node % LEAVES];
                        let goes_right = row[usize::from(split.column)] >= split.threshold;
                        *node = 2 * *node + usize::from(goes_right);
                    }
                }
                for (sum, node) in sums.iter_mut().zip(nodes) {
                    *sum += tree.leaves[node % LEAVES];
                }
            }
            log_odds.extend(&sums[..chunk.len()]);
        }
        log_odds
    }
}

/// Returns the probability that has `log_odds`.
pub fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// A row goes to the right child if its value in `column` is at least `threshold`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Split {
    column: u8,
    threshold: f32,
}

/// A complete binary tree. The root is node 1, and the children of node n are 2n and 2n + 1.
#[derive(Clone, Debug, PartialEq)]
struct Tree<const LEAVES: usize> {
    /// The split of each inner node. Index 0 is unused.
    splits: [Split; LEAVES],
    /// The value of each of the nodes from `LEAVES` on.
    leaves: [f32; LEAVES],
}

impl<const LEAVES: usize> Tree<LEAVES> {
    /// Converts `source`. A leaf above the last level is copied to all its descendants.
    fn from_forust(source: &forust_ml::tree::Tree) -> Self {
        let mut splits = [Split::default(); LEAVES];
        // The index in `source.nodes` of each node.
        let mut source_indices = vec![0; 2 * LEAVES];
        for node in 1..LEAVES {
            let source_node = &source.nodes[source_indices[node]];
            if source_node.is_leaf {
                source_indices[2 * node] = source_indices[node];
                source_indices[2 * node + 1] = source_indices[node];
            } else {
                source_indices[2 * node] = source_node.left_child;
                source_indices[2 * node + 1] = source_node.right_child;
                splits[node] = Split {
                    column: source_node.split_feature as u8,
                    threshold: (source_node.split_value as f32).clamp(f32::MIN, f32::MAX),
                };
            }
        }
        let leaves =
            std::array::from_fn(|leaf| source.nodes[source_indices[LEAVES + leaf]].weight_value);
        Self { splits, leaves }
    }

    /// Parses one `line` of the text format, whose columns must be less than `column_count`.
    fn parse(line: &str, column_count: usize) -> Option<Self> {
        let mut numbers = Vec::new();
        for word in line.split_ascii_whitespace() {
            numbers.push(word.parse().ok().filter(|value: &f32| value.is_finite())?);
        }
        let (split_numbers, leaves) = numbers.split_at_checked(2 * (LEAVES - 1))?;
        let mut splits = [Split::default(); LEAVES];
        for (split, &[column, threshold]) in splits[1..].iter_mut().zip(split_numbers.as_chunks().0)
        {
            if column as usize >= column_count {
                return None;
            }
            split.column = column as u8;
            split.threshold = threshold;
        }
        let leaves = leaves.try_into().ok()?;
        Some(Self { splits, leaves })
    }
}

/// The text format has a line for each tree: the column and threshold of each split, and then the
/// leaves.
impl<const WIDTH: usize, const LEAVES: usize> Display for BoostedTrees<WIDTH, LEAVES> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for tree in &self.0 {
            for split in &tree.splits[1..] {
                write!(formatter, "{} {} ", split.column, split.threshold)?;
            }
            writeln!(formatter, "{}", tree.leaves.iter().format(" "))?;
        }
        Ok(())
    }
}

impl<const WIDTH: usize, const LEAVES: usize> FromStr for BoostedTrees<WIDTH, LEAVES> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut trees = Vec::new();
        for (line, line_number) in text.lines().zip(1..) {
            let Some(tree) = Tree::parse(line, WIDTH) else {
                return Err(format!(
                    "line {line_number} is not a tree with {LEAVES} leaves over {WIDTH} columns"
                ));
            };
            trees.push(tree);
        }
        Ok(Self(trees))
    }
}

impl<const WIDTH: usize, const LEAVES: usize> From<BoostedTrees<WIDTH, LEAVES>> for String {
    fn from(trees: BoostedTrees<WIDTH, LEAVES>) -> Self {
        trees.to_string()
    }
}

impl<const WIDTH: usize, const LEAVES: usize> TryFrom<String> for BoostedTrees<WIDTH, LEAVES> {
    type Error = String;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
