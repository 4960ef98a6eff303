//! Term ids, and the view of a term that code matches on.

use super::signature::Symbol;
use super::types::Type;
use crate::paging::impl_record_for_id;
use smallvec::SmallVec;

/// The id of a term in a [`TermBank`](super::TermBank).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(pub(super) u32);

impl_record_for_id!(Term);

/// A list of arguments, which is rarely long enough to allocate.
pub(super) type TermList = SmallVec<Term, 8>;

impl Term {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    /// Returns `$true` or `$false`.
    pub fn from_bool(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    /// Returns the index of the term in its bank, as a key for side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The root node of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TermView<'a> {
    /// A symbol with its type arguments.
    Constant(Symbol, &'a [Type]),
    /// A free variable. Its number and its type together identify it.
    Variable(u32),
    /// A de Bruijn index.
    Bound(u32),
    /// A constant or a variable with at least one argument.
    Applied(Term, &'a [Term]),
    /// A λ-term with its body. The parameter's type is the domain of the term's type.
    Lambda(Term),
}
