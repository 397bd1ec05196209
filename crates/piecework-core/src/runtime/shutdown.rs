//! Ending a pool: its jobs first, then its threads.

use std::sync::Arc;

use crate::context::Context;
use crate::failure::drop_with_care;
use crate::memory::PooledVec;
use crate::pool::{Identity, Participant, Pool, registry};
use crate::record::JobRef;
use crate::sync::{ThreadBody, thread};
use crate::tuning::{FIRST_POLL, LONGEST_POLL};
use crate::wait::{self, Stuck};

/// Finishes the pool's jobs and joins its threads.
///
/// A thread that the pool's jobs depend on cannot wait for that, so it leaves it to a new thread.
pub fn shut_down(pool: &Arc<Pool>) {
    let inside = Identity::role_in(pool.id()).is_some()
        || Context::with(|context| context.record.and_then(JobRef::pool) == Some(pool.id()));
    if !inside && finish_jobs(pool).is_ok() {
        join_threads(pool);
        // A thread that was still in its start hook may have scheduled more.
        if finish_jobs(pool).is_ok() {
            return close(pool);
        }
    }
    let pool = Arc::clone(pool);
    // Where no thread can be had, the pool stays, and waiters can still run its jobs.
    let body: ThreadBody<'_> = Box::new(move || shut_down(&pool));
    let _ = thread::Builder::new().name("piecework-shutdown".into()).spawn(body);
}

fn finish_jobs(pool: &Pool) -> Result<(), Stuck> {
    let mut interval = FIRST_POLL;
    while pool.unfinished_jobs() > 0 {
        let mut known = PooledVec::new();
        if let Some(queued) = pool.pop_any() {
            known.push(queued);
        } else {
            let waiting = pool.waiting_elsewhere.lock();
            known.extend(waiting.iter().filter(|record| !record.is_finished()).cloned());
        }
        if known.is_empty() {
            thread::sleep(interval);
            interval = (interval * 2).min(LONGEST_POLL);
        }
        wait::try_wait_for_all(&known)?;
    }
    Ok(())
}

fn join_threads(pool: &Pool) {
    for thread in pool.dismiss_threads() {
        // Workers contain their jobs' panics, and the hook has reported any other.
        let _ = thread.join();
    }
}

/// For a pool that has no jobs and no threads.
fn close(pool: &Pool) {
    registry::unregister(pool);
    while pool.pop_any().is_some() {}
    Participant::leave_closed_pools();
    let hook = pool.start_hook.lock().take();
    drop_with_care(hook);
}
