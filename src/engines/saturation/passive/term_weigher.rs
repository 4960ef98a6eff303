//! The term weights that need a traversal: the discounts for repeated subterms, as in Twee, and for
//! generalizations of the goal's subterms, as in E.

use super::goal_matcher::{GoalMatcher, GoalSubtermSet};
use crate::engines::saturation::mode::QueueOptions;
use crate::engines::saturation::terms::{TermId, TermTable};
use ahash::HashMap;

const VISIT_COST: u64 = 12;

#[derive(Clone, Copy)]
struct WeighedTerm {
    weight: f32,
    goal_matches: GoalSubtermSet,
}

#[derive(Default)]
pub struct TermWeigher {
    goal_matcher: GoalMatcher,
    /// The subterms that the current clause has had so far.
    visited_terms: HashMap<TermId, WeighedTerm>,
    cost: u64,
}

impl TermWeigher {
    /// Returns true if the weights of a queue differ from those that each term caches.
    #[inline]
    pub fn is_needed(options: &QueueOptions) -> bool {
        options.repeated_term_factor != 1.0 || options.goal_term_factor != 1.0
    }

    pub fn add_goal_term(&mut self, terms: &TermTable, term: TermId) {
        self.goal_matcher.insert(terms, term);
    }

    pub fn take_cost(&mut self) -> u64 {
        std::mem::take(&mut self.cost)
    }

    /// Forgets the subterms of the previous clause.
    pub fn start_clause(&mut self) {
        self.visited_terms.clear();
    }

    pub fn compute_weight(
        &mut self,
        options: &QueueOptions,
        terms: &TermTable,
        variable_weight: f32,
        term: TermId,
    ) -> f32 {
        if term.is_variable() {
            return variable_weight;
        }
        self.cost += VISIT_COST;
        if let Some(&WeighedTerm { weight, .. }) = self.visited_terms.get(&term) {
            // A repeated term is no lighter than one symbol.
            return (options.repeated_term_factor * weight).max(weight.min(1.0));
        }
        let mut weight = 0.0;
        for &argument in terms.term_arguments(term) {
            weight += self.compute_weight(options, terms, variable_weight, argument);
        }
        let get_matches = |argument| self.visited_terms[&argument].goal_matches;
        let goal_matches = self.goal_matcher.find_matches(terms, term, get_matches);
        let functor = terms.functor(term);
        let mut head_weight = f32::from(functor.size);
        if functor.is_in_goal {
            head_weight *= options.goal_symbol_weight;
        }
        if goal_matches != 0 {
            head_weight *= options.goal_term_factor;
        }
        weight += head_weight;
        self.visited_terms.insert(
            term,
            WeighedTerm {
                weight,
                goal_matches,
            },
        );
        weight
    }
}
