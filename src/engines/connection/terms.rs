//! Perfectly shared first-order terms in one flat array.

use super::ids::FunctorId;
use crate::logic::widen_hash;
use ahash::RandomState;
use hashbrown::HashTable;
use smallvec::SmallVec;

/// The words that precede a term's arguments: its functor and its arity.
const HEADER_LENGTH: usize = 2;

/// A variable of a clause, or a non-variable term in a [`TermStore`]. The two low bits are flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TermId(u32);

pub type TermList = SmallVec<TermId, 8>;

impl TermId {
    const VARIABLE_FLAG: u32 = 1;
    const GROUND_FLAG: u32 = 2;
    /// The absence of a term. It has both flags.
    pub const NONE: Self = Self(u32::MAX);

    pub const fn variable(index: u32) -> Self {
        Self(index << 2 | Self::VARIABLE_FLAG)
    }

    /// Returns the id of the term that starts at `word_index` and has these `arguments`.
    #[inline]
    fn from_word_index(word_index: usize, arguments: &[Self]) -> Self {
        let bits = u32::try_from(word_index << 2).expect("a term store has fewer than 2^30 words");
        if arguments.iter().all(|argument| argument.is_ground()) {
            Self(bits | Self::GROUND_FLAG)
        } else {
            Self(bits)
        }
    }

    #[inline]
    pub fn is_variable(self) -> bool {
        self.0 & Self::VARIABLE_FLAG != 0
    }

    #[inline]
    pub fn is_ground(self) -> bool {
        self.0 & Self::GROUND_FLAG != 0
    }

    /// Returns a variable's index in its clause.
    #[inline]
    pub fn variable_index(self) -> usize {
        debug_assert!(self.is_variable());
        (self.0 >> 2) as usize
    }

    #[inline]
    fn word_index(self) -> usize {
        debug_assert!(!self.is_variable());
        (self.0 >> 2) as usize
    }

    /// Returns a non-variable term's index in a side table of [`TermStore::table_length`] entries.
    #[inline]
    pub fn table_index(self) -> usize {
        self.word_index() / HEADER_LENGTH
    }
}

/// Stores each non-variable term once, as its functor, its arity and its arguments.
#[derive(Default)]
pub struct TermStore {
    words: Vec<TermId>,
    /// Every term, with its hash.
    hash_table: HashTable<(TermId, u32)>,
    hasher: RandomState,
}

impl TermStore {
    /// Returns the functor and the arguments of a non-variable term.
    #[inline]
    pub fn decompose(&self, term: TermId) -> (FunctorId, &[TermId]) {
        let [TermId(functor), TermId(arity), rest @ ..] = &self.words[term.word_index()..] else {
            unreachable!("every term has a header")
        };
        (FunctorId::new(*functor as usize), &rest[..*arity as usize])
    }

    #[inline]
    pub fn functor(&self, term: TermId) -> FunctorId {
        FunctorId::new(self.words[term.word_index()].0 as usize)
    }

    #[inline]
    pub fn arguments(&self, term: TermId) -> &[TermId] {
        self.decompose(term).1
    }

    /// Returns the type, the left side and the right side of `atom`, if it is an equation.
    #[inline]
    pub fn as_equation(&self, atom: TermId) -> Option<[TermId; 3]> {
        match self.decompose(atom) {
            (FunctorId::EQUALITY, &[ty, left, right]) => Some([ty, left, right]),
            _ => None,
        }
    }

    /// Returns the length of a side table with an entry at every [`TermId::table_index`].
    pub fn table_length(&self) -> usize {
        self.words.len() / HEADER_LENGTH
    }

    /// Returns the term `functor(arguments)`, and whether this call has created it.
    #[inline]
    pub fn insert(&mut self, functor: FunctorId, arguments: &[TermId]) -> (TermId, bool) {
        let hash = self.hasher.hash_one((functor, arguments)) as u32;
        let existing = self
            .hash_table
            .find(widen_hash(hash), |&(term, term_hash)| {
                term_hash == hash && self.decompose(term) == (functor, arguments)
            });
        if let Some(&(term, _)) = existing {
            return (term, false);
        }
        let term = TermId::from_word_index(self.words.len(), arguments);
        self.words.extend([
            TermId(functor.index() as u32),
            TermId(arguments.len() as u32),
        ]);
        self.words.extend_from_slice(arguments);
        self.hash_table
            .insert_unique(widen_hash(hash), (term, hash), |&(_, hash)| {
                widen_hash(hash)
            });
        (term, true)
    }

    /// Returns the term `functor(arguments)`.
    pub fn intern(&mut self, functor: FunctorId, arguments: &[TermId]) -> TermId {
        self.insert(functor, arguments).0
    }

    pub fn intern_equation(&mut self, ty: TermId, left: TermId, right: TermId) -> TermId {
        self.intern(FunctorId::EQUALITY, &[ty, left, right])
    }

    /// Returns every term with its functor and its arguments. A term comes after its arguments.
    pub fn iter(&self) -> impl Iterator<Item = (TermId, FunctorId, &[TermId])> {
        let mut word_index = 0;
        std::iter::from_fn(move || {
            if word_index == self.words.len() {
                return None;
            }
            let (functor, arguments) = self.decompose(TermId::from_word_index(word_index, &[]));
            let term = TermId::from_word_index(word_index, arguments);
            word_index += HEADER_LENGTH + arguments.len();
            Some((term, functor, arguments))
        })
    }

    /// Calls `visit` on the first `max_count` subterms of `term` in preorder.
    pub fn visit_subterms(&self, term: TermId, max_count: usize, mut visit: impl FnMut(TermId)) {
        let mut pending = SmallVec::<TermId, 32>::from([term]);
        for _ in 0..max_count {
            let Some(subterm) = pending.pop() else { return };
            visit(subterm);
            if !subterm.is_variable() {
                pending.extend(self.arguments(subterm).iter().rev().copied());
            }
        }
    }
}
