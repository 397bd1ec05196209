//! `Gather` for std's collections.

use std::collections::{BTreeSet, BinaryHeap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::mem;

use super::maps::hash_alike;
use super::{Gather, merge};
use crate::gathering::{Footprint, Slot, SpareKey};

/// The elements in index order.
impl<T: Send> Gather for Vec<T> {
    fn empty(&self) -> Self {
        Vec::new()
    }

    fn merge(&mut self, later: &mut Self) {
        self.append(later);
    }

    fn reset(&mut self) {
        self.clear();
    }

    list_hooks!();

    fn __footprint(&self) -> Footprint {
        Footprint::of::<T>(self.len(), self.capacity())
    }

    fn __merge_all(&mut self, parts: &mut [Slot<Self>]) {
        merge::concatenate(self, parts);
    }
}

/// The text in index order.
impl Gather for String {
    fn empty(&self) -> Self {
        String::new()
    }

    fn merge(&mut self, later: &mut Self) {
        self.push_str(later);
        later.clear();
    }

    fn reset(&mut self) {
        self.clear();
    }

    list_hooks!();

    fn __footprint(&self) -> Footprint {
        Footprint::of::<u8>(self.len(), self.capacity())
    }

    fn __merge_all(&mut self, parts: &mut [Slot<Self>]) {
        self.reserve(parts.iter().map(|part| part.len()).sum());
        parts.iter_mut().for_each(|part| self.merge(part));
    }
}

/// The elements in index order. Add them with `push_back`: `push_front` reaches only the front of
/// its own batch.
impl<T: Send> Gather for VecDeque<T> {
    fn empty(&self) -> Self {
        VecDeque::new()
    }

    fn merge(&mut self, later: &mut Self) {
        self.append(later);
    }

    fn reset(&mut self) {
        self.clear();
    }

    list_hooks!();

    fn __footprint(&self) -> Footprint {
        Footprint::of::<T>(self.len(), self.capacity())
    }

    fn __merge_all(&mut self, parts: &mut [Slot<Self>]) {
        merge_as_vecs(self, parts);
    }
}

/// All the elements.
impl<T: Ord + Send> Gather for BinaryHeap<T> {
    fn empty(&self) -> Self {
        BinaryHeap::new()
    }

    fn merge(&mut self, later: &mut Self) {
        // `append` may swap the buffers, after which neither side has the capacity that it needs.
        self.extend(later.drain());
    }

    fn reset(&mut self) {
        self.clear();
    }

    list_hooks!();

    fn __footprint(&self) -> Footprint {
        Footprint::of::<T>(self.len(), self.capacity())
    }
}

/// The union. Of equal elements, the first stays.
impl<T: Hash + Eq + Send, S: BuildHasher + Clone + Send> Gather for HashSet<T, S> {
    fn empty(&self) -> Self {
        HashSet::with_hasher(self.hasher().clone())
    }

    fn merge(&mut self, later: &mut Self) {
        self.extend(later.drain());
    }

    fn reset(&mut self) {
        self.clear();
    }

    fn reset_like(&mut self, whole: &Self) {
        if hash_alike(self.hasher(), whole.hasher()) { self.clear() } else { *self = whole.empty() }
    }

    fn __spare_key() -> Option<SpareKey<Self>> {
        SpareKey::new()
    }

    fn __footprint(&self) -> Footprint {
        Footprint::of::<T>(self.len(), self.capacity())
    }

    fn __merge_all(&mut self, parts: &mut [Slot<Self>]) {
        merge::keyed(self, parts, HashSet::len);
    }
}

/// The union. Of equal elements, the first stays.
impl<T: Ord + Send> Gather for BTreeSet<T> {
    fn empty(&self) -> Self {
        BTreeSet::new()
    }

    fn merge(&mut self, later: &mut Self) {
        if self.is_empty() {
            return mem::swap(self, later);
        }
        // `append` rebuilds the whole tree, which over many parts takes quadratic time.
        self.extend(mem::take(later));
    }

    fn __merge_all(&mut self, parts: &mut [Slot<Self>]) {
        merge::keyed(self, parts, BTreeSet::len);
    }
}

/// A deque that was filled from the back turns into a `Vec` and back at no cost.
fn merge_as_vecs<T: Send>(whole: &mut VecDeque<T>, parts: &mut [Slot<VecDeque<T>>]) {
    crate::Temp::with(|temp| {
        let mut lists = temp.vec();
        lists.extend(parts.iter_mut().map(|part| Slot(Some(Vec::from(mem::take(&mut **part))))));
        let mut merged = Vec::from(mem::take(whole));
        merge::concatenate(&mut merged, &mut lists);
        *whole = merged.into();
        parts.iter_mut().zip(lists).for_each(|(part, emptied)| part.0 = emptied.0.map(Into::into));
    });
}
