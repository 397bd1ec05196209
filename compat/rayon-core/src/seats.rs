//! The indexes of a pool that shares its threads. A thread has a seat while it runs rayon's closures.
//!
//! A thread keeps its seat while it waits for a fork. A thread that finds none free leaves the fork
//! to its owner, so forks never wait for seats. A task of a scope cannot be put back, so the scope's
//! owner *lends* its seat to those tasks while it waits for them. It lends it to nothing else, which
//! might be blocked on a lock of the owner's.
//!
//! # No lost wake-up
//!
//! A waiter counts itself and then touches each seat with an atomic step. A leaver swaps its seat and
//! then reads the count. So the waiter sees the seat free, or the leaver acquires the count. A waiter
//! holds the lock until it sleeps.

use std::num::NonZero;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::time::{Duration, Instant};

use piecework_core::pool::thread_index;
use piecework_core::sync::{AtomicBool, AtomicUsize, Condvar, Mutex, Padded};

/// Most seats are free again within a frame. After this, their holders may be blocked on the caller.
const PATIENCE: Duration = Duration::from_millis(5);

/// A seat's state is one of these, or the address of the scope that it is lent to.
const FREE: usize = 0;
const TAKEN: usize = 1;

/// Whom a seat is lent to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Borrower(usize);

impl Borrower {
    pub(crate) const ANYONE: Self = Self(FREE);

    /// The tasks of the scope at this address.
    pub(crate) fn scope(address: NonZero<usize>) -> Self {
        debug_assert_ne!(address.get(), TAKEN);
        Self(address.get())
    }
}

#[derive(Default)]
struct Seat {
    state: AtomicUsize,
    /// Whether its holder has asked for its index.
    is_known: AtomicBool,
}

pub(crate) struct Seats {
    seats: Box<[Padded<Seat>]>,
    waiting: AtomicUsize,
    lock: Mutex<()>,
    changed: Condvar,
}

/// A seat, which is left as it was found when this is dropped.
pub(crate) struct Seated<'a> {
    seats: &'a Seats,
    index: usize,
    found: usize,
}

impl Seats {
    pub(crate) fn new(count: usize) -> Self {
        let seats = (0..count).map(|_| Padded::default()).collect();
        Self {
            seats,
            waiting: AtomicUsize::new(0),
            lock: Mutex::new(()),
            changed: Condvar::default(),
        }
    }

    /// Takes a seat for work that can do without this thread, unless others wait for one.
    pub(crate) fn try_take(&self, loans: &[Borrower]) -> Option<Seated<'_>> {
        (self.waiting.load(Relaxed) == 0).then(|| self.find(loans)).flatten()
    }

    /// Waits for a seat that is free, or lent to one of `loans`.
    pub(crate) fn take(&self, loans: &[Borrower]) -> Seated<'_> {
        self.wait_for(|| self.find(loans))
    }

    /// As [`Self::take`], but gives up after a while if none of the holders cares for its index.
    #[inline]
    pub(crate) fn take_or_give_up(&self, loans: &[Borrower]) -> Option<Seated<'_>> {
        self.find(loans).or_else(|| {
            let start = Instant::now();
            let is_unused = || !self.seats.iter().any(|seat| seat.is_known.load(Relaxed));
            let gives_up = || (start.elapsed() >= PATIENCE && is_unused()).then_some(None);
            self.wait_for(|| self.find(loans).map(Some).or_else(gives_up))
        })
    }

    /// Waits until one seat is free, or lent to whomever.
    pub(crate) fn take_index(&self, index: usize) -> Seated<'_> {
        self.wait_for(|| self.take_if(index, |state| state != TAKEN))
    }

    /// A worker starts at the seat of its own number, so it nearly always has the same one.
    #[inline]
    fn find(&self, loans: &[Borrower]) -> Option<Seated<'_>> {
        let count = self.seats.len();
        let own = Some(thread_index()).filter(|&index| index < count).unwrap_or(0);
        let is_open = |state| state == FREE || loans.contains(&Borrower(state));
        let take = |index| self.take_if(index, is_open);
        take(own).or_else(|| (0..count).find_map(take))
    }

    #[inline]
    fn take_if(&self, index: usize, is_open: impl Fn(usize) -> bool) -> Option<Seated<'_>> {
        let take = |state| is_open(state).then_some(TAKEN);
        let found = self.seats[index].state.fetch_update(Acquire, Relaxed, take).ok()?;
        Some(Seated { seats: self, index, found })
    }

    fn wait_for<T>(&self, attempt: impl Fn() -> Option<T>) -> T {
        attempt().unwrap_or_else(|| {
            let mut lock = self.lock.lock();
            self.waiting.fetch_add(1, Relaxed);
            self.seats.iter().for_each(|seat| _ = seat.state.fetch_add(0, AcqRel));
            loop {
                if let Some(outcome) = attempt() {
                    self.waiting.fetch_sub(1, Relaxed);
                    return outcome;
                }
                lock = self.changed.wait_timeout(lock, PATIENCE).0;
            }
        })
    }

    #[inline]
    fn leave(&self, index: usize, state: usize) {
        self.seats[index].state.swap(state, AcqRel);
        if self.waiting.load(Relaxed) > 0 {
            drop(self.lock.lock());
            self.changed.notify_all();
        }
    }
}

impl Seated<'_> {
    /// The index, for the program's use.
    #[inline]
    pub(crate) fn reveal(&self) -> usize {
        self.seats.seats[self.index].is_known.store(true, Relaxed);
        self.index
    }

    pub(crate) fn lend(&self, borrower: Borrower) {
        self.seats.leave(self.index, borrower.0);
    }

    /// Waits until the seat is back from a loan.
    pub(crate) fn reclaim(&self, borrower: Borrower) {
        let is_back = |state| state == borrower.0;
        std::mem::forget(self.seats.wait_for(|| self.seats.take_if(self.index, is_back)));
    }
}

impl Drop for Seated<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.found == FREE {
            self.seats.seats[self.index].is_known.store(false, Relaxed);
        }
        self.seats.leave(self.index, self.found);
    }
}
