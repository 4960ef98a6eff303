//! Trains a built-in selection model by expert iteration.
//!
//! The first round imitates the proofs of the built-in modes. Each later round searches with the
//! newest weights and with noise, and then trains anew on the latest proofs of each problem. The
//! searches and the weights of each round are saved, so an interrupted run resumes.

use super::job::{TrainingJob, load_or_compute};
use super::mode_sampler::ModeSampler;
use super::selection_fitting::{SelectionModelKind, fit_weights, install_weights};
use super::trace_collection::{SearchRecord, collect_traces};
use crate::corpus::ProblemList;
use crate::guidance::{Model, SelectionTrace};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::collections::BTreeMap;
use std::error::Error;

/// The number of traces of one problem that are trained on.
const MAX_TRACES_PER_PROBLEM: usize = 3;
/// A problem that n rounds have left unsolved is searched with probability 1 / (1 + n · this).
const RETRY_PENALTY: f64 = 3.0;

/// What the rounds so far have found for one problem.
#[derive(Default)]
struct ProblemState {
    traces: Vec<SelectionTrace>,
    failure_count: u32,
    /// Whether a search solved the problem too soon to give a trace.
    is_trivial: bool,
}

/// The states by the index of the list and of the problem.
type ProblemStates = BTreeMap<(usize, usize), ProblemState>;

/// Trains a model of `kind` for `round_count` rounds, and returns the content of its file.
pub fn train_selection_model(
    job: &TrainingJob,
    kind: SelectionModelKind,
    round_count: u64,
) -> Result<Vec<u8>, Box<dyn Error>> {
    let report = job.report;
    let mut states = ProblemStates::new();
    let mut weights = Vec::new();
    for round_index in 0..round_count {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1 + round_index);
        let searches_path = job
            .work_directory
            .join(format!("round-{round_index}.searches"));
        let bytes = load_or_compute(&searches_path, || {
            let weights = (round_index > 0).then_some(weights.as_slice());
            let records = run_searches(kind, &job.lists, &states, weights, &mut random, report)?;
            Ok(postcard::to_vec(&records)?)
        })?;
        for record in postcard::from_bytes::<Vec<SearchRecord>>(&bytes)? {
            let state = states
                .entry((record.list_index, record.problem_index))
                .or_default();
            state.add_search(kind, record);
        }
        let weights_path = job
            .work_directory
            .join(format!("round-{round_index}.weights"));
        let traces_by_problem = states
            .iter()
            .map(|(&(_, index), state)| (index, state.traces.as_slice()));
        weights = load_or_compute(&weights_path, || {
            fit_weights(kind, traces_by_problem, report)
        })?;
    }
    Ok(weights)
}

impl ProblemState {
    fn add_search(&mut self, kind: SelectionModelKind, record: SearchRecord) {
        self.failure_count += u32::from(!record.is_solved);
        let Some(mut trace) = record.trace else {
            self.is_trivial |= record.is_solved && self.traces.is_empty();
            return;
        };
        match kind {
            SelectionModelKind::Network(_) => trace.linear_features = Vec::new(),
            SelectionModelKind::Linear => trace.graph = Default::default(),
        }
        if self.traces.len() == MAX_TRACES_PER_PROBLEM {
            self.traces.remove(0);
        }
        self.traces.push(trace);
    }

    fn compute_search_probability(&self) -> f64 {
        if self.is_trivial {
            0.0
        } else if self.traces.is_empty() {
            (1.0 + RETRY_PENALTY * f64::from(self.failure_count)).recip()
        } else {
            1.0
        }
    }
}

/// Runs one round of searches, with the model that has `weights` if there are any.
fn run_searches(
    kind: SelectionModelKind,
    lists: &[ProblemList],
    states: &ProblemStates,
    weights: Option<&[u8]>,
    random: &mut Xoshiro256PlusPlus,
    report: fn(String),
) -> Result<Vec<SearchRecord>, Box<dyn Error>> {
    let mut model = Model::default();
    model.is_pretraining = true;
    if let Some(weights) = weights {
        install_weights(kind, weights, &mut model).ok_or("the saved weights are invalid")?;
    }
    let sampler = ModeSampler::new(kind, weights.is_some());
    let mut all_records = Vec::new();
    for (list_index, list) in lists.iter().enumerate() {
        let mut problem_indices: Vec<usize> = (0..list.problems.len()).collect();
        problem_indices.retain(|&problem_index| {
            let state = states.get(&(list_index, problem_index));
            random.random_bool(state.map_or(1.0, ProblemState::compute_search_probability))
        });
        let records = collect_traces(list, list_index, &problem_indices, &model, &sampler, random)?;
        let solved_count = records.iter().filter(|record| record.is_solved).count();
        let trace_count = records
            .iter()
            .filter(|record| record.trace.is_some())
            .count();
        report(format!(
            "{}: {solved_count} of {} solved, {trace_count} traces",
            list.base_directory.display(),
            records.len()
        ));
        all_records.extend(records);
    }
    Ok(all_records)
}
