//! The allow-list that defines first-order formulas: many-sorted, with rank-1 polymorphism.
//!
//! A *sort* is a type variable, or a type constructor other than `$o` and `>` applied to sorts. A
//! formula is first-order if each of its variables has a sort, and each of its constants is one of:
//!
//! - a truth value or a connective;
//! - equality at a sort, or at `$o`, where it is equivalence;
//! - a quantifier over a sort;
//! - a non-logical symbol whose type arguments and parameters are sorts.
//!
//! Everything else is higher-order, such as choice, description, `$ite` and Boolean arguments.
//!
//! It is enough to classify the leaves of a formula. No listed leaf takes a function, except a
//! quantifier. So in a well-typed formula of listed leaves, a λ-term or a partial application can
//! only be the body of a quantifier, and no variable has arguments.

use super::contents::Contents;
use super::signature::{Symbol, SymbolKind};
use super::types::{Type, TypeBank};

/// Returns the flags of the constant `symbol` at `type_arguments`, which has the type `ty`.
pub(super) fn classify_constant(
    types: &TypeBank,
    symbol: Symbol,
    kind: SymbolKind,
    type_arguments: &[Type],
    ty: Type,
) -> Contents {
    let mut contents = match kind {
        SymbolKind::Logical => return classify_logical_constant(types, symbol, type_arguments),
        SymbolKind::Uninterpreted => Contents::empty(),
        SymbolKind::DistinctObject => Contents::DISTINCT_OBJECTS,
        SymbolKind::Interpreted | SymbolKind::Tuple => Contents::INTERPRETED,
    };
    contents |= classify_sorts(types, type_arguments);
    let mut result = ty;
    while let Some((parameter, rest)) = types.as_arrow(result) {
        contents |= types.contents(parameter);
        result = rest;
    }
    if result != Type::BOOL {
        contents |= types.contents(result);
    }
    contents
}

fn classify_logical_constant(
    types: &TypeBank,
    symbol: Symbol,
    type_arguments: &[Type],
) -> Contents {
    let contents = match (symbol, type_arguments) {
        (Symbol::FALSE | Symbol::TRUE, _)
        | (Symbol::NOT | Symbol::AND | Symbol::OR | Symbol::IMPLIES, _)
        | (Symbol::EQUAL, [Type::BOOL]) => Contents::empty(),
        (Symbol::EQUAL | Symbol::FORALL | Symbol::EXISTS, _) => {
            classify_sorts(types, type_arguments)
        }
        _ => Contents::HIGHER_ORDER | classify_sorts(types, type_arguments),
    };
    contents | Contents::LOGICAL_CONSTANTS
}

/// Returns the union of the flags of `expected_sorts`. It has `HIGHER_ORDER` if one is not a sort.
fn classify_sorts(types: &TypeBank, expected_sorts: &[Type]) -> Contents {
    let flags = expected_sorts.iter().map(|&ty| types.contents(ty));
    flags.collect()
}
