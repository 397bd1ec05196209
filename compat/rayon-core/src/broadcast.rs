//! Running a closure once on each of a pool's threads.
//!
//! A thread that waits for a fork or a scope runs nothing else. So a broadcast that they wait for in
//! turn could never reach it, and is refused.
#![allow(unsafe_code)]

use std::cell::OnceCell;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::thread;

use piecework_core::sync::Mutex;

use crate::inbox::Task;
use crate::latch::Latch;
use crate::place::{Index, Level, Place};
use crate::registry::{Registry, Threads, abort_on_panic};
use crate::slots::Borrower;

/// Tells the closure of a [`broadcast`] which of its calls this is.
#[derive(Debug)]
pub struct BroadcastContext<'a> {
    index: usize,
    num_threads: usize,
    _on_one_thread: PhantomData<&'a *mut ()>,
}

impl BroadcastContext<'_> {
    /// The thread's index, which is below [`num_threads`](Self::num_threads).
    #[inline]
    pub fn index(&self) -> usize {
        self.index
    }

    /// How many calls the broadcast makes.
    #[inline]
    pub fn num_threads(&self) -> usize {
        self.num_threads
    }
}

/// Calls `op` on each of the current pool's threads, and returns the results in their order.
///
/// # Panics
///
/// Once all calls have ended, with the payload of one. And at once, within one of the same pool's
/// parallel iterators, joins or scoped tasks, or for a pool on Piecework's threads within a job.
#[track_caller]
pub fn broadcast<OP, R>(op: OP) -> Vec<R>
where
    OP: Fn(BroadcastContext<'_>) -> R + Sync,
    R: Send,
{
    broadcast_in(&Registry::with_current(Arc::clone), op)
}

/// Has `op` called on each of the current pool's threads, and returns at once. Its panics go where
/// those of [`spawn`](crate::spawn()) do.
pub fn spawn_broadcast<OP>(op: OP)
where
    OP: Fn(BroadcastContext<'_>) + Send + Sync + 'static,
{
    Registry::with_current(|registry| spawn_broadcast_in(registry, op));
}

#[track_caller]
pub(crate) fn broadcast_in<R: Send>(
    registry: &Arc<Registry>,
    op: impl Fn(BroadcastContext<'_>) -> R + Sync,
) -> Vec<R> {
    let outcomes = Vec::from_iter((0..registry.size).map(|_| Mutex::new(None)));
    let part = |context: BroadcastContext<'_>| {
        let outcome = &outcomes[context.index];
        *outcome.lock() = Some(catch_unwind(AssertUnwindSafe(|| op(context))));
    };
    let latch = Arc::default();
    // SAFETY: we wait for the latch, and do not unwind before.
    unsafe { post_awaited(registry, &latch, part) };
    abort_on_panic(|| registry.wait_on(&latch));
    let outcomes = outcomes.iter().map(|outcome| outcome.lock().take().expect("each part has run"));
    outcomes.collect::<Result<_, _>>().unwrap_or_else(|payload| resume_unwind(payload))
}

pub(crate) fn spawn_broadcast_in(
    registry: &Arc<Registry>,
    op: impl Fn(BroadcastContext<'_>) + Send + Sync + 'static,
) {
    let (own, lifeline) = (Arc::clone(registry), registry.lifeline());
    let part = move |context: BroadcastContext<'_>| {
        let _until_all_have_run = &lifeline;
        own.catch_for_handler(|| op(context));
    };
    post(registry, parts(registry, part).map(Task::detached).collect(), Part0::Unattended);
}

/// Posts a broadcast that a thread will wait for. If this unwinds, it has posted nothing.
///
/// # Safety
///
/// What `part` borrows stays valid until the latch has opened.
#[track_caller]
pub(crate) unsafe fn post_awaited(
    registry: &Arc<Registry>,
    latch: &Arc<Latch>,
    part: impl Fn(BroadcastContext<'_>) + Send + Sync,
) {
    let level = Place::with_in(registry, |place| place.map(Place::level));
    let is_top = level.unwrap_or_else(|| registry.callers_level()) == Level::Top;
    let Some(_shut) = latch.ticket().filter(|_| is_top) else {
        panic!(
            "on Piecework, rayon cannot wait for a broadcast within a parallel iterator, a join, a \
             scope's task or a job, since the threads that wait for those run nothing else; \
             broadcast before that work starts, or use `rayon::spawn_broadcast`"
        );
    };
    // SAFETY: the caller's promise.
    let task = |part| unsafe { Task::borrowing(latch.ticket().expect("it is shut"), part) };
    let part_0 = if registry.inbox_index() == Some(0) { Part0::Waiter } else { Part0::Unattended };
    post(registry, parts(registry, part).map(task).collect(), part_0);
}

/// A shared pool has a worker for each index but 0.
#[derive(PartialEq, Eq)]
enum Part0 {
    /// The thread that waits for the broadcast will run it.
    Waiter,
    Unattended,
}

fn post(registry: &Arc<Registry>, parts: Vec<Task>, part_0: Part0) {
    abort_on_panic(|| {
        registry.inbox.post_to_each(parts);
        registry.pool.broadcast(|| Registry::with_current(|registry| _ = serve(registry)));
        if matches!(registry.threads, Threads::Shared(_)) && part_0 == Part0::Unattended {
            let registry = Arc::clone(registry);
            thread::spawn(move || serve(&registry));
        }
    });
}

/// Runs the parts that are waiting for this thread. Returns whether there were any.
pub(crate) fn serve(registry: &Registry) -> bool {
    let serve_one = || registry.inbox_index().filter(|&index| registry.inbox.serve_index(index));
    std::iter::from_fn(serve_one).count() > 0
}

fn parts<F: Fn(BroadcastContext<'_>) + Send + Sync>(
    registry: &Arc<Registry>,
    part: F,
) -> impl Iterator<Item = impl FnOnce() + Send + use<F>> {
    let shared = Arc::new((Arc::clone(registry), part));
    (0..registry.size).map(move |index| {
        let shared = Arc::clone(&shared);
        move || {
            let (registry, part) = &*shared;
            let num_threads = registry.size;
            let context = || BroadcastContext { index, num_threads, _on_one_thread: PhantomData };
            run_as(registry, index, || part(context()));
            // The last one drops the user's closure.
            piecework_core::contain(|| drop(shared));
        }
    })
}

fn run_as(registry: &Arc<Registry>, index: usize, work: impl FnOnce() + Send) {
    let Threads::Shared(slots) = &registry.threads else {
        return registry.run(Some(Level::Top), Borrower::ANYONE, work);
    };
    Place::with_in(registry, |place| {
        let _loan = place.and_then(|place| place.lend(Borrower::ANYONE));
        let slot = Index::Slot(slots, OnceCell::from(slots.take_index(index)));
        Place::new(registry, slot, Level::Top).enter(work);
    });
}
