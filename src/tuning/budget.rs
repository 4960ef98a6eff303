//! The time budget of a tuner.

use crate::engines::TICKS_PER_SECOND;
use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// The fraction of the budget that the search may use. The rest is reserved for the report.
const SEARCH_FRACTION: f64 = 0.8;

/// Measures the time that a tuner has spent against its `--budget`.
pub struct TimeBudget {
    total: Duration,
    /// The start of an unsharded tuner, which is charged wall-clock time. A sharded tuner is
    /// charged `trial_time` instead, on which all its processes agree.
    started_at: Option<Instant>,
    trial_time: Mutex<Duration>,
    is_reserve_released: AtomicBool,
}

impl TimeBudget {
    pub fn new(total: Duration, is_sharded: bool) -> Self {
        Self {
            total,
            started_at: (!is_sharded).then(Instant::now),
            trial_time: Mutex::default(),
            is_reserve_released: AtomicBool::new(false),
        }
    }

    /// Charges the `cpu_seconds` of trials that shards have run.
    pub fn charge_trial_time(&self, cpu_seconds: f64) {
        *self.trial_time.lock() += Duration::try_from_secs_f64(cpu_seconds).unwrap_or_default();
    }

    /// Makes the time that was reserved for the report available.
    pub fn release_reserve(&self) {
        self.is_reserve_released.store(true, Ordering::Relaxed);
    }

    pub fn spent_time(&self) -> Duration {
        match self.started_at {
            Some(started_at) => started_at.elapsed(),
            None => *self.trial_time.lock(),
        }
    }

    pub fn remaining_time(&self) -> Duration {
        let available_time = if self.is_reserve_released.load(Ordering::Relaxed) {
            self.total
        } else {
            self.total.mul_f64(SEARCH_FRACTION)
        };
        available_time.saturating_sub(self.spent_time())
    }

    pub fn is_exhausted(&self) -> bool {
        self.remaining_time().is_zero()
    }
}

/// Returns the number of ticks that an engine performs in `time` at the nominal rate.
pub fn convert_to_ticks(time: Duration) -> u64 {
    (time.as_secs_f64() * TICKS_PER_SECOND) as u64
}
