//! Where a job may run, and how urgently.

use std::num::NonZero;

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
}

/// Records name their pool by this, so that scheduling a job clones no `Arc`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PoolId(pub(crate) NonZero<u32>);

#[derive(Clone, Copy, Debug, Default)]
pub struct Route {
    /// `None` for a record that is no job, and stands for none or for those of several pools.
    pub(crate) pool: Option<PoolId>,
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
}

impl Route {
    #[inline]
    pub(crate) fn destination(self) -> Destination {
        match self.priority {
            Priority::Normal => Destination::OwnQueue,
            Priority::Background => Destination::BackgroundQueue,
        }
    }

    /// The route of a junction, which stands in for its members: it is in a pool only if they all
    /// are, and it lets a lift through if any of them needs one.
    pub(crate) fn of_junction(members: impl Iterator<Item = Self>) -> Self {
        let both = |first: Self, second: Self| Self {
            pool: first.pool.filter(|_| first.pool == second.pool),
            priority: first.priority.min(second.priority),
            needs_poller: first.needs_poller || second.needs_poller,
        };
        members.reduce(both).unwrap_or_default()
    }
}
