//! The configuration space of one engine: random mutation of a mode, and its encoding as a vector.

use super::Rng;
use super::document::{round_to_three_digits, select_options, split_option_tables};
use super::run_times::{PREMISES_KEY, get_slice_size};
use crate::engines::Engine;
use crate::engines::common::options::{OptionSpec, TuningGroup};
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};
use std::ops::RangeInclusive;
use toml::{Table, Value};

/// The number of mutations between a mode and its neighbor.
const MUTATION_COUNTS: RangeInclusive<i32> = 2..=6;
/// The probability that a mutation changes the slice size.
const SLICE_MUTATION_PROBABILITY: f64 = 0.12;
/// The probability that any other mutation changes a nested table, if the mode has one.
const NESTED_MUTATION_PROBABILITY: f64 = 0.35;
/// The probability that a mutation sets a number to 0, if its range starts there.
const ZERO_PROBABILITY: f64 = 0.15;
/// The largest factor by which a mutation multiplies or divides a number.
const MAX_FACTOR: f64 = 3.0;
const MIN_SLICE_SIZE: u32 = 16;
const MAX_SLICE_SIZE: u32 = 1024;
/// The encoding of a mode has this many tables of each nested array.
const ENCODED_TABLE_COUNT: usize = 4;
/// The coordinate of an option that is absent or not a scalar.
const MISSING_COORDINATE: f64 = -1.0;

/// The options of an engine that `tune modes` may change.
pub struct ModeSpace {
    options: Vec<OptionSpec>,
    nested_arrays: Vec<NestedArray>,
}

/// An array of tables inside a mode, such as a list of clause queues.
struct NestedArray {
    key: &'static str,
    options: Vec<OptionSpec>,
}

impl ModeSpace {
    pub fn new(engine: &Engine) -> Self {
        let (mode_table, nested_tables) = split_option_tables(engine);
        let nested_arrays = nested_tables.iter().map(|table| NestedArray {
            key: table.key,
            options: select_options(table, TuningGroup::Search),
        });
        Self {
            options: select_options(&mode_table, TuningGroup::Search),
            nested_arrays: nested_arrays.collect(),
        }
    }

    /// Returns a mode that differs from `mode` in a few random options.
    pub fn sample_neighbor(&self, mode: &Table, rng: &mut Rng) -> Table {
        let mut neighbor = mode.clone();
        for _ in 0..rng.random_range(MUTATION_COUNTS) {
            let mutates_slice = rng.random_bool(SLICE_MUTATION_PROBABILITY);
            let mutates_nested_table = rng.random_bool(NESTED_MUTATION_PROBABILITY);
            if mutates_slice {
                mutate_slice_size(&mut neighbor, rng);
            } else if mutates_nested_table
                && let Some((options, table)) = self.choose_nested_table(&mut neighbor, rng)
            {
                mutate_random_option(options, table, rng);
            } else {
                mutate_random_option(&self.options, &mut neighbor, rng);
            }
        }
        neighbor
    }

    /// Returns `mode` as an input vector for the surrogate model.
    pub fn encode_mode(&self, mode: &Table) -> Vec<f64> {
        let slice_size = get_slice_size(mode).unwrap_or(2 * MAX_SLICE_SIZE);
        let mut point = vec![f64::from(slice_size)];
        for option in &self.options {
            point.push(encode_option(option, mode.get(option.name)));
        }
        for array in &self.nested_arrays {
            for table_index in 0..ENCODED_TABLE_COUNT {
                let table = mode[array.key].get(table_index);
                for option in &array.options {
                    let value = table.and_then(|table| table.get(option.name));
                    point.push(encode_option(option, value));
                }
            }
        }
        point
    }

    /// Returns a random table inside `mode`, together with its options.
    fn choose_nested_table<'a>(
        &self,
        mode: &'a mut Table,
        rng: &mut Rng,
    ) -> Option<(&[OptionSpec], &'a mut Table)> {
        let mut tables = Vec::new();
        for (key, value) in mode {
            if let Some(array) = self.nested_arrays.iter().find(|array| array.key == key)
                && let Value::Array(elements) = value
            {
                for table in elements.iter_mut().filter_map(Value::as_table_mut) {
                    tables.push((array.options.as_slice(), table));
                }
            }
        }
        tables.into_iter().choose(rng)
    }
}

fn encode_option(option: &OptionSpec, value: Option<&Value>) -> f64 {
    match value {
        Some(&Value::Float(number)) => number,
        Some(&Value::Integer(number)) => number as f64,
        Some(&Value::Boolean(is_enabled)) => f64::from(is_enabled),
        Some(Value::String(name)) => {
            let choice_index = option.choices.iter().position(|choice| choice == name);
            choice_index.unwrap_or(0) as f64
        }
        _ => MISSING_COORDINATE,
    }
}

/// Returns a log-uniform factor between `1 / MAX_FACTOR` and `MAX_FACTOR`.
fn sample_factor(rng: &mut Rng) -> f64 {
    MAX_FACTOR.powf(rng.random_range(-1.0..=1.0))
}

fn mutate_slice_size(mode: &mut Table, rng: &mut Rng) {
    let old_size = get_slice_size(mode).unwrap_or(MAX_SLICE_SIZE);
    let new_size = (f64::from(old_size) * sample_factor(rng)) as u32;
    mode[PREMISES_KEY] = vec![new_size.clamp(MIN_SLICE_SIZE, MAX_SLICE_SIZE)].into();
}

/// Changes the value in `table` of one of the `options`, within its range.
fn mutate_random_option(options: &[OptionSpec], table: &mut Table, rng: &mut Rng) {
    let Some(option) = options.choose(rng) else {
        return;
    };
    let (min, max) = option.bounds.unwrap_or_default();
    match &mut table[option.name] {
        Value::Float(number) => {
            let mutated = mutate_number(*number, min, max, rng);
            *number = round_to_three_digits(mutated).clamp(min, max);
        }
        Value::Integer(number) => {
            // Rounding away from the old value makes small integers change too.
            let mutated = mutate_number(*number as f64, min, max, rng);
            let rounded = if mutated > *number as f64 {
                mutated.ceil()
            } else {
                mutated.floor()
            };
            *number = rounded.clamp(min, max) as i64;
        }
        Value::Boolean(is_enabled) => *is_enabled = !*is_enabled,
        Value::String(name) => {
            if let Some(&choice) = option.choices.choose(rng) {
                choice.clone_into(name);
            }
        }
        _ => {}
    }
}

/// Scales `number` by a random factor. Many options are disabled by the value 0, which scaling can
/// neither reach nor leave, so both transitions are special cases.
fn mutate_number(number: f64, min: f64, max: f64, rng: &mut Rng) -> f64 {
    if number == 0.0 {
        let small_value = (max / 10.0).min(2.0);
        small_value * sample_factor(rng)
    } else if min == 0.0 && rng.random_bool(ZERO_PROBABILITY) {
        0.0
    } else {
        number * sample_factor(rng)
    }
}
