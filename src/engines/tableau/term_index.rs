//! The index that E-matching uses: the terms of a branch by head symbol, by class and by the class
//! of an argument. It is rebuilt in each round, and each list is sorted by ascending generation.

use super::branch::Branch;
use super::formulas::Tableau;
use crate::engines::common::egraph::NodeId;
use crate::logic::Symbol;

const BRANCH_NODE_TICKS: u64 = 10;
/// The tables that have an entry for every e-node cost one tick for this many nodes.
const TABLE_ENTRIES_PER_TICK: u64 = 8;

/// A list of nodes for each small integer key, in compressed sparse row format.
struct NodeLists {
    starts: Vec<u32>,
    nodes: Vec<NodeId>,
}

impl NodeLists {
    /// Groups `entries` by key with a stable counting sort. Each key is less than `key_count`.
    fn new(key_count: usize, entries: &[(usize, NodeId)]) -> Self {
        let mut starts = vec![0; key_count + 1];
        for &(key, _) in entries {
            starts[key] += 1;
        }
        for key in 0..key_count {
            starts[key + 1] += starts[key];
        }
        let mut nodes = vec![NodeId::FALSE; entries.len()];
        for &(key, node) in entries.iter().rev() {
            starts[key] -= 1;
            nodes[starts[key] as usize] = node;
        }
        Self { starts, nodes }
    }

    #[inline]
    fn get(&self, key: usize) -> &[NodeId] {
        match self.starts.get(key..key + 2) {
            Some(&[start, end]) => &self.nodes[start as usize..end as usize],
            _ => &[],
        }
    }
}

pub struct TermIndex {
    nodes: Vec<NodeId>,
    by_head_symbol: NodeLists,
    by_class: NodeLists,
    by_argument_class: NodeLists,
    /// For each root, a Bloom filter of the head symbols in its class.
    head_filters: Vec<u64>,
}

impl TermIndex {
    pub fn new(tableau: &mut Tableau, branch: &Branch) -> Self {
        let node_count = tableau.node_count();
        tableau.add_ticks(BRANCH_NODE_TICKS * branch.nodes().len() as u64);
        tableau.add_ticks(node_count as u64 / TABLE_ENTRIES_PER_TICK);

        let nodes = select_congruence_representatives(tableau, branch);
        let mut head_filters = vec![0; node_count];
        let mut head_entries = Vec::with_capacity(nodes.len());
        let mut class_entries = Vec::with_capacity(nodes.len());
        let mut argument_entries = Vec::with_capacity(nodes.len());
        for &node in &nodes {
            let root = tableau.root(node);
            class_entries.push((root.index(), node));
            if let Some(symbol) = tableau.head_symbol(node) {
                head_filters[root.index()] |= compute_filter_bit(symbol);
                head_entries.push((symbol.index(), node));
            }
            for &argument in tableau.egraph().arguments(node) {
                argument_entries.push((tableau.root(argument).index(), node));
            }
        }
        let symbol_count = tableau.bank().signature.next_symbol().index();
        Self {
            nodes,
            by_head_symbol: NodeLists::new(symbol_count, &head_entries),
            by_class: NodeLists::new(node_count, &class_entries),
            by_argument_class: NodeLists::new(node_count, &argument_entries),
            head_filters,
        }
    }

    /// Returns the branch's nodes, with one representative for each set of congruent nodes.
    pub fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }

    #[inline]
    pub fn get_nodes_with_head(&self, symbol: Symbol) -> &[NodeId] {
        self.by_head_symbol.get(symbol.index())
    }

    #[inline]
    pub fn get_class_members(&self, root: NodeId) -> &[NodeId] {
        self.by_class.get(root.index())
    }

    /// Returns the nodes that have an argument in the class of `root`.
    #[inline]
    pub fn get_class_parents(&self, root: NodeId) -> &[NodeId] {
        self.by_argument_class.get(root.index())
    }

    /// Returns false only if no member of the class of `root` has the head `symbol`.
    #[inline]
    pub fn may_have_head(&self, root: NodeId, symbol: Symbol) -> bool {
        self.head_filters[root.index()] & compute_filter_bit(symbol) != 0
    }
}

/// Sorts the branch's nodes by generation and size, and keeps the first of each congruent set.
fn select_congruence_representatives(tableau: &Tableau, branch: &Branch) -> Vec<NodeId> {
    let egraph = tableau.egraph();
    let mut nodes = branch.nodes().to_vec();
    nodes.sort_by_cached_key(|&node| {
        // A generation is not negative, so its bits have the same order as its value.
        let generation = tableau.generation(node).to_bits();
        (generation, tableau.bank().size(tableau.term(node)), node)
    });
    let mut is_represented = vec![false; tableau.node_count()];
    nodes.retain(|&node| {
        let canonical_node = match egraph.arguments(node) {
            [] => node,
            arguments => egraph
                .find_congruent(egraph.head(node), arguments)
                .unwrap_or(node),
        };
        let is_first = !is_represented[canonical_node.index()];
        is_represented[canonical_node.index()] = true;
        is_first
    });
    nodes
}

#[inline]
fn compute_filter_bit(symbol: Symbol) -> u64 {
    1 << (symbol.index() % u64::BITS as usize)
}
