//! The place of one key in a map.

use std::fmt;
use std::hash::Hash;

use foldhash::fast::FixedState;
use hashbrown::hash_map as inner;

use crate::allocator::Scratch;

/// The place of a key, from [`TempMap::entry`](super::TempMap::entry).
///
/// It can be matched exhaustively, as std's can: a key is either there or not.
#[derive(Debug)]
pub enum Entry<'a, 't, K, V> {
    /// The key has a value.
    Occupied(OccupiedEntry<'a, 't, K, V>),
    /// The key has no value.
    Vacant(VacantEntry<'a, 't, K, V>),
}

impl<'a, 't, K: Hash, V> Entry<'a, 't, K, V> {
    #[inline]
    pub(super) fn new(entry: inner::Entry<'a, K, V, FixedState, Scratch<'t>>) -> Self {
        match entry {
            inner::Entry::Occupied(entry) => Self::Occupied(OccupiedEntry(entry)),
            inner::Entry::Vacant(entry) => Self::Vacant(VacantEntry(entry)),
        }
    }

    /// The key.
    pub fn key(&self) -> &K {
        match self {
            Self::Occupied(entry) => entry.key(),
            Self::Vacant(entry) => entry.key(),
        }
    }

    /// The value, which is set to `value` if there was none.
    #[inline]
    pub fn or_insert(self, value: V) -> &'a mut V {
        self.or_insert_with(|| value)
    }

    /// The value, which is set to `make()` if there was none.
    #[inline]
    pub fn or_insert_with(self, make: impl FnOnce() -> V) -> &'a mut V {
        self.or_insert_with_key(|_| make())
    }

    /// The value, which is set to `make(key)` if there was none.
    #[inline]
    pub fn or_insert_with_key(self, make: impl FnOnce(&K) -> V) -> &'a mut V {
        match self {
            Self::Occupied(entry) => entry.into_mut(),
            Self::Vacant(entry) => {
                let value = make(entry.key());
                entry.insert(value)
            }
        }
    }

    /// The value, which is set to the default if there was none.
    #[inline]
    pub fn or_default(self) -> &'a mut V
    where
        V: Default,
    {
        self.or_insert_with(V::default)
    }

    /// Calls `change` on the value if there is one.
    #[inline]
    pub fn and_modify(mut self, change: impl FnOnce(&mut V)) -> Self {
        if let Self::Occupied(entry) = &mut self {
            change(entry.get_mut());
        }
        self
    }
}

/// The place of a key that has a value.
pub struct OccupiedEntry<'a, 't, K, V>(inner::OccupiedEntry<'a, K, V, FixedState, Scratch<'t>>);

impl<'a, K, V> OccupiedEntry<'a, '_, K, V> {
    /// The stored key.
    pub fn key(&self) -> &K {
        self.0.key()
    }

    /// The value.
    #[inline]
    pub fn get(&self) -> &V {
        self.0.get()
    }

    /// The value, mutably.
    #[inline]
    pub fn get_mut(&mut self) -> &mut V {
        self.0.get_mut()
    }

    /// The value, for as long as the map is borrowed.
    #[inline]
    pub fn into_mut(self) -> &'a mut V {
        self.0.into_mut()
    }

    /// Replaces the value and returns the old one.
    #[inline]
    pub fn insert(&mut self, value: V) -> V {
        self.0.insert(value)
    }

    /// Removes the entry and returns its value.
    pub fn remove(self) -> V {
        self.0.remove()
    }

    /// Removes the entry and returns it.
    pub fn remove_entry(self) -> (K, V) {
        self.0.remove_entry()
    }
}

/// The place of a key that has no value.
pub struct VacantEntry<'a, 't, K, V>(inner::VacantEntry<'a, K, V, FixedState, Scratch<'t>>);

impl<'a, K: Hash, V> VacantEntry<'a, '_, K, V> {
    /// The key.
    pub fn key(&self) -> &K {
        self.0.key()
    }

    /// Gives the key back and leaves the map as it was.
    pub fn into_key(self) -> K {
        self.0.into_key()
    }

    /// Adds the key with `value`.
    #[inline]
    pub fn insert(self, value: V) -> &'a mut V {
        self.0.insert(value)
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for OccupiedEntry<'_, '_, K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<K: fmt::Debug, V> fmt::Debug for VacantEntry<'_, '_, K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
