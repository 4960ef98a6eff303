//! Runs the E prover on our clauses, under one of the five heuristics of Bridge, "Machine Learning
//! and Automated Theorem Proving" (2010). `docs/e.md` is the user's description.
//!
//! Nothing that E prints is trusted. Each step of its proof is derived again for the kernel, and a
//! claim that there is no proof is ignored.
//!
//! | Step | Files |
//! |---|---|
//! | select a heuristic | `mode`, `engine` |
//! | run E | `search`, `process`, `symbol_table` |
//! | reconstruct its proof | `replay`, `inference` |

mod engine;
mod inference;
mod mode;
mod process;
mod replay;
mod search;
mod symbol_table;

pub use engine::ENGINE;
pub use mode::Mode;
pub use process::{DEFAULT_PROGRAM, is_installed};
