//! The SAT solver of AVATAR, and the links between its literals and the first-order clauses.
//!
//! An assertion is the index of a SAT literal.

use super::components::Component;
use crate::collections::sorted_unique;
use crate::engines::common::sat::{Lit, LocalSearchSolver, Refutation};
use crate::engines::saturation::clause::{Clause, ClauseId, ClauseStatus, Inference};
use crate::engines::saturation::clause_store::ClauseStore;
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::relocation::{Liveness, Relocation};
use crate::engines::saturation::terms::TermId;
use ahash::HashMap;

const COST_PER_SOLVER_TICK: u64 = 10;

#[derive(Default)]
struct AssertionState {
    /// Whether the SAT literal stands for a component of some clause.
    has_component: bool,
    /// Whether the current model selects that component.
    is_selected: bool,
    /// The clauses that have been activated under the assertion.
    dependents: Vec<ClauseId>,
    /// The frozen clauses to reconsider when `is_selected` next changes.
    watchers: Vec<ClauseId>,
}

/// The result of a call of the SAT solver.
pub enum ModelUpdate {
    Unsatisfiable,
    /// The solver spent its budget, and must be called again.
    Undecided,
    /// The solver has a model. The lists hold the clauses of each assertion that changed.
    Satisfiable {
        dependents: Vec<ClauseId>,
        watchers: Vec<ClauseId>,
    },
}

pub struct Splitter {
    solver: LocalSearchSolver,
    variables_by_component: HashMap<Vec<Literal>, u32>,
    components_by_variable: Vec<Vec<Literal>>,
    assertions: Vec<AssertionState>,
    /// The first-order clause that each clause of the solver stands for.
    source_clauses: Vec<ClauseId>,
    is_model_stale: bool,
    watch_count: u64,
}

impl Splitter {
    pub fn new(seed: u64) -> Self {
        Self {
            solver: LocalSearchSolver::new(seed),
            variables_by_component: HashMap::default(),
            components_by_variable: Vec::new(),
            assertions: Vec::new(),
            source_clauses: Vec::new(),
            is_model_stale: false,
            watch_count: 0,
        }
    }

    pub fn cost(&self) -> u64 {
        COST_PER_SOLVER_TICK * self.solver.ticks
    }

    /// Returns true if clauses or components have been added since the last model.
    pub fn is_model_stale(&self) -> bool {
        self.is_model_stale
    }

    /// Returns the number of calls of [`Self::watch`] so far.
    pub fn watch_count(&self) -> u64 {
        self.watch_count
    }

    pub fn has_components(&self) -> bool {
        !self.components_by_variable.is_empty()
    }

    /// Returns the key of the component that the variable of `literal` stands for.
    pub fn component_key(&self, literal: Lit) -> &[Literal] {
        &self.components_by_variable[literal.variable()]
    }

    /// Returns the first-order clause that the solver's clause `sat_clause_id` stands for.
    pub fn source_clause(&self, sat_clause_id: u32) -> ClauseId {
        self.source_clauses[sat_clause_id as usize]
    }

    /// Returns the solver's refutation, once its clauses are unsatisfiable.
    pub fn extract_refutation(&self) -> Refutation {
        self.solver.extract_refutation()
    }

    /// Returns the SAT literal of `component`, if it has one.
    pub fn find_literal(&self, component: &Component) -> Option<Lit> {
        let &variable = self.variables_by_component.get(&component.key)?;
        Some(Lit::new(variable, component.is_positive))
    }

    /// Returns the first of `assertions` that the current model does not select.
    pub fn find_unselected(&self, assertions: &[u32]) -> Option<u32> {
        assertions
            .iter()
            .copied()
            .find(|&assertion| !self.assertions[assertion as usize].is_selected)
    }

    /// Returns true if the SAT clauses are known to imply the negation of one of `assertions`.
    pub fn is_refuted(&self, assertions: &[u32]) -> bool {
        let mut literals = assertions.iter().copied().map(Lit::from_index);
        literals.any(|literal| self.solver.is_fixed(literal) && !self.solver.is_true(literal))
    }

    /// Records that the clause `id` is active under `assertions`.
    pub fn add_dependent(&mut self, assertions: &[u32], id: ClauseId) {
        for &assertion in assertions {
            self.assertions[assertion as usize].dependents.push(id);
        }
    }

    /// Records that the frozen clause `id` must be reconsidered when `assertion` changes.
    pub fn watch(&mut self, assertion: u32, id: ClauseId) {
        self.assertions[assertion as usize].watchers.push(id);
        self.watch_count += 1;
    }

    /// Adds the SAT clause that the assertions of the clause `source` imply one of `literals`.
    pub fn add_sat_clause(&mut self, clauses: &ClauseStore, source: ClauseId, literals: &[Lit]) {
        let assertions = clauses.assertions(source).iter();
        let negated_assertions = assertions.map(|&assertion| !Lit::from_index(assertion));
        let literals = sorted_unique(negated_assertions.chain(literals.iter().copied()));
        let is_tautology = literals
            .array_windows()
            .any(|&[first, second]| first == !second);
        if !is_tautology {
            self.solver.add_clause(&literals);
            self.source_clauses.push(source);
            self.is_model_stale = true;
        }
    }

    /// Returns the SAT literal of a `component` of the clause `parent`. A new component also gets a
    /// frozen clause, which is enqueued when a model selects it.
    pub fn intern_component(
        &mut self,
        clauses: &mut ClauseStore,
        component: &Component,
        parent: ClauseId,
    ) -> Lit {
        let literal = self
            .find_literal(component)
            .unwrap_or_else(|| self.add_variable(component));
        if self.assertions[literal.index()].has_component {
            return literal;
        }
        self.assertions[literal.index()].has_component = true;
        self.solver.mark_changed(literal.variable());
        self.is_model_stale = true;

        let assertion = literal.index() as u32;
        let mut literals = component.key.clone();
        if !component.is_positive {
            literals[0].is_positive = false;
        }
        let clause = Clause {
            assertions: clauses.sets_mut().intern_singleton(assertion),
            status: ClauseStatus::Frozen,
            ..clauses[parent].derive_child(parent, Inference::Component, component.variable_count)
        };
        self.watch(assertion, clauses.insert(clause, &literals));
        literal
    }

    /// Runs the solver, and updates which components are selected.
    pub fn update_model(&mut self) -> ModelUpdate {
        if self.solver.has_unchecked_clauses() {
            match self.solver.solve() {
                Some(true) => {}
                Some(false) => return ModelUpdate::Unsatisfiable,
                None => return ModelUpdate::Undecided,
            }
        }
        self.is_model_stale = false;
        let mut dependents = Vec::new();
        let mut watchers = Vec::new();
        for variable in self.solver.take_changed_variables() {
            for literal in [Lit::new(variable, true), Lit::new(variable, false)] {
                let state = &mut self.assertions[literal.index()];
                let is_selected = state.has_component
                    && self.solver.is_true(literal)
                    && self.solver.is_relevant(variable);
                if is_selected != state.is_selected {
                    state.is_selected = is_selected;
                    dependents.append(&mut state.dependents);
                    watchers.append(&mut state.watchers);
                }
            }
        }
        ModelUpdate::Satisfiable {
            dependents,
            watchers,
        }
    }

    /// Marks the clauses that a refutation by the solver may need.
    pub fn mark_clauses(&self, live: &mut Liveness<ClauseId>) {
        for &id in &self.source_clauses {
            live.mark(id);
        }
    }

    pub fn mark_terms(&self, live: &mut Liveness<TermId>) {
        for literal in self.components_by_variable.iter().flatten() {
            literal.mark_terms(live);
        }
    }

    pub fn relocate(&mut self, clause_ids: &Relocation<ClauseId>, term_ids: &Relocation<TermId>) {
        for id in &mut self.source_clauses {
            clause_ids.update(id);
        }
        for state in &mut self.assertions {
            state.dependents.retain_mut(|id| clause_ids.try_update(id));
            state.watchers.retain_mut(|id| clause_ids.try_update(id));
        }
        self.variables_by_component.clear();
        for (key, variable) in self.components_by_variable.iter_mut().zip(0..) {
            for literal in key.iter_mut() {
                literal.relocate(term_ids);
            }
            self.variables_by_component.insert(key.clone(), variable);
        }
    }

    fn add_variable(&mut self, component: &Component) -> Lit {
        let variable = self.solver.new_variable();
        debug_assert_eq!(variable as usize, self.components_by_variable.len());
        self.variables_by_component
            .insert(component.key.clone(), variable);
        self.components_by_variable.push(component.key.clone());
        self.assertions
            .extend([AssertionState::default(), AssertionState::default()]);
        Lit::new(variable, component.is_positive)
    }
}
