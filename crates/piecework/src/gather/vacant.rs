//! The gathers whose parts are kept between jobs even when the value is not tracked.
//!
//! A hash table's order depends on the capacity that it had. So one is passed from job to job only
//! if its order is random anyway.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::collections::{BinaryHeap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash, RandomState};

use super::{Gather, Histogram, KeepFirst, KeepLast, Map, MergeValues, Mesh, MultiMap};
use crate::gathering::Vacant;

pub(super) fn is_random<S>() -> bool {
    typeid::of::<S>() == TypeId::of::<RandomState>()
}

// SAFETY: `reset` drops every element, and leaves only memory.
unsafe impl<T: Send> Vacant for Vec<T> {}
// SAFETY: as above.
unsafe impl<T: Send> Vacant for VecDeque<T> {}
// SAFETY: as above.
unsafe impl<T: Ord + Send> Vacant for BinaryHeap<T> {}
// SAFETY: as above.
unsafe impl<V: Send> Vacant for Mesh<V> {}
// SAFETY: as above.
unsafe impl<K: Hash + Eq + Clone + Send, V: Send> Vacant for MultiMap<K, V> {}
// SAFETY: it has no lifetimes.
unsafe impl Vacant for String {}
// SAFETY: as above.
unsafe impl Vacant for Histogram {
    fn vacate(&mut self) {}
}

// SAFETY: `reset` drops every element, and the hasher is std's, which has no lifetimes.
unsafe impl<T: Hash + Eq + Send, S: BuildHasher + Clone + Send> Vacant for HashSet<T, S> {
    fn can_vacate() -> bool {
        is_random::<S>()
    }
}

macro_rules! vacant_maps {
    ($($wrapper:ident)*) => {$(
        // SAFETY: as for a set. `Map` is sealed.
        unsafe impl<M: Map> Vacant for $wrapper<M> where Self: Gather {
            fn can_vacate() -> bool {
                is_random::<M::Hasher>()
            }
        }
    )*};
}
vacant_maps!(KeepFirst KeepLast MergeValues);
