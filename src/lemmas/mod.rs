//! Derivations in a form that outlives their problem, and the lemmas in them (`docs/lemmas.md`).
//!
//! Nothing here is trusted. A lemma reaches the kernel only as the steps of its derivation, which
//! start at the axioms of the problem that is being proved.
//!
//! | Module | Content |
//! |---|---|
//! | `portable_terms`, `term_transfer` | Terms whose symbols are names, and their conversion from and to a bank |
//! | `record` | A derivation as a store keeps it |
//! | `mining` | The steps of a record that may serve other problems |
//! | `fingerprint`, `term_list` | Summaries by which lemmas are identified, and compared with a goal |
//! | `splicing`, `contraposition` | The replacement of a lemma by its derivation |
//! | `unit_pool` | The lemmas that the searches of one attempt share |

mod contraposition;
mod fingerprint;
mod mining;
mod portable_terms;
mod record;
mod splicing;
mod term_list;
mod term_transfer;
mod unit_pool;

pub use fingerprint::{EDGE_BIT_COUNT, FormulaSignature};
pub use mining::{MinedLemma, mine_lemmas};
pub use portable_terms::PortableFormula;
pub use record::{Citation, DerivationRecord, InputSource};
pub use splicing::{SplicingSource, splice_lemmas};
pub use unit_pool::{PoolMember, UnitPool};
