//! The reasons why a search that runs out of inferences may still have missed a proof.

bitflags::bitflags! {
    /// A set of reasons for incompleteness. An exhausted search shows that its input is
    /// satisfiable only if this set is empty.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Incompleteness: u16 {
        /// The search did not get every axiom of the input problem.
        const OMITTED_AXIOMS = 1;
        /// The search ran on the typed problem that the input's type tags encode.
        const REMOVED_TYPE_TAGS = 1 << 1;
        /// The problem has a symbol or a type whose meaning the calculus ignores, such as `$sum`.
        const INTERPRETED_SYMBOLS = 1 << 2;
        /// The problem has a term or a type outside many-sorted first-order logic.
        const NOT_FIRST_ORDER = 1 << 3;
        /// The engine or its mode omits inferences or deletes clauses that are not redundant.
        const INCOMPLETE_STRATEGY = 1 << 4;
        /// An operation reached a limit on its steps or on the size of a clause.
        const RESOURCE_LIMIT = 1 << 5;
        /// The result is that of another program, and cannot be checked.
        const UNCHECKED_RESULT = 1 << 6;
    }
}
