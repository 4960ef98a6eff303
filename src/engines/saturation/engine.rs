//! The saturation engine's entry in the registry, and its modes' view for the portfolio.

use super::context::{SaturationContext, SliceData};
use super::mode::{Mode, QueueOptions};
use super::search::SaturationSearch;
use crate::engines::common::problem_class::ProblemClass;
use crate::engines::{Engine, Search, SearchInput, SearchMode, TimeShareTable};

pub static ENGINE: Engine = Engine {
    name: "saturation",
    description: "Superposition, with learned clause selection",
    mode_table: "saturation",
    list_option_tables: || {
        vec![
            Mode::describe_options("saturation", "[[saturation]]"),
            QueueOptions::describe_options("queues", "Each of `queues`"),
        ]
    },
    time_share_table: Some(TimeShareTable {
        key: "saturation_part",
        first_order: 0.6,
        higher_order: 0.35,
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
        let data = input
            .cache
            .get_or_init(|| SliceData::new(input.bank, input.problem));
        let context = SaturationContext::new(input.bank, input.problem, input.model, data);
        let mut search = SaturationSearch::new(context, self, seed);
        if input.is_shuffled {
            search.enable_shuffling();
        }
        Box::new(search)
    }

    fn validate(&self) -> Result<(), String> {
        self.check_ranges()?;
        self.queues.iter().try_for_each(QueueOptions::check_ranges)
    }

    fn is_applicable(&self, class: ProblemClass) -> bool {
        self.classes.is_empty() || self.classes.contains(&class)
    }

    fn exchanges_units(&self) -> bool {
        self.exchanges_units
    }

    fn keeps_type_tags(&self) -> bool {
        self.preserves_completeness && self.premises.is_empty()
    }
}
