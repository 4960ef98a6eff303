//! Forward demodulation: rewriting a clause to normal form with the active unit clauses.
//!
//! Rewriting a whole side of a unit equation does not always make the equation redundant. The
//! condition for that is from Duarte and Korovin, "Ground Joinability and Connectedness in the
//! Superposition Calculus" (2022). Completion, where all clauses are units, does not need it.

use super::outcome::Simplification;
use crate::engines::saturation::clause::{ClauseId, RewriteStep};
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};
use crate::engines::saturation::terms::TermId;
use crate::logic::Incompleteness;

pub fn demodulate(state: &mut ProofState, id: ClauseId) -> Simplification {
    let checks_root_steps = !state.input_properties().has_only_units;
    normalize_clause(state, id, checks_root_steps)
}

/// Rewrites the clause `id` with definitions that are about to be deleted, and returns what remains
/// of it. Every step is safe, but a result that is not in normal form loses completeness.
pub fn unfold_definitions(state: &mut ProofState, id: ClauseId) -> Option<ClauseId> {
    let simplification = normalize_clause(state, id, false);
    let RuleInputs {
        active,
        completeness,
        ..
    } = state.rule_inputs();
    if active.demodulators().is_limit_reached() {
        completeness.add_reason(Incompleteness::RESOURCE_LIMIT);
    }
    simplification.remaining_clause(id)
}

/// Returns true if `step`, which yields `reduct`, may rewrite the clause `id`. A step that may lose
/// completeness is permitted only if the search waives completeness.
pub fn try_permit_step(
    inputs: &mut RuleInputs,
    id: ClauseId,
    step: RewriteStep,
    reduct: TermId,
) -> bool {
    !inputs.completeness.is_complete()
        || !may_lose_completeness(inputs, id, step, reduct)
        || inputs.completeness.try_waive()
}

#[inline]
fn normalize_clause(
    state: &mut ProofState,
    id: ClauseId,
    checks_root_steps: bool,
) -> Simplification {
    let mut inputs = state.rule_inputs();
    let literals = inputs.clauses.literals(id);
    let demodulators = inputs.active.demodulators_mut();
    demodulators.normalize_literals(
        inputs.terms,
        inputs.ordering,
        inputs.clauses,
        literals,
        inputs.literal_buffer,
    );
    if demodulators.steps().is_empty() {
        return Simplification::Unchanged;
    }
    if let [unit] = literals
        && inputs.completeness.is_complete()
    {
        if checks_root_steps {
            undo_forbidden_root_steps(&mut inputs, id);
        }
        if inputs.literal_buffer[0].sides == unit.sides {
            return Simplification::Unchanged;
        }
    }
    Simplification::from_replacement(state.replace_by_normal_form(id))
}

/// Restores each side of the unit clause `id` in the literal buffer if its root step is forbidden.
fn undo_forbidden_root_steps(inputs: &mut RuleInputs, id: ClauseId) {
    for (side_index, side) in inputs.clauses.literals(id)[0].sides.into_iter().enumerate() {
        let demodulators = inputs.active.demodulators();
        let Some(&step) = demodulators.steps().iter().find(|step| step.redex == side) else {
            continue;
        };
        let reduct = demodulators.get_reduct(inputs.terms, side);
        if !try_permit_step(inputs, id, step, reduct) {
            inputs.literal_buffer[0].sides[side_index] = side;
        }
    }
}

/// Returns true if the clause `id` is a unit equation, `step` rewrites a whole side that may be a
/// variant of the demodulator's side, and the other side is not greater than `reduct`.
fn may_lose_completeness(
    inputs: &mut RuleInputs,
    id: ClauseId,
    step: RewriteStep,
    reduct: TermId,
) -> bool {
    let RuleInputs {
        terms,
        ordering,
        clauses,
        ..
    } = inputs;
    let [literal] = clauses.literals(id) else {
        return false;
    };
    let Some(side_index) = literal.sides.iter().position(|&side| side == step.redex) else {
        return false;
    };
    let demodulator_sides = clauses.literals(step.demodulator)[0].sides;
    let may_be_variant = demodulator_sides
        .iter()
        .any(|&side| terms.size(side) == terms.size(step.redex));
    literal.is_positive_equation()
        && may_be_variant
        && !ordering.is_greater(terms, literal.sides[1 - side_index], reduct)
}
