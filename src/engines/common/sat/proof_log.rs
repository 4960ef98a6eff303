//! The clauses that the CDCL solver has learned and deleted, which form a DRUP proof.

use super::clause_list::ClauseList;
use super::literal::Lit;
use xxhash_rust::xxh3::xxh3_64;

/// The deletion of a learned clause. The log keeps the clause, since later ones depend on it.
#[derive(Clone, Copy)]
pub(super) struct Deletion {
    /// The number of clauses that had been learned.
    pub learned_count: u32,
    pub clause_hash: u64,
}

#[derive(Default)]
pub(super) struct ProofLog {
    pub learned_clauses: ClauseList,
    pub deletions: Vec<Deletion>,
}

impl ProofLog {
    pub fn record_deletion(&mut self, clause: impl Iterator<Item = Lit>) {
        self.deletions.push(Deletion {
            learned_count: self.learned_clauses.len(),
            clause_hash: hash_clause(clause),
        });
    }
}

/// Returns a hash that does not depend on the order of the literals, which the solver changes.
pub(super) fn hash_clause(clause: impl Iterator<Item = Lit>) -> u64 {
    let hashes = clause.map(|literal| xxh3_64(&literal.index().to_le_bytes()));
    hashes.fold(0, u64::wrapping_add)
}
