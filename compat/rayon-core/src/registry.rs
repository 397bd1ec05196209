//! A pool as rayon sees it, and the ways for a thread to get into one.
#![allow(unsafe_code)]

use std::any::Any;
use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};
use std::sync::{Arc, OnceLock, Weak};
use std::{process, thread};

use piecework_core::pool::Pool;
use piecework_core::{Context, Label};
use piecework_core::{hosted, runtime};

use crate::inbox::{Inbox, Task};
use crate::latch::Latch;
use crate::place::{Index, Level, Place};
use crate::slots::{Borrower, SlotGuard, Slots};
use crate::spawn::schedule_detached;

pub(crate) type PanicHandler = Box<dyn Fn(Box<dyn Any + Send>) + Send + Sync>;

pub(crate) static GLOBAL: OnceLock<Arc<Registry>> = OnceLock::new();

pub(crate) struct Registry {
    pub(crate) size: usize,
    pub(crate) pool: Arc<Pool>,
    pub(crate) threads: Threads,
    pub(crate) inbox: Inbox,
    panic_handler: Option<PanicHandler>,
}

pub(crate) enum Threads {
    Shared(Slots),
    Own(Weak<Lifeline>),
}

/// A pool's own threads end when this is dropped. Its handle has one, as has each detached task.
pub(crate) struct Lifeline(pub(crate) Arc<Pool>);

impl Drop for Lifeline {
    fn drop(&mut self) {
        runtime::shut_down(&self.0);
    }
}

/// Names work for the profiler, and starts it if `PIECEWORK_TRACE` asks for it.
#[inline]
pub(crate) fn label(name: &'static str, location: &'static Location<'static>) -> Label {
    let mut label = Label { location, ..Label::here(name) };
    piecework_trace::order::scheduled(&mut label);
    label
}

impl Registry {
    pub(crate) fn new(
        size: usize,
        pool: Arc<Pool>,
        threads: Threads,
        panic_handler: Option<PanicHandler>,
    ) -> Arc<Self> {
        Arc::new(Self { size, pool, threads, inbox: Inbox::new(size), panic_handler })
    }

    /// The pool that the calling thread is in, or else the global one.
    #[inline]
    pub(crate) fn with_current<R>(f: impl FnOnce(&Arc<Self>) -> R) -> R {
        Place::with(|place| match place {
            Some(place) => f(place.registry),
            None => f(GLOBAL.get().unwrap_or_else(crate::builder::start_global)),
        })
    }

    pub(crate) fn lifeline(&self) -> Option<Arc<Lifeline>> {
        match &self.threads {
            Threads::Shared(_) => None,
            Threads::Own(lifeline) => lifeline.upgrade(),
        }
    }

    /// Whose tasks in the inbox this thread runs. All that are not workers of a shared pool are 0.
    pub(crate) fn inbox_index(&self) -> Option<usize> {
        let worker = hosted::worker_index(&self.pool);
        match self.threads {
            Threads::Shared(_) => Some(worker.filter(|&index| index < self.size).unwrap_or(0)),
            Threads::Own(_) => Place::with_in(self, |place| place.map(Place::index))
                .or(worker.map(|index| index - 1)),
        }
    }

    /// Runs `work` in the pool: here if this thread may, and else on one of the pool's own threads.
    /// With no `level`, it has the caller's. A shared pool's slot may be one that is lent to `borrower`.
    #[inline]
    pub(crate) fn run<R: Send>(
        self: &Arc<Self>,
        level: Option<Level>,
        borrower: Borrower,
        work: impl FnOnce() -> R + Send,
    ) -> R {
        let mut work = Some(work);
        let mut work = || work.take().expect("it runs in one way only")();
        let mut result = None;
        self.run_erased(level, borrower, &mut || result = Some(work()));
        result.expect("it has run")
    }

    fn run_erased(
        self: &Arc<Self>,
        level: Option<Level>,
        borrower: Borrower,
        work: &mut (dyn FnMut() + Send),
    ) {
        if !self.run_here(level, |slots, own| Some(slots.take_or_give_up(&[borrower, own])), work) {
            self.send(level.unwrap_or(Level::Top), work);
        }
    }

    /// Runs `work` in the pool on this thread, unless it returns false. `take_slot` is told whom the
    /// thread has lent a slot to, and says whether to go on, and with which.
    #[inline]
    pub(crate) fn run_here(
        self: &Arc<Self>,
        level: Option<Level>,
        take_slot: impl FnOnce(&Slots, Borrower) -> Option<Option<SlotGuard<'_>>>,
        work: &mut dyn FnMut(),
    ) -> bool {
        let mut work = || self.in_own_pool(&mut *work);
        Place::with_in(self, |place| {
            if let Some(place) = place {
                place.at_level(level.unwrap_or(place.level()), work);
                return Some(());
            }
            let index = match &self.threads {
                Threads::Own(_) => Index::Fixed(self.inbox_index()?),
                Threads::Shared(slots) => {
                    let slot = take_slot(slots, Place::current_loan())?;
                    Index::Slot(slots, slot.map_or_else(OnceCell::new, OnceCell::from))
                }
            };
            Place::new(self, index, level.unwrap_or_else(|| self.callers_level())).enter(&mut work);
            Some(())
        })
        .is_some()
    }

    /// The level of a thread that is not in the pool.
    pub(crate) fn callers_level(&self) -> Level {
        let is_shared = matches!(self.threads, Threads::Shared(_));
        if is_shared && hosted::is_in_job() { Level::Nested } else { Level::Top }
    }

    /// A shared pool's work goes to the current Piecework pool, as a job's would.
    #[inline]
    pub(crate) fn in_own_pool<R>(&self, f: impl FnOnce() -> R) -> R {
        match self.threads {
            Threads::Shared(_) => f(),
            Threads::Own(_) => Context::in_pool(self.pool.id(), f),
        }
    }

    /// Has one of the pool's own threads run `work`, and waits for it.
    #[cold]
    fn send(self: &Arc<Self>, level: Level, work: &mut (dyn FnMut() + Send)) {
        let (latch, mut outcome) = (Arc::<Latch>::default(), Ok(()));
        let run = || self.run_erased(Some(level), Borrower::ANYONE, work);
        let run = || outcome = catch_unwind(AssertUnwindSafe(run));
        let (ticket, registry) = (latch.ticket().expect("it is new"), Arc::clone(self));
        abort_on_panic(|| {
            // SAFETY: we wait for the latch, and do not unwind before.
            self.inbox.post(unsafe { Task::borrowing(ticket, run) });
            schedule_detached(self, "rayon install", Location::caller(), move || {
                // Only a thread that is shutting the pool down has none, and then no task is left.
                registry.inbox_index().map(|_| registry.inbox.serve_anyone());
            });
            self.wait_on(&latch);
        });
        outcome.unwrap_or_else(|payload| resume_unwind(payload));
    }

    /// Waits for tasks in this pool. A thread with an inbox to see to does so meanwhile.
    pub(crate) fn wait_on(&self, latch: &Latch) {
        if latch.try_open() {
            return;
        }
        Place::with(|place| {
            let own = place.map(|place| &**place.registry);
            let home = own.filter(|own| matches!(own.threads, Threads::Own(_))).unwrap_or(self);
            let is_shared = matches!(self.threads, Threads::Shared(_));
            let _loan = place.filter(|_| is_shared).and_then(|place| place.lend(Borrower::ANYONE));
            match home.inbox_index() {
                Some(index) => home.inbox.serve_until(index, latch),
                None => {
                    while !latch.try_open() {
                        thread::park();
                    }
                }
            }
        });
    }

    /// Runs a closure whose panic has no caller to go to.
    pub(crate) fn catch_for_handler(&self, work: impl FnOnce()) {
        if let Err(payload) = catch_unwind(AssertUnwindSafe(work)) {
            abort_on_panic(|| match &self.panic_handler {
                Some(handler) => handler(payload),
                None => resume_unwind(payload),
            });
        }
    }
}

/// For code that others borrow from, and for panics that rayon's interface says are fatal.
pub(crate) fn abort_on_panic(work: impl FnOnce()) {
    if let Err(_payload) = catch_unwind(AssertUnwindSafe(work)) {
        eprintln!("rayon: a panic had no caller and no `panic_handler` to go to; aborting");
        process::abort();
    }
}
