//! A loop that several threads work on.
//!
//! Its state lives on the leader's stack, and its record points there. Each thread in the loop has
//! a hold on the record, and a hold can be had only while there is another. The leader does not
//! return until the record has finished, which is after the last hold. So a hold proves that the
//! state is alive.
#![allow(unsafe_code)]

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;

use super::history::History;
use super::lanes::Lanes;
use super::{Loop, yield_to_foreground};
use crate::scheduler::clock::{Spin, Time};
use crate::scheduler::failure::{AbortOnUnwind, PanicPayload, discard};
use crate::scheduler::graph::Hold;
use crate::scheduler::pool::{Seat, thread_index};
use crate::scheduler::{Cancelled, Context, JobRef, Label, priority, waiting};
use crate::sync::{AtomicBool, AtomicUsize, Mutex};
use crate::temp::Lease;
use crate::trace::hooks;

/// A chunk aims to take this long: taking it then costs a fraction of a percent, and a thread
/// notices a cancellation or foreground work soon.
const CHUNK_TIME: Time = Time::from_micros(20);
/// Chunks shrink towards the end of a lane so that threads finish together, but not below this.
const SHORTEST_CHUNK: Time = Time::from_nanos(400);
/// Cheap elements say nothing of those that follow, so no chunk is more than this part of a lane.
const CHUNKS_PER_LANE: usize = 16;
/// A chunk is at most this many times the one that was timed before it.
const CHUNK_GROWTH: usize = 8;
/// Each thread that joins invites up to this many more.
const INVITATIONS: usize = 2;
/// The helpers' last chunks are short, so the leader spins for them before it starts a real wait.
const SPIN_FOR_HELPERS: Time = Time::from_micros(10);

struct SharedLoop<'a> {
    work: &'a Loop<'a>,
    /// The leader's.
    context: &'a Context<'a>,
    lanes: Lanes,
    largest_chunk: usize,
    /// Per unit, if the loop has run before.
    expected_nanos: Option<f32>,
    free_places: AtomicUsize,
    unsent_invitations: AtomicUsize,
    /// Set when nothing is left to start: all is handed out, or the loop has failed.
    drained: AtomicBool,
    stopped: AtomicBool,
    first_panic: Mutex<Option<PanicPayload>>,
}

/// Other threads reach the state through a raw pointer, where the compiler cannot check this.
const _: fn(&SharedLoop<'_>) = |shared| {
    fn is_sync(_: &impl Sync) {}
    is_sync(shared);
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Leader,
    Helper,
}

/// Runs `units` of a loop on up to `threads` threads, this one among them.
pub(super) fn lead(
    work: &Loop<'_>,
    units: Range<usize>,
    threads: usize,
    history: &History,
    seat: &Seat,
    context: &Context<'_>,
) -> Result<(), Cancelled> {
    let mut shared = SharedLoop {
        work,
        context,
        largest_chunk: (units.len() / threads / CHUNKS_PER_LANE).max(1),
        expected_nanos: (history.expected_time(work.elements))
            .map(|time| time.as_nanos() as f32 / work.units as f32),
        lanes: Lanes::new(units, threads),
        free_places: AtomicUsize::new(work.max_threads - 1),
        unsent_invitations: AtomicUsize::new(threads - 1),
        drained: AtomicBool::new(false),
        stopped: AtomicBool::new(false),
        first_panic: Mutex::new(None),
    };
    let label = context.label.cloned().unwrap_or_else(|| Label::here("loop"));
    let (pool, background) = (seat.pool().id(), context.is_background());
    // Nothing in here unwinds, since `take_part` catches the body's panics. Were it to, helpers
    // would be left with a pointer to a dead frame.
    let guard = AbortOnUnwind;
    JobRef::lead_loop(label, pool, background, NonNull::from(&shared).cast(), |hold| {
        let record = hold.record();
        let targets = std::slice::from_ref(record);
        waiting::showing_wait(context, targets, || {
            // A lift of the leader's job that came before the loop was shown has missed it.
            if background && !context.is_background() {
                priority::lift(targets);
            }
            let (time, units) = shared.take_part(&hold, seat, Part::Leader);
            if units > 0 {
                history.record(super::part(time, work.units, units), work.elements);
            }
        });
        drop(hold);
        let _wait = hooks::wait_for_helpers(record);
        let mut spin = Spin::at_most(SPIN_FOR_HELPERS);
        while !record.is_finished() && spin.pause() {}
        if !record.is_finished() {
            waiting::outwait(targets);
        }
    });
    std::mem::forget(guard);
    seat.retract_stale_entries();

    match shared.first_panic.get_mut().take() {
        Some(payload) => resume_unwind(payload),
        None if shared.stopped.load(Relaxed) => Err(Cancelled),
        None => Ok(()),
    }
}

/// Works on a loop, if it is still running and has room.
pub(crate) fn help(record: &JobRef) {
    let Some(hold) = record.hold() else { return };
    // SAFETY: `lead` put this pointer in the record, and the hold keeps `lead` from returning.
    // The reference is last used before the hold is dropped, and the state is `Sync`.
    let shared = unsafe { hold.loop_state().cast::<SharedLoop<'_>>().as_ref() };
    if !shared.drained.load(Relaxed) && take_one(&shared.free_places) {
        let seat = Seat::in_context(shared.context);
        let _stretch = hooks::stretch(record.label());
        shared.take_part(&hold, &seat, Part::Helper);
    }
}

fn take_one(count: &AtomicUsize) -> bool {
    count.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1)).is_ok()
}

impl SharedLoop<'_> {
    /// Returns the time that this thread spent in the body, and how many units it ran.
    fn take_part(&self, hold: &Hold<'_>, seat: &Seat, part: Part) -> (Time, usize) {
        let record = hold.record();
        for _ in (0..INVITATIONS).take_while(|_| take_one(&self.unsent_invitations)) {
            seat.push(record.clone());
        }
        let _temp = Lease::begin();
        let context = Context { record: Some(record), ..*self.context };
        let mut pace = Pace::new(self);
        let run = || context.enter(|| self.run_chunks(&mut pace, record, seat, &context, part));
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
        (pace.total_time, pace.total_units)
    }

    fn run_chunks(
        &self,
        pace: &mut Pace,
        record: &JobRef,
        seat: &Seat,
        context: &Context<'_>,
        part: Part,
    ) -> Result<(), Cancelled> {
        let stop = || self.stopped.load(Relaxed) || context.is_cancelled();
        let count = self.lanes.count();
        let own = thread_index() % count;
        for lane in (own..count).chain(0..own) {
            while !self.drained.load(Relaxed)
                && let Some(chunk) = self.lanes.take(lane, |left| pace.chunk_size(left))
            {
                let (start, units) = (Time::now(), chunk.len());
                self.work.run_chunk(chunk, stop)?;
                pace.observe(units, start.elapsed());

                if part == Part::Leader {
                    yield_to_foreground(seat, context);
                } else if context.is_background() && seat.pool().foreground_is_starved() {
                    self.free_places.fetch_add(1, Relaxed);
                    seat.push(record.clone());
                    return Ok(());
                }
            }
        }
        self.drained.store(true, Relaxed);
        Ok(())
    }
}

/// One thread's choice of chunk size.
struct Pace {
    largest: usize,
    usual: usize,
    smallest: usize,
    total_time: Time,
    total_units: usize,
}

impl Pace {
    fn new(shared: &SharedLoop<'_>) -> Self {
        let largest = shared.largest_chunk;
        let mut pace =
            Self { largest, usual: 1, smallest: 1, total_time: Time::ZERO, total_units: 0 };
        if let Some(nanos) = shared.expected_nanos {
            pace.aim(nanos, largest);
        }
        pace
    }

    fn aim(&mut self, nanos_per_unit: f32, most: usize) {
        let units_in = |time: Time| (time.as_nanos() as f32 / nanos_per_unit) as usize;
        self.usual = units_in(CHUNK_TIME).min(most).min(self.largest);
        self.smallest = units_in(SHORTEST_CHUNK).min(self.usual);
    }

    fn observe(&mut self, units: usize, time: Time) {
        self.total_time = self.total_time + time;
        self.total_units += units;
        self.aim(time.as_nanos() as f32 / units as f32, units.saturating_mul(CHUNK_GROWTH));
    }

    fn chunk_size(&self, left_in_lane: usize) -> usize {
        (left_in_lane / 2).clamp(self.smallest, self.usual)
    }
}
