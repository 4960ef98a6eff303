//! A summary of what a store has learned, as `prentice store show` prints it.

use crate::guidance::{ExampleKind, Model, OutcomeCounts};
use crate::logic::ContentHash;
use crate::store::{Store, StoreError};
use ahash::HashMap;
use std::fmt;

/// The counts of a store's training data, and the labels with the greatest weights.
pub struct StoreSummary {
    model: Model,
    /// The names of the premises and runs, by their content hashes.
    names: HashMap<ContentHash, String>,
    proof_count: usize,
    derivation_count: usize,
    clause_count: usize,
    candidate_count: usize,
    /// The number of labels to list for each kind of example.
    max_label_count: usize,
}

impl StoreSummary {
    pub fn load(store: &Store, max_label_count: usize) -> Result<Self, StoreError> {
        let mut summary = Self {
            model: store.load_model()?,
            names: HashMap::default(),
            proof_count: 0,
            derivation_count: 0,
            clause_count: 0,
            candidate_count: 0,
            max_label_count,
        };
        store.for_each_proof(|_, training_data| {
            summary.proof_count += usize::from(!training_data.is_derivation_only);
            summary.derivation_count += usize::from(training_data.derivation.is_some());
            summary.clause_count += training_data.clauses.len();
            summary.candidate_count += training_data.candidates.len();
            summary.names.extend(training_data.names);
        })?;
        Ok(summary)
    }

    fn write_section(&self, formatter: &mut fmt::Formatter, kind: ExampleKind) -> fmt::Result {
        let statistics = self.model.outcomes(kind);
        let mut labels = statistics.collect_label_totals();
        write!(
            formatter,
            "\n\n{}: {} examples, {} labels",
            kind.name(),
            statistics.example_count().positive,
            labels.len()
        )?;
        labels.retain(|(_, counts)| counts.positive > 0);
        labels.sort_by(|(_, first), (_, second)| {
            compute_weight(*second).total_cmp(&compute_weight(*first))
        });
        if !labels.is_empty() {
            formatter.write_str("\n  weight    used  unused  label             name")?;
        }
        for &(label, counts) in labels.iter().take(self.max_label_count) {
            let weight = compute_weight(counts);
            let used_count = counts.positive;
            let unused_count = counts.negative;
            write!(
                formatter,
                "\n{weight:8.1}{used_count:8}{unused_count:8}  {label}"
            )?;
            if let Some(name) = self.names.get(&label) {
                write!(formatter, "  {}", name.escape_debug())?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for StoreSummary {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{} proofs, with {} clauses for the scorer and {} candidates for the reranker",
            self.proof_count, self.clause_count, self.candidate_count
        )?;
        write!(
            formatter,
            "; {} derivations, with {} lemmas to offer",
            self.derivation_count,
            self.model.lemmas.lemma_count()
        )?;
        for kind in ExampleKind::ALL {
            self.write_section(formatter, kind)?;
        }
        Ok(())
    }
}

/// Returns the number of a label's positive examples times their fraction of all its examples.
fn compute_weight(counts: OutcomeCounts) -> f32 {
    let positive_count = counts.positive as f32;
    positive_count.powi(2) / (positive_count + counts.negative as f32)
}
