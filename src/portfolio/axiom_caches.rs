//! The data that is derived from the inputs of a problem, and kept for the next problem.

use crate::guidance::Model;
use crate::logic::{ContentHash, ContentHasher, InputTable, Problem, TermBank};
use crate::paging::{PageFile, PageWriter, Section};
use crate::premises::PremiseIndex;
use serde::{Deserialize, Serialize};
use std::io;

/// The caches of one problem and its bank. Their owner calls [`Self::truncate`] whenever it deletes
/// inputs or terms, so that an attempt takes no time for the inputs that stay.
#[derive(Default)]
pub struct AxiomCaches {
    input_table: InputTable,
    hasher: ContentHasher,
    premise_index: PremiseIndex,
}

/// A parsed problem, with the caches that outlive one attempt.
pub struct LoadedProblem<'a> {
    pub bank: &'a TermBank,
    pub problem: &'a Problem,
    pub input_table: &'a InputTable,
    /// Whether axioms were dropped because the input had too many.
    pub is_truncated: bool,
    pub hasher: &'a mut ContentHasher,
    pub premise_index: &'a mut PremiseIndex,
}

/// The locations of the parts of [`AxiomCaches`] in a file.
#[derive(Deserialize, Serialize)]
pub struct StoredAxiomCaches {
    first_polymorphic_index: Option<usize>,
    premise_index: Section,
}

impl LoadedProblem<'_> {
    /// Returns the hash of the goals, or of all formulas if there is no goal.
    pub fn hash_goal(&mut self) -> ContentHash {
        let input_indices = if self.input_table.has_goal() {
            self.input_table.goal_indices()
        } else {
            self.input_table.axiom_indices()
        };
        let inputs = input_indices
            .iter()
            .map(|&index| &self.problem.inputs[index]);
        ContentHash::from_goal_formulas(
            inputs.map(|input| self.hasher.hash_term(self.bank, input.formula)),
        )
    }

    /// Returns true if `model` has a proof of the goal that applies to this problem.
    pub fn has_stored_proof(&mut self, model: &Model) -> bool {
        let goal_hash = self.hash_goal();
        if !self.input_table.has_goal() {
            return model.has_refutation(goal_hash);
        }
        self.premise_index
            .update_axioms(self.bank, self.hasher, self.input_table.axioms());
        model.has_proof(goal_hash, self.premise_index.iter_axiom_hashes())
    }
}

impl AxiomCaches {
    /// Forgets the inputs after the first `input_count`, and the terms that `bank` no longer has.
    pub fn truncate(&mut self, bank: &TermBank, input_count: usize) {
        self.input_table.truncate(input_count);
        self.hasher.truncate_cache(bank);
        self.premise_index
            .invalidate_axioms(self.input_table.axioms().len());
    }

    /// Forgets the problem and its bank. The premise index is kept, since it compares content.
    pub fn detach(&mut self) {
        self.input_table = InputTable::default();
        self.hasher = ContentHasher::default();
        self.premise_index.invalidate_axioms(0);
    }

    /// Adds the inputs that have been appended to `problem`, and returns it with these caches.
    pub fn attach<'a>(&'a mut self, bank: &'a TermBank, problem: &'a Problem) -> LoadedProblem<'a> {
        self.input_table.add_new_inputs(bank, problem);
        LoadedProblem {
            bank,
            problem,
            input_table: &self.input_table,
            is_truncated: false,
            hasher: &mut self.hasher,
            premise_index: &mut self.premise_index,
        }
    }

    /// Indexes the axioms of `problem` for premise selection.
    pub fn index_axioms(&mut self, bank: &TermBank, problem: &Problem) {
        self.input_table.add_new_inputs(bank, problem);
        self.premise_index
            .update_axioms(bank, &mut self.hasher, self.input_table.axioms());
    }

    /// Returns the number of leading axioms whose features are in a file.
    pub fn stored_axiom_count(&self) -> usize {
        self.premise_index.stored_axiom_count()
    }

    /// Writes the caches, after [`Self::index_axioms`].
    pub fn write(&self, writer: &mut PageWriter) -> io::Result<StoredAxiomCaches> {
        Ok(StoredAxiomCaches {
            first_polymorphic_index: self.input_table.first_polymorphic_index(),
            premise_index: self.premise_index.write(writer)?,
        })
    }

    /// Opens the caches of a stored problem that starts with the inputs of `problem`.
    pub fn open(file: &PageFile, stored: &StoredAxiomCaches, problem: &Problem) -> Self {
        let input_table = InputTable::restore(problem, stored.first_polymorphic_index);
        let mut premise_index = PremiseIndex::open(file, stored.premise_index);
        premise_index.invalidate_axioms(input_table.axioms().len());
        Self {
            input_table,
            hasher: ContentHasher::default(),
            premise_index,
        }
    }
}
