//! The simplification ordering on terms and literals, and the precedence that it is built on.

mod kbo;
mod lpo;
mod precedence;
mod term_ordering;
mod variables;

pub use precedence::generate_precedence;
pub use term_ordering::TermOrdering;
