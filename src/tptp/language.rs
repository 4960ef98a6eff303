//! The TPTP languages, and the features of them that a statement uses.

use crate::logic::Dialect;

/// The keyword of an annotated formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Cnf,
    Fof,
    Tcf,
    Tff,
    Thf,
}

impl Language {
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        match keyword {
            "cnf" => Some(Self::Cnf),
            "fof" => Some(Self::Fof),
            "tcf" => Some(Self::Tcf),
            "tff" => Some(Self::Tff),
            "thf" => Some(Self::Thf),
            _ => None,
        }
    }

    pub fn dialect(self) -> Dialect {
        match self {
            Self::Cnf | Self::Fof => Dialect::Fof,
            Self::Tcf | Self::Tff => Dialect::Tff,
            Self::Thf => Dialect::Thf,
        }
    }
}

impl Dialect {
    /// Returns the keyword that formulas of this dialect are printed with.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Fof => "fof",
            Self::Tff => "tff",
            Self::Thf => "thf",
        }
    }
}

/// What one or more statements contribute to the dialect and the flags of a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LanguageFeatures {
    pub dialect: Dialect,
    /// Whether arithmetic, a tuple or a system symbol occurs.
    pub has_interpreted_symbols: bool,
}

impl Default for LanguageFeatures {
    fn default() -> Self {
        Self {
            dialect: Dialect::Fof,
            has_interpreted_symbols: false,
        }
    }
}

impl LanguageFeatures {
    /// Returns the features of the statements of `self` and `other` together.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self {
            dialect: self.dialect.max(other.dialect),
            has_interpreted_symbols: self.has_interpreted_symbols || other.has_interpreted_symbols,
        }
    }
}

/// The features of a problem's statements, from which those of any subset can be computed.
#[derive(Clone, Debug, Default)]
pub struct StatementFeatures {
    /// The features of each formula, in the order of `Problem::inputs`.
    pub inputs: Vec<LanguageFeatures>,
    /// The union of the features of all type declarations.
    pub declarations: LanguageFeatures,
}
