//! Typed indices into the tables of a tableau search.

use crate::engines::common::ids::define_ids;

define_ids! {
    /// Identifies an axiom or the negated conjecture.
    StatementId;
    /// Identifies an application of a tableau rule.
    RuleId;
    /// Identifies a universally quantified or polymorphic formula.
    UniversalId;
    /// Identifies a pattern clause.
    PatternId;
    /// Identifies an instance of a pattern clause that has been added to the tableau.
    InstanceId;
}
