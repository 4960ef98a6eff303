//! The extraction of a [`SelectionTrace`] from a closed tableau.
//!
//! The trace has one selection, among all instances. Each is a candidate twice, with each of its
//! scores, so that both scores estimate the logarithm of the probability of its use on one scale.

use super::encoder::{CommandEncoder, EncodingSource};
use crate::collections::sample_with_weights;
use crate::engines::tableau::queue::ExecutedInstance;
use crate::guidance::{Model, SelectionTrace, TracedCandidate};
use crate::logic::Problem;

/// A search with fewer instances than this outside its proof has little to teach.
const MIN_UNUSED_COUNT: usize = 32;
// The sample sizes for the instances of the proof, and for the others.
const MAX_USED_COUNT: usize = 48;
const MAX_UNUSED_COUNT: usize = 160;

/// Returns the trace of a search, unless it is trivial. `is_used` has one element for each instance.
pub fn extract_trace(
    source: EncodingSource,
    problem: &Problem,
    model: Option<&Model>,
    instances: &[ExecutedInstance],
    is_used: &[bool],
) -> Option<SelectionTrace> {
    let (used, unused): (Vec<usize>, Vec<usize>) =
        (0..instances.len()).partition(|&index| is_used[index]);
    if used.is_empty() || unused.len() < MIN_UNUSED_COUNT {
        return None;
    }
    let mut encoder = CommandEncoder::new(source.tableau, problem, model);
    let mut candidates = Vec::new();
    for (group, max_count) in [(used, MAX_USED_COUNT), (unused, MAX_UNUSED_COUNT)] {
        for (index, weight) in sample_with_weights(&group, max_count) {
            let instance = &instances[index].instance;
            encoder.output_start_score(
                source,
                instance.start(),
                instance.attributes.instance_count,
            );
            encoder.output_instance_score(source, instance);
            let candidate = TracedCandidate {
                first_step: 0,
                last_step: 0,
                is_used: is_used[index],
                weight,
            };
            candidates.extend([candidate; 2]);
        }
    }
    Some(SelectionTrace {
        candidates,
        graph: std::mem::take(encoder.graph_mut()),
        ..SelectionTrace::default()
    })
}
