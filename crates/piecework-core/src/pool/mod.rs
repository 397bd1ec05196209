//! A pool: its queues, and which of its threads sleep.
//!
//! Every thread that schedules into a pool, worker or not, is a `Participant` there with a queue
//! of its own. Idle workers steal from those. Background jobs wait in one queue that all share,
//! and high ones in another.

mod config;
mod inbox;
mod participant;
mod participants;
mod queue;
pub(crate) mod registry;
mod ring;
mod sleep;
mod threads;

use std::sync::Arc;

pub use config::Config;
pub(crate) use config::{HAS_THREADS, hardware_threads};
pub(crate) use inbox::Inbox;
pub(crate) use participant::{Participant, Remote};
pub(crate) use queue::Pushed;
pub(crate) use sleep::{Awaiting, Pause, Sleeper};
pub use threads::thread_index;
pub(crate) use threads::{Identity, Role, Start};

use crate::record::{JobRef, JobSet};
use crate::route::{PoolId, Priority};
use crate::sync::{Mutex, OnceLock};
use config::StartHook;
use queue::SharedQueue;
use sleep::Sleep;

/// What a pool's threads share.
pub struct Pool {
    id: PoolId,
    config: Config,
    /// What each new thread does.
    worker: fn(Participant, Start),
    /// Closing takes it. Any thread may drop the last participant, where no user code may run.
    pub(crate) start_hook: Mutex<Option<StartHook>>,
    sleep: Sleep,
    /// The head of a list that only grows. An entry that its thread has left is reused.
    remotes: OnceLock<Arc<Remote>>,
    pub(crate) background: SharedQueue,
    pub(crate) high: SharedQueue,
    /// Jobs that follow or wait for what is not this pool's. Shutting down may have to run that, or
    /// may be happening within it.
    pub(crate) waiting_elsewhere: Mutex<JobSet>,
}

impl Pool {
    /// Makes a pool with no threads yet.
    pub(crate) fn new(mut config: Config, worker: fn(Participant, Start)) -> Arc<Self> {
        registry::register(|id| Self {
            id,
            sleep: Sleep::new(config.workers),
            start_hook: Mutex::new(config.on_thread_start.take()),
            config,
            worker,
            remotes: OnceLock::default(),
            background: SharedQueue::new(),
            high: SharedQueue::new(),
            waiting_elsewhere: Mutex::default(),
        })
    }

    #[inline]
    pub fn id(&self) -> PoolId {
        self.id
    }

    #[inline]
    pub fn workers(&self) -> usize {
        self.config.workers
    }

    pub(crate) fn config(&self) -> &Config {
        &self.config
    }

    pub(crate) fn remotes(&self) -> impl Iterator<Item = &Arc<Remote>> {
        std::iter::successors(self.remotes.get(), |remote| remote.next.get())
    }

    /// Whether any queue but the background's has an entry.
    pub(crate) fn has_foreground_work(&self) -> bool {
        self.high.has_entries() || self.remotes().any(|remote| remote.queue.has_entries())
    }

    pub(crate) fn has_entries(&self) -> bool {
        self.has_foreground_work() || self.background.has_entries()
    }

    /// Whether work above `priority` is queued, with no thread on its way to it.
    #[inline]
    pub(crate) fn is_starved_above(&self, priority: Priority) -> bool {
        match priority {
            Priority::Background => self.searching() == 0 && self.has_foreground_work(),
            Priority::Normal => self.high.has_entries() && self.searching() == 0,
            Priority::High => false,
        }
    }

    /// Takes an entry from whichever queue has one.
    pub(crate) fn pop_any(&self) -> Option<JobRef> {
        let stolen = || self.remotes().find_map(|remote| remote.queue.steal_one());
        self.high.pop().or_else(stolen).or_else(|| self.background.pop())
    }

    /// A job is counted as scheduled before it, or the job that scheduled it, is counted as finished.
    /// So if the finishes are read first, the result is zero only when no job is left.
    pub(crate) fn unfinished_jobs(&self) -> u64 {
        let finished = self.finished_jobs();
        self.scheduled_jobs() - finished
    }

    pub(crate) fn scheduled_jobs(&self) -> u64 {
        self.remotes().map(|remote| remote.activity.scheduled.get()).sum()
    }

    pub(crate) fn finished_jobs(&self) -> u64 {
        self.remotes().map(|remote| remote.activity.finished.get()).sum()
    }

    /// A number that grows while any job finishes or any loop advances.
    pub(crate) fn progress(&self) -> u64 {
        self.remotes()
            .map(|remote| remote.activity.finished.get() + remote.activity.slices_timed.get())
            .sum()
    }

    pub(crate) fn note_waits_elsewhere(&self, record: &JobRef) {
        self.waiting_elsewhere.lock().insert(record.clone());
    }
}
