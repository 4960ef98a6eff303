//! The index of the terms that superposition rewrites from and into.
//!
//! Binary resolution is superposition from a positive predicate literal into a negative one.

use super::fingerprint::Retrieval;
use super::fingerprint_index::FingerprintIndex;
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::clause_store::ClauseStore;
use crate::engines::saturation::literal::{Literal, SidePosition};
use crate::engines::saturation::terms::{TermId, TermStore, TermTable};

const OCCURRENCE_COST: u64 = 4;

/// A side of a positive literal from which superposition rewrites.
#[derive(Clone, Copy)]
pub struct FromTerm {
    pub term: TermId,
    pub clause: ClauseId,
    pub position: SidePosition,
}

/// A subterm into which superposition rewrites.
#[derive(Clone, Copy)]
pub struct IntoTerm {
    pub term: TermId,
    pub clause: ClauseId,
    /// The side that contains the subterm, or `None` if that side needs no ordering check.
    pub position: Option<SidePosition>,
}

/// The entries of inactive clauses are deleted lazily, when a query meets them.
#[derive(Default)]
pub struct SuperpositionIndex {
    from_terms: FingerprintIndex<FromTerm>,
    into_terms: FingerprintIndex<IntoTerm>,
}

impl SuperpositionIndex {
    /// Inserts the eligible literals of the clause `id`.
    pub fn insert(&mut self, terms: &mut TermTable, id: ClauseId, literals: &[Literal]) {
        for from in collect_from_terms(terms, id, enumerate_eligible(literals)) {
            self.from_terms.insert(terms, from.term, from);
        }
        for into in collect_into_terms(terms, id, enumerate_eligible(literals)) {
            self.into_terms.insert(terms, into.term, into);
        }
    }

    /// Calls `visit` on each from-term of an active clause that may unify with `query`.
    pub fn for_each_from_term(
        &mut self,
        terms: &mut TermStore,
        clauses: &ClauseStore,
        query: TermId,
        visit: impl FnMut(FromTerm),
    ) {
        let is_active = |from: &FromTerm| clauses.is_active(from.clause);
        for_each_active(&mut self.from_terms, terms, query, is_active, visit);
    }

    /// Calls `visit` on each into-term of an active clause that may unify with `query`.
    pub fn for_each_into_term(
        &mut self,
        terms: &mut TermStore,
        clauses: &ClauseStore,
        query: TermId,
        visit: impl FnMut(IntoTerm),
    ) {
        let is_active = |into: &IntoTerm| clauses.is_active(into.clause);
        for_each_active(&mut self.into_terms, terms, query, is_active, visit);
    }
}

fn for_each_active<T: Copy>(
    index: &mut FingerprintIndex<T>,
    terms: &mut TermStore,
    query: TermId,
    is_active: impl Fn(&T) -> bool,
    mut visit: impl FnMut(T),
) {
    index.for_each_candidate(
        terms,
        query,
        Retrieval::Unifiable,
        |terms, _, occurrences| {
            terms.charge(OCCURRENCE_COST * occurrences.len() as u64);
            occurrences.retain(|occurrence| is_active(occurrence));
            for &occurrence in occurrences.iter() {
                visit(occurrence);
            }
        },
    );
}

/// Returns the eligible literals with their indices.
pub fn enumerate_eligible(literals: &[Literal]) -> impl Iterator<Item = (usize, &Literal)> {
    literals
        .iter()
        .enumerate()
        .filter(|(_, literal)| literal.is_eligible)
}

/// Returns the from-terms of `literals`, which are literals of `clause` with their indices.
pub fn collect_from_terms<'a>(
    terms: &TermTable,
    clause: ClauseId,
    literals: impl IntoIterator<Item = (usize, &'a Literal)>,
) -> Vec<FromTerm> {
    let mut from_terms = Vec::new();
    for (literal_index, literal) in literals {
        if !literal.is_positive {
            continue;
        }
        for (side_index, &term) in literal.maximal_sides().iter().enumerate() {
            // An applied variable in an equation would rewrite every term of its type.
            if literal.is_predicate() || !terms.is_flex(term) {
                let position = SidePosition::new(literal_index, side_index);
                from_terms.push(FromTerm {
                    term,
                    clause,
                    position,
                });
            }
        }
    }
    from_terms
}

/// Returns the distinct into-terms of `literals`, which are literals of `clause` with their
/// indices.
pub fn collect_into_terms<'a>(
    terms: &TermTable,
    clause: ClauseId,
    literals: impl IntoIterator<Item = (usize, &'a Literal)>,
) -> Vec<IntoTerm> {
    let mut into_terms = Vec::new();
    for (literal_index, literal) in literals {
        for (side_index, &side) in literal.maximal_sides().iter().enumerate() {
            let position =
                (!literal.is_oriented).then(|| SidePosition::new(literal_index, side_index));
            terms.walk_subterms(side, &mut |term| {
                let is_atom = term == side && literal.is_predicate();
                let is_rewritable = if is_atom {
                    !literal.is_positive
                } else {
                    !term.is_truth_value() && !terms.is_flex(term)
                };
                if is_rewritable {
                    into_terms.push(IntoTerm {
                        term,
                        clause,
                        position,
                    });
                }
                !terms.is_higher_order(term)
            });
        }
    }
    // Simultaneous superposition rewrites all occurrences of a term in one inference.
    into_terms.sort_by_key(|into| into.term);
    into_terms.dedup_by(|duplicate, kept| {
        let is_same_term = duplicate.term == kept.term;
        if is_same_term && duplicate.position != kept.position {
            kept.position = None;
        }
        is_same_term
    });
    into_terms
}
