//! The best lemmas of the stored derivations, and their ranking for a goal (`docs/lemmas.md`).

use super::monoid::Monoid;
use super::paged_map::PagedMap;
use super::snapshot::{SnapshotCodec, SnapshotReader, SnapshotWriter};
use super::training_data::{ExampleKind, TrainingData};
use crate::lemmas::{
    Citation, DerivationRecord, EDGE_BIT_COUNT, FormulaSignature, MinedLemma, PortableFormula,
    mine_lemmas,
};
use crate::logic::ContentHash;
use ahash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use std::io;
use std::sync::Arc;

/// The capacities of the pool at success rates of 0 and of 1. Each lemma adds to the time that it
/// takes to open the store and to rank the pool.
const MIN_CAPACITY: f32 = 4096.0;
const MAX_CAPACITY: f32 = 32768.0;
/// A pool that exceeds its capacity is cut down to this fraction of it.
const RETAINED_FRACTION: f32 = 0.875;
/// The maximum number of derivations of one lemma, each from other premises.
const MAX_VARIANT_COUNT: usize = 6;
const INITIAL_SUCCESS_RATE: f32 = 0.25;
/// The weight of the latest proof in the success rate.
const SUCCESS_RATE_STEP: f32 = 1.0 / 24.0;

// The terms of a lemma's utility, in units of the logarithm of its use count.
const PRIOR_USE_COUNT: f32 = 0.3;
const THEOREM_BONUS: f32 = 1.0;
const COST_WEIGHT: f32 = 0.1;
const MAX_INFERENCE_COUNT: u32 = 1000;
const SIZE_PENALTY: f32 = 0.12;
// The further terms of its score for a goal. They were fitted by logistic regression to the lemmas
// in the proofs of development problems.
const MISSING_SYMBOL_PENALTY: f32 = 0.65;
const SHARED_EDGE_WEIGHT: f32 = 0.2;
const MATCH_SIZE_WEIGHT: f32 = 0.45;
const RANK_PENALTY: f32 = 1.0;
const RANK_SCALE: f32 = 16.0;

/// A formula of a lemma, with its derivation.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct OfferedLemma {
    pub formula: PortableFormula,
    pub citation: Citation,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
struct PooledLemma {
    size: u32,
    signature: FormulaSignature,
    /// The number of proofs that derived or cited the lemma on the way to another conjecture.
    use_count: u32,
    /// Whether the lemma was the conjecture of a problem.
    is_theorem: bool,
    /// No variant has a superset of the premises of another.
    variants: Vec<Arc<OfferedLemma>>,
}

/// An axiom of the problem that lemmas may depend on.
#[derive(Clone, Copy)]
pub struct AvailablePremise {
    pub input_index: usize,
    pub rank: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LemmaPool {
    lemmas: imbl::OrdMap<ContentHash, Arc<PooledLemma>>,
    /// The records that derive a lemma, by their digests. They outlive the lemma's eviction, since
    /// other records may cite it.
    records: PagedMap<Option<DerivationRecord>>,
    success_rate: f32,
}

impl Default for LemmaPool {
    fn default() -> Self {
        Self {
            lemmas: imbl::OrdMap::new(),
            records: PagedMap::default(),
            success_rate: INITIAL_SUCCESS_RATE,
        }
    }
}

/// A record never changes, and has a page of its own.
impl Monoid for Option<DerivationRecord> {
    fn merge(&mut self, later: &Self) {
        if self.is_none() {
            self.clone_from(later);
        }
    }

    fn item_count(&self) -> usize {
        self.as_ref().map_or(1, |record| record.as_bytes().len())
    }
}

impl PooledLemma {
    /// Returns a score that grows with the reuse and the cost of the lemma, and falls with its size.
    fn compute_utility(&self) -> f32 {
        let inference_count = self.variants[0].citation.inference_count;
        (self.use_count as f32 + PRIOR_USE_COUNT).ln()
            + THEOREM_BONUS * f32::from(self.is_theorem)
            + COST_WEIGHT * (inference_count.min(MAX_INFERENCE_COUNT) as f32).ln()
            - SIZE_PENALTY * self.size as f32
    }

    /// Adds the derivation of `mined` unless one from a subset of its premises is known.
    fn try_add_variant(&mut self, mined: MinedLemma) -> bool {
        let premises = &mined.citation.premises;
        let mut known_sets = self
            .variants
            .iter()
            .map(|variant| &variant.citation.premises);
        if known_sets.any(|known| is_subset(known, premises)) {
            return false;
        }
        self.variants
            .retain(|variant| !is_subset(premises, &variant.citation.premises));
        if self.variants.len() == MAX_VARIANT_COUNT {
            self.variants.pop();
        }
        self.variants.push(Arc::new(OfferedLemma {
            formula: mined.formula,
            citation: mined.citation,
        }));
        self.variants
            .sort_by_key(|variant| variant.citation.premises.len());
        true
    }
}

fn is_subset(first: &[ContentHash], sorted_second: &[ContentHash]) -> bool {
    first
        .iter()
        .all(|hash| sorted_second.binary_search(hash).is_ok())
}

impl LemmaPool {
    pub fn lemma_count(&self) -> usize {
        self.lemmas.len()
    }

    /// Returns the fraction of the recent hard proofs that cite a lemma.
    pub fn success_rate(&self) -> f32 {
        self.success_rate
    }

    pub fn find_record(&self, digest: ContentHash) -> Option<DerivationRecord> {
        self.records.get(digest)
    }

    /// Adds the lemmas of the derivation in `data`, and counts their uses.
    pub fn learn(&mut self, data: &TrainingData) {
        let Some(record) = &data.derivation else {
            return;
        };
        let mined_lemmas = mine_lemmas(record, |digest| self.find_record(digest).is_some());
        // Only a proof that took some search has a `Run` example.
        if data
            .examples
            .iter()
            .any(|example| example.kind == ExampleKind::Run)
        {
            let has_citation = mined_lemmas.iter().any(|lemma| lemma.is_cited);
            self.success_rate += SUCCESS_RATE_STEP * (f32::from(has_citation) - self.success_rate);
        }
        let mut counted_keys = HashSet::default();
        let mut is_record_needed = false;
        for mined in mined_lemmas {
            let entry = self.lemmas.entry(mined.key).or_insert_with(|| {
                Arc::new(PooledLemma {
                    size: mined.size,
                    signature: mined.signature.clone(),
                    use_count: 0,
                    is_theorem: false,
                    variants: Vec::new(),
                })
            });
            let lemma = Arc::make_mut(entry);
            if !data.is_derivation_only && !mined.is_theorem && counted_keys.insert(mined.key) {
                lemma.use_count += 1;
            }
            lemma.is_theorem |= mined.is_theorem;
            let is_cited = mined.is_cited;
            is_record_needed |= lemma.try_add_variant(mined) && !is_cited;
        }
        if is_record_needed {
            *self.records.delta_mut(record.compute_digest()) = Some(record.clone());
        }
        let capacity = MIN_CAPACITY + self.success_rate * (MAX_CAPACITY - MIN_CAPACITY);
        if self.lemmas.len() > capacity as usize {
            self.evict_lemmas((RETAINED_FRACTION * capacity) as usize);
        }
    }

    /// Returns the lemmas that depend only on `premises`, the best for `goal` first.
    pub fn rank_lemmas(
        &self,
        premises: &HashMap<ContentHash, AvailablePremise>,
        goal: &FormulaSignature,
    ) -> Vec<Arc<OfferedLemma>> {
        let find_worst_rank = |variant: &OfferedLemma| {
            let mut hashes = variant.citation.premises.iter();
            hashes.try_fold(0, |rank, hash| Some(premises.get(hash)?.rank.max(rank)))
        };
        let mut candidates = Vec::new();
        let mut edge_counts = [0_u32; EDGE_BIT_COUNT];
        for lemma in self.lemmas.values() {
            let mut variants = lemma.variants.iter();
            let Some((variant, rank)) =
                variants.find_map(|variant| Some((variant, find_worst_rank(variant)?)))
            else {
                continue;
            };
            lemma
                .signature
                .for_each_shared_edge(goal, |edge| edge_counts[edge] += 1);
            candidates.push((lemma, variant, rank));
        }
        let inverse_frequencies =
            edge_counts.map(|count| (candidates.len() as f32 / count as f32).ln());
        let mut scored_variants = Vec::new();
        for (lemma, variant, rank) in candidates {
            let signature = &lemma.signature;
            let mut edge_similarity = 0.0;
            signature
                .for_each_shared_edge(goal, |edge| edge_similarity += inverse_frequencies[edge]);
            // A single symbol matches wherever it occurs.
            let match_size = signature.compute_match_size(goal).saturating_sub(1);
            let score = lemma.compute_utility()
                - MISSING_SYMBOL_PENALTY * signature.count_missing_symbols(goal) as f32
                + SHARED_EDGE_WEIGHT * edge_similarity
                + MATCH_SIZE_WEIGHT * match_size as f32
                - RANK_PENALTY * (rank as f32 / RANK_SCALE).ln_1p();
            scored_variants.push((score, variant));
        }
        scored_variants.sort_by(|first, second| second.0.total_cmp(&first.0));
        scored_variants
            .into_iter()
            .map(|(_, variant)| Arc::clone(variant))
            .collect()
    }

    fn evict_lemmas(&mut self, retained_count: usize) {
        let entries = self.lemmas.iter();
        let mut utilities: Vec<_> = entries
            .map(|(&key, lemma)| (lemma.compute_utility(), key))
            .collect();
        utilities.sort_by(|first, second| second.0.total_cmp(&first.0));
        for (_, key) in &utilities[retained_count..] {
            self.lemmas.remove(key);
        }
    }
}

impl SnapshotCodec for LemmaPool {
    fn write(&self, writer: &mut SnapshotWriter) -> io::Result<()> {
        writer.write_value(&self.lemmas)?;
        self.records.write(writer)?;
        writer.write_value(&self.success_rate)
    }

    fn read(reader: &mut SnapshotReader) -> Option<Self> {
        Some(Self {
            lemmas: reader.read_value()?,
            records: PagedMap::read(reader)?,
            success_rate: reader.read_value()?,
        })
    }
}
