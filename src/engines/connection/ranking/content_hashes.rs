//! The content hashes that identify the parts of a matrix in training data.
//!
//! They are part of the store format: a change here invalidates every stored example.

use crate::engines::connection::ids::{FunctorId, LiteralId};
use crate::engines::connection::matrix::{Contrapositive, Matrix};
use crate::engines::connection::terms::{TermId, TermStore};
use crate::logic::ContentHash;

/// The number of subterms of each conjecture literal whose symbols are preferred as path features.
const CONJECTURE_SUBTERM_COUNT: usize = 256;
const VARIABLE_HASH: ContentHash = ContentHash(1);
/// The hash of every anonymous functor.
const ANONYMOUS_HASH: ContentHash = ContentHash(2);

/// A set of indices into [`MatrixHashes::path_symbols`].
#[derive(Clone, Copy, Default)]
pub struct SymbolSet(u64);

impl SymbolSet {
    pub const CAPACITY: usize = u64::BITS as usize;

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Returns the members in ascending order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let mut bits = self.0;
        std::iter::from_fn(move || {
            let index = (bits != 0).then(|| bits.trailing_zeros() as usize);
            bits &= bits.wrapping_sub(1);
            index
        })
    }
}

/// The features of a term, or of one literal of one clause.
#[derive(Clone, Copy, Default)]
struct Features {
    hash: ContentHash,
    symbols: SymbolSet,
}

pub struct MatrixHashes {
    literal_features: Vec<Features>,
    path_symbols: Vec<ContentHash>,
}

impl MatrixHashes {
    pub fn new(matrix: &Matrix) -> Self {
        let path_functors = select_path_functors(matrix);
        let term_features = compute_term_features(matrix, &path_functors);
        let mut literal_features = Vec::with_capacity(matrix.literal_count());
        for clause in matrix.clauses() {
            let literals = matrix.literals_of(clause);
            let mut clause_hash = ContentHash(0);
            for literal in literals {
                let atom_hash = term_features[literal.atom.table_index()].hash;
                clause_hash = clause_hash
                    .combine(atom_hash)
                    .combine_number(literal.key.is_positive());
            }
            for (literal, index) in literals.iter().zip(0_u64..) {
                literal_features.push(Features {
                    hash: clause_hash.combine_number(index),
                    symbols: term_features[literal.atom.table_index()].symbols,
                });
            }
        }
        let path_symbols = path_functors
            .iter()
            .map(|&functor| matrix[functor].hash)
            .collect();
        Self {
            literal_features,
            path_symbols,
        }
    }

    /// Returns the symbols that count as features of a path.
    pub fn path_symbols(&self) -> &[ContentHash] {
        &self.path_symbols
    }

    /// Returns the hash of the clause of `literal`, combined with the literal's index in it.
    pub fn literal_hash(&self, literal: LiteralId) -> ContentHash {
        self.literal_features[literal.index()].hash
    }

    #[inline]
    pub fn literal_symbols(&self, literal: LiteralId) -> SymbolSet {
        self.literal_features[literal.index()].symbols
    }

    pub fn hash_contrapositive(&self, contrapositive: &Contrapositive) -> ContentHash {
        let variant =
            2 * u8::from(contrapositive.is_rewrite_rule()) + u8::from(contrapositive.is_flipped);
        self.literal_hash(contrapositive.literal)
            .combine_number(variant)
    }
}

/// An edge of a term's tree, from a functor to the functor of one of its arguments.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Edge {
    parent: FunctorId,
    argument_index: u32,
    child: FunctorId,
}

impl Edge {
    /// Returns the edges from the root of the non-variable `term` to its non-variable arguments.
    pub fn list_from_root(terms: &TermStore, term: TermId) -> impl Iterator<Item = Self> {
        let (parent, arguments) = terms.decompose(term);
        let children = arguments
            .iter()
            .zip(0..)
            .filter(|(argument, _)| !argument.is_variable());
        children.map(move |(&argument, argument_index)| Self {
            parent,
            argument_index,
            child: terms.functor(argument),
        })
    }

    pub fn compute_hash(self, matrix: &Matrix) -> ContentHash {
        hash_functor(matrix, self.parent)
            .combine_number(self.argument_index)
            .combine(hash_functor(matrix, self.child))
    }
}

fn hash_functor(matrix: &Matrix, functor: FunctorId) -> ContentHash {
    let info = &matrix[functor];
    if info.is_anonymous {
        ANONYMOUS_HASH
    } else {
        info.hash
    }
}

/// The numbers of terms with one functor. The order is lexicographic.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct FunctorOccurrences {
    pub in_conjecture: u32,
    pub in_matrix: u32,
}

pub fn count_functor_occurrences(matrix: &Matrix) -> Vec<FunctorOccurrences> {
    let terms = matrix.terms();
    let mut frequencies = vec![FunctorOccurrences::default(); matrix.functors().len()];
    for (_, functor, _) in terms.iter() {
        frequencies[functor.index()].in_matrix += 1;
    }
    for clause in matrix
        .clauses()
        .iter()
        .filter(|clause| clause.is_conjecture())
    {
        for literal in matrix.literals_of(clause) {
            terms.visit_subterms(literal.atom, CONJECTURE_SUBTERM_COUNT, |subterm| {
                if !subterm.is_variable() {
                    frequencies[terms.functor(subterm).index()].in_conjecture += 1;
                }
            });
        }
    }
    frequencies
}

/// Selects the functors that are path features: those of the conjecture, then the most frequent.
fn select_path_functors(matrix: &Matrix) -> Vec<FunctorId> {
    let frequencies = count_functor_occurrences(matrix);
    let mut functors: Vec<FunctorId> = (0..frequencies.len()).map(FunctorId::new).collect();
    functors.retain(|&functor| !matrix[functor].is_anonymous);
    functors.sort_by_key(|functor| std::cmp::Reverse(frequencies[functor.index()]));
    functors.truncate(SymbolSet::CAPACITY);
    functors
}

/// Returns the features of every term of `matrix`, at its table index.
fn compute_term_features(matrix: &Matrix, path_functors: &[FunctorId]) -> Vec<Features> {
    let mut functor_symbols = vec![SymbolSet::default(); matrix.functors().len()];
    for (index, functor) in path_functors.iter().enumerate() {
        functor_symbols[functor.index()] = SymbolSet(1 << index);
    }
    let mut term_features = vec![Features::default(); matrix.terms().table_length()];
    for (term, functor, arguments) in matrix.terms().iter() {
        crate::limits::count_step();
        let mut hash = hash_functor(matrix, functor);
        let mut symbols = functor_symbols[functor.index()];
        for &argument in arguments {
            if argument.is_variable() {
                hash = hash.combine(VARIABLE_HASH.combine_number(argument.variable_index() as u64));
            } else {
                let features = term_features[argument.table_index()];
                hash = hash.combine(features.hash);
                symbols = symbols.union(features.symbols);
            }
        }
        term_features[term.table_index()] = Features { hash, symbols };
    }
    term_features
}
