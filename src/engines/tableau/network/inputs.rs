//! The features and the matrices of the command network.

use num_enum::IntoPrimitive;

#[derive(Clone, Copy, IntoPrimitive)]
#[repr(u8)]
pub enum Feature {
    LogicalSymbol,
    SymbolArity,
    SymbolRole,
    SymbolInputCount,
    SymbolInputFraction,
    VariableKind,
    TermSize,
    GoalTermSize,
    LiteralCount,
    VariableCount,
    PremiseRank,
    PatternDepth,
    PatternLift,
    UnboundCount,
    StartLift,
    TriggerLift,
    StartInstanceCount,
    BigramKind,
    BigramLift,
    InstanceCount,
    Generation,
    Delay,
    NewTermCount,
    UnassignedCount,
    Depth,
    StepCount,
    AnchorClass,
    AnchorParentCount,
    ValueGeneration,
    Bias,
}

#[derive(Clone, Copy, IntoPrimitive)]
#[repr(u8)]
pub enum Transform {
    FirstArgument,
    SecondArgument,
    LaterArgument,
    Body,
    PositiveAtom,
    NegativeAtom,
    Literals,
    GoalFormulas,
    Pattern,
    Trigger,
    BigramPattern,
    BigramParent,
    ScoredStart,
    InstanceStart,
    Anchor,
    Values,
    Hidden,
}
