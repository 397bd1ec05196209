//! The jobs of one scope.
//!
//! A job that opens a scope needs the scope's jobs from the moment they are scheduled, long before
//! it starts to wait for them. Showing them at once lets that job's own waiters take the oldest,
//! which in a recursion is the largest.
//!
//! A scope outside any job is shown to nobody. Its opener adds to a list of its own, with no lock,
//! until anyone else adds a job or the wait begins.
#![allow(unsafe_code)]

use std::mem;
use std::num::NonZero;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;

use super::JobRef;
use crate::blocks::{Blocks, PooledVec, pooled_vec};
use crate::scheduler::AbortOnUnwind;
use crate::sync::{AtomicUsize, Mutex, UnsafeCell, local};

/// How many jobs a group takes before it first looks for finished ones to forget.
const FIRST_SWEEP: usize = 8;
/// Later sweeps are this far apart, so that few of the records they touch are in a worker's hands.
const USUAL_SWEEP: usize = 1024;

const NONE: &[JobRef] = &[];

local! {
    static THREAD_MARK: u8 = 0;
}

/// Tells live threads apart.
#[inline]
fn this_thread() -> NonZero<usize> {
    THREAD_MARK.with(|mark| NonNull::from(mark).addr())
}

pub(crate) struct Group {
    /// The opener's mark while it may add to `unshared`. Once cleared it stays so, and therefore the
    /// jobs there were added before any in `members`.
    sole_adder: AtomicUsize,
    unshared: UnsafeCell<PooledVec<JobRef>>,
    /// `None` for a group that is shown, and so has no unshared jobs.
    opener: Option<NonZero<usize>>,
    members: Mutex<Members>,
}

// SAFETY: only the thread that has the opener's mark uses `unshared`. If the opener has ended and a
// new thread has its mark, the system has ordered the one after the other.
unsafe impl Sync for Group {}

struct Members {
    /// In the order of scheduling.
    added: PooledVec<JobRef>,
    /// Those that `drain` has taken out, and is waiting for.
    awaited: *const [JobRef],
}

// SAFETY: the pointer stands for a `&[JobRef]`, which is `Send`.
unsafe impl Send for Members {}

impl Group {
    /// A group `is_shown` if other threads may visit its jobs.
    #[inline]
    pub(crate) fn new(is_shown: bool) -> Self {
        let opener = (!is_shown).then(this_thread);
        let list =
            |is_used| PooledVec::with_capacity_in(if is_used { FIRST_SWEEP } else { 0 }, Blocks);
        Self {
            sole_adder: AtomicUsize::new(opener.map_or(0, NonZero::get)),
            unshared: UnsafeCell::new(list(!is_shown)),
            opener,
            members: Mutex::new(Members { added: list(is_shown), awaited: NONE }),
        }
    }

    /// Now and then this forgets the finished records that `matters` rejects.
    #[inline(always)]
    pub(crate) fn add(&self, record: JobRef, matters: impl Fn(&JobRef) -> bool) {
        if self.sole_adder.load(Relaxed) == this_thread().get() {
            // SAFETY: this is the opener's thread, and `push` does not come back here.
            self.unshared.with_mut(|added| push(unsafe { &mut *added }, record, matters));
        } else {
            self.add_shared(record, matters);
        }
    }

    #[inline(never)]
    fn add_shared(&self, record: JobRef, matters: impl Fn(&JobRef) -> bool) {
        let mut members = self.members.lock();
        if self.opener.is_some() {
            self.sole_adder.store(0, Relaxed);
        }
        push(&mut members.added, record, matters);
    }

    /// Moves the opener's own jobs in front of the others.
    fn share(&self) {
        assert_eq!(self.opener, Some(this_thread()));
        self.sole_adder.store(0, Relaxed);
        // SAFETY: this is the opener's thread.
        let mut first = self.unshared.with_mut(|own| unsafe { own.replace(pooled_vec()) });
        let added = &mut self.members.lock().added;
        first.append(added);
        *added = first;
    }

    /// Calls `wait` with the records added so far, then `done` with each, under the lock, and again
    /// with those added meanwhile, until there are none. The process aborts if either unwinds.
    #[inline]
    pub(crate) fn drain(&self, mut wait: impl FnMut(&[JobRef]), mut done: impl FnMut(&JobRef)) {
        let guard = AbortOnUnwind;
        if self.opener.is_some() {
            self.share();
        }
        let mut round = pooled_vec();
        loop {
            let mut members = self.members.lock();
            members.awaited = NONE;
            round.iter().for_each(&mut done);
            round.clear();
            if members.added.is_empty() {
                break;
            }
            mem::swap(&mut round, &mut members.added);
            members.awaited = round.as_slice();
            drop(members);
            wait(&round);
        }
        mem::forget(guard);
    }

    /// Visits the newest first. Background jobs count only once the wait for them has begun.
    pub(super) fn for_each(&self, mut visit: impl FnMut(&JobRef)) {
        let members = self.members.lock();
        members.added.iter().rev().filter(|job| !job.state().is_background()).for_each(&mut visit);
        // SAFETY: `drain` leaves a round untouched until it has replaced the pointer, under the
        // lock.
        unsafe { &*members.awaited }.iter().rev().for_each(visit);
    }
}

#[inline(always)]
fn push(added: &mut PooledVec<JobRef>, record: JobRef, matters: impl Fn(&JobRef) -> bool) {
    if added.len() == added.capacity() {
        sweep(added, matters);
    }
    added.push(record);
}

#[cold]
fn sweep(added: &mut PooledVec<JobRef>, matters: impl Fn(&JobRef) -> bool) {
    let interval = (2 * added.len()).clamp(FIRST_SWEEP, USUAL_SWEEP);
    added.retain(|job| {
        job.prefetch_later_record();
        !job.is_finished() || matters(job)
    });
    // At least half is free afterwards, which spreads the sweep over as many jobs.
    added.reserve(added.len().max(interval));
}
