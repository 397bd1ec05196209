//! Taking a record from ready to finished, and passing on what that makes ready.

use crate::context::Context;
use crate::memory::{PooledVec, pooled_vec};
use crate::notify::{News, Tasks, notify_threads};
use crate::pool::Participant;
use crate::record::{
    Claim, Claimed, Ending, Finished, JobRef, Kind, Released, Seen, Unblocked, Watchers,
};
use crate::route::Route;

/// Whether a thread wants to run a job next, given its route.
type Wants<'a> = dyn Fn(&JobRef, Route) -> bool + 'a;

/// Starts the record, if that was its last hold.
#[inline]
pub(crate) fn start(released: Released) {
    if let Released::Ready(ready) = released {
        start_rest(None, Some(ready), None, &|_, _| false);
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
pub(crate) fn execute(claim: Claim<'_>, wants: &Wants<'_>) -> Option<Claimed> {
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
    let mut finished = Context::of_job(claim.record()).enter(
        #[inline(always)]
        || claim.finish(),
    );
    participant.inspect(|participant| participant.activity().finished.increment());
    let mut next = None;
    let put_off = loop {
        match finished.next(|job, route| next.is_none() && wants(job, route)) {
            Some(Unblocked::Claimed(job)) => next = Some(job),
            Some(Unblocked::Ready(ready)) => match share_quietly(ready) {
                Ok(()) => {}
                Err(ready) => break Some(ready),
            },
            None if finished.is_awaited() => break None,
            None => return next,
        }
    };
    start_rest(Some(finished), put_off, next.map(Claimed::give_up), &wants)?.into_claimed()
}

/// Shares a ready record, unless it is no job or that would call a task's waker.
fn share_quietly(ready: JobRef) -> Result<(), JobRef> {
    let watchers = ready.state().watchers();
    if ready.kind() != Kind::Job || watchers.contains(Watchers::HELPING_TASKS) {
        return Err(ready);
    }
    let tasks = share_with(ready, watchers);
    debug_assert!(tasks.is_none());
    Ok(())
}

/// Releases the rest of a `finished` record's dependents, and starts them and a `ready` record. One
/// job is `kept` for the caller, if it wants any. Records with no work of their own are finished
/// here, in a loop, however long a chain they form.
///
/// A task's waker is user code, which may wait for one of the dependents, or for a thread that does. So
/// none is called until all of them have been shared.
#[inline(never)]
fn start_rest(
    finished: Option<Finished<'_>>,
    mut ready: Option<JobRef>,
    mut kept: Option<JobRef>,
    wants: &Wants<'_>,
) -> Option<JobRef> {
    let mut keep = |record: JobRef| {
        if kept.is_some() || record.kind() != Kind::Job || !wants(&record, record.route()) {
            return Some(record);
        }
        kept = Some(record);
        None
    };
    let (mut put_off, mut tasks) = (pooled_vec(), pooled_vec());
    if let Some(finished) = finished {
        tasks.extend(release(finished, &mut keep, &mut put_off));
    }
    while let Some(record) = ready.take().or_else(|| put_off.pop()) {
        if record.kind() == Kind::Job {
            tasks.extend(keep(record).and_then(share_with_threads));
        } else if let Some(claim) = record.claim() {
            tasks.extend(release(claim.finish_any(), &mut keep, &mut put_off));
        }
    }
    if !tasks.is_empty() {
        tasks.extend(kept.take().and_then(share_with_threads));
        tasks.into_iter().for_each(Tasks::wake);
    }
    kept
}

/// Shares the dependents that become ready and that `keep` gives back, and tells threads of the finish.
fn release(
    mut finished: Finished<'_>,
    keep: &mut impl FnMut(JobRef) -> Option<JobRef>,
    put_off: &mut PooledVec<JobRef>,
) -> Option<Tasks> {
    while let Some(Unblocked::Ready(ready)) = finished.next(|_, _| false) {
        if let Some(Err(ready)) = keep(ready).map(share_quietly) {
            put_off.push(ready);
        }
    }
    let record = finished.is_awaited().then(|| finished.record())?;
    notify_threads(record.state().watchers(), record.address(), News::Finished)
}

/// Offers a ready job, or a region, to its pool and to the waiters that need it.
pub(crate) fn share(ready: JobRef) {
    share_with_threads(ready).into_iter().for_each(Tasks::wake);
}

fn share_with_threads(ready: JobRef) -> Option<Tasks> {
    let watchers = ready.state().watchers();
    share_with(ready, watchers)
}

/// `watchers` were read after the record became ready. Any that come later see that for themselves.
fn share_with(ready: JobRef, watchers: Watchers) -> Option<Tasks> {
    let address = ready.address();
    // The pool is gone only if a waiter has run the job in the meantime.
    if let Some(participant) = Participant::of(&ready) {
        participant.push(ready);
    }
    notify_threads(watchers, address, News::OffersWork)
}
