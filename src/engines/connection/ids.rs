//! Typed indices into the tables of a matrix and of a tableau.

use crate::engines::common::ids::define_ids;

define_ids! {
    /// A function symbol, predicate symbol or type constructor at one arity.
    FunctorId;
    /// A clause of the matrix.
    ClauseId;
    /// A literal of one clause of the matrix.
    LiteralId;
    /// A contrapositive of the matrix.
    ContrapositiveId;
    /// A node of the current tableau.
    NodeId;
    /// A subterm position that is listed for rewriting.
    PositionId;
}

impl FunctorId {
    /// Equality. Its arguments are a type and the two sides.
    pub const EQUALITY: Self = Self(0);
}

impl NodeId {
    /// The parent of the start clause's literals, and the end of a list of lemmas.
    pub const NONE: Self = Self(u32::MAX);
}
