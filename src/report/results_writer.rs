//! Writes results files: a header, and one row for each attempt.

use crate::store::Attempt;
use std::fs::File;
use std::io::Seek;
use std::path::Path;

/// A spreadsheet evaluates a cell that starts with one of these characters as a formula.
pub(super) const FORMULA_PREFIXES: [char; 4] = ['=', '+', '-', '@'];

/// A results file that is flushed after each write, so that a killed pass leaves its rows.
pub struct ResultsWriter {
    writer: csv::Writer<File>,
}

impl ResultsWriter {
    /// Creates or truncates the file at `path`. It is comma-separated if its extension is `csv`,
    /// and otherwise tab-separated.
    pub fn create(path: &Path) -> csv::Result<Self> {
        Ok(Self::new(path, File::create(path)?))
    }

    /// Replaces the rows of the file at `path` by `attempts`. The file is truncated only after they
    /// are written, so a process that is killed meanwhile does not leave it empty.
    pub fn replace_rows(path: &Path, attempts: &[Attempt]) -> csv::Result<()> {
        let file = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        let mut results = Self::new(path, file);
        results.write_rows(attempts)?;
        let mut file = results.writer.get_ref();
        if file.metadata()?.is_file() {
            let length = file.stream_position()?;
            file.set_len(length)?;
        }
        Ok(())
    }

    fn new(path: &Path, file: File) -> Self {
        let is_csv = path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
        let writer = csv::WriterBuilder::new()
            .delimiter(if is_csv { b',' } else { b'\t' })
            .from_writer(file);
        Self { writer }
    }

    pub fn write_rows(&mut self, attempts: &[Attempt]) -> csv::Result<()> {
        for attempt in attempts {
            let mut row = attempt.clone();
            if row.problem.starts_with(FORMULA_PREFIXES) {
                row.problem.insert_str(0, "./");
            }
            if row.mode.starts_with(FORMULA_PREFIXES) {
                row.mode.insert(0, '\'');
            }
            self.writer.serialize(row)?;
        }
        Ok(self.writer.flush()?)
    }
}
