//! The proof forest of a congruence closure, after Nieuwenhuis and Oliveras, "Proof-producing
//! congruence closure" (2005).
//!
//! Each equivalence class is a tree, and each edge is labelled with the reason why its two nodes
//! are equal. An edge is stored at its child node, in a table that the caller owns.

use smallvec::SmallVec;

/// Makes `node` the root of its tree by reversing the path to the old root, and then gives it
/// `edge`, into another tree. `replace_edge` sets a node's edge, returning the old one.
#[inline]
pub fn link_trees<Node: Copy, Reason>(
    mut node: Node,
    mut edge: (Node, Reason),
    mut replace_edge: impl FnMut(Node, (Node, Reason)) -> Option<(Node, Reason)>,
) {
    while let Some((old_parent, reason)) = replace_edge(node, edge) {
        edge = (node, reason);
        node = old_parent;
    }
}

/// Returns the nodes whose edges form the path between two `endpoints` in one tree.
pub fn find_path<Node: Copy + Eq>(
    endpoints: [Node; 2],
    get_parent: impl Fn(Node) -> Option<Node>,
) -> SmallVec<Node, 16> {
    let [mut first_path, mut second_path]: [SmallVec<Node, 16>; 2] = endpoints
        .map(|endpoint| std::iter::successors(Some(endpoint), |&node| get_parent(node)).collect());
    // The common ancestors are not part of the path.
    while !first_path.is_empty() && first_path.last() == second_path.last() {
        first_path.pop();
        second_path.pop();
    }
    first_path.extend(second_path);
    first_path
}
