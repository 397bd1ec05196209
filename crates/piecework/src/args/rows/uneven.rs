//! Rows that a list of offsets marks out.

use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;

use piecework_core::misuse;

use super::{ByRow, Cuts, RowInput, RowSource};
use crate::args::calls::Iterated;
use crate::args::closure::IteratedArguments;
use crate::args::elements::OfElements;
use crate::args::input::{Input, InputMut, ReadsSlice, Sliced};
use crate::args::parameter::Bound;
use crate::args::source::{Shared, Source, Unique};

/// Passes `data` to `#[each] row: &[T]` or `&mut [T]` in rows of unequal length: row `k` is
/// `offsets[k]..offsets[k + 1]`.
///
/// Each argument is what a parameter for a slice takes, tracked or plain, and the offsets are
/// `usize` or `u32`. If they fall, or pass the end of `data`, the job fails before its first call.
///
/// Threads share the rows by their sizes. But where the job gathers or has a `batch_size`, its
/// batches have equal numbers of rows, as they always do.
///
/// ```
/// use piecework::prelude::*;
///
/// #[job]
/// fn settle(#[each] island: &mut [f32]) {
///     let mean = island.iter().sum::<f32>() / island.len() as f32;
///     island.fill(mean);
/// }
///
/// let mut heat = Tracked::new(vec![1.0, 3.0, 8.0, 0.0, 0.0, 3.0]);
/// let islands = Tracked::new(vec![0_u32, 2, 3, 6]);
/// settle(piecework::rows(&mut heat, &islands)).schedule();
/// assert_eq!(*heat.get(), [2.0, 2.0, 8.0, 1.0, 1.0, 1.0]);
/// ```
pub fn rows<'env, D, O: ReadsSlice<'env, I>, I: Offset>(data: D, offsets: O) -> Rows<D, O, I> {
    Rows { data, offsets, _offset: PhantomData }
}

/// Rows of unequal length, as an argument. See [`rows`].
#[must_use = "pass this to a job"]
#[derive(Clone, Copy)]
pub struct Rows<D, O, I> {
    data: D,
    offsets: O,
    _offset: PhantomData<I>,
}

impl<D, O, I> fmt::Debug for Rows<D, O, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rows").finish_non_exhaustive()
    }
}

/// The type of the offsets that [`rows`] takes: `usize` or `u32`. It is sealed.
#[diagnostic::on_unimplemented(
    message = "the offsets of rows cannot be of type `{Self}`",
    label = "expected offsets of type `usize` or `u32`"
)]
pub trait Offset: Cut {}

impl Offset for u32 {}
impl Offset for usize {}

pub trait Cut: Copy + Ord + fmt::Display + Send + 'static {
    fn cuts(offsets: &[Self]) -> Cuts<'_>;
}

impl Cut for u32 {
    fn cuts(offsets: &[Self]) -> Cuts<'_> {
        Cuts::Narrow(offsets)
    }
}

impl Cut for usize {
    fn cuts(offsets: &[Self]) -> Cuts<'_> {
        Cuts::Wide(offsets)
    }
}

// SAFETY: both are other sources', and the offsets are checked. Nothing can change them meanwhile.
unsafe impl<T, M, D: Source<[T], M>, O: Source<[I], Shared>, I: Offset> RowSource<T, M>
    for Rows<D, O, I>
{
    const UNEVEN: bool = true;

    unsafe fn open(&mut self) -> (NonNull<[T]>, Cuts<'static>) {
        // SAFETY: the caller's promise.
        let (elements, offsets) = unsafe { (self.data.open(), self.offsets.open().as_ref()) };
        check(offsets, elements.len());
        (elements, I::cuts(offsets))
    }
}

fn check<I: Offset>(offsets: &[I], len: usize) {
    let Some((_, later)) = offsets.split_first() else { return };
    let mut falls = offsets.iter().zip(later).map(|(start, end)| start > end);
    // A loop that never leaves early is a vector loop.
    if falls.clone().fold(false, |any, falls| any | falls)
        && let Some(row) = falls.position(|falls| falls)
    {
        let (start, end) = (offsets[row], later[row]);
        misuse(format_args!(
            "row {row} starts at {start} but ends at {end}; the offsets of rows must never fall"
        ));
    }
    let end = I::cuts(offsets).start(later.len());
    if end > len {
        misuse(format_args!(
            "the offsets of rows end at {end}, past the end of a container of length {len}"
        ));
    }
}

// SAFETY: `Input` promises it of each.
unsafe impl<'env, T, D, O, I: Offset> RowInput<'env, T, Shared> for Rows<D, O, I>
where
    D: Input<'env, [T], Sliced>,
    O: Input<'env, [I], Sliced>,
{
    type Access = (D::Access, O::Access);
    type Source = Rows<D::Source, O::Source, I>;

    fn split(self) -> (Self::Access, Self::Source) {
        join(self.data.split(), self.offsets.split())
    }
}

// SAFETY: `InputMut` and `Input` promise it.
unsafe impl<'a, 'env, T, D, O, I: Offset> RowInput<'env, T, Unique> for Rows<&'a mut D, O, I>
where
    D: ?Sized + InputMut<'a, 'env, [T], Sliced>,
    O: Input<'env, [I], Sliced>,
{
    type Access = (D::Access, O::Access);
    type Source = Rows<D::Source, O::Source, I>;

    fn split(self) -> (Self::Access, Self::Source) {
        join(D::split(self.data), self.offsets.split())
    }
}

/// Rows of what the parameter `E` would lend element by element.
type RowsOf<E, O, I> = ByRow<
    Rows<<E as OfElements>::Source, O, I>,
    <E as OfElements>::Element,
    <E as OfElements>::Mode,
>;

#[diagnostic::do_not_recommend]
impl<'env, D, O, I: Offset> IteratedArguments<'env> for Rows<D, O, I>
where
    D: IteratedArguments<'env, Parameters: OfElements>,
    O: Input<'env, [I], Sliced>,
    RowsOf<D::Parameters, O::Source, I>: Iterated + 'env,
{
    type Access = (D::Access, O::Access);
    type Parameters = RowsOf<D::Parameters, O::Source, I>;

    fn bind(self) -> Bound<Self::Access, Self::Parameters> {
        let (access, elements) = self.data.bind().into_parts();
        let (access, source) = join((access, elements.into_source()), self.offsets.split());
        // SAFETY: each access covered its own source, in these modes.
        unsafe { Bound::new(access, ByRow(source, PhantomData)) }
    }
}

fn join<A, B, D, O, I>(data: (A, D), offsets: (B, O)) -> ((A, B), Rows<D, O, I>) {
    ((data.0, offsets.0), Rows { data: data.1, offsets: offsets.1, _offset: PhantomData })
}
