//! The word that says where a record is in its life, and who wants to hear of a change.
//!
//! Watchers share the word with the holds. So whoever makes a record ready learns of every watcher
//! that saw it blocked, in the one atomic step, and no wake-up can fall between the two.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use crate::sync::{AtomicU64, thread};

/// The count of what keeps the record from being ready: unfinished prerequisites and guards.
const HOLDS: u64 = u32::MAX as u64;
const CLAIMED: u64 = 1 << 32;
const CANCELLED: u64 = 1 << 33;
const BACKGROUND: u64 = 1 << 34;
/// The payload was dropped before the record's turn came.
const EVICTED: u64 = 1 << 35;
const WAITS_LOCKED: u64 = 1 << 36;
const WATCHERS_SHIFT: u32 = 40;

/// A set of the parties that want to hear when a record offers work or finishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "watchers must be told"]
pub(crate) struct Watchers(u32);

impl Watchers {
    /// How many bells waiting threads share between them.
    pub(crate) const BELLS: usize = 22;
    pub(crate) const NONE: Self = Self(0);
    /// Async tasks that wait for the record to finish.
    pub(crate) const AWAITING_TASKS: Self = Self(1 << Self::BELLS);
    /// Async tasks that may have to run the record themselves.
    pub(crate) const HELPING_TASKS: Self = Self(2 << Self::BELLS);

    pub(crate) fn bell(index: usize) -> Self {
        debug_assert!(index < Self::BELLS);
        Self(1 << index)
    }

    pub(crate) fn bells(self) -> impl Iterator<Item = usize> {
        let mut remaining = self.0 & ((1 << Self::BELLS) - 1);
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
    pub(crate) fn is_cancelled(self) -> bool {
        self.0 & CANCELLED != 0
    }

    #[inline]
    pub(crate) fn is_background(self) -> bool {
        self.0 & BACKGROUND != 0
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

#[must_use = "whoever releases the last hold must start the record"]
pub(super) enum Released {
    StillHeld,
    Last,
}

pub(super) struct State(AtomicU64);

impl State {
    #[inline]
    pub(super) fn new(holds: u32, background: bool) -> Self {
        Self(AtomicU64::new(u64::from(holds) | if background { BACKGROUND } else { 0 }))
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
    #[inline]
    pub(super) fn try_hold(&self) -> bool {
        self.update(Snapshot::is_held, 1).is_some()
    }

    /// Releases what the holder did to the last releaser, and so to whoever claims the record.
    #[inline]
    pub(super) fn release(&self, holds: u32) -> Released {
        let before = self.0.fetch_sub(holds.into(), AcqRel);
        if before & HOLDS == u64::from(holds) { Released::Last } else { Released::StillHeld }
    }

    /// Succeeds once in a record's life.
    #[inline]
    pub(super) fn try_claim(&self) -> Option<Snapshot> {
        self.update(Snapshot::is_ready, CLAIMED)
    }

    pub(super) fn watch(&self, watchers: Watchers) -> Snapshot {
        Snapshot(self.0.fetch_or(u64::from(watchers.0) << WATCHERS_SHIFT, AcqRel))
    }

    /// Returns whether this call was the first.
    pub(super) fn cancel(&self) -> bool {
        self.0.fetch_or(CANCELLED, Relaxed) & CANCELLED == 0
    }

    /// Returns whether this call was the first, and so owns the payload.
    pub(super) fn evict(&self) -> bool {
        self.0.fetch_or(EVICTED | CANCELLED, Relaxed) & EVICTED == 0
    }

    /// Returns whether this call was the one that took the record out of the background.
    pub(super) fn lift(&self) -> bool {
        self.0.fetch_and(!BACKGROUND, AcqRel) & BACKGROUND != 0
    }

    /// Locks the record's list of waits. A bit serves, where a `Mutex` would not fit the record
    /// and would allocate on some systems.
    #[inline]
    pub(super) fn lock_waits(&self) {
        while self.0.fetch_or(WAITS_LOCKED, Acquire) & WAITS_LOCKED != 0 {
            thread::yield_now();
        }
    }

    #[inline]
    pub(super) fn unlock_waits(&self) -> Snapshot {
        Snapshot(self.0.fetch_sub(WAITS_LOCKED, AcqRel))
    }
}
