//! The options of a connection search.

use crate::engines::common::options::{choice, mode};
use crate::guidance::OutcomeCounts;
use crate::logic::Incompleteness;

choice! {
    /// A restriction on backtracking into a goal that has been closed.
    Cut {
        None,
        /// A closed goal may be closed again only by another first step.
        Exclusive,
        /// A closed goal is never closed again.
        Inclusive,
    }
    /// The treatment of equality.
    Equality {
        /// The matrix has the axioms of symmetry, transitivity and congruence.
        Axioms,
        /// Equations rewrite goals, and connect in both orientations.
        Rewriting,
    }
    /// The order in which the literals of a clause are closed.
    GoalOrder {
        Written,
        Shuffled,
        /// The goal with the fewest candidates for extension comes first.
        Fewest,
    }
}

mode! {
    /// Backtracking into a goal that an extension has closed: "none" allows every alternative,
    /// "exclusive" only another first step, and "inclusive" no alternative.
    extension_cut as "cut": Cut = Cut::None;
    /// Never backtrack into a goal that a reduction has closed.
    reduction_cut: bool = false;
    /// The treatment of equality: "axioms" (symmetry, transitivity and congruence) or "rewriting".
    equality: Equality = Equality::Rewriting;
    /// The literal of a clause to close first: the first as "written", a random one ("shuffled"),
    /// or the one with the "fewest" candidates for extension.
    goal_order: GoalOrder = GoalOrder::Fewest;

    /// The cost of an extension with a ground clause. Other clauses cost 1.
    ground_cost: f32 = 0.5, in 0.0..=1.0;
    /// The cost of an extension with a unit clause.
    unit_cost: f32 = 0.2, in 0.0..=1.0;
    /// The additional cost of a rewriting step.
    rewrite_cost: f32 = 1.5, in 0.1..=20.0;
    /// The additional cost of rewriting with an equation on the branch.
    branch_equation_cost as "branch_cost": f32 = 1.5, in 0.0..=1000.0;
    /// The cost of a start clause that has a positive literal.
    positive_start_cost: f32 = 1.5, in 0.0..=20.0;
    /// The additional cost of a step per unit of its negative log-probability among the candidates.
    log_probability_cost as "surprise_cost": f32 = 0.5, in 0.0..=10.0;
    /// The fraction of the cost of the closed branches that counts towards each open branch.
    closed_cost_fraction as "carry": f32 = 0.0, in 0.0..=1.0;
    /// The minimum increase of the cost bound from one iteration to the next.
    bound_increment as "deepening": f32 = 0.5, in 0.05..=20.0;
    /// The maximum number of steps that are tried for one goal. The best ranked are kept.
    max_alternative_count as "width": u32 = 1_000_000, in 1..=1_000_000;
    /// Rewriting steps that cost this much more than the cheapest one for their goal are pruned.
    rewrite_cost_window as "window": f32 = 4.0, in 0.0..=1000.0;
    /// The number of ticks after which the search moves on to the next start clause. With 0, there
    /// is no limit.
    restart_ticks as "restart": u64 = 0, in 0..=1_000_000_000;
    /// The scale of the random noise in the order of steps, in units of cost.
    noise: f32 = 0.0, in 0.0..=100.0;

    /// Collect ground instances in a SAT solver, and skip the goals that its model falsifies.
    grounding: bool = false;
    /// Also collect instances that have variables, with one constant in place of every variable.
    ground_variables: bool = false;
    /// With grounding, the bound increases after an iteration that took more than this many ticks
    /// per new instance.
    max_ticks_per_instance as "stale": u64 = 250, in 0..=1_000_000;
    /// After a congruence closure check of the SAT model, the next one is delayed by this multiple
    /// of the check's ticks. With 0, there are no checks.
    congruence_delay_factor as "closure": u64 = 8, in 0..=1000;
    /// The number of ground atoms that are sampled as matches for a goal with variables.
    ground_match_count as "recall": u32 = 32, in 0..=1000;
    /// The priority of matching a ground atom over other steps, in units of cost.
    ground_match_bonus as "recall_lead": f32 = 4.0, in -100.0..=100.0;
    /// The priority that a ground match loses per unit of the logarithm of the atom's weight.
    ground_match_weight_penalty as "recall_heft": f32 = 1.5, in 0.0..=100.0;

    /// The weight in a step's logit of its clause's syntactic features, such as its length.
    syntactic_weight as "form_weight": f32 = 1.0, in 0.0..=10.0;
    /// The weight in a step's logit of the logarithm of its premise's rank.
    premise_weight: f32 = 1.0, in 0.0..=10.0;
    /// The fraction of a step's logit that is replaced by the score of the extension network.
    @Both network_weight as "network": f32 = 0.7, in 0.0..=1.0;
    /// The weight in a step's logit of the learned model. With 0, the mode ignores the store.
    @Guidance learned_weight: f32 = 0.7, in 0.0..=10.0;
    /// The cost of a step that no stored proof has used under the symbols on the current path.
    @Guidance path_cost: f32 = 0.3, in 0.0..=10.0;
    /// The exponent of the learned edge weights in a term's weight. With 0, weight is size.
    @Guidance edge_power: f32 = 2.0, in 0.0..=10.0;
    /// Naive Bayes' σ: the log-likelihood of a feature that has never occurred with a label.
    @Guidance sigma: f32 = -4.0, in -30.0..=-0.1;
    /// σ_p: the weight of a positive example in the pair rank.
    @Guidance positive_weight: f32 = OutcomeCounts::DEFAULT_WEIGHTS.0, in 0.0..=1000.0;
    /// σ_n: the weight of a negative example in the pair rank.
    @Guidance negative_weight: f32 = OutcomeCounts::DEFAULT_WEIGHTS.1, in -1000.0..=0.0;
}

impl Mode {
    /// Returns the incompleteness that the options cause on a matrix with or without a positive
    /// equation. Options that prune only in some states report that when they do.
    pub(super) fn compute_incompleteness(&self, has_equations: bool) -> Incompleteness {
        let is_complete = self.extension_cut == Cut::None
            && !self.reduction_cut
            && !self.grounding
            && (self.equality == Equality::Axioms || !has_equations);
        if is_complete {
            Incompleteness::empty()
        } else {
            Incompleteness::INCOMPLETE_STRATEGY
        }
    }
}
