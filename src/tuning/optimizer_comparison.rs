//! Compares the optimizers of `tune weights` with random search and with an external optimizer.

use super::Rng;
use super::context::{TuningContext, TuningSettings};
use super::error::TuningError;
use super::weight_space::SEARCH_RADIUS;
use super::weights::{PARTICLE_COUNT, WeightTuner};
use crate::corpus::ProblemList;
use crate::portfolio::Strategy;
use crate::store::{ShardRole, Store};
use rand::{RngExt, SeedableRng};
use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

const SEED: u64 = 0;
/// The comparison is limited by its number of evaluations, so its budget is practically infinite.
const BUDGET: Duration = Duration::from_secs(1 << 30);

type Objective = Box<dyn Fn(&[f64]) -> Result<f64, String> + Send + Sync>;

/// The task of an external optimizer: to minimize `objective` over a cube around the origin.
pub struct OptimizationProblem {
    /// Runs the prover with the guidance weights at a point, and returns their cost.
    pub objective: Objective,
    pub dimension_count: usize,
    /// The maximal absolute value of a coordinate.
    pub radius: f64,
    /// The number of particles of Prentice's own swarm.
    pub particle_count: usize,
}

/// Tunes the guidance weights of `strategy` on the list at `list_path` with each optimizer, and
/// returns tab-separated lines with their costs and their results on the held-out problems.
///
/// Each optimizer gets `evaluation_count` evaluations, with `trial_time` for each problem.
/// `run_external_optimizer` returns its best point, which is reported as `external_name`.
pub fn compare_weight_optimizers(
    list_path: &Path,
    store_directory: &Path,
    strategy: &Strategy,
    trial_time: Duration,
    evaluation_count: usize,
    external_name: &str,
    run_external_optimizer: impl FnOnce(OptimizationProblem) -> Result<Vec<f64>, Box<dyn Error>>,
) -> Result<String, Box<dyn Error>> {
    let settings = TuningSettings {
        trial_time,
        budget: BUDGET,
        job_count: std::thread::available_parallelism()?.get(),
        seed: SEED,
        memory_limit: None,
        external_prover: None,
        shard_role: ShardRole::Unsharded,
        store_directory: store_directory.to_owned(),
    };
    let list = ProblemList::load(list_path)?;
    let store = Store::open(store_directory)?;
    let context = Arc::new(TuningContext::new(list, store, settings, Box::new(|_| {}))?);
    let tuner = Arc::new(WeightTuner::new(&context, strategy)?);

    let offline_point = tuner.optimize_offline(&context)?;
    let swarm_point = tuner.optimize_by_swarm(&context, &offline_point, evaluation_count)?;
    let external_point = run_external_optimizer(create_problem(context.clone(), tuner.clone()))?;
    let random_point = optimize_by_random_search(&context, &tuner, evaluation_count)?;
    let points = [
        ("start", tuner.space().create_origin()),
        ("off-line", offline_point),
        ("swarm", swarm_point),
        (external_name, external_point),
        ("random search", random_point),
    ];
    let mut report = String::new();
    for (name, point) in &points {
        let cost = tuner.compute_cost(&context, point)?;
        report += &format!("training cost of {name}\t{cost:.1}\n");
    }
    Ok(report + &tuner.report_results(&context, &points)?)
}

fn create_problem(context: Arc<TuningContext>, tuner: Arc<WeightTuner>) -> OptimizationProblem {
    OptimizationProblem {
        dimension_count: tuner.space().weights().len(),
        radius: SEARCH_RADIUS,
        particle_count: PARTICLE_COUNT,
        objective: Box::new(move |point| {
            let result = tuner.compute_cost(&context, point);
            result.map_err(|error| error.to_string())
        }),
    }
}

/// Returns the best of `evaluation_count` uniformly distributed points.
fn optimize_by_random_search(
    context: &TuningContext,
    tuner: &WeightTuner,
    evaluation_count: usize,
) -> Result<Vec<f64>, TuningError> {
    let mut rng = Rng::seed_from_u64(SEED);
    let mut best_point = tuner.space().create_origin();
    let mut best_cost = f64::INFINITY;
    for _ in 0..evaluation_count {
        let point: Vec<f64> = (0..best_point.len())
            .map(|_| rng.random_range(-SEARCH_RADIUS..=SEARCH_RADIUS))
            .collect();
        let cost = tuner.compute_cost(context, &point)?;
        if cost < best_cost {
            best_cost = cost;
            best_point = point;
        }
    }
    Ok(best_point)
}
