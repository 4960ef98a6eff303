//! Perfectly shared first-order terms, in which types are arguments.
//!
//! The encoding is that of `common::first_order_encoding`. Only substitution into a λ-term or an
//! applied variable goes through the term bank, so first-order problems never pay for
//! β-normalization.

mod functor;
mod precedence_table;
mod store;
mod substitution;
mod table;
mod term_id;

pub use crate::engines::common::first_order_encoding::FunctorKind;
pub use functor::{FunctorId, TermFlags};
pub use precedence_table::{Precedence, SymbolOrdering};
pub use store::TermStore;
pub use substitution::{map_arguments, replace_subterm, single_binding, substitute};
pub use table::TermTable;
pub use term_id::{TermId, TermList, are_distinct_variables};
