//! Parameters that take a slice element by element, or batch by batch.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;

use super::calls::{Data, Element, Iterated, LendOne};
use super::closure::{Container, IteratedArguments, closure_arguments};
use super::input::{Input, InputMut, ReadsSlice, Sliced, WritesSlice};
use super::parameter::{Batch, Bound, Concurrent, Item, Lend, Lengths, Parameter};
use super::source::{Lends, Mode, Ref, Shared, SliceRef, Source, Unique, subslice};
use crate::tracked::{Slice, SliceMut, Tracked};

/// Lends the part of a slice that a batch covers.
pub struct Elements<S, T, M>(S, Lends<T, M>);

/// Names the members of an [`Elements`], for the kinds that closures get by way of it. As free
/// parameters of an impl they would be inferred too late for the closure's signature.
pub trait OfElements {
    type Source;
    type Element;
    type Mode;

    fn into_source(self) -> Self::Source;
}

impl<S, T, M> OfElements for Elements<S, T, M> {
    type Source = S;
    type Element = T;
    type Mode = M;

    fn into_source(self) -> S {
        self.0
    }
}

/// `#[each] x: &T` or `#[batch] x: &[T]`.
#[inline]
pub fn elements<'env, T, A: ReadsSlice<'env, T>>(
    argument: A,
) -> Bound<A::Access, Elements<A::Source, T, Shared>> {
    let (access, source) = Input::split(argument);
    // SAFETY: `Input` promises it.
    unsafe { Bound::new(access, Elements(source, PhantomData)) }
}

/// `#[each] x: &mut T` or `#[batch] x: &mut [T]`.
#[inline]
pub fn elements_mut<'a, 'env, T, A: ?Sized + WritesSlice<'a, 'env, T>>(
    argument: &'a mut A,
) -> Bound<A::Access, Elements<A::Source, T, Unique>> {
    let (access, source) = InputMut::split(argument);
    // SAFETY: `InputMut` promises it.
    unsafe { Bound::new(access, Elements(source, PhantomData)) }
}

impl<'x, S, T, M: Mode<[T]>> Lend<'x> for Elements<S, T, M> {
    type Item = Ref<'x, [T], M>;
}

impl<S: Source<[T], M>, T, M: Mode<[T]>> Parameter for Elements<S, T, M> {
    type View = NonNull<[T]>;

    #[inline]
    unsafe fn open(&mut self, lengths: &mut Lengths) -> Self::View {
        // SAFETY: the caller's promise.
        let elements = unsafe { self.0.open() };
        lengths.note(Some(elements.len()));
        elements
    }

    #[inline(always)]
    unsafe fn lend<'x>(view: &'x Self::View, range: Range<usize>, _: Batch) -> Item<'x, Self>
    where
        Self: 'x,
    {
        // SAFETY: the range is in bounds, and no call that overlaps this one shares any of it.
        unsafe { M::lend(subslice(*view, range.start, range.end - range.start)) }
    }
}

// SAFETY: threads get `&[T]`, and `T` is `Sync`.
unsafe impl<S: Source<[T], Shared>, T: Sync> Concurrent for Elements<S, T, Shared> {}
// SAFETY: threads get disjoint `&mut [T]`, and `T` is `Send`.
unsafe impl<S: Source<[T], Unique>, T: Send> Concurrent for Elements<S, T, Unique> {}

impl<'x, S, T, M: Mode<T> + Mode<[T]>> LendOne<'x> for Elements<S, T, M> {
    type Element = Ref<'x, T, M>;
    type Data = Ref<'x, [T], M>;
    type Layout = ();
}

macro_rules! iterated {
    ($($mode:ty: $bound:ident),*) => {$(
        impl<S: Source<[T], $mode>, T: $bound> Iterated for Elements<S, T, $mode> {
            #[inline(always)]
            fn unpack<'x>(item: Item<'x, Self>) -> (Data<'x, Self>, ()) where Self: 'x {
                (item, ())
            }

            #[inline(always)]
            unsafe fn element<'x>(data: &mut Data<'x, Self>, _: &(), index: usize) -> Element<'x, Self>
            where Self: 'x {
                // SAFETY: the index is in bounds, and comes once.
                unsafe { <$mode>::lend(data.pointer().cast::<T>().add(index)) }
            }
        }
    )*};
}
iterated!(Shared: Sync, Unique: Send);

closure_arguments! { IteratedArguments:
    &'a Tracked<C>: ['a, C], elements, Self, Input<'env, [C::Element], Sliced>
        => Elements<C::Element, Shared>, where [C: Container<Element: Sync> + 'env];
    &'a mut Tracked<C>: ['a, C], elements_mut, Tracked<C>, InputMut<'a, 'env, [C::Element], Sliced>
        => Elements<C::Element, Unique>, where [C: Container<Element: Send> + 'env];
    &'a C: ['a: 'env, C: ?Sized], elements, Self, Input<'env, [C::Element], Sliced>
        => Elements<C::Element, Shared>, where [C: Container<Element: Sync>];
    &'a mut C: ['a: 'env, C: ?Sized], elements_mut, C, InputMut<'a, 'env, [C::Element], Sliced>
        => Elements<C::Element, Unique>, where [C: Container<Element: Send>];
    Slice<'a, C>: ['a, C], elements, Self, Input<'env, [C::Element], Sliced>
        => Elements<C::Element, Shared>, where [C: Container<Element: Sync> + 'env];
    &'a mut SliceMut<C>: ['a, C], elements_mut, SliceMut<C>,
        InputMut<'a, 'env, [C::Element], Sliced>
        => Elements<C::Element, Unique>, where [C: Container<Element: Send> + 'env];
}
