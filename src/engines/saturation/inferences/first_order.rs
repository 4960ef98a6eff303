//! The application of the superposition calculus to the given clause.

use super::equality_factoring::{factor_equality, for_each_factoring};
use super::equality_resolution::resolve_equality;
use super::extensionality_resolution::ExtensionalityResolution;
use super::higher_order::solve_constraints;
use super::superposition::{Superposition, find_superpositions};
use crate::engines::saturation::clause::{ClauseId, Inference};
use crate::engines::saturation::index::superposition::{FromTerm, IntoTerm, enumerate_eligible};
use crate::engines::saturation::literal::SidePosition;
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};
use crate::engines::saturation::simplifications::simplify_and_enqueue;

const SIZE_ESTIMATE_COST: u64 = 8;

/// Performs all inferences between the clause `given` and the active clauses, which include it.
pub fn generate_first_order(
    state: &mut ProofState,
    extensionality: &mut ExtensionalityResolution,
    given: ClauseId,
) {
    debug_assert!(state.clauses().is_active(given));
    let mut candidates = find_superpositions(state.rule_inputs(), given);
    if state.mode().extensionality {
        extensionality.add_given_clause(state.terms(), state.clauses(), given, &mut candidates);
    }
    if let Some(size_limit) = state.size_limit() {
        state
            .terms_mut()
            .charge(SIZE_ESTIMATE_COST * candidates.len() as u64);
        candidates.retain(|candidate| {
            candidate.estimate_size(state.terms(), state.clauses()) <= size_limit
        });
    }
    perform_superpositions(state, candidates);

    let literals = state.clauses().literals(given).to_vec();
    let parents = [given, ClauseId::NONE];
    for (literal_index, literal) in enumerate_eligible(&literals) {
        if literal.is_positive {
            for_each_factoring(&literals, literal_index, |removed, kept| {
                if factor_equality(&mut state.rule_inputs(), given, removed, kept) {
                    state.counters_mut().equality_factoring_count += 1;
                    process_conclusion(state, Inference::EqualityFactoring(removed, kept), parents);
                }
            });
        } else if literal.is_disequation() {
            let position = SidePosition::new(literal_index, 0);
            if resolve_equality(&mut state.rule_inputs(), given, position) {
                state.counters_mut().equality_resolution_count += 1;
                process_conclusion(state, Inference::EqualityResolution(position), parents);
            }
        }
    }
}

/// Repeats the unifying inference that derived the clause `id`, which leaves its substitution in
/// the unifier. Returns false if it fails.
pub fn repeat_inference(inputs: &mut RuleInputs, id: ClauseId) -> bool {
    let [main, side] = inputs.clauses[id].parents;
    match inputs.clauses[id].inference {
        Inference::Superposition { from, into, within } => {
            let [from_term, _] = from.sides(inputs.clauses.literals(side));
            let superposition = Superposition {
                from: FromTerm {
                    term: from_term,
                    clause: side,
                    position: from,
                },
                into: IntoTerm {
                    term: into,
                    clause: main,
                    position: within,
                },
            };
            superposition.unify(inputs) && superposition.build_conclusion(inputs)
        }
        Inference::EqualityResolution(position) => resolve_equality(inputs, main, position),
        Inference::EqualityFactoring(removed, kept) => factor_equality(inputs, main, removed, kept),
        inference => unreachable!("{inference:?} is not a unifying inference"),
    }
}

fn perform_superpositions(state: &mut ProofState, candidates: Vec<Superposition>) {
    // The candidates for one pair of terms are adjacent, and one failure to unify holds for all of
    // them. It does not for a variable, whose type differs between clauses.
    let mut non_unifiable_pair = None;
    for superposition in candidates {
        let pair = [superposition.from.term, superposition.into.term];
        if non_unifiable_pair == Some(pair) {
            continue;
        }
        let mut inputs = state.rule_inputs();
        if !superposition.unify(&mut inputs) {
            if !superposition.from.term.is_variable() {
                non_unifiable_pair = Some(pair);
            }
        } else if superposition.build_conclusion(&mut inputs) {
            state.counters_mut().superposition_count += 1;
            process_conclusion(state, superposition.to_inference(), superposition.parents());
        }
    }
}

/// Stores the conclusion in the literal buffer, and enqueues it or the instances that solve its
/// unification constraints.
fn process_conclusion(state: &mut ProofState, inference: Inference, parents: [ClauseId; 2]) {
    let RuleInputs {
        unifier,
        literal_buffer,
        ..
    } = state.rule_inputs();
    let constraints = literal_buffer[literal_buffer.len() - unifier.constraint_count()..].to_vec();
    let variable_bound = unifier.variable_count();
    let Some(id) = state.add_conclusion(inference, parents, variable_bound) else {
        return;
    };
    if constraints.is_empty() {
        simplify_and_enqueue(state, id);
    } else {
        solve_constraints(state, id, &constraints);
    }
}
