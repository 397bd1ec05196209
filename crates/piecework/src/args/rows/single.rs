//! Rows, lent one at a time.

use std::ops::Range;

use super::{ByRow, ReadsRows, RowSource, RowView, WritesRows, bind};
use crate::args::parameter::{Batch, Bound, Concurrent, Item, Lend, Lengths, Parameter};
use crate::args::source::{Mode, Ref, Shared, Unique};

pub struct Single<S, T, M>(ByRow<S, T, M>);

/// `#[each] row: &[T]`.
pub fn rows<'env, T, A: ReadsRows<'env, T>>(
    argument: A,
) -> Bound<A::Access, Single<A::Source, T, Shared>> {
    let (access, rows) = bind(argument).into_parts();
    // SAFETY: the source is the same.
    unsafe { Bound::new(access, Single(rows)) }
}

/// `#[each] row: &mut [T]`.
pub fn rows_mut<'env, T, A: WritesRows<'env, T>>(
    argument: A,
) -> Bound<A::Access, Single<A::Source, T, Unique>> {
    let (access, rows) = bind(argument).into_parts();
    // SAFETY: the source is the same.
    unsafe { Bound::new(access, Single(rows)) }
}

impl<'x, S, T, M: Mode<[T]>> Lend<'x> for Single<S, T, M> {
    type Item = Ref<'x, [T], M>;
}

impl<S: RowSource<T, M>, T, M: Mode<[T]>> Parameter for Single<S, T, M> {
    type View = RowView<T>;

    unsafe fn open(&mut self, lengths: &mut Lengths) -> Self::View {
        // SAFETY: the caller's promise.
        unsafe { self.0.open(lengths) }
    }

    fn run_end(_: &Self::View, calls: Range<usize>) -> usize {
        calls.end.min(calls.start + 1)
    }

    #[inline(always)]
    unsafe fn lend<'x>(view: &'x Self::View, rows: Range<usize>, batch: Batch) -> Item<'x, Self>
    where
        Self: 'x,
    {
        // SAFETY: the caller's promise.
        unsafe { ByRow::<S, T, M>::lend(view, rows, batch) }.0
    }
}

// SAFETY: it only forwards.
unsafe impl<S: RowSource<T, M>, T, M: Mode<[T]>> Concurrent for Single<S, T, M> where
    ByRow<S, T, M>: Concurrent
{
}
