//! A thread that ends `prove` on a signal, or when a limit is exceeded while the prover cannot
//! poll, as when it waits for input.

use crate::limits::{Limits, StopReason, memory};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(2);
const STACK_BYTES: usize = 256 << 10;

/// Starts a thread that calls `on_stop` on a signal, at `deadline`, or when the resident size of
/// the process exceeds `max_resident_bytes`.
pub fn start_watchdog(
    deadline: Option<Instant>,
    max_resident_bytes: usize,
    on_stop: impl FnOnce(StopReason) + Send + 'static,
) -> std::io::Result<()> {
    let mut limits = Limits {
        deadline,
        ..Limits::default()
    };
    let is_interrupted = limits.add_cancellation_flag();
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, is_interrupted.clone())?;
    }
    let has_timeout_signal = Arc::new(AtomicBool::new(false));
    #[cfg(unix)]
    for signal in [signal_hook::consts::SIGXCPU, signal_hook::consts::SIGALRM] {
        signal_hook::flag::register(signal, has_timeout_signal.clone())?;
    }
    let wait_for_stop = move || loop {
        std::thread::sleep(POLL_INTERVAL);
        if let Some(reason) = limits.find_exceeded_limit() {
            return reason;
        }
        if has_timeout_signal.load(Ordering::Relaxed) {
            return StopReason::Time;
        }
        if memory::exceeds_resident_limit(max_resident_bytes) {
            return StopReason::Memory;
        }
    };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || on_stop(wait_for_stop()))?;
    Ok(())
}
