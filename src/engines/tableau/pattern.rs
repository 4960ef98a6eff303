//! A pattern clause: one clause of a universal formula, with free variables for its quantifiers
//! and with the triggers that E-matching uses to instantiate them.

use super::ids::UniversalId;
use super::mode::Mode;
use super::triggers::{Trigger, select_triggers};
use super::variables::{FreeVariableCache, Substitution, Variable, VariableSet};
use crate::logic::{Formula, Term, TermBank, TermView};
use crate::prepare::{Literal, SignedFormula, make_clause_formula};

/// One step from a universal formula towards one of its clauses, kept for proof reconstruction.
#[derive(Clone, Copy, Debug)]
pub enum InstantiationStep {
    /// Instantiates the outermost quantifier of `quantified` with `value`.
    Quantifier { quantified: Term, value: Term },
    /// Derives `left argument = right argument` from the equation `left = right`.
    Application {
        left: Term,
        right: Term,
        argument: Term,
    },
}

impl InstantiationStep {
    pub fn map_terms(self, mut map: impl FnMut(Term) -> Term) -> Self {
        match self {
            Self::Quantifier { quantified, value } => Self::Quantifier {
                quantified: map(quantified),
                value: map(value),
            },
            Self::Application {
                left,
                right,
                argument,
            } => Self::Application {
                left: map(left),
                right: map(right),
                argument: map(argument),
            },
        }
    }
}

/// A clause of a universal formula, before its triggers are selected.
#[derive(Clone, Default)]
pub struct OpenClause {
    pub steps: Vec<InstantiationStep>,
    pub literals: Vec<SignedFormula>,
    /// The variable at index `i` has the number `i`. It need not occur in `literals`.
    pub variables: Vec<Term>,
    pub type_variable_count: usize,
}

/// The result of applying a substitution to a [`PatternClause`].
pub struct InstantiatedClause {
    /// The closed literals. Those that still have a variable are joined into one universal
    /// formula, which comes last.
    pub literals: Vec<SignedFormula>,
    /// The variables that this last formula quantifies, outermost first.
    pub quantified_variables: Vec<Term>,
}

pub struct PatternClause {
    universal: UniversalId,
    clause: OpenClause,
    /// The free variables of each literal.
    literal_variables: Vec<VariableSet>,
    free_variables: VariableSet,
    flex_terms: Vec<Term>,
    flex_heads: VariableSet,
    triggers: Vec<Trigger>,
}

impl PatternClause {
    pub fn new(
        bank: &mut TermBank,
        variable_cache: &mut FreeVariableCache,
        mode: &Mode,
        clause: OpenClause,
        universal: UniversalId,
    ) -> Self {
        let atoms: Vec<Term> = clause.literals.iter().map(|&(atom, _)| atom).collect();
        let mut flex_terms = Vec::new();
        let mut flex_heads = VariableSet::EMPTY;
        bank.walk(&atoms, |term| {
            if let TermView::Applied(head, _) = bank.view(term)
                && let TermView::Variable(index) = bank.view(head)
            {
                flex_terms.push(term);
                flex_heads.insert(Variable::Term(index as usize));
            }
            // `∀ P` is the η-normal form of `∀x. P x`.
            if let Formula::Quantified(_, predicate) = bank.view_formula(term)
                && let TermView::Variable(index) = bank.view(bank.spine(predicate).0)
            {
                flex_heads.insert(Variable::Term(index as usize));
            }
            bank.has_variables(term)
        });
        let triggers = select_triggers(bank, variable_cache, mode, &clause.literals, flex_heads);
        let mut literal_variables = Vec::with_capacity(atoms.len());
        let mut free_variables = VariableSet::EMPTY;
        for atom in atoms {
            let variables = variable_cache.get(bank, atom);
            literal_variables.push(variables);
            free_variables |= variables;
        }
        Self {
            universal,
            clause,
            literal_variables,
            free_variables,
            flex_terms,
            flex_heads,
            triggers,
        }
    }

    pub fn universal(&self) -> UniversalId {
        self.universal
    }

    pub fn steps(&self) -> &[InstantiationStep] {
        &self.clause.steps
    }

    pub fn literals(&self) -> &[SignedFormula] {
        &self.clause.literals
    }

    /// Iterates over the literals, each with its free variables.
    #[inline]
    pub fn iter_literals_with_variables(
        &self,
    ) -> impl Iterator<Item = (&SignedFormula, &VariableSet)> {
        std::iter::zip(&self.clause.literals, &self.literal_variables)
    }

    pub fn term_variables(&self) -> &[Term] {
        &self.clause.variables
    }

    pub fn type_variable_count(&self) -> usize {
        self.clause.type_variable_count
    }

    /// Returns the term and type variables that occur in the literals.
    #[inline]
    pub fn free_variables(&self) -> VariableSet {
        self.free_variables
    }

    /// Returns the subterms that apply a variable to arguments.
    pub fn flex_terms(&self) -> &[Term] {
        &self.flex_terms
    }

    /// Returns the variables that are applied to arguments.
    #[inline]
    pub fn flex_heads(&self) -> VariableSet {
        self.flex_heads
    }

    #[inline]
    pub fn triggers(&self) -> &[Trigger] {
        &self.triggers
    }

    pub fn instantiate(
        &self,
        bank: &mut TermBank,
        substitution: &Substitution,
    ) -> InstantiatedClause {
        let mut literals = Vec::new();
        let mut open_literals = Vec::new();
        for &(atom, positive) in self.literals() {
            let atom = substitution.apply(bank, atom);
            if bank.has_variables(atom) {
                open_literals.push(Literal { atom, positive });
            } else {
                literals.push((atom, positive));
            }
        }
        let mut quantified_variables = Vec::new();
        if !open_literals.is_empty() {
            let body = make_clause_formula(bank, &open_literals);
            quantified_variables = bank.collect_variables(&[body]);
            literals.push((bank.close_universally(&quantified_variables, body), true));
        }
        InstantiatedClause {
            literals,
            quantified_variables,
        }
    }
}
