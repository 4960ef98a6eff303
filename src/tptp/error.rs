//! The error for input that cannot be read, with its source location.

use super::status::Status;
use std::fmt;

/// An error in a problem, a proof or another input file.
#[derive(Clone, Debug, thiserror::Error)]
pub struct ReadError {
    /// `SyntaxError`, `TypeError`, `InputError` or `Inappropriate`.
    pub status: Status,
    /// The path of the file that has the error.
    pub file: String,
    /// The location in `file`, unless the error concerns the whole file.
    pub location: Option<Box<SourceLocation>>,
    /// The description of the error, without the file and the location.
    pub message: String,
}

/// A line and a column in a file.
#[derive(Clone, Debug)]
pub struct SourceLocation {
    /// The line number, starting at 1.
    pub line: usize,
    /// The column number in characters, starting at 1.
    pub column: usize,
    pub line_text: String,
}

impl ReadError {
    /// Creates an `InputError` that concerns the whole of `file`.
    pub(crate) fn for_file(file: &str, message: impl fmt::Display) -> Self {
        Self {
            status: Status::InputError,
            file: file.to_owned(),
            location: None,
            message: message.to_string(),
        }
    }

    /// Creates an error at the byte `offset` of `text`, which is the content of `file`.
    pub(crate) fn at(
        status: Status,
        file: &str,
        text: &str,
        offset: usize,
        message: String,
    ) -> Self {
        const LINE_ENDS: [char; 2] = ['\n', '\r'];
        let prefix = &text[..offset];
        let line_start = prefix.rfind(LINE_ENDS).map_or(0, |index| index + 1);
        let line_end_count = prefix.matches(LINE_ENDS).count() - prefix.matches("\r\n").count();
        let line_text = text[line_start..].split(LINE_ENDS).next();
        let location = SourceLocation {
            line: line_end_count + 1,
            column: prefix[line_start..].chars().count() + 1,
            line_text: line_text.unwrap_or_default().to_owned(),
        };
        Self {
            status,
            file: file.to_owned(),
            location: Some(Box::new(location)),
            message,
        }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.file)?;
        if let Some(location) = &self.location {
            write!(formatter, ":{}:{}", location.line, location.column)?;
        }
        write!(formatter, ": {}", self.message)
    }
}
