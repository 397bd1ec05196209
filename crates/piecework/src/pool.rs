//! Pools of worker threads.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::{fmt, io};

use piecework_core::pool::{self, Config};
use piecework_core::{Context, runtime};

/// A set of worker threads.
///
/// Most programs need none: a default pool starts on first use, and with the calling thread it
/// fills the CPUs that the process may use. `PIECEWORK_WORKERS` sets its size. It finishes its jobs
/// before the process ends, and gives up on them after ten seconds.
///
/// Dropping a pool finishes its jobs and joins its threads. If one of those jobs drops it, that
/// happens in the background instead.
///
/// ```
/// use piecework::{Pool, prelude::*};
///
/// let pool = Pool::builder().workers(2).thread_name("loader").build()?;
/// let level = pool.enter(|| job(|| "caves").schedule_value());
/// assert_eq!(*level.get(), "caves");
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Pool(Arc<pool::Pool>);

impl Pool {
    /// Starts describing a pool.
    pub fn builder() -> PoolBuilder {
        PoolBuilder::default()
    }

    /// Makes this the calling thread's pool while `f` runs.
    ///
    /// A job, and the jobs that it starts, belong to the pool that was current when it was
    /// scheduled. They may depend on jobs of other pools.
    pub fn enter<R>(&self, f: impl FnOnce() -> R) -> R {
        Context::in_pool(self.0.id(), f)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        runtime::shut_down(&self.0);
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("workers", &self.0.workers()).finish_non_exhaustive()
    }
}

// Jobs' panics are contained, and leave the pool whole.
impl UnwindSafe for Pool {}
impl RefUnwindSafe for Pool {}

/// The settings of a [`Pool`].
#[derive(Clone, Default)]
#[must_use = "a builder starts no threads until it is built"]
pub struct PoolBuilder {
    workers: Option<usize>,
    config: Config,
}

impl PoolBuilder {
    /// Sets the number of worker threads. It defaults to `PIECEWORK_WORKERS`, or else to one less
    /// than the number of CPUs, and at least one.
    ///
    /// With none, the pool starts no threads, and waiting, polling and `.await` run the jobs that
    /// they need. With any, it also keeps spare workers, which run only while a waiter sleeps.
    pub fn workers(mut self, count: usize) -> Self {
        self.workers = Some(count);
        self
    }

    /// Names the threads `name-1`, `name-2` and so on. The default is `piecework`.
    pub fn thread_name(mut self, name: impl Into<String>) -> Self {
        self.config.thread_name = Some(name.into());
        self
    }

    /// Sets each thread's stack size in bytes. The default is 8 MiB, as a main thread has.
    pub fn stack_size(mut self, bytes: usize) -> Self {
        self.config.stack_size = Some(bytes);
        self
    }

    /// Calls `hook` on each new thread, with its [`thread_index`], before that runs any job. It is
    /// the place to set affinity or to register with a profiler.
    ///
    /// Building the pool waits for its first threads' hooks. Spare workers call it too, with
    /// indexes above the number of workers. Within the hook, the new pool is the current one. A
    /// thread survives a panic in its hook.
    pub fn on_thread_start(mut self, hook: impl Fn(usize) + Send + Sync + 'static) -> Self {
        self.config.on_thread_start = Some(Arc::new(hook));
        self
    }

    /// Starts the pool.
    ///
    /// # Errors
    ///
    /// If a thread cannot be started. None is left running.
    pub fn build(self) -> io::Result<Pool> {
        if self.config.thread_name.as_ref().is_some_and(|name| name.as_bytes().contains(&0)) {
            let problem = "a pool's thread name cannot contain a NUL character";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, problem));
        }
        let workers = self.workers.unwrap_or_else(Config::default_workers);
        runtime::start(Config { workers, ..self.config }).map(Pool)
    }

    /// Starts the pool as the default one, for the rest of the program.
    ///
    /// # Errors
    ///
    /// As for [`build`](Self::build), and with [`io::ErrorKind::AlreadyExists`] if the default pool
    /// has started.
    pub fn build_default(self) -> io::Result<()> {
        let pool = self.build()?;
        if runtime::install_default(&pool.0) {
            std::mem::forget(pool);
            return Ok(());
        }
        let problem = "the default pool has started; call `build_default` before the first job";
        Err(io::Error::new(io::ErrorKind::AlreadyExists, problem))
    }
}

impl fmt::Debug for PoolBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PoolBuilder")
            .field("workers", &self.workers)
            .field("thread_name", &self.config.thread_name)
            .field("stack_size", &self.config.stack_size)
            .finish_non_exhaustive()
    }
}

/// The number of workers in the calling thread's pool. This starts the default pool if need be.
#[must_use]
pub fn worker_count() -> usize {
    runtime::worker_count()
}

/// 0 on a thread that no pool started. Workers count from 1, and spare workers follow them.
///
/// It is for diagnostics. It cannot stand in for a lock, because nested jobs share it.
#[inline]
#[must_use]
pub fn thread_index() -> usize {
    pool::thread_index()
}
