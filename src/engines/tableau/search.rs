//! The tableau engine's implementation of the engine interface, with its main loop.

use super::mode::Mode;
use super::state::SearchState;
use crate::engines::{
    Engine, Progress, Proof, Search, SearchInput, SearchMode, SearchStatistics, TimeShareTable,
};
use crate::limits::poll;
use crate::logic::Incompleteness;
use crate::premises::DerivedLiterals;

pub static ENGINE: Engine = Engine {
    name: "tableau",
    description: "Ground tableaux for higher-order logic",
    mode_table: "tableau",
    list_option_tables: || vec![Mode::describe_options("tableau", "[[tableau]]")],
    time_share_table: Some(TimeShareTable {
        key: "tableau_part",
        first_order: 0.4,
        higher_order: 0.85,
    }),
    startup_ticks: 0,
    counts_preprocessing: true,
    is_subprocess: false,
};

impl SearchMode for Mode {
    fn engine(&self) -> &'static Engine {
        &ENGINE
    }

    fn start_search<'a>(&'a self, input: SearchInput<'a>, seed: u64) -> Box<dyn Search<'a> + 'a> {
        Box::new(TableauSearch {
            input,
            mode: self,
            seed,
            state: None,
            statistics: SearchStatistics::default(),
        })
    }
}

struct TableauSearch<'a> {
    input: SearchInput<'a>,
    mode: &'a Mode,
    seed: u64,
    /// The first call of `run` creates the state, so that preprocessing counts towards its budget.
    state: Option<Box<SearchState<'a>>>,
    statistics: SearchStatistics,
}

impl<'a> Search<'a> for TableauSearch<'a> {
    fn mode(&self) -> &'a dyn SearchMode {
        self.mode
    }

    fn run(&mut self, tick_budget: u64) -> Progress<Box<dyn Proof + '_>> {
        let statistics = &mut self.statistics;
        let tick_limit = statistics.ticks.saturating_add(tick_budget);
        let state = self
            .state
            .get_or_insert_with(|| Box::new(SearchState::new(self.input, self.mode, self.seed)));
        while statistics.ticks < tick_limit {
            poll();
            let has_open_branch = state.find_open_branch();
            statistics.ticks = state.ticks();
            match has_open_branch {
                Some(false) => return Progress::Proved(Box::new(state.extract_proof())),
                Some(true) if state.is_exhausted() => {
                    return Progress::Exhausted(Incompleteness::INCOMPLETE_STRATEGY);
                }
                Some(true) => {
                    statistics.inference_count += state.run_round();
                    statistics.ticks = state.ticks();
                }
                None => {}
            }
        }
        Progress::Paused
    }

    fn statistics(&self) -> SearchStatistics {
        self.statistics
    }

    fn extract_derived_literals(&mut self) -> Option<DerivedLiterals> {
        let state = self.state.as_mut()?;
        let has_open_branch = state.find_open_branch() == Some(true);
        has_open_branch.then(|| state.list_branch_literals())
    }
}
