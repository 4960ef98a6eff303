//! Work on whole libraries: passes over a list of problems, and replays of known proofs.

mod cpu_meter;
mod dependencies;
mod entries;
mod event;
mod held_out_model;
mod list;
mod pass;
mod recorder;
mod replay;
mod reproving;
mod retry_plan;
mod round;
mod shards;
#[cfg(test)]
mod tests;
mod validity;

pub(crate) use dependencies::DependencyGraph;
pub use event::PassEvent;
pub use list::ProblemList;
pub(crate) use pass::{EarlierProofs, PassOptions};
pub use pass::{Learning, Pass, PassResult};
pub(crate) use replay::{Replay, evaluate_selector, import_proofs};
pub use shards::PendingShardWork;
