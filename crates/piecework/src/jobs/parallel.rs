//! Making the calls of a parallel job, batch by batch, on this thread and on others.
#![allow(unsafe_code)]

use std::convert::Infallible;
use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use piecework_core::Cancelled;
use piecework_core::loops::{Brief, Loop, Pace, Slicing};
use piecework_core::tuning::{LEAST_LANED_GRAIN, LONGEST_WHOLE_BATCH};

use super::batching::{Batching, Tuning, Weights};
use crate::args::{Batch, Concurrent, Item, PartCosts};
use crate::cpu::copies::{Choices, CopyId};
use crate::cpu::tuner::{Chooser, in_one_slice};
use crate::lanes::BLOCK;

/// Runs the calls of one batch.
pub trait BatchBody<P: Concurrent>: Send + Sync {
    /// The copies of its loop. A closure is compiled once, and has none to choose from.
    const CHOICES: Option<Choices> = None;
    const HAS_CHOICE: bool = matches!(Self::CHOICES, Some(choices) if !choices.is_one());
    const HAS_LANES: bool = matches!(Self::CHOICES, Some(choices) if choices.has_lanes);

    /// # Safety
    ///
    /// `item` was lent for a batch of `count` calls.
    unsafe fn call(&self, copy: CopyId, count: usize, item: Item<'_, P>);
}

/// Takes a view from `open` to `close`. `BATCHED` says whether the body sees where batches end.
///
/// # Safety
///
/// The view has just been opened, and `len` is the agreed length.
#[inline(always)]
pub(super) unsafe fn run_calls<P: Concurrent, B: BatchBody<P>, const BATCHED: bool>(
    view: &mut P::View,
    len: usize,
    body: &B,
    tuning: Tuning,
) -> Result<(), Cancelled> {
    let is_implicit = tuning.is_implicit(BATCHED);
    // SAFETY: the protocol's next step.
    let costs = P::GATHERS.then(|| unsafe { P::survey(view, len, is_implicit) });
    let batching = Batching::new(len, tuning, BATCHED, costs);
    let calls = Calls::<P, B, BATCHED> {
        view,
        body,
        batching,
        tuning,
        allows_direct: tuning.batch_size.is_none() && costs.is_some_and(|it| !it.are_required),
        direct_units: AtomicUsize::new(0),
    };
    let (units, weight) = calls.size(len);
    // SAFETY: the protocol. Where there is a gather, a unit is a segment. Until the loop is shared all
    // its units are in front, and so direct if they may be. Each is given once.
    unsafe {
        if !calls.allows_direct() {
            P::prepare(calls.view, batching.segmentation(), 0);
        }
        let mut done = calls.run_if_brief(units, weight);
        if done < units {
            let costs = costs.unwrap_or_default();
            done = calls.in_loop(units, weight, costs, &|work| work.run_alone(done))?;
            if done < units {
                if calls.allows_direct() {
                    P::prepare(calls.view, batching.segmentation(), done);
                }
                calls
                    .in_loop(units, weight, costs, &|work| work.run_shared(done).map(|()| units))?;
            }
        }
        P::close(calls.view, calls.direct_units.into_inner());
    }
    Ok(())
}

/// A job whose view is open.
struct Calls<'a, P: Concurrent, B, const BATCHED: bool> {
    view: &'a mut P::View,
    body: &'a B,
    batching: Batching,
    tuning: Tuning,
    allows_direct: bool,
    /// Only the thread that is in front writes it, and it is read after the loop.
    direct_units: AtomicUsize,
}

// SAFETY: that is what `Concurrent` promises of the calls that `for_each_batch` and `call` make.
unsafe impl<P: Concurrent, B: Sync, const BATCHED: bool> Sync for Calls<'_, P, B, BATCHED> {}

impl<P: Concurrent, B: BatchBody<P>, const BATCHED: bool> Calls<'_, P, B, BATCHED> {
    /// Each job, and each of its specialisations, has its own instance of this function.
    #[inline(always)]
    fn site() -> usize {
        Self::in_loop as unsafe fn(_, _, _, _, _) -> _ as usize
    }

    #[inline(always)]
    fn allows_direct(&self) -> bool {
        P::GATHERS && self.allows_direct
    }

    #[inline(always)]
    fn is_of_tasks(&self) -> bool {
        self.tuning.batch_size == Some(NonZero::<usize>::MIN)
    }

    /// The loop's units and calls. Uneven rows are shared out and paced by their weight, as if each
    /// unit of it were a call.
    #[inline(always)]
    fn size(&self, len: usize) -> (usize, usize) {
        let weight = self.weights().map(|weights| weights.units());
        weight.map_or((self.batching.units(), len), |weight| (weight, weight))
    }

    #[inline(always)]
    fn weights(&self) -> Option<Weights<impl Fn(usize) -> usize>> {
        let (true, Batching::Free { len }) = (P::UNEVEN, self.batching) else { return None };
        // SAFETY: the view is open, and that is its length.
        let before = move |call: usize| unsafe { P::weight_before(self.view, call.min(len)) };
        Some(Weights { len, before })
    }

    /// # Safety
    ///
    /// As for [`Self::for_each_batch`], of the units that it says it has run.
    #[inline(always)]
    unsafe fn run_if_brief(&self, units: usize, calls: usize) -> usize {
        if self.is_of_tasks() || B::HAS_LANES {
            return 0;
        }
        let Some(brief) = Brief::new(Self::site(), calls) else { return 0 };
        // To a trial all of it is one slice, since its pieces are too short to tell copies apart.
        in_one_slice(
            Self::site(),
            B::CHOICES,
            calls,
            #[inline(always)]
            |copy| {
                // SAFETY: the caller's promise.
                brief.run(units, |units| unsafe {
                    let Ok(()) = self.for_each_batch(units, true, |calls, batch| {
                        self.call(copy, calls, batch);
                        Ok::<_, Infallible>(())
                    });
                })
            },
        )
    }

    /// Has `run` run some of the job's loop, and say how far it got.
    ///
    /// # Safety
    ///
    /// As for [`Self::for_each_batch`], of the units that are run.
    #[inline(never)]
    unsafe fn in_loop(
        &self,
        units: usize,
        calls: usize,
        costs: PartCosts,
        run: &dyn Fn(&Loop<'_>) -> Result<usize, Cancelled>,
    ) -> Result<usize, Cancelled> {
        run(&Loop {
            units,
            calls,
            grain: if B::HAS_LANES { laned_grain(calls) } else { 1 },
            of_tasks: self.is_of_tasks(),
            max_threads: self.tuning.max_threads.map_or(usize::MAX, NonZero::get),
            bytes_per_thread: costs.per_thread,
            site: Self::site(),
            // SAFETY: the caller's promise.
            body: &|units, pace| unsafe { self.run_chunk(units, pace) },
        })
    }

    /// # Safety
    ///
    /// As for [`Self::for_each_batch`].
    #[inline(always)]
    unsafe fn run_chunk(&self, units: Range<usize>, pace: &mut Pace<'_>) -> Result<(), Cancelled> {
        let is_whole = self.tuning.batch_size.is_some_and(|size| size.get() <= LONGEST_WHOLE_BATCH);
        let slicing = if BATCHED || is_whole { Slicing::Never } else { Slicing::Anywhere };
        let mut chooser = Chooser::new(Self::site(), B::CHOICES);
        // SAFETY: the caller's promise, and the slices of a batch are disjoint.
        unsafe {
            self.for_each_batch(units, pace.is_in_front(), |mut calls, batch| {
                while let Some(slice) = pace.next_slice(&mut calls, slicing)? {
                    let (copy, weight) = (chooser.begin_slice(B::HAS_CHOICE), slice.len());
                    self.call(copy, slice, batch);
                    chooser.end_slice(B::HAS_CHOICE, weight);
                }
                Ok(())
            })?;
        }
        chooser.end();
        Ok(())
    }

    /// Begins and ends each batch of `units`, and in between has `make` make its calls.
    ///
    /// # Safety
    ///
    /// No unit is given twice. If they are in front, all units before them have ended. The view is
    /// prepared, unless they are in front and may be direct.
    #[inline(always)]
    unsafe fn for_each_batch<E>(
        &self,
        units: Range<usize>,
        are_in_front: bool,
        mut make: impl FnMut(Range<usize>, Batch) -> Result<(), E>,
    ) -> Result<(), E> {
        let is_direct = self.allows_direct() && are_in_front;
        if is_direct {
            self.direct_units.store(units.end, Relaxed);
        }
        let batching = if is_direct && !BATCHED { self.batching.joined() } else { self.batching };
        for (calls, batch) in batching.batches(units, is_direct) {
            // SAFETY: the protocol's steps for a batch. Different units have different segments.
            unsafe {
                P::begin(self.view, batch);
                make(calls, batch)?;
                P::end(self.view, batch);
            }
        }
        Ok(())
    }

    /// # Safety
    ///
    /// The batch has begun, and `slice` is a part of it that has not been run.
    #[inline(always)]
    unsafe fn call(&self, copy: CopyId, slice: Range<usize>, batch: Batch) {
        let mut calls = self.weights().map_or(slice.clone(), |weights| weights.calls(slice));
        while !calls.is_empty() {
            let run = calls.start..P::run_end(self.view, calls.clone());
            calls.start = run.end;
            // SAFETY: the caller's promise. Different units have disjoint calls, within the length.
            unsafe { self.body.call(copy, run.len(), P::lend(self.view, run, batch)) };
        }
    }
}

/// Lanes do best on whole blocks, but a short job is still shared among all threads.
fn laned_grain(calls: usize) -> usize {
    match crate::worker_count() {
        0 => BLOCK,
        workers => (calls / (2 * (workers + 1)) + 1).next_multiple_of(LEAST_LANED_GRAIN).min(BLOCK),
    }
}
