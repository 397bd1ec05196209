//! The jobs of one scope.
//!
//! A job that opens a scope needs the scope's jobs from the moment they are scheduled, long before
//! it starts to wait for them. Showing them at once lets that job's own waiters take the oldest,
//! which in a recursion is the largest.
#![allow(unsafe_code)]

use std::mem;

use super::JobRef;
use crate::blocks::{Blocks, PooledVec, pooled_vec};
use crate::scheduler::AbortOnUnwind;
use crate::sync::Mutex;

/// How many jobs a group takes before it first looks for finished ones to forget.
const FIRST_SWEEP: usize = 8;
/// Later sweeps are this far apart, so that few of the records they touch are in a worker's hands.
const USUAL_SWEEP: usize = 1024;

const NONE: &[JobRef] = &[];

pub(crate) struct Group(Mutex<Members>);

struct Members {
    /// In the order of scheduling.
    added: PooledVec<JobRef>,
    /// Those that `drain` has taken out, and is waiting for.
    awaited: *const [JobRef],
}

// SAFETY: the pointer stands for a `&[JobRef]`, which is `Send`.
unsafe impl Send for Members {}

impl Group {
    #[inline]
    pub(crate) fn new() -> Self {
        Self(Mutex::new(Members {
            added: PooledVec::with_capacity_in(FIRST_SWEEP, Blocks),
            awaited: NONE,
        }))
    }

    /// Now and then this forgets the finished records that `matters` rejects.
    #[inline]
    pub(crate) fn add(&self, record: JobRef, matters: impl Fn(&JobRef) -> bool) {
        let added = &mut self.0.lock().added;
        if added.len() == added.capacity() {
            sweep(added, matters);
        }
        added.push(record);
    }

    /// Calls `wait` with the records added so far, then `done` with each, under the lock, and again with those
    /// added meanwhile, until there are none. The process aborts if either unwinds.
    #[inline]
    pub(crate) fn drain(&self, mut wait: impl FnMut(&[JobRef]), mut done: impl FnMut(&JobRef)) {
        let guard = AbortOnUnwind;
        let mut round = pooled_vec();
        loop {
            let mut members = self.0.lock();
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
        let members = self.0.lock();
        members.added.iter().rev().filter(|job| !job.state().is_background()).for_each(&mut visit);
        // SAFETY: `drain` leaves a round untouched until it has replaced the pointer, under the
        // lock.
        unsafe { &*members.awaited }.iter().rev().for_each(visit);
    }
}

fn sweep(added: &mut PooledVec<JobRef>, matters: impl Fn(&JobRef) -> bool) {
    let interval = (2 * added.len()).clamp(FIRST_SWEEP, USUAL_SWEEP);
    added.retain(|job| !job.is_finished() || matters(job));
    // At least half is free afterwards, which spreads the sweep over as many jobs.
    added.reserve(added.len().max(interval));
}
