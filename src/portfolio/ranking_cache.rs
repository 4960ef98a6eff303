//! The best axioms of each selector, so that building a slice does not scan the scores of all.

use crate::premises::{Query, Selector, select_top_indices};
use ahash::HashMap;
use parking_lot::Mutex;

/// A ranking has at least this many axioms, which is enough for most slices.
const MIN_RANKING_LENGTH: usize = 1024;

/// The rankings of one query.
#[derive(Default)]
pub struct RankingCache {
    rankings: Mutex<HashMap<Selector, Vec<u32>>>,
}

impl RankingCache {
    /// Returns the indices of the `count` axioms that `selector` ranks best, best first.
    pub fn select_best_axioms(&self, query: &Query, selector: Selector, count: usize) -> Vec<u32> {
        let scores = query.get_scores(selector);
        let count = count.min(scores.len());
        let mut rankings = self.rankings.lock();
        let ranking = rankings.entry(selector).or_default();
        if ranking.len() < count {
            *ranking = select_top_indices(scores, count.max(MIN_RANKING_LENGTH));
        }
        ranking[..count].to_vec()
    }
}
