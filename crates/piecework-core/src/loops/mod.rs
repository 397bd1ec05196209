//! Running one loop on as many threads as pay for themselves.
//!
//! The thread that starts a loop *leads* it. A loop that was short the last time runs on the leader
//! alone, with an eye on the clock, and costs no record and no atomic step. Any other is shared: its
//! units are partitioned among the threads, and its record is queued as an invitation to help.
//!
//! A thread takes units a *chunk* at a time, and the body makes a chunk's calls a *slice* at a time.
//! Both depend on timing, and the caller must not let that show in a result.

mod history;
mod pace;
mod partition;
mod shared;

use std::ops::Range;

pub use pace::{Pace, Slicing};

use crate::clock::Time;
use crate::context::Context;
use crate::events::{self, Span};
use crate::failure::Cancelled;
use crate::runtime;
use crate::tuning::{
    BYTES_PAID_PER_NANO, CLOCK_COST, TIMED_PIECES, UNTIMED_PIECES, WORTH_A_WASTED_WAKE,
    WORTH_SHARING, WORTH_WAKING,
};
use history::{Estimate, History};
use partition::round_to_vectors;

/// Makes the calls of some units, and asks the [`Pace`] before each slice of them.
pub type Body<'a> = dyn Fn(Range<usize>, &mut Pace<'_>) -> Result<(), Cancelled> + Sync + 'a;

#[derive(Clone, Copy)]
pub struct Loop<'a> {
    /// How many pieces there are that one thread must run from start to end.
    pub units: usize,
    /// How many calls they hold in all. The time per call is what is remembered.
    pub calls: usize,
    /// The body runs best on whole multiples of this many calls, which is at least 1.
    pub grain: usize,
    /// Whether each unit is a task of its own, whose length the last run says nothing about.
    pub of_tasks: bool,
    pub max_threads: usize,
    /// The memory that each further thread must clear for itself, and that is merged afterwards.
    pub bytes_per_thread: usize,
    /// Tells this loop from others in the history.
    pub site: usize,
    /// Is given each unit at most once, and none beyond `units`.
    pub body: &'a Body<'a>,
}

impl Loop<'_> {
    /// Returns when no thread is in `body` any more. A panic there is resumed here.
    pub fn run(&self) -> Result<(), Cancelled> {
        if self.units == 0 {
            return Ok(());
        }
        Context::with(|context| {
            let history = History::of(self.site);
            let mut done = 0;
            if let Some(estimate) = history.estimate().filter(|_| !self.of_tasks)
                && is_best_alone(estimate.time_of(self.calls), context)
            {
                done = self.run_while_short(estimate, &history, context)?;
            }
            if done == self.units { Ok(()) } else { self.run_rest(done, &history, context) }
        })
    }

    /// Runs a loop that is expected to be short, until it ends or proves long. Returns how many
    /// units it ran.
    #[inline(always)]
    fn run_while_short(
        &self,
        estimate: Estimate,
        history: &History,
        context: &Context<'_>,
    ) -> Result<usize, Cancelled> {
        let pace = &mut Pace::untimed(self, estimate, context);
        let expected = estimate.time_of(self.calls);
        // Twice the expected pace, and a margin for an interrupt or a cold cache.
        let limit = expected.times(2) + WORTH_SHARING;
        let mut done = 0;
        if !history::affords_timing() {
            // Among many short loops in a row, the reading of the one before stands in for a start.
            done = self.run_piece(0, UNTIMED_PIECES, pace)?;
            if history::time_since_last_reading() < limit {
                return self.run_piece(done, 1, pace);
            }
        }
        let (first, start) = (done, history::begin_timing());
        let (mut overhead, mut elapsed) = (Time::ZERO, Time::ZERO);
        while done < self.units {
            if elapsed > expected.part(2 * (done - first), self.units) + WORTH_SHARING {
                history.forget();
                return Ok(done);
            }
            done = self.run_piece(done, TIMED_PIECES, pace)?;
            (overhead, elapsed) = (overhead + CLOCK_COST, start.elapsed());
        }
        if first < done {
            history.record(elapsed - overhead, self.calls_in(done - first));
        }
        Ok(done)
    }

    /// Runs the next of about `pieces` equal pieces, and returns where it ends.
    #[inline(always)]
    fn run_piece(
        &self,
        start: usize,
        pieces: usize,
        pace: &mut Pace<'_>,
    ) -> Result<usize, Cancelled> {
        let len = match self.units.div_ceil(pieces) {
            len if pieces == 1 => len,
            len if self.grain > 1 => len.max(self.units_in(self.grain)),
            // Whole vectors, also where they are few, save each piece a scalar tail.
            len @ ..4 => len,
            len => round_to_vectors(len.next_multiple_of(8)),
        };
        let end = start + len.min(self.units - start);
        self.run_chunk(start..end, pace).map(|()| end)
    }

    #[inline(never)]
    fn run_rest(
        &self,
        done: usize,
        history: &History,
        context: &Context<'_>,
    ) -> Result<(), Cancelled> {
        let participant = runtime::participant(context);
        let threads =
            (participant.pool().workers() + 1).min(self.max_threads).min(self.units - done);
        let threads = threads.min(self.threads_that_pay(history));
        if threads > 1 {
            return shared::lead(self, done..self.units, threads, history, &participant, context);
        }
        let mut pace = Pace::timed(self, history.estimate(), &participant, context, None);
        self.run_chunk(done..self.units, &mut pace)?;
        pace.record_in(history);
        Ok(())
    }

    fn threads_that_pay(&self, history: &History) -> usize {
        let nanos_per_thread = self.bytes_per_thread / BYTES_PAID_PER_NANO;
        let nanos = history.estimate().map(|estimate| estimate.time_of(self.calls).as_nanos());
        let further = nanos.and_then(|nanos| nanos.checked_div(nanos_per_thread as u64));
        further.and_then(|further| usize::try_from(further + 1).ok()).unwrap_or(usize::MAX)
    }

    #[inline(always)]
    fn run_chunk(&self, units: Range<usize>, pace: &mut Pace<'_>) -> Result<(), Cancelled> {
        if units.is_empty() {
            return Ok(());
        }
        let _span = events::enter(|| Span::Batches(units.len()));
        (self.body)(units, pace)
    }

    fn calls_in(&self, units: usize) -> usize {
        units.saturating_mul(self.calls.div_ceil(self.units))
    }

    /// At least one.
    fn units_in(&self, calls: usize) -> usize {
        (calls / self.calls_in(1).max(1)).max(1)
    }
}

#[inline]
fn is_best_alone(expected: Time, context: &Context<'_>) -> bool {
    expected < WORTH_SHARING
        || (expected < WORTH_A_WASTED_WAKE
            && runtime::participant(context).pool().would_wake()
            && ((expected < WORTH_WAKING && history::busy_streak(expected) < WORTH_WAKING)
                || history::is_sharing_futile()))
}
