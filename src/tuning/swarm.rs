//! Particle swarm optimization by `argmin`, from given starting points and with a limit on the
//! number of evaluations.

use super::Rng;
use super::error::{TuningError, catch_exhausted_budget};
use argmin::core::{CostFunction, Executor};
use argmin::solver::particleswarm::{Particle, ParticleSwarm};
use rand::{RngExt, SeedableRng};
use std::cell::{Cell, RefCell};

/// The function to minimize.
pub type Objective<'a> = &'a dyn Fn(&[f64]) -> Result<f64, TuningError>;

/// The parameters of a particle swarm.
#[derive(Clone, Copy)]
pub struct Swarm {
    pub particle_count: usize,
    pub max_evaluation_count: usize,
    /// The maximal absolute value of a coordinate.
    pub radius: f64,
    pub seed: u64,
}

/// Evaluates an objective and records the best point, which `argmin` discards after an error.
struct BestPointRecorder<'a> {
    objective: Objective<'a>,
    best_cost: Cell<f64>,
    best_point: RefCell<Vec<f64>>,
}

impl Swarm {
    /// Returns the best point that is found before the evaluations or the tuner's budget run out.
    /// One particle starts at each of the `initial_points`, and the others near the first of them.
    pub fn minimize(
        &self,
        objective: Objective,
        initial_points: &[Vec<f64>],
    ) -> Result<Vec<f64>, TuningError> {
        let recorder = BestPointRecorder {
            objective,
            best_cost: Cell::new(f64::INFINITY),
            best_point: RefCell::new(initial_points[0].clone()),
        };
        catch_exhausted_budget(self.run_iterations(&recorder, initial_points))?;
        Ok(recorder.best_point.into_inner())
    }

    fn run_iterations(
        &self,
        recorder: &BestPointRecorder,
        initial_points: &[Vec<f64>],
    ) -> Result<(), TuningError> {
        let particles = self.create_particles(recorder, initial_points)?;
        let iteration_count = (self.max_evaluation_count / self.particle_count).saturating_sub(1);
        if iteration_count == 0 {
            return Ok(());
        }
        let dimension_count = initial_points[0].len();
        let lower_bounds = vec![-self.radius; dimension_count];
        let upper_bounds = vec![self.radius; dimension_count];
        // `argmin` depends on an older release of `rand` than the rest of the crate.
        let rng: swarm_xoshiro::Xoshiro256PlusPlus =
            swarm_xoshiro::rand_core::SeedableRng::seed_from_u64(self.seed);
        let solver = ParticleSwarm::new((lower_bounds, upper_bounds), self.particle_count)
            .with_rng_generator(rng);
        let executor = Executor::new(recorder, solver).configure(|state| {
            let state = state.population(particles);
            state.max_iters(iteration_count as u64)
        });
        match executor.run() {
            Ok(_) => Ok(()),
            Err(error) => Err(error
                .downcast()
                .unwrap_or_else(|error| TuningError::InvalidInput(error.to_string()))),
        }
    }

    fn create_particles(
        &self,
        recorder: &BestPointRecorder,
        initial_points: &[Vec<f64>],
    ) -> Result<Vec<Particle<Vec<f64>, f64>>, TuningError> {
        let mut rng = Rng::seed_from_u64(self.seed);
        let center = &initial_points[0];
        let mut particles = Vec::new();
        for particle_index in 0..self.particle_count.min(self.max_evaluation_count) {
            let velocity: Vec<f64> = (0..center.len())
                .map(|_| rng.random_range(-0.5..=0.5) * self.radius)
                .collect();
            let point = match initial_points.get(particle_index) {
                Some(point) => point.clone(),
                None => center
                    .iter()
                    .zip(&velocity)
                    .map(|(coordinate, step)| (coordinate + step).clamp(-self.radius, self.radius))
                    .collect(),
            };
            let cost = recorder.evaluate_point(&point)?;
            particles.push(Particle::new(point, cost, velocity));
        }
        Ok(particles)
    }
}

impl BestPointRecorder<'_> {
    fn evaluate_point(&self, point: &[f64]) -> Result<f64, TuningError> {
        let cost = (self.objective)(point)?;
        if cost < self.best_cost.get() {
            self.best_cost.set(cost);
            self.best_point.replace(point.to_vec());
        }
        Ok(cost)
    }
}

impl CostFunction for &BestPointRecorder<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, argmin::core::Error> {
        Ok(self.evaluate_point(point)?)
    }
}
