//! The conversion of terms between a bank and a table of portable terms.

use super::portable_terms::{
    PortableSymbol, PortableTerm, PortableTerms, PortableType, append_entry,
};
use crate::limits::with_stack_growth;
use crate::logic::{ContentHash, Problem, Symbol, Term, TermBank, TermView, Type, TypeView};
use ahash::HashMap;

/// The prefix of the name of a symbol that a restored derivation introduces.
const INTRODUCED_PREFIX: &str = "lem";

pub(super) struct TermExporter<'a> {
    bank: &'a TermBank,
    problem: &'a Problem,
    table: PortableTerms,
    type_indices: HashMap<Type, u32>,
    symbol_indices: HashMap<Symbol, u32>,
    term_indices: HashMap<Term, u32>,
}

impl<'a> TermExporter<'a> {
    pub fn new(bank: &'a TermBank, problem: &'a Problem) -> Self {
        Self {
            bank,
            problem,
            table: PortableTerms::default(),
            type_indices: HashMap::default(),
            symbol_indices: HashMap::default(),
            term_indices: HashMap::default(),
        }
    }

    pub fn into_table(self) -> PortableTerms {
        self.table
    }

    pub fn export_terms(&mut self, terms: &[Term]) -> Vec<u32> {
        terms.iter().map(|&term| self.export_term(term)).collect()
    }

    pub fn export_term(&mut self, term: Term) -> u32 {
        if let Some(&index) = self.term_indices.get(&term) {
            return index;
        }
        let bank = self.bank;
        let entry = with_stack_growth(|| match bank.view(term) {
            TermView::Constant(symbol, types) => PortableTerm::Constant {
                symbol: self.export_symbol(symbol),
                types: self.export_types(types),
            },
            TermView::Variable(number) => PortableTerm::Variable {
                number,
                ty: self.export_type(bank.type_of(term)),
            },
            TermView::Bound(index) => PortableTerm::Bound {
                index,
                ty: self.export_type(bank.type_of(term)),
            },
            TermView::Applied(head, arguments) => PortableTerm::Applied {
                head: self.export_term(head),
                arguments: self.export_terms(arguments),
            },
            TermView::Lambda(body) => PortableTerm::Lambda {
                parameter_type: self.export_type(bank.parameter_type_of(term)),
                body: self.export_term(body),
            },
        });
        append_entry(&mut self.table.terms, entry, &mut self.term_indices, term)
    }

    pub fn export_types(&mut self, types: &[Type]) -> Vec<u32> {
        types.iter().map(|&ty| self.export_type(ty)).collect()
    }

    fn export_type(&mut self, ty: Type) -> u32 {
        if let Some(&index) = self.type_indices.get(&ty) {
            return index;
        }
        let types = &self.bank.types;
        let entry = match types.view(ty) {
            TypeView::Variable(number) => PortableType::Variable(*number),
            TypeView::Applied(constructor, arguments) => PortableType::Applied {
                name: types.name(*constructor).to_owned(),
                is_introduced: *constructor >= self.problem.first_fresh_type,
                arguments: with_stack_growth(|| self.export_types(arguments)),
            },
        };
        append_entry(&mut self.table.types, entry, &mut self.type_indices, ty)
    }

    fn export_symbol(&mut self, symbol: Symbol) -> u32 {
        if let Some(&index) = self.symbol_indices.get(&symbol) {
            return index;
        }
        let signature = &self.bank.signature;
        let declaration = &signature[symbol];
        let is_found_by_name = signature.find_symbols(&declaration.name).contains(&symbol);
        let entry = PortableSymbol {
            name: declaration.name.to_string(),
            is_introduced: symbol >= self.problem.first_fresh_symbol || !is_found_by_name,
            type_arity: declaration.type_arity as u32,
            scheme: self.export_type(declaration.scheme),
        };
        append_entry(
            &mut self.table.symbols,
            entry,
            &mut self.symbol_indices,
            symbol,
        )
    }
}

/// Builds the terms of one table in a bank, each on first use. Every method returns `None` if the
/// problem lacks a type constructor, or a symbol that may not be declared.
pub(super) struct TermRestorer {
    /// Whether a symbol that the problem lacks is replaced by a fresh one.
    declares_symbols: bool,
    types: Vec<Option<Type>>,
    symbols: Vec<Option<Symbol>>,
    terms: Vec<Option<Term>>,
}

impl TermRestorer {
    pub fn new(table: &PortableTerms, declares_symbols: bool) -> Self {
        Self {
            declares_symbols,
            types: vec![None; table.types.len()],
            symbols: vec![None; table.symbols.len()],
            terms: vec![None; table.terms.len()],
        }
    }

    /// Returns the index in the table of the restored `symbol`.
    pub fn find_symbol_index(&self, symbol: Symbol) -> Option<u32> {
        let index = self
            .symbols
            .iter()
            .position(|&other| other == Some(symbol))?;
        Some(index as u32)
    }

    pub fn restore_terms(
        &mut self,
        table: &PortableTerms,
        bank: &mut TermBank,
        problem: &Problem,
        indices: &[u32],
    ) -> Option<Vec<Term>> {
        let indices = indices.iter();
        indices
            .map(|&index| self.restore_term(table, bank, problem, index))
            .collect()
    }

    pub fn restore_term(
        &mut self,
        table: &PortableTerms,
        bank: &mut TermBank,
        problem: &Problem,
        index: u32,
    ) -> Option<Term> {
        if self.terms[index as usize].is_none() {
            let entry = table.get_term(index);
            let term = with_stack_growth(|| self.build_term(table, bank, problem, entry));
            self.terms[index as usize] = term;
        }
        self.terms[index as usize]
    }

    fn build_term(
        &mut self,
        table: &PortableTerms,
        bank: &mut TermBank,
        problem: &Problem,
        entry: &PortableTerm,
    ) -> Option<Term> {
        let term = match *entry {
            PortableTerm::Constant { symbol, ref types } => {
                let symbol = self.restore_symbol(table, bank, problem, symbol)?;
                let types = self.restore_types(table, bank, types)?;
                bank.make_constant(symbol, &types)
            }
            PortableTerm::Variable { number, ty } => {
                let ty = self.restore_type(table, bank, ty)?;
                bank.make_variable(number, ty)
            }
            PortableTerm::Bound { index, ty } => {
                let ty = self.restore_type(table, bank, ty)?;
                bank.make_bound(index, ty)
            }
            PortableTerm::Applied {
                head,
                ref arguments,
            } => {
                let head = self.restore_term(table, bank, problem, head)?;
                let arguments = self.restore_terms(table, bank, problem, arguments)?;
                bank.apply(head, &arguments)
            }
            PortableTerm::Lambda {
                parameter_type,
                body,
            } => {
                let parameter_type = self.restore_type(table, bank, parameter_type)?;
                let body = self.restore_term(table, bank, problem, body)?;
                bank.make_lambda(parameter_type, body)
            }
        };
        Some(term)
    }

    fn restore_symbol(
        &mut self,
        table: &PortableTerms,
        bank: &mut TermBank,
        problem: &Problem,
        index: u32,
    ) -> Option<Symbol> {
        if let Some(symbol) = self.symbols[index as usize] {
            return Some(symbol);
        }
        let entry = &table.symbols[index as usize];
        let type_arity = entry.type_arity as usize;
        let scheme = self.restore_type(table, bank, entry.scheme)?;
        let signature = &mut bank.signature;
        let is_match = |&symbol: &Symbol| {
            !entry.is_introduced
                && symbol < problem.first_fresh_symbol
                && signature[symbol].scheme == scheme
                && signature[symbol].type_arity == type_arity
        };
        let mut symbol = signature
            .find_symbols(&entry.name)
            .iter()
            .copied()
            .find(is_match);
        if symbol.is_none() && self.declares_symbols {
            let symbol_count = signature.next_symbol().index() as u64;
            let hash = ContentHash::from_text(&entry.name).combine_number(symbol_count);
            symbol =
                Some(signature.declare_fresh_symbol(INTRODUCED_PREFIX, hash, type_arity, scheme));
        }
        self.symbols[index as usize] = symbol;
        symbol
    }

    pub fn restore_types(
        &mut self,
        table: &PortableTerms,
        bank: &mut TermBank,
        indices: &[u32],
    ) -> Option<Vec<Type>> {
        let indices = indices.iter();
        indices
            .map(|&index| self.restore_type(table, bank, index))
            .collect()
    }

    fn restore_type(
        &mut self,
        table: &PortableTerms,
        bank: &mut TermBank,
        index: u32,
    ) -> Option<Type> {
        if let Some(ty) = self.types[index as usize] {
            return Some(ty);
        }
        let ty = match &table.types[index as usize] {
            PortableType::Variable(number) => bank.types.make_variable(*number),
            PortableType::Applied {
                name,
                is_introduced,
                arguments,
            } => {
                let constructor = bank.types.find_constructor(name)?;
                if *is_introduced || bank.types.arity(constructor) != arguments.len() {
                    return None;
                }
                let arguments = with_stack_growth(|| self.restore_types(table, bank, arguments))?;
                bank.types.apply_constructor(constructor, &arguments)
            }
        };
        self.types[index as usize] = Some(ty);
        Some(ty)
    }
}
