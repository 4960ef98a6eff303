//! The nodes of symbols and terms, each of which is built on first use and then shared.

use super::inputs::{Feature, Transform};
use crate::engines::common::feature_values::{pack_bits, to_bucket};
use crate::engines::tableau::formulas::Tableau;
use crate::guidance::{EmbeddingKey, GraphBuilder, NodeId};
use crate::limits::{count_step, with_stack_growth};
use crate::logic::{Problem, Role, Symbol, Term, TermBank, TermView, Type};
use ahash::HashMap;
use smallvec::SmallVec;

/// The arguments after these are ignored.
const MAX_ARGUMENT_COUNT: usize = 8;
/// Only the symbols of this many inputs, and of the goals, are counted.
const MAX_COUNTED_INPUTS: usize = 128;

/// The occurrences of a symbol in the problem.
#[derive(Clone, Copy, Default)]
struct SymbolUsage {
    input_count: u32,
    is_in_goal: bool,
}

pub struct TermEncoder {
    first_fresh_symbol: Symbol,
    counted_input_count: u32,
    usages: HashMap<Symbol, SymbolUsage>,
    symbol_cache: HashMap<Symbol, NodeId>,
    /// Indexed by term.
    term_cache: Vec<Option<NodeId>>,
}

impl TermEncoder {
    pub fn new(bank: &TermBank, problem: &Problem) -> Self {
        let mut usages: HashMap<Symbol, SymbolUsage> = HashMap::default();
        let mut counted_input_count = 0;
        let stride = problem.inputs.len().div_ceil(MAX_COUNTED_INPUTS);
        for (index, input) in problem.inputs.iter().enumerate() {
            let is_goal = input.role != Role::Axiom;
            if !is_goal && !index.is_multiple_of(stride) {
                continue;
            }
            counted_input_count += 1;
            bank.walk(&[input.formula], |term| {
                if let TermView::Constant(symbol, _) = bank.view(term) {
                    let usage = usages.entry(symbol).or_default();
                    usage.input_count += 1;
                    usage.is_in_goal |= is_goal;
                }
                true
            });
        }
        Self {
            first_fresh_symbol: problem.first_fresh_symbol,
            counted_input_count,
            usages,
            symbol_cache: HashMap::default(),
            term_cache: Vec::new(),
        }
    }

    #[inline]
    pub fn encode_term(
        &mut self,
        builder: &mut GraphBuilder,
        tableau: &Tableau,
        term: Term,
    ) -> NodeId {
        match self.term_cache.get(term.index()) {
            Some(&Some(node)) => node,
            _ => with_stack_growth(|| self.encode_new_term(builder, tableau, term)),
        }
    }

    fn encode_new_term(
        &mut self,
        builder: &mut GraphBuilder,
        tableau: &Tableau,
        term: Term,
    ) -> NodeId {
        count_step();
        let bank = tableau.bank();
        let (head, arguments) = bank.spine(term);
        let transforms = [Transform::FirstArgument, Transform::SecondArgument]
            .into_iter()
            .chain(std::iter::repeat(Transform::LaterArgument));
        let mut children: SmallVec<(Transform, NodeId), 4> = SmallVec::new();
        for (transform, &argument) in transforms.zip(arguments).take(MAX_ARGUMENT_COUNT) {
            children.push((transform, self.encode_term(builder, tableau, argument)));
        }
        let is_formula = bank.type_of(term) == Type::BOOL;
        match bank.view(head) {
            TermView::Constant(symbol, _) => {
                let symbol_node = self.encode_symbol(builder, bank, symbol);
                builder.add_node(symbol_node);
            }
            TermView::Variable(index) => {
                builder.add_flagged_feature(Feature::VariableKind, index.min(7), is_formula);
            }
            TermView::Bound(index) => {
                builder.add_flagged_feature(Feature::VariableKind, 8 + index, is_formula);
            }
            TermView::Lambda(body) | TermView::Applied(body, _) => {
                children.push((Transform::Body, self.encode_term(builder, tableau, body)));
            }
        }
        for (transform, node) in children {
            builder.transform_node(transform, node);
        }
        let size = to_bucket(bank.size(term).into());
        let node = tableau.find_node(term);
        if node.is_some_and(|node| tableau.generation(node) == 0.0) {
            builder.add_flagged_feature(Feature::GoalTermSize, size, is_formula);
        } else {
            builder.add_flagged_feature(Feature::TermSize, size, bank.has_variables(term));
        }
        let node = builder.store_node();
        self.term_cache.resize(bank.term_count(), None);
        self.term_cache[term.index()] = Some(node);
        node
    }

    fn encode_symbol(
        &mut self,
        builder: &mut GraphBuilder,
        bank: &TermBank,
        symbol: Symbol,
    ) -> NodeId {
        if let Some(&node) = self.symbol_cache.get(&symbol) {
            return node;
        }
        let declaration = &bank.signature[symbol];
        let is_fresh = symbol >= self.first_fresh_symbol;
        let usage = self.usages.get(&symbol).copied().unwrap_or_default();
        if symbol.is_logical() {
            builder.add_feature(Feature::LogicalSymbol, symbol.index() as u32);
        } else {
            let mut result_type = declaration.scheme;
            let mut arity = 0;
            let mut has_function_parameter = false;
            while let Some((parameter_type, rest)) = bank.types.as_arrow(result_type) {
                has_function_parameter |= bank.types.as_arrow(parameter_type).is_some();
                result_type = rest;
                arity += 1;
            }
            builder.add_flagged_feature(Feature::SymbolArity, arity, result_type == Type::BOOL);
            let role = pack_bits([
                is_fresh,
                usage.is_in_goal,
                declaration.type_arity > 0,
                has_function_parameter,
            ]);
            builder.add_feature(Feature::SymbolRole, role);
            builder.add_feature(Feature::SymbolInputCount, to_bucket(usage.input_count));
            let sixteenths = 16 * usage.input_count / self.counted_input_count.max(1);
            builder.add_feature(Feature::SymbolInputFraction, sixteenths);
            if !is_fresh {
                builder.add_key(EmbeddingKey::Named(declaration.content_hash));
            }
        }
        let node = builder.store_node();
        self.symbol_cache.insert(symbol, node);
        node
    }
}
