//! The transitions that AVATAR causes: a clause is split, frozen or requeued.

use super::ProofState;
use crate::engines::saturation::avatar::{ModelUpdate, is_splittable, split_into_components};
use crate::engines::saturation::clause::{ClauseId, ClauseStatus};
use crate::engines::saturation::set_table::SetId;

const ASSERTION_CHECK_COST: u64 = 10;

impl ProofState<'_> {
    /// Passes the clause `id` to AVATAR if the mode splits it. Returns true if its components have
    /// replaced it.
    pub fn try_split(&mut self, id: ClauseId) -> bool {
        let literals = self.clauses.literals(id);
        if literals.len() == 1 && !self.splitter.has_components() {
            return false;
        }
        if !is_splittable(
            self.mode.splitting,
            &self.terms,
            literals,
            self.input_properties.is_typed,
        ) {
            return false;
        }
        let variable_bound = self.clauses.variable_bound(id);
        let components =
            split_into_components(&mut self.terms, &mut self.unifier, literals, variable_bound);
        if let [component] = &components[..] {
            if let Some(literal) = self.splitter.find_literal(component) {
                // Activation reorders the literals of `id`, and the proof must find this component.
                let copy = self.copy_clause(id);
                self.splitter
                    .add_sat_clause(&self.clauses, copy, &[literal]);
            }
            return false;
        }
        let mut sat_literals = Vec::new();
        for component in &components {
            sat_literals.push(
                self.splitter
                    .intern_component(&mut self.clauses, component, id),
            );
        }
        self.splitter
            .add_sat_clause(&self.clauses, id, &sat_literals);
        self.delete_redundant(id, SetId::EMPTY);
        true
    }

    /// Runs the SAT solver, and if it finds a model, freezes and requeues clauses to match it.
    /// Returns false if the solver's clauses are unsatisfiable.
    pub fn update_sat_model(&mut self) -> bool {
        let (dependents, watchers) = match self.splitter.update_model() {
            ModelUpdate::Unsatisfiable => return false,
            ModelUpdate::Undecided => return true,
            ModelUpdate::Satisfiable {
                dependents,
                watchers,
            } => (dependents, watchers),
        };
        for id in dependents {
            if self.clauses.is_active(id) {
                self.deactivate(id);
                let is_frozen = self.try_freeze_unselected(id);
                debug_assert!(is_frozen, "{id:?} was active under an unselected assertion");
            }
        }
        for id in watchers {
            if self.clauses[id].status == ClauseStatus::Frozen && !self.try_freeze_unselected(id) {
                self.requeue(id);
            }
        }
        true
    }

    /// Freezes the clause `id` if one of its assertions is not selected. Returns true if it did.
    pub(super) fn try_freeze_unselected(&mut self, id: ClauseId) -> bool {
        self.terms.charge(ASSERTION_CHECK_COST);
        let Some(assertion) = self.splitter.find_unselected(self.clauses.assertions(id)) else {
            return false;
        };
        self.clauses[id].status = ClauseStatus::Frozen;
        self.splitter.watch(assertion, id);
        true
    }
}
