//! The classifier's labels for formulas, and its features for problems.
//!
//! A label is the hash of a formula after the postprocessing of Färber and Brown, "Internal
//! Guidance for Satallax" (2016), which removes the names of fresh constants. Labels are stored, so
//! every string, tag and bit position in this module is part of the store format.

use super::ids::PatternId;
use super::mode::{FeatureSet, Postprocessing};
use super::rule::Origin;
use crate::collections::sorted_unique;
use crate::logic::{ContentHash, ContentHasher, Problem, Role, Symbol, Term, TermBank, TermView};
use crate::prepare::SignedFormula;
use smallvec::SmallVec;

/// A label covers this many nodes of a formula, in preorder.
const MAX_HASHED_NODES: usize = 200;
/// A problem has at most this many features, which are those with the smallest hashes.
const MAX_FEATURES: usize = 64;

// A node is encoded in one word: a tag, the argument count and a number.
const VARIABLE_TAG: u64 = 2;
const BOUND_VARIABLE_TAG: u64 = 3;
const LAMBDA_TAG: u64 = 4;
const NUMBERED_CONSTANT_TAG: u64 = 5;
const ARGUMENT_COUNT_SHIFT: u32 = 8;
const NUMBER_SHIFT: u32 = 32;

const STATEMENT_ORIGIN_LABEL: ContentHash = ContentHash(1);
const OTHER_ORIGIN_LABEL: ContentHash = ContentHash(2);

/// Computes labels. A method returns `None` if the postprocessing gives its formula no label.
#[derive(Clone, Copy)]
pub struct Labeler {
    postprocessing: Postprocessing,
    first_fresh_symbol: Symbol,
}

impl Labeler {
    pub fn new(problem: &Problem, postprocessing: Postprocessing) -> Self {
        Self {
            postprocessing,
            first_fresh_symbol: problem.first_fresh_symbol,
        }
    }

    pub fn label_axiom(self, bank: &TermBank, formula: Term) -> Option<ContentHash> {
        self.hash_literals(bank, "axiom", &[(formula, true)])
    }

    pub fn label_pattern(self, bank: &TermBank, literals: &[SignedFormula]) -> Option<ContentHash> {
        self.label_derived(bank, "pattern", literals)
    }

    /// Labels the first step of an instance, which matches `trigger` or else is a guess.
    pub fn label_first_step(self, bank: &TermBank, trigger: Option<Term>) -> Option<ContentHash> {
        let literal = trigger.map(|term| (term, true));
        self.label_derived(bank, "start", literal.as_slice())
    }

    /// Labels a ground instance.
    pub fn label_lemma(self, bank: &TermBank, literals: &[SignedFormula]) -> Option<ContentHash> {
        self.label_derived(bank, "lemma", literals)
    }

    fn label_derived(
        self,
        bank: &TermBank,
        kind: &str,
        literals: &[SignedFormula],
    ) -> Option<ContentHash> {
        if self.postprocessing == Postprocessing::Axioms {
            return None;
        }
        self.hash_literals(bank, kind, literals)
    }

    /// Types are not hashed, so that all instances of a polymorphic formula share their examples.
    fn hash_literals(
        self,
        bank: &TermBank,
        kind: &str,
        literals: &[SignedFormula],
    ) -> Option<ContentHash> {
        let mut words: SmallVec<u64, 64> = SmallVec::from([ContentHash::from_text(kind).0]);
        let mut numbered_symbols: SmallVec<Symbol, 16> = SmallVec::new();
        for &(atom, positive) in literals {
            words.push(positive.into());
            let mut stack: SmallVec<Term, 32> = SmallVec::from([atom]);
            while words.len() < MAX_HASHED_NODES
                && let Some(term) = stack.pop()
            {
                let (head, arguments) = bank.spine(term);
                stack.extend(arguments.iter().rev().copied());
                let arity_bits = (arguments.len() as u64) << ARGUMENT_COUNT_SHIFT;
                let encode = |tag: u64, number: u64| tag | arity_bits | number << NUMBER_SHIFT;
                words.push(match bank.view(head) {
                    TermView::Constant(symbol, _) if self.is_hashed_by_name(symbol) => {
                        bank.signature[symbol].content_hash.0 ^ arity_bits
                    }
                    TermView::Constant(..) if self.postprocessing == Postprocessing::Drop => {
                        return None;
                    }
                    TermView::Constant(symbol, _) => {
                        let number = numbered_symbols.iter().position(|&other| other == symbol);
                        let number = number.unwrap_or_else(|| {
                            numbered_symbols.push(symbol);
                            numbered_symbols.len() - 1
                        });
                        encode(NUMBERED_CONSTANT_TAG, number as u64)
                    }
                    TermView::Variable(index) => encode(VARIABLE_TAG, index.into()),
                    TermView::Bound(index) => encode(BOUND_VARIABLE_TAG, index.into()),
                    TermView::Lambda(body) | TermView::Applied(body, _) => {
                        stack.push(body);
                        encode(LAMBDA_TAG, 0)
                    }
                });
            }
        }
        Some(ContentHash::from_words(&words))
    }

    fn is_hashed_by_name(self, symbol: Symbol) -> bool {
        symbol.is_logical()
            || symbol < self.first_fresh_symbol && self.postprocessing != Postprocessing::Anonymous
    }
}

/// Labels the bigram of `pattern` and the `origin` of the term that it matched.
pub fn label_bigram(
    pattern: PatternId,
    origin: Origin,
    get_pattern_label: impl Fn(PatternId) -> Option<ContentHash>,
) -> Option<ContentHash> {
    let origin_label = match origin {
        Origin::Pattern(parent) => get_pattern_label(parent)?,
        Origin::Statement(_) => STATEMENT_ORIGIN_LABEL,
        Origin::Other => OTHER_ORIGIN_LABEL,
    };
    Some(get_pattern_label(pattern)?.combine(origin_label))
}

/// Returns the features of `problem`, in ascending order.
pub fn extract_features(
    bank: &TermBank,
    problem: &Problem,
    feature_set: FeatureSet,
) -> Vec<ContentHash> {
    let mut features = match feature_set {
        FeatureSet::None => Vec::new(),
        FeatureSet::Axioms => {
            let mut hasher = ContentHasher::default();
            let axioms = problem
                .inputs
                .iter()
                .filter(|input| input.role == Role::Axiom);
            sorted_unique(axioms.map(|axiom| hasher.hash_term(bank, axiom.formula)))
        }
        FeatureSet::Symbols => {
            let goals = problem
                .inputs
                .iter()
                .filter(|input| input.role != Role::Axiom);
            let formulas: Vec<Term> = goals.map(|goal| goal.formula).collect();
            let constants = bank.collect_constants(&formulas).into_iter();
            let calls = constants.filter_map(|constant| bank.as_symbol_application(constant));
            sorted_unique(calls.map(|(symbol, ..)| bank.signature[symbol].content_hash))
        }
    };
    features.truncate(MAX_FEATURES);
    features
}
