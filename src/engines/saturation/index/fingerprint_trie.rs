//! A trie of fingerprints. A full leaf splits on the slot that divides its fingerprints best.

use super::fingerprint::{EMPTY_SLOT_VALUE, Fingerprint, FingerprintQuery, SLOT_COUNT};

const CHILD_COUNT: usize = EMPTY_SLOT_VALUE + 1;
/// A leaf tries to split when its size reaches this, and each power of two above.
const MIN_SPLIT_SIZE: usize = 64;
/// The visit of a branch costs as much as the test of this many fingerprints.
const TESTS_PER_BRANCH: usize = 24;

pub enum FingerprintTrie {
    /// Each fingerprint with the index of its entry.
    Leaf(Vec<(Fingerprint, u32)>),
    Branch {
        slot: usize,
        /// The subtrie for each value of the slot.
        children: Box<[Self; CHILD_COUNT]>,
    },
}

impl Default for FingerprintTrie {
    fn default() -> Self {
        Self::Leaf(Vec::new())
    }
}

impl FingerprintTrie {
    pub fn insert(&mut self, fingerprint: Fingerprint, entry_index: u32) {
        match self {
            Self::Branch { slot, children } => {
                children[fingerprint.get_slot_value(*slot)].insert(fingerprint, entry_index);
            }
            Self::Leaf(items) => {
                items.push((fingerprint, entry_index));
                if items.len() >= MIN_SPLIT_SIZE
                    && items.len().is_power_of_two()
                    && let Some(slot) = select_slot(items)
                {
                    let items = std::mem::take(items);
                    *self = Self::Branch {
                        slot,
                        children: Box::default(),
                    };
                    for (fingerprint, entry_index) in items {
                        self.insert(fingerprint, entry_index);
                    }
                }
            }
        }
    }

    pub fn remove(&mut self, fingerprint: &Fingerprint, entry_index: u32) {
        match self {
            Self::Branch { slot, children } => {
                children[fingerprint.get_slot_value(*slot)].remove(fingerprint, entry_index);
            }
            Self::Leaf(items) => items.retain(|&(_, other_index)| other_index != entry_index),
        }
    }

    /// Appends the indices of the entries that `query` accepts to `hits`. Returns the cost, in tests
    /// of one fingerprint.
    pub fn find_hits(&self, query: &FingerprintQuery, hits: &mut Vec<u32>) -> usize {
        match self {
            Self::Branch { slot, children } => {
                let mut test_count = TESTS_PER_BRANCH;
                for (value, child) in children.iter().enumerate() {
                    if query.accepts_value(*slot, value) {
                        test_count += child.find_hits(query, hits);
                    }
                }
                test_count
            }
            Self::Leaf(items) => {
                for (fingerprint, entry_index) in items {
                    if query.accepts(fingerprint) {
                        hits.push(*entry_index);
                    }
                }
                items.len()
            }
        }
    }
}

/// Returns the slot in which the most pairs of `items` have different values, unless there is none.
fn select_slot(items: &[(Fingerprint, u32)]) -> Option<usize> {
    let count_equal_pairs = |&slot: &usize| {
        let mut counts = [0; CHILD_COUNT];
        for (fingerprint, _) in items {
            counts[fingerprint.get_slot_value(slot)] += 1;
        }
        counts.iter().map(|count| count * count).sum::<usize>()
    };
    let best_slot = (0..SLOT_COUNT).min_by_key(count_equal_pairs);
    best_slot.filter(|slot| count_equal_pairs(slot) < items.len() * items.len())
}
