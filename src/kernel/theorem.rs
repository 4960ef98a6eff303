//! Checks a whole refutation.

use super::rejection::{Rejection, RuleError};
use super::rules::RuleChecker;
use super::step::{Rule, Step};
use crate::logic::{Problem, Role, Term, TermBank};

/// A refutation of a problem's axioms and negated conjectures that the kernel has checked.
#[derive(Clone, Debug)]
pub struct Theorem {
    steps: Vec<Step>,
    input_indices: Vec<usize>,
}

/// Checks that each of `steps` satisfies its rule, and that the last one is `$false`.
///
/// The formulas of `problem` are in `problem_bank`, and the terms of `steps` in `proof_bank`. The
/// kernel compares each input step with the problem's formula, so it does not matter how
/// `proof_bank` was made, and it copies nothing from `problem_bank`.
pub fn check_refutation(
    problem_bank: &TermBank,
    problem: &Problem,
    proof_bank: &mut TermBank,
    steps: Vec<Step>,
) -> Result<Theorem, Rejection> {
    let mut checker = RuleChecker::new(problem_bank, problem, proof_bank);
    check_each_step(&mut checker, &steps)?;
    let last_index = steps.len().saturating_sub(1);
    if checker.get_asserted_formula(&steps, last_index) != Ok(Term::FALSE) {
        return Err(Rejection {
            step: last_index,
            error: RuleError::NotARefutation,
        });
    }
    let input_indices = collect_used_inputs(&steps);
    Ok(Theorem {
        steps,
        input_indices,
    })
}

/// Checks that each of `steps` satisfies its rule. That establishes no theorem. The parameters are
/// those of [`check_refutation`].
pub fn check_steps(
    problem_bank: &TermBank,
    problem: &Problem,
    proof_bank: &mut TermBank,
    steps: &[Step],
) -> Result<(), Rejection> {
    check_each_step(
        &mut RuleChecker::new(problem_bank, problem, proof_bank),
        steps,
    )
}

fn check_each_step(checker: &mut RuleChecker, steps: &[Step]) -> Result<(), Rejection> {
    for (index, step) in steps.iter().enumerate() {
        crate::limits::poll();
        let result = checker.check_step(&steps[..index], step);
        result.map_err(|error| Rejection { step: index, error })?;
    }
    Ok(())
}

/// Returns the sorted indices of the inputs that the last of `steps` depends on.
fn collect_used_inputs(steps: &[Step]) -> Vec<usize> {
    let mut is_used = vec![false; steps.len()];
    is_used[steps.len() - 1] = true;
    let mut input_indices = Vec::new();
    for (index, step) in steps.iter().enumerate().rev() {
        if !is_used[index] {
            continue;
        }
        for parent in step.rule.parents() {
            is_used[parent] = true;
        }
        if let Rule::Input(input_index) = step.rule {
            input_indices.push(input_index);
        }
    }
    input_indices.sort_unstable();
    input_indices.dedup();
    input_indices
}

impl Theorem {
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Returns the sorted indices of the problem's inputs that the proof depends on.
    pub fn input_indices(&self) -> &[usize] {
        &self.input_indices
    }

    /// Returns true if `problem` has a goal that the proof does not use, which shows that the
    /// axioms are inconsistent.
    pub fn ignores_goal(&self, problem: &Problem) -> bool {
        let is_axiom = |&index: &usize| problem.inputs[index].role == Role::Axiom;
        self.input_indices.iter().all(is_axiom) && problem.has_goal()
    }
}
