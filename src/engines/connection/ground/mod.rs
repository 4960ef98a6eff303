//! Ground instances of the clauses in the tableau, collected in a SAT solver, after SATCoP (Rawson
//! and Reger, 2021).
//!
//! The instances survive backtracking and restarts, so they can become unsatisfiable before any one
//! tableau closes. A closed tableau is turned into a proof in the same way, by grounding it alone.

mod atom_index;
mod congruence;
mod grounder;
mod instances;

pub use grounder::{Grounder, refute_closed_tableau};
pub use instances::{GroundInstances, GroundRefutation, InstanceSource, InstanceUse};

#[cfg(test)]
mod tests;
