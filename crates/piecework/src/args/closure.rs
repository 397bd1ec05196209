//! The arguments of closure jobs.
//!
//! A closure declares no types, so here the argument decides what the body gets, where for `#[job]`
//! the parameter decides what may be passed.
#![allow(unsafe_code)]

use std::borrow::BorrowMut;

use super::calls::Iterated;
use super::parameter::{Bound, Parameter, optional};
use crate::temp::TempVec;
use crate::tracked::Access;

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
/// | [`rows`](crate::rows)`(&data, &offsets)`, `rows(&mut data, &offsets)` | `&[T]`, `&mut [T]` |
/// | `tracked.as_chunks::<N>()`, `tracked.as_chunks_mut::<N>()` | `&[T; N]`, `&mut [T; N]` |
/// | [`pick`](crate::pick)`(&mut data, &picks)` | `[&mut T; N]` |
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

/// Lets a closure take each `$argument` by way of the `$binder` that `#[job]` uses. `$input` is the
/// trait that splits it, and `$parameter` names the result's type but for its source.
macro_rules! closure_arguments {
    ($trait:ident: $($argument:ty: [$($generics:tt)*], $binder:ident, $self:ty, $input:path
                    => $parameter:ident<$target:ty, $mode:ty>, where [$($bounds:tt)*];)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'env, $($generics)*> $trait<'env> for $argument
        where $target: 'env, $($bounds)* {
            type Access = <$self as $input>::Access;
            type Parameters = $parameter<<$self as $input>::Source, $target, $mode>;

            #[inline]
            fn bind(self) -> Bound<Self::Access, Self::Parameters> {
                $binder::<_, $self>(self)
            }
        }
    )*};
}
pub(super) use closure_arguments;

impl<'env, A: WholeArguments<'env>> WholeArguments<'env> for Option<A> {
    type Access = Option<A::Access>;
    type Parameters = Option<A::Parameters>;

    fn bind(self) -> Bound<Self::Access, Self::Parameters> {
        optional(self.map(A::bind))
    }
}

macro_rules! arguments_for_tuple {
    (@bind $trait:ident $($name:ident $index:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<'env, $($name: $trait<'env>),*> $trait<'env> for ($($name,)*) {
            type Access = ($($name::Access,)*);
            type Parameters = ($($name::Parameters,)*);

            #[inline]
            fn bind(self) -> Bound<Self::Access, Self::Parameters> {
                let parts = ($(self.$index.bind().into_parts(),)*);
                // SAFETY: each access covered its own parameters.
                unsafe { Bound::new(($(parts.$index.0,)*), ($(parts.$index.1,)*)) }
            }
        }
    };
    ($($members:tt)*) => {
        arguments_for_tuple!(@bind WholeArguments $($members)*);
        arguments_for_tuple!(@bind IteratedArguments $($members)*);
    };
}
crate::tuples::for_each_tuple!(arguments_for_tuple);
