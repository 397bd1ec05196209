//! Sources: what a job keeps of an argument, and turns into a pointer when it starts.
#![allow(unsafe_code)]

use std::borrow::{Borrow, BorrowMut};
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::Arc;

use crate::tracked::{CellPtr, Window};

pub enum Shared {}
pub enum Unique {}

/// Says, without owning a `T`, that a parameter lends `T`s in mode `M`.
pub(super) type Lends<T, M> = PhantomData<fn(M, *mut T) -> *mut T>;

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
///
/// # Safety
///
/// The pointer that `open` returns is valid in mode `M` while the source stays where it is, untouched.
pub unsafe trait Source<T: ?Sized, M>: Send {
    /// # Safety
    ///
    /// The job that keeps this source is running: it follows the jobs that the argument's `Access`
    /// named, and its containers are alive. That access covers the source in mode `M`.
    unsafe fn open(&mut self) -> NonNull<T>;
}

// SAFETY: the pointer comes from a reference of this mode.
unsafe impl<T: ?Sized, C: Borrow<T>> Source<T, Shared> for CellPtr<C> {
    #[inline]
    unsafe fn open(&mut self) -> NonNull<T> {
        // SAFETY: the job follows the last writer, and the next one follows the job.
        NonNull::from(unsafe { self.read::<T>() })
    }
}

// SAFETY: the pointer comes from a reference of this mode.
unsafe impl<T: ?Sized, C: BorrowMut<T>> Source<T, Unique> for CellPtr<C> {
    #[inline]
    unsafe fn open(&mut self) -> NonNull<T> {
        // SAFETY: in this mode the access is a write, which orders all other users.
        NonNull::from(unsafe { self.write::<T>() })
    }
}

// SAFETY: the pointer comes from a reference of this mode.
unsafe impl<T: ?Sized, C: ?Sized + Borrow<T> + Sync> Source<T, Shared> for &C {
    #[inline]
    unsafe fn open(&mut self) -> NonNull<T> {
        NonNull::from(C::borrow(self))
    }
}

// SAFETY: the pointer comes from a reference of this mode.
unsafe impl<T: ?Sized, C: ?Sized + BorrowMut<T> + Send> Source<T, Unique> for &mut C {
    #[inline]
    unsafe fn open(&mut self) -> NonNull<T> {
        NonNull::from(C::borrow_mut(self))
    }
}

// SAFETY: the pointer comes from a reference of this mode.
unsafe impl<T: ?Sized, C: ?Sized + Borrow<T> + Send + Sync> Source<T, Shared> for Arc<C> {
    #[inline]
    unsafe fn open(&mut self) -> NonNull<T> {
        NonNull::from(C::borrow(self))
    }
}

/// A part of another source's slice.
pub struct Windowed<S>(pub(super) S, pub(super) Window);

// SAFETY: the pointer is to a part of what the other source gave.
unsafe impl<T, M, S: Source<[T], M>> Source<[T], M> for Windowed<S> {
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

/// A reference to a slice, in either mode.
pub trait SliceRef<T> {
    /// It is valid in the reference's mode. Making it does not touch what earlier ones have lent.
    fn pointer(&mut self) -> NonNull<[T]>;
}

impl<T> SliceRef<T> for &[T] {
    #[inline(always)]
    fn pointer(&mut self) -> NonNull<[T]> {
        NonNull::from(*self)
    }
}

impl<T> SliceRef<T> for &mut [T] {
    #[inline(always)]
    fn pointer(&mut self) -> NonNull<[T]> {
        // SAFETY: a reference is not null.
        unsafe { NonNull::new_unchecked(&raw mut **self) }
    }
}
