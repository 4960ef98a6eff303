//! Incremental E-matching, by the age of terms.
//!
//! In an incremental round, the first trigger of a pattern clause matches only the terms that were
//! created since the clause was last matched. A full round finds the matches that this misses: those
//! from new equations, from a change of branch, and from a higher priority threshold.

use crate::engines::tableau::ids::PatternId;

#[derive(Default)]
pub struct MatchWatermarks {
    /// For each pattern clause, the number of e-graph nodes when it was last matched.
    node_counts: Vec<usize>,
    round_count: u32,
    is_incremental: bool,
}

impl MatchWatermarks {
    /// Starts a round. One in `full_round_interval` is a full one.
    pub fn start_round(&mut self, full_round_interval: u32) {
        self.is_incremental = !self.round_count.is_multiple_of(full_round_interval);
        self.round_count += 1;
    }

    pub fn is_incremental(&self) -> bool {
        self.is_incremental
    }

    /// Records that `pattern` is matched among `node_count` nodes. Returns the index of the first node
    /// that it must match.
    pub fn advance(&mut self, pattern: PatternId, node_count: usize) -> usize {
        if self.node_counts.len() <= pattern.index() {
            self.node_counts.resize(pattern.index() + 1, 0);
        }
        let previous_count = std::mem::replace(&mut self.node_counts[pattern.index()], node_count);
        if self.is_incremental {
            previous_count
        } else {
            0
        }
    }
}
