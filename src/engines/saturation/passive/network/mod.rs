//! The description of clauses to the clause network (`docs/guidance.md`). Stores hold the graphs
//! that are built here, so every feature and matrix index is part of the store format.

mod clause_attributes;
mod encoder;
mod input_analysis;
mod inputs;

pub use encoder::ClauseEncoder;
