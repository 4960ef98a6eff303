//! The term indexes, and the clause indexes of the active set that are built on them.

pub mod ac_symbols;
pub mod demodulators;
pub mod discrimination_tree;
pub mod duplicates;
pub mod fingerprint;
pub mod fingerprint_index;
pub mod fingerprint_trie;
pub mod subsumption;
pub mod superposition;
