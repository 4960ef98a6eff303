//! Statements and clauses, each with the source that justifies it.

use crate::kernel::Axiom;
use crate::logic::{Term, TermBank};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal {
    pub atom: Term,
    pub positive: bool,
}

/// Returns the disjunction of `literals` as a formula.
pub fn make_clause_formula(bank: &mut TermBank, literals: &[Literal]) -> Term {
    let formulas: Vec<Term> = literals
        .iter()
        .map(|literal| bank.make_signed(literal.atom, literal.positive))
        .collect();
    bank.make_disjunction(&formulas)
}

/// A disjunction of literals, whose free variables and type variables are universally quantified.
#[derive(Clone, Debug)]
pub struct Clause {
    pub literals: SmallVec<Literal, 4>,
    pub source: Source,
    /// The index of the input whose clausification gave this clause, if any.
    pub input_index: Option<usize>,
    /// True if the clause comes from the conjecture or from a negated conjecture.
    pub is_goal: bool,
}

/// A closed formula that is assumed for all values of its type variables.
#[derive(Clone, Copy, Debug)]
pub struct Statement {
    pub formula: Term,
    pub source: Source,
    /// The index of the input that the statement comes from, if any.
    pub input_index: Option<usize>,
    /// True if the statement comes from the conjecture or from a negated conjecture.
    pub is_goal: bool,
}

impl Statement {
    /// Creates a statement that comes from no input.
    pub(super) fn auxiliary(formula: Term, source: Source) -> Self {
        Self {
            formula,
            source,
            input_index: None,
            is_goal: false,
        }
    }

    /// Returns a clause that belongs to the same input as this statement.
    pub(super) fn make_clause(&self, literals: SmallVec<Literal, 4>, source: Source) -> Clause {
        Clause {
            literals,
            source,
            input_index: self.input_index,
            is_goal: self.is_goal,
        }
    }
}

/// The formula that a statement or a clause follows from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// The problem's input at this index.
    Input(usize),
    /// The negation of the conjunction of the problem's conjectures.
    NegatedConjecture,
    /// One direction of the definition of a named subformula, whose λ-lifted form is `function`.
    /// The name implies the subformula if `positive`, and otherwise the converse holds.
    Definition {
        function: Term,
        positive: bool,
    },
    /// A formula that the kernel accepts without premises.
    Tautology(Term),
    /// A ground equation `sk(t) = v`. It follows from the Skolem axiom of `sk`, because `v` is the
    /// only witness at `t`.
    SkolemValue(Term),
    Axiom(Axiom),
    /// The formula that results from unfolding the definitions in a statement.
    Unfolded(Term),
    /// A formula that an engine derived. Its free variables have numbers below `first_variable`.
    Derived {
        formula: Term,
        variable_bound: u32,
    },
}
