//! Which of a pool's threads sleep, and when one is woken.
//!
//! A pool may keep as many threads awake as it has workers, plus one for each waiter that has lent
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
//! A woken thread counts as searching from the moment it is chosen, so a burst of pushes wakes one
//! thread, which wakes more if it finds more work than it can take.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::time::Duration;

use super::worker::{self, Role};
use super::{Shared, hardware_threads};
use crate::sync::thread::{self, JoinHandle, Thread};
use crate::sync::{
    AtomicBool, AtomicIsize, AtomicUsize, Condvar, Event, Mutex, Padded, count, fence,
};

/// A pool may have two spare workers for each worker, and at least this many.
const LEAST_SPARE_CAP: usize = 8;
/// The longest that background work stands aside between two batches. The job that took its core
/// may be blocked on a lock that the background job holds.
const LONGEST_PAUSE: Duration = Duration::from_millis(10);

/// A thread's own word to sleep on.
pub(super) struct Sleeper {
    thread: Thread,
    woken: AtomicBool,
}

impl Sleeper {
    pub(super) fn current() -> Arc<Self> {
        Arc::new(Self { thread: thread::current(), woken: AtomicBool::new(false) })
    }

    fn wake(&self) {
        count(Event::WakeUp);
        // A store would do, but loom does not order one against the sleeper's swap.
        self.woken.swap(true, Release);
        self.thread.unpark();
    }
}

#[derive(Default)]
struct Roster {
    /// The last to fall asleep is the first to be woken: its cache is the warmest.
    sleeping_workers: Vec<Arc<Sleeper>>,
    sleeping_spares: Vec<Arc<Sleeper>>,
    threads: Vec<JoinHandle<()>>,
    most_threads: usize,
    /// How many threads have fallen asleep for the first time.
    settled: usize,
    /// Threads from outside the pool have one core between them.
    outside_core_lent: bool,
    paused: usize,
}

#[derive(Default)]
struct Counts {
    searching: AtomicUsize,
    /// Written only under the roster's lock.
    vacant: AtomicIsize,
}

pub(super) struct Idle {
    counts: Padded<Counts>,
    roster: Mutex<Roster>,
    /// Signalled when a thread settles, and when a core falls vacant while background work pauses.
    changed: Condvar,
    closed: AtomicBool,
}

impl Idle {
    pub(super) fn new(workers: usize) -> Self {
        let spares = if workers == 0 { 0 } else { workers.saturating_mul(2).max(LEAST_SPARE_CAP) };
        let roster = Roster { most_threads: workers.saturating_add(spares), ..Roster::default() };
        Self {
            counts: Padded::default(),
            roster: Mutex::new(roster),
            changed: Condvar::default(),
            closed: AtomicBool::new(false),
        }
    }

    pub(super) fn is_closed(&self) -> bool {
        self.closed.load(Relaxed)
    }

    #[inline]
    pub(super) fn searching(&self) -> usize {
        self.counts.searching.load(Relaxed)
    }

    #[inline]
    pub(super) fn vacant(&self) -> isize {
        self.counts.vacant.load(Relaxed)
    }

    fn change_vacant(&self, roster: &Roster, change: isize) {
        self.counts.vacant.store(self.vacant() + change, Relaxed);
        if roster.paused > 0 && change > 0 {
            self.changed.notify_all();
        }
    }

    /// Counts a thread as awake and searching, ahead of waking it.
    fn enlist(&self, roster: &Roster) {
        self.counts.searching.fetch_add(1, Relaxed);
        self.change_vacant(roster, -1);
    }
}

/// A core that its thread has lent to the pool. Dropping this takes it back.
pub(crate) struct Loan<'a> {
    idle: &'a Idle,
    from_outside: bool,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let mut roster = self.idle.roster.lock();
        roster.outside_core_lent &= !self.from_outside;
        self.idle.change_vacant(&roster, -1);
    }
}

impl Shared {
    /// Starts the workers and one spare, and returns once all are asleep. Starting a thread
    /// allocates, and that is better done now than in the first frame that has a long wait.
    pub(super) fn start_threads(self: &Arc<Self>) -> io::Result<()> {
        let mut roster = self.idle.roster.lock();
        let spares = usize::from(self.workers() > 0 && !cfg!(piecework_loom));
        for _ in 0..self.workers().saturating_add(spares) {
            self.start_thread(&mut roster, false)?;
        }
        self.idle.change_vacant(&roster, -(spares as isize));
        // A hook that schedules jobs may start more spares, and those never settle.
        let first_threads = roster.threads.len();
        while roster.settled < first_threads {
            roster = self.idle.changed.wait(roster);
        }
        Ok(())
    }

    fn start_thread(self: &Arc<Self>, roster: &mut Roster, enlisted: bool) -> io::Result<()> {
        let thread = worker::spawn(Arc::clone(self), roster.threads.len() + 1, enlisted)?;
        roster.threads.push(thread);
        roster.sleeping_workers.reserve(roster.threads.len().min(self.workers()));
        roster.sleeping_spares.reserve(roster.threads.len().saturating_sub(self.workers()));
        Ok(())
    }

    /// Follows a push to a queue that was empty.
    #[inline]
    pub(super) fn announce_work(self: &Arc<Self>) {
        fence(SeqCst);
        if self.idle.searching() == 0 && self.idle.vacant() > 0 {
            self.wake_until_searching(1);
        }
    }

    /// Follows the end of a search, or a core falling vacant.
    fn restore_invariant(self: &Arc<Self>, searchers: usize) {
        fence(SeqCst);
        if self.idle.searching() == 0 && self.idle.vacant() > 0 && self.has_foreground_work() {
            self.wake_until_searching(searchers);
        }
    }

    #[cold]
    fn wake_until_searching(self: &Arc<Self>, searchers: usize) {
        loop {
            let mut roster = self.idle.roster.lock();
            if self.idle.searching() >= searchers || self.idle.vacant() <= 0 {
                return;
            }
            let sleeper = roster.sleeping_workers.pop().or_else(|| roster.sleeping_spares.pop());
            if let Some(sleeper) = sleeper {
                self.idle.enlist(&roster);
                drop(roster);
                sleeper.wake();
            } else if roster.threads.len() >= roster.most_threads {
                return;
            } else if self.start_thread(&mut roster, true).is_ok() {
                // The new thread takes the roster's lock before it searches.
                self.idle.enlist(&roster);
            } else {
                // Waiters run what they need, so a pool that gets no more spares is only slower.
                roster.most_threads = 0;
            }
        }
    }

    /// Follows any push to the background queue. Spares leave that queue alone: a long job would
    /// keep one running after its core had been taken back.
    pub(super) fn announce_background_work(&self) {
        let mut roster = self.idle.roster.lock();
        if let Some(sleeper) = roster.sleeping_workers.pop() {
            self.idle.enlist(&roster);
            drop(roster);
            sleeper.wake();
        }
    }

    /// Whether a thread that is already awake would pick new work up at once.
    pub(crate) fn has_searcher(&self) -> bool {
        self.idle.searching() > 0
    }

    /// Whether new work would cost its maker a wake-up.
    pub(crate) fn would_wake(&self) -> bool {
        !self.has_searcher() && self.idle.vacant() > 0
    }

    pub(super) fn begin_search(&self) {
        self.idle.counts.searching.fetch_add(1, Relaxed);
    }

    /// Whether more threads are searching than there are cores to spin on.
    pub(super) fn has_surplus_searchers(&self) -> bool {
        self.idle.searching() >= hardware_threads().max(2)
    }

    /// For a searcher that has found work. If there is more, it wakes two others, so that a wide
    /// burst of work reaches every worker in a logarithmic number of steps.
    pub(super) fn end_search(self: &Arc<Self>) {
        self.idle.counts.searching.fetch_sub(1, Relaxed);
        self.restore_invariant(2);
    }

    /// Counts a new thread in. Unless it was enlisted, it then sleeps as [`Self::sleep`] does.
    pub(super) fn settle(self: &Arc<Self>, me: &Arc<Sleeper>, role: Role, enlisted: bool) -> bool {
        if enlisted {
            drop(self.idle.roster.lock());
            return true;
        }
        self.begin_search();
        self.fall_asleep(me, role, |roster| {
            roster.settled += 1;
            self.idle.changed.notify_all();
        })
    }

    /// Puts a searcher to sleep. Returns true when it is searching again, and false if the pool
    /// has closed.
    pub(super) fn sleep(self: &Arc<Self>, me: &Arc<Sleeper>, role: Role) -> bool {
        self.fall_asleep(me, role, |_| {})
    }

    fn fall_asleep(
        self: &Arc<Self>,
        me: &Arc<Sleeper>,
        role: Role,
        under_lock: impl FnOnce(&mut Roster),
    ) -> bool {
        let mut roster = self.idle.roster.lock();
        under_lock(&mut roster);
        if self.idle.is_closed() {
            return false;
        }
        match role {
            // A background push takes the roster's lock afterwards, so it is seen here or sees us.
            Role::Worker if self.background.has_entries() => return true,
            Role::Worker => roster.sleeping_workers.push(Arc::clone(me)),
            Role::Spare => roster.sleeping_spares.push(Arc::clone(me)),
        }
        self.idle.change_vacant(&roster, 1);
        self.idle.counts.searching.fetch_sub(1, Relaxed);
        drop(roster);

        self.restore_invariant(1);
        let _sleep = crate::trace::hooks::sleep();
        while !me.woken.swap(false, Acquire) {
            thread::park();
        }
        !self.idle.is_closed()
    }

    /// Lets another thread use the caller's core while the caller sleeps.
    pub(crate) fn lend_core(self: &Arc<Self>) -> Option<Loan<'_>> {
        let from_outside = worker::home_pool() != Some(self.id);
        let mut roster = self.idle.roster.lock();
        if self.workers() == 0 || (from_outside && roster.outside_core_lent) {
            return None;
        }
        roster.outside_core_lent |= from_outside;
        self.idle.change_vacant(&roster, 1);
        drop(roster);
        self.restore_invariant(1);
        Some(Loan { idle: &self.idle, from_outside })
    }

    /// Whether foreground work is queued with no thread on its way to it.
    pub(crate) fn foreground_is_starved(&self) -> bool {
        !self.has_searcher() && self.has_foreground_work()
    }

    /// Lends the caller's core until whoever takes it has run out of foreground work.
    pub(crate) fn stand_aside(self: &Arc<Self>) {
        let Some(_loan) = self.lend_core() else { return };
        let mut roster = self.idle.roster.lock();
        if self.idle.vacant() <= 0 {
            roster.paused += 1;
            roster = self.idle.changed.wait_timeout(roster, LONGEST_PAUSE);
            roster.paused -= 1;
        }
    }

    /// Tells every thread to end, and returns them for joining.
    pub(super) fn dismiss_threads(&self) -> Vec<JoinHandle<()>> {
        let mut guard = self.idle.roster.lock();
        let roster = &mut *guard;
        self.idle.closed.store(true, Relaxed);
        roster.most_threads = 0;
        for sleeper in roster.sleeping_workers.drain(..).chain(roster.sleeping_spares.drain(..)) {
            sleeper.wake();
        }
        std::mem::take(&mut roster.threads)
    }
}
