//! AVATAR, after Voronkov (2014).
//!
//! A clause with variable-disjoint components becomes a propositional clause of a SAT solver. The
//! search continues with the components that the solver's model selects, each under its SAT literal
//! as an assertion. An empty clause with assertions becomes a conflict clause of the solver.

mod components;
mod splitter;

pub use components::{is_splittable, split_into_components};
pub use splitter::{ModelUpdate, Splitter};
