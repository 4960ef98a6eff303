//! Superposition of unit equations into the bodies of λ-terms, by matching.
//!
//! If the body `b` of `λx. b` rewrites to `c`, extensionality gives `λx. b = λx. c`, and that equation
//! rewrites the clause. The ordering does not see inside λ-terms, so the original clause stays.

use super::argument_congruence::build_fresh_argument;
use crate::collections::sorted_unique;
use crate::engines::saturation::clause::{ClauseId, Inference, RewriteStep};
use crate::engines::saturation::index::demodulators::list_rewrite_rules;
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};
use crate::engines::saturation::relocation::Relocation;
use crate::engines::saturation::simplifications::simplify_and_enqueue;
use crate::engines::saturation::terms::{FunctorKind, TermId, replace_subterm};
use crate::logic::Symbol;
use ahash::HashMap;

/// The maximum number of nested binders that are opened.
const MAX_BINDER_DEPTH: usize = 8;
/// A new equation is tried on at most this many clauses, which are the oldest candidates.
const MAX_REVISITED_CLAUSE_COUNT: usize = 32;

/// The rule, with the active clauses that a later equation may rewrite.
#[derive(Default)]
pub struct LambdaRewriting {
    /// The clauses that have each symbol inside a λ-term. Inactive ones are deleted lazily.
    clauses_by_symbol: HashMap<Symbol, Vec<ClauseId>>,
}

impl LambdaRewriting {
    pub fn relocate(&mut self, relocation: &Relocation<ClauseId>) {
        for ids in self.clauses_by_symbol.values_mut() {
            ids.retain_mut(|id| relocation.try_update(id));
        }
    }

    /// Performs the inferences into the active clause `given`, and from it if it is a unit.
    pub fn generate(&mut self, state: &mut ProofState, given: ClauseId, literals: &[Literal]) {
        if let [unit] = literals {
            for rule in list_rewrite_rules(state.terms(), unit) {
                for id in self.find_candidates(state, rule.left) {
                    rewrite_lambda_terms(state, id);
                }
            }
        }
        rewrite_lambda_terms(state, given);
        self.insert_clause(state, given, literals);
    }

    fn insert_clause(&mut self, state: &ProofState, id: ClauseId, literals: &[Literal]) {
        let terms = state.terms();
        let sides: Vec<TermId> = literals.iter().flat_map(|literal| literal.sides).collect();
        let mut functions = Vec::new();
        for term in collect_lambda_terms(state, &sides) {
            if let FunctorKind::Lambda(function) = terms.functor(term).kind {
                functions.push(function);
            }
        }
        for constant in terms.bank().collect_constants(&functions) {
            if let Some((symbol, ..)) = terms.bank().as_symbol_application(constant) {
                self.clauses_by_symbol.entry(symbol).or_default().push(id);
            }
        }
    }

    /// Returns active clauses that have the head symbol of `left_side` inside a λ-term.
    fn find_candidates(&mut self, state: &ProofState, left_side: TermId) -> Vec<ClauseId> {
        let FunctorKind::Symbol { symbol, .. } = state.terms().functor(left_side).kind else {
            return Vec::new();
        };
        let ids = self.clauses_by_symbol.entry(symbol).or_default();
        ids.retain(|&id| state.clauses().is_active(id));
        ids[..ids.len().min(MAX_REVISITED_CLAUSE_COUNT)].to_vec()
    }
}

/// Enqueues the clause `given` with the body of each of its λ-terms in normal form.
fn rewrite_lambda_terms(state: &mut ProofState, given: ClauseId) {
    let literals = state.clauses().literals(given).to_vec();
    let mut sides: Vec<[TermId; 2]> = literals.iter().map(|literal| literal.sides).collect();
    let steps = rewrite_under_binders(state, given, sides.as_flattened_mut(), 0);
    if steps.is_empty() {
        return;
    }
    let literal_buffer = state.rule_inputs().literal_buffer;
    literal_buffer.clear();
    for (literal, sides) in literals.iter().zip(sides) {
        literal_buffer.push(Literal::new(sides, literal.ty, literal.is_positive));
    }
    let variable_bound = state.clauses().variable_bound(given);
    if let Some(id) = state.add_rewriting(Inference::Demodulation, &steps, given, variable_bound) {
        simplify_and_enqueue(state, id);
    }
}

/// Rewrites the outermost λ-terms of `roots`, which are under `depth` open binders of `given`.
/// Returns a step for each term that has changed.
fn rewrite_under_binders(
    state: &mut ProofState,
    given: ClauseId,
    roots: &mut [TermId],
    depth: usize,
) -> Vec<RewriteStep> {
    let mut steps = Vec::new();
    if depth == MAX_BINDER_DEPTH {
        return steps;
    }
    for redex in collect_lambda_terms(state, roots) {
        let Some((demodulator, reduct)) = derive_function_equation(state, given, redex, depth)
        else {
            continue;
        };
        for root in &mut *roots {
            *root = replace_subterm(state.terms_mut(), *root, redex, reduct);
        }
        steps.push(RewriteStep { demodulator, redex });
    }
    steps
}

fn collect_lambda_terms(state: &ProofState, roots: &[TermId]) -> Vec<TermId> {
    let terms = state.terms();
    let mut lambda_terms = Vec::new();
    for &root in roots {
        terms.walk_subterms(root, &mut |term| {
            if matches!(terms.functor(term).kind, FunctorKind::Lambda(_)) {
                lambda_terms.push(term);
            }
            !terms.is_higher_order(term)
        });
    }
    sorted_unique(lambda_terms.into_iter())
}

/// Derives the equation between the λ-term `function` and the one with a normalized body, unless
/// they are the same. Returns that clause, and the new term.
fn derive_function_equation(
    state: &mut ProofState,
    given: ClauseId,
    function: TermId,
    depth: usize,
) -> Option<(ClauseId, TermId)> {
    let variable_bound = state.clauses().variable_bound(given) + depth;
    let terms = state.terms_mut();
    let decoded = terms.decode_non_variable(function);
    let argument = build_fresh_argument(terms.bank_mut(), decoded, variable_bound);
    let body = terms.bank_mut().apply(decoded, &[argument]);
    let body_type = terms.bank().type_of(body);
    let mut roots = [terms.encode(body)];

    let mut steps = rewrite_under_binders(state, given, &mut roots, depth + 1);
    let RuleInputs {
        terms,
        ordering,
        clauses,
        active,
        literal_buffer,
        ..
    } = state.rule_inputs();
    let demodulators = active.demodulators_mut();
    let normal_form = demodulators.normalize_term(terms, ordering, clauses, roots[0]);
    steps.extend(demodulators.steps());
    if steps.is_empty() {
        return None;
    }

    let new_body = terms.decode(normal_form, body_type);
    let new_function = terms.bank_mut().abstract_subterms(&[argument], new_body);
    let reduct = terms.encode(new_function);
    let ty = terms.infer_type(function);
    literal_buffer.clear();
    literal_buffer.push(Literal::new([function, reduct], ty, true));
    let equation = state.add_rewriting(Inference::Extensionality, &steps, given, variable_bound)?;
    Some((equation, reduct))
}
