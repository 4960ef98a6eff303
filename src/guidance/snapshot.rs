//! The file format of a model snapshot, from which a search reads only the pages that it needs.
//!
//! | Section | Content |
//! |---|---|
//! | Pages | The entries of the model's tables |
//! | Metadata | All other values, among them the extent of each page |
//! | Trailer | The extent of the metadata, and a checksum of the first two sections |
//!
//! Values are encoded with `bincode`. Each extent has a checksum of its own, so a reader can verify
//! a page without reading the whole file.

use bincode::config::legacy;
use positioned_io::ReadAt;
use quick_cache::sync::Cache;
use quick_cache::{OptionsBuilder, Weighter};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// Increase this when any [`SnapshotCodec`] changes, so that older snapshots are rebuilt.
pub const SNAPSHOT_VERSION: u32 = 5;

/// The maximum encoded size of the cached pages.
const CACHE_BYTES: u64 = 8 << 20;
/// There are few cache shards, since a page that is larger than a shard cannot be cached.
const CACHE_SHARD_COUNT: usize = 8;
const TYPICAL_PAGE_BYTES: u64 = 2 << 10;

/// A value that can be written to a snapshot. `read` must read what `write` wrote, in order.
pub trait SnapshotCodec: Sized {
    fn write(&self, writer: &mut SnapshotWriter) -> io::Result<()>;
    /// Returns `None` if the snapshot does not contain a valid value.
    fn read(reader: &mut SnapshotReader) -> Option<Self>;
}

/// What a reader does with the file when it finds a corrupt page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnCorruption {
    /// It deletes the file, so that the next process rebuilds it.
    DeleteFile,
    KeepFile,
}

/// The location and the checksum of a page or of the metadata.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub(super) struct PageExtent {
    offset: u64,
    length: u64,
    checksum: u64,
}

#[derive(Deserialize, Serialize)]
struct Trailer {
    metadata: PageExtent,
    checksum: u64,
}

pub struct SnapshotWriter<'a> {
    output: &'a mut dyn Write,
    offset: u64,
    metadata: Vec<u8>,
    /// The checksum of all the bytes that have been written.
    hasher: Xxh3Default,
}

impl<'a> SnapshotWriter<'a> {
    pub fn new(output: &'a mut dyn Write) -> Self {
        Self {
            output,
            offset: 0,
            metadata: Vec::new(),
            hasher: Xxh3Default::new(),
        }
    }

    /// Appends `value` to the metadata.
    pub fn write_value(&mut self, value: &impl Serialize) -> io::Result<()> {
        encode(value, &mut self.metadata)
    }

    pub(super) fn write_page(&mut self, page: &impl Serialize) -> io::Result<PageExtent> {
        let mut bytes = Vec::new();
        encode(page, &mut bytes)?;
        self.write_bytes(&bytes)
    }

    /// Writes the metadata and the trailer.
    pub fn finish(mut self) -> io::Result<()> {
        let metadata_bytes = std::mem::take(&mut self.metadata);
        let metadata = self.write_bytes(&metadata_bytes)?;
        let checksum = self.hasher.digest();
        encode(&Trailer { metadata, checksum }, &mut self.output)?;
        self.output.flush()
    }

    fn write_bytes(&mut self, bytes: &[u8]) -> io::Result<PageExtent> {
        let extent = PageExtent {
            offset: self.offset,
            length: bytes.len() as u64,
            checksum: xxh3_64(bytes),
        };
        self.output.write_all(bytes)?;
        self.offset += extent.length;
        self.hasher.update(bytes);
        Ok(extent)
    }
}

pub struct SnapshotReader {
    page_file: Arc<PageFile>,
    metadata: Vec<u8>,
    metadata_offset: usize,
    /// The checksum in the trailer.
    checksum: u64,
}

impl SnapshotReader {
    /// Opens the snapshot at `path`. Returns `None` if it is missing or its metadata is corrupt.
    pub fn open(path: &Path, on_corruption: OnCorruption) -> Option<Self> {
        let mut file = File::open(path).ok()?;
        let trailer_start = SeekFrom::End(-(size_of::<Trailer>() as i64));
        let content_length = file.seek(trailer_start).ok()?;
        let trailer: Trailer = bincode::serde::decode_from_std_read(&mut file, legacy()).ok()?;
        let page_file = PageFile {
            path: path.to_owned(),
            file,
            content_length,
            page_cache: create_page_cache(),
            on_corruption,
            is_corrupt: AtomicBool::new(false),
        };
        Some(Self {
            metadata: page_file.read_bytes(trailer.metadata)?,
            metadata_offset: 0,
            page_file: Arc::new(page_file),
            checksum: trailer.checksum,
        })
    }

    /// Reads the whole file, and returns whether it matches its checksum.
    pub fn verify_checksum(&self) -> bool {
        let mut file = &self.page_file.file;
        let mut hasher = Xxh3Default::new();
        file.rewind().is_ok()
            && io::copy(&mut file.take(self.page_file.content_length), &mut hasher).is_ok()
            && hasher.digest() == self.checksum
    }

    /// Reads the next value of the metadata.
    pub fn read_value<T: DeserializeOwned>(&mut self) -> Option<T> {
        let bytes = &self.metadata[self.metadata_offset..];
        let (value, length) = bincode::serde::decode_from_slice(bytes, legacy()).ok()?;
        self.metadata_offset += length;
        Some(value)
    }

    pub(super) fn page_file(&self) -> &Arc<PageFile> {
        &self.page_file
    }
}

/// An open snapshot, with a cache of its decoded pages.
pub(super) struct PageFile {
    path: PathBuf,
    file: File,
    /// The length of the file without its trailer.
    content_length: u64,
    page_cache: PageCache,
    on_corruption: OnCorruption,
    is_corrupt: AtomicBool,
}

impl PageFile {
    /// Reads a page without the cache. Returns `None` if it is corrupt.
    pub fn read_page<T: DeserializeOwned>(&self, extent: PageExtent) -> Option<T> {
        if let Some(bytes) = self.read_bytes(extent)
            && let Ok((page, _)) = bincode::serde::decode_from_slice(&bytes, legacy())
        {
            return Some(page);
        }
        let was_corrupt = self.is_corrupt.swap(true, Ordering::Relaxed);
        if !was_corrupt && self.on_corruption == OnCorruption::DeleteFile {
            std::fs::remove_file(&self.path).ok();
        }
        None
    }

    /// Reads a page through the cache. Returns `None` if it is corrupt.
    pub fn read_cached_page<T>(&self, extent: PageExtent) -> Option<Arc<T>>
    where
        T: DeserializeOwned + Any + Send + Sync,
    {
        let load_page = || match self.read_page::<T>(extent) {
            Some(page) => Ok(Arc::new(page) as DecodedPage),
            None => Err(()),
        };
        let page = self
            .page_cache
            .get_or_insert_with(&extent, load_page)
            .ok()?;
        page.downcast().ok()
    }

    /// Returns an error if a corrupt page has been read.
    pub fn check_integrity(&self) -> io::Result<()> {
        if self.is_corrupt.load(Ordering::Relaxed) {
            let message = format!("{} has a corrupt page", self.path.display());
            return Err(io::Error::other(message));
        }
        Ok(())
    }

    fn read_bytes(&self, extent: PageExtent) -> Option<Vec<u8>> {
        if extent.offset.checked_add(extent.length)? > self.content_length {
            return None;
        }
        let mut bytes = vec![0; extent.length as usize];
        self.file.read_exact_at(extent.offset, &mut bytes).ok()?;
        (xxh3_64(&bytes) == extent.checksum).then_some(bytes)
    }
}

type DecodedPage = Arc<dyn Any + Send + Sync>;
type PageCache = Cache<PageExtent, DecodedPage, EncodedLengthWeighter>;

#[derive(Clone)]
struct EncodedLengthWeighter;

impl Weighter<PageExtent, DecodedPage> for EncodedLengthWeighter {
    fn weight(&self, extent: &PageExtent, _: &DecodedPage) -> u64 {
        extent.length
    }
}

fn create_page_cache() -> PageCache {
    let options = OptionsBuilder::new()
        .weight_capacity(CACHE_BYTES)
        .estimated_items_capacity((CACHE_BYTES / TYPICAL_PAGE_BYTES) as usize)
        .shards(CACHE_SHARD_COUNT)
        .build()
        .expect("both capacities are set");
    Cache::with_options(
        options,
        EncodedLengthWeighter,
        Default::default(),
        Default::default(),
    )
}

/// Returns whether the file at `path` has a snapshot's trailer and metadata.
pub fn has_snapshot_signature(path: &Path) -> bool {
    SnapshotReader::open(path, OnCorruption::KeepFile).is_some()
}

fn encode(value: &impl Serialize, output: &mut impl Write) -> io::Result<()> {
    bincode::serde::encode_into_std_write(value, output, legacy()).map_err(io::Error::other)?;
    Ok(())
}
