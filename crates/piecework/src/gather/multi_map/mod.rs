//! [`MultiMap`] and its iterator.

// Inserting only appends to a list, and merging only takes over lists. All the hashing happens in
// `finish`, in parallel: see `index.rs`.
mod grouper;
mod index;
mod pending;

use std::borrow::Borrow;
use std::fmt;
use std::hash::Hash;

use self::index::Index;
pub use self::index::Iter;
use self::pending::Pending;
use super::Gather;
use crate::gathering::Footprint;

/// A map from each key to a slice of values, filled in parallel through `#[gather]`.
///
/// A key's values are in the order that a plain loop would have inserted them. The map keeps its
/// memory when it is filled again, which suits a spatial hash that is rebuilt every frame.
///
/// ```
/// use piecework::gather::MultiMap;
/// use piecework::prelude::*;
///
/// #[job]
/// fn bin(#[each] i: usize, #[each] x: &f32, #[gather] grid: &mut MultiMap<i32, usize>) {
///     grid.insert(x.floor() as i32, i);
/// }
///
/// let xs = Tracked::new(vec![0.5, 7.25, 0.75]);
/// let mut grid = Tracked::new(MultiMap::new());
/// bin(.., &xs, &mut grid).schedule();
/// assert_eq!(grid.get().get(&0), [0, 2]);
/// assert_eq!(grid.get().get(&3), []);
/// ```
///
/// It is filled first and read afterwards. A gathering job finishes it; after inserting anywhere
/// else, call [`finish`](Self::finish). Reading it in between panics.
///
/// The hasher has a fixed seed, so the order of the keys is the same in every run, and keys that
/// were chosen to collide can slow it down. It holds at most `u32::MAX` values.
#[derive(Clone)]
pub struct MultiMap<K, V> {
    index: Index<K, V>,
    /// What was inserted after `index` was built.
    pending: Pending<K, V>,
}

impl<K, V> MultiMap<K, V> {
    /// Makes an empty map, without allocating.
    #[must_use]
    pub const fn new() -> Self {
        Self { index: Index::new(), pending: Pending::new() }
    }

    /// Adds `value` after the other values of `key`.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) {
        self.pending.push(key, value);
    }

    /// Removes everything and keeps the memory.
    pub fn clear(&mut self) {
        self.index.clear();
        self.pending.clear();
    }

    /// The values of `key`, in the order of insertion; empty if it has none.
    #[inline]
    #[track_caller]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> &[V]
    where
        K: Borrow<Q>,
    {
        self.finished().get(key)
    }

    /// Whether `key` has any value.
    #[inline]
    #[track_caller]
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        !self.get(key).is_empty()
    }

    /// The number of values, over all keys.
    #[track_caller]
    #[must_use]
    pub fn len(&self) -> usize {
        self.values().len()
    }

    /// Whether it has no values.
    #[track_caller]
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.values().is_empty()
    }

    /// The number of distinct keys.
    #[track_caller]
    #[must_use]
    pub fn key_count(&self) -> usize {
        self.finished().key_count()
    }

    /// Visits each key once, with its values.
    #[track_caller]
    pub fn iter(&self) -> Iter<'_, K, V> {
        self.finished().iter()
    }

    /// Visits each key once.
    #[track_caller]
    pub fn keys(&self) -> impl Iterator<Item = &K> + Clone {
        self.iter().map(|(key, _)| key)
    }

    /// All the values, with those of each key side by side.
    #[track_caller]
    #[must_use]
    pub fn values(&self) -> &[V] {
        self.finished().values()
    }

    #[inline]
    #[track_caller]
    fn finished(&self) -> &Index<K, V> {
        assert!(
            self.pending.is_empty(),
            "a MultiMap was read while it was being filled: read it in a later job, \
             or call `finish()` after `insert`"
        );
        &self.index
    }
}

impl<K: Hash + Eq + Clone + Send, V: Send> MultiMap<K, V> {
    /// Makes what was inserted readable, on all cores. A gathering job calls it for you.
    ///
    /// If anything is new it rebuilds the whole map, so call it once after many insertions.
    pub fn finish(&mut self) {
        if !self.pending.is_empty() {
            self.unbuild();
            self.pending.drain_chunks(|chunks| self.index.build(chunks));
        }
    }

    fn unbuild(&mut self) {
        if !self.index.values().is_empty() {
            self.pending.prepend(|front| self.index.drain(|key, value| front.push(key, value)));
        }
    }
}

impl<K: Hash + Eq + Clone + Send, V: Send> Gather for MultiMap<K, V> {
    fn empty(&self) -> Self {
        Self::new()
    }

    fn merge(&mut self, later: &mut Self) {
        later.unbuild();
        self.pending.append(&mut later.pending);
    }

    fn reset(&mut self) {
        self.clear();
    }

    fn finish(&mut self) {
        MultiMap::finish(self);
    }

    list_hooks!();

    fn __footprint(&self) -> Footprint {
        self.pending.footprint()
    }
}

impl<'a, K, V> IntoIterator for &'a MultiMap<K, V> {
    type Item = (&'a K, &'a [V]);
    type IntoIter = Iter<'a, K, V>;

    #[track_caller]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<K, V> Default for MultiMap<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K, V> Extend<(K, V)> for MultiMap<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        entries.into_iter().for_each(|(key, value)| self.insert(key, value));
    }
}

impl<K: Hash + Eq + Clone + Send, V: Send> FromIterator<(K, V)> for MultiMap<K, V> {
    /// Makes a finished map.
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::new();
        map.extend(entries);
        map.finish();
        map
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for MultiMap<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.pending.is_empty() {
            f.debug_map().entries(self.iter()).finish()
        } else {
            f.write_str("MultiMap(unfinished)")
        }
    }
}
