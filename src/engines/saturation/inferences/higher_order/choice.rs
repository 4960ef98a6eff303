//! The choice rule, which instantiates the axiom `¬P X ∨ P (ε P)` at each choice term that occurs.
//!
//! The axiom itself stays out of the indexes, because its flex literals unify with every atom.

use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};
use crate::engines::saturation::relocation::Relocation;
use crate::engines::saturation::simplifications::simplify_and_enqueue;
use crate::engines::saturation::terms::{FunctorKind, TermId};
use crate::logic::Symbol;
use ahash::HashSet;

const CHOICE_FUNCTOR: FunctorKind = FunctorKind::Symbol {
    symbol: Symbol::CHOICE,
    arity: 1,
};

pub struct ChoiceRule {
    axiom: ClauseId,
    /// The term `ε P` of the axiom.
    pattern: TermId,
    instantiated_terms: HashSet<TermId>,
}

impl ChoiceRule {
    /// Returns the rule for the unprocessed clause `axiom`, which must be the axiom of choice.
    pub fn new(state: &mut ProofState, axiom: ClauseId) -> Self {
        let mut literals = state.clauses().literals(axiom).iter();
        let conclusion = literals
            .find(|literal| literal.is_positive)
            .expect("the axiom has a positive literal");
        // The term arguments of an applied variable start with the variable itself.
        let pattern = state.terms().term_arguments(conclusion.sides[0])[1];
        state.activate_unindexed(axiom);
        Self {
            axiom,
            pattern,
            instantiated_terms: HashSet::default(),
        }
    }

    /// Updates the ids of terms. The axiom and its pattern are pinned.
    pub(super) fn relocate(&mut self, relocation: &Relocation<TermId>) {
        for mut term in std::mem::take(&mut self.instantiated_terms) {
            if relocation.try_update(&mut term) {
                self.instantiated_terms.insert(term);
            }
        }
    }

    /// Instantiates the axiom at each new choice term in the `literals` of `given`.
    pub(super) fn instantiate_axiom(
        &mut self,
        state: &mut ProofState,
        given: ClauseId,
        literals: &[Literal],
    ) {
        let terms = state.terms();
        let mut choice_terms = Vec::new();
        for side in literals.iter().flat_map(|literal| literal.sides) {
            terms.walk_subterms(side, &mut |subterm| {
                if terms.functor(subterm).kind == CHOICE_FUNCTOR
                    && self.instantiated_terms.insert(subterm)
                {
                    choice_terms.push(subterm);
                }
                !terms.is_higher_order(subterm)
            });
        }
        for choice_term in choice_terms {
            self.instantiate_at(state, given, choice_term);
        }
    }

    fn instantiate_at(&self, state: &mut ProofState, given: ClauseId, choice_term: TermId) {
        let RuleInputs {
            terms,
            matcher,
            clauses,
            ..
        } = state.rule_inputs();
        let axiom_bound = clauses.variable_bound(self.axiom);
        let fresh_index = clauses.variable_bound(given);
        matcher.reset(axiom_bound);
        if !matcher.match_term(terms, self.pattern, choice_term) {
            return;
        }
        let mut bindings = matcher.bindings()[..axiom_bound].to_vec();
        // Only `X` is unbound. It is renamed apart from the variables of `given`.
        for binding in &mut bindings {
            if *binding == TermId::NONE {
                *binding = TermId::variable(fresh_index);
            }
        }
        let inference = state.build_instance(self.axiom, &bindings);
        if let Some(id) =
            state.add_conclusion(inference, [self.axiom, ClauseId::NONE], fresh_index + 1)
        {
            simplify_and_enqueue(state, id);
        }
    }
}
