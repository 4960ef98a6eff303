//! A vector whose first elements may be in a file.

use super::page_file::StoredArray;
use super::record::Record;
use elsa::sync::FrozenMap;
use std::ops::{Index, Range};
use std::sync::{Arc, OnceLock};

/// A stack of records. Its stored records are read on first use, and its clones share them.
#[derive(Clone)]
pub struct PagedVec<T> {
    stored: Option<Arc<PageCache<T>>>,
    /// The number of stored records that have not been removed.
    stored_length: usize,
    /// The records after the stored ones.
    resident: Vec<T>,
}

struct PageCache<T> {
    array: StoredArray<T>,
    pages: Box<[OnceLock<Box<[T]>>]>,
    /// The contiguous copies of the ranges that span several pages.
    spans: FrozenMap<Range<usize>, Box<[T]>>,
}

impl<T> Default for PagedVec<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for PagedVec<T> {
    fn from(resident: Vec<T>) -> Self {
        Self {
            stored: None,
            stored_length: 0,
            resident,
        }
    }
}

impl<T: Record> From<StoredArray<T>> for PagedVec<T> {
    fn from(array: StoredArray<T>) -> Self {
        let stored_length = array.len();
        let page_count = stored_length.div_ceil(T::PAGE_LENGTH);
        let cache = PageCache {
            array,
            pages: (0..page_count).map(|_| OnceLock::new()).collect(),
            spans: FrozenMap::new(),
        };
        Self {
            stored: Some(Arc::new(cache)),
            stored_length,
            resident: Vec::new(),
        }
    }
}

impl<T: Record> PagedVec<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.stored_length + self.resident.len()
    }

    /// Returns the number of leading records that are in a file.
    #[inline]
    pub fn stored_length(&self) -> usize {
        self.stored_length
    }

    #[inline]
    pub fn push(&mut self, record: T) {
        self.resident.push(record);
    }

    #[inline]
    pub fn extend_from_slice(&mut self, records: &[T]) {
        self.resident.extend_from_slice(records);
    }

    /// Removes all but the first `length` records.
    pub fn truncate(&mut self, length: usize) {
        self.stored_length = self.stored_length.min(length);
        self.resident.truncate(length - self.stored_length);
    }

    pub fn shrink_to_fit(&mut self) {
        self.resident.shrink_to_fit();
    }

    /// Returns the `length` records from the index `start`, which one call must have added.
    #[inline]
    pub fn get_slice(&self, start: usize, length: usize) -> &[T] {
        match self.resident.get(start.wrapping_sub(self.stored_length)..) {
            Some(records) => &records[..length],
            None => self.load_slice(start..start + length),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        (0..self.len()).map(|index| self[index])
    }

    #[cold]
    fn load_slice(&self, range: Range<usize>) -> &[T] {
        assert!(
            range.end <= self.stored_length,
            "the range {range:?} exceeds the length {}",
            self.len()
        );
        let Some(cache) = self.stored.as_deref().filter(|_| !range.is_empty()) else {
            return &[];
        };
        let page_index = range.start / T::PAGE_LENGTH;
        let page_start = page_index * T::PAGE_LENGTH;
        let page_end = cache.array.len().min(page_start + T::PAGE_LENGTH);
        if range.end <= page_end {
            let read_page = || cache.array.read_range(page_start..page_end).into();
            let page = cache.pages[page_index].get_or_init(read_page);
            return &page[range.start - page_start..range.end - page_start];
        }
        if let Some(span) = cache.spans.get(&range) {
            return span;
        }
        let span = cache.array.read_range(range.clone());
        cache.spans.insert(range, span.into())
    }

    #[cold]
    fn load_record(&self, index: usize) -> &T {
        &self.load_slice(index..index + 1)[0]
    }
}

impl<T: Record> Index<usize> for PagedVec<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        match self.resident.get(index.wrapping_sub(self.stored_length)) {
            Some(record) => record,
            None => self.load_record(index),
        }
    }
}
