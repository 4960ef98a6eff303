//! Flags that summarize what occurs in a term or a type.
//!
//! A node's flags are the union of its children's and its own. So they are computed once, when the
//! node is interned, and a traversal can skip every subterm that lacks the flag it looks for.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Contents: u8 {
        /// A free variable occurs.
        const VARIABLES = 1;
        const TYPE_VARIABLES = 1 << 1;
        /// A connective, a quantifier or another logical constant occurs.
        const LOGICAL_CONSTANTS = 1 << 2;
        const DISTINCT_OBJECTS = 1 << 3;
        /// A symbol or a type with a meaning that no calculus uses occurs, such as `$sum`.
        const INTERPRETED = 1 << 4;
        /// A constant, a variable or a type that the allow-list in `first_order` omits occurs.
        const HIGHER_ORDER = 1 << 5;
    }
}
