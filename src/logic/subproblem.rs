//! Copies some of a problem's formulas into a bank of their own.

use super::problem::{Input, Problem};
use super::term::{Term, TermList, TermView};
use super::term_bank::TermBank;
use crate::limits::with_stack_growth;
use ahash::HashMap;

impl Problem {
    /// Returns the problem that has only the inputs at `input_indices`, with a new bank.
    ///
    /// The new bank has the same signature. So every symbol and type keeps its id and every name
    /// stays in use, and a proof of the subproblem is a proof of the whole problem.
    pub fn extract_subproblem(&self, bank: &TermBank, input_indices: &[usize]) -> (TermBank, Self) {
        let mut new_bank = bank.with_same_signature();
        let mut importer = TermImporter::default();
        let mut inputs = Vec::with_capacity(input_indices.len());
        for &input_index in input_indices {
            let input = self.inputs[input_index].clone();
            let formula = importer.import_term(bank, &mut new_bank, input.formula);
            inputs.push(Input { formula, ..input });
        }
        (new_bank, Self { inputs, ..*self })
    }
}

/// Copies terms from a source bank to a target bank that has all their types and symbols.
#[derive(Default)]
pub struct TermImporter {
    cache: HashMap<Term, Term>,
}

impl TermImporter {
    /// Makes the constant or variable `source_term` import as `target_term`.
    pub fn insert_mapping(&mut self, source_term: Term, target_term: Term) {
        self.cache.insert(source_term, target_term);
    }

    pub fn import_term(&mut self, source: &TermBank, target: &mut TermBank, term: Term) -> Term {
        if let Some(&imported) = self.cache.get(&term) {
            return imported;
        }
        let imported = with_stack_growth(|| match source.view(term) {
            TermView::Constant(symbol, types) => target.make_constant(symbol, types),
            TermView::Variable(number) => target.make_variable(number, source.type_of(term)),
            TermView::Bound(index) => target.make_bound(index, source.type_of(term)),
            TermView::Applied(head, arguments) => {
                let head = self.import_term(source, target, head);
                let arguments: TermList = arguments
                    .iter()
                    .map(|&argument| self.import_term(source, target, argument))
                    .collect();
                target.apply(head, &arguments)
            }
            TermView::Lambda(body) => {
                let body = self.import_term(source, target, body);
                target.make_lambda(source.parameter_type_of(term), body)
            }
        });
        self.cache.insert(term, imported);
        imported
    }
}
