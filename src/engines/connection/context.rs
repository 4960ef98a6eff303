//! The inputs that the steps with a cost share.

use super::cost_bound::CostBound;
use super::matrix::Matrix;
use super::mode::Mode;
use super::ranking::Ranker;
use super::substitution::Substitution;
use super::tableau::Tableau;

/// The parts of a search that extension, rewriting and look-ahead all use. It has no methods: each
/// part maintains its own invariants.
pub struct StepContext<'a> {
    pub matrix: &'a Matrix,
    pub mode: &'a Mode,
    pub tableau: Tableau,
    pub substitution: Substitution<'a>,
    pub ranker: Ranker<'a>,
    pub bound: CostBound,
    /// The work done so far, apart from that of `ranker`.
    pub ticks: u64,
}
