//! Builds the graph that scores clauses. It has a node for each term, symbol and ancestor, which is
//! built on first use and then shared.
//!
//! Terms are embedded in two rounds. In the first, a symbol is only its kind. The symbols of the
//! second round pool the first-round embeddings of their occurrences in the input.

use super::clause_attributes::{add_clause_features, classify_inference};
use super::input_analysis::{ClauseShape, InputAnalysis};
use super::inputs::{Feature, Transform};
use crate::engines::common::feature_values::{pack_bits, to_bucket};
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::clause_store::ClauseStore;
use crate::engines::saturation::context::SaturationContext;
use crate::engines::saturation::passive::ClauseView;
use crate::engines::saturation::passive::goal_matcher::GoalSubtermSet;
use crate::engines::saturation::terms::{FunctorKind, TermId, TermTable};
use crate::guidance::{EmbeddingKey, Graph, GraphBuilder, NodeId};
use crate::limits::with_stack_growth;
use crate::logic::ContentHash;
use ahash::HashMap;
use std::sync::Arc;

const NO_NODE: NodeId = NodeId(u32::MAX);
/// Variables with greater indices are not distinguished.
const MAX_VARIABLE_INDEX: u32 = 7;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Round {
    First,
    Second,
}

/// The cached data of a term.
#[derive(Clone, Copy)]
struct TermEntry {
    /// The node of each round.
    nodes: [NodeId; 2],
    goal_matches: GoalSubtermSet,
}

/// The terms and the clauses that are being encoded.
#[derive(Clone, Copy)]
struct Source<'s> {
    terms: &'s TermTable,
    clauses: &'s ClauseStore,
}

impl<'s> Source<'s> {
    fn view(self, id: ClauseId) -> ClauseView<'s> {
        ClauseView::new(self.terms, self.clauses, id)
    }
}

pub struct ClauseEncoder<'a> {
    context: SaturationContext<'a>,
    analysis: Arc<InputAnalysis>,
    builder: GraphBuilder,
    term_cache: Vec<TermEntry>,
    /// The node of each functor in each round.
    symbol_cache: Vec<[NodeId; 2]>,
    /// The node and the shape hash of each input clause in each round.
    input_cache: HashMap<(ClauseId, Round), (NodeId, ContentHash)>,
    ancestor_cache: HashMap<ClauseId, NodeId>,
    goal_node: Option<NodeId>,
}

impl<'a> ClauseEncoder<'a> {
    pub fn new(
        context: SaturationContext<'a>,
        terms: &TermTable,
        clauses: &ClauseStore,
        inputs: &[ClauseId],
    ) -> Self {
        Self {
            context,
            analysis: Arc::new(InputAnalysis::new(terms, clauses, inputs)),
            builder: GraphBuilder::default(),
            term_cache: Vec::new(),
            symbol_cache: Vec::new(),
            input_cache: HashMap::default(),
            ancestor_cache: HashMap::default(),
            goal_node: None,
        }
    }

    /// Returns the number of symbol occurrences in the input clauses.
    pub fn input_size(&self) -> u64 {
        self.analysis.total_size
    }

    /// Returns the operations so far. The caller clears the graph once it has evaluated it.
    pub fn graph_mut(&mut self) -> &mut Graph {
        &mut self.builder.graph
    }

    pub fn memory_bytes(&self) -> usize {
        size_of_val(&self.term_cache[..])
    }

    /// Appends the operations that output the score of the clause `id`.
    pub fn encode_clause(&mut self, terms: &TermTable, clauses: &ClauseStore, id: ClauseId) {
        crate::limits::count_step();
        let empty_entry = TermEntry {
            nodes: [NO_NODE; 2],
            goal_matches: 0,
        };
        self.term_cache.resize(terms.term_count(), empty_entry);
        self.symbol_cache
            .resize(terms.functors().len(), [NO_NODE; 2]);
        let source = Source { terms, clauses };
        let goal_node = self.encode_goal(source);
        let origin = clauses.find_origin(id);
        let mut history = [None; 2];
        if clauses.is_input(origin) {
            history[0] = Some((Transform::OwnInput, self.encode_ancestor(source, origin)));
        } else {
            let transforms = [Transform::MainParent, Transform::SideParent];
            history = self.encode_parents(source, origin, transforms);
        }

        self.pool_literals(source, id, Round::Second);
        let builder = &mut self.builder;
        builder.transform_pool(Transform::Literals);
        for (transform, node) in history.into_iter().flatten() {
            builder.transform_node(transform, node);
        }
        builder.add_node(goal_node);
        add_clause_features(builder, &source.view(id));
        let flags = pack_bits([origin != id, clauses[id].is_reprocessed]);
        builder.add_feature(
            Feature::Origin,
            4 * classify_inference(clauses, origin) + flags,
        );
        builder.move_to_pool();
        builder.transform_pool(Transform::Hidden);
        builder.add_feature(Feature::Bias, 0);
        builder.output_score();
    }

    fn encode_goal(&mut self, source: Source) -> NodeId {
        if let Some(node) = self.goal_node {
            return node;
        }
        let mut clause_nodes = Vec::new();
        for id in self.analysis.goal_clauses.clone() {
            clause_nodes.push(self.encode_input(source, id, Round::Second).0);
        }
        self.builder
            .pool_nodes(Transform::GoalClauses, clause_nodes);
        self.builder.add_feature(Feature::Bias, 1);
        *self.goal_node.insert(self.builder.store_node())
    }

    /// Returns the node of each parent of the clause `id`, with the respective one of `transforms`.
    fn encode_parents(
        &mut self,
        source: Source,
        id: ClauseId,
        transforms: [Transform; 2],
    ) -> [Option<(Transform, NodeId)>; 2] {
        std::array::from_fn(|index| {
            let parent = source.clauses[id].parents[index];
            (parent != ClauseId::NONE)
                .then(|| (transforms[index], self.encode_ancestor(source, parent)))
        })
    }

    /// Returns the node that describes the derivation of the clause `id`.
    fn encode_ancestor(&mut self, source: Source, id: ClauseId) -> NodeId {
        if let Some(&node) = self.ancestor_cache.get(&id) {
            return node;
        }
        let origin = source.clauses.find_origin(id);
        let node = if source.clauses.is_input(origin) {
            self.encode_input(source, origin, Round::Second).0
        } else {
            let transforms = [Transform::AncestorMainParent, Transform::AncestorSideParent];
            let parents = with_stack_growth(|| self.encode_parents(source, origin, transforms));
            let builder = &mut self.builder;
            for (transform, node) in parents.into_iter().flatten() {
                builder.transform_node(transform, node);
            }
            let view = source.view(id);
            let inference_class = classify_inference(source.clauses, origin);
            builder.add_flagged_feature(Feature::AncestorOrigin, inference_class, origin != id);
            let is_ground = view.variable_count() == 0;
            builder.add_flagged_feature(Feature::AncestorSize, to_bucket(view.size()), is_ground);
            let length = view.literals.len() as u32;
            builder.add_flagged_feature(Feature::AncestorLength, length, view.positive_count() > 0);
            builder.store_node()
        };
        self.ancestor_cache.insert(id, node);
        node
    }

    /// Returns the node and the shape hash of the input clause `id`.
    fn encode_input(
        &mut self,
        source: Source,
        id: ClauseId,
        round: Round,
    ) -> (NodeId, ContentHash) {
        if let Some(&entry) = self.input_cache.get(&(id, round)) {
            return entry;
        }
        let view = source.view(id);
        let shape_hash = ClauseShape::new(&view, id).compute_hash();
        self.pool_literals(source, id, round);
        self.builder.transform_pool(Transform::InputLiterals);
        let flags = pack_bits([round == Round::First, view.clause.is_from_goal]);
        self.builder.add_feature(Feature::Bias, 4 + flags);
        if round == Round::Second {
            self.builder.add_key(EmbeddingKey::Anonymous(shape_hash));
            if let &[input_index] = view.premises() {
                let premise_hash = self.context.input_hashes()[input_index as usize];
                self.builder.add_key(EmbeddingKey::Named(premise_hash));
            }
        }
        let entry = (self.builder.store_node(), shape_hash);
        self.input_cache.insert((id, round), entry);
        entry
    }

    /// Moves the embedding of each literal of the clause `id` into the pool.
    fn pool_literals(&mut self, source: Source, id: ClauseId, round: Round) {
        let terms = source.terms;
        let view = source.view(id);
        for side in view.sides() {
            self.encode_term(source, side, round);
        }
        for literal in view.literals {
            let [larger, smaller] = literal.sort_sides_by_size(terms);
            let builder = &mut self.builder;
            for (transform, side) in [
                (Transform::LargerSide, larger),
                (Transform::SmallerSide, smaller),
            ] {
                if !side.is_variable() && side != TermId::TRUE {
                    let node = self.term_cache[side.index()].nodes[round as usize];
                    builder.transform_node(transform, node);
                }
            }
            let kind = pack_bits([
                literal.is_positive,
                literal.is_predicate(),
                larger.is_variable(),
                smaller.is_variable(),
                view.literals.len() == 1,
            ]);
            builder.add_feature(Feature::LiteralKind, kind);
            if !literal.is_predicate() {
                for (feature, side) in [
                    (Feature::LargerSideSize, larger),
                    (Feature::SmallerSideSize, smaller),
                ] {
                    let size = to_bucket(terms.size(side).into());
                    builder.add_flagged_feature(feature, size, literal.is_positive);
                }
            }
            builder.move_to_pool();
        }
    }

    /// Returns the node of `term`, or [`NO_NODE`] for a variable.
    #[inline]
    fn encode_term(&mut self, source: Source, term: TermId, round: Round) -> NodeId {
        if term.is_variable() {
            return NO_NODE;
        }
        match self.term_cache[term.index()].nodes[round as usize] {
            NO_NODE => with_stack_growth(|| self.encode_new_term(source, term, round)),
            node => node,
        }
    }

    fn encode_new_term(&mut self, source: Source, term: TermId, round: Round) -> NodeId {
        let terms = source.terms;
        let arguments = terms.term_arguments(term);
        for &argument in arguments {
            self.encode_term(source, argument, round);
        }
        let symbol_node = self.encode_symbol(source, term, round);
        let get_matches = |argument: TermId| self.term_cache[argument.index()].goal_matches;
        let goal_matcher = &self.analysis.goal_matcher;
        let goal_matches = goal_matcher.find_matches(terms, term, get_matches);

        let builder = &mut self.builder;
        builder.add_node(symbol_node);
        for (index, &argument) in arguments.iter().enumerate() {
            let (transform, feature) = match index {
                0 => (Transform::FirstArgument, Feature::FirstVariableArgument),
                1 => (Transform::SecondArgument, Feature::SecondVariableArgument),
                _ => (Transform::LaterArgument, Feature::LaterVariableArgument),
            };
            if argument.is_variable() {
                let variable_index = MAX_VARIABLE_INDEX.min(argument.index() as u32);
                let is_repeated = arguments[..index].contains(&argument);
                builder.add_flagged_feature(feature, variable_index, is_repeated);
            } else {
                let node = self.term_cache[argument.index()].nodes[round as usize];
                builder.transform_node(transform, node);
            }
        }
        let feature = if goal_matches == 0 {
            Feature::TermSize
        } else {
            Feature::GoalMatch
        };
        let size = to_bucket(terms.size(term).into());
        builder.add_flagged_feature(feature, size, terms.variable_count(term) == 0);
        let node = builder.store_node();
        let entry = &mut self.term_cache[term.index()];
        entry.nodes[round as usize] = node;
        entry.goal_matches = goal_matches;
        node
    }

    /// Returns the node of the head of `term`.
    #[inline]
    fn encode_symbol(&mut self, source: Source, term: TermId, round: Round) -> NodeId {
        let functor_index = source.terms.node(term).functor.index();
        if self.symbol_cache[functor_index][round as usize] == NO_NODE {
            let node = self.encode_new_symbol(source, term, round);
            self.symbol_cache[functor_index][round as usize] = node;
        }
        self.symbol_cache[functor_index][round as usize]
    }

    #[cold]
    fn encode_new_symbol(&mut self, source: Source, term: TermId, round: Round) -> NodeId {
        let terms = source.terms;
        let functor = terms.functor(term);
        let analysis = Arc::clone(&self.analysis);
        let usage = analysis.find_usage(terms.node(term).functor);
        if round == Round::Second {
            let occurrences = usage.map_or(&[][..], |usage| &usage.occurrences);
            let mut clause_entries = Vec::new();
            for occurrence in occurrences {
                clause_entries.push(self.encode_input(source, occurrence.clause, Round::First));
            }
            for (occurrence, (clause_node, shape_hash)) in occurrences.iter().zip(clause_entries) {
                let get_node = |term: TermId| self.term_cache[term.index()].nodes[0];
                let builder = &mut self.builder;
                builder.transform_node(Transform::OccurrenceClause, clause_node);
                builder.transform_node(Transform::OccurrenceTerm, get_node(occurrence.term));
                let mut position = 0;
                if let Some((parent, argument_index)) = occurrence.parent {
                    builder.transform_node(Transform::OccurrenceParent, get_node(parent));
                    position = 1 + argument_index;
                }
                let is_positive = occurrence.is_positive;
                builder.add_flagged_feature(Feature::OccurrencePosition, position, is_positive);
                let role_hash = shape_hash.combine_number(occurrence.symbol_index);
                builder.add_key(EmbeddingKey::Anonymous(role_hash));
                builder.move_to_pool();
            }
            self.builder.transform_pool(Transform::Occurrences);
            // The goal's Skolem symbols occur in no other problem.
            if !(functor.is_introduced && functor.is_in_goal) {
                self.builder.add_key(EmbeddingKey::Named(functor.name_hash));
            }
        }
        let kind = match functor.kind {
            FunctorKind::Symbol { symbol, .. } if symbol.is_logical() => 3 + symbol.index() as u32,
            FunctorKind::Symbol { .. } => 0,
            FunctorKind::AppliedVariable { .. } => 1,
            FunctorKind::Lambda(_) | FunctorKind::Type(_) => 2,
        };
        let builder = &mut self.builder;
        builder.add_feature(Feature::SymbolKind, kind);
        let arity = terms.term_arguments(term).len() as u32;
        let is_predicate = functor.result_type == TermId::BOOL_TYPE;
        builder.add_flagged_feature(Feature::SymbolArity, arity, is_predicate);
        let role = pack_bits([
            functor.is_introduced,
            functor.is_in_goal,
            round == Round::First,
        ]);
        builder.add_feature(Feature::SymbolRole, role);
        let clause_count = usage.map_or(0, |usage| usage.clause_count);
        builder.add_feature(Feature::SymbolClauseCount, to_bucket(clause_count));
        builder.store_node()
    }
}
