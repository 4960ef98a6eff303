//! E-matching: matches a trigger against the terms of a branch, modulo its equations.
//!
//! The matcher backtracks over a stack of goals, each a subterm of the trigger and a class. Every
//! instance of a universal formula is sound, so a match may be approximate: a subterm whose head is
//! a bound variable of the trigger's context matches any term.

use super::context::{MatchContext, PartialInstance};
use super::evaluation::evaluate_term;
use super::higher_order::{
    Arguments, abstract_arguments, instantiate_arguments, match_syntactically,
};
use crate::engines::common::egraph::{EQUATION_HEAD, NodeId};
use crate::engines::tableau::triggers::Trigger;
use crate::engines::tableau::variables::VariableSet;
use crate::limits::with_stack_growth;
use crate::logic::{Term, TermView};
use smallvec::SmallVec;

/// A list of at most this many candidates is not narrowed by the ground arguments of the trigger.
const MAX_UNFILTERED_CANDIDATES: usize = 2;

const CLASS_MATCH_TICKS: u64 = 1;
const NODE_MATCH_TICKS: u64 = 1;

type ArgumentNodes = SmallVec<NodeId, 6>;

/// Calls `on_match` for each match of `trigger` that extends `partial` within the bounds.
/// `clause_variables` are the free variables of the trigger's clause. The trigger itself matches no
/// node before `first_node_index`.
pub fn match_trigger(
    context: &mut MatchContext,
    trigger: &Trigger,
    clause_variables: VariableSet,
    first_node_index: usize,
    partial: PartialInstance,
    on_match: impl FnMut(&mut MatchContext, PartialInstance),
) {
    let partial = partial.add_delay(trigger.delay);
    if !context.queue.is_within_threshold(partial.cost) {
        return;
    }
    let candidates = retrieve_candidates(context, trigger, partial.bound);
    // A rank delay is only for matches that multiply with those of other steps.
    let is_only_step = partial.bound.is_empty() && trigger.variables == clause_variables;
    let is_ranked = !is_only_step && trigger.other_side.is_none();
    let mut matcher = EMatcher {
        goals: SmallVec::new(),
        flex_goals: SmallVec::new(),
        on_match,
    };
    context.run_step(partial, is_ranked, |context, partial| {
        for &node in candidates {
            if node.index() < first_node_index {
                continue;
            }
            if !context.can_try_alternative(&partial, context.tableau.generation(node)) {
                break;
            }
            matcher.match_node(context, trigger.term, node, partial);
        }
    });
}

/// Returns the shortest list in the index that has every node that can match `trigger`.
fn retrieve_candidates<'a>(
    context: &mut MatchContext<'a>,
    trigger: &Trigger,
    bound: VariableSet,
) -> &'a [NodeId] {
    let index = context.index;
    context.evaluation_cache.invalidate();
    if let Some(other_side) = trigger.other_side {
        if context.is_ground(other_side, bound)
            && let Some(root) = evaluate_term(context, other_side, bound)
        {
            return index.get_class_members(root);
        }
        return &[];
    }
    let mut candidates = index.get_nodes_with_head(trigger.head_symbol);
    for argument_index in 0..context.tableau.bank().spine(trigger.term).1.len() {
        let argument = context.tableau.bank().spine(trigger.term).1[argument_index];
        if candidates.len() > MAX_UNFILTERED_CANDIDATES && context.is_ground(argument, bound) {
            let Some(root) = evaluate_term(context, argument, bound) else {
                return &[];
            };
            let parents = index.get_class_parents(root);
            if parents.len() < candidates.len() {
                candidates = parents;
            }
        }
    }
    candidates
}

/// The task of matching `pattern` against the class of `node`.
#[derive(Clone, Copy)]
struct MatchGoal {
    pattern: Term,
    node: NodeId,
}

struct EMatcher<OnMatch> {
    goals: SmallVec<MatchGoal, 16>,
    /// The goals whose pattern has a variable head. They come last, since others may bind it.
    flex_goals: SmallVec<MatchGoal, 4>,
    on_match: OnMatch,
}

impl<OnMatch: FnMut(&mut MatchContext, PartialInstance)> EMatcher<OnMatch> {
    /// Finds all solutions of the remaining goals, and leaves both stacks unchanged.
    fn solve_goals(&mut self, context: &mut MatchContext, partial: PartialInstance) {
        if let Some(goal) = self.goals.pop() {
            with_stack_growth(|| self.match_class(context, goal.pattern, goal.node, partial));
            self.goals.push(goal);
        } else if let Some(goal) = self.flex_goals.pop() {
            with_stack_growth(|| self.match_flex(context, goal.pattern, goal.node, partial));
            self.flex_goals.push(goal);
        } else {
            (self.on_match)(context, partial);
        }
    }

    /// Matches `pattern` against the class of `node`, and then solves the remaining goals.
    fn match_class(
        &mut self,
        context: &mut MatchContext,
        pattern: Term,
        node: NodeId,
        mut partial: PartialInstance,
    ) {
        context.tableau.add_ticks(CLASS_MATCH_TICKS);
        if context.is_ground(pattern, partial.bound) {
            context.evaluation_cache.invalidate();
            if pattern == context.tableau.term(node)
                || evaluate_term(context, pattern, partial.bound)
                    == Some(context.tableau.root(node))
            {
                self.solve_goals(context, partial);
            }
            return;
        }
        let bank = context.tableau.bank();
        let (head, arguments) = bank.spine(pattern);
        match bank.view(head) {
            TermView::Variable(_) if arguments.is_empty() => {
                if context.try_bind(pattern, context.tableau.term(node), &mut partial) {
                    self.solve_goals(context, partial);
                }
            }
            TermView::Variable(_) => {
                self.flex_goals.push(MatchGoal { pattern, node });
                self.solve_goals(context, partial);
                self.flex_goals.pop();
            }
            TermView::Constant(..) => {
                for_each_equal_node(context, node, partial, |context, member| {
                    self.match_node(context, pattern, member, partial);
                })
            }
            TermView::Lambda(_) => {
                for_each_equal_node(context, node, partial, |context, member| {
                    let mut partial = context.add_dependency(partial, member);
                    let target = context.tableau.term(member);
                    if match_syntactically(context, pattern, target, &mut partial) {
                        self.solve_goals(context, partial);
                    }
                })
            }
            _ => self.solve_goals(context, partial),
        }
    }

    /// Matches `pattern`, whose head is a constant, against `node` itself. The sides of an equation
    /// are matched in both orders.
    #[inline]
    fn match_node(
        &mut self,
        context: &mut MatchContext,
        pattern: Term,
        node: NodeId,
        partial: PartialInstance,
    ) {
        context.tableau.add_ticks(NODE_MATCH_TICKS);
        let tableau = &*context.tableau;
        let bank = tableau.bank();
        let Some((symbol, _, arguments)) = bank.as_symbol_application(pattern) else {
            return;
        };
        let argument_nodes = tableau.egraph().arguments(node);
        if tableau.head_symbol(node) != Some(symbol) || argument_nodes.len() != arguments.len() {
            return;
        }
        let passes_filter =
            |(&argument, &node): (&Term, &NodeId)| may_match(context, argument, node);
        let may_match_in_order = arguments.iter().zip(argument_nodes).all(passes_filter);
        let may_match_swapped = tableau.egraph().head(node) == EQUATION_HEAD
            && arguments
                .iter()
                .zip(argument_nodes.iter().rev())
                .all(passes_filter);
        if !may_match_in_order && !may_match_swapped {
            return;
        }

        let (head, _) = bank.spine(pattern);
        let (target_head, _) = bank.spine(tableau.term(node));
        let mut partial = context.add_dependency(partial, node);
        if !context
            .bindings
            .match_head(bank, head, target_head, &mut partial.bound)
        {
            return;
        }
        let arguments = Arguments::from(arguments);
        let mut argument_nodes = ArgumentNodes::from(argument_nodes);
        if may_match_in_order {
            self.match_arguments(context, &arguments, &argument_nodes, partial);
        }
        if may_match_swapped {
            argument_nodes.reverse();
            self.match_arguments(context, &arguments, &argument_nodes, partial);
        }
    }

    fn match_arguments(
        &mut self,
        context: &mut MatchContext,
        patterns: &[Term],
        nodes: &[NodeId],
        partial: PartialInstance,
    ) {
        debug_assert_eq!(patterns.len(), nodes.len());
        let goal_count = self.goals.len();
        for (&pattern, &node) in std::iter::zip(patterns, nodes).rev() {
            self.goals.push(MatchGoal { pattern, node });
        }
        self.solve_goals(context, partial);
        self.goals.truncate(goal_count);
    }

    /// Matches `F a₁ … aₙ` against the class of `node`. It first binds `F` to a prefix of each
    /// member, and then to the abstraction of the arguments from the term of `node`.
    fn match_flex(
        &mut self,
        context: &mut MatchContext,
        pattern: Term,
        node: NodeId,
        partial: PartialInstance,
    ) {
        let (head, arguments) = context.tableau.bank().spine(pattern);
        let arguments = Arguments::from(arguments);
        if context.is_ground(head, partial.bound) {
            let reduced = context.substitute(pattern, partial.bound);
            self.match_class(context, reduced, node, partial);
            return;
        }
        for_each_equal_node(context, node, partial, |context, member| {
            let argument_nodes = ArgumentNodes::from(context.tableau.egraph().arguments(member));
            let Some(prefix_length) = argument_nodes.len().checked_sub(arguments.len()) else {
                return;
            };
            let mut partial = context.add_dependency(partial, member);
            let target = context.tableau.term(member);
            let prefix = context
                .tableau
                .bank_mut()
                .truncate_arguments(target, prefix_length);
            if context.try_bind(head, prefix, &mut partial) {
                self.match_arguments(
                    context,
                    &arguments,
                    &argument_nodes[prefix_length..],
                    partial,
                );
            }
        });

        let mut partial = partial.add_delay(context.mode.abstraction_delay);
        if !context.queue.is_within_threshold(partial.cost) {
            return;
        }
        if let Some(arguments) = instantiate_arguments(context, pattern, partial.bound) {
            let target = context.tableau.term(node);
            let function = abstract_arguments(context.tableau, &arguments, target);
            if !context.try_bind(head, function, &mut partial) {
                return;
            }
        }
        self.solve_goals(context, partial);
    }
}

/// Returns false only if no member of the class of `node` has the head symbol of `pattern`.
#[inline]
fn may_match(context: &MatchContext, pattern: Term, node: NodeId) -> bool {
    let Some((symbol, ..)) = context.tableau.bank().as_symbol_application(pattern) else {
        return true;
    };
    let root = context.tableau.root(node);
    context.index.may_have_head(root, symbol)
        || root.is_truth_value()
        || !context.branch.has_node(node)
}

/// Calls `visit` on the members of the class of `node` that are within the bounds. A formula with a
/// truth value stands only for itself, and not for every other formula that has that value.
#[inline]
fn for_each_equal_node<'a>(
    context: &mut MatchContext<'a>,
    node: NodeId,
    partial: PartialInstance,
    mut visit: impl FnMut(&mut MatchContext<'a>, NodeId),
) {
    let root = context.tableau.root(node);
    let members = context.index.get_class_members(root);
    if root.is_truth_value() || members.len() <= 1 {
        visit(context, node);
        return;
    }
    for &member in members {
        let cost = partial
            .cost
            .raise_generation(context.tableau.generation(member));
        if context.has_reached_tick_limit() || !context.queue.is_within_threshold(cost) {
            return;
        }
        visit(context, member);
    }
}
