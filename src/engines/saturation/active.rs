//! The active set, which is represented by the indexes that retrieve its clauses.

use super::clause::ClauseId;
use super::clause_store::ClauseStore;
use super::index::ac_symbols::AcSymbols;
use super::index::demodulators::{DemodulatorIndex, list_rewrite_rules};
use super::index::fingerprint_index::FingerprintIndex;
use super::index::subsumption::{ClauseSignature, SubsumptionIndex};
use super::index::superposition::SuperpositionIndex;
use super::literal::sum_sizes;
use super::relocation::Relocation;
use super::terms::{TermStore, TermTable};
use crate::collections::sorted_unique;
use ahash::HashMap;

/// The approximate memory of the index entries for one symbol occurrence in an active clause.
const BYTES_PER_SYMBOL: usize = 100;

#[derive(Default)]
pub struct ActiveSet {
    demodulators: DemodulatorIndex,
    subsumers: SubsumptionIndex,
    superposition: SuperpositionIndex,
    /// The clauses that contain each subterm, for backward simplification.
    subterms: FingerprintIndex<ClauseId>,
    signatures: HashMap<ClauseId, ClauseSignature>,
    ac_symbols: AcSymbols,
    /// The total size of the clauses inserted since the indexes were built.
    inserted_size: usize,
}

impl ActiveSet {
    pub fn demodulators(&self) -> &DemodulatorIndex {
        &self.demodulators
    }

    pub fn demodulators_mut(&mut self) -> &mut DemodulatorIndex {
        &mut self.demodulators
    }

    pub fn subsumers_mut(&mut self) -> &mut SubsumptionIndex {
        &mut self.subsumers
    }

    pub fn superposition_mut(&mut self) -> &mut SuperpositionIndex {
        &mut self.superposition
    }

    /// Returns the index from subterms to clauses. It may still list inactive clauses.
    pub fn subterms_mut(&mut self) -> &mut FingerprintIndex<ClauseId> {
        &mut self.subterms
    }

    pub fn ac_symbols(&self) -> &AcSymbols {
        &self.ac_symbols
    }

    /// Returns the signature of the active clause `id`.
    pub fn signature(&self, id: ClauseId) -> &ClauseSignature {
        &self.signatures[&id]
    }

    /// Inserts the clause `id`, to which literal selection must have been applied.
    pub fn insert(&mut self, terms: &mut TermStore, clauses: &ClauseStore, id: ClauseId) {
        let literals = clauses.literals(id);
        self.inserted_size += sum_sizes(terms, literals) as usize;
        if let [unit] = literals {
            if unit.is_positive && clauses.assertions(id).is_empty() {
                self.ac_symbols.record_equation(terms, unit.sides);
            }
            for rule in list_rewrite_rules(terms, unit) {
                self.demodulators.insert(terms, id, rule);
            }
        }
        let signature = ClauseSignature::new(terms, literals);
        self.subsumers.insert(terms, id, literals, signature);
        self.signatures.insert(id, signature);
        self.superposition.insert(terms, id, literals);

        let mut subterms = Vec::new();
        for side in literals.iter().flat_map(|literal| literal.sides) {
            terms.for_each_subterm(side, |subterm| subterms.push(subterm));
        }
        subterms.sort_unstable();
        subterms.dedup();
        for subterm in subterms {
            if !subterm.is_truth_value() {
                self.subterms.insert(terms, subterm, id);
            }
        }
    }

    pub fn memory_bytes(&self) -> usize {
        BYTES_PER_SYMBOL * self.inserted_size + self.demodulators.cache_bytes()
    }

    /// Indexes the active clauses anew after a collection, which has cleared the rewrite caches.
    pub fn rebuild(
        &mut self,
        relocation: &Relocation<ClauseId>,
        terms: &mut TermStore,
        clauses: &ClauseStore,
    ) {
        let ids = sorted_unique(self.signatures.keys().copied());
        *self = Self {
            ac_symbols: std::mem::take(&mut self.ac_symbols),
            ..Self::default()
        };
        for mut id in ids {
            crate::limits::count_step();
            relocation.update(&mut id);
            self.insert(terms, clauses, id);
        }
    }

    /// Removes the clause `id`. Its entries in the fingerprint indexes are deleted lazily.
    pub fn remove(&mut self, terms: &TermTable, clauses: &ClauseStore, id: ClauseId) {
        let literals = clauses.literals(id);
        if let [unit] = literals {
            for rule in list_rewrite_rules(terms, unit) {
                self.demodulators.remove(terms, id, rule);
            }
        }
        self.subsumers.remove(terms, id, literals);
        self.signatures.remove(&id);
    }
}
