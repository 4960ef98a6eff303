//! The symbols that active unit equations declare associative and commutative (AC), and the test
//! for equations that follow from those axioms alone.

use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::table_hash::combine_hash;
use crate::engines::saturation::terms::{FunctorId, TermId, TermTable, are_distinct_variables};

/// The size of a side with three variables. Equations up to this size are kept, because ordered
/// rewriting needs the AC axioms and their permutations.
const MAX_AXIOM_SIDE_SIZE: u16 = 5;

#[derive(Default)]
pub struct AcSymbols {
    associative: Vec<FunctorId>,
    commutative: Vec<FunctorId>,
    associative_commutative: Vec<FunctorId>,
}

impl AcSymbols {
    pub fn is_empty(&self) -> bool {
        self.associative_commutative.is_empty()
    }

    /// Records the unconditional unit equation with `sides` if it is an AC axiom.
    pub fn record_equation(&mut self, terms: &TermTable, sides: [TermId; 2]) {
        let [left, right] = sides;
        let Some(functor) = terms.head(left) else {
            return;
        };
        if self.associative_commutative.contains(&functor) {
            return;
        }
        if is_commutativity(terms, functor, left, right) {
            self.commutative.push(functor);
        } else if is_associativity(terms, functor, left, right)
            || is_associativity(terms, functor, right, left)
        {
            self.associative.push(functor);
        }
        if self.associative.contains(&functor) && self.commutative.contains(&functor) {
            self.associative_commutative.push(functor);
        }
    }

    /// Returns true if `literal` is an equation, larger than the axioms, whose sides have the same
    /// hash modulo AC.
    pub fn is_ac_tautology(&self, terms: &TermTable, literal: &Literal) -> bool {
        let [left, right] = literal.sides;
        literal.is_positive
            && terms.size(left) > MAX_AXIOM_SIDE_SIZE
            && terms.size(left) == terms.size(right)
            && terms.head(left) == terms.head(right)
            && self.hash_modulo_ac(terms, left, None) == self.hash_modulo_ac(terms, right, None)
    }

    /// Hashes `term`, whose parent has the AC functor `parent`, if any. The hashes of the flattened
    /// arguments of an AC functor are summed, so their order and nesting have no effect.
    fn hash_modulo_ac(&self, terms: &TermTable, term: TermId, parent: Option<FunctorId>) -> u64 {
        let Some(functor) = terms.head(term) else {
            return avalanche(combine_hash(0, term.to_bits()));
        };
        if !self.associative_commutative.contains(&functor) {
            let mut hash = avalanche(combine_hash(0, functor.to_bits()));
            for &argument in terms.arguments(term) {
                hash = avalanche(hash.rotate_left(7) ^ self.hash_modulo_ac(terms, argument, None));
            }
            return hash;
        }
        let mut sum = 0_u64;
        for &argument in terms.arguments(term) {
            sum = sum.wrapping_add(self.hash_modulo_ac(terms, argument, Some(functor)));
        }
        if parent == Some(functor) {
            sum
        } else {
            avalanche(combine_hash(sum, functor.to_bits()))
        }
    }
}

/// Spreads the high bits of `hash` over the low bits.
fn avalanche(hash: u64) -> u64 {
    combine_hash(hash ^ hash >> 29, 0)
}

/// Returns the arguments of `term` if it is a binary application of `functor`.
fn as_binary(terms: &TermTable, functor: FunctorId, term: TermId) -> Option<[TermId; 2]> {
    if terms.head(term) != Some(functor) {
        return None;
    }
    terms.arguments(term).try_into().ok()
}

/// Returns true if `left = right` is `f(X, Y) = f(Y, X)`.
fn is_commutativity(terms: &TermTable, functor: FunctorId, left: TermId, right: TermId) -> bool {
    as_binary(terms, functor, left).is_some_and(|[x, y]| {
        are_distinct_variables(&[x, y]) && as_binary(terms, functor, right) == Some([y, x])
    })
}

/// Returns true if `left = right` is `f(f(X, Y), Z) = f(X, f(Y, Z))`.
fn is_associativity(terms: &TermTable, functor: FunctorId, left: TermId, right: TermId) -> bool {
    if let Some([left_inner, z]) = as_binary(terms, functor, left)
        && let Some([x, y]) = as_binary(terms, functor, left_inner)
        && let Some([right_first, right_inner]) = as_binary(terms, functor, right)
    {
        right_first == x
            && as_binary(terms, functor, right_inner) == Some([y, z])
            && are_distinct_variables(&[x, y, z])
    } else {
        false
    }
}
