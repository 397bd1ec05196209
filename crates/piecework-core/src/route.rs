//! Where a job may run, and how urgently.

use std::cell::Cell;
use std::num::NonZero;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::sync::local;

local! {
    static THREAD_KEY: Cell<Option<ThreadKey>> = Cell::new(None);
}

/// How a job competes for workers.
///
/// The jobs that it starts inherit its priority. A job is lifted to the priority of anything that
/// waits for it or is scheduled after it. Polling does not lift it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
// A job is moved once for each option, and a field smaller than a word would stall that copy.
#[repr(usize)]
pub enum Priority {
    /// Starts only when there is no other work, and gives way to other work within its loops.
    Background,
    /// For the work of a frame.
    #[default]
    Normal,
    /// Starts before any other queued work, and other loops give way to it.
    High,
}

/// Records name their pool by this, so that scheduling a job clones no `Arc`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PoolId(pub(crate) NonZero<u32>);

/// Names a thread that jobs are bound to. No two threads ever have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ThreadKey(NonZero<u32>);

impl ThreadKey {
    /// `None` unless the thread has been assigned one.
    pub(crate) fn current() -> Option<Self> {
        THREAD_KEY.try_with(Cell::get).ok().flatten()
    }

    /// Whether the calling thread may run a record that is `bound` to a thread, or to none.
    pub(crate) fn admits_caller(bound: Option<Self>) -> bool {
        bound.is_none() || bound == Self::current()
    }

    pub(crate) fn assign() -> Self {
        static LAST: AtomicU32 = AtomicU32::new(0);
        Self::current().unwrap_or_else(|| {
            let last = LAST.fetch_update(Relaxed, Relaxed, |last| last.checked_add(1));
            let key =
                Self(NonZero::<u32>::MIN.saturating_add(last.expect("2^32 threads can own jobs")));
            THREAD_KEY.with(|own| own.set(Some(key)));
            key
        })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Route {
    /// `None` for a record that is no job, and stands for none or for those of several pools.
    pub(crate) pool: Option<PoolId>,
    /// The only thread that may claim it.
    pub(crate) thread: Option<ThreadKey>,
    pub(crate) priority: Priority,
    /// Whether it, or a prerequisite at any depth, is in a pool with no workers.
    pub(crate) needs_poller: bool,
}

/// The queue that a ready record is offered in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Destination {
    /// That of the thread which made it ready.
    OwnQueue,
    BackgroundQueue,
    HighQueue,
    Inbox(ThreadKey),
}

impl Route {
    #[inline]
    pub(crate) fn destination(self) -> Destination {
        match (self.thread, self.priority) {
            (None, Priority::Normal) => Destination::OwnQueue,
            (None, Priority::Background) => Destination::BackgroundQueue,
            (None, Priority::High) => Destination::HighQueue,
            (Some(thread), _) => Destination::Inbox(thread),
        }
    }

    /// The route of a junction, which stands in for its members: it is in a pool only if they all
    /// are, and it lets a lift through if any of them needs one.
    pub(crate) fn of_junction(members: impl Iterator<Item = Self>) -> Self {
        let both = |first: Self, second: Self| Self {
            pool: first.pool.filter(|_| first.pool == second.pool),
            thread: None,
            priority: first.priority.min(second.priority),
            needs_poller: first.needs_poller || second.needs_poller,
        };
        members.reduce(both).unwrap_or_default()
    }
}
