//! Filling and emptying one `Vec` from many threads, each with a stretch of its own.
#![allow(unsafe_code)]

use std::mem::{self, MaybeUninit};
use std::ptr;

use crate::Temp;

/// A stretch of a `Vec`'s spare capacity, filled from the front.
pub(super) struct Room<'a, T> {
    slots: &'a mut [MaybeUninit<T>],
    /// This many slots hold values, which the room owns.
    filled: usize,
}

/// Extends `vec` by one room for each of `lens`, all of which `fill` must fill.
pub(super) fn extend_by_rooms<T>(
    vec: &mut Vec<T>,
    lens: impl ExactSizeIterator<Item = usize> + Clone,
    fill: impl FnOnce(&mut [Room<'_, T>]),
) {
    vec.reserve(lens.clone().fold(0, usize::saturating_add));
    let added = Temp::with(|temp| {
        let mut spare = vec.spare_capacity_mut();
        let mut rooms = temp.vec();
        rooms.extend(lens.map(|len| Room {
            slots: spare.split_off_mut(..len).expect("the sum of the lengths was reserved"),
            filled: 0,
        }));
        fill(&mut rooms);
        assert!(rooms.iter().all(|room| room.filled == room.slots.len()), "a room is not full");
        rooms.iter_mut().map(|room| mem::take(&mut room.filled)).sum::<usize>()
    });
    // SAFETY: the rooms tiled the first `added` spare slots, were full, and have given up their
    // values. `fill` can reorder them but not swap in another, whose lifetime would differ.
    unsafe { vec.set_len(vec.len() + added) }
}

impl<T> Room<'_, T> {
    /// The slots that are still empty.
    #[inline(always)]
    pub fn free(&mut self) -> &mut [MaybeUninit<T>] {
        &mut self.slots[self.filled..]
    }

    /// # Safety
    ///
    /// The first `count` free slots have been given values.
    #[inline(always)]
    pub unsafe fn advance(&mut self, count: usize) {
        self.filled += count;
    }

    #[inline(always)]
    pub fn push(&mut self, value: T) {
        self.slots[self.filled].write(value);
        self.filled += 1;
    }

    /// Moves in all of `values`.
    pub fn append(&mut self, values: &mut Vec<T>) {
        let slots = &mut self.free()[..values.len()];
        // SAFETY: the slots are as many as the values, and are borrowed apart from them. Each value
        // has one owner afterwards.
        unsafe {
            ptr::copy_nonoverlapping(values.as_ptr(), slots.as_mut_ptr().cast(), slots.len());
            self.filled += values.len();
            values.set_len(0);
        }
    }

    /// Moves in `values`, stably sorted by `groups`, which has one number for each.
    ///
    /// `ends` has a place for each group, and receives the offset at which that group ends.
    pub fn append_grouped(
        &mut self,
        mut values: impl Iterator<Item = T>,
        groups: &[u32],
        ends: &mut [u32],
    ) {
        assert!(u32::try_from(groups.len()).is_ok(), "too many values for 32-bit offsets");
        ends.fill(0);
        for &group in groups {
            ends[group as usize] += 1;
        }
        let mut start = 0;
        for end in ends.iter_mut() {
            start += mem::replace(end, start);
        }
        let slots = &mut self.free()[..groups.len()];
        for &group in groups {
            let next = &mut ends[group as usize];
            slots[*next as usize].write(values.next().expect("each group number has a value"));
            *next += 1;
        }
        // SAFETY: a counting sort writes each of the slots exactly once.
        unsafe { self.advance(groups.len()) }
    }
}

impl<T> Drop for Room<'_, T> {
    fn drop(&mut self) {
        // SAFETY: these slots hold values that only the room owns.
        unsafe { self.slots[..self.filled].assume_init_drop() }
    }
}

/// Owns elements that lie in a `Vec`'s memory. It is a `Drain` that can be split.
pub(super) struct Taken<'a, T>(&'a mut [MaybeUninit<T>]);

impl<'a, T> Taken<'a, T> {
    /// Takes every element, and leaves `vec` empty with its capacity.
    pub fn all(vec: &'a mut Vec<T>) -> Self {
        let len = vec.len();
        // SAFETY: a length of zero is always valid.
        unsafe { vec.set_len(0) };
        Self(&mut vec.spare_capacity_mut()[..len])
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Splits off the first `len` elements.
    pub fn split_front(&mut self, len: usize) -> Self {
        Self(self.0.split_off_mut(..len).expect("there are that many elements"))
    }
}

impl<T> Iterator for Taken<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        // SAFETY: every slot holds a value, and this one has just left the slice.
        self.0.split_off_first_mut().map(|slot| unsafe { slot.assume_init_read() })
    }
}

impl<T> Drop for Taken<'_, T> {
    fn drop(&mut self) {
        // SAFETY: every slot holds a value that only `self` owns.
        unsafe { self.0.assume_init_drop() }
    }
}
