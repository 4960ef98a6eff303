//! The saturation engine: superposition with AVATAR, for polymorphic and higher-order clauses.
//!
//! It is a given-clause loop in the style of DISCOUNT and E, in which only active clauses simplify.
//! Each group of modules below imports only from itself and from the groups above it.
//!
//! | Group | Modules |
//! |---|---|
//! | data | `mode`, `table_hash`, `relocation`, `terms`, `literal`, `set_table`, `clause`, `clause_store` |
//! | bookkeeping | `completeness`, `counters`, `context`, `clausifier` |
//! | term operations | `ordering`, `unification`, `matching`, `index` |
//! | clause sets | `active`, `literal_selection`, `passive`, `avatar`, `proof_state` |
//! | rules | `simplifications`, `inferences`, `preprocessing` |
//! | search | `given_clause`, `proof`, `search_features`, `search`, `engine` |

mod active;
mod avatar;
mod clause;
mod clause_store;
mod clausifier;
mod completeness;
mod context;
mod counters;
mod engine;
mod given_clause;
mod index;
mod inferences;
mod literal;
mod literal_selection;
mod matching;
mod mode;
mod ordering;
mod passive;
mod preprocessing;
mod proof;
mod proof_state;
mod relocation;
mod search;
mod search_features;
mod set_table;
mod simplifications;
mod table_hash;
mod terms;
mod unification;

pub use engine::ENGINE;
pub use mode::Mode;
pub use search_features::measure_search_features;

#[cfg(test)]
mod tests;
