//! One thread's pace in a loop: how much it takes at a time, and when it stops or gives way.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::Loop;
use super::history::{Estimate, History};
use crate::clock::Time;
use crate::context::Context;
use crate::failure::Cancelled;
use crate::pool::{Participant, Pause};
use crate::sync::AtomicBool;
use crate::tuning::{
    CHUNK_TIME, GROWTH, SHORTEST_CHUNK, SLICE_TIME, SLICES_PER_READING, TURN_BESIDE_BLOCKED_WORK,
    TURN_BESIDE_BUSY_WORK,
};

/// Where a run of calls may be cut.
#[derive(Clone, Copy)]
pub enum Slicing {
    Anywhere,
    Never,
}

pub struct Pace<'a> {
    context: &'a Context<'a>,
    /// Set when another thread of the loop has failed.
    stopped: Option<&'a AtomicBool>,
    /// Where the loop's first unit is, and then the end of those that this thread has run in a row from it.
    front: usize,
    is_in_front: bool,
    slice_len: usize,
    /// How many calls were handed out since the clock was read, and after how many it is read again.
    untimed_calls: usize,
    reading_interval: usize,
    /// `None` in a short loop, whose leader keeps the time.
    timing: Option<Timing<'a>>,
}

struct Timing<'a> {
    work: &'a Loop<'a>,
    participant: &'a Participant,
    last_reading: Time,
    /// The shortest and the usual chunk, in units.
    chunk_lens: (usize, usize),
    /// The time that this thread has spent in the body, and the calls that it made there.
    total: (Time, usize),
    /// It does not give way before this, so that a worker which can simply leave goes first.
    runs_until: Time,
}

impl<'a> Pace<'a> {
    #[inline(always)]
    pub(super) fn untimed(
        work: &Loop<'_>,
        front: usize,
        estimate: Estimate,
        context: &'a Context<'a>,
    ) -> Self {
        let is_sliced = context.cancellable.is_some() && estimate.time_of(work.calls) > SLICE_TIME;
        let slice_len =
            if is_sliced { slice_len(work, estimate.calls_in(SLICE_TIME)) } else { usize::MAX };
        Self {
            context,
            stopped: None,
            front,
            is_in_front: false,
            slice_len,
            untimed_calls: 0,
            reading_interval: usize::MAX,
            timing: None,
        }
    }

    pub(super) fn timed(
        work: &'a Loop<'a>,
        front: usize,
        estimate: Option<Estimate>,
        participant: &'a Participant,
        context: &'a Context<'a>,
        stopped: Option<&'a AtomicBool>,
    ) -> Self {
        let now = Time::now();
        let (total, runs_until) = ((Time::ZERO, 0), now + CHUNK_TIME);
        let timing =
            Timing { work, participant, last_reading: now, chunk_lens: (1, 1), total, runs_until };
        let mut pace = Self {
            context,
            stopped,
            front,
            is_in_front: false,
            slice_len: 0,
            untimed_calls: 0,
            reading_interval: 0,
            timing: Some(timing),
        };
        match estimate {
            Some(estimate) => pace.aim(estimate, usize::MAX),
            None => pace.aim(Estimate::of(CHUNK_TIME, 1), 1),
        }
        pace
    }

    #[inline(always)]
    pub(super) fn begin_chunk(&mut self, units: &Range<usize>) {
        self.is_in_front = units.start == self.front;
        if self.is_in_front {
            self.front = units.end;
        }
    }

    /// Whether all the units before the current chunk have ended, and happened before it. That is so
    /// for the thread that is given the first unit, until it skips one, and for no other.
    #[inline(always)]
    pub fn is_in_front(&self) -> bool {
        self.is_in_front
    }

    /// Takes the next slice from the front of `calls`, or `None` when there are no more.
    ///
    /// # Errors
    ///
    /// If the loop is to stop.
    #[inline(always)]
    pub fn next_slice(
        &mut self,
        calls: &mut Range<usize>,
        slicing: Slicing,
    ) -> Result<Option<Range<usize>>, Cancelled> {
        if calls.start >= calls.end {
            return Ok(None);
        }
        if self.untimed_calls >= self.reading_interval {
            self.read_clock();
            self.give_way();
        }
        if self.stopped.is_some_and(|stopped| stopped.load(Relaxed)) || self.context.is_cancelled()
        {
            return Err(Cancelled);
        }
        let len = match slicing {
            Slicing::Anywhere => calls.len().min(self.slice_len),
            Slicing::Never => calls.len(),
        };
        self.untimed_calls += len;
        calls.start += len;
        Ok(Some(calls.start - len..calls.start))
    }

    /// Sizes slices and chunks for calls of this length, to at most `most` calls.
    fn aim(&mut self, estimate: Estimate, most: usize) {
        let Some(Timing { work, chunk_lens, .. }) = &mut self.timing else { return };
        let calls_in = |time| estimate.calls_in(time).min(most).max(work.grain);
        *chunk_lens =
            (work.units_in(calls_in(SHORTEST_CHUNK)), work.units_in(calls_in(CHUNK_TIME)));
        // Where nothing can stop the loop, slices serve only to give way.
        if self.stopped.is_none() && self.context.cancellable.is_none() {
            self.slice_len = slice_len(work, calls_in(CHUNK_TIME));
            self.reading_interval = self.slice_len;
        } else {
            self.slice_len = slice_len(work, calls_in(SLICE_TIME));
            self.reading_interval = calls_in(SLICE_TIME.times(SLICES_PER_READING as u64));
        }
    }

    /// Follows a chunk, whose calls may have been far dearer than expected.
    #[inline(never)]
    pub(super) fn read_clock(&mut self) {
        let Some(timing) = &mut self.timing else { return };
        let (now, calls) = (Time::now(), self.untimed_calls);
        let time = now - timing.last_reading;
        if calls >= self.reading_interval || (calls > 0 && time >= SHORTEST_CHUNK) {
            timing.total = (timing.total.0 + time, timing.total.1 + calls);
            timing.participant.activity().slices_timed.increment();
            (timing.last_reading, self.untimed_calls) = (now, 0);
            self.aim(Estimate::of(time, calls), calls.saturating_mul(GROWTH));
        }
    }

    /// A thread cannot leave a unit, nor a leader its loop, so they give up their core instead.
    #[inline(never)]
    fn give_way(&mut self) {
        let Some(timing) = &mut self.timing else { return };
        let pool = timing.participant.pool();
        let priority = self.context.priority();
        if !pool.is_starved_above(priority) {
            timing.runs_until = timing.runs_until.max(timing.last_reading + CHUNK_TIME);
        } else if timing.last_reading >= timing.runs_until {
            let progress = pool.progress();
            let turn = match pool.pause(priority) {
                Pause::WorkDone => CHUNK_TIME,
                Pause::TimedOut if pool.progress() == progress => TURN_BESIDE_BLOCKED_WORK,
                Pause::TimedOut => TURN_BESIDE_BUSY_WORK,
            };
            timing.last_reading = Time::now();
            timing.runs_until = timing.last_reading + turn;
        }
    }

    /// Follows a chunk. A long one may have had only the one slice, with no check after it.
    pub(super) fn end_chunk(&mut self, gives_way: bool) {
        self.read_clock();
        if gives_way {
            self.give_way();
        }
    }

    /// How many of the units that are `left` in a range to take.
    pub(super) fn chunk_len(&self, left: usize) -> usize {
        let (shortest, usual) =
            self.timing.as_ref().map_or((left, left), |timing| timing.chunk_lens);
        (left / 2).clamp(shortest, usual)
    }

    pub(super) fn record_in(&self, history: &History) {
        if let Some(Timing { total: (time, calls), last_reading, .. }) = self.timing
            && calls + self.untimed_calls > 0
        {
            history.record(time + last_reading.elapsed(), calls + self.untimed_calls);
        }
    }
}

#[inline]
fn slice_len(work: &Loop<'_>, calls: usize) -> usize {
    match work.grain {
        0 | 1 => 1 << (calls + calls / 2).max(1).ilog2(),
        grain => (calls - calls % grain).max(grain),
    }
}
