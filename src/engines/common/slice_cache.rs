//! A cache of the data that the searches on one slice share, such as its clause form.

use elsa::sync::FrozenMap;
use std::any::{Any, TypeId};
use std::sync::OnceLock;

type CacheEntry = OnceLock<Box<dyn Any + Send + Sync>>;

/// Holds at most one value of each type, so that an engine needs no field in the portfolio.
#[derive(Default)]
pub struct SliceCache {
    entries: FrozenMap<TypeId, Box<CacheEntry>>,
}

impl SliceCache {
    /// Returns the cached value of type `T`, and calls `compute` if there is none. Another thread
    /// that asks for the same type waits for that call.
    pub fn get_or_init<T: Any + Send + Sync>(&self, compute: impl FnOnce() -> T) -> &T {
        let entry = self.entries.insert_with(TypeId::of::<T>(), Box::default);
        let value = entry.get_or_init(|| Box::new(compute()));
        value
            .downcast_ref()
            .expect("an entry has the type of its key")
    }
}
