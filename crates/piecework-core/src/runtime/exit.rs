//! Finishing the default pool's jobs before the process ends.
//!
//! The exiting thread has lost its thread-locals by now, and an endless job must not hang it. So it
//! runs nothing itself: it gives its core to a new worker, and watches the pool's counts.
#![allow(unsafe_code)]

use std::fmt::Write;
use std::process;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::context::Context;
use crate::environment::warn;
use crate::execute;
use crate::memory::PooledVec;
use crate::pool::{Identity, Pool, registry};
use crate::record::{Kind, RecordSet};
use crate::tuning::{FIRST_POLL, LONGEST_POLL};

const PATIENCE: Duration = Duration::from_secs(10);
/// The message names no more jobs than this.
const MOST_NAMED: usize = 20;

/// The process whose default pool is still to be finished, or 0. A forked child inherits the exit
/// handler, but not the workers, and the jobs are its parent's.
static PROCESS: AtomicU32 = AtomicU32::new(0);

/// Has `function` called when `main` returns or panics, and on `exit`. Returns false if this target
/// has no way to do it.
pub fn at_exit(function: extern "C" fn()) -> bool {
    #[cfg(all(any(unix, windows), not(miri)))]
    // SAFETY: the function is safe to call, and cannot unwind.
    return unsafe { libc::atexit(function) == 0 };
    #[cfg(not(all(any(unix, windows), not(miri))))]
    return (function, false).1;
}

pub(super) fn register() {
    if at_exit(finish_jobs_at_exit) {
        PROCESS.store(process::id(), Relaxed);
    }
}

/// Only the first call does anything, so an exit handler that must come after it can call it.
pub extern "C" fn finish_jobs_at_exit() {
    if PROCESS.swap(0, Relaxed) == process::id()
        && let Some(pool) = super::default_pool()
        && pool.unfinished_jobs() > 0
    {
        if pool.add_worker().is_err() && pool.workers() == 0 {
            super::run_queued(&pool);
        }
        if !wait_for_jobs(&pool) {
            report_jobs_left(&pool);
        }
    }
}

/// Returns false if the time ran out.
fn wait_for_jobs(pool: &Arc<Pool>) -> bool {
    // A job that exits never finishes, and nor does what needs it. The others have finished when
    // every thread but this one has stayed idle from one poll to the next.
    let is_in_job = Context::with(|context| context.record.is_some());
    let own_thread = usize::from(Identity::role_in(pool.id()).is_some());
    let (start, mut interval, mut idle_at) = (Instant::now(), FIRST_POLL, None);
    while pool.unfinished_jobs() > 0 {
        if start.elapsed() > PATIENCE {
            return false;
        }
        // The jobs may follow those of a pool that has no workers.
        registry::find_unserved().inspect(|other| drop(other.add_worker()));
        std::thread::sleep(interval);
        interval = (interval * 2).min(LONGEST_POLL);
        let is_idle = pool.busy_threads() <= own_thread;
        if is_idle && pool.has_entries() {
            // Every worker waits for the exiting job, and spares leave background jobs alone.
            drop(pool.add_worker());
            idle_at = None;
            continue;
        }
        let idle_before = std::mem::replace(&mut idle_at, is_idle.then(|| pool.progress()));
        if is_in_job && is_idle && idle_before == idle_at && interval == LONGEST_POLL {
            break;
        }
    }
    true
}

/// Names the jobs that are running or queued, and those that follow them or something outside.
fn report_jobs_left(pool: &Pool) {
    let count = pool.unfinished_jobs();
    let running = pool.remotes().filter_map(|remote| remote.activity.running.freeze());
    let mut known = PooledVec::from_iter(running);
    known.extend(pool.waiting_elsewhere.lock().iter().cloned());
    known.extend(std::iter::from_fn(|| pool.pop_any()).take(MOST_NAMED));
    let (mut seen, mut names, mut named) = (RecordSet::new(), String::new(), 0);
    while !known.is_empty() {
        execute::walk_unseen(&std::mem::take(&mut known), &mut seen, &mut |record| {
            if named == MOST_NAMED {
                return false;
            }
            record.abandon_dependents(|dependent| known.push(dependent.clone()));
            if record.kind() == Kind::Job {
                let _ = write!(names, "\n  {}", record.label());
                named += 1;
            }
            true
        });
    }
    warn(format_args!(
        "the process is ending, and after {} seconds it gives up on unfinished jobs ({count} in \
         all); end or cancel them before `main` returns{names}",
        PATIENCE.as_secs(),
    ));
}
