//! The E path's implementation of the engine interface.

use super::mode::{Mode, get_native_mode};
use super::search::EproverSearch;
use crate::engines::common::heuristic_selector::{HeuristicPrediction, HeuristicSelector};
use crate::engines::{Engine, Search, SearchInput, SearchMode, TimeShareTable};
use serde::Deserialize;
use std::sync::LazyLock;

pub static ENGINE: Engine = Engine {
    name: "e",
    description: "The E prover, under the heuristic that suits the problem",
    mode_table: "e",
    list_option_tables: || vec![Mode::describe_options("e", "[[e]]")],
    time_share_table: Some(TimeShareTable {
        key: "e_part",
        first_order: 0.03,
        higher_order: 0.005,
    }),
    startup_ticks: 150_000,
    counts_preprocessing: false,
    is_subprocess: true,
};

/// The classifiers of `strategies/svm.toml`. They are parsed apart from the built-in strategy,
/// since most attempts end before they are needed.
static BUILT_IN_SELECTOR: LazyLock<HeuristicSelector> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct SvmFile {
        svm: HeuristicSelector,
    }
    let text = include_str!(concat!(env!("OUT_DIR"), "/svm.json"));
    let file: SvmFile = serde_json::from_str(text).expect("strategies/svm.toml is valid");
    file.svm
});

impl Mode {
    /// Returns the heuristic that the mode names, or else the one that the classifiers predict.
    fn select_heuristic(&self, input: SearchInput) -> HeuristicPrediction {
        let Some(settings) = input.external_prover.filter(|_| self.heuristic == 0) else {
            return HeuristicPrediction {
                heuristic_index: self.heuristic.saturating_sub(1),
                is_predicted_to_fail: false,
            };
        };
        *input.cache.get_or_init(|| {
            let selector = settings
                .heuristic_selector
                .unwrap_or_else(|| &BUILT_IN_SELECTOR);
            selector.predict(&settings.feature_source.problem_features().values)
        })
    }
}

impl SearchMode for Mode {
    fn engine(&self) -> &'static Engine {
        &ENGINE
    }

    /// Starts E. If E cannot run on `input`, the saturation engine runs the same heuristic.
    fn start_search<'a>(&'a self, input: SearchInput<'a>, seed: u64) -> Box<dyn Search<'a> + 'a> {
        let heuristic_index = self.select_heuristic(input).heuristic_index;
        match EproverSearch::start(self, input, heuristic_index) {
            Ok(search) => Box::new(search),
            Err(_) => get_native_mode(heuristic_index).start_search(input, seed),
        }
    }

    /// E gets untyped clauses, so it needs the tags.
    fn keeps_type_tags(&self) -> bool {
        true
    }

    fn is_predicted_to_fail(&self, input: SearchInput) -> bool {
        self.select_heuristic(input).is_predicted_to_fail
    }

    /// Starting a process for each axiom of a proof would take too long.
    fn minimization_mode(&self) -> Option<&'static dyn SearchMode> {
        Some(get_native_mode(0))
    }
}
