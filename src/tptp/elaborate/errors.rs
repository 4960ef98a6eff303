//! Constructors for the errors of elaboration.

use crate::tptp::error::ReadError;
use crate::tptp::status::Status;
use crate::tptp::syntax::{NodeId, SyntaxTree};
use crate::tptp::syntax_errors::describe_capitalized_name;

/// The error is boxed so that the results of the recursive functions fit in registers.
pub type ElaborationResult<T> = Result<T, Box<ReadError>>;

#[cold]
pub fn type_error(tree: &SyntaxTree, node: NodeId, message: impl Into<String>) -> Box<ReadError> {
    Box::new(tree.create_error(Status::TypeError, node, message))
}

#[cold]
pub fn syntax_error(tree: &SyntaxTree, node: NodeId, message: impl Into<String>) -> Box<ReadError> {
    Box::new(tree.create_error(Status::SyntaxError, node, message))
}

/// Creates the error for a `feature` of TPTP that Prentice does not have.
#[cold]
pub fn unsupported_error(tree: &SyntaxTree, node: NodeId, feature: &str) -> Box<ReadError> {
    let message = format!("{feature} is not supported");
    Box::new(tree.create_error(Status::Inappropriate, node, message))
}

#[cold]
pub fn unbound_variable_error(tree: &SyntaxTree, variable: NodeId) -> Box<ReadError> {
    let name = tree.token_text(variable);
    let explanation = describe_capitalized_name(name);
    let message = format!("no quantifier binds the variable `{name}` ({explanation})");
    type_error(tree, variable, message)
}

/// Creates the error for a `symbol` that starts with `$` and that TPTP does not define.
#[cold]
pub fn reserved_name_error(tree: &SyntaxTree, symbol: NodeId) -> Box<ReadError> {
    let name = tree.token_text(symbol);
    let message = format!(
        "TPTP does not define `{name}`, and reserves names that start with `$`: for a symbol of \
         your own, write `{}`",
        &name[1..]
    );
    type_error(tree, symbol, message)
}
