//! A job that has been given its arguments, and the ways to start it.

mod batching;
mod closures;
mod declared;
mod generated;
mod local;
mod options;
mod parallel;
mod recover;
mod search;
mod work;

use std::borrow::Cow;

pub use closures::{for_each, job, job_with};
pub use declared::once;
pub use generated::{batched, each};
pub use local::Local;
pub use search::find_map;

use crate::{JobError, JobHandle, Priority, Scope, Tracked};

/// A job that has its arguments and has not been started.
///
/// [`#[job]`](macro@crate::job) functions and the closure forms [`job`](fn@job), [`job_with`] and
/// [`for_each`] return one. `'env` is how long its plain borrows last; tracked arguments are
/// borrowed only until it is scheduled. The trait is sealed.
///
/// A function of yours that returns a job is written like this:
///
/// ```
/// use piecework::prelude::*;
///
/// fn cool(heat: &mut Tracked<Vec<f32>>) -> impl Job<'static, Output = ()> + '_ {
///     for_each(heat, |heat| *heat *= 0.5).named("cool")
/// }
///
/// let mut heat = Tracked::new(vec![8.0]);
/// cool(&mut heat).schedule();
/// assert_eq!(*heat.get(), [4.0]);
/// ```
#[must_use = "a job does nothing until it is scheduled or run"]
pub trait Job<'env>: Sized + sealed::Sealed {
    /// What the job returns.
    type Output;

    /// Has the job start after another, and be skipped if that fails. It can be repeated.
    #[must_use]
    fn after(self, prerequisite: &JobHandle) -> Self;

    /// Has a parallel job run in batches of this many calls. The last may be short.
    ///
    /// The default needs no tuning. This is for a `#[batch]` body that needs a size. A size of 1 says that each call is a
    /// task: the job is then offered to other threads at once, however short its last run was.
    ///
    /// # Panics
    ///
    /// If `calls` is 0.
    #[track_caller]
    #[must_use]
    fn batch_size(self, calls: usize) -> Self;

    /// Has a parallel job run on at most this many threads at once.
    ///
    /// # Panics
    ///
    /// If `threads` is 0.
    #[track_caller]
    #[must_use]
    fn max_threads(self, threads: usize) -> Self;

    /// Names the job in errors and traces. The default is the name of its function.
    #[must_use]
    fn named(self, name: impl Into<Cow<'static, str>>) -> Self;

    /// Sets the job's priority. The default is that of the job that schedules it.
    #[must_use]
    fn priority(self, priority: Priority) -> Self;

    /// Has the job start as soon as it may, and returns at once.
    #[track_caller]
    fn schedule(self) -> JobHandle
    where
        'env: 'static, // a job with plain borrows needs `.run()`, or `.schedule_in(scope)`
        (): sealed::Nothing<Self::Output>;

    /// Schedules a job that returns a value. Later jobs can take that as an argument at once.
    #[must_use = "this is the job's result"]
    #[track_caller]
    fn schedule_value(self) -> Tracked<Self::Output>
    where
        'env: 'static, // a job with plain borrows needs `.run()`
        Self::Output: Send + Sync + 'static;

    /// Schedules a job that borrows from outside a [`scope`](crate::scope).
    #[track_caller]
    fn schedule_in<'scope>(self, scope: &'scope Scope<'scope, '_>) -> JobHandle
    where
        'env: 'scope,
        (): sealed::Nothing<Self::Output>;

    /// Schedules a job that borrows from outside a [`scope`](crate::scope) and returns a value, which
    /// may outlive the scope.
    #[must_use = "this is the job's result"]
    #[track_caller]
    fn schedule_value_in<'scope>(self, scope: &'scope Scope<'scope, '_>) -> Tracked<Self::Output>
    where
        'env: 'scope,
        Self::Output: Send + Sync + 'static;

    /// Waits for the job's prerequisites, runs it now, and returns its result.
    ///
    /// It starts on the calling thread. Others join a parallel job if it is long enough to gain.
    ///
    /// # Panics
    ///
    /// With the message of the [`JobError`], if the job or a prerequisite fails.
    #[track_caller]
    fn run(self) -> Self::Output;

    /// As [`run`](Self::run), but it returns a failure, and stops when the job around it is
    /// cancelled. That job then ends as cancelled.
    ///
    /// ```
    /// use piecework::{JobError, prelude::*};
    ///
    /// fn erode(heights: &mut [f32]) -> Result<(), JobError> {
    ///     (0..100).try_for_each(|_| for_each(&mut *heights, |height| *height *= 0.99).try_run())
    /// }
    ///
    /// let mut terrain = Tracked::new(vec![1.0; 1000]);
    /// job_with(&mut terrain, |heights| _ = erode(heights)).schedule().cancel();
    /// ```
    ///
    /// # Errors
    ///
    /// If the job or a prerequisite fails, or the job around it is cancelled.
    #[track_caller]
    fn try_run(self) -> Result<Self::Output, JobError>;
}

mod sealed {
    pub trait Sealed {}

    /// The output is a parameter so that it can be inferred, for a closure that only panics.
    #[diagnostic::on_unimplemented(
        message = "this job returns `{Output}`, which would be lost",
        label = "needs a job that returns nothing",
        note = "`.schedule_value()` keeps the result in a `Tracked`, and `.run()` returns it"
    )]
    pub trait Nothing<Output> {}

    #[diagnostic::do_not_recommend]
    impl Nothing<()> for () {}
}
