//! The result of applying one simplification rule to a clause.

use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::proof_state::ProofState;
use crate::engines::saturation::set_table::SetId;
use crate::engines::saturation::terms::TermId;

#[derive(Clone, Copy)]
pub enum Simplification {
    Unchanged,
    Deleted,
    Replaced(ClauseId),
}

impl Simplification {
    /// Returns the outcome of replacing a clause, where `None` means that the replacement was a
    /// tautology or too large.
    pub fn from_replacement(replacement: Option<ClauseId>) -> Self {
        replacement.map_or(Self::Deleted, Self::Replaced)
    }

    /// Returns the clause that remains of `original`.
    pub fn remaining_clause(self, original: ClauseId) -> Option<ClauseId> {
        match self {
            Self::Unchanged => Some(original),
            Self::Deleted => None,
            Self::Replaced(replacement) => Some(replacement),
        }
    }

    /// Applies `next_rule` if the clause is unchanged.
    #[inline]
    pub fn or_else(self, next_rule: impl FnOnce() -> Self) -> Self {
        match self {
            Self::Unchanged => next_rule(),
            _ => self,
        }
    }
}

/// Replaces the clause `id` by its instance under `bindings`.
pub fn replace_with_instance(
    state: &mut ProofState,
    id: ClauseId,
    bindings: &[TermId],
) -> Simplification {
    let inference = state.build_instance(id, bindings);
    let replacement = state.replace_clause(id, inference, ClauseId::NONE, SetId::EMPTY);
    Simplification::from_replacement(replacement)
}
