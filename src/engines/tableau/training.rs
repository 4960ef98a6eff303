//! Extracts the training example of a proof. The label of a processed formula is positive if the
//! refutation uses the formula, and negative otherwise.

use super::formulas::Tableau;
use super::guide::Guide;
use super::labels::{Labeler, label_bigram};
use super::pattern::PatternClause;
use super::queue::ExecutedInstance;
use super::statements::StatementTable;
use crate::guidance::{Example, ExampleKind};
use crate::limits::count_step;
use crate::logic::{ContentHash, TermBank};
use ahash::HashSet;
use std::collections::BTreeMap;

/// At most this many used instances, and this many unused ones, get a label of their own.
const MAX_LEMMAS: usize = 200;

/// Labels, each with the priority at which it was first processed.
#[derive(Default)]
struct LabelPriorities(BTreeMap<ContentHash, f32>);

impl LabelPriorities {
    fn insert(&mut self, label: Option<ContentHash>, priority: f32) {
        if let Some(label) = label {
            self.0.entry(label).or_insert(priority);
        }
    }
}

/// Collects the positive and negative labels of one proof.
pub struct ExampleBuilder {
    labeler: Labeler,
    features: Vec<ContentHash>,
    positive: LabelPriorities,
    negative: LabelPriorities,
}

impl ExampleBuilder {
    pub fn new(guide: &Guide) -> Self {
        Self {
            labeler: guide.labeler(),
            features: guide.features().to_vec(),
            positive: LabelPriorities::default(),
            negative: LabelPriorities::default(),
        }
    }

    /// Labels the processed axioms. `used_input_indices` is sorted.
    pub fn add_axioms(
        &mut self,
        bank: &TermBank,
        statements: &StatementTable,
        used_input_indices: &[usize],
    ) {
        for (id, statement) in statements.iter_processed() {
            if statement.is_goal {
                continue;
            }
            let is_used = statement
                .input_index
                .is_some_and(|input_index| used_input_indices.binary_search(&input_index).is_ok());
            let labels = if is_used {
                &mut self.positive
            } else {
                &mut self.negative
            };
            labels.insert(
                self.labeler.label_axiom(bank, statement.formula),
                statements.cost(id).delay,
            );
        }
    }

    /// Labels the instances. `is_used` has one element for each of the `instances`.
    pub fn add_instances(
        &mut self,
        tableau: &mut Tableau,
        patterns: &[PatternClause],
        instances: &[ExecutedInstance],
        is_used: &[bool],
    ) {
        debug_assert_eq!(instances.len(), is_used.len());
        let labeler = self.labeler;
        let pattern_labels: Vec<Option<ContentHash>> = patterns
            .iter()
            .map(|pattern| labeler.label_pattern(tableau.bank(), pattern.literals()))
            .collect();
        for (labels, is_positive) in [(&mut self.positive, true), (&mut self.negative, false)] {
            let selected =
                std::iter::zip(instances, is_used).filter(|&(_, &used)| used == is_positive);
            let mut labeled_steps = HashSet::default();
            for (
                rank,
                (
                    &ExecutedInstance {
                        ref instance,
                        priority,
                    },
                    _,
                ),
            ) in selected.enumerate()
            {
                count_step();
                let pattern = &patterns[instance.pattern.index()];
                if rank < MAX_LEMMAS {
                    let clause = pattern.instantiate(tableau.bank_mut(), &instance.substitution);
                    labels.insert(
                        labeler.label_lemma(tableau.bank(), &clause.literals),
                        priority,
                    );
                }
                let Some(pattern_label) = pattern_labels[instance.pattern.index()] else {
                    continue;
                };
                let origin = tableau.origin(instance.anchor);
                if !labeled_steps.insert((instance.pattern, instance.first_trigger_index, origin)) {
                    continue;
                }
                let trigger = instance
                    .first_trigger_index
                    .map(|index| pattern.triggers()[usize::from(index)].term);
                let step_label = labeler.label_first_step(tableau.bank(), trigger);
                labels.insert(Some(pattern_label), priority);
                labels.insert(
                    step_label.map(|label| pattern_label.combine(label)),
                    priority,
                );
                if trigger.is_some() {
                    labels.insert(step_label, priority);
                }
                let bigram =
                    label_bigram(instance.pattern, origin, |id| pattern_labels[id.index()]);
                labels.insert(bigram, priority);
            }
        }
    }

    /// Returns the example. A label that is both positive and negative counts as positive.
    pub fn build(self) -> Example {
        let LabelPriorities(positive) = self.positive;
        let LabelPriorities(mut negative) = self.negative;
        negative.retain(|label, _| !positive.contains_key(label));
        Example {
            kind: ExampleKind::Formula,
            features: self.features,
            priorities: positive
                .values()
                .chain(negative.values())
                .copied()
                .collect(),
            used: positive.into_keys().collect(),
            rejected: negative.into_keys().collect(),
        }
    }
}
