//! Parameters that take a slice row by row.
#![allow(unsafe_code)]

mod bounds;
mod even;
mod uneven;

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;

pub use bounds::{RowBatch, RowBounds};
pub use uneven::{Offset, Rows, rows};

use self::bounds::Cuts;
use super::calls::{Data, Element, Iterated, Layout, LendOne};
use super::checks::argument_trait;
use super::parameter::{Batch, Bound, Concurrent, Item, Lend, Lengths, Parameter};
use super::source::{Lends, Mode, Ref, Shared, SliceRef, Unique, subslice};
use crate::tracked::Access;

argument_trait! {
    /// An argument for `#[each] row: &[T]`: `data.chunks(n)` or [`rows`]`(&data, &offsets)`,
    /// tracked or plain.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be passed to a job that reads rows of `{T}`",
        label = "expected `data.chunks(row_length)` or `piecework::rows(&data, &offsets)`"
    )]
    ReadsRows['env, T,] as ['env, T,]: RowInput<'env, T, Shared>
}

argument_trait! {
    /// An argument for `#[each] row: &mut [T]`: `data.chunks_mut(n)` or
    /// [`rows`]`(&mut data, &offsets)`, tracked or plain.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be passed to a job that writes rows of `{T}`",
        label = "expected `data.chunks_mut(row_length)` or `piecework::rows(&mut data, &offsets)`"
    )]
    WritesRows['env, T,] as ['env, T,]: RowInput<'env, T, Unique>
}

/// # Safety
///
/// As for [`Input`](super::input::Input).
pub unsafe trait RowInput<'env, T, M> {
    type Access: Access;
    type Source: RowSource<T, M> + 'env;

    fn split(self) -> (Self::Access, Self::Source);
}

/// Gives a slice in mode `M`, and where its rows are.
///
/// # Safety
///
/// As for a [`Source`](super::source::Source), of both the elements and the offsets. Even rows are
/// not empty. Offsets never fall, nor pass the end of the elements. `UNEVEN` says which it gives.
pub unsafe trait RowSource<T, M>: Send {
    const UNEVEN: bool;

    /// # Safety
    ///
    /// As for [`Source::open`](super::source::Source::open).
    unsafe fn open(&mut self) -> (NonNull<[T]>, Cuts<'static>);
}

/// Lends the rows that a batch covers.
pub struct ByRow<S, T, M>(S, Lends<T, M>);

/// `#[each] row: &[T]`.
#[inline]
pub fn read_rows<'env, T, A: ReadsRows<'env, T>>(
    argument: A,
) -> Bound<A::Access, ByRow<A::Source, T, Shared>> {
    bind(argument)
}

/// `#[each] row: &mut [T]`.
#[inline]
pub fn write_rows<'env, T, A: WritesRows<'env, T>>(
    argument: A,
) -> Bound<A::Access, ByRow<A::Source, T, Unique>> {
    bind(argument)
}

#[inline]
fn bind<'env, T, M, A: RowInput<'env, T, M>>(
    argument: A,
) -> Bound<A::Access, ByRow<A::Source, T, M>> {
    let (access, source) = argument.split();
    // SAFETY: `RowInput` promises it.
    unsafe { Bound::new(access, ByRow(source, PhantomData)) }
}

pub struct RowView<T> {
    elements: NonNull<[T]>,
    /// Their lifetime is really that of the open source.
    cuts: Cuts<'static>,
    /// How many rows come before a short last one.
    full_rows: usize,
}

impl<'x, S, T, M: Mode<[T]>> Lend<'x> for ByRow<S, T, M> {
    type Item = (Ref<'x, [T], M>, RowBounds<'x>);
}

impl<S: RowSource<T, M>, T, M: Mode<[T]>> Parameter for ByRow<S, T, M> {
    type View = RowView<T>;

    const UNEVEN: bool = S::UNEVEN;

    #[inline]
    unsafe fn open(&mut self, lengths: &mut Lengths) -> Self::View {
        // SAFETY: the caller's promise.
        let (elements, cuts) = unsafe { self.0.open() };
        let (rows, full_rows) = cuts.rows_in(elements.len());
        lengths.note(Some(rows));
        RowView { elements, cuts, full_rows }
    }

    #[inline]
    unsafe fn weight_before(view: &Self::View, call: usize) -> usize {
        if S::UNEVEN && view.full_rows > 0 { view.cuts.start(call) - view.cuts.start(0) } else { 0 }
    }

    #[inline(always)]
    fn run_end(view: &Self::View, calls: Range<usize>) -> usize {
        if calls.start < view.full_rows { calls.end.min(view.full_rows) } else { calls.end }
    }

    #[inline(always)]
    unsafe fn lend<'x>(view: &'x Self::View, rows: Range<usize>, _: Batch) -> Item<'x, Self>
    where
        Self: 'x,
    {
        // SAFETY: the rows are a run. They lie within the elements, and apart from those of any
        // overlapping call.
        unsafe {
            let (range, bounds) = view.cuts.run(rows, view.elements.len());
            (M::lend(subslice(view.elements, range.start, range.len())), bounds)
        }
    }
}

impl<'x, S, T, M: Mode<[T]>> LendOne<'x> for ByRow<S, T, M> {
    type Element = Ref<'x, [T], M>;
    type Data = Ref<'x, [T], M>;
    type Layout = RowBounds<'x>;
}

macro_rules! iterated {
    ($($mode:ty: $bound:ident),*) => {$(
        // SAFETY: threads get `&[T]` if `T` is `Sync`, or disjoint `&mut [T]` if it is `Send`.
        unsafe impl<S: RowSource<T, $mode>, T: $bound> Concurrent for ByRow<S, T, $mode> {}

        impl<S: RowSource<T, $mode>, T: $bound> Iterated for ByRow<S, T, $mode> {
            #[inline(always)]
            fn unpack<'x>(item: Item<'x, Self>) -> (Data<'x, Self>, Layout<'x, Self>)
            where Self: 'x {
                item
            }

            #[inline(always)]
            unsafe fn element<'x>(
                data: &mut Data<'x, Self>,
                bounds: &Layout<'x, Self>,
                index: usize,
            ) -> Element<'x, Self> where Self: 'x {
                // SAFETY: the bounds are those of these elements, and each row comes once.
                unsafe {
                    std::hint::assert_unchecked(S::UNEVEN != bounds.are_even());
                    let (start, len) = bounds.row(index);
                    <$mode>::lend(subslice(data.pointer(), start, len))
                }
            }
        }
    )*};
}
iterated!(Shared: Sync, Unique: Send);
