//! The unit clauses that the searches of one attempt share, with their derivations.

use super::fingerprint::compute_variant_key;
use super::portable_terms::{PortableFormula, export_formulas};
use super::record::{Citation, DerivationRecord};
use crate::logic::{ContentHash, Problem, Term, TermBank};
use ahash::{HashMap, HashSet};
use elsa::sync::FrozenVec;
use parking_lot::Mutex;

/// A search that adds units to the pool and takes units from it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PoolMember {
    /// The index of a run whose units only its own restarts get. The searches without one share theirs.
    pub private_run_index: Option<usize>,
    pub seed: u64,
}

pub struct SharedUnit {
    pub formula: PortableFormula,
    /// It lists no premises, since no stored record cites a shared unit.
    pub citation: Citation,
    source: PoolMember,
}

impl SharedUnit {
    pub fn is_offered_to(&self, member: PoolMember) -> bool {
        self.source.private_run_index == member.private_run_index && self.source != member
    }
}

/// The pool only grows, so the index of a unit never changes.
#[derive(Default)]
pub struct UnitPool {
    units: FrozenVec<Box<SharedUnit>>,
    index: Mutex<PoolIndex>,
}

#[derive(Default)]
struct PoolIndex {
    /// The variant key of each unit, with the `private_run_index` of its source.
    variant_keys: HashSet<(ContentHash, Option<usize>)>,
    records: HashMap<ContentHash, DerivationRecord>,
    /// The input index of each axiom that a record may depend on, by its hash.
    premises: HashMap<ContentHash, usize>,
}

impl UnitPool {
    pub fn get_unit(&self, index: usize) -> Option<&SharedUnit> {
        self.units.get(index)
    }

    /// Returns true if the pool has a variant of `formula` for `member`. Its symbols are those of `problem`.
    pub fn contains_variant(
        &self,
        bank: &TermBank,
        problem: &Problem,
        formula: Term,
        member: PoolMember,
    ) -> bool {
        let (table, roots) = export_formulas(bank, problem, &[formula]);
        let key = compute_variant_key(&table, roots[0]);
        self.index
            .lock()
            .variant_keys
            .contains(&(key, member.private_run_index))
    }

    /// Adds the steps of `record` at `step_indices`, unless the pool has their variants. `premises`
    /// has the hash and the input index of each axiom in `record`.
    pub fn add_units(
        &self,
        record: DerivationRecord,
        step_indices: &[usize],
        premises: impl IntoIterator<Item = (ContentHash, usize)>,
        source: PoolMember,
    ) {
        let derivation = record.decode().expect("a new record is valid");
        let digest = record.compute_digest();
        let mut index = self.index.lock();
        index.records.insert(digest, record);
        index.premises.extend(premises);
        for &step_index in step_indices {
            let root = derivation.steps[step_index].formula;
            let key = compute_variant_key(&derivation.terms, root);
            if !index.variant_keys.insert((key, source.private_run_index)) {
                continue;
            }
            self.units.push(Box::new(SharedUnit {
                formula: derivation.terms.extract_formula(root),
                citation: Citation {
                    record: digest,
                    step: step_index as u32,
                    premises: Vec::new(),
                    inference_count: 0,
                },
                source,
            }));
        }
    }

    pub fn find_record(&self, digest: ContentHash) -> Option<DerivationRecord> {
        self.index.lock().records.get(&digest).cloned()
    }

    /// Returns the input index of the axiom with `hash`, if a record has it.
    pub fn find_premise(&self, hash: ContentHash) -> Option<usize> {
        self.index.lock().premises.get(&hash).copied()
    }
}
