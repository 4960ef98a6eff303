//! Terms that refer to symbols and type constructors by name, so that they belong to no bank.
//!
//! Stores contain these types in Postcard, so the order of their fields and variants is part of the
//! store format. Every index refers to an earlier entry of its table.

use super::term_transfer::{TermExporter, TermRestorer};
use crate::limits::with_stack_growth;
use crate::logic::{Problem, Term, TermBank};
use ahash::HashMap;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) enum PortableType {
    Variable(u32),
    Applied {
        name: String,
        /// Whether the constructor was introduced by the proof.
        is_introduced: bool,
        arguments: Vec<u32>,
    },
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct PortableSymbol {
    pub name: String,
    /// Whether the symbol cannot be found in the problem by its name.
    pub is_introduced: bool,
    pub type_arity: u32,
    pub scheme: u32,
}

/// The variants mirror those of `TermView`.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) enum PortableTerm {
    Constant { symbol: u32, types: Vec<u32> },
    Variable { number: u32, ty: u32 },
    Bound { index: u32, ty: u32 },
    Applied { head: u32, arguments: Vec<u32> },
    Lambda { parameter_type: u32, body: u32 },
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(super) struct PortableTerms {
    pub types: Vec<PortableType>,
    pub symbols: Vec<PortableSymbol>,
    pub terms: Vec<PortableTerm>,
}

impl PortableTerms {
    pub fn get_term(&self, index: u32) -> &PortableTerm {
        &self.terms[index as usize]
    }

    /// Returns the name of the term at `index` if it is a constant.
    pub fn find_name(&self, index: u32) -> Option<&str> {
        match *self.get_term(index) {
            PortableTerm::Constant { symbol, .. } => Some(&self.symbols[symbol as usize].name),
            _ => None,
        }
    }

    /// Returns the term at `root` with only the entries that it needs.
    pub fn extract_formula(&self, root: u32) -> PortableFormula {
        let mut extractor = Extractor {
            source: self,
            target: Self::default(),
            type_indices: HashMap::default(),
            symbol_indices: HashMap::default(),
            term_indices: HashMap::default(),
        };
        extractor.copy_term(root);
        let bytes = postcard::to_vec(&extractor.target).expect("terms are serializable");
        PortableFormula(bytes.into())
    }
}

/// An encoded table whose last term is a closed formula.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct PortableFormula(Arc<[u8]>);

impl PortableFormula {
    /// Builds the formula in `bank`. Returns `None` unless `problem` has each of its symbols, with
    /// the same type.
    pub fn restore(&self, bank: &mut TermBank, problem: &Problem) -> Option<Term> {
        let table: PortableTerms = postcard::from_bytes(&self.0).ok()?;
        let root = table.terms.len().checked_sub(1)? as u32;
        TermRestorer::new(&table, false).restore_term(&table, bank, problem, root)
    }
}

/// Returns a table that has `formulas`, with the index of each.
pub(super) fn export_formulas(
    bank: &TermBank,
    problem: &Problem,
    formulas: &[Term],
) -> (PortableTerms, Vec<u32>) {
    let mut exporter = TermExporter::new(bank, problem);
    let indices = exporter.export_terms(formulas);
    (exporter.into_table(), indices)
}

/// Copies entries from one table to another, once each.
struct Extractor<'a> {
    source: &'a PortableTerms,
    target: PortableTerms,
    type_indices: HashMap<u32, u32>,
    symbol_indices: HashMap<u32, u32>,
    term_indices: HashMap<u32, u32>,
}

impl Extractor<'_> {
    fn copy_term(&mut self, index: u32) -> u32 {
        if let Some(&copy) = self.term_indices.get(&index) {
            return copy;
        }
        let mut term = self.source.get_term(index).clone();
        match &mut term {
            PortableTerm::Constant { symbol, types } => {
                *symbol = self.copy_symbol(*symbol);
                self.copy_types(types);
            }
            PortableTerm::Variable { ty, .. } | PortableTerm::Bound { ty, .. } => {
                *ty = self.copy_type(*ty);
            }
            PortableTerm::Applied { head, arguments } => {
                for child in std::iter::once(head).chain(arguments) {
                    *child = self.copy_term(*child);
                }
            }
            PortableTerm::Lambda {
                parameter_type,
                body,
            } => {
                *parameter_type = self.copy_type(*parameter_type);
                *body = self.copy_term(*body);
            }
        }
        append_entry(&mut self.target.terms, term, &mut self.term_indices, index)
    }

    fn copy_symbol(&mut self, index: u32) -> u32 {
        if let Some(&copy) = self.symbol_indices.get(&index) {
            return copy;
        }
        let mut symbol = self.source.symbols[index as usize].clone();
        symbol.scheme = self.copy_type(symbol.scheme);
        append_entry(
            &mut self.target.symbols,
            symbol,
            &mut self.symbol_indices,
            index,
        )
    }

    fn copy_types(&mut self, indices: &mut [u32]) {
        for index in indices {
            *index = with_stack_growth(|| self.copy_type(*index));
        }
    }

    fn copy_type(&mut self, index: u32) -> u32 {
        if let Some(&copy) = self.type_indices.get(&index) {
            return copy;
        }
        let mut ty = self.source.types[index as usize].clone();
        if let PortableType::Applied { arguments, .. } = &mut ty {
            self.copy_types(arguments);
        }
        append_entry(&mut self.target.types, ty, &mut self.type_indices, index)
    }
}

/// Appends `entry` to `table`, records its index under `key` in `indices`, and returns that index.
pub(super) fn append_entry<Entry, Key: std::hash::Hash + Eq>(
    table: &mut Vec<Entry>,
    entry: Entry,
    indices: &mut HashMap<Key, u32>,
    key: Key,
) -> u32 {
    let index = table.len() as u32;
    table.push(entry);
    indices.insert(key, index);
    index
}
