//! Runs tasks in proportion to their shares until one of them reaches a verdict.
//!
//! This is stride scheduling: each worker thread takes the paused task with the least virtual time,
//! which is its ticks divided by its share, and runs it for one quantum.

use super::checked_proof::CheckedProof;
use super::task::{ProofOptions, Task};
use crate::engines::{Progress, SearchStatistics, TICKS_PER_SECOND};
use crate::lemmas::DerivationRecord;
use crate::limits::memory::exceeds_resident_limit;
use crate::limits::{Limits, StopReason};
use parking_lot::Mutex;
use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// The first quanta are short, so that easy proofs are found early.
const MIN_QUANTUM_TICKS: u64 = 20_000;
/// A later quantum is the task's ticks divided by this, so that the CPU caches stay warm.
const QUANTUM_GROWTH_DIVISOR: u64 = 4;
/// The searches divide this fraction of the memory limit in proportion to their shares of the time.
/// The rest is for the spare capacity of vectors, and for the problem.
const SEARCH_MEMORY_FRACTION: f32 = 0.5;
/// A search with a tiny share of the time still gets this share of that memory.
const MIN_MEMORY_SHARE: f32 = 0.02;
/// Searches are discarded while the process has more than this fraction of the memory limit.
const MEMORY_PRESSURE_FRACTION: f32 = 0.8;
/// A search with fewer ticks has too little memory to be worth measuring or discarding.
const MIN_DISCARDED_TICKS: u64 = 1_000_000;
/// The time that is left for extracting lemmas, unless that is more than the divisor allows.
const LEMMA_EXTRACTION_TIME: Duration = Duration::from_millis(20);
const LEMMA_EXTRACTION_DIVISOR: u32 = 16;

/// How the tasks of an attempt ended.
pub enum SearchResult<'a> {
    /// The task found the proof.
    Proved(Box<CheckedProof>, Task<'a>),
    /// The task's search was complete and ran out of inferences.
    Satisfiable(Task<'a>),
    /// Every search has ended, and none was complete.
    GaveUp,
    Stopped(StopReason),
}

/// The work of all tasks together.
#[derive(Default)]
pub struct SchedulerStatistics {
    pub totals: SearchStatistics,
    /// The time at which the result was known.
    pub finished_at: Option<Instant>,
    /// The message of the first panic, which ended only its own task.
    pub internal_error: Option<String>,
    /// Whether a task was ended by the memory limit.
    pub reached_memory_limit: bool,
    /// The lemmas that the searches have left, after a timeout.
    pub lemmas: Option<DerivationRecord>,
}

/// The share of the time of each run, by its index.
pub struct RunShares {
    pub shares: Vec<f32>,
    /// The total ticks at which the shares must be computed again.
    pub valid_until_ticks: u64,
    /// The shares divide only the time since this number last changed.
    pub epoch: u32,
}

pub struct Scheduler<'a> {
    /// Maps the total ticks so far to the current shares.
    pub compute_shares: &'a (dyn Fn(u64) -> RunShares + Sync),
    pub thread_count: usize,
    /// The fraction of the memory limit that is for this attempt.
    pub memory_fraction: f32,
    /// The limit on the ticks of all tasks together.
    pub tick_limit: Option<u64>,
    pub proof_options: ProofOptions,
    /// Whether the unfinished searches are leaked, because the process is about to exit.
    pub skip_deallocation: bool,
    /// Receives the totals after each quantum.
    pub live_statistics: Option<&'a Mutex<SearchStatistics>>,
    /// Whether the searches stop shortly before the deadline, to leave their lemmas.
    pub extracts_lemmas: bool,
}

/// The state that the worker threads share.
struct TaskPool<'a> {
    /// The tasks that no thread is running.
    paused_tasks: Vec<Task<'a>>,
    /// The indices of the runs whose tasks are paused or running.
    unfinished_runs: Vec<usize>,
    run_shares: RunShares,
    /// The time after which no quantum starts.
    soft_deadline: Option<Instant>,
    result: Option<SearchResult<'a>>,
    statistics: SchedulerStatistics,
}

impl Scheduler<'_> {
    /// Runs `tasks` under the current limits. On one thread, only those limits are
    /// nondeterministic.
    pub fn run<'a>(&self, tasks: Vec<Task<'a>>) -> (SearchResult<'a>, SchedulerStatistics) {
        let thread_count = self.thread_count.min(tasks.len());
        let mut limits = Limits::current();
        let is_finished = limits.add_cancellation_flag();
        let pool = Mutex::new(TaskPool {
            unfinished_runs: tasks.iter().map(|task| task.run_index).collect(),
            paused_tasks: tasks,
            run_shares: (self.compute_shares)(0),
            soft_deadline: limits
                .deadline
                .filter(|_| self.extracts_lemmas)
                .map(compute_soft_deadline),
            result: None,
            statistics: SchedulerStatistics::default(),
        });
        std::thread::scope(|scope| {
            let worker = || self.run_worker(&pool, &limits, &is_finished);
            for _ in 1..thread_count {
                // If a thread cannot be started, the others run its tasks.
                _ = std::thread::Builder::new().spawn_scoped(scope, worker);
            }
            worker();
        });
        let mut pool = pool.into_inner();
        if self.extracts_lemmas
            && matches!(pool.result, Some(SearchResult::Stopped(StopReason::Time)))
        {
            pool.extract_lemmas();
        }
        for task in pool.paused_tasks {
            // Dropping a search is what kills its child process.
            if self.skip_deallocation && !task.running_mode().engine().is_subprocess {
                std::mem::forget(task);
            }
        }
        (pool.result.unwrap_or(SearchResult::GaveUp), pool.statistics)
    }

    fn run_worker<'a>(
        &self,
        pool: &Mutex<TaskPool<'a>>,
        limits: &Limits,
        is_finished: &AtomicBool,
    ) {
        while let Some((mut task, quantum)) = self.take_next_task(pool, limits) {
            let before = if task.has_started() {
                task.statistics()
            } else {
                SearchStatistics::default()
            };
            let progress = limits.enforce(|| task.run(quantum, self.proof_options));
            let after = task.statistics();

            let mut pool = pool.lock();
            let totals = &mut pool.statistics.totals;
            totals.ticks += after.ticks - before.ticks;
            totals.inference_count += after.inference_count - before.inference_count;
            totals.given_clause_count += after.given_clause_count - before.given_clause_count;
            totals.subprocess_time += after.subprocess_time - before.subprocess_time;
            if let Some(live_statistics) = self.live_statistics {
                *live_statistics.lock() = *totals;
            }
            pool.record_result(task, progress);
            if pool.result.is_some() {
                is_finished.store(true, Ordering::Relaxed);
                pool.statistics.finished_at.get_or_insert_with(Instant::now);
            }
        }
    }

    /// Updates the shares if they have expired, and returns the next task with its quantum in
    /// ticks.
    fn take_next_task<'a>(
        &self,
        pool: &Mutex<TaskPool<'a>>,
        limits: &Limits,
    ) -> Option<(Task<'a>, u64)> {
        let mut pool = pool.lock();
        let total_ticks = pool.statistics.totals.ticks;
        if total_ticks >= pool.run_shares.valid_until_ticks && pool.result.is_none() {
            // If the computation fails, the current shares stay for the rest of the attempt.
            pool.run_shares.valid_until_ticks = u64::MAX;
            match limits.enforce(|| (self.compute_shares)(total_ticks)) {
                Ok(run_shares) => pool.run_shares = run_shares,
                Err(reason) => pool.record_stop(reason),
            }
        }
        if let Err(reason) = limits.enforce(|| pool.enter_current_epoch()) {
            pool.record_stop(reason);
        }
        let (mut task, quantum) = pool.pop_next_task(self.tick_limit)?;
        if let Some(limit_bytes) = limits.memory {
            let fraction = self.memory_fraction * pool.compute_memory_fraction(task.run_index);
            task.memory_limit_bytes = (fraction * limit_bytes as f32) as usize;
            if task.count_discardable_ticks() >= MIN_DISCARDED_TICKS
                && let Err(reason) = limits.enforce(|| pool.relieve_memory_pressure(limit_bytes))
            {
                pool.record_stop(reason);
            }
        }
        Some((task, quantum))
    }
}

impl<'a> TaskPool<'a> {
    fn enter_current_epoch(&mut self) {
        for task in &mut self.paused_tasks {
            task.enter_epoch(self.run_shares.epoch);
        }
    }

    /// Removes the task with the least virtual time, and returns it with its quantum in ticks.
    fn pop_next_task(&mut self, tick_limit: Option<u64>) -> Option<(Task<'a>, u64)> {
        let shares = &self.run_shares.shares;
        let virtual_times = self
            .paused_tasks
            .iter()
            .map(|task| task.compute_virtual_time(shares[task.run_index]));
        let (task_index, _) = virtual_times
            .enumerate()
            .min_by(|left, right| left.1.total_cmp(&right.1))?;
        let remaining_ticks =
            tick_limit.map(|limit| limit.saturating_sub(self.statistics.totals.ticks));
        let now = Instant::now();
        let remaining_time = self
            .soft_deadline
            .map(|deadline| deadline.saturating_duration_since(now));
        if remaining_ticks == Some(0) || remaining_time == Some(Duration::ZERO) {
            self.record_stop(StopReason::Time);
        }
        if self.result.is_some() {
            return None;
        }
        let task = self.paused_tasks.remove(task_index);
        let quantum = compute_quantum(task.count_epoch_ticks(), remaining_ticks, remaining_time);
        Some((task, quantum))
    }

    /// Returns the fraction of the attempt's memory for the run with `run_index`.
    fn compute_memory_fraction(&self, run_index: usize) -> f32 {
        let shares = &self.run_shares.shares;
        let run_indices = self.unfinished_runs.iter();
        let total_share: f32 = run_indices.map(|&index| shares[index]).sum();
        SEARCH_MEMORY_FRACTION * (shares[run_index] / total_share).max(MIN_MEMORY_SHARE)
    }

    /// Discards paused searches while the process is near `limit_bytes`. The first is the one with the
    /// most ticks for its share, which is the one that would resume last.
    fn relieve_memory_pressure(&mut self, limit_bytes: usize) {
        let shares = &self.run_shares.shares;
        let compute_delay =
            |task: &Task| task.count_discardable_ticks() as f32 / shares[task.run_index];
        while exceeds_resident_limit((MEMORY_PRESSURE_FRACTION * limit_bytes as f32) as usize) {
            let tasks = self.paused_tasks.iter_mut();
            let Some(task) = tasks
                .filter(|task| task.count_discardable_ticks() >= MIN_DISCARDED_TICKS)
                .max_by(|left, right| compute_delay(left).total_cmp(&compute_delay(right)))
            else {
                break;
            };
            task.discard_search();
        }
    }

    /// Takes the lemmas of the longest search that has any. A search that was given lemmas comes
    /// first, since its own are likelier to be new.
    fn extract_lemmas(&mut self) {
        let tasks = &mut self.paused_tasks;
        tasks.sort_by_key(|task| {
            Reverse((task.slice_context.lemma_count > 0, task.statistics().ticks))
        });
        match Limits::current().enforce(|| tasks.iter_mut().find_map(Task::extract_lemmas)) {
            Ok(lemmas) => self.statistics.lemmas = lemmas,
            Err(reason) => self.record_stop(reason),
        }
    }

    fn record_result(
        &mut self,
        task: Task<'a>,
        progress: Result<Progress<CheckedProof>, StopReason>,
    ) {
        if !matches!(progress, Ok(Progress::Paused)) {
            self.unfinished_runs
                .retain(|&index| index != task.run_index);
        }
        match progress {
            Ok(Progress::Paused) => self.paused_tasks.push(task),
            Ok(Progress::Exhausted(incompleteness)) => {
                if incompleteness.is_empty() && self.result.is_none() {
                    self.result = Some(SearchResult::Satisfiable(task));
                }
            }
            Ok(Progress::Proved(proof)) => {
                // A checked proof outranks a timeout, and any claim of satisfiability.
                if !matches!(self.result, Some(SearchResult::Proved(..))) {
                    self.result = Some(SearchResult::Proved(Box::new(proof), task));
                }
            }
            Err(reason) => self.record_stop(reason),
        }
    }

    /// A panic or the memory limit ends one task. Any other `reason` ends them all.
    fn record_stop(&mut self, reason: StopReason) {
        match reason {
            StopReason::Panic(message) => {
                self.statistics.internal_error.get_or_insert(message);
            }
            StopReason::Memory => self.statistics.reached_memory_limit = true,
            StopReason::Time | StopReason::Cancelled => {
                self.result.get_or_insert(SearchResult::Stopped(reason));
            }
        }
    }
}

/// Returns the next quantum of a task that has used `task_ticks`. Under a tick limit it does not
/// depend on `remaining_time`, so that the attempt repeats exactly.
fn compute_quantum(
    task_ticks: u64,
    remaining_ticks: Option<u64>,
    remaining_time: Option<Duration>,
) -> u64 {
    let quantum = MIN_QUANTUM_TICKS.max(task_ticks / QUANTUM_GROWTH_DIVISOR);
    match (remaining_ticks, remaining_time) {
        (Some(ticks), _) => quantum.min(ticks),
        (None, Some(time)) => {
            // A search that the deadline interrupts is lost, and ticks only approximate the time.
            let time_ticks = (time.as_secs_f64() * TICKS_PER_SECOND) as u64;
            (time_ticks / QUANTUM_GROWTH_DIVISOR).clamp(MIN_QUANTUM_TICKS, quantum)
        }
        (None, None) => quantum,
    }
}

fn compute_soft_deadline(deadline: Instant) -> Instant {
    let remaining_time = deadline.saturating_duration_since(Instant::now());
    deadline - LEMMA_EXTRACTION_TIME.min(remaining_time / LEMMA_EXTRACTION_DIVISOR)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deadline_shortens_a_quantum_only_without_a_tick_limit() {
        let remaining_time = Some(Duration::from_millis(1));
        assert_eq!(
            compute_quantum(4_000_000, None, remaining_time),
            MIN_QUANTUM_TICKS
        );
        assert_eq!(
            compute_quantum(4_000_000, Some(9_000_000), remaining_time),
            1_000_000
        );
        assert_eq!(compute_quantum(4_000_000, Some(7), remaining_time), 7);
    }
}
