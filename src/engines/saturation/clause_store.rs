//! The arena of all the clauses of a search, including those that only a proof may still need.

use super::clause::{Clause, ClauseId, ClauseStatus, Inference, RewriteStep, Span};
use super::literal::Literal;
use super::relocation::{Liveness, Relocation};
use super::set_table::{SetId, SetTable};
use super::terms::TermId;
use std::ops::{Index, IndexMut};

#[derive(Default)]
pub struct ClauseStore {
    clauses: Vec<Clause>,
    literals: Vec<Literal>,
    rewrite_steps: Vec<RewriteStep>,
    bindings: Vec<TermId>,
    sets: SetTable,
}

impl ClauseStore {
    /// Returns the ids of all clauses in ascending order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = ClauseId> + use<> {
        (0..self.clauses.len()).map(ClauseId::from_index)
    }

    pub fn memory_bytes(&self) -> usize {
        size_of_val(&self.clauses[..])
            + size_of_val(&self.literals[..])
            + size_of_val(&self.rewrite_steps[..])
            + size_of_val(&self.bindings[..])
            + self.sets.memory_bytes()
    }

    pub fn insert(&mut self, mut clause: Clause, literals: &[Literal]) -> ClauseId {
        let id = ClauseId::from_index(self.clauses.len());
        clause.literals = Span::append(&mut self.literals, literals);
        self.clauses.push(clause);
        id
    }

    /// Removes `first` and all later clauses. Nothing may refer to them.
    pub fn truncate(&mut self, first: ClauseId) {
        self.literals.truncate(self[first].literals.range().start);
        for clause in self.clauses.drain(first.index()..) {
            debug_assert_ne!(clause.status, ClauseStatus::Active);
            debug_assert_ne!(clause.status, ClauseStatus::Passive);
            if let Inference::Demodulation(span) = clause.inference {
                self.rewrite_steps.truncate(span.range().start);
            }
        }
    }

    #[inline]
    pub fn literals(&self, id: ClauseId) -> &[Literal] {
        debug_assert!(!self[id].is_compact, "{id:?} has no literals");
        &self.literals[self[id].literals.range()]
    }

    pub fn literals_mut(&mut self, id: ClauseId) -> &mut [Literal] {
        let range = self[id].literals.range();
        &mut self.literals[range]
    }

    /// Returns an exclusive upper bound on the variable indices of the clause `id`.
    #[inline]
    pub fn variable_bound(&self, id: ClauseId) -> usize {
        self[id].variable_bound.into()
    }

    /// Returns the indices of the SAT literals under which the clause `id` holds.
    pub fn assertions(&self, id: ClauseId) -> &[u32] {
        self.sets.members(self[id].assertions)
    }

    pub fn sets(&self) -> &SetTable {
        &self.sets
    }

    pub fn sets_mut(&mut self) -> &mut SetTable {
        &mut self.sets
    }

    #[inline]
    pub fn is_active(&self, id: ClauseId) -> bool {
        self[id].status == ClauseStatus::Active
    }

    /// Returns true if a generating parent of the clause `id` is no longer active.
    pub fn is_orphan(&self, id: ClauseId) -> bool {
        self[id]
            .generating_parents
            .iter()
            .any(|&parent| parent != ClauseId::NONE && !self.is_active(parent))
    }

    /// Returns the record of the conclusion of a generating inference from `parents`.
    pub fn derive_conclusion(
        &mut self,
        inference: Inference,
        parents: [ClauseId; 2],
        variable_bound: usize,
    ) -> Clause {
        let [main_id, side_id] = parents;
        let main = &self.clauses[main_id.index()];
        let side = if side_id == ClauseId::NONE {
            main
        } else {
            &self.clauses[side_id.index()]
        };
        Clause {
            parents,
            generating_parents: parents,
            assertions: self.sets.union(main.assertions, side.assertions),
            premises: self.sets.union(main.premises, side.premises),
            derivation_depth: main
                .derivation_depth
                .max(side.derivation_depth)
                .saturating_add(1),
            sine_level: main.sine_level.min(side.sine_level),
            log_rank: main.log_rank.max(side.log_rank),
            primitive_substitution_count: main
                .primitive_substitution_count
                .max(side.primitive_substitution_count),
            is_from_goal: main.is_from_goal || side.is_from_goal,
            ..Clause::new(inference, variable_bound)
        }
    }

    /// Returns the union of the assertions of the demodulators of `steps`.
    pub fn collect_assertions(&mut self, steps: &[RewriteStep]) -> SetId {
        let mut assertions = SetId::EMPTY;
        for step in steps {
            assertions = self
                .sets
                .union(assertions, self[step.demodulator].assertions);
        }
        assertions
    }

    /// Stores `steps` for the next clause, and returns their range.
    pub fn record_rewrite_steps(&mut self, steps: &[RewriteStep]) -> Span {
        Span::append(&mut self.rewrite_steps, steps)
    }

    /// Stores `bindings`, and returns the inference that refers to them.
    pub fn record_instantiation(&mut self, bindings: &[TermId]) -> Inference {
        Inference::Instantiation(Span::append(&mut self.bindings, bindings))
    }

    pub fn rewrite_steps(&self, span: Span) -> &[RewriteStep] {
        &self.rewrite_steps[span.range()]
    }

    pub fn bindings(&self, span: Span) -> &[TermId] {
        &self.bindings[span.range()]
    }

    /// Returns the parents of the clause `id`, followed by any demodulators that derived it.
    pub fn antecedents(&self, id: ClauseId) -> impl Iterator<Item = ClauseId> {
        let steps = match self[id].inference {
            Inference::Demodulation(span) | Inference::Extensionality(span) => {
                self.rewrite_steps(span)
            }
            _ => &[],
        };
        let parents = self[id]
            .parents
            .into_iter()
            .filter(|&parent| parent != ClauseId::NONE);
        parents.chain(steps.iter().map(|step| step.demodulator))
    }

    pub fn is_input(&self, id: ClauseId) -> bool {
        self[id].parents[0] == ClauseId::NONE
    }

    /// Returns the input clause or the conclusion of a generating inference that `id` was simplified from.
    pub fn find_origin(&self, mut id: ClauseId) -> ClauseId {
        while !self.is_input(id)
            && matches!(
                self[id].inference,
                Inference::Demodulation(_) | Inference::SubsumptionResolution | Inference::Copy
            )
        {
            id = self[id].parents[0];
        }
        id
    }

    /// Replaces the passive clause `id` by the record of the superposition that it was simplified
    /// from. A clause of another origin, or one that also stands for a duplicate, is unchanged.
    pub fn make_compact(&mut self, id: ClauseId) {
        let origin = self[self.find_origin(id)];
        if matches!(origin.inference, Inference::Superposition { .. })
            && self[id].generating_parents == origin.parents
        {
            self[id] = Clause {
                literals: Span::default(),
                generating_parents: origin.parents,
                is_compact: true,
                status: ClauseStatus::Passive,
                ..origin
            };
        }
    }

    /// Gives the compact clause `id` its `literals` again.
    pub fn restore_literals(&mut self, id: ClauseId, literals: &[Literal]) {
        debug_assert!(self[id].is_compact);
        self[id].literals = Span::append(&mut self.literals, literals);
        self[id].is_compact = false;
    }

    /// Marks the terms of the clauses that are live in `relocation`.
    pub fn mark_terms(&self, relocation: &Relocation<ClauseId>, live: &mut Liveness<TermId>) {
        for id in self.ids().filter(|&id| relocation.is_live(id)) {
            for literal in &self.literals[self[id].literals.range()] {
                literal.mark_terms(live);
            }
            match self[id].inference {
                Inference::Superposition { into, .. } => live.mark(into),
                Inference::Demodulation(span) | Inference::Extensionality(span) => {
                    for step in self.rewrite_steps(span) {
                        live.mark(step.redex);
                    }
                }
                Inference::Instantiation(span) => {
                    for &binding in self.bindings(span) {
                        live.mark(binding);
                    }
                }
                _ => {}
            }
        }
    }

    /// Frees the clauses that are dead in `clause_ids`, and updates the ids in the others.
    pub fn relocate(&mut self, clause_ids: &Relocation<ClauseId>, term_ids: &Relocation<TermId>) {
        clause_ids.compact(&mut self.clauses);
        let clauses = self.clauses.iter();
        let set_ids = self
            .sets
            .collect_garbage(clauses.flat_map(|clause| [clause.assertions, clause.premises]));
        let literals = std::mem::take(&mut self.literals);
        let rewrite_steps = std::mem::take(&mut self.rewrite_steps);
        let bindings = std::mem::take(&mut self.bindings);
        for clause in &mut self.clauses {
            crate::limits::count_step();
            clause.literals = Span::append(&mut self.literals, &literals[clause.literals.range()]);
            for parent in clause
                .parents
                .iter_mut()
                .chain(&mut clause.generating_parents)
            {
                clause_ids.update(parent);
            }
            set_ids.update(&mut clause.assertions);
            set_ids.update(&mut clause.premises);
            match &mut clause.inference {
                Inference::Superposition { into, .. } => term_ids.update(into),
                Inference::Demodulation(span) | Inference::Extensionality(span) => {
                    *span = Span::append(&mut self.rewrite_steps, &rewrite_steps[span.range()]);
                }
                Inference::Instantiation(span) => {
                    *span = Span::append(&mut self.bindings, &bindings[span.range()]);
                }
                _ => {}
            }
        }
        for literal in &mut self.literals {
            literal.relocate(term_ids);
        }
        for step in &mut self.rewrite_steps {
            clause_ids.update(&mut step.demodulator);
            term_ids.update(&mut step.redex);
        }
        for binding in &mut self.bindings {
            term_ids.update(binding);
        }
    }
}

impl Index<ClauseId> for ClauseStore {
    type Output = Clause;

    #[inline]
    fn index(&self, id: ClauseId) -> &Clause {
        &self.clauses[id.index()]
    }
}

impl IndexMut<ClauseId> for ClauseStore {
    #[inline]
    fn index_mut(&mut self, id: ClauseId) -> &mut Clause {
        &mut self.clauses[id.index()]
    }
}
