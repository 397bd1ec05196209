//! Records that only stand for others, and the search for a job that one still stands for.
//!
//! A junction finishes a moment after the last of its jobs. That moment must not show, to a caller
//! who has seen each of them finish, so a poll looks for a job that has not. The junction keeps
//! what it found as its *witness*, and later polls take constant time until that finishes.
#![allow(unsafe_code)]

use super::header::{Vtable, payload_at};
use super::{Hold, JobRef, Kind, Prerequisites, Published, Released, Unpublished};
use crate::failure::Failure;
use crate::label::Label;
use crate::route::Route;
use crate::sync::UnsafeCell;

/// A junction's payload.
type Witness = UnsafeCell<Option<JobRef>>;

impl<'a> Unpublished<'a> {
    pub(crate) fn junction(label: Label, members: &'a mut Prerequisites) -> Self {
        let vtable = const { &Vtable::inert::<Witness>() };
        // SAFETY: the vtable is the payload's.
        unsafe { Self::new(Kind::Junction, vtable, label, members, Witness::new(None)) }
    }
}

impl JobRef {
    /// A record that finishes after all of `members`, which are taken, with their first failure.
    pub fn junction(label: Label, members: &mut Prerequisites) -> Self {
        let route = Route::of_junction(members.records().iter().map(Self::route));
        let Published { record, released } = Unpublished::junction(label, members).publish(route);
        if let Released::Ready(ready) = released
            && let Some(claim) = ready.claim()
        {
            claim.finish_any().expect_nobody();
        }
        record
    }

    /// A finished record that stands for a job that failed without having one.
    #[cold]
    pub fn failed(label: Label, failure: Failure) -> Self {
        let none = &mut Prerequisites::default();
        let record = Unpublished::junction(label, none).publish(Route::default()).record;
        record.claim().expect("nobody else knows it").fail(failure).expect_nobody();
        record
    }
}

impl Hold<'_> {
    /// Replaces a junction's witness, if given a new one, and returns it unless it has finished.
    pub(crate) fn witness(&self, new: Option<JobRef>) -> Option<JobRef> {
        let record = self.record();
        assert_eq!(record.kind(), Kind::Junction);
        record.header().state.lock();
        // SAFETY: a junction's payload is a witness, which is never evicted. The hold excludes the
        // claim that drops it (rule 4), and we have the lock (rule 5).
        let witness = unsafe {
            payload_at::<Witness>(record.end_of_edges()).as_ref().with_mut(|witness| {
                *witness = new.or((*witness).take()).filter(|job| !job.is_finished());
                (*witness).clone()
            })
        };
        record.header().state.unlock();
        witness
    }
}
