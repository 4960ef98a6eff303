//! The axioms and the negated conjecture, and the order in which they enter the tableau.
//!
//! The goal is processed at once. An axiom with more than the mode's base delay, because of its
//! premise rank or its learned rank, is deferred until a round's priority threshold reaches it.

use super::formulas::Tableau;
use super::guide::Guide;
use super::ids::StatementId;
use super::mode::Mode;
use super::queue::Cost;
use crate::kernel::StepId;
use crate::logic::{Formula, Problem, Term, TermBank, Type};
use crate::prepare::{Definitions, IntroducedSymbols, ProofBuilder, Statement, collect_statements};

pub struct StatementTable {
    statements: Vec<Statement>,
    definitions: Definitions,
    /// For each statement, the delay of processing it and of its instances.
    delays: Vec<f32>,
    /// The statements that have not been processed yet.
    deferred: Vec<StatementId>,
    /// Without a goal, every statement is treated as part of the goal.
    has_goal: bool,
}

impl StatementTable {
    /// Collects the statements of `problem`, except the definitions that `mode` unfolds.
    pub fn new(
        bank: &mut TermBank,
        problem: &Problem,
        introduced_symbols: &mut IntroducedSymbols,
        mode: &Mode,
    ) -> Self {
        let mut statements = collect_statements(bank, problem, introduced_symbols);
        let unfold = mode.unfold.restrict_to_dialect(problem.dialect);
        let definitions =
            Definitions::extract(bank, &mut statements, unfold, mode.max_unfolded_size);
        Self {
            statements,
            definitions,
            delays: Vec::new(),
            deferred: Vec::new(),
            has_goal: problem.has_goal(),
        }
    }

    /// Computes the delay of each statement, and either processes or defers it.
    pub fn schedule_statements(
        &mut self,
        tableau: &mut Tableau,
        problem: &Problem,
        mode: &Mode,
        guide: &Guide,
    ) {
        debug_assert!(self.delays.is_empty(), "the statements are scheduled once");
        for index in 0..self.statements.len() {
            let id = StatementId::new(index);
            let delay = self.compute_delay(tableau.bank_mut(), problem, mode, guide, id);
            self.delays.push(delay);
            if delay <= mode.axiom_delay {
                self.assert_unfolded(tableau, mode, id);
            } else {
                self.deferred.push(id);
            }
        }
    }

    pub fn process_deferred(&mut self, tableau: &mut Tableau, mode: &Mode, id: StatementId) {
        self.deferred.retain(|&other| other != id);
        self.assert_unfolded(tableau, mode, id);
    }

    pub fn deferred(&self) -> &[StatementId] {
        &self.deferred
    }

    /// Returns the cost of processing a statement, which is also the base cost of its instances.
    pub fn cost(&self, id: StatementId) -> Cost {
        Cost {
            generation: 0.0,
            delay: self.delays[id.index()],
        }
    }

    pub fn find_input_index(&self, id: StatementId) -> Option<usize> {
        self.statements[id.index()].input_index
    }

    pub fn iter_processed(&self) -> impl Iterator<Item = (StatementId, &Statement)> {
        let ids = (0..self.statements.len()).map(StatementId::new);
        ids.zip(&self.statements)
            .filter(|(id, _)| !self.deferred.contains(id))
    }

    /// Adds the steps that derive a statement, with its definitions unfolded, from the inputs.
    pub fn justify_statement(&mut self, justifier: &mut ProofBuilder, id: StatementId) -> StepId {
        justifier.derive_unfolded_statement(&mut self.definitions, &self.statements[id.index()])
    }

    fn is_axiom(&self, id: StatementId) -> bool {
        self.has_goal && !self.statements[id.index()].is_goal
    }

    fn compute_delay(
        &mut self,
        bank: &mut TermBank,
        problem: &Problem,
        mode: &Mode,
        guide: &Guide,
        id: StatementId,
    ) -> f32 {
        if !self.is_axiom(id) {
            return 0.0;
        }
        let Statement {
            formula,
            input_index: input,
            ..
        } = self.statements[id.index()];
        let unfolded = self.definitions.unfold_term(bank, formula);
        let logic_delay = if is_pure_logic(bank, unfolded) {
            mode.logic_delay
        } else {
            0.0
        };
        let log_rank = input.map_or(0.0, |input_index| problem.inputs[input_index].log_rank());
        mode.axiom_delay
            + logic_delay
            + mode.premise_delay * log_rank
            + guide.compute_axiom_shift(bank, formula)
    }

    fn assert_unfolded(&mut self, tableau: &mut Tableau, mode: &Mode, id: StatementId) {
        let formula = self.statements[id.index()].formula;
        let unfolded = self.definitions.unfold_term(tableau.bank_mut(), formula);
        let generation = if self.is_axiom(id) {
            mode.axiom_generation
        } else {
            0.0
        };
        tableau.assert_statement(unfolded, id, generation);
    }
}

/// Returns true if `formula` is quantified and has only logical and Boolean constants. Such an
/// axiom is usually a tautology.
fn is_pure_logic(bank: &TermBank, formula: Term) -> bool {
    matches!(bank.view_formula(formula), Formula::Quantified(..))
        && bank
            .collect_constants(&[formula])
            .into_iter()
            .all(|constant| bank.type_of(constant) == Type::BOOL)
}
