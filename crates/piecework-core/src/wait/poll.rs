//! Asking whether a record has finished. A poll runs only what no worker ever would, and costs
//! constant time where there is no such thing.

use std::slice;
use std::task::{Poll, Waker};

use super::search::{Mode, Search};
use crate::context::Context;
use crate::execute;
use crate::lift::lift;
use crate::memory::PooledVec;
use crate::notify::wakers::{self, Subscription};
use crate::pool::{Inbox, registry};
use crate::record::{JobRef, Kind, Watchers};

/// Returns whether the record has finished.
#[inline]
pub fn poll(record: &JobRef) -> bool {
    if !record.is_finished() && record.route().needs_poller && registry::find_unserved().is_some() {
        run_unserved(slice::from_ref(record), Mode::Poll);
    }
    record.is_finished()
}

/// Runs the jobs of this thread that `collect` returns, as far as they wait only for jobs
/// that no worker would run.
pub(crate) fn poll_own(collect: &dyn Fn() -> PooledVec<JobRef>) {
    if registry::find_unserved().is_some() {
        run_unserved(&collect(), Mode::PollOwn);
    }
}

fn run_unserved(targets: &[JobRef], mode: Mode) {
    let outcome = Context::with(|context| Search::new(targets, context, mode).run());
    debug_assert!(outcome.is_ok());
}

/// Polls a record, and returns a job that it still stands for: itself, or one that it combines.
pub fn unfinished_job(record: &JobRef) -> Option<JobRef> {
    if poll(record) {
        return None;
    }
    if record.kind() != Kind::Junction {
        return Some(record.clone());
    }
    let hold = record.hold()?;
    let job = hold
        .witness(None)
        .or_else(|| find_witness(record).inspect(|job| _ = hold.witness(Some(job.clone()))));
    execute::start(hold.release());
    job
}

/// Prefers the latest job, which is likely to be the last to finish.
fn find_witness(junction: &JobRef) -> Option<JobRef> {
    let (mut remaining, mut found) = (PooledVec::new(), None);
    remaining.push(junction.clone());
    while found.is_none() {
        let junction = remaining.pop()?;
        let Some(hold) = junction.hold() else { continue };
        found = hold.witness(None);
        let known = remaining.len();
        hold.for_each_prerequisite(|member| match member.kind() {
            _ if found.is_some() || member.is_finished() => {}
            Kind::Junction => remaining.push(member.clone()),
            _ => found = Some(member.clone()),
        });
        remaining[known..].reverse();
        execute::start(hold.release());
    }
    found
}

pub fn poll_task(
    record: &JobRef,
    subscription: Option<&mut Subscription>,
    waker: &Waker,
) -> Poll<()> {
    if record.is_finished() {
        return Poll::Ready(());
    }
    let (priority, is_in_job) =
        Context::with(|context| (context.priority(), context.record.is_some()));
    lift(slice::from_ref(record), priority);
    if poll(record) {
        return Poll::Ready(());
    }
    wakers::register(record, subscription, waker);
    // A job of this thread may be needed through any running body, so all is searched for one.
    let owns_jobs = Inbox::of_this_thread().is_some();
    if is_in_job || owns_jobs || record.route().needs_poller {
        // What remains waits for another thread. This task must hear when that makes more ready.
        run_unserved(slice::from_ref(record), Mode::Await { owns_jobs });
    }
    if record.watch_finish(Watchers::AWAITING_TASKS) {
        Poll::Pending
    } else {
        wakers::wake(record.address());
        Poll::Ready(())
    }
}
