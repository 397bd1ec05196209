//! What a caller may pass for each kind of parameter.
//!
//! These traits appear in the signatures that [`#[job]`](macro@crate::job) writes. They are sealed,
//! and need naming only in a function that passes its own arguments on to a job.
//!
//! `'env` is how long an argument's plain borrows last. Tracked values, `Arc`s and values that are
//! moved in have none, so they allow `'static`, which [`schedule`](crate::Job::schedule) needs.

// An argument goes through three forms:
// - As passed, it borrows its container. `input` splits it into that borrow, which lasts until the
//   job is scheduled, and a *source*, which the job keeps.
// - A *parameter* wraps the source with how the body takes it: whole, by element, by row.
// - When the job starts, the parameter is opened into a *view*, which lends the body its references.

mod checks;
mod closure;
mod element;
mod gathered;
mod input;
mod iterated;
mod parameter;
mod several;
mod source;
mod whole;

pub use closure::{Arguments, EachArguments};
pub use several::{All, Inputs, all};

pub use crate::tracked::{Chunks, ChunksMut, Slice, SliceMut};

pub(crate) use element::{Element, Iterated};
pub(crate) use parameter::{Batch, Bound, Concurrent, Item, Lengths, Parameter};

/// The constructors of parameters, for generated code.
pub(crate) mod bind {
    pub use super::checks::{Behind, Borrows, if_copy, if_gather, if_send, if_sync};
    pub use super::gathered::gather;
    pub use super::iterated::{elements, elements_mut, indexes, rows, rows_mut};
    pub use super::parameter::{none, optional, pair};
    pub use super::several::{all_slices, all_values};
    pub use super::whole::{copied, moved, read, read_slice, write, write_slice};
}

use input::{Exact, Gathered, Input, InputMut, RowInput, Sliced};
use source::{Shared, Unique};

/// An argument for `x: &T`.
///
/// It is `&tracked`, an `Arc<T>` or a plain `&T`. The tracked or borrowed value may also be a
/// `Box<T>`, or a `String` for `&str`. `&mut tracked` gives the job the same reference, but orders
/// it as a write, for atomics and locks.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a job's parameter of type `&{T}`",
    label = "expected `&Tracked<{T}>`, `Arc<{T}>` or `&{T}`"
)]
pub trait Reads<'env, T: ?Sized>: Input<'env, T, Exact> {}

#[diagnostic::do_not_recommend]
impl<'env, T: ?Sized, A: Input<'env, T, Exact>> Reads<'env, T> for A {}

/// An argument for `x: &[T]`, `#[each] x: &T` or `#[batch] x: &[T]`.
///
/// It is what [`Reads`] takes, of a `Vec`, an array, a boxed slice or anything else that can be
/// borrowed as `[T]`; or a [`Slice`] of one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a job that reads elements of type `{T}`",
    label = "expected a reference to a `Vec`, array or slice of `{T}`, tracked or plain"
)]
pub trait ReadsSlice<'env, T>: Input<'env, [T], Sliced> {}

#[diagnostic::do_not_recommend]
impl<'env, T, A: Input<'env, [T], Sliced>> ReadsSlice<'env, T> for A {}

/// What `&'a mut` may point to in an argument for `x: &mut T`.
///
/// It is a `T`, a `Box<T>`, or a `String` for `&mut str`; tracked or plain.
#[diagnostic::on_unimplemented(
    message = "`&mut {Self}` cannot be passed to a job's parameter of type `&mut {T}`",
    label = "expected `&mut Tracked<{T}>` or `&mut {T}`"
)]
pub trait Writes<'a, 'env, T: ?Sized>: InputMut<'a, 'env, T, Exact> {}

#[diagnostic::do_not_recommend]
impl<'a, 'env, T: ?Sized, A: ?Sized + InputMut<'a, 'env, T, Exact>> Writes<'a, 'env, T> for A {}

/// What `&'a mut` may point to in an argument for `x: &mut [T]`, `#[each] x: &mut T` or
/// `#[batch] x: &mut [T]`.
///
/// It is anything that can be borrowed as `[T]`, tracked or plain; or a [`SliceMut`] of one.
#[diagnostic::on_unimplemented(
    message = "`&mut {Self}` cannot be passed to a job that writes elements of type `{T}`",
    label = "expected `&mut` to a `Vec`, array or slice of `{T}`, tracked or plain"
)]
pub trait WritesSlice<'a, 'env, T>: InputMut<'a, 'env, [T], Sliced> {}

#[diagnostic::do_not_recommend]
impl<'a, 'env, T, A: ?Sized + InputMut<'a, 'env, [T], Sliced>> WritesSlice<'a, 'env, T> for A {}

/// An argument for `#[each] row: &[T]`: `data.chunks(n)`, tracked or plain.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a job that reads rows of `{T}`",
    label = "expected `data.chunks(row_length)`"
)]
pub trait ReadsRows<'env, T>: RowInput<'env, T, Shared> {}

#[diagnostic::do_not_recommend]
impl<'env, T, A: RowInput<'env, T, Shared>> ReadsRows<'env, T> for A {}

/// An argument for `#[each] row: &mut [T]`: `data.chunks_mut(n)`, tracked or plain.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a job that writes rows of `{T}`",
    label = "expected `data.chunks_mut(row_length)`"
)]
pub trait WritesRows<'env, T>: RowInput<'env, T, Unique> {}

#[diagnostic::do_not_recommend]
impl<'env, T, A: RowInput<'env, T, Unique>> WritesRows<'env, T> for A {}

/// An argument for `#[each] i: usize` or `#[batch] i: Range<usize>`: `a..b`, or `..` to count from
/// 0 for as long as the other parameters go.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed as a job's indexes",
    label = "expected `a..b` of `usize`, or `..` to follow the other parameters"
)]
pub trait Indexes: iterated::IndexInput {}

#[diagnostic::do_not_recommend]
impl<A: iterated::IndexInput> Indexes for A {}

/// What `&'a mut` may point to in an argument for `#[gather] out: &mut G`: a `G`, tracked or plain.
#[diagnostic::on_unimplemented(
    message = "`&mut {Self}` cannot be passed to a job that gathers a `{G}`",
    label = "expected `&mut Tracked<{G}>` or `&mut {G}`"
)]
pub trait Gathers<'a, 'env, G>: Gathered<'a, 'env, G> {}

#[diagnostic::do_not_recommend]
impl<'a, 'env, G, A: Gathered<'a, 'env, G>> Gathers<'a, 'env, G> for A {}
