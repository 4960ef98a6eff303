//! Backward demodulation: rewriting the active clauses with a newly activated unit clause.

use super::demodulation::{demodulate, try_permit_step};
use super::forward::simplify_and_enqueue;
use super::outcome::Simplification;
use crate::engines::saturation::clause::{ClauseId, RewriteStep};
use crate::engines::saturation::index::demodulators::{RewriteRule, list_rewrite_rules};
use crate::engines::saturation::index::fingerprint::Retrieval;
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};
use crate::engines::saturation::terms::{TermId, substitute};

/// A subterm of an active clause that the given clause rewrites.
struct Redex {
    clause: ClauseId,
    term: TermId,
    reduct: TermId,
}

/// Moves each active clause that `given` rewrites back to the passive set, in normal form.
pub fn demodulate_backward(state: &mut ProofState, given: ClauseId) {
    let [unit] = state.clauses().literals(given) else {
        return;
    };
    let checks_root_steps = !state.input_properties().has_only_units;
    for rule in list_rewrite_rules(state.terms(), unit) {
        for Redex {
            clause,
            term,
            reduct,
        } in find_redexes(state.rule_inputs(), given, rule)
        {
            if clause == given || !state.clauses().is_active(clause) {
                continue;
            }
            let step = RewriteStep {
                demodulator: given,
                redex: term,
            };
            if !checks_root_steps || try_permit_step(&mut state.rule_inputs(), clause, step, reduct)
            {
                rewrite_active_clause(state, clause);
            }
        }
    }
}

fn find_redexes(inputs: RuleInputs, given: ClauseId, rule: RewriteRule) -> Vec<Redex> {
    let RuleInputs {
        terms,
        ordering,
        matcher,
        clauses,
        active,
        ..
    } = inputs;
    let mut redexes = Vec::new();
    active.subterms_mut().for_each_candidate(
        terms,
        rule.left,
        Retrieval::Instances,
        |terms, term, containing_clauses| {
            containing_clauses.retain(|clause| clauses.is_active(*clause));
            if containing_clauses.iter().all(|&clause| clause == given) {
                return;
            }
            matcher.reset(clauses.variable_bound(given));
            if !matcher.match_term(terms, rule.left, term) {
                return;
            }
            let reduct = substitute(terms, rule.right, matcher.bindings());
            if rule.is_oriented || ordering.is_greater(terms, term, reduct) {
                redexes.extend(containing_clauses.iter().map(|&clause| Redex {
                    clause,
                    term,
                    reduct,
                }));
            }
        },
    );
    redexes
}

fn rewrite_active_clause(state: &mut ProofState, id: ClauseId) {
    let literal_count = state.clauses().literals(id).len() as u64;
    let counters = state.counters_mut();
    counters.backward_demodulated_count += 1;
    counters.backward_demodulated_literal_count += literal_count;
    state.deactivate(id);
    match demodulate(state, id) {
        Simplification::Replaced(normal_form) => simplify_and_enqueue(state, normal_form),
        Simplification::Unchanged => state.requeue(id),
        Simplification::Deleted => {}
    }
}
