//! A direct-mapped cache in front of the term bank's hash-consing table.
//!
//! Formulas repeat small subterms, above all type tags. A hit here takes one read from the CPU
//! cache, where a lookup in the bank's table takes four cache misses.

use super::term::Term;

/// The cache starts small, so that a small problem does not pay to clear it.
const INITIAL_SLOT_COUNT: usize = 64;
const MAX_SLOT_COUNT: usize = 4096;
/// The cache grows once the bank has this many terms.
const GROWTH_TERM_COUNT: usize = 16 * INITIAL_SLOT_COUNT;

/// Three words that identify a variable, or an application to one or two arguments.
pub(super) type InternKey = [u32; 3];

#[derive(Clone, Copy)]
struct Slot {
    key: InternKey,
    term: Term,
}

/// No term has this key.
const EMPTY_SLOT: Slot = Slot {
    key: [u32::MAX; 3],
    term: Term::FALSE,
};

#[derive(Clone)]
pub(super) struct InternCache {
    /// The length is a power of two.
    slots: Vec<Slot>,
}

impl Default for InternCache {
    fn default() -> Self {
        Self {
            slots: vec![EMPTY_SLOT; INITIAL_SLOT_COUNT],
        }
    }
}

impl InternCache {
    #[inline]
    pub fn get(&self, key: InternKey) -> Option<Term> {
        let slot = self.slots[self.compute_slot_index(key)];
        (slot.key == key).then_some(slot.term)
    }

    #[inline]
    pub fn insert(&mut self, key: InternKey, term: Term) {
        if term.index() > GROWTH_TERM_COUNT && self.slots.len() < MAX_SLOT_COUNT {
            self.slots = vec![EMPTY_SLOT; MAX_SLOT_COUNT];
        }
        let slot_index = self.compute_slot_index(key);
        self.slots[slot_index] = Slot { key, term };
    }

    /// Multiplicative hashing: the top 12 bits of the hash select the slot.
    #[inline]
    fn compute_slot_index(&self, [first, second, third]: InternKey) -> usize {
        let hash = first.wrapping_mul(0x9e37_79b1)
            ^ second.wrapping_mul(0x85eb_ca6b)
            ^ third.wrapping_mul(0xc2b2_ae35);
        (hash >> (u32::BITS - MAX_SLOT_COUNT.ilog2())) as usize & (self.slots.len() - 1)
    }
}
