//! The axioms of equality, as leanCoP adds them to a matrix.

use super::encoding::{ClauseOrigin, EncodedClause, Encoder, SignedAtom};
use super::ids::FunctorId;
use super::terms::{TermId, TermList};

/// Appends reflexivity to `clauses`. If they have a positive equation, also appends symmetry,
/// transitivity and the congruence axioms.
pub fn add_equality_axioms(encoder: &mut Encoder, clauses: &mut Vec<EncodedClause>) {
    let terms = encoder.terms_mut();
    let has_equations = clauses
        .iter()
        .any(|clause| clause.has_input_equation(terms));
    let [ty, x, y, z] = [0, 1, 2, 3].map(TermId::variable);
    let [x_is_x, x_is_y, y_is_x, y_is_z, x_is_z] = [[x, x], [x, y], [y, x], [y, z], [x, z]]
        .map(|[left, right]| terms.intern_equation(ty, left, right));
    clauses.push(EncodedClause {
        origin: ClauseOrigin::Reflexivity,
        ..make_axiom(&[positive(x_is_x)], 2)
    });
    if !has_equations {
        return;
    }
    clauses.push(make_axiom(&[positive(y_is_x), negative(x_is_y)], 3));
    clauses.push(make_axiom(
        &[positive(x_is_z), negative(x_is_y), negative(y_is_z)],
        4,
    ));
    for index in FunctorId::EQUALITY.index() + 1..encoder.functors().len() {
        crate::limits::count_step();
        let info = &encoder.functors()[index];
        if info.first_rewritable_argument() < info.arity {
            clauses.push(make_congruence_axiom(encoder, FunctorId::new(index)));
        }
    }
}

/// Returns the axiom that equal arguments of `functor` give equal values or equivalent atoms.
fn make_congruence_axiom(encoder: &mut Encoder, functor: FunctorId) -> EncodedClause {
    let info = &encoder.functors()[functor.index()];
    let type_count = info.first_rewritable_argument();
    let argument_count = info.arity - type_count;
    let signature = encoder.encode_signature(functor);
    let (argument_types, result_type) = signature.split_at(argument_count);
    let terms = encoder.terms_mut();

    let mut variable_count = type_count as u32;
    let mut left_arguments: TermList = (0..variable_count).map(TermId::variable).collect();
    let mut right_arguments = left_arguments.clone();
    let mut literals = Vec::new();
    for &ty in argument_types {
        let left = TermId::variable(variable_count);
        let right = TermId::variable(variable_count + 1);
        variable_count += 2;
        left_arguments.push(left);
        right_arguments.push(right);
        literals.push(negative(terms.intern_equation(ty, left, right)));
    }
    let left = terms.intern(functor, &left_arguments);
    let right = terms.intern(functor, &right_arguments);
    match result_type.first() {
        Some(&ty) => literals.push(positive(terms.intern_equation(ty, left, right))),
        None => literals.extend([negative(left), positive(right)]),
    }
    make_axiom(&literals, variable_count)
}

fn make_axiom(literals: &[SignedAtom], variable_count: u32) -> EncodedClause {
    EncodedClause {
        literals: literals.into(),
        variable_count,
        origin: ClauseOrigin::EqualityAxiom,
        variable_sources: Box::default(),
    }
}

fn positive(atom: TermId) -> SignedAtom {
    SignedAtom {
        atom,
        is_positive: true,
    }
}

fn negative(atom: TermId) -> SignedAtom {
    SignedAtom {
        atom,
        is_positive: false,
    }
}
