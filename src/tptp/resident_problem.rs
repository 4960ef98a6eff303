//! A problem in memory that is turned into the next problem of its library.
//!
//! The problems of a library start with the same `include` directives. The state after each of
//! those is recorded. To read the next problem, the bank is rolled back to the last directive that
//! the two have in common, and only the statements after it are read. The result is what a new
//! reader would return.

mod storage;

pub use storage::StoredProblem;

use super::error::ReadError;
use super::include_record::{IncludeRecord, resolve_unchanged};
use super::includes::get_directory;
use super::names::unquote;
use super::problem_builder::{PartialProblem, SourceFile};
use super::reader::Reader;
use super::syntax::{NodeId, Statement};
use crate::logic::{BankCheckpoint, Dialect, Problem, TermBank};
use serde::{Deserialize, Serialize};

/// The last problem that was read, with its bank.
pub struct ResidentProblem {
    bank: TermBank,
    problem: Problem,
    /// The directives at the start of the problem that include a whole file.
    leading_includes: Vec<LeadingInclude>,
}

/// A directive that has been read, and the state after it.
#[derive(Clone, Deserialize, Serialize)]
struct LeadingInclude {
    /// The directive itself, followed by the nested ones.
    records: Vec<IncludeRecord>,
    checkpoint: BankCheckpoint,
    input_count: usize,
    dialect: Dialect,
    has_interpreted_symbols: bool,
}

impl Default for ResidentProblem {
    fn default() -> Self {
        let bank = TermBank::new();
        Self {
            problem: Problem::empty(&bank),
            bank,
            leading_includes: Vec::new(),
        }
    }
}

impl ResidentProblem {
    pub fn bank(&self) -> &TermBank {
        &self.bank
    }

    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// Returns the number of inputs that come from the leading includes.
    pub fn prefix_input_count(&self) -> usize {
        count_inputs(&self.leading_includes)
    }

    /// Deletes all but the leading includes that `file` also starts with, at the same paths and
    /// with the same texts.
    pub fn retain_common_prefix(&mut self, reader: &Reader, file: &SourceFile) {
        let mut common_includes = find_unchanged_prefix(&self.leading_includes, reader, file);
        // An input has the path of its file.
        let unmoved_count = std::iter::zip(&common_includes, &self.leading_includes)
            .take_while(|(current, previous)| current.iter_paths().eq(previous.iter_paths()))
            .count();
        common_includes.truncate(unmoved_count);
        self.leading_includes = common_includes;
        self.retain_prefix();
    }

    /// Deletes all that was read after the leading includes.
    pub fn retain_prefix(&mut self) {
        let Some(last_include) = self.leading_includes.last() else {
            *self = Self::default();
            return;
        };
        self.bank.rollback(last_include.checkpoint);
        let mut inputs = std::mem::take(&mut self.problem.inputs);
        inputs.truncate(last_include.input_count);
        self.problem = Problem {
            inputs,
            dialect: last_include.dialect,
            has_interpreted_symbols: last_include.has_interpreted_symbols,
            ..Problem::empty(&self.bank)
        };
    }

    /// Reads the statements of `file` after those that [`Self::retain_common_prefix`] has kept. If
    /// an error or a limit stops this, the includes that are complete stay for the next problem.
    pub fn read_remaining(&mut self, reader: &Reader, file: &SourceFile) -> Result<(), ReadError> {
        for path in iter_leading_includes(file).skip(self.leading_includes.len()) {
            let mut part = PartialProblem::default();
            reader
                .create_builder(&mut self.bank, &mut part)
                .add_include(file, path, None)?;
            let records = part.take_includes();
            self.append(part);
            self.leading_includes.push(LeadingInclude {
                records,
                checkpoint: self.bank.create_checkpoint(),
                input_count: self.problem.inputs.len(),
                dialect: self.problem.dialect,
                has_interpreted_symbols: self.problem.has_interpreted_symbols,
            });
        }
        let mut part = PartialProblem::default();
        reader
            .create_builder(&mut self.bank, &mut part)
            .add_statements(file, &file.tree.statements[self.leading_includes.len()..])?;
        self.append(part);
        file.require_formulas(&self.problem)
    }

    fn append(&mut self, part: PartialProblem) {
        let (later, _) = part.finish(&self.bank);
        self.problem.extend(later);
    }
}

impl LeadingInclude {
    fn iter_paths(&self) -> impl Iterator<Item = &std::ffi::OsStr> {
        self.records.iter().map(|record| record.path().as_os_str())
    }
}

fn count_inputs(includes: &[LeadingInclude]) -> usize {
    includes.last().map_or(0, |include| include.input_count)
}

/// Returns the longest prefix of `includes` whose texts `file` starts by including, with the paths
/// at which `file` finds them.
fn find_unchanged_prefix(
    includes: &[LeadingInclude],
    reader: &Reader,
    file: &SourceFile,
) -> Vec<LeadingInclude> {
    let directory = get_directory(&file.path);
    std::iter::zip(includes, iter_leading_includes(file))
        .map_while(|(include, path)| {
            let name = unquote(file.tree.token_text(path));
            let records = resolve_unchanged(&include.records, reader, directory, &name)?;
            Some(LeadingInclude {
                records,
                ..*include
            })
        })
        .collect()
}

/// Iterates over the file names in the directives at the start of `file` that include a whole file.
fn iter_leading_includes(file: &SourceFile) -> impl Iterator<Item = NodeId> {
    let statements = file.tree.statements.iter();
    statements.map_while(|statement| match *statement {
        Statement::Include {
            path,
            selection: None,
        } => Some(path),
        _ => None,
    })
}
