//! The fingerprint of a term, which has 32 slots.
//!
//! An argument gets an equal share of its parent's slots, and writes four bits of its own functor to
//! the first. Two unifiable terms agree in every slot that both fill, which three word operations test.

use crate::engines::saturation::terms::{TermFlags, TermId, TermTable};

pub const SLOT_COUNT: usize = 32;
const SLOT_BITS: usize = 4;
const SLOT_MASK: u128 = (1 << SLOT_BITS) - 1;
/// The value of a slot that holds no functor, which is greater than all others.
pub const EMPTY_SLOT_VALUE: usize = 1 << SLOT_BITS;

/// The relation of the retrieved terms to the query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retrieval {
    Unifiable,
    Instances,
}

#[derive(Clone, Copy, Default)]
pub struct Fingerprint {
    functor_bits: u128,
    /// A mask of the slots that hold a functor.
    filled_mask: u128,
}

impl Fingerprint {
    pub fn new(terms: &TermTable, term: TermId) -> Self {
        let mut fingerprint = Self::default();
        if !term.is_variable() && !terms.is_higher_order(term) {
            fingerprint.fill_slots(terms, term, 0, SLOT_COUNT);
        }
        fingerprint
    }

    /// Distributes `slot_count` slots from `first_slot` among the arguments of `term`.
    fn fill_slots(
        &mut self,
        terms: &TermTable,
        term: TermId,
        first_slot: usize,
        slot_count: usize,
    ) {
        let arguments = terms.term_arguments(term);
        let boundary = |index: usize| first_slot + (slot_count * index).div_ceil(arguments.len());
        for (index, &argument) in arguments.iter().enumerate() {
            let start = boundary(index);
            let end = boundary(index + 1);
            if start < end
                && let Some(functor) = terms.head(argument)
                && !terms.has_flag(argument, TermFlags::HIGHER_ORDER | TermFlags::EXTENSIONAL)
            {
                let shift = SLOT_BITS * start;
                self.functor_bits |= (u128::from(functor.to_bits()) & SLOT_MASK) << shift;
                self.filled_mask |= SLOT_MASK << shift;
                self.fill_slots(terms, argument, start + 1, end - start - 1);
            }
        }
    }

    /// Returns the functor bits in `slot`, or [`EMPTY_SLOT_VALUE`].
    pub fn get_slot_value(&self, slot: usize) -> usize {
        let shift = SLOT_BITS * slot;
        if self.filled_mask >> shift & SLOT_MASK == 0 {
            return EMPTY_SLOT_VALUE;
        }
        (self.functor_bits >> shift & SLOT_MASK) as usize
    }
}

/// The fingerprint of a query term, with the slots that a retrieved term must fill.
pub struct FingerprintQuery {
    fingerprint: Fingerprint,
    required_mask: u128,
}

impl FingerprintQuery {
    pub fn new(fingerprint: Fingerprint, retrieval: Retrieval) -> Self {
        let required_mask = match retrieval {
            Retrieval::Instances => fingerprint.filled_mask,
            Retrieval::Unifiable => 0,
        };
        Self {
            fingerprint,
            required_mask,
        }
    }

    /// Returns true if no slot of `other` clashes with the query, and every required one is filled.
    #[inline]
    pub fn accepts(&self, other: &Fingerprint) -> bool {
        let own = &self.fingerprint;
        let clashes = (own.functor_bits ^ other.functor_bits) & own.filled_mask & other.filled_mask;
        let missing = self.required_mask & !other.filled_mask;
        clashes | missing == 0
    }

    /// Returns true if an accepted fingerprint can have `value` in `slot`.
    #[inline]
    pub fn accepts_value(&self, slot: usize, value: usize) -> bool {
        let own_value = self.fingerprint.get_slot_value(slot);
        own_value == EMPTY_SLOT_VALUE
            || own_value == value
            || value == EMPTY_SLOT_VALUE && self.required_mask == 0
    }
}
