//! Messages for unexpected tokens, which name the mistake if it is a common one.

use super::lexer::Token;
use super::names::is_word_character;

const MAX_QUOTED_CHARACTERS: usize = 40;

/// A token that the grammar does not allow, with its context.
pub(super) struct UnexpectedToken<'a> {
    pub token: Token,
    pub text: &'a str,
    /// The source text up to the token.
    pub prefix: &'a str,
    /// The source text from the start of the token.
    pub suffix: &'a str,
}

impl UnexpectedToken<'_> {
    /// Returns the error message. `expected` describes what the grammar allows instead.
    pub fn describe(&self, expected: &str) -> String {
        if self.suffix.starts_with("->") {
            return "`->` is not a TPTP operator: write `=>` for implication, or `>` in a type"
                .into();
        }
        if self.suffix.starts_with("<->") {
            return "`<->` is not a TPTP operator: write `<=>` for equivalence".into();
        }
        if let Some(name) = self.find_hyphenated_name() {
            let replacement = name.replace('-', "_");
            return format!("the name `{name}` contains a hyphen: write `{replacement}`");
        }
        match self.token {
            Token::End => format!("expected {expected}, but the file ends here"),
            Token::UnclosedComment => "this comment is never closed".into(),
            Token::Invalid if self.text.starts_with(['\'', '"']) => {
                "this quoted name is empty, is not closed on its line, or has a bad escape or \
                 non-UTF-8 byte"
                    .into()
            }
            Token::Variable if expected.ends_with("name") => {
                format!(
                    "expected {expected}, but {}",
                    describe_capitalized_name(self.text)
                )
            }
            _ => format!("expected {expected}, found `{}`", self.escape_text()),
        }
    }

    /// Returns the start of the token's text, with control characters escaped.
    pub fn escape_text(&self) -> String {
        let characters = self.text.chars().take(MAX_QUOTED_CHARACTERS);
        let escaped: String = characters.flat_map(char::escape_debug).collect();
        escaped.replace("\\'", "'").replace("\\\"", "\"")
    }

    /// Returns the whole name if the token starts with a hyphen between two word characters.
    fn find_hyphenated_name(&self) -> Option<String> {
        let tail = self.suffix.strip_prefix('-')?;
        let head_start = self.prefix.trim_end_matches(is_word_character).len();
        let head = &self.prefix[head_start..];
        let is_name_character = |character| is_word_character(character) || character == '-';
        let tail_length = tail.len() - tail.trim_start_matches(is_name_character).len();
        let is_name = head.starts_with(|first: char| first.is_ascii_alphabetic())
            && tail.starts_with(is_word_character);
        is_name.then(|| format!("{head}-{}", &tail[..tail_length]))
    }
}

/// Explains that `name`, which was probably meant as a symbol, is a variable.
pub(super) fn describe_capitalized_name(name: &str) -> String {
    let (initial, rest) = name.split_at(1);
    let lower_word = initial.to_ascii_lowercase() + rest;
    format!(
        "`{name}` starts with a capital letter, so it is a variable: for a symbol or a name, write \
         `{lower_word}` or `'{name}'`"
    )
}
