//! The reasons why a tuner returns without a result.

use crate::corpus::PendingShardWork;
use crate::store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum TuningError {
    #[error(
        "the budget ran out before there was a strategy to write; the finished trials are \
         recorded, so the same command resumes"
    )]
    BudgetExhausted,
    /// The shards must run more trials before the tuner can continue.
    #[error("{0}")]
    PendingShardWork(PendingShardWork),
    #[error("{0}")]
    Store(#[from] StoreError),
    #[error("{0}")]
    InvalidInput(String),
}

/// Maps [`TuningError::BudgetExhausted`] to `None`, for a step that a tuner can omit.
pub fn catch_exhausted_budget<T>(result: Result<T, TuningError>) -> Result<Option<T>, TuningError> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(TuningError::BudgetExhausted) => Ok(None),
        Err(error) => Err(error),
    }
}
