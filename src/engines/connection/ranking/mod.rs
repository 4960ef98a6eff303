//! Ranks the contrapositives that can close a goal, and weighs ground terms.

mod content_hashes;
mod network_encoder;
mod network_inputs;
mod ranker;
mod scoring;
mod term_weights;

pub use content_hashes::{Edge, MatrixHashes, SymbolSet};
pub use network_encoder::ExtensionEncoder;
pub use ranker::{CandidateList, ORDINARY_STEP_COST, Query, Ranker};
pub use scoring::Guide;
pub use term_weights::TermWeights;
