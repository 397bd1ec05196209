//! Elements that move between the caller's slice and scratch memory, and always find their way back.
//!
//! 1. A span's elements are all in one of its two places. The other holds no values.
//! 2. A pass reads them there and writes bitwise copies to the other place. The span switches
//!    places only when the pass has returned, so a panic discards the copies and loses nothing.
//! 3. A pass copies an element only after the last time that it shows it to the comparator, which
//!    may change it through a cell.
//! 4. Only this module owns a span, and dropping one moves its elements back to the slice. Others
//!    borrow spans, each with a lifetime of its own, so they cannot swap them.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::{self, MaybeUninit};
use std::ops::Range;
use std::{ptr, slice};

use piecework_core::tuning::LEAST_BYTES_PER_COPY_TASK;

use super::tasks::{Tasks, fork};
use crate::Temp;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Slice,
    Scratch,
}

impl Place {
    pub fn other(self) -> Self {
        match self {
            Self::Slice => Self::Scratch,
            Self::Scratch => Self::Slice,
        }
    }
}

/// A part of the slice being sorted, with the same part of the scratch memory.
pub(super) struct Span<'a, T> {
    slice: *mut T,
    scratch: *mut T,
    len: usize,
    place: Place,
    tasks: Tasks,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: a span stands for two exclusive borrows.
unsafe impl<T: Send> Send for Span<'_, T> {}

impl<T: Send> Span<'_, T> {
    /// Calls `body` with all of `data`, and moves the elements back if it leaves them in scratch.
    pub fn with(data: &mut [T], tasks: Tasks, body: impl FnOnce(&mut Span<'_, T>)) {
        Temp::with(|temp| {
            let mut span = Span {
                len: data.len(),
                scratch: temp.alloc_uninit::<T>(data.len()).as_mut_ptr().cast(),
                slice: data.as_mut_ptr(),
                place: Place::Slice,
                tasks,
                borrow: PhantomData,
            };
            body(&mut span);
            span.move_to(Place::Slice);
        });
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn tasks(&self) -> Tasks {
        self.tasks
    }

    pub fn elements(&mut self) -> &mut [T] {
        self.places().0
    }

    /// Runs a pass, and continues with the copies that it makes.
    ///
    /// # Safety
    ///
    /// If `pass` returns, it has copied each element to exactly one slot, keeping rule 3.
    pub unsafe fn transfer(&mut self, pass: impl FnOnce(&mut [T], &mut [MaybeUninit<T>])) {
        let (elements, vacant) = self.places();
        pass(elements, vacant);
        self.place = self.place.other();
    }

    pub fn move_to(&mut self, place: Place) {
        let tasks = self.tasks;
        if self.place != place {
            // SAFETY: `copy` fills each slot from its element, and compares nothing.
            unsafe { self.transfer(|elements, vacant| copy(elements, vacant, tasks)) }
        }
    }

    /// Calls `body` with the two sides of `mid`. If it leaves them in different places, they meet
    /// in `meeting_place`.
    pub fn split(
        &mut self,
        mid: usize,
        meeting_place: Place,
        body: impl FnOnce(&mut Span<'_, T>, &mut Span<'_, T>),
    ) {
        // SAFETY: the ranges are apart, and this span is not used until the parts are gone.
        let (mut left, mut right) = unsafe { (self.part(0..mid), self.part(mid..self.len)) };
        // The parts own the elements now. If `body` panics, they leave them in the slice.
        self.place = Place::Slice;
        body(&mut left, &mut right);
        if left.place != right.place {
            left.move_to(meeting_place);
            right.move_to(meeting_place);
        }
        self.place = left.place;
        mem::forget((left, right));
    }

    /// Calls `body` with `range`, and moves that back to the others afterwards.
    pub fn narrow(&mut self, range: Range<usize>, body: impl FnOnce(&mut Span<'_, T>)) {
        let place = self.place;
        self.split(range.end, place, |head, _| {
            head.split(range.start, place, |_, part| body(part));
        });
    }

    /// # Safety
    ///
    /// The caller gives up `range` for as long as the part lives.
    unsafe fn part<'a>(&self, range: Range<usize>) -> Span<'a, T> {
        assert!(range.start <= range.end && range.end <= self.len);
        Span {
            slice: self.slice.wrapping_add(range.start),
            scratch: self.scratch.wrapping_add(range.start),
            len: range.len(),
            place: self.place,
            tasks: self.tasks,
            borrow: PhantomData,
        }
    }

    fn places(&mut self) -> (&mut [T], &mut [MaybeUninit<T>]) {
        let (elements, vacant) = match self.place {
            Place::Slice => (self.slice, self.scratch),
            Place::Scratch => (self.scratch, self.slice),
        };
        // SAFETY: the span borrows both places exclusively, and rule 1 says which holds values.
        unsafe {
            let vacant = slice::from_raw_parts_mut(vacant.cast(), self.len);
            (slice::from_raw_parts_mut(elements, self.len), vacant)
        }
    }
}

impl<T> Drop for Span<'_, T> {
    fn drop(&mut self) {
        if self.place == Place::Scratch {
            // SAFETY: by rule 1 the values are in scratch, and the slice holds none.
            unsafe { ptr::copy_nonoverlapping(self.scratch, self.slice, self.len) }
        }
    }
}

fn copy<T: Send>(from: &mut [T], to: &mut [MaybeUninit<T>], tasks: Tasks) {
    if !tasks.should_split(from.len(), LEAST_BYTES_PER_COPY_TASK / size_of::<T>().max(1)) {
        assert_eq!(from.len(), to.len());
        // SAFETY: two exclusive borrows of one length.
        return unsafe {
            ptr::copy_nonoverlapping(from.as_ptr(), to.as_mut_ptr().cast(), to.len())
        };
    }
    let (from, to) = (from.split_at_mut(from.len() / 2), to.split_at_mut(to.len() / 2));
    fork(|| copy(from.0, to.0, tasks), || copy(from.1, to.1, tasks));
}
