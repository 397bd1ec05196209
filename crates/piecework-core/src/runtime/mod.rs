//! A pool's life: starting it, its workers, and shutting it down. Also the default pool.

mod exit;
mod shutdown;
mod throttle;
mod worker;

use std::io;
use std::sync::{Arc, OnceLock};

pub use exit::{at_exit, finish_jobs_at_exit};
pub use shutdown::shut_down;
pub(crate) use worker::run as run_worker;

use crate::context::Context;
use crate::environment::warn;
use crate::pool::{Config, Participant, Pool, registry};
use crate::route::PoolId;
use crate::wait;

static DEFAULT: OnceLock<PoolId> = OnceLock::new();

/// Starts a pool. If a thread cannot be started, those that were are ended first.
pub fn start(config: Config) -> io::Result<Arc<Pool>> {
    let pool = Pool::new(config, worker::run);
    pool.start_threads().inspect_err(|_| shut_down(&pool))?;
    Ok(pool)
}

/// Makes `pool` the default. Returns false if there is one already.
pub fn install_default(pool: &Pool) -> bool {
    DEFAULT.set(pool.id()).inspect(|()| exit::register()).is_ok()
}

/// The number of workers in the calling thread's pool.
pub fn worker_count() -> usize {
    Context::with(|context| participant(context).pool().workers())
}

/// This thread's part in the pool that new jobs go to.
#[inline]
pub(crate) fn participant(context: &Context<'_>) -> Participant {
    let id = context.pool.unwrap_or_else(|| *DEFAULT.get_or_init(start_default));
    Participant::in_pool(id).expect("a pool outlives its jobs and the calls of `enter`")
}

/// Makes do with fewer workers, down to none, where the system refuses threads.
#[cold]
fn start_default() -> PoolId {
    let (mut workers, mut refusal) = (Config::default_workers(), None);
    let pool = loop {
        let was_refused_threads = workers == 0 && refusal.is_some();
        match start(Config { workers, was_refused_threads, ..Config::default() }) {
            Ok(pool) => break pool,
            Err(error) => (workers, refusal) = (workers / 2, Some(error)),
        }
    };
    if let Some(error) = refusal {
        warn(format_args!(
            "the default pool could not start its threads ({error}), so it has {workers} workers; \
             PIECEWORK_WORKERS sets how many it starts"
        ));
    }
    exit::register();
    pool.id()
}

/// A program that was refused its workers still counts on them, so the thread that schedules a job
/// runs it. What a job schedules in turn is left for the same loop, which keeps the stack flat.
pub(crate) fn stand_in_for_workers(pool: &Pool) {
    if pool.config().was_refused_threads && Context::with(|context| context.record.is_none()) {
        run_queued(pool);
    }
}

fn run_queued(pool: &Pool) {
    while let Some(ready) = pool.pop_any() {
        // A ready job needs nothing, so this fails only for lack of stack, and then leaves the job.
        let _ = wait::try_wait_for_all(&[ready]);
    }
}

pub(crate) fn default_pool() -> Option<Arc<Pool>> {
    DEFAULT.get().and_then(|&id| registry::get(id))
}
