//! Scheduling jobs that borrow.

use std::fmt;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};

use crate::JobError;
use crate::blocks::{PooledVec, pooled_vec};
use crate::scheduler::waiting::{self, Deadlock};
use crate::scheduler::{Context, Failure, Group, JobRef, ReportCount};
use crate::trace::hooks;

/// Where [`Job::schedule_in`](crate::Job::schedule_in) puts jobs that borrow. See [`scope`].
pub struct Scope<'scope, 'env: 'scope> {
    jobs: Group,
    /// The job that opened the scope.
    owner: Option<&'scope JobRef>,
    opened: ReportCount,
    /// Both are invariant, so that neither can shrink to let in a shorter borrow.
    _scope: PhantomData<&'scope mut &'scope ()>,
    _env: PhantomData<&'env mut &'env ()>,
}

/// Calls `body` with a scope whose jobs may borrow from outside it, and waits for them all.
///
/// ```
/// use piecework::prelude::*;
///
/// let (mut evens, mut odds) = (vec![0; 100], vec![0; 100]);
/// piecework::scope(|scope| {
///     for_each((.., &mut evens), |(i, even)| *even = 2 * i).schedule_in(scope);
///     for_each((.., &mut odds), |(i, odd)| *odd = 2 * i + 1).schedule_in(scope);
/// });
/// assert_eq!((evens[7], odds[7]), (14, 15));
/// ```
///
/// # Panics
///
/// After the wait, it resumes a panic of `body`. Otherwise it panics with the failure of the first
/// of its jobs that panicked, was cancelled or was skipped, unless the program has been given that
/// failure since the scope began, as by [`JobHandle::join`](crate::JobHandle::join).
#[track_caller]
pub fn scope<'env, R>(body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> R) -> R {
    let location = Location::caller();
    let opened = ReportCount::now();
    let mut ending = Ending { opened, deadlock: None, failed: pooled_vec() };
    let result = Context::with(|context| {
        let (jobs, owner) = (Group::new(context.record.is_some()), context.record);
        let scope = Scope { jobs, owner, opened, _scope: PhantomData, _env: PhantomData };
        waiting::showing_group(context, &scope.jobs, || {
            let result = catch_unwind(AssertUnwindSafe(|| body(&scope)));
            let _wait = hooks::wait("scope()", &[], location);
            ending.wait_for(&scope.jobs, context);
            result
        })
    });
    let value = result.unwrap_or_else(|panic| resume_unwind(panic));
    ending.raise_any_problem();
    value
}

/// What went wrong among a scope's jobs.
struct Ending {
    opened: ReportCount,
    deadlock: Option<Deadlock>,
    failed: PooledVec<JobRef>,
}

impl Scope<'_, '_> {
    /// The scope does not end before this job has.
    #[inline]
    pub(crate) fn adopt(&self, record: JobRef) {
        self.jobs.add(record, |job| unreported_failure(job, self.opened).is_some());
        waiting::group_changed(self.owner);
    }
}

/// A report from before the scope does not count: it said nothing of the jobs that are skipped now.
#[inline]
fn unreported_failure(job: &JobRef, opened: ReportCount) -> Option<&Failure> {
    job.outcome()?.err().filter(|failure| !failure.is_reported_since(opened))
}

impl Ending {
    /// Returns when none of `jobs` borrows from outside the scope any more. It never unwinds.
    fn wait_for(&mut self, jobs: &Group, context: &Context<'_>) {
        // Jobs may schedule more into the scope, but only while they are unfinished.
        let wait = |round: &[JobRef]| {
            if let Err(deadlock) = waiting::try_wait_for_round(round, context) {
                evict_or_outwait(round);
                self.deadlock.get_or_insert(deadlock);
            }
        };
        jobs.drain(wait, |job| {
            if unreported_failure(job, self.opened).is_some() {
                self.failed.push(job.clone());
            }
        });
    }

    #[inline]
    #[track_caller]
    fn raise_any_problem(&self) {
        if let Some(deadlock) = &self.deadlock {
            panic!("{deadlock}");
        }
        for job in &self.failed {
            if let Some(failure) = unreported_failure(job, self.opened) {
                JobError::report(job, failure).raise();
            }
        }
    }
}

/// A job that follows the waiting one can never start, so it must let go of its borrows now. The
/// scope is about to fail, and spares none that is still held back.
#[cold]
fn evict_or_outwait(jobs: &[JobRef]) {
    let mut started = pooled_vec();
    for job in jobs {
        match job.hold() {
            Some(hold) => hold.evict(),
            None => started.push(job.clone()),
        }
    }
    waiting::outwait(&started);
}

impl fmt::Debug for Scope<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").finish_non_exhaustive()
    }
}
