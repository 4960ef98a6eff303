//! The records of a tableau: rule applications, universal formulas, and where they came from.

use super::ids::{InstanceId, PatternId, StatementId};
use crate::engines::common::sat::Lit;
use crate::logic::Term;
use crate::prepare::SignedFormula;
use smallvec::SmallVec;

/// The literal of `$true`, which is on every branch.
pub const TRUE_LITERAL: Lit = Lit::new(0, true);

/// One application of a tableau rule: a branch with the `principal` formula splits into one branch
/// for each of the `alternatives`. Its SAT clause is `¬principal ∨ alternatives`.
pub struct Rule {
    pub principal: Lit,
    pub alternatives: SmallVec<Lit, 4>,
    pub justification: ClauseJustification,
    /// If set, the rule applies only on a branch that also has one of its anchors, which are the
    /// terms that caused it. This is what an SMT solver calls relevancy.
    pub is_anchored: bool,
    /// The id of the clause in the SAT solver. A tautology has none.
    pub clause_id: Option<u32>,
}

/// The reason why the clause of a [`Rule`] is valid.
#[derive(Clone, Copy, Debug)]
pub enum ClauseJustification {
    /// The clause is valid by the meaning of the connectives and by congruence.
    Tautology,
    /// The clause asserts this statement.
    Statement(StatementId),
    /// The clause instantiates an existential formula with its Skolem term.
    Skolemization,
    /// The clause relates an equation between functions to the equations between their values.
    Extensionality,
    Instance(InstanceId),
    /// The clause is the choice or description axiom for this term.
    Choice(Term),
}

/// Records when and from what a formula or term was created.
#[derive(Clone, Copy, Debug)]
pub struct Provenance {
    /// The sum of the delays of the commands that led to it.
    pub generation: f32,
    pub origin: Origin,
    pub ancestry: Ancestry,
}

/// A summary of the commands that led to a formula or term, which does not depend on their delays.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ancestry {
    /// The length of the longest chain of commands.
    pub depth: u8,
    pub is_from_goal: bool,
}

impl Ancestry {
    /// Returns the ancestry of the result of a command that uses two things with these ancestries.
    pub fn combine(self, other: Self) -> Self {
        Self {
            depth: self.depth.max(other.depth).saturating_add(1),
            is_from_goal: self.is_from_goal || other.is_from_goal,
        }
    }
}

/// The formula in which a subformula or term first occurred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Statement(StatementId),
    /// An instance of this pattern clause.
    Pattern(PatternId),
    Other,
}

/// A universally quantified or polymorphic formula, which needs instances.
#[derive(Clone, Copy)]
pub struct Universal {
    pub formula: SignedFormula,
    /// The literal of `formula`, or [`TRUE_LITERAL`] for a polymorphic statement, which has none.
    pub literal: Lit,
    pub provenance: Provenance,
}

impl Universal {
    pub fn is_polymorphic_statement(&self) -> bool {
        self.literal == TRUE_LITERAL
    }
}
