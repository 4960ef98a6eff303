//! The features and the matrices of the extension network. Stores hold its graphs, so their indices
//! are part of the store format.

use num_enum::IntoPrimitive;

#[derive(Clone, Copy, IntoPrimitive)]
#[repr(u8)]
pub enum Feature {
    FunctorArity,
    FunctorRole,
    FunctorCount,
    VariableArgument,
    TermKind,
    StepKind,
    SideLiteralCount,
    VariableCount,
    Relevance,
    SyntacticLogit,
    Lift,
    UseCount,
    Bias,
}

#[derive(Clone, Copy, IntoPrimitive)]
#[repr(u8)]
pub enum Transform {
    FirstArgument,
    SecondArgument,
    LaterArgument,
    PositiveAtom,
    NegativeAtom,
    SideLiterals,
    Pattern,
    Replacement,
    Hidden,
}
