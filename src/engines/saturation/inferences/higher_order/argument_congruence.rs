//! Argument congruence: from `f = g ∨ C` it derives `f X = g X ∨ C` for a fresh variable `X`.

use crate::engines::saturation::clause::{ClauseId, Inference};
use crate::engines::saturation::literal::{Literal, SidePosition};
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};
use crate::engines::saturation::simplifications::simplify_and_enqueue;
use crate::engines::saturation::terms::{FunctorKind, TermId, TermStore, single_binding};
use crate::logic::{Term, TermBank};

/// Applies the rule to each positive equation of `given` that is or may be between functions.
pub fn apply_argument_congruence(state: &mut ProofState, given: ClauseId, literals: &[Literal]) {
    for (literal_index, literal) in literals.iter().enumerate() {
        if !literal.is_positive {
            continue;
        }
        if state.terms().is_function_type(literal.ty) {
            apply_sides(state, given, literals, literal_index);
        } else if literal.ty.is_variable()
            && occurs_with_more_arguments(state.terms(), literal.sides[0])
        {
            apply_at_function_type(state, given, literal.ty);
        }
    }
}

/// Returns the variable `variable_index` with the parameter type of `function`.
pub fn build_fresh_argument(bank: &mut TermBank, function: Term, variable_index: usize) -> Term {
    let (parameter_type, _) = bank
        .types
        .as_arrow(bank.type_of(function))
        .expect("the term has a function type");
    bank.make_variable(variable_index as u32, parameter_type)
}

fn apply_sides(
    state: &mut ProofState,
    premise: ClauseId,
    literals: &[Literal],
    literal_index: usize,
) {
    let RuleInputs {
        terms,
        clauses,
        literal_buffer,
        ..
    } = state.rule_inputs();
    let variable_bound = clauses.variable_bound(premise);
    let functions = literals[literal_index].decode_sides(terms);
    let bank = terms.bank_mut();
    let argument = build_fresh_argument(bank, functions[0], variable_bound);
    let applications = functions.map(|function| bank.apply(function, &[argument]));
    let result_type = bank.type_of(applications[0]);
    let ty = terms.encode_type(result_type);
    let sides = applications.map(|application| terms.encode(application));
    literals.clone_into(literal_buffer);
    literal_buffer[literal_index] = Literal::new(sides, ty, true);
    let inference = Inference::ArgumentCongruence(SidePosition::new(literal_index, 0));
    if let Some(id) = state.add_conclusion(inference, [premise, ClauseId::NONE], variable_bound + 1)
    {
        simplify_and_enqueue(state, id);
    }
}

/// Returns true if the head symbol of `term` also occurs with one more argument.
fn occurs_with_more_arguments(terms: &TermStore, term: TermId) -> bool {
    if term.is_variable() {
        return false;
    }
    let FunctorKind::Symbol { symbol, arity } = terms.functor(term).kind else {
        return false;
    };
    terms.has_functor(FunctorKind::Symbol {
        symbol,
        arity: arity + 1,
    })
}

/// Instantiates `type_variable` in `given` with a function type, and applies the rule to the
/// instance.
fn apply_at_function_type(state: &mut ProofState, given: ClauseId, type_variable: TermId) {
    let variable_bound = state.clauses().variable_bound(given);
    let terms = state.terms_mut();
    let types = &mut terms.bank_mut().types;
    let parameter_type = types.make_variable(variable_bound as u32);
    let result_type = types.make_variable(variable_bound as u32 + 1);
    let function_type = types.make_arrow(parameter_type, result_type);
    let bindings = single_binding(type_variable, terms.encode_type(function_type));
    let inference = state.build_instance(given, &bindings);
    let Some(instance) =
        state.add_conclusion(inference, [given, ClauseId::NONE], variable_bound + 2)
    else {
        return;
    };
    // `given` subsumes the instance, so only the conclusion from it is enqueued.
    state.activate_unindexed(instance);
    let literals = state.clauses().literals(instance).to_vec();
    let is_function_equation =
        |literal: &Literal| literal.is_positive && state.terms().is_function_type(literal.ty);
    if let Some(literal_index) = literals.iter().position(is_function_equation) {
        apply_sides(state, instance, &literals, literal_index);
    }
}
