//! The tables `proofs`, `examples` and `names`, and a proof's training data as a whole.

use super::columns::{
    ProofId, decode_floats, decode_hashes, encode_floats, encode_hash, encode_hashes, read_blob,
    read_hash,
};
use super::error::StoreErrorKind;
use super::{clause_examples, derivations, network_examples, reranker_data, traces};
use crate::guidance::{Example, ExampleKind, TrainingData};
use crate::limits;
use crate::logic::ContentHash;
use rusqlite::{Connection, Row, params};

/// A scan releases its read lock after this many proofs, since under a rollback journal the lock
/// blocks writers.
const SCAN_BATCH_SIZE: u32 = 256;
/// The tables whose rows belong to a proof.
const DEPENDENT_TABLES: [&str; 7] = [
    "derivations",
    "traces",
    "ranking_rounds",
    "examples",
    "saturations",
    "rankings",
    "names",
];

/// A row of `proofs`, with the rows that belong to it.
pub(super) struct StoredProof {
    pub id: ProofId,
    pub problem: String,
    /// The hash of the goal and the premises, which identifies the proof.
    pub digest: ContentHash,
    pub training_data: TrainingData,
}

/// Inserts a proof of `problem` and returns its id. Returns `None` if the store already has a proof
/// of the same goal from the same premises.
pub(super) fn insert_proof(
    connection: &Connection,
    problem: &str,
    training_data: &TrainingData,
) -> Result<Option<ProofId>, StoreErrorKind> {
    let mut digest = training_data.goal;
    if let Some(example) = training_data.premise_example() {
        for &premise in &example.used {
            digest = digest.combine(premise);
        }
    }
    if let Some(derivation) = &training_data.derivation
        && training_data.is_derivation_only
    {
        digest = derivation.compute_digest();
        if derivations::has_derivation(connection, digest)? {
            return Ok(None);
        }
    }
    let inserted_count = connection
        .prepare_cached("INSERT OR IGNORE INTO proofs VALUES (NULL, ?, ?, ?, ?)")?
        .execute((
            problem,
            encode_hash(training_data.goal),
            encode_hash(digest),
            training_data.is_derivation_only,
        ))?;
    if inserted_count == 0 {
        return Ok(None);
    }
    let proof = ProofId::from_last_insertion(connection);

    let mut insert_example =
        connection.prepare_cached("INSERT INTO examples VALUES (?, ?, ?, ?, ?, ?)")?;
    for example in &training_data.examples {
        insert_example.execute(params![
            proof,
            example.kind.name(),
            encode_hashes(&example.features),
            encode_hashes(&example.used),
            encode_hashes(&example.rejected),
            encode_floats(&example.priorities),
        ])?;
    }
    let mut insert_name = connection.prepare_cached("INSERT INTO names VALUES (?, ?, ?)")?;
    for (hash, name) in &training_data.names {
        insert_name.execute((proof, encode_hash(*hash), name))?;
    }
    clause_examples::insert_clauses(connection, proof, training_data)?;
    traces::insert_trace(connection, proof, training_data.trace.as_ref())?;
    derivations::insert_derivation(connection, proof, training_data.derivation.as_ref())?;
    reranker_data::insert_candidates(connection, proof, &training_data.candidates)?;
    network_examples::insert_examples(connection, proof, &training_data.network_examples)?;
    Ok(Some(proof))
}

/// Inserts the derivation of a proof that is otherwise a duplicate, since later ones may cite it.
pub(super) fn insert_derivation_only(
    connection: &Connection,
    problem: &str,
    training_data: &TrainingData,
) -> Result<(), StoreErrorKind> {
    if let Some(derivation) = training_data.derivation.clone() {
        let data = TrainingData::from_derivation(training_data.goal, derivation);
        insert_proof(connection, problem, &data)?;
    }
    Ok(())
}

/// Calls `visit` with each proof whose id is greater than `after`, in ascending order of id. Stops
/// when `visit` returns false.
pub(super) fn scan_proofs(
    connection: &Connection,
    mut after: ProofId,
    mut visit: impl FnMut(StoredProof) -> bool,
) -> Result<(), StoreErrorKind> {
    let mut statement =
        connection.prepare_cached("SELECT * FROM proofs WHERE id > ? ORDER BY id LIMIT ?")?;
    loop {
        let batch_start = after;
        let mut rows = statement.query((batch_start, SCAN_BATCH_SIZE))?;
        while let Some(row) = rows.next()? {
            limits::poll();
            let proof = read_proof(connection, row)?;
            after = proof.id;
            if !visit(proof) {
                return Ok(());
            }
        }
        if after == batch_start {
            return Ok(());
        }
    }
}

pub(super) fn find_proof(
    connection: &Connection,
    proof: ProofId,
) -> Result<Option<StoredProof>, StoreErrorKind> {
    let mut statement = connection.prepare_cached("SELECT * FROM proofs WHERE id = ?")?;
    let mut proofs = statement.query_and_then([proof], |row| read_proof(connection, row))?;
    proofs.next().transpose()
}

/// Extends the hash `initial` by the digest of each proof up to `last`, in ascending order of id.
pub(super) fn hash_digests(
    connection: &Connection,
    initial: ContentHash,
    last: ProofId,
) -> Result<ContentHash, StoreErrorKind> {
    let mut statement =
        connection.prepare("SELECT digest FROM proofs WHERE id <= ? ORDER BY id")?;
    let mut hash = initial;
    for digest in statement.query_map([last], |row| read_hash(row, 0))? {
        hash = hash.combine(digest?);
    }
    Ok(hash)
}

/// Deletes the proofs of `problem`, and returns their count.
pub(super) fn delete_proofs(
    connection: &Connection,
    problem: &str,
) -> Result<usize, StoreErrorKind> {
    for table in DEPENDENT_TABLES {
        let query =
            format!("DELETE FROM {table} WHERE proof IN (SELECT id FROM proofs WHERE problem = ?)");
        connection.execute(&query, [problem])?;
    }
    connection.execute(
        "DELETE FROM proofs WHERE problem = ? AND derivation_only",
        [problem],
    )?;
    Ok(connection.execute("DELETE FROM proofs WHERE problem = ?", [problem])?)
}

/// Reads a `row` of `proofs` and the rows that belong to it.
fn read_proof(connection: &Connection, row: &Row) -> Result<StoredProof, StoreErrorKind> {
    let id: ProofId = row.get("id")?;
    let examples = connection
        .prepare_cached("SELECT * FROM examples WHERE proof = ? ORDER BY rowid")?
        .query_and_then([id], |row| read_example(row, id))?
        .collect::<Result<_, _>>()?;
    let names = connection
        .prepare_cached("SELECT label, name FROM names WHERE proof = ? ORDER BY rowid")?
        .query_map([id], |row| Ok((read_hash(row, 0)?, row.get(1)?)))?
        .collect::<Result<_, _>>()?;
    let (clauses, mixture) = clause_examples::read_clauses(connection, id)?;
    Ok(StoredProof {
        id,
        problem: row.get("problem")?,
        digest: read_hash(row, "digest")?,
        training_data: TrainingData {
            goal: read_hash(row, "goal")?,
            examples,
            clauses,
            trace: traces::read_trace(connection, id)?,
            derivation: derivations::read_derivation(connection, id)?,
            is_derivation_only: row.get("derivation_only")?,
            mixture,
            candidates: reranker_data::read_candidates(connection, id)?,
            network_examples: network_examples::read_examples(connection, id)?,
            names,
        },
    })
}

fn read_example(row: &Row, proof: ProofId) -> Result<Example, StoreErrorKind> {
    let kind_name: String = row.get("topic")?;
    let Some(kind) = ExampleKind::from_name(&kind_name) else {
        return Err(StoreErrorKind::Corrupt(format!(
            "proof {proof} has an example with the unknown topic `{kind_name}`"
        )));
    };
    Ok(Example {
        kind,
        features: read_blob(row, "features", proof, decode_hashes)?,
        used: read_blob(row, "used", proof, decode_hashes)?,
        rejected: read_blob(row, "rejected", proof, decode_hashes)?,
        priorities: read_blob(row, "priorities", proof, decode_floats)?,
    })
}
