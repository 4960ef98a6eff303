//! A library whose proofs are known: its statements in order, and the premises of each proof.

use super::entries::iter_entries;
use super::validity::is_easily_valid;
use crate::logic::{Input, Problem, Term, TermBank};
use crate::tptp::{ReadError, Reader, Status, load_text, unquote};
use ahash::HashMap;
use std::path::Path;
use std::sync::Arc;

/// The statements of a library, and the premises of their known proofs.
pub struct DependencyGraph {
    pub(super) bank: TermBank,
    /// The statements as the inputs of a problem, in library order.
    pub(super) problem: Problem,
    /// The name of each statement, in library order.
    pub(super) names: Vec<Arc<str>>,
    pub(super) statements: Vec<Term>,
    /// The proofs of each statement. A proof is the list of the indices of its premises.
    pub(super) proofs: Vec<Vec<Vec<usize>>>,
}

impl DependencyGraph {
    /// Reads the TPTP file `statements_path`, and `proofs_path`, whose lines have the form
    /// `name:premise premise ...`. The library order is that of the names in `order_path`, or else
    /// that of the statements.
    pub fn load(
        statements_path: &Path,
        proofs_path: &Path,
        order_path: Option<&Path>,
    ) -> Result<Self, ReadError> {
        let mut bank = TermBank::new();
        let mut problem = Reader::from_environment().read_file(&mut bank, statements_path)?;
        if let Some(order_path) = order_path {
            problem.inputs = NameFile::load(order_path)?.reorder_inputs(&problem.inputs)?;
        }
        let inputs = &problem.inputs;
        Ok(Self {
            bank,
            proofs: NameFile::load(proofs_path)?.parse_proofs(inputs)?,
            names: inputs.iter().map(|input| input.name.clone()).collect(),
            statements: inputs.iter().map(|input| input.formula).collect(),
            problem,
        })
    }

    /// Removes from every proof the premises that are valid formulas.
    pub fn remove_valid_premises(&mut self) {
        let mut validity_cache = vec![None; self.statements.len()];
        for premise_indices in self.proofs.iter_mut().flatten() {
            premise_indices.retain(|&index| {
                let is_valid = validity_cache[index]
                    .get_or_insert_with(|| is_easily_valid(&self.bank, &self.problem, index));
                !*is_valid
            });
        }
    }

    /// Removes the proofs of the statements whose names satisfy `is_removed`.
    pub fn remove_proofs(&mut self, is_removed: impl Fn(&str) -> bool) {
        for (name, proofs) in self.names.iter().zip(&mut self.proofs) {
            if is_removed(&unquote(name)) {
                proofs.clear();
            }
        }
    }

    pub fn count_proofs(&self) -> usize {
        self.proofs.iter().map(Vec::len).sum()
    }

    /// Returns the indices of the statements that have a proof.
    pub fn find_theorems(&self) -> Vec<usize> {
        (0..self.proofs.len())
            .filter(|&index| !self.proofs[index].is_empty())
            .collect()
    }
}

/// The index of the statement with each name, or `None` if several statements share the name.
type StatementIndices = HashMap<String, Option<usize>>;

fn index_by_name(inputs: &[Input]) -> StatementIndices {
    let mut indices = StatementIndices::default();
    for (index, input) in inputs.iter().enumerate() {
        indices
            .entry(unquote(&input.name))
            .and_modify(|entry| *entry = None)
            .or_insert(Some(index));
    }
    indices
}

/// A text file that refers to statements by name.
struct NameFile {
    path: String,
    text: String,
}

impl NameFile {
    fn load(path: &Path) -> Result<Self, ReadError> {
        Ok(Self {
            path: path.to_string_lossy().into_owned(),
            text: load_text(path)?,
        })
    }

    /// Returns the `inputs` that the file names, in its order.
    fn reorder_inputs(&self, inputs: &[Input]) -> Result<Vec<Input>, ReadError> {
        let indices = index_by_name(inputs);
        let mut ordered_inputs = Vec::new();
        for name in iter_entries(&self.text) {
            ordered_inputs.push(inputs[self.resolve_name(&indices, name)?].clone());
        }
        Ok(ordered_inputs)
    }

    /// Returns the proofs that the file gives for each of `inputs`.
    fn parse_proofs(&self, inputs: &[Input]) -> Result<Vec<Vec<Vec<usize>>>, ReadError> {
        let indices = index_by_name(inputs);
        let mut proofs = vec![Vec::new(); inputs.len()];
        for line in iter_entries(&self.text) {
            let Some((theorem, premises)) = line.split_once(':') else {
                let message = "expected `name:premise premise ...`, but the line has no colon";
                return Err(self.build_error(line, message.to_owned()));
            };
            let theorem_index = self.resolve_name(&indices, theorem.trim_end())?;
            let mut premise_indices = Vec::new();
            for premise in premises.split_whitespace() {
                premise_indices.push(self.resolve_name(&indices, premise)?);
            }
            proofs[theorem_index].push(premise_indices);
        }
        Ok(proofs)
    }

    fn resolve_name(&self, indices: &StatementIndices, name: &str) -> Result<usize, ReadError> {
        let quantity = match indices.get(&unquote(name)) {
            Some(&Some(index)) => return Ok(index),
            Some(None) => "more than one",
            None => "no",
        };
        let message = format!("the library has {quantity} statement called `{name}`");
        Err(self.build_error(name, message))
    }

    /// Returns an error at the location of `substring`, which is a slice of the file's text.
    fn build_error(&self, substring: &str, message: String) -> ReadError {
        let offset = substring.as_ptr().addr() - self.text.as_ptr().addr();
        ReadError::at(Status::InputError, &self.path, &self.text, offset, message)
    }
}
