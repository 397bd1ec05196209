//! Splitting each kind of argument into the borrow that orders its job and the source it keeps.
//!
//! These are the arguments that stand for one value or one slice. Other kinds are built on them.
#![allow(unsafe_code)]

use std::borrow::{Borrow, BorrowMut};
use std::sync::Arc;

use super::checks::argument_trait;
use super::source::{Shared, Source, Unique, Windowed};
use crate::tracked::{Access, CellPtr, Order, Slice, SliceMut, Tracked, Writing};

argument_trait! {
    /// An argument for `x: &T`.
    ///
    /// It is `&tracked`, an `Arc<T>` or a plain `&T`. The tracked or borrowed value may also be a
    /// `Box<T>`, or a `String` for `&str`. `&mut tracked` gives the job the same reference, but orders
    /// it as a write, for atomics and locks.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be passed to a job's parameter of type `&{T}`",
        label = "expected `&Tracked<{T}>`, `Arc<{T}>` or `&{T}`",
        note = "if the job should be called for each element, mark this parameter `#[each]`"
    )]
    Reads['env, T: ?Sized,] as ['env, T,]: Input<'env, T, Exact>
}

argument_trait! {
    /// An argument for `x: &[T]`, `#[each] x: &T` or `#[batch] x: &[T]`.
    ///
    /// It is what [`Reads`] takes, of a `Vec`, an array, a boxed slice or anything else that can be
    /// borrowed as `[T]`; or a [`Slice`] of one.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be passed to a job that reads elements of type `{T}`",
        label = "expected a reference to a `Vec`, array or slice of `{T}`, tracked or plain"
    )]
    ReadsSlice['env, T,] as ['env, T,]: Input<'env, [T], Sliced>
}

argument_trait! {
    /// What `&'a mut` may point to in an argument for `x: &mut T`.
    ///
    /// It is a `T`, a `Box<T>`, or a `String` for `&mut str`; tracked or plain.
    #[diagnostic::on_unimplemented(
        message = "`&mut {Self}` cannot be passed to a job's parameter of type `&mut {T}`",
        label = "expected `&mut Tracked<{T}>` or `&mut {T}`",
        note = "if the job should be called for each element, mark this parameter `#[each]`"
    )]
    Writes['a, 'env, T: ?Sized,] as ['a, 'env, T,]: InputMut<'a, 'env, T, Exact>
}

argument_trait! {
    /// What `&'a mut` may point to in an argument for `x: &mut [T]`, `#[each] x: &mut T` or
    /// `#[batch] x: &mut [T]`.
    ///
    /// It is anything that can be borrowed as `[T]`, tracked or plain; or a [`SliceMut`] of one.
    #[diagnostic::on_unimplemented(
        message = "`&mut {Self}` cannot be passed to a job that writes elements of type `{T}`",
        label = "expected `&mut` to a `Vec`, array or slice of `{T}`, tracked or plain"
    )]
    WritesSlice['a, 'env, T,] as ['a, 'env, T,]: InputMut<'a, 'env, [T], Sliced>
}

/// The parameter names one type. Going through `Borrow` would overlap with a plain `&T`.
pub enum Exact {}
/// The parameter is a slice, and takes whatever can be borrowed as one.
pub enum Sliced {}

/// # Safety
///
/// The access that `split` returns *covers* the source: if the source leads to a tracked value, the
/// access is to its container, and is a write unless the source is only ever opened as `Shared`.
pub unsafe trait Input<'env, T: ?Sized, K> {
    type Access: Access;
    type Source: Source<T, Shared> + 'env;

    fn split(self) -> (Self::Access, Self::Source);
}

/// Is implemented for what `&'a mut` points to, so that arguments reborrow.
///
/// # Safety
///
/// As for [`Input`].
pub unsafe trait InputMut<'a, 'env, T: ?Sized, K> {
    type Access: Access;
    type Source: Source<T, Unique> + 'env;

    fn split(&'a mut self) -> (Self::Access, Self::Source);
}

/// Lets a `$container`, tracked or plain, be passed for a reference to `$target`.
///
/// A plain container stays on its thread, so only what it lends has to be `Send` or `Sync`.
macro_rules! inputs {
    ($kind:ty: $container:ty => $target:ty, [$($generics:tt)*], unsized [$($unsized:tt)*],
     shared [$($shared:tt)*], unique [$($unique:tt)*]) => {
        // SAFETY: the access and the source are of one container.
        unsafe impl<'a, 'env, $($generics)*> Input<'env, $target, $kind> for &'a Tracked<$container>
        where $container: 'env, $($shared)* {
            type Access = &'a Order;
            type Source = CellPtr<$container>;

            #[inline]
            fn split(self) -> (Self::Access, Self::Source) {
                self.for_reader()
            }
        }

        // SAFETY: the access and the source are of one container.
        unsafe impl<'a, 'env, $($generics)*> Input<'env, $target, $kind> for &'a mut Tracked<$container>
        where $container: 'env, $($shared)* {
            type Access = Writing<'a>;
            type Source = CellPtr<$container>;

            #[inline]
            fn split(self) -> (Self::Access, Self::Source) {
                self.for_writer()
            }
        }

        // SAFETY: the access and the source are of one container.
        unsafe impl<'a, 'env, $($generics)*> InputMut<'a, 'env, $target, $kind> for Tracked<$container>
        where $container: 'env, $($unique)* {
            type Access = Writing<'a>;
            type Source = CellPtr<$container>;

            #[inline]
            fn split(&'a mut self) -> (Self::Access, Self::Source) {
                self.for_writer()
            }
        }

        // SAFETY: the source leads to no tracked value.
        unsafe impl<'a: 'env, 'env, $($generics)*> Input<'env, $target, $kind> for &'a $container
        where $($unsized)* $target: Sync + 'env, $($shared)* {
            type Access = ();
            type Source = &'env $target;

            #[inline]
            fn split(self) -> ((), Self::Source) {
                ((), <$container as Borrow<$target>>::borrow(self))
            }
        }

        // SAFETY: the source leads to no tracked value.
        unsafe impl<'a: 'env, 'env, $($generics)*> Input<'env, $target, $kind> for &'a mut $container
        where $($unsized)* $target: Sync + 'env, $($shared)* {
            type Access = ();
            type Source = &'env $target;

            #[inline]
            fn split(self) -> ((), Self::Source) {
                ((), <$container as Borrow<$target>>::borrow(self))
            }
        }

        // SAFETY: the source leads to no tracked value.
        unsafe impl<'a: 'env, 'env, $($generics)*> InputMut<'a, 'env, $target, $kind> for $container
        where $($unsized)* $container: 'env, $target: Send + 'env, $($unique)* {
            type Access = ();
            type Source = &'env mut $target;

            #[inline]
            fn split(&'a mut self) -> ((), Self::Source) {
                ((), <$container as BorrowMut<$target>>::borrow_mut(self))
            }
        }

        // SAFETY: the source leads to no tracked value.
        unsafe impl<'env, $($generics)*> Input<'env, $target, $kind> for Arc<$container>
        where $($unsized)* $container: Send + Sync + 'env, $($shared)* {
            type Access = ();
            type Source = Self;

            #[inline]
            fn split(self) -> ((), Self) {
                ((), self)
            }
        }
    };
}

inputs!(Exact: T => T, [T], unsized [T: ?Sized,], shared [], unique []);
inputs!(Exact: Box<T> => T, [T: ?Sized], unsized [], shared [], unique []);
inputs!(Exact: String => str, [], unsized [], shared [], unique []);
inputs!(Sliced: C => [T], [C, T], unsized [C: ?Sized,],
        shared [C: Borrow<[T]>], unique [C: BorrowMut<[T]>]);

// SAFETY: the access and the source are of one container.
unsafe impl<'a, 'env, T, C: Borrow<[T]> + 'env> Input<'env, [T], Sliced> for Slice<'a, C> {
    type Access = &'a Order;
    type Source = Windowed<CellPtr<C>>;

    fn split(self) -> (Self::Access, Self::Source) {
        let (access, cell) = self.container.for_reader();
        (access, Windowed(cell, self.window))
    }
}

// SAFETY: the access and the source are of one container.
unsafe impl<'a, 'env, T, C: Borrow<[T]> + 'env> Input<'env, [T], Sliced> for &'a mut SliceMut<C> {
    type Access = Writing<'a>;
    type Source = Windowed<CellPtr<C>>;

    fn split(self) -> (Self::Access, Self::Source) {
        split_part(self)
    }
}

// SAFETY: the access and the source are of one container.
unsafe impl<'a, 'env, T, C: BorrowMut<[T]> + 'env> InputMut<'a, 'env, [T], Sliced> for SliceMut<C> {
    type Access = Writing<'a>;
    type Source = Windowed<CellPtr<C>>;

    fn split(&'a mut self) -> (Self::Access, Self::Source) {
        split_part(self)
    }
}

fn split_part<C>(part: &mut SliceMut<C>) -> (Writing<'_>, Windowed<CellPtr<C>>) {
    let (access, cell, window) = part.for_writer();
    (access, Windowed(cell, window))
}
