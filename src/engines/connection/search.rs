//! Iterative deepening: each iteration tries every start clause under one cost bound.
//!
//! The start clauses are first those of the conjecture. If an iteration with them rejects no step
//! for its cost, they are replaced by the negative clauses, from one of which every unsatisfiable
//! matrix has a closed tableau. The search is exhausted when that happens again.

use super::backtracking::{BacktrackingSearch, TableauStatus};
use super::decoder::decode_model;
use super::ground::{GroundInstances, GroundRefutation};
use super::ids::ClauseId;
use super::mode::Mode;
use super::proof::ConnectionProof;
use super::slice::CompiledSlice;
use super::substitution::STACK_BYTES;
use crate::engines::{Progress, Proof, Search, SearchMode, SearchStatistics};
use crate::logic::{Incompleteness, Problem};
use crate::premises::DerivedLiterals;
use rand::seq::SliceRandom;

/// The number of ticks between two polls of the resource limits.
const POLL_INTERVAL_TICKS: u64 = 20_000;
/// A grounding search discards its instances when it has more than this many, to bound its memory.
const MAX_INSTANCE_COUNT: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum StartSet {
    /// The clauses of the negated conjecture, and any empty clause.
    Conjecture,
    Negative,
}

#[derive(Clone, Copy)]
struct StartClause {
    clause: ClauseId,
    cost: f32,
}

/// The progress of the current iteration.
#[derive(Default)]
struct Iteration {
    /// The index of the start clause in use, or of the next one if no tableau is in progress.
    start_clause_index: usize,
    /// The tick count at which the tableau in progress is abandoned, if there is such a tableau.
    restart_deadline: Option<u64>,
    has_abandoned_tableau: bool,
    initial_ticks: u64,
    initial_instance_count: usize,
}

pub struct ConnectionSearch<'a> {
    problem: &'a Problem,
    slice: &'a CompiledSlice,
    mode: &'a Mode,
    backtracking: BacktrackingSearch<'a>,
    start_set: StartSet,
    start_clauses: Vec<StartClause>,
    iteration: Iteration,
    /// The reasons for incompleteness, apart from those that `backtracking` reports.
    incompleteness: Incompleteness,
}

impl<'a> ConnectionSearch<'a> {
    pub fn new(problem: &'a Problem, slice: &'a CompiledSlice, mode: &'a Mode, seed: u64) -> Self {
        let matrix = slice.matrix();
        let mut search = Self {
            problem,
            slice,
            mode,
            backtracking: BacktrackingSearch::new(matrix, mode, slice.guide(), seed),
            start_set: StartSet::Conjecture,
            start_clauses: Vec::new(),
            iteration: Iteration::default(),
            incompleteness: matrix.incompleteness()
                | mode.compute_incompleteness(matrix.has_equations()),
        };
        search.select_start_clauses(StartSet::Conjecture);
        search
    }

    /// Searches until the tick count reaches `tick_limit`.
    fn run_until(&mut self, tick_limit: u64) -> Progress<Box<GroundRefutation<'a>>> {
        while self.backtracking.ticks() < tick_limit {
            if let Some(restart_deadline) = self.iteration.restart_deadline {
                if let Some(refutation) = self.continue_tableau(tick_limit, restart_deadline) {
                    return Progress::Proved(refutation);
                }
            } else if let Some(&start) = self.start_clauses.get(self.iteration.start_clause_index) {
                self.backtracking.start_tableau(start.clause, start.cost);
                self.iteration.restart_deadline = Some(match self.mode.restart_ticks {
                    0 => u64::MAX,
                    restart_ticks => self.backtracking.ticks() + restart_ticks,
                });
            } else if !self.start_next_iteration() {
                return Progress::Exhausted(
                    self.incompleteness | self.backtracking.incompleteness(),
                );
            }
        }
        Progress::Paused
    }

    /// Continues the tableau in progress, and moves on to the next start clause if it ends.
    fn continue_tableau(
        &mut self,
        tick_limit: u64,
        restart_deadline: u64,
    ) -> Option<Box<GroundRefutation<'a>>> {
        let refutation = match self.backtracking.run(tick_limit.min(restart_deadline)) {
            TableauStatus::Paused if self.backtracking.ticks() < restart_deadline => return None,
            TableauStatus::Paused => {
                self.iteration.has_abandoned_tableau = true;
                None
            }
            TableauStatus::Failed => None,
            TableauStatus::InstancesRefuted => self.backtracking.take_instance_refutation(),
            TableauStatus::Closed => {
                // The remaining choice points are dropped, which matters if the search goes on.
                self.incompleteness |= Incompleteness::INCOMPLETE_STRATEGY;
                self.backtracking.extract_tableau_refutation()
            }
        };
        self.iteration.start_clause_index += 1;
        self.iteration.restart_deadline = None;
        refutation
    }

    /// Sets the bound and the start clauses for another iteration. Returns false if it could find
    /// nothing new.
    fn start_next_iteration(&mut self) -> bool {
        let mode = self.mode;
        let ticks = self.backtracking.ticks();
        let instance_count = self
            .backtracking
            .instances()
            .map_or(0, GroundInstances::clause_count);
        let next = Iteration {
            initial_ticks: ticks,
            initial_instance_count: instance_count,
            ..Iteration::default()
        };
        let previous = std::mem::replace(&mut self.iteration, next);
        let new_instance_count = instance_count - previous.initial_instance_count;
        let min_excess = self.backtracking.bound_mut().take_min_excess();
        if min_excess.is_none() && !previous.has_abandoned_tableau && new_instance_count == 0 {
            return self.continue_after_fixpoint();
        }

        if let Some(min_excess) = min_excess {
            let bound = self.backtracking.bound_mut();
            if mode.grounding {
                let iteration_ticks = ticks - previous.initial_ticks;
                if iteration_ticks > new_instance_count as u64 * mode.max_ticks_per_instance {
                    bound.increase(mode.bound_increment);
                }
            } else if !previous.has_abandoned_tableau {
                bound.increase(min_excess.max(mode.bound_increment));
            }
        }
        if mode.noise > 0.0 {
            self.start_clauses.shuffle(self.backtracking.random_mut());
        }
        if instance_count > MAX_INSTANCE_COUNT {
            self.backtracking.clear_instances();
            self.iteration.initial_instance_count = 0;
        }
        true
    }

    /// Handles an iteration that has omitted nothing and found no new instance. Returns false if
    /// the search is exhausted.
    fn continue_after_fixpoint(&mut self) -> bool {
        // The instances may be unsatisfiable already. More iterations let the solver decide that.
        if self
            .backtracking
            .instances()
            .is_some_and(GroundInstances::is_model_unchecked)
        {
            return true;
        }
        if self.start_set == StartSet::Negative {
            return false;
        }
        self.select_start_clauses(StartSet::Negative);
        true
    }

    /// Lists the clauses of `start_set` in ascending order of cost, and resets the bound.
    fn select_start_clauses(&mut self, start_set: StartSet) {
        let matrix = self.slice.matrix();
        self.start_set = start_set;
        self.start_clauses.clear();
        for (index, clause) in matrix.clauses().iter().enumerate() {
            let is_start_clause = match start_set {
                StartSet::Conjecture => clause.is_conjecture() || clause.literals.is_empty(),
                StartSet::Negative => matrix.is_negative(clause),
            };
            if is_start_clause {
                let cost = if matrix.is_negative(clause) {
                    0.0
                } else {
                    self.mode.positive_start_cost
                };
                self.start_clauses.push(StartClause {
                    clause: ClauseId::new(index),
                    cost,
                });
            }
        }
        self.start_clauses
            .sort_by(|first, second| first.cost.total_cmp(&second.cost));
        let min_cost = self.start_clauses.first().map_or(0.0, |start| start.cost);
        for start in &mut self.start_clauses {
            start.cost -= min_cost;
        }
        self.backtracking.bound_mut().reset();
    }
}

impl<'a> Search<'a> for ConnectionSearch<'a> {
    fn mode(&self) -> &'a dyn SearchMode {
        self.mode
    }

    fn run(&mut self, tick_budget: u64) -> Progress<Box<dyn Proof + '_>> {
        let tick_limit = self.backtracking.ticks().saturating_add(tick_budget);
        let progress = stacker::maybe_grow(STACK_BYTES, STACK_BYTES, || {
            while self.backtracking.ticks() < tick_limit {
                crate::limits::poll();
                let next_poll_ticks = self.backtracking.ticks() + POLL_INTERVAL_TICKS;
                let progress = self.run_until(tick_limit.min(next_poll_ticks));
                if !matches!(progress, Progress::Paused) {
                    return progress;
                }
            }
            Progress::Paused
        });
        progress.map(|refutation| -> Box<dyn Proof> {
            Box::new(ConnectionProof::new(
                refutation,
                self.problem,
                self.slice,
                self.mode,
            ))
        })
    }

    fn statistics(&self) -> SearchStatistics {
        SearchStatistics {
            ticks: self.backtracking.ticks(),
            inference_count: self.backtracking.inference_count(),
            ..SearchStatistics::default()
        }
    }

    fn extract_derived_literals(&mut self) -> Option<DerivedLiterals> {
        let instances = self.backtracking.instances()?;
        let bank = self.slice.lock_clause_form().bank.clone();
        Some(decode_model(instances, bank))
    }
}
