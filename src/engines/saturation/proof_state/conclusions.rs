//! The storing of a new clause from the literal buffer.

use super::ProofState;
use crate::engines::saturation::clause::{
    Clause, ClauseId, ClauseStatus, Inference, RewriteStep, Span,
};
use crate::engines::saturation::literal::{remove_trivial_literals, sum_sizes};
use crate::engines::saturation::set_table::SetId;
use crate::engines::saturation::terms::{TermId, substitute};
use crate::logic::Incompleteness;

/// The maximum number of literals in a clause. A side position must fit in 16 bits, and some
/// operations take time quadratic in the length.
const MAX_CLAUSE_LENGTH: usize = 2000;

const CLAUSE_COST: u64 = 20;
const CLAUSE_COST_PER_LITERAL: u64 = 5;

impl ProofState<'_> {
    /// Returns the set of premises that holds only the input formula `input_index`.
    pub fn intern_premise(&mut self, input_index: usize) -> SetId {
        self.clauses.sets_mut().intern_singleton(input_index as u32)
    }

    /// Fills the literal buffer with the instance of the clause `id` under `bindings`, and returns
    /// the inference that derives it.
    pub fn build_instance(&mut self, id: ClauseId, bindings: &[TermId]) -> Inference {
        self.literal_buffer.clear();
        for literal in self.clauses.literals(id) {
            let instance = literal.map(|term| substitute(&mut self.terms, term, bindings));
            self.literal_buffer.push(instance);
        }
        self.clauses.record_instantiation(bindings)
    }

    /// Stores the literal buffer as `clause`, unless it is a tautology or is too large.
    pub fn add_clause(&mut self, clause: Clause) -> Option<ClauseId> {
        self.add_clause_within(clause, u16::MAX)
    }

    /// Does the same as [`Self::add_clause`], but also discards a clause larger than `max_size`.
    pub fn add_clause_within(&mut self, clause: Clause, max_size: u16) -> Option<ClauseId> {
        let length = self.literal_buffer.len();
        self.terms
            .charge(CLAUSE_COST + CLAUSE_COST_PER_LITERAL * length as u64);
        let max_size = max_size.min(self.terms.max_clause_size());
        if sum_sizes(&self.terms, &self.literal_buffer) > u32::from(max_size)
            || length > MAX_CLAUSE_LENGTH
            || clause.variable_bound == u16::MAX
        {
            self.completeness.add_reason(Incompleteness::RESOURCE_LIMIT);
            self.counters.oversized_count += 1;
            return None;
        }
        if remove_trivial_literals(&mut self.literal_buffer).is_err() {
            self.counters.tautology_count += 1;
            return None;
        }
        Some(self.clauses.insert(clause, &self.literal_buffer))
    }

    /// Stores the literal buffer as the conclusion of a generating `inference` from `parents`.
    pub fn add_conclusion(
        &mut self,
        inference: Inference,
        parents: [ClauseId; 2],
        variable_bound: usize,
    ) -> Option<ClauseId> {
        self.counters.generated_count += 1;
        self.counters.generated_literal_count += self.literal_buffer.len() as u64;
        let clause = self
            .clauses
            .derive_conclusion(inference, parents, variable_bound);
        self.add_clause_within(clause, self.mode.max_clause_size)
    }

    /// Stores the literal buffer as a conclusion from `parent` and the rewrite `steps`.
    pub fn add_rewriting(
        &mut self,
        build_inference: fn(Span) -> Inference,
        steps: &[RewriteStep],
        parent: ClauseId,
        variable_bound: usize,
    ) -> Option<ClauseId> {
        let inference = build_inference(self.clauses.record_rewrite_steps(steps));
        let id = self.add_conclusion(inference, [parent, ClauseId::NONE], variable_bound)?;
        let own_assertions = self.clauses[id].assertions;
        let conditions = self.clauses.collect_assertions(steps);
        self.clauses[id].assertions = self.clauses.sets_mut().union(own_assertions, conditions);
        Some(id)
    }

    /// Records that the clause `id` was derived by primitive substitution.
    pub fn record_primitive_substitution(&mut self, id: ClauseId) {
        self.clauses[id].primitive_substitution_count += 1;
    }

    /// Removes the unprocessed clause `first` and all later ones from the store.
    pub fn discard_from(&mut self, first: ClauseId) {
        self.clauses.truncate(first);
    }

    /// Replaces the clause `id` by the literal buffer, for as long as the assertions in
    /// `conditions` are selected. `side_parent` may be [`ClauseId::NONE`].
    pub fn replace_clause(
        &mut self,
        id: ClauseId,
        inference: Inference,
        side_parent: ClauseId,
        conditions: SetId,
    ) -> Option<ClauseId> {
        let original = self.clauses[id];
        let mut replacement = original.derive_child(id, inference, original.variable_bound.into());
        replacement.parents[1] = side_parent;
        replacement.assertions = self
            .clauses
            .sets_mut()
            .union(original.assertions, conditions);
        // Only a clause that was never enqueued stays redundant once its parents are.
        if original.status == ClauseStatus::Unprocessed && !original.was_active {
            replacement.generating_parents = original.generating_parents;
        }
        self.delete_redundant(id, conditions);
        self.add_clause(replacement)
    }

    /// Replaces the clause `id` by the literal buffer, which the demodulator index has just filled.
    pub fn replace_by_normal_form(&mut self, id: ClauseId) -> Option<ClauseId> {
        let steps = self.active.demodulators().steps();
        let conditions = self.clauses.collect_assertions(steps);
        if remove_trivial_literals(&mut self.literal_buffer).is_err() {
            self.counters.tautology_count += 1;
            self.delete_redundant(id, conditions);
            return None;
        }
        let inference = Inference::Demodulation(self.clauses.record_rewrite_steps(steps));
        self.replace_clause(id, inference, ClauseId::NONE, conditions)
    }
}
