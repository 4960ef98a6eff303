//! Builds the graph with which the extension network scores contrapositives (`docs/guidance.md`).

use super::content_hashes::{FunctorOccurrences, MatrixHashes, count_functor_occurrences};
use super::network_inputs::{Feature, Transform};
use super::scoring::compute_syntactic_logit;
use crate::engines::common::feature_values::{pack_bits, quantize, quantize_lift, to_bucket};
use crate::engines::connection::encoding::ClauseOrigin;
use crate::engines::connection::ids::{ContrapositiveId, FunctorId};
use crate::engines::connection::matrix::Matrix;
use crate::engines::connection::terms::TermId;
use crate::guidance::{
    EmbeddingKey, ExampleKind, Graph, GraphBuilder, Model, NodeId, OutcomeCounts,
};
use crate::limits::{count_step, with_stack_growth};
use ahash::HashMap;

/// The arguments and the side literals after these are ignored.
const MAX_CHILD_COUNT: usize = 8;

pub struct ExtensionEncoder<'a> {
    matrix: &'a Matrix,
    /// The model, with the hashes by which it knows the parts of the matrix.
    knowledge: Option<(&'a Model, &'a MatrixHashes)>,
    functor_occurrences: Vec<FunctorOccurrences>,
    builder: GraphBuilder,
    functor_cache: Vec<Option<NodeId>>,
    /// Indexed by [`TermId::table_index`].
    term_cache: Vec<Option<NodeId>>,
    contrapositive_cache: HashMap<ContrapositiveId, NodeId>,
}

impl<'a> ExtensionEncoder<'a> {
    pub fn new(matrix: &'a Matrix, knowledge: Option<(&'a Model, &'a MatrixHashes)>) -> Self {
        Self {
            matrix,
            knowledge,
            functor_occurrences: count_functor_occurrences(matrix),
            builder: GraphBuilder::default(),
            functor_cache: vec![None; matrix.functors().len()],
            term_cache: vec![None; matrix.terms().table_length()],
            contrapositive_cache: HashMap::default(),
        }
    }

    /// Returns the operations that have not been evaluated.
    pub fn graph_mut(&mut self) -> &mut Graph {
        &mut self.builder.graph
    }

    /// Appends the operations that output the score of the contrapositive `id`.
    pub fn output_score(&mut self, id: ContrapositiveId) {
        count_step();
        let node = match self.contrapositive_cache.get(&id) {
            Some(&node) => node,
            None => self.encode_contrapositive(id),
        };
        self.contrapositive_cache.insert(id, node);
        self.builder.transform_node(Transform::Hidden, node);
        self.builder.add_feature(Feature::Bias, 0);
        self.builder.output_score();
    }

    fn encode_contrapositive(&mut self, id: ContrapositiveId) -> NodeId {
        let matrix = self.matrix;
        let contrapositive = &matrix[id];
        let clause = matrix.clause_of(contrapositive);
        let side_literals = || {
            contrapositive
                .side_literals()
                .take(MAX_CHILD_COUNT)
                .map(|id| matrix[id])
        };
        for literal in side_literals() {
            self.encode_term(literal.atom);
        }
        let pattern_node = self.encode_term(contrapositive.pattern);
        // `TermId::NONE` counts as a variable.
        let replacement = Some(contrapositive.replacement).filter(|term| !term.is_variable());
        let replacement_node = replacement.map(|term| self.encode_term(term));

        for literal in side_literals() {
            let is_positive = literal.key.is_positive();
            let transform = if is_positive {
                Transform::PositiveAtom
            } else {
                Transform::NegativeAtom
            };
            let atom_node = self.encode_term(literal.atom);
            self.builder.transform_node(transform, atom_node);
            self.builder
                .add_feature(Feature::Bias, 1 + u32::from(is_positive));
            self.builder.move_to_pool();
        }
        let builder = &mut self.builder;
        builder.transform_pool(Transform::SideLiterals);
        builder.transform_node(Transform::Pattern, pattern_node);
        if let Some(node) = replacement_node {
            builder.transform_node(Transform::Replacement, node);
        }
        let kind = pack_bits([
            contrapositive.is_rewrite_rule(),
            contrapositive.is_flipped,
            matrix[contrapositive.literal].key.is_positive(),
            clause.is_conjecture(),
            !matches!(clause.origin, ClauseOrigin::Prepared { .. }),
        ]);
        builder.add_feature(Feature::StepKind, kind);
        builder.add_feature(
            Feature::SideLiteralCount,
            to_bucket(clause.literals.len() as u32 - 1),
        );
        builder.add_feature(Feature::VariableCount, to_bucket(clause.variable_count));
        builder.add_feature(
            Feature::Relevance,
            quantize(matrix.relevance_of(clause), 0.0, 0.25),
        );
        let syntactic_logit = compute_syntactic_logit(matrix, contrapositive);
        builder.add_feature(
            Feature::SyntacticLogit,
            quantize(syntactic_logit, -6.0, 0.35),
        );
        let mut counts = OutcomeCounts::default();
        if let Some((model, hashes)) = self.knowledge {
            let hash = hashes.hash_contrapositive(contrapositive);
            counts = model.outcomes(ExampleKind::Extension).get_label_total(hash);
            builder.add_key(EmbeddingKey::Named(hash));
        }
        builder.add_feature(Feature::Lift, quantize_lift(counts));
        builder.add_feature(Feature::UseCount, to_bucket(counts.positive));
        builder.store_node()
    }

    /// Returns the node of the non-variable `term`.
    fn encode_term(&mut self, term: TermId) -> NodeId {
        match self.term_cache[term.table_index()] {
            Some(node) => node,
            None => with_stack_growth(|| self.encode_new_term(term)),
        }
    }

    fn encode_new_term(&mut self, term: TermId) -> NodeId {
        let (functor, arguments) = self.matrix.terms().decompose(term);
        let arguments = &arguments[self.matrix[functor].type_arity..];
        let arguments = &arguments[..arguments.len().min(MAX_CHILD_COUNT)];
        for &argument in arguments {
            if !argument.is_variable() {
                self.encode_term(argument);
            }
        }
        let functor_node = self.encode_functor(functor);
        self.builder.add_node(functor_node);
        for (index, &argument) in arguments.iter().enumerate() {
            if argument.is_variable() {
                let is_repeated = arguments[..index].contains(&argument);
                self.builder.add_flagged_feature(
                    Feature::VariableArgument,
                    index as u32,
                    is_repeated,
                );
                continue;
            }
            let transform = match index {
                0 => Transform::FirstArgument,
                1 => Transform::SecondArgument,
                _ => Transform::LaterArgument,
            };
            let argument_node = self.encode_term(argument);
            self.builder.transform_node(transform, argument_node);
        }
        self.builder
            .add_feature(Feature::TermKind, term.is_ground().into());
        let node = self.builder.store_node();
        self.term_cache[term.table_index()] = Some(node);
        node
    }

    fn encode_functor(&mut self, functor: FunctorId) -> NodeId {
        if let Some(node) = self.functor_cache[functor.index()] {
            return node;
        }
        let info = &self.matrix[functor];
        let occurrences = self.functor_occurrences[functor.index()];
        let builder = &mut self.builder;
        let arity = (info.arity - info.type_arity) as u32;
        builder.add_flagged_feature(Feature::FunctorArity, arity, info.is_predicate);
        let role = pack_bits([
            info.is_anonymous,
            occurrences.in_conjecture > 0,
            functor == FunctorId::EQUALITY,
        ]);
        builder.add_feature(Feature::FunctorRole, role);
        builder.add_feature(Feature::FunctorCount, to_bucket(occurrences.in_matrix));
        if self.knowledge.is_some() && !info.is_anonymous {
            builder.add_key(EmbeddingKey::Named(info.hash));
        }
        let node = builder.store_node();
        self.functor_cache[functor.index()] = Some(node);
        node
    }
}
