//! A hash table of the new clauses that have been enqueued, which detects exact duplicates.

use crate::engines::saturation::clause::{ClauseId, ClauseStatus};
use crate::engines::saturation::clause_store::ClauseStore;
use crate::engines::saturation::literal::{hash_literals, have_same_literals};
use crate::engines::saturation::relocation::Relocation;
use crate::engines::saturation::table_hash::{combine_hash, truncate_hash};
use crate::logic::widen_hash;
use hashbrown::HashTable;

#[derive(Default)]
pub struct DuplicateIndex {
    /// Each clause with its hash.
    entries: HashTable<(ClauseId, u32)>,
}

impl DuplicateIndex {
    /// Returns an earlier clause that makes the unprocessed clause `id` redundant, because it has
    /// the same literals and assertions. If there is none, inserts `id`.
    pub fn find_or_insert(&mut self, clauses: &ClauseStore, id: ClauseId) -> Option<ClauseId> {
        debug_assert_eq!(clauses[id].status, ClauseStatus::Unprocessed);
        let literals = clauses.literals(id);
        let assertions = clauses[id].assertions;
        let hash = hash_clause(clauses, id);
        let is_equal = |&(other, other_hash): &(ClauseId, u32)| {
            other_hash == hash
                && clauses[other].assertions == assertions
                && have_same_literals(clauses.literals(other), literals)
        };
        let entry = self
            .entries
            .entry(widen_hash(hash), is_equal, |&(_, hash)| widen_hash(hash));
        let (indexed_id, _) = entry.or_insert((id, hash)).into_mut();
        let is_redundant = match clauses[*indexed_id].status {
            ClauseStatus::Passive | ClauseStatus::Active => true,
            // The earlier clause may have been simplified by the very clause that has now been
            // simplified to `id`. So only a generated clause is certain to add nothing.
            ClauseStatus::Frozen | ClauseStatus::Removed => {
                clauses[id].generating_parents[0] != ClauseId::NONE
            }
            ClauseStatus::Unprocessed | ClauseStatus::Orphaned => false,
        };
        if is_redundant {
            return Some(*indexed_id);
        }
        *indexed_id = id;
        None
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<(ClauseId, u32)>() * self.entries.capacity()
    }

    /// Keeps the clauses that are live and whole. `clauses` must already have the new ids.
    pub fn relocate(&mut self, relocation: &Relocation<ClauseId>, clauses: &ClauseStore) {
        for (mut id, _) in std::mem::take(&mut self.entries) {
            if relocation.try_update(&mut id) && !clauses[id].is_compact {
                let hash = hash_clause(clauses, id);
                self.entries
                    .insert_unique(widen_hash(hash), (id, hash), |&(_, hash)| widen_hash(hash));
            }
        }
    }
}

fn hash_clause(clauses: &ClauseStore, id: ClauseId) -> u32 {
    let literal_hash = hash_literals(clauses.literals(id));
    truncate_hash(combine_hash(
        literal_hash,
        clauses[id].assertions.index() as u32,
    ))
}
