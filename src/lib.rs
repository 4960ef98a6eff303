//! Prentice is a theorem prover that learns from its own proofs.
//!
//! | To | Use |
//! |---|---|
//! | attempt one problem | [`Prover`] under [`Limits`], which returns an [`Outcome`] |
//! | keep a growing library in memory, and learn from its proofs | [`Session`] on a [`Store`] |
//! | learn a corpus of files | [`corpus::Pass`] |
//! | check a saved proof | [`check_proof`] |
//!
//! `tools/library.rs` is a complete program, and `docs/architecture.md` describes the private
//! modules.

#![forbid(unsafe_code)]

mod collections;
pub mod corpus;
mod engines;
mod guidance;
mod kernel;
mod lemmas;
mod limits;
mod logic;
mod paging;
mod portfolio;
mod premises;
mod prepare;
mod report;
mod server;
mod store;
mod tptp;
pub mod training;
mod tuning;

/// The entry point of the `prentice` binary. It is not part of the API.
#[doc(hidden)]
pub mod cli;

/// The measurements that the programs in `tools/` print. They are not part of the API.
#[doc(hidden)]
pub mod benchmarks {
    pub use crate::tptp::{ReadingTime, measure_reading_time};
    pub use crate::tuning::{OptimizationProblem, compare_weight_optimizers};
}

pub use guidance::{Model, TrainingData};
pub use limits::{Limits, StopReason, memory};
pub use portfolio::{Outcome, ProofFormat, Prover, Session, SessionError, Strategy};
pub use premises::Selector;
pub use store::{Attempt, LibraryCache, PassId, Shard, ShardRole, Store, StoreError};
pub use tptp::{ReadError, Reader, SourceLocation, Status, check_proof};
