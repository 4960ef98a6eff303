//! Ranks the axioms of a large library in rounds, each conditioned on the best axioms of the last.
//!
//! A round builds a context from the goal and the seeds, retrieves new candidates that the context
//! covers, and has a neural network predict for each candidate the probability that a proof uses
//! it. The most probable candidates are the seeds of the next round. So a definition brings in the
//! facts about its symbols, and a lemma brings in the typing facts that its hypotheses demand.

mod chaining;
mod context;
mod cooccurrence;
mod features;
mod retrieval;

use super::base_scores::BaseScores;
use super::candidate_features::{CANDIDATE_COUNT, CandidateFeatureExtractor};
use super::indexed_goal::IndexedGoal;
use super::inverted_index::PremiseId;
use super::profile::{FormulaProfile, SHAPE_FEATURE_COUNT};
use super::top_k::select_top_indices;
use crate::guidance::{
    CANDIDATE_FEATURE_COUNT, NETWORK_INPUT_COUNT, NetworkInput, compress_feature, sigmoid,
};
use crate::limits;
use crate::logic::{Term, TermBank};
use ahash::HashMap;
use chaining::Chains;
use context::{RoundContext, Seed};
use cooccurrence::{Cooccurrence, CooccurrenceEstimator};
use features::{CandidateInContext, STATISTICS_FEATURE_COUNT, SymbolStatisticsCache, WEIGHT_SCALE};
use retrieval::Retriever;

/// The sizes of one round.
struct RoundPlan {
    /// This many of the best candidates of the previous round are scored again.
    retained_count: usize,
    retrieved_count: usize,
}

const ROUNDS: [RoundPlan; 3] = [
    RoundPlan {
        retained_count: usize::MAX,
        retrieved_count: 500,
    },
    RoundPlan {
        retained_count: 500,
        retrieved_count: 300,
    },
    RoundPlan {
        retained_count: 500,
        retrieved_count: 200,
    },
];
/// This many of the last axioms of the input are candidates in the first round.
const LATEST_AXIOM_COUNT: usize = 96;
const SEED_COUNT: usize = 64;
/// Before the first round, the axiom of combined rank r has the probability 1 / (this + r).
const INITIAL_RANK_OFFSET: f32 = 3.0;
/// The axioms within this distance in the input count as adjacent.
const ADJACENCY_RADIUS: usize = 2;
/// The number of leading network inputs that are the same in every round.
const STATIC_INPUT_COUNT: usize =
    CANDIDATE_FEATURE_COUNT + SHAPE_FEATURE_COUNT + STATISTICS_FEATURE_COUNT;

/// The formulas of a query, from which profiles are computed on demand.
pub struct QueryFormulas<'a> {
    pub bank: &'a TermBank,
    /// The formula of each indexed axiom.
    pub axioms: std::borrow::Cow<'a, [Term]>,
    /// The goals, each with its polarity in a refutation.
    pub goals: Vec<(Term, bool)>,
}

/// The candidates of one round in descending order of probability, with their network inputs.
pub struct ScoredRound {
    pub axiom_indices: Vec<u32>,
    pub inputs: Vec<NetworkInput>,
}

pub struct RoundRanking {
    /// The probability of each axiom that was a candidate, and a negative score for any other.
    pub scores: Vec<f32>,
    pub rounds: Vec<ScoredRound>,
}

struct Candidate<'a> {
    axiom_index: usize,
    profile: &'a FormulaProfile,
    probability: f32,
    input: NetworkInput,
}

struct Ranker<'a> {
    goal: &'a IndexedGoal<'a>,
    formulas: &'a QueryFormulas<'a>,
    base_extractor: CandidateFeatureExtractor<'a>,
    symbol_statistics: SymbolStatisticsCache<'a>,
    retriever: Retriever<'a>,
    candidates: Vec<Candidate<'a>>,
}

/// Ranks the axioms that `base_scores` has scored.
pub fn rank_in_rounds<'a>(
    base_scores: &'a BaseScores<'a>,
    formulas: &'a QueryFormulas<'a>,
) -> RoundRanking {
    let goal = base_scores.goal();
    let combined_scores = base_scores.get_combined_scores();
    let best_indices = select_top_indices(combined_scores, CANDIDATE_COUNT);
    let mut ranker = Ranker {
        goal,
        formulas,
        base_extractor: CandidateFeatureExtractor::new(base_scores, &best_indices),
        symbol_statistics: SymbolStatisticsCache::new(goal.index),
        retriever: Retriever::new(goal.index),
        candidates: Vec::new(),
    };
    for (rank, &axiom_index) in best_indices.iter().enumerate() {
        ranker.add_candidate(axiom_index as usize, Some(rank));
    }
    for axiom_index in (0..combined_scores.len()).rev().take(LATEST_AXIOM_COUNT) {
        ranker.add_candidate(axiom_index, None);
    }

    let goal_profile = FormulaProfile::new(formulas.bank, goal.index.encoding(), &formulas.goals);
    let mut estimator = CooccurrenceEstimator::new(goal);
    let mut ranking = RoundRanking {
        scores: combined_scores.iter().map(|score| score - 1.0).collect(),
        rounds: Vec::new(),
    };
    for (round_index, plan) in ROUNDS.iter().enumerate() {
        limits::poll();
        ranker.candidates.truncate(plan.retained_count);
        let seeds = ranker.list_seeds();
        let context = RoundContext::new(goal, &goal_profile, &seeds);
        let cooccurrences = estimator.estimate(&seeds);
        for axiom_index in ranker.retriever.list_introductions(&context) {
            ranker.add_candidate(axiom_index as usize, None);
        }
        for axiom_index in ranker.retriever.retrieve(&context, plan.retrieved_count) {
            ranker.add_candidate(axiom_index as usize, None);
        }
        ranker.update_inputs(round_index, &context, &cooccurrences);
        ranking.rounds.push(ranker.score_candidates());
        for candidate in &ranker.candidates {
            ranking.scores[candidate.axiom_index] = candidate.probability;
        }
    }
    ranking
}

impl<'a> Ranker<'a> {
    /// Makes an axiom a candidate, unless it has been one. `combined_rank` is its rank if it is
    /// among the best axioms of the base scorers.
    fn add_candidate(&mut self, axiom_index: usize, combined_rank: Option<usize>) {
        if !self.retriever.try_exclude(axiom_index) {
            return;
        }
        let formula = self.formulas.axioms[axiom_index];
        let profile = self
            .goal
            .index
            .get_profile(axiom_index, self.formulas.bank, formula);
        let rank = combined_rank.unwrap_or(CANDIDATE_COUNT);
        let mut input = [0.0; NETWORK_INPUT_COUNT];
        let static_features: [&[f32]; _] = [
            &self.base_extractor.extract_features(axiom_index, rank),
            &profile.shape,
            &self.symbol_statistics.extract_features(axiom_index),
        ];
        write_features(&mut input[..STATIC_INPUT_COUNT], &static_features);
        let probability =
            combined_rank.map_or(0.0, |rank| 1.0 / (INITIAL_RANK_OFFSET + rank as f32));
        self.candidates.push(Candidate {
            axiom_index,
            profile,
            probability,
            input,
        });
    }

    fn list_seeds(&self) -> Vec<Seed<'a>> {
        let best_candidates = self.candidates.iter().take(SEED_COUNT);
        best_candidates
            .map(|candidate| Seed {
                axiom_index: candidate.axiom_index,
                probability: candidate.probability,
                profile: candidate.profile,
            })
            .collect()
    }

    /// Computes the network inputs that depend on the round.
    fn update_inputs(
        &mut self,
        round_index: usize,
        context: &RoundContext,
        cooccurrences: &HashMap<PremiseId, Cooccurrence>,
    ) {
        let index = self.goal.index;
        let chains = Chains::new(
            context,
            self.candidates.iter().map(|candidate| candidate.profile),
        );
        for candidate in &mut self.candidates {
            limits::count_step();
            let axiom_index = candidate.axiom_index;
            let own_probability = context.get_seed_probability(axiom_index);
            let in_context = CandidateInContext {
                context,
                axiom_index,
                profile: candidate.profile,
                own_probability,
            };
            let premise = index.premises()[axiom_index];
            let cooccurrence = cooccurrences.get(&premise).copied().unwrap_or_default();
            let neighbourhood =
                axiom_index.saturating_sub(ADJACENCY_RADIUS)..=axiom_index + ADJACENCY_RADIUS;
            let neighbourhood_weight: f32 = neighbourhood
                .map(|other| context.get_seed_probability(other))
                .sum();
            let weights = [
                own_probability,
                neighbourhood_weight - own_probability,
                cooccurrence.sum,
                cooccurrence.max,
                cooccurrence.specific_sum,
            ];
            let round_features: [&[f32]; _] = [
                &[f32::from(round_index == 0)],
                &weights.map(|weight| WEIGHT_SCALE * weight),
                &in_context.extract_symbol_features(&mut self.symbol_statistics),
                &in_context.extract_pattern_features(index),
                &in_context.extract_literal_features(true),
                &in_context.extract_literal_features(false),
                &chains
                    .extract_features(context, candidate.profile)
                    .map(|weight| WEIGHT_SCALE * weight),
            ];
            write_features(&mut candidate.input[STATIC_INPUT_COUNT..], &round_features);
        }
    }

    /// Predicts the probability of each candidate, and sorts the candidates by it.
    fn score_candidates(&mut self) -> ScoredRound {
        let inputs: Vec<NetworkInput> = self
            .candidates
            .iter()
            .map(|candidate| candidate.input)
            .collect();
        let all_log_odds = self.goal.model.network.predict_log_odds(&inputs);
        let mut round = ScoredRound {
            axiom_indices: Vec::new(),
            inputs: Vec::with_capacity(inputs.len()),
        };
        let mut sorted_candidates = Vec::with_capacity(inputs.len());
        for candidate_index in select_top_indices(&all_log_odds, inputs.len()) {
            let candidate = &self.candidates[candidate_index as usize];
            round.axiom_indices.push(candidate.axiom_index as u32);
            round.inputs.push(candidate.input);
            let probability = sigmoid(all_log_odds[candidate_index as usize]);
            sorted_candidates.push(Candidate {
                probability,
                ..*candidate
            });
        }
        self.candidates = sorted_candidates;
        round
    }
}

/// Fills `inputs` with the compressed values of `feature_groups`.
fn write_features(inputs: &mut [f32], feature_groups: &[&[f32]]) {
    let mut offset = 0;
    for group in feature_groups {
        inputs[offset..][..group.len()].copy_from_slice(group);
        offset += group.len();
    }
    assert_eq!(offset, inputs.len());
    for input in inputs {
        *input = compress_feature(*input);
    }
}
