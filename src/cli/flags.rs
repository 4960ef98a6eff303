//! `prentice flags`: lists the options of each engine's modes.

use super::{CommandError, output};
use crate::engines::ENGINES;
use std::process::ExitCode;

pub fn run() -> Result<ExitCode, CommandError> {
    let tables = ENGINES
        .iter()
        .flat_map(|engine| (engine.list_option_tables)());
    for (table_index, table) in tables.enumerate() {
        if table_index > 0 {
            output::print_result("")?;
        }
        output::print_result(table.heading)?;
        for option in table.options {
            let range = if option.range.is_empty() {
                String::new()
            } else {
                format!(", in {}", option.range)
            };
            output::print_result(format_args!(
                "{} (default {}{range})\n    {}",
                option.name, option.default, option.description
            ))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
