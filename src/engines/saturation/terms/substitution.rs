//! Substitution and replacement in terms. All results are in βη-normal form.

use super::functor::TermFlags;
use super::store::TermStore;
use super::term_id::{TermId, TermList};

const TRAVERSAL_COST: u64 = 3;

/// Returns `term` with `transform` applied to each of its type and term arguments.
#[inline]
pub fn map_arguments(
    terms: &mut TermStore,
    term: TermId,
    mut transform: impl FnMut(&mut TermStore, TermId) -> TermId,
) -> TermId {
    let mut node = *terms.node(term);
    let functor = node.functor;
    let flags = node.flags;
    let mut spilled_arguments;
    let arguments = match node.inline_arguments_mut() {
        Some(arguments) => arguments,
        None => {
            spilled_arguments = TermList::from(terms.arguments(term));
            &mut spilled_arguments[..]
        }
    };
    crate::limits::count_step();
    terms.charge(TRAVERSAL_COST);
    let mut is_changed = false;
    for argument in arguments.iter_mut() {
        let transformed = transform(terms, *argument);
        is_changed |= transformed != *argument;
        *argument = transformed;
    }
    if !is_changed {
        term
    } else if flags.contains(TermFlags::HIGHER_ORDER) {
        terms.normalize_application(functor, arguments)
    } else {
        terms.intern(functor, arguments)
    }
}

/// Returns `term` with each variable `i` replaced by `bindings[i]`. A variable is unchanged if its
/// binding is missing or [`TermId::NONE`].
pub fn substitute(terms: &mut TermStore, term: TermId, bindings: &[TermId]) -> TermId {
    if term.is_variable() {
        match bindings.get(term.index()) {
            Some(&value) if value != TermId::NONE => value,
            _ => term,
        }
    } else if terms.is_ground(term) {
        term
    } else {
        map_arguments(terms, term, |terms, argument| {
            substitute(terms, argument, bindings)
        })
    }
}

/// Returns the bindings for [`substitute`] that replace only `variable`, by `value`.
pub fn single_binding(variable: TermId, value: TermId) -> Vec<TermId> {
    debug_assert!(variable.is_variable(), "{variable:?} is not a variable");
    let mut bindings = vec![TermId::NONE; variable.index() + 1];
    bindings[variable.index()] = value;
    bindings
}

/// Returns `term` with each `target` outside λ-terms and applied variables replaced by
/// `replacement`.
pub fn replace_subterm(
    terms: &mut TermStore,
    term: TermId,
    target: TermId,
    replacement: TermId,
) -> TermId {
    if term == target {
        replacement
    } else if terms.size(term) <= terms.size(target) || terms.is_higher_order(term) {
        term
    } else {
        map_arguments(terms, term, |terms, argument| {
            replace_subterm(terms, argument, target, replacement)
        })
    }
}
