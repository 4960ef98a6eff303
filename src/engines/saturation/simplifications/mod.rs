//! The simplification rules, one in each module, and the order in which they are applied.
//!
//! A forward rule simplifies one clause, by itself or with the active clauses. A backward rule
//! simplifies the active clauses with the given clause.

mod ac_tautology;
mod backward_demodulation;
mod backward_subsumption;
mod condensation;
mod demodulation;
mod forward;
mod joinability;
mod otter;
mod outcome;
mod subsumption;
mod variable_elimination;

pub use demodulation::unfold_definitions;
pub use forward::{simplify_and_enqueue, simplify_given_clause};
pub use joinability::{is_connected, is_ground_joinable};
pub use otter::{interreduce_new_clauses, simplify_backward};
