//! The directory of a store that holds cached libraries, and the bound on its size.

use crate::logic::ContentHash;
use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The least recently used files are deleted until the directory is within these two limits.
const MAX_FILE_COUNT: usize = 4;
const MAX_TOTAL_BYTES: u64 = 1 << 30;
const WRITE_BUFFER_BYTES: usize = 1 << 20;

/// The files in which a store caches libraries in their parsed and indexed form.
#[derive(Clone, Debug)]
pub struct LibraryCache {
    directory: PathBuf,
    is_writable: bool,
}

struct CacheFile {
    path: PathBuf,
    byte_count: u64,
    used_at: SystemTime,
}

impl LibraryCache {
    pub(super) fn new(directory: PathBuf, is_writable: bool) -> Self {
        Self {
            directory,
            is_writable,
        }
    }

    pub(crate) fn is_writable(&self) -> bool {
        self.is_writable
    }

    /// Returns the paths of the files, the least recently used first.
    pub(crate) fn list_paths(&self) -> Vec<PathBuf> {
        let files = self.list_files().into_iter();
        files.rev().map(|file| file.path).collect()
    }

    /// Adds the file that `write` produces for the library with `key`, and returns its path. It
    /// appears atomically.
    pub(crate) fn insert(
        &self,
        key: ContentHash,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<PathBuf> {
        fs::create_dir_all(&self.directory)?;
        // This also deletes the partial files of killed processes.
        self.evict_files(MAX_FILE_COUNT - 1);
        // The default permissions of a temporary file would exclude the other users of the store.
        let mut partial_file =
            tempfile::Builder::new().make_in(&self.directory, |path| File::create_new(path))?;
        let mut output = BufWriter::with_capacity(WRITE_BUFFER_BYTES, partial_file.as_file_mut());
        write(&mut output)?;
        output.flush()?;
        drop(output);
        let path = self.directory.join(format!("{key}.bin"));
        partial_file.persist(&path)?;
        self.evict_files(MAX_FILE_COUNT);
        Ok(path)
    }

    /// Makes the file at `path` the last to be evicted.
    pub(crate) fn record_use(&self, path: &Path) {
        if self.is_writable
            && let Ok(file) = File::open(path)
        {
            file.set_modified(SystemTime::now()).ok();
        }
    }

    pub(crate) fn remove(&self, path: &Path) {
        if self.is_writable {
            fs::remove_file(path).ok();
        }
    }

    fn evict_files(&self, max_file_count: usize) {
        let mut total_bytes = 0;
        for (index, file) in self.list_files().into_iter().enumerate() {
            if index < max_file_count && total_bytes + file.byte_count <= MAX_TOTAL_BYTES {
                total_bytes += file.byte_count;
            } else {
                self.remove(&file.path);
            }
        }
    }

    /// Returns the files, the most recently used first.
    fn list_files(&self) -> Vec<CacheFile> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.directory)
            .into_iter()
            .flatten()
            .flatten()
        {
            if let Ok(metadata) = entry.metadata()
                && metadata.is_file()
                && let Ok(used_at) = metadata.modified()
            {
                files.push(CacheFile {
                    path: entry.path(),
                    byte_count: metadata.len(),
                    used_at,
                });
            }
        }
        files.sort_by_key(|file| Reverse(file.used_at));
        files
    }
}
