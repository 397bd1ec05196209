//! Sources: what a job keeps of an argument, and turns into a pointer when it starts.
#![allow(unsafe_code)]

use std::borrow::{Borrow, BorrowMut};
use std::ptr::NonNull;
use std::sync::Arc;

use crate::blocks::PooledVec;
use crate::gather::Parts;
use crate::scheduler::misuse;
use crate::tracked::{CellPtr, Window};

pub enum Shared {}
pub enum Unique {}

/// Names a mode's reference to `T`. See `Lend` for the last argument.
pub trait Reference<'x, T: ?Sized, Implied = &'x T> {
    type Type;
}

pub type Ref<'x, T, M> = <M as Reference<'x, T>>::Type;

impl<'x, T: ?Sized> Reference<'x, T> for Shared {
    type Type = &'x T;
}

impl<'x, T: ?Sized> Reference<'x, T> for Unique {
    type Type = &'x mut T;
}

/// The kind of reference that a body is given.
pub trait Mode<T: ?Sized>: for<'x> Reference<'x, T> {
    /// # Safety
    ///
    /// `pointer` is valid for a reference of this kind for `'x`.
    unsafe fn lend<'x>(pointer: NonNull<T>) -> Ref<'x, T, Self>
    where
        T: 'x;
}

impl<T: ?Sized> Mode<T> for Shared {
    #[inline(always)]
    unsafe fn lend<'x>(pointer: NonNull<T>) -> Ref<'x, T, Self>
    where
        T: 'x,
    {
        // SAFETY: the caller's promise.
        unsafe { pointer.as_ref() }
    }
}

impl<T: ?Sized> Mode<T> for Unique {
    #[inline(always)]
    unsafe fn lend<'x>(mut pointer: NonNull<T>) -> Ref<'x, T, Self>
    where
        T: 'x,
    {
        // SAFETY: the caller's promise.
        unsafe { pointer.as_mut() }
    }
}

/// Gives a `T` in mode `M`.
///
/// A user's `Borrow` is called once, and all lengths come from what it returned, so one that
/// answers differently each time can do no harm.
pub trait Source<T: ?Sized, M>: Send {
    /// The pointer is valid in mode `M` while the source stays where it is, untouched.
    ///
    /// # Safety
    ///
    /// The job that keeps this source is running: it follows the jobs that the argument's `Access`
    /// named, and its containers are alive.
    unsafe fn open(&mut self) -> NonNull<T>;
}

impl<T: ?Sized, C: Borrow<T>> Source<T, Shared> for CellPtr<C> {
    #[inline]
    unsafe fn open(&mut self) -> NonNull<T> {
        // SAFETY: the job follows the last writer, and the next one follows the job.
        NonNull::from(unsafe { self.read::<T>() })
    }
}

impl<T: ?Sized, C: BorrowMut<T>> Source<T, Unique> for CellPtr<C> {
    #[inline]
    unsafe fn open(&mut self) -> NonNull<T> {
        // SAFETY: `input` pairs this mode only with a write access, which orders all other users.
        NonNull::from(unsafe { self.write::<T>() })
    }
}

impl<T: ?Sized, C: ?Sized + Borrow<T> + Sync> Source<T, Shared> for &C {
    #[inline]
    unsafe fn open(&mut self) -> NonNull<T> {
        NonNull::from(C::borrow(self))
    }
}

impl<T: ?Sized, C: ?Sized + BorrowMut<T> + Send> Source<T, Unique> for &mut C {
    #[inline]
    unsafe fn open(&mut self) -> NonNull<T> {
        NonNull::from(C::borrow_mut(self))
    }
}

impl<T: ?Sized, C: ?Sized + Borrow<T> + Send + Sync> Source<T, Shared> for Arc<C> {
    #[inline]
    unsafe fn open(&mut self) -> NonNull<T> {
        NonNull::from(C::borrow(self))
    }
}

/// A part of another source's slice.
pub struct Windowed<S>(pub(super) S, pub(super) Window);

impl<T, M, S: Source<[T], M>> Source<[T], M> for Windowed<S> {
    unsafe fn open(&mut self) -> NonNull<[T]> {
        // SAFETY: the caller's promise.
        let whole = unsafe { self.0.open() };
        let range = self.1.within(whole.len());
        // SAFETY: `within` has checked the range.
        unsafe { subslice(whole, range.start, range.len()) }
    }
}

/// # Safety
///
/// `start + len` is at most the length of `slice`.
#[inline(always)]
pub(super) unsafe fn subslice<T>(slice: NonNull<[T]>, start: usize, len: usize) -> NonNull<[T]> {
    debug_assert!(start + len <= slice.len());
    // SAFETY: the caller's promise.
    NonNull::slice_from_raw_parts(unsafe { slice.cast::<T>().add(start) }, len)
}

/// Where a job's rows are. They never overlap.
pub enum RowTable<T> {
    Even { elements: NonNull<[T]>, row_len: usize },
    Listed(NonNull<[NonNull<[T]>]>),
}

impl<T> RowTable<T> {
    pub(super) fn len(&self) -> usize {
        match *self {
            Self::Even { elements, row_len } => elements.len().div_ceil(row_len),
            Self::Listed(rows) => rows.len(),
        }
    }

    /// # Safety
    ///
    /// `index` is less than `len()`, and the table's source is still open.
    #[inline]
    pub(super) unsafe fn row(&self, index: usize) -> NonNull<[T]> {
        // SAFETY: the caller's promise.
        unsafe {
            match *self {
                Self::Even { elements, row_len } => {
                    let start = index * row_len;
                    subslice(elements, start, row_len.min(elements.len() - start))
                }
                Self::Listed(rows) => rows.as_ref()[index],
            }
        }
    }
}

/// As [`Source`], for rows.
pub trait RowSource<T, M>: Send {
    /// # Safety
    ///
    /// As for [`Source::open`].
    unsafe fn open(&mut self) -> RowTable<T>;
}

/// Another source's slice, in rows of one length.
pub struct Chunked<S>(pub(super) S, pub(super) usize);

impl<T, M, S: Source<[T], M>> RowSource<T, M> for Chunked<S> {
    unsafe fn open(&mut self) -> RowTable<T> {
        // SAFETY: the caller's promise.
        let (elements, row_len) = (unsafe { self.0.open() }, self.1);
        if row_len == 0 {
            let len = elements.len();
            misuse(format_args!("the chunk size for {len} elements is 0; it must be at least 1"));
        }
        RowTable::Even { elements, row_len }
    }
}

/// The rows of a plain slice. std's iterators cannot give the slice back, so they are run out.
impl<T, M, R: Send + AsRow<T, M>> RowSource<T, M> for PooledVec<R> {
    unsafe fn open(&mut self) -> RowTable<T> {
        let rows = NonNull::from(self.as_mut_slice());
        RowTable::Listed(NonNull::slice_from_raw_parts(rows.cast(), rows.len()))
    }
}

/// # Safety
///
/// The type has the layout of `NonNull<[T]>`, and is valid in mode `M`.
pub unsafe trait AsRow<T, M> {}
// SAFETY: references have the layout of pointers.
unsafe impl<T> AsRow<T, Shared> for &[T] {}
// SAFETY: as above.
unsafe impl<T> AsRow<T, Unique> for &mut [T] {}

/// As [`Source`], for a gathered value and the parts that go with it.
pub trait GatherSource<G>: Send {
    /// # Safety
    ///
    /// As for [`Source::open`].
    unsafe fn open(&mut self) -> (&mut G, &mut Parts<G>);
}

impl<G> GatherSource<G> for CellPtr<G> {
    unsafe fn open(&mut self) -> (&mut G, &mut Parts<G>) {
        // SAFETY: `input` pairs this only with a write access, which orders all other users.
        unsafe { self.gather() }
    }
}

/// A plain value has nowhere to keep parts, so they last for one job.
impl<G: Send> GatherSource<G> for (&mut G, Parts<G>) {
    unsafe fn open(&mut self) -> (&mut G, &mut Parts<G>) {
        (self.0, &mut self.1)
    }
}
