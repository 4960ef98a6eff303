//! The stored lemmas that apply to one problem.

use super::problem_context::ProblemContext;
use crate::guidance::{AvailablePremise, OfferedLemma};
use crate::lemmas::FormulaSignature;
use crate::logic::{ContentHash, Term};
use crate::premises::Selector;
use ahash::HashMap;
use std::sync::Arc;

/// A lemma is offered if its premises are among this many best-ranked axioms.
const MAX_PREMISE_COUNT: usize = 256;

#[derive(Default)]
pub struct LemmaOffer {
    /// The lemmas, best first.
    pub lemmas: Vec<Arc<OfferedLemma>>,
    premises: HashMap<ContentHash, AvailablePremise>,
}

impl LemmaOffer {
    pub fn new(context: &ProblemContext) -> Self {
        let Some((model, query)) = context.find_lemma_model().zip(context.query.as_ref()) else {
            return Self::default();
        };
        let ranking =
            context
                .rankings
                .select_best_axioms(query, Selector::Rounds, MAX_PREMISE_COUNT);
        let mut premises = HashMap::default();
        for (axiom_index, rank) in ranking.into_iter().zip(0..) {
            let input_index = context.axiom_indices[axiom_index as usize];
            let entry = premises.entry(query.get_axiom_hash(axiom_index));
            entry.or_insert(AvailablePremise { input_index, rank });
        }
        let problem = context.problem;
        let goal_indices = context.input_table.goal_indices().iter();
        let goals: Vec<Term> = goal_indices
            .map(|&index| problem.inputs[index].formula)
            .collect();
        let signature = FormulaSignature::from_formulas(context.bank, problem, &goals);
        Self {
            lemmas: model.lemmas.rank_lemmas(&premises, &signature),
            premises,
        }
    }

    /// Returns the input index of the axiom with `hash`, if a lemma may depend on it.
    pub fn find_premise(&self, hash: ContentHash) -> Option<usize> {
        Some(self.premises.get(&hash)?.input_index)
    }
}
