//! Where waiting threads get news of the records that they watch.
//!
//! A record has room for only a few watcher bits, so threads share a fixed number of bells. A bell
//! keeps the latest addresses that it was rung with. A waiter looks each up among the records that
//! it watches, and ignores the rest; it never follows one as a pointer.

use std::cell::Cell;
use std::mem;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::News;
use crate::blocks::{PooledVec, pooled_vec};
use crate::scheduler::JobRef;
use crate::scheduler::graph::Watchers;
use crate::sync::{AtomicU64, AtomicUsize, Condvar, Event, Mutex, Padded, count, global, local};

/// How many addresses a bell keeps, unless a waiter with a large graph has asked for more.
pub(super) const USUAL_MEMORY: usize = if cfg!(piecework_loom) { 2 } else { 64 };

global! {
    static BELLS: [Padded<Bell>; Watchers::BELLS] = std::array::from_fn(|_| Padded(Bell::new()));
}
global! {
    static NEXT_BELL: AtomicUsize = AtomicUsize::new(0);
}
local! {
    static OWN_BELL: Cell<Option<usize>> = Cell::new(None);
}

struct Log {
    /// A ring, indexed by the number of the ringing. Its length is a power of two.
    addresses: PooledVec<usize>,
    /// The first ringing that was written to this ring.
    since: u64,
    /// Cleared by the ringing that wakes them, so that a burst of news makes one system call.
    has_sleepers: bool,
    has_nappers: bool,
}

pub(super) struct Bell {
    log: Mutex<Log>,
    /// Written under the lock, and read without it by spinning waiters.
    ringings: AtomicU64,
    rung: Condvar,
}

/// A waiter's place in a bell's news.
pub(super) struct Listener {
    index: usize,
    heard: u64,
}

/// The bell has forgotten news that the listener had not heard.
pub(super) struct Missed;

impl Bell {
    fn new() -> Self {
        let mut addresses = pooled_vec();
        addresses.resize(USUAL_MEMORY, 0);
        let log = Mutex::new(Log { addresses, since: 0, has_sleepers: false, has_nappers: false });
        Self { log, ringings: AtomicU64::new(0), rung: Condvar::default() }
    }

    pub(super) fn at(index: usize) -> &'static Self {
        &BELLS[index]
    }

    pub(super) fn ring(&self, address: usize, news: News) {
        let mut log = self.log.lock();
        let ringing = self.ringings.load(Relaxed);
        let slot = ringing as usize & (log.addresses.len() - 1);
        log.addresses[slot] = address;
        self.ringings.store(ringing + 1, Relaxed);
        let wakes_nappers = news == News::Finished && mem::take(&mut log.has_nappers);
        let wakes = mem::take(&mut log.has_sleepers) || wakes_nappers;
        drop(log);
        if wakes {
            count(Event::WakeUp);
            self.rung.notify_all();
        }
    }
}

impl Listener {
    /// Listens to this thread's bell from now on. Call it before watching anything.
    pub(super) fn new() -> Self {
        let index = OWN_BELL.with(|own| {
            let next = || NEXT_BELL.fetch_add(1, Relaxed) % Watchers::BELLS;
            let index = own.get().unwrap_or_else(next);
            own.set(Some(index));
            index
        });
        Self { index, heard: Bell::at(index).ringings.load(Relaxed) }
    }

    pub(super) fn watchers(&self) -> Watchers {
        Watchers::bell(self.index)
    }

    pub(super) fn has_news(&self) -> bool {
        Bell::at(self.index).ringings.load(Relaxed) != self.heard
    }

    /// Calls `hear` with each address that is new to this listener, the latest first.
    pub(super) fn catch_up(&mut self, mut hear: impl FnMut(usize)) -> Result<(), Missed> {
        let bell = Bell::at(self.index);
        let log = bell.log.lock();
        let ringings = bell.ringings.load(Relaxed);
        let first = mem::replace(&mut self.heard, ringings);
        if first < log.since || ringings - first > log.addresses.len() as u64 {
            return Err(Missed);
        }
        for ringing in (first..ringings).rev() {
            hear(log.addresses[ringing as usize & (log.addresses.len() - 1)]);
        }
        Ok(())
    }

    /// Has the bell keep about this many addresses, and forget those that it has.
    pub(super) fn set_memory(&self, addresses: usize) {
        let mut ring = pooled_vec();
        ring.resize(addresses.max(USUAL_MEMORY).next_power_of_two(), 0);
        let bell = Bell::at(self.index);
        let mut log = bell.log.lock();
        log.since = bell.ringings.load(Relaxed);
        log.addresses = ring;
    }

    /// Sleeps through all news but that of a finish, for at most `limit`.
    pub(super) fn nap(&self, target: &JobRef, limit: Duration) {
        let _sleep = crate::trace::hooks::sleep();
        let bell = Bell::at(self.index);
        let mut log = bell.log.lock();
        if !target.is_finished() {
            log.has_nappers = true;
            drop(bell.rung.wait_timeout(log, limit));
        }
    }

    pub(super) fn sleep_until_news(&self) {
        let _sleep = crate::trace::hooks::sleep();
        let bell = Bell::at(self.index);
        let mut log = bell.log.lock();
        while !self.has_news() {
            log.has_sleepers = true;
            log = bell.rung.wait(log);
        }
    }
}
