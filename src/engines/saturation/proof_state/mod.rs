//! The clause sets of a search, and every transition of a clause between them.
//!
//! A rule builds its conclusion in the literal buffer from the parts in [`RuleInputs`], and then
//! calls a method of [`ProofState`]. Only those methods add a clause or change its status, so they
//! keep the active set, the passive set and AVATAR consistent.

mod collection;
mod conclusions;
mod splitting;

pub use collection::Relocations;

use super::active::ActiveSet;
use super::avatar::Splitter;
use super::clause::{ClauseId, ClauseStatus, Inference};
use super::clause_store::ClauseStore;
use super::completeness::Completeness;
use super::counters::Counters;
use super::index::duplicates::DuplicateIndex;
use super::literal::{Literal, remove_trivial_literals, sum_sizes};
use super::literal_selection::select_literals;
use super::matching::Matcher;
use super::mode::Mode;
use super::ordering::TermOrdering;
use super::passive::{ClauseEvaluator, PassiveSet, Pop};
use super::set_table::SetId;
use super::terms::TermStore;
use super::unification::Unifier;
use crate::logic::Incompleteness;
use collection::PinnedCounts;

const ACTIVATION_COST: u64 = 600;
const DEACTIVATION_COST: u64 = 200;
const DUPLICATE_CHECK_COST: u64 = 30;

/// The parts of the state that a rule may use. A rule destructures the ones that it needs.
pub struct RuleInputs<'s> {
    pub terms: &'s mut TermStore,
    pub ordering: &'s mut TermOrdering,
    pub unifier: &'s mut Unifier,
    pub matcher: &'s mut Matcher,
    pub clauses: &'s ClauseStore,
    pub active: &'s mut ActiveSet,
    pub completeness: &'s mut Completeness,
    /// The literals of the clause under construction.
    pub literal_buffer: &'s mut Vec<Literal>,
}

/// The properties of the input clauses that restrict the rules.
#[derive(Clone, Copy)]
pub struct InputProperties {
    pub is_typed: bool,
    pub has_only_units: bool,
}

pub struct ProofState<'a> {
    mode: &'a Mode,
    input_properties: InputProperties,

    terms: TermStore,
    ordering: TermOrdering,
    unifier: Unifier,
    matcher: Matcher,
    literal_buffer: Vec<Literal>,

    clauses: ClauseStore,
    active: ActiveSet,
    passive: PassiveSet<'a>,
    splitter: Splitter,
    duplicates: DuplicateIndex,
    pinned: PinnedCounts,
    /// The limited-resource strategy discards new clauses with more symbols than this.
    size_limit: Option<u32>,

    /// The first empty clause without assertions.
    empty_clause: Option<ClauseId>,
    completeness: Completeness,
    counters: Counters,
}

impl<'a> ProofState<'a> {
    /// Returns a state with no clauses, which is already incomplete for `incompleteness`.
    pub fn new(
        mode: &'a Mode,
        input_properties: InputProperties,
        terms: TermStore,
        passive: PassiveSet<'a>,
        incompleteness: Incompleteness,
        seed: u64,
    ) -> Self {
        Self {
            mode,
            input_properties,
            terms,
            ordering: TermOrdering::new(mode.ordering),
            unifier: Unifier::new(mode.max_abstractions > 0),
            matcher: Matcher::default(),
            literal_buffer: Vec::new(),
            clauses: ClauseStore::default(),
            active: ActiveSet::default(),
            passive,
            splitter: Splitter::new(seed),
            duplicates: DuplicateIndex::default(),
            pinned: PinnedCounts::default(),
            size_limit: None,
            empty_clause: None,
            completeness: Completeness::new(incompleteness, mode.preserves_completeness),
            counters: Counters::default(),
        }
    }

    #[inline]
    pub fn rule_inputs(&mut self) -> RuleInputs<'_> {
        RuleInputs {
            terms: &mut self.terms,
            ordering: &mut self.ordering,
            unifier: &mut self.unifier,
            matcher: &mut self.matcher,
            clauses: &self.clauses,
            active: &mut self.active,
            completeness: &mut self.completeness,
            literal_buffer: &mut self.literal_buffer,
        }
    }

    /// Returns the clause evaluator, with the terms and the clauses that it reads.
    pub fn evaluator_inputs(&mut self) -> (&mut ClauseEvaluator<'a>, &TermStore, &ClauseStore) {
        (self.passive.evaluator_mut(), &self.terms, &self.clauses)
    }

    pub fn passive_journal(&self) -> &[Pop] {
        self.passive.journal()
    }

    pub fn mode(&self) -> &'a Mode {
        self.mode
    }

    pub fn input_properties(&self) -> InputProperties {
        self.input_properties
    }

    pub fn terms(&self) -> &TermStore {
        &self.terms
    }

    pub fn terms_mut(&mut self) -> &mut TermStore {
        &mut self.terms
    }

    pub fn clauses(&self) -> &ClauseStore {
        &self.clauses
    }

    pub fn splitter(&self) -> &Splitter {
        &self.splitter
    }

    pub fn empty_clause(&self) -> Option<ClauseId> {
        self.empty_clause
    }

    pub fn size_limit(&self) -> Option<u32> {
        self.size_limit
    }

    pub fn incompleteness(&self) -> Incompleteness {
        self.completeness.reasons()
    }

    pub fn add_incompleteness(&mut self, reason: Incompleteness) {
        self.completeness.add_reason(reason);
    }

    pub fn counters(&self) -> &Counters {
        &self.counters
    }

    pub fn counters_mut(&mut self) -> &mut Counters {
        &mut self.counters
    }

    /// Returns the cost of the search so far, in units of about two nanoseconds.
    pub fn cost(&self) -> u64 {
        self.terms.cost()
            + self.ordering.cost()
            + self.unifier.cost()
            + self.matcher.cost()
            + self.clauses.sets().cost()
            + self.splitter.cost()
    }

    /// Returns the size of the clause store, the passive queues and the indexes.
    pub fn clause_memory_bytes(&self) -> usize {
        self.clauses.memory_bytes()
            + self.passive.memory_bytes()
            + self.active.memory_bytes()
            + self.duplicates.memory_bytes()
    }

    /// Deletes the clause `id`, which is redundant while the assertions in `conditions` are
    /// selected. It is frozen instead if it does not have all of those assertions itself.
    pub fn delete_redundant(&mut self, id: ClauseId, conditions: SetId) {
        self.deactivate(id);
        let own_assertions = self.clauses.assertions(id);
        let mut status = ClauseStatus::Removed;
        for &assertion in self.clauses.sets().members(conditions) {
            if !own_assertions.contains(&assertion) {
                status = ClauseStatus::Frozen;
                self.splitter.watch(assertion, id);
            }
        }
        self.clauses[id].status = status;
    }

    /// If the clause `id` is empty, records it as the refutation or as an AVATAR conflict clause.
    /// Returns true if it is empty.
    pub fn try_record_empty_clause(&mut self, id: ClauseId) -> bool {
        if !self.clauses.literals(id).is_empty() {
            return false;
        }
        self.clauses[id].status = ClauseStatus::Removed;
        if self.clauses[id].assertions != SetId::EMPTY {
            self.splitter.add_sat_clause(&self.clauses, id, &[]);
        } else if self.empty_clause.is_none() {
            self.empty_clause = Some(id);
        }
        true
    }

    pub fn enqueue(&mut self, id: ClauseId) {
        self.clauses[id].status = ClauseStatus::Passive;
        self.passive
            .push(&mut self.terms, &mut self.ordering, &self.clauses, id);
    }

    /// Enqueues the clause `id` ahead of all queues.
    pub fn enqueue_expedited(&mut self, id: ClauseId) {
        self.enqueue(id);
        self.passive.expedite(id);
    }

    /// Enqueues the clause `id` unless it exceeds the size limit or duplicates an earlier one.
    /// Returns true if it did.
    pub fn try_enqueue_unique(&mut self, id: ClauseId) -> bool {
        if let Some(size_limit) = self.size_limit
            && !self.clauses[id].was_active
            && sum_sizes(&self.terms, self.clauses.literals(id)) > size_limit
        {
            self.counters.oversized_count += 1;
            return false;
        }
        self.terms.charge(DUPLICATE_CHECK_COST);
        if let Some(original) = self.duplicates.find_or_insert(&self.clauses, id) {
            // The original now also stands for `id`, whose parents may outlive its own.
            self.clauses[original].generating_parents = [ClauseId::NONE; 2];
            self.counters.other_redundant_count += 1;
            return false;
        }
        self.counters.enqueued_count += 1;
        self.enqueue(id);
        true
    }

    /// Enqueues a copy of the clause `id`.
    pub fn requeue(&mut self, id: ClauseId) {
        debug_assert!(!self.clauses.is_active(id));
        let copy = self.replace_by_copy(id);
        self.enqueue(copy);
    }

    /// Removes the next given clause from the passive set, skipping orphans and clauses that the
    /// AVATAR model disables. `repeat_inference` must build the conclusion of a compact clause.
    pub fn pop_given_clause(
        &mut self,
        repeat_inference: impl Fn(&mut RuleInputs, ClauseId) -> bool,
    ) -> Option<ClauseId> {
        loop {
            crate::limits::count_step();
            let mut id = self.passive.pop(&mut self.terms, &self.clauses)?;
            if self.clauses[id].is_pending {
                id = self.replace_by_copy(id);
            }
            if self.clauses.is_orphan(id) {
                self.clauses[id].status = ClauseStatus::Orphaned;
                continue;
            }
            if self.clauses[id].is_compact {
                let is_restored = repeat_inference(&mut self.rule_inputs(), id)
                    && remove_trivial_literals(&mut self.literal_buffer).is_ok();
                assert!(
                    is_restored,
                    "the inference of {id:?} failed when it was repeated"
                );
                self.clauses.restore_literals(id, &self.literal_buffer);
            }
            if !self.try_freeze_unselected(id) {
                self.clauses[id].status = ClauseStatus::Removed;
                self.passive.record_pick();
                self.counters.selected_count += 1;
                return Some(id);
            }
        }
    }

    /// Takes the passive clause `id` out for simplification, unless it is an orphan or is disabled.
    /// Returns true if it did.
    pub fn try_withdraw_passive(&mut self, id: ClauseId) -> bool {
        let assertions = self.clauses.assertions(id);
        if self.clauses.is_orphan(id) || self.splitter.find_unselected(assertions).is_some() {
            return false;
        }
        self.clauses[id].status = ClauseStatus::Removed;
        true
    }

    /// Makes the withdrawn clause `id` a simplifier that the passive queues can still yield.
    pub fn activate_as_pending(&mut self, id: ClauseId) {
        self.activate_as_simplifier(id);
        self.clauses[id].is_pending = true;
    }

    /// Gives the passive queues the subterms of the goal clauses among `inputs`.
    pub fn register_goal(&mut self, inputs: &[ClauseId]) {
        self.passive
            .register_goal(&self.terms, &self.clauses, inputs);
    }

    /// Applies literal selection to the clause `id`, and adds it to the active set.
    pub fn activate(&mut self, id: ClauseId) {
        self.select_literals(id);
        self.insert_active(id);
    }

    /// Adds the clause `id` to the active set with no eligible literal, so that it only simplifies.
    pub fn activate_as_simplifier(&mut self, id: ClauseId) {
        self.select_literals(id);
        for literal in self.clauses.literals_mut(id) {
            literal.is_eligible = false;
        }
        self.insert_active(id);
    }

    fn select_literals(&mut self, id: ClauseId) {
        debug_assert!(!self.clauses.is_active(id));
        select_literals(
            self.mode,
            &mut self.terms,
            &mut self.ordering,
            &mut self.clauses,
            self.active.superposition_mut(),
            &mut self.completeness,
            id,
        );
    }

    fn insert_active(&mut self, id: ClauseId) {
        self.clauses[id].status = ClauseStatus::Active;
        self.clauses[id].was_active = true;
        self.splitter.add_dependent(self.clauses.assertions(id), id);
        self.active.insert(&mut self.terms, &self.clauses, id);
        self.terms.charge(ACTIVATION_COST);
    }

    /// Removes the clause `id` from the active set, if it is there.
    pub fn deactivate(&mut self, id: ClauseId) {
        if self.clauses.is_active(id) {
            self.active.remove(&self.terms, &self.clauses, id);
            self.clauses[id].status = ClauseStatus::Unprocessed;
            self.terms.charge(DEACTIVATION_COST);
        }
    }

    /// Marks the clause `id` as active without indexing it, so that its children are not orphans.
    pub fn activate_unindexed(&mut self, id: ClauseId) {
        debug_assert_eq!(self.clauses[id].status, ClauseStatus::Unprocessed);
        self.clauses[id].status = ClauseStatus::Active;
    }

    /// Deletes a clause that [`Self::activate_unindexed`] has marked.
    pub fn delete_unindexed(&mut self, id: ClauseId) {
        debug_assert!(self.clauses.is_active(id));
        self.clauses[id].status = ClauseStatus::Removed;
    }

    /// Removes the clause `id`, and returns a copy. The new id keeps stale index entries from
    /// becoming valid again.
    fn replace_by_copy(&mut self, id: ClauseId) -> ClauseId {
        self.deactivate(id);
        self.clauses[id].status = ClauseStatus::Removed;
        self.copy_clause(id)
    }

    fn copy_clause(&mut self, id: ClauseId) -> ClauseId {
        let copy =
            self.clauses[id].derive_child(id, Inference::Copy, self.clauses.variable_bound(id));
        self.clauses
            .literals(id)
            .clone_into(&mut self.literal_buffer);
        self.clauses.insert(copy, &self.literal_buffer)
    }
}
