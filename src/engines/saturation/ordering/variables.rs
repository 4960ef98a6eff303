//! The variables that the orderings count, which exclude those in types.

use crate::engines::saturation::terms::{TermId, TermTable};

/// Calls `visit` on each variable occurrence in `term` outside type arguments.
pub fn for_each_term_variable(terms: &TermTable, term: TermId, visit: &mut impl FnMut(TermId)) {
    if term.is_variable() {
        visit(term);
    } else if terms.node(term).variable_count > 0 {
        for &argument in terms.term_arguments(term) {
            for_each_term_variable(terms, argument, visit);
        }
    }
}
