//! Determines which subterms of the goal a term generalizes, if its variables are all distinct.

use crate::engines::saturation::terms::{TermId, TermTable};
use ahash::HashMap;

/// A set of subterms of the goal, with one bit for each.
pub type GoalSubtermSet = u64;

#[derive(Clone, Default)]
pub struct GoalMatcher {
    indices: HashMap<TermId, usize>,
    /// For each subterm, the set that has only its argument at each position. The set is empty for
    /// a variable, and for an argument that has no index.
    argument_sets: Vec<Vec<GoalSubtermSet>>,
    /// The subterms that have each functor as their head.
    sets_by_functor: Vec<GoalSubtermSet>,
}

impl GoalMatcher {
    /// Adds the subterms of `term`, innermost first, while there are free bits. Returns the set that
    /// has only `term`.
    pub fn insert(&mut self, terms: &TermTable, term: TermId) -> GoalSubtermSet {
        let Some(functor) = terms.head(term) else {
            return 0;
        };
        if let Some(index) = self.indices.get(&term) {
            return 1 << index;
        }
        let arguments = terms.term_arguments(term).iter();
        let argument_sets = arguments
            .map(|&argument| self.insert(terms, argument))
            .collect();
        let index = self.argument_sets.len();
        if index == GoalSubtermSet::BITS as usize {
            return 0;
        }
        self.indices.insert(term, index);
        self.argument_sets.push(argument_sets);
        self.sets_by_functor.resize(terms.functors().len(), 0);
        self.sets_by_functor[functor.index()] |= 1 << index;
        1 << index
    }

    /// Returns the subterms that `term` generalizes. `get_matches` returns them for an argument that
    /// is not a variable.
    #[inline]
    pub fn find_matches(
        &self,
        terms: &TermTable,
        term: TermId,
        get_matches: impl Fn(TermId) -> GoalSubtermSet,
    ) -> GoalSubtermSet {
        let functor_index = terms.node(term).functor.index();
        let mut matches = self
            .sets_by_functor
            .get(functor_index)
            .map_or(0, |&set| set);
        for (position, &argument) in terms.term_arguments(term).iter().enumerate() {
            if argument.is_variable() || matches == 0 {
                continue;
            }
            let argument_matches = get_matches(argument);
            let mut candidates = if argument_matches == 0 { 0 } else { matches };
            matches = 0;
            while candidates != 0 {
                let index = candidates.trailing_zeros();
                candidates &= candidates - 1;
                if self.argument_sets[index as usize][position] & argument_matches != 0 {
                    matches |= 1 << index;
                }
            }
        }
        matches
    }
}
