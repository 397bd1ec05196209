//! Ending a pool: its jobs first, then its threads.

use std::sync::Arc;
use std::time::Duration;

use super::{Seat, Shared, registry, worker};
use crate::blocks::pooled_vec;
use crate::scheduler::waiting::{self, Deadlock};
use crate::scheduler::{Context, JobRef, drop_with_care};
use crate::sync::thread;

/// No count of running jobs is kept that could signal its own end, because every job would have to
/// write to it. Shutting down polls the seats' counts instead.
const FIRST_POLL: Duration = Duration::from_micros(20);
const LONGEST_POLL: Duration = Duration::from_millis(2);

/// Finishes the pool's jobs and joins its threads.
///
/// A thread that the pool's jobs depend on cannot wait for that, so it leaves it to a new thread.
pub(crate) fn shut_down(pool: &Arc<Shared>) {
    let inside = worker::home_pool() == Some(pool.id)
        || Context::with(|context| context.record.and_then(JobRef::pool) == Some(pool.id));
    if !inside && finish_jobs(pool).is_ok() {
        join_threads(pool);
        // A thread that was still in its start hook may have scheduled more.
        if finish_jobs(pool).is_ok() {
            return close(pool);
        }
    }
    let pool = Arc::clone(pool);
    // Where no thread can be had, the pool stays, and waiters can still run its jobs.
    let _ =
        thread::Builder::new().name("piecework-shutdown".into()).spawn(move || shut_down(&pool));
}

fn finish_jobs(pool: &Shared) -> Result<(), Deadlock> {
    let mut interval = FIRST_POLL;
    while pool.unfinished_jobs() > 0 {
        let mut known = pooled_vec();
        known.extend(pop_any(pool));
        if known.is_empty() {
            let waiting = pool.waiting_elsewhere.lock();
            known.extend(waiting.iter().filter(|record| !record.is_finished()).cloned());
        }
        if known.is_empty() {
            thread::sleep(interval);
            interval = (interval * 2).min(LONGEST_POLL);
        }
        waiting::try_wait_for_all(&known)?;
    }
    Ok(())
}

fn pop_any(pool: &Shared) -> Option<JobRef> {
    pool.members().find_map(|member| member.queue.steal_one()).or_else(|| pool.pop_background())
}

fn join_threads(pool: &Shared) {
    for thread in pool.dismiss_threads() {
        // Workers contain their jobs' panics, and the hook has reported any other.
        let _ = thread.join();
    }
}

/// For a pool that has no jobs and no threads.
fn close(pool: &Shared) {
    registry::unregister(pool);
    while pop_any(pool).is_some() {}
    Seat::leave_closed_pools();
    let hook = pool.start_hook.lock().take();
    drop_with_care(hook);
}
