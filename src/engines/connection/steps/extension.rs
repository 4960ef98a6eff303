//! Extension: attaching a fresh copy of a clause that has a literal complementary to a goal.

use crate::engines::connection::alternatives::{AlternativeStack, CandidateFilter};
use crate::engines::connection::context::StepContext;
use crate::engines::connection::ids::NodeId;
use crate::engines::connection::matrix::{Contrapositive, HeadKey, Matrix};
use crate::engines::connection::ranking::{CandidateList, Ranker};
use crate::engines::connection::substitution::{OffsetTerm, Substitution};
use crate::engines::connection::tableau::{Node, OpenLiteral, Step, Tableau};

/// Pushes the extensions of `node` that cost at most `budget`.
#[inline]
pub fn push_alternatives(
    context: &mut StepContext,
    alternatives: &mut AlternativeStack,
    node: NodeId,
    budget: f32,
) {
    let Node { goal, siblings, .. } = context.tableau[node];
    let Some(list) =
        find_admissible_candidates(context, goal, goal.key.complement(), goal.atom, budget)
    else {
        return;
    };
    let filter = CandidateFilter {
        normalizer: list.normalizer,
        path_symbols: context
            .ranker
            .extend_path_symbols(siblings.path_symbols, goal.source),
        budget,
        pruning_threshold: f32::INFINITY,
    };
    alternatives.push_candidates(
        &context.ranker,
        &mut context.bound,
        &list,
        filter,
        Step::Extension,
    );
}

/// Returns the candidates with `key` for `term`, which is the atom of `goal` or a subterm of it.
/// Returns `None` without a lookup if every contrapositive with `key` exceeds `budget`.
#[inline]
pub fn find_admissible_candidates(
    context: &mut StepContext,
    goal: OpenLiteral,
    key: HeadKey,
    term: OffsetTerm,
    budget: f32,
) -> Option<CandidateList> {
    let StepContext {
        ranker,
        substitution,
        bound,
        ..
    } = context;
    if !bound.try_admit(ranker.get_min_cost(key), budget) {
        return None;
    }
    let query = ranker.make_query(substitution, key, term, goal.source);
    Some(ranker.find_candidates(query))
}

/// Returns the number of candidates for an extension of `goal`, whatever their cost.
pub fn count_candidates(
    ranker: &mut Ranker,
    substitution: &Substitution,
    goal: OpenLiteral,
) -> usize {
    let query = ranker.make_query(substitution, goal.key.complement(), goal.atom, goal.source);
    let list = ranker.find_candidates(query);
    ranker.candidates(&list).len()
}

/// Unifies `target` with the pattern of a fresh copy of `contrapositive`, and returns the offset of
/// the copy's variables. After a failure, the caller must roll back `substitution`.
#[inline(always)]
pub fn unify_contrapositive(
    substitution: &mut Substitution,
    contrapositive: &Contrapositive,
    target: OffsetTerm,
) -> Option<u32> {
    let offset = substitution.allocate_variables(contrapositive.variable_count);
    let pattern = OffsetTerm::new(contrapositive.pattern, offset);
    substitution.unify_fresh(pattern, target).then_some(offset)
}

/// Pushes the side literals of the copy of `contrapositive` at `offset` as open literals.
#[inline(always)]
pub fn push_side_literals(
    matrix: &Matrix,
    tableau: &mut Tableau,
    contrapositive: &Contrapositive,
    offset: u32,
) {
    for literal in contrapositive.side_literals() {
        tableau.push_open_literal(OpenLiteral::new(matrix, literal, offset));
    }
}
