//! Hash-consed sets of integers with cached unions, for the assertions and premises of clauses.

use super::relocation::{ArenaId, Liveness, Relocation};
use crate::collections::sorted_unique;
use ahash::HashMap;
use std::sync::Arc;

/// The memory of a set apart from its members, and of a cached union, with their table entries.
const BYTES_PER_SET: usize = 72;
const BYTES_PER_UNION: usize = 20;

const UNION_COST: u64 = 10;
const INTERN_COST: u64 = 100;
const INTERN_COST_PER_MEMBER: u64 = 5;

/// The index of a set in a [`SetTable`]. Equal sets have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SetId(u32);

impl SetId {
    pub const EMPTY: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl ArenaId for SetId {
    fn to_arena_index(self) -> Option<usize> {
        Some(self.index())
    }

    fn from_arena_index(index: usize) -> Self {
        Self(index as u32)
    }
}

pub struct SetTable {
    members_by_set: Vec<Arc<[u32]>>,
    intern_table: HashMap<Arc<[u32]>, SetId>,
    union_cache: HashMap<[SetId; 2], SetId>,
    member_count: usize,
    cost: u64,
}

impl Default for SetTable {
    fn default() -> Self {
        Self {
            members_by_set: vec![Arc::default()],
            intern_table: HashMap::default(),
            union_cache: HashMap::default(),
            member_count: 0,
            cost: 0,
        }
    }
}

impl SetTable {
    pub fn cost(&self) -> u64 {
        self.cost
    }

    pub fn memory_bytes(&self) -> usize {
        BYTES_PER_SET * self.members_by_set.len()
            + BYTES_PER_UNION * self.union_cache.len()
            + size_of::<u32>() * self.member_count
    }

    /// Frees every set but the empty one and `live_sets`.
    pub fn collect_garbage(&mut self, live_sets: impl Iterator<Item = SetId>) -> Relocation<SetId> {
        let mut liveness = Liveness::new(self.members_by_set.len(), 1);
        for set in live_sets {
            liveness.mark(set);
        }
        let relocation = liveness.into_relocation();
        relocation.compact(&mut self.members_by_set);
        self.intern_table
            .retain(|_, set| relocation.try_update(set));
        self.union_cache = HashMap::default();
        let lengths = self.members_by_set.iter().map(|members| members.len());
        self.member_count = lengths.sum();
        relocation
    }

    /// Returns the members of `set` in ascending order.
    pub fn members(&self, set: SetId) -> &[u32] {
        &self.members_by_set[set.index()]
    }

    pub fn intern_singleton(&mut self, member: u32) -> SetId {
        self.intern(&[member])
    }

    #[inline]
    pub fn union(&mut self, first: SetId, second: SetId) -> SetId {
        let low = first.min(second);
        let high = first.max(second);
        if low == SetId::EMPTY || low == high {
            return high;
        }
        self.cost += UNION_COST;
        if let Some(&union) = self.union_cache.get(&[low, high]) {
            return union;
        }
        let members = sorted_unique(self.members(low).iter().chain(self.members(high)).copied());
        let union = self.intern(&members);
        self.union_cache.insert([low, high], union);
        union
    }

    fn intern(&mut self, members: &[u32]) -> SetId {
        debug_assert!(members.is_sorted(), "{members:?} is not sorted");
        self.cost += INTERN_COST + INTERN_COST_PER_MEMBER * members.len() as u64;
        if let Some(&set) = self.intern_table.get(members) {
            return set;
        }
        let set = SetId(self.members_by_set.len() as u32);
        self.member_count += members.len();
        let members = Arc::<[u32]>::from(members);
        self.members_by_set.push(members.clone());
        self.intern_table.insert(members, set);
        set
    }
}
