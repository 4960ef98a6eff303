//! Simultaneous superposition, which includes binary resolution.
//!
//! From the side premise `l = r ∨ C` and the main premise `D[s]`, where `σ` unifies `l` and `s`, it
//! derives `(D[r] ∨ C)σ` with every occurrence of `s` replaced.

use super::premise::{append_remaining_literals, is_side_maximal};
use crate::engines::saturation::clause::{ClauseId, Inference};
use crate::engines::saturation::clause_store::ClauseStore;
use crate::engines::saturation::index::superposition::{
    FromTerm, IntoTerm, collect_from_terms, collect_into_terms, enumerate_eligible,
};
use crate::engines::saturation::literal::sum_sizes;
use crate::engines::saturation::proof_state::RuleInputs;
use crate::engines::saturation::terms::{TermId, TermTable};
use crate::engines::saturation::unification::VariableBank::{Main, Side};

/// A candidate inference from a term of the side premise into a term of the main premise.
#[derive(Clone, Copy)]
pub struct Superposition {
    pub from: FromTerm,
    pub into: IntoTerm,
}

impl Superposition {
    pub fn parents(&self) -> [ClauseId; 2] {
        [self.into.clause, self.from.clause]
    }

    pub fn to_inference(self) -> Inference {
        Inference::Superposition {
            from: self.from.position,
            into: self.into.term,
            within: self.into.position,
        }
    }

    /// Returns the size of the conclusion if the unifier is a renaming and one term is replaced.
    pub fn estimate_size(&self, terms: &TermTable, clauses: &ClauseStore) -> u32 {
        let [main_size, side_size] = self
            .parents()
            .map(|parent| sum_sizes(terms, clauses.literals(parent)));
        let unified_size =
            u32::from(terms.size(self.into.term)) + u32::from(terms.size(self.from.term));
        (main_size + side_size).saturating_sub(unified_size)
    }

    /// Unifies the two terms, and their types if the terms do not determine them.
    pub fn unify(&self, inputs: &mut RuleInputs) -> bool {
        let RuleInputs {
            terms,
            unifier,
            clauses,
            ..
        } = inputs;
        let Self { from, into } = *self;
        unifier.reset(
            clauses
                .variable_bound(into.clause)
                .max(clauses.variable_bound(from.clause)),
        );
        if from.term.is_variable()
            || terms.is_higher_order(from.term)
            || terms.is_higher_order(into.term)
        {
            let into_type = terms.infer_type(into.term);
            // A type variable need not range over `$o`.
            if from.term.is_variable() && into_type == TermId::BOOL_TYPE {
                return false;
            }
            let from_type = clauses.literals(from.clause)[from.position.literal_index()].ty;
            if !unifier.unify(terms, Main.scope(into_type), Side.scope(from_type)) {
                return false;
            }
        }
        unifier.unify(terms, Main.scope(into.term), Side.scope(from.term))
    }

    /// Builds the conclusion after [`Self::unify`]. Returns false if the ordering forbids it.
    pub fn build_conclusion(&self, inputs: &mut RuleInputs) -> bool {
        let Self { from, into } = *self;
        let main_literals = inputs.clauses.literals(into.clause);
        let side_literals = inputs.clauses.literals(from.clause);
        if !is_side_maximal(inputs, side_literals, from.position, Side) {
            return false;
        }
        if let Some(position) = into.position
            && !is_side_maximal(inputs, main_literals, position, Main)
        {
            return false;
        }
        let RuleInputs {
            terms,
            unifier,
            literal_buffer,
            ..
        } = inputs;
        let [_, right] = from.position.sides(side_literals);
        let replacement = unifier.instantiate(terms, Side.scope(right));
        literal_buffer.clear();
        for literal in main_literals {
            literal_buffer.push(literal.map(|term| {
                unifier.instantiate_replacing(terms, Main.scope(term), into.term, replacement)
            }));
        }
        append_remaining_literals(inputs, side_literals, from.position, Side);
        true
    }
}

/// Returns the candidate inferences between the active clause `given` and all active clauses.
pub fn find_superpositions(inputs: RuleInputs, given: ClauseId) -> Vec<Superposition> {
    let RuleInputs {
        terms,
        clauses,
        active,
        ..
    } = inputs;
    let literals = clauses.literals(given);
    let index = active.superposition_mut();
    let mut candidates = Vec::new();
    for from in collect_from_terms(terms, given, enumerate_eligible(literals)) {
        index.for_each_into_term(terms, clauses, from.term, |into| {
            candidates.push(Superposition { from, into })
        });
    }
    for into in collect_into_terms(terms, given, enumerate_eligible(literals)) {
        index.for_each_from_term(terms, clauses, into.term, |from| {
            // The first loop has found the inferences of `given` with itself.
            if from.clause != given {
                candidates.push(Superposition { from, into });
            }
        });
    }
    candidates
}
