//! The Knuth-Bendix ordering in linear time, after Löchner, "Things to Know when Implementing KBO"
//! (2006). One traversal compares the terms and accumulates the variable balances.

use super::variables::for_each_term_variable;
use crate::engines::saturation::terms::{TermId, TermTable};
use std::cmp::Ordering::{self, Equal, Greater, Less};

const COMPARISON_COST: u64 = 6;
const VARIABLE_COST: u64 = 5;

#[derive(Default)]
pub struct Kbo {
    /// For each variable, its occurrences on the left minus its occurrences on the right.
    balances: Vec<i32>,
    /// The indices of the balances to reset after the comparison.
    touched_indices: Vec<u32>,
    positive_balance_count: u32,
    negative_balance_count: u32,
    cost: u64,
}

impl Kbo {
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// Compares two different terms. Returns `None` if they are incomparable. With
    /// `ORDERS_VARIABLES`, a variable with a greater index is taken to be greater.
    pub fn compare<const ORDERS_VARIABLES: bool>(
        &mut self,
        terms: &TermTable,
        left: TermId,
        right: TermId,
    ) -> Option<Ordering> {
        debug_assert_ne!(left, right);
        let result = self.compare_and_balance::<ORDERS_VARIABLES>(terms, left, right);
        for index in self.touched_indices.drain(..) {
            self.balances[index as usize] = 0;
        }
        self.positive_balance_count = 0;
        self.negative_balance_count = 0;
        result
    }

    /// Compares the terms, and adds their variables to the balances.
    fn compare_and_balance<const ORDERS_VARIABLES: bool>(
        &mut self,
        terms: &TermTable,
        left: TermId,
        right: TermId,
    ) -> Option<Ordering> {
        crate::limits::count_step();
        self.cost += COMPARISON_COST;
        let by_weight = terms.weight(left).cmp(&terms.weight(right));
        let order =
            if by_weight == Equal && !left.is_variable() && terms.head(left) == terms.head(right) {
                self.compare_arguments::<ORDERS_VARIABLES>(terms, left, right)?
            } else {
                self.add_to_balances(terms, left, right);
                let rank = |term: TermId| (!term.is_variable()).then(|| terms.functor(term).rank);
                by_weight.then_with(|| rank(left).cmp(&rank(right)))
            };
        if ORDERS_VARIABLES {
            return match (left.is_variable(), right.is_variable()) {
                (true, true) => Some(left.cmp(&right)),
                _ => (order != Equal && self.is_dominant(order)).then_some(order),
            };
        }
        match order {
            Greater if self.negative_balance_count == 0 => Some(Greater),
            Less if self.positive_balance_count == 0 => Some(Less),
            _ => None,
        }
    }

    /// Compares the first pair of different arguments, and adds all such pairs to the balances.
    #[inline]
    fn compare_arguments<const ORDERS_VARIABLES: bool>(
        &mut self,
        terms: &TermTable,
        left: TermId,
        right: TermId,
    ) -> Option<Ordering> {
        let pairs = terms
            .term_arguments(left)
            .iter()
            .zip(terms.term_arguments(right));
        let mut different_pairs = pairs.filter(|(left, right)| left != right);
        let (&first_left, &first_right) = different_pairs.next()?;
        let order = self.compare_and_balance::<ORDERS_VARIABLES>(terms, first_left, first_right);
        for (&left, &right) in different_pairs {
            self.add_to_balances(terms, left, right);
        }
        order
    }

    /// Returns true if the side that `order` makes greater has at least as many occurrences of the
    /// variables from each index on.
    fn is_dominant(&self, order: Ordering) -> bool {
        let mut sum = 0;
        self.balances.iter().rev().all(|balance| {
            sum += balance;
            sum.cmp(&0) != order.reverse()
        })
    }

    fn add_to_balances(&mut self, terms: &TermTable, left: TermId, right: TermId) {
        for_each_term_variable(terms, left, &mut |variable| {
            self.change_balance(variable, 1)
        });
        for_each_term_variable(terms, right, &mut |variable| {
            self.change_balance(variable, -1)
        });
    }

    #[inline]
    fn change_balance(&mut self, variable: TermId, change: i32) {
        let index = variable.index();
        if self.balances.len() <= index {
            self.balances.resize(index + 1, 0);
        }
        let before = self.balances[index];
        let after = before + change;
        self.balances[index] = after;
        self.positive_balance_count += u32::from(after > 0);
        self.positive_balance_count -= u32::from(before > 0);
        self.negative_balance_count += u32::from(after < 0);
        self.negative_balance_count -= u32::from(before < 0);
        self.touched_indices.push(index as u32);
        self.cost += VARIABLE_COST;
    }
}
