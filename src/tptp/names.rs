//! Quoting of TPTP names.

/// Returns true if `text` is a name that needs no quotes.
pub(super) fn is_lower_word(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.chars().all(is_word_character)
}

pub(super) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Returns `text` as a TPTP name. A character that no name can contain becomes `?`.
pub fn quote(text: &str) -> String {
    if is_lower_word(text) {
        return text.to_owned();
    }
    let is_unprintable =
        |character: char| character.is_control() || character == char::REPLACEMENT_CHARACTER;
    let printable = text.replace(is_unprintable, "?");
    format!("'{}'", printable.replace('\\', r"\\").replace('\'', r"\'"))
}

/// Returns the text of the TPTP name `name`, without its quotes and escapes.
pub fn unquote(name: &str) -> String {
    let escaped = name
        .strip_prefix('\'')
        .and_then(|rest| rest.strip_suffix('\''))
        .unwrap_or(name);
    let parts: Vec<String> = escaped
        .split(r"\\")
        .map(|part| part.replace(r"\'", "'"))
        .collect();
    parts.join("\\")
}
