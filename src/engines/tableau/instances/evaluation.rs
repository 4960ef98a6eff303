//! Evaluates the ground terms and literals of an instance in the e-graph, without building them.
//!
//! The value of a term is the root of its class on the branch, or `None` if the branch has no
//! congruent term. Connectives are evaluated in three-valued logic.

use super::context::{MatchContext, PartialInstance};
use crate::engines::common::egraph::NodeId;
use crate::engines::tableau::pattern::PatternClause;
use crate::engines::tableau::variables::VariableSet;
use crate::limits::with_stack_growth;
use crate::logic::{Connective, Formula, Term, TermView};
use smallvec::SmallVec;

/// A term that is not evaluated further counts as one new term for this many of its nodes.
const NODES_PER_NEW_TERM: u16 = 4;

const EVALUATION_TICKS: u64 = 1;
const CONGRUENCE_LOOKUP_TICKS: u64 = 2;
const TYPE_INSTANTIATION_TICKS: u64 = 4;

/// Evaluates the literals that have just become ground, and adds the delays for unassigned literals
/// and new terms. Returns `None` if a literal is true or the cost exceeds the priority threshold.
pub fn evaluate_new_literals(
    context: &mut MatchContext,
    pattern: &PatternClause,
    mut partial: PartialInstance,
) -> Option<PartialInstance> {
    context.evaluation_cache.invalidate();
    for (&(atom, positive), variables) in pattern.iter_literals_with_variables() {
        let is_newly_ground = variables.is_subset(partial.bound)
            && partial
                .evaluated
                .is_none_or(|evaluated| !variables.is_subset(evaluated));
        if !is_newly_ground {
            continue;
        }
        match evaluate_formula(context, atom, partial.bound) {
            Some(value) if value == positive => return None,
            Some(_) => {}
            None => {
                partial.cost.delay += context.mode.unassigned_literal_delay;
                partial.unassigned_literal_count =
                    partial.unassigned_literal_count.saturating_add(1);
            }
        }
    }
    partial.evaluated = Some(partial.bound);

    let old_count = partial.new_term_count;
    partial.new_term_count += context.evaluation_cache.new_term_count();
    if partial.new_term_count > old_count {
        let growth = (1 + partial.new_term_count) as f32 / (1 + old_count) as f32;
        partial.cost.delay += context.mode.new_term_delay * growth.ln();
    }
    context
        .queue
        .is_within_threshold(partial.cost)
        .then_some(partial)
}

/// Returns the root of the class of `term`, all of whose variables must be `bound`.
#[inline]
pub fn evaluate_term(context: &mut MatchContext, term: Term, bound: VariableSet) -> Option<NodeId> {
    context.tableau.add_ticks(EVALUATION_TICKS);
    let tableau = &*context.tableau;
    let term = match tableau.bank().view(term) {
        TermView::Variable(index) => context.bindings.term(index),
        _ => term,
    };
    if let Some(node) = tableau.find_node(term)
        && context.branch.has_node(node)
    {
        return Some(tableau.root(node));
    }
    if let Some(root) = context
        .evaluation_cache
        .get(term, tableau.bank().term_count())
    {
        return root;
    }
    let root = with_stack_growth(|| evaluate_uncached(context, term, bound));
    context.evaluation_cache.insert(term, root);
    root
}

#[inline]
fn evaluate_formula(context: &mut MatchContext, formula: Term, bound: VariableSet) -> Option<bool> {
    evaluate_term(context, formula, bound)?.to_bool()
}

fn evaluate_uncached(context: &mut MatchContext, term: Term, bound: VariableSet) -> Option<NodeId> {
    let value = match context.tableau.bank().view_formula(term) {
        Formula::Not(inner) => !evaluate_formula(context, inner, bound)?,
        Formula::Binary(connective, left, right) => {
            evaluate_connective(context, connective, [left, right], bound)?
        }
        Formula::Equal(left, right) => evaluate_equation(context, [left, right], bound)?,
        // Only a higher-order clause is likely to produce a quantified formula of the branch.
        Formula::Quantified(..) if !context.bindings.has_flex_heads() => {
            count_as_new(context, term);
            return None;
        }
        _ => return evaluate_application(context, term, bound),
    };
    Some(NodeId::from_bool(value))
}

fn evaluate_connective(
    context: &mut MatchContext,
    connective: Connective,
    [left, right]: [Term; 2],
    bound: VariableSet,
) -> Option<bool> {
    let left_value = evaluate_formula(context, left, bound);
    // The formula has `deciding_result` if and only if an operand has its deciding value.
    let Some((deciding_result, deciding_values)) = connective.as_disjunction() else {
        let right_value = evaluate_formula(context, right, bound);
        return Some(left_value? == right_value?);
    };
    if left_value == Some(deciding_values[0])
        || evaluate_formula(context, right, bound)? == deciding_values[1]
    {
        return Some(deciding_result);
    }
    left_value.map(|_| !deciding_result)
}

fn evaluate_equation(
    context: &mut MatchContext,
    sides: [Term; 2],
    bound: VariableSet,
) -> Option<bool> {
    // Both sides are evaluated in any case, so that their new terms are counted.
    let [Some(left), Some(right)] = sides.map(|side| evaluate_term(context, side, bound)) else {
        return None;
    };
    if left == right {
        Some(true)
    } else if context.tableau.egraph().are_disequal(left, right) {
        Some(false)
    } else {
        None
    }
}

fn evaluate_application(
    context: &mut MatchContext,
    term: Term,
    bound: VariableSet,
) -> Option<NodeId> {
    let bank = context.tableau.bank();
    let (head, arguments) = bank.spine(term);
    let is_binder = matches!(bank.view_formula(term), Formula::Quantified(..))
        || matches!(bank.view(term), TermView::Lambda(_));
    let is_flex = matches!(bank.view(head), TermView::Variable(_));
    // Congruence does not apply to these terms, so they are built and looked up.
    if is_binder || is_flex || arguments.is_empty() {
        if context.get_free_variables(term).is_empty() {
            count_as_new(context, term);
            return None;
        }
        let ground_term = context.substitute(term, bound);
        return evaluate_term(context, ground_term, bound);
    }

    let arguments = SmallVec::<Term, 6>::from(arguments);
    let argument_roots: SmallVec<NodeId, 6> = arguments
        .iter()
        .filter_map(|&argument| evaluate_term(context, argument, bound))
        .collect();
    if argument_roots.len() == arguments.len() {
        let head = instantiate_head(context, head, bound);
        context.tableau.add_ticks(CONGRUENCE_LOOKUP_TICKS);
        if let Some(node) = context
            .tableau
            .egraph()
            .find_congruent(head, &argument_roots)
        {
            let root = context.tableau.root(node);
            if !context.index.get_class_members(root).is_empty() {
                return Some(root);
            }
        }
    }
    context.evaluation_cache.count_new_terms(1);
    None
}

/// Instantiates the type arguments of the constant `head`.
fn instantiate_head(context: &mut MatchContext, head: Term, bound: VariableSet) -> Term {
    if !context.tableau.bank().has_type_variables(head) {
        return head;
    }
    context.tableau.add_ticks(TYPE_INSTANTIATION_TICKS);
    let bank = context.tableau.bank_mut();
    let types = context.bindings.collect_types(bank, bound);
    bank.instantiate_types(head, &types)
}

fn count_as_new(context: &mut MatchContext, term: Term) {
    let count = context
        .tableau
        .bank()
        .size(term)
        .div_ceil(NODES_PER_NEW_TERM);
    context.evaluation_cache.count_new_terms(count.into());
}
