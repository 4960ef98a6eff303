//! The adaptive bounds of a round, which grow after a round that has found too few commands.

use super::mode::Mode;

/// A search that finds no command up to this priority is exhausted.
const MAX_PRIORITY_THRESHOLD: f32 = 200.0;
/// The tick budget counts this many terms in addition to those of the branch.
const BASE_TERM_COUNT: usize = 200;
/// The fraction of a step by which the threshold rises after a full queue has lowered it.
const MIN_STEP_FRACTION: f32 = 0.25;
/// The tick budget can grow after a round that runs less than this fraction of its capacity.
const LOW_FILL_RATIO: f32 = 0.25;

pub struct RoundBounds {
    priority_threshold: f32,
    ticks_per_term: f32,
    /// The number of consecutive rounds that stayed within their budget and ran no command.
    idle_round_count: u32,
}

impl RoundBounds {
    pub fn new(mode: &Mode) -> Self {
        Self {
            priority_threshold: mode.instance_delay,
            ticks_per_term: mode.ticks_per_term as f32,
            idle_round_count: 0,
        }
    }

    /// Returns the greatest priority of a command that the next round generates.
    pub fn priority_threshold(&self) -> f32 {
        self.priority_threshold
    }

    /// Returns the ticks that one pattern clause may spend on a branch with `term_count` terms.
    pub fn compute_tick_budget(&self, term_count: usize) -> u64 {
        (self.ticks_per_term * (BASE_TERM_COUNT + term_count) as f32) as u64
    }

    pub fn is_exhausted(&self) -> bool {
        self.priority_threshold > MAX_PRIORITY_THRESHOLD && self.idle_round_count > 0
    }

    /// Updates the bounds after a round whose queue ended with `final_threshold`. `fill_ratio` is
    /// the number of commands run, as a fraction of the queue's capacity.
    pub fn update(
        &mut self,
        mode: &Mode,
        final_threshold: f32,
        fill_ratio: f32,
        exceeded_tick_budget: bool,
    ) {
        debug_assert!(
            (0.0..=1.0).contains(&fill_ratio),
            "fill_ratio is {fill_ratio}"
        );
        if fill_ratio == 0.0 && !exceeded_tick_budget {
            self.idle_round_count += 1;
        } else {
            self.idle_round_count = 0;
        }
        let step_count = MIN_STEP_FRACTION + 1.0 - fill_ratio + self.idle_round_count as f32;
        self.priority_threshold = final_threshold + mode.threshold_step * step_count;

        if exceeded_tick_budget && fill_ratio < LOW_FILL_RATIO {
            self.ticks_per_term *= mode.tick_budget_growth;
        } else if fill_ratio == 1.0 {
            let reduced = self.ticks_per_term / mode.tick_budget_growth;
            self.ticks_per_term = reduced.max(mode.ticks_per_term as f32);
        }
    }
}
