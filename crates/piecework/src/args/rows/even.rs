//! Rows of one length: `chunks` and its kin, tracked or plain.

use std::ptr::{self, NonNull};
use std::slice;

use piecework_core::misuse;

use super::{ByRow, Cuts, RowInput, RowSource, read_rows, write_rows};
use crate::args::closure::{Container, IteratedArguments, closure_arguments};
use crate::args::input::{Input, InputMut, Sliced};
use crate::args::parameter::Bound;
use crate::args::source::{Mode, Shared, SliceRef, Source, Unique};
use crate::tracked::{Chunks, ChunksMut, Slice, SliceMut};

/// Another source's slice, in rows of this length. The last may be short.
pub struct Chunked<S>(S, usize);

// SAFETY: the elements are the other source's, and the length is checked.
unsafe impl<T, M, S: Source<[T], M>> RowSource<T, M> for Chunked<S> {
    const UNEVEN: bool = false;

    #[inline]
    unsafe fn open(&mut self) -> (NonNull<[T]>, Cuts<'static>) {
        // SAFETY: the caller's promise.
        let (elements, row_len) = (unsafe { self.0.open() }, self.1);
        if row_len == 0 {
            let len = elements.len();
            misuse(format_args!("the chunk size for {len} elements is 0; it must be at least 1"));
        }
        (elements, Cuts::Even(row_len))
    }
}

// SAFETY: `Input` promises it.
unsafe impl<'a, 'env, T, C> RowInput<'env, T, Shared> for Chunks<'a, C>
where
    Slice<'a, C>: Input<'env, [T], Sliced>,
{
    type Access = <Slice<'a, C> as Input<'env, [T], Sliced>>::Access;
    type Source = Chunked<<Slice<'a, C> as Input<'env, [T], Sliced>>::Source>;

    fn split(self) -> (Self::Access, Self::Source) {
        let (access, source) = self.part.split();
        (access, Chunked(source, self.row_len))
    }
}

// SAFETY: `InputMut` promises it.
unsafe impl<'a, 'env, T, C> RowInput<'env, T, Unique> for ChunksMut<'a, C>
where
    SliceMut<C>: InputMut<'a, 'env, [T], Sliced>,
{
    type Access = <SliceMut<C> as InputMut<'a, 'env, [T], Sliced>>::Access;
    type Source = Chunked<<SliceMut<C> as InputMut<'a, 'env, [T], Sliced>>::Source>;

    fn split(self) -> (Self::Access, Self::Source) {
        let (access, source) = InputMut::split(self.part);
        (access, Chunked(source, self.row_len))
    }
}

/// The elements of all of `rows`, and the length of the first.
///
/// std's iterators do not give their slice back, and the pointer of one row may not stray into the
/// next. So every row's provenance is exposed, and the slice is made from its address. Exposing
/// takes no instruction, and an optimised build drops the loop.
///
/// # Safety
///
/// The rows lie end to end in one slice.
#[inline]
unsafe fn rejoin<T, R: SliceRef<T>>(
    mut rows: impl DoubleEndedIterator<Item = R> + ExactSizeIterator,
) -> (NonNull<[T]>, usize) {
    let expose = |mut row: R| {
        let row = row.pointer();
        (row.cast::<T>().expose_provenance(), row.len())
    };
    let Some((start, row_len)) = rows.next().map(expose) else {
        return (NonNull::slice_from_raw_parts(NonNull::dangling(), 0), 1);
    };
    let last_len = rows.next_back().map_or(0, |row| expose(row).1);
    let between = rows.len();
    (0..between).for_each(|_| _ = rows.next().map(expose));
    let len = (1 + between) * row_len + last_len;
    let start = ptr::with_exposed_provenance_mut(start.get());
    // SAFETY: the address is that of a reference.
    (unsafe { NonNull::new_unchecked(ptr::slice_from_raw_parts_mut(start, len)) }, row_len)
}

macro_rules! plain_rows {
    ($($iterator:ident: $mode:ty, $slice:ty, $bound:ident, $binder:ident;)*) => {$(
        // SAFETY: the source leads to no tracked value.
        unsafe impl<'a: 'env, 'env, T: $bound> RowInput<'env, T, $mode> for slice::$iterator<'a, T> {
            type Access = ();
            type Source = Chunked<$slice>;

            #[inline]
            fn split(self) -> ((), Self::Source) {
                // SAFETY: chunks lie end to end, and we own the borrow of each for `'a`.
                unsafe {
                    let (elements, row_len) = rejoin::<T, _>(self);
                    ((), Chunked(<$mode>::lend(elements), row_len))
                }
            }
        }

        closure_arguments! { IteratedArguments:
            slice::$iterator<'a, T>: ['a: 'env, T], $binder, Self, RowInput<'env, T, $mode>
                => ByRow<T, $mode>, where [T: $bound];
        }
    )*};
}

plain_rows! {
    Chunks: Shared, &'env [T], Sync, read_rows;
    ChunksExact: Shared, &'env [T], Sync, read_rows;
    ChunksMut: Unique, &'env mut [T], Send, write_rows;
    ChunksExactMut: Unique, &'env mut [T], Send, write_rows;
}

closure_arguments! { IteratedArguments:
    Chunks<'a, C>: ['a, C], read_rows, Self, RowInput<'env, C::Element, Shared>
        => ByRow<C::Element, Shared>, where [C: Container<Element: Sync> + 'env];
    ChunksMut<'a, C>: ['a, C], write_rows, Self, RowInput<'env, C::Element, Unique>
        => ByRow<C::Element, Unique>, where [C: Container<Element: Send> + 'env];
}
