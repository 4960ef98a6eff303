//! Equality resolution: from `s ≠ t ∨ C`, where `σ` unifies `s` and `t`, it derives `Cσ`.

use super::premise::append_remaining_literals;
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::literal::SidePosition;
use crate::engines::saturation::proof_state::RuleInputs;
use crate::engines::saturation::unification::VariableBank::Main;

/// Resolves the disequation at `position` of `premise` into the literal buffer. Returns false if
/// its sides do not unify.
pub fn resolve_equality(
    inputs: &mut RuleInputs,
    premise: ClauseId,
    position: SidePosition,
) -> bool {
    let literals = inputs.clauses.literals(premise);
    let [left, right] = position.sides(literals);
    inputs.unifier.reset(inputs.clauses.variable_bound(premise));
    if !inputs
        .unifier
        .unify(inputs.terms, Main.scope(left), Main.scope(right))
    {
        return false;
    }
    inputs.literal_buffer.clear();
    append_remaining_literals(inputs, literals, position, Main);
    true
}
