//! One thread's queue of ready records.
//!
//! It is a deque under a lock. Taking a lock that nobody else wants costs about what a lock-free
//! push does with the fence that sleeping needs, and a thief takes it once per batch. In return the
//! owner can retract entries from either end and the queue can shrink after a spike.
//!
//! An entry is only an offer. A waiter may claim the record directly, which leaves the entry stale.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;

use crate::blocks::{PREFETCH_DISTANCE, PooledVec, prefetch};
use crate::scheduler::JobRef;
use crate::sync::{AtomicBool, Mutex, Padded};

/// How full a queue gets depends on timing, so it starts roomy enough for most frames.
const STARTING_CAPACITY: usize = 2048;
/// An empty queue that is larger than this gives its memory back.
const KEPT_CAPACITY: usize = 128 * 1024;
/// Bounds how long a thief keeps the owner out.
pub(super) const MOST_STOLEN: usize = 1024;

#[must_use = "a queue that was empty must be announced to the workers"]
#[derive(PartialEq, Eq)]
pub(super) enum Pushed {
    First,
    BehindOthers,
}

pub(super) struct Queue {
    entries: Padded<Mutex<VecDeque<JobRef>>>,
    /// Written under the lock, and only when it changes, so that idle workers can poll it without
    /// taking a cache line from the owner.
    has_entries: Padded<AtomicBool>,
}

impl Queue {
    pub(super) fn new() -> Self {
        Self {
            entries: Padded(Mutex::new(VecDeque::with_capacity(STARTING_CAPACITY))),
            has_entries: Padded(AtomicBool::new(false)),
        }
    }

    #[inline]
    pub(super) fn has_entries(&self) -> bool {
        self.has_entries.load(Relaxed)
    }

    #[inline]
    pub(super) fn push(&self, record: JobRef) -> Pushed {
        self.add(|entries| {
            if entries.len() == entries.capacity() {
                make_room(entries);
            }
            entries.push_back(record);
            // A thief has read the slots that come next, so they have left this core.
            let last = entries.back().map_or(0, |last| std::ptr::from_ref(last).addr());
            if entries.len() > 1 && last.is_multiple_of(128) {
                prefetch(last + 128);
            }
        })
    }

    /// Moves all of `records`, of which there is at least one, to the back.
    pub(super) fn append(&self, records: &mut PooledVec<JobRef>) -> Pushed {
        self.add(|entries| entries.extend(records.drain(..)))
    }

    #[inline]
    pub(super) fn pop(&self) -> Option<JobRef> {
        let pop = |entries: &mut VecDeque<JobRef>| {
            if let Some(coming) = entries.get(PREFETCH_DISTANCE) {
                prefetch(coming.address());
            }
            entries.pop_front()
        };
        self.remove(pop).flatten()
    }

    /// Moves the older half of the entries to `loot`.
    pub(super) fn steal(&self, loot: &mut PooledVec<JobRef>) {
        self.remove(|entries| {
            loot.extend(entries.drain(..entries.len().div_ceil(2).min(MOST_STOLEN)));
        });
        loot.iter().take(PREFETCH_DISTANCE + 1).for_each(|record| prefetch(record.address()));
    }

    /// Drops stale entries from both ends, so that their records are reused while still in cache.
    #[inline]
    pub(super) fn retract_stale(&self) {
        self.remove(|entries| {
            while entries.back().is_some_and(|record| !record.offers_work()) {
                entries.pop_back();
            }
            while entries.front().is_some_and(|record| !record.offers_work()) {
                entries.pop_front();
            }
        });
    }

    #[inline]
    fn add(&self, add: impl FnOnce(&mut VecDeque<JobRef>)) -> Pushed {
        let mut entries = self.entries.lock();
        let was_empty = entries.is_empty();
        add(&mut entries);
        if was_empty {
            self.has_entries.store(true, Relaxed);
            Pushed::First
        } else {
            Pushed::BehindOthers
        }
    }

    #[inline]
    fn remove<R>(&self, remove: impl FnOnce(&mut VecDeque<JobRef>) -> R) -> Option<R> {
        self.has_entries().then(|| {
            let mut entries = self.entries.lock();
            let removed = remove(&mut entries);
            if entries.is_empty() {
                self.has_entries.store(false, Relaxed);
                if entries.capacity() > KEPT_CAPACITY {
                    entries.shrink_to(KEPT_CAPACITY);
                }
            }
            removed
        })
    }
}

/// Where no worker pops, stale entries would pile up behind one that nobody needs.
#[cold]
fn make_room(entries: &mut VecDeque<JobRef>) {
    entries.retain(JobRef::offers_work);
    // At least half is free afterwards, which spreads the cost of the pass over as many pushes.
    entries.reserve(entries.len());
}
