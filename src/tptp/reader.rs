//! Reads problems from files or text, with caches for the files that they include.
//!
//! A cache never changes a result: a reader returns what a new reader would return.

use super::error::ReadError;
use super::file_cache::FileCache;
use super::includes::{IncludeScanner, SearchPath};
use super::language::StatementFeatures;
use super::problem_builder::{PartialProblem, ProblemBuilder, SourceFile};
use super::resident_problem::ResidentProblem;
use crate::logic::{Problem, TermBank};
use parking_lot::Mutex;
use std::path::{Path, PathBuf};

/// Reads problems. Several threads can share one reader.
#[derive(Default)]
pub struct Reader {
    search_path: SearchPath,
    file_cache: FileCache,
    prefix_cache: Option<Mutex<ResidentProblem>>,
}

impl Reader {
    /// Creates a reader that also searches `$TPTP` and the working directory for included files.
    pub fn from_environment() -> Self {
        let mut reader = Self::default();
        if let Some(directory) = std::env::var_os("TPTP") {
            reader.search_path.push(directory.into());
        }
        reader.search_path.push(PathBuf::new());
        reader
    }

    /// Also searches `directory` for included files.
    pub fn with_include_directory(mut self, directory: &Path) -> Self {
        self.search_path.push(directory.to_owned());
        self
    }

    /// Caches the terms of a problem's leading includes, for later problems that start with the
    /// same ones. The cache applies when a file is read into a new term bank, which gets a copy.
    pub(crate) fn with_prefix_cache(mut self) -> Self {
        self.prefix_cache = Some(Mutex::default());
        self
    }

    /// Creates a scanner that resolves includes as this reader does.
    pub(crate) fn create_include_scanner(&self) -> IncludeScanner {
        IncludeScanner::new(self.search_path.clone())
    }

    /// Reads the problem at `path`, or from standard input if `path` is `-`.
    pub(crate) fn read_file(&self, bank: &mut TermBank, path: &Path) -> Result<Problem, ReadError> {
        let file = SourceFile::load(path)?;
        if let Some(prefix_cache) = &self.prefix_cache
            && is_new_bank(bank)
        {
            let mut resident = prefix_cache.lock();
            resident.retain_common_prefix(self, &file);
            resident.read_remaining(self, &file)?;
            *bank = resident.bank().clone();
            return Ok(resident.problem().clone());
        }
        let (problem, _) = self.build_problem(bank, &file)?;
        file.require_formulas(&problem)?;
        Ok(problem)
    }

    /// Reads `text` as if it were the content of the file at `path`.
    pub(crate) fn read_text(
        &self,
        bank: &mut TermBank,
        path: &str,
        text: impl Into<String>,
    ) -> Result<Problem, ReadError> {
        let (problem, _) = self.read_text_with_features(bank, path, text)?;
        Ok(problem)
    }

    /// Reads `text` like [`Self::read_text`], and also returns the features of its statements.
    pub(crate) fn read_text_with_features(
        &self,
        bank: &mut TermBank,
        path: &str,
        text: impl Into<String>,
    ) -> Result<(Problem, StatementFeatures), ReadError> {
        self.build_problem(bank, &SourceFile::parse(Path::new(path), text.into())?)
    }

    pub(super) fn search_path(&self) -> &SearchPath {
        &self.search_path
    }

    pub(super) fn file_cache(&self) -> &FileCache {
        &self.file_cache
    }

    /// Creates a builder that adds statements to `problem`, whose terms are in `bank`.
    pub(super) fn create_builder<'a>(
        &'a self,
        bank: &'a mut TermBank,
        problem: &'a mut PartialProblem,
    ) -> ProblemBuilder<'a> {
        ProblemBuilder::new(&self.search_path, &self.file_cache, bank, problem)
    }

    fn build_problem(
        &self,
        bank: &mut TermBank,
        file: &SourceFile,
    ) -> Result<(Problem, StatementFeatures), ReadError> {
        let mut problem = PartialProblem::default();
        self.create_builder(bank, &mut problem)
            .add_statements(file, &file.tree.statements)?;
        Ok(problem.finish(bank))
    }
}

/// Returns true if nothing has been declared or built in `bank`.
fn is_new_bank(bank: &TermBank) -> bool {
    let new_bank = TermBank::new();
    bank.term_count() == new_bank.term_count()
        && bank.signature.next_symbol() == new_bank.signature.next_symbol()
        && bank.types.next_constructor() == new_bank.types.next_constructor()
}
