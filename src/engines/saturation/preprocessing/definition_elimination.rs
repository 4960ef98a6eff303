//! The elimination of first-order functions that a unit equation `f(X̄) = t` defines.

use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::index::demodulators::RewriteRule;
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};
use crate::engines::saturation::simplifications::unfold_definitions;
use crate::engines::saturation::terms::{FunctorId, TermTable, are_distinct_variables};
use ahash::HashSet;

/// Unfolds the definitions among `inputs` in the other clauses, regardless of the term ordering,
/// and returns those other clauses.
pub fn eliminate_definitions(state: &mut ProofState, inputs: Vec<ClauseId>) -> Vec<ClauseId> {
    let max_size = state.mode().inline_size;
    // A functor that occurs in an earlier definition is not defined, which excludes cycles.
    let mut used_functors = HashSet::default();
    let mut definitions = Vec::new();
    let mut other_clauses = Vec::new();
    for id in inputs {
        let RuleInputs {
            terms,
            clauses,
            active,
            ..
        } = state.rule_inputs();
        let Some(rule) = find_definition(terms, clauses.literals(id), max_size, &used_functors)
        else {
            other_clauses.push(id);
            continue;
        };
        for side in [rule.left, rule.right] {
            terms.for_each_subterm(side, |subterm| {
                used_functors.insert(terms.node(subterm).functor);
            });
        }
        active.demodulators_mut().insert(terms, id, rule);
        state.activate_unindexed(id);
        definitions.push((id, rule));
    }
    if definitions.is_empty() {
        return other_clauses;
    }
    let unfolded_clauses = other_clauses
        .into_iter()
        .filter_map(|id| unfold_definitions(state, id))
        .collect();
    for (id, rule) in definitions {
        let RuleInputs { terms, active, .. } = state.rule_inputs();
        active.demodulators_mut().remove(terms, id, rule);
        state.delete_unindexed(id);
    }
    unfolded_clauses
}

fn find_definition(
    terms: &TermTable,
    literals: &[Literal],
    max_size: u16,
    used_functors: &HashSet<FunctorId>,
) -> Option<RewriteRule> {
    let [literal] = literals else {
        return None;
    };
    if !literal.is_positive_equation() {
        return None;
    }
    let [first, second] = literal.sides;
    for [left, right] in [[first, second], [second, first]] {
        let rule = RewriteRule {
            left,
            right,
            is_oriented: true,
        };
        if let Some(functor) = terms.head(left)
            && !used_functors.contains(&functor)
            && terms.size(right) <= max_size
            && is_definition_of(terms, rule, functor)
        {
            return Some(rule);
        }
    }
    None
}

/// Returns true if `rule` is `functor(X̄) → t`, where `t` has only the distinct variables `X̄` and
/// does not contain `functor`.
fn is_definition_of(terms: &TermTable, rule: RewriteRule, functor: FunctorId) -> bool {
    let parameters = terms.arguments(rule.left);
    let mut is_definition = are_distinct_variables(parameters);
    terms.for_each_variable(rule.right, &mut |variable| {
        is_definition &= parameters.contains(&variable)
    });
    terms.walk_subterms(rule.right, &mut |subterm| {
        is_definition &= terms.node(subterm).functor != functor;
        is_definition
    });
    is_definition
}
