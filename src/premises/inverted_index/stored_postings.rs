//! The posting lists of an inverted index in a file, with the changes since it was opened.

use super::{DenseId, InvertedIndex, PostingList};
use crate::limits;
use crate::paging::{PageFile, PageWriter, PagedVec, Section, StoredArray};
use ahash::HashMap;
use elsa::sync::FrozenMap;
use serde::{Deserialize, Serialize};
use std::io;

const LISTS_PER_READ: usize = 32;
/// A list that is read gets this fraction of spare capacity, so that appending does not copy it.
const SPARE_DIVISOR: usize = 32;

#[derive(Deserialize, Serialize)]
pub(super) struct PostingSections {
    offsets: Section,
    document_indices: Section,
}

pub(super) struct StoredPostings {
    /// The start of the list of each key in `document_indices`, and the end of the last list.
    offsets: PagedVec<u32>,
    document_indices: StoredArray<u32>,
    /// The number of stored documents that have not been removed.
    document_count: usize,
    /// The postings of the later documents, by the index of the key.
    added_lists: HashMap<usize, PostingList>,
    /// The whole lists that have been read since the last change.
    list_cache: FrozenMap<usize, Box<[u32]>>,
}

impl StoredPostings {
    /// Writes the lists of `index`. A counting sort derives them from its documents, which is
    /// faster than reading each stored list.
    pub fn write<K: DenseId>(
        writer: &mut PageWriter,
        index: &InvertedIndex<K>,
    ) -> io::Result<PostingSections> {
        let mut offsets = vec![0_u32; index.key_bound() + 1];
        for key in index.keys.iter() {
            offsets[key.index()] += 1;
        }
        let mut posting_count = 0;
        for offset in &mut offsets {
            posting_count += *offset;
            *offset = posting_count;
        }
        // Each offset moves from the end of its list to the start.
        let mut document_indices = vec![0; posting_count as usize];
        for document_index in (0..index.document_count()).rev() {
            limits::count_step();
            for key in index.keys(document_index) {
                let offset = &mut offsets[key.index()];
                *offset -= 1;
                document_indices[*offset as usize] = document_index as u32;
            }
        }
        Ok(PostingSections {
            offsets: writer.write_array(offsets)?,
            document_indices: writer.write_array(document_indices)?,
        })
    }

    pub fn open(file: &PageFile, sections: &PostingSections, document_count: usize) -> Self {
        Self {
            offsets: file.open_array(sections.offsets).into(),
            document_indices: file.open_array(sections.document_indices),
            document_count,
            added_lists: HashMap::default(),
            list_cache: FrozenMap::new(),
        }
    }

    /// Reads the list of every key.
    pub fn read_lists(file: &PageFile, sections: &PostingSections) -> Vec<PostingList> {
        let offsets: Vec<u32> = file.open_array(sections.offsets).read_all();
        let document_indices = file.open_array::<u32>(sections.document_indices);
        // The spare capacity is for the keys that follow.
        let mut lists = Vec::with_capacity(2 * offsets.len());
        for batch_start in (0..offsets.len() - 1).step_by(LISTS_PER_READ) {
            let batch_end = offsets.len().min(batch_start + LISTS_PER_READ + 1);
            let first_offset = offsets[batch_start] as usize;
            let batch = document_indices.read_range(first_offset..offsets[batch_end - 1] as usize);
            for &[start, end] in offsets[batch_start..batch_end].array_windows() {
                let list = &batch[start as usize - first_offset..end as usize - first_offset];
                let mut copy = PostingList::with_capacity(list.len() + list.len() / SPARE_DIVISOR);
                copy.extend(list);
                lists.push(copy);
            }
        }
        lists
    }

    pub fn document_count(&self) -> usize {
        self.document_count
    }

    /// Removes the stored documents other than the first `document_count`.
    pub fn truncate(&mut self, document_count: usize) {
        self.document_count = self.document_count.min(document_count);
        self.list_cache.as_mut().clear();
    }

    pub fn get_added_list_mut(&mut self, key_index: usize) -> &mut PostingList {
        self.list_cache.as_mut().remove(&key_index);
        self.added_lists.entry(key_index).or_default()
    }

    pub fn get_list(&self, key_index: usize) -> &[u32] {
        if let Some(list) = self.list_cache.get(&key_index) {
            return list;
        }
        let mut list = Vec::new();
        if key_index + 1 < self.offsets.len() {
            let start = self.offsets[key_index] as usize;
            let end = self.offsets[key_index + 1] as usize;
            list = self.document_indices.read_range(start..end);
        }
        list.truncate(list.partition_point(|&index| (index as usize) < self.document_count));
        if let Some(added_list) = self.added_lists.get(&key_index) {
            list.reserve_exact(added_list.len());
            list.extend_from_slice(added_list);
        }
        self.list_cache.insert(key_index, list.into())
    }
}
