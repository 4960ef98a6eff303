//! An index from a predicate and a ground subterm to the ground atoms that have both.

use crate::engines::connection::ids::FunctorId;
use crate::engines::connection::terms::{TermId, TermList, TermStore};
use ahash::HashMap;
use smallvec::SmallVec;

/// The number of atoms that are kept for one subterm. The first atoms tend to be the simplest.
const MAX_POSTING_COUNT: usize = 256;
/// The number of subterms of an atom that an insertion or a lookup visits.
const MAX_SUBTERM_COUNT: usize = 100;
const INSERT_SUBTERM_TICKS: u64 = 3;

#[derive(Default)]
pub struct AtomIndex {
    /// The SAT variables of the atoms. The subterm [`TermId::NONE`] has all those of a predicate.
    postings: HashMap<(FunctorId, TermId), SmallVec<u32, 4>>,
}

impl AtomIndex {
    /// Inserts the ground `atom`, whose SAT variable is `variable`.
    pub fn insert(&mut self, terms: &TermStore, atom: TermId, variable: u32, ticks: &mut u64) {
        let (predicate, arguments) = terms.decompose(atom);
        self.postings
            .entry((predicate, TermId::NONE))
            .or_default()
            .push(variable);
        let mut pending = TermList::from(arguments);
        for _ in 0..MAX_SUBTERM_COUNT {
            let Some(subterm) = pending.pop() else { break };
            *ticks += INSERT_SUBTERM_TICKS;
            let variables = self.postings.entry((predicate, subterm)).or_default();
            // If a term's list is full, so are those of its subterms.
            if variables.len() < MAX_POSTING_COUNT && variables.last() != Some(&variable) {
                variables.push(variable);
                pending.extend(terms.arguments(subterm));
            }
        }
    }

    /// Returns the shortest list that the predicate or a ground subterm of `pattern` has.
    pub fn find_candidates(&self, terms: &TermStore, pattern: TermId) -> &[u32] {
        let predicate = terms.functor(pattern);
        let get_postings = |subterm| {
            self.postings
                .get(&(predicate, subterm))
                .map_or(&[][..], SmallVec::as_slice)
        };
        let mut shortest = get_postings(TermId::NONE);
        let mut pending = TermList::from([pattern]);
        for _ in 0..MAX_SUBTERM_COUNT {
            let Some(subterm) = pending.pop() else { break };
            if subterm.is_ground() {
                shortest = std::cmp::min_by_key(shortest, get_postings(subterm), |list| list.len());
            } else if !subterm.is_variable() {
                pending.extend(terms.arguments(subterm));
            }
        }
        shortest
    }
}
