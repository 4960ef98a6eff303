//! Utilities for the standard collections.

/// Returns `items` in ascending order, without duplicates.
pub fn sorted_unique<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// Returns the index of `item` in `items`, after appending it if it is absent.
pub fn find_or_append<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    if let Some(index) = items.iter().position(|other| *other == item) {
        return index;
    }
    items.push(item);
    items.len() - 1
}

/// Returns at most `max_count` evenly spaced elements of `items`.
pub fn sample_evenly<T: Copy>(items: &[T], max_count: usize) -> impl Iterator<Item = T> {
    let count = items.len().min(max_count);
    (0..count).map(move |index| items[index * items.len() / count])
}

/// Like [`sample_evenly`], with the number of `items` that each element represents.
pub fn sample_with_weights<T: Copy>(
    items: &[T],
    max_count: usize,
) -> impl Iterator<Item = (T, f32)> {
    let weight = (items.len() as f32 / max_count as f32).max(1.0);
    sample_evenly(items, max_count).map(move |item| (item, weight))
}
