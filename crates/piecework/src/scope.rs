//! Scheduling jobs that borrow.
#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::ptr;

use piecework_core::JobRef;

use crate::JobError;

/// Where [`Job::schedule_in`](crate::Job::schedule_in) puts jobs that borrow. See [`scope`].
#[repr(transparent)]
pub struct Scope<'scope, 'env: 'scope> {
    inner: piecework_core::scope::Scope<'scope>,
    /// Both are invariant, so that neither can shrink to let in a shorter borrow.
    _scope: PhantomData<&'scope mut &'scope ()>,
    _env: PhantomData<&'env mut &'env ()>,
}

/// Calls `body` with a scope whose jobs may borrow from outside it, and waits for them all.
///
/// ```
/// use piecework::prelude::*;
///
/// let (mut evens, mut odds) = (vec![0; 100], vec![0; 100]);
/// piecework::scope(|scope| {
///     for_each((.., &mut evens), |(i, even)| *even = 2 * i).schedule_in(scope);
///     for_each((.., &mut odds), |(i, odd)| *odd = 2 * i + 1).schedule_in(scope);
/// });
/// assert_eq!((evens[7], odds[7]), (14, 15));
/// ```
///
/// # Panics
///
/// After the wait, it resumes a panic of `body`. Otherwise it panics with the failure of the first
/// of its jobs that panicked, was cancelled or was skipped, unless the program has been given that
/// failure since the scope began, as by [`JobHandle::join`](crate::JobHandle::join).
#[track_caller]
pub fn scope<'env, R>(body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> R) -> R {
    let (value, failed) = piecework_core::scope::scope(|inner| {
        // Jobs keep this reference after `body` has returned, so it must be to the scheduler's own
        // scope, which lasts until they have finished.
        // SAFETY: `Scope` is a transparent wrapper.
        body(unsafe { &*ptr::from_ref(inner).cast::<Scope<'_, 'env>>() })
    });
    if let Some(job) = &failed
        && let Some(Err(failure)) = job.outcome()
    {
        JobError::report(job, failure).raise();
    }
    value
}

impl Scope<'_, '_> {
    /// The scope does not end before this job has.
    #[inline]
    pub(crate) fn adopt(&self, job: JobRef) {
        self.inner.adopt(job);
    }
}

impl fmt::Debug for Scope<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").finish_non_exhaustive()
    }
}
