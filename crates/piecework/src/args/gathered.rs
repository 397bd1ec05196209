//! `#[gather]` parameters.
//!
//! Each segment of batches has a slot with a part. Its first batch fills that part. Any later batch
//! fills a second, scratch part, which is then merged into the first. At the end the segments' parts
//! are merged into the whole, in order, by the job's own thread.
//!
//! A gather that commutes needs only as many parts as there are batches running at once. They take
//! *turns*: a batch puts an idle part in its slot, adds to it, and makes it idle again.
//!
//! Parts are optional if the body only adds to the gather, in ways that give the same value however
//! the calls are grouped. A *direct* batch then adds to the whole, as a plain loop would.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem;
use std::ops::Range;
use std::ptr::NonNull;

use piecework_core::memory::PooledVec;
use piecework_core::sync::Mutex;

use super::checks::argument_trait;
use super::parameter::{
    Batch, Bound, Concurrent, Item, Lend, Lengths, Parameter, PartCosts, Segmentation,
};
use super::source::{Lends, Unique};
use crate::gathering::{Filled, Gather, Parts, Slot};
use crate::tracked::{Access, CellPtr, Tracked, Writing};

argument_trait! {
    /// What `&'a mut` may point to in an argument for `#[gather] out: &mut G`: a `G`, tracked or plain.
    #[diagnostic::on_unimplemented(
        message = "`&mut {Self}` cannot be passed to a job that gathers a `{G}`",
        label = "expected `&mut Tracked<{G}>` or `&mut {G}`"
    )]
    Gathers['a, 'env, G,] as ['a, 'env, G,]: Gathered<'a, 'env, G>
}

/// # Safety
///
/// As for [`Input`](super::input::Input).
pub unsafe trait Gathered<'a, 'env, G> {
    type Access: Access;
    type Source: GatherSource<G> + 'env;

    fn split(&'a mut self) -> (Self::Access, Self::Source);
}

// SAFETY: the access and the source are of one container.
unsafe impl<'a, 'env, G: 'env> Gathered<'a, 'env, G> for Tracked<G> {
    type Access = Writing<'a>;
    type Source = CellPtr<G>;

    fn split(&'a mut self) -> (Self::Access, Self::Source) {
        self.for_writer()
    }
}

// SAFETY: the source leads to no tracked value.
unsafe impl<'a: 'env, 'env, G: Gather + 'env> Gathered<'a, 'env, G> for G {
    type Access = ();
    type Source = &'env mut G;

    fn split(&'a mut self) -> ((), Self::Source) {
        ((), self)
    }
}

/// Gives a gathered value, and the place where it keeps its parts if it has one.
pub trait GatherSource<G>: Send {
    /// # Safety
    ///
    /// As for [`Source::open`](super::source::Source::open).
    unsafe fn open(&mut self) -> (&mut G, Option<&mut Parts<G>>);
}

impl<G> GatherSource<G> for CellPtr<G> {
    unsafe fn open(&mut self) -> (&mut G, Option<&mut Parts<G>>) {
        // SAFETY: the access is a write, which orders all other users.
        let (whole, parts) = unsafe { self.gather() };
        (whole, Some(parts))
    }
}

impl<G: Send> GatherSource<G> for &mut G {
    unsafe fn open(&mut self) -> (&mut G, Option<&mut Parts<G>>) {
        (self, None)
    }
}

pub struct Gathering<S, G> {
    source: S,
    append: bool,
    is_exact: bool,
    _lends: Lends<G, Unique>,
}

/// `#[gather] out: &mut G`, or `#[gather(append)]`. `is_exact` says that the body's uses of it
/// give the same value however the calls are grouped.
#[inline]
pub fn gather<'a, 'env, G, A: Gathers<'a, 'env, G>>(
    argument: &'a mut A,
    append: bool,
    is_exact: bool,
) -> Bound<A::Access, Gathering<A::Source, G>> {
    let (access, source) = Gathered::split(argument);
    // SAFETY: `Gathered` promises it.
    unsafe { Bound::new(access, Gathering { source, append, is_exact, _lends: PhantomData }) }
}

/// It owns the parts while the job runs, so those of a job that fails are dropped with it.
pub struct GatherView<G> {
    whole: NonNull<G>,
    append: bool,
    is_exact: bool,
    takes_turns: bool,
    calls: usize,
    home: Home<G>,
    parts: Parts<G>,
    /// In `parts`: a slot for each segment, and then a scratch slot for each if batches follow.
    slots: NonNull<Slot<G>>,
    /// The segments that have parts, which are none before `prepare`.
    segments: Range<usize>,
    /// Its lock also guards `whole`, which need not be `Sync`.
    turns: Option<Mutex<Turns<G>>>,
}

/// Where the parts go between jobs.
enum Home<G> {
    Cell(NonNull<Parts<G>>),
    Spares { came_from_there: bool },
}

struct Turns<G> {
    /// Those that batches of this job have filled.
    idle: PooledVec<G>,
    /// Those of an earlier job, which are renewed only if a thread comes to need them.
    stale: PooledVec<G>,
}

impl<G> GatherView<G> {
    /// # Safety
    ///
    /// `prepare` provided for this batch, and nobody else uses its slot for `'x`.
    #[inline(always)]
    unsafe fn slot<'x>(&self, Batch { segment, follows, .. }: Batch) -> &'x mut Slot<G> {
        debug_assert!(self.segments.contains(&segment));
        let position = if follows { self.segments.end + segment } else { segment };
        // SAFETY: the caller's promise.
        unsafe { self.slots.add(position).as_mut() }
    }

    /// What a direct batch adds to. Once there are turns it takes one too, as others read the whole.
    #[inline(always)]
    fn whole_for(&self, batch: Batch) -> Option<NonNull<G>>
    where
        G: Gather,
    {
        (batch.is_direct && self.turns().is_none()).then_some(self.whole)
    }

    #[inline(always)]
    fn turns(&self) -> Option<&Mutex<Turns<G>>>
    where
        G: Gather,
    {
        self.turns.as_ref().filter(|_| G::__COMMUTES)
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
        let (whole, kept) = unsafe { self.source.open() };
        let (parts, home) = match kept {
            Some(kept) => (mem::take(kept), Home::Cell(kept.into())),
            None => (Parts::default(), Home::Spares { came_from_there: false }),
        };
        GatherView {
            whole: whole.into(),
            append: self.append,
            is_exact: self.is_exact,
            takes_turns: false,
            calls: 0,
            home,
            parts,
            slots: NonNull::dangling(),
            segments: 0..0,
            turns: None,
        }
    }

    #[inline]
    unsafe fn survey(view: &mut Self::View, calls: usize, is_implicit: bool) -> PartCosts {
        // SAFETY: the source is open, and no batch has begun.
        let whole = unsafe { view.whole.as_ref() };
        if let Home::Spares { came_from_there } = &mut view.home
            && let Some(parts) = Parts::take_spare(whole, calls)
        {
            (view.parts, *came_from_there) = (parts, true);
        }
        (view.calls, view.takes_turns) = (calls, G::__COMMUTES && is_implicit);
        let (bytes, are_required) =
            (whole.__part_bytes(), !view.is_exact || view.parts.are_cold(calls));
        if view.takes_turns {
            PartCosts { per_batch: None, per_thread: bytes, are_required }
        } else {
            PartCosts { per_batch: Some(bytes), per_thread: 0, are_required }
        }
    }

    unsafe fn prepare(view: &mut Self::View, segmentation: Segmentation, done: usize) {
        // SAFETY: the source is open, and no batch is under way.
        let whole = unsafe { view.whole.as_ref() };
        let count = if segmentation.merges_within_segments { 2 } else { 1 } * segmentation.segments;
        if G::__COMMUTES && view.takes_turns {
            let stale = PooledVec::from_iter(view.parts.take_all());
            view.turns = Some(Mutex::new(Turns { idle: PooledVec::new(), stale }));
        } else {
            view.parts.slots(count)[done..].iter_mut().for_each(|slot| slot.renew(whole, false));
        }
        view.slots = NonNull::from(view.parts.slots(count)).cast();
        view.segments = done..segmentation.segments;
    }

    #[inline]
    unsafe fn begin(view: &Self::View, batch: Batch) {
        // SAFETY: one thread at a time is in a segment, and in a direct batch. Any other reads `whole`
        // only under the lock of the turns, and with turns no batch is lent the whole.
        unsafe {
            if let Some(mut whole) = view.whole_for(batch) {
                if batch.segment == 0 && !batch.follows && !view.append {
                    whole.as_mut().reset();
                }
            } else if let Some(turns) = view.turns() {
                let (mut turns, slot) = (turns.lock(), view.slot(batch));
                slot.0 = turns.idle.pop();
                if slot.0.is_none() {
                    slot.0 = turns.stale.pop();
                    slot.renew(view.whole.as_ref(), true);
                }
            } else if batch.follows {
                view.slot(batch).reset();
            }
        }
    }

    #[inline(always)]
    unsafe fn lend<'x>(view: &'x Self::View, _: Range<usize>, batch: Batch) -> Item<'x, Self>
    where
        Self: 'x,
    {
        // SAFETY: as above, and the item is gone before the batch's next step.
        unsafe {
            view.whole_for(batch).map_or_else(|| &mut **view.slot(batch), |mut it| it.as_mut())
        }
    }

    #[inline]
    unsafe fn end(view: &Self::View, batch: Batch) {
        // SAFETY: as above, and a batch that follows has another slot than its segment's first.
        unsafe {
            if let Some(turns) = view.turns() {
                turns.lock().idle.extend(view.slot(batch).0.take());
            } else if batch.follows && !batch.is_direct {
                view.slot(Batch { follows: false, ..batch }).merge(view.slot(batch));
            }
        }
    }

    #[inline]
    unsafe fn close(view: &mut Self::View, direct: usize) {
        let (calls, Range { start, end }) = (view.calls, view.segments.clone());
        let filled = match view.turns.as_mut().filter(|_| G::__COMMUTES) {
            Some(turns) => {
                let Turns { idle, stale } = turns.get_mut();
                let filled = Filled { calls, segments_in_whole: start, slots: 0..idle.len() };
                let slots = view.parts.slots(idle.len() + stale.len());
                let parts = idle.drain(..).chain(stale.drain(..));
                slots.iter_mut().zip(parts).for_each(|(slot, part)| slot.0 = Some(part));
                filled
            }
            None => Filled { calls, segments_in_whole: direct, slots: direct.min(end)..end },
        };
        // SAFETY: the source is open, and every batch has ended.
        let whole = unsafe { view.whole.as_mut() };
        view.parts.merge_into(whole, filled, view.append);
        let parts = mem::take(&mut view.parts);
        match view.home {
            // SAFETY: the source is open.
            Home::Cell(mut kept) => *unsafe { kept.as_mut() } = parts,
            Home::Spares { came_from_there } => {
                parts.leave_spare(whole, view.calls, came_from_there);
            }
        }
        whole.finish();
    }
}

// SAFETY: a thread touches only the slots of the segment that it is in, the whole only in a direct
// batch, and the rest under the lock. `G` is `Send`.
unsafe impl<S: GatherSource<G>, G: Gather> Concurrent for Gathering<S, G> {}
