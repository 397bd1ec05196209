//! Calling a job's body with its parameters: once, or batch by batch on many threads.
#![allow(unsafe_code)]

use std::convert::Infallible;
use std::num::NonZero;
use std::ops::Range;

use piecework_core::Cancelled;
use piecework_core::loops::{self, Loop, Pace, Slicing};
use piecework_core::tuning::{LEAST_LANED_GRAIN, LONGEST_WHOLE_BATCH};

use super::batching::{Batching, Tuning, Weights};
use crate::args::{Batch, Concurrent, Grouping, Item, Lengths, Parameter};
use crate::cpu::copies::{Choices, CopyId};
use crate::cpu::tuner::{Chooser, best_copy};
use crate::lanes::BLOCK;

/// A job's parameters and its body.
pub trait Work: Send {
    type Output;

    /// `None` for a job that has no batches to tune.
    fn tuning(&mut self) -> Option<&mut Tuning>;

    /// # Safety
    ///
    /// Called at most once, while the containers of the parameters' `Access` are alive, after the
    /// jobs that it named have finished, and before any that follow this one have started.
    unsafe fn run(&mut self) -> Result<Self::Output, Cancelled>;
}

pub struct Once<P, F> {
    pub(super) parameters: P,
    pub(super) body: Option<F>,
}

impl<P: Parameter, F: FnOnce(Item<'_, P>) -> R + Send, R> Work for Once<P, F> {
    type Output = R;

    fn tuning(&mut self) -> Option<&mut Tuning> {
        None
    }

    #[inline]
    unsafe fn run(&mut self) -> Result<R, Cancelled> {
        let body = self.body.take().expect("a job runs once");
        let batch = Batch::default();
        // SAFETY: the caller's promise, and these are the protocol's steps for one batch. Its range
        // is empty, which is within any length.
        unsafe {
            let mut view = self.parameters.open(&mut Lengths::new(&[]));
            P::prepare(&mut view, Grouping::ONCE);
            P::begin(&view, batch);
            let output = body(P::lend(&view, 0..0, batch));
            P::end(&view, batch);
            P::close(&mut view);
            Ok(output)
        }
    }
}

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

/// `BATCHED` says whether the body sees where batches end.
pub struct Parallel<P, B, const BATCHED: bool> {
    pub(super) parameters: P,
    pub(super) body: B,
    pub(super) iterated_names: &'static [&'static str],
    pub(super) tuning: Tuning,
}

struct SharedView<P: Concurrent>(P::View);

// SAFETY: that is what `Concurrent` promises of the calls that `run_units` makes.
unsafe impl<P: Concurrent> Sync for SharedView<P> {}

impl<P: Concurrent> SharedView<P> {
    /// # Safety
    ///
    /// The view is open, and `len` is the agreed length.
    #[inline]
    unsafe fn weights(&self, len: usize) -> Weights<impl Fn(usize) -> usize> {
        // SAFETY: the caller's promise.
        let before = move |call: usize| unsafe { P::weight_before(&self.0, call.min(len)) };
        Weights { len, before }
    }

    /// Begins and ends each batch of `units`, and in between has `make` make its calls.
    ///
    /// # Safety
    ///
    /// The view is prepared for `batching`, and no unit is given twice.
    #[inline(always)]
    unsafe fn for_each_batch<E>(
        &self,
        batching: Batching,
        units: Range<usize>,
        mut make: impl FnMut(Range<usize>, Batch) -> Result<(), E>,
    ) -> Result<(), E> {
        for (calls, batch) in batching.batches(units) {
            // SAFETY: the protocol's steps for a batch. Different units have different groups.
            unsafe {
                P::begin(&self.0, batch);
                make(calls, batch)?;
                P::end(&self.0, batch);
            }
        }
        Ok(())
    }

    /// # Safety
    ///
    /// The batch has begun, and `slice` is a part of it that has not been run.
    #[inline(always)]
    unsafe fn call(
        &self,
        body: &impl BatchBody<P>,
        copy: CopyId,
        batching: Batching,
        slice: Range<usize>,
        batch: Batch,
    ) {
        // SAFETY: the caller's promise. Different units have disjoint calls, within the agreed length.
        unsafe {
            let mut calls = match batching {
                Batching::Free { len } if P::UNEVEN => self.weights(len).calls(slice),
                _ => slice,
            };
            while !calls.is_empty() {
                let run = calls.start..P::run_end(&self.0, calls.clone());
                calls.start = run.end;
                body.call(copy, run.len(), P::lend(&self.0, run, batch));
            }
        }
    }
}

impl<P: Concurrent, B: BatchBody<P>, const BATCHED: bool> Work for Parallel<P, B, BATCHED> {
    type Output = ();

    fn tuning(&mut self) -> Option<&mut Tuning> {
        Some(&mut self.tuning)
    }

    unsafe fn run(&mut self) -> Result<(), Cancelled> {
        let mut lengths = Lengths::new(self.iterated_names);
        // SAFETY: the caller's promise.
        let mut view = SharedView::<P>(unsafe { self.parameters.open(&mut lengths) });
        let len = lengths.agreed();
        let is_implicit = self.tuning.is_implicit(BATCHED);
        // SAFETY: the protocol's next step.
        let costs = P::GATHERS.then(|| unsafe { P::costs(&view.0, is_implicit) });
        let batching = Batching::new(len, self.tuning, BATCHED, costs);
        // SAFETY: the protocol's next step. Where there is a gather, a unit is a group.
        unsafe { P::prepare(&mut view.0, batching.grouping(is_implicit)) };
        // Uneven rows are shared out and paced by their weight, as if each unit of it were a call.
        let (units, calls) = if P::UNEVEN && matches!(batching, Batching::Free { .. }) {
            // SAFETY: the view is open.
            let weight = unsafe { view.weights(len) }.units();
            (weight, weight)
        } else {
            (batching.units(), len)
        };

        let (shared, body, tuning) = (&view, &self.body, self.tuning);
        // Each job, and each of its specialisations, has its own instance of this function.
        let site = || Self::run as unsafe fn(_) -> _ as usize;
        let of_tasks = tuning.batch_size == Some(NonZero::<usize>::MIN);

        let mut done = 0;
        if !of_tasks && !B::HAS_LANES {
            let copy = if B::HAS_CHOICE { best_copy(site()) } else { CopyId::BASELINE };
            // SAFETY: each unit is given at most once, here or below.
            done = loops::run_if_brief(site(), units, calls, |units| unsafe {
                let Ok(()) = shared.for_each_batch(batching, units, |calls, batch| {
                    shared.call(body, copy, batching, calls, batch);
                    Ok::<_, Infallible>(())
                });
            });
        }
        if done < units {
            let is_whole = tuning.batch_size.is_some_and(|size| size.get() <= LONGEST_WHOLE_BATCH);
            let slicing = if BATCHED || is_whole { Slicing::Never } else { Slicing::Anywhere };
            let run_paced = move |units, pace: &mut Pace<'_>| {
                let mut chooser = Chooser::new(site(), B::CHOICES);
                // SAFETY: as above, and the slices of a batch are disjoint.
                unsafe {
                    shared.for_each_batch(batching, units, |mut calls, batch| {
                        while let Some(slice) = pace.next_slice(&mut calls, slicing)? {
                            let (copy, weight) = (chooser.begin_slice(B::HAS_CHOICE), slice.len());
                            shared.call(body, copy, batching, slice, batch);
                            chooser.end_slice(B::HAS_CHOICE, weight);
                        }
                        Ok(())
                    })?;
                }
                chooser.end();
                Ok(())
            };
            Loop {
                units,
                calls,
                grain: if B::HAS_LANES { laned_grain(calls) } else { 1 },
                of_tasks,
                max_threads: tuning.max_threads.map_or(usize::MAX, NonZero::get),
                bytes_per_thread: costs.map_or(0, |costs| costs.per_thread),
                site: site(),
                body: &run_paced,
            }
            .run(done)?;
        }
        // SAFETY: the loop has returned `Ok`, so every batch has ended.
        unsafe { P::close(&mut view.0) };
        Ok(())
    }
}

/// Lanes do best on whole blocks, but a short job is still shared among all threads.
fn laned_grain(calls: usize) -> usize {
    match crate::worker_count() {
        0 => BLOCK,
        workers => (calls / (2 * (workers + 1)) + 1).next_multiple_of(LEAST_LANED_GRAIN).min(BLOCK),
    }
}
