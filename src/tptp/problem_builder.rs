//! Builds a problem from syntax trees: elaborates the formulas and follows the includes.

use super::elaborate::{Elaborator, parse_role};
use super::error::ReadError;
use super::file_cache::{FileCache, FileVersion};
use super::include_record::IncludeRecord;
use super::includes::{ResolvedInclude, SearchPath, get_directory};
use super::language::StatementFeatures;
use super::names::unquote;
use super::status::Status;
use super::syntax::{AnnotatedFormula, NodeId, Statement, SyntaxTree};
use super::text::load_text;
use crate::logic::{Input, Problem, TermBank};
use ahash::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAX_INCLUDE_DEPTH: usize = 256;

/// A syntax tree with the path at which its file was found.
pub struct SourceFile {
    pub(super) path: PathBuf,
    pub(super) tree: Arc<SyntaxTree>,
    /// Whether a problem without formulas is an error.
    needs_formulas: bool,
}

impl SourceFile {
    /// Parses the problem at `path`, or on standard input if `path` is `-`.
    pub fn load(path: &Path) -> Result<Self, ReadError> {
        Ok(Self {
            // An empty problem is satisfiable, but it is far more likely to be a failed export.
            needs_formulas: true,
            ..Self::parse(path, load_text(path)?)?
        })
    }

    /// Parses `text` as if it were the content of the file at `path`.
    pub fn parse(path: &Path, text: String) -> Result<Self, ReadError> {
        Ok(Self {
            path: path.to_owned(),
            tree: Arc::new(SyntaxTree::parse(&path.to_string_lossy(), text)?),
            needs_formulas: false,
        })
    }

    /// Fails if `problem`, which was read from this file, needs a formula and has none.
    pub(super) fn require_formulas(&self, problem: &Problem) -> Result<(), ReadError> {
        if self.needs_formulas && problem.inputs.is_empty() {
            let path = self.path.to_string_lossy();
            return Err(ReadError::for_file(&path, "has no formulas"));
        }
        Ok(())
    }

    /// Sets the file of `error` to this one: files with equal texts share one tree.
    fn attribute_error(&self, error: ReadError) -> ReadError {
        attribute_error(error, &self.path)
    }

    fn create_error(&self, node: NodeId, message: String) -> ReadError {
        self.attribute_error(self.tree.create_error(Status::InputError, node, message))
    }
}

fn attribute_error(error: ReadError, path: &Path) -> ReadError {
    ReadError {
        file: path.to_string_lossy().into_owned(),
        ..error
    }
}

/// The result of reading some of a problem's statements.
#[derive(Default)]
pub(super) struct PartialProblem {
    inputs: Vec<Input>,
    features: StatementFeatures,
    includes: Vec<IncludeRecord>,
    has_implicit_declarations: bool,
}

impl PartialProblem {
    pub fn take_includes(&mut self) -> Vec<IncludeRecord> {
        std::mem::take(&mut self.includes)
    }

    /// Returns true if a formula, rather than a declaration, has added a symbol to the bank.
    pub fn has_implicit_declarations(&self) -> bool {
        self.has_implicit_declarations
    }

    /// Returns the complete problem, whose terms are in `bank`.
    pub fn finish(self, bank: &TermBank) -> (Problem, StatementFeatures) {
        let mut all_features = self.features.declarations;
        for &input_features in &self.features.inputs {
            all_features = all_features.union(input_features);
        }
        let problem = Problem {
            inputs: self.inputs,
            dialect: all_features.dialect,
            has_interpreted_symbols: all_features.has_interpreted_symbols,
            first_fresh_symbol: bank.signature.next_symbol(),
            first_fresh_type: bank.types.next_constructor(),
        };
        (problem, self.features)
    }
}

/// The formula names of an `include` directive, and whether each has been found.
type Selection = HashMap<Box<str>, bool>;

pub(super) struct ProblemBuilder<'a> {
    search_path: &'a SearchPath,
    file_cache: &'a FileCache,
    bank: &'a mut TermBank,
    problem: &'a mut PartialProblem,
    /// The canonical paths of the included files that are being read, outermost first.
    include_stack: Vec<PathBuf>,
    /// The indices of the records of those files.
    record_stack: Vec<usize>,
    /// The selections of those files, outermost first.
    selections: Vec<Selection>,
}

impl<'a> ProblemBuilder<'a> {
    pub fn new(
        search_path: &'a SearchPath,
        file_cache: &'a FileCache,
        bank: &'a mut TermBank,
        problem: &'a mut PartialProblem,
    ) -> Self {
        Self {
            search_path,
            file_cache,
            bank,
            problem,
            include_stack: Vec::new(),
            record_stack: Vec::new(),
            selections: Vec::new(),
        }
    }

    /// Adds `statements`, which belong to `file`.
    pub fn add_statements(
        &mut self,
        file: &SourceFile,
        statements: &[Statement],
    ) -> Result<(), ReadError> {
        let mut elaborator = Elaborator::new(&file.tree);
        let path_text: Arc<str> = file.path.to_string_lossy().into();
        for statement in statements {
            match statement {
                Statement::Formula(formula) => self
                    .add_formula(&mut elaborator, &file.tree, &path_text, formula)
                    .map_err(|error| file.attribute_error(error))?,
                Statement::Include { path, selection } => {
                    self.add_include(file, *path, *selection)?
                }
            }
        }
        Ok(())
    }

    fn add_formula(
        &mut self,
        elaborator: &mut Elaborator,
        tree: &SyntaxTree,
        path: &Arc<str>,
        annotated: &AnnotatedFormula,
    ) -> Result<(), ReadError> {
        let name = tree.name_text(annotated.name);
        let is_selected = self.apply_selections(name);
        let features = &mut self.problem.features;
        match parse_role(tree, annotated)? {
            // A selected formula may need any declaration. That of a distinct object is an
            // exception, because it asserts that the object differs from the others.
            None if is_selected || !declares_distinct_object(tree, annotated) => {
                elaborator.elaborate_declaration(self.bank, annotated)?;
                features.declarations = features.declarations.union(elaborator.features());
            }
            Some(role) if is_selected => {
                let next_symbol = self.bank.signature.next_symbol();
                let formula = elaborator.elaborate_statement(self.bank, annotated)?;
                self.problem.has_implicit_declarations |=
                    self.bank.signature.next_symbol() != next_symbol;
                features.inputs.push(elaborator.features());
                let input = Input::new(Arc::clone(name), Arc::clone(path), role, formula);
                self.problem.inputs.push(input);
            }
            _ => {}
        }
        Ok(())
    }

    /// Marks `name` as found in the selections that it reaches. Returns whether it passes them all.
    fn apply_selections(&mut self, name: &str) -> bool {
        for selection in self.selections.iter_mut().rev() {
            let Some(is_found) = selection.get_mut(name) else {
                return false;
            };
            *is_found = true;
        }
        true
    }

    /// Adds the file that a directive of `file` names in `path`, or the formulas in `selection`.
    pub fn add_include(
        &mut self,
        file: &SourceFile,
        path: NodeId,
        selection: Option<NodeId>,
    ) -> Result<(), ReadError> {
        crate::limits::poll();
        let tree = &file.tree;
        let name = unquote(tree.token_text(path));
        let directory = get_directory(&file.path);
        let resolved = self
            .resolve_include(directory, &name)
            .map_err(|message| file.create_error(path, message))?;
        // The version is read first, so a concurrent write makes the record invalid and not wrong.
        let version = FileVersion::read_stable(&resolved.canonical_path);
        let (digest, included_tree) = self
            .file_cache
            .load_tree(&resolved.canonical_path)
            .map_err(|error| attribute_error(error, &resolved.path))?;
        let included_file = SourceFile {
            path: resolved.path.clone(),
            tree: included_tree,
            needs_formulas: false,
        };
        let parent_index = self.record_stack.last().copied();
        self.include_stack.push(resolved.canonical_path);
        self.record_stack.push(self.problem.includes.len());
        let record = IncludeRecord::new(parent_index, name.clone(), resolved.path, version, digest);
        self.problem.includes.push(record);

        if let Some(selection) = selection {
            let selected_names = tree.children(selection);
            let entries = selected_names
                .iter()
                .map(|&node| (tree.token_text(node).into(), false));
            self.selections.push(entries.collect());
            self.add_statements(&included_file, &included_file.tree.statements)?;
            let is_found = self
                .selections
                .pop()
                .expect("the selection was pushed above");
            if let Some(&missing) = selected_names
                .iter()
                .find(|&&node| !is_found[tree.token_text(node)])
            {
                let message = format!(
                    "`{name}` has no formula called `{}`",
                    tree.token_text(missing)
                );
                return Err(file.create_error(missing, message));
            }
        } else {
            self.add_statements(&included_file, &included_file.tree.statements)?;
        }
        self.include_stack.pop();
        self.record_stack.pop();
        Ok(())
    }

    /// Finds the file `name` from `directory`, or returns the reason why it cannot be included.
    fn resolve_include(&self, directory: &Path, name: &str) -> Result<ResolvedInclude, String> {
        let Some(resolved) = self.search_path.resolve(directory, name) else {
            return Err(format!(
                "cannot find `{name}` beside this file, in $TPTP or in the working directory"
            ));
        };
        if self.include_stack.contains(&resolved.canonical_path) {
            return Err(format!("`{name}` includes itself"));
        }
        if self.include_stack.len() >= MAX_INCLUDE_DEPTH {
            return Err(format!(
                "includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}"
            ));
        }
        Ok(resolved)
    }
}

fn declares_distinct_object(tree: &SyntaxTree, declaration: &AnnotatedFormula) -> bool {
    let (symbol, _) = tree.split_colon(declaration.formula);
    tree.token_text(symbol).starts_with('"')
}
