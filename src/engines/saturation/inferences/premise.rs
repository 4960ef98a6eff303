//! The operations on a premise that the unifying inference rules share.

use crate::engines::saturation::literal::{Literal, SidePosition};
use crate::engines::saturation::proof_state::RuleInputs;
use crate::engines::saturation::unification::VariableBank;
use std::cmp::Ordering::{Equal, Less};

/// Returns false if the unifier makes the side of `literals` at `position` less than or equal to
/// the other side of its literal.
#[inline]
pub fn is_side_maximal(
    inputs: &mut RuleInputs,
    literals: &[Literal],
    position: SidePosition,
    bank: VariableBank,
) -> bool {
    if literals[position.literal_index()].is_oriented {
        return true;
    }
    let RuleInputs {
        terms,
        ordering,
        unifier,
        ..
    } = inputs;
    let [side, other_side] = position
        .sides(literals)
        .map(|term| unifier.instantiate(terms, bank.scope(term)));
    !matches!(
        ordering.compare(terms, side, other_side),
        Some(Less | Equal)
    )
}

/// Appends to the literal buffer the instances of `literals` except the one at `removed`, and then
/// the unification constraints.
#[inline]
pub fn append_remaining_literals(
    inputs: &mut RuleInputs,
    literals: &[Literal],
    removed: SidePosition,
    bank: VariableBank,
) {
    let RuleInputs {
        terms,
        unifier,
        literal_buffer,
        ..
    } = inputs;
    for (index, literal) in literals.iter().enumerate() {
        if index != removed.literal_index() {
            literal_buffer.push(unifier.instantiate_literal(terms, literal, bank));
        }
    }
    unifier.append_constraints(terms, literal_buffer);
}
