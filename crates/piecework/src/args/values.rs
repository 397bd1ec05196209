//! Parameters that the body takes by value.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ops::Range;
use std::ptr::NonNull;

use super::parameter::{Batch, Bound, Concurrent, Item, Lend, Lengths, Parameter};

pub struct Moved<T>(Option<T>);

/// `x: T` in a job that runs once.
#[inline]
pub fn moved<T>(value: T) -> Bound<(), Moved<T>> {
    // SAFETY: a value is no source.
    unsafe { Bound::new((), Moved(Some(value))) }
}

impl<T> Lend<'_> for Moved<T> {
    type Item = T;
}

impl<T: Send> Parameter for Moved<T> {
    type View = NonNull<Cell<Option<T>>>;

    #[inline]
    unsafe fn open(&mut self, _: &mut Lengths) -> Self::View {
        NonNull::from(Cell::from_mut(&mut self.0))
    }

    #[inline(always)]
    unsafe fn lend<'x>(view: &'x Self::View, _: Range<usize>, _: Batch) -> Item<'x, Self>
    where
        Self: 'x,
    {
        // SAFETY: the parameter stays where it is while its view is used.
        unsafe { view.as_ref() }.take().expect("a job that moves a value in runs once")
    }
}

pub struct Copied<T>(T);

/// `x: T` in a parallel job.
#[inline]
pub fn copied<T>(value: T) -> Bound<(), Copied<T>> {
    // SAFETY: a value is no source.
    unsafe { Bound::new((), Copied(value)) }
}

impl<T> Lend<'_> for Copied<T> {
    type Item = T;
}

impl<T: Copy + Send> Parameter for Copied<T> {
    type View = T;

    #[inline]
    unsafe fn open(&mut self, _: &mut Lengths) -> T {
        self.0
    }

    #[inline(always)]
    unsafe fn lend<'x>(view: &'x T, _: Range<usize>, _: Batch) -> Item<'x, Self>
    where
        Self: 'x,
    {
        *view
    }
}

// SAFETY: nothing writes the view, and a thread only takes a bitwise copy of it. That is no more
// than the leader could do for it and then send, since `T` is `Copy` and `Send`.
unsafe impl<T: Copy + Send> Concurrent for Copied<T> {}
