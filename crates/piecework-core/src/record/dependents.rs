//! The list of the records that wait for one record, and the flag that says it has finished.
//!
//! One word holds both, which settles the race between adding an edge and finishing. Adding is a
//! compare-and-swap, and finishing swaps in `CLOSED`. Either the edge is in the list that the
//! finisher takes, or the adder sees `CLOSED` and releases the hold itself.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::Released;
use super::header::{Header, JobRef};
use crate::sync::{AtomicPtr, UnsafeCell};

/// Set in the low bit of the list's head when a watcher must be told of the finish.
const AWAITED: usize = 1;
/// No edge has this address.
const CLOSED: usize = 2;

/// Lives in the dependent's record, and is linked into the prerequisite's list.
pub(super) struct Edge {
    pub(super) prerequisite: UnsafeCell<ManuallyDrop<JobRef>>,
    pub(super) dependent: NonNull<Header>,
    pub(super) next: UnsafeCell<*mut Edge>,
}

pub(super) struct Dependents(AtomicPtr<Edge>);

impl Dependents {
    #[inline]
    pub(super) fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    #[inline]
    pub(super) fn is_closed(&self) -> bool {
        self.0.load(Acquire).addr() == CLOSED
    }

    /// Where the newest edge is. Only a hint: it may be gone already.
    #[inline]
    pub(super) fn newest_address(&self) -> Option<usize> {
        Some(self.0.load(Relaxed).addr()).filter(|&address| address > CLOSED)
    }

    #[inline]
    fn update(&self, mut change: impl FnMut(*mut Edge) -> *mut Edge) -> bool {
        let unless_closed = |head: *mut Edge| (head.addr() != CLOSED).then(|| change(head));
        self.0.fetch_update(AcqRel, Acquire, unless_closed).is_ok()
    }

    /// Adds an edge. Returns false if the record has finished.
    ///
    /// # Safety
    ///
    /// The edge is in no list, and its dependent has a hold for it, which passes to this list.
    #[inline]
    pub(super) unsafe fn push(&self, edge: NonNull<Edge>) -> bool {
        self.update(|head| {
            let rest = head.map_addr(|address| address & !AWAITED);
            // SAFETY: the edge is alive by rule 2, and no other thread can reach its link yet.
            unsafe { edge.as_ref().next.with_mut(|next| *next = rest) };
            edge.as_ptr().map_addr(|address| address | (head.addr() & AWAITED))
        })
    }

    /// Asks that the watchers be told of the finish. Returns false if it is too late.
    pub(super) fn mark_awaited(&self) -> bool {
        self.update(|head| head.map_addr(|address| address | AWAITED))
    }

    /// Marks the record finished.
    ///
    /// # Safety
    ///
    /// Called once.
    #[inline]
    pub(super) unsafe fn close(&self) -> Finished {
        let head = self.0.swap(ptr::without_provenance_mut(CLOSED), AcqRel);
        // Reversed, so that dependents start in the order in which they were scheduled.
        let mut newest = head.map_addr(|address| address & !AWAITED);
        let mut oldest = ptr::null_mut();
        // SAFETY: the edges are alive by rule 2, and the swap made their links ours alone.
        while let Some(edge) = unsafe { newest.as_ref() } {
            // SAFETY: as above.
            let older = edge.next.with_mut(|next| unsafe { next.replace(oldest) });
            (oldest, newest) = (newest, older);
        }
        Finished { awaited: head.addr() & AWAITED != 0, next: oldest }
    }
}

impl JobRef {
    /// Visits the records that wait for this one, and sees to it that none of them ever starts.
    pub(crate) fn abandon_dependents(&self, mut visit: impl FnMut(&JobRef)) {
        let mut next = ptr::null_mut();
        let take = |head: *mut Edge| {
            next = head.map_addr(|address| address & !AWAITED);
            ptr::without_provenance_mut(head.addr() & AWAITED)
        };
        if !self.header().dependents.update(take) {
            return;
        }
        // SAFETY: the edges are ours alone, as in `close`. Their holds are never released, so by
        // rules 1 and 2 they and their records stay alive, and we only borrow the holds' reference.
        unsafe {
            while let Some(edge) = next.as_ref() {
                visit(&ManuallyDrop::new(JobRef::from_raw(edge.dependent)));
                next = edge.next.with(|next| *next);
            }
        }
    }
}

/// Releases a finished record's dependents, and yields those that become ready.
#[must_use = "the dependents never start unless this is run to its end"]
pub(crate) struct Finished {
    awaited: bool,
    next: *mut Edge,
}

impl Finished {
    #[inline]
    pub(crate) fn is_awaited(&self) -> bool {
        self.awaited
    }

    /// For a record that no other thread has known of.
    pub(super) fn expect_nobody(self) {
        debug_assert!(!self.awaited && self.next.is_null());
    }
}

impl Iterator for Finished {
    type Item = JobRef;

    #[inline]
    fn next(&mut self) -> Option<JobRef> {
        loop {
            // SAFETY: the edge is alive by rule 2, and we read all of it before its hold goes.
            let dependent = unsafe {
                let edge = self.next.as_ref()?;
                self.next = edge.next.with(|next| *next);
                edge.dependent
            };
            // SAFETY: the edge has left the list, so this is the one release of its hold.
            if let Released::Ready(ready) = unsafe { JobRef::release_holds(dependent, 1) } {
                return Some(ready);
            }
        }
    }
}
