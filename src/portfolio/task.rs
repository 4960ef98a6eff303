//! A task: one mode on one slice, from its start to a checked proof.
//!
//! If the mode retrieves axioms, the task is a sequence of searches. Each gets twice the ticks of
//! the previous one, whose slice it extends by the axioms that match that search's literals.

use super::checked_proof::{CheckedProof, ProofFormat, check_derivation, check_lemmas};
use super::slice_context::SliceContext;
use super::strategy::format_run_name;
use super::unit_exchange::UnitExchange;
use crate::engines::{Progress, Search, SearchInput, SearchMode, SearchStatistics};
use crate::guidance::TrainingData;
use crate::lemmas::{DerivationRecord, PoolMember};
use crate::logic::Incompleteness;

/// The estimated cost of one retrieval.
const RETRIEVAL_TICKS: u64 = 60_000;
/// The seeds of the runs of one attempt differ only below this bit.
const RESTART_SEED_INCREMENT: u64 = 1 << 40;
/// The share of a task that is predicted to fail is divided by this.
const PREDICTED_FAILURE_PENALTY: f32 = 5.0;

/// Selects the outputs to produce from a checked proof.
#[derive(Clone, Copy)]
pub struct ProofOptions {
    pub format: ProofFormat,
    pub extract_training_data: bool,
}

pub struct Task<'a> {
    /// The mode that the strategy asks for.
    pub mode: &'a dyn SearchMode,
    /// The slice of the current search.
    pub slice_context: &'a SliceContext<'a>,
    first_slice_context: &'a SliceContext<'a>,
    /// The index of the task's run in the attempt's time allocation.
    pub run_index: usize,
    pub seed: u64,
    /// Whether the task ends at once if it expects lemmas and none applies.
    pub is_optional: bool,
    /// Whether the task belongs to a stacked stage, so that its search ends with each epoch.
    pub is_stacked: bool,
    /// The memory that the search should stay within.
    pub memory_limit_bytes: usize,
    is_predicted_to_fail: bool,
    /// The search is started by the first quantum, since many tasks never get one.
    search: Option<Box<dyn Search<'a> + 'a>>,
    retrieval_count: u32,
    /// The work of the earlier searches and of the retrievals.
    earlier_statistics: SearchStatistics,
    /// Whether a search has been discarded, so that the next ones shuffle their input.
    is_shuffled: bool,
    unit_exchange: UnitExchange,
    epoch: u32,
    /// The ticks of the task at the start of `epoch`.
    epoch_start_ticks: u64,
}

impl<'a> Task<'a> {
    pub fn new(
        mode: &'a dyn SearchMode,
        slice_context: &'a SliceContext<'a>,
        run_index: usize,
        seed: u64,
    ) -> Self {
        Self {
            mode,
            slice_context,
            first_slice_context: slice_context,
            run_index,
            seed,
            is_optional: false,
            is_stacked: false,
            memory_limit_bytes: usize::MAX,
            is_predicted_to_fail: false,
            search: None,
            retrieval_count: 0,
            earlier_statistics: SearchStatistics::default(),
            is_shuffled: false,
            unit_exchange: UnitExchange::default(),
            epoch: 0,
            epoch_start_ticks: 0,
        }
    }

    /// Returns the mode that runs, which is not `self.mode` after a fallback to another engine.
    pub fn running_mode(&self) -> &'a dyn SearchMode {
        self.search
            .as_ref()
            .map_or(self.mode, |search| search.mode())
    }

    /// Returns the name of the running mode, with the size of its first slice unless that has all axioms.
    pub fn format_name(&self) -> String {
        let mode_name = self.running_mode().common_options().name;
        if self.first_slice_context.has_all_axioms() {
            return mode_name.to_owned();
        }
        let axiom_count = self.first_slice_context.selection.axiom_count();
        format_run_name(mode_name, Some(axiom_count as u32))
    }

    pub fn has_started(&self) -> bool {
        self.search.is_some() || self.earlier_statistics.ticks > 0
    }

    /// Returns the work done so far. Its ticks include the estimated cost of starting, even if the
    /// task has not started.
    pub fn statistics(&self) -> SearchStatistics {
        self.earlier_statistics + self.get_search_statistics()
    }

    fn get_search_statistics(&self) -> SearchStatistics {
        let startup_ticks =
            self.slice_context.estimate_preprocessing_ticks() + self.mode.engine().startup_ticks;
        let Some(search) = &self.search else {
            return SearchStatistics {
                ticks: startup_ticks,
                ..SearchStatistics::default()
            };
        };
        let mut statistics = search.statistics();
        if search.mode().engine().counts_preprocessing {
            statistics.ticks = statistics.ticks.max(startup_ticks);
        } else {
            statistics.ticks += startup_ticks;
        }
        statistics
    }

    /// Starts `epoch`, unless it is the current one.
    pub fn enter_epoch(&mut self, epoch: u32) {
        if epoch == self.epoch {
            return;
        }
        if self.is_stacked && self.search.is_some() {
            self.discard_search();
        }
        self.epoch = epoch;
        self.epoch_start_ticks = self.statistics().ticks;
    }

    /// Returns the ticks of the task in the current epoch, and at least one.
    pub fn count_epoch_ticks(&self) -> u64 {
        let ticks = self.statistics().ticks;
        ticks.saturating_sub(self.epoch_start_ticks).max(1)
    }

    /// Returns the ticks of the task in the current epoch, divided by its `share` of the time.
    pub fn compute_virtual_time(&self, share: f32) -> f32 {
        let virtual_time = self.count_epoch_ticks() as f32 / share;
        if self.is_predicted_to_fail {
            virtual_time * PREDICTED_FAILURE_PENALTY
        } else {
            virtual_time
        }
    }

    /// Searches for about `tick_budget` more ticks, and checks any proof that is found.
    pub fn run(&mut self, tick_budget: u64, options: ProofOptions) -> Progress<CheckedProof> {
        let slice_context = self.slice_context;
        if slice_context.lemma_count > 0
            && self.is_optional
            && slice_context
                .problem_context
                .get_lemma_offer()
                .lemmas
                .is_empty()
        {
            return Progress::Exhausted(Incompleteness::OMITTED_AXIOMS);
        }
        if self
            .search
            .as_ref()
            .is_some_and(|search| search.needs_restart())
        {
            self.discard_search();
        }
        let Some(tick_limit) = self.find_search_tick_limit() else {
            return self.run_search(tick_budget, options);
        };
        let remaining_ticks = tick_limit.saturating_sub(self.get_search_statistics().ticks);
        match self.run_search(tick_budget.min(remaining_ticks.max(1)), options) {
            Progress::Proved(proof) => return Progress::Proved(proof),
            Progress::Paused if self.get_search_statistics().ticks < tick_limit => {}
            Progress::Paused | Progress::Exhausted(_) => self.restart_on_extended_slice(),
        }
        Progress::Paused
    }

    /// Returns the checked derivation of the best lemmas of the search, which must not run again.
    pub fn extract_lemmas(&mut self) -> Option<DerivationRecord> {
        // A stored lemma may not depend on a shared unit, which does not outlive the attempt.
        if self.unit_exchange.has_imported() {
            return None;
        }
        let (derivation, bank) = self.search.as_mut()?.derive_lemmas()?;
        let context = self.slice_context.problem_context;
        Some(check_lemmas(
            context,
            self.slice_context.slice(),
            bank,
            &derivation,
        ))
    }

    /// Returns the ticks that [`Self::discard_search`] would lose.
    pub fn count_discardable_ticks(&self) -> u64 {
        self.search
            .as_ref()
            .map_or(0, |search| search.statistics().ticks)
    }

    /// Frees the search. The next quantum starts another, with a new seed, a shuffled input, and the
    /// best units of this one.
    pub fn discard_search(&mut self) {
        let member = self.to_pool_member();
        self.is_shuffled = true;
        self.earlier_statistics = self.statistics();
        self.seed = self.seed.wrapping_add(RESTART_SEED_INCREMENT);
        let mut exchange = std::mem::take(&mut self.unit_exchange);
        if let Some(mut search) = self.search.take()
            && self.slice_context.can_exchange_units()
        {
            exchange.export_units(&mut *search, self.slice_context, member);
        }
    }

    fn to_pool_member(&self) -> PoolMember {
        PoolMember {
            private_run_index: (!self.mode.exchanges_units()).then_some(self.run_index),
            seed: self.seed,
        }
    }

    /// Returns the ticks after which the current search retrieves axioms, if it ever does.
    fn find_search_tick_limit(&self) -> Option<u64> {
        let first_tick_limit = self.mode.common_options().retrieval_ticks;
        if first_tick_limit == 0 || !self.slice_context.is_extensible() {
            return None;
        }
        Some(first_tick_limit.saturating_mul(2_u64.saturating_pow(self.retrieval_count)))
    }

    fn restart_on_extended_slice(&mut self) {
        let derived = self
            .search
            .as_mut()
            .and_then(|search| search.extract_derived_literals());
        let extension = self
            .slice_context
            .extend(self.mode.common_options(), derived);
        self.earlier_statistics = self.statistics();
        self.earlier_statistics.ticks += RETRIEVAL_TICKS;
        self.retrieval_count += 1;
        self.slice_context = extension;
        self.unit_exchange = UnitExchange::default();
        self.search = None;
    }

    fn run_search(&mut self, tick_budget: u64, options: ProofOptions) -> Progress<CheckedProof> {
        let slice_context = self.slice_context;
        let member = self.to_pool_member();
        let search = self.search.get_or_insert_with(|| {
            let input = SearchInput {
                is_shuffled: self.is_shuffled,
                ..slice_context.to_search_input()
            };
            self.is_predicted_to_fail = self.mode.is_predicted_to_fail(input);
            self.mode.start_search(input, self.seed)
        });
        search.set_memory_limit(self.memory_limit_bytes);
        if slice_context.can_exchange_units() {
            let exchange = &mut self.unit_exchange;
            exchange.import_units(&mut **search, slice_context, member);
            if self.mode.exchanges_units() && exchange.is_export_due(&**search) {
                exchange.export_units(&mut **search, slice_context, member);
            }
        }
        let mut proof = match search.run(tick_budget) {
            Progress::Proved(proof) => proof,
            Progress::Exhausted(incompleteness) => {
                return Progress::Exhausted(incompleteness | slice_context.find_incompleteness());
            }
            Progress::Paused => return Progress::Paused,
        };
        let slice = slice_context.slice();
        let (derivation, bank) = proof.build_derivation();
        let context = slice_context.problem_context;
        let Some(mut checked_proof) = check_derivation(context, slice, bank, derivation, options)
        else {
            return Progress::Exhausted(Incompleteness::OMITTED_AXIOMS);
        };
        if options.extract_training_data {
            let used_axioms = checked_proof.axiom_indices.iter();
            let slice_indices: Vec<usize> = used_axioms
                .filter_map(|&index| slice.find_input(index))
                .collect();
            checked_proof.training_data = TrainingData {
                derivation: checked_proof.training_data.derivation,
                ..proof.extract_training_data(&slice_indices)
            };
        }
        Progress::Proved(checked_proof)
    }
}
