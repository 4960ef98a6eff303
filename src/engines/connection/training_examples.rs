//! Extracts training examples from a proof.
//!
//! The search records, for each ground instance, the step that generated it. The steps of the
//! instances in the unsatisfiable core are the positive examples, and the other candidates for
//! their goals are the negative ones.

use super::ground::{GroundInstances, GroundRefutation, InstanceSource, InstanceUse};
use super::ids::ContrapositiveId;
use super::mode::Mode;
use super::ranking::{Edge, ExtensionEncoder, Guide, MatrixHashes, Ranker, SymbolSet};
use super::terms::TermId;
use crate::collections::{sample_evenly, sample_with_weights, sorted_unique};
use crate::guidance::{
    Example, ExampleKind, Model, NetworkKind, SelectionTrace, TracedCandidate, TrainingData,
};
use crate::logic::ContentHash;
use ahash::HashSet;

/// The number of best-ranked candidates for a goal that can be negative examples.
const MAX_CANDIDATE_COUNT: u32 = 64;
/// The number of steps that become examples. A long refutation says little about each step.
const MAX_STEP_COUNT: usize = 200;
/// The bounds on the number of steps in a trace, and on the number of alternatives to each.
const MIN_TRACED_STEP_COUNT: u8 = 4;
const MAX_TRACED_STEP_COUNT: usize = 32;
const MAX_TRACED_ALTERNATIVE_COUNT: usize = 12;
/// The number of atoms, and of subterms of each, whose edges are collected.
const MAX_ATOM_COUNT: usize = 1000;
const MAX_SUBTERM_COUNT: usize = 100;

/// Returns one example for each step of `refutation`, one for the edges of its terms, and its trace.
/// `mode` and `guide` are those of the search that found it.
pub fn extract_training_data(
    refutation: &GroundRefutation,
    hashes: &MatrixHashes,
    mode: &Mode,
    guide: Option<&Guide>,
) -> TrainingData {
    let instances = &refutation.instances;
    let mode = Mode {
        max_alternative_count: MAX_CANDIDATE_COUNT,
        ..mode.clone()
    };
    let mut ranker = Ranker::new(instances.matrix(), &mode, guide);
    let steps: Vec<InstanceUse> = refutation
        .proof
        .core
        .iter()
        .filter_map(|&id| match instances.source_of(id) {
            InstanceSource::Clause { first_use, .. } => first_use,
            InstanceSource::Equality => None,
        })
        .take(MAX_STEP_COUNT)
        .collect();
    let mut examples = Vec::new();
    for step in &steps {
        examples.push(make_step_example(instances, hashes, &mut ranker, step));
    }
    examples.push(make_edge_example(refutation));
    let empty_model = Model::default();
    let model = guide.map_or(&empty_model, Guide::model);
    let encoder = ExtensionEncoder::new(instances.matrix(), Some((model, hashes)));
    let trace = extract_trace(encoder, &mut ranker, &steps);
    TrainingData {
        examples,
        trace: trace.map(|trace| (NetworkKind::Extension, trace)),
        ..TrainingData::default()
    }
}

/// Returns a trace with a selection for each of a sample of `steps`, unless few had an alternative.
fn extract_trace(
    mut encoder: ExtensionEncoder,
    ranker: &mut Ranker,
    steps: &[InstanceUse],
) -> Option<SelectionTrace> {
    let mut candidates = Vec::new();
    let mut selection_count = 0;
    for step in sample_evenly(steps, MAX_TRACED_STEP_COUNT) {
        let alternatives = list_alternatives(ranker, &step);
        if alternatives.is_empty() {
            continue;
        }
        let used = TracedCandidate {
            first_step: selection_count,
            last_step: selection_count,
            is_used: true,
            weight: 1.0,
        };
        encoder.output_score(step.contrapositive);
        candidates.push(used);
        for (alternative, weight) in
            sample_with_weights(&alternatives, MAX_TRACED_ALTERNATIVE_COUNT)
        {
            encoder.output_score(alternative);
            candidates.push(TracedCandidate {
                is_used: false,
                weight,
                ..used
            });
        }
        selection_count += 1;
    }
    (selection_count >= MIN_TRACED_STEP_COUNT).then(|| SelectionTrace {
        candidates,
        graph: std::mem::take(encoder.graph_mut()),
        ..SelectionTrace::default()
    })
}

/// Returns the other candidates for the goal of `step`, best first.
fn list_alternatives(ranker: &mut Ranker, step: &InstanceUse) -> Vec<ContrapositiveId> {
    let list = ranker.find_candidates(step.query);
    let candidates = ranker.candidates(&list).iter();
    candidates
        .map(|candidate| candidate.contrapositive)
        .filter(|&id| id != step.contrapositive)
        .collect()
}

/// Returns the example whose features are the goal of `step` and the symbols on its path.
fn make_step_example(
    instances: &GroundInstances,
    hashes: &MatrixHashes,
    ranker: &mut Ranker,
    step: &InstanceUse,
) -> Example {
    let mut symbols = SymbolSet::default();
    for &literal in instances.path_of(step) {
        symbols = symbols.union(hashes.literal_symbols(literal));
    }
    let symbol_features = symbols.iter().map(|index| hashes.path_symbols()[index]);
    let goal_feature = hashes.literal_hash(step.query.goal_literal());
    let features = sorted_unique(symbol_features.chain([goal_feature]));

    let hash_contrapositive = |id| hashes.hash_contrapositive(&instances.matrix()[id]);
    let positive = hash_contrapositive(step.contrapositive);
    let candidates = list_alternatives(ranker, step)
        .into_iter()
        .map(hash_contrapositive);
    let negatives = sorted_unique(candidates.filter(|&hash| hash != positive));
    Example::new(ExampleKind::Extension, features, vec![positive], negatives)
}

/// Returns the example in which the edges of the core's atoms are positive, and the other edges of
/// a sample of all atoms are negative.
fn make_edge_example(refutation: &GroundRefutation) -> Example {
    let instances = &refutation.instances;
    let core_atoms = refutation
        .proof
        .core_literals()
        .map(|literal| instances.atom_of(literal));
    let positives = collect_edge_hashes(instances, core_atoms);
    let stride = instances.atoms().len() / MAX_ATOM_COUNT + 1;
    let mut negatives =
        collect_edge_hashes(instances, instances.atoms().iter().copied().step_by(stride));
    negatives.retain(|hash| positives.binary_search(hash).is_err());
    Example::new(ExampleKind::Edge, Vec::new(), positives, negatives)
}

/// Returns the distinct hashes of the edges of `atoms`, in ascending order.
fn collect_edge_hashes(
    instances: &GroundInstances,
    atoms: impl Iterator<Item = TermId>,
) -> Vec<ContentHash> {
    let terms = instances.terms();
    let mut edges = HashSet::default();
    for atom in atoms.take(MAX_ATOM_COUNT) {
        terms.visit_subterms(atom, MAX_SUBTERM_COUNT, |subterm| {
            if !subterm.is_variable() {
                edges.extend(Edge::list_from_root(terms, subterm));
            }
        });
    }
    sorted_unique(
        edges
            .into_iter()
            .map(|edge| edge.compute_hash(instances.matrix())),
    )
}
