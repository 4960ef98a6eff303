//! An incremental CDCL(T) solver, whose models must also satisfy a theory.
//!
//! Each theory lemma that the solver uses is recorded as one more input clause, so that the
//! refutation is purely propositional.

use super::cdcl::CdclSolver;
use super::clause_list::ClauseList;
use super::literal::Lit;
use super::refutation::Refutation;
use batsat::{TheoryArg, lbool};

const PROPAGATION_TICKS: u64 = 2;
const DECISION_TICKS: u64 = 2;
const CONFLICT_TICKS: u64 = 40;

/// A theory solver. It receives the literals of the trail in order, and backtracks with it.
pub trait Theory {
    fn assume(&mut self, literal: Lit);

    fn is_consistent(&self) -> bool;

    /// Removes and returns a literal that the assumptions have been found to imply.
    fn take_implied(&mut self) -> Option<Lit>;

    /// Returns assumptions that imply `implied`, or inconsistent assumptions if it is `None`.
    fn explain(&mut self, implied: Option<Lit>) -> Vec<Lit>;

    fn push_level(&mut self);

    fn pop_level(&mut self);
}

/// An incremental SAT solver modulo a [`Theory`].
#[derive(Default)]
pub struct SmtSolver {
    cdcl: CdclSolver,
    state: TheoryState,
}

/// The state that persists between the CDCL solver's calls of the theory.
#[derive(Default)]
struct TheoryState {
    /// The input clauses and the theory lemmas.
    clauses: ClauseList,
    /// The length of the prefix of the trail that the theory has assumed.
    assumed_count: usize,
    /// The value of `assumed_count` at the start of each decision level.
    level_assumed_counts: Vec<usize>,
    /// The theory propagations at level 0, which the CDCL solver never asks to have explained.
    unexplained_literals: Vec<Lit>,
    explanation_buffer: Vec<batsat::Lit>,
}

/// Implements `batsat`'s theory interface for a [`Theory`].
struct TheoryAdapter<'a, T> {
    state: &'a mut TheoryState,
    theory: &'a mut T,
}

impl SmtSolver {
    pub fn new_variable(&mut self) -> u32 {
        self.cdcl.new_variable()
    }

    /// Adds `clause`, which has no repeated variable, and returns its id. Theory lemmas take ids
    /// from the same sequence.
    pub fn add_clause(&mut self, clause: &[Lit]) -> u32 {
        self.cdcl.add_clause(clause);
        self.state.clauses.push(clause.iter().copied())
    }

    #[cfg(test)]
    pub fn clause(&self, id: u32) -> &[Lit] {
        self.state.clauses.get(id)
    }

    /// Returns whether the clauses are satisfiable modulo `theory`, or `None` at the conflict limit
    /// of one call.
    pub fn solve(&mut self, theory: &mut impl Theory) -> Option<bool> {
        let state = &mut self.state;
        self.cdcl.solve(&mut TheoryAdapter { state, theory })
    }

    /// Returns true if the last model makes `literal` true.
    pub fn is_true(&self, literal: Lit) -> bool {
        self.cdcl.is_true(literal)
    }

    pub fn ticks(&self) -> u64 {
        PROPAGATION_TICKS * self.cdcl.propagation_count()
            + DECISION_TICKS * self.cdcl.decision_count()
            + CONFLICT_TICKS * self.cdcl.conflict_count()
    }

    /// Returns the proof. The clauses must have been found unsatisfiable modulo `theory`.
    pub fn extract_refutation(&mut self, theory: &mut impl Theory) -> Refutation {
        for literal in std::mem::take(&mut self.state.unexplained_literals) {
            crate::limits::count_step();
            self.state.record_lemma(theory, Some(literal));
        }
        self.cdcl
            .extract_refutation(&self.state.clauses, self.cdcl.variable_count())
    }
}

impl TheoryState {
    /// Records the theory's explanation of `implied` as a clause, and returns the explanation.
    fn record_lemma(&mut self, theory: &mut impl Theory, implied: Option<Lit>) -> Vec<Lit> {
        let reasons = theory.explain(implied);
        self.clauses
            .push(reasons.iter().map(|&reason| !reason).chain(implied));
        reasons
    }
}

impl<T: Theory> batsat::Theory for TheoryAdapter<'_, T> {
    fn partial_check(&mut self, solver: &mut TheoryArg) {
        let Self { state, theory } = self;
        while theory.is_consistent()
            && let Some(&literal) = solver.model().get(state.assumed_count)
        {
            state.assumed_count += 1;
            theory.assume(literal.into());
        }
        if !theory.is_consistent() {
            let reasons = state.record_lemma(*theory, None);
            let conflict_clause: Vec<batsat::Lit> =
                reasons.into_iter().map(|reason| (!reason).into()).collect();
            solver.raise_conflict(&conflict_clause, false);
            return;
        }
        while let Some(literal) = theory.take_implied() {
            if state.level_assumed_counts.is_empty()
                && solver.value(batsat::Lit::from(literal).var())
                    != lbool::new(literal.is_positive())
            {
                state.unexplained_literals.push(literal);
            }
            solver.propagate(literal.into());
        }
    }

    /// Does nothing, because `partial_check` has seen every literal.
    fn final_check(&mut self, _: &mut TheoryArg) {}

    fn explain_propagation(&mut self, literal: batsat::Lit) -> &[batsat::Lit] {
        let reasons = self.state.record_lemma(self.theory, Some(literal.into()));
        self.state.explanation_buffer = reasons.into_iter().map(Into::into).collect();
        &self.state.explanation_buffer
    }

    fn create_level(&mut self) {
        self.state
            .level_assumed_counts
            .push(self.state.assumed_count);
        self.theory.push_level();
    }

    fn pop_levels(&mut self, level_count: usize) {
        let new_level = self.n_levels() - level_count;
        for assumed_count in self.state.level_assumed_counts.drain(new_level..).rev() {
            self.state.assumed_count = assumed_count;
            self.theory.pop_level();
        }
    }

    fn n_levels(&self) -> usize {
        self.state.level_assumed_counts.len()
    }
}
