//! A fingerprint index, which retrieves candidate unifiers and instances of a query term.
//!
//! Terms are grouped in buckets by head functor. A query scans the fingerprints of a small bucket,
//! and descends the trie of a large one.

use super::fingerprint::{Fingerprint, FingerprintQuery, Retrieval};
use super::fingerprint_trie::FingerprintTrie;
use crate::engines::saturation::terms::{TermId, TermStore, TermTable};
use ahash::HashMap;
use smallvec::SmallVec;

/// The index of the bucket of variables and applied variables, which unify with any functor.
const VARIABLE_BUCKET: usize = 0;

/// A bucket gets a trie once it has this many terms.
const MIN_TRIE_SIZE: usize = 2048;

const NEW_TERM_COST: u64 = 60;
const INSERTION_COST: u64 = 25;
const QUERY_COST: u64 = 40;
const BUCKET_COST: u64 = 5;
const FINGERPRINTS_PER_COST_UNIT: u64 = 2;
const HIT_COST: u64 = 8;

/// The values that are stored under one term.
pub type ValueList<T> = SmallVec<T, 2>;

/// Parallel vectors, so that a scan reads only fingerprints.
struct Bucket<T> {
    fingerprints: Vec<Fingerprint>,
    entries: Vec<(TermId, ValueList<T>)>,
    trie: Option<FingerprintTrie>,
}

impl<T> Bucket<T> {
    /// Adds an entry for `term`, and returns its index.
    fn push(&mut self, term: TermId, fingerprint: Fingerprint) -> u32 {
        let entry_index = self.entries.len() as u32;
        self.fingerprints.push(fingerprint);
        self.entries.push((term, ValueList::new()));
        if let Some(trie) = &mut self.trie {
            trie.insert(fingerprint, entry_index);
        } else if self.entries.len() == MIN_TRIE_SIZE {
            let trie = self.trie.insert(FingerprintTrie::default());
            for (&fingerprint, entry_index) in self.fingerprints.iter().zip(0..) {
                trie.insert(fingerprint, entry_index);
            }
        }
        entry_index
    }

    /// Removes the entry at `entry_index`. Returns the term of the last entry if that has moved there.
    fn swap_remove(&mut self, entry_index: u32) -> Option<TermId> {
        self.entries.swap_remove(entry_index as usize);
        let removed = self.fingerprints.swap_remove(entry_index as usize);
        if let Some(trie) = &mut self.trie {
            trie.remove(&removed, entry_index);
            if let Some(&moved) = self.fingerprints.get(entry_index as usize) {
                trie.remove(&moved, self.entries.len() as u32);
                trie.insert(moved, entry_index);
            }
        }
        let (moved_term, _) = self.entries.get(entry_index as usize)?;
        Some(*moved_term)
    }

    /// Fills `hits` with the ascending indices of the entries that `query` accepts. Returns the number
    /// of fingerprints that were tested.
    #[inline]
    fn find_hits(&self, query: &FingerprintQuery, hits: &mut Vec<u32>) -> usize {
        if let Some(trie) = &self.trie {
            let test_count = trie.find_hits(query, hits);
            hits.sort_unstable();
            return test_count;
        }
        for (entry_index, fingerprint) in self.fingerprints.iter().enumerate() {
            if query.accepts(fingerprint) {
                hits.push(entry_index as u32);
            }
        }
        self.fingerprints.len()
    }
}

pub struct FingerprintIndex<T> {
    buckets: Vec<Bucket<T>>,
    /// The index of each term within its bucket.
    entry_indices: HashMap<TermId, u32>,
    /// The reused buffer for the entry indices that a scan finds.
    hit_buffer: Vec<u32>,
}

impl<T> Default for FingerprintIndex<T> {
    fn default() -> Self {
        Self {
            buckets: Vec::new(),
            entry_indices: HashMap::default(),
            hit_buffer: Vec::new(),
        }
    }
}

impl<T: Copy> FingerprintIndex<T> {
    pub fn insert(&mut self, terms: &mut TermTable, term: TermId, value: T) {
        let bucket_index = find_bucket_index(terms, term);
        if self.buckets.len() <= bucket_index {
            self.buckets.resize_with(bucket_index + 1, || Bucket {
                fingerprints: Vec::new(),
                entries: Vec::new(),
                trie: None,
            });
        }
        let bucket = &mut self.buckets[bucket_index];
        let entry_index = *self.entry_indices.entry(term).or_insert_with(|| {
            terms.charge(NEW_TERM_COST);
            bucket.push(term, Fingerprint::new(terms, term))
        });
        let (_, values) = &mut bucket.entries[entry_index as usize];
        values.push(value);
        terms.charge(INSERTION_COST);
    }

    /// Calls `visit` on each term that may be related to `query` by `retrieval`, with its values.
    /// `visit` may remove values, which is the only way to delete from the index.
    pub fn for_each_candidate(
        &mut self,
        terms: &mut TermStore,
        query: TermId,
        retrieval: Retrieval,
        mut visit: impl FnMut(&mut TermStore, TermId, &mut ValueList<T>),
    ) {
        let query_bucket = find_bucket_index(terms, query);
        let fingerprint_query = FingerprintQuery::new(Fingerprint::new(terms, query), retrieval);
        let rigid_buckets = if query_bucket == VARIABLE_BUCKET {
            VARIABLE_BUCKET + 1..self.buckets.len()
        } else {
            query_bucket..self.buckets.len().min(query_bucket + 1)
        };
        let includes_variables = !self.buckets.is_empty()
            && (query_bucket == VARIABLE_BUCKET || retrieval == Retrieval::Unifiable);
        let variable_bucket = includes_variables.then_some(VARIABLE_BUCKET);
        for bucket_index in rigid_buckets.chain(variable_bucket) {
            let bucket = &mut self.buckets[bucket_index];
            let test_count = bucket.find_hits(&fingerprint_query, &mut self.hit_buffer);
            let scan_cost = test_count as u64 / FINGERPRINTS_PER_COST_UNIT;
            terms.charge(BUCKET_COST + scan_cost + HIT_COST * self.hit_buffer.len() as u64);
            // In descending order, so that `swap_remove` never moves an unvisited hit.
            while let Some(entry_index) = self.hit_buffer.pop() {
                let (term, values) = &mut bucket.entries[entry_index as usize];
                visit(terms, *term, values);
                if values.is_empty() {
                    self.entry_indices.remove(term);
                    if let Some(moved_term) = bucket.swap_remove(entry_index) {
                        self.entry_indices.insert(moved_term, entry_index);
                    }
                }
            }
        }
        terms.charge(QUERY_COST);
    }
}

fn find_bucket_index(terms: &TermTable, term: TermId) -> usize {
    match terms.head(term) {
        Some(functor) if !terms.is_flex(term) => functor.index() + 1,
        _ => VARIABLE_BUCKET,
    }
}
