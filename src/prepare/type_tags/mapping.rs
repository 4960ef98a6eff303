//! The correspondence between a typed problem and the tagged problem that it came from.

use super::tag_symbols::TagSymbols;
use crate::logic::{Symbol, Type, TypeConstructor};
use ahash::HashMap;

/// Maps the types, symbols and inputs of a typed problem back to their tagged forms.
pub struct TagMapping {
    pub(super) tags: TagSymbols,
    /// The tagged problem's function symbol for each type constructor.
    pub(super) constructor_symbols: HashMap<TypeConstructor, Symbol>,
    pub(super) patterns: HashMap<Symbol, SymbolPattern>,
    /// For each typed input, the roles of the leading variables of its tagged formula.
    pub(super) quantifier_prefixes: Vec<Vec<VariableRole>>,
}

/// What a quantified variable of a tagged formula encodes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum VariableRole {
    Unused,
    TypeVariable,
    TermVariable(Type),
}

/// The tagged term or atom that an application of a typed symbol stands for.
#[derive(Clone, Debug)]
pub(super) struct SymbolPattern {
    pub head: Symbol,
    /// The number of arguments that `head` takes directly.
    pub direct_count: usize,
    /// The number of arguments that it then takes through the apply symbol.
    pub applied_count: usize,
    /// True if the truth predicate is around the whole application.
    pub has_truth_wrapper: bool,
    /// The types of the arguments, followed by those in the tags from the head outwards. A
    /// predicate of the tagged problem has no tag.
    pub types: Vec<Type>,
}

impl SymbolPattern {
    pub fn arity(&self) -> usize {
        self.direct_count + self.applied_count
    }
}
