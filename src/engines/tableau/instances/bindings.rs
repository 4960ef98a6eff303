//! The values of a pattern clause's variables during the search for instances.
//!
//! There is no trail. A value is valid only if its variable is in the caller's `bound` set, so
//! returning to an earlier set undoes the bindings that were made since.

use crate::engines::tableau::pattern::PatternClause;
use crate::engines::tableau::variables::{Substitution, Variable, VariableSet};
use crate::logic::{Term, TermBank, TermView, Type};
use smallvec::SmallVec;

#[derive(Default)]
pub struct Bindings {
    terms: Vec<Term>,
    types: Vec<Option<Type>>,
    has_flex_heads: bool,
}

impl Bindings {
    /// Makes room for the variables of `pattern`.
    pub fn reset(&mut self, pattern: &PatternClause) {
        self.terms.clear();
        self.terms
            .resize(pattern.term_variables().len(), Term::FALSE);
        self.types.clear();
        self.types.resize(pattern.type_variable_count(), None);
        self.has_flex_heads = !pattern.flex_heads().is_empty();
    }

    /// Returns true if the pattern clause applies a variable to arguments.
    pub fn has_flex_heads(&self) -> bool {
        self.has_flex_heads
    }

    /// Returns the value of the term variable `index`, which must be bound.
    #[inline]
    pub fn term(&self, index: u32) -> Term {
        self.terms[index as usize]
    }

    pub fn iter_terms(&self, bound: VariableSet) -> impl Iterator<Item = Option<Term>> {
        let terms = self.terms.iter().enumerate();
        terms.map(move |(index, &term)| bound.contains(Variable::Term(index)).then_some(term))
    }

    /// Iterates over the types of a finished instance. An unbound type variable occurs in no
    /// literal, so its value is arbitrary.
    pub fn iter_ground_types(&self, bound: VariableSet) -> impl Iterator<Item = Type> {
        (0..self.types.len())
            .map(move |index| self.get_type(index, bound).unwrap_or(Type::INDIVIDUAL))
    }

    /// Returns the value of each bound type variable, and each unbound one unchanged.
    pub fn collect_types(&self, bank: &mut TermBank, bound: VariableSet) -> SmallVec<Type, 4> {
        (0..self.types.len())
            .map(|index| {
                self.get_type(index, bound)
                    .unwrap_or_else(|| bank.types.make_variable(index as u32))
            })
            .collect()
    }

    /// Applies the bindings of the `bound` variables to `term`.
    pub fn substitute(&self, bank: &mut TermBank, term: Term, bound: VariableSet) -> Term {
        let substitution = Substitution {
            types: self.collect_types(bank, bound),
            terms: self.iter_terms(bound).collect(),
        };
        substitution.apply(bank, term)
    }

    /// Binds the unbound `variable` to `value`. Returns false if `value` is not closed or its type
    /// does not match, and the caller then discards `bound`.
    #[inline]
    pub fn try_bind(
        &mut self,
        bank: &TermBank,
        variable: Term,
        value: Term,
        bound: &mut VariableSet,
    ) -> bool {
        let TermView::Variable(index) = bank.view(variable) else {
            unreachable!("{variable:?} is not a variable")
        };
        self.terms[index as usize] = value;
        bound.insert(Variable::Term(index as usize));
        !bank.has_loose_indices(value)
            && !bank.has_type_variables(value)
            && self.match_type(bank, bank.type_of(variable), bank.type_of(value), bound)
    }

    /// Matches two heads that are constants, with their type arguments, or de Bruijn indices.
    pub fn match_head(
        &mut self,
        bank: &TermBank,
        pattern: Term,
        target: Term,
        bound: &mut VariableSet,
    ) -> bool {
        if pattern == target {
            return true;
        }
        match (bank.view(pattern), bank.view(target)) {
            (
                TermView::Constant(symbol, types),
                TermView::Constant(target_symbol, target_types),
            ) => {
                symbol == target_symbol
                    && std::iter::zip(types, target_types)
                        .all(|(&ty, &target_type)| self.match_type(bank, ty, target_type, bound))
            }
            (TermView::Bound(index), TermView::Bound(target_index)) => index == target_index,
            _ => false,
        }
    }

    /// Matches the type `pattern` against `target`, and adds its type variables to `bound`.
    #[inline]
    pub fn match_type(
        &mut self,
        bank: &TermBank,
        pattern: Type,
        target: Type,
        bound: &mut VariableSet,
    ) -> bool {
        if bank.types.variable_bound(pattern) == 0 {
            return pattern == target;
        }
        for index in 0..self.types.len() {
            self.types[index] = self.get_type(index, *bound);
        }
        let is_match = bank.types.variable_bound(target) == 0
            && bank.types.try_match(pattern, target, &mut self.types);
        for (index, value) in self.types.iter().enumerate() {
            if value.is_some() {
                bound.insert(Variable::Type(index));
            }
        }
        is_match
    }

    #[inline]
    fn get_type(&self, index: usize, bound: VariableSet) -> Option<Type> {
        self.types[index].filter(|_| bound.contains(Variable::Type(index)))
    }
}
