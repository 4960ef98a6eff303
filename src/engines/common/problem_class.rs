//! The syntactic classes of problems that call for different modes.

use crate::logic::{Dialect, Formula, Problem, Symbol, Term, TermBank, TermView, Type};
use serde::{Deserialize, Serialize};

/// A first-order problem with more formulas than this is dominated by premise selection.
const MAX_SMALL_PROBLEM_FORMULAS: usize = 250;

/// The class of a problem. The discriminant is a feature of the trees in strategy files, so the
/// order of the variants is fixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ProblemClass {
    /// Each formula is an equation or its negation.
    Unit,
    /// No formula has an equation.
    Relational,
    /// The problem has equations, and also predicates or connectives.
    Equational,
    /// The problem is first-order and has over 250 formulas.
    Large,
    /// The problem is written in THF.
    #[serde(rename = "higher")]
    HigherOrder,
}

impl ProblemClass {
    pub const ALL: [Self; 5] = [
        Self::Unit,
        Self::Relational,
        Self::Equational,
        Self::Large,
        Self::HigherOrder,
    ];

    pub fn classify(bank: &TermBank, problem: &Problem) -> Self {
        if problem.dialect == Dialect::Thf {
            return Self::HigherOrder;
        }
        if problem.inputs.len() > MAX_SMALL_PROBLEM_FORMULAS {
            return Self::Large;
        }
        let formulas: Vec<Term> = problem.inputs.iter().map(|input| input.formula).collect();
        let mut has_equations = false;
        let mut has_other_formulas = false;
        bank.walk(&formulas, |term| {
            match bank.view_formula(term) {
                Formula::Equal(..) => has_equations = true,
                Formula::Not(_) | Formula::Quantified(..) => {}
                _ => has_other_formulas |= bank.type_of(term) == Type::BOOL,
            }
            // `∀y. x = y` is stored η-reduced, so `=` can occur with fewer than two arguments.
            if let TermView::Constant(Symbol::EQUAL, [operand_type]) = bank.view(term) {
                has_equations |= *operand_type != Type::BOOL;
            }
            true
        });
        match (has_equations, has_other_formulas) {
            (false, _) => Self::Relational,
            (true, false) => Self::Unit,
            (true, true) => Self::Equational,
        }
    }
}
