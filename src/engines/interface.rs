//! The interface between the portfolio and an engine.
//!
//! An [`Engine`] describes a calculus. A [`SearchMode`] is one assignment of its options, and
//! starts a [`Search`] on a [`SearchInput`]. A search runs for a budget of ticks at a time, and may
//! end with a [`Proof`], which the portfolio turns into a derivation for the kernel.

use super::common::heuristic_selector::HeuristicSelector;
use super::common::options::{ModeOptions, OptionTable};
use super::common::problem_class::ProblemClass;
use super::common::problem_features::ProblemFeatureSource;
use super::common::slice_cache::SliceCache;
use crate::guidance::{Model, TrainingData};
use crate::kernel::{Derivation, StepId};
use crate::logic::{Incompleteness, Problem, Term, TermBank};
use crate::premises::DerivedLiterals;
use std::any::Any;
use std::fmt::Debug;
use std::path::Path;
use std::time::Duration;

/// The approximate number of ticks that any engine performs in one second.
pub const TICKS_PER_SECOND: f64 = 27e6;

/// The static description of an engine.
#[derive(Debug)]
pub struct Engine {
    /// The value of `--engine`, and of the `engine` column of a results file.
    pub name: &'static str,
    /// The line that `--help` prints for the engine.
    pub description: &'static str,
    /// The key of the array of tables that holds the engine's modes in a strategy file.
    pub mode_table: &'static str,
    /// Returns the options of the engine's mode table, followed by those of any nested tables.
    pub list_option_tables: fn() -> Vec<OptionTable>,
    /// The engine's share of the time. Without one, it gets what the other engines leave.
    pub time_share_table: Option<TimeShareTable>,
    /// The estimated cost of starting a search, apart from the cost that grows with the input.
    pub startup_ticks: u64,
    /// Whether [`SearchStatistics::ticks`] includes the cost of preprocessing the input.
    pub counts_preprocessing: bool,
    /// Whether a search owns a child process. Such a search is always dropped, and since its ticks
    /// are measured by the clock, schedules leave its share unchanged.
    pub is_subprocess: bool,
}

impl PartialEq for Engine {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// The table of a strategy file that sets an engine's share of the time, and its defaults.
#[derive(Clone, Copy, Debug)]
pub struct TimeShareTable {
    pub key: &'static str,
    pub first_order: f32,
    pub higher_order: f32,
}

/// One assignment of an engine's options, which E and Vampire call a strategy.
pub trait SearchMode: ModeOptions + Any + Debug + Send + Sync {
    fn engine(&self) -> &'static Engine;

    /// Starts a search. The same `input`, `seed` and tick budgets always give the same search.
    fn start_search<'a>(&'a self, input: SearchInput<'a>, seed: u64) -> Box<dyn Search<'a> + 'a>;

    /// Returns an error that names the first option whose value is out of range.
    fn validate(&self) -> Result<(), String> {
        self.validate_ranges()
    }

    /// Returns true if the mode runs on problems of `class`.
    fn is_applicable(&self, _class: ProblemClass) -> bool {
        true
    }

    /// Returns true if the mode must get a problem with its type tags in place, because it cannot
    /// handle types or because it is there to show satisfiability.
    fn keeps_type_tags(&self) -> bool {
        false
    }

    /// Returns true if the mode's searches exchange unit clauses with those of other such modes.
    fn exchanges_units(&self) -> bool {
        false
    }

    /// Returns true if a learned classifier predicts that the mode finds no proof of `input`.
    fn is_predicted_to_fail(&self, _input: SearchInput) -> bool {
        false
    }

    /// Returns the mode to use instead of this one for the many short searches that minimize a
    /// proof.
    fn minimization_mode(&self) -> Option<&'static dyn SearchMode> {
        None
    }
}

/// A slice of a problem, and the data that can guide a search on it.
#[derive(Clone, Copy)]
pub struct SearchInput<'a> {
    pub bank: &'a TermBank,
    pub problem: &'a Problem,
    pub model: Option<&'a Model>,
    /// Whether the search repeats an earlier one, so that the seed should permute the input.
    pub is_shuffled: bool,
    /// The data that the searches on this slice share.
    pub cache: &'a SliceCache,
    /// The settings for an engine that runs another program. A nested search has none.
    pub external_prover: Option<ExternalProverSettings<'a>>,
}

/// The program of an external prover, and the data from which its heuristic is selected.
#[derive(Clone, Copy)]
pub struct ExternalProverSettings<'a> {
    pub program: Option<&'a Path>,
    /// The strategy's own classifiers, which replace the built-in ones.
    pub heuristic_selector: Option<&'a HeuristicSelector>,
    /// The features of the whole problem, which are measured on first use.
    pub feature_source: &'a dyn ProblemFeatureSource,
}

/// A resumable proof search.
pub trait Search<'a>: Send {
    /// Returns the mode that runs. It differs from the mode that started the search if that mode
    /// fell back on another engine.
    fn mode(&self) -> &'a dyn SearchMode;

    /// Searches for about `tick_budget` more ticks.
    fn run(&mut self, tick_budget: u64) -> Progress<Box<dyn Proof + '_>>;

    fn statistics(&self) -> SearchStatistics;

    /// Sets the memory that the search should stay within, if it has a way to free any.
    fn set_memory_limit(&mut self, _bytes: usize) {}

    /// Returns true if the search has paused for lack of memory, and a new one should replace it.
    fn needs_restart(&self) -> bool {
        false
    }

    /// Returns the best unit clauses that the search has derived from the axioms, among those whose
    /// formulas satisfy `is_new`.
    fn export_units(
        &mut self,
        _is_new: &dyn Fn(&TermBank, Term) -> bool,
    ) -> Option<ExportedUnits<'_>> {
        None
    }

    /// Offers the search a unit clause that another has exported. `build_formula` builds it in a bank,
    /// if that has its symbols. A derivation refers to it as the input with `input_index`.
    fn import_unit(
        &mut self,
        _build_formula: &dyn Fn(&mut TermBank) -> Option<Term>,
        _input_index: usize,
    ) {
    }

    /// Returns the ground literals that the search assumes, by which further axioms are retrieved
    /// for it. The search must not run again afterwards.
    fn extract_derived_literals(&mut self) -> Option<DerivedLiterals> {
        None
    }

    /// Returns the derivation of the best consequences of the axioms that the search has found, and
    /// the bank that holds its terms. The search must not run again afterwards.
    fn derive_lemmas(&mut self) -> Option<(Derivation, &mut TermBank)> {
        None
    }
}

pub struct ExportedUnits<'a> {
    pub derivation: Derivation,
    /// The steps of `derivation` that state the units, best first.
    pub step_indices: Vec<StepId>,
    pub bank: &'a TermBank,
}

/// A refutation in an engine's own representation. Nothing about it is trusted.
pub trait Proof {
    /// Returns the derivation for the kernel, and the bank that holds its terms.
    fn build_derivation(&mut self) -> (Derivation, &mut TermBank);

    /// Returns the training examples of the proof. It is called after the kernel has accepted the
    /// derivation, with the indices in [`SearchInput::problem`] of the axioms that it uses.
    fn extract_training_data(&mut self, _axiom_indices: &[usize]) -> TrainingData {
        TrainingData::default()
    }
}

/// The work that a search has done so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct SearchStatistics {
    /// The engine's deterministic count of its work.
    pub ticks: u64,
    pub inference_count: u64,
    /// The number of clauses that a saturation search has selected.
    pub given_clause_count: u64,
    /// The time that a child process has run, which no CPU clock of this process includes.
    pub subprocess_time: Duration,
}

impl std::ops::Add for SearchStatistics {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            ticks: self.ticks + other.ticks,
            inference_count: self.inference_count + other.inference_count,
            given_clause_count: self.given_clause_count + other.given_clause_count,
            subprocess_time: self.subprocess_time + other.subprocess_time,
        }
    }
}

/// The state of a search after one call of [`Search::run`].
#[derive(Debug)]
pub enum Progress<Proof> {
    Proved(Proof),
    /// No inference is left. If the set is empty, the input is satisfiable.
    Exhausted(Incompleteness),
    /// The tick budget is spent, and the search can be resumed.
    Paused,
}

impl<Proof> Progress<Proof> {
    /// Applies `convert` to the proof, if there is one.
    pub fn map<Other>(self, convert: impl FnOnce(Proof) -> Other) -> Progress<Other> {
        match self {
            Self::Proved(proof) => Progress::Proved(convert(proof)),
            Self::Exhausted(incompleteness) => Progress::Exhausted(incompleteness),
            Self::Paused => Progress::Paused,
        }
    }
}
