//! Finding a cycle of threads that each wait for a job that only the next can run.
//!
//! A thread that owns such jobs shows its targets in its inbox, and then looks at the others'. So
//! of two that block at once, at least one sees both.

use std::mem;
use std::sync::Arc;

use super::stuck::Stuck;
use crate::execute;
use crate::memory::{PooledVec, pooled_vec};
use crate::pool::Inbox;
use crate::record::{JobRef, RecordSet};

/// A wait on a thread that owns jobs.
pub(super) struct OwnersWait {
    inbox: Arc<Inbox>,
    targets: PooledVec<JobRef>,
}

impl OwnersWait {
    pub(super) fn of_this_thread(targets: &[JobRef]) -> Option<Self> {
        let mut wait = Self { inbox: Inbox::of_this_thread()?, targets: pooled_vec() };
        wait.targets.extend_from_slice(targets);
        Some(wait)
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
fn bound_jobs(targets: &[JobRef]) -> Vec<JobRef> {
    let (mut seen, mut bound) = (RecordSet::new(), Vec::new());
    execute::walk(targets, &mut |record| {
        let is_new = !record.is_finished() && seen.insert(record);
        bound.extend(
            (is_new && record.thread().is_some() && record.offers_work()).then(|| record.clone()),
        );
        is_new
    });
    bound
}

#[cold]
pub(super) fn check_cycle(targets: &[JobRef]) -> Result<(), Stuck> {
    let needed_here = bound_jobs(targets);
    // Each job that holds this thread up, with the one in `needed_here` that leads to it.
    let mut obstacles = Vec::from_iter(needed_here.iter().map(|job| (job.clone(), job)));
    let mut visited = RecordSet::new();
    while let Some((job, awaited)) = obstacles.pop() {
        if !job.may_run_here() {
            let inbox = job.thread().and_then(Inbox::of).filter(|_| visited.insert(&job));
            let blocked_on = inbox.map_or(pooled_vec(), |inbox| inbox.blocked_on.lock().clone());
            let needed_there = bound_jobs(&blocked_on);
            // If the owner needs the job too, it is about to run it.
            if !needed_there.contains(&job) && job.offers_work() {
                obstacles.extend(needed_there.into_iter().map(|next| (next, awaited)));
            }
        } else if !needed_here.contains(&job) {
            return Err(Stuck::Owners {
                awaited: awaited.label().clone(),
                own: job.label().clone(),
            });
        }
    }
    Ok(())
}
