//! Filling and emptying one `Vec` from many threads, each with a stretch of its own.
#![allow(unsafe_code)]

use std::mem::{self, MaybeUninit};
use std::ptr;

use crate::Temp;

/// A stretch of memory, such as a `Vec`'s spare capacity, filled from the front.
pub(super) struct Room<'a, T> {
    slots: &'a mut [MaybeUninit<T>],
    /// This many slots hold values, which the room owns.
    filled: usize,
}

/// Extends `vec` by one room for each of `lens`. `fill` must fill them all, and leave them in order.
pub(super) fn extend_by_rooms<T>(
    vec: &mut Vec<T>,
    lens: &[usize],
    fill: impl FnOnce(&mut [Room<'_, T>]),
) {
    let added = lens.iter().copied().fold(0, usize::saturating_add);
    vec.reserve(added);
    Temp::with(|temp| {
        let mut spare = vec.spare_capacity_mut();
        let mut next = spare.as_ptr();
        let mut rooms = temp.vec();
        let mut split = |len| spare.split_off_mut(..len).expect("their sum was reserved");
        rooms.extend(lens.iter().map(|&len| Room::new(split(len))));
        fill(&mut rooms);
        for (room, &len) in rooms.iter().zip(lens) {
            assert!(room.slots.as_ptr() == next, "a room was replaced");
            assert!(room.filled == len, "a room is not full");
            next = next.wrapping_add(len);
        }
        rooms.iter_mut().for_each(|room| room.filled = 0);
    });
    // SAFETY: the rooms' values, which they have given up, tiled the first `added` spare slots.
    unsafe { vec.set_len(vec.len() + added) }
}

impl<'a, T> Room<'a, T> {
    #[inline]
    pub fn new(slots: &'a mut [MaybeUninit<T>]) -> Self {
        Self { slots, filled: 0 }
    }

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

    /// Moves in all the values of `other`.
    pub fn append_room(&mut self, other: &mut Room<'_, T>) {
        let slots = &mut self.free()[..other.filled];
        // SAFETY: as in `append`.
        unsafe { ptr::copy_nonoverlapping(other.slots.as_ptr(), slots.as_mut_ptr(), slots.len()) };
        self.filled += mem::take(&mut other.filled);
    }

    /// Takes the values out again.
    #[inline(always)]
    pub fn take_all(&mut self) -> Taken<'_, T> {
        Taken(&mut self.slots[..mem::take(&mut self.filled)])
    }

    /// The values so far.
    #[inline(always)]
    pub fn values(&self) -> &[T] {
        // SAFETY: these slots hold values.
        unsafe { self.slots[..self.filled].assume_init_ref() }
    }
}

impl<T> Drop for Room<'_, T> {
    fn drop(&mut self) {
        // SAFETY: these slots hold values that only the room owns.
        unsafe { self.slots[..self.filled].assume_init_drop() }
    }
}

/// Owns elements that lie in borrowed memory. It is a `Drain` that can be split.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "a room was replaced"]
    fn a_full_room_from_elsewhere_leaves_no_gap() {
        static mut ELSEWHERE: [MaybeUninit<u8>; 1] = [MaybeUninit::uninit()];
        extend_by_rooms(&mut Vec::new(), &[1], |rooms| {
            let elsewhere = &raw mut ELSEWHERE;
            // SAFETY: nothing else uses it.
            rooms[0] = Room::new(unsafe { &mut *elsewhere });
            rooms[0].push(7);
        });
    }
}
