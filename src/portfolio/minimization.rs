//! Looks for a proof that uses fewer axioms, by searching again without each axiom in turn.

use super::checked_proof::{CheckedProof, ProofFormat};
use super::scheduler::{RunShares, Scheduler, SearchResult};
use super::slice::AxiomSelection;
use super::slice_context::SliceContext;
use super::task::{ProofOptions, Task};
use crate::limits::{self, Limits};
use std::time::Instant;

/// The tick limit of the first search, which gets exactly the axioms of the proof.
const FIRST_SEARCH_TICKS: u64 = 400_000;
/// No search starts after all searches together have used this many ticks.
const MAX_TOTAL_TICKS: u64 = 1_500_000;
/// A search without an axiom may use twice the ticks of the first search, and this many more.
const SLACK_TICKS: u64 = 20_000;

struct Minimizer<'a, 'task> {
    proof: &'a mut CheckedProof,
    winning_task: &'a Task<'task>,
    format: ProofFormat,
    total_ticks: u64,
    internal_error: Option<String>,
}

/// Minimizes the `proof` that `winning_task` found, in at most half of the remaining time. The
/// proof keeps its training data. Returns the message of the first panic in any search.
pub fn minimize_proof(
    proof: &mut CheckedProof,
    winning_task: &Task,
    format: ProofFormat,
) -> Option<String> {
    let now = Instant::now();
    let mut limits = Limits::current();
    if let Some(deadline) = &mut limits.deadline {
        *deadline = now + deadline.saturating_duration_since(now) / 2;
    }
    let mut minimizer = Minimizer {
        proof,
        winning_task,
        format,
        total_ticks: 0,
        internal_error: None,
    };
    // If a limit stops the minimizer, the best proof so far stands.
    _ = limits.enforce(|| minimizer.remove_axioms());
    minimizer.internal_error
}

impl Minimizer<'_, '_> {
    fn remove_axioms(&mut self) {
        if !self.try_search(self.proof.axiom_indices.clone(), FIRST_SEARCH_TICKS) {
            return;
        }
        let tick_limit = 2 * self.total_ticks + SLACK_TICKS;
        let slice = self.winning_task.slice_context.slice();
        let mut removal_candidates = self.proof.axiom_indices.clone();
        removal_candidates.sort_by_key(|&axiom| {
            slice
                .find_input(axiom)
                .map(|index| slice.problem.inputs[index].rank)
        });
        // The worst-ranked axiom is the likeliest to be unnecessary.
        for &candidate in removal_candidates.iter().rev() {
            if self.total_ticks >= MAX_TOTAL_TICKS {
                break;
            }
            limits::poll();
            if self.proof.axiom_indices.contains(&candidate) {
                let mut axiom_indices = self.proof.axiom_indices.clone();
                axiom_indices.retain(|&axiom| axiom != candidate);
                self.try_search(axiom_indices, tick_limit);
            }
        }
    }

    /// Searches for a proof from `axiom_indices`. If there is one, adopts it and returns true.
    fn try_search(&mut self, axiom_indices: Vec<usize>, tick_limit: u64) -> bool {
        let original_mode = self.winning_task.mode;
        let mode = original_mode.minimization_mode().unwrap_or(original_mode);
        let original_slice = self.winning_task.slice_context;
        let slice_context = SliceContext::new(
            original_slice.problem_context,
            AxiomSelection::Listed(axiom_indices),
            original_slice.tags,
        );
        let scheduler = Scheduler {
            compute_shares: &|_| RunShares {
                shares: vec![1.0],
                valid_until_ticks: u64::MAX,
                epoch: 0,
            },
            thread_count: 1,
            memory_fraction: 1.0,
            tick_limit: Some(tick_limit),
            proof_options: ProofOptions {
                format: self.format,
                extract_training_data: false,
            },
            skip_deallocation: false,
            live_statistics: None,
            extracts_lemmas: false,
        };
        let task = Task::new(mode, &slice_context, 0, self.winning_task.seed);
        let (result, statistics) = scheduler.run(vec![task]);
        self.total_ticks += statistics.totals.ticks;
        if self.internal_error.is_none() {
            self.internal_error = statistics.internal_error;
        }
        let SearchResult::Proved(mut proof, _) = result else {
            return false;
        };
        proof.training_data = std::mem::take(&mut self.proof.training_data);
        *self.proof = *proof;
        true
    }
}
