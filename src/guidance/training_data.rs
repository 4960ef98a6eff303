//! The training examples that are extracted from one proof.

use super::clause_scorer::ClauseExample;
use super::mixture::Mixture;
use super::premise_network::NetworkExample;
use super::reranker::Candidate;
use super::selection_network::NetworkKind;
use super::selection_trace::SelectionTrace;
use crate::lemmas::DerivationRecord;
use crate::logic::ContentHash;

/// The prediction task that an example belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExampleKind {
    /// Which axioms a proof uses, given the conjecture.
    Premise,
    /// Which contrapositive an extension step uses, given the active path.
    Extension,
    /// Which pairs of a symbol and an argument symbol occur in the ground atoms of a proof.
    Edge,
    /// Which of the processed formulas a refutation needs.
    Formula,
    /// Which run of the portfolio finds the proof.
    Run,
}

impl ExampleKind {
    /// Every kind, in the order of declaration.
    pub const ALL: [Self; 5] = [
        Self::Premise,
        Self::Extension,
        Self::Edge,
        Self::Formula,
        Self::Run,
    ];

    /// Returns the `topic` of this kind in stores and exports.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Premise => "premise",
            Self::Extension => "extension",
            Self::Edge => "edge",
            Self::Formula => "formula",
            Self::Run => "run",
        }
    }

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

/// One choice in a proof. Its `features`, `used` and `rejected` each have no duplicates.
#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    pub(crate) kind: ExampleKind,
    /// The context of the choice.
    pub(crate) features: Vec<ContentHash>,
    /// The positive labels: the candidates that the proof uses.
    pub(crate) used: Vec<ContentHash>,
    /// The negative labels: the candidates that the proof does not use.
    pub(crate) rejected: Vec<ContentHash>,
    /// The queue priority of each label in `used` and then in `rejected`. It is empty if the search
    /// has no priority queue.
    pub(crate) priorities: Vec<f32>,
}

impl Example {
    /// Creates an example without priorities.
    pub(crate) fn new(
        kind: ExampleKind,
        features: Vec<ContentHash>,
        used: Vec<ContentHash>,
        rejected: Vec<ContentHash>,
    ) -> Self {
        Self {
            kind,
            features,
            used,
            rejected,
            priorities: Vec::new(),
        }
    }
}

/// All the training data from one checked proof, or the lemmas of a failed search.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrainingData {
    /// The hash of the problem's goals, or of all its formulas if it has no goal.
    pub(crate) goal: ContentHash,
    pub(crate) examples: Vec<Example>,
    /// A sample of the search's clauses, for the clause scorer.
    pub(crate) clauses: Vec<ClauseExample>,
    /// The choices of the search, for the network of its engine.
    pub(crate) trace: Option<(NetworkKind, SelectionTrace)>,
    /// The checked steps, from which lemmas are mined.
    pub(crate) derivation: Option<DerivationRecord>,
    /// Whether the data is only a derivation, and does not count as a proof of the goal.
    pub(crate) is_derivation_only: bool,
    /// The mixture of experts that was fitted to the search's clauses.
    pub(crate) mixture: Option<Mixture>,
    /// A sample of the best-ranked axioms, for the premise reranker.
    pub(crate) candidates: Vec<Candidate>,
    /// A sample of the candidates of each round of ranking, for the premise network.
    pub(crate) network_examples: Vec<NetworkExample>,
    /// The names of some labels, for display only.
    pub(crate) names: Vec<(ContentHash, String)>,
}

impl TrainingData {
    /// Returns the data that has only `derivation`, which was found in an attempt on `goal`.
    pub(crate) fn from_derivation(goal: ContentHash, derivation: DerivationRecord) -> Self {
        Self {
            goal,
            derivation: Some(derivation),
            is_derivation_only: true,
            ..Self::default()
        }
    }

    /// Returns the example with the goal's features and the proof's premises, if there is one.
    pub(crate) fn premise_example(&self) -> Option<&Example> {
        self.examples
            .iter()
            .find(|example| example.kind == ExampleKind::Premise)
    }
}
