//! The application of the unary higher-order rules to the given clause.

use super::argument_congruence::apply_argument_congruence;
use super::boolean_cases::split_boolean_cases;
use super::choice::ChoiceRule;
use super::lambda_rewriting::LambdaRewriting;
use super::primitive_substitution::apply_primitive_substitution;
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::clausifier::Clausifier;
use crate::engines::saturation::proof_state::{ProofState, Relocations};
use crate::logic::Term;

pub struct HigherOrderRules {
    /// The conjecture as a predicate of each of its outermost variables.
    goal_predicates: Vec<Term>,
    /// The choice rule, if the problem has a choice term.
    choice: Option<ChoiceRule>,
    lambda_rewriting: LambdaRewriting,
}

impl HigherOrderRules {
    pub fn new(goal_predicates: Vec<Term>, choice: Option<ChoiceRule>) -> Self {
        Self {
            goal_predicates,
            choice,
            lambda_rewriting: LambdaRewriting::default(),
        }
    }

    pub fn relocate(&mut self, relocations: &Relocations) {
        self.lambda_rewriting.relocate(&relocations.clauses);
        if let Some(choice) = &mut self.choice {
            choice.relocate(&relocations.terms);
        }
    }

    /// Performs the higher-order inferences whose only premise is the active clause `given`.
    pub fn generate(
        &mut self,
        state: &mut ProofState,
        clausifier: &mut Clausifier,
        given: ClauseId,
    ) {
        let literals = state.clauses().literals(given).to_vec();
        apply_argument_congruence(state, given, &literals);
        if let Some(choice) = &mut self.choice {
            choice.instantiate_axiom(state, given, &literals);
        }
        if state.mode().boolean_cases {
            split_boolean_cases(state, given, &literals);
        }
        if state.mode().lambda_rewriting {
            self.lambda_rewriting.generate(state, given, &literals);
        }
        apply_primitive_substitution(state, clausifier, &self.goal_predicates, given, &literals);
    }
}
