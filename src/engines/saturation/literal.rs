//! Equational literals, and operations on the literal lists of clauses.

use super::relocation::{Liveness, Relocation};
use super::table_hash::combine_hash;
use super::terms::{TermId, TermStore, TermTable};
use crate::logic::{Formula, Term};
use crate::prepare;

/// An equation or a disequation. A predicate literal is an equation between its atom and `$true`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    pub sides: [TermId; 2],
    /// The type of both sides.
    pub ty: TermId,
    pub is_positive: bool,
    /// Whether the first side is known to be greater than the second.
    pub is_oriented: bool,
    pub is_maximal: bool,
    /// Whether the literal takes part in generating inferences.
    pub is_eligible: bool,
}

impl Literal {
    #[inline]
    pub fn new(sides: [TermId; 2], ty: TermId, is_positive: bool) -> Self {
        Self {
            sides,
            ty,
            is_positive,
            is_oriented: false,
            is_maximal: false,
            is_eligible: false,
        }
    }

    #[inline]
    pub fn from_atom(atom: TermId, is_positive: bool) -> Self {
        Self::new([atom, TermId::TRUE], TermId::BOOL_TYPE, is_positive)
    }

    pub fn encode(terms: &mut TermStore, literal: prepare::Literal) -> Self {
        match terms.bank().view_formula(literal.atom) {
            Formula::Equal(left, right) => {
                let sides = [terms.encode(left), terms.encode(right)];
                let ty = terms.encode_type(terms.bank().type_of(left));
                Self::new(sides, ty, literal.positive)
            }
            _ => Self::from_atom(terms.encode(literal.atom), literal.positive),
        }
    }

    pub fn decode(&self, terms: &mut TermStore) -> prepare::Literal {
        let [left, right] = self.decode_sides(terms);
        let atom = if self.is_predicate() {
            left
        } else {
            terms.bank_mut().make_equation(left, right)
        };
        prepare::Literal {
            atom,
            positive: self.is_positive,
        }
    }

    pub fn decode_sides(&self, terms: &mut TermStore) -> [Term; 2] {
        let ty = terms.decode_type(self.ty);
        self.sides.map(|side| terms.decode(side, ty))
    }

    #[inline]
    pub fn is_predicate(&self) -> bool {
        self.sides[1] == TermId::TRUE
    }

    pub fn is_positive_equation(&self) -> bool {
        self.is_positive && !self.is_predicate()
    }

    pub fn is_disequation(&self) -> bool {
        !self.is_positive && !self.is_predicate()
    }

    /// Returns the larger side and then the smaller one, whatever the orientation of the literal.
    #[inline]
    pub fn sort_sides_by_size(&self, terms: &TermTable) -> [TermId; 2] {
        let [first, second] = self.sides;
        let get_key = |side: TermId| (terms.size(side), !side.is_variable(), side);
        if self.is_predicate() || get_key(first) > get_key(second) {
            [first, second]
        } else {
            [second, first]
        }
    }

    /// Returns the number of sides, without the `$true` of a predicate literal.
    #[inline]
    pub fn side_count(&self) -> usize {
        if self.is_predicate() { 1 } else { 2 }
    }

    /// Returns the literal with `transform` applied to its sides and its type, and with its
    /// ordering and eligibility marks cleared.
    #[inline]
    pub fn map(&self, mut transform: impl FnMut(TermId) -> TermId) -> Self {
        if self.is_predicate() {
            return Self::from_atom(transform(self.sides[0]), self.is_positive);
        }
        let sides = [transform(self.sides[0]), transform(self.sides[1])];
        Self::new(sides, transform(self.ty), self.is_positive)
    }

    /// Returns the literal with its ordering and eligibility marks cleared.
    pub fn without_marks(&self) -> Self {
        self.map(|term| term)
    }

    /// Returns the sides that are not known to be smaller than the other side.
    #[inline]
    pub fn maximal_sides(&self) -> &[TermId] {
        if self.is_oriented {
            &self.sides[..1]
        } else {
            &self.sides
        }
    }

    /// Returns true if the literals are equal apart from their signs and the order of their sides.
    #[inline]
    pub fn has_same_atom(&self, other: &Self) -> bool {
        self.sides == other.sides || self.sides == [other.sides[1], other.sides[0]]
    }

    #[inline]
    pub fn size(&self, terms: &TermTable) -> u32 {
        let left_size = u32::from(terms.size(self.sides[0]));
        if self.is_predicate() {
            left_size
        } else {
            left_size + u32::from(terms.size(self.sides[1]))
        }
    }

    /// Returns the number of variable occurrences outside types.
    pub fn variable_count(&self, terms: &TermTable) -> u32 {
        self.sides
            .iter()
            .map(|&side| u32::from(terms.variable_count(side)))
            .sum()
    }

    pub fn is_ground(&self, terms: &TermTable) -> bool {
        self.sides.iter().all(|&side| terms.is_ground(side))
    }

    /// Calls `visit` on each variable occurrence, including those in types.
    pub fn for_each_variable(&self, terms: &TermTable, visit: &mut impl FnMut(TermId)) {
        for term in [self.sides[0], self.sides[1], self.ty] {
            terms.for_each_variable(term, visit);
        }
    }

    pub fn mark_terms(&self, live: &mut Liveness<TermId>) {
        for term in [self.sides[0], self.sides[1], self.ty] {
            live.mark(term);
        }
    }

    pub fn relocate(&mut self, relocation: &Relocation<TermId>) {
        let [left, right] = &mut self.sides;
        for term in [left, right, &mut self.ty] {
            relocation.update(term);
        }
    }

    /// Turns a side that is a truth value into `$true` as the second side.
    #[inline]
    fn normalize_truth_value(&mut self) {
        if self.sides[0].is_truth_value() {
            self.sides.reverse();
        }
        if self.sides[1] == TermId::FALSE {
            self.sides[1] = TermId::TRUE;
            self.is_positive = !self.is_positive;
        }
    }

    /// Returns the truth value of a normalized literal if it follows from the syntax alone.
    #[inline]
    fn trivial_value(&self) -> Option<bool> {
        match self.sides {
            [TermId::FALSE, _] => Some(!self.is_positive),
            [left, right] => (left == right).then_some(self.is_positive),
        }
    }
}

/// The error that a clause is a tautology.
pub struct Tautology;

/// Removes false and duplicate literals, or reports that `literals` are a tautology.
pub fn remove_trivial_literals(literals: &mut Vec<Literal>) -> Result<(), Tautology> {
    let mut kept_count = 0;
    for index in 0..literals.len() {
        crate::limits::count_step();
        let mut literal = literals[index];
        literal.normalize_truth_value();
        match literal.trivial_value() {
            Some(true) => return Err(Tautology),
            Some(false) => continue,
            None => {}
        }
        match literals[..kept_count]
            .iter()
            .find(|kept| kept.has_same_atom(&literal))
        {
            Some(kept) if kept.is_positive != literal.is_positive => return Err(Tautology),
            Some(_) => {}
            None => {
                literals[kept_count] = literal;
                kept_count += 1;
            }
        }
    }
    literals.truncate(kept_count);
    Ok(())
}

/// Returns the sum of the sizes of `literals`.
#[inline]
pub fn sum_sizes(terms: &TermTable, literals: &[Literal]) -> u32 {
    literals.iter().map(|literal| literal.size(terms)).sum()
}

/// Returns true if two lists without duplicates have the same literals, in any order.
pub fn have_same_literals(first: &[Literal], second: &[Literal]) -> bool {
    let is_in_second = |literal: &Literal| {
        second.iter().any(|other| {
            literal.has_same_atom(other)
                && literal.is_positive == other.is_positive
                && literal.ty == other.ty
        })
    };
    first.len() == second.len() && first.iter().all(is_in_second)
}

/// Returns a hash that is equal for lists that [`have_same_literals`].
pub fn hash_literals(literals: &[Literal]) -> u64 {
    let mut sum = 0_u64;
    for literal in literals {
        let [left, right] = literal.sides;
        let hash = combine_hash(literal.is_positive.into(), left.min(right).to_bits());
        let hash = combine_hash(hash, left.max(right).to_bits());
        sum = sum.wrapping_add(hash.rotate_left(32));
    }
    sum
}

pub fn decode_literals(terms: &mut TermStore, literals: &[Literal]) -> Vec<prepare::Literal> {
    literals
        .iter()
        .map(|literal| literal.decode(terms))
        .collect()
}

/// Returns the disjunction of `literals` as a formula of the term bank.
pub fn decode_disjunction(terms: &mut TermStore, literals: &[Literal]) -> Term {
    let literals = decode_literals(terms, literals);
    prepare::make_clause_formula(terms.bank_mut(), &literals)
}

/// The position of one side of one literal in a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SidePosition(u16);

impl SidePosition {
    pub fn new(literal_index: usize, side_index: usize) -> Self {
        debug_assert!(side_index < 2, "side index {side_index} is out of range");
        Self((2 * literal_index + side_index) as u16)
    }

    pub fn literal_index(self) -> usize {
        usize::from(self.0 / 2)
    }

    /// Returns the side at this position followed by the other side of its literal.
    pub fn sides(self, literals: &[Literal]) -> [TermId; 2] {
        let sides = literals[self.literal_index()].sides;
        let side_index = usize::from(self.0 % 2);
        [sides[side_index], sides[1 - side_index]]
    }
}
