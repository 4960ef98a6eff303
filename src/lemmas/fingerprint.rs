//! Summaries of a portable formula: a key that identifies its variants, and a signature for ranking it.

use super::portable_terms::{PortableTerm, PortableTerms, export_formulas};
use super::term_list::TermList;
use crate::collections::find_or_append;
use crate::limits::with_stack_growth;
use crate::logic::{ContentHash, Problem, Term, TermBank};
use ahash::HashSet;
use serde::{Deserialize, Serialize};

pub(super) const FORALL_NAME: &str = "!!";
const EQUAL_NAME: &str = "@=";
const SIGNATURE_WORD_COUNT: usize = 4;
pub const EDGE_BIT_COUNT: usize = SIGNATURE_WORD_COUNT * u64::BITS as usize;

type BitSet = [u64; SIGNATURE_WORD_COUNT];

/// The parts of a lemma or a goal by which the two are compared.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct FormulaSignature {
    /// A Bloom filter of the symbols.
    symbols: BitSet,
    /// A Bloom filter of the triples of a symbol, an argument index and the head of that argument.
    edges: BitSet,
    terms: TermList,
}

impl FormulaSignature {
    pub fn from_formulas(bank: &TermBank, problem: &Problem, formulas: &[Term]) -> Self {
        let (table, roots) = export_formulas(bank, problem, formulas);
        Self::from_portable(&table, roots)
    }

    pub(super) fn from_portable(table: &PortableTerms, mut pending: Vec<u32>) -> Self {
        let mut signature = Self {
            terms: TermList::new(table, &pending),
            ..Self::default()
        };
        let mut visited = HashSet::default();
        while let Some(index) = pending.pop() {
            if !visited.insert(index) {
                continue;
            }
            let head_hash = hash_head(table, index);
            if let Some(hash) = head_hash {
                insert_bit(&mut signature.symbols, hash);
            }
            match table.get_term(index) {
                PortableTerm::Applied { arguments, .. } => {
                    for (&argument, position) in arguments.iter().zip(0_u32..) {
                        if let Some((parent, child)) = head_hash.zip(hash_head(table, argument)) {
                            let edge = parent.combine_number(position).combine(child);
                            insert_bit(&mut signature.edges, edge);
                        }
                    }
                    pending.extend(arguments);
                }
                PortableTerm::Lambda { body, .. } => pending.push(*body),
                _ => {}
            }
        }
        signature
    }

    /// Returns the number of symbols that this signature has and `goal` lacks.
    pub fn count_missing_symbols(&self, goal: &Self) -> u32 {
        let words = std::iter::zip(self.symbols, goal.symbols);
        words.map(|(own, other)| (own & !other).count_ones()).sum()
    }

    /// Calls `visit` with the bit index of each edge that `goal` has too.
    pub fn for_each_shared_edge(&self, goal: &Self, mut visit: impl FnMut(usize)) {
        for word_index in 0..SIGNATURE_WORD_COUNT {
            let mut word = self.edges[word_index] & goal.edges[word_index];
            while word != 0 {
                visit(word_index * u64::BITS as usize + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }

    /// Returns the size of the largest atom or side of an equation that generalizes a subterm of `goal`.
    pub fn compute_match_size(&self, goal: &Self) -> usize {
        self.terms.compute_match_size(&goal.terms)
    }
}

fn insert_bit(set: &mut BitSet, hash: ContentHash) {
    let bit_count = u64::from(u64::BITS);
    set[(hash.0 / bit_count) as usize % SIGNATURE_WORD_COUNT] |= 1 << (hash.0 % bit_count);
}

/// Returns the hash of the head of the term at `index`, if that is a symbol of the problem.
pub(super) fn hash_head(table: &PortableTerms, index: u32) -> Option<ContentHash> {
    let head = match table.get_term(index) {
        PortableTerm::Applied { head, .. } => *head,
        _ => index,
    };
    let name = table.find_name(head)?;
    let is_logical = name.starts_with(['(', '!', '?', '@']);
    (!is_logical).then(|| ContentHash::from_text(name))
}

/// Returns a hash of the formula at `root` that ignores types, the order of its leading quantifiers,
/// and the orientation of an equation below them. It takes time in proportion to the formula's size.
pub(super) fn compute_variant_key(table: &PortableTerms, mut root: u32) -> ContentHash {
    while let Some(&[predicate]) = find_arguments(table, root, FORALL_NAME)
        && let PortableTerm::Lambda { body, .. } = table.get_term(predicate)
    {
        root = *body;
    }
    let hash_terms = |terms: &[u32]| {
        let mut writer = VariantWriter {
            table,
            variables: Vec::new(),
            words: Vec::new(),
        };
        for &term in terms {
            writer.write_term(term, 0);
        }
        ContentHash::from_words(&writer.words)
    };
    match find_arguments(table, root, EQUAL_NAME) {
        Some(&[left, right]) => hash_terms(&[left, right]).min(hash_terms(&[right, left])),
        _ => hash_terms(&[root]),
    }
}

/// Returns the arguments of the term at `index` if it applies the symbol `name`.
fn find_arguments<'a>(table: &'a PortableTerms, index: u32, name: &str) -> Option<&'a [u32]> {
    match table.get_term(index) {
        PortableTerm::Applied { head, arguments } if table.find_name(*head)? == name => {
            Some(arguments)
        }
        _ => None,
    }
}

/// Writes a tag and a value for each subterm. Loose indices are numbered in order of occurrence.
struct VariantWriter<'a> {
    table: &'a PortableTerms,
    variables: Vec<u32>,
    words: Vec<u64>,
}

impl VariantWriter<'_> {
    fn write_term(&mut self, term: u32, binder_count: u32) {
        let table = self.table;
        let words = match *table.get_term(term) {
            PortableTerm::Constant { symbol, .. } => [
                0,
                ContentHash::from_text(&table.symbols[symbol as usize].name).0,
            ],
            PortableTerm::Bound { index, .. } if index >= binder_count => [
                1,
                find_or_append(&mut self.variables, index - binder_count) as u64,
            ],
            PortableTerm::Bound { index, .. } => [2, index.into()],
            PortableTerm::Variable { number, .. } => [3, number.into()],
            PortableTerm::Applied {
                head,
                ref arguments,
            } => {
                for &child in [head].iter().chain(arguments) {
                    with_stack_growth(|| self.write_term(child, binder_count));
                }
                [4, arguments.len() as u64]
            }
            PortableTerm::Lambda { body, .. } => {
                self.write_term(body, binder_count + 1);
                [5, 0]
            }
        };
        self.words.extend(words);
    }
}
