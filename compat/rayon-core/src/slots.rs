//! The indexes of a pool that shares its threads. A thread has a slot while it runs rayon's closures.
//!
//! A thread keeps its slot while it waits for a fork. A thread that finds none free leaves the fork
//! to its owner, so forks never wait for slots. A task of a scope cannot be put back, so the scope's
//! owner *lends* its slot to those tasks while it waits for them. It lends it to nothing else, which
//! might be blocked on a lock of the owner's.
//!
//! # No lost wake-up
//!
//! A waiter counts itself and then touches each slot with an atomic step. A leaver swaps its slot and
//! then reads the count. So the waiter sees the slot free, or the leaver acquires the count. A waiter
//! holds the lock until it sleeps.

use std::num::NonZero;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::time::{Duration, Instant};

use piecework_core::pool::thread_index;
use piecework_core::sync::{AtomicBool, AtomicUsize, Condvar, Mutex, Padded};

/// Most slots are free again within a frame. After this, their holders may be blocked on the caller.
const PATIENCE: Duration = Duration::from_millis(5);

/// A slot's state is one of these, or the address of the scope that it is lent to.
const FREE: usize = 0;
const TAKEN: usize = 1;

/// Whom a slot is lent to.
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
struct Slot {
    state: AtomicUsize,
    /// Whether its holder has asked for its index.
    is_known: AtomicBool,
}

pub(crate) struct Slots {
    slots: Box<[Padded<Slot>]>,
    waiting: AtomicUsize,
    lock: Mutex<()>,
    changed: Condvar,
}

/// A slot, which is left as it was found when this is dropped.
pub(crate) struct SlotGuard<'a> {
    slots: &'a Slots,
    index: usize,
    found: usize,
}

impl Slots {
    pub(crate) fn new(count: usize) -> Self {
        let slots = (0..count).map(|_| Padded::default()).collect();
        Self {
            slots,
            waiting: AtomicUsize::new(0),
            lock: Mutex::new(()),
            changed: Condvar::default(),
        }
    }

    /// Takes a slot for work that can do without this thread, unless others wait for one.
    pub(crate) fn try_take(&self, borrowers: &[Borrower]) -> Option<SlotGuard<'_>> {
        (self.waiting.load(Relaxed) == 0).then(|| self.find(borrowers)).flatten()
    }

    /// Waits for a slot that is free, or lent to one of `borrowers`.
    pub(crate) fn take(&self, borrowers: &[Borrower]) -> SlotGuard<'_> {
        self.wait_for(|| self.find(borrowers))
    }

    /// As [`Self::take`], but gives up after a while if none of the holders cares for its index.
    #[inline]
    pub(crate) fn take_or_give_up(&self, borrowers: &[Borrower]) -> Option<SlotGuard<'_>> {
        self.find(borrowers).or_else(|| {
            let start = Instant::now();
            let is_unused = || !self.slots.iter().any(|slot| slot.is_known.load(Relaxed));
            let gives_up = || (start.elapsed() >= PATIENCE && is_unused()).then_some(None);
            self.wait_for(|| self.find(borrowers).map(Some).or_else(gives_up))
        })
    }

    /// Waits until one slot is free, or lent to whomever.
    pub(crate) fn take_index(&self, index: usize) -> SlotGuard<'_> {
        self.wait_for(|| self.take_if(index, |state| state != TAKEN))
    }

    /// A worker starts at the slot of its own number, so it nearly always has the same one.
    #[inline]
    fn find(&self, borrowers: &[Borrower]) -> Option<SlotGuard<'_>> {
        let count = self.slots.len();
        let own = Some(thread_index()).filter(|&index| index < count).unwrap_or(0);
        let is_open = |state| state == FREE || borrowers.contains(&Borrower(state));
        let take = |index| self.take_if(index, is_open);
        take(own).or_else(|| (0..count).find_map(take))
    }

    #[inline]
    fn take_if(&self, index: usize, is_open: impl Fn(usize) -> bool) -> Option<SlotGuard<'_>> {
        let take = |state| is_open(state).then_some(TAKEN);
        let found = self.slots[index].state.fetch_update(Acquire, Relaxed, take).ok()?;
        Some(SlotGuard { slots: self, index, found })
    }

    fn wait_for<T>(&self, attempt: impl Fn() -> Option<T>) -> T {
        attempt().unwrap_or_else(|| {
            let mut lock = self.lock.lock();
            self.waiting.fetch_add(1, Relaxed);
            self.slots.iter().for_each(|slot| _ = slot.state.fetch_add(0, AcqRel));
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
        self.slots[index].state.swap(state, AcqRel);
        if self.waiting.load(Relaxed) > 0 {
            drop(self.lock.lock());
            self.changed.notify_all();
        }
    }
}

impl SlotGuard<'_> {
    /// The index, for the program's use.
    #[inline]
    pub(crate) fn reveal(&self) -> usize {
        self.slots.slots[self.index].is_known.store(true, Relaxed);
        self.index
    }

    pub(crate) fn lend(&self, borrower: Borrower) {
        self.slots.leave(self.index, borrower.0);
    }

    /// Waits until the slot is back from its borrower.
    pub(crate) fn reclaim(&self, borrower: Borrower) {
        let is_back = |state| state == borrower.0;
        std::mem::forget(self.slots.wait_for(|| self.slots.take_if(self.index, is_back)));
    }
}

impl Drop for SlotGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.found == FREE {
            self.slots.slots[self.index].is_known.store(false, Relaxed);
        }
        self.slots.leave(self.index, self.found);
    }
}
