//! The waits that a running record's body is in, so that its own waiters can follow them.
//!
//! A body links its wait and then tells the record's watchers. A waiter watches the record and then
//! reads its waits. Both steps go through the state word, so at least one side sees the other.
#![allow(unsafe_code)]

use std::ptr;

use super::{Group, JobRef, Watchers};
use crate::sync::UnsafeCell;

#[derive(Clone, Copy)]
pub(crate) enum Awaited<'a> {
    Records(&'a [JobRef]),
    Group(&'a Group),
}

/// One wait. It lives on the waiting thread's stack. A loop can have one on each of its threads.
struct Wait {
    awaited: *const Awaited<'static>,
    next: Waits,
}

pub(super) struct Waits(UnsafeCell<*const Wait>);

impl Waits {
    #[inline]
    pub(super) fn new() -> Self {
        Self(UnsafeCell::new(ptr::null()))
    }

    /// # Safety
    ///
    /// The caller has the list's lock (rule 6), for as long as it uses the result.
    unsafe fn first(&self) -> Option<&Wait> {
        // SAFETY: a wait unlinks itself, under the lock, before it goes away.
        self.0.with(|first| unsafe { (*first).as_ref() })
    }

    /// # Safety
    ///
    /// The caller has the list's lock (rule 6).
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
        header.state.lock_waits();
        // SAFETY: we have the lock.
        unsafe {
            let mut link = &header.waits;
            while let Some(other) = link.first().filter(|&other| !ptr::eq(other, self.wait)) {
                link = &other.next;
            }
            link.set_first(self.wait.next.first());
        }
        header.state.unlock_waits();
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
        let entry = Wait { awaited: ptr::from_ref(&awaited).cast(), next: Waits::new() };
        header.state.lock_waits();
        // SAFETY: we have the lock, and `Linked` unlinks the entry before it or `awaited` ends.
        unsafe {
            entry.next.set_first(header.waits.first());
            header.waits.set_first(Some(&entry));
        }
        let watchers = header.state.unlock_waits().watchers();
        let _linked = Linked { record: self, wait: &entry };
        wait(watchers)
    }

    /// Visits the newest first. `visit` runs under the lock, so it must be brief and must not come back to this record.
    pub(super) fn for_each_awaited(&self, mut visit: impl FnMut(&JobRef)) {
        let header = self.header();
        header.state.lock_waits();
        let mut link = &header.waits;
        // SAFETY: we have the lock.
        while let Some(wait) = unsafe { link.first() } {
            // SAFETY: `while_awaiting` has this borrowed for as long as the wait is linked.
            match unsafe { *wait.awaited } {
                Awaited::Records(records) => records.iter().rev().for_each(&mut visit),
                Awaited::Group(group) => group.for_each(&mut visit),
            }
            link = &wait.next;
        }
        header.state.unlock_waits();
    }
}
