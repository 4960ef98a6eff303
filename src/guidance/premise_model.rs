//! The data from which premise selection learns: the goal features and the premises of each proof,
//! with inverted indexes over both.

use super::monoid::{Monoid, SharedList};
use super::naive_bayes::Classifier;
use super::occurrences::{Count, OutcomeCounts};
use super::paged_map::PagedMap;
use super::premise_network::PremiseNetwork;
use super::reranker::Reranker;
use super::snapshot::{SnapshotCodec, SnapshotReader, SnapshotWriter};
use super::training_data::Example;
use crate::logic::ContentHash;
use ahash::HashMap;
use serde::{Deserialize, Serialize};

/// Proof records are stored in blocks of this many, since one ranking reads thousands of them.
const RECORDS_PER_BLOCK: u32 = 64;

/// The index of a proof in the order of learning, from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct ProofIndex(pub u32);

impl ProofIndex {
    pub fn to_usize(self) -> usize {
        self.0 as usize
    }

    fn block_key(self) -> ContentHash {
        ContentHash((self.0 / RECORDS_PER_BLOCK).into())
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PremiseModel {
    pub reranker: Reranker,
    pub network: PremiseNetwork,
    record_blocks: PagedMap<SharedList<ProofRecord>>,
    /// The feature count of each proof's goal.
    goal_feature_counts: imbl::Vector<u32>,
    /// The `history_hash` of the last proof.
    history_hash: ContentHash,
    proofs_by_feature: PagedMap<SharedList<ProofIndex>>,
    proofs_by_premise: PagedMap<SharedList<ProofIndex>>,
    /// The [`PremiseUsage::total_feature_count`] of each premise.
    total_feature_counts: PagedMap<Count>,
    cooccurrences: Classifier<Count>,
    outcomes: Classifier<OutcomeCounts>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
struct ProofRecord {
    premises: Vec<ContentHash>,
    /// A hash of all that each [`PremiseUsage`] depends on, up to and including this proof.
    history_hash: ContentHash,
}

/// How the learned proofs have used one premise.
#[derive(Clone, Copy, Default)]
pub struct PremiseUsage {
    pub proof_count: u32,
    /// The sum of the feature counts of those proofs' goals.
    pub total_feature_count: u32,
}

/// Identifies the sequence of proofs that a model has learned. The default is the empty sequence.
#[derive(Clone, Copy, Default)]
pub struct ModelVersion {
    proof_count: u32,
    history_hash: ContentHash,
}

impl PremiseModel {
    /// Adds the premise `example` of one proof.
    pub(super) fn learn(&mut self, example: &Example) {
        let proof = ProofIndex(self.proof_count() as u32);
        let feature_count = example.features.len() as u32;
        self.goal_feature_counts.push_back(feature_count);
        self.history_hash = self.history_hash.combine_number(feature_count);
        for &feature in &example.features {
            self.proofs_by_feature
                .delta_mut(feature)
                .to_mut()
                .push(proof);
        }
        for &premise in &example.used {
            self.history_hash = self.history_hash.combine(premise);
            self.proofs_by_premise
                .delta_mut(premise)
                .to_mut()
                .push(proof);
            self.total_feature_counts
                .delta_mut(premise)
                .merge(&Count(feature_count));
        }
        let block = self.record_blocks.delta_mut(proof.block_key());
        block.to_mut().push(ProofRecord {
            premises: example.used.clone(),
            history_hash: self.history_hash,
        });
        self.cooccurrences
            .learn(&example.features, &example.used, Count(1));
        self.outcomes
            .learn_outcomes(&example.used, &example.rejected);
    }

    pub fn proof_count(&self) -> usize {
        self.goal_feature_counts.len()
    }

    /// Iterates over the feature count of each proof's goal.
    pub fn iter_goal_feature_counts(&self) -> impl Iterator<Item = u32> {
        self.goal_feature_counts.iter().copied()
    }

    /// Returns the co-occurrences of goal features and premises. The goal features are the
    /// classifier's *labels*, so that a query reads only the rows of its own features.
    pub fn cooccurrences(&self) -> &Classifier<Count> {
        &self.cooccurrences
    }

    /// Returns how often each premise was used, and how often it was ranked high but not used.
    pub fn outcomes(&self) -> &Classifier<OutcomeCounts> {
        &self.outcomes
    }

    pub fn create_proof_reader(&self) -> ProofReader<'_> {
        ProofReader {
            record_blocks: &self.record_blocks,
            block_cache: HashMap::default(),
        }
    }

    /// Returns the proofs whose goals have `feature`.
    pub fn find_proofs_with_feature(&self, feature: ContentHash) -> ProofList {
        ProofList(self.proofs_by_feature.get_parts(feature))
    }

    /// Returns the proofs that use `premise`.
    pub fn find_proofs_with_premise(&self, premise: ContentHash) -> ProofList {
        ProofList(self.proofs_by_premise.get_parts(premise))
    }

    pub fn get_usage(&self, premise: ContentHash) -> PremiseUsage {
        match self.cooccurrences.get_feature_total(premise) {
            Count(0) => PremiseUsage::default(),
            Count(proof_count) => PremiseUsage {
                proof_count,
                total_feature_count: self.total_feature_counts.get(premise).0,
            },
        }
    }

    pub fn version(&self) -> ModelVersion {
        ModelVersion {
            proof_count: self.proof_count() as u32,
            history_hash: self.history_hash,
        }
    }

    /// Returns the proofs that were learned after `version`, or `None` if this model never had that
    /// version.
    pub fn find_proofs_since(
        &self,
        version: ModelVersion,
    ) -> Option<impl ExactSizeIterator<Item = ProofIndex>> {
        if let Some(last_index) = version.proof_count.checked_sub(1) {
            let mut reader = self.create_proof_reader();
            if reader.read_record(ProofIndex(last_index))?.history_hash != version.history_hash {
                return None;
            }
        }
        Some((version.proof_count..self.proof_count() as u32).map(ProofIndex))
    }
}

/// A snapshot omits the reranker, whose candidates and trees are read from the database.
impl SnapshotCodec for PremiseModel {
    fn write(&self, writer: &mut SnapshotWriter) -> std::io::Result<()> {
        writer.write_value(&self.network)?;
        self.record_blocks.write(writer)?;
        writer.write_value(&self.goal_feature_counts)?;
        writer.write_value(&self.history_hash)?;
        self.proofs_by_feature.write(writer)?;
        self.proofs_by_premise.write(writer)?;
        self.total_feature_counts.write(writer)?;
        self.cooccurrences.write(writer)?;
        self.outcomes.write(writer)
    }

    fn read(reader: &mut SnapshotReader) -> Option<Self> {
        Some(Self {
            reranker: Reranker::default(),
            network: reader.read_value()?,
            record_blocks: PagedMap::read(reader)?,
            goal_feature_counts: reader.read_value()?,
            history_hash: reader.read_value()?,
            proofs_by_feature: PagedMap::read(reader)?,
            proofs_by_premise: PagedMap::read(reader)?,
            total_feature_counts: PagedMap::read(reader)?,
            cooccurrences: Classifier::read(reader)?,
            outcomes: Classifier::read(reader)?,
        })
    }
}

/// Reads the premises of proofs, and caches the blocks that it has read.
pub struct ProofReader<'a> {
    record_blocks: &'a PagedMap<SharedList<ProofRecord>>,
    block_cache: HashMap<ContentHash, [SharedList<ProofRecord>; 2]>,
}

impl ProofReader<'_> {
    pub fn read_premises(&mut self, proof: ProofIndex) -> &[ContentHash] {
        self.read_record(proof)
            .map_or(&[], |record| &record.premises)
    }

    fn read_record(&mut self, proof: ProofIndex) -> Option<&ProofRecord> {
        let key = proof.block_key();
        let [base, delta] = self
            .block_cache
            .entry(key)
            .or_insert_with(|| self.record_blocks.get_parts(key));
        let index = (proof.0 % RECORDS_PER_BLOCK) as usize;
        base.get(index).or_else(|| delta.get(index - base.len()))
    }
}

/// A posting list of proofs, in two parts that come from the snapshot and from memory.
pub struct ProofList([SharedList<ProofIndex>; 2]);

impl ProofList {
    pub fn proof_count(&self) -> usize {
        let [base, delta] = &self.0;
        base.len() + delta.len()
    }

    /// Iterates over the proofs, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = ProofIndex> {
        let [base, delta] = &self.0;
        base.iter().chain(delta.iter()).copied()
    }
}
