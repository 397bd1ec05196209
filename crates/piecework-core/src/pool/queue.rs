//! One thread's queue of ready records.
//!
//! It is a ring, with the positions of both its ends in one word. Its [`Owner`] pushes and pops with
//! one atomic step on that word, which also tells a push whether the queue was empty. Thieves, who
//! come once per batch, take a lock as well, and so does the owner for anything rare.
//!
//! An entry is only an offer. A waiter may claim the record directly, which leaves the entry stale.
//!
//! # Rules
//!
//! 1. The slots from the head to the tail hold entries. Whoever moves an end past one owns it.
//! 2. Only the owner writes a slot or moves the tail. It releases a new entry as it moves the tail.
//! 3. A thief holds the lock from before it moves the head until it has read its slots. So under the
//!    lock the owner has the queue to itself, and every slot outside the ends is free.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::ring::{Ends, Ring};
use crate::memory::{PooledVec, prefetch_record};
use crate::record::JobRef;
use crate::sync::{AtomicBool, AtomicU64, Mutex, Padded};
use crate::tuning::{KEPT_QUEUE_CAPACITY, PREFETCH_DISTANCE, QUEUE_CAPACITY};

#[must_use = "a queue that was empty must be announced to the workers"]
#[derive(PartialEq, Eq)]
pub(crate) enum Pushed {
    First,
    BehindOthers,
}

/// The part of a queue that any thread may use.
pub(crate) struct Queue {
    ends: Padded<AtomicU64>,
    ring: Mutex<Ring>,
    is_owned: AtomicBool,
}

impl Queue {
    pub(crate) fn new() -> Arc<Self> {
        Arc::new(Self {
            ends: Padded(AtomicU64::new(0)),
            ring: Mutex::new(Ring::new(QUEUE_CAPACITY)),
            is_owned: AtomicBool::new(false),
        })
    }

    /// Fails while the queue has an owner.
    pub(crate) fn try_own(self: &Arc<Self>) -> Option<Owner> {
        (!self.is_owned.swap(true, Acquire)).then(|| {
            let ring = self.ring.lock();
            let Ends { head, tail } = self.ends();
            let limit = head.wrapping_add(ring.capacity());
            Owner { queue: Arc::clone(self), ring: ring.clone(), tail, limit }
        })
    }

    #[inline]
    fn ends(&self) -> Ends {
        Ends::unpack(self.ends.load(Relaxed))
    }

    #[inline]
    pub(crate) fn has_entries(&self) -> bool {
        self.ends().len() > 0
    }

    /// Moves the head past `count(len)` entries, if there are any. Returns the ends as they were.
    #[inline]
    fn advance_head(&self, count: impl Fn(u32) -> u32) -> Option<Ends> {
        let advance = |word| {
            let ends = Ends::unpack(word);
            let head = ends.head.wrapping_add(count(ends.len()));
            (ends.len() > 0).then(|| Ends { head, ..ends }.pack())
        };
        self.ends.fetch_update(Acquire, Relaxed, advance).ok().map(Ends::unpack)
    }

    /// Hands the older half of the entries to `receive`, but no more than `most`.
    pub(crate) fn steal(&self, most: u32, mut receive: impl FnMut(JobRef)) {
        let share = |len: u32| len.div_ceil(2).min(most);
        let ring = self.ring.lock();
        let Some(ends) = self.advance_head(share) else { return };
        for position in ends.positions().take(share(ends.len()) as usize) {
            // SAFETY: the entry is ours (rule 1), acquired (rule 2) and not overwritten (rule 3).
            receive(unsafe { ring.take(position) });
        }
    }

    pub(crate) fn steal_one(&self) -> Option<JobRef> {
        let mut oldest = None;
        self.steal(1, |record| oldest = Some(record));
        oldest
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        while self.steal_one().is_some() {}
    }
}

/// The right to add to a queue. Entries that it leaves behind stay there for thieves.
pub(crate) struct Owner {
    queue: Arc<Queue>,
    ring: Ring,
    tail: u32,
    /// The slots from the tail up to here were free when the lock was last held, and so still are.
    limit: u32,
}

impl Owner {
    #[inline(always)]
    pub(crate) fn push(&mut self, record: JobRef) -> Pushed {
        if self.tail == self.limit {
            self.make_room(1);
        }
        // SAFETY: the slot is before the limit.
        unsafe { self.ring.put(self.tail, record) };
        self.advance_tail(1)
    }

    /// Moves all of `records`, of which there is at least one, to the back.
    pub(crate) fn append(&mut self, records: &mut PooledVec<JobRef>) -> Pushed {
        let count = u32::try_from(records.len()).expect("a steal is small");
        if self.limit.wrapping_sub(self.tail) < count {
            self.make_room(count);
        }
        for (offset, record) in (0..count).zip(records.drain(..)) {
            // SAFETY: the slot is before the limit.
            unsafe { self.ring.put(self.tail.wrapping_add(offset), record) };
        }
        self.advance_tail(count)
    }

    #[inline]
    fn advance_tail(&mut self, count: u32) -> Pushed {
        self.tail = self.tail.wrapping_add(count);
        let before = self.queue.ends.fetch_add(Ends { head: 0, tail: count }.pack(), Release);
        if Ends::unpack(before).len() == 0 { Pushed::First } else { Pushed::BehindOthers }
    }

    /// Takes the oldest entry.
    #[inline]
    pub(crate) fn pop(&mut self) -> Option<JobRef> {
        let ends = self.queue.advance_head(|_| 1)?;
        // SAFETY: the first entry is ours (rule 1), and no other thread writes a slot (rule 2).
        unsafe {
            if ends.len() > PREFETCH_DISTANCE as u32 {
                prefetch_record(
                    self.ring.address_at(ends.head.wrapping_add(PREFETCH_DISTANCE as u32)),
                );
            }
            Some(self.ring.take(ends.head))
        }
    }

    /// Takes the newest entry, if it is `record`'s.
    #[inline]
    pub(crate) fn take_back(&mut self, record: &JobRef) -> Option<JobRef> {
        let (tail, ring) = (self.tail.wrapping_sub(1), &self.ring);
        let retreat = |word| {
            let ends = Ends::unpack(word);
            // SAFETY: the slot has held an entry, and no other thread writes it (rule 2).
            let is_there = ends.len() > 0 && unsafe { ring.address_at(tail) } == record.address();
            is_there.then(|| Ends { tail, ..ends }.pack())
        };
        self.queue.ends.fetch_update(Relaxed, Relaxed, retreat).ok()?;
        self.tail = tail;
        // SAFETY: the entry is ours (rule 1).
        Some(unsafe { self.ring.take(tail) })
    }

    /// Drops stale entries from both ends, so that their records are reused while still in cache.
    pub(crate) fn retract_stale(&mut self) {
        if !self.queue.has_entries() {
            return;
        }
        let _alone = self.queue.ring.lock();
        let mut ends = self.queue.ends();
        // SAFETY: by rule 3 the entries are ours, until we store ends that leave out those dropped.
        let drop_if_stale = |position| unsafe { self.ring.drop_if_stale(position) };
        while ends.len() > 0 && drop_if_stale(ends.tail.wrapping_sub(1)) {
            ends.tail = ends.tail.wrapping_sub(1);
        }
        while ends.len() > 0 && drop_if_stale(ends.head) {
            ends.head = ends.head.wrapping_add(1);
        }
        self.tail = ends.tail;
        self.queue.ends.store(ends.pack(), Relaxed);
    }

    /// Gives back the memory of a spike that has passed.
    #[inline]
    pub(crate) fn trim(&mut self) {
        if self.ring.capacity() > KEPT_QUEUE_CAPACITY && self.queue.ends().len() <= 1 {
            self.rearrange(&|_, _| KEPT_QUEUE_CAPACITY);
        }
    }

    #[cold]
    fn make_room(&mut self, count: u32) {
        self.rearrange(&|ring, ends| {
            if ends.len() + count <= ring.capacity() {
                return ring.capacity();
            }
            // Where no worker pops, stale entries would pile up behind one that nobody needs.
            // SAFETY: `rearrange` gives us the entries, and stores the new ends.
            unsafe { ring.drop_stale(ends) };
            // At least half is free afterwards, which spreads the pass over as many pushes.
            Ring::capacity_for(u64::from(ends.len()) + u64::from(ends.len().max(count)))
                .max(ring.capacity())
        });
    }

    /// Has `plan` change the entries under the lock, and moves them to a ring of the capacity that
    /// it returns. Then every free slot is known to be free.
    #[cold]
    fn rearrange(&mut self, plan: &dyn Fn(&Ring, &mut Ends) -> u32) {
        let mut shared_ring = self.queue.ring.lock();
        let mut ends = self.queue.ends();
        let capacity = plan(&self.ring, &mut ends);
        if capacity != self.ring.capacity() {
            // SAFETY: by rule 3 the entries are ours, and the old ring is not read again.
            self.ring = unsafe { self.ring.moved(ends, capacity) };
            *shared_ring = self.ring.clone();
        }
        (self.tail, self.limit) = (ends.tail, ends.head.wrapping_add(capacity));
        self.queue.ends.store(ends.pack(), Relaxed);
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.trim();
        self.queue.is_owned.store(false, Release);
    }
}

/// A queue that any thread may add to. They take turns to be its owner.
pub(crate) struct SharedQueue {
    queue: Arc<Queue>,
    owner: Mutex<Owner>,
}

impl SharedQueue {
    pub(super) fn new() -> Self {
        let queue = Queue::new();
        Self { owner: Mutex::new(queue.try_own().expect("the queue is new")), queue }
    }

    #[inline]
    pub(crate) fn has_entries(&self) -> bool {
        self.queue.has_entries()
    }

    pub(super) fn push(&self, record: JobRef) {
        let _ = self.owner.lock().push(record);
    }

    #[inline]
    pub(crate) fn pop(&self) -> Option<JobRef> {
        self.has_entries().then(|| self.pop_under_lock()).flatten()
    }

    fn pop_under_lock(&self) -> Option<JobRef> {
        let mut owner = self.owner.lock();
        let oldest = owner.pop();
        owner.trim();
        oldest
    }
}

#[cfg(all(test, not(piecework_loom)))]
mod tests {
    use std::collections::VecDeque;

    use super::*;
    use crate::memory::PooledVec;
    use crate::{Label, Prerequisites, Unpublished};

    fn ready_record() -> JobRef {
        let none = &mut Prerequisites::default();
        Unpublished::junction(Label::here("entry"), none).publish(Default::default()).record
    }

    /// The oldest entry that is not stale must be the oldest that is expected.
    fn check_taken(taken: JobRef, expected: &mut VecDeque<JobRef>) {
        if taken.offers_work() {
            assert!(expected.pop_front() == Some(taken));
        }
    }

    #[test]
    fn entries_keep_their_order_as_the_ring_grows_and_its_positions_wrap() {
        let (queue, start) = (Queue::new(), u32::MAX - 3000);
        queue.ends.store(Ends { head: start, tail: start }.pack(), Relaxed);
        let mut owner = queue.try_own().unwrap();
        let (mut random, mut expected) = (fastrand::Rng::with_seed(1), VecDeque::new());
        for _ in 0..if cfg!(miri) { 300 } else { 20_000 } {
            let was_empty = !queue.has_entries();
            match random.u8(..12) {
                0..=3 => {
                    expected.push_back(ready_record());
                    let pushed = owner.push(expected.back().unwrap().clone());
                    assert!(pushed == Pushed::First || !was_empty);
                }
                4 | 5 => {
                    let mut stolen =
                        PooledVec::from_iter((0..random.u8(1..9)).map(|_| ready_record()));
                    expected.extend(stolen.iter().cloned());
                    assert!(owner.append(&mut stolen) == Pushed::First || !was_empty);
                }
                6 => owner.pop().into_iter().for_each(|entry| check_taken(entry, &mut expected)),
                7 => queue.steal(3, |entry| check_taken(entry, &mut expected)),
                8 | 9 => {
                    let stale = expected.remove(random.usize(..=expected.len()));
                    stale.inspect(|record| record.claim().unwrap().finish().expect_nobody());
                }
                10 if random.bool() => owner.retract_stale(),
                10 => {
                    let taken = expected.back().and_then(|newest| owner.take_back(newest));
                    assert!(taken.is_none() || taken == expected.pop_back());
                }
                _ => {
                    assert!(queue.try_own().is_none());
                    drop(owner);
                    owner = queue.try_own().unwrap();
                }
            }
        }
        assert!(cfg!(miri) || (owner.ring.capacity() > QUEUE_CAPACITY && owner.tail < start));
        while let Some(entry) = queue.steal_one() {
            check_taken(entry, &mut expected);
        }
        assert!(expected.is_empty());
    }
}
