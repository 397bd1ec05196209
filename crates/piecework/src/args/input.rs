//! Splitting each kind of argument into the borrow that orders its job and the source it keeps.
//!
//! These traits seal the public ones. Soundness rests on each `split` returning an access that
//! covers its source: a read for a shared source of a tracked value, and a write for a unique one.

use std::borrow::{Borrow, BorrowMut};
use std::slice;
use std::sync::Arc;

use super::source::{Chunked, GatherSource, RowSource, Shared, Source, Unique, Windowed};
use crate::blocks::{PooledVec, pooled_vec};
use crate::gather::Parts;
use crate::tracked::{Access, CellPtr, Chunks, ChunksMut, Order, Slice, SliceMut, Writing};
use crate::{Gather, Tracked};

/// The parameter names one type. Going through `Borrow` would overlap with a plain `&T`.
pub enum Exact {}
/// The parameter is a slice, and takes whatever can be borrowed as one.
pub enum Sliced {}

pub trait Input<'env, T: ?Sized, K> {
    type Access: Access;
    type Source: Source<T, Shared> + 'env;

    fn split(self) -> (Self::Access, Self::Source);
}

/// Is implemented for what `&'a mut` points to, so that arguments reborrow.
pub trait InputMut<'a, 'env, T: ?Sized, K> {
    type Access: Access;
    type Source: Source<T, Unique> + 'env;

    fn split(&'a mut self) -> (Self::Access, Self::Source);
}

pub trait RowInput<'env, T, M> {
    type Access: Access;
    type Source: RowSource<T, M> + 'env;

    fn split(self) -> (Self::Access, Self::Source);
}

pub trait Gathered<'a, 'env, G> {
    type Access: Access;
    type Source: GatherSource<G> + 'env;

    fn split(&'a mut self) -> (Self::Access, Self::Source);
}

/// Lets a `$container`, tracked or plain, be passed for a reference to `$target`.
///
/// A plain container stays on its thread, so only what it lends has to be `Send` or `Sync`.
macro_rules! inputs {
    ($kind:ty: $container:ty => $target:ty, [$($generics:tt)*], unsized [$($unsized:tt)*],
     shared [$($shared:tt)*], unique [$($unique:tt)*]) => {
        impl<'a, 'env, $($generics)*> Input<'env, $target, $kind> for &'a Tracked<$container>
        where $container: 'env, $($shared)* {
            type Access = &'a Order;
            type Source = CellPtr<$container>;

            #[inline]
            fn split(self) -> (Self::Access, Self::Source) {
                self.for_reader()
            }
        }

        impl<'a, 'env, $($generics)*> Input<'env, $target, $kind> for &'a mut Tracked<$container>
        where $container: 'env, $($shared)* {
            type Access = Writing<'a>;
            type Source = CellPtr<$container>;

            #[inline]
            fn split(self) -> (Self::Access, Self::Source) {
                self.for_writer()
            }
        }

        impl<'a, 'env, $($generics)*> InputMut<'a, 'env, $target, $kind> for Tracked<$container>
        where $container: 'env, $($unique)* {
            type Access = Writing<'a>;
            type Source = CellPtr<$container>;

            #[inline]
            fn split(&'a mut self) -> (Self::Access, Self::Source) {
                self.for_writer()
            }
        }

        impl<'a: 'env, 'env, $($generics)*> Input<'env, $target, $kind> for &'a $container
        where $($unsized)* $target: Sync + 'env, $($shared)* {
            type Access = ();
            type Source = &'env $target;

            #[inline]
            fn split(self) -> ((), Self::Source) {
                ((), <$container as Borrow<$target>>::borrow(self))
            }
        }

        impl<'a: 'env, 'env, $($generics)*> Input<'env, $target, $kind> for &'a mut $container
        where $($unsized)* $target: Sync + 'env, $($shared)* {
            type Access = ();
            type Source = &'env $target;

            #[inline]
            fn split(self) -> ((), Self::Source) {
                ((), <$container as Borrow<$target>>::borrow(self))
            }
        }

        impl<'a: 'env, 'env, $($generics)*> InputMut<'a, 'env, $target, $kind> for $container
        where $($unsized)* $container: 'env, $target: Send + 'env, $($unique)* {
            type Access = ();
            type Source = &'env mut $target;

            #[inline]
            fn split(&'a mut self) -> ((), Self::Source) {
                ((), <$container as BorrowMut<$target>>::borrow_mut(self))
            }
        }

        impl<'env, $($generics)*> Input<'env, $target, $kind> for Arc<$container>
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

impl<'a, 'env, T, C: Borrow<[T]> + 'env> Input<'env, [T], Sliced> for Slice<'a, C> {
    type Access = &'a Order;
    type Source = Windowed<CellPtr<C>>;

    fn split(self) -> (Self::Access, Self::Source) {
        let (access, cell) = self.container.for_reader();
        (access, Windowed(cell, self.window))
    }
}

impl<'a, 'env, T, C: Borrow<[T]> + 'env> Input<'env, [T], Sliced> for &'a mut SliceMut<C> {
    type Access = Writing<'a>;
    type Source = Windowed<CellPtr<C>>;

    fn split(self) -> (Self::Access, Self::Source) {
        split_part(self)
    }
}

impl<'a, 'env, T, C: BorrowMut<[T]> + 'env> InputMut<'a, 'env, [T], Sliced> for SliceMut<C> {
    type Access = Writing<'a>;
    type Source = Windowed<CellPtr<C>>;

    fn split(&'a mut self) -> (Self::Access, Self::Source) {
        split_part(self)
    }
}

fn split_part<C>(part: &mut SliceMut<C>) -> (Writing<'_>, Windowed<CellPtr<C>>) {
    let window = part.window();
    let (access, cell) = part.0.for_writer();
    (access, Windowed(cell, window))
}

impl<'a, 'env, T, C: Borrow<[T]> + 'env> RowInput<'env, T, Shared> for Chunks<'a, C> {
    type Access = &'a Order;
    type Source = Chunked<Windowed<CellPtr<C>>>;

    fn split(self) -> (Self::Access, Self::Source) {
        let (access, source) = Input::<'env, [T], Sliced>::split(self.part);
        (access, Chunked(source, self.row_len))
    }
}

impl<'a, 'env, T, C: BorrowMut<[T]> + 'env> RowInput<'env, T, Unique> for ChunksMut<'a, C> {
    type Access = Writing<'a>;
    type Source = Chunked<Windowed<CellPtr<C>>>;

    fn split(self) -> (Self::Access, Self::Source) {
        let (access, source) = split_part(self.part);
        (access, Chunked(source, self.row_len))
    }
}

macro_rules! plain_rows {
    ($($iterator:ident: $mode:ty, $row:ty, $bound:ident;)*) => {$(
        impl<'a: 'env, 'env, T: $bound> RowInput<'env, T, $mode> for slice::$iterator<'a, T> {
            type Access = ();
            type Source = PooledVec<$row>;

            fn split(self) -> ((), Self::Source) {
                let mut rows = pooled_vec::<$row>();
                rows.extend(self.map(|row| row as $row));
                ((), rows)
            }
        }
    )*};
}

plain_rows! {
    Chunks: Shared, &'env [T], Sync;
    ChunksExact: Shared, &'env [T], Sync;
    ChunksMut: Unique, &'env mut [T], Send;
    ChunksExactMut: Unique, &'env mut [T], Send;
}

impl<'a, 'env, G: 'env> Gathered<'a, 'env, G> for Tracked<G> {
    type Access = Writing<'a>;
    type Source = CellPtr<G>;

    fn split(&'a mut self) -> (Self::Access, Self::Source) {
        self.for_writer()
    }
}

impl<'a: 'env, 'env, G: Gather + 'env> Gathered<'a, 'env, G> for G {
    type Access = ();
    type Source = (&'env mut G, Parts<G>);

    fn split(&'a mut self) -> ((), Self::Source) {
        ((), (self, Parts::default()))
    }
}
