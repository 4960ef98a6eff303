//! Substitution of terms and types, and β- and η-reduction.
//!
//! Substitution is hereditary: it rebuilds each changed node with `apply` and `make_lambda`, which
//! reduce any new redex at once. So results are normal. Subterms with nothing to replace are
//! skipped.

use super::term::{Term, TermList, TermView};
use super::term_bank::TermBank;
use super::types::Type;
use crate::limits::with_stack_growth;
use ahash::HashMap;
use smallvec::SmallVec;

/// A smaller term is cheaper to process again than to cache.
const MIN_CACHED_SIZE: u16 = 256;

/// The leaves that a traversal replaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LeafKind {
    LooseIndex,
    FreeVariable,
    LooseIndexOrFreeVariable,
}

impl TermBank {
    /// Shifts the loose indices of `term`, to move it under `binder_count` more binders.
    pub fn lift(&mut self, term: Term, binder_count: u32) -> Term {
        if binder_count == 0 {
            return term;
        }
        self.map_loose_indices(term, |index| index + binder_count)
    }

    /// Replaces each loose index `i` of `term` by the index `new_index(i)`.
    pub fn map_loose_indices(&mut self, term: Term, new_index: impl Fn(u32) -> u32) -> Term {
        self.replace_loose_indices(term, |bank, index, ty, depth| {
            bank.make_bound(new_index(index) + depth, ty)
        })
    }

    /// Replaces the loose indices of `term` by `values`, the last of which is for index 0. Greater
    /// indices are shifted down by the number of values. Panics if a value has the wrong type.
    pub fn substitute_bound(&mut self, term: Term, values: &[Term]) -> Term {
        let value_count = values.len() as u32;
        self.replace_loose_indices(term, |bank, index, ty, depth| {
            if index >= value_count {
                return bank.make_bound(index - value_count + depth, ty);
            }
            let value = values[(value_count - 1 - index) as usize];
            assert_eq!(bank.type_of(value), ty, "wrong type for index {index}");
            bank.lift(value, depth)
        })
    }

    /// Replaces each free variable of `term` for which `lookup` returns a term, of the same type.
    pub fn substitute_variables(
        &mut self,
        term: Term,
        mut lookup: impl FnMut(&mut Self, Term) -> Option<Term>,
    ) -> Term {
        self.replace_leaves(
            term,
            LeafKind::FreeVariable,
            |bank, variable, depth| match lookup(bank, variable) {
                Some(value) => bank.lift(value, depth),
                None => variable,
            },
        )
    }

    /// Replaces each outermost subterm of `term` for which `lookup` returns a term. That term must
    /// have the subterm's type, and either the same loose indices or none.
    pub fn replace_subterms(
        &mut self,
        term: Term,
        mut lookup: impl FnMut(&mut Self, Term) -> Option<Term>,
    ) -> Term {
        self.replace_subterms_cached(term, &mut lookup, &mut HashMap::default())
    }

    /// Replaces each type variable `i` in `term` by `values[i]`. Variables past the end are kept.
    pub fn instantiate_types(&mut self, term: Term, values: &[Type]) -> Term {
        if values.is_empty() {
            return term;
        }
        self.instantiate_types_cached(term, values, &mut HashMap::default())
    }

    /// Returns the parameter type and the body of `function`, after η-expansion if necessary.
    pub fn open_lambda(&mut self, function: Term) -> (Type, Term) {
        let parameter_type = self.parameter_type_of(function);
        if let TermView::Lambda(body) = self.view(function) {
            return (parameter_type, body);
        }
        let lifted = self.lift(function, 1);
        let parameter = self.make_bound(0, parameter_type);
        (parameter_type, self.apply(lifted, &[parameter]))
    }

    /// Returns the normal form of the λ-term `function` applied to `arguments`.
    pub(super) fn beta_reduce(&mut self, function: Term, arguments: &[Term]) -> Term {
        let mut body = function;
        let mut bound_count = 0;
        while let TermView::Lambda(inner_body) = self.view(body)
            && let Some(&argument) = arguments.get(bound_count)
        {
            let parameter_type = self.parameter_type_of(body);
            assert_eq!(
                self.type_of(argument),
                parameter_type,
                "wrong argument type"
            );
            body = inner_body;
            bound_count += 1;
        }
        let (bound_arguments, remaining_arguments) = arguments.split_at(bound_count);
        let reduct = self.substitute_bound(body, bound_arguments);
        with_stack_growth(|| self.apply(reduct, remaining_arguments))
    }

    /// Returns `f` if `body` is `f x`, where `x` is de Bruijn index 0 and does not occur in `f`.
    pub(super) fn eta_reduce(&mut self, body: Term) -> Option<Term> {
        let (head, arguments) = self.spine(body);
        let (&last, others) = arguments.split_last()?;
        let is_redex = self.view(last) == TermView::Bound(0)
            && !self.has_loose_index(head, 0)
            && !others.iter().any(|&other| self.has_loose_index(other, 0));
        if !is_redex {
            return None;
        }
        let function = self.truncate_arguments(body, others.len());
        Some(self.map_loose_indices(function, |index| index - 1))
    }

    /// Replaces each loose index by `replace(bank, index, type, depth)`, where `index` is relative
    /// to the root of `term`, and `depth` is the number of binders between the root and the index.
    fn replace_loose_indices(
        &mut self,
        term: Term,
        mut replace: impl FnMut(&mut Self, u32, Type, u32) -> Term,
    ) -> Term {
        self.replace_leaves(term, LeafKind::LooseIndex, |bank, leaf, depth| {
            let index = bank.loose_bound(leaf) - 1;
            replace(bank, index - depth, bank.type_of(leaf), depth)
        })
    }

    /// Replaces each leaf of the given `kind` by `replace(bank, leaf, depth)`, from left to right.
    /// `depth` is the number of binders above the leaf.
    #[inline]
    pub(super) fn replace_leaves(
        &mut self,
        term: Term,
        kind: LeafKind,
        replace: impl FnMut(&mut Self, Term, u32) -> Term,
    ) -> Term {
        let mut replacer = LeafReplacer {
            kind,
            replace,
            cache: None,
        };
        replacer.visit(self, term, 0)
    }

    fn replace_subterms_cached(
        &mut self,
        term: Term,
        lookup: &mut impl FnMut(&mut Self, Term) -> Option<Term>,
        cache: &mut HashMap<Term, Term>,
    ) -> Term {
        if let Some(&result) = cache.get(&term) {
            return result;
        }
        if let Some(replacement) = lookup(self, term) {
            return replacement;
        }
        if self.size(term) == 1 {
            return term;
        }
        let result = with_stack_growth(|| {
            self.map_children(term, |bank, child, _| {
                bank.replace_subterms_cached(child, lookup, cache)
            })
        });
        cache.insert(term, result);
        result
    }

    /// Rebuilds an application or a λ-term from `map(bank, child, binder_count)` for each child.
    /// `binder_count` is 1 for the body of a λ-term, and otherwise 0.
    #[inline]
    fn map_children(
        &mut self,
        term: Term,
        mut map: impl FnMut(&mut Self, Term, u32) -> Term,
    ) -> Term {
        if let TermView::Lambda(body) = self.view(term) {
            let body = map(self, body, 1);
            return self.make_lambda(self.parameter_type_of(term), body);
        }
        let (head, arguments) = self.spine(term);
        let mut arguments = TermList::from(arguments);
        let head = map(self, head, 0);
        for argument in &mut arguments {
            *argument = map(self, *argument, 0);
        }
        self.apply(head, &arguments)
    }

    fn instantiate_types_cached(
        &mut self,
        term: Term,
        values: &[Type],
        cache: &mut HashMap<Term, Term>,
    ) -> Term {
        if !self.has_type_variables(term) {
            return term;
        }
        if let Some(&result) = cache.get(&term) {
            return result;
        }
        let result = with_stack_growth(|| match self.view(term) {
            TermView::Variable(number) => {
                let ty = self.types.instantiate(self.type_of(term), values);
                self.make_variable(number, ty)
            }
            TermView::Bound(index) => {
                let ty = self.types.instantiate(self.type_of(term), values);
                self.make_bound(index, ty)
            }
            TermView::Constant(symbol, type_arguments) => {
                let mut type_arguments = SmallVec::<Type, 4>::from(type_arguments);
                for ty in &mut type_arguments {
                    *ty = self.types.instantiate(*ty, values);
                }
                self.make_constant(symbol, &type_arguments)
            }
            TermView::Applied(head, arguments) => {
                let mut arguments = TermList::from(arguments);
                for argument in &mut arguments {
                    *argument = self.instantiate_types_cached(*argument, values, cache);
                }
                let head = self.instantiate_types_cached(head, values, cache);
                self.apply(head, &arguments)
            }
            TermView::Lambda(body) => {
                let parameter_type = self.types.instantiate(self.parameter_type_of(term), values);
                let body = self.instantiate_types_cached(body, values, cache);
                self.make_lambda(parameter_type, body)
            }
        });
        if self.size(term) >= MIN_CACHED_SIZE {
            cache.insert(term, result);
        }
        result
    }
}

/// The state of one call of `TermBank::replace_leaves`.
struct LeafReplacer<F> {
    kind: LeafKind,
    replace: F,
    /// The results for large subterms, by subterm and depth. Most calls never create this table.
    cache: Option<HashMap<(Term, u32), Term>>,
}

impl<F: FnMut(&mut TermBank, Term, u32) -> Term> LeafReplacer<F> {
    #[inline]
    fn visit(&mut self, bank: &mut TermBank, term: Term, depth: u32) -> Term {
        let has_loose_indices = bank.loose_bound(term) > depth;
        let is_affected = match self.kind {
            LeafKind::LooseIndex => has_loose_indices,
            LeafKind::FreeVariable => bank.has_variables(term),
            LeafKind::LooseIndexOrFreeVariable => has_loose_indices || bank.has_variables(term),
        };
        if !is_affected {
            return term;
        }
        match bank.size(term) {
            1 => (self.replace)(bank, term, depth),
            ..MIN_CACHED_SIZE => with_stack_growth(|| self.visit_children(bank, term, depth)),
            _ => self.visit_children_cached(bank, term, depth),
        }
    }

    fn visit_children_cached(&mut self, bank: &mut TermBank, term: Term, depth: u32) -> Term {
        if let Some(&result) = self.cache.get_or_insert_default().get(&(term, depth)) {
            return result;
        }
        let result = with_stack_growth(|| self.visit_children(bank, term, depth));
        self.cache
            .get_or_insert_default()
            .insert((term, depth), result);
        result
    }

    fn visit_children(&mut self, bank: &mut TermBank, term: Term, depth: u32) -> Term {
        bank.map_children(term, |bank, child, binder_count| {
            self.visit(bank, child, depth + binder_count)
        })
    }
}
