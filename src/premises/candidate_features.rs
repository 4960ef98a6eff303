//! The features from which the reranker predicts whether a proof uses a candidate premise.
//!
//! The *candidates* are the axioms with the best combined scores. The first few of them are the
//! *seeds*. As in pseudo-relevance feedback, the seeds approximate the proof: their symbols
//! count as partly relevant, and so do the premises that proofs have used together with them.
//!
//! No feature depends on a symbol's name. Stores and the built-in trees contain the features, so
//! their values and their order are part of the store format.

use super::base_scores::{BaseScorer, BaseScores};
use super::indexed_goal::IndexedGoal;
use super::inverted_index::{DenseId, FeatureId};
use super::top_k::select_top_indices;
use crate::guidance::{CANDIDATE_FEATURE_COUNT, ProofIndex};
use crate::limits;
use ahash::HashMap;

pub(super) const CANDIDATE_COUNT: usize = 768;
const SEED_COUNT: usize = 24;
/// The relevance of a symbol of the goal.
const GOAL_RELEVANCE: f32 = 1.0;
/// The relevance of any other symbol approaches this as more seeds contain it.
const MAX_SEED_RELEVANCE: f32 = 0.99;
/// Only this many of the latest proofs that use an axiom are read.
const MAX_RECENT_PROOF_COUNT: usize = 24;
/// A use of an axiom this many proofs ago has the weight 1/2.
const HALF_WEIGHT_AGE: f32 = 16.0;
/// The age of the last use of an axiom that has never been used.
const UNUSED_AGE: f32 = 1e6;
/// An axiom's success rate is smoothed by `PRIOR_USE_COUNT` uses in `PRIOR_TRIAL_COUNT` trials.
const PRIOR_USE_COUNT: f32 = 0.1;
const PRIOR_TRIAL_COUNT: f32 = 2.0;
/// The offsets in the input order of the axioms that count as adjacent to a candidate.
const ADJACENT_OFFSETS: [isize; 4] = [-2, -1, 1, 2];

/// The candidates in descending order of combined score, and the features of each.
pub(super) struct TopCandidates {
    pub axiom_indices: Vec<u32>,
    pub features: Vec<[f32; CANDIDATE_FEATURE_COUNT]>,
}

impl TopCandidates {
    pub fn new(base_scores: &BaseScores) -> Self {
        let axiom_indices = select_top_indices(base_scores.get_combined_scores(), CANDIDATE_COUNT);
        let extractor = CandidateFeatureExtractor::new(base_scores, &axiom_indices);
        let mut features = Vec::with_capacity(axiom_indices.len());
        for (rank, &axiom_index) in axiom_indices.iter().enumerate() {
            features.push(extractor.extract_features(axiom_index as usize, rank));
        }
        Self {
            axiom_indices,
            features,
        }
    }
}

/// The values that the features of all candidates depend on.
pub(super) struct CandidateFeatureExtractor<'a> {
    base_scores: &'a BaseScores<'a>,
    goal: &'a IndexedGoal<'a>,
    /// For each feature id, whether it is a key of `goal_feature_weights`. This is faster to test.
    is_goal_feature: Vec<bool>,
    goal_feature_weights: HashMap<FeatureId, f32>,
    total_feature_weight: f32,
    total_symbol_weight: f32,
    /// The relevance of each symbol id.
    symbol_relevances: Vec<f32>,
    /// For each premise id, how often proofs have used it together with a seed.
    cooccurrence_scores: Vec<f32>,
    /// The index of the first axiom by which all the goal's symbols have occurred.
    last_introduction_index: u32,
    max_knn_score: f32,
    max_similarity: f32,
    max_naive_bayes_score: f32,
}

impl<'a> CandidateFeatureExtractor<'a> {
    /// `best_indices` are the axioms with the best combined scores, best first.
    pub fn new(base_scores: &'a BaseScores<'a>, best_indices: &[u32]) -> Self {
        let seeds = &best_indices[..SEED_COUNT.min(best_indices.len())];
        let goal = base_scores.goal();
        let index = goal.index;
        let mut is_goal_feature = vec![false; index.feature_ids().id_count()];
        let mut goal_feature_weights = HashMap::default();
        for feature in &goal.features {
            if let Some(id) = index.feature_ids().find_id(feature.hash) {
                is_goal_feature[id.index()] = true;
                goal_feature_weights.insert(id, feature.weight);
            }
        }
        let goal_symbols = goal.symbols.iter().copied();
        let symbol_weights = goal_symbols
            .clone()
            .map(|symbol| index.compute_symbol_weight(symbol));
        let introduction_indices = goal_symbols.map(|symbol| index.symbols().postings(symbol)[0]);
        let find_max_score = |scorer| {
            let scores = base_scores.get_scores(scorer);
            scores.iter().copied().fold(f32::MIN, f32::max)
        };
        Self {
            base_scores,
            goal,
            is_goal_feature,
            goal_feature_weights,
            total_feature_weight: goal.sum_feature_weights(),
            total_symbol_weight: symbol_weights.sum(),
            symbol_relevances: compute_symbol_relevances(goal, seeds),
            cooccurrence_scores: compute_cooccurrence_scores(goal, seeds),
            last_introduction_index: introduction_indices.max().unwrap_or(0),
            max_knn_score: find_max_score(BaseScorer::Knn),
            max_similarity: find_max_score(BaseScorer::Similarity),
            max_naive_bayes_score: find_max_score(BaseScorer::NaiveBayes),
        }
    }

    /// Returns the features of the axiom at `axiom_index`, which has `rank` among the candidates.
    pub fn extract_features(
        &self,
        axiom_index: usize,
        rank: usize,
    ) -> [f32; CANDIDATE_FEATURE_COUNT] {
        limits::count_step();
        let base_ranks = BaseScorer::ALL
            .map(|scorer| f32::from(self.base_scores.get_ranks(scorer)[axiom_index]));
        let groups: [&[f32]; _] = [
            &[rank as f32],
            &self.extract_score_features(axiom_index),
            &self.extract_position_features(axiom_index),
            &base_ranks,
            &self.extract_formula_features(axiom_index),
            &self.extract_symbol_features(axiom_index),
            &self.extract_usage_features(axiom_index),
        ];
        let mut features = [0.0; CANDIDATE_FEATURE_COUNT];
        let mut offset = 0;
        for group in groups {
            features[offset..][..group.len()].copy_from_slice(group);
            offset += group.len();
        }
        debug_assert_eq!(offset, CANDIDATE_FEATURE_COUNT);
        features
    }

    /// Returns the base scores of the axiom, most of them relative to the best axiom's.
    fn extract_score_features(&self, axiom_index: usize) -> [f32; 6] {
        let get_score = |scorer| self.base_scores.get_scores(scorer)[axiom_index];
        let naive_bayes_gap = self.max_naive_bayes_score - get_score(BaseScorer::NaiveBayes);
        let similarities = self.base_scores.get_scores(BaseScorer::Similarity);
        let adjacent_similarity = ADJACENT_OFFSETS
            .into_iter()
            .filter_map(|offset| similarities.get(axiom_index.checked_add_signed(offset)?))
            .sum();
        [
            get_score(BaseScorer::Sine),
            get_score(BaseScorer::Votes),
            divide_or_zero(get_score(BaseScorer::Knn), self.max_knn_score),
            divide_or_zero(similarities[axiom_index], self.max_similarity),
            divide_or_zero(naive_bayes_gap, self.total_feature_weight),
            divide_or_zero(adjacent_similarity, self.max_similarity),
        ]
    }

    /// Returns where the axiom is in the input order, and the sizes of the problem and the model.
    fn extract_position_features(&self, axiom_index: usize) -> [f32; 4] {
        let axiom_count = self.goal.index.axioms().len();
        [
            (axiom_count - axiom_index) as f32,
            axiom_index as f32 - self.last_introduction_index as f32,
            axiom_count as f32,
            self.goal.model.proof_count() as f32,
        ]
    }

    /// Returns the size of the axiom, and how many of its formula features the goal shares.
    fn extract_formula_features(&self, axiom_index: usize) -> [f32; 5] {
        let axiom = &self.goal.index.axioms()[axiom_index];
        let features = self.goal.index.features().keys(axiom_index);
        let shared_features = features
            .iter()
            .filter(|feature| self.is_goal_feature[feature.index()]);
        let shared_count = shared_features.clone().count();
        let shared_weight = shared_features
            .map(|feature| self.goal_feature_weights[feature])
            .sum();
        [
            features.len() as f32,
            divide_or_zero(shared_count as f32, features.len() as f32),
            divide_or_zero(shared_weight, self.total_feature_weight),
            axiom.atom_count as f32,
            axiom.equation_count as f32,
        ]
    }

    /// Returns how relevant the axiom's symbols are.
    fn extract_symbol_features(&self, axiom_index: usize) -> [f32; 8] {
        let index = self.goal.index;
        let mut total_weight = 0.0;
        let mut shared_weight = 0.0;
        let mut unshared_count = 0.0;
        let mut irrelevant_symbol_weight = 0.0;
        let mut min_relevance = GOAL_RELEVANCE;
        // The symbol that the input introduces last is the one that the axiom most likely defines.
        let mut newest_introduction_index = 0;
        let mut newest_earlier_axiom_count = 0;
        let mut newest_relevance = 0.0;
        for &symbol in index.symbols().keys(axiom_index) {
            let weight = index.compute_symbol_weight(symbol);
            let relevance = self.symbol_relevances[symbol.index()];
            total_weight += weight;
            if relevance == GOAL_RELEVANCE {
                shared_weight += weight;
            } else {
                unshared_count += 1.0;
            }
            irrelevant_symbol_weight += weight * (GOAL_RELEVANCE - relevance);
            min_relevance = min_relevance.min(relevance);
            let postings = index.symbols().postings(symbol);
            if postings[0] >= newest_introduction_index {
                newest_introduction_index = postings[0];
                newest_earlier_axiom_count =
                    postings.partition_point(|&other| (other as usize) < axiom_index);
                newest_relevance = relevance;
            }
        }
        [
            divide_or_zero(shared_weight, total_weight),
            divide_or_zero(shared_weight, self.total_symbol_weight),
            total_weight - shared_weight,
            unshared_count,
            irrelevant_symbol_weight,
            min_relevance,
            newest_earlier_axiom_count as f32,
            newest_relevance,
        ]
    }

    /// Returns how often and how recently the learned proofs have used the axiom.
    fn extract_usage_features(&self, axiom_index: usize) -> [f32; 6] {
        let model = self.goal.model;
        let axiom = &self.goal.index.axioms()[axiom_index];
        let premise = self.goal.index.premises()[axiom_index];
        let use_count = self.goal.index.get_usage(axiom_index).proof_count as f32;
        let negative_count = model.outcomes().get_label_total(axiom.hash).negative as f32;
        let recent_proofs = find_recent_proofs(self.goal, axiom_index);
        let ages = recent_proofs
            .iter()
            .map(|proof| (model.proof_count() - proof.to_usize()) as f32);
        let last_use_age = ages.clone().next().unwrap_or(UNUSED_AGE);
        let decayed_use_count = ages
            .map(|age| HALF_WEIGHT_AGE / (HALF_WEIGHT_AGE + age))
            .sum();
        let naive_bayes = self.base_scores.get_naive_bayes_scores();
        [
            use_count,
            (use_count + PRIOR_USE_COUNT) / (use_count + negative_count + PRIOR_TRIAL_COUNT),
            last_use_age,
            decayed_use_count,
            naive_bayes.get_max_conditional_probability(premise),
            self.cooccurrence_scores[premise.index()],
        ]
    }
}

fn compute_symbol_relevances(goal: &IndexedGoal, seeds: &[u32]) -> Vec<f32> {
    let mut relevances = vec![0.0; goal.index.symbol_ids().id_count()];
    for (rank, &seed) in seeds.iter().enumerate() {
        for symbol in goal.index.symbols().keys(seed as usize) {
            let relevance = &mut relevances[symbol.index()];
            *relevance += (MAX_SEED_RELEVANCE - *relevance) * compute_seed_weight(rank);
        }
    }
    for symbol in &goal.symbols {
        relevances[symbol.index()] = GOAL_RELEVANCE;
    }
    relevances
}

fn compute_cooccurrence_scores(goal: &IndexedGoal, seeds: &[u32]) -> Vec<f32> {
    let premise_ids = goal.index.premise_ids();
    let mut scores = vec![0.0; premise_ids.id_count()];
    let mut proof_reader = goal.model.create_proof_reader();
    for (rank, &seed_index) in seeds.iter().enumerate() {
        let seed_premise = goal.index.premises()[seed_index as usize];
        let proofs = find_recent_proofs(goal, seed_index as usize);
        let proof_weight = compute_seed_weight(rank) / (1.0 + proofs.len() as f32);
        for proof in proofs {
            for premise in premise_ids.find_ids(proof_reader.read_premises(proof)) {
                if premise != seed_premise {
                    scores[premise.index()] += proof_weight;
                }
            }
        }
    }
    scores
}

/// Returns 1/2 for the first seed, and less for each later one.
fn compute_seed_weight(rank: usize) -> f32 {
    2.0 / (4.0 + rank as f32)
}

/// Returns the latest proofs that use the axiom at `axiom_index`, newest first.
fn find_recent_proofs(goal: &IndexedGoal, axiom_index: usize) -> Vec<ProofIndex> {
    // The cached usage saves a page read for most axioms.
    if goal.index.get_usage(axiom_index).proof_count == 0 {
        return Vec::new();
    }
    let hash = goal.index.axioms()[axiom_index].hash;
    let proofs = goal.model.find_proofs_with_premise(hash);
    proofs.iter().rev().take(MAX_RECENT_PROOF_COUNT).collect()
}

fn divide_or_zero(numerator: f32, denominator: f32) -> f32 {
    if denominator > 0.0 {
        numerator / denominator
    } else {
        0.0
    }
}
