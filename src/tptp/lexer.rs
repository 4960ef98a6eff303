//! The tokens of every TPTP dialect, as a `logos` lexer.

use logos::{FilterResult, Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\x0c\u{a0}\u{feff}]+")]
#[logos(skip(r"%[^\r\n]*", allow_greedy = true))]
pub enum Token {
    #[regex("[a-z][a-zA-Z0-9_]*")]
    Word,
    #[regex("[A-Z][a-zA-Z0-9_]*")]
    Variable,
    #[regex(r"\$\$?[a-zA-Z0-9_]+")]
    DollarWord,
    // U+FFFD replaces bytes that were not UTF-8. It is excluded so that two names that differ only
    // in such bytes are never identified.
    #[regex(r"'([^'\\\x00-\x1f\u{fffd}]|\\['\\])+'")]
    Quoted,
    #[regex("`[A-Z][a-zA-Z0-9_]*")]
    BackQuoted,
    #[regex(r#""([^"\\\x00-\x1f\u{fffd}]|\\["\\])*""#)]
    DistinctObject,
    #[regex("[+-]?[0-9]+")]
    Integer,
    #[regex("[+-]?[0-9]+/[1-9][0-9]*")]
    Rational,
    #[regex(r"[+-]?[0-9]+(\.[0-9]+([eE][+-]?[0-9]+)?|[eE][+-]?[0-9]+)")]
    Real,

    #[token("(")]
    LeftParen,
    #[token(")")]
    RightParen,
    #[token("[")]
    LeftBracket,
    #[token("]")]
    RightBracket,
    #[token(",")]
    Comma,
    #[token(".")]
    Dot,
    #[token(":")]
    Colon,
    #[token(":=")]
    Assign,

    #[token("~")]
    Not,
    #[token("&")]
    And,
    #[token("|")]
    Or,
    #[token("=>")]
    Implies,
    #[token("<=")]
    ImpliedBy,
    #[token("<=>")]
    Iff,
    #[token("<~>")]
    Xor,
    #[token("~|")]
    Nor,
    #[token("~&")]
    Nand,
    #[token("=")]
    Equal,
    #[token("!=")]
    Unequal,
    #[token("-->")]
    Sequent,
    #[token("@")]
    At,
    #[token(">")]
    Arrow,
    #[token("*")]
    Star,

    #[token("!")]
    Forall,
    #[token("?")]
    Exists,
    #[token("^")]
    Lambda,
    #[token("@+")]
    #[token("#")]
    Choice,
    #[token("@-")]
    Description,
    #[token("!>")]
    ForallType,
    /// `!!`, `??`, `@@+`, `@@-` or `@=`.
    #[regex(r"!!|\?\?|@@\+|@@-|@=")]
    PolymorphicConstant,

    /// A token of a non-classical logic, or of a type system beyond rank-1 polymorphism.
    #[regex(r"\{|\[\.\]|<\.>|\(\.\)|==|<<|\?\*")]
    Unsupported,
    /// The start of a block comment that has no `*/`.
    #[token("/*", skip_block_comment)]
    UnclosedComment,

    /// Text that matches no token. Only the parser creates it.
    Invalid,
    /// The end of the text. Only the parser creates it.
    End,
}

impl Token {
    /// Returns true for the binary operators other than `=` and `!=`.
    #[inline]
    pub fn is_operator(self) -> bool {
        self.is_associative()
            || self.is_implication_or_equivalence()
            || matches!(self, Self::Nor | Self::Nand | Self::Sequent)
    }

    /// Returns true if the operator can be repeated without parentheses.
    #[inline]
    pub fn is_associative(self) -> bool {
        matches!(
            self,
            Self::And | Self::Or | Self::At | Self::Star | Self::Arrow
        )
    }

    /// Returns true if an operand of `outer` can use this operator without parentheses.
    ///
    /// TPTP has no precedence. These pairs are accepted because they have one usual reading.
    #[inline]
    pub fn has_precedence_over(self, outer: Self) -> bool {
        match self {
            Self::And | Self::Or => outer.is_implication_or_equivalence(),
            Self::Star => outer == Self::Arrow,
            _ => false,
        }
    }

    #[inline]
    fn is_implication_or_equivalence(self) -> bool {
        matches!(
            self,
            Self::Implies | Self::ImpliedBy | Self::Iff | Self::Xor
        )
    }
}

fn skip_block_comment(lexer: &mut Lexer<Token>) -> FilterResult<(), ()> {
    match lexer.remainder().find("*/") {
        Some(length) => {
            lexer.bump(length + 2);
            FilterResult::Skip
        }
        None => FilterResult::Emit(()),
    }
}
