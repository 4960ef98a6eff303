//! The progress of a pass.

use crate::portfolio::Outcome;
use crate::store::Attempt;

/// A progress report from a running pass to its observer.
pub enum PassEvent<'a> {
    /// An interrupted run of the same pass made these attempts, which are not repeated.
    Resumed(&'a [Attempt]),
    /// A round starts.
    Round {
        /// The index of the round, from 0.
        round: u32,
        /// The number of problems that the round will attempt.
        problem_count: usize,
    },
    /// An attempt has ended and is in the store.
    Attempted(&'a Attempt, &'a Outcome),
}
