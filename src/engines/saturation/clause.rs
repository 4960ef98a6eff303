//! The record of a clause: its status, its heuristic attributes, and enough of its inference to
//! repeat it for the kernel.

use super::literal::SidePosition;
use super::relocation::ArenaId;
use super::set_table::SetId;
use super::terms::TermId;
use std::ops::Range;

/// The number of units of [`Clause::log_rank`] in 1.
pub const LOG_RANK_SCALE: f32 = 16.0;

/// The index of a clause in the clause store. A clause has a greater id than its parents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClauseId(u32);

impl ClauseId {
    /// The absence of a clause, such as the second parent of a unary inference.
    pub const NONE: Self = Self(u32::MAX);

    #[inline]
    pub fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl ArenaId for ClauseId {
    #[inline]
    fn to_arena_index(self) -> Option<usize> {
        (self != Self::NONE).then(|| self.index())
    }

    #[inline]
    fn from_arena_index(index: usize) -> Self {
        Self::from_index(index)
    }
}

/// A range of indices into one of the arenas of the clause store.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// Appends `items` to `arena`, and returns their range.
    pub fn append<T: Copy>(arena: &mut Vec<T>, items: &[T]) -> Self {
        let start = arena.len() as u32;
        arena.extend_from_slice(items);
        Self {
            start,
            end: arena.len() as u32,
        }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The inference that derives a clause from its main (first) and side (second) parent.
#[derive(Clone, Copy, Debug)]
pub enum Inference {
    /// The prepared clause with this index, with its variables renamed.
    Input(u32),
    /// The imported unit with this index, which another search has derived.
    Import(u32),
    /// The prepared clause with this index, which belongs to the parent's clause normal form.
    Clausification(u32),
    /// The definition of a name for a ground subterm of the goal.
    GoalFlattening,
    /// An AVATAR component of the parent, which holds under its one assertion.
    Component,
    /// The side parent's equation at `from` replaces every occurrence of `into` in the main parent.
    /// The side at `within` must not become the smaller side of its literal.
    Superposition {
        from: SidePosition,
        into: TermId,
        within: Option<SidePosition>,
    },
    EqualityResolution(SidePosition),
    /// The sides at the two positions are unified, and the literal of the first is removed.
    EqualityFactoring(SidePosition, SidePosition),
    /// Demodulation by this range of the store's rewrite steps.
    Demodulation(Span),
    /// An equation between two functions whose bodies are joined by this range of rewrite steps.
    /// The bodies have the clause's first unused variable in place of the bound one.
    Extensionality(Span),
    SubsumptionResolution,
    /// Instantiation by this range of the store's bindings.
    Instantiation(Span),
    /// Both sides of the equation between functions are applied to a fresh variable.
    ArgumentCongruence(SidePosition),
    /// The disequation between functions is replaced by a disequation at some argument.
    NegativeExtensionality(SidePosition),
    /// One case of the analysis of a Boolean subterm's truth value.
    BooleanCase,
    Copy,
}

/// One step of demodulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RewriteStep {
    pub demodulator: ClauseId,
    pub redex: TermId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseStatus {
    /// The clause is in neither set and awaits forward simplification.
    Unprocessed,
    Passive,
    Active,
    /// The clause is redundant or disabled under the current AVATAR model, and may be requeued
    /// under another.
    Frozen,
    /// The clause was deleted because a generating parent was, or to reduce the passive set.
    Orphaned,
    /// The clause has left the search, or has been taken from the passive set as the given clause.
    Removed,
}

#[derive(Clone, Copy, Debug)]
pub struct Clause {
    /// The range of the literals, which the clause store sets on insertion.
    pub literals: Span,
    pub inference: Inference,
    pub parents: [ClauseId; 2],
    /// The active clauses that generated this one. It is an orphan once one of them is inactive.
    pub generating_parents: [ClauseId; 2],
    /// The indices of the SAT literals under which the clause holds.
    pub assertions: SetId,
    /// The indices of the input formulas that generated the clause, if a model needs them.
    pub premises: SetId,
    /// An exclusive upper bound on the variable indices, or `u16::MAX` if they do not fit.
    pub variable_bound: u16,
    /// The number of generating inferences on the longest path from an input clause.
    pub derivation_depth: u16,
    /// The minimum SInE level of an input ancestor.
    pub sine_level: u8,
    /// The maximum logarithmic premise rank of an input ancestor, times [`LOG_RANK_SCALE`].
    pub log_rank: u8,
    /// The maximum number of primitive substitutions on a path from an input clause.
    pub primitive_substitution_count: u8,
    pub is_from_goal: bool,
    /// Whether the clause is a stored lemma, or was simplified from one.
    pub is_lemma: bool,
    pub was_active: bool,
    /// The value of `was_active` when the clause was created, which later events do not change.
    pub is_reprocessed: bool,
    /// Whether the literals have been freed, and must be recovered by repeating the inference.
    pub is_compact: bool,
    /// Whether the clause, while it is active, only simplifies and still awaits its selection.
    pub is_pending: bool,
    pub status: ClauseStatus,
}

impl Clause {
    /// Returns a record with no parents and no literals.
    pub fn new(inference: Inference, variable_bound: usize) -> Self {
        Self {
            literals: Span::default(),
            inference,
            parents: [ClauseId::NONE; 2],
            generating_parents: [ClauseId::NONE; 2],
            assertions: SetId::EMPTY,
            premises: SetId::EMPTY,
            variable_bound: saturate_variable_bound(variable_bound),
            derivation_depth: 0,
            sine_level: 0,
            log_rank: 0,
            primitive_substitution_count: 0,
            is_from_goal: false,
            is_lemma: false,
            was_active: false,
            is_reprocessed: false,
            is_compact: false,
            is_pending: false,
            status: ClauseStatus::Unprocessed,
        }
    }

    /// Returns true if the passive queues may yield the clause.
    #[inline]
    pub fn is_selectable(&self) -> bool {
        self.status == ClauseStatus::Passive
            || self.is_pending && self.status == ClauseStatus::Active
    }

    /// Returns true if the clause is passive and has its literals.
    pub fn is_whole_passive(&self) -> bool {
        self.status == ClauseStatus::Passive && !self.is_compact
    }

    /// Returns the record of a child of this clause, whose id is `own_id`. The child inherits the
    /// heuristic attributes, and has no generating parents, so it never becomes an orphan.
    pub fn derive_child(
        &self,
        own_id: ClauseId,
        inference: Inference,
        variable_bound: usize,
    ) -> Self {
        debug_assert!(!self.is_compact, "{own_id:?} has no literals");
        Self {
            inference,
            parents: [own_id, ClauseId::NONE],
            is_pending: false,
            generating_parents: [ClauseId::NONE; 2],
            variable_bound: saturate_variable_bound(variable_bound),
            is_reprocessed: self.was_active,
            status: ClauseStatus::Unprocessed,
            ..*self
        }
    }
}

fn saturate_variable_bound(variable_bound: usize) -> u16 {
    variable_bound.try_into().unwrap_or(u16::MAX)
}
