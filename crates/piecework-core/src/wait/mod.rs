//! Waiting for records, and helping with nothing but what they need.
//!
//! A waiter walks back from its targets, along prerequisites and along the waits of running bodies.
//! It runs each ready job that it meets, helps with each region, and *watches* every other record.
//! When a watched record becomes ready or starts to wait, or a target finishes, the thread that
//! caused it posts the record's address to the waiter's mailbox. So a waiter visits each record
//! once, and again only on news of it.

mod backoff;
mod owners;
mod poll;
mod search;
mod stack;
mod stuck;

use std::panic::Location;

pub(crate) use poll::poll_own;
pub use poll::{poll, poll_task, unfinished_job};
pub(crate) use stuck::Stuck;

pub use crate::notify::wakers::Subscription;

use crate::context::Context;
use crate::events::{self, Entered, Span};
use crate::execute;
use crate::failure::Failure;
use crate::lift::lift;
use crate::notify::{News, notify};
use crate::offers;
use crate::pool::Participant;
use crate::record::{Awaited, JobRef};
use crate::route::ThreadKey;
use search::{Mode, Search};
use stack::Nesting;

/// Tells an observer that the user's `call` waits for `targets`, until the result is dropped.
#[inline(always)]
pub fn span(
    call: &'static str,
    targets: &[JobRef],
    location: &'static Location<'static>,
) -> Entered {
    #[cold]
    fn describe<'a>(
        call: &'static str,
        targets: &'a [JobRef],
        location: &'static Location<'static>,
    ) -> Span<'a> {
        let only = targets.first().filter(|_| targets.len() == 1);
        let is_over = only.is_some_and(JobRef::is_finished);
        Span::Wait { call, location, job: only.map(JobRef::label), is_over }
    }

    events::enter(|| describe(call, targets, location))
}

/// Waits for one record, and returns how it ended.
///
/// # Panics
///
/// If the wait can never end.
#[inline]
#[track_caller]
pub fn wait_for(record: &JobRef) -> Result<(), &Failure> {
    if !record.is_finished() {
        wait_for_all(std::slice::from_ref(record));
    }
    record.outcome().expect("the wait has ended")
}

/// # Panics
///
/// If the wait can never end.
#[track_caller]
pub fn wait_for_all(targets: &[JobRef]) {
    if let Err(stuck) = try_wait_for_all(targets) {
        stuck.raise();
    }
}

pub(crate) fn try_wait_for_all(targets: &[JobRef]) -> Result<(), Stuck> {
    show_and_wait(targets, Mode::Wait)
}

/// Waits for records that the current job is shown as needing already.
#[inline]
pub(crate) fn try_wait_for_shown(targets: &[JobRef], context: &Context<'_>) -> Result<(), Stuck> {
    wait(targets, context, Mode::Wait)
}

/// Waits for records that are running or ready, and so borrow from the caller until they finish.
/// If they wait for the caller in turn, it is their wait that fails.
pub(crate) fn wait_unconditionally(targets: &[JobRef]) {
    let outcome = show_and_wait(targets, Mode::Unconditional);
    debug_assert!(outcome.is_ok());
}

fn show_and_wait(targets: &[JobRef], mode: Mode) -> Result<(), Stuck> {
    Context::with(|context| showing_wait(context.record, targets, || wait(targets, context, mode)))
}

/// The wait is shown already, so that a lift of the waiting job is seen here or sees it.
fn wait(targets: &[JobRef], context: &Context<'_>, mode: Mode) -> Result<(), Stuck> {
    if let Some(waiter) = context.record
        && targets.iter().any(|target| target.pool() != waiter.pool())
    {
        Participant::of(waiter)
            .inspect(|participant| participant.pool().note_waits_elsewhere(waiter));
    }
    lift(targets, context.priority());
    offers::reconsider();
    let nesting = Nesting::begin();
    // A wait that cannot fail must stay where this thread's own jobs can run.
    if nesting.is_too_deep() && (mode == Mode::Wait || ThreadKey::current().is_none()) {
        match stack::on_new_thread(&|| context.enter(|| wait(targets, context, mode))) {
            Some(outcome) => return outcome,
            None if mode == Mode::Wait => return Err(Stuck::out_of_stack(context)),
            None => {}
        }
    }
    // The usual case in a recursion: nobody has stolen the job, and there is nothing to search for.
    if let [target] = targets
        && let Some(claim) = target.claim()
    {
        execute::execute(claim, &|_, _| false);
        Participant::retract(target);
        return Ok(());
    }
    Search::new(targets, context, mode).run()
}

/// Shows `waiter` as waiting for `targets` while `wait` runs, so that its own waiters help.
#[inline]
pub(crate) fn showing_wait<R>(
    waiter: Option<&JobRef>,
    targets: &[JobRef],
    wait: impl FnOnce() -> R,
) -> R {
    let Some(record) = waiter else { return wait() };
    record.while_awaiting(Awaited::Records(targets), |watchers| {
        notify(watchers, record.address(), News::OffersWork);
        wait()
    })
}
