//! Records the attempts of a pass: first in the store, and only then to the observer.

use super::event::PassEvent;
use crate::portfolio::Outcome;
use crate::store::{Attempt, PassId, Store, StoreError, merge_attempts};
use ahash::HashMap;

pub(super) type Observer<'a> = dyn FnMut(PassEvent) + Send + 'a;

/// An attempt that has ended and is not yet recorded.
pub(super) struct FinishedAttempt {
    /// The index of the problem in the list.
    pub problem_index: usize,
    pub attempt: Attempt,
    pub outcome: Outcome,
}

/// The sink for the attempts of one pass.
pub(super) struct AttemptRecorder<'a> {
    store: &'a mut Store,
    pass_id: PassId,
    /// The last attempt on each problem, by its index in the list.
    latest_attempts: Vec<Option<Attempt>>,
    /// Every attempt, in the order of recording.
    history: Vec<Attempt>,
    charged_seconds: f64,
    observer: &'a mut Observer<'a>,
}

impl<'a> AttemptRecorder<'a> {
    pub fn new(
        store: &'a mut Store,
        pass_id: PassId,
        latest_attempts: Vec<Option<Attempt>>,
        history: Vec<Attempt>,
        observer: &'a mut Observer<'a>,
    ) -> Self {
        Self {
            store,
            pass_id,
            latest_attempts,
            charged_seconds: history.iter().map(|attempt| attempt.charged_seconds).sum(),
            history,
            observer,
        }
    }

    pub fn store(&mut self) -> &mut Store {
        self.store
    }

    pub fn pass_id(&self) -> PassId {
        self.pass_id
    }

    pub fn latest_attempts(&self) -> &[Option<Attempt>] {
        &self.latest_attempts
    }

    pub fn history(&self) -> &[Attempt] {
        &self.history
    }

    /// Returns the CPU time of all the attempts, including that of learning.
    pub fn charged_seconds(&self) -> f64 {
        self.charged_seconds
    }

    pub fn notify_observer(&mut self, event: PassEvent) {
        (self.observer)(event);
    }

    /// Stores and reports `finished`. Returns true if it has a proof that the store did not have.
    pub fn record_attempt(&mut self, finished: &FinishedAttempt) -> Result<bool, StoreError> {
        let attempt = &finished.attempt;
        let training_data = finished.outcome.find_data_to_learn();
        let is_new = self
            .store
            .add_attempt(self.pass_id, attempt, training_data)?;
        self.notify_observer(PassEvent::Attempted(attempt, &finished.outcome));
        self.latest_attempts[finished.problem_index] = Some(attempt.clone());
        self.history.push(attempt.clone());
        self.charged_seconds += attempt.charged_seconds;
        Ok(is_new)
    }

    /// Returns the merged attempts on each problem that has any, in the order of the list.
    pub fn into_attempts(self) -> Vec<Attempt> {
        let problem_indices: HashMap<&str, usize> = self
            .latest_attempts
            .iter()
            .flatten()
            .enumerate()
            .map(|(index, attempt)| (attempt.problem.as_str(), index))
            .collect();
        let mut attempts = merge_attempts(self.history);
        attempts.sort_by_key(|attempt| problem_indices[attempt.problem.as_str()]);
        attempts
    }
}
