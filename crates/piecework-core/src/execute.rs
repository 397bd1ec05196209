//! Taking a record from ready to finished, and passing on what that makes ready.

use crate::context::Context;
use crate::memory::{PooledVec, pooled_vec};
use crate::notify::{News, notify};
use crate::pool::Participant;
use crate::record::{
    Claim, Claimed, Ending, Finished, JobRef, Kind, Released, Seen, Unblocked, Watchers,
};
use crate::route::Route;

/// Starts the record, if that was its last hold.
#[inline]
pub(crate) fn start(released: Released) {
    if let Released::Ready(ready) = released {
        start_each(Some(ready), pooled_vec(), &|_, _| false);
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

/// Finishes a claimed record. Of the jobs that become ready, the first that the caller `wants` is
/// claimed for it to run next, which saves its trip through a queue.
pub(crate) fn execute(claim: Claim<'_>, wants: &dyn Fn(&JobRef, Route) -> bool) -> Option<Claimed> {
    let record = claim.record();
    let participant = (record.kind() == Kind::Job)
        .then(|| Participant::of(record).expect("a pool outlives its jobs"));
    execute_as(participant.as_ref(), claim, wants)
}

/// As [`execute`], for a caller that has its part in the job's pool at hand. Other records need none.
#[inline(always)]
pub(crate) fn execute_as(
    participant: Option<&Participant>,
    claim: Claim<'_>,
    wants: impl Fn(&JobRef, Route) -> bool,
) -> Option<Claimed> {
    let record = claim.record();
    let mut finished = Context::of_job(record).enter(
        #[inline(always)]
        || claim.finish(),
    );
    participant.inspect(|participant| participant.activity().finished.increment());
    let mut later = None;
    let next =
        release(&mut finished, &wants, |ready| later.get_or_insert_with(pooled_vec).push(ready));
    if later.is_none() && !finished.is_awaited() {
        return next;
    }
    let next = next.map(Claimed::give_up);
    tell_of_finish(record, &finished);
    let mut later = later.unwrap_or_else(pooled_vec);
    let other = start_each(later.pop(), later, &|job, route| next.is_none() && wants(job, route));
    next.or(other)?.into_claimed()
}

/// Starts the dependents that a finish makes ready, but for the first job that the caller `wants`.
///
/// A task's waker is user code, which may wait for one of these dependents. So none is called until
/// all are released and unclaimed, and a record whose start could call one is put off.
#[inline(always)]
fn release(
    finished: &mut Finished<'_>,
    wants: &impl Fn(&JobRef, Route) -> bool,
    mut put_off: impl FnMut(JobRef),
) -> Option<Claimed> {
    let mut next = None;
    loop {
        match finished.next(|job, route| next.is_none() && wants(job, route)) {
            None => return next,
            Some(Unblocked::Claimed(job)) => next = Some(job),
            Some(Unblocked::Ready(ready)) => match ready.state().watchers() {
                watchers
                    if ready.kind() != Kind::Job || watchers.contains(Watchers::HELPING_TASKS) =>
                {
                    put_off(ready)
                }
                watchers => share_with(ready, watchers),
            },
        }
    }
}

fn tell_of_finish(record: &JobRef, finished: &Finished<'_>) {
    if finished.is_awaited() {
        notify(record.state().watchers(), record.address(), News::Finished);
    }
}

/// Starts ready records, but for the first job that the caller `wants`. Those with no work of their
/// own are finished here, in a loop, however long a chain they form.
#[inline(never)]
fn start_each(
    mut next: Option<JobRef>,
    mut rest: PooledVec<JobRef>,
    wants: &dyn Fn(&JobRef, Route) -> bool,
) -> Option<JobRef> {
    let mut kept = None;
    while let Some(ready) = next {
        if ready.kind() != Kind::Job {
            if let Some(mut finished) = ready.claim().map(Claim::finish_empty) {
                let wants = |job: &JobRef, route| kept.is_none() && wants(job, route);
                let job = release(&mut finished, &wants, |later| rest.push(later));
                kept = kept.or(job.map(Claimed::give_up));
                tell_of_finish(&ready, &finished);
            }
        } else if kept.is_none() && wants(&ready, ready.route()) {
            kept = Some(ready);
        } else {
            share(ready);
        }
        next = rest.pop();
    }
    kept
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
