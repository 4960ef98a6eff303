//! A growing set of propositional clauses, with a model that is repaired after each addition.
//!
//! Most new clauses are true already, or become true after a few flips, so a stochastic local
//! search maintains the model, as in SATCoP (Rawson and Reger, 2021). The CDCL solver runs only if
//! the local search fails, and only for a bounded share of the ticks.
//!
//! Each satisfied clause is linked into the list of one variable that *supports* it, that is, whose
//! value makes it true. A flip has to check only the clauses that the flipped variable supported.

use super::cdcl::CdclSolver;
use super::clause_list::ClauseList;
use super::literal::Lit;
use super::refutation::Refutation;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The number of flips that the local search may make for one new clause.
const MAX_FLIP_COUNT: usize = 24;
/// After a CDCL call, the next one is delayed by this multiple of the call's ticks.
const CDCL_DELAY_FACTOR: u64 = 5;
/// Added to a break count, so that the choice among counts of 0 is random too.
const BREAK_COUNT_SMOOTHING: f32 = 0.1;

const CHECK_CLAUSE_TICKS: u64 = 2;
const LOAD_CLAUSE_TICKS: u64 = 10;
const CDCL_CALL_TICKS: u64 = 100;
const PROPAGATION_TICKS: u64 = 12;

/// The end of a list of supported clauses.
const NO_CLAUSE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct VariableState {
    value: bool,
    /// Whether the clauses are known to imply `value`.
    is_fixed: bool,
    /// Whether the variable is in `changed_variables`.
    is_changed: bool,
    /// The head of the list of clauses that the variable supports.
    first_supported_clause: u32,
    supported_clause_count: u32,
}

/// An incremental SAT solver that tries local search before CDCL.
pub struct LocalSearchSolver {
    clauses: ClauseList,
    variables: Vec<VariableState>,
    /// For each clause, the next clause that the same variable supports.
    next_supported_clause: Vec<u32>,
    /// The clauses without a supporting variable, which the model may falsify.
    unchecked_clauses: Vec<u32>,
    changed_variables: Vec<u32>,
    cdcl: CdclSolver,
    /// The number of clauses that `cdcl` has received.
    loaded_clause_count: u32,
    /// The caller's tick count before which `cdcl` does not run again.
    next_solve_ticks: u64,
    random: Xoshiro256PlusPlus,
    /// The work done since the caller last reset this counter.
    pub ticks: u64,
}

impl LocalSearchSolver {
    pub fn new(seed: u64) -> Self {
        Self {
            clauses: ClauseList::default(),
            variables: Vec::new(),
            next_supported_clause: Vec::new(),
            unchecked_clauses: Vec::new(),
            changed_variables: Vec::new(),
            cdcl: CdclSolver::default(),
            loaded_clause_count: 0,
            next_solve_ticks: 0,
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            ticks: 0,
        }
    }

    pub fn new_variable(&mut self) -> u32 {
        self.variables.push(VariableState {
            value: false,
            is_fixed: false,
            is_changed: false,
            first_supported_clause: NO_CLAUSE,
            supported_clause_count: 0,
        });
        self.variables.len() as u32 - 1
    }

    /// Returns true if the current model makes `literal` true.
    pub fn is_true(&self, literal: Lit) -> bool {
        self.variables[literal.variable()].value == literal.is_positive()
    }

    /// Returns true if the clauses are known to imply the current value of `literal`.
    pub fn is_fixed(&self, literal: Lit) -> bool {
        self.variables[literal.variable()].is_fixed
    }

    /// Returns true if `variable` is fixed or supports a clause. Other variables are don't-cares.
    pub fn is_relevant(&self, variable: u32) -> bool {
        let state = &self.variables[variable as usize];
        state.is_fixed || state.supported_clause_count > 0
    }

    /// Returns the variables whose value or relevance may have changed since the last call.
    pub fn take_changed_variables(&mut self) -> Vec<u32> {
        for &variable in &self.changed_variables {
            self.variables[variable as usize].is_changed = false;
        }
        std::mem::take(&mut self.changed_variables)
    }

    /// Includes `variable` in the next result of `take_changed_variables`.
    pub fn mark_changed(&mut self, variable: usize) {
        let state = &mut self.variables[variable];
        if !state.is_changed {
            state.is_changed = true;
            self.changed_variables.push(variable as u32);
        }
    }

    /// Returns true if the current model may falsify a clause.
    pub fn has_unchecked_clauses(&self) -> bool {
        !self.unchecked_clauses.is_empty()
    }

    #[cfg(test)]
    pub fn clause(&self, id: u32) -> &[Lit] {
        self.clauses.get(id)
    }

    /// Adds `clause`, which has no repeated variable, and tries to repair the model.
    pub fn add_clause(&mut self, clause: &[Lit]) {
        let id = self.clauses.push(clause.iter().copied());
        self.unchecked_clauses.push(id);
        self.next_supported_clause.push(NO_CLAUSE);
        for _ in 0..MAX_FLIP_COUNT {
            let Some(falsified_clause) = self.check_clauses() else {
                return;
            };
            let Some(literal) = self.choose_flip(falsified_clause) else {
                return;
            };
            self.flip_variable(literal.variable());
        }
    }

    /// Calls [`Self::solve`] if the model may be wrong and the delay after the previous call has
    /// passed at the caller's `current_ticks`. Returns true if the clauses are unsatisfiable.
    pub fn try_refute(&mut self, current_ticks: u64) -> bool {
        if self.unchecked_clauses.is_empty() || current_ticks < self.next_solve_ticks {
            return false;
        }
        let start_ticks = self.ticks;
        let is_refuted = self.solve() == Some(false);
        self.next_solve_ticks = current_ticks + (self.ticks - start_ticks) * CDCL_DELAY_FACTOR;
        is_refuted
    }

    /// Returns whether the clauses are satisfiable, or `None` at the conflict limit of one call.
    pub fn solve(&mut self) -> Option<bool> {
        let start_propagation_count = self.cdcl.propagation_count();
        for id in self.loaded_clause_count..self.clauses.len() {
            crate::limits::count_step();
            self.cdcl.add_clause(self.clauses.get(id));
            self.ticks += LOAD_CLAUSE_TICKS;
        }
        self.loaded_clause_count = self.clauses.len();
        let is_satisfiable = self.cdcl.solve(&mut batsat::EmptyTheory::new());
        let propagation_count = self.cdcl.propagation_count() - start_propagation_count;
        self.ticks += CDCL_CALL_TICKS + PROPAGATION_TICKS * propagation_count;
        if is_satisfiable == Some(true) {
            self.copy_cdcl_model();
        }
        is_satisfiable
    }

    /// Returns the proof. The clauses must have been found unsatisfiable.
    pub fn extract_refutation(&self) -> Refutation {
        self.cdcl
            .extract_refutation(&self.clauses, self.variables.len())
    }

    fn copy_cdcl_model(&mut self) {
        for variable in 0..self.cdcl.variable_count() {
            if self.cdcl.is_true(Lit::new(variable as u32, true)) != self.variables[variable].value
            {
                self.flip_variable(variable);
            }
        }
        for index in 0..self.cdcl.fixed_literals().len() {
            let variable = Lit::from(self.cdcl.fixed_literals()[index]).variable();
            if !self.variables[variable].is_fixed {
                self.variables[variable].is_fixed = true;
                self.mark_changed(variable);
            }
        }
        let falsified_clause = self.check_clauses();
        debug_assert_eq!(falsified_clause, None, "the CDCL model falsifies a clause");
    }

    /// Gives unchecked clauses a supporting variable, and returns the first clause that has none.
    fn check_clauses(&mut self) -> Option<u32> {
        while let Some(&id) = self.unchecked_clauses.last() {
            self.ticks += CHECK_CLAUSE_TICKS;
            let clause = self.clauses.get(id);
            // A fixed variable is never flipped, so it is the best support.
            let true_literals = clause.iter().filter(|&&literal| self.is_true(literal));
            let Some(&support) = true_literals.min_by_key(|&&literal| !self.is_fixed(literal))
            else {
                return Some(id);
            };
            let is_unit = clause.iter().all(|&literal| {
                literal == support || (self.is_fixed(literal) && !self.is_true(literal))
            });
            let state = &mut self.variables[support.variable()];
            state.is_fixed |= is_unit;
            self.next_supported_clause[id as usize] = state.first_supported_clause;
            state.first_supported_clause = id;
            state.supported_clause_count += 1;
            self.mark_changed(support.variable());
            self.unchecked_clauses.pop();
        }
        None
    }

    /// Chooses a literal of clause `id` at random, with a bias towards low break counts.
    fn choose_flip(&mut self, id: u32) -> Option<Lit> {
        let mut best_literal = None;
        let mut best_score = f32::INFINITY;
        for &literal in self.clauses.get(id) {
            let state = &self.variables[literal.variable()];
            if state.is_fixed {
                continue;
            }
            let break_count = state.supported_clause_count as f32;
            let score = (break_count + BREAK_COUNT_SMOOTHING) * self.random.random::<f32>();
            if score < best_score {
                best_literal = Some(literal);
                best_score = score;
            }
        }
        best_literal
    }

    fn flip_variable(&mut self, variable: usize) {
        self.mark_changed(variable);
        let state = &mut self.variables[variable];
        state.value = !state.value;
        state.supported_clause_count = 0;
        let mut id = std::mem::replace(&mut state.first_supported_clause, NO_CLAUSE);
        while id != NO_CLAUSE {
            self.unchecked_clauses.push(id);
            id = self.next_supported_clause[id as usize];
        }
    }
}
