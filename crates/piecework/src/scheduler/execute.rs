//! Taking a record from ready to finished, and passing on what that makes ready.

use super::graph::{Claim, Finished, Kind, Prerequisites, Published, Unpublished, Watchers};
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
    let crosses_pools = job.prerequisites().iter().any(|record| record.pool() != pool);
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
/// `work(true)` runs the job, unless it is skipped. Then `work(false)` drops it, if it `needs_drop`.
pub(crate) fn run_here(
    label: &Label,
    urgent: bool,
    needs_drop: bool,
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
            if let Err(inherited) = outcome {
                // The first failure outranks a panic in a destructor.
                drop(Failure::catch(label, || work(false)));
                return Err(inherited);
            }
            let _stretch = hooks::stretch(label);
            let outcome = Failure::catch(label, || work(true));
            if needs_drop { outcome.and(Failure::catch(label, || work(false))) } else { outcome }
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
    match ready.kind() {
        Kind::Job => share(ready),
        Kind::Junction | Kind::Loop => start_each(Some(ready), pooled_vec(), &mut |job| Some(job)),
    }
}

/// Finishes a claimed record. Of the jobs that become ready, the first that `keep` accepts is
/// returned for the caller to run next, which saves its trip through a queue.
#[inline]
pub(crate) fn execute(claim: Claim<'_>, keep: impl FnMut(&JobRef) -> bool) -> Option<JobRef> {
    let record = claim.record();
    let seat =
        (record.kind() == Kind::Job).then(|| Seat::of(record).expect("a pool outlives its jobs"));
    execute_from(seat.as_ref(), claim, keep)
}

/// As [`execute`], for a caller that has its seat in the job's pool at hand. Other records need none.
#[inline(always)]
pub(super) fn execute_from(
    seat: Option<&Seat>,
    claim: Claim<'_>,
    mut keep: impl FnMut(&JobRef) -> bool,
) -> Option<JobRef> {
    let record = claim.record();
    let context = Context {
        record: Some(record),
        label: Some(record.label()),
        pool: record.pool(),
        cancellable: Some(record),
        urgent: false,
    };
    let finished = context.enter(
        #[inline(always)]
        || claim.finish(),
    );
    seat.inspect(|seat| seat.count_finished());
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
        waiting::tell(record.state().watchers(), record.address(), News::Finished);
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

/// Offers a ready job, or a loop, to its pool and to the waiters that need it.
pub(crate) fn share(ready: JobRef) {
    let watchers = ready.state().watchers();
    share_with(ready, watchers);
}

/// `watchers` were read after the record became ready. Any that come later see that for themselves.
fn share_with(ready: JobRef, watchers: Watchers) {
    let address = ready.address();
    // The pool is gone only if a waiter has run the job in the meantime.
    if let Some(seat) = Seat::of(&ready) {
        seat.push(ready);
    }
    waiting::tell(watchers, address, News::OffersWork);
}
