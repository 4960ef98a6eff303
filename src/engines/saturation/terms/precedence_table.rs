//! The table of the rank and the weight of each symbol, which new functors copy.

use crate::logic::Symbol;

/// The properties of a symbol that the term orderings and the clause weights use.
#[derive(Clone, Copy)]
pub struct SymbolOrdering {
    pub rank: u32,
    pub weight: u32,
    pub is_in_goal: bool,
    /// Whether the symbol is a Skolem or definition symbol.
    pub is_introduced: bool,
}

impl SymbolOrdering {
    /// The properties of a connective or a quantifier, which ranks below every other symbol.
    const LOGICAL: Self = Self {
        rank: 0,
        weight: 1,
        is_in_goal: false,
        is_introduced: false,
    };
    /// The properties of a symbol that occurs in no input clause, which ranks below those that do.
    pub const INTRODUCED: Self = Self {
        rank: 1,
        weight: 1,
        is_in_goal: false,
        is_introduced: true,
    };
}

#[derive(Default)]
pub struct Precedence {
    by_symbol: Vec<SymbolOrdering>,
}

impl Precedence {
    pub fn new(by_symbol: Vec<SymbolOrdering>) -> Self {
        Self { by_symbol }
    }

    pub fn get(&self, symbol: Symbol) -> SymbolOrdering {
        if symbol.is_logical() {
            return SymbolOrdering::LOGICAL;
        }
        self.by_symbol
            .get(symbol.index())
            .copied()
            .unwrap_or(SymbolOrdering::INTRODUCED)
    }
}
