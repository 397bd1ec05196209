//! A stable counting sort that moves values of any type.
#![allow(unsafe_code)]

use std::mem;

use crate::Temp;
use crate::gather::room::{Room, Taken};

/// Group numbers are read this many at a time, ahead of the writes that they steer. A CPU that does
/// not let a read overtake a write to an unknown address would otherwise take them one by one.
const AT_ONCE: usize = 8;

pub(super) struct Grouper<'a, T> {
    groups: Room<'a, u32>,
    values: Room<'a, T>,
}

impl<'a, T> Grouper<'a, T> {
    /// Makes one for up to `len` values.
    #[inline(always)]
    pub fn new(temp: &'a Temp, len: u32) -> Self {
        let len = len as usize;
        Self {
            groups: Room::new(temp.alloc_uninit(len)),
            values: Room::new(temp.alloc_uninit(len)),
        }
    }

    /// Adds each of `entries`, which `split` turns into a group and a value.
    ///
    /// It is a function of its own with one count, so that the loop's state fits the registers.
    #[inline(never)]
    pub fn extend<E>(&mut self, entries: Taken<'_, E>, mut split: impl FnMut(E) -> (u32, T)) {
        let len = entries.len();
        let groups = &mut self.groups.free()[..len];
        let mut values = Room::new(&mut self.values.free()[..len]);
        for entry in entries {
            let (group, value) = split(entry);
            groups[values.values().len()].write(group);
            values.push(value);
        }
        mem::forget(values);
        // SAFETY: each entry has filled a slot in both, and `values` has given up those that it held.
        unsafe {
            self.groups.advance(len);
            self.values.advance(len);
        }
    }

    /// Moves the values into `room`, group by group. `ends` has a place for each group, and
    /// receives the offset at which that group ends.
    #[inline(always)]
    pub fn finish(self, room: &mut Room<'_, T>, ends: &mut [u32]) {
        let Self { groups, mut values } = self;
        let (batches, rest) = groups.values().as_chunks::<AT_ONCE>();
        ends.fill(0);
        for &batch in batches {
            batch.into_iter().for_each(|group| ends[group as usize] += 1);
        }
        rest.iter().for_each(|&group| ends[group as usize] += 1);
        let mut start = 0;
        for end in ends.iter_mut() {
            start += mem::replace(end, start);
        }

        let slots = &mut room.free()[..groups.values().len()];
        let mut values = values.take_all();
        let mut next_place = |group: u32| {
            // SAFETY: counting has checked every group number.
            let next = unsafe { ends.get_unchecked_mut(group as usize) };
            mem::replace(next, *next + 1) as usize
        };
        let mut fill = |place: usize| {
            // SAFETY: there is a value for each group number, and the places of all the groups
            // together run through each slot exactly once.
            unsafe { slots.get_unchecked_mut(place).write(values.next().unwrap_unchecked()) };
        };
        for &batch in batches {
            batch.map(&mut next_place).into_iter().for_each(&mut fill);
        }
        rest.iter().copied().map(next_place).for_each(fill);
        // SAFETY: each of those slots has been written.
        unsafe { room.advance(groups.values().len()) }
    }
}
