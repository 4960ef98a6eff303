//! The file format: a signature, a sequence of sections, and the location of the root section.
//!
//! A section is an array of records in pages, or one `bincode` value. Each page and each value is
//! followed by a checksum that is seeded with its offset. Words have the byte order of the host.

use super::record::Record;
use crate::limits::{self, StopReason};
use bincode::config::legacy;
use itertools::Itertools;
use positioned_io::ReadAt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, Write};
use std::marker::PhantomData;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const SIGNATURE: [u8; 16] = *b"Prentice library";
const CHECKSUM_BYTES: usize = size_of::<u64>();
const CHECKSUM_WORDS: usize = CHECKSUM_BYTES / size_of::<u32>();
/// One system call reads at most this many pages, so that its buffer stays in the CPU cache.
const MAX_PAGES_PER_READ: usize = 64;

/// The location of an array or a value in a file.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Section {
    offset: u64,
    /// The number of records of an array, or the number of bytes of a value.
    length: usize,
}

/// Writes the sections of a file in order.
pub struct PageWriter<'a> {
    output: &'a mut dyn Write,
    offset: u64,
}

impl<'a> PageWriter<'a> {
    pub fn new(output: &'a mut dyn Write) -> io::Result<Self> {
        output.write_all(&SIGNATURE)?;
        let offset = SIGNATURE.len() as u64;
        Ok(Self { output, offset })
    }

    pub fn write_array<T: Record>(
        &mut self,
        records: impl IntoIterator<Item = T>,
    ) -> io::Result<Section> {
        let offset = self.offset;
        let mut length = 0;
        let mut words = Vec::new();
        let mut records = records.into_iter().peekable();
        while records.peek().is_some() {
            limits::count_step();
            words.clear();
            for record in records.by_ref().take(T::PAGE_LENGTH) {
                record.encode(&mut words);
                length += 1;
            }
            words.resize(T::PAGE_LENGTH * T::WORD_COUNT, 0);
            self.write_with_checksum(bytemuck::cast_slice(&words))?;
        }
        Ok(Section { offset, length })
    }

    pub fn write_value(&mut self, value: &impl Serialize) -> io::Result<Section> {
        let bytes = bincode::serde::encode_to_vec(value, legacy()).map_err(io::Error::other)?;
        let section = Section {
            offset: self.offset,
            length: bytes.len(),
        };
        self.write_with_checksum(&bytes)?;
        Ok(section)
    }

    /// Ends the file with `root`, the value that [`PageFile::open`] returns.
    pub fn finish(mut self, root: &impl Serialize) -> io::Result<()> {
        let section = self.write_value(root)?;
        let trailer = [section.offset, section.length as u64];
        self.output.write_all(bytemuck::cast_slice(&trailer))?;
        self.output.flush()
    }

    fn write_with_checksum(&mut self, bytes: &[u8]) -> io::Result<()> {
        let checksum = compute_checksum(bytes, self.offset);
        self.output.write_all(bytes)?;
        self.output.write_all(&checksum)?;
        self.offset += (bytes.len() + CHECKSUM_BYTES) as u64;
        Ok(())
    }
}

/// An open file. Its clones share the descriptor and the corruption flag.
#[derive(Clone)]
pub struct PageFile {
    file: Arc<File>,
    byte_count: u64,
    is_corrupt: Arc<AtomicBool>,
}

impl PageFile {
    /// Opens the file at `path`, and returns it with its root value. Returns `None` if the file has
    /// another format, or if its root is corrupt.
    pub fn open<T: DeserializeOwned>(path: &Path) -> Option<(Self, T)> {
        let file = open_with_signature(path)?;
        let byte_count = file.metadata().ok()?.len();
        let mut trailer = [0_u64; 2];
        let trailer_offset = byte_count.checked_sub(size_of_val(&trailer) as u64)?;
        file.read_exact_at(trailer_offset, bytemuck::cast_slice_mut(&mut trailer))
            .ok()?;
        let [offset, length] = trailer;
        let length = length.try_into().ok()?;
        let page_file = Self {
            file: Arc::new(file),
            byte_count,
            is_corrupt: Arc::default(),
        };
        let root = page_file.try_read_value(Section { offset, length })?;
        Some((page_file, root))
    }

    /// Returns the flag that is set once a read has failed.
    pub fn corruption_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.is_corrupt)
    }

    pub fn is_corrupt(&self) -> bool {
        self.is_corrupt.load(Ordering::Relaxed)
    }

    pub fn read_value<T: DeserializeOwned>(&self, section: Section) -> T {
        self.try_read_value(section)
            .unwrap_or_else(|| self.report_corruption())
    }

    /// Returns a handle to the array in `section`, without reading it.
    pub fn open_array<T: Record>(&self, section: Section) -> StoredArray<T> {
        let record_bytes = T::WORD_COUNT * size_of::<u32>();
        if section.length as u64 > self.byte_count / record_bytes as u64 {
            self.report_corruption();
        }
        StoredArray {
            file: self.clone(),
            section,
            record_type: PhantomData,
        }
    }

    fn try_read_value<T: DeserializeOwned>(&self, section: Section) -> Option<T> {
        if section.length as u64 > self.byte_count {
            return None;
        }
        let mut bytes = vec![0; section.length + CHECKSUM_BYTES];
        self.file.read_exact_at(section.offset, &mut bytes).ok()?;
        if !has_valid_checksum(&bytes, section.offset) {
            return None;
        }
        let (value, _) = bincode::serde::decode_from_slice(&bytes, legacy()).ok()?;
        Some(value)
    }

    fn report_corruption(&self) -> ! {
        self.is_corrupt.store(true, Ordering::Relaxed);
        limits::stop(StopReason::Cancelled)
    }
}

/// An array in a file. Each access reads the file.
pub struct StoredArray<T> {
    file: PageFile,
    section: Section,
    record_type: PhantomData<T>,
}

impl<T: Record> StoredArray<T> {
    const PAGE_WORDS: usize = T::PAGE_LENGTH * T::WORD_COUNT + CHECKSUM_WORDS;

    pub fn len(&self) -> usize {
        self.section.length
    }

    /// Returns all records, with spare capacity so that appending to them does not copy them.
    pub fn read_all(&self) -> Vec<T> {
        self.read_into(0..self.len(), 2 * self.len())
    }

    pub fn read_range(&self, range: Range<usize>) -> Vec<T> {
        let capacity = range.len().min(self.len());
        self.read_into(range, capacity)
    }

    fn read_into(&self, range: Range<usize>, capacity: usize) -> Vec<T> {
        let mut records = Vec::with_capacity(capacity);
        self.visit_pages(range, |words| {
            records.extend(words.chunks_exact(T::WORD_COUNT).map(T::decode));
        });
        records
    }

    /// Calls `visit` on each record in `range`, in order.
    pub fn visit_range(&self, range: Range<usize>, mut visit: impl FnMut(T)) {
        self.visit_pages(range, |words| {
            for record_words in words.chunks_exact(T::WORD_COUNT) {
                visit(T::decode(record_words));
            }
        });
    }

    /// Calls `visit` on the words that each page has of the records in `range`.
    fn visit_pages(&self, range: Range<usize>, mut visit: impl FnMut(&[u32])) {
        if range.end > self.len() {
            self.file.report_corruption();
        }
        if range.is_empty() {
            return;
        }
        let page_range = range.start / T::PAGE_LENGTH..range.end.div_ceil(T::PAGE_LENGTH);
        let mut buffer = Vec::new();
        let batch_starts = page_range.clone().step_by(MAX_PAGES_PER_READ);
        for (first_page, end_page) in batch_starts.chain([page_range.end]).tuple_windows() {
            buffer.resize((end_page - first_page) * Self::PAGE_WORDS, 0_u32);
            let bytes = bytemuck::cast_slice_mut(&mut buffer);
            let result = self
                .file
                .file
                .read_exact_at(self.locate_page(first_page), bytes);
            if result.is_err() {
                self.file.report_corruption();
            }
            for (page, page_index) in buffer.chunks(Self::PAGE_WORDS).zip(first_page..) {
                if !has_valid_checksum(bytemuck::cast_slice(page), self.locate_page(page_index)) {
                    self.file.report_corruption();
                }
                let page_start = page_index * T::PAGE_LENGTH;
                let start = range.start.saturating_sub(page_start);
                let end = T::PAGE_LENGTH.min(range.end - page_start);
                visit(&page[start * T::WORD_COUNT..end * T::WORD_COUNT]);
            }
        }
    }

    fn locate_page(&self, page_index: usize) -> u64 {
        self.section.offset + (page_index * Self::PAGE_WORDS * size_of::<u32>()) as u64
    }
}

/// Returns true if the file at `path` starts as a [`PageWriter`] starts one.
pub fn has_page_file_signature(path: &Path) -> bool {
    open_with_signature(path).is_some()
}

fn open_with_signature(path: &Path) -> Option<File> {
    // Opening a pipe would block.
    if !path.is_file() {
        return None;
    }
    let file = File::open(path).ok()?;
    let mut signature = [0; SIGNATURE.len()];
    file.read_exact_at(0, &mut signature).ok()?;
    (signature == SIGNATURE).then_some(file)
}

fn compute_checksum(bytes: &[u8], offset: u64) -> [u8; CHECKSUM_BYTES] {
    xxh3_64_with_seed(bytes, offset).to_ne_bytes()
}

/// Returns true if `bytes`, which are at `offset`, end with the checksum of the others.
fn has_valid_checksum(bytes: &[u8], offset: u64) -> bool {
    let (content, checksum) = bytes.split_at(bytes.len() - CHECKSUM_BYTES);
    checksum == compute_checksum(content, offset)
}
