//! A stretch of code that does not end until the jobs that it has adopted borrow nothing.

use std::panic::{AssertUnwindSafe, Location, catch_unwind, resume_unwind};

use crate::context::Context;
use crate::execute;
use crate::memory::PooledVec;
use crate::notify::{News, notify};
use crate::record::{Awaited, JobRef, ScopeJobs};
use crate::sync::thread;
use crate::wait::{self, Stuck};

pub struct Scope<'a> {
    jobs: ScopeJobs,
    /// The record that is shown as needing the jobs: usually the job that opened the scope.
    pub(crate) owner: Option<&'a JobRef>,
}

impl Scope<'_> {
    /// The scope does not end before this job has finished or been evicted.
    #[inline]
    pub fn adopt(&self, job: JobRef) {
        self.jobs.add(job);
        self.tell_owners_waiters();
    }

    #[inline]
    fn tell_owners_waiters(&self) {
        if let Some(owner) = self.owner {
            notify(owner.state().watchers(), owner.address(), News::OffersWork);
        }
    }

    /// Returns the first job whose failure the program has not been given. It never unwinds.
    fn wait(
        &self,
        context: &Context<'_>,
        location: &'static Location<'static>,
    ) -> Result<Option<JobRef>, Stuck> {
        let _span = wait::span("scope()", &[], location);
        let mut outcome = Ok(());
        // Jobs may schedule more into the scope, but only while they are unfinished.
        let failed = self.jobs.drain(|round| {
            self.tell_owners_waiters();
            if let Err(stuck) = wait::try_wait_for_shown(round, context) {
                evict_or_wait(round);
                outcome = std::mem::replace(&mut outcome, Ok(())).and(Err(stuck));
            }
        });
        outcome.map(|()| failed)
    }
}

/// Calls `body`, and waits for the jobs that its scope adopts. Returns its result, and the first
/// job whose failure the program has not been given since the scope began.
///
/// # Panics
///
/// After the wait, with a panic of `body`, or if one of the jobs needed the caller.
#[inline]
#[track_caller]
pub fn scope<R>(body: impl FnOnce(&Scope<'_>) -> R) -> (R, Option<JobRef>) {
    let location = Location::caller();
    conclude(Context::with(|context| open(context.record, context, location, body)))
}

/// How a scope's body ended, and how its wait did.
pub(crate) type Ending<R> = (std::thread::Result<R>, Result<Option<JobRef>, Stuck>);

/// It never unwinds.
#[inline]
pub(crate) fn open<R>(
    owner: Option<&JobRef>,
    context: &Context<'_>,
    location: &'static Location<'static>,
    body: impl FnOnce(&Scope<'_>) -> R,
) -> Ending<R> {
    let scope = Scope { jobs: ScopeJobs::new(owner.is_some()), owner };
    let run = || (catch_unwind(AssertUnwindSafe(|| body(&scope))), scope.wait(context, location));
    match owner {
        Some(owner) => owner.while_awaiting(Awaited::Scope(&scope.jobs), |_| run()),
        None => run(),
    }
}

#[inline]
#[track_caller]
pub(crate) fn conclude<R>(ending: Ending<R>) -> (R, Option<JobRef>) {
    match ending {
        (Err(panic), _) => resume_unwind(panic),
        (Ok(_), Err(stuck)) => stuck.raise(),
        (Ok(value), Ok(failed)) => (value, failed),
    }
}

/// A job that follows the waiting one can never start, so it must let go of its borrows now. The
/// scope is about to fail, and spares none that is still held back.
#[cold]
fn evict_or_wait(jobs: &[JobRef]) {
    let mut started = PooledVec::new();
    for job in jobs {
        match job.hold() {
            Some(hold) => {
                hold.evict();
                execute::start(hold.release());
                // Its `Local` may be evicting it on another thread.
                while job.state().is_being_evicted() {
                    thread::yield_now();
                }
            }
            None => started.push(job.clone()),
        }
    }
    wait::wait_unconditionally(&started);
}
