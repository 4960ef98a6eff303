//! A model of a store without the proofs of the problems that a pass has yet to prove.
//!
//! A store that already has a proof of a problem makes that problem easy, so a pass that is
//! compared with a baseline must not be guided by it. The store is left unchanged.

use super::list::ProblemList;
use crate::guidance::Model;
use crate::store::{Store, StoreError};
use ahash::HashSet;

/// Returns the model of the proofs in `store` other than those of the problems of `list` at
/// `held_out_indices`. Returns `None` if `store` has no proof of these problems.
pub(super) fn build_held_out_model(
    store: &Store,
    list: &ProblemList,
    held_out_indices: &[usize],
) -> Result<Option<Model>, StoreError> {
    let mut held_out_names = HashSet::default();
    for &index in held_out_indices {
        // `learn` stores a proof under the name in the list, and `prove` under the path.
        let name = &list.problems[index];
        held_out_names.insert(name.clone());
        held_out_names.insert(
            list.base_directory
                .join(name)
                .to_string_lossy()
                .into_owned(),
        );
    }

    let mut has_held_out_proof = false;
    store.scan_proofs(|problem, _| {
        has_held_out_proof = held_out_names.contains(problem);
        !has_held_out_proof
    })?;
    if !has_held_out_proof {
        return Ok(None);
    }

    let mut model = Model::default();
    store.for_each_proof(|problem, training_data| {
        if !held_out_names.contains(problem) {
            model.learn(&training_data);
        }
    })?;
    model.premises.reranker.train_if_due();
    Ok(Some(model))
}
