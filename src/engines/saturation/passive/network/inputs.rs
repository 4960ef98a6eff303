//! The features and the matrices of the clause network.

use num_enum::IntoPrimitive;

#[derive(Clone, Copy, IntoPrimitive)]
#[repr(u8)]
pub enum Feature {
    SymbolKind,
    SymbolArity,
    SymbolRole,
    SymbolClauseCount,
    OccurrencePosition,
    FirstVariableArgument,
    SecondVariableArgument,
    LaterVariableArgument,
    TermSize,
    GoalMatch,
    LiteralKind,
    LargerSideSize,
    SmallerSideSize,
    ClauseSize,
    CoarseClauseSize,
    PositiveCount,
    NegativeCount,
    VariableCount,
    VariableBound,
    GoalSymbolFraction,
    DerivationDepth,
    SineLevel,
    PremiseRank,
    AssertionCount,
    Origin,
    AncestorOrigin,
    AncestorSize,
    AncestorLength,
    Bias,
}

#[derive(Clone, Copy, IntoPrimitive)]
#[repr(u8)]
pub enum Transform {
    FirstArgument,
    SecondArgument,
    LaterArgument,
    LargerSide,
    SmallerSide,
    InputLiterals,
    OccurrenceClause,
    OccurrenceTerm,
    OccurrenceParent,
    Occurrences,
    GoalClauses,
    AncestorMainParent,
    AncestorSideParent,
    Literals,
    MainParent,
    SideParent,
    OwnInput,
    Hidden,
}
