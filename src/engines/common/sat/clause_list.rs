//! An append-only list of propositional clauses.

use super::literal::Lit;
use std::ops::Range;

/// Clauses stored consecutively in one array. A clause's id is its index in the list.
#[derive(Clone, Debug, Default)]
pub(super) struct ClauseList {
    literals: Vec<Lit>,
    /// The index in `literals` after the last literal of each clause.
    end_indices: Vec<u32>,
}

impl ClauseList {
    /// Appends `clause` and returns its id.
    pub fn push(&mut self, clause: impl IntoIterator<Item = Lit>) -> u32 {
        self.literals.extend(clause);
        self.end_indices.push(self.literals.len() as u32);
        self.len() - 1
    }

    pub fn len(&self) -> u32 {
        self.end_indices.len() as u32
    }

    pub fn get(&self, id: u32) -> &[Lit] {
        &self.literals[self.literal_range(id)]
    }

    pub fn get_mut(&mut self, id: u32) -> &mut [Lit] {
        let range = self.literal_range(id);
        &mut self.literals[range]
    }

    fn literal_range(&self, id: u32) -> Range<usize> {
        let start = match id {
            0 => 0,
            _ => self.end_indices[id as usize - 1],
        };
        start as usize..self.end_indices[id as usize] as usize
    }
}
