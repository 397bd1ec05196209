//! Wrappers that make a map a gather by naming its rule for equal keys.
//!
//! A bare map is none. Each batch sees only its own entries, so `*map.entry(key).or_insert(0) += 1`
//! would count within a batch and then lose counts when the batches merge.

use std::collections::{BTreeMap, HashMap, btree_map, hash_map};
use std::hash::{BuildHasher, Hash};
use std::mem;
use std::ops::Deref;

use super::vacant::is_random;
use super::{Gather, merge};
use crate::gathering::{Footprint, Slot, SpareKey};

/// A map that [`KeepFirst`], [`KeepLast`] and [`MergeValues`] can wrap: [`HashMap`] or
/// [`BTreeMap`]. It is sealed.
///
/// Without a wrapper a map cannot be gathered, since nothing says what becomes of equal keys:
///
/// ```compile_fail,E0277
/// # use std::collections::HashMap;
/// #[piecework::job]
/// fn count(#[each] letter: &char, #[gather] counts: &mut HashMap<char, u32>) {
///     *counts.entry(*letter).or_insert(0) += 1;
/// }
/// ```
pub trait Map: sealed::Map {}

impl<K: Hash + Eq, V, S: BuildHasher + Clone> Map for HashMap<K, V, S> {}
impl<K: Ord, V> Map for BTreeMap<K, V> {}

mod sealed {
    pub trait Map {
        type Key;
        type Value;
        type Hasher;

        fn empty(&self) -> Self;
        fn reset_like(&mut self, whole: &Self);
        /// How many entries' memory `clear` keeps.
        fn capacity(&self) -> usize;
        /// Takes over `later` as it is, if that is all that merging it would do.
        fn adopt(&mut self, later: &mut Self) -> bool;
        fn len(&self) -> usize;
        fn clear(&mut self);
        fn drain(&mut self) -> impl Iterator<Item = (Self::Key, Self::Value)>;
        fn for_each_value(&mut self, visit: impl FnMut(&mut Self::Value));
        fn value_or_default(&mut self, key: Self::Key) -> &mut Self::Value
        where
            Self::Value: Default;
        /// Inserts the entry, or calls `resolve` with the value held and the new one.
        fn upsert(
            &mut self,
            key: Self::Key,
            value: Self::Value,
            resolve: impl FnOnce(&mut Self::Value, Self::Value),
        );
    }
}

/// The methods of `sealed::Map` that read alike for both maps.
macro_rules! shared_methods {
    ($module:ident) => {
        type Key = K;
        type Value = V;

        fn len(&self) -> usize {
            self.len()
        }

        fn clear(&mut self) {
            self.clear();
        }

        fn for_each_value(&mut self, visit: impl FnMut(&mut V)) {
            self.values_mut().for_each(visit);
        }

        #[inline]
        fn value_or_default(&mut self, key: K) -> &mut V
        where
            V: Default,
        {
            self.entry(key).or_default()
        }

        #[inline]
        fn upsert(&mut self, key: K, value: V, resolve: impl FnOnce(&mut V, V)) {
            match self.entry(key) {
                $module::Entry::Occupied(held) => resolve(held.into_mut(), value),
                $module::Entry::Vacant(place) => _ = place.insert(value),
            }
        }
    };
}

impl<K: Hash + Eq, V, S: BuildHasher + Clone> sealed::Map for HashMap<K, V, S> {
    type Hasher = S;

    shared_methods!(hash_map);

    fn reset_like(&mut self, whole: &Self) {
        if hash_alike(self.hasher(), whole.hasher()) { self.clear() } else { *self = whole.empty() }
    }

    fn capacity(&self) -> usize {
        self.capacity()
    }

    fn adopt(&mut self, later: &mut Self) -> bool {
        // The part is to have room for the next job.
        let has_room = self.capacity() >= later.len();
        let adopts = self.is_empty() && has_room && is_random::<S>();
        if adopts {
            mem::swap(self, later);
        }
        adopts
    }

    fn empty(&self) -> Self {
        HashMap::with_hasher(self.hasher().clone())
    }

    fn drain(&mut self) -> impl Iterator<Item = (K, V)> {
        self.drain()
    }
}

impl<K: Ord, V> sealed::Map for BTreeMap<K, V> {
    type Hasher = ();

    shared_methods!(btree_map);

    fn reset_like(&mut self, _: &Self) {
        self.clear();
    }

    fn capacity(&self) -> usize {
        0
    }

    fn adopt(&mut self, later: &mut Self) -> bool {
        let adopts = self.is_empty();
        if adopts {
            mem::swap(self, later);
        }
        adopts
    }

    fn empty(&self) -> Self {
        BTreeMap::new()
    }

    fn drain(&mut self) -> impl Iterator<Item = (K, V)> {
        mem::take(self).into_iter()
    }
}

/// Whether a table with one hasher can stand in for a table with the other.
pub(super) fn hash_alike<S: BuildHasher>(first: &S, second: &S) -> bool {
    is_random::<S>() || first.hash_one(0_u64) == second.hash_one(0_u64)
}

/// Defines a wrapper. It lends its map only for reading, so every write goes by `$resolve`.
macro_rules! map_with_rule {
    (
        $(#[$doc:meta])* $name:ident $(where Value: $bound:path)?,
        $resolve:expr $(, finish: $finish:expr)?
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct $name<M>(M);

        impl<M: Map> $name<M> {
            /// Wraps `map`.
            pub const fn new(map: M) -> Self {
                Self(map)
            }

            /// Unwraps the map.
            pub fn into_inner(self) -> M {
                self.0
            }

            /// Adds the entry. If the key has a value already, the rule of this type decides.
            #[inline]
            pub fn insert(&mut self, key: M::Key, value: M::Value) $(where M::Value: $bound)? {
                self.0.upsert(key, value, $resolve);
            }
        }

        impl<M> Deref for $name<M> {
            type Target = M;

            fn deref(&self) -> &M {
                &self.0
            }
        }

        impl<M: Map + Send> Gather for $name<M> $(where M::Value: $bound)? {
            fn empty(&self) -> Self {
                Self(self.0.empty())
            }

            fn merge(&mut self, later: &mut Self) {
                if !self.0.adopt(&mut later.0) {
                    later.0.drain().for_each(|(key, value)| self.insert(key, value));
                }
            }

            fn reset(&mut self) {
                self.0.clear();
            }

            fn reset_like(&mut self, whole: &Self) {
                self.0.reset_like(&whole.0);
            }

            $(fn finish(&mut self) {
                self.0.for_each_value($finish);
            })?

            fn __footprint(&self) -> Footprint {
                Footprint::of::<(M::Key, M::Value)>(self.0.len(), self.0.capacity())
            }

            fn __spare_key() -> Option<SpareKey<Self>> {
                SpareKey::new()
            }

            fn __merge_all(&mut self, parts: &mut [Slot<Self>]) {
                merge::keyed(self, parts, |part: &Self| part.0.len());
            }
        }
    };
}

map_with_rule! {
    /// A map in which each key keeps the value inserted at the lowest index.
    KeepFirst,
    |_, _| ()
}

map_with_rule! {
    /// A map in which each key keeps the value inserted at the highest index.
    KeepLast,
    |held, later| *held = later
}

map_with_rule! {
    /// A map whose values are gathers, which are merged in index order when keys are equal.
    ///
    /// ```
    /// use std::collections::HashMap;
    ///
    /// use piecework::gather::{MergeValues, Sum};
    /// use piecework::prelude::*;
    ///
    /// type Counts = MergeValues<HashMap<char, Sum<u32>>>;
    ///
    /// #[job]
    /// fn count(#[each] letter: &char, #[gather] counts: &mut Counts) {
    ///     counts.value_mut(*letter).0 += 1;
    /// }
    ///
    /// let mut counts = Counts::default();
    /// count(&['a', 'b', 'a'], &mut counts).run();
    /// assert_eq!(counts[&'a'].0, 2);
    /// ```
    MergeValues where Value: Gather,
    |held, mut later| held.merge(&mut later),
    finish: Gather::finish
}

impl<M: Map> MergeValues<M> {
    /// The gather of `key`, which starts as its type's default.
    #[inline]
    pub fn value_mut(&mut self, key: M::Key) -> &mut M::Value
    where
        M::Value: Default,
    {
        self.0.value_or_default(key)
    }
}
