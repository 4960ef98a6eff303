//! A resumable search in one mode: a given-clause loop within a memory limit.
//!
//! Garbage is collected whenever the memory has doubled. The search asks for a restart only if a
//! collection frees too little, or at the mode's own limit.

use super::clausifier::ImportedUnit;
use super::context::{SaturationContext, with_term_stack};
use super::given_clause::{GivenClauseLoop, LoopStatus};
use super::mode::Mode;
use super::proof::{SaturationProof, derive_lemmas, derive_units};
use super::proof_state::ProofState;
use crate::engines::{ExportedUnits, Progress, Proof, Search, SearchMode, SearchStatistics};
use crate::kernel::Derivation;
use crate::limits::COST_PER_TICK;
use crate::logic::{Term, TermBank};

/// The memory of one term, including its share of the hash-consing table.
const BYTES_PER_TERM: usize = 50;
const BYTES_PER_MEBIBYTE: usize = 1 << 20;
/// No garbage is collected below this size, unless the memory limit is lower.
const MIN_COLLECTION_BYTES: usize = 256 * BYTES_PER_MEBIBYTE;
/// The same size under the limited-resource strategy, which only a collection applies.
const MIN_LIMITED_COLLECTION_BYTES: usize = 8 * BYTES_PER_MEBIBYTE;
/// A size limit is revised once the selections have grown by themselves divided by this.
const REVISION_GROWTH_DIVISOR: u64 = 2;
/// The memory limit that is needed for each passive clause. A compact one takes about a quarter.
const LIMIT_BYTES_PER_PASSIVE_CLAUSE: usize = 400;
/// A collection must leave the memory limit divided by this free.
const MIN_FREE_MEMORY_DIVISOR: usize = 4;
/// If it does not, the next one keeps its number of passive clauses divided by this.
const PASSIVE_REDUCTION_DIVISOR: usize = 4;
/// The search needs a restart after this many collections that free too little.
const MAX_CONSECUTIVE_COLLECTIONS: usize = 2;

pub struct SaturationSearch<'a> {
    context: SaturationContext<'a>,
    mode: &'a Mode,
    seed: u64,
    /// The loop, which is created on first use.
    given_clause_loop: Option<Box<GivenClauseLoop<'a>>>,
    memory_limit_bytes: usize,
    /// The memory of the loop at its start, and after its last collection.
    initial_bytes: usize,
    live_bytes: usize,
    /// The number of selections at the last collection.
    collected_selection_count: u64,
    is_shuffled: bool,
    needs_restart: bool,
    statistics: SearchStatistics,
}

impl<'a> SaturationSearch<'a> {
    pub fn new(context: SaturationContext<'a>, mode: &'a Mode, seed: u64) -> Self {
        Self {
            context,
            mode,
            seed,
            given_clause_loop: None,
            memory_limit_bytes: usize::MAX,
            initial_bytes: 0,
            live_bytes: 0,
            collected_selection_count: 0,
            is_shuffled: mode.shuffle,
            needs_restart: false,
            statistics: SearchStatistics::default(),
        }
    }

    /// Shuffles the input, whatever the mode says.
    pub fn enable_shuffling(&mut self) {
        self.is_shuffled = true;
    }

    #[cfg(test)]
    pub fn current_memory_bytes(&self) -> usize {
        let given_clause_loop = self.given_clause_loop.as_ref();
        given_clause_loop.map_or(0, |current| self.estimate_memory_bytes(current.state()))
    }

    fn run_until(&mut self, tick_limit: u64) -> Progress<SaturationProof<'a>> {
        let mut current = self.take_or_start_loop();
        while self.statistics.ticks < tick_limit || current.state().empty_clause().is_some() {
            let status = current.run_iteration();
            self.update_statistics(current.state());
            match status {
                LoopStatus::Refuted => {
                    return Progress::Proved(SaturationProof::new(current.into_finished()));
                }
                LoopStatus::Saturated(incompleteness) => {
                    return Progress::Exhausted(incompleteness);
                }
                LoopStatus::Running => {}
            }
            if !self.try_enforce_memory_limit(&mut current) {
                self.needs_restart = true;
                break;
            }
        }
        self.given_clause_loop = Some(current);
        Progress::Paused
    }

    /// An imported unit makes a search incomplete, and the higher-order rules expect no further input.
    fn can_exchange_units(&self) -> bool {
        !self.mode.preserves_completeness && !self.context.is_higher_order()
    }

    fn take_or_start_loop(&mut self) -> Box<GivenClauseLoop<'a>> {
        if let Some(current) = self.given_clause_loop.take() {
            return current;
        }
        let given_clause_loop =
            GivenClauseLoop::new(self.context, self.mode, self.seed, self.is_shuffled);
        self.initial_bytes = self.estimate_memory_bytes(given_clause_loop.state());
        self.live_bytes = self.initial_bytes;
        Box::new(given_clause_loop)
    }

    fn update_statistics(&mut self, state: &ProofState) {
        self.statistics.ticks = self.statistics.ticks.max(state.cost() / COST_PER_TICK);
        self.statistics.given_clause_count = state.counters().selected_count;
        self.statistics.inference_count = state.counters().generated_count;
    }

    /// Collects garbage if that is due. Returns false if the search must restart instead.
    fn try_enforce_memory_limit(&mut self, current: &mut GivenClauseLoop) -> bool {
        if current.state().empty_clause().is_some() {
            return true;
        }
        let bytes = self.estimate_memory_bytes(current.state());
        if bytes / BYTES_PER_MEBIBYTE >= self.mode.restart_mebibytes as usize {
            return false;
        }
        // A restart cannot free the input.
        let limit_bytes = self.memory_limit_bytes.max(2 * self.initial_bytes);
        if bytes < limit_bytes && !self.is_collection_due(current.state(), bytes) {
            return true;
        }
        let selected_count = current.state().counters().selected_count;
        self.collected_selection_count = selected_count;
        let mut max_passive_count = limit_bytes / LIMIT_BYTES_PER_PASSIVE_CLAUSE;
        if self.mode.horizon > 0 {
            let reachable_count = selected_count * u64::from(self.mode.horizon);
            max_passive_count = max_passive_count.min(reachable_count as usize);
        }
        for _ in 0..MAX_CONSECUTIVE_COLLECTIONS {
            current.collect_garbage(max_passive_count);
            self.live_bytes = self.estimate_memory_bytes(current.state());
            if self.live_bytes <= limit_bytes - limit_bytes / MIN_FREE_MEMORY_DIVISOR {
                return true;
            }
            max_passive_count /= PASSIVE_REDUCTION_DIVISOR;
        }
        false
    }

    /// Returns true if `state`, which takes `bytes`, has grown enough to pay for a collection.
    fn is_collection_due(&self, state: &ProofState, bytes: usize) -> bool {
        let min_bytes = if self.mode.horizon > 0 {
            MIN_LIMITED_COLLECTION_BYTES
        } else {
            MIN_COLLECTION_BYTES
        };
        let last_count = self.collected_selection_count;
        let is_size_limit_stale = state.size_limit().is_some()
            && state.counters().selected_count > last_count + last_count / REVISION_GROWTH_DIVISOR;
        is_size_limit_stale || bytes >= min_bytes.max(2 * self.live_bytes)
    }

    /// Returns the memory of the terms and the clauses that `state` has added to the slice.
    fn estimate_memory_bytes(&self, state: &ProofState) -> usize {
        let terms = state.terms();
        let new_bank_term_count = terms.bank().term_count() - self.context.bank().term_count();
        BYTES_PER_TERM * (terms.term_count() + new_bank_term_count) + state.clause_memory_bytes()
    }
}

impl<'a> Search<'a> for SaturationSearch<'a> {
    fn mode(&self) -> &'a dyn SearchMode {
        self.mode
    }

    fn run(&mut self, tick_budget: u64) -> Progress<Box<dyn Proof + '_>> {
        let tick_limit = self.statistics.ticks.saturating_add(tick_budget);
        let progress = with_term_stack(self.context.max_clause_size(), || {
            self.run_until(tick_limit)
        });
        progress.map(|proof| -> Box<dyn Proof> { Box::new(proof) })
    }

    fn set_memory_limit(&mut self, bytes: usize) {
        self.memory_limit_bytes = bytes;
    }

    fn statistics(&self) -> SearchStatistics {
        self.statistics
    }

    fn needs_restart(&self) -> bool {
        self.needs_restart
    }

    fn export_units(
        &mut self,
        is_new: &dyn Fn(&TermBank, Term) -> bool,
    ) -> Option<ExportedUnits<'_>> {
        if !self.can_exchange_units() {
            return None;
        }
        let (state, clausifier) = self.given_clause_loop.as_mut()?.state_and_clausifier_mut();
        let (derivation, step_indices) = with_term_stack(self.context.max_clause_size(), || {
            derive_units(state, clausifier, is_new)
        })?;
        Some(ExportedUnits {
            derivation,
            step_indices,
            bank: state.terms().bank(),
        })
    }

    fn import_unit(
        &mut self,
        build_formula: &dyn Fn(&mut TermBank) -> Option<Term>,
        input_index: usize,
    ) {
        if !self.can_exchange_units() {
            return;
        }
        with_term_stack(self.context.max_clause_size(), || {
            let mut current = self.take_or_start_loop();
            if let Some(formula) = build_formula(current.state_mut().terms_mut().bank_mut()) {
                current.import_unit(ImportedUnit {
                    formula,
                    input_index,
                });
            }
            self.given_clause_loop = Some(current);
        });
    }

    fn derive_lemmas(&mut self) -> Option<(Derivation, &mut TermBank)> {
        let (state, clausifier) = self.given_clause_loop.as_mut()?.state_and_clausifier_mut();
        let max_clause_size = self.context.max_clause_size();
        let derivation = with_term_stack(max_clause_size, || derive_lemmas(state, clausifier))?;
        Some((derivation, state.terms_mut().bank_mut()))
    }
}
