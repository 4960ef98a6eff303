//! The scores that the base scorers give all axioms for one goal, and their combination by weighted
//! reciprocal rank fusion. Each result is computed on first use.

use super::indexed_goal::IndexedGoal;
use super::naive_bayes::{self, NaiveBayesScores};
use super::top_k::select_top_indices;
use super::{knn, mepo, sine};
use std::sync::OnceLock;

/// Ranks are counted from 0, and all those from this one on are equal.
const MAX_RANK: u16 = 1024;
/// An axiom's rank r under a scorer adds the scorer's weight, divided by r plus this offset.
const RANK_OFFSET: f32 = 12.0;

#[derive(Clone, Copy)]
pub(super) enum BaseScorer {
    Sine,
    Mepo,
    Knn,
    NaiveBayes,
    /// The length-normalized similarity of an axiom to the goal.
    Similarity,
    /// The votes of the most similar proved goals.
    Votes,
}

impl BaseScorer {
    /// Every scorer, in the order in which the reranker's features list their ranks.
    pub const ALL: [Self; 6] = [
        Self::Sine,
        Self::Mepo,
        Self::Knn,
        Self::NaiveBayes,
        Self::Similarity,
        Self::Votes,
    ];

    fn fusion_weight(self) -> f32 {
        match self {
            Self::NaiveBayes => 0.5,
            _ => 1.0,
        }
    }
}

pub(super) struct BaseScores<'a> {
    goal: IndexedGoal<'a>,
    score_cache: [OnceLock<Vec<f32>>; BaseScorer::ALL.len()],
    rank_cache: [OnceLock<Vec<u16>>; BaseScorer::ALL.len()],
    naive_bayes_cache: OnceLock<NaiveBayesScores>,
    combined_cache: OnceLock<Vec<f32>>,
}

impl<'a> BaseScores<'a> {
    pub fn new(goal: IndexedGoal<'a>) -> Self {
        Self {
            goal,
            score_cache: Default::default(),
            rank_cache: Default::default(),
            naive_bayes_cache: OnceLock::new(),
            combined_cache: OnceLock::new(),
        }
    }

    pub fn goal(&self) -> &IndexedGoal<'a> {
        &self.goal
    }

    /// Returns the score of each axiom under `scorer`. A greater score is better.
    pub fn get_scores(&self, scorer: BaseScorer) -> &[f32] {
        let score_axioms: fn(&IndexedGoal) -> Vec<f32> = match scorer {
            BaseScorer::Sine => |goal| sine::score_axioms(goal.index, &goal.symbols),
            BaseScorer::Mepo => |goal| mepo::score_axioms(goal.index.symbols(), &goal.symbols),
            BaseScorer::Knn => knn::score_axioms,
            BaseScorer::NaiveBayes => return &self.get_naive_bayes_scores().scores,
            BaseScorer::Similarity => knn::compute_similarities,
            BaseScorer::Votes => knn::compute_votes,
        };
        self.score_cache[scorer as usize].get_or_init(|| score_axioms(&self.goal))
    }

    /// Returns the rank of each axiom under `scorer`. Those with the minimum score have `MAX_RANK`.
    pub fn get_ranks(&self, scorer: BaseScorer) -> &[u16] {
        self.rank_cache[scorer as usize].get_or_init(|| {
            let scores = self.get_scores(scorer);
            let min_score = scores.iter().copied().fold(f32::MAX, f32::min);
            let mut ranks = vec![MAX_RANK; scores.len()];
            for (axiom_index, rank) in select_top_indices(scores, MAX_RANK.into())
                .into_iter()
                .zip(0..)
            {
                if scores[axiom_index as usize] > min_score {
                    ranks[axiom_index as usize] = rank;
                }
            }
            ranks
        })
    }

    pub fn get_naive_bayes_scores(&self) -> &NaiveBayesScores {
        self.naive_bayes_cache
            .get_or_init(|| naive_bayes::score_axioms(&self.goal))
    }

    /// Returns the fused score of each axiom, which is between 0 and 1.
    pub fn get_combined_scores(&self) -> &[f32] {
        self.combined_cache.get_or_init(|| {
            let mut scores = vec![0.0; self.goal.index.axioms().len()];
            for scorer in BaseScorer::ALL {
                let weight = scorer.fusion_weight();
                for (score, &rank) in scores.iter_mut().zip(self.get_ranks(scorer)) {
                    *score += weight / (RANK_OFFSET + f32::from(rank));
                }
            }
            scores
        })
    }
}
