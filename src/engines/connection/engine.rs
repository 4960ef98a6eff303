//! The connection engine's entry in the engine registry.

use super::mode::Mode;
use super::search::ConnectionSearch;
use super::slice::CompiledSlice;
use crate::engines::{Engine, Search, SearchInput, SearchMode};

pub static ENGINE: Engine = Engine {
    name: "connection",
    description: "Goal-directed search in clause form",
    mode_table: "mode",
    list_option_tables: || vec![Mode::describe_options("mode", "[[mode]], for connection")],
    time_share_table: None,
    startup_ticks: 0,
    counts_preprocessing: false,
    is_subprocess: false,
};

impl SearchMode for Mode {
    fn engine(&self) -> &'static Engine {
        &ENGINE
    }

    fn start_search<'a>(&'a self, input: SearchInput<'a>, seed: u64) -> Box<dyn Search<'a> + 'a> {
        let slice = input
            .cache
            .get_or_init(|| CompiledSlice::compile(input.bank, input.problem, input.model));
        Box::new(ConnectionSearch::new(input.problem, slice, self, seed))
    }

    fn keeps_type_tags(&self) -> bool {
        self.premises.is_empty()
    }
}
