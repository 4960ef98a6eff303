//! Strategies as TOML documents, in which a tuner can change any option by its key.

use crate::engines::common::options::{OptionSpec, OptionTable, TuningGroup};
use crate::engines::{ENGINES, Engine};
use crate::portfolio::Strategy;
use serde::Serialize;
use toml::{Table, Value};

pub fn serialize_to_table(value: &impl Serialize) -> Table {
    Table::try_from(value).expect("strategies and schedules serialize to tables")
}

/// Converts a `document` that a tuner has edited back to a strategy.
pub fn deserialize_strategy(document: Table) -> Strategy {
    let strategy: Strategy = document
        .try_into()
        .expect("a tuner preserves the type of every option");
    debug_assert_eq!(strategy.validate(), Ok(()));
    strategy
}

/// Returns the options of the modes of `engine`, and those of the tables that a mode contains.
pub fn split_option_tables(engine: &Engine) -> (OptionTable, Vec<OptionTable>) {
    let mut nested_tables = (engine.list_option_tables)();
    let mode_table = nested_tables.remove(0);
    debug_assert_eq!(mode_table.key, engine.mode_table);
    (mode_table, nested_tables)
}

/// Returns the options of `table` that the tuner of `group` changes.
pub fn select_options(table: &OptionTable, group: TuningGroup) -> Vec<OptionSpec> {
    let options = table.options.iter();
    options
        .filter(|option| [group, TuningGroup::Both].contains(&option.tuning_group))
        .cloned()
        .collect()
}

/// Iterates over the tables of the array `key` in `parent`. The key may be absent.
pub fn iter_tables_mut<'a>(
    parent: &'a mut Table,
    key: &str,
) -> impl Iterator<Item = &'a mut Table> + use<'a> {
    let array = parent.get_mut(key).and_then(Value::as_array_mut);
    array.into_iter().flatten().filter_map(Value::as_table_mut)
}

/// Returns the text of a strategy file, which omits every option that has its default value.
pub fn format_strategy(strategy: &Strategy) -> String {
    let mut document = serialize_to_table(strategy);
    for engine in ENGINES {
        let (mode_table, nested_tables) = split_option_tables(engine);
        for mode in iter_tables_mut(&mut document, mode_table.key) {
            remove_defaults(mode, &mode_table);
            for nested_table in &nested_tables {
                for table in iter_tables_mut(mode, nested_table.key) {
                    remove_defaults(table, nested_table);
                }
            }
        }
    }
    document.retain(|_, value| match value {
        Value::Array(array) => !array.is_empty(),
        Value::Table(table) => !table.is_empty(),
        _ => true,
    });
    for (_, value) in &mut document {
        shorten_floats(value);
    }
    document.to_string()
}

fn remove_defaults(table: &mut Table, options: &OptionTable) {
    table.retain(|key, value| options.defaults.get(key) != Some(value));
}

/// Replaces each float in `value` by the shortest decimal that denotes the same `f32`. Every float
/// of a strategy is an `f32`, which TOML would print with the digits of an `f64`.
fn shorten_floats(value: &mut Value) {
    match value {
        Value::Float(number) => {
            let text = (*number as f32).to_string();
            *number = text.parse().expect("a formatted float is parsable");
        }
        Value::Array(elements) => {
            for element in elements {
                shorten_floats(element);
            }
        }
        Value::Table(table) => {
            for (_, element) in table {
                shorten_floats(element);
            }
        }
        _ => {}
    }
}

/// Rounds `number` to three significant digits.
pub fn round_to_three_digits(number: f64) -> f64 {
    let text = format!("{number:.2e}");
    text.parse().expect("a formatted float is parsable")
}
