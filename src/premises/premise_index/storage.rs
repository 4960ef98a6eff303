//! Writes a premise index to a file, and opens it without reading its features.

use super::{IndexedAxiom, PremiseIndex};
use crate::guidance::{ModelVersion, PremiseUsage};
use crate::logic::ContentHash;
use crate::paging::{PageFile, PageWriter, Section};
use crate::premises::inverted_index::{
    DenseId, Interner, InvertedIndex, PremiseId, StoredInterner, StoredInvertedIndex,
};
use crate::premises::sine::list_newest_symbols;
use crate::prepare::Encoding;
use serde::{Deserialize, Serialize};
use std::io;

/// The two words of an axiom's hash, its premise id, its atom count and its equation count.
type AxiomRecord = [u32; 5];

/// The locations of the parts of a [`PremiseIndex`] in a file. No part depends on a model.
#[derive(Deserialize, Serialize)]
struct StoredPremiseIndex {
    encoding: Encoding,
    axioms: Section,
    features: StoredInvertedIndex,
    symbols: StoredInvertedIndex,
    feature_ids: StoredInterner,
    symbol_ids: StoredInterner,
    premise_ids: StoredInterner,
    added_axiom_count: usize,
}

impl PremiseIndex {
    /// Returns the number of leading axioms whose features are in a file.
    pub fn stored_axiom_count(&self) -> usize {
        self.features.stored_document_count()
    }

    pub fn write(&self, writer: &mut PageWriter) -> io::Result<Section> {
        let records = self.axioms.iter().zip(&self.premises).map(encode_axiom);
        let stored = StoredPremiseIndex {
            encoding: self.encoding,
            axioms: writer.write_array(records)?,
            features: self.features.write(writer)?,
            symbols: self.symbols.write(writer)?,
            feature_ids: self.feature_ids.write(writer)?,
            symbol_ids: self.symbol_ids.write(writer)?,
            premise_ids: self.premise_ids.write(writer)?,
            added_axiom_count: self.added_axiom_count,
        };
        writer.write_value(&stored)
    }

    /// Opens a stored index. The caller must report with [`Self::invalidate_axioms`] how many of
    /// its axioms are those of the next update.
    pub fn open(file: &PageFile, section: Section) -> Self {
        let stored: StoredPremiseIndex = file.read_value(section);
        let records = file.open_array(stored.axioms);
        // The spare capacity is for the axioms that follow.
        let mut axioms = Vec::with_capacity(2 * records.len());
        let mut premises = Vec::with_capacity(2 * records.len());
        records.visit_range(0..records.len(), |record| {
            let (axiom, premise) = decode_axiom(record);
            axioms.push(axiom);
            premises.push(premise);
        });
        let premise_ids = Interner::open(file, &stored.premise_ids);
        // The usages are those of the empty model, which every model extends.
        let mut usage_cache = Vec::with_capacity(2 * premise_ids.id_count());
        usage_cache.resize(premise_ids.id_count(), Some(PremiseUsage::default()));
        let symbols = InvertedIndex::read(file, &stored.symbols);
        Self {
            encoding: stored.encoding,
            features: InvertedIndex::open(file, &stored.features),
            newest_symbols: list_newest_symbols(&symbols),
            symbols,
            feature_ids: Interner::open(file, &stored.feature_ids),
            symbol_ids: Interner::open(file, &stored.symbol_ids),
            premise_ids,
            usage_cache,
            model_version: Some(ModelVersion::default()),
            cached_usage_count: axioms.len(),
            unchanged_axiom_count: Some(axioms.len()),
            is_current: false,
            added_axiom_count: stored.added_axiom_count,
            axioms,
            premises,
        }
    }
}

fn encode_axiom((axiom, premise): (&IndexedAxiom, &PremiseId)) -> AxiomRecord {
    let [first_hash_word, second_hash_word] = bytemuck::cast(axiom.hash.0);
    [
        first_hash_word,
        second_hash_word,
        premise.index() as u32,
        axiom.atom_count,
        axiom.equation_count,
    ]
}

fn decode_axiom(record: AxiomRecord) -> (IndexedAxiom, PremiseId) {
    let [hash_words @ .., premise_index, atom_count, equation_count] = record;
    let axiom = IndexedAxiom {
        hash: ContentHash(bytemuck::cast(hash_words)),
        atom_count,
        equation_count,
        profile_cache: Default::default(),
    };
    (axiom, PremiseId::from_index(premise_index as usize))
}
