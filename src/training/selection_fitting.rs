//! Fits the weights of a selection model to traces.

use crate::guidance::{
    ClauseScorer, EmbeddingKey, Model, NetworkKind, Pretrainer, SelectionNetwork, SelectionTrace,
    SelectionWeights,
};
use crate::logic::ContentHash;
use ahash::HashMap;
use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::error::Error;

/// One problem in this many is held out, to report the loss.
const HELD_OUT_DIVISOR: usize = 20;
/// An anonymous key gets an embedding if it occurs in this many problems.
const MIN_KEY_PROBLEM_COUNT: usize = 6;
const MAX_KEY_COUNT: usize = 4096;
const EPOCH_COUNT: usize = 10;
/// The number of traces in one step of a network.
const BATCH_SIZE: usize = 4;
/// The learning rate of a network falls linearly from this to 0.
const INITIAL_NETWORK_RATE: f64 = 6e-3;
const LINEAR_RATE: f32 = 0.5;

/// A model that selects the next step of a search.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SelectionModelKind {
    Network(NetworkKind),
    /// The linear clause scorer.
    Linear,
}

/// Puts `weights` into `model`. Returns `None` if they are invalid.
pub fn install_weights(kind: SelectionModelKind, weights: &[u8], model: &mut Model) -> Option<()> {
    match kind {
        SelectionModelKind::Network(kind) => {
            model.networks[kind] =
                SelectionNetwork::from_weights(kind, SelectionWeights::decode(weights)?);
        }
        SelectionModelKind::Linear => {
            model.clause_scorer = ClauseScorer::parse(str::from_utf8(weights).ok()?)?;
        }
    }
    Some(())
}

/// Trains a model from its initial weights on the traces of each problem, which has its index in
/// its list. Returns the content of the model's file.
pub fn fit_weights<'a>(
    kind: SelectionModelKind,
    traces_by_problem: impl Iterator<Item = (usize, &'a [SelectionTrace])>,
    report: fn(String),
) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut problems = Vec::new();
    let mut held_out = Vec::new();
    for (problem_index, traces) in traces_by_problem {
        if problem_index % HELD_OUT_DIVISOR == 0 {
            held_out.extend(traces.last());
        } else if !traces.is_empty() {
            problems.push(traces);
        }
    }
    let mut trainer = Trainer::new(kind, &problems, &mut random)?;
    for epoch_index in 0..EPOCH_COUNT {
        problems.shuffle(&mut random);
        // Each problem weighs the same, however many traces it has.
        let traces: Vec<&SelectionTrace> = problems
            .iter()
            .map(|traces| &traces[random.random_range(0..traces.len())])
            .collect();
        let mut total_loss = 0.0;
        for (batch_index, batch) in traces.chunks(BATCH_SIZE).enumerate() {
            let epoch_progress = (batch_index * BATCH_SIZE) as f64 / traces.len() as f64;
            let progress = (epoch_index as f64 + epoch_progress) / EPOCH_COUNT as f64;
            total_loss += trainer.train_batch(batch, progress)?;
        }
        report(format!(
            "epoch {epoch_index}: loss {:.3} on {} problems, {:.3} held out",
            total_loss / problems.len() as f32,
            problems.len(),
            trainer.sum_losses(&held_out)? / held_out.len() as f32
        ));
    }
    Ok(match trainer {
        Trainer::Network(_, pretrainer) => pretrainer.export_weights()?.encode(),
        Trainer::Linear(scorer) => scorer.format_anonymous_weights().into_bytes(),
    })
}

enum Trainer {
    Network(NetworkKind, Box<Pretrainer>),
    Linear(ClauseScorer),
}

impl Trainer {
    fn new(
        kind: SelectionModelKind,
        problems: &[&[SelectionTrace]],
        random: &mut Xoshiro256PlusPlus,
    ) -> candle_core::Result<Self> {
        let SelectionModelKind::Network(kind) = kind else {
            return Ok(Self::Linear(ClauseScorer::with_zero_weights()));
        };
        let weights = SelectionWeights::initialize(select_vocabulary(problems), random);
        Ok(Self::Network(kind, Box::new(Pretrainer::new(weights)?)))
    }

    /// Returns the sum of the losses of `batch` before the step. `progress` is the fraction of all
    /// steps that have been taken.
    fn train_batch(
        &mut self,
        batch: &[&SelectionTrace],
        progress: f64,
    ) -> candle_core::Result<f32> {
        match self {
            Self::Network(_, pretrainer) => {
                pretrainer.train_batch(batch, INITIAL_NETWORK_RATE * (1.0 - progress))
            }
            Self::Linear(scorer) => {
                let losses = batch.iter().map(|trace| scorer.train(trace, LINEAR_RATE));
                Ok(losses.sum())
            }
        }
    }

    fn sum_losses(&self, traces: &[&SelectionTrace]) -> candle_core::Result<f32> {
        let traces = traces.iter();
        Ok(match self {
            Self::Network(kind, pretrainer) => {
                let network = SelectionNetwork::from_weights(*kind, pretrainer.export_weights()?);
                traces.map(|trace| network.compute_loss(trace)).sum()
            }
            Self::Linear(scorer) => traces.map(|trace| scorer.compute_loss(trace).value).sum(),
        })
    }
}

/// Returns the hashes of the anonymous keys that occur in the most `problems`.
fn select_vocabulary(problems: &[&[SelectionTrace]]) -> Vec<ContentHash> {
    let mut problem_counts: HashMap<EmbeddingKey, usize> = HashMap::default();
    for traces in problems {
        for &key in traces.iter().flat_map(|trace| &trace.graph.keys).unique() {
            *problem_counts.entry(key).or_default() += 1;
        }
    }
    problem_counts.retain(|key, count| {
        matches!(key, EmbeddingKey::Anonymous(_)) && *count >= MIN_KEY_PROBLEM_COUNT
    });
    let entries = problem_counts.into_iter();
    let most_frequent =
        entries.k_largest_by_key(MAX_KEY_COUNT, |&(key, count)| (count, key.hash()));
    most_frequent.map(|(key, _)| key.hash()).collect()
}
