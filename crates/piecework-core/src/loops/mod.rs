//! Running one loop on as many threads as pay for themselves.
//!
//! The thread that starts a loop *leads* it. A loop that was short the last time runs on the leader
//! alone, with an eye on the clock, and costs no record and no atomic step. Any other is shared: its
//! units are partitioned among the threads, and its record is queued as an invitation to help.
//!
//! A thread takes units a *chunk* at a time, and the body makes a chunk's calls a *slice* at a time.
//! Both depend on timing, and the caller must not let that show in a result.

mod brief;
mod history;
mod pace;
mod partition;
mod shared;

use std::ops::Range;

pub use brief::Brief;
pub use pace::{Pace, Slicing};

use crate::clock::Time;
use crate::context::Context;
use crate::events::{self, Span};
use crate::failure::Cancelled;
use crate::pool::Participant;
use crate::runtime;
use crate::tuning::{
    BYTES_PAID_PER_NANO, CLOCK_COST, FEWEST_PIECES, TIMED_PIECES, WORTH_A_WASTED_WAKE,
    WORTH_SHARING, WORTH_WAKING,
};
use history::{Estimate, History};
use partition::piece_len;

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
    /// Runs all the units. A panic in `body` is resumed here.
    pub fn run(&self) -> Result<(), Cancelled> {
        self.run_shared(self.run_alone(0)?)
    }

    /// Goes on from unit `done` for as long as no other thread is worth asking, and returns how far it
    /// got. [`run_shared`](Self::run_shared) is for the rest.
    pub fn run_alone(&self, mut done: usize) -> Result<usize, Cancelled> {
        if done >= self.units {
            return Ok(done);
        }
        Context::with(|context| {
            let history = History::of(self.site);
            if let Some(estimate) = history.estimate().filter(|_| !self.of_tasks)
                && is_best_alone(estimate.time_of(self.calls), context)
            {
                done = self.run_while_short(done, estimate, &history, context)?;
            }
            if done < self.units { self.run_if_unshared(done, &history, context) } else { Ok(done) }
        })
    }

    /// Runs the units after the first `done`, and returns when no thread is in `body` any more.
    pub fn run_shared(&self, done: usize) -> Result<(), Cancelled> {
        if done >= self.units {
            return Ok(());
        }
        Context::with(|context| {
            let (history, participant) = (History::of(self.site), runtime::participant(context));
            let threads = self.threads(done, &history, &participant);
            shared::lead(self, done..self.units, threads, &history, &participant, context)
        })
    }

    /// Runs a loop that is expected to be short, from its unit `first` until it ends or proves long.
    /// Returns how far it got.
    #[inline(always)]
    fn run_while_short(
        &self,
        first: usize,
        estimate: Estimate,
        history: &History,
        context: &Context<'_>,
    ) -> Result<usize, Cancelled> {
        let pace = &mut Pace::untimed(self, first, estimate, context);
        let expected = estimate.time_of(self.calls);
        let (start, is_paid_for) = history::begin_timing();
        let len = piece_len(self.units, if is_paid_for { TIMED_PIECES } else { FEWEST_PIECES });
        let len = if self.grain > 1 { len.max(self.units_in(self.grain)) } else { len };
        let (mut done, mut overhead, mut elapsed) = (first, Time::ZERO, Time::ZERO);
        while done < self.units {
            // Twice the expected pace, and a margin for an interrupt or a cold cache.
            if elapsed > expected.part(2 * (done - first), self.units) + WORTH_SHARING {
                history.forget();
                return Ok(done);
            }
            let piece = done..done + len.min(self.units - done);
            done = piece.end;
            self.run_chunk(piece, pace)?;
            (overhead, elapsed) = (overhead + CLOCK_COST, start.elapsed());
        }
        history.record(elapsed - overhead, self.calls_in(done - first));
        Ok(done)
    }

    #[inline(never)]
    fn run_if_unshared(
        &self,
        done: usize,
        history: &History,
        context: &Context<'_>,
    ) -> Result<usize, Cancelled> {
        let participant = runtime::participant(context);
        if self.threads(done, history, &participant) > 1 {
            return Ok(done);
        }
        let mut pace = Pace::timed(self, done, history.estimate(), &participant, context, None);
        self.run_chunk(done..self.units, &mut pace)?;
        pace.record_in(history);
        Ok(self.units)
    }

    /// How many are allowed, have a unit to run, and pay for themselves.
    fn threads(&self, done: usize, history: &History, participant: &Participant) -> usize {
        let nanos_per_thread = self.bytes_per_thread / BYTES_PAID_PER_NANO;
        let nanos = history.estimate().map(|estimate| estimate.time_of(self.calls).as_nanos());
        let paying = nanos.and_then(|nanos| nanos.checked_div(nanos_per_thread as u64));
        let helpers = paying.unwrap_or(u64::MAX).min(participant.pool().workers() as u64);
        (helpers as usize + 1).min(self.max_threads).min(self.units - done)
    }

    #[inline(always)]
    fn run_chunk(&self, units: Range<usize>, pace: &mut Pace<'_>) -> Result<(), Cancelled> {
        let _span = events::enter(|| Span::Batches(units.len()));
        pace.begin_chunk(&units);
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
    expected < history::sharing_threshold()
        || (expected < WORTH_A_WASTED_WAKE
            && runtime::participant(context).pool().would_wake()
            && ((expected < WORTH_WAKING && history::busy_streak(expected) < WORTH_WAKING)
                || history::is_sharing_futile()))
}
