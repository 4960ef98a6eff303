//! Compares optimizers for the tableau engine's guidance weights, with equal numbers of
//! evaluations.
//!
//!     cargo run --release --example swarm -- LIST STORE SECONDS EVALUATIONS

use prentice::Strategy;
use prentice::benchmarks::{OptimizationProblem, compare_weight_optimizers};
use std::error::Error;
use std::sync::OnceLock;
use std::time::Duration;

/// `pso-rs` takes a function pointer, so its objective must be global.
static PROBLEM: OnceLock<OptimizationProblem> = OnceLock::new();

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [list_path, store_directory, seconds, evaluations] = arguments.as_slice() else {
        return Err("expected the arguments LIST STORE SECONDS EVALUATIONS".into());
    };
    let evaluation_count = evaluations.parse()?;
    let report = compare_weight_optimizers(
        list_path.as_ref(),
        store_directory.as_ref(),
        &Strategy::parse(include_str!("../strategies/tableau.toml"))?,
        Duration::try_from_secs_f64(seconds.parse()?)?,
        evaluation_count,
        "pso-rs",
        |problem| run_pso_rs(problem, evaluation_count),
    )?;
    println!("{report}");
    Ok(())
}

/// Returns the best point that `pso-rs` finds in `evaluation_count` evaluations.
fn run_pso_rs(
    problem: OptimizationProblem,
    evaluation_count: usize,
) -> Result<Vec<f64>, Box<dyn Error>> {
    let config = pso_rs::Config {
        dimensions: vec![problem.dimension_count],
        bounds: vec![(-problem.radius, problem.radius); problem.dimension_count],
        population_size: problem.particle_count,
        // It does not count the initial population, and stops one iteration after `t_max`.
        t_max: evaluation_count.saturating_sub(2 * problem.particle_count),
        progress_bar: false,
        parallelize: false,
        ..pso_rs::Config::default()
    };
    PROBLEM.get_or_init(|| problem);
    let result = pso_rs::run(config, |point, _, _| compute_cost(point), None)?;
    Ok(result.model.get_x_best())
}

fn compute_cost(point: &[f64]) -> f64 {
    let problem = PROBLEM.get().expect("`run_pso_rs` has set the problem");
    (problem.objective)(point).expect("the store records the trials")
}
