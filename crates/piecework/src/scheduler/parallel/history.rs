//! What this thread remembers of the loops that it has led.

use std::cell::Cell;

use crate::scheduler::clock::Time;

/// A frame rarely has more kinds of loop. Two that share a slot are only treated as new.
const SLOTS: usize = 256;
/// How often a very short loop is timed to its end.
const TIMING_INTERVAL: u32 = 8;
/// Loops that follow each other within this time count as one stretch of work.
const STREAK_GAP: Time = Time::from_micros(50);

#[derive(Clone, Copy)]
struct Slot {
    site: usize,
    nanos_per_element: f32,
    runs: u32,
}

const EMPTY: Slot = Slot { site: 0, nanos_per_element: 0.0, runs: 0 };

thread_local! {
    static TABLE: [Cell<Slot>; SLOTS] = const { [const { Cell::new(EMPTY) }; SLOTS] };
    /// When the current stretch of short loops is expected to end, and its length so far.
    static STREAK: Cell<(Time, Time)> = const { Cell::new((Time::ZERO, Time::ZERO)) };
}

/// One loop's entry.
pub(super) struct History {
    site: usize,
    index: usize,
}

impl History {
    #[inline]
    pub(super) fn of(site: usize) -> Self {
        let index = ((site as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as usize % SLOTS;
        Self { site, index }
    }

    #[inline]
    fn get(&self) -> Option<Slot> {
        let slot = TABLE.with(|table| table[self.index].get());
        // A model must not depend on the runs before it.
        (slot.site == self.site && !cfg!(piecework_loom)).then_some(slot)
    }

    #[inline]
    fn set(&self, slot: Slot) {
        TABLE.with(|table| table[self.index].set(slot));
    }

    #[inline]
    pub(super) fn expected_time(&self, elements: usize) -> Option<Time> {
        self.get().map(|slot| Time::from_nanos((slot.nanos_per_element * elements as f32) as u64))
    }

    /// The estimate rises at once and falls by halves: to share a short loop costs a microsecond,
    /// but not to share a long one costs most of its time.
    #[inline]
    pub(super) fn record(&self, time: Time, elements: usize) {
        let measured = time.as_nanos() as f32 / elements as f32;
        let floor = self.get().map_or(0.0, |slot| slot.nanos_per_element / 2.0);
        self.set(Slot { site: self.site, nanos_per_element: measured.max(floor), runs: 0 });
    }

    pub(super) fn forget(&self) {
        self.set(EMPTY);
    }

    #[inline]
    pub(super) fn is_due_for_timing(&self) -> bool {
        self.get().is_none_or(|slot| {
            self.set(Slot { runs: slot.runs + 1, ..slot });
            slot.runs + 1 >= TIMING_INTERVAL
        })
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
