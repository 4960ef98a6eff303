//! Translates a problem that encodes types by tags to the polymorphic problem that it encodes, and
//! translates proofs back.
//!
//! `p(s(bool, i(s(fun(num, bool), even), s(num, N))))` becomes `even(N)` with `N: num`. Terms get
//! much smaller, and show their real heads to the indexes and heuristics. Restoring the tags
//! commutes with substitution, so a typed derivation gives a tagged one step by step, and the
//! kernel checks only the tagged one. The typed problem may be satisfiable when the tagged one is
//! not, so a search on it is incomplete.

mod generalization;
mod mapping;
mod removal;
mod restoration;
mod tag_encoder;
mod tag_symbols;

pub use mapping::TagMapping;
pub use tag_symbols::TagSymbols;

#[cfg(test)]
mod tests;
