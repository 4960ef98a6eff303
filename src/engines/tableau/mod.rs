//! The tableau engine: Satallax's ground calculus for Henkin semantics with choice, as described
//! in Färber and Brown, "Internal Guidance for Satallax" (2016).
//!
//! Each formula is a literal of a SAT solver, each rule application adds a clause, and
//! unsatisfiability is the proof. The solver works modulo congruence closure, as an SMT solver
//! does. A search repeats this round:
//!
//! 1. The solver finds a model. The formulas that are relevant in it form an open branch.
//! 2. The rules put commands for that branch into a priority queue. Most commands instantiate a
//!    universal formula, and are found by E-matching.
//! 3. The commands with the lowest priority values run, and their formulas are processed.
//!
//! Every term has a generation, as in E-matching, and the goal's terms have generation 0. A
//! command's priority is its delay plus a multiple of the generation of the terms that it uses.
//! The terms that it creates have that generation plus the delay.
//!
//! | Task | Modules |
//! |---|---|
//! | run rounds and commands | `search`, `state`, `queue`, `bounds` |
//! | store formulas, terms and rule applications | `statements`, `formulas`, `rule` |
//! | extract a branch from a model | `branch`, `term_index`, `candidates` |
//! | compile universal formulas | `compile`, `pattern`, `triggers`, `variables` |
//! | generate commands | `instances`, `enumeration`, `mating`, `choice` |
//! | learn and apply guidance | `labels`, `training`, `guide`, `network` |
//! | reconstruct a proof | `proof`, `justify` |
//!
//! The e-graph is in `common::egraph`.

mod bounds;
mod branch;
mod candidates;
mod choice;
mod compile;
mod enumeration;
mod formulas;
mod guide;
mod ids;
mod instances;
mod justify;
mod labels;
mod mating;
mod mode;
mod network;
mod pattern;
mod proof;
mod queue;
mod rule;
mod search;
mod state;
mod statements;
mod term_index;
mod training;
mod triggers;
mod variables;

pub use mode::Mode;
pub use search::ENGINE;

#[cfg(test)]
mod tests;
