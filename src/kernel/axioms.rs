//! The axioms of higher-order logic with Henkin semantics and choice.

use crate::logic::{Connective, Symbol, Term, TermBank, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axiom {
    /// `∀f g. (∀x. f x = g x) ⇒ f = g`
    Extensionality,
    /// `∀p x. p x ⇒ p (ε p)`
    Choice,
    /// `∀x. (ι y. x = y) = x`
    Description,
}

impl Axiom {
    pub const ALL: [Self; 3] = [Self::Extensionality, Self::Choice, Self::Description];

    /// Returns the name of the axiom in a printed proof.
    pub fn name(self) -> &'static str {
        match self {
            Self::Extensionality => "extensionality",
            Self::Choice => "choice",
            Self::Description => "description",
        }
    }

    /// Builds the axiom as a closed polymorphic formula.
    pub fn build_formula(self, bank: &mut TermBank) -> Term {
        let domain = bank.types.make_variable(0);
        let range = bank.types.make_variable(1);
        let element = bank.make_variable(2, domain);
        match self {
            Self::Extensionality => {
                let function_type = bank.types.make_arrow(domain, range);
                let left = bank.make_variable(0, function_type);
                let right = bank.make_variable(1, function_type);
                let pointwise_equation = bank.make_pointwise_equation(left, right);
                let equation = bank.make_equation(left, right);
                let body = bank.make_binary(Connective::Implies, pointwise_equation, equation);
                bank.close_universally(&[left, right], body)
            }
            Self::Choice => {
                let predicate_type = bank.types.make_arrow(domain, Type::BOOL);
                let predicate = bank.make_variable(0, predicate_type);
                let choice_term = bank.apply_symbol(Symbol::CHOICE, &[domain], &[predicate]);
                let antecedent = bank.apply(predicate, &[element]);
                let consequent = bank.apply(predicate, &[choice_term]);
                let body = bank.make_binary(Connective::Implies, antecedent, consequent);
                bank.close_universally(&[predicate, element], body)
            }
            Self::Description => {
                let singleton = bank.apply_symbol(Symbol::EQUAL, &[domain], &[element]);
                let description_term =
                    bank.apply_symbol(Symbol::DESCRIPTION, &[domain], &[singleton]);
                let body = bank.make_equation(description_term, element);
                bank.close_universally(&[element], body)
            }
        }
    }
}
