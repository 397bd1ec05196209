//! The word that lists a record's dependents until it finishes, and then says how it ended.
//!
//! Using one word settles the race between adding an edge and finishing. Adding is a
//! compare-and-swap, and finishing swaps in the outcome. Either the edge is in the list that the
//! finisher takes, or the adder sees the outcome and releases the edge itself.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use allocator_api2::boxed::Box;

use super::header::{Header, JobRef};
use crate::failure::Failure;
use crate::memory::Pooled;
use crate::sync::{AtomicPtr, UnsafeCell};

/// Set in the word when a watcher must be told of the finish.
const AWAITED: usize = 0b0001;
/// Where an [`EdgePtr`] has its index. No edge has the highest.
const INDEX: usize = 0b1110;
/// The word of a record that has succeeded. After a failure, the address of that is added.
const FINISHED: usize = INDEX;

/// Lives in the dependent's record, and is linked into the prerequisite's list.
pub(super) struct Edge {
    pub(super) prerequisite: UnsafeCell<ManuallyDrop<JobRef>>,
    pub(super) next: UnsafeCell<Option<EdgePtr>>,
}

/// A dependent's address, with the index of one of its edges in the low bits.
#[derive(Clone, Copy)]
pub(super) struct EdgePtr(NonNull<Header>);

impl EdgePtr {
    /// # Safety
    ///
    /// The record has an edge with that index.
    #[inline]
    pub(super) unsafe fn new(dependent: NonNull<Header>, index: usize) -> Self {
        // SAFETY: that is within the header.
        Self(unsafe { dependent.byte_add(index << 1) })
    }

    #[inline]
    fn first_in(word: *mut Header) -> Option<Self> {
        NonNull::new(word.map_addr(|address| address & !AWAITED)).map(Self)
    }

    #[inline]
    pub(super) fn index(self) -> usize {
        (self.0.addr().get() & INDEX) >> 1
    }

    /// # Safety
    ///
    /// The edge has not been released, and the result is not used once it has (rule 2).
    #[inline]
    pub(super) unsafe fn dependent(self) -> ManuallyDrop<JobRef> {
        // SAFETY: this undoes `new`, and only borrows the holds' reference.
        ManuallyDrop::new(unsafe { JobRef::from_raw(self.0.byte_sub(self.index() << 1)) })
    }

    /// Replaces the link to the next edge.
    ///
    /// # Safety
    ///
    /// The edge has not been released, and is in no list that another thread can take.
    #[inline]
    pub(super) unsafe fn relink(self, next: Option<Self>) -> Option<Self> {
        // SAFETY: the caller's promise, and the index is that of one of the dependent's edges.
        unsafe {
            let edge = Header::edges(self.dependent().as_ptr()).add(self.index()).as_ref();
            edge.next.with_mut(|link| link.replace(next))
        }
    }
}

/// Leaves the low bits of its address free, as a header does.
#[repr(align(16))]
struct Failed(Failure);

pub(super) struct Dependents(AtomicPtr<Header>);

impl Dependents {
    #[inline]
    pub(super) fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    #[inline]
    pub(super) fn outcome(&self) -> Option<Result<(), &Failure>> {
        let word = self.0.load(Acquire);
        (word.addr() & INDEX == FINISHED).then(|| {
            let failed = word.map_addr(|address| address & !FINISHED).cast::<Failed>();
            // SAFETY: `close` has put null or a box there, which stays until this is dropped.
            unsafe { failed.as_ref() }.map_or(Ok(()), |failed| Err(&failed.0))
        })
    }

    /// About where the newest dependent is. Only a hint: it may be gone already.
    #[inline]
    pub(super) fn newest_address(&self) -> Option<usize> {
        Some(self.0.load(Relaxed).addr()).filter(|&address| address > FINISHED)
    }

    /// Returns the word as it was, unless the record has finished.
    #[inline]
    fn update(&self, mut change: impl FnMut(*mut Header) -> *mut Header) -> Option<*mut Header> {
        let if_open = |word: *mut Header| (word.addr() & INDEX != FINISHED).then(|| change(word));
        self.0.fetch_update(AcqRel, Acquire, if_open).ok()
    }

    /// Adds an edge, which `pointer` names. Returns false if the record has finished.
    ///
    /// # Safety
    ///
    /// The edge is in no list, and the duty to release it passes to this one.
    #[inline]
    pub(super) unsafe fn push(&self, edge: &Edge, pointer: EdgePtr) -> bool {
        let link = |word: *mut Header| {
            // SAFETY: no other thread can reach the link yet.
            edge.next.with_mut(|next| unsafe { *next = EdgePtr::first_in(word) });
            pointer.0.as_ptr().map_addr(|address| address | (word.addr() & AWAITED))
        };
        self.update(link).is_some()
    }

    /// Asks that the watchers be told of the finish. Returns false if it is too late.
    pub(super) fn mark_awaited(&self) -> bool {
        self.update(|word| word.map_addr(|address| address | AWAITED)).is_some()
    }

    /// Marks the record finished. Returns its oldest edge, and whether it was awaited.
    ///
    /// # Safety
    ///
    /// Called once.
    #[inline]
    pub(super) unsafe fn close(&self, outcome: Result<(), Failure>) -> (Option<EdgePtr>, bool) {
        #[cold]
        fn boxed(failure: Failure) -> *mut Header {
            Box::into_raw(Box::new_in(Failed(failure), Pooled)).cast()
        }

        let failed = outcome.map_or_else(boxed, |()| ptr::null_mut());
        let word = self.0.swap(failed.map_addr(|address| address | FINISHED), AcqRel);
        // Reversed, so that dependents start in the order in which they were scheduled.
        let (mut newest, mut oldest) = (EdgePtr::first_in(word), None);
        while let Some(edge) = newest {
            // SAFETY: the swap has made the list ours alone.
            (newest, oldest) = (unsafe { edge.relink(oldest) }, Some(edge));
        }
        (oldest, word.addr() & AWAITED != 0)
    }

    /// # Safety
    ///
    /// The record is being freed.
    pub(super) unsafe fn drop_failure(&self) {
        if let Some(Err(_)) = self.outcome() {
            let failed = self.0.load(Relaxed).map_addr(|address| address & !FINISHED);
            // SAFETY: `close` made this box, and nobody will look at it again.
            drop(unsafe { Box::from_raw_in(failed.cast::<Failed>(), Pooled) });
        }
    }
}

impl JobRef {
    /// Visits the records that wait for this one, and sees to it that none of them ever starts.
    pub(crate) fn abandon_dependents(&self, mut visit: impl FnMut(&JobRef)) {
        let empty = |word: *mut Header| ptr::without_provenance_mut(word.addr() & AWAITED);
        let mut next = self.header().dependents.update(empty).and_then(EdgePtr::first_in);
        while let Some(edge) = next {
            // SAFETY: the list is ours alone, as in `close`, and its edges are never released.
            unsafe {
                visit(&edge.dependent());
                next = edge.relink(None);
            }
        }
    }
}
