//! Scheduling jobs that borrow.

use std::fmt;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};

use crate::JobError;
use crate::blocks::{PooledVec, pooled_vec};
use crate::scheduler::waiting::{self, Deadlock};
use crate::scheduler::{AbortOnUnwind, Failure, JobRef};
use crate::sync::Mutex;
use crate::trace::hooks;

/// How many jobs a scope takes before it first looks for finished ones to forget.
const FIRST_SWEEP: usize = 8;
/// Later sweeps are this far apart, so that few of the records they touch are in a worker's hands.
const USUAL_SWEEP: usize = 1024;

/// Where [`Job::schedule_in`](crate::Job::schedule_in) puts jobs that borrow. See [`scope`].
pub struct Scope<'scope, 'env: 'scope> {
    /// In the order of scheduling.
    jobs: Mutex<PooledVec<JobRef>>,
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
/// failure already, as by [`JobHandle::join`](crate::JobHandle::join).
#[track_caller]
pub fn scope<'env, R>(body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> R) -> R {
    let scope = Scope { jobs: Mutex::new(pooled_vec()), _scope: PhantomData, _env: PhantomData };
    let result = catch_unwind(AssertUnwindSafe(|| body(&scope)));
    let _wait = hooks::wait("scope()", &[], Location::caller());
    let guard = AbortOnUnwind;
    let ending = scope.wait();
    std::mem::forget(guard);
    let value = result.unwrap_or_else(|panic| resume_unwind(panic));
    ending.raise_any_problem();
    value
}

/// What went wrong among a scope's jobs.
struct Ending {
    deadlock: Option<Deadlock>,
    failed: PooledVec<JobRef>,
}

impl Scope<'_, '_> {
    /// The scope does not end before this job has.
    pub(crate) fn adopt(&self, record: JobRef) {
        let mut jobs = self.jobs.lock();
        if jobs.len() == jobs.capacity() {
            sweep(&mut jobs);
        }
        jobs.push(record);
    }

    /// Returns when no job borrows from outside the scope any more. It never unwinds.
    fn wait(&self) -> Ending {
        let mut ending = Ending { deadlock: None, failed: pooled_vec() };
        // Jobs may schedule more into the scope, but only while they are unfinished.
        loop {
            let mut jobs = std::mem::replace(&mut *self.jobs.lock(), pooled_vec());
            if jobs.is_empty() {
                return ending;
            }
            if let Err(deadlock) = waiting::try_wait_for_all(&jobs) {
                // A job that follows the waiting one can never start, so it must let go of its
                // borrows now. The scope is about to fail, and spares none that has not started.
                jobs.retain(|job| job.hold().map(|hold| hold.evict()).is_none());
                waiting::outwait(&jobs);
                ending.deadlock.get_or_insert(deadlock);
            }
            ending.failed.extend(jobs.into_iter().filter(|job| unreported_failure(job).is_some()));
        }
    }
}

/// Forgets the jobs that no longer matter, and makes room for more.
fn sweep(jobs: &mut PooledVec<JobRef>) {
    let interval = (2 * jobs.len()).clamp(FIRST_SWEEP, USUAL_SWEEP);
    jobs.retain(|job| !job.is_finished() || unreported_failure(job).is_some());
    // At least half is free afterwards, which spreads the sweep over as many jobs.
    jobs.reserve(jobs.len().max(interval));
}

fn unreported_failure(job: &JobRef) -> Option<&Failure> {
    job.outcome()?.err().filter(|failure| !failure.is_reported())
}

impl Ending {
    #[track_caller]
    fn raise_any_problem(self) {
        if let Some(deadlock) = self.deadlock {
            panic!("{deadlock}");
        }
        for job in &self.failed {
            if let Some(failure) = unreported_failure(job) {
                JobError::report(job, failure).raise();
            }
        }
    }
}

impl fmt::Debug for Scope<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").finish_non_exhaustive()
    }
}
