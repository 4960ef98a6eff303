//! Time limits, memory limits and cancellation, which are polled in one place.
//!
//! An operation runs inside [`Limits::enforce`]. Loops call [`poll`] or [`count_step`], and
//! recursive functions call [`with_stack_growth`]. Once a limit is exceeded, each of these unwinds
//! to `enforce`, so no function in between needs an error path for it.

pub mod memory;

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// The number of cost units in a tick. Operations that are cheaper than a tick are counted in them.
pub const COST_PER_TICK: u64 = 12;
/// The number of calls of [`count_step`] between two polls.
const STEPS_PER_POLL: u32 = 4096;
/// The minimum time between two measurements of memory, which cost far more than reading the clock.
const MEMORY_POLL_INTERVAL: Duration = Duration::from_millis(2);
/// The time that an attempt leaves for deallocation and learning, unless the two divisors bound it.
const CLEANUP_TIME: Duration = Duration::from_millis(20);
const MIN_CLEANUP_DIVISOR: u32 = 40;
const MAX_CLEANUP_DIVISOR: u32 = 10;
/// With fewer bytes of stack left, [`with_stack_growth`] switches to a new segment.
const STACK_RED_ZONE_BYTES: usize = 128 << 10;
const STACK_SEGMENT_BYTES: usize = 4 << 20;
/// `stacker` reports a lack of address space only by a panic with this text.
const STACK_ALLOCATION_FAILURE: &str = "mmap failed to allocate stack";

/// The resources that an operation may use. The default is no limit.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub deadline: Option<Instant>,
    /// The maximum resident size of the whole process, in bytes. If it is set, the operation also
    /// stops when the process nears its address-space limit.
    pub memory: Option<usize>,
    /// Another thread cancels the operation by setting any of these flags.
    pub cancellations: Vec<Arc<AtomicBool>>,
}

/// The reason why an operation ended before it was complete.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StopReason {
    #[error("the time limit was reached")]
    Time,
    #[error("the memory limit was reached")]
    Memory,
    #[error("the operation was cancelled")]
    Cancelled,
    /// The operation panicked with this message.
    #[error("this is a bug in Prentice: {0}")]
    Panic(String),
}

/// The limits that are in force on a thread.
struct ActiveLimits {
    limits: Limits,
    memory_measured_at: Instant,
}

thread_local! {
    static ACTIVE_LIMITS: RefCell<Option<ActiveLimits>> = const { RefCell::new(None) };
    static STEP_COUNT: Cell<u32> = const { Cell::new(0) };
}

impl Limits {
    /// Returns limits whose deadline is `duration` from now.
    pub fn lasting(duration: Duration) -> Self {
        Self {
            deadline: Instant::now().checked_add(duration),
            ..Self::default()
        }
    }

    /// Returns limits for an attempt whose cleanup and learning must end `duration` from now.
    pub(crate) fn with_cleanup_margin(duration: Duration) -> Self {
        let cleanup_time = CLEANUP_TIME.clamp(
            duration / MIN_CLEANUP_DIVISOR,
            duration / MAX_CLEANUP_DIVISOR,
        );
        Self::lasting(duration - cleanup_time)
    }

    /// Adds a flag that cancels the operation when it is set, and returns that flag.
    pub fn add_cancellation_flag(&mut self) -> Arc<AtomicBool> {
        let flag = Arc::new(AtomicBool::new(false));
        self.cancellations.push(flag.clone());
        flag
    }

    /// Returns the limits that are in force on this thread.
    pub(crate) fn current() -> Self {
        ACTIVE_LIMITS.with_borrow(|active| match active {
            Some(active) => active.limits.clone(),
            None => Self::default(),
        })
    }

    /// Runs `operation` on this thread until it returns, panics or exceeds a limit.
    pub fn enforce<T>(&self, operation: impl FnOnce() -> T) -> Result<T, StopReason> {
        let outer_limits = ACTIVE_LIMITS.replace(Some(ActiveLimits {
            limits: self.clone(),
            memory_measured_at: Instant::now(),
        }));
        let result = panic::catch_unwind(AssertUnwindSafe(operation));
        ACTIVE_LIMITS.set(outer_limits);
        result.map_err(|payload| StopReason::from_panic_payload(&*payload))
    }

    /// Returns the reason to stop if the operation is cancelled or a limit is exceeded.
    pub(crate) fn find_exceeded_limit(&self) -> Option<StopReason> {
        self.find_exceeded_limit_at(Instant::now(), true)
    }

    fn find_exceeded_limit_at(&self, now: Instant, measure_memory: bool) -> Option<StopReason> {
        if self
            .cancellations
            .iter()
            .any(|flag| flag.load(Ordering::Relaxed))
        {
            Some(StopReason::Cancelled)
        } else if self.deadline.is_some_and(|deadline| now >= deadline) {
            Some(StopReason::Time)
        } else if measure_memory && self.memory.is_some_and(memory::exceeds_any_limit) {
            Some(StopReason::Memory)
        } else {
            None
        }
    }
}

impl StopReason {
    pub(crate) fn from_panic_payload(payload: &(dyn Any + Send)) -> Self {
        if let Some(reason) = payload.downcast_ref::<Self>() {
            return reason.clone();
        }
        let message = match payload.downcast_ref::<String>() {
            Some(message) => message.as_str(),
            None => payload.downcast_ref().copied().unwrap_or("no message"),
        };
        if message.contains(STACK_ALLOCATION_FAILURE) {
            return Self::Memory;
        }
        Self::Panic(message.to_owned())
    }
}

/// Converts a time limit that a user gave in `seconds`.
pub fn convert_time_limit(seconds: f64) -> Result<Duration, &'static str> {
    match Duration::try_from_secs_f64(seconds) {
        Ok(duration) if !duration.is_zero() => Ok(duration),
        _ => Err("expected a positive number of seconds"),
    }
}

/// Unwinds to the enclosing [`Limits::enforce`], which returns `reason`.
pub fn stop(reason: StopReason) -> ! {
    panic::resume_unwind(Box::new(reason))
}

/// Stops the current operation if a limit is exceeded.
#[inline(never)]
pub fn poll() {
    let exceeded_limit = ACTIVE_LIMITS.with_borrow_mut(|active| {
        let active = active.as_mut()?;
        let now = Instant::now();
        let measure_memory = now - active.memory_measured_at >= MEMORY_POLL_INTERVAL;
        if measure_memory {
            active.memory_measured_at = now;
        }
        active.limits.find_exceeded_limit_at(now, measure_memory)
    });
    if let Some(reason) = exceeded_limit {
        stop(reason);
    }
}

/// Counts one small unit of work, and polls after every `STEPS_PER_POLL` of them.
#[inline]
pub fn count_step() {
    let step_count = STEP_COUNT.get().wrapping_add(1);
    STEP_COUNT.set(step_count);
    if step_count.is_multiple_of(STEPS_PER_POLL) {
        poll();
    }
}

/// Counts a step and makes a recursive `call`, on a new stack segment if the current one is full.
#[inline]
pub fn with_stack_growth<T>(call: impl FnOnce() -> T) -> T {
    count_step();
    stacker::maybe_grow(STACK_RED_ZONE_BYTES, STACK_SEGMENT_BYTES, call)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Makes 2^`depth` calls.
    fn count_leaves(depth: u64) -> u64 {
        if depth == 0 {
            return 1;
        }
        with_stack_growth(|| {
            count_leaves(depth - 1) + std::hint::black_box(count_leaves(depth - 1))
        })
    }

    #[test]
    fn deadline_stops_exponential_recursion() {
        let limits = Limits::lasting(Duration::from_millis(20));
        assert_eq!(
            limits.enforce(|| count_leaves(500_000)),
            Err(StopReason::Time)
        );
    }

    #[test]
    fn enforce_reports_panic_and_restores_outer_limits() {
        let result: Result<(), _> = Limits::lasting(Duration::ZERO).enforce(|| panic!("a bug"));
        assert_eq!(result, Err(StopReason::Panic("a bug".to_owned())));
        assert_eq!(Limits::current().deadline, None);
    }

    #[test]
    #[cfg(all(target_os = "linux", target_pointer_width = "64"))]
    fn failed_stack_allocation_counts_as_memory_limit() {
        let result = Limits::default().enforce(|| stacker::grow(1 << 60, || ()));
        assert_eq!(result, Err(StopReason::Memory));
    }
}
