//! The options of a saturation mode.

use crate::engines::common::options::{choice, mode, options};
use crate::engines::common::problem_class::ProblemClass;
use crate::prepare::UnfoldLevel;

/// The default number of clauses selected by weight for each one selected by age.
const DEFAULT_PICK_GIVEN_RATIO: u32 = 5;

choice! {
    /// How the input clauses enter the search.
    InputPolicy {
        /// They are passive, like any other clause.
        Queued,
        /// They are selected before any other clause.
        First,
        /// Set of support: the axioms are activated with no inferences among them.
        Support,
    }
    /// The term ordering.
    OrderingKind { Kbo, Lpo, }
    /// The property that makes a symbol greater in the precedence.
    PrecedenceScheme { Rarity, Frequency, Arity, Unary, Appearance, Random, }
    /// The part of the precedence that a class of symbols occupies. Tiers compare in this order.
    PrecedenceTier {
        #[serde(rename = "least")]
        Bottom,
        #[serde(rename = "anywhere")]
        Middle,
        #[serde(rename = "greatest")]
        Top,
    }
    /// The property that gives a symbol a greater weight in the Knuth-Bendix ordering.
    WeightScheme { Uniform, Arity, Rarity, Rank, }
    /// The literal selection function, which determines the eligible literals of a clause.
    LiteralSelection {
        /// The maximal literals.
        Never,
        /// The best negative literal, or else the maximal literals.
        Negative,
        /// The best literal if it is negative, or else a maximal negative literal, or else the
        /// maximal literals.
        #[serde(rename = "careful")]
        BestIfComplete,
        /// The best literal alone, which is incomplete.
        Best,
    }
    /// The order in which literal selection ranks literals, best first.
    LiteralPreference {
        /// Maximal, then ground, then with the greatest weight difference between the sides.
        Complex,
        /// The smallest ground literal, then the most function symbols, and last a predicate
        /// applied to distinct variables.
        Ground,
        /// A disequation, then the largest.
        Large,
        /// The smallest.
        Small,
        /// The fewest distinct variables, then the largest.
        Specific,
        /// The fewest inference partners in the active set.
        Lookahead,
    }
    /// The clauses that AVATAR splits into variable-disjoint components.
    SplittingPolicy {
        Never,
        /// The clauses with more than one positive literal.
        Disjunctive,
        /// The clauses with a ground literal.
        Ground,
        Always,
    }
    /// What becomes of a given equation that is ground joinable.
    JoinabilityPolicy {
        /// No equation is tested.
        Never,
        Delete,
        /// It simplifies other clauses, and takes part in no inference.
        Keep,
    }
    /// The clauses that a queue yields before all others, as in E.
    PriorityFunction {
        Any,
        /// The clauses with no positive literal.
        Goals,
        NonGoals,
        /// The descendants of the conjecture.
        Support,
        UnitGroundGoals,
        Ground,
        Units,
        Horn,
        /// The clauses that have been active.
        Processed,
    }
    /// The weight by which a queue orders clauses of equal priority.
    WeightFunction {
        #[serde(rename = "symbols")]
        SymbolCount,
        Depth,
        Fifo,
        /// The learned linear clause scorer.
        Learned,
        /// The mixture of experts.
        Mixture,
        /// The clause network.
        Network,
    }
}

impl WeightFunction {
    pub(super) fn is_learned(self) -> bool {
        matches!(self, Self::Learned | Self::Mixture | Self::Network)
    }
}

options! {
    /// The options of one passive queue. Clauses of lower weight are selected first.
    pub struct QueueOptions {
        /// The number of clauses selected from this queue in each round.
        pick_count as "picks": u32 = 1, in 1..=1000;
        /// The priority function: "any", "goals", "nongoals", "support", "unitgroundgoals",
        /// "ground", "units", "horn" or "processed".
        priority_function as "prefer": PriorityFunction = PriorityFunction::Any;
        /// The weight function: "symbols", "depth", "fifo", "learned", "mixture" or "network".
        weight_function as "by": WeightFunction = WeightFunction::SymbolCount;
        /// The weight of a variable. The weight of a function symbol is 1.
        variable_weight as "variable": f32 = 1.0, in 0.0..=100.0;
        /// The multiplier for the weight of a variable in a negative literal.
        negative_variable_factor as "negative_variable": f32 = 1.0, in 0.0..=100.0;
        /// The weight of a symbol of the conjecture.
        goal_symbol_weight as "goal_symbol": f32 = 1.0, in 0.0..=100.0;
        /// The multiplier for the head of a term that generalizes a subterm of the conjecture.
        goal_term_factor as "goal_term": f32 = 1.0, in 0.0..=1.0;
        /// The multiplier for each further occurrence of a term in one clause.
        repeated_term_factor as "repeated": f32 = 1.0, in 0.0..=1.0;
        /// The multiplier for positive literals.
        positive_factor as "positive": f32 = 1.0, in 0.0..=100.0;
        /// The multiplier for the maximal sides of a literal.
        maximal_side_factor as "large_side": f32 = 1.0, in 0.0..=100.0;
        /// The multiplier for maximal literals.
        maximal_literal_factor as "maximal": f32 = 1.0, in 0.0..=100.0;
        /// The multiplier for equations that the ordering cannot orient.
        unoriented_factor as "unoriented": f32 = 1.0, in 0.0..=100.0;
        /// The multiplier for clauses that do not descend from the conjecture.
        non_goal_factor as "axiomatic": f32 = 1.0, in 0.0..=100.0;
        /// The weight added for each literal.
        literal_penalty as "literal": f32 = 0.0, in 0.0..=1000.0;
        /// The weight added for each unit of derivation depth.
        derivation_depth_penalty as "age": f32 = 0.0, in 0.0..=1000.0;
        /// The weight added for each SInE level of the input ancestor nearest to the conjecture.
        sine_level_penalty as "distance": f32 = 0.0, in 0.0..=1000.0;
        /// The weight added for the logarithm of the rank of the worst-ranked input ancestor.
        log_rank_penalty as "premise": f32 = 0.0, in 0.0..=1000.0;
        /// The weight added for each AVATAR assertion.
        assertion_penalty as "assertion": f32 = 0.0, in 0.0..=1000.0;
        /// With "learned" or "network", the fraction of the "symbols" weight added to the negated score.
        symbol_count_factor as "blend": f32 = 0.03, in 0.0..=100.0;
        /// With "learned" or "network", the scale of the seeded Gumbel noise added to the score.
        @Fixed noise_scale as "noise": f32 = 0.0, in 0.0..=10.0;
    }
}

mode! {
    /// The problem classes that the mode runs on, or all if the list is empty: "unit",
    /// "relational", "equational", "large" and "higher".
    @Fixed classes: Vec<ProblemClass> = Vec::new();

    /// The maximum SInE level of an axiom that is kept. With 0, all axioms are kept.
    sine_depth: u8 = 0, in 0..=100;
    /// A symbol triggers an axiom unless it is this many times as common as the axiom's rarest.
    sine_tolerance: f32 = 1.5, in 1.0..=100.0;
    /// The definitions to unfold in a higher-order problem: "none", "logical", "constants" or
    /// "all".
    unfold: UnfoldLevel = UnfoldLevel::Constants;
    /// A first-order function is eliminated if its definition has at most this many symbols.
    inline_size: u16 = 20, in 0..=10_000;
    /// Whether each ground subterm of the goal gets a name.
    flatten_goal: bool = false;
    /// How the input clauses enter the search: "queued", "first" or "support".
    start: InputPolicy = InputPolicy::Queued;
    /// One stored lemma in this many enters the search as `start` says. The others are activated
    /// with no inferences among them, as the axioms are under "support".
    @Fixed lemma_stride: u32 = 1, in 1..=100_000;
    /// Whether the search exchanges unit clauses with those of the other modes that have this option.
    @Fixed exchanges_units as "exchange": bool = false;
    /// Whether the seed permutes the input clauses and breaks ties in the precedence.
    shuffle: bool = false;

    /// The term ordering: "kbo" or "lpo".
    ordering: OrderingKind = OrderingKind::Kbo;
    /// The precedence scheme: "rarity", "frequency", "arity", "unary", "appearance" or "random".
    precedence_scheme as "ranking": PrecedenceScheme = PrecedenceScheme::Rarity;
    /// The rank of constants in the precedence: "least", "anywhere" or "greatest".
    constant_tier as "constants": PrecedenceTier = PrecedenceTier::Middle;
    /// The rank of the conjecture's symbols in the precedence.
    goal_symbol_tier as "goal_symbols": PrecedenceTier = PrecedenceTier::Middle;
    /// The rank of Skolem and definition symbols in the precedence.
    introduced_symbol_tier as "introduced_symbols": PrecedenceTier = PrecedenceTier::Middle;
    /// The KBO weight scheme: "uniform", "arity", "rarity" or "rank".
    weight_scheme as "weighting": WeightScheme = WeightScheme::Arity;
    /// The weight added to each predicate in KBO.
    predicate_weight: u32 = 0, in 0..=10_000;

    /// The literal selection function: "never", "negative", "careful" or "best".
    selection: LiteralSelection = LiteralSelection::BestIfComplete;
    /// The ranking of literals for selection: "complex", "ground", "large", "small", "specific" or
    /// "lookahead".
    literal_preference as "preference": LiteralPreference = LiteralPreference::Complex;
    /// Whether an input clause with a literal `X = Y` resolves with eligible ground disequations.
    extensionality: bool = true;
    /// The clauses that AVATAR splits: "never", "disjunctive", "ground" or "always".
    splitting: SplittingPolicy = SplittingPolicy::Always;

    /// Whether non-unit forward subsumption applies to new clauses as well as to given clauses.
    eager_subsumption: bool = false;
    /// Whether the given clause simplifies active clauses by subsumption and subsumption
    /// resolution.
    backward_subsumption: bool = true;
    /// Passive clauses with at most this many symbols take part in forward and backward
    /// simplification, as in the Otter loop.
    otter_size: u16 = 0, in 0..=30_000;
    /// Whether given clauses are condensed.
    condensation: bool = false;
    /// Whether equations that hold by associativity and commutativity are deleted.
    ac_deletion: bool = true;
    /// What becomes of a ground joinable equation: "never" tests none, "delete" deletes it, and "keep"
    /// uses it only to simplify.
    joinability: JoinabilityPolicy = JoinabilityPolicy::Never;
    /// Whether a critical pair is deleted if its sides are connected below its peak.
    connectedness: bool = false;
    /// Whether to omit the simplifications that may lose completeness.
    @Fixed preserves_completeness as "cautious": bool = false;
    /// Generated clauses with more symbols than this are discarded.
    max_clause_size as "most_symbols": u16 = 2000, in 1..=30_000;
    /// The limited-resource strategy discards the clauses that this many times the selections so far
    /// cannot reach. With 0, only a lack of memory discards any.
    horizon: u16 = 0, in 0..=1000;
    /// The search restarts with shuffled inputs once its terms and clauses take this many
    /// mebibytes.
    @Fixed restart_mebibytes as "restart_memory": u32 = 16_000, in 1..=16_000;

    /// The maximum number of unifiers for one higher-order inference.
    max_unifiers as "unifiers": u32 = 2, in 1..=100;
    /// The maximum number of imitations and projections in one unifier.
    unification_depth: u32 = 2, in 0..=20;
    /// The maximum number of pairs of functions or formulas that unification with abstraction
    /// leaves as disequations.
    max_abstractions as "abstraction": u32 = 1, in 0..=20;
    /// The maximum derivation depth of a clause to which primitive substitution applies.
    primitive_substitution_depth as "guess_age": u16 = 0, in 0..=1000;
    /// The primitive substitutions: 0 for none, 1 for equations and predicates from the goal, 2
    /// adds truth values, and 3 adds connectives.
    primitive_substitution_level as "guess_level": u32 = 1, in 0..=3;
    /// Whether a clause is split into the two cases of a Boolean argument.
    boolean_cases: bool = false;
    /// Whether unit equations are superposed into λ-terms.
    lambda_rewriting: bool = false;

    /// The passive queues in round-robin order, each an inline table of the options below.
    queues: Vec<QueueOptions> = Vec::new();
}

impl Mode {
    /// Returns `queues`, or if it is empty, a queue by symbol count and a queue by age.
    pub(super) fn list_queues(&self) -> Vec<QueueOptions> {
        if !self.queues.is_empty() {
            return self.queues.clone();
        }
        vec![
            QueueOptions {
                pick_count: DEFAULT_PICK_GIVEN_RATIO,
                ..QueueOptions::default()
            },
            QueueOptions {
                weight_function: WeightFunction::Fifo,
                ..QueueOptions::default()
            },
        ]
    }
}
