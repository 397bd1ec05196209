//! Waiting for records, and helping with nothing but what they need.
//!
//! A waiter walks back from its targets, along prerequisites and along the waits of running bodies.
//! It runs each ready job that it meets, joins each loop, and *watches* every other record. When a
//! watched record becomes ready or starts to wait, or a target finishes, the thread that caused it
//! rings the waiter's bell with the record's address. So a waiter visits each record once, and
//! again only on news of it.

mod bell;
mod deadlock;
mod patience;
mod record_set;
mod search;
mod tasks;

pub(crate) use deadlock::Deadlock;
pub(crate) use tasks::poll_task;

use super::graph::{Awaited, Group, Watchers};
use super::pool::Seat;
use super::{Context, Failure, JobRef, Kind, execute, pool, priority};
use crate::blocks::pooled_vec;
use bell::Bell;
use search::{Manner, Search};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum News {
    /// The record is ready, or its body has started to wait for others.
    OffersWork,
    Finished,
}

/// Passes news of the record at `address` to its watchers.
#[inline]
pub(super) fn tell(watchers: Watchers, address: usize, news: News) {
    if watchers != Watchers::NONE {
        tell_each(watchers, address, news);
    }
}

fn tell_each(watchers: Watchers, address: usize, news: News) {
    watchers.bells().for_each(|index| Bell::at(index).ring(address, news));
    match news {
        News::Finished if watchers.contains(Watchers::AWAITING_TASKS) => tasks::wake(address),
        News::OffersWork if watchers.contains(Watchers::HELPING_TASKS) => tasks::wake_all(),
        _ => {}
    }
}

/// Waits for one record, and returns how it ended.
///
/// # Panics
///
/// If the record needs the job that is waiting.
#[inline]
#[track_caller]
pub(crate) fn wait_for(record: &JobRef) -> Result<(), &Failure> {
    if !record.is_finished() {
        wait_for_all(std::slice::from_ref(record));
    }
    record.outcome().expect("the wait has ended")
}

/// # Panics
///
/// If one of the records needs the job that is waiting.
#[track_caller]
pub(crate) fn wait_for_all(targets: &[JobRef]) {
    if let Err(deadlock) = try_wait_for_all(targets) {
        panic!("{deadlock}");
    }
}

pub(crate) fn try_wait_for_all(targets: &[JobRef]) -> Result<(), Deadlock> {
    search(targets, Manner::Wait)
}

/// Waits for records that are running or ready, and so borrow from the caller until they finish.
/// If they wait for the caller in turn, it is their wait that fails.
pub(crate) fn outwait(targets: &[JobRef]) {
    let outcome = search(targets, Manner::Outwait);
    debug_assert!(outcome.is_ok());
}

/// Returns whether the record has finished, after running what no worker ever would.
#[inline]
pub(crate) fn poll(record: &JobRef) -> bool {
    if !record.is_finished() && pool::any_workerless() {
        run_unserved(record, Watchers::NONE);
    }
    record.is_finished()
}

/// Polls a record, and returns a job that it still stands for: itself, or one that it combines.
///
/// A junction finishes a moment after the last of its jobs. That moment must not show, to a caller
/// who has seen each of them finish.
pub(crate) fn poll_jobs(record: &JobRef) -> Option<JobRef> {
    let mut remaining = pooled_vec();
    let mut next = (!poll(record)).then(|| record.clone());
    while let Some(junction) = next.take_if(|record| record.kind() == Kind::Junction) {
        junction.for_each_needed(|member| {
            remaining.extend((!member.is_finished()).then(|| member.clone()));
        });
        next = remaining.pop();
    }
    next
}

fn run_unserved(record: &JobRef, watchers: Watchers) {
    let targets = std::slice::from_ref(record);
    let outcome =
        Context::with(|context| Search::new(targets, context, Manner::Poll(watchers)).run());
    debug_assert!(outcome.is_ok());
}

fn search(targets: &[JobRef], manner: Manner) -> Result<(), Deadlock> {
    Context::with(|context| {
        showing_wait(context, targets, || search_shown(targets, context, manner))
    })
}

/// The wait is shown already, so that a lift of the waiting job is seen here or sees it.
fn search_shown(targets: &[JobRef], context: &Context<'_>, manner: Manner) -> Result<(), Deadlock> {
    if let Some(waiter) = context.record
        && targets.iter().any(|target| target.pool() != waiter.pool())
    {
        Seat::of(waiter).inspect(|seat| seat.pool().note_waits_elsewhere(waiter));
    }
    if !context.is_background() {
        priority::lift(targets);
    }
    // The usual case in a recursion: nobody has stolen the job, and there is nothing to search for.
    if let [target] = targets
        && let Some(claim) = target.claim()
    {
        execute::execute(claim, |_| false);
        Seat::retract_stale_entries();
        return Ok(());
    }
    Search::new(targets, context, manner).run()
}

/// Shows the current job as needing the jobs of `group` while `body` runs.
#[inline]
pub(crate) fn showing_group<R>(
    context: &Context<'_>,
    group: &Group,
    body: impl FnOnce() -> R,
) -> R {
    match context.record {
        Some(record) => record.while_awaiting(Awaited::Group(group), |_| body()),
        None => body(),
    }
}

/// Follows a change to a group that `owner` is shown as needing.
#[inline]
pub(crate) fn group_changed(owner: Option<&JobRef>) {
    if let Some(owner) = owner {
        tell(owner.state().watchers(), owner.address(), News::OffersWork);
    }
}

/// Waits for a round of a group that the current job is shown as needing.
#[inline]
pub(crate) fn try_wait_for_round(round: &[JobRef], context: &Context<'_>) -> Result<(), Deadlock> {
    group_changed(context.record);
    search_shown(round, context, Manner::Wait)
}

/// Shows the current job as waiting for `targets` while `wait` runs, so that its own waiters help.
#[inline]
pub(super) fn showing_wait<R>(
    context: &Context<'_>,
    targets: &[JobRef],
    wait: impl FnOnce() -> R,
) -> R {
    showing_wait_of(context.record, targets, wait)
}

#[inline]
fn showing_wait_of<R>(waiter: Option<&JobRef>, targets: &[JobRef], wait: impl FnOnce() -> R) -> R {
    let Some(record) = waiter else { return wait() };
    record.while_awaiting(Awaited::Records(targets), |watchers| {
        tell(watchers, record.address(), News::OffersWork);
        wait()
    })
}
