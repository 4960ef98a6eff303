//! Measures how well rankings of premises agree with known proofs: recall, full cover, mean rank
//! and the area under the ROC curve (`docs/commands.md`).

use crate::collections::sorted_unique;
use crate::premises::select_top_indices;
use std::fmt;
use std::time::Duration;

/// Sums of the measures over the proofs that have a premise.
#[derive(Default)]
pub struct Evaluation {
    proof_count: usize,
    cutoffs: Vec<CutoffTotals>,
    mean_rank_sum: f64,
    auc_sum: f64,
    ranking_times: Vec<Duration>,
    learning_times: Vec<Duration>,
}

/// Sums of the measures of the first `length` entries of each ranking.
struct CutoffTotals {
    length: usize,
    recall_sum: f64,
    full_cover_count: usize,
}

impl Evaluation {
    /// Returns an empty evaluation that measures recall and full cover at each of `cutoffs`.
    pub fn new(cutoffs: &[usize]) -> Self {
        let cutoffs = cutoffs.iter().map(|&length| CutoffTotals {
            length,
            recall_sum: 0.0,
            full_cover_count: 0,
        });
        Self {
            cutoffs: cutoffs.collect(),
            ..Self::default()
        }
    }

    /// Adds a proof from `premise_indices`, and the `scores` that took `ranking_time` to compute. A
    /// premise without a score ranks after all that have one.
    pub fn add_ranking(
        &mut self,
        scores: &[f32],
        premise_indices: &[usize],
        ranking_time: Duration,
    ) {
        let premise_indices = sorted_unique(premise_indices.iter().copied());
        let premise_count = premise_indices.len();
        if premise_count == 0 {
            return;
        }
        // The ranks of the premises that have a score, from 0 and ascending.
        let mut ranks = Vec::new();
        for (rank, index) in select_top_indices(scores, scores.len())
            .into_iter()
            .enumerate()
        {
            if premise_indices.binary_search(&(index as usize)).is_ok() {
                ranks.push(rank);
            }
        }
        for cutoff in &mut self.cutoffs {
            let found_count = ranks.partition_point(|&rank| rank < cutoff.length);
            cutoff.recall_sum += found_count as f64 / premise_count as f64;
            cutoff.full_cover_count += usize::from(found_count == premise_count);
        }

        let unused_count = scores.len() - ranks.len();
        let unscored_count = premise_count - ranks.len();
        ranks.extend(scores.len()..scores.len() + unscored_count);
        let mut rank_sum = 0;
        let mut inversion_count = 0;
        for (earlier_premise_count, rank) in ranks.into_iter().enumerate() {
            rank_sum += rank + 1;
            inversion_count += unused_count.min(rank - earlier_premise_count);
        }
        let pair_count = premise_count * unused_count.max(1);
        self.mean_rank_sum += rank_sum as f64 / premise_count as f64;
        self.auc_sum += 1.0 - inversion_count as f64 / pair_count as f64;
        self.proof_count += 1;
        self.ranking_times.push(ranking_time);
    }

    /// Adds the time that learning one proof took.
    pub fn add_learning_time(&mut self, learning_time: Duration) {
        self.learning_times.push(learning_time);
    }
}

/// Writes each measure on a line: its name, a tab and its value.
impl fmt::Display for Evaluation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mean = |sum: f64| sum / self.proof_count.max(1) as f64;
        writeln!(formatter, "proofs\t{}", self.proof_count)?;
        for cutoff in &self.cutoffs {
            let length = cutoff.length;
            let recall = mean(cutoff.recall_sum);
            let full_cover = mean(cutoff.full_cover_count as f64);
            writeln!(formatter, "recall at {length}\t{recall:.4}")?;
            writeln!(formatter, "full cover at {length}\t{full_cover:.4}")?;
        }
        writeln!(formatter, "mean rank\t{:.1}", mean(self.mean_rank_sum))?;
        writeln!(formatter, "AUC\t{:.4}", mean(self.auc_sum))?;
        let ranking_time = compute_median_milliseconds(&self.ranking_times);
        let learning_time = compute_median_milliseconds(&self.learning_times);
        writeln!(formatter, "median ms to rank\t{ranking_time:.3}")?;
        write!(formatter, "median ms to learn\t{learning_time:.3}")
    }
}

fn compute_median_milliseconds(times: &[Duration]) -> f64 {
    let mut times = times.to_vec();
    times.sort_unstable();
    let median = times.get(times.len() / 2).copied().unwrap_or_default();
    median.as_secs_f64() * 1e3
}
