//! Instances for predicate variables that unification and matching do not find.
//!
//! A Leibniz predicate turns `∀P. P a ⇒ P b` into the equation `a = b`. An induction predicate is
//! the goal as a function of one of its variables, which instantiates an induction axiom.

use crate::logic::{Term, TermBank};

/// The maximum number of induction predicates for one goal.
pub const MAX_INDUCTION_PREDICATES: usize = 8;

/// The side of a Leibniz predicate's equation on which its parameter stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterSide {
    /// `λx. x = a`
    Left,
    /// `λx. a = x`, whose η-normal form is the partial application `(=) a`.
    Right,
}

/// Returns `λx₀ … xₙ. xᵢ = aᵢ` for the `arguments` `a₀ … aₙ` of a predicate variable, where `i` is
/// `argument_index`. The equation is negated if `positive` is false.
pub fn build_leibniz_predicate(
    bank: &mut TermBank,
    arguments: &[Term],
    argument_index: usize,
    parameter_side: ParameterSide,
    positive: bool,
) -> Term {
    let argument = arguments[argument_index];
    let de_bruijn_index = arguments.len() - 1 - argument_index;
    let parameter = bank.make_bound(de_bruijn_index as u32, bank.type_of(argument));
    let equation = match parameter_side {
        ParameterSide::Left => bank.make_equation(parameter, argument),
        ParameterSide::Right => bank.make_equation(argument, parameter),
    };
    let body = bank.make_signed(equation, positive);
    bank.make_lambdas(arguments, body)
}

/// Returns `λx. ∀ȳ. goal`, where `x` replaces `induction_term`, a variable or a closed term, and
/// `ȳ` are the `generalized_variables`.
pub fn build_induction_predicate(
    bank: &mut TermBank,
    goal: Term,
    induction_term: Term,
    generalized_variables: &[Term],
) -> Term {
    let generalized_goal = bank.close_universally(generalized_variables, goal);
    bank.abstract_subterms(&[induction_term], generalized_goal)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::logic::Type;

    #[test]
    fn leibniz_predicate_compares_the_selected_argument() {
        let mut bank = TermBank::new();
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| bank.make_variable(index, Type::INDIVIDUAL));

        let predicate = build_leibniz_predicate(&mut bank, &[a, b], 0, ParameterSide::Left, true);
        assert_eq!(bank.apply(predicate, &[c, d]), bank.make_equation(c, a));

        let predicate = build_leibniz_predicate(&mut bank, &[a, b], 1, ParameterSide::Right, false);
        let equation = bank.make_equation(b, d);
        assert_eq!(bank.apply(predicate, &[c, d]), bank.make_negation(equation));
    }

    #[test]
    fn induction_predicate_quantifies_the_generalized_variables() {
        let mut bank = TermBank::new();
        let [x, y, z] = [0, 1, 2].map(|index| bank.make_variable(index, Type::INDIVIDUAL));
        let goal = bank.make_equation(x, y);
        let predicate = build_induction_predicate(&mut bank, goal, x, &[y]);
        let instance = bank.make_equation(z, y);
        assert_eq!(
            bank.apply(predicate, &[z]),
            bank.close_universally(&[y], instance)
        );
    }
}
