//! Which of a pool's threads sleep, and when one is woken.
//!
//! A pool may keep as many threads awake as it has workers, plus one for each thread that has lent
//! its core. The difference between that and the number awake is `vacant`. Spare workers exist to
//! fill lent cores, and go back to sleep when `vacant` is negative.
//!
//! # No lost wake-up
//!
//! The invariant: *if a queue has entries and a core is vacant, some thread is searching.* Three
//! events could break it: a queue gets its first entry, a thread stops searching, or a core falls
//! vacant. Each makes its own write, passes a `SeqCst` fence, reads the other two conditions, and
//! wakes a thread if need be. Of two events that race, the one whose fence is second sees the
//! other's write. A push behind other entries changes none of the three, and so pays nothing.
//!
//! A woken thread counts as searching from the moment it is chosen, and takes over the duty. So a
//! burst of pushes wakes one thread, which wakes more if it finds more work than it can take.

mod lending;

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

pub(crate) use self::lending::{Awaiting, Pause};
use super::{Pool, Role, Start, hardware_threads, threads};
use crate::events::{self, Span};
use crate::sync::thread::{self, JoinHandle, Thread};
use crate::sync::{
    AtomicBool, AtomicIsize, AtomicUsize, Condvar, Event, Mutex, MutexGuard, Padded, count, fence,
};
use crate::tuning::{LEAST_SPARE_CAP, SPARES_PER_WORKER, STAND_BY};

/// A thread's own word to sleep on.
pub(crate) struct Sleeper {
    thread: Thread,
    role: Role,
    woken: AtomicBool,
    /// The pool's count of broadcasts when this thread last answered one.
    answered: AtomicUsize,
}

impl Sleeper {
    pub(crate) fn current(role: Role) -> Arc<Self> {
        let (woken, answered) = Default::default();
        Arc::new(Self { thread: thread::current(), role, woken, answered })
    }

    fn wake(&self) {
        count(Event::WakeUp);
        // A store would do, but loom does not order one against the sleeper's swap.
        self.woken.swap(true, Release);
        self.thread.unpark();
    }
}

#[derive(Default)]
struct Threads {
    /// The last to fall asleep is the first to be woken: its cache is the warmest.
    sleeping_workers: Vec<Arc<Sleeper>>,
    sleeping_spares: Vec<Arc<Sleeper>>,
    handles: Vec<JoinHandle<()>>,
    cap: usize,
    /// How many have fallen asleep for the first time.
    settled: usize,
    /// How many have lent their core.
    lending: usize,
    /// Threads from outside the pool have one core between them.
    outside_core_lent: bool,
    paused: usize,
    /// What the last broadcast asked for.
    broadcast: Option<fn()>,
}

#[derive(Default)]
struct Counts {
    searching: AtomicUsize,
    /// How many of those are in a timed sleep.
    standing_by: AtomicUsize,
    /// Written only under the lock.
    vacant: AtomicIsize,
    /// How many cores are lent for high work alone.
    lent_for_high: AtomicUsize,
    /// How many workers, spares aside, sleep in a wait for a signal. Written only under the lock.
    awaiting_signals: AtomicUsize,
}

pub(super) struct Sleep {
    counts: Padded<Counts>,
    threads: Mutex<Threads>,
    /// Signalled when a thread settles, and when a core falls vacant while a loop pauses.
    changed: Condvar,
    closed: AtomicBool,
    /// Written only under the lock.
    broadcasts: AtomicUsize,
}

impl Sleep {
    pub(super) fn new(workers: usize) -> Self {
        let spares = workers.saturating_mul(SPARES_PER_WORKER).max(LEAST_SPARE_CAP);
        let cap = if workers == 0 { 0 } else { workers.saturating_add(spares) };
        let threads = Mutex::new(Threads { cap, ..Threads::default() });
        Self {
            counts: Padded::default(),
            threads,
            changed: Condvar::default(),
            closed: AtomicBool::new(false),
            broadcasts: AtomicUsize::new(0),
        }
    }
}

impl Pool {
    pub(crate) fn is_closed(&self) -> bool {
        self.sleep.closed.load(Relaxed)
    }

    #[inline]
    pub(crate) fn searching(&self) -> usize {
        self.sleep.counts.searching.load(Relaxed)
    }

    #[inline]
    pub(super) fn vacant(&self) -> isize {
        self.sleep.counts.vacant.load(Relaxed)
    }

    /// Whether new work would cost its maker a wake-up.
    #[inline]
    pub(crate) fn would_wake(&self) -> bool {
        self.searching() == 0 && self.vacant() > 0
    }

    /// Whether the pool has more threads than cores, and those at work fill them with one from outside.
    pub(crate) fn is_oversubscribed(&self) -> bool {
        let (cores, workers) = (hardware_threads().max(2), self.workers());
        workers >= cores
            && (workers + 1) as isize - self.vacant() - self.searching() as isize >= cores as isize
    }

    /// Puts a searcher to sleep for a while. It still counts, and so no other is woken in its place.
    pub(crate) fn stand_by(&self) {
        self.sleep.counts.standing_by.fetch_add(1, Relaxed);
        thread::sleep(STAND_BY);
        self.sleep.counts.standing_by.fetch_sub(1, Relaxed);
    }

    /// For a searcher, which so is one of them.
    pub(crate) fn awake_searchers(&self) -> usize {
        self.searching().saturating_sub(self.sleep.counts.standing_by.load(Relaxed)).max(1)
    }

    pub(super) fn has_threads(&self) -> bool {
        !self.sleep.threads.lock().handles.is_empty()
    }

    /// How many of its threads neither sleep nor wait.
    pub(crate) fn busy_threads(&self) -> usize {
        let threads = self.sleep.threads.lock();
        let asleep = threads.sleeping_workers.len() + threads.sleeping_spares.len();
        threads.handles.len().saturating_sub(asleep + threads.lending)
    }

    fn change_vacant(&self, threads: &Threads, change: isize) {
        self.sleep.counts.vacant.store(self.vacant() + change, Relaxed);
        if threads.paused > 0 && change > 0 {
            self.sleep.changed.notify_all();
        }
    }

    /// Counts a thread as awake and searching, ahead of waking it.
    fn count_awake(&self, threads: &Threads) {
        self.begin_search();
        self.change_vacant(threads, -1);
    }

    fn wake(&self, sleeper: &Sleeper, threads: MutexGuard<'_, Threads>) {
        self.count_awake(&threads);
        drop(threads);
        sleeper.wake();
    }

    /// Starts the workers and one spare, and returns once all are asleep. Starting a thread
    /// allocates, and that is better done now than in the first frame that has a long wait.
    pub(crate) fn start_threads(self: &Arc<Self>) -> io::Result<()> {
        let mut threads = self.sleep.threads.lock();
        for _ in 0..self.workers() {
            self.start_thread(&mut threads, Role::Worker, Start::Asleep)?;
        }
        if self.workers() > 0 && !cfg!(piecework_loom) {
            self.start_thread(&mut threads, Role::Spare, Start::Asleep)?;
            self.change_vacant(&threads, -1);
        }
        // A hook that schedules jobs may start more spares, and those never settle.
        let first_threads = threads.handles.len();
        while threads.settled < first_threads {
            threads = self.sleep.changed.wait(threads);
        }
        Ok(())
    }

    /// Gives the caller's core to a new worker, for good.
    pub(crate) fn add_worker(self: &Arc<Self>) -> io::Result<()> {
        let mut threads = self.sleep.threads.lock();
        self.start_thread(&mut threads, Role::Worker, Start::Searching)?;
        threads.cap += LEAST_SPARE_CAP;
        self.change_vacant(&threads, 1);
        Ok(())
    }

    fn start_thread(
        self: &Arc<Self>,
        threads: &mut Threads,
        role: Role,
        start: Start,
    ) -> io::Result<()> {
        let count = threads.handles.len() + 1;
        threads.handles.push(threads::spawn(Arc::clone(self), count, role, start)?);
        threads.sleeping_workers.reserve(count.min(self.workers()));
        threads.sleeping_spares.reserve(count.saturating_sub(self.workers()));
        if start == Start::Searching {
            // The new thread takes the lock before it searches.
            self.count_awake(threads);
        }
        Ok(())
    }

    /// Follows a push to a queue that was empty.
    #[inline]
    pub(crate) fn announce_work(self: &Arc<Self>) {
        fence(SeqCst);
        if self.would_wake() {
            self.wake_searchers(1);
        }
    }

    /// Follows the end of a search, or a core falling vacant.
    #[inline(never)]
    fn restore_invariant(self: &Arc<Self>, searchers: usize) {
        fence(SeqCst);
        if self.would_wake() && self.has_work_for_spares() {
            self.wake_searchers(searchers);
        }
    }

    /// It counts what it wakes, not who is searching afterwards: on a busy machine the woken thread
    /// may take this core, do all the work and be asleep again before the call returns.
    #[cold]
    fn wake_searchers(self: &Arc<Self>, searchers: usize) {
        for woken in 0..searchers {
            let mut threads = self.sleep.threads.lock();
            let is_needed = woken == 0 || self.has_work_for_spares();
            if !is_needed || self.searching() >= searchers || self.vacant() <= 0 {
                return;
            }
            let sleeper = threads.sleeping_workers.pop().or_else(|| threads.sleeping_spares.pop());
            if let Some(sleeper) = sleeper {
                self.wake(&sleeper, threads);
            } else if threads.handles.len() < threads.cap
                && self.start_thread(&mut threads, Role::Spare, Start::Searching).is_err()
            {
                // Waiters run what they need, so a pool that gets no more spares is only slower.
                threads.cap = 0;
            }
        }
    }

    /// Spares leave the background queue alone, since a long job would keep one running after its
    /// core had been taken back; unless no worker can come until a signal fires.
    pub(crate) fn spares_serve_background(&self) -> bool {
        self.sleep.counts.awaiting_signals.load(Relaxed) >= self.workers().max(1)
    }

    fn has_work_for_spares(&self) -> bool {
        if self.is_paused_for_high() {
            return self.high.has_entries();
        }
        self.has_foreground_work()
            || (self.spares_serve_background() && self.background.has_entries())
    }

    /// Follows any push to the background queue.
    pub(super) fn announce_background_work(self: &Arc<Self>) {
        let mut threads = self.sleep.threads.lock();
        if let Some(sleeper) = threads.sleeping_workers.pop() {
            self.wake(&sleeper, threads);
        } else if self.spares_serve_background() {
            drop(threads);
            self.announce_work();
        }
    }

    /// Has each worker call `callback` when it next runs out of work. One call may answer several
    /// broadcasts, so they must all have the same callback.
    pub fn broadcast(&self, callback: fn()) {
        let mut threads = self.sleep.threads.lock();
        threads.broadcast = Some(callback);
        self.sleep.broadcasts.fetch_add(1, Relaxed);
        while let Some(sleeper) = threads.sleeping_workers.pop() {
            self.count_awake(&threads);
            sleeper.wake();
        }
    }

    #[inline]
    fn has_broadcast(&self, me: &Sleeper) -> bool {
        me.role == Role::Worker && me.answered.load(Relaxed) != self.sleep.broadcasts.load(Relaxed)
    }

    /// The callback of a broadcast that this thread has yet to answer.
    #[inline]
    pub(crate) fn take_broadcast(&self, me: &Sleeper) -> Option<fn()> {
        let threads = self.has_broadcast(me).then(|| self.sleep.threads.lock())?;
        me.answered.store(self.sleep.broadcasts.load(Relaxed), Relaxed);
        threads.broadcast
    }

    pub(crate) fn begin_search(&self) {
        self.sleep.counts.searching.fetch_add(1, Relaxed);
    }

    /// For a searcher that has found work. If there is more, it wakes two others, so that a wide
    /// burst of work reaches every worker in a logarithmic number of steps.
    pub(crate) fn end_search(self: &Arc<Self>) {
        self.sleep.counts.searching.fetch_sub(1, Relaxed);
        self.restore_invariant(2);
    }

    /// Brings a new thread to the state that it was counted in. Returns as [`Self::sleep`] does.
    pub(crate) fn settle(self: &Arc<Self>, me: &Arc<Sleeper>, start: Start) -> bool {
        let mut threads = self.sleep.threads.lock();
        if start == Start::Searching {
            return true;
        }
        self.begin_search();
        threads.settled += 1;
        self.sleep.changed.notify_all();
        self.fall_asleep(me, threads)
    }

    /// Puts a searcher to sleep. Returns true when it is searching again, and false if the pool
    /// has closed.
    pub(crate) fn sleep(self: &Arc<Self>, me: &Arc<Sleeper>) -> bool {
        self.fall_asleep(me, self.sleep.threads.lock())
    }

    fn fall_asleep(
        self: &Arc<Self>,
        me: &Arc<Sleeper>,
        mut threads: MutexGuard<'_, Threads>,
    ) -> bool {
        if self.is_closed() {
            return false;
        }
        match me.role {
            // A background push takes the lock afterwards, so it is seen here or sees us.
            Role::Worker if self.background.has_entries() => return true,
            Role::Worker if self.has_broadcast(me) => return true,
            Role::Worker => threads.sleeping_workers.push(Arc::clone(me)),
            Role::Spare => threads.sleeping_spares.push(Arc::clone(me)),
        }
        self.change_vacant(&threads, 1);
        self.sleep.counts.searching.fetch_sub(1, Relaxed);
        drop(threads);

        self.restore_invariant(1);
        let _span = events::enter(|| Span::Sleep);
        while !me.woken.swap(false, Acquire) {
            thread::park();
        }
        !self.is_closed()
    }

    /// Tells every thread to end, and returns them for joining.
    pub(crate) fn dismiss_threads(&self) -> Vec<JoinHandle<()>> {
        let mut guard = self.sleep.threads.lock();
        let threads = &mut *guard;
        self.sleep.closed.store(true, Relaxed);
        threads.cap = 0;
        for sleeper in threads.sleeping_workers.drain(..).chain(threads.sleeping_spares.drain(..)) {
            sleeper.wake();
        }
        std::mem::take(&mut threads.handles)
    }
}
