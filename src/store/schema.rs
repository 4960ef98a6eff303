//! The SQL schema of each store format, and the migrations between formats.

use super::error::StoreErrorKind;
use super::files::APPLICATION_ID;
use rusqlite::{Connection, TransactionBehavior};

/// The format that this version writes. It is stored as SQLite's `user_version`.
pub(super) const FORMAT_VERSION: i32 = MIGRATIONS.len() as i32;
/// The format of a database without tables.
pub(super) const EMPTY_FORMAT: i32 = 0;

/// The migration at index `n` turns format `n` into format `n + 1`. A change to the tables, to the
/// example kinds or to the definition of a stored hash needs a new migration.
const MIGRATIONS: [&str; 7] = [
    "CREATE TABLE proofs (
        id INTEGER PRIMARY KEY, problem TEXT NOT NULL, goal INTEGER NOT NULL,
        digest INTEGER NOT NULL UNIQUE
    );
    CREATE TABLE examples (
        proof INTEGER NOT NULL REFERENCES proofs, topic TEXT NOT NULL,
        features BLOB NOT NULL, used BLOB NOT NULL, rejected BLOB NOT NULL
    );
    CREATE TABLE passes (
        id INTEGER PRIMARY KEY, settings INTEGER NOT NULL, finished INTEGER NOT NULL
    );
    CREATE TABLE attempts (
        pass INTEGER NOT NULL REFERENCES passes, problem TEXT NOT NULL, status TEXT NOT NULL,
        cpu_seconds REAL NOT NULL, round INTEGER NOT NULL, remembered INTEGER NOT NULL,
        mode TEXT NOT NULL, inferences INTEGER NOT NULL, search_seconds REAL NOT NULL,
        PRIMARY KEY (pass, round, problem)
    )",
    "ALTER TABLE examples ADD COLUMN priorities BLOB NOT NULL DEFAULT x''",
    "CREATE TABLE saturations (
        proof INTEGER PRIMARY KEY REFERENCES proofs, used BLOB NOT NULL, rejected BLOB NOT NULL,
        mixture BLOB
    )",
    "CREATE TABLE rankings (proof INTEGER PRIMARY KEY REFERENCES proofs, candidates BLOB NOT NULL);
    CREATE INDEX examples_by_proof ON examples (proof);
    CREATE TABLE trials (
        settings INTEGER NOT NULL, problem TEXT NOT NULL, solved INTEGER NOT NULL,
        ticks INTEGER NOT NULL, cpu_seconds REAL NOT NULL, PRIMARY KEY (settings, problem)
    );
    CREATE TABLE models (name TEXT PRIMARY KEY, proofs INTEGER NOT NULL, content TEXT NOT NULL);
    CREATE TABLE names (
        proof INTEGER NOT NULL REFERENCES proofs, label INTEGER NOT NULL, name TEXT NOT NULL
    );
    CREATE INDEX names_by_proof ON names (proof);
    ALTER TABLE attempts ADD COLUMN engine TEXT NOT NULL DEFAULT '';
    ALTER TABLE attempts ADD COLUMN proof INTEGER",
    "ALTER TABLE attempts ADD COLUMN content_hash INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE attempts ADD COLUMN leaked INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE ranking_rounds (
        proof INTEGER PRIMARY KEY REFERENCES proofs, candidates BLOB NOT NULL
    )",
    "ALTER TABLE proofs ADD COLUMN derivation_only INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE attempts ADD COLUMN charged_seconds REAL NOT NULL DEFAULT 0;
    ALTER TABLE attempts ADD COLUMN goal_sketch BLOB NOT NULL DEFAULT x'';
    CREATE TABLE traces (proof INTEGER PRIMARY KEY REFERENCES proofs, content BLOB NOT NULL);
    CREATE TABLE derivations (
        proof INTEGER PRIMARY KEY REFERENCES proofs, digest INTEGER NOT NULL, content BLOB NOT NULL
    );
    CREATE INDEX derivations_by_digest ON derivations (digest)",
    "ALTER TABLE traces ADD COLUMN network TEXT NOT NULL DEFAULT 'clause'",
];

/// Returns the format of the database, or an error unless it is empty or a supported store.
pub(super) fn read_format(connection: &Connection) -> Result<i32, StoreErrorKind> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    let (application_id, version, object_count): (i32, i32, i64) =
        connection.query_row(query, [], |row| row.try_into())?;
    match (application_id, version) {
        (0, 0) if object_count == 0 => Ok(EMPTY_FORMAT),
        (APPLICATION_ID, 1..=FORMAT_VERSION) => Ok(version),
        (APPLICATION_ID, _) if version > FORMAT_VERSION => Err(StoreErrorKind::UnsupportedFormat {
            version,
            max_version: FORMAT_VERSION,
        }),
        _ => Err(StoreErrorKind::NotAStore),
    }
}

/// Upgrades the database to [`FORMAT_VERSION`] in one transaction.
pub(super) fn migrate(connection: &mut Connection) -> Result<(), StoreErrorKind> {
    if read_format(connection)? == FORMAT_VERSION {
        return Ok(());
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have migrated the database before this one got the write lock.
    let version = read_format(&transaction)?;
    for migration in &MIGRATIONS[version as usize..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
    transaction.commit()?;
    Ok(())
}
