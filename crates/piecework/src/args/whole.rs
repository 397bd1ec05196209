//! Parameters that the body takes whole: by reference, or by value.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;

use super::input::{Input, InputMut};
use super::parameter::{Batch, Bound, Concurrent, Item, Lend, Lengths, Parameter};
use super::source::{Mode, Ref, Shared, Source, Unique};
use super::{Reads, ReadsSlice, Writes, WritesSlice};

/// Says, without owning a `T`, that a parameter lends `T`s in mode `M`.
pub(super) type Lends<T, M> = PhantomData<fn(M, *mut T) -> *mut T>;

pub struct Whole<S, T: ?Sized, M>(S, Lends<T, M>);

impl<S, T: ?Sized, M> Whole<S, T, M> {
    #[inline]
    pub(super) fn bind<A>((access, source): (A, S)) -> Bound<A, Self> {
        Bound { access, parameters: Self(source, PhantomData) }
    }
}

/// `x: &T`.
#[inline]
pub fn read<'env, T: ?Sized, A: Reads<'env, T>>(
    argument: A,
) -> Bound<A::Access, Whole<A::Source, T, Shared>> {
    Whole::bind(Input::split(argument))
}

/// `x: &[T]`.
#[inline]
pub fn read_slice<'env, T, A: ReadsSlice<'env, T>>(
    argument: A,
) -> Bound<A::Access, Whole<A::Source, [T], Shared>> {
    Whole::bind(Input::split(argument))
}

/// `x: &mut T`.
#[inline]
pub fn write<'a, 'env, T: ?Sized, A: ?Sized + Writes<'a, 'env, T>>(
    argument: &'a mut A,
) -> Bound<A::Access, Whole<A::Source, T, Unique>> {
    Whole::bind(InputMut::split(argument))
}

/// `x: &mut [T]`.
#[inline]
pub fn write_slice<'a, 'env, T, A: ?Sized + WritesSlice<'a, 'env, T>>(
    argument: &'a mut A,
) -> Bound<A::Access, Whole<A::Source, [T], Unique>> {
    Whole::bind(InputMut::split(argument))
}

impl<'x, S, T: ?Sized, M: Mode<T>> Lend<'x> for Whole<S, T, M> {
    type Item = Ref<'x, T, M>;
}

impl<S: Source<T, M>, T: ?Sized, M: Mode<T>> Parameter for Whole<S, T, M> {
    type View = NonNull<T>;

    #[inline]
    unsafe fn open(&mut self, _: &mut Lengths) -> NonNull<T> {
        // SAFETY: the caller's promise.
        unsafe { self.0.open() }
    }

    #[inline(always)]
    unsafe fn lend<'x>(view: &'x NonNull<T>, _: Range<usize>, _: Batch) -> Item<'x, Self>
    where
        Self: 'x,
    {
        // SAFETY: the source is open. A unique one is not `Concurrent`, so it is lent once.
        unsafe { M::lend(*view) }
    }
}

// SAFETY: every thread gets a `&T`, and `T` is `Sync`.
unsafe impl<S: Source<T, Shared>, T: ?Sized + Sync> Concurrent for Whole<S, T, Shared> {}

pub struct Moved<T>(Option<T>);

/// `x: T` in a job that runs once.
#[inline]
pub fn moved<T>(value: T) -> Bound<(), Moved<T>> {
    Bound { access: (), parameters: Moved(Some(value)) }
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
    Bound { access: (), parameters: Copied(value) }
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
