//! A thread's place in a pool.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::queue::{Owner, Pushed, Queue};
use super::{PoolId, Shared, registry, seats, thread_index, worker};
use crate::scheduler::{Context, JobRef};
use crate::sync::{AtomicU64, OnceLock, Padded};

/// The part of a seat that other threads see.
pub(super) struct Member {
    pub(super) queue: Arc<Queue>,
    /// Only the seated thread writes these. Shutting down adds them up.
    counts: Padded<Counts>,
    /// How many come before it in the pool's list.
    pub(super) position: usize,
    pub(super) next: OnceLock<Arc<Member>>,
}

#[derive(Default)]
struct Counts {
    scheduled: AtomicU64,
    finished: AtomicU64,
}

impl Member {
    pub(super) fn scheduled(&self) -> u64 {
        self.counts.scheduled.load(Acquire)
    }

    pub(super) fn finished(&self) -> u64 {
        self.counts.finished.load(Acquire)
    }

    /// Takes a member that no thread has, adding one to the list if need be.
    fn occupy(pool: &Shared) -> (Arc<Self>, Owner) {
        let (mut link, mut position) = (&pool.members, 0);
        loop {
            let member = link.get_or_init(|| {
                Arc::new(Self {
                    queue: Queue::new(),
                    counts: Padded::default(),
                    position,
                    next: OnceLock::new(),
                })
            });
            if let Some(owner) = member.queue.try_own() {
                return (Arc::clone(member), owner);
            }
            (link, position) = (&member.next, position + 1);
        }
    }
}

pub(super) struct Occupied {
    id: PoolId,
    is_spare: bool,
    pool: Arc<Shared>,
    member: Arc<Member>,
    queue: RefCell<Owner>,
}

/// Keeps its pool's memory alive, at the price of a count that only this thread touches.
#[derive(Clone)]
pub(crate) struct Seat(pub(super) Rc<Occupied>);

impl Seat {
    /// This thread's seat in the pool that new jobs go to.
    #[inline]
    pub(crate) fn in_context(context: &Context<'_>) -> Self {
        Self::in_pool(context.pool.unwrap_or_else(registry::default_pool))
            .expect("a pool outlives its jobs and the calls of `enter`")
    }

    /// `None` if the pool has shut down.
    #[inline]
    pub(crate) fn in_pool(id: PoolId) -> Option<Self> {
        seats::last_used().filter(|seat| seat.0.id == id).or_else(|| Self::switch_to(id))
    }

    /// This thread's seat in a record's pool, if it has one that is still open.
    #[inline]
    pub(crate) fn of(record: &JobRef) -> Option<Self> {
        record.pool().and_then(Self::in_pool)
    }

    /// The seat whose core this thread occupies while it waits: a worker's at home, and any other
    /// thread's in the pool that it used last, or else in the pool that it waits for.
    pub(crate) fn own(awaited: &JobRef) -> Option<Self> {
        let outside = || seats::last_used().or_else(|| Self::of(awaited));
        worker::home_pool().map_or_else(outside, Self::in_pool)
    }

    #[cold]
    fn switch_to(id: PoolId) -> Option<Self> {
        let known = seats::edit(|seats| {
            let position = seats.iter().position(|seat| seat.0.id == id)?;
            seats.swap(0, position);
            Some(seats[0].clone())
        });
        known.flatten().or_else(|| Some(Self::take(registry::find(id)?)))
    }

    /// Takes a new seat. A thread that is ending cannot remember it, and takes one each time.
    pub(super) fn take(pool: Arc<Shared>) -> Self {
        Self::leave_closed_pools();
        let is_spare = worker::home_pool() == Some(pool.id) && thread_index() > pool.workers();
        let (member, owner) = Member::occupy(&pool);
        let queue = RefCell::new(owner);
        let seat = Self(Rc::new(Occupied { id: pool.id, is_spare, member, queue, pool }));
        seats::edit(|seats| seats.insert(0, seat.clone()));
        seat
    }

    pub(super) fn leave_closed_pools() {
        seats::edit(|seats| seats.retain(|seat| !seat.pool().idle.is_closed()));
    }

    #[inline]
    pub(crate) fn id(&self) -> PoolId {
        self.0.id
    }

    #[inline]
    pub(crate) fn pool(&self) -> &Arc<Shared> {
        &self.0.pool
    }

    #[inline]
    pub(super) fn member(&self) -> &Member {
        &self.0.member
    }

    #[inline]
    pub(super) fn queue(&self) -> RefMut<'_, Owner> {
        self.0.queue.borrow_mut()
    }

    #[inline]
    pub(super) fn is_spare(&self) -> bool {
        self.0.is_spare
    }

    /// Whether this thread is one of the pool's spares, and its core has been taken back.
    #[inline]
    pub(crate) fn must_retire(&self) -> bool {
        self.is_spare() && self.pool().idle.vacant() < 0
    }

    /// Queues a ready job, or an invitation to a loop, and sees that a worker will look at it.
    #[inline(always)]
    pub(crate) fn push(&self, record: JobRef) {
        if record.state().is_background() {
            return self.pool().push_background(record);
        }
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

    /// For a thread that has just run, or waited for, records that it had queued.
    pub(crate) fn retract_stale_entries() {
        if let Some(seat) = seats::last_used() {
            let mut queue = seat.queue();
            queue.retract_stale();
            queue.trim();
        }
    }

    #[inline]
    pub(crate) fn count_scheduled(&self) {
        let count = &self.member().counts.scheduled;
        count.store(count.load(Relaxed) + 1, Release);
    }

    #[inline]
    pub(crate) fn count_finished(&self) {
        let count = &self.member().counts.finished;
        count.store(count.load(Relaxed) + 1, Release);
    }
}
