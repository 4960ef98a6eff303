//! The cache of the syntax trees of included files.
//!
//! A tree is keyed by the digest of its text, so it does not depend on a path. The digest of a file
//! is keyed by the file's metadata, as in Git's index: it is reused only if the metadata are
//! unchanged, and were already so old when the file was read that any later write changes them.

use super::axiom_filter::AxiomFilter;
use super::error::ReadError;
use super::syntax::SyntaxTree;
use super::text::load_text;
use crate::logic::ContentHash;
use ahash::HashMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

/// The trees are evicted when their texts have more bytes than this in total.
const MAX_CACHED_BYTES: usize = 128 << 20;
/// The resolution of the timestamps of the coarsest common file system, FAT.
const TIMESTAMP_RESOLUTION: Duration = Duration::from_secs(2);

/// A 128-bit hash of the text of a file.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub(super) struct TextDigest(u128);

impl TextDigest {
    pub fn to_content_hash(self) -> ContentHash {
        ContentHash(self.0 as u64)
    }
}

/// The threads that need the same tree wait on one slot, so that only one of them parses.
type TreeSlot = Arc<OnceLock<Result<Arc<SyntaxTree>, ReadError>>>;

#[derive(Default)]
pub(super) struct FileCache {
    digests: Mutex<HashMap<PathBuf, (FileVersion, TextDigest)>>,
    trees: Mutex<TreeTable>,
    /// If there is a filter, the text of a file is what remains after it.
    filter: Option<AxiomFilter>,
}

#[derive(Default)]
struct TreeTable {
    slots: HashMap<TextDigest, TreeSlot>,
    byte_count: usize,
}

/// The metadata that change when a file is written or replaced.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
pub(super) struct FileVersion {
    byte_count: u64,
    device: u64,
    inode: u64,
    change_time: SystemTime,
}

impl FileVersion {
    /// Returns the version of the regular file at `path`, or `None` if the file changed so recently
    /// that another write could leave its timestamp as it is.
    pub fn read_stable(path: &Path) -> Option<Self> {
        Self::from_stable_metadata(&path.metadata().ok()?)
    }

    /// Returns the version like [`Self::read_stable`], from `metadata` that were just read.
    pub fn from_stable_metadata(metadata: &Metadata) -> Option<Self> {
        let version = Self::from_metadata(metadata).filter(|_| metadata.is_file())?;
        let age = SystemTime::now().duration_since(version.change_time).ok()?;
        (age > TIMESTAMP_RESOLUTION).then_some(version)
    }

    /// Uses the status change time, because `cp -p` and `touch` can restore a modification time.
    #[cfg(unix)]
    fn from_metadata(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        let seconds = metadata.ctime().try_into().ok()?;
        let since_epoch = Duration::new(seconds, metadata.ctime_nsec() as u32);
        Some(Self {
            byte_count: metadata.len(),
            device: metadata.dev(),
            inode: metadata.ino(),
            change_time: SystemTime::UNIX_EPOCH.checked_add(since_epoch)?,
        })
    }

    #[cfg(not(unix))]
    fn from_metadata(metadata: &Metadata) -> Option<Self> {
        Some(Self {
            byte_count: metadata.len(),
            device: 0,
            inode: 0,
            change_time: metadata.modified().ok()?,
        })
    }
}

impl FileCache {
    pub fn with_filter(filter: AxiomFilter) -> Self {
        Self {
            filter: Some(filter),
            ..Self::default()
        }
    }

    pub fn filter(&self) -> Option<&AxiomFilter> {
        self.filter.as_ref()
    }

    /// Returns the digest of the current text of the file at `path`.
    pub fn compute_digest(&self, path: &Path) -> Result<TextDigest, ReadError> {
        match self.find_digest(path) {
            Some(digest) => Ok(digest),
            None => Ok(self.load_with_digest(path)?.0),
        }
    }

    /// Returns the digest and the syntax tree of the current text of the file at `path`.
    ///
    /// The tree, and an error in it, may name another file that has the same text.
    pub fn load_tree(&self, path: &Path) -> Result<(TextDigest, Arc<SyntaxTree>), ReadError> {
        if let Some(digest) = self.find_digest(path)
            && let Some(tree) = self.find_tree(digest)
        {
            return Ok((digest, tree));
        }
        let (digest, text) = self.load_with_digest(path)?;
        let slot = self.reserve_slot(digest, text.len());
        let tree =
            slot.get_or_init(|| SyntaxTree::parse(&path.to_string_lossy(), text).map(Arc::new));
        Ok((digest, tree.clone()?))
    }

    fn find_digest(&self, path: &Path) -> Option<TextDigest> {
        let (cached_version, digest) = *self.digests.lock().get(path)?;
        (FileVersion::read_stable(path)? == cached_version).then_some(digest)
    }

    fn find_tree(&self, digest: TextDigest) -> Option<Arc<SyntaxTree>> {
        self.trees.lock().slots.get(&digest)?.get()?.clone().ok()
    }

    fn load_with_digest(&self, path: &Path) -> Result<(TextDigest, String), ReadError> {
        // The version is read first, so a concurrent write makes the entry invalid and not wrong.
        let version = FileVersion::read_stable(path);
        let mut text = load_text(path)?;
        if let Some(filter) = &self.filter {
            text = filter.apply(&text);
        }
        let digest = TextDigest(xxhash_rust::xxh3::xxh3_128(text.as_bytes()));
        if let Some(version) = version {
            self.digests
                .lock()
                .insert(path.to_owned(), (version, digest));
        }
        Ok((digest, text))
    }

    fn reserve_slot(&self, digest: TextDigest, byte_count: usize) -> TreeSlot {
        let mut trees = self.trees.lock();
        if !trees.slots.contains_key(&digest) {
            if trees.byte_count > MAX_CACHED_BYTES {
                *trees = TreeTable::default();
            }
            trees.byte_count += byte_count;
        }
        Arc::clone(trees.slots.entry(digest).or_default())
    }
}
