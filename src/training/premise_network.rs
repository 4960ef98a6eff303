//! Trains the built-in weights of the premise network on libraries with known proofs.
//!
//! The inputs of a later round depend on the network's own predictions. So the examples are collected
//! twice: with the present weights, and then with the weights that were trained on those.

use super::corpora::extract_theorem_name;
use super::job::TrainingJob;
use crate::corpus::{DependencyGraph, Learning, Replay};
use crate::guidance::{Model, NetworkExample, NetworkTrainer, NetworkWeights, PremiseNetwork};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use std::error::Error;

/// The files of a corpus with known proofs, as `prentice premises import` takes them.
const STATEMENTS_FILE: &str = "statements.p";
const DEPENDENCIES_FILE: &str = "dependencies-before.txt";
/// For each collection, the number of theorems of a library that are ranked under each history.
const THEOREM_COUNTS: [usize; 2] = [600, 4200];
/// The theorems are taken in windows of this many consecutive ones.
const WINDOW_LENGTH: usize = 300;
/// A proof with more premises is beyond any search, and gives no examples.
const MAX_PREMISE_COUNT: usize = 32;
/// A pass rarely finds a proof with more premises, so a short history omits those.
const MAX_RECENT_PREMISE_COUNT: usize = 16;
const EPOCH_COUNT: usize = 6;
const BATCH_SIZE: usize = 512;
/// The learning rate falls linearly from this to 0.
const INITIAL_LEARNING_RATE: f32 = 3e-3;

/// The proofs that the model has learned when a theorem is ranked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum History {
    /// There are none, as without a store.
    Empty,
    /// The model has the short proofs of the current window, as early in an on-line pass.
    Recent,
    /// The model has all earlier proofs, as after an import.
    Full,
}

/// Returns the content of `training/premise_network.txt`. It is trained on the proofs of an on-line
/// pass over each list of `job`, and on the known proofs of each corpus that has some.
pub fn train_premise_network(job: &TrainingJob) -> Result<String, Box<dyn Error>> {
    let mut examples = Vec::new();
    let mut libraries = Vec::new();
    for (list_index, list) in job.lists.iter().enumerate() {
        let (store, _) = job.run_pass(list_index, Learning::Online)?;
        store.for_each_proof(|_, data| examples.extend(data.network_examples))?;
        let dependencies_path = list.base_directory.join(DEPENDENCIES_FILE);
        if dependencies_path.exists() {
            let statements_path = list.base_directory.join(STATEMENTS_FILE);
            let mut library = DependencyGraph::load(&statements_path, &dependencies_path, None)?;
            library.remove_proofs(|name| job.probe_theorems.contains(extract_theorem_name(name)));
            library.remove_valid_premises();
            libraries.push(library);
        }
    }
    let pass_example_count = examples.len();
    let mut network = PremiseNetwork::default();
    let mut text = String::new();
    for theorem_count in THEOREM_COUNTS {
        examples.truncate(pass_example_count);
        for library in &libraries {
            examples.extend(collect_examples(library, &network, theorem_count));
        }
        if examples.is_empty() {
            return Err(
                "no proved problem has so many axioms that they are ranked in rounds".into(),
            );
        }
        let weights = fit_weights(&examples);
        (job.report)(format!("trained on {} candidates", examples.len()));
        text = weights.to_string();
        network = PremiseNetwork::from_weights(weights);
    }
    Ok(text)
}

/// Returns the examples of `library` under every history, each of which gets a thread.
fn collect_examples(
    library: &DependencyGraph,
    network: &PremiseNetwork,
    theorem_count: usize,
) -> Vec<NetworkExample> {
    std::thread::scope(|scope| {
        let threads = [History::Empty, History::Recent, History::Full].map(|history| {
            scope.spawn(move || replay_windows(library, network, history, theorem_count))
        });
        let results = threads.map(|thread| thread.join().expect("a replay does not panic"));
        results.into_iter().flatten().collect()
    })
}

/// Ranks about `theorem_count` theorems of `library` in evenly spaced windows.
fn replay_windows(
    library: &DependencyGraph,
    network: &PremiseNetwork,
    history: History,
    theorem_count: usize,
) -> Vec<NetworkExample> {
    let theorems = library.find_theorems();
    // Each history has other windows, and the empty one needs no consecutive theorems.
    let (window_length, window_count, phase) = match history {
        History::Empty => (1, theorem_count / 2, 0),
        History::Recent => (2 * WINDOW_LENGTH, theorem_count / (2 * WINDOW_LENGTH), 1),
        History::Full => (WINDOW_LENGTH, theorem_count / WINDOW_LENGTH, 2),
    };
    let period = (theorems.len() / window_count).max(window_length);
    let window_start = (period - window_length) * phase / 2;
    let create_model = || {
        let mut model = Model::default();
        model.premises.network = network.clone();
        model
    };
    let mut model = create_model();
    let mut replay = Replay::new(library);
    let mut examples = Vec::new();
    for (theorem_number, &theorem_index) in theorems.iter().enumerate() {
        let offset = theorem_number % period;
        if history == History::Recent && offset == window_start {
            model = create_model();
        }
        let proofs = if (window_start..window_start + window_length).contains(&offset) {
            replay.extract_ranked(theorem_index, &model, |_| {})
        } else if history == History::Full {
            replay.extract_unranked(theorem_index)
        } else {
            continue;
        };
        for mut proof in proofs {
            let premise_count = proof.names.len();
            // Without its examples, a proof leaves the network of `model` unchanged.
            let proof_examples = std::mem::take(&mut proof.network_examples);
            if premise_count <= MAX_PREMISE_COUNT {
                examples.extend(proof_examples);
            }
            let is_learned = match history {
                History::Empty => false,
                History::Recent => premise_count <= MAX_RECENT_PREMISE_COUNT,
                History::Full => true,
            };
            if is_learned {
                model.learn(&proof);
            }
        }
    }
    examples
}

fn fit_weights(examples: &[NetworkExample]) -> NetworkWeights {
    /// The inputs are standardized by a sample of this many examples.
    const STANDARDIZATION_SAMPLE_SIZE: usize = 50_000;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut order: Vec<&NetworkExample> = examples.iter().collect();
    order.shuffle(&mut random);
    let sample = &order[..order.len().min(STANDARDIZATION_SAMPLE_SIZE)];
    let mut trainer = NetworkTrainer::new(NetworkWeights::initialize(sample, &mut random));
    let total_step_count = EPOCH_COUNT * order.len().div_ceil(BATCH_SIZE);
    let mut step_count = 0;
    for _ in 0..EPOCH_COUNT {
        for batch in order.chunks(BATCH_SIZE) {
            let remaining_fraction = 1.0 - step_count as f32 / total_step_count as f32;
            trainer.train_batch(batch, INITIAL_LEARNING_RATE * remaining_fraction);
            step_count += 1;
        }
        order.shuffle(&mut random);
    }
    trainer.weights().clone()
}
