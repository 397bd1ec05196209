//! Releasing the dependents of a record that has finished.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::ManuallyDrop;

use super::dependents::EdgePtr;
use super::state::{Holds, Snapshot};
use super::{Claimed, JobRef, Kind};
use crate::route::Route;

/// A dependent whose last hold has gone.
#[must_use = "the record must be started"]
pub(crate) enum Unblocked {
    Ready(JobRef),
    Claimed(Claimed),
}

/// The edges that a finished record has yet to release.
#[must_use = "the dependents never start unless each edge is released"]
pub(crate) struct Finished<'a> {
    pub(super) record: &'a JobRef,
    pub(super) next: Option<EdgePtr>,
    pub(super) has_failed: bool,
    pub(super) is_awaited: bool,
    /// The references to the record that released edges have given up.
    pub(super) collected: u32,
    /// Takes those, where the finisher will drop them in one step with its own.
    pub(super) owned: Option<&'a Cell<u32>>,
}

impl Finished<'_> {
    pub(crate) fn record(&self) -> &JobRef {
        self.record
    }

    #[inline]
    pub(crate) fn is_awaited(&self) -> bool {
        self.is_awaited
    }

    /// Releases edges until one is the last hold of its dependent. If that is a job which any thread
    /// may run, and the caller `wants` it, the same atomic step claims it.
    #[inline(always)]
    pub(crate) fn next(&mut self, wants: impl Fn(&JobRef, Route) -> bool) -> Option<Unblocked> {
        loop {
            let edge = self.next?;
            // SAFETY: the list is ours alone. The dependent may be freed after the atomic step that
            // releases the edge, and is touched after that only if the holds' reference is ours.
            let dependent = unsafe {
                self.next = edge.relink(None);
                edge.dependent()
            };
            let claims = |state: Snapshot| {
                let is_free = dependent.kind() == Kind::Job && dependent.header().thread.is_none();
                is_free && wants(&dependent, state.route(dependent.pool(), None))
            };
            let state = &dependent.header().state;
            let (holds, is_kept) = state.release_edge(edge.index(), self.has_failed, claims);
            self.collected += u32::from(!is_kept);
            let dependent = || ManuallyDrop::into_inner(dependent);
            match holds {
                Holds::Remain => {}
                Holds::Gone => return Some(Unblocked::Ready(dependent())),
                Holds::Claimed(state) => {
                    return Some(Unblocked::Claimed(Claimed { record: dependent(), state }));
                }
            }
        }
    }

    /// For a record that no other thread has known of.
    pub(crate) fn expect_nobody(self) {
        debug_assert!(!self.is_awaited && self.next.is_none());
    }
}

impl Drop for Finished<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        match self.owned {
            Some(owned) => owned.set(owned.get() + self.collected),
            // SAFETY: rule 1 has given us these.
            None if self.collected > 0 => unsafe {
                JobRef::drop_references(self.record.as_ptr(), self.collected);
            },
            None => {}
        }
    }
}
