//! Reads results files as Prentice, a spreadsheet, pandas or another prover's script wrote them.
//!
//! The header is the first row that names the required columns, and the delimiter is the one under
//! which it does. A file of exactly the three required columns needs no header.

use super::number_format::NumberFormat;
use super::results_writer::FORMULA_PREFIXES;
use crate::logic::ContentHash;
use crate::store::Attempt;
use crate::tptp::{ReadError, Status, load_text};
use csv::StringRecord;
use std::collections::BTreeSet;
use std::path::Path;

const REQUIRED_COLUMNS: [&str; 3] = ["problem", "status", "cpu_seconds"];
const TIME_COLUMNS: [&str; 2] = ["cpu_seconds", "search_seconds"];
const DELIMITERS: [u8; 3] = *b"\t;,";
/// The statuses that are recognized in any letter case. Any other name must be in SZS camel case.
const STATUS_NAMES: [(&str, Status); 8] = [
    ("Theorem", Status::Theorem),
    ("ContradictoryAxioms", Status::Theorem),
    ("Unsatisfiable", Status::Unsatisfiable),
    ("CounterSatisfiable", Status::CounterSatisfiable),
    ("Satisfiable", Status::Satisfiable),
    ("GaveUp", Status::GaveUp),
    ("Timeout", Status::Timeout),
    ("MemoryOut", Status::MemoryOut),
];

/// The content of a results file.
#[derive(Debug)]
pub struct ResultsFile {
    pub attempts: Vec<Attempt>,
    /// The statuses in the file that Prentice does not have. Their rows have the status `GaveUp`.
    pub unknown_statuses: BTreeSet<String>,
}

impl ResultsFile {
    pub fn load(path: &Path) -> Result<Self, ReadError> {
        Self::parse(&load_text(path)?)
            .map_err(|message| ReadError::for_file(&path.to_string_lossy(), message))
    }

    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let table = Table::parse(text)?;
        let number_format = table.infer_number_format();
        let mut file = Self {
            attempts: Vec::new(),
            unknown_statuses: BTreeSet::new(),
        };
        for record in &table.records {
            let row = table.get_row(record);
            let attempt = row.parse_attempt(number_format, &mut file.unknown_statuses)?;
            file.attempts.push(attempt);
        }
        Ok(file)
    }
}

/// The cells of a results file.
struct Table {
    delimiter: u8,
    column_names: Vec<String>,
    /// The rows below the header that are not empty.
    records: Vec<StringRecord>,
}

impl Table {
    fn parse(text: &str) -> Result<Self, String> {
        for delimiter in DELIMITERS {
            let mut records = split_records(text, delimiter).map_err(|error| error.to_string())?;
            let column_names = if let Some(header_index) = records.iter().position(is_header) {
                let names = records[header_index].iter().map(normalize_column_name);
                let names = names.collect();
                records.drain(..=header_index);
                names
            } else if records.first().is_some_and(is_headerless_row) {
                REQUIRED_COLUMNS.map(str::to_owned).to_vec()
            } else {
                continue;
            };
            return Ok(Self {
                delimiter,
                column_names,
                records,
            });
        }
        Err(format!(
            "expected a header with the columns `{}`, separated by tabs, commas or semicolons",
            REQUIRED_COLUMNS.join("`, `")
        ))
    }

    fn get_row<'a>(&'a self, record: &'a StringRecord) -> Row<'a> {
        Row {
            column_names: &self.column_names,
            record,
        }
    }

    fn infer_number_format(&self) -> NumberFormat {
        let times = || {
            let rows = self.records.iter().map(|record| self.get_row(record));
            rows.flat_map(|row| TIME_COLUMNS.map(|column| row.get_cell(column)))
        };
        // Spreadsheets separate cells with semicolons in the locales that have a decimal comma.
        let default = if self.delimiter == b';' && times().any(|time| time.contains(',')) {
            NumberFormat::DecimalComma
        } else {
            NumberFormat::Undetermined
        };
        NumberFormat::infer(times()).unwrap_or(default)
    }
}

/// Returns the rows of `text` that are not empty.
fn split_records(text: &str, delimiter: u8) -> csv::Result<Vec<StringRecord>> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let mut records = reader.into_records().collect::<csv::Result<Vec<_>>>()?;
    records.retain(|record| record.iter().any(|cell| !cell.is_empty()));
    Ok(records)
}

fn normalize_column_name(cell: &str) -> String {
    cell.to_lowercase().replace([' ', '-'], "_")
}

fn is_header(record: &StringRecord) -> bool {
    let has_column = |name: &&str| {
        record
            .iter()
            .any(|cell| normalize_column_name(cell) == *name)
    };
    REQUIRED_COLUMNS.iter().all(has_column)
}

/// Returns true if `record` has the required cells and no other, the last of which is a number.
fn is_headerless_row(record: &StringRecord) -> bool {
    let time = record.get(REQUIRED_COLUMNS.len() - 1).unwrap_or_default();
    let mut extra_cells = record.iter().skip(REQUIRED_COLUMNS.len());
    time.starts_with(|character: char| character.is_ascii_digit() || character == '.')
        && extra_cells.all(str::is_empty)
}

/// A row whose cells are looked up by column name.
#[derive(Clone, Copy)]
struct Row<'a> {
    column_names: &'a [String],
    record: &'a StringRecord,
}

impl<'a> Row<'a> {
    /// Returns the cell in `column`, which is empty if the file or the row lacks it.
    fn get_cell(self, column: &str) -> &'a str {
        let index = self.column_names.iter().position(|name| name == column);
        let cell = index.and_then(|index| self.record.get(index));
        cell.unwrap_or_default()
    }

    /// Parses the cell in `column`. An error of `parse` describes the expected value. An empty cell
    /// of an optional column gives the default.
    fn parse_cell<T>(
        self,
        column: &str,
        default: Option<T>,
        parse: impl FnOnce(&str) -> Result<T, &'static str>,
    ) -> Result<T, String> {
        let cell = self.get_cell(column);
        if let Some(default) = default
            && cell.is_empty()
        {
            return Ok(default);
        }
        parse(cell).map_err(|expected| {
            let line = self.record.position().map_or(0, csv::Position::line);
            format!("line {line}: column `{column}`: expected {expected}, but found `{cell}`")
        })
    }

    fn parse_attempt(
        self,
        format: NumberFormat,
        unknown_statuses: &mut BTreeSet<String>,
    ) -> Result<Attempt, String> {
        let parse_time = |cell: &str| format.parse_number(cell);
        let parse_count = |cell: &str| format.parse_count(cell);
        let round = self.parse_cell("round", Some(0), parse_count)?;
        Ok(Attempt {
            problem: self.parse_cell("problem", None, parse_problem_name)?,
            status: self.parse_cell("status", None, |cell| parse_status(cell, unknown_statuses))?,
            cpu_seconds: self.parse_cell("cpu_seconds", None, parse_time)?,
            round: u32::try_from(round).unwrap_or(u32::MAX),
            remembered: self.parse_cell("remembered", Some(false), parse_boolean)?,
            mode: self.get_cell("mode").to_owned(),
            inferences: self.parse_cell("inferences", Some(0), parse_count)?,
            search_seconds: self.parse_cell("search_seconds", Some(0.0), parse_time)?,
            engine: self.get_cell("engine").to_owned(),
            leaked: self.parse_cell("leaked", Some(false), parse_boolean)?,
            content_hash: ContentHash::default(),
            charged_seconds: 0.0,
            goal_sketch: Vec::new(),
        })
    }
}

/// Returns the name as a list spells it, without the `./` that keeps it from being a formula.
fn parse_problem_name(cell: &str) -> Result<String, &'static str> {
    let name = match cell.strip_prefix("./") {
        Some(name) if name.starts_with(FORMULA_PREFIXES) => name,
        _ if cell.is_empty() => return Err("the name of a problem"),
        _ => cell,
    };
    Ok(name.replace('\\', "/"))
}

/// Parses an SZS status. One that Prentice does not have is added to `unknown_statuses`.
fn parse_status(
    cell: &str,
    unknown_statuses: &mut BTreeSet<String>,
) -> Result<Status, &'static str> {
    if let Ok(status) = cell.parse() {
        return Ok(status);
    }
    for (name, status) in STATUS_NAMES {
        if cell.eq_ignore_ascii_case(name) {
            return Ok(status);
        }
    }
    let is_camel_case = matches!(cell.as_bytes(), [b'A'..=b'Z', b'a'..=b'z', ..])
        && cell.bytes().all(|byte| byte.is_ascii_alphabetic());
    if !is_camel_case {
        return Err("an SZS status such as `Theorem` or `Timeout`");
    }
    unknown_statuses.insert(cell.to_owned());
    Ok(Status::GaveUp)
}

fn parse_boolean(cell: &str) -> Result<bool, &'static str> {
    match cell.to_lowercase().as_str() {
        "true" | "1" | "1.0" | "1,0" => Ok(true),
        "false" | "0" | "0.0" | "0,0" => Ok(false),
        _ => Err("`true` or `false`"),
    }
}
