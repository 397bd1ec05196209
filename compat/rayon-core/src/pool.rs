//! The handle of a pool, and questions about the current one.

use std::error::Error;
use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use piecework_core::hosted::{self, Reach};

use crate::broadcast::{self, BroadcastContext};
use crate::place::Place;
use crate::registry::{Lifeline, Registry};
use crate::scope::{Scope, ScopeFifo};
use crate::slots::Borrower;
use crate::spawn::spawn_in;

/// A pool with threads of its own. They end once it is dropped and its spawned work is done.
pub struct ThreadPool {
    pub(crate) registry: Arc<Registry>,
    pub(crate) _lifeline: Arc<Lifeline>,
}

/// What came of [`yield_now`] or [`yield_local`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yield {
    /// It found work, and ran it.
    Executed,
    /// It found none.
    Idle,
}

impl ThreadPool {
    /// Builds a pool.
    #[deprecated(note = "use `ThreadPoolBuilder::build`")]
    #[allow(deprecated)]
    pub fn new(configuration: crate::Configuration) -> Result<ThreadPool, Box<dyn Error>> {
        configuration.build()
    }

    /// Runs `op` on one of the pool's threads, where this is the current pool, and waits for it.
    pub fn install<OP, R>(&self, op: OP) -> R
    where
        OP: FnOnce() -> R + Send,
        R: Send,
    {
        self.registry.run(None, Borrower::ANYONE, op)
    }

    /// [`broadcast`](crate::broadcast()) in this pool.
    #[track_caller]
    pub fn broadcast<OP, R>(&self, op: OP) -> Vec<R>
    where
        OP: Fn(BroadcastContext<'_>) -> R + Sync,
        R: Send,
    {
        broadcast::broadcast_in(&self.registry, op)
    }

    /// How many threads it has.
    #[inline]
    pub fn current_num_threads(&self) -> usize {
        self.registry.size
    }

    /// The calling thread's index, if it is one of this pool's.
    #[inline]
    pub fn current_thread_index(&self) -> Option<usize> {
        self.if_current(current_thread_index)
    }

    /// [`current_thread_has_pending_tasks`], if the calling thread is one of this pool's.
    pub fn current_thread_has_pending_tasks(&self) -> Option<bool> {
        self.if_current(current_thread_has_pending_tasks)
    }

    /// [`join`](crate::join()) in this pool.
    pub fn join<A, B, RA, RB>(&self, oper_a: A, oper_b: B) -> (RA, RB)
    where
        A: FnOnce() -> RA + Send,
        B: FnOnce() -> RB + Send,
        RA: Send,
        RB: Send,
    {
        self.install(|| crate::join(oper_a, oper_b))
    }

    /// [`scope`](crate::scope()) in this pool.
    pub fn scope<'scope, OP, R>(&self, op: OP) -> R
    where
        OP: FnOnce(&Scope<'scope>) -> R + Send,
        R: Send,
    {
        self.install(|| self.in_place_scope(op))
    }

    /// [`scope_fifo`](crate::scope_fifo) in this pool.
    pub fn scope_fifo<'scope, OP, R>(&self, op: OP) -> R
    where
        OP: FnOnce(&ScopeFifo<'scope>) -> R + Send,
        R: Send,
    {
        self.install(|| self.in_place_scope_fifo(op))
    }

    /// [`in_place_scope`](crate::in_place_scope), with tasks that run in this pool.
    pub fn in_place_scope<'scope, OP, R>(&self, op: OP) -> R
    where
        OP: FnOnce(&Scope<'scope>) -> R,
    {
        Scope::open_in(&self.registry, op)
    }

    /// [`in_place_scope_fifo`](crate::in_place_scope_fifo), with tasks that run in this pool.
    pub fn in_place_scope_fifo<'scope, OP, R>(&self, op: OP) -> R
    where
        OP: FnOnce(&ScopeFifo<'scope>) -> R,
    {
        ScopeFifo::open_in(&self.registry, op)
    }

    /// [`spawn`](crate::spawn()) in this pool.
    #[track_caller]
    pub fn spawn<OP: FnOnce() + Send + 'static>(&self, op: OP) {
        spawn_in(&self.registry, Location::caller(), op);
    }

    /// [`spawn_fifo`](crate::spawn_fifo) in this pool.
    #[track_caller]
    pub fn spawn_fifo<OP: FnOnce() + Send + 'static>(&self, op: OP) {
        self.spawn(op);
    }

    /// [`spawn_broadcast`](crate::spawn_broadcast) in this pool.
    pub fn spawn_broadcast<OP>(&self, op: OP)
    where
        OP: Fn(BroadcastContext<'_>) + Send + Sync + 'static,
    {
        broadcast::spawn_broadcast_in(&self.registry, op);
    }

    /// [`yield_now`], if the calling thread is one of this pool's.
    pub fn yield_now(&self) -> Option<Yield> {
        self.if_current(yield_now)
    }

    /// [`yield_local`], if the calling thread is one of this pool's.
    pub fn yield_local(&self) -> Option<Yield> {
        self.if_current(yield_local)
    }

    fn if_current<R>(&self, ask: fn() -> Option<R>) -> Option<R> {
        Place::with_in(&self.registry, |place| place.and_then(|_| ask()))
    }
}

impl fmt::Debug for ThreadPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadPool")
            .field("num_threads", &self.registry.size)
            .finish_non_exhaustive()
    }
}

/// The most threads that a pool can have. A request for more gets this many.
pub fn max_num_threads() -> usize {
    piecework_core::tuning::MOST_WORKERS_FROM_ENVIRONMENT
}

/// How many threads the current pool has. Outside any, that is the global pool, which this starts.
#[inline]
pub fn current_num_threads() -> usize {
    Registry::with_current(|registry| registry.size)
}

/// The calling thread's index in its pool, or `None` outside any.
///
/// It is below [`current_num_threads`], and no other thread runs the pool's closures under it.
#[inline]
pub fn current_thread_index() -> Option<usize> {
    Place::with(|place| place.map(Place::index))
}

/// Whether work that the calling thread has queued is still there, or `None` outside any pool.
pub fn current_thread_has_pending_tasks() -> Option<bool> {
    Place::with(|place| place.map(|place| hosted::has_own_entries(&place.registry.pool)))
}

/// Runs one piece of the pool's queued work, or returns `None` outside any pool.
pub fn yield_now() -> Option<Yield> {
    yield_within(Reach::Pool)
}

/// As [`yield_now`], for work that the calling thread has queued or been sent.
pub fn yield_local() -> Option<Yield> {
    yield_within(Reach::OwnQueue)
}

fn yield_within(reach: Reach) -> Option<Yield> {
    Place::with(|place| {
        let registry = place?.registry;
        let has_run = broadcast::serve(registry) || hosted::run_one(&registry.pool, reach);
        Some(if has_run { Yield::Executed } else { Yield::Idle })
    })
}
