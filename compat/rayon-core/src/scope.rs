//! Scopes, whose tasks are jobs that borrow.
//!
//! # Rules
//!
//! 1. `open` does not return or unwind until its latch has opened, and then its Piecework scope has
//!    ended. So a task that has a ticket, or that was adopted, may borrow the scope and for `'scope`.
//! 2. Only the body and such tasks have a reference to the scope.
#![allow(unsafe_code)]

use std::any::Any;
use std::collections::VecDeque;
use std::fmt;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};
use std::ptr::NonNull;
use std::sync::{Arc, OnceLock};

use piecework_core::scope::Scope as Jobs;
use piecework_core::sync::Mutex;
use piecework_core::{contain, hosted};

use crate::broadcast::{self, BroadcastContext};
use crate::latch::Latch;
use crate::place::{Level, Place};
use crate::registry::{Registry, Threads, abort_on_panic};
use crate::slots::Borrower;
use crate::spawn::schedule;

/// Where tasks are spawned that borrow for `'scope`. See [`scope`].
pub struct Scope<'scope> {
    registry: Arc<Registry>,
    /// Unset where the owner may not run the tasks. They then take tickets instead.
    jobs: OnceLock<Borrowed<Jobs<'static>>>,
    latch: Arc<Latch>,
    first_panic: Mutex<Option<Box<dyn Any + Send>>>,
    /// Invariant, so that it cannot shrink to let in a shorter borrow.
    _scope: PhantomData<fn(&'scope ()) -> &'scope ()>,
}

type Queued<'scope> = Box<dyn FnOnce(&ScopeFifo<'scope>) + Send + 'scope>;

/// A [`Scope`] whose tasks start in the order in which they were spawned.
pub struct ScopeFifo<'scope> {
    scope: Scope<'scope>,
    /// There is a job for each, which runs the oldest.
    queue: Mutex<VecDeque<Queued<'scope>>>,
}

/// A reference whose lifetime the rules answer for.
struct Borrowed<T>(NonNull<T>);

// SAFETY: it stands for a `&T`.
unsafe impl<T: Sync> Send for Borrowed<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Borrowed<T> {}

impl<T> Borrowed<T> {
    /// # Safety
    ///
    /// The value is alive for `'a`.
    unsafe fn get<'a>(&self) -> &'a T {
        // SAFETY: the caller's promise.
        unsafe { self.0.as_ref() }
    }
}

/// Calls `op` in the current pool with a scope, and waits for all the tasks that are spawned in it.
///
/// # Panics
///
/// After the wait, with the payload of `op` or of a task.
pub fn scope<'scope, OP, R>(op: OP) -> R
where
    OP: FnOnce(&Scope<'scope>) -> R + Send,
    R: Send,
{
    Registry::with_current(|registry| registry.run(None, Borrower::ANYONE, || in_place_scope(op)))
}

/// As [`scope`], with tasks that start in the order in which they were spawned.
pub fn scope_fifo<'scope, OP, R>(op: OP) -> R
where
    OP: FnOnce(&ScopeFifo<'scope>) -> R + Send,
    R: Send,
{
    let open = || in_place_scope_fifo(op);
    Registry::with_current(|registry| registry.run(None, Borrower::ANYONE, open))
}

/// As [`scope`], but `op` runs on the calling thread, which stays outside the pool if it was.
pub fn in_place_scope<'scope, OP, R>(op: OP) -> R
where
    OP: FnOnce(&Scope<'scope>) -> R,
{
    Registry::with_current(|registry| Scope::open_in(registry, op))
}

/// As [`in_place_scope`], with tasks that start in the order in which they were spawned.
pub fn in_place_scope_fifo<'scope, OP, R>(op: OP) -> R
where
    OP: FnOnce(&ScopeFifo<'scope>) -> R,
{
    Registry::with_current(|registry| ScopeFifo::open_in(registry, op))
}

impl<'scope> Scope<'scope> {
    /// Has `body` run before the scope ends. It may spawn more.
    #[track_caller]
    pub fn spawn<BODY>(&self, body: BODY)
    where
        BODY: FnOnce(&Scope<'scope>) + Send + 'scope,
    {
        // SAFETY: it is the scope itself.
        unsafe { self.spawn_with(self, body) }
    }

    /// Has `body` run once for each of the pool's threads before the scope ends.
    ///
    /// # Panics
    ///
    /// Where [`broadcast`](crate::broadcast()) does.
    #[track_caller]
    pub fn spawn_broadcast<BODY>(&self, body: BODY)
    where
        BODY: Fn(&Scope<'scope>, BroadcastContext<'_>) + Send + Sync + 'scope,
    {
        // SAFETY: it is the scope itself.
        unsafe { self.broadcast_with(self, body) }
    }

    fn new(registry: &Arc<Registry>) -> Self {
        let (jobs, latch, first_panic) = Default::default();
        Self { registry: Arc::clone(registry), jobs, latch, first_panic, _scope: PhantomData }
    }

    pub(crate) fn open_in<R>(registry: &Arc<Registry>, op: impl FnOnce(&Self) -> R) -> R {
        let scope = Self::new(registry);
        scope.open(|| op(&scope))
    }

    /// Is called once, and before anything else.
    fn open<R>(&self, body: impl FnOnce() -> R) -> R {
        let registry = &self.registry;
        let result = Place::with_in(registry, |place| {
            let run = |jobs: Option<&Jobs<'_>>| {
                jobs.map(|jobs| self.jobs.get_or_init(|| Borrowed(NonNull::from(jobs).cast())));
                let result = self.catch(body);
                abort_on_panic(|| registry.wait_on(&self.latch));
                (result, place.and_then(|place| place.lend(self.borrower())))
            };
            let ((result, _loan), failed) = match registry.threads {
                Threads::Shared(_) => piecework_core::scope::scope(|jobs| run(Some(jobs))),
                Threads::Own(_) if registry.inbox_index().is_none() => (run(None), None),
                Threads::Own(_) => {
                    registry.in_own_pool(|| hosted::scope_without_spares(|jobs| run(Some(jobs))))
                }
            };
            assert!(failed.is_none(), "tasks keep their panics, and nobody has their handles");
            result
        });
        let first_panic = self.first_panic.lock().take();
        match first_panic {
            Some(payload) => resume_unwind(payload),
            None => result.expect("nothing panicked"),
        }
    }

    fn borrower(&self) -> Borrower {
        Borrower::scope(NonNull::from(self).addr())
    }

    fn catch<R>(&self, work: impl FnOnce() -> R) -> Option<R> {
        let keep_first = |payload| {
            let mut first = self.first_panic.lock();
            let later = if first.is_some() { Some(payload) } else { first.replace(payload) };
            drop(first);
            contain(|| drop(later));
        };
        catch_unwind(AssertUnwindSafe(work)).map_err(keep_first).ok()
    }

    /// # Safety
    ///
    /// `whole` lives as long as this scope.
    #[track_caller]
    unsafe fn spawn_with<S: Sync>(&self, whole: &S, body: impl FnOnce(&S) + Send + 'scope) {
        let (this, whole) = (Borrowed(NonNull::from(self)), Borrowed(NonNull::from(whole)));
        let task = move || {
            // SAFETY: rule 1, and the caller's promise.
            let (this, whole) = unsafe { (this.get(), whole.get()) };
            let run = || _ = this.catch(|| body(whole));
            let run = || this.registry.run(Some(Level::Nested), this.borrower(), run);
            match (&this.registry.threads, this.jobs.get()) {
                // SAFETY: rule 1.
                (Threads::Own(_), Some(jobs)) => hosted::run_in_scope(unsafe { jobs.get() }, run),
                _ => run(),
            }
        };
        let jobs = self.jobs.get();
        let ticket = jobs.is_none().then(|| self.latch.ticket().expect("its callers have tickets"));
        let location = Location::caller();
        // SAFETY: rule 1. The job has a ticket, or is adopted with no unwinding between. By rule 2
        // the Piecework scope has not ended.
        self.registry.in_own_pool(|| unsafe {
            let job = schedule("rayon scope", location, ticket, task);
            if let Some(jobs) = jobs {
                jobs.get().adopt(job);
            }
        });
    }

    /// # Safety
    ///
    /// `whole` lives as long as this scope.
    #[track_caller]
    unsafe fn broadcast_with<S: Sync>(
        &self,
        whole: &S,
        body: impl Fn(&S, BroadcastContext<'_>) + Send + Sync + 'scope,
    ) {
        let (this, whole) = (Borrowed(NonNull::from(self)), Borrowed(NonNull::from(whole)));
        let part = move |context: BroadcastContext<'_>| {
            // SAFETY: rule 1, and the caller's promise.
            let (this, whole) = unsafe { (this.get(), whole.get()) };
            this.catch(|| body(whole, context));
        };
        // SAFETY: rule 1.
        unsafe { broadcast::post_awaited(&self.registry, &self.latch, part) };
    }
}

impl<'scope> ScopeFifo<'scope> {
    /// Has `body` run before the scope ends, and start after those spawned before it.
    #[track_caller]
    pub fn spawn_fifo<BODY>(&self, body: BODY)
    where
        BODY: FnOnce(&ScopeFifo<'scope>) + Send + 'scope,
    {
        self.queue.lock().push_back(Box::new(body));
        let run_oldest = |this: &Self| {
            let oldest = this.queue.lock().pop_front();
            oldest.expect("each job has a task")(this);
        };
        // SAFETY: the scope is a part of it.
        unsafe { self.scope.spawn_with(self, run_oldest) }
    }

    /// See [`Scope::spawn_broadcast`].
    #[track_caller]
    pub fn spawn_broadcast<BODY>(&self, body: BODY)
    where
        BODY: Fn(&ScopeFifo<'scope>, BroadcastContext<'_>) + Send + Sync + 'scope,
    {
        // SAFETY: the scope is a part of it.
        unsafe { self.scope.broadcast_with(self, body) }
    }

    pub(crate) fn open_in<R>(registry: &Arc<Registry>, op: impl FnOnce(&Self) -> R) -> R {
        let fifo = Self { scope: Scope::new(registry), queue: Mutex::default() };
        fifo.scope.open(|| op(&fifo))
    }
}

impl fmt::Debug for Scope<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").finish_non_exhaustive()
    }
}

impl fmt::Debug for ScopeFifo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScopeFifo").finish_non_exhaustive()
    }
}
