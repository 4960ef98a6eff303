//! Extracts the features of a formula for premise selection: its symbols, its type constructors,
//! and patterns of its subterms and literals.
//!
//! Terms are first decoded from any first-order encoding of types and application. Stores contain
//! the feature hashes, so their definition (`docs/store.md`) is part of the store format.

use crate::collections::sorted_unique;
use crate::guidance::{Example, ExampleKind, TrainingData};
use crate::limits::with_stack_growth;
use crate::logic::{
    Connective, ContentHash, Formula, Symbol, Term, TermBank, TermView, Type, TypeView,
};
use crate::prepare::Encoding;
use ahash::{HashMap, HashSet};
use smallvec::SmallVec;

/// A formula with more patterns keeps those with the least hashes, which is a consistent sample.
const MAX_PATTERN_COUNT: usize = 400;
/// A subterm with more symbols is not a pattern as a whole.
const MAX_PATTERN_SIZE: u32 = 12;
/// The hash of every variable.
const VARIABLE: ContentHash = ContentHash(2);
const TYPE_PREFIX: ContentHash = ContentHash(6);
const EDGE_PREFIX: ContentHash = ContentHash(7);
const LITERAL_PREFIX: ContentHash = ContentHash(8);

/// The features of one axiom, or of the goals of a problem.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FormulaFeatures {
    /// The non-logical symbols, sorted and without duplicates.
    pub(super) symbols: Vec<ContentHash>,
    /// The symbols, the types and the patterns, sorted and without duplicates.
    pub(super) features: Vec<ContentHash>,
    /// The number of atoms other than equations.
    pub(super) atom_count: u32,
    pub(super) equation_count: u32,
}

impl FormulaFeatures {
    /// Extracts the features of `goals`. The flag of each is true for a conjecture, and false for a
    /// negated conjecture.
    pub fn from_goals(
        bank: &TermBank,
        encoding: Encoding,
        goals: impl IntoIterator<Item = (Term, bool)>,
    ) -> Self {
        FeatureExtractor::new(bank, encoding).extract_features(goals)
    }

    /// Returns the training data of a proof of the goal with these features. It has the hash and
    /// the name of each of the proof's `premises`, and the `rejected` axioms as negative labels.
    /// The caller sets its `goal`.
    pub fn build_training_data(
        &self,
        premises: Vec<(ContentHash, String)>,
        rejected: Vec<ContentHash>,
    ) -> TrainingData {
        let used = sorted_unique(premises.iter().map(|&(hash, _)| hash));
        let example = Example::new(ExampleKind::Premise, self.features.clone(), used, rejected);
        TrainingData {
            examples: vec![example],
            names: premises,
            ..TrainingData::default()
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Polarity {
    Positive,
    Negative,
    /// The polarity below an equivalence.
    Both,
}

impl Polarity {
    fn negate(self) -> Self {
        match self {
            Self::Positive => Self::Negative,
            Self::Negative => Self::Positive,
            Self::Both => Self::Both,
        }
    }
}

/// The hashes of a subterm in which all variables are identified.
#[derive(Clone, Copy)]
struct TermPattern {
    head_hash: ContentHash,
    term_hash: ContentHash,
    size: u32,
}

/// Extracts features from the formulas of one bank, and reuses its buffers between them.
pub(super) struct FeatureExtractor<'a> {
    bank: &'a TermBank,
    encoding: Encoding,
    symbols: Vec<ContentHash>,
    /// The features other than symbols.
    patterns: Vec<ContentHash>,
    atom_count: u32,
    equation_count: u32,
    // Terms are shared, so these keep the traversal linear in the size of the DAG.
    pattern_cache: HashMap<Term, TermPattern>,
    visited_formulas: HashSet<(Term, Polarity)>,
    visited_tags: HashSet<Term>,
    visited_types: HashSet<Type>,
}

impl<'a> FeatureExtractor<'a> {
    pub fn new(bank: &'a TermBank, encoding: Encoding) -> Self {
        Self {
            bank,
            encoding,
            symbols: Vec::new(),
            patterns: Vec::new(),
            atom_count: 0,
            equation_count: 0,
            pattern_cache: HashMap::default(),
            visited_formulas: HashSet::default(),
            visited_tags: HashSet::default(),
            visited_types: HashSet::default(),
        }
    }

    /// Returns the joint features of `formulas`, each with whether its polarity is positive.
    pub fn extract_features(
        &mut self,
        formulas: impl IntoIterator<Item = (Term, bool)>,
    ) -> FormulaFeatures {
        for (formula, is_positive) in formulas {
            let polarity = if is_positive {
                Polarity::Positive
            } else {
                Polarity::Negative
            };
            self.visit_formula(formula, polarity);
        }
        self.pattern_cache.clear();
        self.visited_formulas.clear();
        self.visited_tags.clear();
        self.visited_types.clear();
        let symbols = sorted_unique(self.symbols.drain(..));
        let mut patterns = sorted_unique(self.patterns.drain(..));
        patterns.truncate(MAX_PATTERN_COUNT);
        FormulaFeatures {
            features: sorted_unique(patterns.iter().chain(&symbols).copied()),
            symbols,
            atom_count: std::mem::take(&mut self.atom_count),
            equation_count: std::mem::take(&mut self.equation_count),
        }
    }

    fn visit_formula(&mut self, formula: Term, polarity: Polarity) {
        let is_new = self.visited_formulas.insert((formula, polarity));
        if !is_new {
            return;
        }
        let bank = self.bank;
        with_stack_growth(|| match bank.view_formula(formula) {
            Formula::Truth(_) => {}
            Formula::Not(operand) => self.visit_formula(operand, polarity.negate()),
            Formula::Binary(connective, left, right) => {
                let [left_polarity, right_polarity] = match connective {
                    Connective::Iff => [Polarity::Both; 2],
                    Connective::Implies => [polarity.negate(), polarity],
                    _ => [polarity; 2],
                };
                self.visit_formula(left, left_polarity);
                self.visit_formula(right, right_polarity);
            }
            Formula::Quantified(_, predicate) => {
                self.visit_type(bank.type_of(predicate));
                let body = match bank.view(predicate) {
                    TermView::Lambda(body) => body,
                    _ => predicate,
                };
                self.visit_formula(body, polarity);
            }
            Formula::Equal(left, right) => {
                self.equation_count += 1;
                let left_head = self.visit_term(left).head_hash;
                let right_head = self.visit_term(right).head_hash;
                let equation_pattern = LITERAL_PREFIX
                    .combine(left_head.min(right_head))
                    .combine(left_head.max(right_head));
                self.patterns.push(equation_pattern);
                self.add_signed_pattern(left_head, polarity);
                self.add_signed_pattern(right_head, polarity);
            }
            Formula::If(..) | Formula::Atom => {
                self.atom_count += 1;
                let atom = self.visit_term(formula);
                self.add_signed_pattern(atom.head_hash, polarity);
                self.add_signed_pattern(atom.term_hash, polarity);
            }
        });
    }

    fn add_signed_pattern(&mut self, hash: ContentHash, polarity: Polarity) {
        if polarity != Polarity::Negative {
            self.patterns
                .push(LITERAL_PREFIX.combine_number(true).combine(hash));
        }
        if polarity != Polarity::Positive {
            self.patterns
                .push(LITERAL_PREFIX.combine_number(false).combine(hash));
        }
    }

    /// Adds the features of `term` and of its subterms, and returns its pattern.
    fn visit_term(&mut self, term: Term) -> TermPattern {
        if let Some(&pattern) = self.pattern_cache.get(&term) {
            return pattern;
        }
        let bank = self.bank;
        let (head, decoded) = self.encoding.decode_term(bank, term);
        for tag in decoded.tags {
            self.visit_type_tag(tag);
        }
        let head_hash = match bank.view(head) {
            TermView::Lambda(body) => return with_stack_growth(|| self.visit_term(body)),
            TermView::Constant(symbol, type_arguments) => {
                for &type_argument in type_arguments {
                    self.visit_type(type_argument);
                }
                let symbol_hash = bank.signature[symbol].content_hash;
                // The connectives, equality and the quantifiers precede all other symbols.
                if symbol > Symbol::EXISTS {
                    self.symbols.push(symbol_hash);
                }
                symbol_hash
            }
            _ => VARIABLE,
        };
        let mut arguments: SmallVec<TermPattern, 8> = SmallVec::new();
        for argument in decoded.arguments {
            arguments.push(with_stack_growth(|| self.visit_term(argument)));
        }
        let pattern = self.add_application_patterns(head_hash, &arguments);
        self.pattern_cache.insert(term, pattern);
        pattern
    }

    /// Adds the patterns of the head with `head_hash` applied to `arguments`, and returns the
    /// pattern of that term.
    fn add_application_patterns(
        &mut self,
        head_hash: ContentHash,
        arguments: &[TermPattern],
    ) -> TermPattern {
        let mut term_hash = head_hash;
        let mut depth_one_hash = head_hash;
        let mut size = 1_u32;
        for (argument, argument_index) in arguments.iter().zip(0_u32..) {
            term_hash = term_hash.combine(argument.term_hash);
            depth_one_hash = depth_one_hash.combine(argument.head_hash);
            size = size.saturating_add(argument.size);
            if argument.head_hash != VARIABLE {
                let edge = EDGE_PREFIX
                    .combine(head_hash)
                    .combine_number(argument_index);
                self.patterns.push(edge.combine(argument.head_hash));
            }
        }
        // If all arguments are variables, these patterns add nothing to the head symbol.
        if arguments
            .iter()
            .any(|argument| argument.head_hash != VARIABLE)
        {
            self.patterns.push(depth_one_hash);
            if size <= MAX_PATTERN_SIZE {
                self.patterns.push(term_hash);
            }
        }
        TermPattern {
            head_hash,
            term_hash,
            size,
        }
    }

    /// Adds the type constructors of `tag`, a term that encodes a type.
    fn visit_type_tag(&mut self, tag: Term) {
        let Some((constructor, _, arguments)) = self.bank.as_symbol_application(tag) else {
            return;
        };
        let is_new = self.visited_tags.insert(tag);
        if !is_new {
            return;
        }
        let constructor_hash = self.bank.signature[constructor].content_hash;
        self.patterns.push(TYPE_PREFIX.combine(constructor_hash));
        for &argument in arguments {
            with_stack_growth(|| self.visit_type_tag(argument));
        }
    }

    /// Adds the declared type constructors of `ty`.
    fn visit_type(&mut self, ty: Type) {
        let types = &self.bank.types;
        let is_new = self.visited_types.insert(ty);
        if is_new && let TypeView::Applied(constructor, arguments) = types.view(ty) {
            if types.is_user_defined(*constructor) {
                let constructor_hash = ContentHash::from_text(types.name(*constructor));
                self.patterns.push(TYPE_PREFIX.combine(constructor_hash));
            }
            for &argument in arguments.iter() {
                with_stack_growth(|| self.visit_type(argument));
            }
        }
    }
}
