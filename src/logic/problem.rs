//! A type-checked problem: a list of named formulas with their roles.

use super::content_hash::ContentHash;
use super::content_hasher::ContentHasher;
use super::signature::Symbol;
use super::term::Term;
use super::term_bank::TermBank;
use super::types::TypeConstructor;
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::sync::{Arc, OnceLock};

/// Ranks up to about this one have nearly the same `log_rank`.
const RANK_SCALE: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An assumption, whether its TPTP role is `axiom`, `hypothesis`, `lemma` or another.
    Axiom,
    /// An assumption that belongs to the set of support.
    NegatedConjecture,
    Conjecture,
}

/// The most expressive TPTP language that a problem is written in. The discriminant is a feature
/// of the trees in strategy files, so the order of the variants is fixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub enum Dialect {
    Fof,
    Tff,
    Thf,
}

/// An annotated formula of a problem.
#[derive(Clone, Debug)]
pub struct Input {
    pub name: Arc<str>,
    pub file: Arc<str>,
    pub role: Role,
    /// A closed formula, whose type variables are implicitly universally quantified.
    pub formula: Term,
    /// The number of axioms that premise selection ranks above this one, or 0 before selection.
    /// It only guides searches.
    pub rank: u32,
    /// Whether the input is a stored lemma that was added to a slice. It only guides searches.
    pub is_lemma: bool,
    /// The clause form of `formula`, once `prepare` has computed it.
    pub clause_cache: InputCache,
}

impl Input {
    pub fn new(name: Arc<str>, file: Arc<str>, role: Role, formula: Term) -> Self {
        Self {
            name,
            file,
            role,
            formula,
            rank: 0,
            is_lemma: false,
            clause_cache: InputCache::default(),
        }
    }

    /// Returns `ln(1 + rank / 4)`.
    pub fn log_rank(&self) -> f32 {
        (self.rank as f32 / RANK_SCALE).ln_1p()
    }
}

/// A value that is computed once for an input, and shared by all its clones. Its type is erased,
/// so that `logic` does not depend on `prepare`.
///
/// The shared slot is allocated on first use, since most inputs of a library are never cloned.
#[derive(Debug, Default)]
pub struct InputCache(OnceLock<SharedSlot>);

type SharedSlot = Arc<OnceLock<Box<dyn Any + Send + Sync>>>;

impl Clone for InputCache {
    fn clone(&self) -> Self {
        Self(Arc::clone(self.get_slot()).into())
    }
}

impl InputCache {
    fn get_slot(&self) -> &SharedSlot {
        self.0.get_or_init(Arc::default)
    }

    /// Returns the value, after calling `compute` if there is none. Every call must use one `T`.
    pub fn get_or_init<T: Any + Send + Sync>(&self, compute: impl FnOnce() -> T) -> &T {
        let value = self.get_slot().get_or_init(|| Box::new(compute()));
        value.downcast_ref().expect("the cache holds one type")
    }
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub inputs: Vec<Input>,
    pub dialect: Dialect,
    /// True if the problem uses arithmetic, or anything else that proofs treat as uninterpreted.
    pub has_interpreted_symbols: bool,
    /// Neither this symbol nor any later one occurs in the problem.
    pub first_fresh_symbol: Symbol,
    /// Neither this type constructor nor any later one occurs in the problem.
    pub first_fresh_type: TypeConstructor,
}

impl Problem {
    /// Returns the problem without inputs, whose symbols and types are those of `bank`.
    pub fn empty(bank: &TermBank) -> Self {
        Self {
            inputs: Vec::new(),
            dialect: Dialect::Fof,
            has_interpreted_symbols: false,
            first_fresh_symbol: bank.signature.next_symbol(),
            first_fresh_type: bank.types.next_constructor(),
        }
    }

    /// Appends the inputs of `later`, which was read into the same bank after `self`.
    pub fn extend(&mut self, later: Self) {
        self.inputs.extend(later.inputs);
        self.dialect = self.dialect.max(later.dialect);
        self.has_interpreted_symbols |= later.has_interpreted_symbols;
        self.first_fresh_symbol = later.first_fresh_symbol;
        self.first_fresh_type = later.first_fresh_type;
    }

    /// Returns the content hash and the name of each input at `input_indices`.
    pub fn list_hashes_and_names(
        &self,
        bank: &TermBank,
        hasher: &mut ContentHasher,
        input_indices: &[usize],
    ) -> Vec<(ContentHash, String)> {
        let inputs = input_indices.iter().map(|&index| &self.inputs[index]);
        inputs
            .map(|input| {
                (
                    hasher.hash_term(bank, input.formula),
                    input.name.to_string(),
                )
            })
            .collect()
    }

    /// Returns the indices of the inputs that have `role`.
    pub fn iter_indices_with_role(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.inputs.len()).filter(move |&index| self.inputs[index].role == role)
    }

    pub fn iter_conjecture_indices(&self) -> impl Iterator<Item = usize> {
        self.iter_indices_with_role(Role::Conjecture)
    }

    pub fn iter_axiom_indices(&self) -> impl Iterator<Item = usize> {
        self.iter_indices_with_role(Role::Axiom)
    }

    pub fn has_conjecture(&self) -> bool {
        self.iter_conjecture_indices().next().is_some()
    }

    /// Returns true if the problem has a conjecture or a negated conjecture.
    pub fn has_goal(&self) -> bool {
        self.inputs.iter().any(|input| input.role != Role::Axiom)
    }

    /// Returns true if a formula is outside the allow-list of first-order logic.
    pub fn has_higher_order_constructs(&self, bank: &TermBank) -> bool {
        self.inputs
            .iter()
            .any(|input| !bank.is_first_order(input.formula))
    }
}
