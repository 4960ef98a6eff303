//! The context of a round: what the goal and the seeds supply and demand.
//!
//! The *seeds* are the axioms that the previous round ranked best. Each counts with the probability
//! that a proof uses it, so the weight of a key is the expected number of premises that have it.

use crate::premises::indexed_goal::IndexedGoal;
use crate::premises::inverted_index::{DenseId, FeatureId, SymbolId};
use crate::premises::profile::{FormulaProfile, Key};
use ahash::HashMap;

/// Products of weights below this create no demand.
const MIN_DEMAND_WEIGHT: f32 = 0.01;

#[derive(Clone, Copy)]
pub struct Seed<'a> {
    pub axiom_index: usize,
    pub probability: f32,
    pub profile: &'a FormulaProfile,
}

/// How strongly a key occurs in the goal and in the seeds.
#[derive(Clone, Copy, Default)]
pub struct KeyWeight {
    /// This is 1 if the goal has the key, and otherwise 0.
    pub goal: f32,
    pub seeds: f32,
}

impl KeyWeight {
    /// Returns the weight in [0, 1], without `own_probability`, which the candidate itself added.
    #[inline]
    pub fn compute_relevance(self, own_probability: f32) -> f32 {
        (self.goal + self.seeds - own_probability).clamp(0.0, 1.0)
    }

    fn add(&mut self, other: Self) {
        self.goal = self.goal.max(other.goal);
        self.seeds += other.seeds;
    }
}

#[derive(Default)]
pub struct RoundContext {
    /// The weights of function symbols, and of signed predicates and argument keys.
    key_weights: HashMap<Key, KeyWeight>,
    /// The weight with which a positive literal with each argument key is demanded.
    demand_weights: HashMap<Key, f32>,
    symbol_weights: Vec<KeyWeight>,
    /// The symbols with a non-zero weight, in order of first occurrence.
    relevant_symbols: Vec<SymbolId>,
    /// The weight of each formula feature of a seed.
    feature_weights: HashMap<FeatureId, KeyWeight>,
    seed_probabilities: HashMap<usize, f32>,
}

const GOAL_WEIGHT: KeyWeight = KeyWeight {
    goal: 1.0,
    seeds: 0.0,
};

impl RoundContext {
    pub fn new(goal: &IndexedGoal, goal_profile: &FormulaProfile, seeds: &[Seed]) -> Self {
        let index = goal.index;
        let mut context = Self {
            symbol_weights: vec![KeyWeight::default(); index.symbols().key_bound()],
            ..Self::default()
        };
        context.add_profile(goal_profile, GOAL_WEIGHT);
        context.add_symbols(&goal.symbols, GOAL_WEIGHT);
        for feature in &goal.features {
            if let Some(id) = index.feature_ids().find_id(feature.hash) {
                context.feature_weights.insert(id, GOAL_WEIGHT);
            }
        }
        for seed in seeds {
            let weight = KeyWeight {
                goal: 0.0,
                seeds: seed.probability,
            };
            context.add_profile(seed.profile, weight);
            context.add_symbols(index.symbols().keys(seed.axiom_index), weight);
            for &id in index.features().keys(seed.axiom_index) {
                context.feature_weights.entry(id).or_default().add(weight);
            }
            context
                .seed_probabilities
                .insert(seed.axiom_index, seed.probability);
        }
        context.add_demands(goal_profile, seeds);
        context
    }

    #[inline]
    pub fn get_key_weight(&self, key: Key) -> KeyWeight {
        self.key_weights.get(&key).copied().unwrap_or_default()
    }

    #[inline]
    pub fn get_demand_weight(&self, argument_key: Key) -> f32 {
        self.demand_weights
            .get(&argument_key)
            .copied()
            .unwrap_or(0.0)
    }

    #[inline]
    pub fn get_symbol_weight(&self, symbol: SymbolId) -> KeyWeight {
        self.symbol_weights[symbol.index()]
    }

    #[inline]
    pub fn get_feature_weight(&self, feature: FeatureId) -> KeyWeight {
        self.feature_weights
            .get(&feature)
            .copied()
            .unwrap_or_default()
    }

    /// Returns the probability of the axiom at `axiom_index` if it is a seed, and otherwise 0.
    #[inline]
    pub fn get_seed_probability(&self, axiom_index: usize) -> f32 {
        self.seed_probabilities
            .get(&axiom_index)
            .copied()
            .unwrap_or(0.0)
    }

    pub fn relevant_symbols(&self) -> &[SymbolId] {
        &self.relevant_symbols
    }

    fn add_symbols(&mut self, symbols: &[SymbolId], weight: KeyWeight) {
        for &symbol in symbols {
            let total = &mut self.symbol_weights[symbol.index()];
            if total.goal + total.seeds == 0.0 {
                self.relevant_symbols.push(symbol);
            }
            total.add(weight);
        }
    }

    fn add_profile(&mut self, profile: &FormulaProfile, weight: KeyWeight) {
        let mut keys = profile.functions.clone();
        for literal in &profile.literals {
            keys.push(literal.predicate.with_sign(literal.is_positive));
            for key in &literal.argument_keys {
                keys.push(key.with_sign(literal.is_positive));
            }
        }
        keys.sort_unstable();
        keys.dedup();
        for key in keys {
            self.key_weights.entry(key).or_default().add(weight);
        }
    }

    /// Joins the demands of each formula with the fillers of all formulas, on their slots.
    fn add_demands(&mut self, goal_profile: &FormulaProfile, seeds: &[Seed]) {
        let seed_profiles = seeds.iter().map(|seed| (seed.profile, seed.probability));
        let profiles = std::iter::once((goal_profile, 1.0)).chain(seed_profiles);
        let fillers = sum_pair_weights(
            profiles
                .clone()
                .map(|(profile, weight)| (&profile.fillers[..], weight)),
        );
        let demands =
            sum_pair_weights(profiles.map(|(profile, weight)| (&profile.demands[..], weight)));
        for ((slot, guard_slot), demand_weight) in demands {
            let start = fillers.partition_point(|&((other_slot, _), _)| other_slot < slot);
            for &((other_slot, filler), filler_weight) in &fillers[start..] {
                if other_slot != slot {
                    break;
                }
                let weight = demand_weight * filler_weight;
                if weight >= MIN_DEMAND_WEIGHT {
                    *self
                        .demand_weights
                        .entry(guard_slot.combine(filler))
                        .or_default() += weight;
                }
            }
        }
    }
}

/// Returns the distinct pairs in ascending order, each with the sum of its weights up to 1.
fn sum_pair_weights<'a>(
    lists: impl Iterator<Item = (&'a [(Key, Key)], f32)>,
) -> Vec<((Key, Key), f32)> {
    let mut weights: HashMap<(Key, Key), f32> = HashMap::default();
    for (pairs, weight) in lists {
        for &pair in pairs {
            let total = weights.entry(pair).or_default();
            *total = (*total + weight).min(1.0);
        }
    }
    let mut weighted_pairs = Vec::from_iter(weights);
    weighted_pairs.sort_unstable_by_key(|&(pair, _)| pair);
    weighted_pairs
}
