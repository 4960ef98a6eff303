//! Look-ahead: rejecting an extension whose side literals cannot be closed within the bound.
//!
//! Most steps of an iteratively deepening search are made next to the bound, where a new goal can
//! be closed only by a lemma, a reduction, or a unit or ground clause. Testing for those directly
//! saves creating the nodes and backtracking over them, and does not change the resulting proof.

use super::extension::unify_contrapositive;
use super::lemma::find_lemma;
use super::reduction::{is_symmetric, unify_flipped};
use crate::engines::connection::context::StepContext;
use crate::engines::connection::matrix::Contrapositive;
use crate::engines::connection::mode::{Equality, GoalOrder, Mode};
use crate::engines::connection::ranking::ORDINARY_STEP_COST;
use crate::engines::connection::tableau::{OpenGoals, OpenLiteral};

const LOOKAHEAD_TICKS: u64 = 3;

#[derive(Clone, Copy)]
pub struct LookAhead {
    /// The least cost of a step other than an extension with a unit or ground clause. It is −∞ in
    /// the modes whose search look-ahead would change.
    min_ordinary_cost: f32,
}

impl LookAhead {
    pub fn new(mode: &Mode) -> Self {
        let min_ordinary_cost = if mode.grounding || mode.goal_order != GoalOrder::Written {
            f32::NEG_INFINITY
        } else {
            match mode.equality {
                Equality::Axioms => ORDINARY_STEP_COST,
                Equality::Rewriting => mode.rewrite_cost.min(ORDINARY_STEP_COST),
            }
        };
        Self { min_ordinary_cost }
    }

    /// Returns false if `budget` certainly admits no extension of `goal`.
    #[inline(always)]
    pub fn check_goal(self, context: &mut StepContext, goal: OpenLiteral, budget: f32) -> bool {
        let is_applicable = budget < self.min_ordinary_cost && goal.last_rewrite_index == 0;
        if !is_applicable || probe_low_cost_extensions(context, goal) {
            return true;
        }
        context
            .bound
            .record_rejection(self.min_ordinary_cost, budget);
        false
    }

    /// Returns false if the side literals of `contrapositive`, which has just been unified at
    /// `offset`, certainly cannot be closed as the `children` of its goal within `budget`.
    #[inline(always)]
    pub fn check_side_literals(
        self,
        context: &mut StepContext,
        contrapositive: &Contrapositive,
        offset: u32,
        children: &OpenGoals,
        budget: f32,
    ) -> bool {
        if budget >= self.min_ordinary_cost {
            return true;
        }
        context.ticks += LOOKAHEAD_TICKS;
        let checkpoint = context.substitution.checkpoint();
        let mut may_close = true;
        let mut remaining_count = contrapositive.clause_literals.len() - 1;
        for source in contrapositive.side_literals() {
            remaining_count -= 1;
            let literal = OpenLiteral::new(context.matrix, source, offset);
            let StepContext {
                tableau,
                substitution,
                ticks,
                ..
            } = context;
            let is_closed = find_lemma(tableau, substitution, children, literal, ticks).is_some()
                || (remaining_count > 0 && compare_with_siblings(context, contrapositive, literal))
                || apply_first_reduction(context, children, literal);
            if !is_closed {
                context
                    .bound
                    .record_rejection(self.min_ordinary_cost, budget);
                may_close = probe_low_cost_extensions(context, literal);
                break;
            }
            // Without the cut, another reduction of this literal could avoid a later failure.
            if !context.mode.reduction_cut {
                break;
            }
        }
        context.substitution.rollback(checkpoint);
        may_close
    }
}

/// Returns false if no unit or ground clause unifies with `goal`, which has not been rewritten.
#[inline(always)]
fn probe_low_cost_extensions(context: &mut StepContext, goal: OpenLiteral) -> bool {
    let StepContext {
        matrix,
        ranker,
        substitution,
        ..
    } = context;
    let Some(contrapositives) = ranker.find_low_cost_contrapositives(goal.source) else {
        return true;
    };
    let checkpoint = substitution.checkpoint();
    for &id in contrapositives {
        let is_unified = unify_contrapositive(substitution, &matrix[id], goal.atom).is_some();
        substitution.rollback(checkpoint);
        if is_unified {
            return true;
        }
    }
    false
}

/// Returns true if `literal` equals an earlier side literal, which will then be its lemma.
#[inline(always)]
fn compare_with_siblings(
    context: &mut StepContext,
    contrapositive: &Contrapositive,
    literal: OpenLiteral,
) -> bool {
    for source in contrapositive
        .side_literals()
        .take_while(|&source| source < literal.source)
    {
        let sibling = OpenLiteral::new(context.matrix, source, literal.atom.offset);
        if sibling.key == literal.key
            && context
                .substitution
                .compare_atoms(sibling.atom, literal.atom)
        {
            return true;
        }
    }
    false
}

/// Applies the first reduction of `literal` on the path of `goals`. Returns false if there is none.
#[inline(always)]
fn apply_first_reduction(
    context: &mut StepContext,
    goals: &OpenGoals,
    literal: OpenLiteral,
) -> bool {
    let StepContext {
        mode,
        tableau,
        substitution,
        ..
    } = context;
    let complement = literal.key.complement();
    if !goals.path_keys.may_contain(complement) {
        return false;
    }
    let checkpoint = substitution.checkpoint();
    for ancestor in tableau.path(goals.parent) {
        if ancestor.goal.key != complement {
            continue;
        }
        if substitution.continue_unification(literal.atom, ancestor.goal.atom) {
            return true;
        }
        substitution.rollback(checkpoint);
        if is_symmetric(mode, complement) {
            if unify_flipped(substitution, literal.atom, ancestor.goal.atom) {
                return true;
            }
            substitution.rollback(checkpoint);
        }
    }
    false
}
