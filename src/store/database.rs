//! The SQLite connection of a store: opening it, choosing its journal, and running transactions.
//!
//! The files of a read-only store are never changed. It is read in place for as long as possible.
//! A migration, a recovery or a write first moves the connection to a private copy, which SQLite
//! keeps in a temporary file and deletes when the connection closes.

use super::error::{StoreError, StoreErrorKind};
use super::files::{DATABASE_FILE, JOURNAL_FILE, WAL_FILE, WAL_INDEX_FILE, contains_database};
use super::schema::{EMPTY_FORMAT, FORMAT_VERSION, migrate, read_format};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::backup::Backup;
use rusqlite::{Connection, MAIN_DB, OpenFlags, TransactionBehavior};
use rustix::io::Errno;
use std::fs;
use std::path::{Path, PathBuf, absolute};
use std::time::Duration;

/// How long a connection waits for another connection's lock.
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);
const PAGE_BYTES: u64 = 4096;

/// How a writable database makes its commits atomic.
#[derive(Clone, Copy)]
pub(super) enum JournalMode {
    /// A new database gets a write-ahead log (WAL), with which a commit survives the process
    /// without waiting for the disk. An existing database keeps the journal mode that it has.
    Default,
    /// A rollback journal. A WAL needs shared memory, so it is unsafe across hosts.
    Rollback,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    ReadWrite,
    /// The process has no permission to write to the directory or to the files.
    ReadOnly,
    /// The process reads without locks, since no process writes in the meantime.
    Immutable,
    /// The database has no directory.
    InMemory,
}

pub(super) struct Database {
    directory: PathBuf,
    connection: Connection,
    access: Access,
}

impl Database {
    /// Opens the database in `directory`, and creates both if necessary. The database is read-only
    /// if the process may not write to it.
    pub fn open(directory: &Path, journal_mode: JournalMode) -> Result<Self, StoreError> {
        if contains_database(directory) && is_write_protected(directory) {
            return Self::new(directory, Access::ReadOnly, connect_read_only(directory));
        }
        let connection = connect_read_write(directory, journal_mode);
        Self::new(directory, Access::ReadWrite, connection)
    }

    /// Opens the database in `directory` without taking a lock or writing a file. A missing
    /// database is empty.
    pub fn open_immutable(directory: &Path) -> Result<Self, StoreError> {
        let connection = if !contains_database(directory) {
            connect_in_memory()
        } else if needs_recovery(directory) {
            Err(StoreErrorKind::NotCheckpointed)
        } else {
            connect_in_place(directory, "immutable=1")
        };
        Self::new(directory, Access::Immutable, connection)
    }

    pub fn open_in_memory() -> Result<Self, StoreError> {
        Self::new(Path::new(""), Access::InMemory, connect_in_memory())
    }

    fn new(
        directory: &Path,
        access: Access,
        connection: Result<Connection, StoreErrorKind>,
    ) -> Result<Self, StoreError> {
        Ok(Self {
            directory: directory.to_owned(),
            connection: connection.map_err(|kind| StoreError::new(directory, kind))?,
            access,
        })
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    pub fn access(&self) -> Access {
        self.access
    }

    /// Runs `query`, and adds the store's directory to its error.
    pub fn read<T>(
        &self,
        query: impl FnOnce(&Connection) -> Result<T, StoreErrorKind>,
    ) -> Result<T, StoreError> {
        query(&self.connection).map_err(|kind| StoreError::new(&self.directory, kind))
    }

    /// Runs `update` in a transaction, which is committed unless `update` fails.
    pub fn write<T>(
        &mut self,
        update: impl FnOnce(&Connection) -> Result<T, StoreErrorKind>,
    ) -> Result<T, StoreError> {
        self.run_transaction(update)
            .map_err(|kind| StoreError::new(&self.directory, kind))
    }

    fn run_transaction<T>(
        &mut self,
        update: impl FnOnce(&Connection) -> Result<T, StoreErrorKind>,
    ) -> Result<T, StoreErrorKind> {
        if self.access == Access::ReadOnly && self.connection.is_readonly(MAIN_DB)? {
            self.connection = create_private_copy(&self.connection)?;
        }
        let transaction = self
            .connection
            .transaction_with_behavior(TransactionBehavior::Immediate)?;
        let result = update(&transaction)?;
        transaction.commit()?;
        Ok(result)
    }
}

fn connect_in_memory() -> Result<Connection, StoreErrorKind> {
    let mut connection = Connection::open_in_memory()?;
    migrate(&mut connection)?;
    Ok(connection)
}

fn connect_read_write(
    directory: &Path,
    journal_mode: JournalMode,
) -> Result<Connection, StoreErrorKind> {
    fs::create_dir_all(directory)?;
    // SQLite would parse a relative path that starts with `file:` as a URI.
    let mut connection = Connection::open(absolute(directory.join(DATABASE_FILE))?)?;
    let format = validate(&connection, directory)?;
    match journal_mode {
        JournalMode::Default if format == EMPTY_FORMAT => {
            // This fails at once if another process is creating the store, and that one sets it.
            connection.pragma_update(None, "journal_mode", "WAL").ok();
        }
        JournalMode::Default => {}
        JournalMode::Rollback => connection.pragma_update(None, "journal_mode", "DELETE")?,
    }
    migrate(&mut connection)?;
    let actual_mode: String =
        connection.pragma_query_value(None, "journal_mode", |row| row.get(0))?;
    if actual_mode == "wal" {
        connection.pragma_update(None, "synchronous", "NORMAL")?;
    }
    Ok(connection)
}

fn connect_read_only(directory: &Path) -> Result<Connection, StoreErrorKind> {
    if directory.join(WAL_FILE).exists() && directory.join(WAL_INDEX_FILE).exists() {
        // Another user's process may be writing, so this connection takes SQLite's read locks.
        connect_in_place(directory, "readonly_shm=1")
    } else if needs_recovery(directory) {
        recover_into_private_copy(directory)
    } else {
        // Without `immutable`, SQLite would need to create a WAL in order to read.
        connect_in_place(directory, "immutable=1")
    }
}

/// Opens the database file read-only, with the query string `uri_parameters`. Returns a private
/// copy if the file has an older format.
fn connect_in_place(directory: &Path, uri_parameters: &str) -> Result<Connection, StoreErrorKind> {
    let path = absolute(directory.join(DATABASE_FILE))?;
    let encoded_path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let uri = format!("file:{encoded_path}?{uri_parameters}");
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(uri, flags)?;
    if validate(&connection, directory)? < FORMAT_VERSION {
        return create_private_copy(&connection);
    }
    Ok(connection)
}

/// Applies the WAL or the rollback journal in `directory` to a copy of the database.
fn recover_into_private_copy(directory: &Path) -> Result<Connection, StoreErrorKind> {
    let temp_directory = tempfile::tempdir()?;
    for name in [DATABASE_FILE, WAL_FILE, JOURNAL_FILE] {
        let source_path = directory.join(name);
        if source_path.exists() {
            // `fs::copy` would also copy the read-only permissions.
            let mut copy = fs::File::create_new(temp_directory.path().join(name))?;
            std::io::copy(&mut fs::File::open(source_path)?, &mut copy)?;
        }
    }
    let recovered = connect_read_write(temp_directory.path(), JournalMode::Default)?;
    create_private_copy(&recovered)
}

/// Copies the database of `source` to a temporary database of the current format.
fn create_private_copy(source: &Connection) -> Result<Connection, StoreErrorKind> {
    // The empty path is SQLite's name for a temporary database on disk.
    let mut copy = Connection::open("")?;
    Backup::new(source, &mut copy)?.run_to_completion(i32::MAX, Duration::ZERO, None)?;
    migrate(&mut copy)?;
    Ok(copy)
}

/// Returns the format of the database in `directory`, or an error if it cannot be used.
fn validate(connection: &Connection, directory: &Path) -> Result<i32, StoreErrorKind> {
    connection.busy_timeout(BUSY_TIMEOUT)?;
    let format = read_format(connection)?;
    // SQLite detects missing pages, but reads the missing end of a page as zeros.
    let byte_count = directory.join(DATABASE_FILE).metadata()?.len();
    if !byte_count.is_multiple_of(PAGE_BYTES) && !needs_recovery(directory) {
        return Err(StoreErrorKind::Corrupt(format!(
            "its length of {byte_count} bytes is not a multiple of the page size {PAGE_BYTES}"
        )));
    }
    Ok(format)
}

/// Returns whether the database file is only valid together with its WAL or rollback journal.
fn needs_recovery(directory: &Path) -> bool {
    [WAL_FILE, JOURNAL_FILE].iter().any(|name| {
        let metadata = directory.join(name).metadata();
        metadata.is_ok_and(|metadata| metadata.len() > 0)
    })
}

/// Returns whether the process may not write to `directory` or to one of SQLite's files in it.
fn is_write_protected(directory: &Path) -> bool {
    // Opening a file to test it would not do: closing it releases the process's locks on it.
    [".", DATABASE_FILE, WAL_FILE, WAL_INDEX_FILE]
        .iter()
        .any(|name| {
            let result = rustix::fs::access(directory.join(name), rustix::fs::Access::WRITE_OK);
            matches!(result, Err(Errno::ACCESS | Errno::PERM | Errno::ROFS))
        })
}
