//! Incremental SAT solving with proofs.
//!
//! Two front ends share one CDCL solver. `LocalSearchSolver` maintains a model of a growing clause
//! set, and `SmtSolver` looks for a model that a [`Theory`] accepts. Both number their input
//! clauses from 0. After an unsatisfiable result, both extract a [`Refutation`], which
//! [`Refutation::write_derivation`] turns into steps for the kernel.

mod cdcl;
mod clause_list;
mod literal;
mod local_search;
mod proof_log;
mod refutation;
mod rup;
mod smt;

pub use literal::Lit;
pub use local_search::LocalSearchSolver;
pub use refutation::{Refutation, RefutationWriter};
pub use smt::{SmtSolver, Theory};

#[cfg(test)]
mod tests;
