//! Lemmas and regularity: the two rules that look for a literal equal to a goal.

use crate::engines::connection::substitution::Substitution;
use crate::engines::connection::tableau::{Node, OpenGoals, OpenLiteral, Tableau};

const VISIT_NODE_TICKS: u64 = 1;

/// Returns a node on the path of `goals` whose literal equals `literal`. If there is one, the
/// tableau violates regularity.
#[inline(always)]
pub fn find_on_path<'t>(
    tableau: &'t Tableau,
    substitution: &mut Substitution,
    goals: &OpenGoals,
    literal: OpenLiteral,
    ticks: &mut u64,
) -> Option<&'t Node> {
    if !goals.path_keys.may_contain(literal.key) {
        return None;
    }
    find_equal_literal(tableau.path(goals.parent), substitution, literal, ticks)
}

/// Returns a lemma of `goals` whose literal equals `literal`, and so closes it.
#[inline(always)]
pub fn find_lemma<'t>(
    tableau: &'t Tableau,
    substitution: &mut Substitution,
    goals: &OpenGoals,
    literal: OpenLiteral,
    ticks: &mut u64,
) -> Option<&'t Node> {
    if !goals.lemma_keys.may_contain(literal.key) {
        return None;
    }
    find_equal_literal(tableau.lemmas(goals), substitution, literal, ticks)
}

#[inline(always)]
fn find_equal_literal<'t>(
    nodes: impl Iterator<Item = &'t Node>,
    substitution: &mut Substitution,
    literal: OpenLiteral,
    ticks: &mut u64,
) -> Option<&'t Node> {
    for node in nodes {
        *ticks += VISIT_NODE_TICKS;
        if node.goal.key == literal.key && substitution.compare_atoms(node.goal.atom, literal.atom)
        {
            return Some(node);
        }
    }
    None
}
