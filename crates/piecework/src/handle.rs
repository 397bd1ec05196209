//! A reference to a scheduled job.

use std::borrow::Borrow;
use std::fmt;
use std::future::Future;
use std::panic::{Location, RefUnwindSafe, UnwindSafe};
use std::pin::Pin;
use std::task::{self, Poll};

use piecework_core::memory::PooledVec;
use piecework_core::sync::Mutex;
use piecework_core::wait::{self, Subscription};
use piecework_core::{Context, JobRef, Label, Link, Prerequisites, TraceId, WeightedRef, execute};
use piecework_trace::order as trace;

use crate::JobError;

/// A scheduled job, to wait for, poll, cancel, or name in [`Job::after`](crate::Job::after).
///
/// Dropping a handle changes nothing: the job still runs. The default handle has finished.
/// A handle is also a future, under any executor, whose output is that of [`join`](Self::join).
/// Polling it runs no job, except in a pool with no workers or from within a job.
///
/// ```
/// use piecework::prelude::*;
///
/// let physics = job(|| println!("physics")).schedule();
/// let audio = job(|| println!("audio")).schedule();
/// let both = JobHandle::combine([physics, audio]);
/// job(|| println!("present")).after(&both).schedule().complete();
/// assert!(both.is_completed());
/// ```
#[derive(Default)]
pub struct JobHandle {
    record: Option<WeightedRef>,
    subscription: Subscription,
}

impl JobHandle {
    #[inline]
    pub(crate) fn of(record: Option<JobRef>) -> Self {
        Self { record: record.map(WeightedRef::from), subscription: Subscription::default() }
    }

    #[inline]
    pub(crate) fn of_new_job(record: WeightedRef) -> Self {
        Self { record: Some(record), subscription: Subscription::default() }
    }

    #[inline]
    pub(crate) fn record(&self) -> Option<&WeightedRef> {
        self.record.as_ref()
    }

    /// Waits for the job. Meanwhile this thread runs the job and what it needs, and nothing else.
    ///
    /// # Errors
    ///
    /// If the job panicked, was cancelled, or was skipped after one that was.
    ///
    /// # Panics
    ///
    /// If it is called from a job that this job needs, since that wait could never end.
    #[inline]
    #[track_caller]
    pub fn join(&self) -> Result<(), JobError> {
        self.wait("join()")
    }

    #[inline]
    #[track_caller]
    fn wait(&self, call: &'static str) -> Result<(), JobError> {
        let Some(record) = &self.record else { return Ok(()) };
        let _span = wait::span(call, std::slice::from_ref(record), Location::caller());
        wait::wait_for(record).map_err(|failure| JobError::report(record, failure))
    }

    /// Waits for the job, as [`join`](Self::join) does.
    ///
    /// # Panics
    ///
    /// Where `join` would panic or return an error.
    #[inline]
    #[track_caller]
    pub fn complete(&self) {
        if let Err(error) = self.wait("complete()") {
            error.raise();
        }
    }

    /// Whether the job has finished, successfully or not.
    ///
    /// In a pool with no workers, this first runs the job and what it needs.
    #[inline]
    #[must_use]
    pub fn is_completed(&self) -> bool {
        self.record.as_deref().and_then(wait::unfinished_job).is_none()
    }

    /// Asks the job not to start, or, if it is a parallel job, to stop between calls.
    ///
    /// A job that heeds this fails, and its dependents are skipped. Either way it finishes only
    /// after its prerequisites. A combined handle passes the request to each job that it combines.
    pub fn cancel(&self) {
        if let Some(record) = &self.record {
            execute::cancel(record);
        }
    }

    /// A handle that finishes when all of `handles` have, with the first of their failures.
    #[must_use]
    pub fn combine(handles: impl IntoIterator<Item = impl Borrow<Self>>) -> Self {
        let mut members = Members::default();
        for handle in handles {
            handle.borrow().record.iter().for_each(|record| members.add(record));
        }
        members.into_handle()
    }

    /// Waits for all of `handles`.
    ///
    /// # Panics
    ///
    /// With the first of their failures, once all have finished.
    #[track_caller]
    pub fn complete_all(handles: impl IntoIterator<Item = impl Borrow<Self>>) {
        let mut records = PooledVec::new();
        for handle in handles {
            let unsettled = |record: &&WeightedRef| !matches!(record.outcome(), Some(Ok(())));
            records.extend(
                handle.borrow().record.as_ref().filter(unsettled).map(WeightedRef::split_one),
            );
        }
        complete_records(records);
    }
}

/// The records that a combined handle will stand for.
#[derive(Default)]
struct Members(Prerequisites);

impl Members {
    fn add(&mut self, record: &JobRef) {
        trace::follows(&mut self.0.trace, record);
        self.0.add(record, Link::Result);
    }

    fn into_handle(mut self) -> JobHandle {
        if self.0.trace == TraceId::default() {
            return JobHandle::of(self.0.take_as_one());
        }
        // A trace has its edges, also to the members that have finished, so it needs a record.
        let mut label = Label { trace: self.0.trace, ..Label::here("combined handle") };
        trace::scheduled(&mut label);
        JobHandle::of(Some(JobRef::junction(label, &mut self.0)))
    }
}

/// Calls `body`, and returns one handle for all the jobs that it schedules, as
/// [`JobHandle::combine`] would: a frame to wait for, or a chunk of the world to cancel.
///
/// That includes the jobs of groups within it, and those scheduled by jobs that it `run`s. It leaves
/// out those that its scheduled jobs schedule in turn. Whatever `body` returns is dropped.
///
/// ```
/// use piecework::prelude::*;
///
/// let (mut heights, mut trees) = (Tracked::new(vec![0; 100]), Tracked::new(vec![0; 100]));
/// let chunk = piecework::group(|| {
///     for_each(&mut heights, |height| *height = 7).schedule();
///     for_each(&mut trees, |tree| *tree = 1).schedule();
/// });
/// chunk.complete();
/// assert!(heights.try_get().is_ok() && trees.try_get().is_ok());
/// ```
pub fn group<R>(body: impl FnOnce() -> R) -> JobHandle {
    let members = Mutex::<Members>::default();
    Context::in_group(&|job| members.lock().add(job), body);
    std::mem::take(&mut *members.lock()).into_handle()
}

/// Whether the current job, or one that `run`s it, was asked to stop. False outside a job.
///
/// A long body can ask now and then, and return early. A scheduled job that has been told so ends as
/// cancelled, whatever it does next, so nothing reads what it left half done.
///
/// ```
/// use piecework::prelude::*;
///
/// let search = job(|| while !piecework::is_cancelled() {}).schedule();
/// search.cancel();
/// assert!(search.join().unwrap_err().is_cancelled());
/// ```
#[inline]
#[must_use]
pub fn is_cancelled() -> bool {
    piecework_core::is_cancelled()
}

#[track_caller]
fn complete_records(records: PooledVec<JobRef>) {
    let _span = wait::span("complete_all()", &records, Location::caller());
    wait::wait_for_all(&records);
    for record in records.iter() {
        if let Err(failure) = wait::wait_for(record) {
            JobError::report(record, failure).raise();
        }
    }
}

impl Future for JobHandle {
    type Output = Result<(), JobError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut task::Context<'_>) -> Poll<Self::Output> {
        let Self { record, subscription } = &mut *self;
        let poll = |record| wait::poll_task(record, Some(subscription), context.waker());
        record.as_deref().map_or(Poll::Ready(()), poll).map(|()| self.join())
    }
}

impl Future for &JobHandle {
    type Output = Result<(), JobError>;

    fn poll(self: Pin<&mut Self>, context: &mut task::Context<'_>) -> Poll<Self::Output> {
        let poll = |record| wait::poll_task(record, None, context.waker());
        self.record.as_deref().map_or(Poll::Ready(()), poll).map(|()| self.join())
    }
}

impl Clone for JobHandle {
    #[inline]
    fn clone(&self) -> Self {
        Self::of(self.record.as_ref().map(WeightedRef::split_one))
    }
}

impl Drop for JobHandle {
    #[inline]
    fn drop(&mut self) {
        if let Some(record) = &self.record {
            self.subscription.cancel(record);
        }
    }
}

impl fmt::Debug for JobHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("JobHandle");
        if let Some(record) = &self.record {
            debug.field("name", &record.label().name.as_str());
        }
        debug.field("finished", &self.record.as_deref().is_none_or(JobRef::is_finished)).finish()
    }
}

// A panic cannot leave a record half changed.
impl UnwindSafe for JobHandle {}
impl RefUnwindSafe for JobHandle {}
