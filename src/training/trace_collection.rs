//! The searches of one round of training a selection model: each problem gets one random mode.

use super::mode_sampler::ModeSampler;
use crate::corpus::ProblemList;
use crate::guidance::{Model, SelectionTrace, TrainingData};
use crate::limits::Limits;
use crate::portfolio::{ProofFormat, Prover};
use crate::tuning::WorkerPool;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};
use std::error::Error;
use std::time::Duration;

/// That is about 0.1 s.
const TICK_LIMIT: u64 = 2_500_000;
/// This only guards against a problem that takes long to read.
const TIMEOUT: Duration = Duration::from_secs(5);
/// The naive Bayes counts are updated after this many searches.
const BATCH_SIZE: usize = 64;

/// The result of one search.
#[derive(Deserialize, Serialize)]
pub struct SearchRecord {
    pub list_index: usize,
    pub problem_index: usize,
    pub is_solved: bool,
    pub trace: Option<SelectionTrace>,
}

/// Searches the problems of `list` at `problem_indices` under `model`. Half of the searches also get
/// the naive Bayes counts of the earlier ones, since a network has those among its inputs.
pub fn collect_traces(
    list: &ProblemList,
    list_index: usize,
    problem_indices: &[usize],
    model: &Model,
    sampler: &ModeSampler,
    random: &mut impl Rng,
) -> Result<Vec<SearchRecord>, Box<dyn Error>> {
    let prover = Prover {
        reader: list.create_reader(),
        format: ProofFormat::None,
        seed: random.random(),
        ..Prover::default()
    };
    let thread_count = std::thread::available_parallelism()?.get();
    let pool = WorkerPool::new(thread_count, Box::new(|_| {}));
    let mut model_with_counts = model.clone();
    let mut records = Vec::new();
    for batch in problem_indices.chunks(BATCH_SIZE) {
        let mut jobs = Vec::new();
        for &problem_index in batch {
            jobs.push((
                problem_index,
                sampler.draw_strategy(random)?,
                random.random(),
            ));
        }
        let outcomes = pool.map_in_parallel(
            "searches",
            &jobs,
            |&(problem_index, ref strategy, has_counts)| {
                Ok(prover.prove_file_with_strategy(
                    strategy,
                    Some(TICK_LIMIT),
                    &list.base_directory.join(&list.problems[problem_index]),
                    Some(if has_counts {
                        &model_with_counts
                    } else {
                        model
                    }),
                    &Limits::lasting(TIMEOUT),
                ))
            },
        )?;
        for (&problem_index, outcome) in batch.iter().zip(outcomes) {
            let data = outcome.training_data.unwrap_or_default();
            if !data.examples.is_empty() {
                model_with_counts.learn(&TrainingData {
                    examples: data.examples,
                    ..TrainingData::default()
                });
            }
            records.push(SearchRecord {
                list_index,
                problem_index,
                is_solved: outcome.status.is_verdict() || outcome.status.is_bad_input(),
                trace: data.trace.map(|(_, trace)| trace),
            });
        }
    }
    Ok(records)
}
