//! The errors of a store.

use super::files::DATABASE_FILE;
use rusqlite::ErrorCode;
use std::path::{Path, PathBuf};

/// A failure to open, read or write the store in a directory.
#[derive(Debug, thiserror::Error)]
#[error("store {}: {kind}", directory.display())]
pub struct StoreError {
    directory: PathBuf,
    kind: StoreErrorKind,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum StoreErrorKind {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("{0}")]
    Database(rusqlite::Error),
    #[error(
        "{DATABASE_FILE} has format {version}, and this version of Prentice reads formats up to \
         {max_version}; upgrade Prentice"
    )]
    UnsupportedFormat { version: i32, max_version: i32 },
    #[error("{DATABASE_FILE} is not a Prentice store")]
    NotAStore,
    #[error("{DATABASE_FILE} not found")]
    NotFound,
    #[error(
        "{DATABASE_FILE} is in use or was not closed; run the command with `--merge` before its \
         shards"
    )]
    NotCheckpointed,
    #[error("{DATABASE_FILE} is damaged: {0}")]
    Corrupt(String),
}

impl StoreError {
    pub(super) fn new(directory: &Path, kind: impl Into<StoreErrorKind>) -> Self {
        Self {
            directory: directory.to_owned(),
            kind: kind.into(),
        }
    }
}

impl From<rusqlite::Error> for StoreErrorKind {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Self::Corrupt(error.to_string())
            }
            _ => Self::Database(error),
        }
    }
}
