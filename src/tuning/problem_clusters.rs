//! Clusters the training problems by the runs that are fast on them.
//!
//! This follows Holden and Korovin, "Heterogeneous Heuristic Optimisation and Scheduling for
//! First-Order Theorem Proving" (2021). The solved problems are clustered by their sets of
//! admissible runs. Boosted trees then predict that set from a problem's features, which gives
//! every problem, solved or not, a distance from each cluster.

use super::budget::convert_to_ticks;
use super::clustering::{IndexSet, argmin_by, cluster_sets};
use super::context::TuningContext;
use super::run_times::RunTimeMatrix;
use crate::engines::common::problem_features::ProblemFeatures;
use crate::guidance::{BoostedTrees, BoostingParameters};
use crate::portfolio::schedule::{Embedding, compute_dice_distance, predict_admissible_runs};

const EMBEDDING_PARAMETERS: BoostingParameters = BoostingParameters {
    tree_count: 12,
    learning_rate: 0.3,
    l2: 4.0,
    column_fraction: 0.7,
};
/// A run is admissible if it takes at most this multiple of the fastest time, plus a tolerance.
const ADMISSIBLE_FACTOR: u64 = 2;
/// The tolerance is the tick limit of a trial divided by this.
const TOLERANCE_DIVISOR: u64 = 10;

/// The clusters of the problems of a [`RunTimeMatrix`].
pub struct ProblemClusters {
    /// For each cluster, the names of the runs that are admissible for its medoid.
    pub medoids: Vec<Vec<String>>,
    pub embedding: Embedding,
    /// For each problem, the index of its cluster, or `None` if it is unsolved.
    pub assignments: Vec<Option<usize>>,
    /// For each problem, the distance between its predicted admissible runs and each medoid.
    pub distances: Vec<Vec<f32>>,
}

struct SolvedProblems {
    problem_indices: Vec<usize>,
    admissible_runs: Vec<IndexSet>,
}

impl ProblemClusters {
    /// Clusters the problems of `matrix`, of which at least one must be solved.
    pub fn compute(context: &TuningContext, matrix: &RunTimeMatrix) -> Self {
        let tolerance = convert_to_ticks(context.settings().trial_time) / TOLERANCE_DIVISOR;
        let solved = collect_solved_problems(matrix, tolerance);
        let clustering = cluster_sets(&solved.admissible_runs, &mut context.create_rng());

        let mut assignments = vec![None; matrix.problems().len()];
        for (&problem_index, &cluster_index) in
            solved.problem_indices.iter().zip(&clustering.assignments)
        {
            assignments[problem_index] = Some(cluster_index);
        }

        let mut medoids = Vec::new();
        let mut embedding = Embedding::new();
        for &medoid_index in &clustering.medoids {
            let mut run_names = Vec::new();
            // A run that is in no medoid would add the same term to the denominator of every
            // distance, so it gets no trees.
            for &run_index in &solved.admissible_runs[medoid_index] {
                let run_name = matrix.runs()[run_index].format_name();
                embedding
                    .entry(run_name.clone())
                    .or_insert_with(|| fit_admissibility_trees(matrix, &solved, run_index));
                run_names.push(run_name);
            }
            medoids.push(run_names);
        }

        let mut distances = Vec::new();
        for problem in matrix.problems() {
            let predicted = predict_admissible_runs(&embedding, &problem.features);
            let row = medoids
                .iter()
                .map(|medoid| compute_dice_distance(&predicted, medoid));
            distances.push(row.collect());
        }
        Self {
            medoids,
            embedding,
            assignments,
            distances,
        }
    }

    /// Returns the cluster whose schedule the prover would select for the problem.
    pub fn predict_cluster(&self, problem_index: usize) -> usize {
        let distances = &self.distances[problem_index];
        argmin_by(0..distances.len(), |cluster_index| distances[cluster_index])
    }
}

/// Returns the indices of the admissible runs, given the `times` of all runs on one problem, or
/// `None` if no run solves the problem.
pub fn find_admissible_runs(times: &[Option<u64>], tolerance: u64) -> Option<IndexSet> {
    let max_time = ADMISSIBLE_FACTOR * times.iter().flatten().min()? + tolerance;
    let is_admissible = |&run_index: &usize| times[run_index].is_some_and(|time| time <= max_time);
    Some((0..times.len()).filter(is_admissible).collect())
}

fn collect_solved_problems(matrix: &RunTimeMatrix, tolerance: u64) -> SolvedProblems {
    let mut problem_indices = Vec::new();
    let mut admissible_runs = Vec::new();
    for problem_index in 0..matrix.problems().len() {
        let times: Vec<_> = matrix
            .times()
            .iter()
            .map(|row| row[problem_index])
            .collect();
        if let Some(run_indices) = find_admissible_runs(&times, tolerance) {
            problem_indices.push(problem_index);
            admissible_runs.push(run_indices);
        }
    }
    SolvedProblems {
        problem_indices,
        admissible_runs,
    }
}

/// Fits trees that predict whether the run at `run_index` is admissible for a problem.
fn fit_admissibility_trees<const LEAF_COUNT: usize>(
    matrix: &RunTimeMatrix,
    solved: &SolvedProblems,
    run_index: usize,
) -> BoostedTrees<{ ProblemFeatures::COUNT }, LEAF_COUNT> {
    let mut examples = Vec::new();
    for (&problem_index, runs) in solved.problem_indices.iter().zip(&solved.admissible_runs) {
        let features = &matrix.problems()[problem_index].features.values;
        let weight = 1.0;
        examples.push((features, runs.contains(&run_index), weight));
    }
    BoostedTrees::fit(&examples, EMBEDDING_PARAMETERS)
}
