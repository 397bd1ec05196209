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
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashTable;

use super::JobRef;
use super::set::hash;
use crate::failure::{AbortOnUnwind, Failure, ReportCount};
use crate::memory::{Pooled, PooledVec};
use crate::route::Priority;
use crate::sync::{AtomicUsize, Mutex, UnsafeCell, this_thread};
use crate::tuning::{FIRST_SWEEP, USUAL_SWEEP};

const NONE: &[JobRef] = &[];

pub(crate) struct ScopeJobs {
    /// The opener's mark while it may add to `unshared`. Once cleared it stays so, and therefore the
    /// jobs there were added before any in `shared`.
    sole_adder: AtomicUsize,
    unshared: UnsafeCell<PooledVec<JobRef>>,
    /// `None` for a scope that is shown, and so has no unshared jobs.
    opener: Option<NonZero<usize>>,
    shared: Mutex<Shared>,
    opened: ReportCount,
}

// SAFETY: only the thread that has the opener's mark uses `unshared`.
unsafe impl Sync for ScopeJobs {}

struct Shared {
    /// In the order of scheduling.
    added: PooledVec<JobRef>,
    /// Those that `drain` has taken out, and is waiting for.
    awaited: *const [JobRef],
    /// How many have ever entered either list.
    shown: usize,
}

// SAFETY: the pointer stands for a `&[JobRef]`, which is `Send`.
unsafe impl Send for Shared {}

impl ScopeJobs {
    /// A scope `is_shown` if other threads may visit its jobs.
    #[inline]
    pub(crate) fn new(is_shown: bool) -> Self {
        let opener = (!is_shown).then(this_thread);
        let list = |is_used| PooledVec::with_capacity(if is_used { FIRST_SWEEP } else { 0 });
        Self {
            sole_adder: AtomicUsize::new(opener.map_or(0, NonZero::get)),
            unshared: UnsafeCell::new(list(!is_shown)),
            opener,
            shared: Mutex::new(Shared { added: list(is_shown), awaited: NONE, shown: 0 }),
            opened: ReportCount::now(),
        }
    }

    #[inline(always)]
    pub(crate) fn add(&self, job: JobRef) {
        if self.sole_adder.load(Relaxed) == this_thread().get() {
            // SAFETY: this is the opener's thread, and `push` does not come back here.
            self.unshared.with_mut(|added| self.push(unsafe { &mut *added }, job));
        } else {
            self.add_shared(job);
        }
    }

    #[inline(never)]
    fn add_shared(&self, job: JobRef) {
        let mut shared = self.shared.lock();
        if self.opener.is_some() {
            self.sole_adder.store(0, Relaxed);
        }
        shared.shown += 1;
        self.push(&mut shared.added, job);
    }

    /// Moves the opener's own jobs in front of the others.
    fn share(&self) {
        assert_eq!(self.opener, Some(this_thread()));
        self.sole_adder.store(0, Relaxed);
        // SAFETY: this is the opener's thread.
        let mut first = self.unshared.with_mut(|own| unsafe { own.replace(PooledVec::new()) });
        let added = &mut self.shared.lock().added;
        first.append(added);
        *added = first;
    }

    /// Calls `wait` with the jobs added so far, and again with those added meanwhile, until there
    /// are none. The process aborts if it unwinds.
    ///
    /// Returns the first job whose failure the program has not been given since the scope opened.
    #[inline]
    pub(crate) fn drain(&self, mut wait: impl FnMut(&[JobRef])) -> Option<JobRef> {
        let guard = AbortOnUnwind;
        if self.opener.is_some() {
            self.share();
        }
        let (mut round, mut failed) = (PooledVec::new(), PooledVec::new());
        loop {
            let mut shared = self.shared.lock();
            shared.awaited = NONE;
            for job in round.iter().filter(|job| self.unreported_failure(job).is_some()) {
                self.push(&mut failed, job.clone());
            }
            round.clear();
            if shared.added.is_empty() {
                break;
            }
            mem::swap(&mut round, &mut shared.added);
            shared.awaited = round.as_slice();
            shared.shown += round.len();
            drop(shared);
            wait(&round);
        }
        mem::forget(guard);
        failed.iter().find(|job| self.unreported_failure(job).is_some()).cloned()
    }

    /// Visits the newest first, and as many as `unseen` makes of how many there have ever been.
    /// Background jobs count only once the wait for them has begun.
    pub(super) fn for_each(
        &self,
        unseen: impl FnOnce(usize) -> usize,
        mut visit: impl FnMut(&JobRef),
    ) {
        let shared = self.shared.lock();
        let added = shared.added.iter().rev();
        let added = added.map(|job| (job.route().priority > Priority::Background).then_some(job));
        // SAFETY: `drain` leaves a round untouched until it has replaced the pointer, under the
        // lock.
        let awaited = unsafe { &*shared.awaited }.iter().rev().map(Some);
        added.chain(awaited).take(unseen(shared.shown)).flatten().for_each(&mut visit);
    }

    /// A report from before the scope does not count: it said nothing of the jobs skipped now.
    #[inline]
    fn unreported_failure<'a>(&self, job: &'a JobRef) -> Option<&'a Failure> {
        job.outcome()?.err().filter(|failure| !failure.is_reported_since(self.opened))
    }

    #[inline(always)]
    fn push(&self, jobs: &mut PooledVec<JobRef>, job: JobRef) {
        if jobs.len() == jobs.capacity() {
            self.sweep(jobs);
        }
        jobs.push(job);
    }

    /// Forgets the finished jobs that the scope will never raise. It raises only its first failure,
    /// so that is all but one job for each root cause, and all after one that nobody can ask about.
    #[cold]
    fn sweep(&self, jobs: &mut PooledVec<JobRef>) {
        let interval = (2 * jobs.len()).clamp(FIRST_SWEEP, USUAL_SWEEP);
        let (mut roots, mut is_decided) = (HashTable::new_in(Pooled), false);
        let matters: &mut dyn FnMut(&JobRef, &Failure) -> bool = &mut |job, failure| {
            // In this order, since a program may ask about a failure and then drop its handle.
            let is_out_of_reach = job.has_references(1) && failure.is_unique();
            let root = failure.address();
            let matters = !is_decided
                && !failure.is_reported_since(self.opened)
                && roots.find(hash(root), |&known| known == root).is_none();
            if matters {
                roots.insert_unique(hash(root), root, |&known| hash(known));
                is_decided = is_out_of_reach;
            }
            matters
        };
        jobs.retain(|job| job.outcome().is_none_or(|end| end.is_err_and(|it| matters(job, it))));
        // At least half is free afterwards, which spreads the sweep over as many jobs.
        jobs.reserve(jobs.len().max(interval));
    }
}
