//! The ranking of the indexed axioms for one goal, and the training data that a proof of it yields.

use super::base_scores::{BaseScorer, BaseScores};
use super::candidate_features::TopCandidates;
use super::formula_features::FormulaFeatures;
use super::indexed_goal::IndexedGoal;
use super::matching::{DerivedKeys, DerivedLiterals};
use super::premise_index::PremiseIndex;
use super::rounds::{QueryFormulas, RoundRanking, rank_in_rounds};
use super::top_k::select_top_indices;
use crate::collections::sorted_unique;
use crate::guidance::{Candidate, NetworkExample, PremiseModel, TrainingData, sigmoid};
use crate::logic::{ContentHash, ContentHasher, Input, Problem, Role, Term, TermBank};
use crate::prepare::Encoding;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::OnceLock;

/// An unused axiom is a negative example if it is among this many best-ranked ones.
const NEGATIVE_RANK_BOUND: usize = 48;
/// Among the unused candidates near rank r, one in 1 + r / `TREE_SAMPLING_STEP` trains the trees.
const TREE_SAMPLING_STEP: usize = 16;
/// In each round, one in 1 + r / `NETWORK_SAMPLING_STEP` of them trains the network.
const NETWORK_SAMPLING_STEP: usize = 8;
/// The ranks from this one on are equal in determining which slices omitted a premise.
const MAX_RANK: usize = 1024;
const GOAL_SKETCH_LENGTH: usize = 32;
const MAX_FAILED_SLICE_COUNT: usize = 2;
/// A problem with fewer axioms is not ranked in rounds, since the network is trained on libraries.
pub const MIN_AXIOMS_FOR_ROUNDS: usize = 1000;

/// A method of ranking premises.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Selector {
    /// SInE: follows rare symbols from the goal; needs no training
    Sine,
    /// MePo: selects the axioms with the fewest irrelevant symbols, in rounds; needs no training
    Mepo,
    /// k nearest neighbours among the axioms and the proved goals
    Knn,
    /// Naive Bayes
    Bayes,
    /// Reciprocal rank fusion of the other selectors
    Combined,
    /// The best axioms of `combined`, reranked by boosted trees
    Trees,
    /// A neural network, in rounds that are conditioned on the best axioms so far; on a small problem, the same as `trees`
    #[default]
    Rounds,
}

/// An axiom of a ranking that is a training row.
struct SampledAxiom {
    rank: usize,
    is_used: bool,
    /// The number of axioms that it represents.
    weight: i16,
}

/// Scores the axioms of a [`PremiseIndex`] for one goal. Each score is computed on first use.
pub struct Query<'a> {
    goal_features: FormulaFeatures,
    base_scores: BaseScores<'a>,
    candidate_cache: OnceLock<TopCandidates>,
    reranked_cache: OnceLock<Vec<f32>>,
    formulas: QueryFormulas<'a>,
    round_cache: OnceLock<RoundRanking>,
}

impl<'a> Query<'a> {
    /// Updates `index` to `axioms`, and creates a query for `goals`. The flag of a goal is true for
    /// a conjecture, and false for a negated conjecture.
    pub fn new(
        index: &'a mut PremiseIndex,
        bank: &'a TermBank,
        hasher: &mut ContentHasher,
        axioms: Cow<'a, [Term]>,
        goals: &[(Term, bool)],
        model: &'a PremiseModel,
    ) -> Self {
        index.update(bank, hasher, &axioms, model);
        let goal_features =
            FormulaFeatures::from_goals(bank, index.encoding(), goals.iter().copied());
        let goals = goals
            .iter()
            .map(|&(formula, is_conjecture)| (formula, !is_conjecture))
            .collect();
        Self {
            base_scores: BaseScores::new(IndexedGoal::new(index, model, &goal_features)),
            goal_features,
            candidate_cache: OnceLock::new(),
            reranked_cache: OnceLock::new(),
            formulas: QueryFormulas {
                bank,
                axioms,
                goals,
            },
            round_cache: OnceLock::new(),
        }
    }

    /// Updates `index` to the axioms of `problem`, and creates a query for its goals.
    pub fn for_problem(
        index: &'a mut PremiseIndex,
        bank: &'a TermBank,
        hasher: &mut ContentHasher,
        problem: &Problem,
        model: &'a PremiseModel,
    ) -> Self {
        let axioms: Vec<Term> = problem
            .iter_axiom_indices()
            .map(|input_index| problem.inputs[input_index].formula)
            .collect();
        let goals: Vec<(Term, bool)> = problem
            .inputs
            .iter()
            .filter(|input| input.role != Role::Axiom)
            .map(|input| (input.formula, input.role == Role::Conjecture))
            .collect();
        Self::new(index, bank, hasher, Cow::Owned(axioms), &goals, model)
    }

    /// Returns a sample of the goal's features. Similar goals have similar samples.
    pub fn sketch_goal(&self) -> Vec<u32> {
        let least_hashes = self.goal_features.features.iter().take(GOAL_SKETCH_LENGTH);
        least_hashes.map(|hash| hash.0 as u32).collect()
    }

    /// Returns the score of each axiom under `selector`. A greater score is better.
    pub fn get_scores(&self, selector: Selector) -> &[f32] {
        match selector {
            Selector::Sine => self.base_scores.get_scores(BaseScorer::Sine),
            Selector::Mepo => self.base_scores.get_scores(BaseScorer::Mepo),
            Selector::Knn => self.base_scores.get_scores(BaseScorer::Knn),
            Selector::Bayes => self.base_scores.get_scores(BaseScorer::NaiveBayes),
            Selector::Combined => self.base_scores.get_combined_scores(),
            Selector::Trees => self.reranked_cache.get_or_init(|| self.rerank_candidates()),
            Selector::Rounds => match self.get_round_ranking() {
                Some(ranking) => &ranking.scores,
                None => self.get_scores(Selector::Trees),
            },
        }
    }

    /// Returns the best `count` axioms of `problem` with their scores, best first. The query must
    /// have been created for `problem`.
    pub fn rank_axioms<'p>(
        &self,
        problem: &'p Problem,
        selector: Selector,
        count: usize,
    ) -> Vec<(&'p Input, f32)> {
        let scores = self.get_scores(selector);
        let input_indices: Vec<usize> = problem.iter_axiom_indices().collect();
        debug_assert_eq!(input_indices.len(), scores.len());
        let mut ranking = Vec::new();
        for axiom_index in select_top_indices(scores, count) {
            let input = &problem.inputs[input_indices[axiom_index as usize]];
            ranking.push((input, scores[axiom_index as usize]));
        }
        ranking
    }

    /// Returns the `count` axioms that best match `derived`, given their ranks under `selector`,
    /// best first. None is among `excluded_indices`. `is_encoded` is false if the type tags have
    /// been removed from `derived`.
    pub fn retrieve_matching_axioms(
        &self,
        selector: Selector,
        derived: &DerivedLiterals,
        is_encoded: bool,
        excluded_indices: &[u32],
        count: usize,
    ) -> Vec<u32> {
        let index = self.base_scores.goal().index;
        let encoding = if is_encoded {
            index.encoding()
        } else {
            Encoding::default()
        };
        let scores = self.get_scores(selector);
        let keys = DerivedKeys::new(index, derived, encoding);
        keys.retrieve_axioms(index, &self.formulas, scores, excluded_indices, count)
    }

    /// Returns the training data of a proof of the goal, given the hash and the name of each of its
    /// `premises`, and the distinct sizes of the slices that were searched. The caller sets its `goal`.
    pub fn build_training_data(
        &self,
        premises: Vec<(ContentHash, String)>,
        slice_sizes: &[usize],
    ) -> TrainingData {
        let is_used = |hash| premises.iter().any(|&(premise, _)| premise == hash);
        let ranking_length = slice_sizes
            .iter()
            .copied()
            .fold(NEGATIVE_RANK_BOUND, usize::max);
        let ranked_hashes: Vec<ContentHash> = select_top_indices(
            self.get_scores(Selector::Rounds),
            ranking_length.min(MAX_RANK),
        )
        .into_iter()
        .map(|axiom_index| self.get_axiom_hash(axiom_index))
        .collect();
        let best_hashes = ranked_hashes.iter().copied().take(NEGATIVE_RANK_BOUND);
        let rejected = sorted_unique(best_hashes.filter(|&hash| !is_used(hash)));
        let count_failed_slices = |hash| {
            let rank = ranked_hashes.iter().position(|&other| other == hash);
            let omits_premise = |&&size: &&usize| size <= rank.unwrap_or(MAX_RANK);
            slice_sizes.iter().filter(omits_premise).count()
        };
        TrainingData {
            candidates: self.sample_candidates(is_used),
            network_examples: self.sample_network_examples(is_used, count_failed_slices),
            ..self.goal_features.build_training_data(premises, rejected)
        }
    }

    /// Returns the training rows of the trees.
    fn sample_candidates(&self, is_used: impl Fn(ContentHash) -> bool) -> Vec<Candidate> {
        let candidates = self.get_candidates();
        let sample = self.sample_ranking(&candidates.axiom_indices, TREE_SAMPLING_STEP, is_used);
        sample
            .iter()
            .map(|row| Candidate {
                features: candidates.features[row.rank],
                is_used: row.is_used,
                weight: f32::from(row.weight),
            })
            .collect()
    }

    /// Returns the training rows of the network, from every round.
    ///
    /// A search rarely finds a proof whose premises are ranked badly, so such a proof represents
    /// several that were missed. A premise therefore counts once more for each slice that omitted it.
    fn sample_network_examples(
        &self,
        is_used: impl Fn(ContentHash) -> bool,
        count_failed_slices: impl Fn(ContentHash) -> usize,
    ) -> Vec<NetworkExample> {
        let mut examples = Vec::new();
        for round in self
            .get_round_ranking()
            .iter()
            .flat_map(|ranking| &ranking.rounds)
        {
            for row in self.sample_ranking(&round.axiom_indices, NETWORK_SAMPLING_STEP, &is_used) {
                let mut weight = row.weight;
                if row.is_used {
                    let hash = self.get_axiom_hash(round.axiom_indices[row.rank]);
                    weight += count_failed_slices(hash).min(MAX_FAILED_SLICE_COUNT) as i16;
                }
                examples.push(NetworkExample::new(
                    &round.inputs[row.rank],
                    row.is_used,
                    weight,
                ));
            }
        }
        examples
    }

    /// Returns every used axiom of `ranking`, and a weighted sample of the others that becomes
    /// sparser by one in every `sampling_step` ranks. There are none unless both classes occur.
    fn sample_ranking(
        &self,
        ranking: &[u32],
        sampling_step: usize,
        is_used: impl Fn(ContentHash) -> bool,
    ) -> Vec<SampledAxiom> {
        let mut rows = Vec::new();
        let mut skipped_count = 0;
        for (rank, &axiom_index) in ranking.iter().enumerate() {
            let is_used = is_used(self.get_axiom_hash(axiom_index));
            let mut weight = 1;
            if !is_used {
                if skipped_count < rank / sampling_step {
                    skipped_count += 1;
                    continue;
                }
                weight += skipped_count as i16;
                skipped_count = 0;
            }
            rows.push(SampledAxiom {
                rank,
                is_used,
                weight,
            });
        }
        if rows.iter().map(|row| row.is_used).all_equal() {
            rows.clear();
        }
        rows
    }

    /// Returns true if there are enough axioms for [`Selector::Rounds`] to use the network.
    pub fn is_ranked_in_rounds(&self) -> bool {
        self.formulas.axioms.len() >= MIN_AXIOMS_FOR_ROUNDS
    }

    fn get_round_ranking(&self) -> Option<&RoundRanking> {
        if !self.is_ranked_in_rounds() {
            return None;
        }
        Some(
            self.round_cache
                .get_or_init(|| rank_in_rounds(&self.base_scores, &self.formulas)),
        )
    }

    /// Scores each candidate by the probability that it is used. The other axioms get negative
    /// scores, in their combined order.
    fn rerank_candidates(&self) -> Vec<f32> {
        let candidates = self.get_candidates();
        let combined_scores = self.base_scores.get_combined_scores();
        let reranker = &self.base_scores.goal().model.reranker;
        let Some(all_log_odds) = reranker.predict_log_odds(&candidates.features) else {
            return combined_scores.to_vec();
        };
        let mut scores: Vec<f32> = combined_scores.iter().map(|score| score - 1.0).collect();
        for (&axiom_index, log_odds) in candidates.axiom_indices.iter().zip(all_log_odds) {
            scores[axiom_index as usize] = sigmoid(log_odds);
        }
        scores
    }

    fn get_candidates(&self) -> &TopCandidates {
        self.candidate_cache
            .get_or_init(|| TopCandidates::new(&self.base_scores))
    }

    pub fn get_axiom_hash(&self, axiom_index: u32) -> ContentHash {
        self.base_scores.goal().index.axioms()[axiom_index as usize].hash
    }
}
