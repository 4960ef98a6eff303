//! The passive set: priority queues that each hold every passive clause, in a weighted round-robin.
//!
//! A clause that leaves the set stays in the heaps, and is skipped when it reaches the top.

use super::clause_view::ClauseView;
use super::evaluator::ClauseEvaluator;
use super::term_weigher::TermWeigher;
use super::weight::{compute_clause_weight, depends_on_ordering, has_priority};
use crate::engines::saturation::clause::{ClauseId, ClauseStatus};
use crate::engines::saturation::clause_store::ClauseStore;
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::mode::{QueueOptions, WeightFunction};
use crate::engines::saturation::ordering::TermOrdering;
use crate::engines::saturation::relocation::{Liveness, Relocation};
use crate::engines::saturation::terms::TermTable;
use rand::distr::Open01;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

/// Added to a negated log odds, so that the weight is positive.
const LOG_ODDS_OFFSET: f32 = 64.0;

const PUSH_COST: u64 = 10;
const PUSH_COST_PER_LITERAL: u64 = 3;
const POP_COST: u64 = 50;

/// A heap entry. From the high bit down: whether the clause lacks priority, its weight, its id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct QueueKey(u64);

impl QueueKey {
    fn new(has_priority: bool, weight: f32, id: ClauseId) -> Self {
        // The bits of non-negative floats are ordered like their values. `abs` clears a -0.0.
        let weight_bits = weight.max(0.0).abs().to_bits();
        Self(u64::from(!has_priority) << 63 | u64::from(weight_bits) << 32 | id.index() as u64)
    }

    fn clause(&self) -> ClauseId {
        ClauseId::from_index(self.0 as u32 as usize)
    }

    fn with_clause(self, id: ClauseId) -> Self {
        Self(self.0 & !u64::from(u32::MAX) | id.index() as u64)
    }
}

struct PassiveQueue {
    options: QueueOptions,
    heap: BinaryHeap<Reverse<QueueKey>>,
    /// The clauses that await a learned score. Many are deleted before the queue is next used.
    unscored: Vec<ClauseId>,
    score_buffer: Vec<f32>,
    random: Xoshiro256PlusPlus,
}

impl PassiveQueue {
    fn push(&mut self, view: &ClauseView, weight: f32, id: ClauseId) {
        let has_priority = has_priority(self.options.priority_function, view);
        self.heap
            .push(Reverse(QueueKey::new(has_priority, weight, id)));
    }

    fn score_pending(
        &mut self,
        evaluator: &mut ClauseEvaluator,
        weigher: &mut TermWeigher,
        terms: &TermTable,
        clauses: &ClauseStore,
    ) {
        let mut ids = std::mem::take(&mut self.unscored);
        ids.retain(|&id| clauses[id].is_selectable());
        let weight_function = self.options.weight_function;
        evaluator.score_clauses(
            weight_function,
            terms,
            clauses,
            &ids,
            &mut self.score_buffer,
        );
        for (index, &id) in ids.iter().enumerate() {
            let view = ClauseView::new(terms, clauses, id);
            let weight = self.convert_score(weigher, &view, self.score_buffer[index]);
            self.push(&view, weight, id);
        }
        ids.clear();
        self.unscored = ids;
    }

    /// Returns the weight of a clause with the learned `score`.
    fn convert_score(
        &mut self,
        weigher: &mut TermWeigher,
        view: &ClauseView,
        mut score: f32,
    ) -> f32 {
        if self.options.weight_function == WeightFunction::Mixture {
            return 1.0 - score;
        }
        if self.options.noise_scale > 0.0 {
            let uniform: f32 = self.random.sample(Open01);
            score -= self.options.noise_scale * (-uniform.ln()).ln();
        }
        let symbol_weight = compute_clause_weight(&self.options, weigher, view);
        LOG_ODDS_OFFSET - score + self.options.symbol_count_factor * symbol_weight
    }
}

/// The removal of a clause from the passive set.
#[derive(Clone, Copy)]
pub struct Pop {
    pub clause: ClauseId,
    /// The id of the first clause that was created afterwards.
    pub next_clause: ClauseId,
    /// Whether the clause became the given clause, and was not an orphan or disabled.
    pub is_selected: bool,
}

pub struct PassiveSet<'a> {
    queues: Vec<PassiveQueue>,
    /// The clauses that are selected before those of any queue.
    expedited: VecDeque<ClauseId>,
    evaluator: ClauseEvaluator<'a>,
    weigher: TermWeigher,
    current_queue_index: usize,
    /// The number of clauses selected from the current queue in this round.
    current_pick_count: u32,
    depends_on_ordering: bool,
    /// The reused buffer for the oriented literals of a clause that is being weighed.
    oriented_literals: Vec<Literal>,
    journal: Vec<Pop>,
    /// The number of leading entries of `journal` that are expedited clauses.
    expedited_count: usize,
}

impl<'a> PassiveSet<'a> {
    pub fn new(
        queue_options: Vec<QueueOptions>,
        evaluator: ClauseEvaluator<'a>,
        seed: u64,
    ) -> Self {
        debug_assert!(!queue_options.is_empty());
        let build_queue = |options| PassiveQueue {
            options,
            heap: BinaryHeap::new(),
            unscored: Vec::new(),
            score_buffer: Vec::new(),
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
        };
        Self {
            depends_on_ordering: queue_options.iter().any(depends_on_ordering),
            queues: queue_options.into_iter().map(build_queue).collect(),
            expedited: VecDeque::new(),
            evaluator,
            weigher: TermWeigher::default(),
            current_queue_index: 0,
            current_pick_count: 0,
            oriented_literals: Vec::new(),
            journal: Vec::new(),
            expedited_count: 0,
        }
    }

    pub fn evaluator_mut(&mut self) -> &mut ClauseEvaluator<'a> {
        &mut self.evaluator
    }

    /// Records the subterms of the goal clauses among `inputs`, if a queue favors them.
    pub fn register_goal(&mut self, terms: &TermTable, clauses: &ClauseStore, inputs: &[ClauseId]) {
        let mut options = self.queues.iter().map(|queue| &queue.options);
        if !options.any(TermWeigher::is_needed) {
            return;
        }
        for &id in inputs.iter().filter(|&&id| clauses[id].is_from_goal) {
            for side in ClauseView::new(terms, clauses, id).sides() {
                self.weigher.add_goal_term(terms, side);
            }
        }
    }

    pub fn memory_bytes(&self) -> usize {
        let entry_count: usize = self.queues.iter().map(|queue| queue.heap.len()).sum();
        size_of::<QueueKey>() * entry_count
            + size_of_val(&self.journal[..])
            + self.evaluator.memory_bytes()
    }

    /// Returns the removals so far, without those of the expedited clauses.
    pub fn journal(&self) -> &[Pop] {
        &self.journal[self.expedited_count..]
    }

    /// Adds the passive clause `id` to every queue.
    pub fn push(
        &mut self,
        terms: &mut TermTable,
        ordering: &mut TermOrdering,
        clauses: &ClauseStore,
        id: ClauseId,
    ) {
        debug_assert_eq!(clauses[id].status, ClauseStatus::Passive);
        let literal_count = clauses.literals(id).len() as u64;
        terms
            .charge(self.queues.len() as u64 * (PUSH_COST + PUSH_COST_PER_LITERAL * literal_count));
        let mut view = ClauseView::new(terms, clauses, id);
        if self.depends_on_ordering {
            view.literals.clone_into(&mut self.oriented_literals);
            ordering.orient_and_mark_maximal(terms, &mut self.oriented_literals);
            view.literals = &self.oriented_literals;
        }
        for queue in &mut self.queues {
            if queue.options.weight_function.is_learned() {
                queue.unscored.push(id);
            } else {
                let weight = compute_clause_weight(&queue.options, &mut self.weigher, &view);
                queue.push(&view, weight, id);
            }
        }
    }

    /// Moves the passive clause `id` ahead of all queues.
    pub fn expedite(&mut self, id: ClauseId) {
        self.expedited.push_back(id);
    }

    /// Removes and returns the best passive clause of the current queue.
    pub fn pop(&mut self, terms: &mut TermTable, clauses: &ClauseStore) -> Option<ClauseId> {
        while let Some(id) = self.expedited.pop_front() {
            if clauses[id].is_selectable() {
                self.expedited_count += 1;
                return Some(self.record_pop(clauses, id));
            }
        }
        let queue = &mut self.queues[self.current_queue_index];
        if !queue.unscored.is_empty() {
            queue.score_pending(&mut self.evaluator, &mut self.weigher, terms, clauses);
        }
        terms.charge(self.evaluator.take_cost() + self.weigher.take_cost());
        loop {
            terms.charge(POP_COST);
            let Reverse(key) = queue.heap.pop()?;
            if clauses[key.clause()].is_selectable() {
                return Some(self.record_pop(clauses, key.clause()));
            }
        }
    }

    /// Scores every passive clause, and removes the other clauses from the queues.
    pub fn prepare_ranking(&mut self, terms: &mut TermTable, clauses: &ClauseStore) {
        for queue in &mut self.queues {
            if !queue.unscored.is_empty() {
                queue.score_pending(&mut self.evaluator, &mut self.weigher, terms, clauses);
            }
            let heap = &mut queue.heap;
            heap.retain(|Reverse(key)| clauses[key.clause()].is_selectable());
        }
        terms.charge(self.evaluator.take_cost() + self.weigher.take_cost());
    }

    /// Marks the clauses that the next `selection_count` selections can take, after
    /// [`Self::prepare_ranking`]. Each queue contributes in proportion to its picks.
    pub fn mark_best(&self, clauses: &ClauseStore, selection_count: usize) -> Liveness<ClauseId> {
        let pick_counts = self.queues.iter().map(|queue| queue.options.pick_count);
        let round_count = selection_count.div_ceil(pick_counts.sum::<u32>() as usize);
        let mut best = Liveness::new(clauses.ids().len(), 0);
        for queue in &self.queues {
            let mut keys: Vec<QueueKey> = queue.heap.iter().map(|&Reverse(key)| key).collect();
            let count = round_count.saturating_mul(queue.options.pick_count as usize);
            if count < keys.len() {
                keys.select_nth_unstable(count);
                keys.truncate(count);
            }
            for key in keys {
                best.mark(key.clause());
            }
        }
        best
    }

    /// Updates all ids after [`Self::prepare_ranking`]. `clauses` must already have the new ids.
    pub fn relocate(&mut self, relocation: &Relocation<ClauseId>, clauses: &ClauseStore) {
        for queue in &mut self.queues {
            let mut keys = std::mem::take(&mut queue.heap).into_vec();
            keys.retain_mut(|Reverse(key)| {
                let mut id = key.clause();
                let is_live = relocation.try_update(&mut id);
                *key = key.with_clause(id);
                is_live && clauses[id].is_selectable()
            });
            queue.heap = keys.into();
        }
        self.expedited.retain_mut(|id| relocation.try_update(id));
        self.journal.drain(..self.expedited_count);
        self.expedited_count = 0;
        self.journal.retain_mut(|pop| {
            pop.next_clause = relocation.find_next_live(pop.next_clause);
            relocation.try_update(&mut pop.clause)
        });
        self.evaluator.clear_caches();
    }

    fn record_pop(&mut self, clauses: &ClauseStore, id: ClauseId) -> ClauseId {
        self.journal.push(Pop {
            clause: id,
            next_clause: ClauseId::from_index(clauses.ids().len()),
            is_selected: false,
        });
        id
    }

    /// Counts the last popped clause as selected, and advances the round-robin.
    pub fn record_pick(&mut self) {
        if let Some(pop) = self.journal.last_mut() {
            pop.is_selected = true;
        }
        self.current_pick_count += 1;
        if self.current_pick_count >= self.queues[self.current_queue_index].options.pick_count {
            self.current_queue_index = (self.current_queue_index + 1) % self.queues.len();
            self.current_pick_count = 0;
        }
    }
}
