//! What this thread remembers of the loops that it has led.

use std::cell::Cell;

use crate::scheduler::clock::{self, Time};

/// A frame rarely has more kinds of loop. Two that share a slot are only treated as new.
const SLOTS: usize = 256;
/// How often a very short loop is timed to its end.
const TIMING_INTERVAL: u32 = 8;
/// Loops that follow each other within this time count as one stretch of work.
const STREAK_GAP: Time = Time::from_micros(50);

/// Loops that look at the clock this often are a burst.
const BURST_GAP: Time = Time::from_micros(2);

/// Times per element are kept in this many parts of a nanosecond.
const FRACTION: u64 = 1024;

struct Slot {
    site: Cell<usize>,
    time_per_element: Cell<u64>,
    untimed_runs: Cell<u32>,
}

impl Slot {
    const fn new() -> Self {
        Self { site: Cell::new(0), time_per_element: Cell::new(0), untimed_runs: Cell::new(0) }
    }
}

thread_local! {
    static TABLE: [Slot; SLOTS] = const { [const { Slot::new() }; SLOTS] };
    /// When the current stretch of short loops is expected to end, and its length so far.
    static STREAK: Cell<(Time, Time)> = const { Cell::new((Time::ZERO, Time::ZERO)) };
    /// When a loop last called [`look`], and whether that came soon after the call before.
    static LAST_LOOK: Cell<(Time, bool)> = const { Cell::new((Time::ZERO, false)) };
}

/// One loop's entry.
pub(super) struct History {
    site: usize,
    index: usize,
}

impl History {
    #[inline]
    pub(super) fn of(site: usize) -> Self {
        let index = ((site as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as usize;
        Self { site, index }
    }

    #[inline(always)]
    fn with_slot<R>(&self, f: impl FnOnce(&Slot) -> R) -> R {
        TABLE.with(|table| f(&table[self.index % SLOTS]))
    }

    #[inline(always)]
    fn time_per_element(&self) -> Option<u64> {
        let (site, time) = self.with_slot(|slot| (slot.site.get(), slot.time_per_element.get()));
        (site == self.site && !clock::STOPPED).then_some(time)
    }

    #[inline(always)]
    pub(super) fn expected_time(&self, elements: usize) -> Option<Time> {
        let total = self.time_per_element()?.saturating_mul(elements as u64);
        Some(Time::from_nanos(total / FRACTION))
    }

    /// The estimate rises at once and falls by halves: to share a short loop costs a microsecond,
    /// but not to share a long one costs most of its time.
    pub(super) fn record(&self, time: Time, elements: usize) {
        let measured = time.as_nanos().saturating_mul(FRACTION) / elements as u64;
        let estimate = measured.max(self.time_per_element().unwrap_or(0) / 2);
        self.with_slot(|slot| {
            slot.site.set(self.site);
            slot.time_per_element.set(estimate);
            slot.untimed_runs.set(0);
        });
    }

    pub(super) fn forget(&self) {
        self.with_slot(|slot| slot.site.set(0));
    }

    #[inline(always)]
    pub(super) fn is_due_for_timing(&self) -> bool {
        self.with_slot(|slot| slot.untimed_runs.replace(slot.untimed_runs.get() + 1))
            >= TIMING_INTERVAL
    }
}

/// Adds a loop to the stretch of loops that this thread is running back to back, and returns the
/// stretch's length. No one of them may be worth waking a worker for, while all together are.
pub(super) fn busy_streak(expected: Time) -> Time {
    let now = Time::now();
    let (end, length) = STREAK.get();
    let length = if now < end + STREAK_GAP { length + expected } else { expected };
    STREAK.set((now + expected, length));
    length
}

/// Reads the clock, and notes whether a burst goes on.
#[inline(always)]
pub(super) fn look() -> Time {
    let now = Time::now();
    LAST_LOOK.with(|last| last.set((now, now - last.get().0 < BURST_GAP)));
    now
}

/// Whether the last two looks came so close together that nothing between them was worth sharing.
#[inline(always)]
pub(super) fn is_in_burst() -> bool {
    LAST_LOOK.with(|last| last.get().1)
}
