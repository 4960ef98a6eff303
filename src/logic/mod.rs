//! The term language: rank-1 polymorphic, simply typed λ-terms. The kernel trusts this module.
//!
//! A [`TermBank`] owns every type, symbol and term of a problem. Terms use de Bruijn indices, are
//! kept in βη-normal form, and are hash-consed. So two terms are αβη-equivalent exactly when their
//! ids are equal. A de Bruijn index is *loose* in a term if its binder is outside that term.
//!
//! Formulas are terms of type `$o`. Connectives and quantifiers are constants, as in Church's
//! simple type theory: `∀x. p x` is the constant `!!` applied to the predicate `p`.

mod abstraction;
mod content_hash;
mod content_hasher;
mod contents;
mod first_order;
mod formula;
mod incompleteness;
mod input_table;
mod intern_cache;
mod pattern_unification;
mod problem;
mod signature;
mod subproblem;
mod substitution;
mod term;
mod term_bank;
mod traversal;
mod types;

pub use abstraction::Abstraction;
pub use content_hash::ContentHash;
pub use content_hasher::ContentHasher;
pub use formula::{Connective, Formula, Quantifier};
pub use incompleteness::Incompleteness;
pub use input_table::InputTable;
pub use problem::{Dialect, Input, Problem, Role};
pub use signature::{Symbol, SymbolKind};
pub use subproblem::TermImporter;
pub use term::{Term, TermView};
pub(crate) use term_bank::widen_hash;
pub use term_bank::{BankCheckpoint, StoredBank, TermBank};
pub use types::{Type, TypeBank, TypeConstructor, TypeView};

#[cfg(test)]
mod tests;
