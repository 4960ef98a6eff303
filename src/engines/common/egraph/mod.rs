//! An e-graph with backtracking and explanations.
//!
//! It is the theory of equality in the tableau engine's SAT solver, and the connection engine
//! checks its propositional models with it.
//!
//! Congruence closure uses a signature table and union by weight. Explanations come from the proof
//! forest of Nieuwenhuis and Oliveras, "Proof-producing congruence closure" (2005).
//!
//! `$true` and `$false` are ordinary nodes that always remain roots, and a formula gets its truth
//! value by joining the class of one of them. Merging those two classes is the only conflict.

mod proof_forest;
#[cfg(test)]
mod tests;

use crate::engines::common::sat::{Lit, Theory};
use crate::limits::count_step;
use crate::logic::Term;
use hashbrown::HashTable;
use smallvec::SmallVec;

/// The head of every equation, whatever its type. Its two arguments commute.
pub const EQUATION_HEAD: Term = Term::TRUE;

const SIGNATURE_TICKS: u64 = 3;
const CLASS_MEMBER_TICKS: u64 = 1;
const EXPLANATION_EDGE_TICKS: u64 = 2;

/// Identifies an e-node. A node that is added later has a greater id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

impl NodeId {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    #[inline]
    pub fn from_bool(value: bool) -> Self {
        Self(value.into())
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Returns true for [`Self::FALSE`] and [`Self::TRUE`].
    #[inline]
    pub fn is_truth_value(self) -> bool {
        self <= Self::TRUE
    }

    #[inline]
    pub fn to_bool(self) -> Option<bool> {
        self.is_truth_value().then_some(self == Self::TRUE)
    }
}

/// The reason why the two ends of an edge in the proof forest are equal.
#[derive(Clone, Copy)]
enum MergeReason {
    Assumption(Lit),
    /// The ends have the same head and equal arguments, which are in reverse order if `is_swapped`.
    Congruence {
        is_swapped: bool,
    },
    /// This equation is true because its sides are equal.
    Reflexivity(NodeId),
}

struct ENode {
    head: Term,
    arguments: SmallVec<NodeId, 4>,
    /// The nodes that have this node as an argument.
    parents: SmallVec<NodeId, 4>,
    /// The next node in the circular list of the members of its class.
    next_in_class: NodeId,
    /// For a root, the number of members of its class plus the number of their parents.
    class_weight: u32,
    /// For a formula, the literal that makes it true.
    literal: Option<Lit>,
    proof_edge: Option<(NodeId, MergeReason)>,
    /// The value of [`EGraph::explanation_count`] when an explanation last used `proof_edge`.
    explanation_stamp: u32,
}

#[derive(Clone, Copy)]
struct PendingMerge {
    left: NodeId,
    right: NodeId,
    reason: MergeReason,
}

#[derive(Clone, Copy)]
enum UndoRecord {
    ProofEdge(NodeId, NodeId),
    Merge { absorbed: NodeId, root: NodeId },
    Signature(Signature),
}

/// A node, with the hash of its head and of the roots that its arguments had on insertion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Signature {
    node: NodeId,
    hash: u64,
}

/// The data for one SAT variable.
#[derive(Default)]
struct VariableData {
    nodes: SmallVec<NodeId, 2>,
    /// The literal of this variable that was assumed at decision level 0.
    fixed_literal: Option<Lit>,
    /// The first of `nodes` to get a truth value, whose path explains the implied literal.
    reason_node: Option<NodeId>,
}

pub struct EGraph {
    nodes: Vec<ENode>,
    /// The root of each node's class.
    roots: Vec<NodeId>,
    variables: Vec<VariableData>,
    /// A stale signature is not removed. It matches no lookup until its merge is undone.
    signatures: HashTable<Signature>,
    pending_merges: Vec<PendingMerge>,
    implied_literals: Vec<Lit>,
    undo_trail: Vec<UndoRecord>,
    /// The length of `undo_trail` at the start of each decision level.
    level_starts: Vec<usize>,
    is_consistent: bool,
    explanation_count: u32,
    ticks: u64,
}

impl EGraph {
    /// Returns an e-graph with the nodes [`NodeId::FALSE`] and [`NodeId::TRUE`].
    pub fn new() -> Self {
        let mut egraph = Self {
            nodes: Vec::new(),
            roots: Vec::new(),
            variables: Vec::new(),
            signatures: HashTable::new(),
            pending_merges: Vec::new(),
            implied_literals: Vec::new(),
            undo_trail: Vec::new(),
            level_starts: Vec::new(),
            is_consistent: true,
            explanation_count: 0,
            ticks: 0,
        };
        egraph.add_node(Term::FALSE, &[], None);
        egraph.add_node(Term::TRUE, &[], None);
        egraph
    }

    /// Adds `head` applied to `arguments`. For a formula, `literal` is the literal that makes it
    /// true. The e-graph must be at decision level 0, because backtracking removes no node.
    pub fn add_node(&mut self, head: Term, arguments: &[NodeId], literal: Option<Lit>) -> NodeId {
        debug_assert_eq!(self.level_starts.len(), 0, "a node is added at level 0");
        let node = NodeId(self.nodes.len() as u32);
        self.nodes.push(ENode {
            head,
            arguments: arguments.into(),
            parents: SmallVec::new(),
            next_in_class: node,
            class_weight: 1,
            literal,
            proof_edge: None,
            explanation_stamp: 0,
        });
        self.roots.push(node);
        for &argument in arguments {
            self.nodes[argument.index()].parents.push(node);
            let root = self.root(argument);
            self.nodes[root.index()].class_weight += 1;
        }
        if let Some(literal) = literal {
            let variable = self.variable_mut(literal);
            variable.nodes.push(node);
            if let Some(fixed_literal) = variable.fixed_literal {
                self.assign_truth_value(node, fixed_literal);
            }
        }
        if !arguments.is_empty() {
            self.insert_signature(node);
        }
        self.propagate_merges();
        node
    }

    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Returns the representative of the class of `node`.
    #[inline]
    pub fn root(&self, node: NodeId) -> NodeId {
        self.roots[node.index()]
    }

    #[inline]
    pub fn arguments(&self, node: NodeId) -> &[NodeId] {
        &self.nodes[node.index()].arguments
    }

    #[inline]
    pub fn head(&self, node: NodeId) -> Term {
        self.nodes[node.index()].head
    }

    /// Returns the literal that makes `node` true, if the node is a formula.
    #[inline]
    pub fn literal(&self, node: NodeId) -> Option<Lit> {
        self.nodes[node.index()].literal
    }

    /// Returns a node that is congruent to `head` applied to `arguments`. Congruent applications
    /// give the same node.
    #[inline]
    pub fn find_congruent(&self, head: Term, arguments: &[NodeId]) -> Option<NodeId> {
        self.find_signature(self.hash_signature(head, arguments), head, arguments)
    }

    #[inline]
    pub fn are_equal(&self, left: NodeId, right: NodeId) -> bool {
        self.root(left) == self.root(right)
    }

    /// Returns true if an equation between the classes of `left` and `right` is false.
    pub fn are_disequal(&self, left: NodeId, right: NodeId) -> bool {
        self.find_congruent(EQUATION_HEAD, &[left, right])
            .is_some_and(|equation| self.root(equation) == NodeId::FALSE)
    }

    /// Merges the classes of `left` and `right` under the `assumption` that they are equal, which
    /// needs no node for the equation.
    pub fn assume_equal(&mut self, left: NodeId, right: NodeId, assumption: Lit) {
        self.schedule_merge(left, right, MergeReason::Assumption(assumption));
        self.propagate_merges();
    }

    /// Returns the sorted assumptions that have made `left` and `right` equal.
    pub fn explain_equality(&mut self, left: NodeId, right: NodeId) -> Vec<Lit> {
        let mut unexplained = vec![[left, right]];
        let mut assumptions = Vec::new();
        self.explanation_count += 1;
        while let Some(equal_nodes) = unexplained.pop() {
            for node in proof_forest::find_path(equal_nodes, |node| self.get_proof_parent(node)) {
                self.ticks += EXPLANATION_EDGE_TICKS;
                let enode = &mut self.nodes[node.index()];
                if enode.explanation_stamp == self.explanation_count {
                    continue;
                }
                enode.explanation_stamp = self.explanation_count;
                match enode.proof_edge {
                    None => {}
                    Some((_, MergeReason::Assumption(literal))) => assumptions.push(literal),
                    Some((_, MergeReason::Reflexivity(equation))) => {
                        let sides = self.arguments(equation);
                        unexplained.push([sides[0], sides[1]]);
                    }
                    Some((other, MergeReason::Congruence { is_swapped })) => {
                        for (index, &argument) in self.arguments(node).iter().enumerate() {
                            let other_index = if is_swapped { 1 - index } else { index };
                            unexplained.push([argument, self.arguments(other)[other_index]]);
                        }
                    }
                }
            }
        }
        assumptions.sort_unstable();
        assumptions.dedup();
        assumptions
    }

    #[inline]
    fn find_signature(&self, hash: u64, head: Term, arguments: &[NodeId]) -> Option<NodeId> {
        let is_congruent = |signature: &Signature| {
            if signature.hash != hash || self.head(signature.node) != head {
                return false;
            }
            let other_arguments = self.arguments(signature.node);
            self.are_pairwise_equal(other_arguments, arguments)
                || head == EQUATION_HEAD
                    && self.are_pairwise_equal(other_arguments, &[arguments[1], arguments[0]])
        };
        Some(self.signatures.find(hash, is_congruent)?.node)
    }

    #[inline]
    fn are_pairwise_equal(&self, left: &[NodeId], right: &[NodeId]) -> bool {
        left.len() == right.len()
            && std::iter::zip(left, right).all(|(&left, &right)| self.are_equal(left, right))
    }

    #[inline]
    fn hash_signature(&self, head: Term, arguments: &[NodeId]) -> u64 {
        if head == EQUATION_HEAD {
            let left = u64::from(self.root(arguments[0]).0);
            let right = u64::from(self.root(arguments[1]).0);
            return combine_hash(combine_hash(1, left.min(right)), left.max(right));
        }
        let mut hash = combine_hash(0, head.index() as u64);
        for &argument in arguments {
            hash = combine_hash(hash, self.root(argument).0.into());
        }
        hash
    }

    /// Inserts the current signature of `node`, or schedules a merge with a congruent node.
    fn insert_signature(&mut self, node: NodeId) {
        self.ticks += SIGNATURE_TICKS;
        let head = self.head(node);
        let arguments = self.arguments(node);
        if head == EQUATION_HEAD && self.are_equal(arguments[0], arguments[1]) {
            self.schedule_merge(node, NodeId::TRUE, MergeReason::Reflexivity(node));
            return;
        }
        let hash = self.hash_signature(head, arguments);
        match self.find_signature(hash, head, arguments) {
            Some(congruent_node) if self.are_equal(congruent_node, node) => {}
            Some(congruent_node) => {
                let is_swapped =
                    !self.are_pairwise_equal(arguments, self.arguments(congruent_node));
                self.schedule_merge(node, congruent_node, MergeReason::Congruence { is_swapped });
            }
            None => {
                let signature = Signature { node, hash };
                self.signatures
                    .insert_unique(hash, signature, |entry| entry.hash);
                self.push_undo(UndoRecord::Signature(signature));
            }
        }
    }

    fn variable_mut(&mut self, literal: Lit) -> &mut VariableData {
        let index = literal.variable();
        if self.variables.len() <= index {
            self.variables.resize_with(index + 1, VariableData::default);
        }
        &mut self.variables[index]
    }

    /// Schedules the merges that follow for the formula `node` from the `assumption` about it.
    fn assign_truth_value(&mut self, node: NodeId, assumption: Lit) {
        let reason = MergeReason::Assumption(assumption);
        let is_true = self.literal(node) == Some(assumption);
        if is_true && self.head(node) == EQUATION_HEAD {
            let sides = self.arguments(node);
            self.schedule_merge(sides[0], sides[1], reason);
        }
        self.schedule_merge(node, NodeId::from_bool(is_true), reason);
    }

    fn schedule_merge(&mut self, left: NodeId, right: NodeId, reason: MergeReason) {
        self.pending_merges.push(PendingMerge {
            left,
            right,
            reason,
        });
    }

    fn propagate_merges(&mut self) {
        while let Some(PendingMerge {
            left,
            right,
            reason,
        }) = self.pending_merges.pop()
        {
            if self.is_consistent && !self.are_equal(left, right) {
                count_step();
                self.merge_classes(left, right, reason);
            }
        }
    }

    /// Moves the lighter class into the heavier one. A truth value counts as heavier than any term.
    fn merge_classes(&mut self, mut source: NodeId, mut target: NodeId, reason: MergeReason) {
        let get_weight = |node| {
            let root = self.root(node);
            (root.is_truth_value(), self.nodes[root.index()].class_weight)
        };
        if get_weight(target) < get_weight(source) {
            std::mem::swap(&mut source, &mut target);
        }
        proof_forest::link_trees(source, (target, reason), |node, edge| {
            self.nodes[node.index()].proof_edge.replace(edge)
        });
        self.push_undo(UndoRecord::ProofEdge(source, target));

        let absorbed = self.root(source);
        let root = self.root(target);
        if absorbed.is_truth_value() {
            self.is_consistent = false;
            return;
        }
        self.for_each_member(absorbed, |egraph, member| {
            egraph.roots[member.index()] = root;
            if let Some(value) = root.to_bool()
                && let Some(literal) = egraph.literal(member)
            {
                egraph.imply_literal(if value { literal } else { !literal }, member);
            }
        });
        self.for_each_member(absorbed, |egraph, member| {
            for parent_index in 0..egraph.nodes[member.index()].parents.len() {
                egraph.insert_signature(egraph.nodes[member.index()].parents[parent_index]);
            }
        });
        self.splice_classes(absorbed, root);
        self.nodes[root.index()].class_weight += self.nodes[absorbed.index()].class_weight;
        self.push_undo(UndoRecord::Merge { absorbed, root });
    }

    /// Records that the truth value of `node` implies `literal`. An earlier reason for the literal
    /// is kept, because a later one may depend on the literal itself.
    fn imply_literal(&mut self, literal: Lit, node: NodeId) {
        let has_other_reason = self.variables[literal.variable()]
            .reason_node
            .is_some_and(|other| other != node && self.root(other).is_truth_value());
        if !has_other_reason {
            self.variables[literal.variable()].reason_node = Some(node);
            self.implied_literals.push(literal);
        }
    }

    #[inline]
    fn for_each_member(&mut self, root: NodeId, mut visit: impl FnMut(&mut Self, NodeId)) {
        let mut member = root;
        loop {
            self.ticks += CLASS_MEMBER_TICKS;
            visit(self, member);
            member = self.nodes[member.index()].next_in_class;
            if member == root {
                return;
            }
        }
    }

    /// Joins the circular lists of `left` and `right`. A second call separates them again.
    fn splice_classes(&mut self, left: NodeId, right: NodeId) {
        let left_successor = self.nodes[left.index()].next_in_class;
        self.nodes[left.index()].next_in_class = self.nodes[right.index()].next_in_class;
        self.nodes[right.index()].next_in_class = left_successor;
    }

    fn push_undo(&mut self, record: UndoRecord) {
        if !self.level_starts.is_empty() {
            self.undo_trail.push(record);
        }
    }

    fn apply_undo(&mut self, record: UndoRecord) {
        match record {
            UndoRecord::ProofEdge(source, target) => {
                // A later merge may have reversed the edge.
                let is_forward = self.get_proof_parent(source) == Some(target);
                let child = if is_forward { source } else { target };
                self.nodes[child.index()].proof_edge = None;
            }
            UndoRecord::Merge { absorbed, root } => {
                self.nodes[root.index()].class_weight -= self.nodes[absorbed.index()].class_weight;
                self.splice_classes(absorbed, root);
                self.for_each_member(absorbed, |egraph, member| {
                    egraph.roots[member.index()] = absorbed;
                });
            }
            UndoRecord::Signature(signature) => {
                self.signatures
                    .find_entry(signature.hash, |&entry| entry == signature)
                    .expect("a signature on the undo trail is in the table")
                    .remove();
            }
        }
    }

    fn get_proof_parent(&self, node: NodeId) -> Option<NodeId> {
        let (parent, _) = self.nodes[node.index()].proof_edge?;
        Some(parent)
    }
}

impl Theory for EGraph {
    fn assume(&mut self, literal: Lit) {
        if self.level_starts.is_empty() {
            self.variable_mut(literal).fixed_literal = Some(literal);
        }
        for index in 0..self.variable_mut(literal).nodes.len() {
            let node = self.variables[literal.variable()].nodes[index];
            self.assign_truth_value(node, literal);
        }
        self.propagate_merges();
    }

    fn is_consistent(&self) -> bool {
        self.is_consistent
    }

    fn take_implied(&mut self) -> Option<Lit> {
        self.implied_literals.pop()
    }

    fn explain(&mut self, implied: Option<Lit>) -> Vec<Lit> {
        let reason_node =
            implied.and_then(|literal| self.variables[literal.variable()].reason_node);
        match reason_node {
            Some(node) => self.explain_equality(node, self.root(node)),
            None => self.explain_equality(NodeId::FALSE, NodeId::TRUE),
        }
    }

    fn push_level(&mut self) {
        self.level_starts.push(self.undo_trail.len());
    }

    fn pop_level(&mut self) {
        let level_start = self
            .level_starts
            .pop()
            .expect("the decision level is above 0");
        while self.undo_trail.len() > level_start
            && let Some(record) = self.undo_trail.pop()
        {
            self.apply_undo(record);
        }
        self.implied_literals.clear();
        self.is_consistent = true;
    }
}

/// Returns the hash of a sequence whose prefix has `hash` and whose last element is `value`.
#[inline]
pub fn combine_hash(hash: u64, value: u64) -> u64 {
    let product =
        u128::from(hash ^ 0x243f_6a88_85a3_08d3) * u128::from(value ^ 0x9e37_79b9_7f4a_7c15);
    (product >> 64) as u64 ^ product as u64
}
