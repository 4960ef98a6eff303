//! The result of an attempt on one problem.

use crate::engines::SearchStatistics;
use crate::guidance::TrainingData;
use crate::limits::StopReason;
use crate::tptp::{ReadError, Status};
use std::time::{Duration, Instant};

/// The result of an attempt on one problem.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub status: Status,
    /// The reason why the input was rejected.
    pub error: Option<ReadError>,
    /// The message of a panic or a kernel rejection in Prentice itself. The status is then `Error`,
    /// unless another mode reached a verdict.
    pub internal_error: Option<String>,
    /// The checked proof, in the requested format.
    pub proof: Option<String>,
    /// The names of the axioms that the proof uses, without TPTP's quotes.
    pub premises: Vec<String>,
    /// The training examples of the proof, if the attempt had a model.
    pub training_data: Option<TrainingData>,
    /// The best lemmas of a failed search, if the attempt had a model. They are learned like a proof.
    pub lemma_data: Option<TrainingData>,
    /// A sample of the goal's features, if the axioms were ranked.
    pub goal_sketch: Vec<u32>,
    /// Whether the proof does not use the conjecture. Nothing is learned from such a proof.
    pub has_inconsistent_axioms: bool,
    /// Whether the store had a proof of this conjecture from premises that the problem has.
    pub is_remembered: bool,
    /// Whether the conjecture is itself among the axioms. Nothing is learned from its proof.
    pub is_leaked: bool,
    /// The name of the run that reached the verdict.
    pub mode: Option<String>,
    /// The name of the engine that reached the verdict.
    pub engine: Option<&'static str>,
    /// The work of all searches together.
    pub ticks: u64,
    /// The number of inferences of all searches together.
    pub inferences: u64,
    pub search_time: Duration,
    /// The time that an external prover ran, which no CPU clock of this process includes.
    pub subprocess_time: Duration,
    /// The time at which the search ended, with any proof checked.
    pub finished_at: Option<Instant>,
}

impl Outcome {
    pub(crate) fn new(status: Status) -> Self {
        Self {
            status,
            error: None,
            internal_error: None,
            proof: None,
            premises: Vec::new(),
            training_data: None,
            lemma_data: None,
            goal_sketch: Vec::new(),
            has_inconsistent_axioms: false,
            is_remembered: false,
            is_leaked: false,
            mode: None,
            engine: None,
            ticks: 0,
            inferences: 0,
            search_time: Duration::ZERO,
            subprocess_time: Duration::ZERO,
            finished_at: None,
        }
    }

    /// Returns what a store learns from the attempt: its proof, or else its lemmas.
    pub fn find_data_to_learn(&self) -> Option<&TrainingData> {
        self.training_data.as_ref().or(self.lemma_data.as_ref())
    }

    /// Returns the outcome of an attempt that was stopped for `reason`.
    pub(crate) fn from_stop_reason(reason: StopReason) -> Self {
        let mut outcome = Self::new(Status::GaveUp);
        outcome.record_stop(reason);
        outcome
    }

    pub(super) fn from_read_error(error: ReadError) -> Self {
        let mut outcome = Self::new(error.status);
        outcome.error = Some(error);
        outcome
    }

    pub(crate) fn set_statistics(&mut self, statistics: SearchStatistics) {
        self.ticks = statistics.ticks;
        self.inferences = statistics.inference_count;
        self.subprocess_time = statistics.subprocess_time;
    }

    pub(super) fn record_stop(&mut self, reason: StopReason) {
        self.status = match reason {
            StopReason::Time => Status::Timeout,
            StopReason::Memory => Status::MemoryOut,
            StopReason::Cancelled => Status::GaveUp,
            StopReason::Panic(message) => {
                self.internal_error = Some(message);
                Status::Error
            }
        };
    }
}
