//! The mode's term ordering, and its multiset extension to literals.
//!
//! Both orderings ignore types, and make `$true` the least term.

use super::kbo::Kbo;
use super::lpo::Lpo;
use super::variables::for_each_term_variable;
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::mode::OrderingKind;
use crate::engines::saturation::terms::{TermId, TermTable};
use std::cmp::Ordering::{self, Equal, Greater, Less};

pub enum TermOrdering {
    Kbo(Kbo),
    Lpo(Lpo),
}

impl TermOrdering {
    pub fn new(kind: OrderingKind) -> Self {
        match kind {
            OrderingKind::Kbo => Self::Kbo(Kbo::default()),
            OrderingKind::Lpo => Self::Lpo(Lpo::default()),
        }
    }

    pub fn cost(&self) -> u64 {
        match self {
            Self::Kbo(kbo) => kbo.cost(),
            Self::Lpo(lpo) => lpo.cost(),
        }
    }

    /// Compares two terms. Returns `None` if they are incomparable or too large to compare.
    pub fn compare(&mut self, terms: &TermTable, left: TermId, right: TermId) -> Option<Ordering> {
        if left == right {
            return Some(Equal);
        }
        if right == TermId::TRUE {
            return Some(Greater);
        }
        if left == TermId::TRUE {
            return Some(Less);
        }
        if exceeds_size_limit(terms, left, right) {
            return None;
        }
        match self {
            Self::Kbo(kbo) => kbo.compare::<false>(terms, left, right),
            Self::Lpo(lpo) => lpo.compare(terms, left, right),
        }
    }

    pub fn is_greater(&mut self, terms: &TermTable, left: TermId, right: TermId) -> bool {
        if exceeds_size_limit(terms, left, right) {
            return false;
        }
        match self {
            Self::Kbo(_) => {
                terms.weight(left) >= terms.weight(right)
                    && self.compare(terms, left, right) == Some(Greater)
            }
            Self::Lpo(lpo) => lpo.is_greater::<false>(terms, left, right),
        }
    }

    /// Returns true if `left` is greater than `right` under every substitution that gives a greater
    /// term to a variable with a greater index.
    pub fn is_greater_with_ordered_variables(
        &mut self,
        terms: &TermTable,
        left: TermId,
        right: TermId,
    ) -> bool {
        if left == right || exceeds_size_limit(terms, left, right) {
            return false;
        }
        match self {
            Self::Kbo(kbo) => kbo.compare::<true>(terms, left, right) == Some(Greater),
            Self::Lpo(lpo) => lpo.is_greater::<true>(terms, left, right),
        }
    }

    /// Returns false if weights alone show that `left` is not greater than the instance of
    /// `pattern` under `bindings`. This is cheaper than building the instance.
    pub fn may_exceed_instance(
        &self,
        terms: &TermTable,
        left: TermId,
        pattern: TermId,
        bindings: &[TermId],
    ) -> bool {
        if let Self::Lpo(_) = self {
            return true;
        }
        let mut instance_weight = u64::from(terms.weight(pattern));
        for_each_term_variable(terms, pattern, &mut |variable| {
            instance_weight += u64::from(terms.weight(bindings[variable.index()])) - 1;
        });
        instance_weight <= u64::from(terms.weight(left))
    }

    /// Moves the greater side of each literal to the front, and sets `is_oriented` and
    /// `is_maximal`.
    pub fn orient_and_mark_maximal(&mut self, terms: &TermTable, literals: &mut [Literal]) {
        for literal in literals.iter_mut() {
            let order = self.compare(terms, literal.sides[0], literal.sides[1]);
            if order == Some(Less) {
                literal.sides.reverse();
            }
            literal.is_oriented = order.is_some();
            literal.is_maximal = true;
        }
        for first in 0..literals.len() {
            for second in first + 1..literals.len() {
                if !literals[first].is_maximal || !literals[second].is_maximal {
                    continue;
                }
                match self.compare_literals(terms, &literals[first], &literals[second]) {
                    Some(Greater) => literals[second].is_maximal = false,
                    Some(Less) => literals[first].is_maximal = false,
                    Some(Equal) | None => {}
                }
            }
        }
    }

    /// Compares literals as multisets, in which a negative literal has each side twice. It may
    /// return `None` for comparable literals, which only makes more literals maximal.
    fn compare_literals(
        &mut self,
        terms: &TermTable,
        first: &Literal,
        second: &Literal,
    ) -> Option<Ordering> {
        crate::limits::count_step();
        if first.is_oriented && second.is_oriented {
            let by_greater_side = self.compare(terms, first.sides[0], second.sides[0])?;
            let by_sign = second.is_positive.cmp(&first.is_positive);
            return match by_greater_side.then(by_sign) {
                Equal => self.compare(terms, first.sides[1], second.sides[1]),
                order => Some(order),
            };
        }
        if self.dominates(terms, first, second) {
            Some(Greater)
        } else if self.dominates(terms, second, first) {
            Some(Less)
        } else {
            None
        }
    }

    /// Returns true if each maximal side of `lower` is less than some side of `upper`.
    fn dominates(&mut self, terms: &TermTable, upper: &Literal, lower: &Literal) -> bool {
        lower.maximal_sides().iter().all(|&lower_side| {
            upper
                .maximal_sides()
                .iter()
                .any(|&upper_side| self.is_greater(terms, upper_side, lower_side))
        })
    }
}

/// Returns true if a term is too large to traverse. A shared term can be exponentially larger as a
/// tree than as a graph.
fn exceeds_size_limit(terms: &TermTable, left: TermId, right: TermId) -> bool {
    terms.size(left).max(terms.size(right)) > terms.max_clause_size()
}
