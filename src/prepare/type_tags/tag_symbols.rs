//! The auxiliary symbols of a tagged problem, and how its formulas use each function symbol.

use crate::logic::{Dialect, Problem, Symbol, Term, TermBank};
use crate::prepare::encoding::Encoding;
use ahash::HashMap;

/// The symbols of an [`Encoding`] that tags every term with its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TagSymbols {
    /// A binary symbol.
    tag: Symbol,
    /// The index of the tag's argument that is the term. The other argument is its type.
    term_index: usize,
    /// A binary symbol.
    pub(super) apply: Option<Symbol>,
    pub(super) truth_predicate: Option<Symbol>,
}

/// The two arguments of a tag.
pub(super) struct TaggedTerm {
    /// The term that encodes the type.
    pub encoded_type: Term,
    pub inner: Term,
}

/// What all the occurrences of a function symbol have in common.
#[derive(Clone, Copy, Default)]
pub(super) struct SymbolUsage {
    /// The least number of arguments that the symbol gets through the apply symbol.
    pub applied_count: usize,
    /// True if it always gets that number, and is always the argument of the truth predicate.
    pub has_truth_wrapper: bool,
}

impl TagSymbols {
    /// Returns the symbols of `problem`, if it is tagged and its tags can be removed.
    pub fn detect(bank: &TermBank, problem: &Problem) -> Option<Self> {
        if problem.dialect != Dialect::Fof {
            return None;
        }
        let inputs = &problem.inputs;
        let encoding = Encoding::detect_by_index(bank, inputs.len(), |index| inputs[index].formula);
        let tag = encoding.tag.filter(|tag| bank.arity(tag.symbol) == 2)?;
        if problem.iter_conjecture_indices().count() > 1 {
            return None;
        }
        Some(Self {
            tag: tag.symbol,
            term_index: tag.term_index,
            apply: encoding.apply.filter(|&apply| bank.arity(apply) == 2),
            truth_predicate: encoding.truth_predicate,
        })
    }

    pub(super) fn as_tagged(&self, bank: &TermBank, term: Term) -> Option<TaggedTerm> {
        let (symbol, _, arguments) = bank.as_symbol_application(term)?;
        (symbol == self.tag).then(|| TaggedTerm {
            encoded_type: arguments[1 - self.term_index],
            inner: arguments[self.term_index],
        })
    }

    pub(super) fn make_tagged(&self, bank: &mut TermBank, encoded_type: Term, inner: Term) -> Term {
        let mut arguments = [encoded_type; 2];
        arguments[self.term_index] = inner;
        bank.apply_symbol(self.tag, &[], &arguments)
    }

    /// Returns the symbol at the head of the tagged `term` below all apply symbols, and the number
    /// of those apply symbols.
    pub(super) fn find_head(&self, bank: &TermBank, mut term: Term) -> Option<(Symbol, usize)> {
        let mut applied_count = 0;
        loop {
            let (symbol, _, arguments) =
                bank.as_symbol_application(self.as_tagged(bank, term)?.inner)?;
            if Some(symbol) != self.apply {
                return Some((symbol, applied_count));
            }
            term = arguments[0];
            applied_count += 1;
        }
    }

    pub(super) fn collect_usages(
        &self,
        bank: &TermBank,
        formulas: &[Term],
    ) -> HashMap<Symbol, SymbolUsage> {
        let mut usages = HashMap::default();
        bank.walk(formulas, |term| {
            let Some((parent, _, arguments)) = bank.as_symbol_application(term) else {
                return true;
            };
            // The function under an apply symbol is part of a larger occurrence of its head.
            let skipped_count = usize::from(Some(parent) == self.apply);
            for &argument in arguments.iter().skip(skipped_count) {
                let Some((head, applied_count)) = self.find_head(bank, argument) else {
                    continue;
                };
                let usage = usages.entry(head).or_insert(SymbolUsage {
                    applied_count,
                    has_truth_wrapper: true,
                });
                usage.has_truth_wrapper &=
                    Some(parent) == self.truth_predicate && applied_count == usage.applied_count;
                usage.applied_count = usage.applied_count.min(applied_count);
            }
            true
        });
        usages
    }
}
