//! The tuners, which fit a strategy to a corpus (`docs/tuning.md`).
//!
//! A *trial* is one attempt of one strategy on one problem. A tuner is a seeded, deterministic
//! function of the results of its trials, and a store records every trial. A restarted tuner
//! therefore replays its earlier steps from the store, and then continues.
//!
//! | Job | Modules |
//! |---|---|
//! | Run and record trials | `context`, `budget`, `workers`, `trials`, `error` |
//! | Edit and write strategies | `document`, `mode_space` |
//! | `tune modes` | `modes`, `run_times`, `mode_optimizer`, `surrogate` |
//! | Its clusters and schedules | `problem_clusters`, `clustering`, `schedules`, `allocation` |
//! | `tune stage` | `stage`, `race` |
//! | `tune weights` | `weights`, `weight_space`, `training`, `tableau_ranking`, `swarm` |
//! | Compare optimizers for the weights | `optimizer_comparison` |
//! | `tune svm` | `svm`, `svm_training` |

mod allocation;
mod budget;
mod clustering;
mod context;
mod document;
mod error;
mod mode_optimizer;
mod mode_space;
mod modes;
mod optimizer_comparison;
mod problem_clusters;
mod race;
mod run_times;
mod schedules;
mod stage;
mod surrogate;
mod svm;
mod svm_training;
mod swarm;
mod tableau_ranking;
mod training;
mod trials;
mod weight_space;
mod weights;
mod workers;

pub use context::{TuningContext, TuningResult, TuningSettings};
pub use document::format_strategy;
pub use error::TuningError;
pub use modes::tune_modes;
pub use optimizer_comparison::{OptimizationProblem, compare_weight_optimizers};
pub use schedules::ScheduleTarget;
pub use stage::{StageSettings, tune_stage};
pub use svm::tune_svm;
pub use weights::tune_weights;
pub use workers::{TuningEvent, WorkerPool};

/// The random number generator of all tuners.
type Rng = rand_xoshiro::Xoshiro256PlusPlus;

#[cfg(test)]
mod tests;
