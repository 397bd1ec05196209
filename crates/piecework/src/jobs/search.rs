//! A parallel search for the first call that gives a result.
//!
//! All threads take their calls from one cursor, so they work side by side at the front. The calls
//! are searched in *stages* that grow, each of them a loop. So an early hit ends the search before it
//! has troubled another thread, and a late one leaves few of a loop's units to count off.
#![allow(unsafe_code)]

use std::any::type_name;
use std::marker::PhantomData;
use std::num::NonZero;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use piecework_core::loops::{Loop, Pace, Slicing};
use piecework_core::sync::{AtomicUsize, Mutex, Padded};
use piecework_core::tuning::{FIRST_STAGE, STAGE_GROWTH};
use piecework_core::{Cancelled, contain};

use super::Job;
use super::batching::Tuning;
use super::declared::Declared;
use super::work::Work;
use crate::args::{Batch, EachArguments, Element, Item, Iterated, Lengths, Segmentation};
use crate::identity::keep_apart;

/// A parallel job that returns the result of the lowest index for which a closure gives one.
///
/// It takes what [`for_each`](super::for_each) takes, and stops early. The closure is called once
/// for every index up to that one, and for some of those after it. Which, depends on timing, but
/// their results and their panics are ignored.
///
/// ```
/// use piecework::prelude::*;
///
/// let health = Tracked::new(vec![5, 3, 0, 8, 0]);
/// let dead = piecework::find_map((.., &health), |(i, health)| (*health == 0).then_some(i));
/// assert_eq!(dead.run(), Some(2));
/// ```
#[inline]
pub fn find_map<'env, A, F, R>(arguments: A, body: F) -> impl Job<'env, Output = Option<R>>
where
    A: EachArguments<'env>,
    F: Fn(Element<'_, A::Parameters>) -> Option<R> + Send + Sync + 'env,
    R: Send + 'env,
{
    let (access, parameters) = arguments.bind().into_parts();
    let work = FindMap { parameters, body, tuning: Tuning::default(), _result: PhantomData };
    Declared::new(type_name::<F>(), access, work)
}

struct FindMap<P, F, R> {
    parameters: P,
    body: F,
    tuning: Tuning,
    _result: PhantomData<fn() -> R>,
}

impl<P, F, R> Work for FindMap<P, F, R>
where
    P: Iterated,
    F: Fn(Element<'_, P>) -> Option<R> + Send + Sync,
    R: Send,
{
    type Output = Option<R>;

    fn tuning(&mut self) -> Option<&mut Tuning> {
        Some(&mut self.tuning)
    }

    unsafe fn run(&mut self) -> Result<Option<R>, Cancelled> {
        const { assert!(!P::GATHERS, "a search has no batches to begin and end") };
        let mut lengths = Lengths::new(&[]);
        // SAFETY: the caller's promise.
        let mut view = unsafe { self.parameters.open(&mut lengths) };
        let len = lengths.agreed();
        // SAFETY: the protocol's next step.
        unsafe { P::prepare(&mut view, Segmentation::ONCE, 0) };
        let mut search = Search::<P, F, R> {
            view,
            body: &self.body,
            cursor: Padded(AtomicUsize::new(0)),
            hit_at: AtomicUsize::new(usize::MAX),
            hit: Mutex::new(None),
        };
        // Each stage of each search has a history of its own.
        let (mut start, mut site) = (0, Self::run as unsafe fn(_) -> _ as usize);
        while start < len && search.hit.get_mut().is_none() {
            let end = start.saturating_mul(STAGE_GROWTH).max(FIRST_STAGE).min(len);
            Loop {
                units: end - start,
                calls: end - start,
                grain: self.tuning.batch_size.map_or(1, NonZero::get),
                bytes_per_thread: 0,
                of_tasks: self.tuning.batch_size == Some(NonZero::<usize>::MIN),
                max_threads: self.tuning.max_threads.map_or(usize::MAX, NonZero::get),
                site,
                // SAFETY: a loop gives each unit at most once, and the stages have `len` in all.
                body: &|units, pace| unsafe { search.advance(units.len(), pace) },
            }
            .run()?;
            (start, site) = (end, site + 1);
        }
        // SAFETY: the loops have returned `Ok`, so every call has ended.
        unsafe { P::close(&mut search.view, 0) };
        Ok(search.hit.get_mut().take().map(|hit| hit.unwrap_or_else(|panic| resume_unwind(panic))))
    }
}

struct Search<'a, P: Iterated, F, R> {
    view: P::View,
    body: &'a F,
    /// The first call that no thread has taken.
    cursor: Padded<AtomicUsize>,
    /// Where the slice of `hit` starts. Slices do not overlap, so that puts hits in order. It is
    /// written under the lock.
    hit_at: AtomicUsize,
    /// A panic is a hit too, since an earlier one would have kept a plain loop from it.
    hit: Mutex<Option<thread::Result<R>>>,
}

// SAFETY: that is what `Concurrent` promises of the view, and the bounds of the rest.
unsafe impl<P: Iterated, F: Sync, R: Send> Sync for Search<'_, P, F, R> {}

impl<P: Iterated, F: Fn(Element<'_, P>) -> Option<R>, R> Search<'_, P, F, R> {
    /// Takes the next `count` calls, and makes those that are not behind a hit.
    ///
    /// # Safety
    ///
    /// The view is prepared, and the counts add up to no more than its length.
    unsafe fn advance(&self, count: usize, pace: &mut Pace<'_>) -> Result<(), Cancelled> {
        let start = self.cursor.fetch_add(count, Relaxed);
        let mut calls = start..start + count;
        // Calls that are passed over count towards the pace, which so learns how long a stage takes.
        while let Some(slice) = pace.next_slice(&mut calls, Slicing::Anywhere)? {
            let start = slice.start;
            if start < self.hit_at.load(Relaxed) {
                // SAFETY: the cursor gives each call once, and none beyond the length.
                let search = || unsafe { self.first_in(slice) };
                if let Some(hit) = catch_unwind(AssertUnwindSafe(search)).transpose() {
                    self.keep_if_first(start, hit);
                }
            }
        }
        Ok(())
    }

    /// # Safety
    ///
    /// The view is prepared, and `calls` are some of its own that have not been made.
    #[inline]
    unsafe fn first_in(&self, mut calls: Range<usize>) -> Option<R> {
        let mut found = None;
        while found.is_none() && !calls.is_empty() {
            let run = calls.start..P::run_end(&self.view, calls.clone());
            calls.start = run.end;
            // SAFETY: the caller's promise. The item is lent for that many calls.
            found = unsafe {
                let (count, item) = (run.len(), P::lend(&self.view, run, Batch::default()));
                __piecework_closure_entry::<F, P, R>(self.body, count, item)
            };
        }
        found
    }

    fn keep_if_first(&self, start: usize, hit: thread::Result<R>) {
        let mut first = self.hit.lock();
        let later = if start < self.hit_at.load(Relaxed) {
            self.hit_at.store(start, Relaxed);
            first.replace(hit)
        } else {
            Some(hit)
        };
        drop(first);
        contain(|| drop(later));
    }
}

/// `cargo piecework` finds closure jobs by this name.
///
/// # Safety
///
/// `item` was lent for `count` calls.
#[inline(never)]
unsafe fn __piecework_closure_entry<'x, Body, P, R>(
    body: &Body,
    count: usize,
    item: Item<'x, P>,
) -> Option<R>
where
    Body: Fn(Element<'x, P>) -> Option<R>,
    P: Iterated + 'x,
{
    keep_apart(body);
    let (mut data, layout) = P::unpack(item);
    // SAFETY: each index of the batch comes once.
    (0..count).find_map(|index| body(unsafe { P::element(&mut data, &layout, index) }))
}
