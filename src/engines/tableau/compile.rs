//! Compiles a universal formula into pattern clauses.
//!
//! This is a partial clausification, which decomposes formulas with the same function as the full
//! one in `prepare`. It introduces no Skolem function and no definition. An existential formula, or
//! a conjunction beyond the mode's limit on distribution, remains a literal, and the tableau rules
//! decompose each of its ground instances.

use super::ids::UniversalId;
use super::mode::Mode;
use super::pattern::{InstantiationStep, OpenClause, PatternClause};
use super::variables::{FreeVariableCache, MAX_TERM_VARIABLES, MAX_TYPE_VARIABLES};
use crate::limits::{count_step, with_stack_growth};
use crate::logic::{Formula, Term, TermBank, TermView};
use crate::prepare::{Decomposition, SignedFormula, decompose};

/// Once a formula has this many clauses, its remaining conjunctions become literals.
const MAX_CLAUSES: usize = 256;
/// Once a clause has this many literals, its remaining disjunctions become literals.
const MAX_LITERALS: usize = 256;

/// Returns the pattern clauses of `formula`, or none if it has too many type variables.
pub fn compile_patterns(
    bank: &mut TermBank,
    variable_cache: &mut FreeVariableCache,
    mode: &Mode,
    formula: SignedFormula,
    universal: UniversalId,
) -> Vec<PatternClause> {
    let type_variable_count = bank.type_variable_bound(&[formula.0]) as usize;
    if type_variable_count > MAX_TYPE_VARIABLES {
        return Vec::new();
    }
    let initial = PartialClause {
        clause: OpenClause {
            type_variable_count,
            ..OpenClause::default()
        },
        pending_disjuncts: vec![formula],
        distribution_count: 0,
    };
    let mut compiler = PatternCompiler {
        bank,
        mode,
        prenex: mode.prenex,
        clauses: Vec::new(),
    };
    compiler.expand_clause(initial.clone());
    // The `∀n. P n` of an induction axiom matches a goal only if it keeps its quantifier.
    if mode.prenex && compiler.has_function_variable() {
        compiler.prenex = false;
        compiler.expand_clause(initial);
    }
    let clauses = compiler.clauses.into_iter();
    clauses
        .map(|clause| PatternClause::new(bank, variable_cache, mode, clause, universal))
        .collect()
}

#[derive(Clone)]
struct PartialClause {
    clause: OpenClause,
    /// A stack of the disjuncts that have not been decomposed yet.
    pending_disjuncts: Vec<SignedFormula>,
    distribution_count: u32,
}

struct PatternCompiler<'a> {
    bank: &'a mut TermBank,
    mode: &'a Mode,
    prenex: bool,
    clauses: Vec<OpenClause>,
}

impl PatternCompiler<'_> {
    fn has_function_variable(&self) -> bool {
        let mut variables = self.clauses.iter().flat_map(|clause| &clause.variables);
        variables.any(|&variable| self.bank.is_function(variable))
    }

    /// Decomposes the pending disjuncts of `partial`, and adds the resulting clauses.
    fn expand_clause(&mut self, mut partial: PartialClause) {
        while let Some(disjunct) = partial.pending_disjuncts.pop() {
            count_step();
            let (formula, positive) = disjunct;
            let literal_count = partial.clause.literals.len();
            let is_unit = literal_count == 0 && partial.pending_disjuncts.is_empty();
            let is_within_limits = self.clauses.len() < MAX_CLAUSES
                && partial.clause.variables.len() < MAX_TERM_VARIABLES;
            let can_distribute =
                is_within_limits && partial.distribution_count < self.mode.max_distributions;
            match decompose(self.bank, disjunct) {
                Decomposition::Constant(true) => return,
                Decomposition::Constant(false) => {}
                Decomposition::Equivalent(inner) => partial.pending_disjuncts.push(inner),
                Decomposition::Disjunctions(cases)
                    if cases.len() == 1 && literal_count < MAX_LITERALS =>
                {
                    partial.pending_disjuncts.extend(cases[0].into_iter().rev());
                }
                Decomposition::Disjunctions(cases)
                    if cases.len() == 2 && can_distribute && self.mode.distribute_equivalences =>
                {
                    partial.distribution_count += 1;
                    for disjuncts in &cases {
                        self.expand_with(partial.clone(), disjuncts);
                    }
                    return;
                }
                Decomposition::Conjunction(conjuncts)
                    if can_distribute || is_within_limits && is_unit =>
                {
                    if !is_unit {
                        partial.distribution_count += 1;
                    }
                    for conjunct in conjuncts {
                        self.expand_with(partial.clone(), &[conjunct]);
                    }
                    return;
                }
                Decomposition::Quantified {
                    predicate,
                    is_universal: true,
                } if is_within_limits && (is_unit || self.prenex) => {
                    let value = self.add_argument_variable(&mut partial.clause, predicate);
                    let step = InstantiationStep::Quantifier {
                        quantified: formula,
                        value,
                    };
                    partial.clause.steps.push(step);
                    let body = self.bank.apply(predicate, &[value]);
                    partial.pending_disjuncts.push((body, positive));
                }
                _ => {
                    if let Formula::Equal(left, right) = self.bank.view_formula(formula)
                        && positive
                        && is_within_limits
                        && self.bank.is_function(left)
                    {
                        self.expand_pointwise(partial.clone(), left, right);
                    }
                    partial.clause.literals.push(disjunct);
                }
            }
        }
        self.add_clause(partial.clause);
    }

    fn expand_with(&mut self, mut partial: PartialClause, disjuncts: &[SignedFormula]) {
        partial.pending_disjuncts.extend(disjuncts.iter().rev());
        with_stack_growth(|| self.expand_clause(partial));
    }

    /// Expands `partial` with the disjunct `left x = right x` for a new variable `x`.
    fn expand_pointwise(&mut self, mut partial: PartialClause, left: Term, right: Term) {
        let argument = self.add_argument_variable(&mut partial.clause, left);
        partial.clause.steps.push(InstantiationStep::Application {
            left,
            right,
            argument,
        });
        let left_value = self.bank.apply(left, &[argument]);
        let right_value = self.bank.apply(right, &[argument]);
        let equation = self.bank.make_equation(left_value, right_value);
        self.expand_with(partial, &[(equation, true)]);
    }

    /// Adds to `clause` a variable that has the argument type of `function`, and returns it.
    fn add_argument_variable(&mut self, clause: &mut OpenClause, function: Term) -> Term {
        let function_type = self.bank.type_of(function);
        let (argument_type, _) = self
            .bank
            .types
            .as_arrow(function_type)
            .expect("`function` has an arrow type");
        let variable = self
            .bank
            .make_variable(clause.variables.len() as u32, argument_type);
        clause.variables.push(variable);
        variable
    }

    /// Applies destructive equality resolution, and adds `clause` unless it is a duplicate.
    fn add_clause(&mut self, mut clause: OpenClause) {
        while let Some((literal_index, [variable, value])) = self.find_solved_literal(&clause) {
            clause.literals.remove(literal_index);
            let mut substitute = |term| {
                self.bank
                    .substitute_variables(term, |_, other| (other == variable).then_some(value))
            };
            for (atom, _) in &mut clause.literals {
                *atom = substitute(*atom);
            }
            for step in &mut clause.steps {
                *step = step.map_terms(&mut substitute);
            }
        }
        if self
            .clauses
            .iter()
            .all(|other| other.literals != clause.literals)
        {
            self.clauses.push(clause);
        }
    }

    /// Returns the index and `[x, t]` of the first literal `x ≠ t` where `x` does not occur in `t`.
    fn find_solved_literal(&self, clause: &OpenClause) -> Option<(usize, [Term; 2])> {
        for (literal_index, &(atom, positive)) in clause.literals.iter().enumerate() {
            if !positive && let Formula::Equal(left, right) = self.bank.view_formula(atom) {
                for [variable, value] in [[left, right], [right, left]] {
                    if matches!(self.bank.view(variable), TermView::Variable(_))
                        && !self.bank.collect_variables(&[value]).contains(&variable)
                    {
                        return Some((literal_index, [variable, value]));
                    }
                }
            }
        }
        None
    }
}
