//! Miller's higher-order patterns. If `F` is applied to distinct bound variables `x̄`, the equation
//! `F x̄ = t` has at most one solution, `F = λx̄. t`.

use super::term::{Term, TermView};
use super::term_bank::TermBank;
use smallvec::SmallVec;

impl TermBank {
    pub fn are_distinct_bound_variables(&self, arguments: &[Term]) -> bool {
        arguments.iter().enumerate().all(|(index, argument)| {
            matches!(self.view(*argument), TermView::Bound(_))
                && !arguments[..index].contains(argument)
        })
    }

    /// Returns the function that gives `term` when it is applied to the distinct bound variables
    /// `arguments`, or `None` if `term` has another loose index.
    pub fn solve_pattern(&mut self, arguments: &[Term], term: Term) -> Option<Term> {
        debug_assert!(self.are_distinct_bound_variables(arguments));
        // The index of an argument in this list is its de Bruijn index in the solution.
        let old_indices: SmallVec<u32, 8> = arguments
            .iter()
            .rev()
            .map(|&argument| self.loose_bound(argument) - 1)
            .collect();
        for index in 0..self.loose_bound(term) {
            if !old_indices.contains(&index) && self.has_loose_index(term, index) {
                return None;
            }
        }
        let body = self.map_loose_indices(term, |index| {
            let new_index = old_indices.iter().position(|&old_index| old_index == index);
            new_index.expect("each loose index is an argument") as u32
        });
        Some(self.make_lambdas(arguments, body))
    }
}
