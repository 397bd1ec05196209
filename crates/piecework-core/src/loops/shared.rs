//! A loop that several threads work on. Its state is a region on the leader's stack.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::Relaxed;

use piecework_temp::Lease;

use super::history::{self, Estimate, History};
use super::partition::{End, Partition};
use super::{Loop, Pace};
use crate::clock::Time;
use crate::context::Context;
use crate::events::{self, Span};
use crate::failure::{Cancelled, PanicPayload, discard};
use crate::pool::{Participant, thread_index};
use crate::record::{JobRef, Region};
use crate::sync::{AtomicBool, AtomicUsize, Mutex};
use crate::tuning::{CHUNKS_PER_RANGE, INVITATIONS, LONGEST_TELLING_LOOP};
use crate::{region, runtime};

/// A helper misses the cache on each line of this, so it holds copies where it could point. It is
/// aligned to keep it apart from what the leader writes on its stack.
#[repr(align(128))]
struct SharedLoop<'a> {
    work: Loop<'a>,
    /// The leader's.
    context: Context<'a>,
    partition: Partition,
    estimate: Option<Estimate>,
    longest_chunk: usize,
    /// `None` where there is no limit on threads.
    free_places: Option<AtomicUsize>,
    unsent_invitations: AtomicUsize,
    /// Set when nothing is left to start: all is handed out, or the loop has failed.
    drained: AtomicBool,
    stopped: AtomicBool,
    first_panic: Mutex<Option<PanicPayload>>,
}

#[derive(Clone, Copy)]
enum Part<'a> {
    Leader(&'a History),
    /// Came for a job that it needs.
    Waiter,
    /// Came from a queue, and has others to go to.
    Worker,
}

/// Runs `units` of a loop on up to `threads` threads, this one among them.
pub(super) fn lead(
    work: &Loop<'_>,
    units: Range<usize>,
    threads: usize,
    history: &History,
    participant: &Participant,
    context: &Context<'_>,
) -> Result<(), Cancelled> {
    let start = (!participant.pool().would_wake()).then(Time::now);
    let range_len = units.len() / threads;
    let mut shared = SharedLoop {
        work: *work,
        context: *context,
        estimate: history.estimate(),
        longest_chunk: (range_len / CHUNKS_PER_RANGE).max(work.units_in(work.grain)),
        partition: Partition::new(units, threads),
        free_places: (work.max_threads < usize::MAX)
            .then(|| AtomicUsize::new(work.max_threads - 1)),
        unsent_invitations: AtomicUsize::new(threads - 1),
        drained: AtomicBool::new(false),
        stopped: AtomicBool::new(false),
        first_panic: Mutex::new(None),
    };
    region::open(&shared, "parallel loop", participant, context, &mut |record| {
        shared.take_part(record, participant, Part::Leader(history));
    });
    if let Some((start, estimate)) = start.zip(history.estimate())
        && let expected = estimate.time_of(work.calls_in(shared.partition.units().len()))
        && expected < LONGEST_TELLING_LOOP
    {
        history::note_cost_of_sharing(expected, start.elapsed());
    }
    match shared.first_panic.get_mut().take() {
        Some(payload) => resume_unwind(payload),
        None if shared.stopped.load(Relaxed) => Err(Cancelled),
        None => Ok(()),
    }
}

impl Region for SharedLoop<'_> {
    fn help(&self, record: &JobRef) {
        if !self.drained.load(Relaxed) && self.free_places.as_ref().is_none_or(take_one) {
            let participant = runtime::participant(&self.context);
            let is_free = participant.role().is_some() && Context::with(|own| own.record.is_none());
            self.take_part(record, &participant, if is_free { Part::Worker } else { Part::Waiter });
        }
    }
}

fn take_one(count: &AtomicUsize) -> bool {
    count.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1)).is_ok()
}

impl SharedLoop<'_> {
    fn take_part(&self, record: &JobRef, participant: &Participant, part: Part<'_>) {
        for _ in (0..INVITATIONS).take_while(|_| take_one(&self.unsent_invitations)) {
            participant.push(record.clone());
        }
        let _temp = Lease::begin();
        let context = Context { record: Some(record), ..self.context };
        let run = || context.enter(|| self.run_chunks(record, participant, &context, part));
        let outcome = catch_unwind(AssertUnwindSafe(run));
        if !matches!(outcome, Ok(Ok(()))) {
            self.stopped.store(true, Relaxed);
            self.drained.store(true, Relaxed);
        }
        if let Err(payload) = outcome {
            let mut first = self.first_panic.lock();
            if first.is_none() {
                *first = Some(payload);
            } else {
                drop(first);
                discard(payload);
            }
        }
    }

    fn run_chunks(
        &self,
        record: &JobRef,
        participant: &Participant,
        context: &Context<'_>,
        part: Part<'_>,
    ) -> Result<(), Cancelled> {
        let (front, stopped) = (self.partition.units().start, Some(&self.stopped));
        let mut pace = Pace::timed(&self.work, front, self.estimate, participant, context, stopped);
        let is_worker = matches!(part, Part::Worker);
        // A helper that comes too late for any chunk has not worked on the job.
        let mut span = None;
        let mut units_run = 0;
        let count = self.partition.count();
        let own = thread_index() % count;
        for range in (own..count).chain(0..own) {
            let end = if range == own { End::Front } else { End::Back };
            while !self.drained.load(Relaxed)
                && let Some(chunk) = self
                    .partition
                    .take(range, end, |left| pace.chunk_len(left).min(self.longest_chunk))
            {
                if !matches!(part, Part::Leader(_)) {
                    span.get_or_insert_with(|| events::enter(|| Span::Job(record.label())));
                }
                units_run += chunk.len();
                self.work.run_chunk(chunk, &mut pace)?;
                pace.end_chunk(!is_worker);
                if is_worker && self.worker_should_leave(participant, context) {
                    if let Some(places) = &self.free_places {
                        places.fetch_add(1, Relaxed);
                    }
                    participant.push(record.clone());
                    return Ok(());
                }
            }
        }
        self.drained.store(true, Relaxed);
        if let Part::Leader(history) = part {
            pace.record_in(history);
            history::note_sharing((1..self.partition.units().len()).contains(&units_run));
        }
        Ok(())
    }

    fn worker_should_leave(&self, participant: &Participant, context: &Context<'_>) -> bool {
        // A spare that stayed would share a core with the thread that took it back, and whichever
        // the system suspended would hold the loop up. In a loop with few places it keeps its own.
        (participant.must_retire() && self.free_places.is_none())
            || participant.pool().is_starved_above(context.priority())
    }
}
