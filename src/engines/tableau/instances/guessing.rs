//! Enumerative instantiation: guesses a value for one variable without matching.
//!
//! The values are the terms and types of the branch, default elements and, for a function variable,
//! Leibniz predicates, abstractions of the branch's terms and enumerated λ-terms.

use super::context::{MatchContext, PartialInstance};
use super::higher_order::{abstract_arguments, instantiate_arguments};
use crate::engines::common::egraph::NodeId;
use crate::engines::common::instantiation::{ParameterSide, build_leibniz_predicate};
use crate::engines::tableau::candidates::Candidate;
use crate::engines::tableau::formulas::Tableau;
use crate::engines::tableau::pattern::PatternClause;
use crate::engines::tableau::rule::Origin;
use crate::engines::tableau::variables::{Variable, VariableSet};
use crate::logic::{Term, Type};

/// The value of [`PartialInstance::used_triggers`] that rules out any further match.
const ALL_TRIGGERS: u32 = u32::MAX;

const CANDIDATE_TICKS: u64 = 3;
const SCANNED_NODE_TICKS: u64 = 1;

/// Selects an unbound variable of `pattern`, and calls `on_guess` for each value within the bounds.
pub fn guess_variable(
    context: &mut MatchContext,
    pattern: &PatternClause,
    mut partial: PartialInstance,
    on_guess: impl FnMut(&mut MatchContext, PartialInstance),
) {
    partial.is_guessed = true;
    let mut guesser = Guesser { pattern, on_guess };
    let mut trigger_variables = VariableSet::EMPTY;
    for trigger in pattern.triggers() {
        trigger_variables |= trigger.variables;
    }
    let variable = select_variable(pattern, partial.bound, trigger_variables);
    if let Variable::Term(index) = variable {
        guesser.guess_closed_subterms(context, pattern.term_variables()[index], partial);
    }

    if trigger_variables.contains(variable) && partial.used_triggers != ALL_TRIGGERS {
        partial = partial.add_delay(context.mode.guess_delay);
        // Matching after this guess would only repeat the instances that matching first finds.
        partial.used_triggers = ALL_TRIGGERS;
    } else {
        partial = partial.add_delay(context.mode.unmatchable_guess_delay);
    }
    if !context.queue.is_within_threshold(partial.cost) {
        return;
    }
    context
        .candidates
        .collect_branch_terms(context.tableau, context.index);
    match variable {
        Variable::Term(index) => {
            guesser.guess_term(context, pattern.term_variables()[index], partial)
        }
        Variable::Type(index) => {
            let type_variable = context.tableau.bank_mut().types.make_variable(index as u32);
            for_each_type_instance(context, type_variable, partial, |context, _, partial| {
                (guesser.on_guess)(context, partial);
            });
        }
    }
}

/// Returns an unbound variable: a flex head, or else a term variable in no trigger, or else any.
fn select_variable(
    pattern: &PatternClause,
    bound: VariableSet,
    trigger_variables: VariableSet,
) -> Variable {
    let unbound = pattern.free_variables() - bound;
    let flex_heads = unbound & pattern.flex_heads();
    let unmatchable = (unbound & VariableSet::ALL_TERM_VARIABLES) - trigger_variables;
    [flex_heads, unmatchable, unbound]
        .into_iter()
        .find_map(VariableSet::first)
        .expect("the clause has an unbound variable")
}

/// Runs a step that calls `visit` on each type of the branch that is an instance of `type_pattern`.
fn for_each_type_instance<'a>(
    context: &mut MatchContext<'a>,
    type_pattern: Type,
    partial: PartialInstance,
    mut visit: impl FnMut(&mut MatchContext<'a>, Type, PartialInstance),
) {
    context.run_step(partial, true, |context, partial| {
        for type_index in 0..context.candidates.types().len() {
            let ty = context.candidates.types()[type_index];
            let mut extended = partial;
            if context.can_try_alternative(&partial, 0.0)
                && context.bindings.match_type(
                    context.tableau.bank(),
                    type_pattern,
                    ty,
                    &mut extended.bound,
                )
            {
                visit(context, ty, extended);
            }
        }
    });
}

struct Guesser<'a, OnGuess> {
    pattern: &'a PatternClause,
    on_guess: OnGuess,
}

impl<OnGuess: FnMut(&mut MatchContext, PartialInstance)> Guesser<'_, OnGuess> {
    /// Tries the closed subterms of the universal formula itself, whatever their generation, as a
    /// diagonal argument needs. This does not apply to a part of a statement.
    fn guess_closed_subterms(
        &mut self,
        context: &mut MatchContext,
        variable: Term,
        partial: PartialInstance,
    ) {
        let universal = context.tableau.universals()[self.pattern.universal().index()];
        if matches!(universal.provenance.origin, Origin::Statement(_)) {
            return;
        }
        let ty = context.tableau.bank().type_of(variable);
        let partial = partial.add_delay(context.mode.subterm_guess_delay);
        let mut node_index = 0;
        self.try_candidates(context, variable, partial, |context, _| {
            let tableau = &*context.tableau;
            loop {
                let node = *tableau
                    .literal_data(universal.literal)
                    .nodes
                    .get(node_index)?;
                node_index += 1;
                if tableau.bank().type_of(tableau.term(node)) == ty {
                    return Some(Candidate::synthesized(tableau.term(node)));
                }
            }
        });
    }

    /// Guesses `variable`, after guessing its type if that has an unbound type variable.
    fn guess_term(&mut self, context: &mut MatchContext, variable: Term, partial: PartialInstance) {
        let bank = context.tableau.bank_mut();
        let type_pattern = bank.type_of(variable);
        if VariableSet::from_type(bank, type_pattern).is_subset(partial.bound) {
            let types = context.bindings.collect_types(bank, partial.bound);
            let ty = bank.types.instantiate(type_pattern, &types);
            self.guess_term_of_type(context, variable, ty, partial);
            return;
        }
        for_each_type_instance(
            context,
            type_pattern,
            partial,
            |context, ty, mut partial| {
                partial.cost = context.compute_ranked_cost(&partial);
                self.guess_term_of_type(context, variable, ty, partial);
                context.increase_rank(&partial, 1.0);
            },
        );
    }

    fn guess_term_of_type(
        &mut self,
        context: &mut MatchContext,
        variable: Term,
        ty: Type,
        partial: PartialInstance,
    ) {
        let mode = context.mode;
        self.try_candidates(context, variable, partial, |context, rank| {
            context
                .candidates
                .get_candidate(context.tableau, context.index, ty, rank)
        });
        if context.tableau.bank().types.as_arrow(ty).is_none() {
            return;
        }

        let min_cost = partial
            .cost
            .add_delay(mode.leibniz_delay.min(mode.abstraction_delay));
        for &flex_term in self.pattern.flex_terms() {
            if context.queue.is_within_threshold(min_cost)
                && context.tableau.bank().spine(flex_term).0 == variable
                && let Some(arguments) = instantiate_arguments(context, flex_term, partial.bound)
            {
                let types = &context.tableau.bank().types;
                let result_type = arguments
                    .iter()
                    .try_fold(ty, |ty, _| Some(types.as_arrow(ty)?.1));
                let result_type = result_type.unwrap_or(ty);
                if result_type == Type::BOOL {
                    self.guess_leibniz_predicates(context, variable, &arguments, partial);
                }
                self.guess_abstractions(context, variable, &arguments, result_type, partial);
            }
        }

        let partial = partial.add_delay(mode.enumeration_delay);
        self.try_candidates(context, variable, partial, |context, rank| {
            context.candidates.get_enumerated_candidate(
                context.tableau,
                context.index,
                mode,
                ty,
                rank,
            )
        });
    }

    /// Tries `λx̄. aᵢ = xᵢ` and its negation for each of the `arguments` `aᵢ`.
    fn guess_leibniz_predicates(
        &mut self,
        context: &mut MatchContext,
        variable: Term,
        arguments: &[Term],
        partial: PartialInstance,
    ) {
        let partial = partial.add_delay(context.mode.leibniz_delay);
        self.try_candidates(context, variable, partial, |context, rank| {
            let argument_index = rank / 2;
            if argument_index == arguments.len() {
                return None;
            }
            Some(Candidate::synthesized(build_leibniz_predicate(
                context.tableau.bank_mut(),
                arguments,
                argument_index,
                ParameterSide::Right,
                rank.is_multiple_of(2),
            )))
        });
    }

    /// Tries the functions that map `arguments` to a term of the branch that has `result_type`. A
    /// formula is tried with both signs.
    fn guess_abstractions(
        &mut self,
        context: &mut MatchContext,
        variable: Term,
        arguments: &[Term],
        result_type: Type,
        partial: PartialInstance,
    ) {
        let sign_count = if result_type == Type::BOOL { 2 } else { 1 };
        let mut remaining_nodes = context.index.nodes().iter().copied();
        let mut node = NodeId::TRUE;
        let partial = partial.add_delay(context.mode.abstraction_delay);
        self.try_candidates(context, variable, partial, |context, rank| {
            let tableau = &mut *context.tableau;
            let positive = rank.is_multiple_of(sign_count);
            if positive {
                node =
                    find_abstraction_target(tableau, &mut remaining_nodes, arguments, result_type)?;
            }
            let term = tableau.term(node);
            let value = tableau.bank_mut().make_signed(term, positive);
            let function = abstract_arguments(tableau, arguments, value);
            Some(Candidate {
                term: function,
                generation: tableau.generation(node),
                anchor: node,
            })
        });
    }

    /// Runs a step that binds `variable` to `get_candidate(0)`, `get_candidate(1)` and so on. The
    /// candidates must come in order of ascending generation.
    fn try_candidates<'a>(
        &mut self,
        context: &mut MatchContext<'a>,
        variable: Term,
        partial: PartialInstance,
        mut get_candidate: impl FnMut(&mut MatchContext<'a>, usize) -> Option<Candidate>,
    ) {
        context.run_step(partial, true, |context, partial| {
            let mut rank = 0;
            while context.can_try_alternative(&partial, 0.0)
                && let Some(candidate) = get_candidate(context, rank)
                && context.can_try_alternative(&partial, candidate.generation)
            {
                rank += 1;
                context.tableau.add_ticks(CANDIDATE_TICKS);
                let mut extended = partial;
                extended.cost = partial.cost.raise_generation(candidate.generation);
                extended.anchor = partial.anchor.max(candidate.anchor);
                if context.try_bind(variable, candidate.term, &mut extended) {
                    (self.on_guess)(context, extended);
                }
            }
        });
    }
}

/// Returns the next of `nodes` that has type `ty`. A formula must contain one of the `arguments`.
fn find_abstraction_target(
    tableau: &mut Tableau,
    nodes: &mut impl Iterator<Item = NodeId>,
    arguments: &[Term],
    ty: Type,
) -> Option<NodeId> {
    for node in nodes {
        tableau.add_ticks(SCANNED_NODE_TICKS);
        let bank = tableau.bank();
        let term = tableau.term(node);
        if bank.type_of(term) == ty
            && !node.is_truth_value()
            && (ty != Type::BOOL || bank.contains_any_subterm(term, arguments))
        {
            return Some(node);
        }
    }
    None
}
