//! One thread's part in one pool.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::queue::{Owner, Pushed, Queue};
use super::{Identity, Inbox, Pool, Role, participants, registry};
use crate::record::{JobRef, RunningSlot};
use crate::route::{Destination, PoolId};
use crate::sync::{AtomicU64, OnceLock, Padded};

/// What other threads see of a participant.
pub(crate) struct Remote {
    pub(crate) queue: Arc<Queue>,
    /// How many come before it in the pool's list.
    pub(crate) position: usize,
    pub(crate) next: OnceLock<Arc<Remote>>,
    pub(crate) activity: Padded<Activity>,
}

/// Only the participant's thread writes these, but for an exit that gives up.
#[derive(Default)]
pub(crate) struct Activity {
    pub(crate) scheduled: Counter,
    pub(crate) finished: Counter,
    pub(crate) slices_timed: Counter,
    pub(crate) running: RunningSlot,
}

/// A count with one writer, which so needs no atomic addition.
#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    #[inline]
    pub(crate) fn increment(&self) {
        self.0.store(self.0.load(Relaxed) + 1, Release);
    }

    pub(crate) fn get(&self) -> u64 {
        self.0.load(Acquire)
    }
}

impl Remote {
    /// Takes one that no thread has, adding one to the list if need be.
    fn occupy(pool: &Pool) -> (Arc<Self>, Owner) {
        let (mut link, mut position) = (&pool.remotes, 0);
        loop {
            let remote = link.get_or_init(|| {
                let (next, activity) = Default::default();
                Arc::new(Self { queue: Queue::new(), position, next, activity })
            });
            if let Some(owner) = remote.queue.try_own() {
                return (Arc::clone(remote), owner);
            }
            (link, position) = (&remote.next, position + 1);
        }
    }
}

pub(super) struct Inner {
    id: PoolId,
    role: Option<Role>,
    pool: Arc<Pool>,
    remote: Arc<Remote>,
    queue: RefCell<Owner>,
}

/// Keeps its pool's memory alive, at the price of a count that only this thread touches.
#[derive(Clone)]
pub(crate) struct Participant(pub(super) Rc<Inner>);

impl Participant {
    /// This thread's part in a pool, unless that has shut down.
    #[inline]
    pub(crate) fn in_pool(id: PoolId) -> Option<Self> {
        match participants::last_used() {
            Some(last) if last.0.id == id => Some(last),
            _ => Self::switch_to(id),
        }
    }

    /// This thread's part in a record's pool, if it has one that is still open.
    #[inline]
    pub(crate) fn of(record: &JobRef) -> Option<Self> {
        record.pool().and_then(Self::in_pool)
    }

    /// This thread's part in the pool whose core it occupies while it waits: a worker's own, and
    /// for any other thread the one that it used last, or else the one that it waits for.
    pub(crate) fn waiting_for(awaited: &JobRef) -> Option<Self> {
        let outside = || participants::last_used().or_else(|| Self::of(awaited));
        Identity::current().map_or_else(outside, |identity| Self::in_pool(identity.pool))
    }

    #[cold]
    fn switch_to(id: PoolId) -> Option<Self> {
        let known = participants::edit(|all| {
            let position = all.iter().position(|known| known.0.id == id)?;
            all.swap(0, position);
            Some(all[0].clone())
        });
        known.flatten().or_else(|| Some(Self::join(registry::get(id)?)))
    }

    /// A thread that is ending cannot remember its part, and joins each time.
    pub(crate) fn join(pool: Arc<Pool>) -> Self {
        Self::leave_closed_pools();
        let (remote, owner) = Remote::occupy(&pool);
        let (role, queue) = (Identity::role_in(pool.id), RefCell::new(owner));
        let participant = Self(Rc::new(Inner { id: pool.id, role, remote, queue, pool }));
        participants::edit(|all| all.insert(0, participant.clone()));
        participant
    }

    pub(crate) fn leave_closed_pools() {
        participants::edit(|all| all.retain(|participant| !participant.pool().is_closed()));
    }

    #[inline]
    pub(crate) fn pool_id(&self) -> PoolId {
        self.0.id
    }

    #[inline]
    pub(crate) fn pool(&self) -> &Arc<Pool> {
        &self.0.pool
    }

    #[inline]
    pub(crate) fn remote(&self) -> &Remote {
        &self.0.remote
    }

    #[inline]
    pub(crate) fn activity(&self) -> &Activity {
        &self.0.remote.activity
    }

    #[inline]
    pub(crate) fn queue(&self) -> RefMut<'_, Owner> {
        self.0.queue.borrow_mut()
    }

    /// `None` for a thread that the pool did not start.
    #[inline]
    pub(crate) fn role(&self) -> Option<Role> {
        self.0.role
    }

    /// Whether this thread is one of the pool's spares, and its core has been taken back.
    #[inline]
    pub(crate) fn must_retire(&self) -> bool {
        self.role() == Some(Role::Spare) && self.pool().vacant() < 0
    }

    /// Queues a ready job, or an invitation to a region, and sees that a worker will look at it.
    pub(crate) fn push(&self, record: JobRef) {
        match record.route().destination() {
            Destination::OwnQueue => self.push_to_own_queue(record),
            Destination::BackgroundQueue => {
                self.pool().background.push(record);
                self.pool().announce_background_work();
            }
            Destination::HighQueue => {
                self.pool().high.push(record);
                self.pool().announce_work();
            }
            // A thread closes its inbox only after it has finished the jobs that were ready.
            Destination::Inbox(thread) => _ = Inbox::of(thread).map(|inbox| inbox.push(record)),
        }
    }

    /// As [`Self::push`], for a record whose destination is known.
    #[inline(always)]
    pub(crate) fn push_to_own_queue(&self, record: JobRef) {
        let pushed = self.queue().push(record);
        if pushed == Pushed::First {
            self.announce_first_entry();
        }
    }

    #[inline(never)]
    fn announce_first_entry(&self) {
        self.pool().announce_work();
        self.queue().trim();
    }

    /// For a thread that has just run `record`, which is most likely what it queued last.
    #[inline]
    pub(crate) fn retract(record: &JobRef) {
        let entry = participants::last_used().and_then(|own| own.queue().take_back(record));
        if entry.is_none() {
            Self::retract_stale_entries();
        }
    }

    /// For a thread that has just run, or waited for, records that it had queued.
    pub(crate) fn retract_stale_entries() {
        if let Some(participant) = participants::last_used() {
            let mut queue = participant.queue();
            queue.retract_stale();
            queue.trim();
        }
    }
}
