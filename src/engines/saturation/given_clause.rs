//! The given-clause loop. Each iteration:
//!
//! 1. selects a passive clause, and simplifies it with the active clauses;
//! 2. clausifies it if it contains a formula, or else splits it if it has several components;
//! 3. otherwise activates it, and simplifies the active clauses with it;
//! 4. performs its inferences with the active clauses, and simplifies and enqueues the conclusions.

use super::clause::{Clause, ClauseId, Inference};
use super::clausifier::{Clausifier, ImportedUnit};
use super::context::SaturationContext;
use super::inferences::higher_order::{HigherOrderRules, try_clausify};
use super::inferences::{ExtensionalityResolution, generate_first_order, repeat_inference};
use super::literal::{Literal, sum_sizes};
use super::mode::{InputPolicy, JoinabilityPolicy, Mode};
use super::preprocessing::{PreprocessedProblem, preprocess};
use super::proof_state::{ProofState, RuleInputs};
use super::set_table::SetId;
use super::simplifications::{
    interreduce_new_clauses, is_connected, is_ground_joinable, simplify_backward,
    simplify_given_clause,
};
use crate::logic::Incompleteness;

const ITERATION_COST: u64 = 200;
const IMPORT_COST: u64 = 1500;

/// The status of the loop after one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopStatus {
    Running,
    Refuted,
    /// The passive set is empty. The input is satisfiable if the set of reasons is empty.
    Saturated(Incompleteness),
}

/// The parts of a finished loop that its proof needs.
pub struct FinishedLoop<'a> {
    pub state: ProofState<'a>,
    pub clausifier: Clausifier<'a>,
    pub given_clauses: Vec<ClauseId>,
}

pub struct GivenClauseLoop<'a> {
    state: ProofState<'a>,
    clausifier: Clausifier<'a>,
    extensionality: ExtensionalityResolution,
    higher_order_rules: Option<HigherOrderRules>,
    /// The selected clauses that were not redundant, in order, as they were before simplification.
    given_clauses: Vec<ClauseId>,
}

impl<'a> GivenClauseLoop<'a> {
    /// Preprocesses the problem of `context`, and enqueues its clauses.
    pub fn new(
        context: SaturationContext<'a>,
        mode: &'a Mode,
        seed: u64,
        is_shuffled: bool,
    ) -> Self {
        let PreprocessedProblem {
            state,
            clausifier,
            higher_order_rules,
            inputs,
        } = preprocess(context, mode, seed, is_shuffled);
        let mut given_clause_loop = Self {
            state,
            clausifier,
            extensionality: ExtensionalityResolution::default(),
            higher_order_rules,
            given_clauses: Vec::new(),
        };
        given_clause_loop.state.pin_existing();
        given_clause_loop.state.register_goal(&inputs);
        given_clause_loop.enqueue_inputs(inputs);
        given_clause_loop
    }

    pub fn state(&self) -> &ProofState<'a> {
        &self.state
    }

    pub fn state_mut(&mut self) -> &mut ProofState<'a> {
        &mut self.state
    }

    pub fn given_clause_count(&self) -> usize {
        self.given_clauses.len()
    }

    pub fn state_and_clausifier_mut(&mut self) -> (&mut ProofState<'a>, &mut Clausifier<'a>) {
        (&mut self.state, &mut self.clausifier)
    }

    pub fn into_finished(self) -> FinishedLoop<'a> {
        FinishedLoop {
            state: self.state,
            clausifier: self.clausifier,
            given_clauses: self.given_clauses,
        }
    }

    /// Updates the AVATAR model if it is stale, and then processes one given clause.
    pub fn run_iteration(&mut self) -> LoopStatus {
        crate::limits::poll();
        let state = &mut self.state;
        if state.empty_clause().is_some() {
            return LoopStatus::Refuted;
        }
        if state.splitter().is_model_stale() && !state.update_sat_model() {
            return LoopStatus::Refuted;
        }
        if state.splitter().is_model_stale() {
            return LoopStatus::Running;
        }
        let Some(selected) = state.pop_given_clause(repeat_inference) else {
            return LoopStatus::Saturated(state.incompleteness());
        };
        state.terms_mut().charge(ITERATION_COST);
        let first_new_index = state.clauses().ids().len();
        if let Some(given) = simplify_given_clause(state, selected) {
            self.given_clauses.push(selected);
            self.process_given_clause(given);
        }
        if self.state.mode().otter_size > 0 {
            interreduce_new_clauses(&mut self.state, first_new_index);
        }
        LoopStatus::Running
    }

    /// Simplifies and enqueues `unit`.
    pub fn import_unit(&mut self, unit: ImportedUnit) {
        let state = &mut self.state;
        let RuleInputs {
            terms,
            literal_buffer,
            ..
        } = state.rule_inputs();
        terms.charge(IMPORT_COST);
        let Some((literal, variable_count)) = unit.open_literal(terms.bank_mut()) else {
            return;
        };
        literal_buffer.clear();
        literal_buffer.push(Literal::encode(terms, literal));
        // The precedence was made without the unit, which may have other symbols.
        state.add_incompleteness(Incompleteness::INCOMPLETE_STRATEGY);
        let index = self.clausifier.add_imported_unit(unit);
        let clause = Clause {
            is_lemma: true,
            ..Clause::new(Inference::Import(index as u32), variable_count)
        };
        if let Some(id) = state.add_clause(clause)
            && let Some(simplified) = simplify_given_clause(state, id)
        {
            state.enqueue(simplified);
        }
    }

    /// See [`ProofState::collect_garbage`].
    pub fn collect_garbage(&mut self, max_passive_count: usize) {
        let relocations = self.state.collect_garbage(max_passive_count);
        self.given_clauses
            .retain_mut(|id| relocations.clauses.try_update(id));
        self.extensionality.relocate(&relocations);
        if let Some(rules) = &mut self.higher_order_rules {
            rules.relocate(&relocations);
        }
    }

    fn process_given_clause(&mut self, given: ClauseId) {
        if self.try_clausify(given) || self.state.try_split(given) {
            return;
        }
        let mode = self.state.mode();
        let is_joinable = mode.joinability != JoinabilityPolicy::Never
            && is_ground_joinable(&mut self.state, given)
            && self.state.rule_inputs().completeness.try_waive();
        let is_redundant = if is_joinable {
            mode.joinability == JoinabilityPolicy::Delete
        } else {
            mode.connectedness
                && is_connected(&mut self.state, given, repeat_inference)
                && self.state.rule_inputs().completeness.try_waive()
        };
        if is_redundant {
            self.state.counters_mut().other_redundant_count += 1;
            self.state.delete_redundant(given, SetId::EMPTY);
            return;
        }
        if is_joinable {
            self.state.activate_as_simplifier(given);
        } else {
            self.state.activate(given);
        }
        simplify_backward(&mut self.state, given);
        generate_first_order(&mut self.state, &mut self.extensionality, given);
        self.generate_higher_order(given);
    }

    fn try_clausify(&mut self, id: ClauseId) -> bool {
        self.higher_order_rules.is_some() && try_clausify(&mut self.state, &mut self.clausifier, id)
    }

    fn generate_higher_order(&mut self, given: ClauseId) {
        if let Some(rules) = &mut self.higher_order_rules {
            rules.generate(&mut self.state, &mut self.clausifier, given);
        }
    }

    fn enqueue_inputs(&mut self, mut inputs: Vec<ClauseId>) {
        let start = self.state.mode().start;
        let clauses = self.state.clauses();
        let has_set_of_support =
            start == InputPolicy::Support && inputs.iter().any(|&id| clauses[id].is_from_goal);
        let get_size = |&id: &ClauseId| sum_sizes(self.state.terms(), clauses.literals(id));
        let lemma_stride = self.state.mode().lemma_stride as usize;
        let mut lemma_count = 0;
        let is_inert_lemma = |id: &mut ClauseId| {
            lemma_count += usize::from(clauses[*id].is_lemma);
            clauses[*id].is_lemma && lemma_count % lemma_stride != 0
        };
        let mut inert_lemmas: Vec<ClauseId> = inputs.extract_if(.., is_inert_lemma).collect();
        inert_lemmas.sort_by_cached_key(get_size);
        if start != InputPolicy::Queued {
            inputs.sort_by_cached_key(get_size);
        }
        for id in inert_lemmas {
            self.activate_outside_support(id);
        }
        for id in inputs {
            if has_set_of_support && !self.state.clauses()[id].is_from_goal {
                self.activate_outside_support(id);
            } else if self.state.try_record_empty_clause(id) {
                continue;
            } else if start == InputPolicy::First {
                self.state.enqueue_expedited(id);
            } else {
                self.state.enqueue(id);
            }
        }
    }

    /// Activates the axiom `id` without performing its first-order inferences.
    fn activate_outside_support(&mut self, id: ClauseId) {
        let Some(axiom) = simplify_given_clause(&mut self.state, id) else {
            return;
        };
        self.state
            .add_incompleteness(Incompleteness::INCOMPLETE_STRATEGY);
        self.given_clauses.push(axiom);
        if !self.try_clausify(axiom) {
            self.state.activate(axiom);
            self.generate_higher_order(axiom);
        }
    }
}
