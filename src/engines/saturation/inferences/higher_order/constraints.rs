//! The treatment of a conclusion with constraints that first-order unification left unsolved.

use super::substitution::Substitution;
use super::unification::enumerate_unifiers;
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::proof_state::ProofState;
use crate::engines::saturation::simplifications::simplify_and_enqueue;
use crate::logic::Incompleteness;

/// Enqueues the instances of the newest clause `id` that solve the disequations `constraints`. If
/// there are none, enqueues the clause itself if it has few enough constraints and none is flex.
pub fn solve_constraints(state: &mut ProofState, id: ClauseId, constraints: &[Literal]) {
    // The enumeration of unifiers is bounded.
    state.add_incompleteness(Incompleteness::NOT_FIRST_ORDER);
    let mode = state.mode();
    let conclusion = state.clauses()[id];
    let terms = state.terms_mut();
    let sides = || constraints.iter().flat_map(|literal| literal.sides);
    let is_abstraction = constraints.len() <= mode.max_abstractions as usize
        && !sides().any(|side| terms.is_flex(side));
    let mut unifiers = Vec::new();
    if sides().any(|side| terms.is_higher_order(side)) {
        let pairs = constraints
            .iter()
            .map(|literal| literal.decode_sides(terms))
            .collect();
        let identity = Substitution::new(conclusion.variable_bound.into());
        unifiers = enumerate_unifiers(terms, mode, identity, pairs);
    }
    if unifiers.is_empty() {
        if is_abstraction {
            simplify_and_enqueue(state, id);
        } else {
            state.discard_from(id);
        }
        return;
    }
    for unifier in unifiers {
        let bindings = unifier.encode_bindings(state.terms_mut(), conclusion.variable_bound.into());
        let inference = state.build_instance(id, &bindings);
        let mut instance = conclusion.derive_child(id, inference, unifier.variable_bound());
        instance.generating_parents = conclusion.generating_parents;
        if let Some(instance) = state.add_clause_within(instance, mode.max_clause_size) {
            simplify_and_enqueue(state, instance);
        }
    }
}
