//! MePo, the relevance filter of Meng and Paulson, as presented in Kaliszyk's lecture "Machine
//! Learning for Theorem Proving".
//!
//! At first the goal's symbols are relevant. Each round selects the axioms with the greatest ratio
//! r / (r + i), and makes their symbols relevant. Here r is the weight of an axiom's relevant
//! symbols, in which a rare symbol counts more, and i is the number of its other symbols.

use super::inverted_index::{DenseId, InvertedIndex, SymbolId};
use super::top_k::select_top_indices;
use crate::limits;

/// The number of axioms that the first round selects. It doubles with each round.
const FIRST_ROUND_AXIOM_COUNT: usize = 8;
const ROUND_COUNT: usize = 7;
/// A symbol that becomes relevant in round n has the relevance `RELEVANCE_DECAY`ⁿ.
const RELEVANCE_DECAY: f32 = 0.6;

/// Scores each axiom by its ratio in the round that selects it, minus the index of that round. An
/// axiom that is never selected is scored as in one more round.
pub(super) fn score_axioms(
    symbols: &InvertedIndex<SymbolId>,
    goal_symbols: &[SymbolId],
) -> Vec<f32> {
    let axiom_count = symbols.document_count();
    let mut relevant_weights = vec![0.0_f32; axiom_count];
    let mut irrelevant_counts: Vec<f32> = symbols
        .iter_key_counts()
        .map(|count| count as f32)
        .collect();
    let mut is_relevant = vec![false; symbols.key_bound()];
    let mut new_symbols = goal_symbols.to_vec();
    // The index and the final score of each selected axiom.
    let mut selected: Vec<(usize, f32)> = Vec::new();
    let mut scores = vec![0.0; axiom_count];
    for round in 0..=ROUND_COUNT {
        limits::poll();
        let relevance = RELEVANCE_DECAY.powi(round as i32);
        for symbol in new_symbols.drain(..) {
            if is_relevant[symbol.index()] {
                continue;
            }
            is_relevant[symbol.index()] = true;
            let axiom_indices = symbols.postings(symbol);
            let rarity_weight = 1.0 + 2.0 / (axiom_indices.len() as f32).ln_1p();
            for &axiom_index in axiom_indices {
                relevant_weights[axiom_index as usize] += rarity_weight * relevance;
                irrelevant_counts[axiom_index as usize] -= relevance;
            }
        }
        for (score, (r, i)) in scores
            .iter_mut()
            .zip(relevant_weights.iter().zip(&irrelevant_counts))
        {
            *score = r / (r + i).max(f32::EPSILON) - round as f32;
        }
        if round == ROUND_COUNT {
            break;
        }

        for &(axiom_index, _) in &selected {
            scores[axiom_index] = f32::MIN;
        }
        for axiom_index in select_top_indices(&scores, FIRST_ROUND_AXIOM_COUNT << round) {
            let axiom_index = axiom_index as usize;
            let has_relevant_symbol = scores[axiom_index] > -(round as f32);
            if has_relevant_symbol {
                new_symbols.extend(symbols.keys(axiom_index));
                selected.push((axiom_index, scores[axiom_index]));
            }
        }
    }
    for (axiom_index, score) in selected {
        scores[axiom_index] = score;
    }
    scores
}
