//! Rewriting: paramodulation into a goal, which replaces the axioms of equality.
//!
//! The equation comes from a clause, whose other literals become goals, or from the branch. The old
//! literal stays on the path, so regularity forbids rewriting back. The rule is incomplete: it
//! never rewrites at a variable or with a variable as the left side.

use super::extension::{find_admissible_candidates, push_side_literals, unify_contrapositive};
use crate::engines::connection::alternatives::{Alternative, AlternativeStack, CandidateFilter};
use crate::engines::connection::context::StepContext;
use crate::engines::connection::ids::{FunctorId, NodeId, PositionId};
use crate::engines::connection::matrix::{Contrapositive, HeadKey};
use crate::engines::connection::positions::PositionStack;
use crate::engines::connection::ranking::CandidateList;
use crate::engines::connection::substitution::OffsetTerm;
use crate::engines::connection::tableau::{Node, OpenLiteral, Step};
use smallvec::SmallVec;

const LIST_POSITION_TICKS: u64 = 1;
const TRIAL_UNIFICATION_TICKS: u64 = 2;
const REBUILD_SUBTERM_TICKS: u64 = 1;

/// Pushes the rewriting steps of `node` that cost at most `budget`, and their positions.
#[inline(never)]
pub fn push_alternatives(
    context: &mut StepContext,
    positions: &mut PositionStack,
    alternatives: &mut AlternativeStack,
    node: NodeId,
    budget: f32,
) {
    let goal_positions = list_positions(context, positions, node);
    push_clause_rewrites(
        context,
        positions,
        alternatives,
        node,
        goal_positions.clone(),
        budget,
    );

    // A positive equation on the branch is an assumption for the literals above and below it.
    let Node { goal, siblings, .. } = context.tableau[node];
    let equation_key = HeadKey::of_literal(FunctorId::EQUALITY, true);
    let has_equation = goal.key == equation_key || siblings.path_keys.may_contain(equation_key);
    if !has_equation
        || !context
            .bound
            .try_admit(compute_branch_rewrite_cost(context), budget)
    {
        return;
    }
    let mut ancestor = siblings.parent;
    while ancestor != NodeId::NONE {
        if context.tableau[ancestor].goal.key == equation_key {
            push_branch_rewrites(
                context,
                positions,
                alternatives,
                ancestor,
                goal_positions.clone(),
            );
        }
        if goal.key == equation_key {
            let ancestor_positions = list_positions(context, positions, ancestor);
            push_branch_rewrites(context, positions, alternatives, node, ancestor_positions);
        }
        ancestor = context.tableau[ancestor].siblings.parent;
    }
}

/// Applies a [`Step::ClauseRewrite`] at `node`, and pushes the new open literals. After a failure,
/// the caller must roll back the substitution.
#[inline]
pub fn apply_clause_rewrite(
    context: &mut StepContext,
    positions: &PositionStack,
    node: NodeId,
    contrapositive: &Contrapositive,
    position: PositionId,
) -> bool {
    let Some(offset) = unify_contrapositive(
        &mut context.substitution,
        contrapositive,
        positions[position].term,
    ) else {
        return false;
    };
    context.tableau[node].clause_offset = offset;
    let replacement = OffsetTerm::new(contrapositive.replacement, offset);
    push_rewritten_literal(context, positions, node, position, replacement);
    push_side_literals(context.matrix, &mut context.tableau, contrapositive, offset);
    true
}

/// Applies a [`Step::BranchRewrite`] at `node`, and pushes the new open literal. After a failure,
/// the caller must roll back the substitution.
pub fn apply_branch_rewrite(
    context: &mut StepContext,
    positions: &PositionStack,
    node: NodeId,
    equation: NodeId,
    is_flipped: bool,
    position: PositionId,
) -> bool {
    let [pattern, replacement] = orient_equation(context, equation, is_flipped);
    if !context
        .substitution
        .unify(pattern, positions[position].term)
    {
        return false;
    }
    push_rewritten_literal(context, positions, node, position, replacement);
    true
}

fn list_positions(
    context: &mut StepContext,
    positions: &mut PositionStack,
    node: NodeId,
) -> impl Iterator<Item = PositionId> + Clone + use<> {
    let atom = context.tableau[node].goal.atom;
    let subterm_positions = positions.push_atom(context.matrix, &context.substitution, node, atom);
    context.ticks += LIST_POSITION_TICKS * (1 + subterm_positions.len() as u64);
    subterm_positions
}

fn push_clause_rewrites(
    context: &mut StepContext,
    positions: &PositionStack,
    alternatives: &mut AlternativeStack,
    node: NodeId,
    goal_positions: impl Iterator<Item = PositionId>,
    budget: f32,
) {
    let Node { goal, siblings, .. } = context.tableau[node];
    let mut lists = SmallVec::<(PositionId, CandidateList), 16>::new();
    for position in goal_positions {
        if positions[position].preorder_end <= goal.last_rewrite_index {
            continue;
        }
        let term = positions[position].term;
        let key = HeadKey::of_term(context.matrix.terms().functor(term.id));
        if let Some(list) = find_admissible_candidates(context, goal, key, term, budget) {
            lists.push((position, list));
        }
    }

    // The candidates at all the positions share one softmax.
    let StepContext {
        mode,
        ranker,
        bound,
        ..
    } = context;
    let normalizer = ranker.compute_normalizer(lists.iter().map(|(_, list)| list.total_odds).sum());
    let best_candidates = lists
        .iter()
        .filter_map(|(_, list)| ranker.candidates(list).first());
    let min_cost = best_candidates
        .map(|candidate| candidate.cost)
        .fold(f32::INFINITY, f32::min);
    let filter = CandidateFilter {
        normalizer,
        path_symbols: ranker.extend_path_symbols(siblings.path_symbols, goal.source),
        budget,
        pruning_threshold: min_cost + normalizer + mode.rewrite_cost_window,
    };
    for &(position, list) in &lists {
        let make_step = |contrapositive| Step::ClauseRewrite {
            contrapositive,
            position,
        };
        alternatives.push_candidates(ranker, bound, &list, filter, make_step);
    }
}

/// Pushes a step for each side of `equation` and each of the `targets` that unifies with it.
fn push_branch_rewrites(
    context: &mut StepContext,
    positions: &PositionStack,
    alternatives: &mut AlternativeStack,
    equation: NodeId,
    targets: impl Iterator<Item = PositionId> + Clone,
) {
    let terms = context.matrix.terms();
    let checkpoint = context.substitution.checkpoint();
    for is_flipped in [false, true] {
        let [pattern, _] = orient_equation(context, equation, is_flipped);
        if pattern.id.is_variable() {
            continue;
        }
        for position in targets.clone() {
            let term = positions[position].term;
            if terms.functor(term.id) != terms.functor(pattern.id) {
                continue;
            }
            let is_unified = context.substitution.unify(pattern, term);
            context.substitution.rollback(checkpoint);
            context.ticks += TRIAL_UNIFICATION_TICKS;
            if is_unified {
                let step = Step::BranchRewrite {
                    equation,
                    is_flipped,
                    position,
                };
                alternatives.push(Alternative::new(step, compute_branch_rewrite_cost(context)));
            }
        }
    }
}

fn compute_branch_rewrite_cost(context: &StepContext) -> f32 {
    context.mode.rewrite_cost + context.mode.branch_equation_cost
}

/// Returns the dereferenced pattern and replacement that the node `equation` gives.
fn orient_equation(context: &StepContext, equation: NodeId, is_flipped: bool) -> [OffsetTerm; 2] {
    let atom = context.tableau[equation].goal.atom;
    let [_, left, right] = context
        .matrix
        .terms()
        .as_equation(atom.id)
        .expect("the atom is an equation");
    let sides = if is_flipped {
        [right, left]
    } else {
        [left, right]
    };
    sides.map(|side| context.substitution.dereference(atom.with_id(side)))
}

/// Pushes the literal of `position` with `replacement` at that position, as a child of `node`.
///
/// No term is built: each ancestor of the position becomes a copy of its functor's template, whose
/// variables are bound to the arguments.
#[inline(never)]
fn push_rewritten_literal(
    context: &mut StepContext,
    positions: &PositionStack,
    node: NodeId,
    position: PositionId,
    mut replacement: OffsetTerm,
) {
    let StepContext {
        matrix,
        tableau,
        substitution,
        ticks,
        ..
    } = context;
    let mut child = &positions[position];
    while child.preorder_index != 0 {
        let parent = &positions[child.parent];
        let (functor, arguments) = matrix.terms().decompose(parent.term.id);
        let offset = substitution.allocate_variables(arguments.len() as u32);
        for (&argument, index) in arguments.iter().zip(0..) {
            let value = if index == child.argument_index {
                replacement
            } else {
                parent.term.with_id(argument)
            };
            substitution.bind_variable((offset + index) as usize, value);
        }
        replacement = OffsetTerm::new(matrix[functor].template, offset);
        child = parent;
        *ticks += REBUILD_SUBTERM_TICKS;
    }
    tableau[node].rewritten_atom = replacement;
    tableau.push_open_literal(OpenLiteral {
        atom: replacement,
        last_rewrite_index: positions[position].preorder_index,
        ..tableau[child.node].goal
    });
}
