//! One round of a pass: worker threads take problems from a queue, attempt each on one core, and
//! record the result. They share one lock, which is held only between attempts.

use super::cpu_meter::CpuMeter;
use super::event::PassEvent;
use super::recorder::{AttemptRecorder, FinishedAttempt};
use crate::guidance::Model;
use crate::limits::Limits;
use crate::logic::ContentHash;
use crate::portfolio::Prover;
use crate::store::{Attempt, StoreError};
use cpu_time::ThreadTime;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::path::Path;
use std::thread::Builder;
use std::time::Duration;

/// A problem that a round attempts.
#[derive(Clone, Copy)]
pub(super) struct QueuedProblem<'a> {
    /// The index of the problem in the list.
    pub index: usize,
    pub name: &'a str,
    pub content_hash: ContentHash,
    /// The multiplier for the time limit and the tick limit of the round.
    pub limit_factor: u32,
}

impl QueuedProblem<'_> {
    /// Returns true if `attempt` was made on this problem with its current content.
    pub fn matches_attempt(&self, attempt: &Attempt) -> bool {
        attempt.problem == self.name && attempt.content_hash == self.content_hash
    }
}

/// The effect of a round's proofs, apart from being stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UpdatePolicy {
    /// Each proof updates the round's model, which is the store's.
    StoreModel,
    /// Each proof updates the round's model, which omits some of the store's proofs.
    HeldOutModel,
    /// The proofs update the store's snapshot, for a later round to load.
    SnapshotOnly,
    /// Nothing is updated, so an interrupted round resumes from the snapshot that it began with.
    Frozen,
}

/// The inputs of one round.
pub(super) struct Round<'a> {
    pub index: u32,
    pub queue: Vec<QueuedProblem<'a>>,
    pub base_directory: &'a Path,
    pub prover: &'a Prover,
    pub model: Option<Model>,
    pub update_policy: UpdatePolicy,
    pub timeout: Duration,
    pub memory_limit: Option<usize>,
    pub worker_count: usize,
    pub cpu_meter: &'a CpuMeter,
    /// No attempt starts once the recorded ones have been charged this many seconds.
    pub budget_seconds: f64,
}

impl Round<'_> {
    /// Attempts and records every problem in the queue.
    pub fn run(mut self, recorder: &mut AttemptRecorder) -> Result<(), StoreError> {
        self.report_start(recorder);
        let state = Mutex::new(SharedState {
            recorder,
            model: self.model.take(),
            started_count: 0,
            recorded_count: 0,
            reorder_buffer: BTreeMap::new(),
        });
        let run_worker = || {
            let result = self.run_worker(&state);
            if result.is_err() {
                // The other workers start no further attempt.
                state.lock().started_count = self.queue.len();
            }
            result
        };
        std::thread::scope(|scope| {
            // The calling thread is a worker too, so a failure to spawn a thread is not fatal.
            let worker_count = self.worker_count.min(self.queue.len());
            let workers: Vec<_> = (1..worker_count)
                .map_while(|_| Builder::new().spawn_scoped(scope, run_worker).ok())
                .collect();
            run_worker()?;
            for worker in workers {
                worker.join().expect("an attempt catches its own panics")?;
            }
            Ok(())
        })
    }

    pub fn report_start(&self, recorder: &mut AttemptRecorder) {
        recorder.notify_observer(PassEvent::Round {
            round: self.index,
            problem_count: self.queue.len(),
        });
    }

    /// Records `finished` in a round whose model stays fixed.
    pub fn record_offline(
        &self,
        recorder: &mut AttemptRecorder,
        finished: &FinishedAttempt,
    ) -> Result<(), StoreError> {
        let is_new = recorder.record_attempt(finished)?;
        if is_new && self.update_policy == UpdatePolicy::SnapshotOnly {
            recorder.store().schedule_snapshot();
        }
        Ok(())
    }

    fn run_worker(&self, state: &Mutex<SharedState>) -> Result<(), StoreError> {
        loop {
            let mut guard = state.lock();
            let queue_index = guard.started_count;
            let Some(&problem) = self.queue.get(queue_index) else {
                return Ok(());
            };
            if guard.recorder.charged_seconds() >= self.budget_seconds {
                return Ok(());
            }
            guard.started_count += 1;
            let model = guard.model.clone();
            drop(guard);

            let finished = self.attempt_problem(problem, model);
            match self.update_policy {
                UpdatePolicy::StoreModel | UpdatePolicy::HeldOutModel => {
                    self.record_online(state, &finished)?;
                }
                UpdatePolicy::SnapshotOnly | UpdatePolicy::Frozen => {
                    self.record_in_order(&mut state.lock(), queue_index, finished)?;
                }
            }
        }
    }

    /// Attempts `problem`. The snapshot `model` is dropped before the return, so that learning can
    /// update the shared model in place instead of copying it.
    fn attempt_problem(&self, problem: QueuedProblem, model: Option<Model>) -> FinishedAttempt {
        let cpu_clock = ThreadTime::now();
        let limits = Limits {
            memory: self.memory_limit,
            ..Limits::with_cleanup_margin(self.timeout.saturating_mul(problem.limit_factor))
        };
        let path = self.base_directory.join(problem.name);
        let prover = self.prover;
        let tick_limit = prover
            .ticks
            .map(|ticks| ticks.saturating_mul(problem.limit_factor.into()));
        let outcome = prover.prove_file_with_strategy(
            &prover.strategy,
            tick_limit,
            &path,
            model.as_ref(),
            &limits,
        );
        drop(model);
        let attempt = Attempt {
            problem: problem.name.to_owned(),
            content_hash: problem.content_hash,
            status: outcome.status,
            cpu_seconds: to_rounded_seconds(cpu_clock.elapsed() + outcome.subprocess_time),
            round: self.index,
            remembered: outcome.is_remembered,
            mode: outcome.mode.clone().unwrap_or_default(),
            inferences: outcome.inferences,
            search_seconds: to_rounded_seconds(outcome.search_time),
            engine: outcome.engine.unwrap_or_default().to_owned(),
            leaked: outcome.is_leaked,
            charged_seconds: to_rounded_seconds(
                self.cpu_meter.take_elapsed() + outcome.subprocess_time,
            ),
            goal_sketch: outcome.goal_sketch.clone(),
        };
        FinishedAttempt {
            problem_index: problem.index,
            attempt,
            outcome,
        }
    }

    /// Records attempts in the order of the queue. A model depends on the order of its proofs, and
    /// this order does not depend on the number of workers or shards.
    fn record_in_order(
        &self,
        state: &mut SharedState,
        queue_index: usize,
        finished: FinishedAttempt,
    ) -> Result<(), StoreError> {
        state.reorder_buffer.insert(queue_index, finished);
        while let Some(next) = state.reorder_buffer.remove(&state.recorded_count) {
            self.record_offline(state.recorder, &next)?;
            state.recorded_count += 1;
        }
        Ok(())
    }

    /// Records `finished`, and updates the model with its proof.
    fn record_online(
        &self,
        state: &Mutex<SharedState>,
        finished: &FinishedAttempt,
    ) -> Result<(), StoreError> {
        let mut guard = state.lock();
        let SharedState {
            recorder, model, ..
        } = &mut *guard;
        let is_new = recorder.record_attempt(finished)?;
        let Some((model, training_data)) =
            model.as_mut().zip(finished.outcome.find_data_to_learn())
        else {
            return Ok(());
        };
        match self.update_policy {
            UpdatePolicy::StoreModel if is_new => {
                recorder.store().update_model(model, training_data)
            }
            UpdatePolicy::HeldOutModel if is_new => model.learn(training_data),
            // A held-out model lacks proofs that the store has.
            UpdatePolicy::HeldOutModel if !finished.outcome.is_remembered => {
                recorder
                    .store()
                    .add_derivation(&finished.attempt.problem, training_data)?;
                model.learn(training_data);
            }
            _ => return Ok(()),
        }
        let Some(fit_trees) = model.premises.reranker.take_training_job() else {
            return Ok(());
        };

        // Fitting the reranker takes seconds, so the other workers continue meanwhile.
        drop(guard);
        let trees = fit_trees();
        let mut guard = state.lock();
        if let Some(model) = &mut guard.model {
            model.premises.reranker.set_trees(trees.clone());
        }
        if self.update_policy == UpdatePolicy::StoreModel {
            guard.recorder.store().save_trees(&trees)?;
        }
        Ok(())
    }
}

/// The state that the workers of a round share.
struct SharedState<'a, 'b> {
    recorder: &'a mut AttemptRecorder<'b>,
    model: Option<Model>,
    /// The number of problems that workers have taken from the queue.
    started_count: usize,
    /// The number of attempts that have left `reorder_buffer`.
    recorded_count: usize,
    /// The attempts that wait for an earlier one to end, by their index in the queue.
    reorder_buffer: BTreeMap<usize, FinishedAttempt>,
}

/// Returns `duration` in seconds, rounded down to microseconds.
fn to_rounded_seconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1e6
}
