//! The inputs of a problem by role, so that an attempt need not scan the inputs of a library.

use super::problem::{Problem, Role};
use super::term::Term;
use super::term_bank::TermBank;

/// An index of the inputs of one problem, which follows the problem as it grows and shrinks.
#[derive(Default)]
pub struct InputTable {
    axiom_indices: Vec<usize>,
    axioms: Vec<Term>,
    goal_indices: Vec<usize>,
    first_polymorphic_index: Option<usize>,
}

impl InputTable {
    /// Creates the table of `problem` without reading its terms. `first_polymorphic_index` is that
    /// of a table of `problem`, or of a problem that starts with its inputs.
    pub fn restore(problem: &Problem, first_polymorphic_index: Option<usize>) -> Self {
        let input_count = problem.inputs.len();
        let mut table = Self {
            // The spare capacity is for the inputs that follow.
            axiom_indices: Vec::with_capacity(2 * input_count),
            axioms: Vec::with_capacity(2 * input_count),
            goal_indices: Vec::new(),
            first_polymorphic_index: first_polymorphic_index.filter(|&index| index < input_count),
        };
        table.classify_new_inputs(problem);
        table
    }

    /// Adds the inputs that have been appended to `problem`.
    pub fn add_new_inputs(&mut self, bank: &TermBank, problem: &Problem) {
        if self.first_polymorphic_index.is_none() {
            self.first_polymorphic_index = (self.input_count()..problem.inputs.len())
                .find(|&index| bank.has_type_variables(problem.inputs[index].formula));
        }
        self.classify_new_inputs(problem);
    }

    /// Removes all but the first `input_count` inputs.
    pub fn truncate(&mut self, input_count: usize) {
        let is_retained = |index: &usize| *index < input_count;
        let axiom_count = self.axiom_indices.partition_point(is_retained);
        let goal_count = self.goal_indices.partition_point(is_retained);
        self.axiom_indices.truncate(axiom_count);
        self.axioms.truncate(axiom_count);
        self.goal_indices.truncate(goal_count);
        self.first_polymorphic_index = self.first_polymorphic_index.filter(is_retained);
    }

    pub fn axiom_indices(&self) -> &[usize] {
        &self.axiom_indices
    }

    /// Returns the formulas of the inputs at [`Self::axiom_indices`].
    pub fn axioms(&self) -> &[Term] {
        &self.axioms
    }

    /// Returns the indices of the conjectures and the negated conjectures.
    pub fn goal_indices(&self) -> &[usize] {
        &self.goal_indices
    }

    /// Returns the index of the first input that has a type variable.
    pub fn first_polymorphic_index(&self) -> Option<usize> {
        self.first_polymorphic_index
    }

    pub fn has_goal(&self) -> bool {
        !self.goal_indices.is_empty()
    }

    pub fn has_conjecture(&self, problem: &Problem) -> bool {
        self.iter_conjectures(problem).next().is_some()
    }

    /// Returns true if `problem` has a conjecture, and each of its conjectures is also an axiom.
    pub fn has_leaked_conjecture(&self, problem: &Problem) -> bool {
        let mut conjectures = self.iter_conjectures(problem);
        self.has_conjecture(problem) && conjectures.all(|formula| self.axioms.contains(&formula))
    }

    fn iter_conjectures(&self, problem: &Problem) -> impl Iterator<Item = Term> {
        let goals = self
            .goal_indices
            .iter()
            .map(|&index| &problem.inputs[index]);
        goals
            .filter(|input| input.role == Role::Conjecture)
            .map(|input| input.formula)
    }

    fn input_count(&self) -> usize {
        self.axiom_indices.len() + self.goal_indices.len()
    }

    fn classify_new_inputs(&mut self, problem: &Problem) {
        for (input_index, input) in problem.inputs.iter().enumerate().skip(self.input_count()) {
            if input.role == Role::Axiom {
                self.axiom_indices.push(input_index);
                self.axioms.push(input.formula);
            } else {
                self.goal_indices.push(input_index);
            }
        }
    }
}
