//! k-medoids clustering of sets under the Sørensen-Dice distance, with k chosen by the elbow
//! method.

use super::Rng;
use rand::seq::IndexedRandom;

const MAX_CLUSTER_COUNT: usize = 24;
const MAX_ITERATION_COUNT: usize = 20;
/// The number of random initializations for each k.
const RESTART_COUNT: usize = 3;

/// A non-empty set of indices, in ascending order.
pub type IndexSet = Vec<usize>;

/// A partition of some points.
pub struct Clustering {
    /// For each cluster, the index of its medoid among the points.
    pub medoids: Vec<usize>,
    /// For each point, the index of its cluster.
    pub assignments: Vec<usize>,
    /// The sum of the distances between the points and their medoids.
    cost: f32,
}

/// Clusters the non-empty list `sets`.
pub fn cluster_sets(sets: &[IndexSet], rng: &mut Rng) -> Clustering {
    debug_assert!(!sets.is_empty());
    let mut distances = Vec::new();
    for left in sets {
        let row = sets.iter().map(|right| compute_set_distance(left, right));
        distances.push(row.collect());
    }
    let mut clusterings = Vec::new();
    for cluster_count in 1..=MAX_CLUSTER_COUNT.min(sets.len()) {
        let best_clustering = (0..RESTART_COUNT)
            .map(|_| run_k_medoids(&distances, cluster_count, rng))
            .min_by(|left, right| left.cost.total_cmp(&right.cost))
            .expect("`RESTART_COUNT` is positive");
        clusterings.push(best_clustering);
    }
    let costs: Vec<f32> = clusterings.iter().map(|result| result.cost).collect();
    clusterings.swap_remove(find_elbow(&costs))
}

/// Returns the Sørensen-Dice distance between two sets.
pub fn compute_set_distance(left: &[usize], right: &[usize]) -> f32 {
    let shared_count = left
        .iter()
        .filter(|element| right.binary_search(element).is_ok())
        .count();
    1.0 - 2.0 * shared_count as f32 / (left.len() + right.len()) as f32
}

/// Returns the index of the cost that lies furthest below the line from the first cost to the last.
pub fn find_elbow(costs: &[f32]) -> usize {
    let last_index = costs.len() - 1;
    let slope = (costs[last_index] - costs[0]) / last_index.max(1) as f32;
    argmin_by(0..costs.len(), |index| costs[index] - slope * index as f32)
}

/// Returns the first of `indices` with the minimal cost, or 0 if `indices` is empty.
pub fn argmin_by(
    indices: impl Iterator<Item = usize>,
    compute_cost: impl Fn(usize) -> f32,
) -> usize {
    indices
        .map(|index| (compute_cost(index), index))
        .min_by(|left, right| left.0.total_cmp(&right.0))
        .map_or(0, |(_, index)| index)
}

/// Alternates between assigning the points and updating the medoids until the cost stops falling.
fn run_k_medoids(distances: &[Vec<f32>], cluster_count: usize, rng: &mut Rng) -> Clustering {
    let initial_medoids = sample_initial_medoids(distances, cluster_count, rng);
    let mut clustering = assign_points(distances, initial_medoids);
    for _ in 0..MAX_ITERATION_COUNT {
        let medoids = (0..clustering.medoids.len())
            .map(|cluster_index| find_medoid(distances, &clustering.assignments, cluster_index))
            .collect();
        let next_clustering = assign_points(distances, medoids);
        if next_clustering.cost >= clustering.cost {
            break;
        }
        clustering = next_clustering;
    }
    clustering
}

/// Samples each medoid with a probability proportional to its squared distance from the earlier
/// ones, as k-means++ does. It returns fewer than `cluster_count` if too few points are distinct.
fn sample_initial_medoids(
    distances: &[Vec<f32>],
    cluster_count: usize,
    rng: &mut Rng,
) -> Vec<usize> {
    let points: Vec<usize> = (0..distances.len()).collect();
    let mut medoids: Vec<usize> = Vec::new();
    for _ in 0..cluster_count {
        let compute_weight = |&point: &usize| {
            let medoid_distances = medoids.iter().map(|&medoid| distances[medoid][point]);
            medoid_distances.fold(1.0, f32::min).powi(2)
        };
        if let Ok(&medoid) = points.choose_weighted(rng, compute_weight) {
            medoids.push(medoid);
        }
    }
    medoids
}

/// Assigns each point to the nearest of the `medoids`.
fn assign_points(distances: &[Vec<f32>], medoids: Vec<usize>) -> Clustering {
    let mut assignments = Vec::with_capacity(distances.len());
    let mut cost = 0.0;
    for point_distances in distances {
        let cluster_index = argmin_by(0..medoids.len(), |index| point_distances[medoids[index]]);
        assignments.push(cluster_index);
        cost += point_distances[medoids[cluster_index]];
    }
    Clustering {
        medoids,
        assignments,
        cost,
    }
}

/// Returns the member of a cluster with the minimal sum of distances to the other members.
fn find_medoid(distances: &[Vec<f32>], assignments: &[usize], cluster_index: usize) -> usize {
    let members: Vec<usize> = (0..assignments.len())
        .filter(|&point| assignments[point] == cluster_index)
        .collect();
    argmin_by(members.iter().copied(), |candidate| {
        let candidate_distances = &distances[candidate];
        members
            .iter()
            .map(|&other| candidate_distances[other])
            .sum()
    })
}
