//! Preprocessing: clausification, definition unfolding, and the removal of type tags.
//!
//! Nothing here is trusted, since each transformation can justify its results to the kernel. The
//! justifications are built late. Clausification records no proof, and `proof_builder` repeats it,
//! with a trace, for only the clauses that a refutation uses.

mod clause;
mod clausifier;
mod decomposition;
mod definitions;
mod distinct_objects;
mod encoding;
mod introduced_symbols;
mod justification;
mod prepared_problem;
mod proof_builder;
mod pure_predicates;
mod serialized_clauses;
mod type_tags;

pub use clause::{Clause, Literal, Source, Statement, make_clause_formula};
pub use decomposition::{Decomposition, SignedFormula, decompose};
pub use definitions::{Definitions, UnfoldLevel};
pub use encoding::Encoding;
pub use introduced_symbols::IntroducedSymbols;
pub use justification::Justification;
pub use prepared_problem::{
    PrepareOptions, PreparedProblem, collect_statements, prepare_problem,
    prepare_problem_with_options,
};
pub use proof_builder::{PartialProof, ProofBuilder};
pub use pure_predicates::eliminate_pure_predicates;
pub use type_tags::{TagMapping, TagSymbols};

#[cfg(test)]
mod tests;
