//! The CDCL solver, `batsat`, with a conflict limit and a log of its learned clauses.

use super::clause_list::ClauseList;
use super::literal::Lit;
use super::proof_log::ProofLog;
use super::refutation::Refutation;
use batsat::{Callbacks, ClauseKind, SolverInterface, lbool};

/// The number of conflicts after which one call of [`CdclSolver::solve`] stops. The solver keeps
/// its learned clauses, so the next call continues the search.
const CONFLICT_LIMIT: usize = 2000;

pub(super) struct CdclSolver {
    solver: batsat::Solver<SolverCallbacks>,
    clause_buffer: Vec<batsat::Lit>,
}

/// Records the proof, and enforces the conflict limit.
#[derive(Default)]
struct SolverCallbacks {
    proof_log: ProofLog,
    remaining_conflict_count: usize,
}

impl Default for CdclSolver {
    fn default() -> Self {
        Self {
            solver: batsat::Solver::new(batsat::SolverOpts::default(), SolverCallbacks::default()),
            clause_buffer: Vec::new(),
        }
    }
}

impl CdclSolver {
    pub fn new_variable(&mut self) -> u32 {
        self.solver.new_var_default().idx()
    }

    /// Adds `clause`, and creates any of its variables that the solver does not have yet.
    pub fn add_clause(&mut self, clause: &[Lit]) {
        self.clause_buffer.clear();
        for literal in clause {
            let variable = self.solver.var_of_int(literal.variable() as u32);
            self.clause_buffer
                .push(batsat::Lit::new(variable, literal.is_positive()));
        }
        self.solver.add_clause_reuse(&mut self.clause_buffer);
    }

    /// Returns whether there is a model modulo `theory`, or `None` at the conflict limit.
    pub fn solve(&mut self, theory: &mut impl batsat::Theory) -> Option<bool> {
        self.solver.cb_mut().remaining_conflict_count = CONFLICT_LIMIT;
        let result = self.solver.solve_limited_th(theory, &[]);
        (result != lbool::UNDEF).then_some(result == lbool::TRUE)
    }

    /// Returns true if the last model makes `literal` true.
    pub fn is_true(&self, literal: Lit) -> bool {
        self.solver.value_lit(literal.into()) == lbool::TRUE
    }

    /// Returns the literals that are assigned at decision level 0.
    pub fn fixed_literals(&self) -> &[batsat::Lit] {
        self.solver.proved_at_lvl_0()
    }

    pub fn variable_count(&self) -> usize {
        self.solver.num_vars() as usize
    }

    pub fn propagation_count(&self) -> u64 {
        self.solver.num_propagations()
    }

    pub fn decision_count(&self) -> u64 {
        self.solver.num_decisions()
    }

    pub fn conflict_count(&self) -> u64 {
        self.solver.num_conflicts()
    }

    /// Returns a refutation of `input_clauses`, which the solver has found unsatisfiable.
    pub fn extract_refutation(
        &self,
        input_clauses: &ClauseList,
        variable_count: usize,
    ) -> Refutation {
        Refutation::from_proof_log(input_clauses, &self.solver.cb().proof_log, variable_count)
    }
}

impl Callbacks for SolverCallbacks {
    fn on_new_clause(&mut self, clause: &[batsat::Lit], kind: ClauseKind) {
        if kind != ClauseKind::Axiom {
            self.proof_log
                .learned_clauses
                .push(clause.iter().copied().map(Lit::from));
            self.remaining_conflict_count = self.remaining_conflict_count.saturating_sub(1);
        }
    }

    fn on_delete_clause(&mut self, clause: &[batsat::Lit]) {
        self.proof_log
            .record_deletion(clause.iter().copied().map(Lit::from));
    }

    fn stop(&self) -> bool {
        crate::limits::count_step();
        self.remaining_conflict_count == 0
    }
}
