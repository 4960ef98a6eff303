//! Trains the built-in trees of the premise reranker on the proofs of passes.

use super::TrainedModel;
use super::job::TrainingJob;
use crate::corpus::{Learning, ProblemList};
use crate::guidance::{Candidate, Model, Reranker, fit_reranker_trees};
use crate::logic::{ContentHash, ContentHasher, TermBank};
use crate::premises::{PremiseIndex, Query};
use crate::store::Store;
use crate::tptp::Reader;
use ahash::HashMap;
use std::error::Error;
use std::path::PathBuf;

const TREE_COUNT: usize = 90;

/// A list of problems, and a store that a pass over that list has filled.
pub struct SolvedList {
    pub list_path: PathBuf,
    pub store_directory: PathBuf,
}

/// Trains the trees of `training/premises.txt` on the proofs of `solved_lists`.
pub fn train_premise_reranker(solved_lists: &[SolvedList]) -> Result<TrainedModel, Box<dyn Error>> {
    let mut passes = Vec::new();
    for solved_list in solved_lists {
        let list = ProblemList::load(&solved_list.list_path)?;
        passes.push((list, Store::open_existing(&solved_list.store_directory)?));
    }
    fit_trees(&passes)
}

/// Trains those trees on the proofs of an on-line pass over each list of `job`.
pub fn remake_reranker(job: &TrainingJob) -> Result<String, Box<dyn Error>> {
    let mut passes = Vec::new();
    for (list_index, list) in job.lists.iter().enumerate() {
        let (store, _) = job.run_pass(list_index, Learning::Online)?;
        passes.push((list.clone(), store));
    }
    let model = fit_trees(&passes)?;
    (job.report)(format!("trained on {} candidates", model.sample_count));
    Ok(model.text)
}

fn fit_trees(passes: &[(ProblemList, Store)]) -> Result<TrainedModel, Box<dyn Error>> {
    let mut candidates = Vec::new();
    for (list, store) in passes {
        // The trees must rank well both during a learning pass and without a store.
        for is_learning in [true, false] {
            candidates.extend(replay_proofs(list, store, is_learning)?);
        }
    }
    Ok(TrainedModel {
        text: fit_reranker_trees(candidates.iter(), TREE_COUNT).to_string(),
        sample_count: candidates.len(),
    })
}

/// Ranks the axioms of each problem of `list` that has a proof in `store`, and returns the
/// reranker's training rows. If `is_learning`, each ranking uses the proofs before it.
fn replay_proofs(
    list: &ProblemList,
    store: &Store,
    is_learning: bool,
) -> Result<Vec<Candidate>, Box<dyn Error>> {
    let mut premises_by_problem: HashMap<String, Vec<ContentHash>> = HashMap::default();
    store.for_each_proof(|problem, data| {
        if let Some(example) = data.premise_example() {
            premises_by_problem.insert(problem.to_owned(), example.used.clone());
        }
    })?;
    let reader = Reader::from_environment()
        .with_include_directory(&list.base_directory)
        .with_prefix_cache();
    let mut index = PremiseIndex::default();
    let mut model = Model::default();
    model.premises.reranker = Reranker::without_built_in_trees();
    let mut candidates = Vec::new();
    for name in &list.problems {
        let Some(premises) = premises_by_problem.remove(name) else {
            continue;
        };
        let mut bank = TermBank::new();
        let mut hasher = ContentHasher::default();
        let problem = reader.read_file(&mut bank, &list.base_directory.join(name))?;
        let query = Query::for_problem(&mut index, &bank, &mut hasher, &problem, &model.premises);
        let unnamed_premises = premises.into_iter().map(|hash| (hash, String::new()));
        let data = query.build_training_data(unnamed_premises.collect(), &[]);
        if is_learning {
            model.learn(&data);
        }
        candidates.extend(data.candidates);
    }
    Ok(candidates)
}
