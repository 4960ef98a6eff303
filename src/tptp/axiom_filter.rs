//! Removes axioms from the text of a file, without parsing their formulas.

use super::language::Language;
use super::lexer::Token;
use crate::logic::Dialect;
use ahash::HashSet;
use logos::{Lexer, Logos};
use memchr::{memchr, memchr2, memchr3};
use parking_lot::Mutex;
use std::collections::BTreeSet;

/// The common roles that `parse_role` reads as an axiom. A statement with another role is kept.
const AXIOM_ROLES: [&str; 5] = ["axiom", "hypothesis", "definition", "lemma", "theorem"];

/// Keeps the axioms with given names, and every statement that is not certainly an axiom.
pub(super) struct AxiomFilter {
    /// The names without their outer quotes.
    retained_names: HashSet<String>,
    removed_dialects: Mutex<BTreeSet<Dialect>>,
}

impl AxiomFilter {
    pub fn new(retained_names: &[&str]) -> Self {
        let names = retained_names.iter();
        Self {
            retained_names: names.map(|name| strip_quotes(name).to_owned()).collect(),
            removed_dialects: Mutex::default(),
        }
    }

    /// Returns true if every axiom that has been removed was written in `dialect`.
    pub fn has_removed_only(&self, dialect: Dialect) -> bool {
        let removed_dialects = self.removed_dialects.lock();
        removed_dialects.iter().all(|&removed| removed == dialect)
    }

    /// Returns `text` without the axioms whose names are not retained.
    pub fn apply(&self, text: &str) -> String {
        let mut retained_text = String::new();
        let mut removed_dialects = self.removed_dialects.lock();
        let mut lexer = Token::lexer(text);
        while !lexer.remainder().is_empty() {
            crate::limits::count_step();
            let start = lexer.span().end;
            let mut header_lexer = lexer.clone();
            let removed_dialect = self.read_removable_header(&mut header_lexer);
            if removed_dialect.is_some() {
                lexer = header_lexer;
            }
            skip_past_dot(&mut lexer);
            match removed_dialect {
                Some(dialect) => _ = removed_dialects.insert(dialect),
                None => retained_text.push_str(&text[start..lexer.span().end]),
            }
        }
        retained_text
    }

    /// Reads `language(name, role,`, and returns the dialect if it starts an axiom to remove.
    fn read_removable_header(&self, lexer: &mut Lexer<Token>) -> Option<Dialect> {
        let language = Language::from_keyword(read_token(lexer, &[Token::Word])?)?;
        read_token(lexer, &[Token::LeftParen])?;
        let name = read_token(lexer, &[Token::Word, Token::Quoted, Token::Integer])?;
        read_token(lexer, &[Token::Comma])?;
        let role = read_token(lexer, &[Token::Word])?;
        read_token(lexer, &[Token::Comma])?;
        let is_removed =
            AXIOM_ROLES.contains(&role) && !self.retained_names.contains(strip_quotes(name));
        is_removed.then(|| language.dialect())
    }
}

fn strip_quotes(name: &str) -> &str {
    name.strip_circumfix('\'', '\'').unwrap_or(name)
}

/// Returns the text of the next token, if that is one of `expected`.
fn read_token<'a>(lexer: &mut Lexer<'a, Token>, expected: &[Token]) -> Option<&'a str> {
    let token = lexer.next()?.ok()?;
    expected.contains(&token).then(|| lexer.slice())
}

/// Advances `lexer` past the token that ends the current statement, or to the end of the text.
fn skip_past_dot(lexer: &mut Lexer<Token>) {
    let remainder = lexer.remainder().as_bytes();
    // Outside of quotes and comments, a dot after `)` is always a token of its own.
    if let Some(length) = memchr(b'.', remainder)
        && let statement = &remainder[..length]
        && statement.ends_with(b")")
        && memchr2(b'\'', b'"', statement).is_none()
        && memchr3(b'%', b'/', b'\\', statement).is_none()
    {
        lexer.bump(length + 1);
        return;
    }
    lexer.find(|token| *token == Ok(Token::Dot));
}
