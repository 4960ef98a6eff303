//! The lexicographic path ordering, after Löchner, "Things to Know when Implementing LPO" (2006).

use super::variables::for_each_term_variable;
use crate::engines::saturation::terms::{TermId, TermTable};
use std::cmp::Ordering::{self, Equal, Greater, Less};

const COMPARISON_COST: u64 = 5;

#[derive(Default)]
pub struct Lpo {
    cost: u64,
}

impl Lpo {
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// Compares two different terms. Returns `None` if they are incomparable.
    pub fn compare(&mut self, terms: &TermTable, left: TermId, right: TermId) -> Option<Ordering> {
        if self.is_greater::<false>(terms, left, right) {
            Some(Greater)
        } else if self.is_greater::<false>(terms, right, left) {
            Some(Less)
        } else {
            None
        }
    }

    /// With `ORDERS_VARIABLES`, a variable with a greater index is taken to be greater.
    pub fn is_greater<const ORDERS_VARIABLES: bool>(
        &mut self,
        terms: &TermTable,
        left: TermId,
        right: TermId,
    ) -> bool {
        crate::limits::count_step();
        self.cost += COMPARISON_COST;
        if left == right {
            return false;
        }
        if right.is_variable() {
            let mut occurs = false;
            for_each_term_variable(terms, left, &mut |variable| {
                occurs |= variable == right || ORDERS_VARIABLES && variable > right;
            });
            return occurs;
        }
        if left.is_variable() {
            return false;
        }
        let mut left_arguments = terms.term_arguments(left);
        let mut right_arguments = terms.term_arguments(right);
        let by_rank = terms.functor(left).rank.cmp(&terms.functor(right).rank);
        let mut is_lexicographically_greater = by_rank == Greater;
        if by_rank == Equal {
            let mut pairs = left_arguments.iter().zip(right_arguments);
            let Some(index) = pairs.position(|(left, right)| left != right) else {
                return false;
            };
            is_lexicographically_greater = self.is_greater::<ORDERS_VARIABLES>(
                terms,
                left_arguments[index],
                right_arguments[index],
            );
            left_arguments = &left_arguments[index + 1..];
            right_arguments = &right_arguments[index + 1..];
        }
        if is_lexicographically_greater {
            right_arguments
                .iter()
                .all(|&argument| self.is_greater::<ORDERS_VARIABLES>(terms, left, argument))
        } else {
            left_arguments.iter().any(|&argument| {
                argument == right || self.is_greater::<ORDERS_VARIABLES>(terms, argument, right)
            })
        }
    }
}
