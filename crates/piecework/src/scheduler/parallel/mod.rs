//! Running one loop on as many threads as pay for themselves.
//!
//! The thread that starts a loop *leads* it. A loop that was short the last time runs on the leader
//! alone, with an eye on the clock, and costs no record and no atomic step. Any other is shared:
//! its range is cut into lanes, and its record is queued as an invitation to help.
//!
//! How the range is cut depends on timing. The caller must not let that show in a result.

mod history;
mod lanes;
mod pace;
mod shared;

use std::ops::Range;

pub(crate) use shared::help;

use super::clock::Time;
use super::pool::Seat;
use super::{Cancelled, Context};
use crate::trace::hooks;
use history::History;

/// Below this, handing work to a thread that is awake costs more than it saves.
const WORTH_SHARING: Time = Time::from_micros(5);
/// Below this, a sleeping thread would arrive too late to repay the call that wakes it.
const WORTH_WAKING: Time = Time::from_micros(60);
/// A loop this short is timed to its end only now and then: the clock would cost a tenth of it.
const TOO_SHORT_TO_TIME: Time = Time::from_nanos(500);
/// A loop that is expected to be short checks that belief after this part of its range.
const FIRST_LOOK: usize = 16;
const ONE_VECTOR: usize = 8;
/// A loop that cannot be shared still stops this often to see if it is cancelled or must yield.
const LONE_STEPS: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Loop<'a> {
    /// How many indivisible pieces there are.
    pub(crate) units: usize,
    /// How many elements they hold. The time per element is what is remembered.
    pub(crate) elements: usize,
    /// Whether `body` takes one unit at a time, with a check for cancellation before each.
    pub(crate) stepwise: bool,
    /// Whether each unit is a task of its own, whose length the last run says nothing about.
    pub(crate) of_tasks: bool,
    pub(crate) max_threads: usize,
    /// Tells this loop from others in the history.
    pub(crate) site: usize,
    /// Is given each unit at most once.
    pub(crate) body: &'a (dyn Fn(Range<usize>) + Sync),
}

impl Loop<'_> {
    /// Returns when no thread is in `body` any more. A panic there is resumed here.
    pub(crate) fn run(&self) -> Result<(), Cancelled> {
        Context::with(|context| {
            if self.units <= 1 {
                return self.run_chunk(0..self.units, || context.is_cancelled());
            }
            let history = History::of(self.site);
            let expected = history.expected_time(self.elements).filter(|_| !self.of_tasks);
            let mut done = 0;
            if expected.is_some_and(|time| time < TOO_SHORT_TO_TIME) && history::is_in_burst() {
                done = self.run_in_burst(context)?;
            }
            match expected {
                _ if done == self.units => Ok(()),
                Some(expected) if is_best_alone(expected, context) => {
                    self.run_while_short(done, expected, &history, context)
                }
                _ => self.run_rest(done, &history, context),
            }
        })
    }

    /// Where the clock is first looked at, in a loop that has got as far as `done`.
    #[inline(always)]
    fn first_look(&self, done: usize) -> usize {
        let part = (self.units - done).div_ceil(FIRST_LOOK);
        // A few more elements, where they are many, save both parts a scalar tail.
        let part = if part >= ONE_VECTOR / 2 { part.next_multiple_of(ONE_VECTOR) } else { part };
        done + lanes::round_to_vectors(part)
    }

    /// One of many tiny loops in a row reads the clock once, and the loop before it stands in for
    /// its start. Returns how many units it ran: all, unless the burst has ended.
    #[inline(always)]
    fn run_in_burst(&self, context: &Context<'_>) -> Result<usize, Cancelled> {
        let (done, stop) = (self.first_look(0), || context.is_cancelled());
        self.run_chunk(0..done, stop)?;
        history::look();
        if !history::is_in_burst() {
            return Ok(done);
        }
        self.run_chunk(done..self.units, stop).map(|()| self.units)
    }

    #[inline(never)]
    fn run_rest(
        &self,
        done: usize,
        history: &History,
        context: &Context<'_>,
    ) -> Result<(), Cancelled> {
        let seat = Seat::in_context(context);
        let threads = (seat.pool().workers() + 1).min(self.max_threads).min(self.units - done);
        if threads > 1 {
            return shared::lead(self, done..self.units, threads, history, &seat, context);
        }
        let start = Time::now();
        self.run_alone(done, &seat, context)?;
        history.record(part(start.elapsed(), self.units, self.units - done), self.elements);
        Ok(())
    }

    #[inline(always)]
    fn run_chunk(&self, chunk: Range<usize>, stop: impl Fn() -> bool) -> Result<(), Cancelled> {
        if self.stepwise || chunk.is_empty() {
            chunk.into_iter().try_for_each(|unit| self.step(unit..unit + 1, stop()))
        } else {
            self.step(chunk, stop())
        }
    }

    #[inline(always)]
    fn step(&self, units: Range<usize>, must_stop: bool) -> Result<(), Cancelled> {
        if must_stop {
            return Err(Cancelled);
        }
        let _batches = hooks::batches(units.end - units.start);
        (self.body)(units);
        Ok(())
    }

    /// Runs the units from `first` on alone, unless what is left comes to look worth sharing.
    #[inline(never)]
    fn run_while_short(
        &self,
        first: usize,
        expected: Time,
        history: &History,
        context: &Context<'_>,
    ) -> Result<(), Cancelled> {
        let stop = || context.is_cancelled();
        // A second look, right after the one that ended a burst, would start the next.
        let start = if first == 0 { history::look() } else { Time::now() };
        let mut done = self.first_look(first);
        self.run_chunk(first..done, stop)?;
        // Twice the expected pace, and a margin for an interrupt or a cold cache.
        let overran = |done: usize| {
            let excess = start.elapsed() - WORTH_SHARING;
            excess > Time::ZERO && excess > part(expected + expected, done - first, self.units)
        };
        while done < self.units {
            if overran(done) {
                history.forget();
                return self.run_rest(done, history, context);
            }
            let is_brief = expected < WORTH_SHARING;
            let end = if is_brief { self.units } else { done.saturating_mul(4).min(self.units) };
            self.run_chunk(done..end, stop)?;
            done = end;
        }
        if first == 0 && (expected >= TOO_SHORT_TO_TIME || history.is_due_for_timing()) {
            history.record(start.elapsed(), self.elements);
        }
        Ok(())
    }

    fn run_alone(&self, done: usize, seat: &Seat, context: &Context<'_>) -> Result<(), Cancelled> {
        let may_stop = context.cancellable.is_some() || context.is_background();
        let step = match (may_stop, self.stepwise) {
            (false, _) => self.units,
            (true, true) => 1,
            (true, false) => lanes::round_to_vectors(self.units.div_ceil(LONE_STEPS)),
        };
        (done..self.units).step_by(step).try_for_each(|start| {
            yield_to_foreground(seat, context);
            let end = start.saturating_add(step).min(self.units);
            self.run_chunk(start..end, || context.is_cancelled())
        })
    }
}

/// `numerator / denominator` of a time.
fn part(time: Time, numerator: usize, denominator: usize) -> Time {
    Time::from_nanos((time.as_nanos() as f32 * numerator as f32 / denominator as f32) as u64)
}

#[inline]
fn is_best_alone(expected: Time, context: &Context<'_>) -> bool {
    expected < WORTH_SHARING
        || (expected < WORTH_WAKING
            && Seat::in_context(context).pool().would_wake()
            && history::busy_streak(expected) < WORTH_WAKING)
}

/// A leader cannot leave its loop, so in the background it gives up its core instead.
fn yield_to_foreground(seat: &Seat, context: &Context<'_>) {
    if context.is_background() && seat.pool().foreground_is_starved() {
        seat.pool().stand_aside();
    }
}
