//! [`TempVec`] and its iterators.

use std::borrow::{Borrow, BorrowMut};
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut, RangeBounds};
use std::{fmt, io, slice};

use allocator_api2::vec as inner;

use super::allocator::Scratch;
use super::{Temp, TryReserveError};

/// A growable array in Temp memory, from [`Temp::vec`].
///
/// It behaves as a [`Vec`] does, panics included, and has every slice method. Dropping it drops
/// its elements. While it is the last thing taken from its `Temp`, it grows without moving.
#[derive(Clone)]
pub struct TempVec<'t, T>(inner::Vec<T, Scratch<'t>>);

impl<'t, T> TempVec<'t, T> {
    #[inline]
    pub(super) fn new(temp: &'t Temp) -> Self {
        Self(inner::Vec::new_in(Scratch(temp)))
    }

    /// How many elements it can hold without growing.
    #[inline]
    #[must_use]
    pub fn capacity(&self) -> usize {
        self.0.capacity()
    }

    /// Makes room for at least `additional` more elements.
    #[inline]
    pub fn reserve(&mut self, additional: usize) {
        self.0.reserve(additional);
    }

    /// Makes room for `additional` more elements, and none to spare.
    pub fn reserve_exact(&mut self, additional: usize) {
        self.0.reserve_exact(additional);
    }

    /// Makes room for at least `additional` more elements.
    ///
    /// # Errors
    ///
    /// If the size overflows or the system refuses it. The vector is then unchanged.
    pub fn try_reserve(&mut self, additional: usize) -> Result<(), TryReserveError> {
        self.0.try_reserve(additional).map_err(TryReserveError::of_vec)
    }

    /// Gives up the spare capacity. It can be reused if nothing was allocated after it.
    pub fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }

    /// The elements.
    #[inline]
    #[must_use]
    pub fn as_slice(&self) -> &[T] {
        &self.0
    }

    /// The elements, mutably.
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.0
    }

    /// Turns it into a slice that lasts as long as the `Temp`. The elements are never dropped.
    #[must_use]
    pub fn leak(self) -> &'t mut [T] {
        self.0.leak()
    }

    /// Adds `value` at the end.
    #[inline]
    pub fn push(&mut self, value: T) {
        self.0.push(value);
    }

    /// Removes the last element.
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.0.pop()
    }

    /// Removes the last element if `wanted` accepts it.
    pub fn pop_if(&mut self, wanted: impl FnOnce(&mut T) -> bool) -> Option<T> {
        if wanted(self.last_mut()?) { self.pop() } else { None }
    }

    /// Puts `value` at `index` and shifts the rest up. Panics if `index` is past the length.
    pub fn insert(&mut self, index: usize, value: T) {
        // The inner vector offsets a pointer by the index before it checks it.
        let len = self.len();
        assert!(index <= len, "insertion index (is {index}) should be <= len (is {len})");
        self.0.insert(index, value);
    }

    /// Removes the element at `index` and shifts the rest down. Panics if there is none.
    pub fn remove(&mut self, index: usize) -> T {
        self.0.remove(index)
    }

    /// Removes the element at `index` and puts the last in its place. Panics if there is none.
    #[inline]
    pub fn swap_remove(&mut self, index: usize) -> T {
        self.0.swap_remove(index)
    }

    /// Drops all but the first `len` elements.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    /// Drops every element and keeps the capacity.
    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Keeps the elements that `keep` accepts, in order.
    pub fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
        self.0.retain(keep);
    }

    /// Keeps the elements that `keep` accepts, and lets it change them.
    pub fn retain_mut(&mut self, keep: impl FnMut(&mut T) -> bool) {
        self.0.retain_mut(keep);
    }

    /// Keeps the first of each run of equal elements.
    pub fn dedup(&mut self)
    where
        T: PartialEq,
    {
        self.0.dedup();
    }

    /// Drops each element for which `same(element, the one kept before it)` holds.
    pub fn dedup_by(&mut self, same: impl FnMut(&mut T, &mut T) -> bool) {
        self.0.dedup_by(same);
    }

    /// Keeps the first of each run of elements with equal keys.
    pub fn dedup_by_key<K: PartialEq>(&mut self, key: impl FnMut(&mut T) -> K) {
        self.0.dedup_by_key(key);
    }

    /// Truncates it to `len`, or fills it up with clones of `value`.
    pub fn resize(&mut self, len: usize, value: T)
    where
        T: Clone,
    {
        self.0.resize(len, value);
    }

    /// Truncates it to `len`, or fills it up with what `make` returns.
    pub fn resize_with(&mut self, len: usize, make: impl FnMut() -> T) {
        self.0.resize_with(len, make);
    }

    /// Adds clones of `values` at the end.
    #[inline]
    pub fn extend_from_slice(&mut self, values: &[T])
    where
        T: Clone,
    {
        self.0.extend_from_slice(values);
    }

    /// Moves every element of `other`, which may be from another `Temp`, to the end.
    pub fn append(&mut self, other: &mut TempVec<'_, T>) {
        self.extend(other.drain(..));
    }

    /// Moves the elements from `at` on into a new vector. Panics if `at` is past the length.
    #[must_use = "`truncate` drops the tail"]
    pub fn split_off(&mut self, at: usize) -> Self {
        Self(self.0.split_off(at))
    }

    /// Removes `range` and yields its elements. Panics if it is out of bounds.
    pub fn drain(&mut self, range: impl RangeBounds<usize>) -> Drain<'_, 't, T> {
        // The inner vector asks for the bounds again after it has checked them.
        let bounds = (range.start_bound().cloned(), range.end_bound().cloned());
        Drain(self.0.drain(bounds))
    }
}

wrap_iterator! {
    /// Moves the elements out of a [`TempVec`] or a [`TempHeap`](super::TempHeap).
    IntoIter<'t, T>(Remaining<'t, T>) -> T
}

enum Remaining<'t, T> {
    InMemory(inner::IntoIter<T, Scratch<'t>>),
    /// The inner iterator would invent these at its back, and drop them at unaligned addresses.
    /// They are all alike, so either end pops one.
    ZeroSized(inner::Vec<T, Scratch<'t>>),
}

impl<T> Remaining<'_, T> {
    #[inline]
    fn next(&mut self) -> Option<T> {
        match self {
            Self::InMemory(elements) => elements.next(),
            Self::ZeroSized(elements) => elements.pop(),
        }
    }

    #[inline]
    fn next_back(&mut self) -> Option<T> {
        match self {
            Self::InMemory(elements) => elements.next_back(),
            Self::ZeroSized(elements) => elements.pop(),
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Self::InMemory(elements) => elements.size_hint(),
            Self::ZeroSized(elements) => elements.iter().size_hint(),
        }
    }
}

wrap_iterator! {
    /// The elements that [`TempVec::drain`] removes.
    Drain<'a, 't, T>(inner::Drain<'a, T, Scratch<'t>>) -> T
}

impl<T> DoubleEndedIterator for IntoIter<'_, T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        self.0.next_back()
    }
}

impl<T> DoubleEndedIterator for Drain<'_, '_, T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        self.0.next_back()
    }
}

impl<'t, T> IntoIterator for TempVec<'t, T> {
    type Item = T;
    type IntoIter = IntoIter<'t, T>;

    #[inline]
    fn into_iter(self) -> IntoIter<'t, T> {
        IntoIter(match size_of::<T>() {
            0 => Remaining::ZeroSized(self.0),
            _ => Remaining::InMemory(self.0.into_iter()),
        })
    }
}

impl<'a, T> IntoIterator for &'a TempVec<'_, T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    #[inline]
    fn into_iter(self) -> slice::Iter<'a, T> {
        self.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut TempVec<'_, T> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;

    #[inline]
    fn into_iter(self) -> slice::IterMut<'a, T> {
        self.iter_mut()
    }
}

impl<T> Extend<T> for TempVec<'_, T> {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        self.0.extend(values);
    }
}

impl<'a, T: Copy> Extend<&'a T> for TempVec<'_, T> {
    #[inline]
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, values: I) {
        self.0.extend(values.into_iter().copied());
    }
}

impl<T> Deref for TempVec<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for TempVec<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T> AsRef<[T]> for TempVec<'_, T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T> AsMut<[T]> for TempVec<'_, T> {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T> Borrow<[T]> for TempVec<'_, T> {
    fn borrow(&self) -> &[T] {
        self
    }
}

impl<T> BorrowMut<[T]> for TempVec<'_, T> {
    fn borrow_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T: fmt::Debug> fmt::Debug for TempVec<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_slice().fmt(f)
    }
}

macro_rules! compare_as_slices {
    ($([$($extra:tt)*] $left:ty, $right:ty;)*) => {$(
        impl<T: PartialEq<U>, U, $($extra)*> PartialEq<$right> for $left {
            fn eq(&self, other: &$right) -> bool {
                self[..] == other[..]
            }
        }
    )*};
}

compare_as_slices! {
    [] TempVec<'_, T>, TempVec<'_, U>;
    [] TempVec<'_, T>, Vec<U>;
    [] TempVec<'_, T>, [U];
    [] TempVec<'_, T>, &[U];
    [const N: usize] TempVec<'_, T>, [U; N];
    [const N: usize] TempVec<'_, T>, &[U; N];
}

impl<T: Eq> Eq for TempVec<'_, T> {}

impl<T: PartialOrd> PartialOrd for TempVec<'_, T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.as_slice().partial_cmp(other.as_slice())
    }
}

impl<T: Ord> Ord for TempVec<'_, T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_slice().cmp(other.as_slice())
    }
}

impl<T: Hash> Hash for TempVec<'_, T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_slice().hash(state);
    }
}

impl io::Write for TempVec<'_, u8> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
