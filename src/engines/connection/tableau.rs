//! The current tableau: a tree of goals, each with the step that closes or expands it.
//!
//! The nodes and the open literals are stacks, which grow as the search descends and are truncated
//! when it backtracks. A node refers to its parent and to its remaining siblings, so the nodes on
//! the stack are always exactly the current tableau.

use super::ids::{ClauseId, ContrapositiveId, LiteralId, NodeId, PositionId};
use super::matrix::{HeadKey, KeyFilter, Literal, Matrix};
use super::ranking::SymbolSet;
use super::substitution::OffsetTerm;
use super::terms::TermId;
use std::ops::{Index, IndexMut};

/// A literal that has to be closed.
#[derive(Clone, Copy)]
pub struct OpenLiteral {
    pub atom: OffsetTerm,
    pub key: HeadKey,
    /// The literal of the matrix that this is a copy of, or has been rewritten from.
    pub source: LiteralId,
    /// The preorder index of the last rewritten subterm, or 0 if there is none. Rewriting to the
    /// left of it would only reorder steps.
    pub last_rewrite_index: u32,
}

impl OpenLiteral {
    /// Returns the copy of `source` whose variables have this `offset`.
    #[inline]
    pub fn new(matrix: &Matrix, source: LiteralId, offset: u32) -> Self {
        let Literal { atom, key, .. } = matrix[source];
        Self {
            atom: OffsetTerm::new(atom, offset),
            key,
            source,
            last_rewrite_index: 0,
        }
    }
}

/// The open literals of one clause in the tableau, with their path and their lemmas.
#[derive(Clone, Copy)]
pub struct OpenGoals {
    /// The range of the literals in the tableau's stack of open literals.
    pub start: u32,
    pub end: u32,
    /// The last node of the path.
    pub parent: NodeId,
    /// The newest closed node that is available as a lemma. Its `siblings` give the previous one.
    pub last_lemma: NodeId,
    /// The total cost of the steps on the path.
    pub branch_cost: f32,
    pub path_keys: KeyFilter,
    pub lemma_keys: KeyFilter,
    pub path_symbols: SymbolSet,
}

impl OpenGoals {
    #[inline]
    pub fn len(&self) -> u32 {
        self.end - self.start
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.start == self.end
    }
}

/// An inference at a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// No inference: the goal is new, or is skipped because the SAT model falsifies it.
    None,
    Reduction,
    Extension(ContrapositiveId),
    /// Rewrites a subterm of the goal with an equation of a clause of the matrix.
    ClauseRewrite {
        contrapositive: ContrapositiveId,
        position: PositionId,
    },
    /// Rewrites one literal of the branch with another. The goal is one of the two.
    BranchRewrite {
        equation: NodeId,
        is_flipped: bool,
        position: PositionId,
    },
    /// Matches the goal with a ground atom, so that the SAT model falsifies the goal.
    GroundMatch(TermId),
}

/// A goal that the search has selected.
pub struct Node {
    pub goal: OpenLiteral,
    /// The literals of the goal's clause that were still open when it was selected.
    pub siblings: OpenGoals,
    pub step: Step,
    /// If `step` attaches a clause, the offset of that clause's variables.
    pub clause_offset: u32,
    /// If `step` rewrites, the resulting atom.
    pub rewritten_atom: OffsetTerm,
    /// The number of choice points that are older than this node.
    pub choice_point_index: u32,
}

pub struct Tableau {
    /// The start clause. Its variables have offset 0.
    start_clause: ClauseId,
    nodes: Vec<Node>,
    open_literals: Vec<OpenLiteral>,
}

impl Default for Tableau {
    fn default() -> Self {
        Self {
            start_clause: ClauseId::new(0),
            nodes: Vec::new(),
            open_literals: Vec::new(),
        }
    }
}

impl Tableau {
    /// Replaces the tableau by `start_clause` at this `cost`, and returns the clause's literals.
    pub fn restart(&mut self, matrix: &Matrix, start_clause: ClauseId, cost: f32) -> OpenGoals {
        self.start_clause = start_clause;
        self.nodes.clear();
        self.open_literals.clear();
        for literal in matrix[start_clause].literals.iter() {
            self.open_literals
                .push(OpenLiteral::new(matrix, literal, 0));
        }
        OpenGoals {
            start: 0,
            end: self.open_literal_count(),
            parent: NodeId::NONE,
            last_lemma: NodeId::NONE,
            branch_cost: cost,
            path_keys: KeyFilter::default(),
            lemma_keys: KeyFilter::default(),
            path_symbols: SymbolSet::default(),
        }
    }

    pub fn start_clause(&self) -> ClauseId {
        self.start_clause
    }

    /// Returns the nodes in the order of their ids.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Returns the node `id`, or `None` for [`NodeId::NONE`].
    #[inline]
    pub fn get(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id.index())
    }

    /// Returns the node `id` and its ancestors, from the leaf to the root.
    #[inline]
    pub fn path(&self, id: NodeId) -> impl Iterator<Item = &Node> {
        std::iter::successors(self.get(id), |node| self.get(node.siblings.parent))
    }

    /// Returns the nodes that `goals` may use as lemmas, from the newest to the oldest.
    #[inline]
    pub fn lemmas(&self, goals: &OpenGoals) -> impl Iterator<Item = &Node> {
        std::iter::successors(self.get(goals.last_lemma), |node| {
            self.get(node.siblings.last_lemma)
        })
    }

    #[inline]
    pub fn open_literals(&self, goals: &OpenGoals) -> &[OpenLiteral] {
        &self.open_literals[goals.start as usize..goals.end as usize]
    }

    #[inline]
    pub fn open_literal_count(&self) -> u32 {
        self.open_literals.len() as u32
    }

    #[inline]
    pub fn push_open_literal(&mut self, literal: OpenLiteral) {
        self.open_literals.push(literal);
    }

    /// Removes the literal at `index` from `goals`, and returns it.
    #[inline(always)]
    pub fn take_open_literal(&mut self, goals: &mut OpenGoals, index: u32) -> OpenLiteral {
        debug_assert!(index < goals.len());
        let stack_index = (goals.start + index) as usize;
        if index == 0 {
            goals.start += 1;
        } else if index == goals.len() - 1 {
            goals.end -= 1;
        } else {
            // Backtracking may return to the old range, so the other literals are copied.
            let new_start = self.open_literal_count();
            self.open_literals
                .extend_from_within(goals.start as usize..stack_index);
            self.open_literals
                .extend_from_within(stack_index + 1..goals.end as usize);
            goals.start = new_start;
            goals.end = self.open_literal_count();
        }
        self.open_literals[stack_index]
    }

    #[inline(always)]
    pub fn push_node(
        &mut self,
        goal: OpenLiteral,
        siblings: OpenGoals,
        choice_point_index: u32,
    ) -> NodeId {
        self.nodes.push(Node {
            goal,
            siblings,
            step: Step::None,
            clause_offset: 0,
            rewritten_atom: goal.atom,
            choice_point_index,
        });
        NodeId::new(self.nodes.len() - 1)
    }

    /// Removes the nodes after `last_node`, and the open literals after `open_literal_count`.
    #[inline]
    pub fn truncate(&mut self, last_node: NodeId, open_literal_count: u32) {
        self.nodes.truncate(last_node.index() + 1);
        self.open_literals.truncate(open_literal_count as usize);
    }
}

impl Index<NodeId> for Tableau {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl IndexMut<NodeId> for Tableau {
    #[inline]
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }
}
