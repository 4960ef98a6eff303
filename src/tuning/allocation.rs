//! Allocates a total time among runs so that they solve as many problems as possible.
//!
//! This is a budgeted maximum coverage problem. It is solved greedily, and then by an integer
//! linear program that starts from the greedy solution. The scheduler interleaves its runs, so an
//! allocation fits several cores whenever its sum fits and no run exceeds the time limit.

use super::run_times::SolutionTimes;
use good_lp::{
    Constraint, Expression, ProblemVariables, Solution, SolverModel, Variable, WithTimeLimit,
    microlp, variable,
};
use std::collections::BTreeMap;
use std::time::Duration;

/// The objective weights of a problem's first, second and third solution. Redundant solutions
/// generalize to similar problems.
const COVERAGE_WEIGHTS: [f64; 3] = [1.0, 0.25, 0.1];
/// The budget of a run is the maximal one, halved up to this many times.
const MAX_HALVING_COUNT: u32 = 5;
/// The integer program considers the runs of a greedy allocation of this multiple of the total.
const CANDIDATE_BUDGET_FACTOR: f64 = 1.5;

/// An instance of the allocation problem. A solution is a budget in ticks for each run.
#[derive(Clone, Copy)]
pub struct AllocationProblem<'a> {
    /// For each run, its solution times on all problems.
    pub times: &'a [SolutionTimes],
    /// For each run, the fraction of the problems to which it applies, and on which it uses time.
    pub applicability: &'a [f64],
    /// For each run, the budget that it has from the previous stage.
    pub min_budgets: &'a [u64],
    pub problem_weights: &'a [f64],
    /// The maximal budget of one run.
    pub max_budget: u64,
    /// The maximal cost of all runs together.
    pub total_budget: f64,
}

/// An increase of one run's budget.
#[derive(Clone, Copy)]
struct BudgetIncrement {
    run_index: usize,
    old_budget: u64,
    new_budget: u64,
}

/// An increment, and the binary variable that says whether a solution includes it.
struct IncrementVariable {
    increment: BudgetIncrement,
    variable: Variable,
    is_in_greedy_solution: bool,
}

/// Problems that the integer program cannot tell apart.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ProblemGroup {
    /// The number of runs that solve such a problem within their minimal budgets.
    solution_count: usize,
    /// The indices of the increments that add a solution.
    increment_indices: Vec<usize>,
}

#[derive(Default)]
struct IntegerProgram {
    variables: ProblemVariables,
    constraints: Vec<Constraint>,
}

impl AllocationProblem<'_> {
    /// Returns the solution that the integer program finds within `timeout` if it is feasible and
    /// better than the greedy one, and otherwise the greedy solution.
    pub fn solve(&self, timeout: Duration) -> Vec<u64> {
        let greedy_budgets = self.solve_greedily();
        let max_cost = self.total_budget.max(self.compute_cost(&greedy_budgets));
        if let Some(budgets) = self.solve_integer_program(&greedy_budgets, timeout)
            && self.compute_cost(&budgets) <= max_cost
            && self.compute_coverage(&budgets) > self.compute_coverage(&greedy_budgets)
        {
            return budgets;
        }
        greedy_budgets
    }

    /// Returns the expected number of ticks that `budgets` use on a problem.
    pub fn compute_cost(&self, budgets: &[u64]) -> f64 {
        let runs = budgets.iter().zip(self.applicability);
        runs.map(|(&budget, fraction)| budget as f64 * fraction)
            .sum()
    }

    /// Returns the value of the objective function for `budgets`.
    pub fn compute_coverage(&self, budgets: &[u64]) -> f64 {
        let solution_counts = self.count_solutions(budgets);
        let mut coverage = 0.0;
        for (solution_count, weight) in solution_counts.into_iter().zip(self.problem_weights) {
            coverage += weight * COVERAGE_WEIGHTS.iter().take(solution_count).sum::<f64>();
        }
        coverage
    }

    /// Repeatedly applies the affordable increment with the best ratio of coverage to cost.
    pub fn solve_greedily(&self) -> Vec<u64> {
        let mut budgets = self.min_budgets.to_vec();
        while let Some(increment) = self.find_best_increment(&budgets) {
            budgets[increment.run_index] = increment.new_budget;
        }
        budgets
    }

    fn find_best_increment(&self, budgets: &[u64]) -> Option<BudgetIncrement> {
        let solution_counts = self.count_solutions(budgets);
        let remaining_budget = self.total_budget - self.compute_cost(budgets);
        let mut best_increment = None;
        let mut best_ratio = 0.0;
        for (run_index, &old_budget) in budgets.iter().enumerate() {
            for new_budget in self.iter_budgets_above(old_budget) {
                let increment = BudgetIncrement {
                    run_index,
                    old_budget,
                    new_budget,
                };
                let mut gain = 0.0;
                for (problem_index, &solution_count) in solution_counts.iter().enumerate() {
                    if self.adds_solution(increment, problem_index)
                        && let Some(coverage_weight) = COVERAGE_WEIGHTS.get(solution_count)
                    {
                        gain += self.problem_weights[problem_index] * coverage_weight;
                    }
                }
                let cost = self.compute_increment_cost(increment);
                if cost <= remaining_budget && gain / cost > best_ratio {
                    best_ratio = gain / cost;
                    best_increment = Some(increment);
                }
            }
        }
        best_increment
    }

    fn solve_integer_program(&self, greedy_budgets: &[u64], timeout: Duration) -> Option<Vec<u64>> {
        let mut program = IntegerProgram::default();
        let increments = self.add_increment_variables(&mut program, greedy_budgets);
        let objective = self.add_coverage_variables(&mut program, &increments);
        let solution = program
            .variables
            .maximise(objective)
            .using(microlp)
            .with_time_limit(timeout.as_secs_f64())
            .with_all(program.constraints)
            .solve()
            .ok()?;
        let mut budgets = self.min_budgets.to_vec();
        for entry in increments {
            if solution.value(entry.variable) > 0.5 {
                budgets[entry.increment.run_index] = entry.increment.new_budget;
            }
        }
        Some(budgets)
    }

    /// Adds a variable for each step between consecutive budgets of each candidate run. A step
    /// requires the previous step of its run, and all steps together must fit the total budget.
    fn add_increment_variables(
        &self,
        program: &mut IntegerProgram,
        greedy_budgets: &[u64],
    ) -> Vec<IncrementVariable> {
        let relaxed_problem = Self {
            total_budget: CANDIDATE_BUDGET_FACTOR * self.total_budget,
            ..*self
        };
        let relaxed_budgets = relaxed_problem.solve_greedily();
        let mut increments = Vec::new();
        let mut relative_cost = Expression::default();
        for (run_index, &min_budget) in self.min_budgets.iter().enumerate() {
            if greedy_budgets[run_index] == 0 && relaxed_budgets[run_index] == 0 {
                continue;
            }
            let mut old_budget = min_budget;
            let mut previous_variable: Option<Variable> = None;
            for new_budget in self.iter_budgets_above(min_budget) {
                let increment = BudgetIncrement {
                    run_index,
                    old_budget,
                    new_budget,
                };
                let is_in_greedy_solution = greedy_budgets[run_index] >= new_budget;
                let definition = variable().binary().initial(u8::from(is_in_greedy_solution));
                let variable = program.variables.add(definition);
                relative_cost +=
                    variable * (self.compute_increment_cost(increment) / self.total_budget);
                if let Some(previous) = previous_variable {
                    program.constraints.push((variable - previous).leq(0));
                }
                increments.push(IncrementVariable {
                    increment,
                    variable,
                    is_in_greedy_solution,
                });
                old_budget = new_budget;
                previous_variable = Some(variable);
            }
        }
        let used_fraction = self.compute_cost(self.min_budgets) / self.total_budget;
        let free_fraction = (1.0 - used_fraction).max(0.0);
        program.constraints.push(relative_cost.leq(free_fraction));
        increments
    }

    /// Adds a variable for each further solution of each group of problems, bounded by the number
    /// of selected increments that solve the group. Returns the objective function.
    fn add_coverage_variables(
        &self,
        program: &mut IntegerProgram,
        increments: &[IncrementVariable],
    ) -> Expression {
        let mut objective = Expression::default();
        for (group, weight) in self.group_problems(increments) {
            if weight <= 0.0 || group.solution_count >= COVERAGE_WEIGHTS.len() {
                continue;
            }
            let mut slack = Expression::default();
            let mut greedy_solution_count = 0;
            for &increment_index in &group.increment_indices {
                let entry = &increments[increment_index];
                slack += entry.variable;
                greedy_solution_count += usize::from(entry.is_in_greedy_solution);
            }
            let coverage_weights = COVERAGE_WEIGHTS[group.solution_count..]
                .iter()
                .take(group.increment_indices.len());
            for (solution_index, coverage_weight) in coverage_weights.enumerate() {
                let initial_value = u8::from(solution_index < greedy_solution_count);
                let definition = variable().clamp(0, 1).initial(initial_value);
                let has_solution = program.variables.add(definition);
                objective += has_solution * (weight * coverage_weight);
                slack -= has_solution;
            }
            program.constraints.push(slack.geq(0));
        }
        objective
    }

    /// Returns the total weight of the problems in each group.
    fn group_problems(&self, increments: &[IncrementVariable]) -> BTreeMap<ProblemGroup, f64> {
        let solution_counts = self.count_solutions(self.min_budgets);
        let mut weights = BTreeMap::new();
        for (problem_index, solution_count) in solution_counts.into_iter().enumerate() {
            let increment_indices = (0..increments.len())
                .filter(|&index| self.adds_solution(increments[index].increment, problem_index))
                .collect();
            let group = ProblemGroup {
                solution_count,
                increment_indices,
            };
            *weights.entry(group).or_default() += self.problem_weights[problem_index];
        }
        weights
    }

    /// Iterates in ascending order over the permitted budgets of a run that exceed `budget`.
    fn iter_budgets_above(&self, budget: u64) -> impl Iterator<Item = u64> {
        (0..=MAX_HALVING_COUNT)
            .rev()
            .map(|halving_count| self.max_budget >> halving_count)
            .filter(move |&candidate| candidate > budget)
    }

    fn compute_increment_cost(&self, increment: BudgetIncrement) -> f64 {
        let added_ticks = increment.new_budget - increment.old_budget;
        added_ticks as f64 * self.applicability[increment.run_index]
    }

    /// Returns true if the run solves the problem within the new budget and not within the old one.
    fn adds_solution(&self, increment: BudgetIncrement, problem_index: usize) -> bool {
        let time = self.times[increment.run_index][problem_index];
        time.is_some_and(|ticks| increment.old_budget < ticks && ticks <= increment.new_budget)
    }

    /// Returns, for each problem, the number of runs that solve it within their `budgets`.
    fn count_solutions(&self, budgets: &[u64]) -> Vec<usize> {
        let mut solution_counts = vec![0; self.problem_weights.len()];
        for (times, &budget) in self.times.iter().zip(budgets) {
            for (solution_count, time) in solution_counts.iter_mut().zip(times) {
                if budget > 0 && time.is_some_and(|ticks| ticks <= budget) {
                    *solution_count += 1;
                }
            }
        }
        solution_counts
    }
}
