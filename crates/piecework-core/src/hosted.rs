//! What another interface needs of pools: workers on threads that it starts, and yielding.

use std::panic::Location;
use std::slice;
use std::sync::Arc;

use crate::context::Context;
use crate::pool::{Config, Identity, Participant, Pool, Role, Start};
use crate::record::{JobRef, Kind, Region, Unpublished};
use crate::scope::{self, Scope};
use crate::{execute, offers, region, runtime, submit, wait};

/// A pool that starts no threads, and has no spares. Each worker's thread calls [`work_in`].
pub fn new_pool(workers: usize) -> Arc<Pool> {
    Pool::new(Config { workers, ..Config::default() }, runtime::run_worker)
}

/// Makes the calling thread the worker with this index, from 1 up, until the pool is shut down.
pub fn work_in(pool: &Arc<Pool>, index: usize) {
    Identity { pool: pool.id(), index, role: Role::Worker }
        .assume_while(|| runtime::run_worker(Participant::join(Arc::clone(pool)), Start::Asleep));
}

/// The calling thread's index, if it is a worker of `pool`, and not a spare one.
#[inline]
pub fn worker_index(pool: &Pool) -> Option<usize> {
    let identity = Identity::current()?;
    (identity.pool == pool.id() && identity.role == Role::Worker).then_some(identity.index)
}

/// Starts the default pool if need be.
pub fn default_pool() -> Arc<Pool> {
    Arc::clone(runtime::participant(&Context::OUTSIDE).pool())
}

/// How many workers the default pool has, or else would start with.
pub fn default_workers() -> usize {
    runtime::default_pool().map_or_else(Config::default_workers, |pool| pool.workers())
}

#[inline]
pub fn is_in_job() -> bool {
    Context::with(|context| context.label.is_some())
}

/// Schedules a job that is in no group, so that only its own handle could cancel it.
#[inline]
pub fn schedule(job: Unpublished<'_>) -> JobRef {
    Context::with(|outer| Context { group: None, ..*outer }.enter(|| submit::schedule(job, None)))
}

/// As [`scope::scope`], for a pool with no spares, whose jobs each call [`run_in_scope`].
///
/// A scope's opener waits for the jobs that it knows of, and usually leaves those that they add to a
/// spare. Here a region stands for the scope, and each running job leads the opener to it.
#[track_caller]
pub fn scope_without_spares<R>(body: impl FnOnce(&Scope<'_>) -> R) -> (R, Option<JobRef>) {
    struct Signpost;

    impl Region for Signpost {
        fn help(&self, _: &JobRef) {}
    }

    let (location, mut body, mut ending) = (Location::caller(), Some(body), None);
    Context::with(|context| {
        region::open(
            &Signpost,
            "scope()",
            &runtime::participant(context),
            context,
            &mut |record| {
                ending = body.take().map(|body| scope::open(Some(record), context, location, body));
            },
        );
    });
    scope::conclude(ending.expect("a region's leader runs"))
}

/// Runs the body of a job of [`scope_without_spares`].
#[inline]
pub fn run_in_scope(scope: &Scope<'_>, body: impl FnOnce()) {
    let signpost = scope.owner.map_or(&[][..], slice::from_ref);
    Context::with(|context| wait::showing_wait(context.record, signpost, body));
}

/// Whether work that the calling thread has queued in `pool` is still there.
pub fn has_own_entries(pool: &Pool) -> bool {
    Participant::in_pool(pool.id()).is_some_and(|participant| {
        participant.queue().retract_stale();
        participant.remote().queue.has_entries()
    })
}

/// Which queues [`run_one`] looks in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    OwnQueue,
    Pool,
}

/// Takes up one queued offer, whether or not the caller needs it. Returns false if there was none.
pub fn run_one(pool: &Pool, reach: Reach) -> bool {
    let Some(participant) = Participant::in_pool(pool.id()) else { return false };
    let others = || (reach == Reach::Pool).then(|| pool.pop_any()).flatten();
    let next = || participant.queue().pop().or_else(others);
    let Some(record) = std::iter::from_fn(next).find(JobRef::offers_work) else { return false };
    if record.kind() == Kind::Region {
        offers::reconsider();
        execute::start(record.help_region());
    } else {
        // As a wait, so that a job which needs the caller fails with both names, and does not hang.
        wait::wait_unconditionally(&[record]);
    }
    true
}
