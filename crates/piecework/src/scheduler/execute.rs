//! Taking a record from ready to finished, and passing on what that makes ready.

use super::graph::{Claim, Kind, Prerequisites, Published, Unpublished};
use super::pool::Seat;
use super::waiting::{self, News};
use super::{Cancelled, Context, Failure, JobRef, Label, priority};
use crate::blocks::{PooledVec, pooled_vec};
use crate::trace::hooks;

/// Schedules a job in the current pool. `background` is `None` if it inherits its priority.
pub(crate) fn schedule(mut job: Unpublished<'_>, background: Option<bool>) -> JobRef {
    hooks::scheduled(job.label_mut());
    let (seat, background) = Context::with(|context| {
        (Seat::in_context(context), background.unwrap_or_else(|| context.is_background()))
    });
    seat.count_scheduled();
    if background {
        priority::note_background_job();
    } else {
        priority::lift(job.prerequisites());
    }
    let pool = Some(seat.id());
    let crosses_pools = job.prerequisites().any(|record| record.pool() != pool);
    let Published { record, ready } = job.publish(pool, background);
    match ready {
        // Nobody else knows of the record yet, so it has no watchers to tell.
        Some(ready) => seat.push(ready),
        None if crosses_pools => seat.pool().note_waits_elsewhere(&record),
        None => {}
    }
    record
}

/// Runs a job on this thread, after its prerequisites, without giving it a record.
///
/// `work(true)` runs the job and `work(false)` drops it. Both are called unless it is skipped.
pub(crate) fn run_here(
    label: &Label,
    urgent: bool,
    prerequisites: &mut Prerequisites,
    work: &mut dyn FnMut(bool) -> Result<(), Cancelled>,
) -> Result<(), Failure> {
    Context::with(|outer| {
        let mut outcome = Ok(());
        let urgent = urgent || outer.urgent;
        if let Some(prerequisite) = prerequisites.take_as_one() {
            let _wait = hooks::wait("run()", std::slice::from_ref(&prerequisite), label.location);
            let wait = || waiting::wait_for(&prerequisite).map_err(Failure::clone);
            outcome = Context { urgent, ..*outer }.enter(wait);
        }
        Context { label: Some(label), cancellable: None, urgent, ..*outer }.enter(|| {
            let _stretch = outcome.is_ok().then(|| hooks::stretch(label));
            outcome
                .and_then(|()| Failure::catch(label, || work(true)))
                .and(Failure::catch(label, || work(false)))
        })
    })
}

/// A finished record that stands for a job that failed without having one.
#[cold]
pub(crate) fn failed_record(label: Label, failure: Failure) -> JobRef {
    let none = &mut Prerequisites::default();
    let record = Unpublished::junction(label, none).publish(None, false).record;
    let dependents = record.claim().expect("nobody else knows the record").fail(failure);
    debug_assert_eq!(dependents.count(), 0);
    record
}

/// Asks a job to stop, or each of the jobs that a junction combines.
pub(crate) fn cancel(record: &JobRef) {
    let mut remaining = pooled_vec();
    remaining.push(record.clone());
    while let Some(record) = remaining.pop() {
        if record.request_cancel() && record.kind() == Kind::Junction {
            record.for_each_needed(|combined| remaining.push(combined.clone()));
        }
    }
}

/// Starts a record that has just become ready.
pub(crate) fn start(ready: JobRef) {
    let mut offered = Offered { keep: |_: &JobRef| false, kept: None, junctions: pooled_vec() };
    offered.offer(ready);
    offered.settle();
}

/// Finishes a claimed record. Of the jobs that become ready, the first that `keep` accepts is
/// returned for the caller to run next, which saves its trip through a queue.
#[inline]
pub(crate) fn execute(claim: Claim<'_>, keep: impl FnMut(&JobRef) -> bool) -> Option<JobRef> {
    let mut offered = Offered { keep, kept: None, junctions: pooled_vec() };
    let record = claim.record();
    match record.pool().filter(|_| record.kind() == Kind::Job) {
        Some(pool) => {
            let seat = Seat::in_pool(pool).expect("a pool outlives its jobs");
            let context = Context {
                record: Some(record),
                label: Some(record.label()),
                pool: Some(pool),
                cancellable: Some(record),
                urgent: false,
            };
            let finished = context.enter(|| claim.finish());
            offered.release(record, finished.is_awaited(), finished);
            seat.count_finished();
        }
        None => offered.finish_junction(claim),
    }
    offered.settle()
}

/// Decides what becomes of records as they turn ready.
struct Offered<K> {
    keep: K,
    kept: Option<JobRef>,
    /// Records with no work of their own. They are finished here, in a loop, however long a chain
    /// they form.
    junctions: PooledVec<JobRef>,
}

impl<K: FnMut(&JobRef) -> bool> Offered<K> {
    #[inline]
    fn offer(&mut self, ready: JobRef) {
        if ready.kind() != Kind::Job {
            self.junctions.push(ready);
        } else if self.kept.is_none() && (self.keep)(&ready) {
            self.kept = Some(ready);
        } else {
            share(ready);
        }
    }

    #[inline]
    fn release(&mut self, record: &JobRef, awaited: bool, ready: impl Iterator<Item = JobRef>) {
        ready.for_each(|ready| self.offer(ready));
        if awaited {
            waiting::tell(record.state().watchers(), record.address(), News::Finished);
        }
    }

    fn finish_junction(&mut self, claim: Claim<'_>) {
        let record = claim.record();
        let finished = claim.finish();
        self.release(record, finished.is_awaited(), finished);
    }

    #[inline]
    fn settle(mut self) -> Option<JobRef> {
        while let Some(junction) = self.junctions.pop() {
            if let Some(claim) = junction.claim() {
                self.finish_junction(claim);
            }
        }
        self.kept
    }
}

/// Offers a ready job, or a loop, to its pool and to the waiters that need it.
pub(crate) fn share(ready: JobRef) {
    let (watchers, address) = (ready.state().watchers(), ready.address());
    // The pool is gone only if a waiter has run the job in the meantime.
    if let Some(seat) = Seat::of(&ready) {
        seat.push(ready);
    }
    waiting::tell(watchers, address, News::OffersWork);
}
