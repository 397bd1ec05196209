//! `#[gather]` parameters.
//!
//! Each group of batches has a part. Its first batch fills that part. Any later batch fills a
//! second, scratch part, which is then merged into the first. At the end the groups' parts are
//! merged into the whole, in order, by the job's own thread.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;

use super::Gathers;
use super::input::Gathered;
use super::parameter::{Batch, Bound, Concurrent, Item, Lend, Lengths, Parameter};
use super::source::{GatherSource, Unique};
use super::whole::Lends;
use crate::Gather;
use crate::blocks::pooled_vec;
use crate::gather::{Part, Parts};

pub struct Gathering<S, G> {
    source: S,
    append: bool,
    _lends: Lends<G, Unique>,
}

/// `#[gather] out: &mut G`, or `#[gather(append)]`.
#[inline]
pub fn gather<'a, 'env, G, A: Gathers<'a, 'env, G>>(
    argument: &'a mut A,
    append: bool,
) -> Bound<A::Access, Gathering<A::Source, G>> {
    let (access, source) = Gathered::split(argument);
    Bound { access, parameters: Gathering { source, append, _lends: PhantomData } }
}

pub struct GatherView<G> {
    whole: NonNull<G>,
    store: NonNull<Parts<G>>,
    append: bool,
    /// A part for each group, and then a scratch part for each if batches follow each other.
    parts: NonNull<Part<G>>,
    groups: usize,
}

impl<G> GatherView<G> {
    /// # Safety
    ///
    /// `prepare` provided for this batch, and nobody else uses its part for `'x`.
    #[inline(always)]
    unsafe fn part<'x>(&self, Batch { group, follows }: Batch) -> &'x mut G {
        debug_assert!(group < self.groups);
        // SAFETY: the caller's promise.
        unsafe { &mut self.parts.add(if follows { self.groups + group } else { group }).as_mut().0 }
    }
}

impl<'x, S, G> Lend<'x> for Gathering<S, G> {
    type Item = &'x mut G;
}

impl<S: GatherSource<G>, G: Gather> Parameter for Gathering<S, G> {
    type View = GatherView<G>;

    const GATHERS: bool = true;

    unsafe fn open(&mut self, _: &mut Lengths) -> Self::View {
        // SAFETY: the caller's promise.
        let (whole, store) = unsafe { self.source.open() };
        let (whole, store) = (whole.into(), store.into());
        GatherView { whole, store, append: self.append, parts: NonNull::dangling(), groups: 0 }
    }

    unsafe fn prepare(view: &mut Self::View, groups: usize, merges_within_groups: bool) {
        let count = if merges_within_groups { 2 * groups } else { groups };
        // SAFETY: the source is open, and no batch has begun.
        let parts = unsafe { view.store.as_mut().provide(view.whole.as_ref(), count) };
        (view.parts, view.groups) = (NonNull::from(parts).cast(), groups);
    }

    #[inline]
    unsafe fn begin(view: &Self::View, batch: Batch) {
        // SAFETY: one thread at a time is in a group.
        unsafe { view.part(batch) }.reset();
    }

    #[inline(always)]
    unsafe fn lend<'x>(view: &'x Self::View, _: Range<usize>, batch: Batch) -> Item<'x, Self>
    where
        Self: 'x,
    {
        // SAFETY: as above, and the item is gone before the batch's next step.
        unsafe { view.part(batch) }
    }

    #[inline]
    unsafe fn end(view: &Self::View, batch: Batch) {
        if batch.follows {
            // SAFETY: as above, and these are the group's two different parts.
            unsafe { view.part(Batch { follows: false, ..batch }).merge(view.part(batch)) };
        }
    }

    unsafe fn close(view: &mut Self::View) {
        let mut parts = pooled_vec();
        // SAFETY: every batch has ended, and each part is taken once.
        let part = |group| unsafe { view.part(Batch { group, follows: false }) };
        parts.extend((0..view.groups).map(part));
        // SAFETY: the source is open, and the whole is none of the parts.
        let whole = unsafe { view.whole.as_mut() };
        if !view.append {
            whole.reset();
        }
        whole.__merge_all(&mut parts);
        whole.finish();
    }
}

// SAFETY: a thread touches only the parts of the group that it is in, and `G` is `Send`.
unsafe impl<S: GatherSource<G>, G: Gather> Concurrent for Gathering<S, G> {}
