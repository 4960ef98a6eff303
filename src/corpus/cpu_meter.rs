//! Divides the CPU time of the process among the attempts of a pass, so that learning is paid for.

use cpu_time::ProcessTime;
use parking_lot::Mutex;
use std::time::Duration;

pub(super) struct CpuMeter {
    last_reading: Mutex<ProcessTime>,
}

impl CpuMeter {
    pub fn start() -> Self {
        Self {
            last_reading: Mutex::new(ProcessTime::now()),
        }
    }

    /// Returns the CPU time of all threads since the last call.
    pub fn take_elapsed(&self) -> Duration {
        let mut last_reading = self.last_reading.lock();
        let now = ProcessTime::now();
        let elapsed = now.duration_since(*last_reading);
        *last_reading = now;
        elapsed
    }
}
