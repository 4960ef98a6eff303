//! An off-line round that is divided among processes (`docs/clusters.md`).
//!
//! Each shard attempts its part of the round and writes only a store of its own. When every problem
//! has an attempt, a merge copies the attempts to the main store in the order of the list.

use super::event::PassEvent;
use super::recorder::{AttemptRecorder, FinishedAttempt};
use super::round::{Round, UpdatePolicy};
use crate::logic::ContentHash;
use crate::portfolio::Outcome;
use crate::store::{Shard, Store, StoreError};
use itertools::Itertools;
use std::fmt;

/// The work that is left for the shards. Its text changes whenever they have made progress.
#[derive(Debug)]
pub struct PendingShardWork {
    /// A description of the step that the shards are in.
    pub step: String,
    pub attempt_count: usize,
}

impl PendingShardWork {
    fn in_round(round_index: u32, attempt_count: usize) -> Self {
        Self {
            step: format!("round {round_index}"),
            attempt_count,
        }
    }
}

impl fmt::Display for PendingShardWork {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "The shards have {} attempts to make: {}",
            self.attempt_count, self.step
        )
    }
}

/// Returns the name under which the shards keep their stores for one round of a pass.
pub(super) fn format_step_name(pass_key: ContentHash, round_index: u32) -> String {
    format!("{pass_key}-{round_index}")
}

/// Attempts the problems of `round` that belong to `shard` and that it has not attempted yet.
pub(super) fn run_shard(
    mut round: Round,
    shard: Shard,
    pass_key: ContentHash,
    recorder: &mut AttemptRecorder,
) -> Result<PendingShardWork, StoreError> {
    let pending_work = PendingShardWork::in_round(round.index, round.queue.len());
    let step_name = format_step_name(pass_key, round.index);
    let mut shard_store = recorder.store().open_shard(&step_name, shard)?;
    let (pass_id, attempts) = shard_store.begin_pass(pass_key)?;
    let attempts_by_name = attempts
        .iter()
        .into_group_map_by(|attempt| attempt.problem.as_str());
    round.queue.retain(|problem| {
        let mut attempts = attempts_by_name.get(problem.name).into_iter().flatten();
        shard.contains(problem.index) && !attempts.any(|attempt| problem.matches_attempt(attempt))
    });
    round.update_policy = UpdatePolicy::Frozen;

    let latest_attempts = vec![None; recorder.latest_attempts().len()];
    let mut observer = |event: PassEvent| recorder.notify_observer(event);
    let mut shard_recorder = AttemptRecorder::new(
        &mut shard_store,
        pass_id,
        latest_attempts,
        Vec::new(),
        &mut observer,
    );
    round.run(&mut shard_recorder)?;
    Ok(pending_work)
}

/// Records the attempts of the shards exactly as one process would have, and deletes their stores.
/// If a problem of `round` has no attempt yet, records nothing and returns the pending work.
pub(super) fn merge_shards(
    round: &Round,
    pass_key: ContentHash,
    recorder: &mut AttemptRecorder,
) -> Result<Option<PendingShardWork>, StoreError> {
    let step_name = format_step_name(pass_key, round.index);
    let mut shard_stores = Vec::new();
    for directory in recorder.store().list_shard_stores(&step_name) {
        shard_stores.push(Store::open_shard_store(&directory)?);
    }
    let mut shard_attempts = ahash::HashMap::default();
    for store in &shard_stores {
        let (pass_id, attempts) = store.find_pass(pass_key)?;
        for attempt in attempts {
            let key = (attempt.problem.clone(), attempt.content_hash);
            shard_attempts.insert(key, (store, pass_id, attempt));
        }
    }

    let mut ordered_attempts = Vec::new();
    for problem in &round.queue {
        let key = (problem.name.to_owned(), problem.content_hash);
        if let Some(shard_attempt) = shard_attempts.remove(&key) {
            ordered_attempts.push((problem.index, shard_attempt));
        }
    }
    let missing_count = round.queue.len() - ordered_attempts.len();
    if missing_count > 0 {
        return Ok(Some(PendingShardWork::in_round(round.index, missing_count)));
    }

    round.report_start(recorder);
    for (problem_index, (store, pass_id, attempt)) in ordered_attempts {
        let mut outcome = Outcome::new(attempt.status);
        let data = store.find_training_data(pass_id, &attempt)?;
        if attempt.status.is_proof() {
            outcome.training_data = data;
        } else {
            outcome.lemma_data = data;
        }
        let finished = FinishedAttempt {
            problem_index,
            attempt,
            outcome,
        };
        round.record_offline(recorder, &finished)?;
    }
    drop(shard_stores);
    recorder.store().delete_shard_stores(&step_name)?;
    Ok(None)
}
