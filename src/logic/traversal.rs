//! Read-only traversals of terms. Each visits a shared subterm once.

use super::contents::Contents;
use super::term::{Term, TermView};
use super::term_bank::TermBank;
use super::types::TypeView;
use crate::limits::{count_step, with_stack_growth};
use ahash::HashSet;

impl TermBank {
    /// Calls `visit` on each distinct subterm of `roots`, in preorder. Skips the children of a term
    /// for which `visit` returns false.
    pub fn walk(&self, roots: &[Term], mut visit: impl FnMut(Term) -> bool) {
        let mut visited = HashSet::default();
        let mut stack: Vec<Term> = roots.iter().rev().copied().collect();
        while let Some(term) = stack.pop() {
            count_step();
            if !visited.insert(term) || !visit(term) {
                continue;
            }
            match self.view(term) {
                TermView::Applied(head, arguments) => {
                    stack.extend(arguments.iter().rev());
                    stack.push(head);
                }
                TermView::Lambda(body) => stack.push(body),
                _ => {}
            }
        }
    }

    /// Calls `visit` on every type that occurs in `terms`, and on the types inside those.
    pub fn walk_types(&self, terms: &[Term], mut visit: impl FnMut(&TypeView)) {
        self.walk(terms, |term| {
            if let TermView::Constant(_, type_arguments) = self.view(term) {
                for &ty in type_arguments {
                    self.types.walk(ty, &mut visit);
                }
            }
            self.types.walk(self.type_of(term), &mut visit);
            true
        });
    }

    /// Returns the free variables of `terms`, in order of first occurrence.
    pub fn collect_variables(&self, terms: &[Term]) -> Vec<Term> {
        let mut variables = Vec::new();
        self.walk(terms, |term| {
            if let TermView::Variable(_) = self.view(term) {
                variables.push(term);
            }
            self.has_variables(term)
        });
        variables
    }

    /// Returns the non-logical constants of `terms`, in order of first occurrence.
    pub fn collect_constants(&self, terms: &[Term]) -> Vec<Term> {
        let mut constants = Vec::new();
        self.walk(terms, |term| {
            if let TermView::Constant(symbol, _) = self.view(term)
                && !symbol.is_logical()
            {
                constants.push(term);
            }
            true
        });
        constants
    }

    pub fn has_distinct_objects(&self, term: Term) -> bool {
        self.has_contents(term, Contents::DISTINCT_OBJECTS)
    }

    /// Returns the numbers of the type variables of `terms`, in order of first occurrence.
    pub fn collect_type_variables(&self, terms: &[Term]) -> Vec<u32> {
        let mut numbers = Vec::new();
        if terms.iter().any(|&term| self.has_type_variables(term)) {
            self.walk_types(terms, |view| {
                if let TypeView::Variable(number) = view
                    && !numbers.contains(number)
                {
                    numbers.push(*number);
                }
            });
        }
        numbers
    }

    /// Returns one more than the greatest type variable of `terms`, or 0 if they have none.
    pub fn type_variable_bound(&self, terms: &[Term]) -> u32 {
        let max_number = self.collect_type_variables(terms).into_iter().max();
        max_number.map_or(0, |number| number + 1)
    }

    /// Returns true if one of the `candidates` is a subterm of `term`.
    pub fn contains_any_subterm(&self, term: Term, candidates: &[Term]) -> bool {
        let mut is_found = false;
        self.walk(&[term], |subterm| {
            is_found |= candidates.contains(&subterm);
            !is_found
        });
        is_found
    }

    /// Returns true if the de Bruijn `index` is loose in `term`.
    pub fn has_loose_index(&self, term: Term, index: u32) -> bool {
        let loose_bound = self.loose_bound(term);
        if loose_bound <= index + 1 {
            return loose_bound == index + 1;
        }
        with_stack_growth(|| match self.view(term) {
            TermView::Applied(head, arguments) => {
                self.has_loose_index(head, index)
                    || arguments
                        .iter()
                        .any(|&argument| self.has_loose_index(argument, index))
            }
            TermView::Lambda(body) => self.has_loose_index(body, index + 1),
            _ => false,
        })
    }
}
