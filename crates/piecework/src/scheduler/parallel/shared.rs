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
use super::lanes::{End, Lanes};
use super::pace::Pace;
use super::{Loop, yield_to_foreground};
use crate::scheduler::clock::{Spin, Time};
use crate::scheduler::failure::{AbortOnUnwind, PanicPayload, discard};
use crate::scheduler::graph::Hold;
use crate::scheduler::pool::{Seat, thread_index};
use crate::scheduler::{Cancelled, Context, JobRef, Label, priority, waiting};
use crate::sync::{AtomicBool, AtomicUsize, Mutex};
use crate::temp::Lease;
use crate::trace::hooks;

/// Each thread that joins invites up to this many more.
const INVITATIONS: usize = 2;
/// The helpers' last chunks are short, so the leader spins for them before it starts a real wait.
const SPIN_FOR_HELPERS: Time = Time::from_micros(10);

/// A helper misses the cache on each line of this, so it holds copies where it could point. It is
/// aligned to keep it apart from what the leader writes on its stack.
#[repr(align(128))]
struct SharedLoop<'a> {
    work: Loop<'a>,
    /// The leader's.
    context: Context<'a>,
    lanes: Lanes,
    first_pace: Pace,
    /// `None` where there is no limit on threads.
    free_places: Option<AtomicUsize>,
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
    let expected = history.expected_time(work.elements);
    let per_unit = |time: Time| time.as_nanos() as f32 / work.units as f32;
    let mut shared = SharedLoop {
        work: *work,
        context: *context,
        first_pace: Pace::new(units.len() / threads, expected.map(per_unit)),
        lanes: Lanes::new(units, threads),
        free_places: (work.max_threads < usize::MAX)
            .then(|| AtomicUsize::new(work.max_threads - 1)),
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
    Seat::retract_stale_entries();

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
    if !shared.drained.load(Relaxed) && shared.free_places.as_ref().is_none_or(take_one) {
        let seat = Seat::in_context(&shared.context);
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
        let context = Context { record: Some(record), ..self.context };
        let mut pace = self.first_pace;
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
        pace.total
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
        let mut start = Time::now();
        for lane in (own..count).chain(0..own) {
            let end = if lane == own { End::Front } else { End::Back };
            while !self.drained.load(Relaxed)
                && let Some(chunk) = self.lanes.take(lane, end, |left| pace.chunk_size(left))
            {
                let units = chunk.len();
                self.work.run_chunk(chunk, stop)?;
                let now = Time::now();
                pace.observe(units, now - std::mem::replace(&mut start, now));

                if part == Part::Leader {
                    yield_to_foreground(seat, context);
                } else if self.helper_should_leave(seat, context) {
                    if let Some(places) = &self.free_places {
                        places.fetch_add(1, Relaxed);
                    }
                    seat.push(record.clone());
                    return Ok(());
                }
            }
        }
        self.drained.store(true, Relaxed);
        Ok(())
    }

    fn helper_should_leave(&self, seat: &Seat, context: &Context<'_>) -> bool {
        // A spare that stayed would share a core with the thread that took it back, and whichever
        // the system suspended would hold the loop up. In a loop with few places it keeps its own.
        (seat.must_retire() && self.free_places.is_none())
            || (context.is_background() && seat.pool().foreground_is_starved())
    }
}
