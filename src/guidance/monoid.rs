//! Monoids, which let a value be stored as an older part on disk and a newer part in memory.

use crate::logic::ContentHash;
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::ops::Deref;
use std::sync::Arc;

/// A serializable monoid whose identity is `Default::default()`.
pub trait Monoid:
    Clone + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static
{
    /// Adds `later` to `self`, on the right.
    fn merge(&mut self, later: &Self);

    /// Returns the size of the value, in units of one scalar or one list item.
    fn item_count(&self) -> usize {
        1
    }
}

pub(super) fn add_values<V: Monoid>(mut earlier: V, later: V) -> V {
    earlier.merge(&later);
    earlier
}

/// Adds two maps, given as entries in ascending order of key.
pub(super) fn merge_sorted_entries<V: Monoid>(
    earlier: impl Iterator<Item = (ContentHash, V)>,
    later: impl Iterator<Item = (ContentHash, V)>,
) -> impl Iterator<Item = (ContentHash, V)> {
    let joined = earlier.merge_join_by(later, |left, right| left.0.cmp(&right.0));
    joined.map(|entries| entries.reduce(|(key, left), (_, right)| (key, add_values(left, right))))
}

/// A copy-on-write list that allocates nothing while it is empty. It is a monoid under
/// concatenation.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub(super) struct SharedList<T>(Option<Arc<Vec<T>>>);

impl<T: Clone> SharedList<T> {
    pub fn to_mut(&mut self) -> &mut Vec<T> {
        Arc::make_mut(self.0.get_or_insert_default())
    }
}

impl<T> FromIterator<T> for SharedList<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items = Vec::from_iter(items);
        if items.is_empty() {
            return Self(None);
        }
        Self(Some(Arc::new(items)))
    }
}

impl<T> Deref for SharedList<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.as_ref().map_or(&[], |items| items)
    }
}

impl<T> Monoid for SharedList<T>
where
    T: Clone + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static,
{
    fn merge(&mut self, later: &Self) {
        *self = self.iter().chain(later.iter()).cloned().collect();
    }

    fn item_count(&self) -> usize {
        1 + self.len()
    }
}
