//! The bound on the cost of a branch, which iterative deepening raises.

/// Lets a step whose cost equals the budget pass despite rounding.
const TOLERANCE: f32 = 1e-3;

pub struct CostBound {
    max_branch_cost: f32,
    /// The fraction of the cost of the closed branches that counts towards each open branch.
    closed_cost_fraction: f32,
    /// The least amount by which a rejected step has exceeded its budget, or infinity.
    min_excess: f32,
}

impl CostBound {
    pub fn new(closed_cost_fraction: f32) -> Self {
        Self {
            max_branch_cost: 0.0,
            closed_cost_fraction,
            min_excess: f32::INFINITY,
        }
    }

    pub fn reset(&mut self) {
        self.max_branch_cost = 0.0;
    }

    pub fn increase(&mut self, increment: f32) {
        self.max_branch_cost += increment;
    }

    /// Returns the greatest cost of a next step on a branch that has cost `branch_cost` so far, in
    /// a tableau that has cost `tableau_cost`.
    #[inline(always)]
    pub fn compute_budget(&self, branch_cost: f32, tableau_cost: f32) -> f32 {
        let closed_cost = tableau_cost - branch_cost;
        self.max_branch_cost + TOLERANCE - branch_cost - self.closed_cost_fraction * closed_cost
    }

    /// Returns true if `cost` is within `budget`, and otherwise records the rejection.
    #[inline]
    pub fn try_admit(&mut self, cost: f32, budget: f32) -> bool {
        debug_assert!(!cost.is_nan());
        if cost > budget {
            self.record_rejection(cost, budget);
            return false;
        }
        true
    }

    /// Records that a step with this `cost` is left to a later iteration.
    #[inline]
    pub fn record_rejection(&mut self, cost: f32, budget: f32) {
        self.min_excess = self.min_excess.min(cost - budget);
    }

    /// Returns the least increase of the bound that admits a step rejected since the last call, or
    /// `None` if no step has been rejected.
    pub fn take_min_excess(&mut self) -> Option<f32> {
        let min_excess = std::mem::replace(&mut self.min_excess, f32::INFINITY);
        min_excess.is_finite().then_some(min_excess)
    }
}
