//! The waits that a running record's body is in, so that its own waiters can follow them.
//!
//! A body links its wait and then tells the record's watchers. A waiter watches the record and then
//! reads its waits. Both steps go through the state word, so at least one side sees the other.
#![allow(unsafe_code)]

use std::ptr;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{JobRef, ScopeJobs, Watchers};
use crate::memory::PooledVec;
use crate::sync::UnsafeCell;
use crate::tuning::{FEW_RECORDS, REMEMBERED_LISTS};

#[derive(Clone, Copy)]
pub(crate) enum Awaited<'a> {
    Records(&'a [JobRef]),
    Scope(&'a ScopeJobs),
}

/// How far one walker has got in the long waits that it has met, the latest last. It comes back to
/// a record at each new wait there, and must not go through the earlier ones again.
#[derive(Default)]
pub(crate) struct Seen(PooledVec<(u64, usize)>);

impl Seen {
    /// Returns how many of the `total` records that `wait` has ever had are new to the walker.
    fn catch_up(&mut self, wait: &Wait, total: usize) -> usize {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        if total <= FEW_RECORDS {
            return total;
        }
        if wait.id.load(Relaxed) == 0 {
            wait.id.store(LAST_ID.fetch_add(1, Relaxed) + 1, Relaxed);
        }
        let id = wait.id.load(Relaxed);
        let known = self.0.iter().rposition(|&(other, _)| other == id);
        let seen = known.map_or(0, |position| self.0.remove(position).1);
        if self.0.len() == REMEMBERED_LISTS {
            self.0.remove(0);
        }
        self.0.push((id, total));
        total - seen
    }
}

/// One wait. It lives on the waiting thread's stack. A loop can have one on each of its threads.
struct Wait {
    awaited: *const Awaited<'static>,
    next: Waits,
    /// Tells it from all others, which its address does not. The first walker to need it sets it.
    id: AtomicU64,
}

pub(super) struct Waits(UnsafeCell<*const Wait>);

impl Waits {
    #[inline]
    pub(super) fn new() -> Self {
        Self(UnsafeCell::new(ptr::null()))
    }

    /// # Safety
    ///
    /// The caller has the list's lock (rule 5), for as long as it uses the result.
    unsafe fn first(&self) -> Option<&Wait> {
        // SAFETY: a wait unlinks itself, under the lock, before it goes away.
        self.0.with(|first| unsafe { (*first).as_ref() })
    }

    /// # Safety
    ///
    /// The caller has the list's lock (rule 5).
    unsafe fn set_first(&self, wait: Option<&Wait>) {
        // SAFETY: the caller's promise.
        self.0.with_mut(|first| unsafe { *first = wait.map_or(ptr::null(), ptr::from_ref) });
    }
}

/// Unlinks a wait, also when the waiting thread unwinds.
struct Linked<'a> {
    record: &'a JobRef,
    wait: &'a Wait,
}

impl Drop for Linked<'_> {
    fn drop(&mut self) {
        let header = self.record.header();
        header.state.lock();
        // SAFETY: we have the lock.
        unsafe {
            let mut link = &header.waits;
            while let Some(other) = link.first().filter(|&other| !ptr::eq(other, self.wait)) {
                link = &other.next;
            }
            link.set_first(self.wait.next.first());
        }
        header.state.unlock();
    }
}

impl JobRef {
    /// Shows this running record as waiting for `awaited` while `wait` runs.
    /// `wait` is given the watchers that it must tell.
    #[inline]
    pub(crate) fn while_awaiting<R>(
        &self,
        awaited: Awaited<'_>,
        wait: impl FnOnce(Watchers) -> R,
    ) -> R {
        let header = self.header();
        let entry = Wait {
            awaited: ptr::from_ref(&awaited).cast(),
            next: Waits::new(),
            id: AtomicU64::new(0),
        };
        header.state.lock();
        // SAFETY: we have the lock, and `Linked` unlinks the entry before it or `awaited` ends.
        unsafe {
            entry.next.set_first(header.waits.first());
            header.waits.set_first(Some(&entry));
        }
        let watchers = header.state.unlock().watchers();
        let _linked = Linked { record: self, wait: &entry };
        wait(watchers)
    }

    /// Visits the newest first. `visit` runs under the lock, so it must be brief and must not come
    /// back to this record.
    pub(super) fn for_each_awaited(&self, seen: &mut Seen, visit: &mut dyn FnMut(&JobRef)) {
        let header = self.header();
        header.state.lock();
        let mut link = &header.waits;
        // SAFETY: we have the lock.
        while let Some(wait) = unsafe { link.first() } {
            let mut unseen = |total| seen.catch_up(wait, total);
            // SAFETY: `while_awaiting` has this borrowed for as long as the wait is linked.
            match unsafe { *wait.awaited } {
                Awaited::Records(records) => {
                    records.iter().rev().take(unseen(records.len())).for_each(&mut *visit);
                }
                Awaited::Scope(jobs) => jobs.for_each(unseen, &mut *visit),
            }
            link = &wait.next;
        }
        header.state.unlock();
    }
}
