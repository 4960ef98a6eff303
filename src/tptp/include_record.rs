//! The record of an `include` directive that was followed, and the test that it is up to date.

use super::file_cache::{FileVersion, TextDigest};
use super::includes::get_directory;
use super::reader::Reader;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// An `include` directive that was followed, and the text that it gave.
#[derive(Clone, Deserialize, Serialize)]
pub(super) struct IncludeRecord {
    /// The index of the record of the including file, or `None` if that is the problem itself.
    parent_index: Option<usize>,
    name: String,
    /// The path at which the file was found. Another process resolves `name` again.
    #[serde(skip)]
    path: PathBuf,
    /// The version of the file before it was read, if that determines `digest`.
    version: Option<FileVersion>,
    digest: TextDigest,
}

impl IncludeRecord {
    pub fn new(
        parent_index: Option<usize>,
        name: String,
        path: PathBuf,
        version: Option<FileVersion>,
        digest: TextDigest,
    ) -> Self {
        Self {
            parent_index,
            name,
            path,
            version,
            digest,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn digest(&self) -> TextDigest {
        self.digest
    }
}

/// Returns the records that including `name` from a problem in `directory` would give now, if they
/// have the texts of `records`. A file whose version is unchanged takes one system call.
pub(super) fn resolve_unchanged(
    records: &[IncludeRecord],
    reader: &Reader,
    directory: &Path,
    name: &str,
) -> Option<Vec<IncludeRecord>> {
    let mut current_records: Vec<IncludeRecord> = Vec::with_capacity(records.len());
    for record in records {
        let (directory, name) = match record.parent_index {
            Some(index) => (
                get_directory(&current_records.get(index)?.path),
                &*record.name,
            ),
            None => (directory, name),
        };
        let (path, metadata) = reader.search_path().find_file(directory, name)?;
        // Reading a pipe would consume it.
        if !metadata.is_file() || has_ancestor_with_same_text(record, &current_records) {
            return None;
        }
        let version = FileVersion::from_stable_metadata(&metadata);
        let is_same_version = version.is_some() && version == record.version;
        if !is_same_version && reader.file_cache().compute_digest(&path).ok()? != record.digest {
            return None;
        }
        current_records.push(IncludeRecord {
            name: name.to_owned(),
            path,
            version,
            ..*record
        });
    }
    Some(current_records)
}

/// Returns true if the file of `record` may now include itself, which a reader must report.
fn has_ancestor_with_same_text(record: &IncludeRecord, earlier_records: &[IncludeRecord]) -> bool {
    let get_parent = |child: &IncludeRecord| Some(&earlier_records[child.parent_index?]);
    let mut ancestors = std::iter::successors(get_parent(record), |&child| get_parent(child));
    ancestors.any(|ancestor| ancestor.digest == record.digest)
}
