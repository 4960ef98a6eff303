//! Bounded higher-order unification on the λ-terms of the term bank.
//!
//! Patterns are solved exactly. Other flex-rigid pairs branch on abstraction, decomposition,
//! projection and imitation. The unifiers only propose instances of a clause, so a wrong one costs
//! time but not soundness.

use super::substitution::{Substitution, build_parameters};
use crate::engines::saturation::mode::Mode;
use crate::engines::saturation::terms::TermStore;
use crate::limits::with_stack_growth;
use crate::logic::{Term, TermBank, TermView, Type};
use std::ops::ControlFlow::{self, Break, Continue};

/// The maximum number of pairs that one enumeration examines.
const MAX_STEPS: u32 = 300;
const STEP_COST: u64 = 150;

/// Returns at most `mode.max_unifiers` extensions of `substitution` that unify `pairs`.
pub fn enumerate_unifiers(
    terms: &mut TermStore,
    mode: &Mode,
    substitution: Substitution,
    pairs: Vec<[Term; 2]>,
) -> Vec<Substitution> {
    let mut search = UnifierSearch {
        bank: terms.bank_mut(),
        mode,
        unifiers: Vec::new(),
        step_count: 0,
    };
    search.solve(UnificationProblem {
        substitution,
        pairs,
        depth: 0,
    });
    let UnifierSearch {
        unifiers,
        step_count,
        ..
    } = search;
    terms.charge(STEP_COST * u64::from(step_count));
    unifiers
}

/// A partial unifier with the pairs that remain. The pairs may have loose de Bruijn indices.
#[derive(Clone)]
struct UnificationProblem {
    substitution: Substitution,
    pairs: Vec<[Term; 2]>,
    /// The number of flex-rigid bindings so far.
    depth: u32,
}

impl UnificationProblem {
    fn bind(&mut self, bank: &mut TermBank, variable: Term, value: Term) {
        self.substitution
            .bind(bank, variable, value, &mut self.pairs);
    }
}

struct UnifierSearch<'a> {
    bank: &'a mut TermBank,
    mode: &'a Mode,
    unifiers: Vec<Substitution>,
    step_count: u32,
}

impl UnifierSearch<'_> {
    fn solve(&mut self, mut problem: UnificationProblem) {
        while self.step_count < MAX_STEPS && self.unifiers.len() < self.mode.max_unifiers as usize {
            self.step_count += 1;
            let pair_indices = 0..problem.pairs.len();
            let Some(pair_index) =
                pair_indices.min_by_key(|&index| self.rank_pair(problem.pairs[index]))
            else {
                self.unifiers.push(problem.substitution);
                return;
            };
            let [left, right] = problem.pairs[pair_index];
            if let Some(types) = self.find_type_mismatch(left, right) {
                if !problem
                    .substitution
                    .unify_types(self.bank, types, &mut problem.pairs)
                {
                    return;
                }
                continue;
            }
            problem.pairs.swap_remove(pair_index);
            if left != right && self.solve_pair(&mut problem, left, right).is_break() {
                return;
            }
        }
    }

    /// Returns the types of the terms if they differ, or else the first different type arguments of
    /// their common head symbol.
    fn find_type_mismatch(&self, left: Term, right: Term) -> Option<[Type; 2]> {
        let types = [self.bank.type_of(left), self.bank.type_of(right)];
        if types[0] != types[1] {
            return Some(types);
        }
        let (left_symbol, left_types, _) = self.bank.as_symbol_application(left)?;
        let (right_symbol, right_types, _) = self.bank.as_symbol_application(right)?;
        if left_symbol != right_symbol {
            return None;
        }
        let mut pairs = left_types
            .iter()
            .zip(right_types)
            .map(|(&left, &right)| [left, right]);
        pairs.find(|[left, right]| left != right)
    }

    /// Transforms a pair of different terms of one type. Breaks if `problem` has failed or if all
    /// its branches have been searched.
    fn solve_pair(
        &mut self,
        problem: &mut UnificationProblem,
        left: Term,
        right: Term,
    ) -> ControlFlow<()> {
        for [pattern, other] in [[left, right], [right, left]] {
            if let Some(value) = self.solve_pattern(pattern, other) {
                let (head, _) = self.bank.spine(pattern);
                problem.bind(self.bank, head, value);
                return Continue(());
            }
        }
        let is_lambda = |term: Term| matches!(self.bank.view(term), TermView::Lambda(_));
        if is_lambda(left) || is_lambda(right) {
            problem
                .pairs
                .push([left, right].map(|side| self.bank.open_lambda(side).1));
            return Continue(());
        }
        let (left_head, left_arguments) = self.bank.spine(left);
        let (right_head, right_arguments) = self.bank.spine(right);
        if left_head == right_head && left_arguments.len() == right_arguments.len() {
            for (&left, &right) in left_arguments.iter().zip(right_arguments) {
                problem.pairs.push([left, right]);
            }
            return Continue(());
        }
        match (self.is_flex(left), self.is_flex(right)) {
            (true, true) => return self.solve_flex_flex(problem, left, right),
            (true, false) => self.branch_flex_rigid(problem, left, right),
            (false, true) => self.branch_flex_rigid(problem, right, left),
            (false, false) => {}
        }
        Break(())
    }

    fn is_flex(&self, term: Term) -> bool {
        let (head, _) = self.bank.spine(term);
        matches!(self.bank.view(head), TermView::Variable(_))
    }

    fn is_pattern(&self, term: Term) -> bool {
        let (_, arguments) = self.bank.spine(term);
        self.is_flex(term) && self.bank.are_distinct_bound_variables(arguments)
    }

    /// Returns 0 for a pair that needs no branching, 1 for flex-rigid, and 2 for flex-flex.
    fn rank_pair(&self, pair: [Term; 2]) -> usize {
        if pair.iter().any(|&side| self.is_pattern(side)) {
            return 0;
        }
        pair.iter().filter(|&&side| self.is_flex(side)).count()
    }

    /// If `pattern` is a pattern, returns the value of its head that makes it equal to `other`.
    fn solve_pattern(&mut self, pattern: Term, other: Term) -> Option<Term> {
        if !self.is_pattern(pattern) {
            return None;
        }
        let (head, parameters) = self.bank.spine(pattern);
        let parameters = parameters.to_vec();
        let value = self.bank.solve_pattern(&parameters, other)?;
        (!self.bank.contains_any_subterm(value, &[head])).then_some(value)
    }

    /// Tries decomposition, and otherwise binds both heads to functions that ignore their
    /// arguments.
    fn solve_flex_flex(
        &mut self,
        problem: &mut UnificationProblem,
        left: Term,
        right: Term,
    ) -> ControlFlow<()> {
        let unifier_count = self.unifiers.len();
        self.branch_on_last_arguments(problem, left, right);
        if self.unifiers.len() > unifier_count {
            return Break(());
        }
        let ty = self.bank.type_of(left);
        let common_value = problem.substitution.create_variable(self.bank, ty);
        for side in [left, right] {
            let (head, arguments) = self.bank.spine(side);
            let arguments = arguments.to_vec();
            let value = self.bank.make_lambdas(&arguments, common_value);
            problem.bind(self.bank, head, value);
        }
        Continue(())
    }

    /// Searches the branch that decomposes `F a = g b` into `F = g` and `a = b`.
    fn branch_on_last_arguments(&mut self, problem: &UnificationProblem, left: Term, right: Term) {
        let last_arguments = [left, right].map(|side| self.bank.spine(side).1.last().copied());
        let [Some(left_argument), Some(right_argument)] = last_arguments else {
            return;
        };
        let functions = [left, right].map(|side| {
            let argument_count = self.bank.spine(side).1.len();
            self.bank.truncate_arguments(side, argument_count - 1)
        });
        let mut branch = problem.clone();
        branch.pairs.push(functions);
        branch.pairs.push([left_argument, right_argument]);
        with_stack_growth(|| self.solve(branch));
    }

    fn branch_flex_rigid(&mut self, problem: &UnificationProblem, flex: Term, rigid: Term) {
        let (head, arguments) = self.bank.spine(flex);
        let arguments = arguments.to_vec();
        let is_closed = !self.bank.has_loose_indices(flex) && !self.bank.has_loose_indices(rigid);
        // The likeliest solution abstracts each occurrence of an argument in `rigid`. If there is
        // no occurrence, it is a constant function, and is tried last.
        let contains_arguments = is_closed && self.bank.contains_any_subterm(rigid, &arguments);
        let is_abstractable = is_closed && !self.bank.contains_any_subterm(rigid, &[head]);
        let abstraction = is_abstractable.then(|| self.bank.abstract_subterms(&arguments, rigid));
        if contains_arguments && let Some(value) = abstraction {
            self.branch_on_binding(problem.clone(), flex, rigid, value);
        }
        self.branch_on_last_arguments(problem, flex, rigid);
        if problem.depth < self.mode.unification_depth {
            let parameters = build_parameters(self.bank, &arguments);
            let mut body_heads = parameters.clone();
            let (rigid_head, _) = self.bank.spine(rigid);
            if !self.bank.has_loose_indices(rigid_head) {
                body_heads.push(rigid_head);
            }
            let result_type = self.bank.type_of(flex);
            for body_head in body_heads {
                let mut branch = problem.clone();
                if let Some(body) = branch.substitution.build_general_body(
                    self.bank,
                    body_head,
                    &parameters,
                    result_type,
                ) {
                    let value = self.bank.make_lambdas(&arguments, body);
                    self.branch_on_binding(branch, flex, rigid, value);
                }
            }
        }
        if !contains_arguments && let Some(value) = abstraction {
            self.branch_on_binding(problem.clone(), flex, rigid, value);
        }
    }

    /// Searches `branch` with the pair `flex = rigid`, after binding the head of `flex` to `value`.
    fn branch_on_binding(
        &mut self,
        mut branch: UnificationProblem,
        flex: Term,
        rigid: Term,
        value: Term,
    ) {
        let (head, _) = self.bank.spine(flex);
        branch.pairs.push([flex, rigid]);
        branch.depth += 1;
        branch.bind(self.bank, head, value);
        with_stack_growth(|| self.solve(branch));
    }
}
