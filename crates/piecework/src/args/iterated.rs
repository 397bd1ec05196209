//! Parameters that a parallel job steps through: elements, rows and indexes.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::{Range, RangeFull};
use std::ptr::NonNull;

use super::input::{Input, InputMut, RowInput};
use super::parameter::{Batch, Bound, Concurrent, Item, Lend, Lengths, Parameter};
use super::source::{Mode, Ref, RowSource, RowTable, Shared, Source, Unique, subslice};
use super::whole::Lends;
use super::{Indexes, ReadsRows, ReadsSlice, WritesRows, WritesSlice};

/// Lends the part of a slice that a batch covers.
pub struct Elements<S, T, M>(S, Lends<T, M>);

impl<S, T, M> Elements<S, T, M> {
    #[inline]
    pub(super) fn bind<A>((access, source): (A, S)) -> Bound<A, Self> {
        Bound { access, parameters: Self(source, PhantomData) }
    }
}

/// `#[each] x: &T` or `#[batch] x: &[T]`.
#[inline]
pub fn elements<'env, T, A: ReadsSlice<'env, T>>(
    argument: A,
) -> Bound<A::Access, Elements<A::Source, T, Shared>> {
    Elements::bind(Input::split(argument))
}

/// `#[each] x: &mut T` or `#[batch] x: &mut [T]`.
#[inline]
pub fn elements_mut<'a, 'env, T, A: ?Sized + WritesSlice<'a, 'env, T>>(
    argument: &'a mut A,
) -> Bound<A::Access, Elements<A::Source, T, Unique>> {
    Elements::bind(InputMut::split(argument))
}

impl<'x, S, T, M: Mode<[T]>> Lend<'x> for Elements<S, T, M> {
    type Item = Ref<'x, [T], M>;
}

impl<S: Source<[T], M>, T, M: Mode<[T]>> Parameter for Elements<S, T, M> {
    type View = NonNull<[T]>;

    #[inline]
    unsafe fn open(&mut self, lengths: &mut Lengths) -> Self::View {
        // SAFETY: the caller's promise.
        let elements = unsafe { self.0.open() };
        lengths.note(Some(elements.len()));
        elements
    }

    #[inline(always)]
    unsafe fn lend<'x>(view: &'x Self::View, range: Range<usize>, _: Batch) -> Item<'x, Self>
    where
        Self: 'x,
    {
        // SAFETY: the range is in bounds, and no call that overlaps this one shares any of it.
        unsafe { M::lend(subslice(*view, range.start, range.end - range.start)) }
    }
}

// SAFETY: threads get `&[T]`, and `T` is `Sync`.
unsafe impl<S: Source<[T], Shared>, T: Sync> Concurrent for Elements<S, T, Shared> {}
// SAFETY: threads get disjoint `&mut [T]`, and `T` is `Send`.
unsafe impl<S: Source<[T], Unique>, T: Send> Concurrent for Elements<S, T, Unique> {}

/// Lends one row for each call.
pub struct Rows<S, T, M>(S, Lends<T, M>);

impl<S, T, M> Rows<S, T, M> {
    #[inline]
    pub(super) fn bind<A>((access, source): (A, S)) -> Bound<A, Self> {
        Bound { access, parameters: Self(source, PhantomData) }
    }
}

/// `#[each] row: &[T]`.
pub fn rows<'env, T, A: ReadsRows<'env, T>>(
    argument: A,
) -> Bound<A::Access, Rows<A::Source, T, Shared>> {
    Rows::bind(RowInput::split(argument))
}

/// `#[each] row: &mut [T]`.
pub fn rows_mut<'env, T, A: WritesRows<'env, T>>(
    argument: A,
) -> Bound<A::Access, Rows<A::Source, T, Unique>> {
    Rows::bind(RowInput::split(argument))
}

impl<'x, S, T, M: Mode<[T]>> Lend<'x> for Rows<S, T, M> {
    type Item = Ref<'x, [T], M>;
}

impl<S: RowSource<T, M>, T, M: Mode<[T]>> Parameter for Rows<S, T, M> {
    type View = RowTable<T>;

    const BY_ROW: bool = true;

    unsafe fn open(&mut self, lengths: &mut Lengths) -> Self::View {
        // SAFETY: the caller's promise.
        let rows = unsafe { self.0.open() };
        lengths.note(Some(rows.len()));
        rows
    }

    #[inline(always)]
    unsafe fn lend<'x>(view: &'x Self::View, range: Range<usize>, _: Batch) -> Item<'x, Self>
    where
        Self: 'x,
    {
        // SAFETY: the index is in bounds, no overlapping call has it, and rows are disjoint.
        unsafe { M::lend(view.row(range.start)) }
    }
}

// SAFETY: threads get `&[T]`, and `T` is `Sync`.
unsafe impl<S: RowSource<T, Shared>, T: Sync> Concurrent for Rows<S, T, Shared> {}
// SAFETY: threads get disjoint `&mut [T]`, and `T` is `Send`.
unsafe impl<S: RowSource<T, Unique>, T: Send> Concurrent for Rows<S, T, Unique> {}

/// Lends the indexes that a batch covers.
pub struct Counter {
    first: usize,
    /// `None` follows the other parameters.
    len: Option<usize>,
}

pub trait IndexInput {
    fn counter(self) -> Counter;
}

impl IndexInput for Range<usize> {
    #[inline]
    fn counter(self) -> Counter {
        Counter { first: self.start, len: Some(self.len()) }
    }
}

impl IndexInput for RangeFull {
    #[inline]
    fn counter(self) -> Counter {
        Counter { first: 0, len: None }
    }
}

/// `#[each] i: usize` or `#[batch] i: Range<usize>`.
#[inline]
pub fn indexes(argument: impl Indexes) -> Bound<(), Counter> {
    Bound { access: (), parameters: argument.counter() }
}

impl Lend<'_> for Counter {
    type Item = Range<usize>;
}

impl Parameter for Counter {
    type View = usize;

    #[inline]
    unsafe fn open(&mut self, lengths: &mut Lengths) -> usize {
        lengths.note(self.len);
        self.first
    }

    #[inline(always)]
    unsafe fn lend<'x>(first: &'x usize, range: Range<usize>, _: Batch) -> Item<'x, Self>
    where
        Self: 'x,
    {
        first + range.start..first + range.end
    }
}

// SAFETY: the view is a number.
unsafe impl Concurrent for Counter {}
