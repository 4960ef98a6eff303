//! The reasons for which the kernel rejects a proof.

use super::step::StepId;

/// The first invalid step of a proof.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("step {step}: {error}")]
pub struct Rejection {
    pub step: StepId,
    pub error: RuleError,
}

/// A violated side condition. Parents, bindings and types are numbered from 1 within their step.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RuleError {
    #[error("this is not a closed formula")]
    NotClosedFormula,
    #[error("a term of the rule has a loose de Bruijn index")]
    LooseIndex,
    #[error("this is not the problem's formula with the index {input_index}")]
    NotAnInput { input_index: usize },
    #[error("the parent with the index {parent} is not an earlier step")]
    UnknownParent { parent: StepId },
    #[error("the conjecture `{name}` is used as a fact")]
    ConjectureAsFact { name: String },
    #[error("the parents are not exactly the problem's conjectures, of which there are {count}")]
    NotAllConjectures { count: usize },
    #[error("type {number} is not a fresh type constant")]
    TypeNotFresh { number: usize },
    #[error("a type variable of the conjecture has no value")]
    PolymorphicNegation,
    #[error("this is not the negation of the conjecture")]
    NotTheNegation,
    #[error("this is not the axiom of {name}")]
    NotTheAxiom { name: &'static str },
    #[error("a definition must be an equation or an equivalence")]
    NotAnEquation,
    #[error("the parent does not have the form `A => ? [X] : P`")]
    NotAnExistentialImplication,
    #[error("this is not the parent instantiated with the Skolem term")]
    NotTheSkolemInstance,
    #[error("the head of the introduced term is not a symbol")]
    HeadNotSymbol,
    #[error("the introduced symbol `{name}` is not fresh")]
    SymbolNotFresh { name: String },
    #[error("the arguments of `{name}` are not distinct variables")]
    ArgumentsNotDistinctVariables { name: String },
    #[error("`{name}` lacks an argument for a variable that its value depends on")]
    MissingArgument { name: String },
    #[error("type {number} for parent {parent_number} is not a type of this first-order problem")]
    TypeOutOfRange { parent_number: usize, number: usize },
    #[error(
        "the terms for parent {parent_number} do not have the types of its leading quantifiers"
    )]
    IllTypedSubstitution { parent_number: usize },
    #[error("an instantiated formula has no quantifier")]
    NotQuantified,
    #[error("an instantiating term does not have the type of its quantifier")]
    IllTypedInstance,
    #[error("a witness is not a fresh variable")]
    WitnessNotFresh,
    #[error("this does not follow from its parents")]
    NotEntailed,
    #[error("the proof does not end in $false")]
    NotARefutation,
}
