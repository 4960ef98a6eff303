//! Detects that an untyped problem encodes typed or higher-order formulas, as hammers' exports do.
//!
//! Such a problem has up to three auxiliary symbols, which are recognized by how often and where
//! they occur in a sample of the formulas, never by their names:
//!
//! - a *type tag* `s(type, term)` around nearly every term;
//! - an *apply* symbol `i(function, argument)`;
//! - a *truth predicate* `p(term)`, which makes an atom of a Boolean term.

use crate::logic::{Symbol, Term, TermBank, TermView, Type};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};

const MAX_SAMPLED_FORMULAS: usize = 48;
/// The number of subformulas that are visited in each sampled formula.
const MAX_SAMPLED_NODES: usize = 120;
/// With fewer atoms, any symbol could look like part of an encoding.
const MIN_ATOM_COUNT: usize = 12;
/// An apply symbol applies at least this many different functions.
const MIN_APPLIED_FUNCTION_COUNT: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(super) struct TagSymbol {
    pub symbol: Symbol,
    /// The index of the argument that is the tagged term. The other arguments are types.
    pub term_index: usize,
}

/// The auxiliary symbols that a problem has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Encoding {
    pub(super) tag: Option<TagSymbol>,
    /// The last two arguments of this symbol are a function and its argument.
    pub(super) apply: Option<Symbol>,
    pub(super) truth_predicate: Option<Symbol>,
}

/// The parts of a term below its head, without the auxiliary symbols.
#[derive(Default)]
pub struct DecodedArguments {
    pub arguments: SmallVec<Term, 8>,
    /// The terms that encode the types in the removed tags.
    pub tags: SmallVec<Term, 4>,
}

/// A symbol with at least one argument.
#[derive(Clone, Copy)]
struct Application<'a> {
    symbol: Symbol,
    arguments: &'a [Term],
}

impl Encoding {
    pub fn detect(bank: &TermBank, formulas: &[Term]) -> Self {
        Self::detect_by_index(bank, formulas.len(), |index| formulas[index])
    }

    /// Detects the encoding of `formula_count` formulas. Calls `get_formula` only for a sample.
    pub(super) fn detect_by_index(
        bank: &TermBank,
        formula_count: usize,
        get_formula: impl Fn(usize) -> Term,
    ) -> Self {
        let stride = formula_count.div_ceil(MAX_SAMPLED_FORMULAS).max(1);
        let sample = (0..formula_count).step_by(stride).map(get_formula);
        let atoms: Vec<Application> = sample
            .flat_map(|formula| sample_atoms(bank, formula))
            .collect();
        let mut encoding = Self::default();
        if atoms.len() < MIN_ATOM_COUNT {
            return encoding;
        }
        let atom_arguments: Vec<Term> = atoms
            .iter()
            .flat_map(|atom| atom.arguments)
            .copied()
            .collect();
        encoding.tag = find_tag_symbol(bank, &atom_arguments);
        encoding.apply = encoding.find_apply_symbol(bank, &atom_arguments);
        encoding.truth_predicate = encoding.find_truth_predicate(bank, &atoms);
        encoding
    }

    /// Returns the head of the term that `term` encodes, and its arguments and tags.
    pub fn decode_term(&self, bank: &TermBank, mut term: Term) -> (Term, DecodedArguments) {
        let mut decoded = DecodedArguments::default();
        while let Some(application) = as_application(bank, term) {
            let arguments = application.arguments;
            if let Some(term_index) = self.find_tagged_argument(application) {
                decoded.tags.extend(arguments[..term_index].iter().copied());
                decoded
                    .tags
                    .extend(arguments[term_index + 1..].iter().copied());
                term = arguments[term_index];
            } else if let Some([function, argument]) = self.as_encoded_application(application) {
                decoded.arguments.push(argument);
                term = function;
            } else if self.truth_predicate == Some(application.symbol) {
                term = arguments[0];
            } else {
                break;
            }
        }
        let (head, arguments) = bank.spine(term);
        decoded.arguments.extend(arguments.iter().rev().copied());
        decoded.arguments.reverse();
        (head, decoded)
    }

    /// Returns the index of the tagged term among the arguments, if `application` is a tag.
    fn find_tagged_argument(&self, application: Application) -> Option<usize> {
        let tag = self.tag?;
        let is_tag =
            tag.symbol == application.symbol && tag.term_index < application.arguments.len();
        is_tag.then_some(tag.term_index)
    }

    /// Returns the function and its argument, if `application` has the apply symbol.
    fn as_encoded_application(&self, application: Application) -> Option<[Term; 2]> {
        if self.apply != Some(application.symbol) {
            return None;
        }
        application.arguments.last_chunk().copied()
    }

    /// Returns `term` without its outer tag, if it has one.
    fn strip_tag(&self, bank: &TermBank, term: Term) -> Term {
        if let Some(application) = as_application(bank, term)
            && let Some(term_index) = self.find_tagged_argument(application)
        {
            return application.arguments[term_index];
        }
        term
    }

    /// Returns the symbol of over a third of the applications in `terms`, if its last argument but
    /// one has many different head symbols.
    fn find_apply_symbol(&self, bank: &TermBank, terms: &[Term]) -> Option<Symbol> {
        let mut stack = terms.to_vec();
        let mut applications = Vec::new();
        while applications.len() < MAX_SAMPLED_FORMULAS * MAX_SAMPLED_NODES
            && let Some(term) = stack.pop()
        {
            if let Some(application) = as_application(bank, self.strip_tag(bank, term)) {
                stack.extend(application.arguments);
                applications.push(application);
            }
        }
        let count_threshold = applications.len() / 3;
        applications.retain(|application| application.arguments.len() >= 2);
        let symbol = find_most_frequent_symbol(&applications, count_threshold)?;

        let mut function_heads = BTreeSet::new();
        for application in applications {
            if application.symbol == symbol
                && let [.., function, _] = *application.arguments
                && let Some((head, ..)) = bank.as_symbol_application(self.strip_tag(bank, function))
            {
                function_heads.insert(head);
            }
        }
        (function_heads.len() >= MIN_APPLIED_FUNCTION_COUNT).then_some(symbol)
    }

    /// Returns the unary predicate that wraps an encoded application in over a sixth of `atoms`.
    fn find_truth_predicate(&self, bank: &TermBank, atoms: &[Application]) -> Option<Symbol> {
        let mut wrappers = Vec::new();
        for &atom in atoms {
            if let [argument] = *atom.arguments
                && let Some(application) = as_application(bank, self.strip_tag(bank, argument))
                && self.as_encoded_application(application).is_some()
            {
                wrappers.push(atom);
            }
        }
        find_most_frequent_symbol(&wrappers, atoms.len() / 6)
    }
}

/// Returns the symbol that heads over four fifths of `terms`, if it is never its own argument, and
/// recurs two levels down under exactly one of its arguments.
fn find_tag_symbol(bank: &TermBank, terms: &[Term]) -> Option<TagSymbol> {
    let mut applications: Vec<Application> = terms
        .iter()
        .filter_map(|&term| as_application(bank, term))
        .collect();
    let symbol = find_most_frequent_symbol(&applications, terms.len() * 4 / 5)?;
    applications.retain(|application| application.symbol == symbol);
    let is_tagged =
        |&term: &Term| as_application(bank, term).is_some_and(|inner| inner.symbol == symbol);
    let mut term_index = None;
    for Application { arguments, .. } in applications {
        if arguments.len() < 2 || arguments.iter().any(is_tagged) {
            return None;
        }
        for (index, &argument) in arguments.iter().enumerate() {
            let (_, inner_arguments) = bank.spine(argument);
            if !inner_arguments.iter().any(is_tagged) {
                continue;
            }
            if term_index.is_some_and(|other_index| other_index != index) {
                return None;
            }
            term_index = Some(index);
        }
    }
    Some(TagSymbol {
        symbol,
        term_index: term_index?,
    })
}

/// Views `term` as an application of a non-logical symbol.
fn as_application(bank: &TermBank, term: Term) -> Option<Application<'_>> {
    let (symbol, _, arguments) = bank.as_symbol_application(term)?;
    (!symbol.is_logical() && !arguments.is_empty()).then_some(Application { symbol, arguments })
}

/// Returns the atoms and equations among the first `MAX_SAMPLED_NODES` subformulas of `formula`.
fn sample_atoms(bank: &TermBank, formula: Term) -> Vec<Application<'_>> {
    let mut stack = vec![formula];
    let mut atoms = Vec::new();
    for _ in 0..MAX_SAMPLED_NODES {
        let Some(term) = stack.pop() else { break };
        if let TermView::Lambda(body) = bank.view(term) {
            stack.push(body);
        }
        match bank.as_symbol_application(term) {
            Some((symbol @ Symbol::EQUAL, &[ty], arguments)) if ty != Type::BOOL => {
                atoms.push(Application { symbol, arguments });
            }
            Some((symbol, _, operands)) if symbol.is_logical() => stack.extend(operands),
            Some((symbol, _, arguments @ [_, ..])) => atoms.push(Application { symbol, arguments }),
            _ => {}
        }
    }
    atoms
}

/// Returns the most frequent symbol of `applications`, if its count exceeds `count_threshold`.
fn find_most_frequent_symbol(
    applications: &[Application],
    count_threshold: usize,
) -> Option<Symbol> {
    let mut counts = BTreeMap::<Symbol, usize>::new();
    for application in applications {
        *counts.entry(application.symbol).or_default() += 1;
    }
    let (symbol, count) = counts.into_iter().max_by_key(|&(_, count)| count)?;
    (count > count_threshold).then_some(symbol)
}
