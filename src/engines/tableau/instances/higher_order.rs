//! Higher-order matching: Miller's pattern matching under binders, and abstraction for a variable
//! that is applied to ground arguments.

use super::context::{MatchContext, PartialInstance};
use crate::engines::tableau::formulas::Tableau;
use crate::engines::tableau::variables::{Variable, VariableSet};
use crate::limits::with_stack_growth;
use crate::logic::{Term, TermView};
use smallvec::SmallVec;

const SYNTACTIC_MATCH_TICKS: u64 = 2;
const ABSTRACTION_TICKS: u64 = 30;
const ABSTRACTED_NODE_TICKS: u64 = 6;

pub type Arguments = SmallVec<Term, 6>;

/// Returns the arguments of `term` under the bindings, or `None` if one is not ground.
pub fn instantiate_arguments(
    context: &mut MatchContext,
    term: Term,
    bound: VariableSet,
) -> Option<Arguments> {
    let mut arguments = Arguments::from(context.tableau.bank().spine(term).1);
    for argument in &mut arguments {
        if !context.is_ground(*argument, bound) {
            return None;
        }
        *argument = context.substitute(*argument, bound);
    }
    Some(arguments)
}

/// Returns the function that maps `arguments` to `value`, by abstracting all their occurrences.
pub fn abstract_arguments(tableau: &mut Tableau, arguments: &[Term], value: Term) -> Term {
    let size = u64::from(tableau.bank().size(value));
    tableau.add_ticks(ABSTRACTION_TICKS + ABSTRACTED_NODE_TICKS * size);
    tableau.bank_mut().abstract_subterms(arguments, value)
}

/// Matches `pattern` against `target` under binders, and extends `partial`. Only closed subterms
/// are compared modulo equality. A flex subterm outside Miller's fragment matches any term.
pub fn match_syntactically(
    context: &mut MatchContext,
    pattern: Term,
    target: Term,
    partial: &mut PartialInstance,
) -> bool {
    context.tableau.add_ticks(SYNTACTIC_MATCH_TICKS);
    if context.get_free_variables(pattern).is_empty() {
        return are_equal_in_egraph(context.tableau, pattern, target);
    }
    let bank = context.tableau.bank();
    context.bindings.match_type(
        bank,
        bank.type_of(pattern),
        bank.type_of(target),
        &mut partial.bound,
    ) && with_stack_growth(|| match_spines(context, pattern, target, partial))
}

fn match_spines(
    context: &mut MatchContext,
    pattern: Term,
    target: Term,
    partial: &mut PartialInstance,
) -> bool {
    let bank = context.tableau.bank();
    let (head, arguments) = bank.spine(pattern);
    let (target_head, target_arguments) = bank.spine(target);
    let arguments = Arguments::from(arguments);
    let target_arguments = Arguments::from(target_arguments);
    match (bank.view(head), bank.view(target_head)) {
        (TermView::Variable(index), _)
            if partial.bound.contains(Variable::Term(index as usize)) =>
        {
            let reduced = context.substitute(pattern, partial.bound);
            match_syntactically(context, reduced, target, partial)
        }
        (TermView::Variable(_), _) => {
            if !context
                .tableau
                .bank_mut()
                .are_distinct_bound_variables(&arguments)
            {
                return true;
            }
            match context.tableau.bank_mut().solve_pattern(&arguments, target) {
                Some(function) => context.try_bind(head, function, partial),
                None => false,
            }
        }
        (TermView::Lambda(_), _) | (_, TermView::Lambda(_)) if bank.is_function(pattern) => {
            let (_, pattern_body) = context.tableau.bank_mut().open_lambda(pattern);
            let (_, target_body) = context.tableau.bank_mut().open_lambda(target);
            match_syntactically(context, pattern_body, target_body, partial)
        }
        _ => {
            arguments.len() == target_arguments.len()
                && context
                    .bindings
                    .match_head(bank, head, target_head, &mut partial.bound)
                && std::iter::zip(arguments, target_arguments)
                    .all(|(pattern, target)| match_syntactically(context, pattern, target, partial))
        }
    }
}

fn are_equal_in_egraph(tableau: &Tableau, left: Term, right: Term) -> bool {
    match (tableau.find_node(left), tableau.find_node(right)) {
        (Some(left), Some(right)) => tableau.egraph().are_equal(left, right),
        _ => left == right,
    }
}
