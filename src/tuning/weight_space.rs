//! The search space of `tune weights`.
//!
//! A point has one coordinate for each numeric guidance option of each engine. The coordinate is
//! the logarithm of a factor that scales the option in all modes of that engine.

use super::document::{
    deserialize_strategy, iter_tables_mut, round_to_three_digits, select_options,
    serialize_to_table, split_option_tables,
};
use super::error::TuningError;
use crate::engines::common::options::TuningGroup;
use crate::engines::{ENGINES, Engine};
use crate::portfolio::Strategy;
use itertools::Itertools;

/// The maximal absolute value of a coordinate.
pub const SEARCH_RADIUS: f64 = 1.0;

/// A numeric option with which a model guides an engine.
pub struct GuidanceWeight {
    pub engine: &'static Engine,
    pub key: &'static str,
    min: f64,
    max: f64,
}

/// The strategies that differ from a base strategy only in their guidance weights.
pub struct WeightSpace {
    base: Strategy,
    weights: Vec<GuidanceWeight>,
}

impl WeightSpace {
    /// Returns an error if no mode of `base` has a guidance weight.
    pub fn new(base: &Strategy) -> Result<Self, TuningError> {
        let mut weights = list_guidance_weights();
        let engine_names = weights.iter().map(|weight| weight.engine.name);
        let engine_names = engine_names.dedup().join(", ");
        weights.retain(|weight| base.iter_modes_of(weight.engine).next().is_some());
        if weights.is_empty() {
            return Err(TuningError::InvalidInput(format!(
                "the strategy has no mode of an engine with guidance weights ({engine_names})"
            )));
        }
        Ok(Self {
            base: base.clone(),
            weights,
        })
    }

    /// Returns the option that each coordinate scales.
    pub fn weights(&self) -> &[GuidanceWeight] {
        &self.weights
    }

    /// Returns the point of the base strategy.
    pub fn create_origin(&self) -> Vec<f64> {
        vec![0.0; self.weights.len()]
    }

    pub fn build_strategy(&self, point: &[f64]) -> Strategy {
        debug_assert_eq!(point.len(), self.weights.len());
        let mut document = serialize_to_table(&self.base);
        for (weight, log_factor) in self.weights.iter().zip(point) {
            for mode in iter_tables_mut(&mut document, weight.engine.mode_table) {
                let base_value = mode[weight.key]
                    .as_float()
                    .expect("a numeric guidance option is a float");
                let value = round_to_three_digits(base_value * log_factor.exp());
                mode[weight.key] = value.clamp(weight.min, weight.max).into();
            }
        }
        deserialize_strategy(document)
    }
}

fn list_guidance_weights() -> Vec<GuidanceWeight> {
    let mut weights = Vec::new();
    for &engine in ENGINES {
        let (mode_table, _) = split_option_tables(engine);
        for option in select_options(&mode_table, TuningGroup::Guidance) {
            if let Some((min, max)) = option.bounds {
                weights.push(GuidanceWeight {
                    engine,
                    key: option.name,
                    min,
                    max,
                });
            }
        }
    }
    weights
}
