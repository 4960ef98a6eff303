//! Internal guidance, after Färber and Brown, "Internal Guidance for Satallax" (2016).
//!
//! The classifier ranks the label of a formula by its positive and negative examples in earlier
//! proofs, and the rank shifts the priority of the commands that process the formula.

use super::ids::PatternId;
use super::labels::{Labeler, extract_features, label_bigram};
use super::mode::Mode;
use super::pattern::PatternClause;
use super::rule::Origin;
use super::triggers::MAX_TRIGGERS;
use crate::guidance::{ExampleKind, Model, TaskStatistics};
use crate::logic::{ContentHash, Problem, Term, TermBank};
use crate::prepare::SignedFormula;

/// The log-likelihood of a feature that has never occurred with a label.
const UNSEEN_FEATURE_LOG_LIKELIHOOD: f32 = -3.0;

/// The priority shifts for the instances of one pattern clause.
#[derive(Clone, Copy, Default)]
pub struct PatternShifts {
    /// The shift of every instance.
    pub base: f32,
    /// The additional shift of an instance that starts with a guess.
    pub guess: f32,
    /// The additional shift of an instance that starts with the trigger at each index.
    pub triggers: [f32; MAX_TRIGGERS],
}

pub struct Guide<'a> {
    mode: &'a Mode,
    model: Option<&'a Model>,
    labeler: Labeler,
    features: Vec<ContentHash>,
    /// The classifier's counts, or `None` if the search is unguided.
    statistics: Option<&'a TaskStatistics>,
    /// The features that the classifier knows, with weights that sum to 1.
    weighted_features: Vec<(ContentHash, f32)>,
    pattern_labels: Vec<Option<ContentHash>>,
    pattern_shifts: Vec<PatternShifts>,
}

impl<'a> Guide<'a> {
    pub fn new(
        bank: &TermBank,
        problem: &Problem,
        mode: &'a Mode,
        model: Option<&'a Model>,
    ) -> Self {
        let features = match model {
            Some(_) => extract_features(bank, problem, mode.features),
            None => Vec::new(),
        };
        let statistics = model
            .filter(|model| !model.is_empty())
            .map(|model| model.statistics(ExampleKind::Formula));
        let weighted_features = match statistics {
            Some(statistics) => weigh_features(statistics, &features),
            None => Vec::new(),
        };
        Self {
            mode,
            model,
            labeler: Labeler::new(problem, mode.postprocessing),
            features,
            statistics,
            weighted_features,
            pattern_labels: Vec::new(),
            pattern_shifts: Vec::new(),
        }
    }

    pub fn model(&self) -> Option<&'a Model> {
        self.model
    }

    pub fn labeler(&self) -> Labeler {
        self.labeler
    }

    pub fn features(&self) -> &[ContentHash] {
        &self.features
    }

    pub fn pattern_shifts(&self, pattern: PatternId) -> &PatternShifts {
        &self.pattern_shifts[pattern.index()]
    }

    pub fn compute_axiom_shift(&self, bank: &TermBank, formula: Term) -> f32 {
        self.compute_shift(self.mode.axiom_guidance, || {
            self.labeler.label_axiom(bank, formula)
        })
    }

    pub fn compute_lemma_shift(&self, bank: &TermBank, literals: &[SignedFormula]) -> f32 {
        self.compute_shift(self.mode.lemma_guidance, || {
            self.labeler.label_lemma(bank, literals)
        })
    }

    /// Returns the shift of an instance of `pattern` that matched a term of this `origin`.
    pub fn compute_bigram_shift(&self, pattern: PatternId, origin: Origin) -> f32 {
        self.compute_shift(self.mode.sequel_guidance, || {
            label_bigram(pattern, origin, |id| self.pattern_labels[id.index()])
        })
    }

    /// Computes the label and the shifts of `pattern`, which has the next [`PatternId`].
    pub fn add_pattern(&mut self, bank: &TermBank, pattern: &PatternClause) {
        let label = self
            .statistics
            .and_then(|_| self.labeler.label_pattern(bank, pattern.literals()));
        let mut shifts = PatternShifts::default();
        if let Some(label) = label {
            shifts.base = self.compute_shift(self.mode.pattern_guidance, || Some(label));
            shifts.guess = self.compute_first_step_shift(bank, label, None);
            for (shift, trigger) in shifts.triggers.iter_mut().zip(pattern.triggers()) {
                *shift = self.compute_first_step_shift(bank, label, Some(trigger.term));
            }
        }
        self.pattern_labels.push(label);
        self.pattern_shifts.push(shifts);
    }

    fn compute_first_step_shift(
        &self,
        bank: &TermBank,
        pattern_label: ContentHash,
        trigger: Option<Term>,
    ) -> f32 {
        let Some(step_label) = self.labeler.label_first_step(bank, trigger) else {
            return 0.0;
        };
        let paired_label = pattern_label.combine(step_label);
        let mut shift = self.compute_shift(self.mode.trigger_guidance, || Some(paired_label));
        if trigger.is_some() {
            shift += self.compute_shift(self.mode.shape_guidance, || Some(step_label));
        }
        shift
    }

    /// Returns the shift for a label, and calls `compute_label` only if the shift can be nonzero.
    fn compute_shift(
        &self,
        weight: f32,
        compute_label: impl FnOnce() -> Option<ContentHash>,
    ) -> f32 {
        let Some(statistics) = self.statistics.filter(|_| weight > 0.0) else {
            return 0.0;
        };
        let Some(label) = compute_label() else {
            return 0.0;
        };
        let counts = statistics.outcomes.get_label_total(label);
        let mut feature_score = 0.0;
        if counts.positive > 0
            && !self.weighted_features.is_empty()
            && let Some(record) = statistics.counts.find_label_counts(label)
        {
            let features = self.weighted_features.iter().copied();
            feature_score = record.compute_log_likelihood(features, UNSEEN_FEATURE_LOG_LIKELIHOOD)
                - UNSEEN_FEATURE_LOG_LIKELIHOOD;
        }
        self.mode
            .compute_priority_shift(weight, counts, feature_score)
    }
}

/// Returns the `features` that have a positive weight, with the weights normalized to sum to 1.
fn weigh_features(
    statistics: &TaskStatistics,
    features: &[ContentHash],
) -> Vec<(ContentHash, f32)> {
    let mut weighted_features = Vec::new();
    let mut total_weight = 0.0;
    for &feature in features {
        let weight = statistics.counts.compute_feature_weight(feature);
        if weight > 0.0 {
            weighted_features.push((feature, weight));
            total_weight += weight;
        }
    }
    for (_, weight) in &mut weighted_features {
        *weight /= total_weight;
    }
    weighted_features
}
