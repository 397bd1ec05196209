//! Finding a cycle of threads that each wait for a job that only the next can run.
//!
//! A thread that owns such jobs shows its targets in its inbox, and then looks at the others'. So
//! of two that block at once, at least one sees both.

use std::mem;
use std::sync::Arc;

use super::stuck::Stuck;
use crate::execute;
use crate::memory::PooledVec;
use crate::pool::Inbox;
use crate::record::{JobRef, RecordSet};

/// A wait on a thread that owns jobs.
pub(super) struct OwnersWait {
    inbox: Arc<Inbox>,
    targets: PooledVec<JobRef>,
}

impl OwnersWait {
    pub(super) fn of_this_thread(targets: &[JobRef]) -> Option<Self> {
        Some(Self { inbox: Inbox::of_this_thread()?, targets: targets.iter().cloned().collect() })
    }

    /// Shows the targets while `block` runs, which runs no job.
    pub(super) fn showing<R>(&mut self, block: impl FnOnce() -> R) -> R {
        mem::swap(&mut self.targets, &mut self.inbox.blocked_on.lock());
        let result = block();
        mem::swap(&mut self.targets, &mut self.inbox.blocked_on.lock());
        result
    }
}

/// The ready jobs among what `targets` need that are bound to a thread.
fn bound_jobs(targets: &[JobRef]) -> PooledVec<JobRef> {
    let mut bound = PooledVec::new();
    execute::walk_unseen(targets, &mut RecordSet::new(), &mut |record| {
        if record.thread().is_some() && record.offers_work() {
            bound.push(record.clone());
        }
        true
    });
    bound
}

#[cold]
pub(super) fn check_cycle(targets: &[JobRef]) -> Result<(), Stuck> {
    let (needed_here, mut visited) = (bound_jobs(targets), RecordSet::new());
    for awaited in needed_here.iter() {
        // The jobs that hold this thread up by way of that one.
        let mut obstacles = PooledVec::new();
        obstacles.push(awaited.clone());
        while let Some(job) = obstacles.pop() {
            if job.may_run_here() {
                if !needed_here.contains(&job) {
                    return Err(Stuck::between_owners(awaited.label(), job.label()));
                }
            } else if let Some(inbox) = job.thread().and_then(Inbox::of)
                && visited.insert(&job)
            {
                let blocked_on = PooledVec::from_iter(inbox.blocked_on.lock().iter().cloned());
                let needed_there = bound_jobs(&blocked_on);
                // If the owner needs the job too, it is about to run it.
                if !needed_there.contains(&job) && job.offers_work() {
                    obstacles.extend(needed_there.iter().cloned());
                }
            }
        }
    }
    Ok(())
}
