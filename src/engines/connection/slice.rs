//! The compiled form of a slice, which all connection searches on that slice share.

use super::encoding::Encoder;
use super::equality_axioms::add_equality_axioms;
use super::matrix::Matrix;
use super::ranking::{Guide, MatrixHashes};
use crate::guidance::Model;
use crate::logic::{ContentHasher, Input, Problem, TermBank};
use crate::prepare::{PreparedProblem, prepare_problem};
use parking_lot::{Mutex, MutexGuard};
use std::sync::Arc;

pub struct CompiledSlice {
    matrix: Matrix,
    /// The content hashes of the matrix, if there is a model.
    hashes: Option<Arc<MatrixHashes>>,
    /// The learned guidance, if the model is not empty.
    guide: Option<Guide>,
    clause_form: Mutex<ClauseForm>,
}

/// The clauses that the matrix was compiled from. Building a derivation adds terms to `bank`.
pub struct ClauseForm {
    pub bank: TermBank,
    pub hasher: ContentHasher,
    pub prepared: PreparedProblem,
}

impl CompiledSlice {
    pub fn compile(bank: &TermBank, problem: &Problem, model: Option<&Model>) -> Self {
        let mut bank = bank.clone();
        let mut hasher = ContentHasher::default();
        let prepared = prepare_problem(&mut bank, &mut hasher, problem);

        let mut encoder = Encoder::new(&mut bank, &mut hasher, problem);
        let mut clauses = encoder.encode_clauses(&prepared);
        add_equality_axioms(&mut encoder, &mut clauses);
        let matrix = Matrix::new(
            encoder.into_encoding(),
            clauses,
            compute_input_relevances(problem),
        );

        let hashes = model.map(|_| Arc::new(MatrixHashes::new(&matrix)));
        let guide = match (model, &hashes) {
            (Some(model), Some(hashes)) if !model.is_empty() => {
                Some(Guide::new(model, hashes.clone()))
            }
            _ => None,
        };
        let clause_form = Mutex::new(ClauseForm {
            bank,
            hasher,
            prepared,
        });
        Self {
            matrix,
            hashes,
            guide,
            clause_form,
        }
    }

    pub fn matrix(&self) -> &Matrix {
        &self.matrix
    }

    pub fn hashes(&self) -> Option<&MatrixHashes> {
        self.hashes.as_deref()
    }

    pub fn guide(&self) -> Option<&Guide> {
        self.guide.as_ref()
    }

    pub fn lock_clause_form(&self) -> MutexGuard<'_, ClauseForm> {
        self.clause_form.lock()
    }
}

/// Returns, for each input formula, the greatest log rank in `problem` minus its own.
fn compute_input_relevances(problem: &Problem) -> Vec<f32> {
    let log_ranks = problem.inputs.iter().map(Input::log_rank);
    let max_log_rank = log_ranks.clone().fold(0.0, f32::max);
    log_ranks.map(|log_rank| max_log_rank - log_rank).collect()
}
