//! The id of a term or a type.

use crate::engines::saturation::relocation::ArenaId;
use smallvec::SmallVec;

const VARIABLE_BIT: u32 = 1 << 31;

pub type TermList = SmallVec<TermId, 8>;

/// A variable, or the index of a term or a type in the term table. Equal terms have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TermId(u32);

impl TermId {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);
    pub const BOOL_TYPE: Self = Self(2);
    /// The absence of a term, such as the value of an unbound variable.
    pub const NONE: Self = Self(u32::MAX);

    #[inline]
    pub fn variable(index: usize) -> Self {
        Self(VARIABLE_BIT | index as u32)
    }

    #[inline]
    pub(super) fn from_index(index: usize) -> Self {
        debug_assert!(
            index < VARIABLE_BIT as usize,
            "term index {index} is too large"
        );
        Self(index as u32)
    }

    #[inline]
    pub fn is_variable(self) -> bool {
        self.0 & VARIABLE_BIT != 0
    }

    /// Returns true for `$true` and `$false`.
    #[inline]
    pub fn is_truth_value(self) -> bool {
        self <= Self::FALSE
    }

    /// Returns the number of a variable, or the table index of any other term.
    #[inline]
    pub fn index(self) -> usize {
        (self.0 & !VARIABLE_BIT) as usize
    }

    #[inline]
    pub fn to_bits(self) -> u32 {
        self.0
    }
}

impl ArenaId for TermId {
    #[inline]
    fn to_arena_index(self) -> Option<usize> {
        (!self.is_variable()).then(|| self.index())
    }

    #[inline]
    fn from_arena_index(index: usize) -> Self {
        Self::from_index(index)
    }
}

/// Returns true if `terms` are variables and no two of them are equal.
pub fn are_distinct_variables(terms: &[TermId]) -> bool {
    terms
        .iter()
        .enumerate()
        .all(|(index, term)| term.is_variable() && !terms[..index].contains(term))
}
