//! [`TempHeap`].

use std::ops::{Deref, DerefMut};
use std::{fmt, slice};

use super::vec::{Drain, IntoIter};
use super::{TempVec, TryReserveError};

/// A priority queue in Temp memory, from [`Temp::heap`](super::Temp::heap).
///
/// Like a [`BinaryHeap`](std::collections::BinaryHeap) it yields the greatest element first; wrap
/// the elements in [`Reverse`](std::cmp::Reverse) for the least. If a comparison panics or is
/// inconsistent, the order is unspecified.
#[derive(Clone)]
pub struct TempHeap<'t, T>(TempVec<'t, T>);

impl<'t, T> TempHeap<'t, T> {
    /// The number of elements.
    #[inline]
    #[must_use]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has no elements.
    #[inline]
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many elements it can hold without growing.
    #[must_use]
    pub fn capacity(&self) -> usize {
        self.0.capacity()
    }

    /// Makes room for at least `additional` more elements.
    pub fn reserve(&mut self, additional: usize) {
        self.0.reserve(additional);
    }

    /// Makes room for at least `additional` more elements.
    ///
    /// # Errors
    ///
    /// If the size overflows or the system refuses it. The heap is then unchanged.
    pub fn try_reserve(&mut self, additional: usize) -> Result<(), TryReserveError> {
        self.0.try_reserve(additional)
    }

    /// The greatest element.
    #[inline]
    #[must_use]
    pub fn peek(&self) -> Option<&T> {
        self.0.first()
    }

    /// The elements, in no particular order.
    #[must_use]
    pub fn as_slice(&self) -> &[T] {
        &self.0
    }

    /// Visits the elements in no particular order.
    pub fn iter(&self) -> slice::Iter<'_, T> {
        self.0.iter()
    }

    /// Removes every element and yields them in no particular order.
    pub fn drain(&mut self) -> Drain<'_, 't, T> {
        self.0.drain(..)
    }

    /// Drops every element and keeps the capacity.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The elements, in no particular order.
    #[must_use]
    pub fn into_vec(self) -> TempVec<'t, T> {
        self.0
    }
}

impl<'t, T: Ord> TempHeap<'t, T> {
    /// Adds `value`.
    #[inline]
    pub fn push(&mut self, value: T) {
        let index = self.len();
        self.0.push(value);
        sift_up(&mut self.0, 0, index);
    }

    /// Removes the greatest element.
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        if self.is_empty() {
            return None;
        }
        let greatest = self.0.swap_remove(0);
        sift_down(&mut self.0, 0);
        Some(greatest)
    }

    /// The greatest element, mutably. It moves to its new place when the result is dropped.
    pub fn peek_mut(&mut self) -> Option<PeekMut<'_, T>> {
        (!self.is_empty()).then(|| PeekMut(&mut self.0))
    }

    /// Moves every element of `other`, which may be from another `Temp`, into this heap.
    pub fn append(&mut self, other: &mut TempHeap<'_, T>) {
        self.extend(other.drain());
    }

    /// Keeps the elements that `keep` accepts.
    pub fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
        self.0.retain(keep);
        heapify(&mut self.0);
    }

    /// The elements in ascending order.
    #[must_use]
    pub fn into_sorted_vec(mut self) -> TempVec<'t, T> {
        self.0.sort_unstable();
        self.0
    }
}

/// The greatest element of a heap, from [`TempHeap::peek_mut`].
#[derive(Debug)]
pub struct PeekMut<'a, T: Ord>(&'a mut [T]);

impl<T: Ord> Deref for PeekMut<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0[0]
    }
}

impl<T: Ord> DerefMut for PeekMut<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0[0]
    }
}

impl<T: Ord> Drop for PeekMut<'_, T> {
    fn drop(&mut self) {
        // Keeping the best few of many mostly just looks, which should not cost a whole descent.
        if self.0.iter().skip(1).take(2).any(|child| *child > self.0[0]) {
            sift_down(self.0, 0);
        }
    }
}

#[inline]
fn sift_up<T: Ord>(heap: &mut [T], top: usize, mut index: usize) {
    while index > top {
        let parent = (index - 1) / 2;
        if heap[index] <= heap[parent] {
            break;
        }
        heap.swap(index, parent);
        index = parent;
    }
}

/// Sinks the element at `top` all the way and lets it rise again. It usually belongs near the
/// bottom, so this takes one comparison a level, and no branch depends on it.
#[inline]
fn sift_down<T: Ord>(heap: &mut [T], top: usize) {
    let mut index = top;
    while index < heap.len() / 2 {
        let mut child = 2 * index + 1;
        if let Some(right) = heap.get(child + 1) {
            child += usize::from(heap[child] <= *right);
        }
        heap.swap(index, child);
        index = child;
    }
    sift_up(heap, top, index);
}

fn heapify<T: Ord>(heap: &mut [T]) {
    for top in (0..heap.len() / 2).rev() {
        sift_down(heap, top);
    }
}

impl<'t, T: Ord> From<TempVec<'t, T>> for TempHeap<'t, T> {
    /// Orders the elements in place, in linear time.
    #[inline]
    fn from(mut elements: TempVec<'t, T>) -> Self {
        heapify(&mut elements);
        Self(elements)
    }
}

impl<T: Ord> Extend<T> for TempHeap<'_, T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        let values = values.into_iter();
        self.reserve(values.size_hint().0);
        values.for_each(|value| self.push(value));
    }
}

impl<'a, T: Ord + Copy> Extend<&'a T> for TempHeap<'_, T> {
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, values: I) {
        self.extend(values.into_iter().copied());
    }
}

impl<'t, T> IntoIterator for TempHeap<'t, T> {
    type Item = T;
    type IntoIter = IntoIter<'t, T>;

    /// Yields the elements in no particular order.
    fn into_iter(self) -> IntoIter<'t, T> {
        self.0.into_iter()
    }
}

impl<'a, T> IntoIterator for &'a TempHeap<'_, T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> slice::Iter<'a, T> {
        self.iter()
    }
}

impl<T: fmt::Debug> fmt::Debug for TempHeap<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
