//! The command network, which scores instances (`docs/guidance.md`). Stores hold the graphs that are
//! built here, so every feature and matrix index is part of the store format.

mod attributes;
mod encoder;
mod inputs;
mod scorer;
mod term_encoder;
mod trace;

pub use attributes::InstanceAttributes;
pub use encoder::{EncodingSource, StartId};
pub use scorer::CommandScorer;
pub use trace::extract_trace;
