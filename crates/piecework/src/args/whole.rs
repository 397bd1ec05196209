//! Parameters that the body takes whole, by reference.
#![allow(unsafe_code)]

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;

use super::closure::{Container, WholeArguments, closure_arguments};
use super::input::{Exact, Input, InputMut, Reads, ReadsSlice, Sliced, Writes, WritesSlice};
use super::parameter::{Batch, Bound, Concurrent, Item, Lend, Lengths, Parameter};
use super::source::{Lends, Mode, Ref, Shared, Source, Unique};
use crate::tracked::{Slice, SliceMut, Tracked};

pub struct Whole<S, T: ?Sized, M>(S, Lends<T, M>);

/// `x: &T`.
#[inline]
pub fn read<'env, T: ?Sized, A: Reads<'env, T>>(
    argument: A,
) -> Bound<A::Access, Whole<A::Source, T, Shared>> {
    let (access, source) = Input::split(argument);
    // SAFETY: `Input` promises it.
    unsafe { Bound::new(access, Whole(source, PhantomData)) }
}

/// `x: &[T]`.
#[inline]
pub fn read_slice<'env, T, A: ReadsSlice<'env, T>>(
    argument: A,
) -> Bound<A::Access, Whole<A::Source, [T], Shared>> {
    let (access, source) = Input::split(argument);
    // SAFETY: `Input` promises it.
    unsafe { Bound::new(access, Whole(source, PhantomData)) }
}

/// `x: &mut T`.
#[inline]
pub fn write<'a, 'env, T: ?Sized, A: ?Sized + Writes<'a, 'env, T>>(
    argument: &'a mut A,
) -> Bound<A::Access, Whole<A::Source, T, Unique>> {
    let (access, source) = InputMut::split(argument);
    // SAFETY: `InputMut` promises it.
    unsafe { Bound::new(access, Whole(source, PhantomData)) }
}

/// `x: &mut [T]`.
#[inline]
pub fn write_slice<'a, 'env, T, A: ?Sized + WritesSlice<'a, 'env, T>>(
    argument: &'a mut A,
) -> Bound<A::Access, Whole<A::Source, [T], Unique>> {
    let (access, source) = InputMut::split(argument);
    // SAFETY: `InputMut` promises it.
    unsafe { Bound::new(access, Whole(source, PhantomData)) }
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

/// Plain types that `job_with` takes. A blanket impl would overlap with that for `Tracked`.
pub trait Plain {}
impl<T> Plain for Vec<T> {}
impl<T, const N: usize> Plain for [T; N] {}
impl<T> Plain for [T] {}
impl<T: ?Sized> Plain for Box<T> {}
impl<T> Plain for Option<T> {}
impl<T> Plain for VecDeque<T> {}
impl<T> Plain for BinaryHeap<T> {}
impl<T> Plain for BTreeSet<T> {}
impl<K, V> Plain for BTreeMap<K, V> {}
impl<T, S> Plain for HashSet<T, S> {}
impl<K, V, S> Plain for HashMap<K, V, S> {}

macro_rules! plain {
    ($($type:ty)*) => {$(impl Plain for $type {})*};
}

plain!(String str bool char f32 f64 u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

closure_arguments! { WholeArguments:
    &'a Tracked<T>: ['a, T], read, Self, Input<'env, T, Exact> => Whole<T, Shared>, where [];
    &'a mut Tracked<T>: ['a, T], write, Tracked<T>, InputMut<'a, 'env, T, Exact>
        => Whole<T, Unique>, where [];
    Arc<T>: [T: ?Sized], read, Self, Input<'env, T, Exact>
        => Whole<T, Shared>, where [T: Send + Sync];
    &'a T: ['a: 'env, T: ?Sized], read, Self, Input<'env, T, Exact>
        => Whole<T, Shared>, where [T: Plain + Sync];
    &'a mut T: ['a: 'env, T: ?Sized], write, T, InputMut<'a, 'env, T, Exact>
        => Whole<T, Unique>, where [T: Plain + Send];
    Slice<'a, C>: ['a, C], read_slice, Self, Input<'env, [C::Element], Sliced>
        => Whole<[C::Element], Shared>, where [C: Container + 'env];
    &'a mut SliceMut<C>: ['a, C], write_slice, SliceMut<C>, InputMut<'a, 'env, [C::Element], Sliced>
        => Whole<[C::Element], Unique>, where [C: Container + 'env];
}
