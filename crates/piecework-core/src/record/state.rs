//! The word that says where a record is in its life, and who wants to hear of a change.
//!
//! Watchers share the word with the holds. So whoever makes a record ready learns of every watcher
//! that saw it blocked, in the one atomic step, and no wake-up can fall between the two.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::Prerequisites;
use crate::route::{PoolId, Priority, Route, ThreadKey};
use crate::sync::{AtomicU64, thread};

/// A bit for each edge that has not been released.
const EDGES: u64 = (1 << Prerequisites::CAPACITY) - 1;
/// The other holds are counted above those, in units of this.
const HOLD: u64 = EDGES + 1;
/// Both kinds: all that keeps the record from being ready.
const HOLDS: u64 = (1 << KEPT_SHIFT) - 1;
/// A bit for each edge that is kept (rule 3).
const KEPT_SHIFT: usize = 32 - Prerequisites::CAPACITY;
const CLAIMED: u64 = 1 << 32;
const CANCELLED: u64 = 1 << 33;
/// The payload was dropped before the record's turn came.
const EVICTED: u64 = 1 << 34;
const LOCKED: u64 = 1 << 35;
const NEEDS_POLLER: u64 = 1 << 36;
/// A bit for each priority that the record has reached, so that a lift only ever sets bits.
const REACHED_NORMAL: u64 = 1 << 37;
const REACHED_HIGH: u64 = 1 << 38;
/// The body has learnt that it is cancelled, so it may have left its work half done.
const TOLD_TO_STOP: u64 = 1 << 39;
/// It was cancelled because the thread that it is bound to will not run it.
const ABANDONED: u64 = 1 << 40;
/// A signal has been fired or cancelled, or a job's eviction is complete.
const ENDED: u64 = 1 << 41;
const WATCHERS_SHIFT: u32 = 42;

/// A set of the parties that want to hear when a record offers work or finishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "watchers must be told"]
pub(crate) struct Watchers(u32);

impl Watchers {
    /// How many mailboxes waiting threads share between them.
    pub(crate) const MAILBOXES: usize = 20;
    pub(crate) const NONE: Self = Self(0);
    /// Async tasks that wait for the record to finish.
    pub(crate) const AWAITING_TASKS: Self = Self(1 << Self::MAILBOXES);
    /// Async tasks that may have to run the record themselves.
    pub(crate) const HELPING_TASKS: Self = Self(2 << Self::MAILBOXES);

    pub(crate) fn mailbox(index: usize) -> Self {
        debug_assert!(index < Self::MAILBOXES);
        Self(1 << index)
    }

    pub(crate) fn mailboxes(self) -> impl Iterator<Item = usize> {
        let mut remaining = self.0 & ((1 << Self::MAILBOXES) - 1);
        std::iter::from_fn(move || {
            let index = (remaining != 0).then(|| remaining.trailing_zeros() as usize)?;
            remaining &= remaining - 1;
            Some(index)
        })
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl std::ops::BitOr for Watchers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The word at one moment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Snapshot(u64);

impl Snapshot {
    #[inline]
    pub(crate) fn is_held(self) -> bool {
        self.0 & HOLDS != 0
    }

    #[inline]
    pub(crate) fn is_ready(self) -> bool {
        self.0 & (HOLDS | CLAIMED) == 0
    }

    #[inline]
    pub(super) fn unreleased_edges(self) -> u8 {
        (self.0 & EDGES) as u8
    }

    /// Whether it is not cancelled, and has no kept edges.
    #[inline]
    pub(super) fn is_plain(self) -> bool {
        self.0 & (CANCELLED | EDGES << KEPT_SHIFT) == 0
    }

    pub(super) fn kept_edges(self) -> u8 {
        (self.0 >> KEPT_SHIFT & EDGES) as u8
    }

    #[inline]
    pub(crate) fn is_cancelled(self) -> bool {
        self.0 & CANCELLED != 0
    }

    #[inline]
    fn priority(self) -> Priority {
        match self.0 & (REACHED_NORMAL | REACHED_HIGH) {
            0 => Priority::Background,
            REACHED_NORMAL => Priority::Normal,
            _ => Priority::High,
        }
    }

    #[inline]
    pub(super) fn route(self, pool: Option<PoolId>, thread: Option<ThreadKey>) -> Route {
        let thread = if self.is_evicted() { None } else { thread };
        Route { pool, thread, priority: self.priority(), needs_poller: self.0 & NEEDS_POLLER != 0 }
    }

    #[inline]
    pub(super) fn is_on(self, route: Route) -> bool {
        self.0 & (REACHED_NORMAL | REACHED_HIGH | NEEDS_POLLER) == bits_of_route(route)
    }

    #[inline]
    pub(crate) fn was_told_to_stop(self) -> bool {
        self.0 & TOLD_TO_STOP != 0
    }

    /// Whether an eviction has begun, and may still be dropping what the job borrows.
    pub(crate) fn is_being_evicted(self) -> bool {
        self.0 & (EVICTED | ENDED) == EVICTED
    }

    pub(super) fn is_abandoned(self) -> bool {
        self.0 & ABANDONED != 0
    }

    #[inline]
    pub(super) fn is_evicted(self) -> bool {
        self.0 & EVICTED != 0
    }

    #[inline]
    pub(crate) fn watchers(self) -> Watchers {
        Watchers((self.0 >> WATCHERS_SHIFT) as u32)
    }
}

#[inline]
fn bits_of(priority: Priority) -> u64 {
    match priority {
        Priority::Background => 0,
        Priority::Normal => REACHED_NORMAL,
        Priority::High => REACHED_NORMAL | REACHED_HIGH,
    }
}

#[inline]
fn bits_of_route(route: Route) -> u64 {
    bits_of(route.priority) | if route.needs_poller { NEEDS_POLLER } else { 0 }
}

#[must_use = "whoever releases the last hold owns the holds' reference"]
pub(super) enum Holds {
    Remain,
    Gone,
    /// They are gone, and the same step has claimed the record.
    Claimed(Snapshot),
}

pub(super) struct State(AtomicU64);

impl State {
    #[inline]
    pub(super) fn new(edge_count: usize, is_held: bool, route: Route) -> Self {
        let holds = ((1 << edge_count) - 1) | if is_held { HOLD } else { 0 };
        Self(AtomicU64::new(holds | bits_of_route(route)))
    }

    #[inline]
    pub(super) fn load(&self) -> Snapshot {
        Snapshot(self.0.load(Acquire))
    }

    #[inline]
    fn update(&self, allowed: fn(Snapshot) -> bool, addend: u64) -> Option<Snapshot> {
        let next = |word| allowed(Snapshot(word)).then(|| word + addend);
        self.0.fetch_update(AcqRel, Acquire, next).ok().map(Snapshot)
    }

    /// Adds a hold, unless the last one has gone: a ready record never becomes blocked again.
    pub(super) fn try_hold(&self) -> Option<Snapshot> {
        let before = self.update(Snapshot::is_held, HOLD)?;
        // That is half a million threads in one record, and the count must not overflow.
        if before.0 & HOLDS > HOLDS / 2 {
            std::process::abort();
        }
        Some(before)
    }

    /// Each release passes on what the holder did to the last, and so to whoever claims the record.
    #[inline]
    fn release(&self, holds: u64, kept: u64) -> Holds {
        let before = self.0.fetch_add((kept << KEPT_SHIFT).wrapping_sub(holds), AcqRel);
        if before & HOLDS == holds { Holds::Gone } else { Holds::Remain }
    }

    #[inline]
    pub(super) fn release_hold(&self) -> Holds {
        self.release(HOLD, 0)
    }

    /// Releases and keeps edges that came too late for their prerequisites' lists.
    #[inline]
    pub(super) fn release_late_edges(&self, edges: u8) -> Holds {
        self.release(edges.into(), edges.into())
    }

    /// Also returns whether the edge is kept. It asks whether the caller `claims` the record only
    /// if this is the last hold.
    #[inline(always)]
    pub(super) fn release_edge(
        &self,
        index: usize,
        has_failed: bool,
        claims: impl Fn(Snapshot) -> bool,
    ) -> (Holds, bool) {
        let (edge, mut word) = (1 << index, self.0.load(Relaxed));
        loop {
            let is_kept = has_failed || word & HOLDS >= HOLD;
            let kept = if is_kept { edge << KEPT_SHIFT } else { 0 };
            let (holds, claimed) = match word & HOLDS == edge {
                false => (Holds::Remain, 0),
                true if claims(Snapshot(word)) => (Holds::Claimed(Snapshot(word | kept)), CLAIMED),
                true => (Holds::Gone, 0),
            };
            match self.0.compare_exchange(word, (word - edge) | kept | claimed, AcqRel, Relaxed) {
                Ok(_) => return (holds, is_kept),
                Err(changed) => word = changed,
            }
        }
    }

    #[inline]
    pub(super) fn try_claim(&self) -> Option<Snapshot> {
        self.update(Snapshot::is_ready, CLAIMED)
    }

    pub(super) fn give_up_claim(&self) {
        self.0.fetch_sub(CLAIMED, Release);
    }

    pub(super) fn watch(&self, watchers: Watchers) -> Snapshot {
        Snapshot(self.0.fetch_or(u64::from(watchers.0) << WATCHERS_SHIFT, AcqRel))
    }

    /// Returns whether this call was the first.
    pub(super) fn cancel(&self) -> bool {
        self.0.fetch_or(CANCELLED, Relaxed) & CANCELLED == 0
    }

    pub(super) fn tell_to_stop(&self) {
        self.0.fetch_or(TOLD_TO_STOP, Relaxed);
    }

    pub(super) fn abandon(&self) {
        self.0.fetch_or(ABANDONED | CANCELLED, Relaxed);
    }

    /// Returns whether this call was the first.
    pub(super) fn end(&self) -> bool {
        self.0.fetch_or(ENDED, Release) & ENDED == 0
    }

    /// Returns whether this call was the first, and so owns the payload.
    pub(super) fn evict(&self) -> bool {
        self.0.fetch_or(EVICTED | CANCELLED, Relaxed) & EVICTED == 0
    }

    /// Returns whether this call was the one that raised the record to `priority`.
    pub(super) fn lift(&self, priority: Priority) -> bool {
        Snapshot(self.0.fetch_or(bits_of(priority), AcqRel)).priority() < priority
    }

    /// Takes the lock of rule 5. A bit serves, where a `Mutex` would not fit the record and would
    /// allocate on some systems.
    #[inline]
    pub(super) fn lock(&self) {
        while self.0.fetch_or(LOCKED, Acquire) & LOCKED != 0 {
            thread::yield_now();
        }
    }

    #[inline]
    pub(super) fn unlock(&self) -> Snapshot {
        Snapshot(self.0.fetch_sub(LOCKED, AcqRel))
    }
}
