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
            let mut done = 0;
            if let Some(expected) = history.expected_time(self.elements)
                && !self.of_tasks
                && is_best_alone(expected, context)
            {
                done = self.run_while_short(expected, &history, context)?;
            }
            if done == self.units { Ok(()) } else { self.run_rest(done, &history, context) }
        })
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
        let step = if self.stepwise { 1 } else { chunk.end - chunk.start };
        let mut start = chunk.start;
        while start < chunk.end {
            if stop() {
                return Err(Cancelled);
            }
            let _batches = hooks::batches(step);
            (self.body)(start..start + step);
            start += step;
        }
        Ok(())
    }

    /// Runs units until all are done or the rest looks worth sharing. Returns how many it ran.
    #[inline]
    fn run_while_short(
        &self,
        expected: Time,
        history: &History,
        context: &Context<'_>,
    ) -> Result<usize, Cancelled> {
        let stop = || context.is_cancelled();
        let start = Time::now();
        let mut done = lanes::round_to_vectors(self.units.div_ceil(FIRST_LOOK));
        self.run_chunk(0..done, stop)?;
        // Twice the expected pace, and a margin for an interrupt or a cold cache.
        let overran = |done: usize| {
            let excess = start.elapsed() - WORTH_SHARING;
            excess > Time::ZERO && excess > part(expected + expected, done, self.units)
        };
        while done < self.units {
            if overran(done) {
                history.forget();
                return Ok(done);
            }
            let is_brief = expected < WORTH_SHARING;
            let end = if is_brief { self.units } else { done.saturating_mul(4).min(self.units) };
            self.run_chunk(done..end, stop)?;
            done = end;
        }
        if expected >= TOO_SHORT_TO_TIME || history.is_due_for_timing() {
            history.record(start.elapsed(), self.elements);
        }
        Ok(done)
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
