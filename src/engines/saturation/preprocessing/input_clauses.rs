//! The preprocessing pipeline: SInE, clausification, pure predicate elimination, the precedence,
//! encoding, and then definition elimination or the higher-order axioms, and goal flattening.

use super::definition_elimination::eliminate_definitions;
use super::goal_flattening::flatten_goal;
use crate::engines::saturation::clause::{Clause, ClauseId, Inference, LOG_RANK_SCALE};
use crate::engines::saturation::clausifier::{Clausifier, VariableNumbering};
use crate::engines::saturation::context::SaturationContext;
use crate::engines::saturation::inferences::higher_order::{
    ChoiceRule, HigherOrderRules, build_goal_predicates,
};
use crate::engines::saturation::mode::Mode;
use crate::engines::saturation::ordering::generate_precedence;
use crate::engines::saturation::passive::{ClauseEvaluator, PassiveSet};
use crate::engines::saturation::proof_state::{InputProperties, ProofState, RuleInputs};
use crate::engines::saturation::terms::TermStore;
use crate::kernel::Axiom;
use crate::logic::{
    ContentHasher, Dialect, Incompleteness, Problem, Symbol, Term, TermBank, TermView,
};
use crate::prepare::{PrepareOptions, eliminate_pure_predicates, prepare_problem_with_options};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

/// The SInE level recorded for a clause whose formula has a greater level or is not reached.
const MAX_RECORDED_SINE_LEVEL: u8 = 12;

/// The cost of copying one term of the slice's term bank.
const COPIED_TERM_COST: u64 = 8;
/// The cost of clausification for each term that it adds to the term bank.
const NEW_TERM_COST: u64 = 400;

/// A proof state whose input clauses are stored but are not yet passive or active.
pub struct PreprocessedProblem<'a> {
    pub state: ProofState<'a>,
    pub clausifier: Clausifier<'a>,
    /// The higher-order rules, if the problem needs them.
    pub higher_order_rules: Option<HigherOrderRules>,
    pub inputs: Vec<ClauseId>,
}

/// Preprocesses the problem of `context`. If `is_shuffled`, `seed` permutes the clauses.
pub fn preprocess<'a>(
    context: SaturationContext<'a>,
    mode: &'a Mode,
    seed: u64,
    is_shuffled: bool,
) -> PreprocessedProblem<'a> {
    let problem = context.problem();
    let queues = mode.list_queues();
    let evaluator = ClauseEvaluator::new(context, &queues);
    let needs_sine_levels = mode.sine_depth > 0
        || evaluator.is_enabled()
        || queues.iter().any(|queue| queue.sine_level_penalty > 0.0);
    let sine_levels = needs_sine_levels.then(|| context.sine().compute_levels(mode.sine_tolerance));
    let get_sine_level = |input_index: usize| match &sine_levels {
        Some(levels) => levels[input_index].unwrap_or(u8::MAX),
        None => 0,
    };

    let mut bank = context.bank().clone();
    let mut hasher = ContentHasher::default();
    let is_selected =
        |input_index| mode.sine_depth == 0 || get_sine_level(input_index) <= mode.sine_depth;
    let scope = PrepareOptions {
        unfold: mode.unfold,
        is_selected: &is_selected,
    };
    let prepared = prepare_problem_with_options(&mut bank, &mut hasher, problem, scope);
    let mut incompleteness = prepared.incompleteness;
    let mut retained_indices = if context.is_higher_order() {
        incompleteness |= Incompleteness::NOT_FIRST_ORDER;
        (0..prepared.clauses.len()).collect()
    } else {
        eliminate_pure_predicates(&mut bank, problem, &prepared.clauses)
    };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    if is_shuffled {
        retained_indices.shuffle(&mut random);
    }
    let retained_clauses: Vec<_> = retained_indices
        .iter()
        .map(|&index| &prepared.clauses[index])
        .collect();
    let precedence = generate_precedence(
        &bank,
        problem,
        &retained_clauses,
        mode,
        is_shuffled,
        &mut random,
    );
    let properties = InputProperties {
        is_typed: problem.dialect != Dialect::Fof,
        has_only_units: retained_clauses
            .iter()
            .all(|clause| clause.literals.len() == 1),
    };

    let copied_term_count = context.bank().term_count() as u64;
    let new_term_count = bank.term_count() as u64 - copied_term_count;
    let mut terms = TermStore::new(
        bank,
        precedence,
        context.is_higher_order(),
        context.max_clause_size(),
    );
    terms.charge(COPIED_TERM_COST * copied_term_count + NEW_TERM_COST * new_term_count);
    let passive = PassiveSet::new(queues, evaluator, seed);
    let mut state = ProofState::new(mode, properties, terms, passive, incompleteness, seed);
    let mut clausifier = Clausifier::new(problem, prepared, hasher);

    let tracks_premises = context.model().is_some();
    let mut inputs = Vec::new();
    for index in retained_indices {
        let sine_level = clausifier
            .clause(index)
            .input_index
            .map_or(0, get_sine_level);
        if let Some(id) =
            add_input_clause(&mut state, &clausifier, index, sine_level, tracks_premises)
        {
            inputs.push(id);
        }
    }
    let mut higher_order_rules = None;
    if context.is_higher_order() {
        higher_order_rules = Some(set_up_higher_order_rules(
            &mut state,
            &mut clausifier,
            &mut inputs,
        ));
    } else {
        inputs = eliminate_definitions(&mut state, inputs);
    }
    if mode.flatten_goal {
        flatten_goal(&mut state, &mut clausifier, &mut inputs);
    }
    let (evaluator, terms, clauses) = state.evaluator_inputs();
    evaluator.initialize_from_inputs(terms, clauses, &inputs);
    PreprocessedProblem {
        state,
        clausifier,
        higher_order_rules,
        inputs,
    }
}

/// Stores the prepared clause `index`, unless it is a tautology or too large.
fn add_input_clause(
    state: &mut ProofState,
    clausifier: &Clausifier,
    index: usize,
    sine_level: u8,
    tracks_premises: bool,
) -> Option<ClauseId> {
    let RuleInputs {
        terms,
        literal_buffer,
        ..
    } = state.rule_inputs();
    let variable_bound =
        clausifier.encode_clause(terms, index, VariableNumbering::Normalized, literal_buffer);
    let prepared = clausifier.clause(index);
    let mut clause = Clause::new(Inference::Input(index as u32), variable_bound);
    clause.is_from_goal = prepared.is_goal;
    clause.sine_level = sine_level.min(MAX_RECORDED_SINE_LEVEL);
    if let Some(input_index) = prepared.input_index {
        let input = &clausifier.problem().inputs[input_index];
        clause.log_rank = (LOG_RANK_SCALE * input.log_rank()) as u8;
        clause.is_lemma = input.is_lemma;
        if tracks_premises && !prepared.is_goal {
            clause.premises = state.intern_premise(input_index);
        }
    }
    state.add_clause(clause)
}

/// Builds the higher-order rules, and adds the axioms of choice and description if the problem has
/// those binders.
fn set_up_higher_order_rules(
    state: &mut ProofState,
    clausifier: &mut Clausifier,
    inputs: &mut Vec<ClauseId>,
) -> HigherOrderRules {
    let goal_predicates = build_goal_predicates(state.terms_mut().bank_mut(), clausifier);
    let binders = find_choice_binders(state.terms().bank(), clausifier.problem());
    let mut choice_rule = None;
    if binders.contains(&Symbol::CHOICE) {
        let axiom = add_axiom(state, clausifier, Axiom::Choice);
        choice_rule = Some(ChoiceRule::new(state, axiom));
    }
    if binders.contains(&Symbol::DESCRIPTION) {
        inputs.push(add_axiom(state, clausifier, Axiom::Description));
    }
    HigherOrderRules::new(goal_predicates, choice_rule)
}

fn add_axiom(state: &mut ProofState, clausifier: &mut Clausifier, axiom: Axiom) -> ClauseId {
    let index = clausifier.add_axiom(state.terms_mut().bank_mut(), axiom);
    add_input_clause(state, clausifier, index, 0, false).expect("an axiom is one small clause")
}

/// Returns the occurrences of the choice and description operators in `problem`.
fn find_choice_binders(bank: &TermBank, problem: &Problem) -> Vec<Symbol> {
    let formulas: Vec<Term> = problem.inputs.iter().map(|input| input.formula).collect();
    let mut binders = Vec::new();
    bank.walk(&formulas, |term| {
        if let TermView::Constant(symbol @ (Symbol::CHOICE | Symbol::DESCRIPTION), _) =
            bank.view(term)
        {
            binders.push(symbol);
        }
        bank.has_logical_constants(term)
    });
    binders
}
