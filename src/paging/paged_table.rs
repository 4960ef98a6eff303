//! An immutable multimap in a file, from 64-bit hashes to ids. It uses linear probing.

use super::page_file::{PageFile, PageWriter, Section};
use super::paged_vec::PagedVec;
use crate::limits;
use std::io;

/// The low and the high word of a hash, and its id.
type Slot = [u32; 3];

const EMPTY_SLOT: Slot = [u32::MAX; 3];
/// A table has one empty slot for this many entries.
const ENTRIES_PER_EMPTY_SLOT: usize = 2;

#[derive(Clone)]
pub struct PagedTable {
    slots: PagedVec<Slot>,
}

impl PagedTable {
    /// Writes a table of `entries`, of which there are at most `entry_count`. The high bits of a
    /// hash select its slot.
    pub fn write(
        writer: &mut PageWriter,
        entry_count: usize,
        entries: impl Iterator<Item = (u64, u32)>,
    ) -> io::Result<Section> {
        let mut slots = vec![EMPTY_SLOT; entry_count + entry_count / ENTRIES_PER_EMPTY_SLOT + 1];
        for (hash, id) in entries.take(entry_count) {
            limits::count_step();
            let slot_index = iter_probe_indices(hash, slots.len())
                .find(|&index| slots[index] == EMPTY_SLOT)
                .expect("the table has more slots than entries");
            slots[slot_index] = [hash as u32, (hash >> u32::BITS) as u32, id];
        }
        writer.write_array(slots)
    }

    pub fn open(file: &PageFile, section: Section) -> Self {
        let slots = file.open_array(section).into();
        Self { slots }
    }

    /// Iterates over the ids that have `hash`.
    pub fn find_ids(&self, hash: u64) -> impl Iterator<Item = u32> {
        iter_probe_indices(hash, self.slots.len())
            .map_while(|index| decode_slot(self.slots[index]))
            .filter(move |&(slot_hash, _)| slot_hash == hash)
            .map(|(_, id)| id)
    }

    /// Iterates over the hash and the id of every entry.
    pub fn iter_entries(&self) -> impl Iterator<Item = (u64, u32)> {
        self.slots.iter().filter_map(decode_slot)
    }
}

fn decode_slot(slot: Slot) -> Option<(u64, u32)> {
    let [low_word, high_word, id] = slot;
    let hash = u64::from(high_word) << u32::BITS | u64::from(low_word);
    (slot != EMPTY_SLOT).then_some((hash, id))
}

fn iter_probe_indices(hash: u64, slot_count: usize) -> impl Iterator<Item = usize> + use<> {
    let first_index = ((u128::from(hash) * slot_count as u128) >> u64::BITS) as usize;
    (first_index..slot_count).chain(0..first_index)
}
