//! Functors, which are the head symbols of encoded terms and types.

use super::term_id::TermId;
use crate::engines::common::first_order_encoding::FunctorKind;
use crate::logic::ContentHash;

/// The index of a functor in the term table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctorId(u32);

impl FunctorId {
    pub(super) fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn to_bits(self) -> u32 {
        self.0
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Functor {
    pub kind: FunctorKind,
    /// The number of leading arguments that are types.
    pub type_arity: u16,
    /// The functor's contribution to the size of a term.
    pub size: u16,
    /// The functor's weight in the Knuth-Bendix ordering.
    pub weight: u32,
    /// The functor's rank in the precedence. No two functors have the same rank.
    pub rank: u64,
    /// The type of the functor's terms, or [`TermId::NONE`] if it depends on the arguments.
    pub result_type: TermId,
    /// A hash that identifies the functor across problems.
    pub name_hash: ContentHash,
    pub is_in_goal: bool,
    /// Whether the functor is a Skolem or definition symbol.
    pub is_introduced: bool,
    pub flags: TermFlags,
}

bitflags::bitflags! {
    /// The cached properties of a term.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct TermFlags: u8 {
        /// A variable occurs in the term or in one of its type arguments.
        const NON_GROUND = 1;
        /// A connective or a quantifier occurs in the term, outside λ-terms.
        const HAS_CONNECTIVE = 1 << 1;
        /// The term is a λ-term or an applied variable.
        const HIGHER_ORDER = 1 << 2;
        /// The term is a function or a formula in a higher-order problem, so by extensionality it
        /// may equal a term with a different head.
        const EXTENSIONAL = 1 << 3;
        /// The term is an applied variable.
        const FLEX = 1 << 4;
    }
}

impl TermFlags {
    /// The flags that a term has whenever one of its arguments has them.
    pub const INHERITED: Self = Self::NON_GROUND.union(Self::HAS_CONNECTIVE);
}
