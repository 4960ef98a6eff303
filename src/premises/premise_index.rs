//! The inverted indexes of a problem's axioms, and a cache of how a model's proofs have used them.
//!
//! Consecutive problems of a library share most of their axioms. An update therefore keeps the
//! common prefix of the old and the new axioms, and indexes only the rest. Scores do not depend on
//! which problems came before.

mod storage;

use super::formula_features::FeatureExtractor;
use super::inverted_index::{DenseId, FeatureId, Interner, InvertedIndex, PremiseId, SymbolId};
use super::profile::FormulaProfile;
use super::sine::find_newest_symbol;
use crate::guidance::{ModelVersion, PremiseModel, PremiseUsage};
use crate::limits;
use crate::logic::{ContentHash, ContentHasher, Term, TermBank};
use crate::prepare::Encoding;
use ahash::HashSet;
use std::sync::OnceLock;

/// The interners keep the ids of removed axioms, so the index is rebuilt after this many removals.
const MAX_REMOVED_AXIOM_COUNT: usize = 50_000;
/// The cached usages are updated proof by proof if there are this many premises for each new proof.
const MIN_PREMISES_PER_NEW_PROOF: usize = 8;

#[derive(Default)]
pub struct PremiseIndex {
    encoding: Encoding,
    axioms: Vec<IndexedAxiom>,
    /// The premise id of each axiom. It is apart from `axioms`, since every scorer scans it.
    premises: Vec<PremiseId>,
    /// The features of each axiom.
    features: InvertedIndex<FeatureId>,
    /// The symbols of each axiom.
    symbols: InvertedIndex<SymbolId>,
    /// The symbol of each axiom that has the greatest id, which is usually its rarest.
    newest_symbols: Vec<SymbolId>,
    feature_ids: Interner<FeatureId>,
    symbol_ids: Interner<SymbolId>,
    premise_ids: Interner<PremiseId>,
    /// The usage of each premise at `model_version`. After an update, every axiom has an entry.
    usage_cache: Vec<Option<PremiseUsage>>,
    /// This is `None` while `usage_cache` is being updated.
    model_version: Option<ModelVersion>,
    /// The number of leading axioms that have an entry in `usage_cache`.
    cached_usage_count: usize,
    /// The number of leading axioms that the next update keeps without comparing them, or `None` if
    /// the owner of the index does not report changes.
    unchanged_axiom_count: Option<usize>,
    /// Whether the owner reports changes, and has reported none since the last complete update.
    is_current: bool,
    /// The number of axioms that have been added since the last rebuild.
    added_axiom_count: usize,
}

pub(super) struct IndexedAxiom {
    pub hash: ContentHash,
    /// The number of atoms other than equations.
    pub atom_count: u32,
    pub equation_count: u32,
    /// The profile is computed when the axiom is first a candidate of a ranking in rounds.
    profile_cache: OnceLock<Box<FormulaProfile>>,
}

impl PremiseIndex {
    /// Makes `axioms` the indexed axioms, in this order, and caches their usage in `model`.
    pub fn update(
        &mut self,
        bank: &TermBank,
        hasher: &mut ContentHasher,
        axioms: &[Term],
        model: &PremiseModel,
    ) {
        self.update_axioms(bank, hasher, axioms);
        self.update_usages(model);
    }

    /// Reports that the axioms after the first `unchanged_axiom_count` may differ from those of the
    /// last update. After one call, the caller must report every change, and an update takes no time
    /// for the unchanged axioms.
    pub fn invalidate_axioms(&mut self, unchanged_axiom_count: usize) {
        let previous_count = self.unchanged_axiom_count.unwrap_or(0);
        self.unchanged_axiom_count = Some(previous_count.min(unchanged_axiom_count));
        self.is_current = false;
    }

    /// Iterates over the content hashes of the axioms.
    pub fn iter_axiom_hashes(&self) -> impl Iterator<Item = ContentHash> {
        self.axioms.iter().map(|axiom| axiom.hash)
    }

    /// Returns the first-order encoding that was detected in the axioms.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    pub(super) fn axioms(&self) -> &[IndexedAxiom] {
        &self.axioms
    }

    pub(super) fn premises(&self) -> &[PremiseId] {
        &self.premises
    }

    pub(super) fn features(&self) -> &InvertedIndex<FeatureId> {
        &self.features
    }

    pub(super) fn symbols(&self) -> &InvertedIndex<SymbolId> {
        &self.symbols
    }

    pub(super) fn newest_symbols(&self) -> &[SymbolId] {
        &self.newest_symbols
    }

    pub(super) fn feature_ids(&self) -> &Interner<FeatureId> {
        &self.feature_ids
    }

    pub(super) fn symbol_ids(&self) -> &Interner<SymbolId> {
        &self.symbol_ids
    }

    pub(super) fn premise_ids(&self) -> &Interner<PremiseId> {
        &self.premise_ids
    }

    #[inline]
    pub(super) fn get_usage(&self, axiom_index: usize) -> PremiseUsage {
        self.usage_cache[self.premises[axiom_index].index()]
            .expect("`update` caches the usage of every axiom")
    }

    /// Returns the profile of the axiom at `axiom_index`, which is `formula` in `bank`.
    pub(super) fn get_profile(
        &self,
        axiom_index: usize,
        bank: &TermBank,
        formula: Term,
    ) -> &FormulaProfile {
        let cache = &self.axioms[axiom_index].profile_cache;
        cache.get_or_init(|| Box::new(FormulaProfile::new(bank, self.encoding, &[(formula, true)])))
    }

    /// Returns the logarithm of the inverse document frequency of `symbol` among the axioms.
    pub(super) fn compute_symbol_weight(&self, symbol: SymbolId) -> f32 {
        let document_frequency = self.symbols.postings(symbol).len().max(1);
        ((1 + self.axioms.len()) as f32 / document_frequency as f32).ln()
    }

    /// Makes `axioms` the indexed axioms, in this order, without caching their usage.
    pub fn update_axioms(&mut self, bank: &TermBank, hasher: &mut ContentHasher, axioms: &[Term]) {
        if self.is_current && self.axioms.len() == axioms.len() {
            return;
        }
        self.is_current = false;
        if self.added_axiom_count > axioms.len() + MAX_REMOVED_AXIOM_COUNT {
            *self = Self {
                unchanged_axiom_count: self.unchanged_axiom_count,
                ..Self::default()
            };
        }
        let encoding = Encoding::detect(bank, axioms);
        let mut retained_count = 0;
        if encoding == self.encoding {
            let max_retained_count = self.axioms.len().min(axioms.len());
            retained_count = max_retained_count.min(self.unchanged_axiom_count.unwrap_or(0));
            while retained_count < max_retained_count
                && self.axioms[retained_count].hash
                    == hasher.hash_term(bank, axioms[retained_count])
            {
                retained_count += 1;
            }
        }
        if let Some(unchanged_axiom_count) = &mut self.unchanged_axiom_count {
            *unchanged_axiom_count = axioms.len();
        }
        self.cached_usage_count = self.cached_usage_count.min(retained_count);
        self.encoding = encoding;
        self.axioms.truncate(retained_count);
        self.premises.truncate(retained_count);
        self.features.truncate(retained_count);
        self.symbols.truncate(retained_count);
        self.newest_symbols.truncate(retained_count);

        let mut extractor = FeatureExtractor::new(bank, encoding);
        for &formula in &axioms[retained_count..] {
            // A resource limit can unwind only from these two calls, so the collections
            // always have the same length.
            let hash = hasher.hash_term(bank, formula);
            let extracted = extractor.extract_features([(formula, true)]);
            self.premises.push(self.premise_ids.intern(hash));
            self.axioms.push(IndexedAxiom {
                hash,
                atom_count: extracted.atom_count,
                equation_count: extracted.equation_count,
                profile_cache: OnceLock::new(),
            });
            self.features
                .push(self.feature_ids.intern_all(&extracted.features));
            let symbols = self.symbol_ids.intern_all(&extracted.symbols);
            self.newest_symbols.push(find_newest_symbol(&symbols));
            self.symbols.push(symbols);
            self.added_axiom_count += 1;
        }
        self.is_current = self.unchanged_axiom_count.is_some();
    }

    /// Caches the usage of every axiom in `model`.
    fn update_usages(&mut self, model: &PremiseModel) {
        let cached_version = self.model_version.take();
        let max_proof_count = self.usage_cache.len() / MIN_PREMISES_PER_NEW_PROOF;
        match cached_version.and_then(|version| model.find_proofs_since(version)) {
            Some(new_proofs) if new_proofs.len() <= max_proof_count => {
                let mut proof_reader = model.create_proof_reader();
                let mut changed_premises = HashSet::default();
                for proof in new_proofs {
                    limits::count_step();
                    changed_premises.extend(proof_reader.read_premises(proof).iter().copied());
                }
                for hash in changed_premises {
                    limits::count_step();
                    if let Some(premise) = self.premise_ids.find_id(hash)
                        && let Some(usage) = self.usage_cache.get_mut(premise.index())
                    {
                        *usage = Some(model.get_usage(hash));
                    }
                }
            }
            _ => {
                self.usage_cache.clear();
                self.cached_usage_count = 0;
            }
        }
        self.model_version = Some(model.version());
        self.usage_cache.resize(self.premise_ids.id_count(), None);
        for axiom_index in self.cached_usage_count..self.axioms.len() {
            limits::count_step();
            self.usage_cache[self.premises[axiom_index].index()]
                .get_or_insert_with(|| model.get_usage(self.axioms[axiom_index].hash));
        }
        self.cached_usage_count = self.axioms.len();
    }
}
