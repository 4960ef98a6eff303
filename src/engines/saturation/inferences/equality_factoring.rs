//! Equality factoring, which includes ordinary factoring.
//!
//! From `s = t ∨ u = v ∨ C`, where `σ` unifies `s` and `u`, it derives `(t ≠ v ∨ u = v ∨ C)σ`.

use super::premise::{append_remaining_literals, is_side_maximal};
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::literal::{Literal, SidePosition};
use crate::engines::saturation::proof_state::RuleInputs;
use crate::engines::saturation::unification::VariableBank::Main;

/// Calls `visit` with each maximal side of the positive literal `literal_index`, and each side of
/// another positive literal that it may be factored with.
pub fn for_each_factoring(
    literals: &[Literal],
    literal_index: usize,
    mut visit: impl FnMut(SidePosition, SidePosition),
) {
    let literal = &literals[literal_index];
    debug_assert!(literal.is_positive);
    for (other_index, other) in literals.iter().enumerate() {
        if other_index == literal_index
            || !other.is_positive
            || other.is_predicate() != literal.is_predicate()
        {
            continue;
        }
        for side_index in 0..literal.maximal_sides().len() {
            for other_side_index in 0..other.side_count() {
                visit(
                    SidePosition::new(literal_index, side_index),
                    SidePosition::new(other_index, other_side_index),
                );
            }
        }
    }
}

/// Factors the sides of `premise` at `removed` and `kept` into the literal buffer. Returns false if
/// they do not unify or if the ordering forbids the inference.
pub fn factor_equality(
    inputs: &mut RuleInputs,
    premise: ClauseId,
    removed: SidePosition,
    kept: SidePosition,
) -> bool {
    let literals = inputs.clauses.literals(premise);
    let [removed_side, removed_other_side] = removed.sides(literals);
    let [kept_side, kept_other_side] = kept.sides(literals);
    let removed_type = literals[removed.literal_index()].ty;
    let kept_type = literals[kept.literal_index()].ty;
    let RuleInputs {
        terms,
        unifier,
        clauses,
        ..
    } = inputs;
    unifier.reset(clauses.variable_bound(premise));
    let is_unifiable = unifier.unify(terms, Main.scope(removed_type), Main.scope(kept_type))
        && unifier.unify(terms, Main.scope(removed_side), Main.scope(kept_side));
    if !is_unifiable || !is_side_maximal(inputs, literals, removed, Main) {
        return false;
    }
    let disequation = Literal::new([removed_other_side, kept_other_side], removed_type, false);
    let disequation = inputs
        .unifier
        .instantiate_literal(inputs.terms, &disequation, Main);
    inputs.literal_buffer.clear();
    inputs.literal_buffer.push(disequation);
    append_remaining_literals(inputs, literals, removed, Main);
    true
}
