//! What this thread remembers of the loops that it has led.

use std::cell::Cell;

use crate::clock::{self, Time};
use crate::tuning::{
    MOST_UNSHARED_LOOPS, REMEMBERED_LOOPS, SAVED_TIMED_LOOPS, STREAK_GAP, THRESHOLD_STEP,
    TIMED_LOOP_PERIOD, WORTH_SHARING, WORTH_SHARING_NEARBY,
};

thread_local! {
    /// Each slot has a loop's site, and its estimate.
    static TABLE: [Cell<(usize, Estimate)>; REMEMBERED_LOOPS] =
        const { [const { Cell::new((0, Estimate(0))) }; _] };
    /// When the current stretch of short loops is expected to end, and its length so far.
    static STREAK: Cell<(Time, Time)> = const { Cell::new((Time::ZERO, Time::ZERO)) };
    /// How many shared loops in a row one thread has run all of, and how many ran alone since.
    static FUTILE: Cell<(u32, u32)> = const { Cell::new((0, 0)) };
    static SHARING_THRESHOLD: Cell<Time> = const { Cell::new(WORTH_SHARING) };
    /// When a short loop last read the clock.
    static LAST_READING: Cell<Time> = const { Cell::new(Time::ZERO) };
    /// When the timed loops so far will have been paid for.
    static PAID_UNTIL: Cell<Time> = const { Cell::new(Time::ZERO) };
}

/// The time of one call, in parts of a nanosecond.
#[derive(Clone, Copy)]
pub(super) struct Estimate(u64);

impl Estimate {
    const PARTS: u64 = 1024;

    pub(super) fn of(time: Time, calls: usize) -> Self {
        Self(time.as_nanos().saturating_mul(Self::PARTS) / calls.max(1) as u64)
    }

    #[inline]
    pub(super) fn time_of(self, calls: usize) -> Time {
        Time::from_nanos(self.0.saturating_mul(calls as u64) / Self::PARTS)
    }

    #[inline]
    pub(super) fn calls_in(self, time: Time) -> usize {
        (time.as_nanos() * Self::PARTS / self.0.max(1)) as usize
    }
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
        Self { site, index: index % REMEMBERED_LOOPS }
    }

    #[inline(always)]
    pub(super) fn estimate(&self) -> Option<Estimate> {
        let (site, estimate) = TABLE.with(|table| table[self.index].get());
        (site == self.site && !clock::STOPPED).then_some(estimate)
    }

    /// The estimate rises at once and falls by halves: to share a short loop costs a microsecond,
    /// but not to share a long one costs most of its time.
    pub(super) fn record(&self, time: Time, calls: usize) {
        let least = self.estimate().map_or(0, |before| before.0 / 2);
        let estimate = Estimate(Estimate::of(time, calls).0.max(least));
        TABLE.with(|table| table[self.index].set((self.site, estimate)));
    }

    pub(super) fn forget(&self) {
        TABLE.with(|table| table[self.index].set((0, Estimate(0))));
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

/// How long a loop must be for this thread to gain by sharing it with threads that are awake.
#[inline(always)]
pub(super) fn sharing_threshold() -> Time {
    SHARING_THRESHOLD.get()
}

/// Follows a loop that was shared with such threads, and has `taken` this long for so much `work`.
pub(super) fn note_cost_of_sharing(work: Time, taken: Time) {
    // Two threads take half the work and a fixed cost, and so break even at twice that cost.
    let (break_even, old) = (taken.times(2) - work, SHARING_THRESHOLD.get());
    let new = if break_even > old { old + THRESHOLD_STEP } else { old - THRESHOLD_STEP };
    SHARING_THRESHOLD.set(new.clamp(WORTH_SHARING_NEARBY, WORTH_SHARING));
}

/// Follows a shared loop. With no core to spare, a woken helper either takes the leader's and runs
/// all of the loop, or comes when it has ended.
pub(super) fn note_sharing(was_split: bool) {
    FUTILE.set((if was_split { 0 } else { FUTILE.get().0.saturating_add(1) }, 0));
}

/// Whether to run one more loop alone, since sharing the last few gained nothing.
pub(super) fn is_sharing_futile() -> bool {
    let (futile, alone) = FUTILE.get();
    FUTILE.set((futile, alone.saturating_add(1)));
    alone < futile.saturating_sub(1).min(MOST_UNSHARED_LOOPS)
}

/// Whether this thread has saved up for timing a short loop piece by piece.
#[inline(always)]
pub(super) fn affords_timing() -> bool {
    PAID_UNTIL.get() <= LAST_READING.get()
}

/// Reads the clock. Also pays for timing a loop piece by piece, if the thread can, and says whether.
pub(super) fn begin_timing() -> (Time, bool) {
    let now = Time::now();
    LAST_READING.set(now);
    let savings_since = now - TIMED_LOOP_PERIOD.times(SAVED_TIMED_LOOPS);
    // A clock that has stepped back must not leave a debt.
    let paid_until = PAID_UNTIL.get().clamp(savings_since, now + TIMED_LOOP_PERIOD);
    let pays = paid_until <= now;
    PAID_UNTIL.set(if pays { paid_until + TIMED_LOOP_PERIOD } else { paid_until });
    (now, pays)
}

#[inline(always)]
pub(super) fn time_since_last_reading() -> Time {
    let now = Time::now();
    now - LAST_READING.replace(now)
}
