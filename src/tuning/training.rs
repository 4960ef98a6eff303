//! Trains the model that guides the trials of `tune weights`.
//!
//! An unguided pass writes its proofs to a store of its own, in a subdirectory of the tuner's store
//! that is named by a hash of the pass's inputs. In a shared store, the proofs of an earlier
//! strategy or of an edited problem would enter the model, and would replace the new proofs that
//! use the same premises.

use super::budget::convert_to_ticks;
use super::context::{ProblemId, TIMEOUT_MARGIN, TuningContext};
use super::error::TuningError;
use super::workers::TuningEvent;
use crate::corpus::{self, Learning, Pass};
use crate::guidance::{Example, Model, TrainingData};
use crate::logic::ContentHash;
use crate::portfolio::Strategy;
use crate::store::Store;

/// An attempt times out after this multiple of the nominal time of its ticks, plus a margin.
const TIMEOUT_FACTOR: u32 = 3;

/// A model, and the examples that it has learned.
pub struct TrainedModel {
    pub model: Model,
    /// The hash of the training data.
    pub hash: ContentHash,
    pub examples: Vec<Example>,
}

/// Returns the model of the unguided proofs that `strategy` finds for `problems`.
pub fn train_model(
    context: &TuningContext,
    strategy: &Strategy,
    problems: &[ProblemId],
) -> Result<TrainedModel, TuningError> {
    let settings = context.settings();
    let pass_hash = hash_pass_inputs(context, strategy, problems);
    let store_name = format!("training-{:016x}", pass_hash.0);
    let store_directory = settings.store_directory.join(store_name);
    let mut store = if context.store().lock().is_read_only() && !store_directory.exists() {
        Store::in_memory()?
    } else {
        Store::open_for_role(&store_directory, settings.shard_role)?
    };
    run_unguided_pass(context, strategy, problems, &mut store)?;

    let mut proofs = Vec::new();
    store.for_each_proof(|problem, training_data| {
        proofs.push((problem.to_owned(), training_data))
    })?;
    proofs.sort_by(|left, right| left.0.cmp(&right.0));
    let mut trained = TrainedModel {
        model: Model::default(),
        hash: pass_hash,
        examples: Vec::new(),
    };
    for (_, training_data) in proofs {
        trained.model.learn(&training_data);
        trained.hash = trained.hash.combine(hash_training_data(&training_data));
        trained.examples.extend(training_data.examples);
    }
    Ok(trained)
}

/// Runs the pass without marking it as finished, so a restarted tuner resumes it and repeats
/// nothing.
fn run_unguided_pass(
    context: &TuningContext,
    strategy: &Strategy,
    problems: &[ProblemId],
    store: &mut Store,
) -> Result<(), TuningError> {
    let settings = context.settings();
    let pass = Pass {
        list: &context.create_sublist(problems),
        strategy,
        learning: Learning::Offline,
        time: TIMEOUT_FACTOR * settings.trial_time + TIMEOUT_MARGIN,
        ticks: Some(convert_to_ticks(settings.trial_time)),
        eprover: None,
        memory: settings.memory_limit,
        jobs: settings.job_count,
        rounds: 0,
        seed: settings.seed,
        division: settings.shard_role,
    };
    let result = pass.run(Some(store), |event| {
        context.workers().emit_event(match event {
            corpus::PassEvent::Round {
                problem_count: problems,
                ..
            } => TuningEvent::BatchStarted {
                title: "collecting training data",
                item_count: problems,
            },
            _ => TuningEvent::ItemFinished,
        });
    })?;
    match result.waiting {
        Some(pending_work) => Err(TuningError::PendingShardWork(pending_work)),
        None => Ok(()),
    }
}

fn hash_pass_inputs(
    context: &TuningContext,
    strategy: &Strategy,
    problems: &[ProblemId],
) -> ContentHash {
    let tick_limit = convert_to_ticks(context.settings().trial_time);
    let mut hash = strategy.compute_fingerprint().combine_number(tick_limit);
    for &problem in problems {
        hash = hash.combine(ContentHash::from_text(context.get_problem_name(problem)));
        hash = hash.combine(context.hash_attempt_inputs(problem));
    }
    hash
}

/// Identifies one proof. The pass's inputs do not determine its proofs, since it can time out.
fn hash_training_data(training_data: &TrainingData) -> ContentHash {
    let mut hash = training_data.goal;
    for example in &training_data.examples {
        for hashes in [&example.features, &example.used, &example.rejected] {
            hash = hash.combine_number(hashes.len() as u64);
            hash = hashes.iter().copied().fold(hash, ContentHash::combine);
        }
    }
    hash
}
