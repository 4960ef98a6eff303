//! Builds the graph that scores instances.
//!
//! An instance has two scores. That of its *start*, which is its pattern clause and its first
//! trigger, is known before matching and so can prune it. The other also depends on the match.

use super::inputs::{Feature, Transform};
use super::term_encoder::TermEncoder;
use crate::engines::common::feature_values::{pack_bits, quantize, quantize_lift, to_bucket};
use crate::engines::tableau::formulas::Tableau;
use crate::engines::tableau::ids::PatternId;
use crate::engines::tableau::labels::{Labeler, label_bigram};
use crate::engines::tableau::mode::Postprocessing;
use crate::engines::tableau::pattern::PatternClause;
use crate::engines::tableau::queue::Instance;
use crate::engines::tableau::rule::Origin;
use crate::engines::tableau::statements::StatementTable;
use crate::guidance::{EmbeddingKey, ExampleKind, Graph, GraphBuilder, Model, NodeId};
use crate::logic::{ContentHash, Problem, Role};
use ahash::HashMap;
use smallvec::SmallVec;

/// The goal's embedding has at most this many formulas.
const MAX_GOAL_COUNT: usize = 8;

/// A pattern clause, with the index of the trigger that is matched first or `None` for a guess.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StartId {
    pub pattern: PatternId,
    pub trigger_index: Option<u8>,
}

/// The parts of a search that are being encoded.
#[derive(Clone, Copy)]
pub struct EncodingSource<'s> {
    pub tableau: &'s Tableau,
    pub statements: &'s StatementTable,
    pub patterns: &'s [PatternClause],
}

#[derive(Clone, Copy)]
struct PatternEntry {
    node: NodeId,
    label: ContentHash,
    /// The label with every symbol numbered in order of occurrence.
    shape: ContentHash,
}

pub struct CommandEncoder<'a> {
    problem: &'a Problem,
    model: Option<&'a Model>,
    builder: GraphBuilder,
    terms: TermEncoder,
    goal_node: NodeId,
    pattern_cache: HashMap<PatternId, PatternEntry>,
    start_cache: HashMap<StartId, NodeId>,
    bigram_cache: HashMap<(PatternId, Origin), NodeId>,
}

impl<'a> CommandEncoder<'a> {
    pub fn new(tableau: &Tableau, problem: &'a Problem, model: Option<&'a Model>) -> Self {
        let mut builder = GraphBuilder::default();
        let mut terms = TermEncoder::new(tableau.bank(), problem);
        let goals = problem
            .inputs
            .iter()
            .filter(|input| input.role != Role::Axiom);
        let formula_nodes: Vec<NodeId> = goals
            .take(MAX_GOAL_COUNT)
            .map(|goal| terms.encode_term(&mut builder, tableau, goal.formula))
            .collect();
        builder.pool_nodes(Transform::GoalFormulas, formula_nodes);
        builder.add_feature(Feature::Bias, 0);
        let goal_node = builder.store_node();
        Self {
            problem,
            model,
            builder,
            terms,
            goal_node,
            pattern_cache: HashMap::default(),
            start_cache: HashMap::default(),
            bigram_cache: HashMap::default(),
        }
    }

    /// Returns the operations that have not been evaluated.
    pub fn graph_mut(&mut self) -> &mut Graph {
        &mut self.builder.graph
    }

    /// Appends the operations that output the score of `start`. `instance_count` is the bucket of
    /// the number of instances that its pattern clause already has.
    pub fn output_start_score(
        &mut self,
        source: EncodingSource,
        start: StartId,
        instance_count: u8,
    ) {
        let start_node = self.encode_start(source, start);
        self.builder
            .transform_node(Transform::ScoredStart, start_node);
        self.builder
            .add_feature(Feature::StartInstanceCount, instance_count.into());
        self.builder.output_score();
    }

    /// Appends the operations that output the score of `instance`.
    pub fn output_instance_score(&mut self, source: EncodingSource, instance: &Instance) {
        let tableau = source.tableau;
        let start_node = self.encode_start(source, instance.start());
        let bigram_node =
            self.encode_bigram(source, instance.pattern, tableau.origin(instance.anchor));
        let builder = &mut self.builder;
        let anchor_node = self
            .terms
            .encode_term(builder, tableau, tableau.term(instance.anchor));
        let values = instance.substitution.terms.iter().flatten();
        let value_nodes: SmallVec<NodeId, 8> = values
            .map(|&value| self.terms.encode_term(builder, tableau, value))
            .collect();
        builder.pool_nodes(Transform::Values, value_nodes);
        builder.transform_node(Transform::InstanceStart, start_node);
        builder.transform_node(Transform::Anchor, anchor_node);
        builder.add_node(bigram_node);
        instance.attributes.add_features(builder);
        builder.move_to_pool();
        builder.transform_pool(Transform::Hidden);
        builder.add_feature(Feature::Bias, 1);
        builder.output_score();
    }

    fn encode_pattern(&mut self, source: EncodingSource, id: PatternId) -> PatternEntry {
        if let Some(&entry) = self.pattern_cache.get(&id) {
            return entry;
        }
        let tableau = source.tableau;
        let pattern = &source.patterns[id.index()];
        let literals = pattern.literals();
        let [label, shape] =
            self.compute_labels(|labeler| labeler.label_pattern(tableau.bank(), literals));
        let builder = &mut self.builder;
        let atom_nodes: SmallVec<NodeId, 8> = literals
            .iter()
            .map(|&(atom, _)| self.terms.encode_term(builder, tableau, atom))
            .collect();
        for (&(_, is_positive), atom_node) in literals.iter().zip(atom_nodes) {
            let transform = if is_positive {
                Transform::PositiveAtom
            } else {
                Transform::NegativeAtom
            };
            builder.transform_node(transform, atom_node);
            builder.add_feature(Feature::Bias, 2 + u32::from(is_positive));
            builder.move_to_pool();
        }
        builder.transform_pool(Transform::Literals);
        let has_flex_heads = !pattern.flex_heads().is_empty();
        let variable_count = pattern.free_variables().len();
        builder.add_flagged_feature(Feature::VariableCount, variable_count, has_flex_heads);
        builder.add_feature(Feature::LiteralCount, to_bucket(literals.len() as u32));
        let provenance = tableau.universals()[pattern.universal().index()].provenance;
        let ancestry = provenance.ancestry;
        builder.add_flagged_feature(
            Feature::PatternDepth,
            ancestry.depth.into(),
            ancestry.is_from_goal,
        );
        if let Origin::Statement(statement) = provenance.origin
            && let Some(input_index) = source.statements.find_input_index(statement)
        {
            let log_rank = self.problem.inputs[input_index].log_rank();
            builder.add_feature(Feature::PremiseRank, quantize(log_rank, 0.0, 0.25));
        }
        self.builder.add_key(EmbeddingKey::Anonymous(shape));
        self.add_label(Feature::PatternLift, label);
        let node = self.builder.store_node();
        let entry = PatternEntry { node, label, shape };
        self.pattern_cache.insert(id, entry);
        entry
    }

    fn encode_start(&mut self, source: EncodingSource, start: StartId) -> NodeId {
        if let Some(&node) = self.start_cache.get(&start) {
            return node;
        }
        let tableau = source.tableau;
        let pattern_entry = self.encode_pattern(source, start.pattern);
        let pattern = &source.patterns[start.pattern.index()];
        let trigger = start
            .trigger_index
            .map(|index| &pattern.triggers()[usize::from(index)]);
        let trigger_term = trigger.map(|trigger| trigger.term);
        let [label, shape] =
            self.compute_labels(|labeler| labeler.label_first_step(tableau.bank(), trigger_term));
        let mut unbound_variables = pattern.free_variables();
        if let Some(trigger) = trigger {
            unbound_variables = unbound_variables - trigger.variables;
            let trigger_node = self
                .terms
                .encode_term(&mut self.builder, tableau, trigger.term);
            self.builder
                .transform_node(Transform::Trigger, trigger_node);
            self.add_label(Feature::TriggerLift, label);
        }
        let builder = &mut self.builder;
        builder.transform_node(Transform::Pattern, pattern_entry.node);
        builder.add_node(self.goal_node);
        let unbound_count = unbound_variables.len();
        builder.add_flagged_feature(Feature::UnboundCount, unbound_count, trigger.is_some());
        builder.add_key(EmbeddingKey::Anonymous(pattern_entry.shape.combine(shape)));
        self.add_label(Feature::StartLift, pattern_entry.label.combine(label));
        let node = self.builder.store_node();
        self.start_cache.insert(start, node);
        node
    }

    /// Returns the node of `pattern` paired with the `origin` of the term that it matched.
    fn encode_bigram(
        &mut self,
        source: EncodingSource,
        pattern: PatternId,
        origin: Origin,
    ) -> NodeId {
        if let Some(&node) = self.bigram_cache.get(&(pattern, origin)) {
            return node;
        }
        let pattern_node = self.encode_pattern(source, pattern).node;
        if let Origin::Pattern(parent) = origin {
            let parent_node = self.encode_pattern(source, parent).node;
            self.builder
                .transform_node(Transform::BigramParent, parent_node);
        }
        self.builder
            .transform_node(Transform::BigramPattern, pattern_node);
        let kind = pack_bits([
            matches!(origin, Origin::Pattern(_)),
            matches!(origin, Origin::Statement(_)),
            origin == Origin::Pattern(pattern),
        ]);
        self.builder.add_feature(Feature::BigramKind, kind);
        let label = label_bigram(pattern, origin, |id| Some(self.pattern_cache[&id].label));
        self.add_label(
            Feature::BigramLift,
            label.expect("every pattern clause has a label"),
        );
        let node = self.builder.store_node();
        self.bigram_cache.insert((pattern, origin), node);
        node
    }

    /// Returns the label and the shape that `label_formula` gives.
    fn compute_labels(
        &self,
        label_formula: impl Fn(Labeler) -> Option<ContentHash>,
    ) -> [ContentHash; 2] {
        [Postprocessing::Fresh, Postprocessing::Anonymous].map(|postprocessing| {
            label_formula(Labeler::new(self.problem, postprocessing))
                .expect("these kinds of postprocessing label every formula")
        })
    }

    /// Adds the embedding of `label`, and its lift in the classifier as the value of `feature`.
    fn add_label(&mut self, feature: Feature, label: ContentHash) {
        let mut lift = 0;
        if let Some(model) = self.model {
            lift = quantize_lift(model.outcomes(ExampleKind::Formula).get_label_total(label));
            self.builder.add_key(EmbeddingKey::Named(label));
        }
        self.builder.add_feature(feature, lift);
    }
}
