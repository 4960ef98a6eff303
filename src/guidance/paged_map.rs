//! A persistent map from content hashes to monoid values, most of which may be on disk.
//!
//! The value of a key is the sum of a *base*, in the sorted pages of a snapshot, and a *delta* in
//! memory. An update changes only the delta, so it reads no page and copies no long list.

use super::monoid::{Monoid, add_values, merge_sorted_entries};
use super::snapshot::{PageExtent, PageFile, SnapshotCodec, SnapshotReader, SnapshotWriter};
use crate::logic::ContentHash;
use std::sync::Arc;
use std::{fmt, io};

/// A page with several entries has at most this total [`Monoid::item_count`].
const MAX_PAGE_ITEM_COUNT: usize = 128;

/// The entries of one page, in ascending order of key.
type Page<V> = Vec<(ContentHash, V)>;

#[derive(Clone, Default)]
pub(super) struct PagedMap<V> {
    base: Option<Arc<PageIndex>>,
    delta: imbl::OrdMap<ContentHash, V>,
}

impl<V: Monoid> PagedMap<V> {
    pub fn get(&self, key: ContentHash) -> V {
        let [base, delta] = self.get_parts(key);
        add_values(base, delta)
    }

    /// Returns the base and the delta of `key`, for values that are expensive to add.
    pub fn get_parts(&self, key: ContentHash) -> [V; 2] {
        let base = self.base.as_ref().and_then(|index| index.find_value(key));
        let delta = self.delta.get(&key).cloned();
        [base.unwrap_or_default(), delta.unwrap_or_default()]
    }

    pub fn delta_mut(&mut self, key: ContentHash) -> &mut V {
        self.delta.entry(key).or_default()
    }

    /// Iterates over the entries in ascending order of key, with one page in memory at a time.
    pub fn iter(&self) -> impl Iterator<Item = (ContentHash, V)> {
        let base = self.base.iter().flat_map(|index| index.read_entries());
        let delta = self.delta.iter().map(|(&key, value)| (key, value.clone()));
        merge_sorted_entries(base, delta)
    }
}

impl<V: Monoid> SnapshotCodec for PagedMap<V> {
    fn write(&self, writer: &mut SnapshotWriter) -> io::Result<()> {
        let mut first_keys = Vec::new();
        let mut extents = Vec::new();
        let mut entries = self.iter().peekable();
        while let Some((first_key, first_value)) = entries.next() {
            let mut item_count = first_value.item_count();
            let mut page: Page<V> = vec![(first_key, first_value)];
            while let Some(entry) =
                entries.next_if(|(_, value)| item_count + value.item_count() <= MAX_PAGE_ITEM_COUNT)
            {
                item_count += entry.1.item_count();
                page.push(entry);
            }
            first_keys.push(first_key);
            extents.push(writer.write_page(&page)?);
        }
        // A corrupt page reads as empty, and the new checksums would hide that loss.
        if let Some(index) = &self.base {
            index.page_file.check_integrity()?;
        }
        writer.write_value(&first_keys)?;
        writer.write_value(&extents)
    }

    fn read(reader: &mut SnapshotReader) -> Option<Self> {
        let index = PageIndex {
            page_file: Arc::clone(reader.page_file()),
            first_keys: reader.read_value()?,
            extents: reader.read_value()?,
        };
        Some(Self {
            base: Some(Arc::new(index)),
            delta: imbl::OrdMap::new(),
        })
    }
}

impl<V: Monoid> PartialEq for PagedMap<V> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<V: Monoid + fmt::Debug> fmt::Debug for PagedMap<V> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_map().entries(self.iter()).finish()
    }
}

/// The first key and the extent of each page of one map, in ascending order of key.
struct PageIndex {
    page_file: Arc<PageFile>,
    first_keys: Vec<ContentHash>,
    extents: Vec<PageExtent>,
}

impl PageIndex {
    fn find_value<V: Monoid>(&self, key: ContentHash) -> Option<V> {
        let next_page_index = self.first_keys.partition_point(|&first| first <= key);
        let extent = self.extents[next_page_index.checked_sub(1)?];
        let page = self.page_file.read_cached_page::<Page<V>>(extent)?;
        let entry_index = page.binary_search_by_key(&key, |entry| entry.0).ok()?;
        Some(page[entry_index].1.clone())
    }

    fn read_entries<V: Monoid>(&self) -> impl Iterator<Item = (ContentHash, V)> {
        self.extents
            .iter()
            .filter_map(|&extent| self.page_file.read_page::<Page<V>>(extent))
            .flatten()
    }
}
