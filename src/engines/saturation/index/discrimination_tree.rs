//! A perfect discrimination tree, which retrieves the generalizations of a query.
//!
//! A key is a list of terms, flattened in preorder with its variables numbered by first occurrence.
//! Each node has the timestamp of the newest key below it, so a term that matched no older key is
//! tried only against the newer ones.

use crate::engines::saturation::terms::{FunctorId, TermId, TermStore, TermTable};
use smallvec::SmallVec;

const EDGE_INSERTION_COST: u64 = 20;
const NODE_VISIT_COST: u64 = 6;

#[derive(Clone, Copy)]
struct NodeId(u32);

impl NodeId {
    const ROOT: Self = Self(0);

    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// The label of an edge: a variable's number or a functor. Variables sort before functors.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct EdgeSymbol(u32);

impl EdgeSymbol {
    const FIRST_FUNCTOR: u32 = 1 << 20;

    #[inline]
    fn from_functor(functor: FunctorId) -> Self {
        Self(Self::FIRST_FUNCTOR + functor.to_bits())
    }

    #[inline]
    fn variable_index(self) -> Option<usize> {
        (self.0 < Self::FIRST_FUNCTOR).then_some(self.0 as usize)
    }
}

#[derive(Clone, Copy)]
struct Edge {
    symbol: EdgeSymbol,
    child: NodeId,
}

struct TreeNode<T> {
    /// The outgoing edges, sorted by symbol.
    edges: SmallVec<Edge, 2>,
    timestamp: u32,
    values: Vec<T>,
}

impl<T> TreeNode<T> {
    fn new() -> Self {
        Self {
            edges: SmallVec::new(),
            timestamp: 0,
            values: Vec::new(),
        }
    }

    /// Returns the index of the edge with `symbol`, or else the index at which to insert it.
    #[inline]
    fn search_edge(&self, symbol: EdgeSymbol) -> Result<usize, usize> {
        self.edges.binary_search_by_key(&symbol, |edge| edge.symbol)
    }
}

/// The state of a retrieval, whose buffers are reused.
#[derive(Default)]
struct Traversal {
    /// The unmatched subterms of the query, with the next one last.
    pending_terms: Vec<TermId>,
    bindings: Vec<TermId>,
    skipped_timestamp: u32,
}

pub struct DiscriminationTree<T> {
    nodes: Vec<TreeNode<T>>,
    timestamp: u32,
    traversal: Traversal,
}

impl<T> Default for DiscriminationTree<T> {
    fn default() -> Self {
        Self {
            nodes: vec![TreeNode::new()],
            timestamp: 0,
            traversal: Traversal::default(),
        }
    }
}

impl<T> DiscriminationTree<T> {
    /// Returns the number of insertions so far.
    #[inline]
    pub fn timestamp(&self) -> u32 {
        self.timestamp
    }

    /// Inserts the result of `build_value` under `key`. `build_value` receives the key's variables
    /// in order of first occurrence, which is the order of the bindings in a retrieval.
    pub fn insert(
        &mut self,
        terms: &mut TermStore,
        key: &[TermId],
        build_value: impl FnOnce(&mut TermStore, &[TermId]) -> T,
    ) {
        let FlatKey { symbols, variables } = flatten_preorder(terms, key);
        self.timestamp += 1;
        let mut node = NodeId::ROOT;
        for symbol in symbols {
            node = match self.nodes[node.index()].search_edge(symbol) {
                Ok(edge_index) => self.nodes[node.index()].edges[edge_index].child,
                Err(edge_index) => {
                    let child = NodeId(self.nodes.len() as u32);
                    self.nodes[node.index()]
                        .edges
                        .insert(edge_index, Edge { symbol, child });
                    self.nodes.push(TreeNode::new());
                    child
                }
            };
            self.nodes[node.index()].timestamp = self.timestamp;
            terms.charge(EDGE_INSERTION_COST);
        }
        self.nodes[node.index()]
            .values
            .push(build_value(terms, &variables));
    }

    /// Removes the values under `key` that satisfy `predicate`, and prunes empty branches.
    pub fn remove(&mut self, terms: &TermTable, key: &[TermId], predicate: impl Fn(&T) -> bool) {
        let mut path = Vec::new();
        let mut node = NodeId::ROOT;
        for symbol in flatten_preorder(terms, key).symbols {
            let Ok(edge_index) = self.nodes[node.index()].search_edge(symbol) else {
                return;
            };
            path.push((node, edge_index));
            node = self.nodes[node.index()].edges[edge_index].child;
        }
        self.nodes[node.index()]
            .values
            .retain(|value| !predicate(value));
        while self.nodes[node.index()].values.is_empty()
            && self.nodes[node.index()].edges.is_empty()
            && let Some((parent, edge_index)) = path.pop()
        {
            self.nodes[parent.index()].edges.remove(edge_index);
            node = parent;
        }
    }

    /// Calls `accept` on each value whose key generalizes `query`, with the bindings of the key's
    /// variables, until it returns true. Returns whether it did. Values inserted at or before
    /// `skipped_timestamp` may be skipped.
    #[inline]
    pub fn find_generalization(
        &mut self,
        terms: &mut TermStore,
        query: &[TermId],
        skipped_timestamp: u32,
        mut accept: impl FnMut(&mut TermStore, &T, &[TermId]) -> bool,
    ) -> bool {
        let traversal = &mut self.traversal;
        traversal.pending_terms.clear();
        traversal.pending_terms.extend(query.iter().rev());
        traversal.bindings.clear();
        traversal.skipped_timestamp = skipped_timestamp;
        traversal.descend(
            &self.nodes,
            &self.nodes[NodeId::ROOT.index()],
            terms,
            &mut accept,
        )
    }
}

impl Traversal {
    /// Matches the pending terms below `node`. On failure, the buffers are restored.
    fn descend<T>(
        &mut self,
        nodes: &[TreeNode<T>],
        node: &TreeNode<T>,
        terms: &mut TermStore,
        accept: &mut impl FnMut(&mut TermStore, &T, &[TermId]) -> bool,
    ) -> bool {
        crate::limits::count_step();
        terms.charge(NODE_VISIT_COST);
        let Some(term) = self.pending_terms.pop() else {
            return node
                .values
                .iter()
                .any(|value| accept(terms, value, &self.bindings));
        };
        let pending_count = self.pending_terms.len();
        let binding_count = self.bindings.len();
        let skipped_timestamp = self.skipped_timestamp;
        let get_recent_child = |edge: &Edge| {
            let child = &nodes[edge.child.index()];
            (child.timestamp > skipped_timestamp).then_some(child)
        };
        if let Some(functor) = terms.head(term)
            && let Ok(edge_index) = node.search_edge(EdgeSymbol::from_functor(functor))
            && let Some(child) = get_recent_child(&node.edges[edge_index])
        {
            for &argument in terms.arguments(term).iter().rev() {
                self.pending_terms.push(argument);
            }
            if self.descend(nodes, child, terms, accept) {
                return true;
            }
            self.pending_terms.truncate(pending_count);
        }
        for edge in &node.edges {
            let Some(variable_index) = edge.symbol.variable_index() else {
                break;
            };
            if self
                .bindings
                .get(variable_index)
                .is_none_or(|&binding| binding == term)
                && let Some(child) = get_recent_child(edge)
            {
                if variable_index == binding_count {
                    self.bindings.push(term);
                }
                if self.descend(nodes, child, terms, accept) {
                    return true;
                }
                self.bindings.truncate(binding_count);
            }
        }
        self.pending_terms.push(term);
        false
    }
}

struct FlatKey {
    symbols: Vec<EdgeSymbol>,
    /// The variables in order of first occurrence.
    variables: Vec<TermId>,
}

fn flatten_preorder(terms: &TermTable, key: &[TermId]) -> FlatKey {
    let mut symbols = Vec::new();
    let mut variables = Vec::new();
    let mut pending_terms: Vec<TermId> = key.iter().rev().copied().collect();
    while let Some(term) = pending_terms.pop() {
        if let Some(functor) = terms.head(term) {
            symbols.push(EdgeSymbol::from_functor(functor));
            pending_terms.extend(terms.arguments(term).iter().rev());
        } else if let Some(index) = variables.iter().position(|&variable| variable == term) {
            symbols.push(EdgeSymbol(index as u32));
        } else {
            symbols.push(EdgeSymbol(variables.len() as u32));
            variables.push(term);
        }
    }
    FlatKey { symbols, variables }
}
