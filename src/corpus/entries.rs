//! Text files with one entry on each line: problem lists, library orders and dependencies.

/// Returns the entries of `text`, as slices of it. Blank lines and comments are skipped.
///
/// A spreadsheet may save such a column in double quotes and with empty cells after it. Neither is
/// part of the entry.
pub(super) fn iter_entries(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r'])
        .map(extract_first_cell)
        .filter(|entry| !entry.is_empty() && !entry.starts_with(['#', '%']))
}

fn extract_first_cell(line: &str) -> &str {
    let is_padding = |character: char| character.is_whitespace() || ",;".contains(character);
    let mut cell = line.trim_start().trim_end_matches(is_padding);
    while let Some(rest) = cell.strip_suffix("\"\"")
        && (rest.is_empty() || rest.ends_with(is_padding))
    {
        cell = rest.trim_end_matches(is_padding);
    }
    cell.strip_circumfix('"', '"').unwrap_or(cell).trim()
}
