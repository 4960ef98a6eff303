//! The data that the steps of the search for instances share.
//!
//! A [`PartialInstance`] is copied at each step, so backtracking needs no undo. A [`MatchContext`]
//! holds the branch, the bindings and the bounds that prune the search.

use super::bindings::Bindings;
use crate::engines::common::egraph::NodeId;
use crate::engines::tableau::branch::Branch;
use crate::engines::tableau::candidates::CandidateTerms;
use crate::engines::tableau::formulas::Tableau;
use crate::engines::tableau::mode::Mode;
use crate::engines::tableau::queue::{CommandQueue, Cost};
use crate::engines::tableau::term_index::TermIndex;
use crate::engines::tableau::variables::{FreeVariableCache, VariableSet};
use crate::limits::with_stack_growth;
use crate::logic::{Dialect, Term};

const SUBSTITUTION_TICKS: u64 = 10;
const SUBSTITUTED_NODE_TICKS: u64 = 4;

/// The state of an instance under construction.
#[derive(Clone, Copy)]
pub struct PartialInstance {
    pub bound: VariableSet,
    /// The value of `bound` when the literals were last evaluated.
    pub evaluated: Option<VariableSet>,
    pub cost: Cost,
    /// The number of terms in the evaluated literals that are not on the branch.
    pub new_term_count: u32,
    /// The number of evaluated literals that have no truth value on the branch.
    pub unassigned_literal_count: u8,
    /// Whether a value has been guessed.
    pub is_guessed: bool,
    /// The part of the delay of `cost` that comes from the command network.
    pub network_shift: f32,
    /// The most recently added of the branch's nodes that the instance depends on.
    pub anchor: NodeId,
    /// A bit for each trigger that has been matched or must be skipped.
    pub used_triggers: u32,
    /// The index of the current step among the steps in progress.
    pub step_index: usize,
    /// Whether the alternatives of the current step are delayed according to their rank.
    is_ranked: bool,
}

impl PartialInstance {
    pub fn new(cost: Cost) -> Self {
        Self {
            bound: VariableSet::EMPTY,
            evaluated: None,
            cost,
            new_term_count: 0,
            unassigned_literal_count: 0,
            is_guessed: false,
            network_shift: 0.0,
            anchor: NodeId::TRUE,
            used_triggers: 0,
            step_index: 0,
            is_ranked: false,
        }
    }

    #[inline]
    pub fn add_delay(self, delay: f32) -> Self {
        Self {
            cost: self.cost.add_delay(delay),
            ..self
        }
    }
}

/// The results of evaluating terms under the current bindings.
#[derive(Default)]
pub struct EvaluationCache {
    /// Indexed by term. An entry is valid if its first component equals `timestamp`.
    entries: Vec<(u32, Option<NodeId>)>,
    timestamp: u32,
    new_term_count: u32,
}

impl EvaluationCache {
    /// Invalidates all entries. It must be called between a change of bindings and an evaluation.
    #[inline]
    pub fn invalidate(&mut self) {
        self.timestamp = self.timestamp.wrapping_add(1);
        self.new_term_count = 0;
    }

    /// Returns the cached result for `term`. `term_count` is the size of the bank.
    #[inline]
    pub fn get(&mut self, term: Term, term_count: usize) -> Option<Option<NodeId>> {
        if self.entries.len() <= term.index() {
            self.entries.resize(term_count, (0, None));
        }
        let (timestamp, root) = self.entries[term.index()];
        (timestamp == self.timestamp).then_some(root)
    }

    /// Caches the result for a `term` that has been passed to [`Self::get`].
    #[inline]
    pub fn insert(&mut self, term: Term, root: Option<NodeId>) {
        self.entries[term.index()] = (self.timestamp, root);
    }

    /// Returns the number of terms evaluated since the last invalidation that the branch lacks.
    pub fn new_term_count(&self) -> u32 {
        self.new_term_count
    }

    #[inline]
    pub fn count_new_terms(&mut self, count: u32) {
        self.new_term_count += count;
    }
}

/// The caches that last from one round to the next.
pub struct InstantiationCaches {
    pub free_variables: FreeVariableCache,
    evaluations: EvaluationCache,
    candidates: CandidateTerms,
}

impl InstantiationCaches {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            free_variables: FreeVariableCache::default(),
            evaluations: EvaluationCache::default(),
            candidates: CandidateTerms::new(dialect),
        }
    }
}

/// The inputs and outputs of one round of instantiation, which can be borrowed separately.
pub struct MatchContext<'a> {
    pub mode: &'a Mode,
    pub tableau: &'a mut Tableau,
    pub branch: &'a Branch,
    pub index: &'a TermIndex,
    pub queue: &'a mut CommandQueue,
    pub candidates: &'a mut CandidateTerms,
    pub evaluation_cache: &'a mut EvaluationCache,
    pub bindings: Bindings,
    variable_cache: &'a mut FreeVariableCache,
    /// For each step in progress, the weighted number of alternatives that it has tried.
    step_ranks: Vec<f32>,
    /// The search for the current pattern clause stops when the tableau reaches this tick count.
    tick_limit: u64,
}

impl<'a> MatchContext<'a> {
    pub fn new(
        mode: &'a Mode,
        tableau: &'a mut Tableau,
        branch: &'a Branch,
        index: &'a TermIndex,
        queue: &'a mut CommandQueue,
        caches: &'a mut InstantiationCaches,
    ) -> Self {
        caches.candidates.clear();
        Self {
            mode,
            tableau,
            branch,
            index,
            queue,
            candidates: &mut caches.candidates,
            evaluation_cache: &mut caches.evaluations,
            bindings: Bindings::default(),
            variable_cache: &mut caches.free_variables,
            step_ranks: Vec::new(),
            tick_limit: 0,
        }
    }

    pub fn set_tick_budget(&mut self, tick_budget: u64) {
        self.tick_limit = self.tableau.ticks() + tick_budget;
    }

    /// Raises the tick limit, if necessary, so that `tick_budget` ticks remain.
    pub fn ensure_tick_budget(&mut self, tick_budget: u64) {
        self.tick_limit = self.tick_limit.max(self.tableau.ticks() + tick_budget);
    }

    #[inline]
    pub fn has_reached_tick_limit(&self) -> bool {
        self.tableau.ticks() >= self.tick_limit
    }

    /// Runs `try_alternatives` as one step of the search, whose first alternative has rank 0.
    pub fn run_step(
        &mut self,
        mut partial: PartialInstance,
        is_ranked: bool,
        try_alternatives: impl FnOnce(&mut Self, PartialInstance),
    ) {
        partial.step_index = self.step_ranks.len();
        partial.is_ranked = is_ranked;
        self.step_ranks.push(0.0);
        with_stack_growth(|| try_alternatives(self, partial));
        self.step_ranks.pop();
    }

    /// Adds `amount` to the rank of the later alternatives of the current step of `partial`.
    #[inline]
    pub fn increase_rank(&mut self, partial: &PartialInstance, amount: f32) {
        self.step_ranks[partial.step_index] += amount;
    }

    /// Returns the cost of `partial` with the delay for its rank in the current step.
    #[inline]
    pub fn compute_ranked_cost(&self, partial: &PartialInstance) -> Cost {
        if partial.is_ranked {
            let rank = self.step_ranks[partial.step_index];
            if rank != 0.0 {
                return partial.cost.add_delay(self.mode.compute_rank_delay(rank));
            }
        }
        partial.cost
    }

    /// Returns true if the tick limit and the priority threshold allow the current step to try
    /// another alternative, which uses a term of this `generation`.
    #[inline]
    pub fn can_try_alternative(&self, partial: &PartialInstance, generation: f32) -> bool {
        !self.has_reached_tick_limit()
            && self.queue.is_within_threshold(
                self.compute_ranked_cost(partial)
                    .raise_generation(generation),
            )
    }

    /// Returns `partial` with the generation and the anchor that it has once it uses `node`.
    #[inline]
    pub fn add_dependency(&self, mut partial: PartialInstance, node: NodeId) -> PartialInstance {
        if self.branch.has_node(node) {
            partial.anchor = partial.anchor.max(node);
        }
        partial.cost = partial.cost.raise_generation(self.tableau.generation(node));
        partial
    }

    #[inline]
    pub fn get_free_variables(&mut self, term: Term) -> VariableSet {
        self.variable_cache.get(self.tableau.bank(), term)
    }

    /// Returns true if `term` is closed once the `bound` variables are replaced by their values.
    #[inline]
    pub fn is_ground(&mut self, term: Term, bound: VariableSet) -> bool {
        self.get_free_variables(term).is_subset(bound)
            && !self.tableau.bank().has_loose_indices(term)
    }

    /// Applies the bindings of the `bound` variables to `term`, and β-reduces the result.
    pub fn substitute(&mut self, term: Term, bound: VariableSet) -> Term {
        let size = u64::from(self.tableau.bank().size(term));
        self.tableau
            .add_ticks(SUBSTITUTION_TICKS + SUBSTITUTED_NODE_TICKS * size);
        self.bindings
            .substitute(self.tableau.bank_mut(), term, bound)
    }

    /// Binds `variable` to `value` in `partial`, as [`Bindings::try_bind`] does.
    #[inline]
    pub fn try_bind(&mut self, variable: Term, value: Term, partial: &mut PartialInstance) -> bool {
        self.bindings
            .try_bind(self.tableau.bank(), variable, value, &mut partial.bound)
    }
}
