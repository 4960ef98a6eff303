//! The model that is learned from training data.

use super::clause_scorer::ClauseScorer;
use super::lemma_pool::LemmaPool;
use super::mixture::Mixture;
use super::naive_bayes::Classifier;
use super::occurrences::{Count, OutcomeCounts};
use super::premise_model::PremiseModel;
use super::proved_goals::ProvedGoals;
use super::selection_network::SelectionNetworks;
use super::snapshot::{SnapshotCodec, SnapshotReader, SnapshotWriter};
use super::training_data::{Example, ExampleKind, TrainingData};
use crate::logic::ContentHash;
use std::io;

/// Only this many mixtures are kept, since finding the nearest one is a linear scan.
const MAX_MIXTURE_COUNT: usize = 2000;

/// The counts of all the examples of one [`ExampleKind`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TaskStatistics {
    /// The used labels, with the features of their examples.
    pub(crate) counts: Classifier<Count>,
    /// The used and the rejected labels. It has no features, since there are too many negative
    /// examples to count those.
    pub(crate) outcomes: Classifier<OutcomeCounts>,
}

impl TaskStatistics {
    fn learn(&mut self, example: &Example) {
        self.counts
            .learn(&example.used, &example.features, Count(1));
        self.outcomes
            .learn_outcomes(&example.used, &example.rejected);
    }
}

/// All that has been learned. A clone is cheap, and later updates of the original do not change it,
/// so a search reads its clone without a lock.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    pub(crate) premises: PremiseModel,
    /// Unlike the counts, the clause scorer depends on the order of the proofs.
    pub(crate) clause_scorer: ClauseScorer,
    pub(crate) networks: SelectionNetworks,
    pub(crate) lemmas: LemmaPool,
    /// Whether the model guides the searches that a built-in model is trained on. Their traces
    /// have linear features, and their proofs are not minimized or recorded.
    pub(crate) is_pretraining: bool,
    /// The mixtures of the latest proofs, oldest first.
    pub(crate) mixtures: imbl::Vector<Mixture>,
    /// The statistics of each example kind. Those of `Premise` stay empty: see `premises`.
    statistics: [TaskStatistics; ExampleKind::ALL.len()],
    proved_goals: ProvedGoals,
    proof_count: usize,
}

impl Model {
    /// Updates the model with the training data of one proof.
    pub fn learn(&mut self, data: &TrainingData) {
        self.lemmas.learn(data);
        if data.is_derivation_only {
            return;
        }
        self.proof_count += 1;
        if let Some((kind, trace)) = &data.trace {
            self.networks[*kind].learn(trace);
        }
        self.proved_goals.insert(data.goal, data.premise_example());
        self.clause_scorer.learn(&data.clauses);
        if let Some(mixture) = data.mixture {
            self.mixtures.push_back(mixture);
        }
        if self.mixtures.len() > MAX_MIXTURE_COUNT {
            self.mixtures.pop_front();
        }
        self.premises.reranker.learn(&data.candidates);
        self.premises.network.learn(&data.network_examples);
        for example in &data.examples {
            match example.kind {
                ExampleKind::Premise => self.premises.learn(example),
                kind => self.statistics[kind as usize].learn(example),
            }
        }
    }

    /// Returns the statistics of the examples of `kind`, which must not be `Premise`.
    #[inline]
    pub(crate) fn statistics(&self, kind: ExampleKind) -> &TaskStatistics {
        debug_assert_ne!(kind, ExampleKind::Premise);
        &self.statistics[kind as usize]
    }

    /// Returns how often each label of `kind` was used and rejected.
    pub(crate) fn outcomes(&self, kind: ExampleKind) -> &Classifier<OutcomeCounts> {
        match kind {
            ExampleKind::Premise => self.premises.outcomes(),
            _ => &self.statistics(kind).outcomes,
        }
    }

    /// Returns whether the model has learned no proof.
    pub fn is_empty(&self) -> bool {
        self.proof_count == 0
    }

    /// Returns whether a learned proof of `goal` uses only premises that are among `axioms`.
    pub(crate) fn has_proof(
        &self,
        goal: ContentHash,
        axioms: impl Iterator<Item = ContentHash>,
    ) -> bool {
        self.proved_goals.has_proof(goal, axioms)
    }

    /// Returns whether a proof was learned of the goal-less problem with `problem_hash`.
    pub(crate) fn has_refutation(&self, problem_hash: ContentHash) -> bool {
        self.proved_goals.has_refutation(problem_hash)
    }
}

impl SnapshotCodec for Model {
    fn write(&self, writer: &mut SnapshotWriter) -> io::Result<()> {
        for statistics in &self.statistics {
            statistics.counts.write(writer)?;
            statistics.outcomes.write(writer)?;
        }
        self.premises.write(writer)?;
        writer.write_value(&self.clause_scorer)?;
        self.networks.write(writer)?;
        self.lemmas.write(writer)?;
        writer.write_value(&self.mixtures)?;
        self.proved_goals.write(writer)?;
        writer.write_value(&self.proof_count)
    }

    fn read(reader: &mut SnapshotReader) -> Option<Self> {
        let mut all_statistics: [TaskStatistics; ExampleKind::ALL.len()] = Default::default();
        for statistics in &mut all_statistics {
            statistics.counts = Classifier::read(reader)?;
            statistics.outcomes = Classifier::read(reader)?;
        }
        Some(Self {
            statistics: all_statistics,
            premises: PremiseModel::read(reader)?,
            clause_scorer: reader.read_value()?,
            networks: SelectionNetworks::read(reader)?,
            lemmas: LemmaPool::read(reader)?,
            is_pretraining: false,
            mixtures: reader.read_value()?,
            proved_goals: ProvedGoals::read(reader)?,
            proof_count: reader.read_value()?,
        })
    }
}
