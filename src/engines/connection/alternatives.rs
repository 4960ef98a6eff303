//! The stack of the steps that are listed for the goals of the tableau, in the order of trial.

use super::cost_bound::CostBound;
use super::ids::ContrapositiveId;
use super::mode::Mode;
use super::ranking::{CandidateList, Ranker, SymbolSet};
use super::tableau::Step;
use crate::logic::Incompleteness;
use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;
use std::sync::LazyLock;

const SORT_TICKS_PER_ALTERNATIVE: u64 = 1;

/// Evenly spaced quantiles of the Gumbel distribution, negated.
static GUMBEL_QUANTILES: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|index| (-((index as f32 + 0.5) / 256.0).ln()).ln()));

#[derive(Clone, Copy)]
pub struct Alternative {
    pub step: Step,
    pub cost: f32,
    /// Alternatives are tried in ascending order of this key.
    pub sort_key: f32,
}

impl Alternative {
    #[inline]
    pub fn new(step: Step, cost: f32) -> Self {
        Self {
            step,
            cost,
            sort_key: cost,
        }
    }
}

/// How the candidates for one goal get their final costs, and which of them are kept.
#[derive(Clone, Copy)]
pub struct CandidateFilter {
    /// The softmax normalizer, which is added to each cost.
    pub normalizer: f32,
    /// The symbols on the goal's path, which determine each candidate's path cost.
    pub path_symbols: SymbolSet,
    /// A candidate that costs more is left to a later iteration.
    pub budget: f32,
    /// A candidate that costs more is pruned in every iteration.
    pub pruning_threshold: f32,
}

#[derive(Default)]
pub struct AlternativeStack {
    alternatives: Vec<Alternative>,
    /// Has `INCOMPLETE_STRATEGY` once a step has been pruned that no higher bound would admit.
    incompleteness: Incompleteness,
}

impl AlternativeStack {
    pub fn incompleteness(&self) -> Incompleteness {
        self.incompleteness
    }

    #[inline]
    pub fn len(&self) -> u32 {
        self.alternatives.len() as u32
    }

    #[inline]
    pub fn get(&self, index: u32) -> Alternative {
        self.alternatives[index as usize]
    }

    #[inline]
    pub fn truncate(&mut self, length: u32) {
        self.alternatives.truncate(length as usize);
    }

    #[inline]
    pub fn push(&mut self, alternative: Alternative) {
        self.alternatives.push(alternative);
    }

    /// Pushes `make_step` of each candidate in `list` that passes `filter`.
    #[inline]
    pub fn push_candidates(
        &mut self,
        ranker: &Ranker,
        bound: &mut CostBound,
        list: &CandidateList,
        filter: CandidateFilter,
        make_step: impl Fn(ContrapositiveId) -> Step,
    ) {
        if list.is_truncated {
            self.incompleteness |= Incompleteness::INCOMPLETE_STRATEGY;
        }
        let mut path_cost_cache = None;
        for candidate in ranker.candidates(list) {
            let mut cost = candidate.cost + filter.normalizer;
            // The list is sorted by this part of the cost.
            if !self.try_admit(bound, cost, &filter) {
                break;
            }
            let path_cost = path_cost_cache
                .get_or_insert_with(|| ranker.make_path_cost_function(filter.path_symbols));
            if let Some(compute_path_cost) = path_cost {
                cost += compute_path_cost(candidate);
            }
            if self.try_admit(bound, cost, &filter) {
                self.push(Alternative::new(make_step(candidate.contrapositive), cost));
            }
        }
    }

    #[inline]
    fn try_admit(&mut self, bound: &mut CostBound, cost: f32, filter: &CandidateFilter) -> bool {
        if cost > filter.pruning_threshold {
            self.incompleteness |= Incompleteness::INCOMPLETE_STRATEGY;
            return false;
        }
        bound.try_admit(cost, filter.budget)
    }

    /// Adds Gumbel noise to the sort keys from index `start` on. Sorting then samples an order from
    /// the softmax of the keys.
    #[inline]
    pub fn add_noise(&mut self, start: u32, scale: f32, random: &mut Xoshiro256PlusPlus) {
        for alternative in &mut self.alternatives[start as usize..] {
            alternative.sort_key += scale * GUMBEL_QUANTILES[usize::from(random.random::<u8>())];
        }
    }

    /// Sorts the alternatives from index `start` on, and keeps as many as `mode` allows.
    #[inline]
    pub fn sort_and_prune(&mut self, start: u32, mode: &Mode, ticks: &mut u64) {
        let start = start as usize;
        let count = self.alternatives.len() - start;
        if count <= 1 {
            return;
        }
        let compare_keys =
            |first: &Alternative, second: &Alternative| first.sort_key.total_cmp(&second.sort_key);
        let max_count = mode.max_alternative_count as usize;
        if count > max_count {
            self.alternatives[start..].select_nth_unstable_by(max_count, compare_keys);
            self.alternatives.truncate(start + max_count);
            self.incompleteness |= Incompleteness::INCOMPLETE_STRATEGY;
        }
        self.alternatives[start..].sort_unstable_by(compare_keys);
        *ticks += SORT_TICKS_PER_ALTERNATIVE * count as u64;
    }
}
