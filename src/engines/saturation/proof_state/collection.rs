//! Garbage collection, and the reduction of the passive set that precedes it.
//!
//! The passive clauses that will be selected soonest stay as they are. The next ones become
//! compact: they keep only the inference that generated them. The rest are discarded.

use super::ProofState;
use crate::engines::saturation::clause::{ClauseId, ClauseStatus};
use crate::engines::saturation::literal::sum_sizes;
use crate::engines::saturation::relocation::{Liveness, Relocation};
use crate::engines::saturation::terms::TermId;
use crate::logic::Incompleteness;

/// A passive clause stays whole if the search reaches it within this many times its selections.
const WHOLE_CLAUSE_HORIZON: usize = 4;

/// The size limit is the size that this fraction of the reachable passive clauses do not exceed.
const SIZE_LIMIT_QUANTILE: f32 = 0.95;
/// A size limit that leaves no passive clause unreachable grows by itself divided by this.
const SIZE_LIMIT_GROWTH_DIVISOR: u32 = 8;

const COST_PER_CLAUSE: u64 = 30;
const COST_PER_TERM: u64 = 6;

/// The new ids after a collection, for the holders of ids outside the proof state.
pub struct Relocations {
    pub terms: Relocation<TermId>,
    pub clauses: Relocation<ClauseId>,
}

/// The numbers of leading terms and clauses that no collection moves.
#[derive(Clone, Copy, Default)]
pub(super) struct PinnedCounts {
    term_count: usize,
    clause_count: usize,
}

impl ProofState<'_> {
    /// Exempts the existing terms and clauses from collection, so that their ids stay valid.
    pub fn pin_existing(&mut self) {
        self.pinned = PinnedCounts {
            term_count: self.terms.term_count(),
            clause_count: self.clauses.ids().len(),
        };
    }

    /// Reduces the passive set to about `max_passive_count` clauses, and frees what neither the
    /// search nor a proof can need. No clause may be unprocessed.
    pub fn collect_garbage(&mut self, max_passive_count: usize) -> Relocations {
        debug_assert!(self.empty_clause.is_none());
        let clause_cost = COST_PER_CLAUSE * self.clauses.ids().len() as u64;
        let term_cost = COST_PER_TERM * self.terms.term_count() as u64;
        self.terms.charge(clause_cost + term_cost);

        self.delete_useless_clauses();
        self.reduce_passive_set(max_passive_count);
        let clauses = self.mark_clauses().into_relocation();
        let mut live_terms = Liveness::new(self.terms.term_count(), self.pinned.term_count);
        self.clauses.mark_terms(&clauses, &mut live_terms);
        self.splitter.mark_terms(&mut live_terms);
        let terms = self.terms.collect_garbage(live_terms);

        self.clauses.relocate(&clauses, &terms);
        self.splitter.relocate(&clauses, &terms);
        self.passive.relocate(&clauses, &self.clauses);
        self.duplicates.relocate(&clauses, &self.clauses);
        self.active
            .rebuild(&clauses, &mut self.terms, &self.clauses);
        Relocations { terms, clauses }
    }

    /// Deletes the waiting clauses that are orphans, or that no AVATAR model can enable.
    fn delete_useless_clauses(&mut self) {
        for id in self.clauses.ids() {
            let clause = &self.clauses[id];
            let is_waiting = matches!(clause.status, ClauseStatus::Passive | ClauseStatus::Frozen);
            if !is_waiting {
                continue;
            }
            let is_orphan = !clause.was_active && self.clauses.is_orphan(id);
            if is_orphan || self.splitter.is_refuted(self.clauses.assertions(id)) {
                self.clauses[id].status = ClauseStatus::Orphaned;
            }
        }
    }

    fn reduce_passive_set(&mut self, max_passive_count: usize) {
        self.passive.prepare_ranking(&mut self.terms, &self.clauses);
        let whole_count = WHOLE_CLAUSE_HORIZON * self.counters.selected_count as usize;
        let whole = self.passive.mark_best(&self.clauses, whole_count);
        let retained = self.passive.mark_best(&self.clauses, max_passive_count);
        let mut has_discarded = false;
        let mut retained_sizes = Vec::new();
        for id in self.clauses.ids().skip(self.pinned.clause_count) {
            crate::limits::count_step();
            if self.clauses[id].status != ClauseStatus::Passive {
                continue;
            }
            // A clause that has been active may be what made other clauses redundant.
            if !retained.is_live(id) && !self.clauses[id].was_active {
                self.clauses[id].status = ClauseStatus::Orphaned;
                self.completeness.add_reason(Incompleteness::RESOURCE_LIMIT);
                has_discarded = true;
                continue;
            }
            if self.mode.horizon > 0 && !self.clauses[id].is_compact {
                retained_sizes.push(sum_sizes(&self.terms, self.clauses.literals(id)));
            }
            if !whole.is_live(id) {
                self.clauses.make_compact(id);
            }
        }
        if self.mode.horizon > 0 {
            self.update_size_limit(has_discarded, retained_sizes);
        }
    }

    fn update_size_limit(&mut self, has_discarded: bool, mut retained_sizes: Vec<u32>) {
        if has_discarded && !retained_sizes.is_empty() {
            let index = (SIZE_LIMIT_QUANTILE * retained_sizes.len() as f32) as usize;
            self.size_limit = Some(*retained_sizes.select_nth_unstable(index).1);
        } else if let Some(size_limit) = &mut self.size_limit {
            *size_limit = size_limit.saturating_add(size_limit.div_ceil(SIZE_LIMIT_GROWTH_DIVISOR));
        }
    }

    /// Marks the clauses that take part in the search, and their ancestors.
    fn mark_clauses(&self) -> Liveness<ClauseId> {
        let clause_count = self.clauses.ids().len();
        let mut live = Liveness::new(clause_count, self.pinned.clause_count);
        self.splitter.mark_clauses(&mut live);
        for id in (0..clause_count).rev().map(ClauseId::from_index) {
            crate::limits::count_step();
            if matches!(
                self.clauses[id].status,
                ClauseStatus::Passive | ClauseStatus::Active | ClauseStatus::Frozen
            ) {
                live.mark(id);
            }
            if live.is_live(id) {
                for antecedent in self.clauses.antecedents(id) {
                    live.mark(antecedent);
                }
            }
        }
        live
    }
}
