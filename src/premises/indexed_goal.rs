//! The input of each scorer: a goal whose features have been looked up in the index and the model.

use super::formula_features::FormulaFeatures;
use super::inverted_index::SymbolId;
use super::premise_index::PremiseIndex;
use crate::guidance::{PremiseModel, ProofList};
use crate::logic::ContentHash;

pub(super) struct IndexedGoal<'a> {
    pub index: &'a PremiseIndex,
    pub model: &'a PremiseModel,
    /// The goal's features that also occur in an axiom or in a proved goal.
    pub features: Vec<GoalFeature<'a>>,
    /// The goal's symbols that also occur in an axiom.
    pub symbols: Vec<SymbolId>,
}

pub(super) struct GoalFeature<'a> {
    pub hash: ContentHash,
    /// The indices of the axioms that have the feature.
    pub axiom_indices: &'a [u32],
    /// The proofs whose goals have the feature.
    pub proofs: ProofList,
    /// w(f): the logarithm of its inverse document frequency among the axioms and the proved goals.
    pub weight: f32,
}

impl<'a> IndexedGoal<'a> {
    /// Looks up `goal`. The `index` must be up to date with `model`.
    pub fn new(index: &'a PremiseIndex, model: &'a PremiseModel, goal: &FormulaFeatures) -> Self {
        let document_count = 1 + index.axioms().len() + model.proof_count();
        let mut features = Vec::new();
        for &hash in &goal.features {
            let axiom_indices = match index.feature_ids().find_id(hash) {
                Some(feature) => index.features().postings(feature),
                None => &[],
            };
            let proofs = model.find_proofs_with_feature(hash);
            let document_frequency = axiom_indices.len() + proofs.proof_count();
            if document_frequency > 0 {
                features.push(GoalFeature {
                    hash,
                    axiom_indices,
                    proofs,
                    weight: (document_count as f32 / document_frequency as f32).ln(),
                });
            }
        }
        let symbols = index
            .symbol_ids()
            .find_ids(&goal.symbols)
            .filter(|&symbol| !index.symbols().postings(symbol).is_empty())
            .collect();
        Self {
            index,
            model,
            features,
            symbols,
        }
    }

    pub fn sum_feature_weights(&self) -> f32 {
        self.features.iter().map(|feature| feature.weight).sum()
    }
}
