//! Taking a record from ready to finished, and passing on what that makes ready.

use crate::context::Context;
use crate::memory::{PooledVec, pooled_vec};
use crate::notify::{News, notify};
use crate::pool::Participant;
use crate::record::{Claim, Ending, Finished, JobRef, Kind, Released, Seen, Watchers};

/// Starts the record, if that was its last hold.
#[inline]
pub(crate) fn start(released: Released) {
    if let Released::Ready(ready) = released {
        start_each(Some(ready), pooled_vec(), &mut Some);
    }
}

/// Goes depth first through `records` and all that they need, the earliest first. `visit` says
/// whether to go on behind a record.
pub(crate) fn walk(records: &[JobRef], visit: &mut dyn FnMut(&JobRef) -> bool) {
    let mut remaining = pooled_vec();
    remaining.extend(records.iter().rev().cloned());
    while let Some(record) = remaining.pop() {
        if visit(&record) {
            let push = &mut |needed: &JobRef| remaining.push(needed.clone());
            start(record.for_each_needed(&mut Seen::nothing(), push));
        }
    }
}

/// Asks a job to stop, or each of the jobs that a junction combines.
pub fn cancel(record: &JobRef) {
    walk(std::slice::from_ref(record), &mut |record| {
        if record.kind() == Kind::Signal {
            start(record.end_signal(Ending::Cancelled));
            return false;
        }
        record.request_cancel() && record.kind() == Kind::Junction
    });
}

/// Finishes a claimed record. Of the jobs that become ready, the first that `keep` accepts is
/// returned for the caller to run next, which saves its trip through a queue.
#[inline]
pub(crate) fn execute(claim: Claim<'_>, keep: impl FnMut(&JobRef) -> bool) -> Option<JobRef> {
    let record = claim.record();
    let participant = (record.kind() == Kind::Job)
        .then(|| Participant::of(record).expect("a pool outlives its jobs"));
    execute_as(participant.as_ref(), claim, keep)
}

/// As [`execute`], for a caller that has its part in the job's pool at hand. Other records need none.
#[inline(always)]
pub(crate) fn execute_as(
    participant: Option<&Participant>,
    claim: Claim<'_>,
    mut keep: impl FnMut(&JobRef) -> bool,
) -> Option<JobRef> {
    let record = claim.record();
    let finished = Context::of_job(record).enter(
        #[inline(always)]
        || claim.finish(),
    );
    participant.inspect(|participant| participant.activity().finished.increment());
    let (mut kept, mut later) = (None, None);
    let mut pass_on = |job| {
        if kept.is_some() || !keep(&job) {
            return Some(job);
        }
        kept = Some(job);
        None
    };
    release(record, finished, &mut pass_on, |ready| {
        later.get_or_insert_with(pooled_vec).push(ready)
    });
    if let Some(mut later) = later {
        start_each(later.pop(), later, &mut pass_on);
    }
    kept
}

/// Starts the dependents that a finish makes ready, and tells those that wait for it. The jobs that
/// `pass_on` gives back are shared.
///
/// A task's waker is user code, which may wait for one of these dependents. So none is called until
/// all are released, and what could call one is put off.
#[inline(always)]
fn release(
    record: &JobRef,
    finished: Finished,
    mut pass_on: impl FnMut(JobRef) -> Option<JobRef>,
    mut put_off: impl FnMut(JobRef),
) {
    let is_awaited = finished.is_awaited();
    for ready in finished {
        let watchers = ready.state().watchers();
        if ready.kind() != Kind::Job || watchers.contains(Watchers::HELPING_TASKS) {
            put_off(ready);
        } else if let Some(job) = pass_on(ready) {
            share_with(job, watchers);
        }
    }
    if is_awaited {
        notify(record.state().watchers(), record.address(), News::Finished);
    }
}

/// Starts ready records. Those with no work of their own are finished here, in a loop, however long
/// a chain they form.
#[inline(never)]
fn start_each(
    mut next: Option<JobRef>,
    mut rest: PooledVec<JobRef>,
    pass_on: &mut dyn FnMut(JobRef) -> Option<JobRef>,
) {
    while let Some(ready) = next {
        if ready.kind() == Kind::Job {
            pass_on(ready).into_iter().for_each(share);
        } else if let Some(claim) = ready.claim() {
            release(&ready, claim.finish(), &mut *pass_on, |later| rest.push(later));
        }
        next = rest.pop();
    }
}

/// Offers a ready job, or a region, to its pool and to the waiters that need it.
pub(crate) fn share(ready: JobRef) {
    let watchers = ready.state().watchers();
    share_with(ready, watchers);
}

/// `watchers` were read after the record became ready. Any that come later see that for themselves.
fn share_with(ready: JobRef, watchers: Watchers) {
    let address = ready.address();
    // The pool is gone only if a waiter has run the job in the meantime.
    if let Some(participant) = Participant::of(&ready) {
        participant.push(ready);
    }
    notify(watchers, address, News::OffersWork);
}
