//! A pool: its threads' queues, and the workers that serve them.
//!
//! Every thread that schedules into a pool, worker or not, has a [`Seat`] there with a queue of its
//! own. Idle workers steal from those. Background jobs wait in one queue that all threads share.

mod config;
mod idle;
mod pacing;
mod queue;
mod registry;
mod ring;
mod seat;
mod seats;
mod shutdown;
mod worker;

use std::io;
use std::sync::Arc;

pub(crate) use config::{Config, hardware_threads};
pub(crate) use registry::{PoolId, any_workerless, install_default};
pub(crate) use seat::Seat;
pub(crate) use shutdown::shut_down;
pub(crate) use worker::thread_index;

use super::{JobRef, JobSet};
use crate::sync::{Mutex, OnceLock};
use config::StartHook;
use idle::Idle;
use queue::{Owner, Queue};
use seat::Member;

/// What a pool's threads share.
pub(crate) struct Shared {
    id: PoolId,
    config: Config,
    /// Closing takes it. Any thread may drop the last seat, at a point where no user code may run.
    start_hook: Mutex<Option<StartHook>>,
    idle: Idle,
    /// The head of a list that only grows. A member that its thread has left is reused.
    members: OnceLock<Arc<Member>>,
    background: Arc<Queue>,
    /// Threads take turns to add to the background queue.
    background_owner: Mutex<Owner>,
    /// Jobs that follow or wait for another pool's. Shutting down may have to run those, or may be
    /// happening within one.
    waiting_elsewhere: Mutex<JobSet>,
}

impl Shared {
    /// Starts a pool. If a thread cannot be started, those that were are ended first.
    pub(crate) fn start(mut config: Config) -> io::Result<Arc<Self>> {
        let background = Queue::new();
        let pool = registry::register(|id| Self {
            id,
            idle: Idle::new(config.workers),
            start_hook: Mutex::new(config.on_thread_start.take()),
            config,
            members: OnceLock::new(),
            background_owner: Mutex::new(background.try_own().expect("the queue is new")),
            background,
            waiting_elsewhere: Mutex::default(),
        });
        match pool.start_threads() {
            Ok(()) => Ok(pool),
            Err(error) => {
                shut_down(&pool);
                Err(error)
            }
        }
    }

    #[inline]
    pub(crate) fn id(&self) -> PoolId {
        self.id
    }

    #[inline]
    pub(crate) fn workers(&self) -> usize {
        self.config.workers
    }

    fn members(&self) -> impl Iterator<Item = &Arc<Member>> {
        std::iter::successors(self.members.get(), |member| member.next.get())
    }

    /// Whether any queue but the background's has an entry.
    pub(super) fn has_foreground_work(&self) -> bool {
        self.members().any(|member| member.queue.has_entries())
    }

    /// A job is counted as scheduled before it, or the job that scheduled it, is counted as finished.
    /// So if the finishes are read first, the result is zero only when no job is left.
    fn unfinished_jobs(&self) -> u64 {
        let finished: u64 = self.members().map(|member| member.finished()).sum();
        self.members().map(|member| member.scheduled()).sum::<u64>() - finished
    }

    fn push_background(&self, record: JobRef) {
        let _ = self.background_owner.lock().push(record);
        self.announce_background_work();
    }

    fn pop_background(&self) -> Option<JobRef> {
        let mut owner = self.background_owner.lock();
        let oldest = owner.pop();
        owner.trim();
        oldest
    }

    pub(super) fn note_waits_elsewhere(&self, record: &JobRef) {
        self.waiting_elsewhere.lock().insert(record.clone());
    }
}
