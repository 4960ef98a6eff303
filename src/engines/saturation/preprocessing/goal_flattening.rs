//! Goal flattening, as in Twee: each ground subterm of the goal gets a constant as its name.
//! Clauses that contain those subterms then have a low weight, and are selected early.

use crate::collections::sorted_unique;
use crate::engines::saturation::clause::{Clause, ClauseId, Inference};
use crate::engines::saturation::clause_store::ClauseStore;
use crate::engines::saturation::clausifier::Clausifier;
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};
use crate::engines::saturation::terms::{FunctorKind, TermId, TermTable};

/// Appends to `inputs` the definition of a name for each ground subterm of its goal clauses.
pub fn flatten_goal(
    state: &mut ProofState,
    clausifier: &mut Clausifier,
    inputs: &mut Vec<ClauseId>,
) {
    let has_goal = clausifier.problem().has_goal();
    for subterm in collect_goal_subterms(state.terms(), state.clauses(), inputs, has_goal) {
        let RuleInputs {
            terms,
            literal_buffer,
            ..
        } = state.rule_inputs();
        let decoded = terms.decode_non_variable(subterm);
        let ty = terms.infer_type(subterm);
        if terms.bank().is_function(decoded) || ty == TermId::BOOL_TYPE {
            continue;
        }
        let name = clausifier.define_name(terms.bank_mut(), decoded);
        literal_buffer.clear();
        literal_buffer.push(Literal::new([subterm, terms.encode(name)], ty, true));
        let definition = Clause {
            is_from_goal: true,
            ..Clause::new(Inference::GoalFlattening, 0)
        };
        if let Some(id) = state.add_clause(definition) {
            inputs.push(id);
        }
    }
}

/// Returns the ground function applications in the goal clauses. If the problem has no goal, its
/// negative unit clauses are used instead.
fn collect_goal_subterms(
    terms: &TermTable,
    clauses: &ClauseStore,
    inputs: &[ClauseId],
    has_goal: bool,
) -> Vec<TermId> {
    let mut subterms = Vec::new();
    for &id in inputs {
        let literals = clauses.literals(id);
        let is_goal = if has_goal {
            clauses[id].is_from_goal
        } else {
            matches!(literals, [unit] if !unit.is_positive)
        };
        if !is_goal {
            continue;
        }
        for side in literals.iter().flat_map(|literal| literal.sides) {
            terms.for_each_subterm(side, |subterm| {
                let functor = terms.functor(subterm);
                let is_function_symbol = matches!(functor.kind, FunctorKind::Symbol { .. })
                    && functor.result_type != TermId::BOOL_TYPE;
                if is_function_symbol && terms.is_ground(subterm) && terms.size(subterm) > 1 {
                    subterms.push(subterm);
                }
            });
        }
    }
    sorted_unique(subterms.into_iter())
}
