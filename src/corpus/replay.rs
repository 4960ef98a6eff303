//! Replays the known proofs of a library in order. For each theorem, the earlier statements are
//! ranked first, and only then are its proofs learned.

use super::dependencies::DependencyGraph;
use super::reproving::Reprover;
use crate::guidance::{Model, Reranker, TRAINING_WINDOW, TrainingData};
use crate::logic::{ContentHash, ContentHasher};
use crate::premises::{FormulaFeatures, PremiseIndex, Query, Selector};
use crate::prepare::Encoding;
use crate::report::Evaluation;
use crate::store::{Store, StoreError};
use std::time::Instant;

/// Adds every proof of `library` to `store`, and trains its reranker. The latest theorems are also
/// proved again. Returns the number of the library's proofs that were new.
pub fn import_proofs(library: &DependencyGraph, store: &mut Store) -> Result<usize, StoreError> {
    let mut model = store.load_model()?;
    let mut replay = Replay::new(library);
    let reprover = Reprover::new();
    let mut added_count = 0;
    let theorems = library.find_theorems();
    // The reranker is trained only on the latest proofs, so the earlier ones need no ranking.
    let first_ranked = theorems.len().saturating_sub(TRAINING_WINDOW);
    for (number, &theorem_index) in theorems.iter().enumerate() {
        let mut found_proof = None;
        let mut proofs = if number >= first_ranked {
            replay.extract_ranked(theorem_index, &model, |query| {
                found_proof = reprover.reprove_theorem(library, theorem_index, query, &model);
            })
        } else {
            replay.extract_unranked(theorem_index)
        };
        let known_count = proofs.len();
        if let Some(found_proof) = found_proof {
            merge_proof(&mut proofs, found_proof);
        }
        for (proof_index, training_data) in proofs.iter().enumerate() {
            if store.add_proof(&library.names[theorem_index], training_data)? {
                store.update_model(&mut model, training_data);
                added_count += usize::from(proof_index < known_count);
            }
        }
        store.train_reranker(&mut model.premises.reranker)?;
    }
    store.checkpoint()?;
    Ok(added_count)
}

/// Appends `found_proof` to `proofs`, or replaces the one that has the same premises.
fn merge_proof(proofs: &mut Vec<TrainingData>, found_proof: TrainingData) {
    let has_same_premises =
        |proof: &&mut TrainingData| proof.premise_example() == found_proof.premise_example();
    match proofs.iter_mut().find(has_same_premises) {
        Some(known_proof) => *known_proof = found_proof,
        None => proofs.push(found_proof),
    }
}

/// Scores `selector` on the last `scored_count` theorems of `library`, at each of `cutoffs`.
///
/// A ranking learns only from the proofs before its theorem. The built-in trees are not used,
/// because they may have been trained on later ones.
pub fn evaluate_selector(
    library: &DependencyGraph,
    selector: Selector,
    scored_count: usize,
    cutoffs: &[usize],
) -> Evaluation {
    let mut evaluation = Evaluation::new(cutoffs);
    let mut replay = Replay::new(library);
    let mut model = Model::default();
    model.premises.reranker = Reranker::without_built_in_trees();
    let theorems = library.find_theorems();
    let uses_reranker = matches!(selector, Selector::Trees | Selector::Rounds);
    let warmup_count = if uses_reranker { TRAINING_WINDOW } else { 0 };
    let first_scored = theorems.len().saturating_sub(scored_count);
    let first_ranked = first_scored.saturating_sub(warmup_count);

    for (number, &theorem_index) in theorems.iter().enumerate() {
        let is_scored = number >= first_scored;
        let ranking_start = Instant::now();
        let score_ranking = |query: &Query| {
            if !is_scored {
                return;
            }
            let scores = query.get_scores(selector);
            let ranking_time = ranking_start.elapsed();
            for premise_indices in &library.proofs[theorem_index] {
                evaluation.add_ranking(scores, premise_indices, ranking_time);
            }
        };
        let proofs = if number >= first_ranked {
            replay.extract_ranked(theorem_index, &model, score_ranking)
        } else {
            replay.extract_unranked(theorem_index)
        };
        for training_data in proofs {
            let learning_start = Instant::now();
            model.learn(&training_data);
            if is_scored {
                evaluation.add_learning_time(learning_start.elapsed());
            }
        }
        if selector == Selector::Trees {
            model.premises.reranker.train_if_due();
        }
    }
    evaluation
}

/// Extracts the training data of a library's theorems, which must be visited in order.
pub struct Replay<'a> {
    library: &'a DependencyGraph,
    premise_index: PremiseIndex,
    hasher: ContentHasher,
}

impl<'a> Replay<'a> {
    pub fn new(library: &'a DependencyGraph) -> Self {
        Self {
            library,
            premise_index: PremiseIndex::default(),
            hasher: ContentHasher::default(),
        }
    }

    /// Returns the training data of each proof of a theorem, with candidates for the reranker.
    /// Calls `inspect_query` with the query that ranks the earlier statements.
    pub fn extract_ranked(
        &mut self,
        theorem_index: usize,
        model: &Model,
        inspect_query: impl FnOnce(&Query),
    ) -> Vec<TrainingData> {
        let library = self.library;
        let earlier_statements = &library.statements[..theorem_index];
        let query = Query::new(
            &mut self.premise_index,
            &library.bank,
            &mut self.hasher,
            earlier_statements.into(),
            &[(library.statements[theorem_index], true)],
            &model.premises,
        );
        inspect_query(&query);
        extract_proofs(library, &mut self.hasher, theorem_index, |premises| {
            query.build_training_data(premises, &[])
        })
    }

    /// Returns the training data of each proof of a theorem, without ranking anything.
    pub fn extract_unranked(&mut self, theorem_index: usize) -> Vec<TrainingData> {
        let library = self.library;
        let encoding = Encoding::detect(&library.bank, &library.statements[..theorem_index]);
        let features = extract_goal_features(library, theorem_index, encoding);
        extract_proofs(library, &mut self.hasher, theorem_index, |premises| {
            features.build_training_data(premises, Vec::new())
        })
    }
}

fn extract_goal_features(
    library: &DependencyGraph,
    theorem_index: usize,
    encoding: Encoding,
) -> FormulaFeatures {
    let goal = (library.statements[theorem_index], true);
    FormulaFeatures::from_goals(&library.bank, encoding, [goal])
}

/// Returns the training data of each proof of a theorem. `build_training_data` gets the hash and
/// the name of each premise.
fn extract_proofs(
    library: &DependencyGraph,
    hasher: &mut ContentHasher,
    theorem_index: usize,
    build_training_data: impl Fn(Vec<(ContentHash, String)>) -> TrainingData,
) -> Vec<TrainingData> {
    let mut hash_statement =
        |index: usize| hasher.hash_term(&library.bank, library.statements[index]);
    let goal = ContentHash::from_goal_formulas([hash_statement(theorem_index)]);
    let mut proofs = Vec::new();
    for premise_indices in &library.proofs[theorem_index] {
        let premises = premise_indices
            .iter()
            .map(|&index| (hash_statement(index), library.names[index].to_string()))
            .collect();
        let mut training_data = build_training_data(premises);
        training_data.goal = goal;
        proofs.push(training_data);
    }
    proofs
}
