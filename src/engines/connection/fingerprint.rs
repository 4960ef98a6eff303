//! Fingerprint indexing (Schulz, 2012), with positions that are chosen for each set of patterns.
//!
//! A fingerprint has one byte for each chosen position: a hash of the functor there, 0 at or below
//! a variable, or a marker if the position does not exist. Terms that have different non-zero bytes
//! at one position do not unify. Choosing the positions from the patterns finds the discriminating
//! symbols even if they are nested deep inside type tags.

use super::ids::FunctorId;
use super::substitution::{OffsetTerm, Substitution};
use super::terms::{TermId, TermStore};
use ahash::HashMap;
use smallvec::SmallVec;

const FINGERPRINT_BYTES: usize = 16;
/// The limit on the chosen positions and their ancestors, the root included.
const MAX_PROBE_COUNT: usize = 64;
/// The number of patterns, and of subterms of each, that the positions are chosen from.
const SAMPLE_PATTERN_COUNT: usize = 128;
const SAMPLE_SUBTERM_COUNT: usize = 64;
/// A position is chosen only if it is expected to reject more sampled patterns than this.
const MIN_POSITION_GAIN: f32 = 0.4;
/// The fraction of its estimated rejections that a chosen position is credited with.
const REJECTION_DISCOUNT: f32 = 0.7;

const VARIABLE_BYTE: u8 = 0;
const ABSENT_BYTE: u8 = u8::MAX;
/// The `byte_index` of a probe that only leads to other probes.
const NO_BYTE_INDEX: u8 = FINGERPRINT_BYTES as u8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fingerprint(u128);

impl Fingerprint {
    /// Returns a word whose bytes are `0xff` where the fingerprint's bytes are not 0.
    #[inline]
    pub fn compute_mask(self) -> u128 {
        const LOW_BITS: u128 = u128::from_ne_bytes([0x7f; FINGERPRINT_BYTES]);
        let high_bits = (((self.0 & LOW_BITS) + LOW_BITS) | self.0) & !LOW_BITS;
        high_bits | (high_bits - (high_bits >> 7))
    }

    /// Returns false if the two terms cannot unify. `common_mask` is the intersection of the masks.
    #[inline]
    pub fn is_compatible(self, other: Self, common_mask: u128) -> bool {
        (self.0 ^ other.0) & common_mask == 0
    }
}

/// An instruction that reads one argument of a subterm that has been read already.
#[derive(Clone, Copy)]
struct Probe {
    /// The subterm: 0 is the root, and `i + 1` is the result of probe `i`.
    parent_index: u8,
    argument_index: u8,
    /// The byte of the fingerprint that describes the argument, or `NO_BYTE_INDEX`.
    byte_index: u8,
}

pub struct FingerprintIndex {
    probes: Vec<Probe>,
    pattern_fingerprints: Vec<Fingerprint>,
}

/// A position at which some sampled pattern has a functor.
struct SampledPosition {
    parent_index: usize,
    argument_index: u8,
    /// The index of each sampled pattern with a functor here, and that functor.
    occurrences: Vec<(usize, FunctorId)>,
}

impl FingerprintIndex {
    pub fn new(terms: &TermStore, patterns: &[TermId]) -> Self {
        let stride = patterns.len().div_ceil(SAMPLE_PATTERN_COUNT).max(1);
        let sample: Vec<TermId> = patterns.iter().step_by(stride).copied().collect();
        let positions = collect_positions(terms, &sample);
        let chosen_positions = select_discriminating_positions(&positions, sample.len());
        let mut index = Self {
            probes: compile_probes(&positions, &chosen_positions),
            pattern_fingerprints: Vec::new(),
        };
        index.pattern_fingerprints = patterns
            .iter()
            .map(|&pattern| index.compute_pattern_fingerprint(terms, pattern))
            .collect();
        index
    }

    /// Returns the fingerprints of the indexed patterns, in their order.
    pub fn pattern_fingerprints(&self) -> &[Fingerprint] {
        &self.pattern_fingerprints
    }

    /// Returns the number of subterms that computing a fingerprint reads.
    pub fn probe_count(&self) -> usize {
        self.probes.len()
    }

    /// Returns the fingerprint of the non-variable `term` under `substitution`.
    #[inline]
    pub fn compute_fingerprint(
        &self,
        substitution: &Substitution,
        term: OffsetTerm,
    ) -> Fingerprint {
        self.run_probes(substitution.terms(), term, |subterm| {
            substitution.dereference(subterm)
        })
    }

    /// Returns the fingerprint of the non-variable `pattern`, whose variables are all unbound.
    pub fn compute_pattern_fingerprint(&self, terms: &TermStore, pattern: TermId) -> Fingerprint {
        self.run_probes(terms, OffsetTerm::new(pattern, 0), |subterm| subterm)
    }

    #[inline]
    fn run_probes(
        &self,
        terms: &TermStore,
        root: OffsetTerm,
        dereference: impl Fn(OffsetTerm) -> OffsetTerm,
    ) -> Fingerprint {
        let mut subterms = SmallVec::<OffsetTerm, MAX_PROBE_COUNT>::new();
        subterms.push(root);
        let mut bytes = 0;
        for probe in &self.probes {
            let mut subterm = subterms[probe.parent_index as usize];
            // A variable stands for every position below it, and so does `TermId::NONE`.
            if !subterm.id.is_variable() {
                subterm = match terms
                    .arguments(subterm.id)
                    .get(probe.argument_index as usize)
                {
                    Some(&argument) => dereference(subterm.with_id(argument)),
                    None => subterm.with_id(TermId::NONE),
                };
            }
            subterms.push(subterm);
            let byte = match subterm.id {
                TermId::NONE => ABSENT_BYTE,
                id if id.is_variable() => VARIABLE_BYTE,
                id => (terms.functor(id).index() as u32 % u32::from(ABSENT_BYTE - 1)) as u8 + 1,
            };
            bytes |= u128::from(byte).unbounded_shl(8 * u32::from(probe.byte_index));
        }
        Fingerprint(bytes)
    }
}

/// Returns the probes that read the `chosen_positions`, apart from those that exceed the limit.
fn compile_probes(positions: &[SampledPosition], chosen_positions: &[usize]) -> Vec<Probe> {
    let mut probes = Vec::new();
    // For each position that is read, the index of its subterm in `run_probes`.
    let mut subterm_indices: HashMap<usize, u8> = HashMap::from_iter([(0, 0)]);
    for (&chosen, byte_index) in chosen_positions.iter().zip(0..) {
        let mut unread_ancestors = Vec::new();
        let mut ancestor = chosen;
        while !subterm_indices.contains_key(&ancestor) {
            unread_ancestors.push(ancestor);
            ancestor = positions[ancestor].parent_index;
        }
        if probes.len() + unread_ancestors.len() >= MAX_PROBE_COUNT {
            continue;
        }
        for &position_index in unread_ancestors.iter().rev() {
            let position = &positions[position_index];
            probes.push(Probe {
                parent_index: subterm_indices[&position.parent_index],
                argument_index: position.argument_index,
                byte_index: NO_BYTE_INDEX,
            });
            subterm_indices.insert(position_index, probes.len() as u8);
        }
        probes[subterm_indices[&chosen] as usize - 1].byte_index = byte_index;
    }
    probes
}

/// Returns the positions near the root of the patterns in `sample`. The first is the root.
fn collect_positions(terms: &TermStore, sample: &[TermId]) -> Vec<SampledPosition> {
    let mut positions = vec![SampledPosition {
        parent_index: 0,
        argument_index: 0,
        occurrences: Vec::new(),
    }];
    let mut child_indices: HashMap<(usize, u8), usize> = HashMap::default();
    for (pattern_index, &pattern) in sample.iter().enumerate() {
        let mut queue = vec![(pattern, 0)];
        for queue_index in 0..SAMPLE_SUBTERM_COUNT {
            let Some(&(subterm, parent_index)) = queue.get(queue_index) else {
                break;
            };
            for (&argument, argument_index) in terms.arguments(subterm).iter().zip(0..u8::MAX) {
                if argument.is_variable() {
                    continue;
                }
                let position_index = *child_indices
                    .entry((parent_index, argument_index))
                    .or_insert_with(|| {
                        positions.push(SampledPosition {
                            parent_index,
                            argument_index,
                            occurrences: Vec::new(),
                        });
                        positions.len() - 1
                    });
                positions[position_index]
                    .occurrences
                    .push((pattern_index, terms.functor(argument)));
                queue.push((argument, position_index));
            }
        }
    }
    positions
}

/// Greedily selects the positions that are expected to reject the most patterns that the earlier
/// selections do not reject.
fn select_discriminating_positions(
    positions: &[SampledPosition],
    pattern_count: usize,
) -> Vec<usize> {
    let mut rejection_rates: Vec<Vec<(usize, f32)>> = positions
        .iter()
        .map(|position| estimate_rejection_rates(position, pattern_count))
        .collect();
    let mut survival_rates = vec![1.0_f32; pattern_count];
    let mut chosen_positions = Vec::new();
    while chosen_positions.len() < FINGERPRINT_BYTES {
        let mut best_position = None;
        let mut best_gain = MIN_POSITION_GAIN;
        for (position_index, rates) in rejection_rates.iter().enumerate() {
            let gain: f32 = rates
                .iter()
                .map(|&(pattern_index, rate)| survival_rates[pattern_index] * rate)
                .sum();
            if gain > best_gain {
                best_position = Some(position_index);
                best_gain = gain;
            }
        }
        let Some(position_index) = best_position else {
            break;
        };
        for (pattern_index, rate) in std::mem::take(&mut rejection_rates[position_index]) {
            survival_rates[pattern_index] *= 1.0 - REJECTION_DISCOUNT * rate;
        }
        chosen_positions.push(position_index);
    }
    chosen_positions
}

/// Returns the index of each pattern with a functor at `position`, and the fraction of the sample
/// that does not have that functor there.
fn estimate_rejection_rates(position: &SampledPosition, pattern_count: usize) -> Vec<(usize, f32)> {
    let occurrences = &position.occurrences;
    let estimate_rate = |&(pattern_index, functor): &(usize, FunctorId)| {
        let same_count = occurrences
            .iter()
            .filter(|&&(_, other)| other == functor)
            .count();
        (
            pattern_index,
            1.0 - same_count as f32 / pattern_count as f32,
        )
    };
    occurrences.iter().map(estimate_rate).collect()
}
