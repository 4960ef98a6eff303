//! A refutation, from which the kernel's derivation and the training examples are extracted.

mod derivation;
mod lemmas;
mod trace;
mod training;
mod units;

pub use lemmas::derive_lemmas;
pub use units::derive_units;

use super::clause::{ClauseId, Inference};
use super::context::with_term_stack;
use super::given_clause::FinishedLoop;
use super::proof_state::ProofState;
use crate::collections::sorted_unique;
use crate::engines::Proof;
use crate::engines::common::sat::Refutation;
use crate::guidance::{NetworkKind, TrainingData};
use crate::kernel::Derivation;
use crate::logic::TermBank;
use ahash::HashSet;
use derivation::Conclusion;

pub struct SaturationProof<'a> {
    search: FinishedLoop<'a>,
    /// The SAT solver's refutation, unless the search derived an empty clause without assertions.
    sat_refutation: Option<Refutation>,
    /// The clauses of the proof in ascending order, so parents come first.
    proof_clauses: Vec<ClauseId>,
}

impl<'a> SaturationProof<'a> {
    /// Returns the proof of a `search` that has ended with a refutation.
    pub fn new(search: FinishedLoop<'a>) -> Self {
        let state = &search.state;
        let mut sat_refutation = None;
        let roots = if let Some(empty_clause) = state.empty_clause() {
            vec![empty_clause]
        } else {
            let refutation = sat_refutation.insert(state.splitter().extract_refutation());
            refutation
                .core
                .iter()
                .map(|&id| state.splitter().source_clause(id))
                .collect()
        };
        let proof_clauses = collect_ancestors(state, roots);
        Self {
            search,
            sat_refutation,
            proof_clauses,
        }
    }
}

impl Proof for SaturationProof<'_> {
    fn build_derivation(&mut self) -> (Derivation, &mut TermBank) {
        let FinishedLoop {
            state, clausifier, ..
        } = &mut self.search;
        let derivation = with_term_stack(state.terms().max_clause_size(), || {
            derivation::write_derivation(
                state,
                clausifier,
                &self.proof_clauses,
                self.sat_refutation
                    .as_ref()
                    .map_or(Conclusion::EmptyClause, Conclusion::SatRefutation),
            )
        });
        (derivation, state.terms_mut().bank_mut())
    }

    fn extract_training_data(&mut self, _axiom_indices: &[usize]) -> TrainingData {
        let FinishedLoop {
            state,
            given_clauses,
            ..
        } = &mut self.search;
        with_term_stack(state.terms().max_clause_size(), || TrainingData {
            trace: trace::extract_trace(state, &self.proof_clauses)
                .map(|trace| (NetworkKind::Clause, trace)),
            ..training::extract_training_data(state, given_clauses, &self.proof_clauses)
        })
    }
}

/// Returns `roots` and their ancestors in ascending order. A component follows from the definition
/// of its name, so its parent is not an ancestor.
fn collect_ancestors(state: &ProofState, roots: Vec<ClauseId>) -> Vec<ClauseId> {
    let clauses = state.clauses();
    let mut pending = roots;
    let mut ancestors = HashSet::default();
    while let Some(id) = pending.pop() {
        if ancestors.insert(id) && !matches!(clauses[id].inference, Inference::Component) {
            pending.extend(clauses.antecedents(id));
        }
    }
    sorted_unique(ancestors.into_iter())
}
