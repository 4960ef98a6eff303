//! The matrix: the encoded clauses, with their contrapositives indexed by head symbol and sign.
//!
//! It is immutable, and all the searches on one slice share it.

use super::encoding::{
    ClauseOrigin, EncodedClause, Encoding, FunctorInfo, SignedAtom, VariableSource,
};
use super::fingerprint::FingerprintIndex;
use super::ids::{ClauseId, ContrapositiveId, FunctorId, LiteralId};
use super::terms::{TermId, TermStore};
use crate::logic::Incompleteness;
use std::ops::Index;
use std::sync::OnceLock;

pub struct Matrix {
    encoding: Encoding,
    clauses: Vec<Clause>,
    literals: Vec<Literal>,
    contrapositives: Vec<Contrapositive>,
    /// The bucket of each [`HeadKey`].
    buckets: Vec<Bucket>,
    /// The relevance of each input formula according to premise selection.
    input_relevances: Vec<f32>,
    has_equations: bool,
}

pub struct Clause {
    pub literals: LiteralRange,
    pub variable_count: u32,
    pub origin: ClauseOrigin,
    /// The source of each variable of a prepared clause. It is empty for other clauses.
    pub variable_sources: Box<[VariableSource]>,
}

impl Clause {
    /// Returns true if the clause comes from the negated conjecture.
    pub fn is_conjecture(&self) -> bool {
        matches!(
            self.origin,
            ClauseOrigin::Prepared {
                is_conjecture: true,
                ..
            }
        )
    }
}

/// The literals of one clause, which have consecutive ids.
#[derive(Clone, Copy)]
pub struct LiteralRange {
    start: u32,
    end: u32,
}

impl LiteralRange {
    #[inline]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = LiteralId> {
        (self.start as usize..self.end as usize).map(LiteralId::new)
    }
}

#[derive(Clone, Copy)]
pub struct Literal {
    pub atom: TermId,
    pub key: HeadKey,
    pub clause: ClauseId,
}

/// A clause with one selected literal, or with one selected side of a positive equation.
#[derive(Clone, Copy)]
pub struct Contrapositive {
    /// The term that a goal, or for rewriting a subterm of a goal, must unify with.
    pub pattern: TermId,
    /// For rewriting, the other side of the equation. For extension, [`TermId::NONE`].
    pub replacement: TermId,
    pub literal: LiteralId,
    /// Whether the selected literal is an equation whose sides are exchanged.
    pub is_flipped: bool,
    /// The literals of the clause. Like `variable_count`, it is copied to save a lookup.
    pub clause_literals: LiteralRange,
    pub variable_count: u32,
}

impl Contrapositive {
    pub fn is_rewrite_rule(&self) -> bool {
        self.replacement != TermId::NONE
    }

    /// Returns the literals of the clause other than the selected one.
    #[inline]
    pub fn side_literals(&self) -> impl Iterator<Item = LiteralId> {
        let selected = self.literal;
        self.clause_literals
            .iter()
            .filter(move |&literal| literal != selected)
    }
}

/// A functor as the head of a negative literal, of a positive literal, or of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HeadKey(u32);

impl HeadKey {
    const COUNT_PER_FUNCTOR: usize = 4;
    const POSITIVE_FLAG: u32 = 1;
    const TERM_FLAG: u32 = 2;

    pub fn of_literal(predicate: FunctorId, is_positive: bool) -> Self {
        Self((predicate.index() as u32) << 2 | u32::from(is_positive))
    }

    pub fn of_term(functor: FunctorId) -> Self {
        Self((functor.index() as u32) << 2 | Self::TERM_FLAG)
    }

    pub fn functor(self) -> FunctorId {
        FunctorId::new(self.index() >> 2)
    }

    pub fn is_positive(self) -> bool {
        self.0 & Self::POSITIVE_FLAG != 0
    }

    /// Returns the key of the literals with the same predicate and the opposite sign.
    pub fn complement(self) -> Self {
        debug_assert_eq!(self.0 & Self::TERM_FLAG, 0);
        Self(self.0 ^ Self::POSITIVE_FLAG)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A one-word Bloom filter of the keys of literals.
#[derive(Clone, Copy, Default)]
pub struct KeyFilter(u64);

impl KeyFilter {
    #[inline]
    pub fn with_key(self, key: HeadKey) -> Self {
        Self(self.0 | Self::compute_bit(key))
    }

    #[inline]
    pub fn may_contain(self, key: HeadKey) -> bool {
        self.0 & Self::compute_bit(key) != 0
    }

    #[inline]
    fn compute_bit(key: HeadKey) -> u64 {
        1 << ((key.functor().index() << 1 | usize::from(key.is_positive())) % 64)
    }
}

/// The contrapositives whose patterns have one key.
#[derive(Default)]
struct Bucket {
    contrapositives: Vec<ContrapositiveId>,
    /// The index of their patterns, which is built on first use.
    index: OnceLock<FingerprintIndex>,
}

impl Matrix {
    pub fn new(
        encoding: Encoding,
        clauses: Vec<EncodedClause>,
        input_relevances: Vec<f32>,
    ) -> Self {
        let key_count = encoding.functors.len() * HeadKey::COUNT_PER_FUNCTOR;
        let has_equations = clauses
            .iter()
            .any(|clause| clause.has_input_equation(&encoding.terms));
        let mut matrix = Self {
            encoding,
            clauses: Vec::with_capacity(clauses.len()),
            literals: Vec::new(),
            contrapositives: Vec::new(),
            buckets: (0..key_count).map(|_| Bucket::default()).collect(),
            input_relevances,
            has_equations,
        };
        for clause in clauses {
            crate::limits::count_step();
            matrix.add_clause(clause);
        }
        matrix
    }

    fn add_clause(&mut self, clause: EncodedClause) {
        let EncodedClause {
            literals,
            variable_count,
            origin,
            variable_sources,
        } = clause;
        let start = self.literals.len() as u32;
        let range = LiteralRange {
            start,
            end: start + literals.len() as u32,
        };
        let clause = ClauseId::new(self.clauses.len());
        for (SignedAtom { atom, is_positive }, literal) in literals.into_iter().zip(range.iter()) {
            let key = HeadKey::of_literal(self.terms().functor(atom), is_positive);
            self.literals.push(Literal { atom, key, clause });
            let contrapositive = Contrapositive {
                pattern: atom,
                replacement: TermId::NONE,
                literal,
                is_flipped: false,
                clause_literals: range,
                variable_count,
            };
            self.add_contrapositive(key, contrapositive);
            if matches!(origin, ClauseOrigin::Prepared { .. }) {
                self.add_equation_variants(key, contrapositive);
            }
        }
        self.clauses.push(Clause {
            literals: range,
            variable_count,
            origin,
            variable_sources,
        });
    }

    /// If `original` selects an equation, adds its symmetric variant. If the equation is positive,
    /// also adds a rewrite rule for each side that is not a variable.
    fn add_equation_variants(&mut self, key: HeadKey, original: Contrapositive) {
        let Some([ty, left, right]) = self.terms().as_equation(original.pattern) else {
            return;
        };
        let pattern = self.encoding.terms.intern_equation(ty, right, left);
        self.add_contrapositive(
            key,
            Contrapositive {
                pattern,
                is_flipped: true,
                ..original
            },
        );
        if !key.is_positive() {
            return;
        }
        for (pattern, replacement, is_flipped) in [(left, right, false), (right, left, true)] {
            if !pattern.is_variable() {
                let key = HeadKey::of_term(self.terms().functor(pattern));
                self.add_contrapositive(
                    key,
                    Contrapositive {
                        pattern,
                        replacement,
                        is_flipped,
                        ..original
                    },
                );
            }
        }
    }

    fn add_contrapositive(&mut self, key: HeadKey, contrapositive: Contrapositive) {
        let id = ContrapositiveId::new(self.contrapositives.len());
        self.buckets[key.index()].contrapositives.push(id);
        self.contrapositives.push(contrapositive);
    }

    #[inline]
    pub fn terms(&self) -> &TermStore {
        &self.encoding.terms
    }

    pub fn functors(&self) -> &[FunctorInfo] {
        &self.encoding.functors
    }

    pub fn clauses(&self) -> &[Clause] {
        &self.clauses
    }

    pub fn literal_count(&self) -> usize {
        self.literals.len()
    }

    pub fn key_count(&self) -> usize {
        self.buckets.len()
    }

    /// Returns true if a prepared clause has a positive equation.
    #[inline]
    pub fn has_equations(&self) -> bool {
        self.has_equations
    }

    /// Returns the reasons why the problem may be unsatisfiable although the matrix has a model.
    pub fn incompleteness(&self) -> Incompleteness {
        self.encoding.incompleteness
    }

    pub fn literals_of(&self, clause: &Clause) -> &[Literal] {
        &self.literals[clause.literals.start as usize..clause.literals.end as usize]
    }

    pub fn clause_of(&self, contrapositive: &Contrapositive) -> &Clause {
        &self[self[contrapositive.literal].clause]
    }

    /// Returns true if `clause` has no positive literal.
    pub fn is_negative(&self, clause: &Clause) -> bool {
        self.literals_of(clause)
            .iter()
            .all(|literal| !literal.key.is_positive())
    }

    /// Returns the relevance of the input formula that `clause` comes from, or 0 if there is none.
    pub fn relevance_of(&self, clause: &Clause) -> f32 {
        match clause.origin {
            ClauseOrigin::Prepared {
                input_index: Some(index),
                ..
            } => self.input_relevances[index],
            _ => 0.0,
        }
    }

    pub fn contrapositives_with(&self, key: HeadKey) -> &[ContrapositiveId] {
        &self.buckets[key.index()].contrapositives
    }

    /// Returns the index of the patterns of [`Self::contrapositives_with`], in the same order.
    pub fn get_or_build_index(&self, key: HeadKey) -> &FingerprintIndex {
        let bucket = &self.buckets[key.index()];
        bucket.index.get_or_init(|| {
            let patterns: Vec<TermId> = bucket
                .contrapositives
                .iter()
                .map(|&id| self[id].pattern)
                .collect();
            FingerprintIndex::new(self.terms(), &patterns)
        })
    }
}

macro_rules! implement_index {
    ($($id:ty => $($field:ident).+: $item:ty;)+) => {$(
        impl Index<$id> for Matrix {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$($field).+[id.index()]
            }
        }
    )+};
}

implement_index! {
    FunctorId => encoding.functors: FunctorInfo;
    ClauseId => clauses: Clause;
    LiteralId => literals: Literal;
    ContrapositiveId => contrapositives: Contrapositive;
}
