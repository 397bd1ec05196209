//! The arguments of closure jobs.
//!
//! A closure declares no types, so here the argument decides what the body gets, where for `#[job]`
//! the parameter decides what may be passed.

use std::borrow::BorrowMut;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::ops::{Range, RangeFull};
use std::slice;
use std::sync::Arc;

use super::All;
use super::element::Iterated;
use super::input::{Exact, Input, InputMut, RowInput, Sliced};
use super::iterated::{Counter, Elements, Rows, indexes};
use super::parameter::{Bound, Parameter, optional};
use super::several::Several;
use super::source::{Shared, Unique};
use super::whole::Whole;
use crate::Tracked;
use crate::blocks::PooledVec;
use crate::temp::TempVec;
use crate::tracked::{Access, CellPtr, Chunks, ChunksMut, Order, Slice, SliceMut};

/// What [`job_with`](crate::job_with) takes: one argument, or a tuple of up to twelve.
///
/// | Argument | The closure gets |
/// |---|---|
/// | `&tracked`, `Arc<T>` | `&T` |
/// | `&mut tracked` | `&mut T` |
/// | `tracked.slice(..)`, `tracked.slice_mut(..)` | `&[T]`, `&mut [T]` |
/// | `all(iterator of &tracked)` | `&[&T]` |
/// | a plain borrow of a number, string, array, slice, `Box`, `Option` or std collection | that borrow |
/// | an `Option` of these | an `Option` |
///
/// Anything else, the closure can capture.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an argument of `job_with`",
    label = "expected `&tracked`, `&mut tracked`, or a tuple of them",
    note = "the closure can capture anything that is not tracked"
)]
pub trait Arguments<'env>: WholeArguments<'env> {}

#[diagnostic::do_not_recommend]
impl<'env, A: WholeArguments<'env>> Arguments<'env> for A {}

/// What [`for_each`](crate::for_each) takes: one argument, or a tuple of up to twelve.
///
/// | Argument | Each call gets |
/// |---|---|
/// | `&data`, `data.slice(..)` | `&T` |
/// | `&mut data`, `data.slice_mut(..)` | `&mut T` |
/// | `data.chunks(n)`, `data.chunks_mut(n)` | `&[T]`, `&mut [T]` |
/// | `a..b`, `..` | `usize` |
///
/// `data` is a `Vec`, an array or a boxed slice, tracked or plain, or a [`TempVec`]. If it is a
/// `&mut` already, pass `&mut *data` to use it again afterwards: only a `#[job]` function reborrows
/// by itself.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an argument of `for_each`",
    label = "expected a reference to a `Vec`, array or slice, its chunks, \
             `a..b` of `usize`, `..`, or a tuple of them"
)]
pub trait EachArguments<'env>: IteratedArguments<'env> {}

#[diagnostic::do_not_recommend]
impl<'env, A: IteratedArguments<'env>> EachArguments<'env> for A {}

#[diagnostic::on_unimplemented(message = "`{Self}` cannot be an argument of `job_with`")]
pub trait WholeArguments<'env> {
    type Access: Access;
    type Parameters: Parameter + 'env;

    fn bind(self) -> Bound<Self::Access, Self::Parameters>;
}

#[diagnostic::on_unimplemented(message = "`{Self}` cannot be an argument of `for_each`")]
pub trait IteratedArguments<'env> {
    type Access: Access;
    type Parameters: Iterated + 'env;

    fn bind(self) -> Bound<Self::Access, Self::Parameters>;
}

/// A container whose element type follows from its own, which `Borrow` cannot say.
pub trait Container: BorrowMut<[Self::Element]> {
    type Element;
}

impl<T> Container for Vec<T> {
    type Element = T;
}

impl<T, const N: usize> Container for [T; N] {
    type Element = T;
}

impl<T> Container for Box<[T]> {
    type Element = T;
}

impl<T> Container for [T] {
    type Element = T;
}

impl<T> Container for TempVec<'_, T> {
    type Element = T;
}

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

/// Makes `$argument` a `$parameter` by way of the `$input` trait that `#[job]` uses.
macro_rules! arguments {
    ($trait:ident: $($argument:ty: [$($generics:tt)*], $input:ty, $self:ty
                    => $parameter:ident<$target:ty, $mode:ty>, where [$($bounds:tt)*];)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'env, $($generics)*> $trait<'env> for $argument
        where $target: 'env, $($bounds)* {
            type Access = <$self as $input>::Access;
            type Parameters = $parameter<<$self as $input>::Source, $target, $mode>;

            #[inline]
            fn bind(self) -> Bound<Self::Access, Self::Parameters> {
                $parameter::bind(<$self as $input>::split(self))
            }
        }
    )*};
}

arguments! { WholeArguments:
    &'a Tracked<T>: ['a, T], Input<'env, T, Exact>, Self => Whole<T, Shared>, where [];
    &'a mut Tracked<T>: ['a, T], InputMut<'a, 'env, T, Exact>, Tracked<T>
        => Whole<T, Unique>, where [];
    Arc<T>: [T: ?Sized], Input<'env, T, Exact>, Self => Whole<T, Shared>, where [T: Send + Sync];
    &'a T: ['a: 'env, T: ?Sized], Input<'env, T, Exact>, Self
        => Whole<T, Shared>, where [T: Plain + Sync];
    &'a mut T: ['a: 'env, T: ?Sized], InputMut<'a, 'env, T, Exact>, T
        => Whole<T, Unique>, where [T: Plain + Send];
    Slice<'a, C>: ['a, C], Input<'env, [C::Element], Sliced>, Self
        => Whole<[C::Element], Shared>, where [C: Container + 'env];
    &'a mut SliceMut<C>: ['a, C], InputMut<'a, 'env, [C::Element], Sliced>, SliceMut<C>
        => Whole<[C::Element], Unique>, where [C: Container + 'env];
}

arguments! { IteratedArguments:
    &'a Tracked<C>: ['a, C], Input<'env, [C::Element], Sliced>, Self
        => Elements<C::Element, Shared>, where [C: Container<Element: Sync> + 'env];
    &'a mut Tracked<C>: ['a, C], InputMut<'a, 'env, [C::Element], Sliced>, Tracked<C>
        => Elements<C::Element, Unique>, where [C: Container<Element: Send> + 'env];
    &'a C: ['a: 'env, C: ?Sized], Input<'env, [C::Element], Sliced>, Self
        => Elements<C::Element, Shared>, where [C: Container<Element: Sync>];
    &'a mut C: ['a: 'env, C: ?Sized], InputMut<'a, 'env, [C::Element], Sliced>, C
        => Elements<C::Element, Unique>, where [C: Container<Element: Send>];
    Slice<'a, C>: ['a, C], Input<'env, [C::Element], Sliced>, Self
        => Elements<C::Element, Shared>, where [C: Container<Element: Sync> + 'env];
    &'a mut SliceMut<C>: ['a, C], InputMut<'a, 'env, [C::Element], Sliced>, SliceMut<C>
        => Elements<C::Element, Unique>, where [C: Container<Element: Send> + 'env];
    Chunks<'a, C>: ['a, C], RowInput<'env, C::Element, Shared>, Self
        => Rows<C::Element, Shared>, where [C: Container<Element: Sync> + 'env];
    ChunksMut<'a, C>: ['a, C], RowInput<'env, C::Element, Unique>, Self
        => Rows<C::Element, Unique>, where [C: Container<Element: Send> + 'env];
    slice::Chunks<'a, T>: ['a: 'env, T], RowInput<'env, T, Shared>, Self
        => Rows<T, Shared>, where [T: Sync];
    slice::ChunksExact<'a, T>: ['a: 'env, T], RowInput<'env, T, Shared>, Self
        => Rows<T, Shared>, where [T: Sync];
    slice::ChunksMut<'a, T>: ['a: 'env, T], RowInput<'env, T, Unique>, Self
        => Rows<T, Unique>, where [T: Send];
    slice::ChunksExactMut<'a, T>: ['a: 'env, T], RowInput<'env, T, Unique>, Self
        => Rows<T, Unique>, where [T: Send];
}

impl<'env, A: WholeArguments<'env>> WholeArguments<'env> for Option<A> {
    type Access = Option<A::Access>;
    type Parameters = Option<A::Parameters>;

    fn bind(self) -> Bound<Self::Access, Self::Parameters> {
        optional(self.map(A::bind))
    }
}

impl<'a, 'env, T: 'env> WholeArguments<'env> for All<&'a Tracked<T>> {
    type Access = PooledVec<&'a Order>;
    type Parameters = Several<CellPtr<T>, T>;

    fn bind(self) -> Bound<Self::Access, Self::Parameters> {
        All::bind(self, Tracked::for_reader)
    }
}

macro_rules! index_arguments {
    ($($range:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl IteratedArguments<'_> for $range {
            type Access = ();
            type Parameters = Counter;

            #[inline]
            fn bind(self) -> Bound<(), Counter> {
                indexes(self)
            }
        }
    )*};
}
index_arguments!(Range<usize>, RangeFull);

macro_rules! arguments_for_tuple {
    (@bind $trait:ident $($name:ident $index:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<'env, $($name: $trait<'env>),*> $trait<'env> for ($($name,)*) {
            type Access = ($($name::Access,)*);
            type Parameters = ($($name::Parameters,)*);

            #[inline]
            fn bind(self) -> Bound<Self::Access, Self::Parameters> {
                let bound = ($(self.$index.bind(),)*);
                Bound { access: ($(bound.$index.access,)*), parameters: ($(bound.$index.parameters,)*) }
            }
        }
    };
    ($($members:tt)*) => {
        arguments_for_tuple!(@bind WholeArguments $($members)*);
        arguments_for_tuple!(@bind IteratedArguments $($members)*);
    };
}
crate::tuples::for_each_tuple!(arguments_for_tuple);
