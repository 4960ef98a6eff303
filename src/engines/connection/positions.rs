//! The stack of the subterm positions that are listed for rewriting.

use super::ids::{NodeId, PositionId};
use super::matrix::Matrix;
use super::substitution::{OffsetTerm, Substitution};
use std::ops::Index;

/// The number of positions of one literal that are listed, the root included.
const MAX_POSITION_COUNT: usize = 200;

/// A non-variable subterm of a node's atom. The positions of one atom are consecutive, in preorder.
#[derive(Clone, Copy)]
pub struct RewritePosition {
    pub term: OffsetTerm,
    pub node: NodeId,
    /// The position of which this is an argument. The root is its own parent.
    pub parent: PositionId,
    pub argument_index: u32,
    /// The index among the positions of the atom. The root has index 0.
    pub preorder_index: u32,
    /// The least preorder index after those of this subterm.
    pub preorder_end: u32,
}

#[derive(Default)]
pub struct PositionStack {
    positions: Vec<RewritePosition>,
}

impl PositionStack {
    #[inline]
    pub fn len(&self) -> u32 {
        self.positions.len() as u32
    }

    #[inline]
    pub fn truncate(&mut self, length: u32) {
        self.positions.truncate(length as usize);
    }

    /// Pushes the root position of `atom` and the positions of its rewritable subterms. Returns the
    /// latter.
    pub fn push_atom(
        &mut self,
        matrix: &Matrix,
        substitution: &Substitution,
        node: NodeId,
        atom: OffsetTerm,
    ) -> impl ExactSizeIterator<Item = PositionId> + Clone + use<> {
        let root_index = self.positions.len();
        let root = RewritePosition {
            term: atom,
            node,
            parent: PositionId::new(root_index),
            argument_index: 0,
            preorder_index: 0,
            preorder_end: 0,
        };
        self.push_subterm(matrix, substitution, root, root_index);
        (root_index + 1..self.positions.len()).map(PositionId::new)
    }

    fn push_subterm(
        &mut self,
        matrix: &Matrix,
        substitution: &Substitution,
        position: RewritePosition,
        root_index: usize,
    ) {
        let id = PositionId::new(self.positions.len());
        self.positions.push(position);
        let (functor, arguments) = matrix.terms().decompose(position.term.id);
        let first_argument_index = matrix[functor].first_rewritable_argument();
        for (&argument, argument_index) in arguments.iter().zip(0..).skip(first_argument_index) {
            let term = substitution.dereference(position.term.with_id(argument));
            let preorder_index = self.positions.len() - root_index;
            if !term.id.is_variable() && preorder_index < MAX_POSITION_COUNT {
                let child = RewritePosition {
                    term,
                    parent: id,
                    argument_index,
                    preorder_index: preorder_index as u32,
                    ..position
                };
                self.push_subterm(matrix, substitution, child, root_index);
            }
        }
        self.positions[id.index()].preorder_end = (self.positions.len() - root_index) as u32;
    }
}

impl Index<PositionId> for PositionStack {
    type Output = RewritePosition;

    #[inline]
    fn index(&self, id: PositionId) -> &RewritePosition {
        &self.positions[id.index()]
    }
}
