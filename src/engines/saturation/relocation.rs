//! The marks and the forwarding table of a sliding garbage collection.
//!
//! The live entries of an arena keep their order, so every comparison of ids keeps its result.

use std::marker::PhantomData;

/// An id that may refer to an entry of an arena.
pub trait ArenaId: Copy {
    /// Returns the index of the entry, or `None` for an id without one, such as a variable.
    fn to_arena_index(self) -> Option<usize>;

    fn from_arena_index(index: usize) -> Self;
}

/// The live entries of an arena.
pub struct Liveness<Id> {
    flags: Vec<bool>,
    id_type: PhantomData<Id>,
}

impl<Id: ArenaId> Liveness<Id> {
    /// Marks the first `pinned_count` of `entry_count` entries, which therefore keep their ids.
    pub fn new(entry_count: usize, pinned_count: usize) -> Self {
        let mut flags = vec![false; entry_count];
        flags[..pinned_count].fill(true);
        Self {
            flags,
            id_type: PhantomData,
        }
    }

    #[inline]
    pub fn mark(&mut self, id: Id) {
        if let Some(index) = id.to_arena_index() {
            self.flags[index] = true;
        }
    }

    #[inline]
    pub fn is_live(&self, id: Id) -> bool {
        id.to_arena_index().is_none_or(|index| self.flags[index])
    }

    pub fn into_relocation(self) -> Relocation<Id> {
        let mut live_counts = Vec::with_capacity(self.flags.len() + 1);
        let mut live_count = 0;
        for is_live in self.flags {
            live_counts.push(live_count);
            live_count += u32::from(is_live);
        }
        live_counts.push(live_count);
        Relocation {
            live_counts,
            id_type: PhantomData,
        }
    }
}

/// The new id of each live entry of an arena.
pub struct Relocation<Id> {
    /// For each old index, and for the old length, the number of live entries before it.
    live_counts: Vec<u32>,
    id_type: PhantomData<Id>,
}

impl<Id: ArenaId> Relocation<Id> {
    #[inline]
    pub fn is_live(&self, id: Id) -> bool {
        id.to_arena_index()
            .is_none_or(|index| self.live_counts[index] < self.live_counts[index + 1])
    }

    /// Returns the new id of the first live entry from `id` on. `id` may be the end of the arena.
    #[inline]
    pub fn find_next_live(&self, id: Id) -> Id {
        id.to_arena_index().map_or(id, |index| {
            Id::from_arena_index(self.live_counts[index] as usize)
        })
    }

    /// Replaces the live `id` by its new id.
    #[inline]
    pub fn update(&self, id: &mut Id) {
        debug_assert!(self.is_live(*id), "a live entry refers to a dead one");
        *id = self.find_next_live(*id);
    }

    /// Updates `id` and returns true if it is live.
    #[inline]
    pub fn try_update(&self, id: &mut Id) -> bool {
        let is_live = self.is_live(*id);
        if is_live {
            self.update(id);
        }
        is_live
    }

    /// Removes the dead entries from `arena`.
    pub fn compact<Entry>(&self, arena: &mut Vec<Entry>) {
        let mut ids = (0..).map(Id::from_arena_index);
        arena.retain(|_| ids.next().is_some_and(|id| self.is_live(id)));
    }
}
