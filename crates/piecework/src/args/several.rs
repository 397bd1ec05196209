//! A varying number of inputs.
#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;

use piecework_core::memory::PooledVec;

use super::closure::{Container, WholeArguments};
use super::input::{Exact, Input, Reads, ReadsSlice, Sliced};
use super::parameter::{Batch, Bound, Concurrent, Item, Lend, Lengths, Parameter};
use super::source::{Lends, Shared, Source};
use crate::tracked::{CellPtr, Order, Tracked};

/// An argument for `x: &[&T]`. See [`all`].
#[must_use = "pass this to a job"]
pub struct All<A>(PooledVec<A>);

/// Passes any number of inputs to a parameter of type `&[&T]`.
///
/// ```
/// use piecework::prelude::*;
///
/// #[job]
/// fn total(parts: &[&u32]) -> u32 {
///     parts.iter().copied().sum()
/// }
///
/// let squares: Vec<_> = (1..=3).map(|n: u32| job(move || n * n).schedule_value()).collect();
/// assert_eq!(total(piecework::all(&squares)).run(), 14);
/// ```
pub fn all<A>(inputs: impl IntoIterator<Item = A>) -> All<A> {
    All(PooledVec::from_iter(inputs))
}

/// An argument for `x: &[&T]`: [`all`] of some inputs, or a plain slice of references.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a job's parameter of type `&[&_]`",
    label = "expected `piecework::all(iterator of references)`, or a plain slice of references"
)]
pub trait Inputs: Listed {}

#[diagnostic::do_not_recommend]
impl<L: Listed> Inputs for L {}

/// Seals [`Inputs`].
pub trait Listed {
    /// Each of the inputs.
    type Input;

    fn into_all(self) -> All<Self::Input>;
}

impl<A> Listed for All<A> {
    type Input = A;

    fn into_all(self) -> Self {
        self
    }
}

impl<L: ?Sized + Container<Element: Copy> + AsRef<[L::Element]>> Listed for &L {
    type Input = L::Element;

    fn into_all(self) -> All<L::Element> {
        all(self.as_ref().iter().copied())
    }
}

impl<A> fmt::Debug for All<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("All").field("len", &self.0.len()).finish()
    }
}

pub struct Several<S, T: ?Sized>(PooledVec<S>, Lends<T, Shared>);

type BoundSeveral<A, S, T> = Bound<PooledVec<A>, Several<S, T>>;

impl<A> All<A> {
    fn bind<'env, T: ?Sized, K>(self) -> BoundSeveral<A::Access, A::Source, T>
    where
        A: Input<'env, T, K>,
    {
        let (mut access, mut sources) = (PooledVec::new(), PooledVec::new());
        for (one_access, source) in self.0.into_iter().map(A::split) {
            access.push(one_access);
            sources.push(source);
        }
        // SAFETY: `Input` promises it of each.
        unsafe { Bound::new(access, Several(sources, PhantomData)) }
    }
}

/// `x: &[&T]`.
pub fn all_values<'env, T: ?Sized, A: Reads<'env, T>>(
    arguments: impl Inputs<Input = A>,
) -> BoundSeveral<A::Access, A::Source, T> {
    arguments.into_all().bind::<T, Exact>()
}

/// `x: &[&[T]]`.
pub fn all_slices<'env, T, A: ReadsSlice<'env, T>>(
    arguments: impl Inputs<Input = A>,
) -> BoundSeveral<A::Access, A::Source, [T]> {
    arguments.into_all().bind::<[T], Sliced>()
}

impl<'x, S, T: ?Sized> Lend<'x> for Several<S, T> {
    type Item = &'x [&'x T];
}

impl<S: Source<T, Shared>, T: ?Sized> Parameter for Several<S, T> {
    type View = PooledVec<NonNull<T>>;

    unsafe fn open(&mut self, _: &mut Lengths) -> Self::View {
        let mut view = PooledVec::new();
        // SAFETY: the caller's promise.
        view.extend(self.0.iter_mut().map(|source| unsafe { source.open() }));
        view
    }

    #[inline(always)]
    unsafe fn lend<'x>(view: &'x Self::View, _: Range<usize>, _: Batch) -> Item<'x, Self>
    where
        Self: 'x,
    {
        // SAFETY: each pointer is valid as a `&T`, which has the same layout.
        unsafe { std::slice::from_raw_parts(view.as_ptr().cast::<&T>(), view.len()) }
    }
}

// SAFETY: every thread gets `&T`s, and `T` is `Sync`.
unsafe impl<S: Source<T, Shared>, T: ?Sized + Sync> Concurrent for Several<S, T> {}

impl<'a, 'env, T: 'env> WholeArguments<'env> for All<&'a Tracked<T>> {
    type Access = PooledVec<&'a Order>;
    type Parameters = Several<CellPtr<T>, T>;

    fn bind(self) -> Bound<Self::Access, Self::Parameters> {
        All::bind::<T, Exact>(self)
    }
}
