//! Forward and backward chaining through the candidates that are short rules, by predicate alone.
//!
//! A proof often needs a chain of rules such as `field(X) => ring(X)` and `ring(X) => group(X)`, in
//! which a middle rule shares no symbol with the goal or with any seed. Such a rule is *applicable*
//! if its hypotheses are reachable from what the context supplies, and *needed* if its conclusion
//! leads to what the context demands.

use super::context::RoundContext;
use crate::premises::profile::{FormulaProfile, Key};
use ahash::HashMap;

pub const CHAINING_FEATURE_COUNT: usize = 5;
/// A formula with more literals is not a rule.
const MAX_RULE_LENGTH: usize = 8;
const ITERATION_COUNT: usize = 4;
/// Each rule in a chain multiplies its weight by this.
const STEP_DECAY: f32 = 0.7;
/// A rule with a function symbol that is less relevant than this is ignored.
const MIN_FUNCTION_RELEVANCE: f32 = 0.05;

/// How strongly a predicate is supplied and demanded, each in [0, 1].
#[derive(Clone, Copy, Default)]
struct PredicateWeights {
    supply: f32,
    demand: f32,
}

struct Rule {
    /// The index in `Chains::weights` of each literal's predicate, and the literal's sign.
    literals: smallvec::SmallVec<(usize, bool), MAX_RULE_LENGTH>,
    /// The least relevance of the rule's function symbols, times `STEP_DECAY`.
    weight: f32,
}

#[derive(Default)]
pub struct Chains {
    predicate_indices: HashMap<Key, usize>,
    weights: Vec<PredicateWeights>,
}

impl Chains {
    pub fn new<'a>(
        context: &RoundContext,
        candidates: impl Iterator<Item = &'a FormulaProfile>,
    ) -> Self {
        let mut chains = Self::default();
        let mut rules = Vec::new();
        for profile in candidates {
            if profile.literals.len() > MAX_RULE_LENGTH || profile.has_equation() {
                continue;
            }
            let function_weights = profile
                .functions
                .iter()
                .map(|&key| context.get_key_weight(key));
            let function_relevance = function_weights
                .map(|weight| weight.compute_relevance(0.0))
                .fold(1.0, f32::min);
            if function_relevance < MIN_FUNCTION_RELEVANCE {
                continue;
            }
            let literals = profile.literals.iter().map(|literal| {
                (
                    chains.intern_predicate(context, literal.predicate),
                    literal.is_positive,
                )
            });
            rules.push(Rule {
                literals: literals.collect(),
                weight: STEP_DECAY * function_relevance,
            });
        }
        for _ in 0..ITERATION_COUNT {
            for rule in &rules {
                chains.apply_rule(rule);
            }
        }
        chains
    }

    /// Returns how applicable and how needed a candidate is, and whether the goal already supplies
    /// its conclusions.
    pub fn extract_features(
        &self,
        context: &RoundContext,
        profile: &FormulaProfile,
    ) -> [f32; CHAINING_FEATURE_COUNT] {
        let mut applicability = 1.0_f32;
        let mut need = 0.0_f32;
        let mut unmet_need = 0.0_f32;
        let mut redundancy = 1.0_f32;
        for literal in &profile.literals {
            let weights = match self.predicate_indices.get(&literal.predicate) {
                Some(&index) => self.weights[index],
                None => read_initial_weights(context, literal.predicate),
            };
            if literal.is_positive {
                let goal_supply = context
                    .get_key_weight(literal.predicate.with_sign(true))
                    .goal;
                need = need.max(weights.demand);
                unmet_need = unmet_need.max(weights.demand * (1.0 - goal_supply));
                redundancy = redundancy.min(goal_supply);
            } else {
                applicability = applicability.min(weights.supply);
            }
        }
        [
            applicability,
            need,
            unmet_need,
            applicability * unmet_need,
            redundancy,
        ]
    }

    fn intern_predicate(&mut self, context: &RoundContext, predicate: Key) -> usize {
        *self.predicate_indices.entry(predicate).or_insert_with(|| {
            self.weights.push(read_initial_weights(context, predicate));
            self.weights.len() - 1
        })
    }

    fn apply_rule(&mut self, rule: &Rule) {
        let mut applicability = 1.0_f32;
        let mut need = 0.0_f32;
        for &(index, is_positive) in &rule.literals {
            if is_positive {
                need = need.max(self.weights[index].demand);
            } else {
                applicability = applicability.min(self.weights[index].supply);
            }
        }
        for &(index, is_positive) in &rule.literals {
            let weights = &mut self.weights[index];
            if is_positive {
                weights.supply = weights.supply.max(rule.weight * applicability);
            } else {
                weights.demand = weights.demand.max(rule.weight * need);
            }
        }
    }
}

fn read_initial_weights(context: &RoundContext, predicate: Key) -> PredicateWeights {
    let read_weight = |is_positive| {
        context
            .get_key_weight(predicate.with_sign(is_positive))
            .compute_relevance(0.0)
    };
    PredicateWeights {
        supply: read_weight(true),
        demand: read_weight(false),
    }
}
