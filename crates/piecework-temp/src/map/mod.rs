//! [`TempMap`], its entries and its iterators.

mod entry;

use std::borrow::Borrow;
use std::fmt;
use std::hash::Hash;
use std::ops::Index;

use foldhash::fast::FixedState;
use hashbrown::hash_map as inner;

pub use self::entry::{Entry, OccupiedEntry, VacantEntry};
use super::allocator::Scratch;
use super::{Temp, TryReserveError};

/// A hash map in Temp memory, from [`Temp::map`].
///
/// It behaves as a [`HashMap`](std::collections::HashMap) does, but its hasher has a fixed seed:
/// in one build, the same operations give the same order of iteration. For that reason it does not
/// resist keys that were chosen to collide. Dropping it drops its keys and values.
#[derive(Clone)]
pub struct TempMap<'t, K, V>(inner::HashMap<K, V, FixedState, Scratch<'t>>);

impl<'t, K, V> TempMap<'t, K, V> {
    #[inline]
    pub(super) fn new(temp: &'t Temp) -> Self {
        Self(inner::HashMap::with_hasher_in(FixedState::default(), Scratch(temp)))
    }

    /// The number of entries.
    #[inline]
    #[must_use]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has no entries.
    #[inline]
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many entries it can hold without growing.
    #[must_use]
    pub fn capacity(&self) -> usize {
        self.0.capacity()
    }

    /// Drops every entry and keeps the capacity.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Keeps the entries that `keep` accepts.
    pub fn retain(&mut self, keep: impl FnMut(&K, &mut V) -> bool) {
        self.0.retain(keep);
    }

    /// Visits the entries.
    #[must_use]
    pub fn iter(&self) -> Iter<'_, K, V> {
        Iter(self.0.iter())
    }

    /// Visits the entries, with their values mutable.
    pub fn iter_mut(&mut self) -> IterMut<'_, K, V> {
        IterMut(self.0.iter_mut())
    }

    /// Visits the keys.
    #[must_use]
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &K> + Clone {
        self.0.keys()
    }

    /// Visits the values.
    #[must_use]
    pub fn values(&self) -> impl ExactSizeIterator<Item = &V> + Clone {
        self.0.values()
    }

    /// Visits the values, mutably.
    pub fn values_mut(&mut self) -> impl ExactSizeIterator<Item = &mut V> {
        self.0.values_mut()
    }

    /// Yields the keys and drops the values.
    #[must_use]
    pub fn into_keys(self) -> impl ExactSizeIterator<Item = K> {
        self.0.into_keys()
    }

    /// Yields the values and drops the keys.
    #[must_use]
    pub fn into_values(self) -> impl ExactSizeIterator<Item = V> {
        self.0.into_values()
    }

    /// Removes every entry and yields it. The capacity stays.
    pub fn drain(&mut self) -> Drain<'_, 't, K, V> {
        Drain(self.0.drain())
    }
}

impl<'t, K: Hash + Eq, V> TempMap<'t, K, V> {
    /// Makes room for at least `additional` more entries.
    ///
    /// A table cannot grow in place, so reserving up front saves the memory of the smaller ones.
    pub fn reserve(&mut self, additional: usize) {
        self.0.reserve(additional);
    }

    /// Makes room for at least `additional` more entries.
    ///
    /// # Errors
    ///
    /// If the size overflows or the system refuses it. The map is then unchanged.
    pub fn try_reserve(&mut self, additional: usize) -> Result<(), TryReserveError> {
        self.0.try_reserve(additional).map_err(TryReserveError::of_map)
    }

    /// Sets the value of `key`, and returns the one that it had.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        self.0.insert(key, value)
    }

    /// The place of `key`, to read or change with one lookup.
    #[inline]
    pub fn entry(&mut self, key: K) -> Entry<'_, 't, K, V> {
        Entry::new(self.0.entry(key))
    }

    /// The value of `key`.
    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.0.get(key)
    }

    /// The value of `key`, mutably.
    #[inline]
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.0.get_mut(key)
    }

    /// The stored key that equals `key`, and its value.
    #[inline]
    pub fn get_key_value<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<(&K, &V)>
    where
        K: Borrow<Q>,
    {
        self.0.get_key_value(key)
    }

    /// Whether `key` has a value.
    #[inline]
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.0.contains_key(key)
    }

    /// Removes `key` and returns its value.
    #[inline]
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.0.remove(key)
    }

    /// Removes `key` and returns the stored key with its value.
    #[inline]
    pub fn remove_entry<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<(K, V)>
    where
        K: Borrow<Q>,
    {
        self.0.remove_entry(key)
    }
}

wrap_iterator! {
    /// Visits the entries of a [`TempMap`].
    Iter<'a, K, V>(inner::Iter<'a, K, V>) -> (&'a K, &'a V)
}

wrap_iterator! {
    /// Visits the entries of a [`TempMap`], with their values mutable.
    IterMut<'a, K, V>(inner::IterMut<'a, K, V>) -> (&'a K, &'a mut V)
}

wrap_iterator! {
    /// Moves the entries out of a [`TempMap`].
    IntoIter<'t, K, V>(inner::IntoIter<K, V, Scratch<'t>>) -> (K, V)
}

wrap_iterator! {
    /// The entries that [`TempMap::drain`] removes.
    Drain<'a, 't, K, V>(inner::Drain<'a, K, V, Scratch<'t>>) -> (K, V)
}

impl<K, V> Clone for Iter<'_, K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<'t, K, V> IntoIterator for TempMap<'t, K, V> {
    type Item = (K, V);
    type IntoIter = IntoIter<'t, K, V>;

    fn into_iter(self) -> IntoIter<'t, K, V> {
        IntoIter(self.0.into_iter())
    }
}

impl<'a, K, V> IntoIterator for &'a TempMap<'_, K, V> {
    type Item = (&'a K, &'a V);
    type IntoIter = Iter<'a, K, V>;

    fn into_iter(self) -> Iter<'a, K, V> {
        self.iter()
    }
}

impl<'a, K, V> IntoIterator for &'a mut TempMap<'_, K, V> {
    type Item = (&'a K, &'a mut V);
    type IntoIter = IterMut<'a, K, V>;

    fn into_iter(self) -> IterMut<'a, K, V> {
        self.iter_mut()
    }
}

impl<K: Hash + Eq, V> Extend<(K, V)> for TempMap<'_, K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        self.0.extend(entries);
    }
}

impl<'a, K: Hash + Eq + Copy, V: Copy> Extend<(&'a K, &'a V)> for TempMap<'_, K, V> {
    fn extend<I: IntoIterator<Item = (&'a K, &'a V)>>(&mut self, entries: I) {
        self.0.extend(entries.into_iter().map(|(key, value)| (*key, *value)));
    }
}

impl<K: Hash + Eq + Borrow<Q>, Q: Hash + Eq + ?Sized, V> Index<&Q> for TempMap<'_, K, V> {
    type Output = V;

    /// Panics if `key` has no value.
    #[inline]
    #[track_caller]
    fn index(&self, key: &Q) -> &V {
        self.get(key).expect("the key is not in the TempMap")
    }
}

impl<K: Hash + Eq, V: PartialEq> PartialEq<TempMap<'_, K, V>> for TempMap<'_, K, V> {
    fn eq(&self, other: &TempMap<'_, K, V>) -> bool {
        self.len() == other.len() && self.iter().all(|(key, value)| other.get(key) == Some(value))
    }
}

impl<K: Hash + Eq, V: Eq> Eq for TempMap<'_, K, V> {}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for TempMap<'_, K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
