//! Exports a store's training data as JSON Lines (`docs/commands.md`).

use crate::guidance::{Example, TrainingData};
use crate::logic::ContentHash;
use crate::store::{Store, StoreError};
use serde_json::{Value, json};
use std::io::{self, Write};

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Output(#[from] io::Error),
}

/// Writes one line to `output` for each example in `store`, in the order of learning.
pub fn export_training_data(store: &Store, mut output: impl Write) -> Result<(), ExportError> {
    let mut write_result = Ok(());
    store.scan_proofs(|problem, training_data| {
        write_result = write_proof(&mut output, problem, &training_data);
        write_result.is_ok()
    })?;
    write_result?;
    Ok(output.flush()?)
}

fn write_proof(
    output: &mut impl Write,
    problem: &str,
    training_data: &TrainingData,
) -> io::Result<()> {
    let mut write_row = |mut row: Value| {
        row["problem"] = problem.into();
        row["goal"] = training_data.goal.to_string().into();
        writeln!(output, "{row}")
    };
    for example in &training_data.examples {
        write_row(serialize_example(example, &training_data.names))?;
    }
    for clause in &training_data.clauses {
        let features = clause.features.iter();
        let slots: Vec<_> = features.map(|(slot, value)| (slot.0, value)).collect();
        write_row(json!({ "topic": "clause", "is_used": clause.is_used, "slots": slots }))?;
    }
    for candidate in &training_data.candidates {
        write_row(json!({
            "topic": "candidate",
            "is_used": candidate.is_used,
            "weight": candidate.weight,
            "signals": candidate.features.as_slice(),
        }))?;
    }
    for example in &training_data.network_examples {
        write_row(json!({
            "topic": "round",
            "is_used": example.is_used,
            "weight": example.weight,
            "signals": example.to_input().as_slice(),
        }))?;
    }
    Ok(())
}

fn serialize_example(example: &Example, names: &[(ContentHash, String)]) -> Value {
    let used_names: Value = names
        .iter()
        .filter(|(hash, _)| example.used.contains(hash))
        .map(|(hash, name)| (hash.to_string(), name.as_str()))
        .collect();
    json!({
        "topic": example.kind.name(),
        "features": serialize_hashes(&example.features),
        "used": serialize_hashes(&example.used),
        "rejected": serialize_hashes(&example.rejected),
        "priorities": example.priorities,
        "names": used_names,
    })
}

/// Returns `hashes` as strings, because many JSON readers round a 64-bit integer.
fn serialize_hashes(hashes: &[ContentHash]) -> Value {
    hashes.iter().map(ContentHash::to_string).collect()
}
