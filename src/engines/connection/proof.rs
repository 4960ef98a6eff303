//! A proof by the connection engine: a refutation of ground instances of the matrix.

use super::ground::GroundRefutation;
use super::justify::build_derivation;
use super::mode::Mode;
use super::slice::{ClauseForm, CompiledSlice};
use super::training_examples::extract_training_data;
use crate::engines::Proof;
use crate::guidance::TrainingData;
use crate::kernel::Derivation;
use crate::logic::{Problem, TermBank};
use parking_lot::MutexGuard;

pub struct ConnectionProof<'a> {
    refutation: Box<GroundRefutation<'a>>,
    problem: &'a Problem,
    slice: &'a CompiledSlice,
    mode: &'a Mode,
    clause_form: MutexGuard<'a, ClauseForm>,
}

impl<'a> ConnectionProof<'a> {
    pub fn new(
        refutation: Box<GroundRefutation<'a>>,
        problem: &'a Problem,
        slice: &'a CompiledSlice,
        mode: &'a Mode,
    ) -> Self {
        let clause_form = slice.lock_clause_form();
        Self {
            refutation,
            problem,
            slice,
            mode,
            clause_form,
        }
    }
}

impl Proof for ConnectionProof<'_> {
    fn build_derivation(&mut self) -> (Derivation, &mut TermBank) {
        let ClauseForm {
            bank,
            hasher,
            prepared,
        } = &mut *self.clause_form;
        let justifier = prepared.create_proof_builder(bank, hasher, self.problem);
        let derivation = build_derivation(&self.refutation, justifier);
        (derivation, bank)
    }

    fn extract_training_data(&mut self, _axiom_indices: &[usize]) -> TrainingData {
        let Some(hashes) = self.slice.hashes() else {
            return TrainingData::default();
        };
        extract_training_data(&self.refutation, hashes, self.mode, self.slice.guide())
    }
}
