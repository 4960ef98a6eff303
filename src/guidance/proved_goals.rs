//! The premise sets of the learned proofs, indexed by goal.
//!
//! The index decides whether a problem is *remembered*: whether a stored proof is also a proof of
//! it. The goal alone does not decide that, since unrelated problems may share a conjecture such as
//! `thesis`, and define it in their axioms.

use super::monoid::SharedList;
use super::paged_map::PagedMap;
use super::snapshot::{SnapshotCodec, SnapshotReader, SnapshotWriter};
use super::training_data::Example;
use crate::logic::ContentHash;
use ahash::HashSet;
use std::io;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct ProvedGoals {
    /// For each goal hash, the premises of each of its proofs. An entry is `None` for the proof of
    /// a problem without a goal, whose hash covers all its formulas.
    premise_sets: PagedMap<SharedList<Option<Vec<ContentHash>>>>,
}

impl ProvedGoals {
    /// Records a proof of `goal`, with its `premise_example` if it has one.
    pub fn insert(&mut self, goal: ContentHash, premise_example: Option<&Example>) {
        let premise_sets = self.premise_sets.delta_mut(goal).to_mut();
        if let Some(example) = premise_example {
            premise_sets.push(Some(example.used.clone()));
        }
        // The proof of a goal-less problem has no premise example. In store formats 1 to 3 it may
        // have one, without goal features.
        if premise_example.is_none_or(|example| example.features.is_empty()) {
            premise_sets.push(None);
        }
    }

    /// Returns whether a proof of `goal` uses only premises that are among `axioms`. If `goal` has
    /// no proof, `axioms` is not consumed.
    pub fn has_proof(&self, goal: ContentHash, axioms: impl Iterator<Item = ContentHash>) -> bool {
        let premise_sets = self.premise_sets.get(goal);
        if premise_sets.is_empty() {
            return false;
        }
        let mut missing_premises: HashSet<ContentHash> =
            premise_sets.iter().flatten().flatten().copied().collect();
        for axiom in axioms {
            missing_premises.remove(&axiom);
        }
        let is_available = |premise| !missing_premises.contains(premise);
        premise_sets
            .iter()
            .flatten()
            .any(|premises| premises.iter().all(is_available))
    }

    /// Returns whether the goal-less problem with `problem_hash` has a proof.
    pub fn has_refutation(&self, problem_hash: ContentHash) -> bool {
        self.premise_sets.get(problem_hash).contains(&None)
    }
}

impl SnapshotCodec for ProvedGoals {
    fn write(&self, writer: &mut SnapshotWriter) -> io::Result<()> {
        self.premise_sets.write(writer)
    }

    fn read(reader: &mut SnapshotReader) -> Option<Self> {
        let premise_sets = PagedMap::read(reader)?;
        Some(Self { premise_sets })
    }
}
