//! Parameters that take the elements that a [`Disjoint`] names.
#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;

use piecework_core::misuse;

use super::calls::{Data, Element, Iterated, LendOne};
use super::checks::argument_trait;
use super::closure::IteratedArguments;
use super::elements::OfElements;
use super::input::{InputMut, Sliced};
use super::parameter::{Batch, Bound, Concurrent, Item, Lend, Lengths, Parameter};
use super::source::{Lends, Shared, Source, Unique};
use crate::disjoint::Disjoint;
use crate::tracked::{Access, CellPtr, Order, Tracked};

/// Passes to `#[each] ends: [&mut T; N]` the elements of `data` that each entry of `picks` names.
///
/// `data` is what a parameter for `&mut [T]` takes. `picks` is a [`Disjoint`], tracked or not; one
/// that is not is cloned, so the job can be scheduled. An index past the end of `data` fails the
/// job before its first call.
///
/// ```
/// use piecework::{Disjoint, pick, prelude::*};
///
/// let mut heat = Tracked::new(vec![0.0, 10.0, 4.0, 20.0]);
/// let touching = Disjoint::new(vec![[0, 2], [3, 1]])?;
/// for_each(pick(&mut heat, &touching), |[a, b]| {
///     *a = (*a + *b) / 2.0;
///     *b = *a;
/// })
/// .schedule();
/// assert_eq!(*heat.get(), [2.0, 15.0, 2.0, 15.0]);
/// # Ok::<(), piecework::DisjointError>(())
/// ```
pub fn pick<'a, D: ?Sized, L: PickList<'a, N>, const N: usize>(
    data: &'a mut D,
    picks: &'a L,
) -> Pick<'a, D, L, N> {
    Pick { data, picks }
}

/// Scattered elements, as an argument. See [`pick`].
#[must_use = "pass this to a job"]
pub struct Pick<'a, D: ?Sized, L, const N: usize> {
    data: &'a mut D,
    picks: &'a L,
}

impl<D: ?Sized, L, const N: usize> fmt::Debug for Pick<'_, D, L, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pick").finish_non_exhaustive()
    }
}

/// What [`pick`] takes its indexes from: a [`Disjoint`], tracked or not. It is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot say which elements to pick",
    label = "expected a `Disjoint`, tracked or not",
    note = "`Disjoint::new` checks that no index occurs twice, and `Disjoint::groups` arranges it"
)]
pub trait PickList<'a, const N: usize>: ListInput<'a, N> {}

#[diagnostic::do_not_recommend]
impl<'a, L: ListInput<'a, N>, const N: usize> PickList<'a, N> for L {}

/// # Safety
///
/// As for [`Input`](super::input::Input).
pub unsafe trait ListInput<'a, const N: usize> {
    type Access: Access;
    type Source: Source<Disjoint<N>, Shared> + 'static;

    fn split(&'a self) -> (Self::Access, Self::Source);
}

// SAFETY: the source leads to no tracked value.
unsafe impl<const N: usize> ListInput<'_, N> for Disjoint<N> {
    type Access = ();
    type Source = Self;

    fn split(&self) -> ((), Self) {
        ((), self.clone())
    }
}

// SAFETY: the access and the source are of one container.
unsafe impl<'a, const N: usize> ListInput<'a, N> for Tracked<Disjoint<N>> {
    type Access = &'a Order;
    type Source = CellPtr<Disjoint<N>>;

    fn split(&'a self) -> (Self::Access, Self::Source) {
        self.for_reader()
    }
}

// SAFETY: it only forwards.
unsafe impl<'a, L: ListInput<'a, N>, const N: usize> ListInput<'a, N> for &'a L {
    type Access = L::Access;
    type Source = L::Source;

    fn split(&'a self) -> (Self::Access, Self::Source) {
        L::split(self)
    }
}

// SAFETY: the pointer comes from a reference.
unsafe impl<const N: usize> Source<Self, Shared> for Disjoint<N> {
    unsafe fn open(&mut self) -> NonNull<Self> {
        NonNull::from(&*self)
    }
}

argument_trait! {
    /// An argument for `#[each] ends: [&mut T; N]`: [`pick`]`(&mut data, &picks)`.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be passed to a job that writes {N} picked elements of type `{T}`",
        label = "expected `piecework::pick(&mut data, &picks)`, where `picks` is a `Disjoint<{N}>`"
    )]
    Picks['env, T, const N: usize,] as ['env, T, N,]: PickInput<'env, T, N>
}

/// # Safety
///
/// As for [`Input`](super::input::Input), of both sources.
pub unsafe trait PickInput<'env, T, const N: usize> {
    type Access: Access;
    type Data: Source<[T], Unique> + 'env;
    type List: Source<Disjoint<N>, Shared> + 'env;

    fn split(self) -> (Self::Access, Self::Data, Self::List);
}

// SAFETY: `InputMut` and `ListInput` promise it.
unsafe impl<'a, 'env, T, D, L, const N: usize> PickInput<'env, T, N> for Pick<'a, D, L, N>
where
    D: ?Sized + InputMut<'a, 'env, [T], Sliced>,
    L: ListInput<'a, N>,
{
    type Access = (D::Access, L::Access);
    type Data = D::Source;
    type List = L::Source;

    fn split(self) -> (Self::Access, Self::Data, Self::List) {
        let (data, list) = (D::split(self.data), L::split(self.picks));
        ((data.0, list.0), data.1, list.1)
    }
}

pub struct Picking<D, L, T, const N: usize>(D, L, Lends<T, Unique>);

type BoundPicks<A, D, L, T, const N: usize> = Bound<A, Picking<D, L, T, N>>;

/// `#[each] ends: [&mut T; N]`.
#[inline]
pub fn picked<'env, T, const N: usize, A: Picks<'env, T, N>>(
    argument: A,
) -> BoundPicks<A::Access, A::Data, A::List, T, N> {
    let (access, data, list) = argument.split();
    // SAFETY: `PickInput` promises it.
    unsafe { Bound::new(access, Picking(data, list, PhantomData)) }
}

/// The elements of a batch's calls. Each index is within `data`, occurs once, and is this batch's.
pub struct Picked<'x, T, const N: usize> {
    data: NonNull<T>,
    entries: &'x [[u32; N]],
    _borrow: PhantomData<&'x mut T>,
}

impl<'x, T, const N: usize> Picked<'x, T, N> {
    /// Those of the first `count` calls. One check here lets LLVM drop that of each call.
    #[inline(always)]
    #[must_use]
    pub fn first(self, count: usize) -> Self {
        Self { entries: &self.entries[..count], ..self }
    }

    /// The elements of a call.
    #[inline(always)]
    pub fn get(&mut self, index: usize) -> [&mut T; N] {
        // SAFETY: the entry is ours, and its elements borrow `self`.
        unsafe { self.lend(&self.entries[index]) }
    }

    /// # Safety
    ///
    /// `entry` is one of ours, and nothing else that was lent for it is used with the result.
    #[inline(always)]
    unsafe fn lend(&self, entry: &[u32; N]) -> [&'x mut T; N] {
        // SAFETY: the indexes are in bounds and differ, and no other call has any of them.
        std::array::from_fn(|end| unsafe { self.data.add(entry[end] as usize).as_mut() })
    }
}

impl<'x, D, L, T, const N: usize> Lend<'x> for Picking<D, L, T, N> {
    type Item = Picked<'x, T, N>;
}

impl<D, L, T, const N: usize> Parameter for Picking<D, L, T, N>
where
    D: Source<[T], Unique>,
    L: Source<Disjoint<N>, Shared>,
{
    type View = (NonNull<T>, NonNull<[[u32; N]]>);

    unsafe fn open(&mut self, lengths: &mut Lengths) -> Self::View {
        // SAFETY: the caller's promise.
        let (data, picks) = unsafe { (self.0.open(), self.1.open().as_ref()) };
        let len = data.len();
        if let Some((entry, index)) = picks.first_beyond(len) {
            misuse(format_args!(
                "entry {entry} of the picks has the index {index}, past the end of a container of \
                 length {len}"
            ));
        }
        lengths.note(Some(picks.len()));
        (data.cast(), NonNull::from(&picks[..]))
    }

    #[inline(always)]
    unsafe fn lend<'x>(view: &'x Self::View, range: Range<usize>, _: Batch) -> Item<'x, Self>
    where
        Self: 'x,
    {
        // SAFETY: the source is open.
        Picked { data: view.0, entries: &unsafe { view.1.as_ref() }[range], _borrow: PhantomData }
    }
}

// SAFETY: threads get different entries, so different elements, and `T` is `Send`.
unsafe impl<D, L, T: Send, const N: usize> Concurrent for Picking<D, L, T, N>
where
    D: Source<[T], Unique>,
    L: Source<Disjoint<N>, Shared>,
{
}

impl<'x, D, L, T, const N: usize> LendOne<'x> for Picking<D, L, T, N> {
    type Element = [&'x mut T; N];
    type Data = Picked<'x, T, N>;
    type Layout = ();
}

impl<D, L, T: Send, const N: usize> Iterated for Picking<D, L, T, N>
where
    D: Source<[T], Unique>,
    L: Source<Disjoint<N>, Shared>,
{
    #[inline(always)]
    fn unpack<'x>(item: Item<'x, Self>) -> (Data<'x, Self>, ())
    where
        Self: 'x,
    {
        (item, ())
    }

    #[inline(always)]
    unsafe fn element<'x>(picked: &mut Data<'x, Self>, _: &(), index: usize) -> Element<'x, Self>
    where
        Self: 'x,
    {
        // SAFETY: the index is in bounds, and comes once.
        unsafe { picked.lend(picked.entries.get_unchecked(index)) }
    }
}

/// What `for_each` would lend of the whole container.
type ElementOf<'a, 'env, D> =
    <<&'a mut D as IteratedArguments<'env>>::Parameters as OfElements>::Element;

#[diagnostic::do_not_recommend]
impl<'a, 'env, D: ?Sized, L, const N: usize> IteratedArguments<'env> for Pick<'a, D, L, N>
where
    &'a mut D: IteratedArguments<'env, Parameters: OfElements<Element: Send + 'env>>,
    D: InputMut<'a, 'env, [ElementOf<'a, 'env, D>], Sliced>,
    L: ListInput<'a, N>,
{
    type Access = (D::Access, L::Access);
    type Parameters = Picking<D::Source, L::Source, ElementOf<'a, 'env, D>, N>;

    fn bind(self) -> Bound<Self::Access, Self::Parameters> {
        picked::<_, N, Self>(self)
    }
}
