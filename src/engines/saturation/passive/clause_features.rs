//! The hashed features of a clause, which the linear scorer weighs. They are part of the store
//! format, including every constant in this file.
//!
//! The features of a term are those of its root plus those of its arguments, so a shared term is
//! scored once. An anonymous feature is invariant under renaming of symbols. A named one is not.

use super::clause_view::ClauseView;
use super::feature_hash::hash_feature;
use crate::engines::common::feature_values::{pack_bits, to_bucket};
use crate::engines::saturation::clause::Inference;
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::terms::{FunctorId, FunctorKind, TermId, TermTable};
use crate::guidance::ClauseFeature;
use ahash::HashSet;

// The first word of each feature's hash.
const NODE_FAMILY: u32 = 1;
const NAMED_NODE_FAMILY: u32 = 2;
const EDGE_FAMILY: u32 = 3;
const EDGE_FAMILY_STRIDE: u32 = 100;
const NAMED_EDGE_FAMILY: u32 = 4;
const NAMED_PATH_FAMILY: u32 = 5;
const FIRST_CLAUSE_FAMILY: u32 = 10;
const LITERAL_HEADS_FAMILY: u32 = 30;
const LITERAL_SIZES_FAMILY: u32 = 40;
const NAMED_LITERAL_FAMILY: u32 = 50;

// The anonymous classes of heads.
const TRUE_CLASS: u32 = 0;
const VARIABLE_CLASS: u32 = 1;
const LOGICAL_SYMBOL_CLASS: u32 = 2;
const LAMBDA_CLASS: u32 = 3;
const APPLIED_VARIABLE_CLASS: u32 = 4;
const FIRST_SYMBOL_CLASS: u32 = 8;

// The names of heads that have none across problems.
const VARIABLE_NAME: u32 = 3;
const GOAL_SKOLEM_NAME: u32 = 4;

#[derive(PartialEq, Eq, Hash)]
struct TermEdge {
    parent: FunctorId,
    argument_index: u32,
    child: FunctorId,
}

/// The subterms and the parent-child edges of the conjecture's clauses.
#[derive(Default)]
pub struct GoalTerms {
    subterms: HashSet<TermId>,
    edges: HashSet<TermEdge>,
}

impl GoalTerms {
    pub fn insert(&mut self, terms: &TermTable, term: TermId) {
        terms.walk_subterms(term, &mut |subterm| {
            let parent = terms.node(subterm).functor;
            for (&argument, argument_index) in terms.term_arguments(subterm).iter().zip(0..) {
                if let Some(child) = terms.head(argument) {
                    self.edges.insert(TermEdge {
                        parent,
                        argument_index,
                        child,
                    });
                }
            }
            self.subterms.insert(subterm)
        });
    }
}

/// Returns the value of a feature that one of `count` subterms, literals or premises emits.
pub fn compute_feature_scale(count: usize) -> f32 {
    (count.max(1) as f32).sqrt().recip()
}

/// Passes features and their values to the callback `emit`.
pub struct FeatureExtractor<'a, F> {
    goal_terms: &'a GoalTerms,
    includes_names: bool,
    emit: F,
}

impl<'a, F: FnMut(ClauseFeature, f32)> FeatureExtractor<'a, F> {
    pub fn new(goal_terms: &'a GoalTerms, includes_names: bool, emit: F) -> Self {
        Self {
            goal_terms,
            includes_names,
            emit,
        }
    }

    /// Emits the paths of one, two and three symbols that start at the root of `term`.
    pub fn extract_root_features(&mut self, terms: &TermTable, term: TermId) {
        let node = terms.node(term);
        let class = classify_head(terms, term);
        let name = get_head_name(terms, term);
        let is_in_goal = terms.functor(term).is_in_goal;
        let is_goal_term = is_in_goal && self.goal_terms.subterms.contains(&term);
        self.emit_anonymous(
            [
                NODE_FAMILY,
                class,
                pack_bits([is_goal_term, node.variable_count == 0]),
            ],
            1.0,
        );
        self.emit_named([NAMED_NODE_FAMILY, name, is_in_goal.into(), 0], 1.0);
        let arguments = terms.term_arguments(term);
        for (&argument, argument_index) in arguments.iter().zip(0..) {
            let is_goal_edge = is_in_goal
                && terms.head(argument).is_some_and(|child| {
                    self.goal_terms.edges.contains(&TermEdge {
                        parent: node.functor,
                        argument_index,
                        child,
                    })
                });
            let is_repeated = arguments[..argument_index as usize].contains(&argument);
            let family = EDGE_FAMILY + EDGE_FAMILY_STRIDE * pack_bits([is_goal_edge, is_repeated]);
            self.emit_anonymous([family, class, classify_head(terms, argument)], 1.0);
            if !self.includes_names {
                continue;
            }
            let argument_name = get_head_name(terms, argument);
            self.emit_named(
                [NAMED_EDGE_FAMILY, name, argument_index, argument_name],
                1.0,
            );
            if !argument.is_variable() {
                for &grandchild in terms.term_arguments(argument) {
                    let grandchild_name = get_head_name(terms, grandchild);
                    self.emit_named(
                        [NAMED_PATH_FAMILY, name, argument_name, grandchild_name],
                        1.0,
                    );
                }
            }
        }
    }

    /// Emits pairs of counts that describe the clause and its derivation, and then the features of
    /// each literal.
    pub fn extract_clause_features(&mut self, view: &ClauseView) {
        let clause = view.clause;
        let literal_count = view.literals.len() as u32;
        let capped_length = literal_count.min(4);
        let size = view.size();
        let variable_count = view.variable_count();
        let positive_count = view.positive_count() as u32;
        let derivation_depth = u32::from(clause.derivation_depth);
        let is_from_goal = u32::from(clause.is_from_goal);
        let variable_eighths = 8 * variable_count / size.max(1);
        let goal_symbol_sixths =
            6 * view.goal_symbol_count() / size.saturating_sub(variable_count).max(1);
        let origin = match clause.inference {
            _ if derivation_depth == 0 => 0,
            Inference::Component => 1,
            _ if clause.is_reprocessed => 2,
            _ => 3,
        };
        let value_pairs = [
            [to_bucket(size), origin],
            [to_bucket(size), capped_length],
            [
                to_bucket(size),
                pack_bits([clause.is_from_goal, variable_count == 0]),
            ],
            [
                to_bucket(positive_count),
                to_bucket(literal_count - positive_count),
            ],
            [to_bucket(variable_count), capped_length],
            [variable_eighths, is_from_goal],
            [to_bucket(derivation_depth), is_from_goal],
            [to_bucket(derivation_depth), capped_length],
            [clause.sine_level.into(), derivation_depth.min(3)],
            [
                goal_symbol_sixths,
                is_from_goal + 2 * derivation_depth.min(2),
            ],
            [to_bucket(view.assertion_count() as u32), capped_length],
        ];
        for ([first, second], family) in value_pairs.into_iter().zip(FIRST_CLAUSE_FAMILY..) {
            self.emit_anonymous([family, first, second], 1.0);
        }
        let scale = compute_feature_scale(view.literals.len());
        for literal in view.literals {
            self.extract_literal_features(view.terms, literal, literal_count == 1, scale);
        }
    }

    #[inline]
    fn extract_literal_features(
        &mut self,
        terms: &TermTable,
        literal: &Literal,
        is_unit: bool,
        scale: f32,
    ) {
        let [mut larger, mut smaller] = literal.sides;
        if terms.size(larger) < terms.size(smaller) {
            std::mem::swap(&mut larger, &mut smaller);
        }
        let kind = pack_bits([
            literal.is_positive,
            is_unit,
            literal.variable_count(terms) == 0,
        ]);
        let larger_size = to_bucket(terms.size(larger).into());
        let smaller_size = if literal.is_predicate() {
            0
        } else {
            to_bucket(terms.size(smaller).into())
        };
        self.emit_anonymous(
            [
                LITERAL_HEADS_FAMILY + kind,
                classify_head(terms, larger),
                classify_head(terms, smaller),
            ],
            scale,
        );
        self.emit_anonymous(
            [LITERAL_SIZES_FAMILY + kind, larger_size, smaller_size],
            scale,
        );
        self.emit_named(
            [
                NAMED_LITERAL_FAMILY,
                kind,
                get_head_name(terms, larger),
                get_head_name(terms, smaller),
            ],
            scale,
        );
    }

    #[inline]
    fn emit_anonymous(&mut self, words: [u32; 3], value: f32) {
        (self.emit)(ClauseFeature::anonymous(hash_feature(words)), value);
    }

    #[inline]
    fn emit_named(&mut self, words: [u32; 4], value: f32) {
        if self.includes_names {
            (self.emit)(ClauseFeature::named(hash_feature(words)), value);
        }
    }
}

/// Returns the class of the head of `term`, which does not depend on its name.
fn classify_head(terms: &TermTable, term: TermId) -> u32 {
    if term.is_variable() {
        return VARIABLE_CLASS;
    }
    if term == TermId::TRUE {
        return TRUE_CLASS;
    }
    let functor = terms.functor(term);
    match functor.kind {
        FunctorKind::Symbol { symbol, .. } if symbol.is_logical() => LOGICAL_SYMBOL_CLASS,
        FunctorKind::Symbol { arity, .. } => {
            let is_predicate = functor.result_type == TermId::BOOL_TYPE;
            let properties = pack_bits([is_predicate, functor.is_introduced, functor.is_in_goal]);
            FIRST_SYMBOL_CLASS + 8 * arity.min(3) as u32 + properties
        }
        FunctorKind::AppliedVariable { .. } => APPLIED_VARIABLE_CLASS,
        FunctorKind::Lambda(_) | FunctorKind::Type(_) => LAMBDA_CLASS,
    }
}

/// Returns the hashed name of the head of `term`. The conjecture's Skolem symbols occur in no other
/// problem, so they all have the same name.
fn get_head_name(terms: &TermTable, term: TermId) -> u32 {
    if term.is_variable() {
        return VARIABLE_NAME;
    }
    let functor = terms.functor(term);
    if functor.is_introduced && functor.is_in_goal {
        GOAL_SKOLEM_NAME
    } else {
        functor.name_hash.0 as u32
    }
}
