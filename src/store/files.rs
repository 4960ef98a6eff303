//! The names of the files in a store directory, and a test for whether a path is one of them.

use crate::guidance::snapshot::has_snapshot_signature;
use crate::paging::has_page_file_signature;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

pub(super) const DATABASE_FILE: &str = "store.sqlite";
pub(super) const WAL_FILE: &str = "store.sqlite-wal";
pub(super) const WAL_INDEX_FILE: &str = "store.sqlite-shm";
pub(super) const JOURNAL_FILE: &str = "store.sqlite-journal";
pub(super) const SNAPSHOT_FILE: &str = "model.bin";
pub(super) const PARTIAL_SNAPSHOT_FILE: &str = "model.partial";
/// The subdirectory that holds the cached libraries.
pub(super) const LIBRARIES_DIRECTORY: &str = "library-cache";
/// The subdirectories that hold shard stores have names that start with this.
pub(super) const SHARDS_PREFIX: &str = "shards-";

/// "Prnt": SQLite's `application_id` of a store.
pub(super) const APPLICATION_ID: i32 = 0x5072_6e74;
const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";
/// The offset of the big-endian `application_id` in the header of an SQLite database.
const APPLICATION_ID_OFFSET: usize = 68;
/// Linux follows at most this many symbolic links in one path.
const MAX_SYMLINK_COUNT: usize = 40;

/// Returns whether writing to `path` would replace or create a file of some store: its database,
/// journal, write-ahead log or snapshot, a cached library, or a file of its shard stores.
///
/// `path` need not exist. It may be a symbolic link, or a hard link to a database, a snapshot or a
/// cached library.
pub fn is_store_file(path: &Path) -> bool {
    let path = resolve_path(path);
    has_store_file_name(&path)
        || path.ancestors().any(is_store_subdirectory)
        || has_page_file_signature(&path)
        || (path.is_file() && (has_database_signature(&path) || has_snapshot_signature(&path)))
}

/// Returns whether `directory` contains a store's database file.
pub(super) fn contains_database(directory: &Path) -> bool {
    directory.join(DATABASE_FILE).exists()
}

fn has_store_file_name(path: &Path) -> bool {
    match path.file_name().and_then(OsStr::to_str) {
        // These names would turn any directory into a damaged store.
        Some(DATABASE_FILE | WAL_FILE | WAL_INDEX_FILE | JOURNAL_FILE) => true,
        Some(SNAPSHOT_FILE | PARTIAL_SNAPSHOT_FILE) => path.parent().is_some_and(contains_database),
        _ => false,
    }
}

fn is_store_subdirectory(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    let has_shards_name = name
        .as_encoded_bytes()
        .starts_with(SHARDS_PREFIX.as_bytes());
    (has_shards_name || name == LIBRARIES_DIRECTORY) && path.parent().is_some_and(contains_database)
}

fn has_database_signature(path: &Path) -> bool {
    let mut header = [0; APPLICATION_ID_OFFSET + size_of::<i32>()];
    let result = File::open(path).and_then(|mut file| file.read_exact(&mut header));
    result.is_ok()
        && header.starts_with(SQLITE_MAGIC)
        && header.ends_with(&APPLICATION_ID.to_be_bytes())
}

/// Returns the absolute path of the file that opening `path` for writing would create or truncate.
fn resolve_path(path: &Path) -> PathBuf {
    let mut path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    // `canonicalize` fails on a symbolic link whose target does not exist yet.
    for _ in 0..MAX_SYMLINK_COUNT {
        let Ok(target) = path.read_link() else {
            break;
        };
        path.pop();
        path.push(target);
    }
    if let Some(name) = path.file_name()
        && let Some(Ok(directory)) = path.parent().map(Path::canonicalize)
    {
        return directory.join(name);
    }
    path
}
