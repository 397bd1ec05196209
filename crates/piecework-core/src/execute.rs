//! Taking a record from ready to finished, and passing on what that makes ready.

use crate::context::Context;
use crate::memory::PooledVec;
use crate::notify::{News, Tasks, notify_threads};
use crate::pool::Participant;
use crate::record::{
    Claim, Claimed, Ending, Finished, JobRef, Kind, RecordSet, Released, Seen, Unblocked,
};
use crate::route::Route;

/// Whether a thread wants to run a job next, given its route.
type Wants<'a> = dyn Fn(&JobRef, Route) -> bool + 'a;

/// Starts the record, if that was its last hold.
#[inline]
pub(crate) fn start(released: Released) {
    if let Released::Ready(ready) = released {
        pass_on(None, Some(ready), None, &|_, _| false);
    }
}

/// Goes depth first through `records` and all that they need, the earliest first. `visit` says
/// whether to go on behind a record.
pub(crate) fn walk(records: &[JobRef], visit: &mut dyn FnMut(&JobRef) -> bool) {
    let mut remaining = PooledVec::from_iter(records.iter().rev().cloned());
    while let Some(record) = remaining.pop() {
        if visit(&record) {
            let push = &mut |needed: &JobRef| remaining.push(needed.clone());
            start(record.for_each_needed(&mut Seen::default(), push));
        }
    }
}

/// As [`walk`], through the unfinished records that are not in `seen`, to which it adds them.
pub(crate) fn walk_unseen(
    records: &[JobRef],
    seen: &mut RecordSet,
    visit: &mut dyn FnMut(&JobRef) -> bool,
) {
    walk(records, &mut |record| !record.is_finished() && seen.insert(record) && visit(record));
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
    let ready = loop {
        match finished.next(|job, route| next.is_none() && wants(job, route)) {
            Some(Unblocked::Claimed(job)) => next = Some(job),
            Some(Unblocked::Ready(ready)) => break Some(ready),
            None if finished.is_awaited() => break None,
            None => return next,
        }
    };
    pass_on(Some(finished), ready, next, &wants)
}

/// Starts a `ready` record, and the rest of a `finished` one's dependents. Returns the job that the
/// caller is to run `next`, unless it has none and `wants` none of these.
///
/// A task's waker is user code, which may wait for one of the dependents, or for a thread that does. So
/// none is called until all of them have been shared.
#[inline(never)]
fn pass_on(
    finished: Option<Finished<'_>>,
    ready: Option<JobRef>,
    next: Option<Claimed>,
    wants: &Wants<'_>,
) -> Option<Claimed> {
    let mut cascade = Cascade { wants, next, workless: PooledVec::new(), tasks: PooledVec::new() };
    if let Some(ready) = ready {
        cascade.start(ready);
    }
    if let Some(finished) = finished {
        cascade.release(finished);
    }
    while let Some(record) = cascade.workless.pop() {
        if let Some(claim) = record.claim() {
            cascade.release(claim.finish_any());
        }
    }
    if !cascade.tasks.is_empty() {
        if let Some(job) = cascade.next.take() {
            cascade.start(job.give_up());
        }
        cascade.tasks.iter().for_each(Tasks::wake);
    }
    cascade.next
}

/// What one release leads to.
struct Cascade<'a> {
    wants: &'a Wants<'a>,
    next: Option<Claimed>,
    /// Ready records that are no jobs. They are finished in a loop, however long a chain they form.
    workless: PooledVec<JobRef>,
    tasks: PooledVec<Tasks>,
}

impl Cascade<'_> {
    fn start(&mut self, ready: JobRef) {
        if ready.kind() != Kind::Job {
            self.workless.push(ready);
        } else if let Some(tasks) = share_with_threads(ready) {
            self.tasks.push(tasks);
        }
    }

    fn release(&mut self, mut finished: Finished<'_>) {
        loop {
            match finished.next(|job, route| self.next.is_none() && (self.wants)(job, route)) {
                Some(Unblocked::Claimed(job)) => self.next = Some(job),
                Some(Unblocked::Ready(ready)) => self.start(ready),
                None => break,
            }
        }
        if finished.is_awaited() {
            // A waiter that is woken may take this core, and want to run or cancel the next job.
            let (record, next) = (finished.record(), self.next.take().map(Claimed::give_up));
            let watchers = record.state().watchers();
            if let Some(tasks) = notify_threads(watchers, record.address(), News::Finished) {
                self.tasks.push(tasks);
            }
            self.next = next.and_then(JobRef::into_claimed);
        }
    }
}

/// Offers a ready job, or a region, to its pool and to the waiters that need it.
pub(crate) fn share(ready: JobRef) {
    if let Some(tasks) = share_with_threads(ready) {
        tasks.wake();
    }
}

fn share_with_threads(ready: JobRef) -> Option<Tasks> {
    // Watchers that come after this see for themselves that the record is ready.
    let (watchers, address) = (ready.state().watchers(), ready.address());
    // The pool is gone only if a waiter has run the job in the meantime.
    if let Some(participant) = Participant::of(&ready) {
        participant.push(ready);
    }
    notify_threads(watchers, address, News::OffersWork)
}
