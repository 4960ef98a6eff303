//! Estimates from the stored proofs which premises are used together with the seeds of a round.

use super::context::Seed;
use crate::guidance::ProofReader;
use crate::premises::indexed_goal::IndexedGoal;
use crate::premises::inverted_index::PremiseId;
use ahash::HashMap;

/// Only the proofs of this many of the best seeds are read.
const SEED_COUNT: usize = 24;
/// Only this many of the latest proofs that use a seed are read.
const MAX_PROOFS_PER_SEED: usize = 16;

/// Aggregates over the seeds s of P(s is used) · P(the premise is used | s is used).
#[derive(Clone, Copy, Default)]
pub struct Cooccurrence {
    pub sum: f32,
    pub max: f32,
    /// The sum in which each seed is divided by the square root of its number of proofs, so that it
    /// reflects the seeds that are specific to this part of the library.
    pub specific_sum: f32,
}

/// Reads the proofs of each seed once, for all rounds.
pub struct CooccurrenceEstimator<'a> {
    goal: &'a IndexedGoal<'a>,
    proof_reader: ProofReader<'a>,
    /// For each seed's axiom index, P(the premise is used | the seed is used) of each premise.
    conditional_cache: HashMap<usize, Vec<(PremiseId, f32)>>,
}

impl<'a> CooccurrenceEstimator<'a> {
    pub fn new(goal: &'a IndexedGoal<'a>) -> Self {
        Self {
            goal,
            proof_reader: goal.model.create_proof_reader(),
            conditional_cache: HashMap::default(),
        }
    }

    /// Returns the co-occurrence of each premise with `seeds`, which are in descending order.
    pub fn estimate(&mut self, seeds: &[Seed]) -> HashMap<PremiseId, Cooccurrence> {
        let index = self.goal.index;
        let mut cooccurrences: HashMap<PremiseId, Cooccurrence> = HashMap::default();
        for seed in seeds.iter().take(SEED_COUNT) {
            let proof_count = index.get_usage(seed.axiom_index).proof_count;
            if proof_count == 0 {
                continue;
            }
            let specificity = (proof_count as f32).sqrt().recip();
            let conditionals = self
                .conditional_cache
                .entry(seed.axiom_index)
                .or_insert_with(|| {
                    compute_conditionals(self.goal, &mut self.proof_reader, seed.axiom_index)
                });
            for &(premise, conditional) in conditionals.iter() {
                let weight = seed.probability * conditional;
                let cooccurrence = cooccurrences.entry(premise).or_default();
                cooccurrence.sum += weight;
                cooccurrence.max = cooccurrence.max.max(weight);
                cooccurrence.specific_sum += weight * specificity;
            }
        }
        cooccurrences
    }
}

fn compute_conditionals(
    goal: &IndexedGoal,
    proof_reader: &mut ProofReader,
    seed_index: usize,
) -> Vec<(PremiseId, f32)> {
    let seed = &goal.index.axioms()[seed_index];
    let proofs = goal.model.find_proofs_with_premise(seed.hash);
    let proof_weight = 1.0 / (1 + proofs.proof_count().min(MAX_PROOFS_PER_SEED)) as f32;
    let mut conditionals: HashMap<PremiseId, f32> = HashMap::default();
    for proof in proofs.iter().rev().take(MAX_PROOFS_PER_SEED) {
        for premise in goal
            .index
            .premise_ids()
            .find_ids(proof_reader.read_premises(proof))
        {
            if premise != goal.index.premises()[seed_index] {
                *conditionals.entry(premise).or_default() += proof_weight;
            }
        }
    }
    Vec::from_iter(conditionals)
}
