//! A slice: the goals of a problem with a subset of its axioms, as a problem of its own.

use super::problem_context::ProblemContext;
use crate::logic::{Input, Problem, Role, Term, TermBank};
use crate::premises::Selector;
use crate::prepare::{TagMapping, TagSymbols};
use ahash::HashSet;
use std::borrow::Cow;
use std::sync::Arc;

/// This many consecutive lemmas have the same premise rank.
const LEMMAS_PER_RANK: u32 = 8;

/// Determines the axioms of a slice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AxiomSelection {
    /// The given number of axioms that the selector ranks best.
    BestRanked(Selector, usize),
    /// The axioms with these indices among the problem's axioms, in the order of their ranks.
    Retrieved(Vec<u32>),
    /// The axioms with these input indices.
    Listed(Vec<usize>),
}

/// An input of the whole problem, with its premise rank. The best rank is 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RankedInput {
    input_index: usize,
    rank: u32,
}

pub struct Slice<'a> {
    pub bank: Cow<'a, TermBank>,
    pub problem: Problem,
    /// The index in the whole problem of each input of the slice, in ascending order. The indices of
    /// the problem's offered lemmas follow those of its inputs.
    pub input_indices: Vec<usize>,
    /// The map back to the tagged symbols, if type tags were removed.
    pub tag_mapping: Option<TagMapping>,
}

impl AxiomSelection {
    pub fn axiom_count(&self) -> usize {
        match self {
            Self::BestRanked(_, count) => *count,
            Self::Retrieved(axiom_indices) => axiom_indices.len(),
            Self::Listed(input_indices) => input_indices.len(),
        }
    }

    /// Returns the indices of the selected axioms among those of `context`, best first, or `None`
    /// if they have no ranks.
    pub fn find_ranking(&self, context: &ProblemContext) -> Option<Vec<u32>> {
        match self {
            Self::BestRanked(selector, count) => {
                let query = context.query.as_ref()?;
                Some(
                    context
                        .rankings
                        .select_best_axioms(query, *selector, *count),
                )
            }
            Self::Retrieved(axiom_indices) => Some(axiom_indices.clone()),
            Self::Listed(_) => None,
        }
    }

    /// Returns the selected axioms of `context`. If they have no ranks, all ranks are 0.
    pub fn rank_axioms(&self, context: &ProblemContext) -> Vec<RankedInput> {
        if let Some(ranking) = self.find_ranking(context) {
            return (0..)
                .zip(ranking)
                .map(|(rank, axiom_index)| RankedInput {
                    input_index: context.axiom_indices[axiom_index as usize],
                    rank,
                })
                .collect();
        }
        let unranked_indices = match self {
            Self::Listed(input_indices) => input_indices,
            _ => context.axiom_indices,
        };
        unranked_indices
            .iter()
            .map(|&input_index| RankedInput {
                input_index,
                rank: 0,
            })
            .collect()
    }
}

impl<'a> Slice<'a> {
    /// Builds the slice of `problem` that has the goals at `goal_indices`, and `ranked_axioms`.
    pub fn new(
        bank: &'a TermBank,
        problem: &Problem,
        goal_indices: &[usize],
        ranked_axioms: Vec<RankedInput>,
        tags: Option<TagSymbols>,
    ) -> Self {
        let mut ranked_inputs = ranked_axioms;
        for &input_index in goal_indices {
            ranked_inputs.push(RankedInput {
                input_index,
                rank: 0,
            });
        }
        ranked_inputs.sort_unstable();
        let input_indices = ranked_inputs
            .iter()
            .map(|input| input.input_index)
            .collect();
        let mut slice = Self::extract_inputs(bank, problem, input_indices, tags);
        // Removing type tags drops the inputs that cannot be decoded.
        ranked_inputs.retain(|input| slice.find_input(input.input_index).is_some());
        for (input, ranked_input) in slice.problem.inputs.iter_mut().zip(ranked_inputs) {
            input.rank = ranked_input.rank;
        }
        slice
    }

    /// Adds the best lemmas of `context` that are not yet in the slice, up to `max_count`.
    pub fn add_lemmas(&mut self, context: &ProblemContext, max_count: usize) {
        debug_assert!(self.tag_mapping.is_none());
        if let Cow::Borrowed(bank) = self.bank {
            let (slice_bank, problem) = context
                .problem
                .extract_subproblem(bank, &self.input_indices);
            self.bank = Cow::Owned(slice_bank);
            self.problem = problem;
        }
        let inputs = self.problem.inputs.iter();
        let axioms = inputs.filter(|input| input.role == Role::Axiom);
        let axioms: HashSet<Term> = axioms.map(|input| input.formula).collect();
        let name: Arc<str> = "lemma".into();
        let lemmas = &context.get_lemma_offer().lemmas;
        for (index, lemma) in lemmas.iter().enumerate().take(max_count) {
            if let Some(formula) = lemma.formula.restore(self.bank.to_mut(), context.problem)
                && !axioms.contains(&formula)
            {
                self.problem.inputs.push(Input {
                    rank: index as u32 / LEMMAS_PER_RANK,
                    is_lemma: true,
                    ..Input::new(name.clone(), name.clone(), Role::Axiom, formula)
                });
                self.input_indices
                    .push(context.problem.inputs.len() + index);
            }
        }
    }

    /// Returns the index in the whole problem of the input with `slice_index`. The indices of the
    /// shared units follow those of the slice's inputs.
    pub fn to_input_index(&self, context: &ProblemContext, slice_index: usize) -> usize {
        match slice_index.checked_sub(self.input_indices.len()) {
            Some(unit_index) => context.find_first_unit_index() + unit_index,
            None => self.input_indices[slice_index],
        }
    }

    /// Returns the index in the slice of the input that has `input_index` in the whole problem.
    pub fn find_input(&self, input_index: usize) -> Option<usize> {
        self.input_indices.binary_search(&input_index).ok()
    }

    fn extract_inputs(
        bank: &'a TermBank,
        problem: &Problem,
        input_indices: Vec<usize>,
        tags: Option<TagSymbols>,
    ) -> Self {
        if let Some(untagged) =
            tags.and_then(|tags| tags.remove_tags(bank, problem, &input_indices))
        {
            return Self {
                bank: Cow::Owned(untagged.bank),
                problem: untagged.problem,
                input_indices: untagged.input_indices,
                tag_mapping: Some(untagged.tag_mapping),
            };
        }
        if input_indices.len() == problem.inputs.len() {
            return Self {
                bank: Cow::Borrowed(bank),
                problem: problem.clone(),
                input_indices,
                tag_mapping: None,
            };
        }
        let (slice_bank, slice_problem) = problem.extract_subproblem(bank, &input_indices);
        Self {
            bank: Cow::Owned(slice_bank),
            problem: slice_problem,
            input_indices,
            tag_mapping: None,
        }
    }
}
