//! Where waiting threads get news of the records that they watch.
//!
//! A record has room for only a few watcher bits, so threads share a fixed number of mailboxes. A
//! mailbox keeps the latest addresses that were posted to it. A waiter looks each up among the
//! records that it watches, and ignores the rest; it never follows one as a pointer.

use std::cell::Cell;
use std::mem;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::News;
use crate::events::{self, Span};
use crate::memory::PooledVec;
use crate::record::{JobRef, Watchers};
use crate::sync::{AtomicU64, AtomicUsize, Condvar, Event, Mutex, Padded, count, global, local};
use crate::tuning::MAILBOX_CAPACITY;

global! {
    static MAILBOXES: PooledVec<Padded<Mailbox>> =
        (0..Watchers::MAILBOXES).map(|_| Padded(Mailbox::new())).collect();
}
global! {
    static NEXT_INDEX: AtomicUsize = AtomicUsize::new(0);
}
local! {
    static OWN_INDEX: Cell<Option<usize>> = Cell::new(None);
}

struct Log {
    /// A ring, indexed by the number of the post. Its length is a power of two.
    addresses: PooledVec<usize>,
    /// The first post that was written to this ring.
    since: u64,
    /// Cleared by the post that wakes them, so that a burst of news makes one system call.
    wake_on_news: bool,
    wake_on_finish: bool,
}

struct Mailbox {
    log: Mutex<Log>,
    /// Written under the lock, and read without it by spinning waiters.
    posts: AtomicU64,
    posted: Condvar,
}

/// A waiter's place in a mailbox's news.
pub(crate) struct Listener {
    mailbox: &'static Mailbox,
    watchers: Watchers,
    read: u64,
}

/// The mailbox has forgotten news that the listener had not read.
pub(crate) struct Missed;

fn ring_of(capacity: usize) -> PooledVec<usize> {
    std::iter::repeat_n(0, capacity.max(MAILBOX_CAPACITY).next_power_of_two()).collect()
}

impl Mailbox {
    fn new() -> Self {
        let log =
            Log { addresses: ring_of(0), since: 0, wake_on_news: false, wake_on_finish: false };
        Self { log: Mutex::new(log), posts: AtomicU64::new(0), posted: Condvar::default() }
    }
}

pub(super) fn post(index: usize, address: usize, news: News) {
    let mailbox = &MAILBOXES[index];
    let mut log = mailbox.log.lock();
    let number = mailbox.posts.load(Relaxed);
    let slot = number as usize & (log.addresses.len() - 1);
    log.addresses[slot] = address;
    mailbox.posts.store(number + 1, Relaxed);
    let wakes_for_finish = news == News::Finished && mem::take(&mut log.wake_on_finish);
    let wakes = mem::take(&mut log.wake_on_news) || wakes_for_finish;
    drop(log);
    if wakes {
        count(Event::WakeUp);
        mailbox.posted.notify_all();
    }
}

impl Listener {
    /// Listens to this thread's mailbox from now on. Call it before watching anything.
    pub(crate) fn new() -> Self {
        let index = OWN_INDEX.with(|own| {
            let next = || NEXT_INDEX.fetch_add(1, Relaxed) % Watchers::MAILBOXES;
            let index = own.get().unwrap_or_else(next);
            own.set(Some(index));
            index
        });
        let mailbox = &MAILBOXES[index];
        Self { mailbox, watchers: Watchers::mailbox(index), read: mailbox.posts.load(Relaxed) }
    }

    pub(crate) fn watchers(&self) -> Watchers {
        self.watchers
    }

    pub(crate) fn has_news(&self) -> bool {
        self.mailbox.posts.load(Relaxed) != self.read
    }

    /// Calls `receive` with each address that is new to this listener, the latest first.
    pub(crate) fn catch_up(&mut self, mut receive: impl FnMut(usize)) -> Result<(), Missed> {
        let log = self.mailbox.log.lock();
        let posts = self.mailbox.posts.load(Relaxed);
        let first = mem::replace(&mut self.read, posts);
        if first < log.since || posts - first > log.addresses.len() as u64 {
            return Err(Missed);
        }
        for number in (first..posts).rev() {
            receive(log.addresses[number as usize & (log.addresses.len() - 1)]);
        }
        Ok(())
    }

    /// Has the mailbox keep about this many addresses, and skips those that it has.
    pub(crate) fn set_capacity(&mut self, addresses: usize) {
        let ring = ring_of(addresses);
        let mut log = self.mailbox.log.lock();
        self.read = self.mailbox.posts.load(Relaxed);
        (log.since, log.addresses) = (self.read, ring);
    }

    /// Sleeps through all news but that of a finish, for at most `limit`.
    pub(crate) fn sleep_until_finish(&self, target: &JobRef, limit: Duration) {
        let _span = events::enter(|| Span::Sleep);
        let mut log = self.mailbox.log.lock();
        if !target.is_finished() {
            log.wake_on_finish = true;
            drop(self.mailbox.posted.wait_timeout(log, limit));
        }
    }

    /// Returns false if `limit` ran out first.
    pub(crate) fn sleep_until_news(&self, limit: Option<Duration>) -> bool {
        let _span = events::enter(|| Span::Sleep);
        let (mut log, mut timed_out) = (self.mailbox.log.lock(), false);
        while !self.has_news() && !timed_out {
            log.wake_on_news = true;
            (log, timed_out) = match limit {
                Some(limit) => self.mailbox.posted.wait_timeout(log, limit),
                None => (self.mailbox.posted.wait(log), false),
            };
        }
        !timed_out
    }
}
