//! Lists in pooled memory.

use std::mem::{self, ManuallyDrop};
use std::ops::{Deref, DerefMut};

use allocator_api2::vec::{IntoIter, Vec};

use super::Pooled;

/// allocator-api2's `Vec`, which grows and is freed out of line.
///
/// That crate inlines both into every use, which every user's build would pay for.
pub struct PooledVec<T>(ManuallyDrop<Vec<T, Pooled>>);

impl<T> PooledVec<T> {
    /// It takes no memory until it is pushed to.
    #[inline]
    pub const fn new() -> Self {
        Self(ManuallyDrop::new(Vec::new_in(Pooled)))
    }

    #[inline]
    pub fn with_capacity(capacity: usize) -> Self {
        Self(ManuallyDrop::new(Vec::with_capacity_in(capacity, Pooled)))
    }

    #[inline]
    pub fn reserve(&mut self, additional: usize) {
        #[inline(never)]
        fn grow<T>(list: &mut Vec<T, Pooled>, additional: usize) {
            list.reserve(additional);
        }

        if self.capacity() - self.len() < additional {
            grow(self, additional);
        }
    }

    #[inline]
    pub fn push(&mut self, value: T) {
        self.reserve(1);
        // There is room, so nothing comes back.
        mem::forget(self.0.push_within_capacity(value));
    }

    fn take(&mut self) -> Vec<T, Pooled> {
        mem::replace(self, Vec::new_in(Pooled))
    }
}

impl<T> Drop for PooledVec<T> {
    #[inline]
    fn drop(&mut self) {
        #[inline(never)]
        fn free<T>(list: &mut PooledVec<T>) {
            drop(list.take());
        }

        if self.capacity() > 0 {
            free(self);
        }
    }
}

impl<T> Default for PooledVec<T> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Deref for PooledVec<T> {
    type Target = Vec<T, Pooled>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for PooledVec<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<T> Extend<T> for PooledVec<T> {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        let values = values.into_iter();
        self.reserve(values.size_hint().0);
        for value in values {
            self.push(value);
        }
    }
}

impl<T> FromIterator<T> for PooledVec<T> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut list = Self::new();
        list.extend(values);
        list
    }
}

impl<T> IntoIterator for PooledVec<T> {
    type Item = T;
    type IntoIter = IntoIter<T, Pooled>;

    #[inline]
    fn into_iter(mut self) -> Self::IntoIter {
        self.take().into_iter()
    }
}
