//! One attempt on one problem: the strategy, the scheduler that runs its modes, and the path from a
//! problem's text to a checked result.
//!
//! | Step | Files |
//! |---|---|
//! | read the strategy | `strategy`, `schedule` |
//! | read the problem, reusing earlier ones | `workspace`, `axiom_caches`, `cached_library` |
//! | rank the axioms, and build slices | `problem_context`, `ranking_cache`, `lemma_offer`, `slice`, `slice_context` |
//! | divide the time, and search | `time_allocation`, `scheduler`, `task`, `unit_exchange` |
//! | check and minimize a proof | `checked_proof`, `minimization` |
//! | run the steps in order | `prover`, `session`, `outcome` |

mod axiom_caches;
mod cached_library;
mod checked_proof;
mod fact_set;
mod lemma_offer;
mod minimization;
mod outcome;
mod problem_context;
mod prover;
mod ranking_cache;
pub mod schedule;
mod scheduler;
mod session;
mod slice;
mod slice_context;
pub mod stacked_stage;
mod strategy;
mod task;
mod time_allocation;
mod unit_exchange;
mod workspace;

pub use checked_proof::ProofFormat;
pub use outcome::Outcome;
pub use prover::Prover;
pub use schedule::Schedules;
pub use session::{Session, SessionError};
pub use strategy::{Strategy, format_run_name};

#[cfg(test)]
mod tests;
