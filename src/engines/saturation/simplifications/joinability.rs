//! Ground joinability and connectedness, after Smallbone, "Twee: An Equational Theorem Prover"
//! (2021). Both show that a unit equation is redundant by rewriting its sides to one term, under an
//! assumed order of its variables.
//!
//! Both may lose completeness, because they do not restrict the steps at the root of a side.

use crate::collections::sorted_unique;
use crate::engines::saturation::clause::{ClauseId, Inference};
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};
use crate::engines::saturation::terms::{TermId, TermList, substitute};
use crate::engines::saturation::unification::VariableBank;
use ahash::HashSet;
use itertools::Itertools;
use std::sync::LazyLock;

/// Five variables have 541 weak orders, and six have 4,683.
const MAX_VARIABLE_COUNT: usize = 5;
const MAX_STEP_COUNT: usize = 200;

/// The weak orders of each number of variables, as the rank of each variable. The strict orders come
/// first, since they are the likeliest to leave the sides different.
static WEAK_ORDERS: LazyLock<Vec<Vec<Vec<usize>>>> =
    LazyLock::new(|| (0..=MAX_VARIABLE_COUNT).map(list_weak_orders).collect());

/// Returns true if the clause `id` is an equation whose sides are joinable under every weak order of
/// its variables.
pub fn is_ground_joinable(state: &mut ProofState, id: ClauseId) -> bool {
    let Some(sides) = find_testable_sides(state, id) else {
        return false;
    };
    let mut occurrences = Vec::new();
    for side in sides {
        state
            .terms()
            .for_each_variable(side, &mut |variable| occurrences.push(variable));
    }
    let variables = sorted_unique(occurrences.into_iter());
    if !(2..=MAX_VARIABLE_COUNT).contains(&variables.len()) {
        return false;
    }
    let mut renaming = vec![TermId::NONE; state.clauses().variable_bound(id)];
    let mut rewriter = OrderedRewriter::new(state.rule_inputs());
    WEAK_ORDERS[variables.len()].iter().all(|ranks| {
        for (variable, &rank) in variables.iter().zip(ranks) {
            renaming[variable.index()] = TermId::variable(rank);
        }
        rewriter.are_joinable(sides, None, &renaming)
    })
}

/// Returns true if the clause `id` is a critical pair whose sides are joinable by terms below its
/// peak. `repeat_inference` must leave the substitution of a superposition in the unifier.
pub fn is_connected(
    state: &mut ProofState,
    id: ClauseId,
    repeat_inference: impl Fn(&mut RuleInputs, ClauseId) -> bool,
) -> bool {
    let Some(sides) = find_testable_sides(state, id) else {
        return false;
    };
    let mut inputs = state.rule_inputs();
    let clauses = inputs.clauses;
    let origin = clauses.find_origin(id);
    let Inference::Superposition { within, .. } = clauses[origin].inference else {
        return false;
    };
    // A clause that has been active may have outlived the parents that connect it.
    if clauses[id].was_active || clauses.literals(origin).len() > 1 {
        return false;
    }
    let peak_pattern = match (clauses.literals(clauses[origin].parents[0]), within) {
        (literals @ [_], Some(position)) => position.sides(literals)[0],
        ([literal], None) if literal.is_oriented => literal.sides[0],
        _ => return false,
    };
    if !repeat_inference(&mut inputs, origin) {
        return false;
    }
    let peak = inputs
        .unifier
        .instantiate(inputs.terms, VariableBank::Main.scope(peak_pattern));
    let variable_indices = 0..inputs.unifier.variable_count();
    let reversal: TermList = variable_indices.rev().map(TermId::variable).collect();
    let mut rewriter = OrderedRewriter::new(inputs);
    rewriter.are_joinable(sides, Some(peak), &[])
        || rewriter.are_joinable(sides, Some(peak), &reversal)
}

/// Returns the sides of the clause `id` if it is an untyped unit equation, and if an order of its
/// variables can enable a rewrite step.
fn find_testable_sides(state: &mut ProofState, id: ClauseId) -> Option<[TermId; 2]> {
    let is_typed = state.input_properties().is_typed;
    let RuleInputs {
        clauses, active, ..
    } = state.rule_inputs();
    let [literal] = clauses.literals(id) else {
        return None;
    };
    let has_unoriented_rules = active.demodulators().has_unoriented_rules();
    (!is_typed && has_unoriented_rules && literal.is_positive_equation()).then_some(literal.sides)
}

fn list_weak_orders(variable_count: usize) -> Vec<Vec<usize>> {
    let mut orders = Vec::new();
    for rank_count in (1..=variable_count).rev() {
        let assignments = std::iter::repeat_n(0..rank_count, variable_count);
        let uses_every_rank = |ranks: &Vec<usize>| ranks.iter().unique().count() == rank_count;
        orders.extend(
            assignments
                .multi_cartesian_product()
                .filter(uses_every_rank),
        );
    }
    orders
}

/// Rewrites with the unconditional active equations, taking a variable with a greater index to be
/// greater.
struct OrderedRewriter<'s> {
    inputs: RuleInputs<'s>,
    irreducible_terms: HashSet<TermId>,
}

impl<'s> OrderedRewriter<'s> {
    fn new(inputs: RuleInputs<'s>) -> Self {
        Self {
            inputs,
            irreducible_terms: HashSet::default(),
        }
    }

    /// Returns true if both `sides` rewrite to one term after `renaming`, by terms below `peak`.
    fn are_joinable(
        &mut self,
        sides: [TermId; 2],
        peak: Option<TermId>,
        renaming: &[TermId],
    ) -> bool {
        let peak = peak.map(|peak| substitute(self.inputs.terms, peak, renaming));
        let [left, right] = sides.map(|side| {
            let renamed = substitute(self.inputs.terms, side, renaming);
            self.normalize(renamed, peak)
        });
        left == right
    }

    fn normalize(&mut self, mut term: TermId, peak: Option<TermId>) -> TermId {
        for _ in 0..MAX_STEP_COUNT {
            let Some(reduct) = self.rewrite_once(term) else {
                break;
            };
            let RuleInputs {
                terms, ordering, ..
            } = &mut self.inputs;
            if terms.size(reduct) > terms.max_clause_size()
                || peak.is_some_and(|peak| !ordering.is_greater(terms, peak, reduct))
            {
                break;
            }
            term = reduct;
        }
        term
    }

    /// Returns the result of the leftmost innermost step in `term`, if there is one.
    fn rewrite_once(&mut self, term: TermId) -> Option<TermId> {
        if term.is_variable() || self.irreducible_terms.contains(&term) {
            return None;
        }
        crate::limits::count_step();
        let mut arguments = TermList::from(self.inputs.terms.arguments(term));
        for index in 0..arguments.len() {
            if let Some(reduct) = self.rewrite_once(arguments[index]) {
                arguments[index] = reduct;
                let functor = self.inputs.terms.node(term).functor;
                return Some(self.inputs.terms.intern(functor, &arguments));
            }
        }
        let RuleInputs {
            terms,
            ordering,
            clauses,
            active,
            ..
        } = &mut self.inputs;
        let demodulators = active.demodulators_mut();
        let reduct = demodulators.rewrite_with_ordered_variables(terms, ordering, clauses, term);
        if reduct.is_none() {
            self.irreducible_terms.insert(term);
        }
        reduct
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weak_orders_are_counted_by_the_fubini_numbers() {
        let counts: Vec<usize> = WEAK_ORDERS[1..].iter().map(Vec::len).collect();
        assert_eq!(counts, [1, 3, 13, 75, 541]);
    }
}
