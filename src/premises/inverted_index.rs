//! An inverted index over dense ids, and an interner that assigns those ids to content hashes.

mod stored_postings;

use crate::logic::ContentHash;
use crate::paging::{
    PageFile, PageWriter, PagedTable, PagedVec, Record, Section, impl_record_for_id,
};
use ahash::HashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::io;
use stored_postings::{PostingSections, StoredPostings};

/// An id that serves as an index into vectors.
pub(super) trait DenseId: Record {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! define_dense_id {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(super) struct $name(u32);

        impl_record_for_id!($name);

        impl DenseId for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

define_dense_id!(FeatureId);
define_dense_id!(SymbolId);
define_dense_id!(
    /// Axioms with the same formula have the same premise id.
    PremiseId
);

/// The indices of the documents that contain a key, ascending. Most of the lists are short.
type PostingList = SmallVec<u32, 4>;

/// A stack of documents, each a set of keys, with the posting list of each key.
pub(super) struct InvertedIndex<K> {
    /// The keys of all documents, in order.
    keys: PagedVec<K>,
    /// The start of each document in `keys`, and the end of the last one.
    offsets: Vec<u32>,
    key_bound: usize,
    postings: Postings,
}

enum Postings {
    /// The list of each key, by the key's index.
    Resident(Vec<PostingList>),
    Stored(Box<StoredPostings>),
}

/// The locations of the parts of an [`InvertedIndex`] in a file.
#[derive(Deserialize, Serialize)]
pub(super) struct StoredInvertedIndex {
    keys: Section,
    offsets: Section,
    key_bound: usize,
    postings: PostingSections,
}

impl<K> Default for InvertedIndex<K> {
    fn default() -> Self {
        Self {
            keys: PagedVec::default(),
            offsets: vec![0],
            key_bound: 0,
            postings: Postings::Resident(Vec::new()),
        }
    }
}

impl<K: DenseId> InvertedIndex<K> {
    #[inline]
    pub fn document_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Returns a bound that is greater than the index of every key in a document.
    pub fn key_bound(&self) -> usize {
        self.key_bound
    }

    /// Returns the number of leading documents whose posting lists are read from a file.
    pub fn stored_document_count(&self) -> usize {
        match &self.postings {
            Postings::Resident(_) => 0,
            Postings::Stored(stored) => stored.document_count(),
        }
    }

    /// Adds a document with the distinct `keys`.
    pub fn push(&mut self, keys: Box<[K]>) {
        let document_index = self.document_count() as u32;
        for key in &keys {
            self.key_bound = self.key_bound.max(key.index() + 1);
            let postings = self.postings.get_list_mut(key.index());
            debug_assert_ne!(postings.last(), Some(&document_index), "duplicate key");
            postings.push(document_index);
        }
        self.keys.extend_from_slice(&keys);
        self.offsets.push(self.keys.len() as u32);
    }

    /// Removes all but the first `document_count` documents.
    pub fn truncate(&mut self, document_count: usize) {
        let key_count = self.offsets[document_count] as usize;
        let mut first_listed_key = key_count;
        if let Postings::Stored(stored) = &mut self.postings {
            first_listed_key = key_count.max(self.offsets[stored.document_count()] as usize);
            stored.truncate(document_count);
        }
        for key_index in first_listed_key..self.keys.len() {
            let key = self.keys[key_index];
            self.postings.get_list_mut(key.index()).pop();
        }
        self.keys.truncate(key_count);
        self.offsets.truncate(document_count + 1);
    }

    /// Returns the keys of a document. Unlike [`Self::key_count`], this may read a file.
    #[inline]
    pub fn keys(&self, document_index: usize) -> &[K] {
        let start = self.offsets[document_index] as usize;
        self.keys.get_slice(start, self.key_count(document_index))
    }

    #[inline]
    pub fn key_count(&self, document_index: usize) -> usize {
        (self.offsets[document_index + 1] - self.offsets[document_index]) as usize
    }

    /// Iterates over the number of keys of each document.
    pub fn iter_key_counts(&self) -> impl ExactSizeIterator<Item = u32> {
        self.offsets.array_windows().map(|[start, end]| end - start)
    }

    /// Returns the indices of the documents that contain `key`, in ascending order.
    #[inline]
    pub fn postings(&self, key: K) -> &[u32] {
        match &self.postings {
            Postings::Resident(lists) => lists.get(key.index()).map_or(&[], SmallVec::as_slice),
            Postings::Stored(stored) => stored.get_list(key.index()),
        }
    }

    pub fn write(&self, writer: &mut PageWriter) -> io::Result<StoredInvertedIndex> {
        Ok(StoredInvertedIndex {
            keys: writer.write_array(self.keys.iter())?,
            offsets: writer.write_array(self.offsets.iter().copied())?,
            key_bound: self.key_bound,
            postings: StoredPostings::write(writer, self)?,
        })
    }

    /// Opens a stored index, whose documents and posting lists are read on first use.
    pub fn open(file: &PageFile, stored: &StoredInvertedIndex) -> Self {
        let offsets = file.open_array(stored.offsets).read_all();
        let postings = StoredPostings::open(file, &stored.postings, offsets.len() - 1);
        Self {
            keys: file.open_array(stored.keys).into(),
            offsets,
            key_bound: stored.key_bound,
            postings: Postings::Stored(Box::new(postings)),
        }
    }

    /// Reads all of a stored index, which is faster if most of it is used.
    pub fn read(file: &PageFile, stored: &StoredInvertedIndex) -> Self {
        Self {
            keys: file.open_array(stored.keys).read_all().into(),
            offsets: file.open_array(stored.offsets).read_all(),
            key_bound: stored.key_bound,
            postings: Postings::Resident(StoredPostings::read_lists(file, &stored.postings)),
        }
    }
}

impl Postings {
    /// Returns the part of the list of the key with `key_index` that is not in a file.
    fn get_list_mut(&mut self, key_index: usize) -> &mut PostingList {
        match self {
            Self::Resident(lists) => {
                if lists.len() <= key_index {
                    lists.resize(key_index + 1, PostingList::new());
                }
                &mut lists[key_index]
            }
            Self::Stored(stored) => stored.get_added_list_mut(key_index),
        }
    }
}

/// Assigns ids to hashes in order of first occurrence. Earlier problems determine that order, so no
/// score may depend on the value of an id.
#[derive(Default)]
pub(super) struct Interner<K> {
    stored_ids: Option<PagedTable>,
    stored_id_count: usize,
    /// The ids that are not in a file.
    ids: HashMap<ContentHash, K>,
}

/// The location of an [`Interner`] in a file.
#[derive(Deserialize, Serialize)]
pub(super) struct StoredInterner {
    table: Section,
    id_count: usize,
}

impl<K: DenseId> Interner<K> {
    pub fn id_count(&self) -> usize {
        self.stored_id_count + self.ids.len()
    }

    pub fn find_id(&self, hash: ContentHash) -> Option<K> {
        if let Some(&id) = self.ids.get(&hash) {
            return Some(id);
        }
        let index = self.stored_ids.as_ref()?.find_ids(hash.0).next()?;
        Some(K::from_index(index as usize))
    }

    /// Iterates over the ids of those `hashes` that have one.
    pub fn find_ids(&self, hashes: &[ContentHash]) -> impl Iterator<Item = K> {
        hashes.iter().filter_map(|&hash| self.find_id(hash))
    }

    pub fn intern(&mut self, hash: ContentHash) -> K {
        self.find_id(hash).unwrap_or_else(|| {
            let id = K::from_index(self.id_count());
            self.ids.insert(hash, id);
            id
        })
    }

    pub fn intern_all(&mut self, hashes: &[ContentHash]) -> Box<[K]> {
        hashes.iter().map(|&hash| self.intern(hash)).collect()
    }

    pub fn write(&self, writer: &mut PageWriter) -> io::Result<StoredInterner> {
        let stored_entries = self.stored_ids.iter().flat_map(PagedTable::iter_entries);
        let new_entries = self
            .ids
            .iter()
            .map(|(hash, id)| (hash.0, id.index() as u32));
        let id_count = self.id_count();
        let table = PagedTable::write(writer, id_count, stored_entries.chain(new_entries))?;
        Ok(StoredInterner { table, id_count })
    }

    pub fn open(file: &PageFile, stored: &StoredInterner) -> Self {
        Self {
            stored_ids: Some(PagedTable::open(file, stored.table)),
            stored_id_count: stored.id_count,
            ids: HashMap::default(),
        }
    }
}
