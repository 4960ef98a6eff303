//! The read-only view of a clause that the selection heuristics measure.

use crate::engines::saturation::clause::{Clause, ClauseId};
use crate::engines::saturation::clause_store::ClauseStore;
use crate::engines::saturation::literal::{Literal, sum_sizes};
use crate::engines::saturation::set_table::SetTable;
use crate::engines::saturation::terms::{TermId, TermTable};

#[derive(Clone, Copy)]
pub struct ClauseView<'a> {
    pub terms: &'a TermTable,
    pub clause: &'a Clause,
    pub literals: &'a [Literal],
    sets: &'a SetTable,
}

impl<'a> ClauseView<'a> {
    #[inline]
    pub fn new(terms: &'a TermTable, clauses: &'a ClauseStore, id: ClauseId) -> Self {
        Self {
            terms,
            clause: &clauses[id],
            literals: clauses.literals(id),
            sets: clauses.sets(),
        }
    }

    /// Returns the number of symbol and variable occurrences.
    pub fn size(&self) -> u32 {
        sum_sizes(self.terms, self.literals)
    }

    /// Returns the number of variable occurrences outside types.
    pub fn variable_count(&self) -> u32 {
        self.literals
            .iter()
            .map(|literal| literal.variable_count(self.terms))
            .sum()
    }

    pub fn goal_symbol_count(&self) -> u32 {
        self.sides()
            .map(|side| u32::from(self.terms.goal_symbol_count(side)))
            .sum()
    }

    pub fn compute_depth(&self) -> u32 {
        let depths = self.sides().map(|side| self.terms.compute_depth(side));
        depths.max().unwrap_or(0).into()
    }

    pub fn positive_count(&self) -> usize {
        self.literals
            .iter()
            .filter(|literal| literal.is_positive)
            .count()
    }

    /// Returns the number of equations and disequations.
    pub fn equation_count(&self) -> usize {
        self.literals
            .iter()
            .filter(|literal| !literal.is_predicate())
            .count()
    }

    pub fn assertion_count(&self) -> usize {
        self.sets.members(self.clause.assertions).len()
    }

    /// Returns the indices of the input formulas that the clause descends from.
    pub fn premises(&self) -> &'a [u32] {
        self.sets.members(self.clause.premises)
    }

    /// Returns the sides of all literals, without the `$true` of each predicate literal.
    pub fn sides(&self) -> impl Iterator<Item = TermId> {
        let sides = self.literals.iter().flat_map(|literal| literal.sides);
        sides.filter(|&side| side != TermId::TRUE)
    }
}
