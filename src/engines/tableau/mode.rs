//! The options of a tableau search.
//!
//! As in Satallax, a delay is added to a command's priority, and a lower priority runs first. The
//! keys of a strategy file call a term's generation its age.

use crate::engines::common::options::{choice, mode};
use crate::guidance::OutcomeCounts;
use crate::prepare::UnfoldLevel;

choice! {
    /// Selects the subterms of a pattern clause that are triggers.
    TriggerSelection {
        /// The smallest subterms for each set of variables.
        Minimal,
        /// The atoms and the sides of equations.
        Maximal,
    }
    /// Selects how a formula is normalized before it is hashed into a classifier label.
    Postprocessing {
        /// A formula with a fresh constant has no label.
        Drop,
        /// All constants are numbered in order of appearance.
        Anonymous,
        /// Fresh constants are numbered in order of appearance.
        Fresh,
        /// Only axioms have a label.
        Axioms,
    }
    /// Selects how the example counts of a label become its rank.
    Ranking {
        /// The weighted number of positive examples.
        Positives,
        /// The weighted sum of the numbers of positive and negative examples.
        Pairs,
        /// The rank of `Pairs`, multiplied by its confidence.
        Confident,
        /// The smoothed fraction of positive examples, relative to that of an unknown label.
        Lift,
    }
    /// Selects the features that describe a problem to the classifier.
    FeatureSet {
        None,
        /// The axioms of the problem.
        Axioms,
        /// The symbols of the conjecture.
        Symbols,
    }
}

mode! {
    /// The definitions to unfold: "none", "logical", "constants" or "all".
    unfold: UnfoldLevel = UnfoldLevel::Constants;
    /// A definition that unfolds to more than this many nodes remains an axiom.
    max_unfolded_size as "unfold_size": u16 = 470, in 1..=65_000;
    /// The number of times that a pattern clause may distribute a disjunction over a conjunction.
    max_distributions as "forks": u32 = 1, in 0..=8;
    /// Whether disjunctions are also distributed over equivalences.
    distribute_equivalences as "fork_equivalences": bool = false;
    /// Whether universal quantifiers inside a disjunction become variables of the pattern clause.
    prenex: bool = true;
    /// The subterms that are triggers for E-matching: "minimal" or "maximal".
    trigger_selection as "triggers": TriggerSelection = TriggerSelection::Minimal;
    /// Whether an instance is relevant only on branches that have the term that it matched.
    use_anchors as "anchors": bool = true;

    /// The number of commands in a round, before `batch_growth` is applied.
    base_batch_size as "batch": u32 = 39, in 1..=100_000;
    /// The number of additional commands in a round for each term on the branch.
    @Both batch_size_per_term as "batch_growth": f32 = 0.075, in 0.0..=10.0;
    /// The increase of the priority threshold after a round with too few commands within it.
    @Both threshold_step as "horizon_step": f32 = 0.68, in 0.05..=10.0;
    /// The ticks that one pattern clause may spend in a round, for each term on the branch.
    ticks_per_term as "effort": u64 = 9, in 1..=10_000;
    /// The factor by which that budget grows after a round that exceeded it and ran few commands.
    tick_budget_growth as "effort_growth": f32 = 1.3, in 1.01..=10.0;
    /// One round in this many matches all terms. The others match only the new ones.
    full_round_interval as "match_interval": u32 = 1, in 1..=100;
    /// The maximum random delay of an instance.
    noise: f32 = 0.16, in 0.0..=10.0;

    /// The generation (age) of the terms of the axioms. The goal's terms have generation 0.
    axiom_generation as "axiom_age": f32 = 2.5, in 0.0..=20.0;
    /// The weight in a command's priority of the generation of the terms that it uses.
    @Both generation_weight as "age_weight": f32 = 0.76, in 0.05..=4.0;
    /// The delay of every instance.
    instance_delay: f32 = 0.39, in 0.05..=10.0;
    /// The delay of an axiom and of its instances.
    axiom_delay: f32 = 0.36, in 0.0..=10.0;
    /// The additional delay of an axiom, multiplied by the logarithm of its premise rank.
    @Both premise_delay: f32 = 0.3, in 0.0..=10.0;
    /// The additional delay of a quantified axiom that has only logical and Boolean constants.
    logic_delay: f32 = 5.1, in 0.0..=20.0;
    /// The delay of an instance, multiplied by the logarithm of its number of new terms.
    new_term_delay: f32 = 0.21, in 0.0..=10.0;
    /// The delay for each literal of an instance that has no truth value on the branch.
    unassigned_literal_delay as "open_delay": f32 = 0.2, in 0.0..=10.0;
    /// The delay of a match or a guess, multiplied by the logarithm of its rank among candidates.
    rank_delay: f32 = 1.2, in 0.05..=10.0;
    /// The delay for each trigger that an instance matches after its first.
    join_delay: f32 = 0.6, in 0.0..=10.0;
    /// The delay for matching a trigger that contains a bound variable.
    inner_trigger_delay as "inner_delay": f32 = 0.6, in 0.0..=10.0;
    /// The delay for guessing a variable that occurs in a trigger.
    guess_delay: f32 = 6.5, in 0.0..=20.0;
    /// The delay for guessing a variable or a type that no remaining trigger can bind.
    unmatchable_guess_delay as "free_guess_delay": f32 = 0.49, in 0.0..=20.0;
    /// The delay for guessing a closed subterm of the quantified formula itself.
    subterm_guess_delay as "own_guess_delay": f32 = 1.0, in 0.0..=20.0;
    /// The delay of an instance that leaves some variables quantified.
    partial_delay: f32 = 1.3, in 0.0..=20.0;
    /// The delay for a function that is built by abstracting subterms of a term.
    abstraction_delay: f32 = 0.79, in 0.0..=20.0;
    /// The delay for a Leibniz predicate, which compares its parameter with a given term.
    leibniz_delay: f32 = 0.88, in 0.0..=20.0;
    /// The delay for a function from the enumeration of λ-terms.
    enumeration_delay: f32 = 1.9, in 0.0..=20.0;
    /// The number of constants that enumerated terms may use.
    max_enumeration_constants as "enumeration_constants": usize = 12, in 0..=64;
    /// The maximum generation of a term from which those constants are taken.
    max_enumeration_generation as "enumeration_age": f32 = 20.0, in 0.0..=20.0;
    /// The delay of mating, which compares the functions in a true and a false atom.
    mate_delay: f32 = 0.54, in 0.0..=20.0;
    /// The delay of confrontation, which compares the functions in two disequal terms.
    confront_delay: f32 = 0.43, in 0.0..=20.0;
    /// The delay of decomposition, which compares the functions in any two terms with one head.
    decompose_delay: f32 = 2.7, in 0.0..=20.0;
    /// The delay of the axiom for a choice or description term.
    choice_delay: f32 = 0.32, in 0.0..=20.0;

    /// How formulas become classifier labels: "drop", "anonymous", "fresh" or "axioms".
    @Guidance postprocessing: Postprocessing = Postprocessing::Fresh;
    /// How the example counts of a label become its rank: "positives", "pairs", "confident" or
    /// "lift".
    @Guidance ranking: Ranking = Ranking::Lift;
    /// Under "lift", the fraction of positive examples that is expected of an unknown label.
    @Guidance prior_rate: f32 = 0.1, in 0.001..=1.0;
    /// The features that describe a problem to the classifier: "none", "axioms" or "symbols".
    @Guidance features: FeatureSet = FeatureSet::None;
    /// σ_p, the weight of a positive example in a rank.
    @Guidance positive_weight: f32 = 1.0, in 0.0..=1000.0;
    /// σ_n, the weight of a negative example in a rank.
    @Guidance negative_weight: f32 = -1.0, in -1000.0..=0.0;
    /// The weight in a rank of the naive Bayes score of the problem's features.
    @Guidance feature_weight: f32 = 1.0, in 0.0..=10.0;
    /// The weight in a priority of the rank of an axiom.
    @Guidance axiom_guidance: f32 = 0.1, in 0.0..=10.0;
    /// The weight in a priority of the rank of a pattern clause.
    @Guidance pattern_guidance: f32 = 0.1, in 0.0..=10.0;
    /// The weight in a priority of the rank of a trigger, independently of its pattern clause.
    @Guidance shape_guidance: f32 = 0.25, in 0.0..=10.0;
    /// The weight in a priority of the rank of a pattern clause paired with its first trigger.
    @Guidance trigger_guidance: f32 = 0.3, in 0.0..=10.0;
    /// The weight in a priority of the rank of a pattern clause paired with the pattern clause that
    /// created the matched term.
    @Guidance sequel_guidance: f32 = 0.2, in 0.0..=10.0;
    /// The weight in a priority of the rank of a ground instance.
    @Guidance lemma_guidance: f32 = 0.1, in 0.0..=10.0;
    /// The maximum absolute change that one rank may make to a priority.
    @Guidance max_shift: f32 = 4.0, in 0.0..=20.0;
    /// The weight in a priority of the command network's score for the pattern clause and the first
    /// trigger of an instance.
    @Both start_network_weight as "start_network": f32 = 0.7, in 0.0..=10.0;
    /// The weight in a priority of the amount by which the network's score for a whole instance
    /// differs from that.
    @Both match_network_weight as "match_network": f32 = 0.5, in 0.0..=10.0;
    /// The maximum absolute change that each of these two may make to a priority.
    @Fixed max_network_shift: f32 = 8.0, in 0.0..=40.0;
}

impl Mode {
    /// Returns the amount to add to a priority for a label with these example `counts` and this
    /// naive Bayes `feature_score`. `weight` is the value of one of the `_guidance` options.
    pub fn compute_priority_shift(
        &self,
        weight: f32,
        counts: OutcomeCounts,
        feature_score: f32,
    ) -> f32 {
        let score = self.compute_log_rank(counts) + self.feature_weight * feature_score.max(0.0);
        (-weight * score).clamp(-self.max_shift, self.max_shift)
    }

    /// Returns the signed logarithm of the rank, since `counts` grow with the size of the library.
    fn compute_log_rank(&self, counts: OutcomeCounts) -> f32 {
        let positive = self.positive_weight * counts.positive as f32;
        let negative = self.negative_weight * counts.negative as f32;
        let rank = match self.ranking {
            Ranking::Positives => positive,
            Ranking::Pairs => positive + negative,
            Ranking::Confident => counts.rank((self.positive_weight, self.negative_weight)),
            Ranking::Lift => return counts.compute_log_lift(self.prior_rate),
        };
        rank.abs().ln_1p().copysign(rank)
    }

    /// Returns the delay of the candidate at `rank`, which is 0 for the first candidate.
    #[inline]
    pub(super) fn compute_rank_delay(&self, rank: f32) -> f32 {
        self.rank_delay * (1.0 + rank).ln()
    }
}
