//! Primitive substitution, which instantiates a predicate variable with formulas that unification
//! never produces.

use super::clausification::try_clausify;
use super::substitution::{Substitution, build_parameters};
use crate::engines::common::instantiation::{
    MAX_INDUCTION_PREDICATES, ParameterSide, build_induction_predicate, build_leibniz_predicate,
};
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::clausifier::Clausifier;
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::proof_state::ProofState;
use crate::engines::saturation::simplifications::simplify_and_enqueue;
use crate::logic::{Formula, Symbol, Term, TermBank, Type};

// The least `primitive_substitution_level` at which each kind of value is used.
const EQUATION_LEVEL: u32 = 1;
const TRUTH_VALUE_LEVEL: u32 = 2;
const CONNECTIVE_LEVEL: u32 = 3;

/// A value for a predicate variable, with the substitution that has allocated its fresh variables.
struct Candidate {
    substitution: Substitution,
    value: Term,
}

/// Instantiates the head of each flex atom in the `literals` of `given`.
pub fn apply_primitive_substitution(
    state: &mut ProofState,
    clausifier: &mut Clausifier,
    goal_predicates: &[Term],
    given: ClauseId,
    literals: &[Literal],
) {
    let mode = state.mode();
    let clause = state.clauses()[given];
    if mode.primitive_substitution_level < EQUATION_LEVEL
        || clause.primitive_substitution_count > 0
        || clause.derivation_depth > mode.primitive_substitution_depth
    {
        return;
    }
    let identity = Substitution::new(clause.variable_bound.into());
    let mut visited_heads = Vec::new();
    for literal in literals {
        let terms = state.terms_mut();
        if !literal.is_predicate() || !terms.is_flex(literal.sides[0]) {
            continue;
        }
        let [atom, _] = literal.decode_sides(terms);
        let bank = terms.bank_mut();
        let (head, arguments) = bank.spine(atom);
        let arguments = arguments.to_vec();
        let with_identity = |value| Candidate {
            substitution: identity.clone(),
            value,
        };
        let equations = build_leibniz_values(bank, head, &arguments, literal.is_positive);
        let mut candidates: Vec<Candidate> = equations.into_iter().map(with_identity).collect();
        // The other values do not depend on the occurrence, so they are tried once for each head.
        if !visited_heads.contains(&head) {
            visited_heads.push(head);
            candidates.extend(build_logical_values(
                bank,
                &identity,
                &arguments,
                mode.primitive_substitution_level,
            ));
            candidates.extend(goal_predicates.iter().copied().map(with_identity));
        }
        for candidate in candidates {
            instantiate_head(state, clausifier, given, head, candidate);
        }
    }
}

/// Returns the conjecture as an induction predicate of each of its outermost variables.
pub fn build_goal_predicates(bank: &mut TermBank, clausifier: &mut Clausifier) -> Vec<Term> {
    let negated_conjecture = clausifier.build_negated_conjecture(bank);
    let Some(Formula::Not(conjecture)) =
        negated_conjecture.map(|formula| bank.view_formula(formula))
    else {
        return Vec::new();
    };
    let (variables, body) = bank.open_universals(conjecture);
    if variables.len() > MAX_INDUCTION_PREDICATES {
        return Vec::new();
    }
    let mut predicates = Vec::new();
    for &variable in &variables {
        let other_variables: Vec<Term> = variables
            .iter()
            .copied()
            .filter(|&other| other != variable)
            .collect();
        predicates.push(build_induction_predicate(
            bank,
            body,
            variable,
            &other_variables,
        ));
    }
    predicates
}

/// Returns, for each argument, the equation with it that makes the literal false.
fn build_leibniz_values(
    bank: &mut TermBank,
    head: Term,
    arguments: &[Term],
    is_positive: bool,
) -> Vec<Term> {
    let mut values = Vec::new();
    for (index, &argument) in arguments.iter().enumerate() {
        if !bank.contains_any_subterm(argument, &[head]) {
            values.push(build_leibniz_predicate(
                bank,
                arguments,
                index,
                ParameterSide::Left,
                !is_positive,
            ));
        }
    }
    values
}

/// Returns the truth values and the general bindings of connectives that `level` includes.
fn build_logical_values(
    bank: &mut TermBank,
    identity: &Substitution,
    arguments: &[Term],
    level: u32,
) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    if level >= TRUTH_VALUE_LEVEL {
        for truth_value in [Term::TRUE, Term::FALSE] {
            candidates.push(Candidate {
                substitution: identity.clone(),
                value: bank.make_lambdas(arguments, truth_value),
            });
        }
    }
    if level < CONNECTIVE_LEVEL {
        return candidates;
    }
    let parameters = build_parameters(bank, arguments);
    let mut connectives = Vec::new();
    for symbol in [Symbol::NOT, Symbol::AND, Symbol::OR] {
        connectives.push(bank.make_constant(symbol, &[]));
    }
    if let Some(&parameter) = parameters.first() {
        connectives.push(bank.make_constant(Symbol::EQUAL, &[bank.type_of(parameter)]));
    }
    for connective in connectives {
        let mut substitution = identity.clone();
        if let Some(body) =
            substitution.build_general_body(bank, connective, &parameters, Type::BOOL)
        {
            candidates.push(Candidate {
                substitution,
                value: bank.make_lambdas(arguments, body),
            });
        }
    }
    candidates
}

fn instantiate_head(
    state: &mut ProofState,
    clausifier: &mut Clausifier,
    given: ClauseId,
    head: Term,
    candidate: Candidate,
) {
    let Candidate {
        mut substitution,
        value,
    } = candidate;
    let variable_bound = state.clauses().variable_bound(given);
    let terms = state.terms_mut();
    let bank = terms.bank_mut();
    let mut pairs = [[head, value]];
    let types = [bank.type_of(head), bank.type_of(value)];
    if !substitution.unify_types(bank, types, &mut pairs) {
        return;
    }
    let [[head, value]] = pairs;
    substitution.bind(bank, head, value, &mut pairs);
    let bindings = substitution.encode_bindings(terms, variable_bound);
    let inference = state.build_instance(given, &bindings);
    let Some(instance) = state.add_conclusion(
        inference,
        [given, ClauseId::NONE],
        substitution.variable_bound(),
    ) else {
        return;
    };
    state.record_primitive_substitution(instance);
    // `given` subsumes the instance, so it must be clausified before forward simplification.
    if !try_clausify(state, clausifier, instance) {
        simplify_and_enqueue(state, instance);
    }
}
