//! Views Boolean terms as formulas, and builds formulas.

use super::signature::Symbol;
use super::term::Term;
use super::term_bank::TermBank;
use super::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connective {
    And,
    Or,
    Implies,
    Iff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Forall,
    Exists,
}

/// The outermost logical structure of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formula {
    Truth(bool),
    Not(Term),
    Binary(Connective, Term, Term),
    /// A quantifier and its predicate. Terms are η-reduced, so that need not be a λ-term.
    Quantified(Quantifier, Term),
    /// An equation between terms that are not Boolean.
    Equal(Term, Term),
    /// A condition and two branches, of any type.
    If(Term, Term, Term),
    /// Any other term.
    Atom,
}

impl Connective {
    /// Returns `(result, [left, right])` such that the connective has the value `result` exactly
    /// when its left operand is `left` or its right operand is `right`. Equivalence has no such
    /// form.
    pub fn as_disjunction(self) -> Option<(bool, [bool; 2])> {
        match self {
            Self::And => Some((false, [false, false])),
            Self::Or => Some((true, [true, true])),
            Self::Implies => Some((true, [false, true])),
            Self::Iff => None,
        }
    }
}

impl TermBank {
    #[inline]
    pub fn view_formula(&self, term: Term) -> Formula {
        let Some((symbol, types, arguments)) = self.as_symbol_application(term) else {
            return Formula::Atom;
        };
        match (symbol, arguments) {
            (Symbol::FALSE, []) => Formula::Truth(false),
            (Symbol::TRUE, []) => Formula::Truth(true),
            (Symbol::NOT, &[inner]) => Formula::Not(inner),
            (Symbol::AND, &[left, right]) => Formula::Binary(Connective::And, left, right),
            (Symbol::OR, &[left, right]) => Formula::Binary(Connective::Or, left, right),
            (Symbol::IMPLIES, &[left, right]) => Formula::Binary(Connective::Implies, left, right),
            (Symbol::EQUAL, &[left, right]) if types[0] == Type::BOOL => {
                Formula::Binary(Connective::Iff, left, right)
            }
            (Symbol::EQUAL, &[left, right]) => Formula::Equal(left, right),
            (Symbol::FORALL, &[predicate]) => Formula::Quantified(Quantifier::Forall, predicate),
            (Symbol::EXISTS, &[predicate]) => Formula::Quantified(Quantifier::Exists, predicate),
            (Symbol::IF, &[condition, then, otherwise]) => Formula::If(condition, then, otherwise),
            _ => Formula::Atom,
        }
    }

    pub fn make_negation(&mut self, formula: Term) -> Term {
        self.apply_symbol(Symbol::NOT, &[], &[formula])
    }

    /// Returns `formula` if `is_positive`, and otherwise its negation.
    pub fn make_signed(&mut self, formula: Term, is_positive: bool) -> Term {
        if is_positive {
            formula
        } else {
            self.make_negation(formula)
        }
    }

    pub fn make_binary(&mut self, connective: Connective, left: Term, right: Term) -> Term {
        match connective {
            Connective::And => self.apply_symbol(Symbol::AND, &[], &[left, right]),
            Connective::Or => self.apply_symbol(Symbol::OR, &[], &[left, right]),
            Connective::Implies => self.apply_symbol(Symbol::IMPLIES, &[], &[left, right]),
            Connective::Iff => self.make_equation(left, right),
        }
    }

    /// Returns the left-associated conjunction of `formulas`, or `$true` if there are none.
    pub fn make_conjunction(&mut self, formulas: &[Term]) -> Term {
        self.join_formulas(Connective::And, formulas)
            .unwrap_or(Term::TRUE)
    }

    /// Returns the left-associated disjunction of `formulas`, or `$false` if there are none.
    pub fn make_disjunction(&mut self, formulas: &[Term]) -> Term {
        self.join_formulas(Connective::Or, formulas)
            .unwrap_or(Term::FALSE)
    }

    fn join_formulas(&mut self, connective: Connective, formulas: &[Term]) -> Option<Term> {
        let formulas = formulas.iter().copied();
        formulas.reduce(|left, right| self.make_binary(connective, left, right))
    }

    pub fn make_equation(&mut self, left: Term, right: Term) -> Term {
        self.apply_symbol(Symbol::EQUAL, &[self.type_of(left)], &[left, right])
    }

    /// Returns `∀x. left x = right x`.
    pub fn make_pointwise_equation(&mut self, left: Term, right: Term) -> Term {
        let (parameter_type, left_body) = self.open_lambda(left);
        let (_, right_body) = self.open_lambda(right);
        let equation = self.make_equation(left_body, right_body);
        self.make_quantified(Quantifier::Forall, parameter_type, equation)
    }

    /// Returns the formula that binds de Bruijn index 0 of `body`, which has the type `ty`.
    pub fn make_quantified(&mut self, quantifier: Quantifier, ty: Type, body: Term) -> Term {
        let symbol = match quantifier {
            Quantifier::Forall => Symbol::FORALL,
            Quantifier::Exists => Symbol::EXISTS,
        };
        let predicate = self.make_lambda(ty, body);
        self.apply_symbol(symbol, &[ty], &[predicate])
    }

    /// Returns the body of the formula `quantified` with `value` for its outermost variable.
    pub fn instantiate_quantifier(&mut self, quantified: Term, value: Term) -> Term {
        match self.view_formula(quantified) {
            Formula::Quantified(_, predicate) => self.apply(predicate, &[value]),
            other => panic!("expected a quantified formula, found {other:?}"),
        }
    }

    /// Returns the universal closure of `formula` over its free `variables`, the first outermost.
    pub fn close_universally(&mut self, variables: &[Term], formula: Term) -> Term {
        let mut closure = self.replace_variables_by_indices(variables, formula);
        for &variable in variables.iter().rev() {
            closure = self.make_quantified(Quantifier::Forall, self.type_of(variable), closure);
        }
        closure
    }

    /// Removes up to `max_count` leading universal quantifiers. Returns the types of their
    /// variables, and the rest of `formula` with loose indices for them.
    pub fn strip_universals(&mut self, mut formula: Term, max_count: usize) -> (Vec<Type>, Term) {
        let mut types = Vec::new();
        while let Formula::Quantified(Quantifier::Forall, predicate) = self.view_formula(formula)
            && types.len() < max_count
        {
            let (ty, body) = self.open_lambda(predicate);
            types.push(ty);
            formula = body;
        }
        (types, formula)
    }

    /// Replaces all the leading universal quantifiers of `formula` by the free variables 0, 1, ….
    /// Returns those variables and the rest of the formula.
    pub fn open_universals(&mut self, formula: Term) -> (Vec<Term>, Term) {
        let (types, body) = self.strip_universals(formula, usize::MAX);
        let variables = self.make_variables(&types);
        let body = self.substitute_bound(body, &variables);
        (variables, body)
    }

    /// Returns the free variables 0, 1, …, with the given `types`.
    pub fn make_variables(&mut self, types: &[Type]) -> Vec<Term> {
        let numbered_types = (0..).zip(types);
        numbered_types
            .map(|(number, &ty)| self.make_variable(number, ty))
            .collect()
    }
}
