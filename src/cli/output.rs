//! Output of the commands: printing that never panics, even into a closed pipe, and the check that
//! an output file replaces no input.

use super::CommandError;
use crate::store::is_store_file;
use crate::tptp::ReadError;
use ariadne::{Config, Label, Report, ReportKind, Source};
use same_file::Handle;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

/// An error report does not quote a source line that is longer than this.
const MAX_QUOTED_BYTES: usize = 240;

/// Prints `text` and a newline to standard output. A broken pipe is not an error.
pub fn print_result(text: impl Display) -> io::Result<()> {
    let line = format!("{text}\n");
    let mut stdout = io::stdout().lock();
    let result = stdout.write_all(line.as_bytes());
    match result.and_then(|()| stdout.flush()) {
        Err(error) if is_broken_pipe(&error) => Ok(()),
        result => result,
    }
}

pub fn is_broken_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// Prints `text` and a newline to standard error, and ignores a write error.
pub fn print_diagnostic(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// Prints the error that ended a command to standard error.
pub fn print_error(error: &CommandError) {
    match error.downcast_ref() {
        Some(error) => print_read_error(error),
        None => print_diagnostic(format_args!("error: {error}")),
    }
}

/// Prints `file:line:column: message` to standard error, and on a terminal the source line too.
pub fn print_read_error(error: &ReadError) {
    print_diagnostic(format_args!("error: {error}"));
    let Some(location) = &error.location else {
        return;
    };
    if !io::stderr().is_terminal() || location.line_text.len() > MAX_QUOTED_BYTES {
        return;
    }
    // Empty lines give the source line its number. The trailing space lets the label point at the
    // end of the file.
    let padding = "\n".repeat(location.line - 1);
    let source = Source::from(format!("{padding}{} ", location.line_text));
    let offset = padding.len() + location.column - 1;
    let span = (error.file.as_str(), offset..offset + 1);
    let report = Report::build(ReportKind::Error, span.clone())
        .with_config(Config::new().with_color(false))
        .with_message(error.status)
        .with_label(Label::new(span).with_message("here"));
    let _ = report.finish().eprint((error.file.as_str(), source));
}

/// Returns an error if writing to `output_path` would replace a file of any store, or one of
/// `input_paths`, in which `-` is standard input. Files are compared by identity, so symbolic and
/// hard links are detected. `input_paths` is consumed only if `output_path` is an existing file.
///
/// Call it after opening the command's store, so that the files of a new store are recognized.
pub fn check_output_path(
    output_path: &Path,
    input_paths: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), String> {
    let output_name = output_path.display();
    if is_store_file(output_path) {
        return Err(format!(
            "{output_name}: the output would overwrite a file of a store"
        ));
    }
    let Some(output) = open_regular_file(output_path) else {
        return Ok(());
    };
    for input_path in input_paths {
        let input_path = input_path.as_ref();
        let input = if input_path == "-" {
            Handle::stdin().ok()
        } else {
            open_regular_file(input_path)
        };
        if input.as_ref() == Some(&output) {
            return Err(format!(
                "{output_name}: the output would overwrite the input file {}",
                input_path.display()
            ));
        }
    }
    Ok(())
}

/// Returns the identity of the regular file at `path`. Opening a named pipe would block.
fn open_regular_file(path: &Path) -> Option<Handle> {
    if path.is_file() {
        Handle::from_path(path).ok()
    } else {
        None
    }
}
