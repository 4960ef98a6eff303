//! Reduction: closing a goal by unifying it with a complementary literal on its path.

use crate::engines::connection::ids::{FunctorId, NodeId};
use crate::engines::connection::matrix::HeadKey;
use crate::engines::connection::mode::{Equality, Mode};
use crate::engines::connection::substitution::{OffsetTerm, Substitution};
use crate::engines::connection::tableau::{OpenGoals, OpenLiteral, Tableau};

const VISIT_NODE_TICKS: u64 = 1;

/// Enumerates the reductions of one goal, from its parent towards the root.
#[derive(Clone, Copy)]
pub struct ReductionCursor {
    next_ancestor: NodeId,
    /// Whether the next attempt exchanges the sides of the ancestor's equation.
    is_flipped: bool,
}

impl ReductionCursor {
    #[inline]
    pub fn new(goal: OpenLiteral, siblings: &OpenGoals) -> Self {
        let may_reduce = siblings.path_keys.may_contain(goal.key.complement());
        Self {
            next_ancestor: if may_reduce {
                siblings.parent
            } else {
                NodeId::NONE
            },
            is_flipped: false,
        }
    }

    #[inline]
    pub fn is_exhausted(self) -> bool {
        self.next_ancestor == NodeId::NONE
    }

    /// Applies the next reduction of `goal` to `substitution`. Returns false if none is left.
    pub fn apply_next(
        &mut self,
        mode: &Mode,
        tableau: &Tableau,
        substitution: &mut Substitution,
        goal: OpenLiteral,
        ticks: &mut u64,
    ) -> bool {
        let checkpoint = substitution.checkpoint();
        while let Some(ancestor) = tableau.get(self.next_ancestor) {
            *ticks += VISIT_NODE_TICKS;
            if ancestor.goal.key != goal.key.complement() {
                self.next_ancestor = ancestor.siblings.parent;
                continue;
            }
            let is_unified = if self.is_flipped {
                unify_flipped(substitution, goal.atom, ancestor.goal.atom)
            } else {
                substitution.unify(goal.atom, ancestor.goal.atom)
            };
            self.is_flipped = !self.is_flipped && is_symmetric(mode, goal.key);
            if !self.is_flipped {
                self.next_ancestor = ancestor.siblings.parent;
            }
            if is_unified {
                return true;
            }
            substitution.rollback(checkpoint);
        }
        false
    }
}

/// Returns true if literals with `key` also connect with their sides exchanged.
#[inline]
pub fn is_symmetric(mode: &Mode, key: HeadKey) -> bool {
    key.functor() == FunctorId::EQUALITY && mode.equality == Equality::Rewriting
}

/// Unifies the equation `first` with the equation `second` read from right to left.
pub fn unify_flipped(
    substitution: &mut Substitution,
    first: OffsetTerm,
    second: OffsetTerm,
) -> bool {
    let split_equation = |equation: OffsetTerm| {
        let arguments = substitution
            .terms()
            .as_equation(equation.id)
            .expect("the atom is an equation");
        arguments.map(|argument| equation.with_id(argument))
    };
    let [first_type, first_left, first_right] = split_equation(first);
    let [second_type, second_left, second_right] = split_equation(second);
    substitution.unify(first_type, second_type)
        && substitution.unify(first_left, second_right)
        && substitution.unify(first_right, second_left)
}
