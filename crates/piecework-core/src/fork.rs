//! Running two closures, the second on another thread if one is free.
//!
//! Most forks run their sides in turn and leave no trace; `offers` says which do not. One that is
//! offered is a region on its owner's stack. The owner runs the first side, and whoever swaps
//! `is_taken` first runs the second. The region's record does the rest: it carries the pool and the
//! priority, orders the memory, and leads an owner that must wait to the work that it needs.
#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::Relaxed;

use piecework_temp::Lease;

pub use crate::offers::{is_saturated, reconsider};

use crate::clock::{Spin, Time};
use crate::context::Context;
use crate::events::{self, Span};
use crate::failure::{PanicPayload, contain, discard};
use crate::label::Label;
use crate::offers::{self, Offer};
use crate::record::{JobRef, Region};
use crate::sync::{AtomicBool, UnsafeCell};
use crate::tuning::OFFER_RIPENING;
use crate::{region, runtime};

/// What an interface adds to its forks.
pub trait Caller: Sync {
    /// Names a fork that is in no job, and so is a job to a profiler.
    fn label(&self, location: &'static Location<'static>) -> Label;

    /// Calls `take` if this thread may run the second side. It must not unwind.
    fn admit(&self, take: &mut dyn FnMut()) {
        take();
    }
}

/// Which thread runs a second side.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    Owner,
    Thief,
}

/// The fork of a thread that [`is_saturated`].
#[inline(always)]
pub fn in_turn<A, B>(first: impl FnOnce() -> A, second: impl FnOnce() -> B) -> (A, B) {
    match catch_unwind(AssertUnwindSafe(first)) {
        Ok(first) => (first, second()),
        Err(payload) => resume_after(payload, second),
    }
}

#[cold]
#[inline(never)]
fn resume_after<B>(payload: PanicPayload, second: impl FnOnce() -> B) -> ! {
    contain(|| drop(second()));
    resume_unwind(payload)
}

/// The fork of any other thread. Both sides run, and then the first one's panic outranks the second's.
#[cold]
#[inline(never)]
pub fn consider<A, B: Send>(
    caller: &dyn Caller,
    location: &'static Location<'static>,
    first: impl FnOnce() -> A,
    second: impl FnOnce(Runner) -> B + Send,
) -> (A, B) {
    let (mut first, mut second) = (Some(first), Some(second));
    let (mut a, mut b) = (None, None);
    run(
        caller,
        location,
        &mut || a = first.take().map(|side| catch_unwind(AssertUnwindSafe(side))),
        &mut |by| b = second.take().map(|side| catch_unwind(AssertUnwindSafe(|| side(by)))),
    );
    match a.zip(b).expect("both sides have run") {
        (Ok(a), Ok(b)) => (a, b),
        (Ok(a), Err(payload)) => resume_after(payload, || a),
        (Err(payload), b) => resume_after(payload, || b.map_err(discard)),
    }
}

/// It does not unwind, and nor does the first side.
type Second<'a> = dyn FnMut(Runner) + Send + 'a;

fn run(
    caller: &dyn Caller,
    location: &'static Location<'static>,
    first: &mut dyn FnMut(),
    second: &mut Second<'_>,
) {
    Context::with(|context| {
        if context.label.is_some() {
            return run_in(context, caller, first, second);
        }
        let label = caller.label(location);
        let _span = events::enter(|| Span::Job(&label));
        let context = Context { label: Some(&label), ..*context };
        context.enter(|| run_in(&context, caller, first, second));
    });
}

fn run_in(
    context: &Context<'_>,
    caller: &dyn Caller,
    first: &mut dyn FnMut(),
    second: &mut Second<'_>,
) {
    let participant = runtime::participant(context);
    let (pool, now) = (participant.pool_id(), Time::now());
    if participant.pool().workers() == 0 {
        return offers::withhold(|| {
            first();
            second(Runner::Owner);
        });
    }
    let mut is_ours = true;
    if offers::try_pay(pool, now) {
        Offer::with(|offer| {
            let fork = Fork {
                is_taken: AtomicBool::new(false),
                second: UnsafeCell::new(second),
                offer,
                ripe_at: now + OFFER_RIPENING,
                context,
                caller,
            };
            region::open(&fork, "join()", &participant, context, &mut |record| {
                participant.push(record.clone());
                fork.offer.keep_open(pool, &mut *first);
                is_ours = fork.take();
            });
        });
    } else {
        first();
    }
    // With the region closed, a chain of second sides keeps no records and no waits.
    if is_ours {
        second(Runner::Owner);
    }
}

/// It is aligned to keep it apart from what its owner writes on the stack.
#[repr(align(64))]
struct Fork<'a, 'side> {
    is_taken: AtomicBool,
    second: UnsafeCell<&'a mut Second<'side>>,
    offer: Offer<'a>,
    /// Until then, thieves expect the owner to take it back.
    ripe_at: Time,
    /// The owner's.
    context: &'a Context<'a>,
    caller: &'a dyn Caller,
}

// SAFETY: `second` is `Send`, and only the one thread that takes the fork uses it.
unsafe impl Sync for Fork<'_, '_> {}

impl Fork<'_, '_> {
    /// Succeeds once. It publishes nothing: the record orders the side and its result.
    fn take(&self) -> bool {
        !self.is_taken.swap(true, Relaxed)
    }

    fn steal(&self, record: &JobRef) {
        if self.take() {
            let _span = events::enter(|| Span::Job(record.label()));
            let _temp = Lease::begin();
            let context = Context { record: Some(record), ..*self.context };
            // SAFETY: we took the fork.
            context.enter(|| self.second.with_mut(|side| unsafe { (*side)(Runner::Thief) }));
        }
    }
}

impl Region for Fork<'_, '_> {
    fn help(&self, record: &JobRef) {
        let mut spin = Spin::at_most((self.ripe_at - Time::now()).min(OFFER_RIPENING));
        while !self.is_taken.load(Relaxed) {
            if !spin.pause() {
                self.offer.mark_seen();
                return self.caller.admit(&mut || self.steal(record));
            }
        }
    }
}
