//! Delayed clausification of clauses that contain formulas, and negative extensionality, which
//! turns `f ≠ g` into the formula `¬∀X. f X = g X`.

use crate::engines::saturation::clause::{ClauseId, Inference};
use crate::engines::saturation::clausifier::{Clausifier, VariableNumbering};
use crate::engines::saturation::literal::{
    Literal, SidePosition, decode_disjunction, have_same_literals, remove_trivial_literals,
};
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};
use crate::engines::saturation::set_table::SetId;
use crate::engines::saturation::simplifications::simplify_and_enqueue;
use crate::engines::saturation::terms::{TermFlags, TermId, TermTable};
use crate::prepare::Source;

const CLAUSIFICATION_COST_PER_SYMBOL: u64 = 300;

/// Replaces the clause `id` by its clause normal form if it has a formula or a disequation between
/// functions. Returns true if it did.
pub fn try_clausify(state: &mut ProofState, clausifier: &mut Clausifier, id: ClauseId) -> bool {
    let terms = state.terms();
    let literals = state.clauses().literals(id);
    let is_function_disequation =
        |literal: &Literal| !literal.is_positive && terms.is_function_type(literal.ty);
    if let Some(literal_index) = literals.iter().position(is_function_disequation) {
        if let Some(replacement) = apply_negative_extensionality(state, id, literal_index)
            && !try_clausify(state, clausifier, replacement)
        {
            simplify_and_enqueue(state, replacement);
        }
        return true;
    }
    literals.iter().any(|literal| has_formula(terms, literal))
        && try_replace_by_clauses(state, clausifier, id)
}

fn has_formula(terms: &TermTable, literal: &Literal) -> bool {
    let is_equivalence = literal.ty == TermId::BOOL_TYPE && !literal.is_predicate();
    is_equivalence
        || literal
            .sides
            .iter()
            .any(|&side| terms.has_flag(side, TermFlags::HAS_CONNECTIVE))
}

fn apply_negative_extensionality(
    state: &mut ProofState,
    id: ClauseId,
    literal_index: usize,
) -> Option<ClauseId> {
    let RuleInputs {
        terms,
        clauses,
        literal_buffer,
        ..
    } = state.rule_inputs();
    clauses.literals(id).clone_into(literal_buffer);
    let [left, right] = literal_buffer[literal_index].decode_sides(terms);
    let pointwise_equation = terms.bank_mut().make_pointwise_equation(left, right);
    literal_buffer[literal_index] = Literal::from_atom(terms.encode(pointwise_equation), false);
    let inference = Inference::NegativeExtensionality(SidePosition::new(literal_index, 0));
    state.replace_clause(id, inference, ClauseId::NONE, SetId::EMPTY)
}

/// Replaces the clause `id` by its clause normal form, unless that is the clause itself.
fn try_replace_by_clauses(
    state: &mut ProofState,
    clausifier: &mut Clausifier,
    id: ClauseId,
) -> bool {
    let RuleInputs { terms, clauses, .. } = state.rule_inputs();
    let formula = decode_disjunction(terms, clauses.literals(id));
    let prepared_indices =
        clausifier.clausify(terms.bank_mut(), formula, clauses.variable_bound(id));
    let formula_size = terms.bank().size(formula);
    terms.charge(CLAUSIFICATION_COST_PER_SYMBOL * u64::from(formula_size));
    let parent = clauses[id];
    for index in prepared_indices.clone() {
        // The definition of a subformula is independent of the parent, and has its own variables.
        let (inference, numbering) = match clausifier.clause(index).source {
            Source::Derived { .. } => (
                Inference::Clausification(index as u32),
                VariableNumbering::Unchanged,
            ),
            _ => (
                Inference::Input(index as u32),
                VariableNumbering::Normalized,
            ),
        };
        let RuleInputs {
            terms,
            clauses,
            literal_buffer,
            ..
        } = state.rule_inputs();
        let variable_bound = clausifier.encode_clause(terms, index, numbering, literal_buffer);
        if prepared_indices.len() == 1
            && remove_trivial_literals(literal_buffer).is_ok()
            && have_same_literals(literal_buffer, clauses.literals(id))
        {
            return false;
        }
        if let Some(child) = state.add_clause(parent.derive_child(id, inference, variable_bound)) {
            simplify_and_enqueue(state, child);
        }
    }
    state.delete_redundant(id, SetId::EMPTY);
    true
}
