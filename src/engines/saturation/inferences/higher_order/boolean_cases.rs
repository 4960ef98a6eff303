//! Case analysis on a Boolean subterm: from `C[p]` it derives `C[$true] ∨ ¬p` and `C[$false] ∨ p`.

use crate::engines::saturation::clause::{ClauseId, Inference};
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};
use crate::engines::saturation::simplifications::simplify_and_enqueue;
use crate::engines::saturation::terms::{TermId, TermTable, replace_subterm};

/// Applies the rule to the last Boolean argument in the eligible `literals` of `given`.
pub fn split_boolean_cases(state: &mut ProofState, given: ClauseId, literals: &[Literal]) {
    let Some(formula) = find_boolean_argument(state.terms(), literals) else {
        return;
    };
    for truth_value in [TermId::TRUE, TermId::FALSE] {
        let RuleInputs {
            terms,
            clauses,
            literal_buffer,
            ..
        } = state.rule_inputs();
        literal_buffer.clear();
        for literal in literals {
            literal_buffer
                .push(literal.map(|term| replace_subterm(terms, term, formula, truth_value)));
        }
        literal_buffer.push(Literal::from_atom(formula, truth_value == TermId::FALSE));
        let variable_bound = clauses.variable_bound(given);
        if let Some(id) = state.add_conclusion(
            Inference::BooleanCase,
            [given, ClauseId::NONE],
            variable_bound,
        ) {
            simplify_and_enqueue(state, id);
        }
    }
}

fn find_boolean_argument(terms: &TermTable, literals: &[Literal]) -> Option<TermId> {
    let mut last_formula = None;
    let eligible_literals = literals.iter().filter(|literal| literal.is_eligible);
    for side in eligible_literals.flat_map(|literal| literal.sides) {
        terms.walk_subterms(side, &mut |subterm| {
            let is_boolean = terms.functor(subterm).result_type == TermId::BOOL_TYPE;
            if is_boolean && subterm != side && !subterm.is_truth_value() {
                last_formula = Some(subterm);
            }
            !terms.is_higher_order(subterm)
        });
    }
    last_formula
}
