//! What the calling thread is in the middle of: which job, and for which pool.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr;

use crate::failure::AbortOnUnwind;
use crate::label::Label;
use crate::offers;
use crate::record::JobRef;
use crate::route::{PoolId, Priority};
use crate::sync::local;

local! {
    static CURRENT: Cell<*const Context<'static>> = Cell::new(ptr::null());
}

pub(crate) type Group<'a> = dyn Fn(&JobRef) + Sync + 'a;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The innermost record that this thread is running. A job that is `run` has none of its own.
    pub(crate) record: Option<&'a JobRef>,
    /// The innermost job, whether or not it has a record.
    pub(crate) label: Option<&'a Label>,
    /// Where new jobs go. `None` stands for the default pool.
    pub(crate) pool: Option<PoolId>,
    /// The innermost job that was scheduled, and so has a handle that can cancel it.
    pub(crate) scheduled: Option<&'a JobRef>,
    /// That job, if loops that start here stop when it is cancelled.
    pub(crate) cancellable: Option<&'a JobRef>,
    /// Is told of each job that is scheduled from here.
    pub(crate) group: Option<&'a Group<'a>>,
    /// What a job that is `run` has asked for, which holds if it is above the record's priority.
    pub(crate) least_priority: Priority,
}

impl<'a> Context<'a> {
    pub(crate) const OUTSIDE: Self = Self {
        record: None,
        label: None,
        pool: None,
        scheduled: None,
        cancellable: None,
        group: None,
        least_priority: Priority::Background,
    };

    #[inline]
    pub(crate) fn of_job(record: &'a JobRef) -> Self {
        let (label, pool, record) = (Some(record.label()), record.pool(), Some(record));
        Self { record, label, pool, scheduled: record, cancellable: record, ..Self::OUTSIDE }
    }

    #[inline]
    pub(crate) fn with<R>(f: impl FnOnce(&Context<'_>) -> R) -> R {
        // SAFETY: the pointer is null, or was set by a call of `enter` that is further up this
        // thread's stack and borrows the context. `f` cannot keep the reference.
        f(unsafe { CURRENT.with(Cell::get).as_ref() }.unwrap_or(&Context::OUTSIDE))
    }

    /// Makes this the thread's context while `f` runs.
    #[inline]
    pub(crate) fn enter<R>(&self, f: impl FnOnce() -> R) -> R {
        let _outer = Outer(replace_current(ptr::from_ref(self).cast()));
        f()
    }

    /// Sends new jobs to `pool` while `f` runs.
    #[inline]
    pub fn in_pool<R>(pool: PoolId, f: impl FnOnce() -> R) -> R {
        offers::reconsider();
        Self::with(|outer| Context { pool: Some(pool), ..*outer }.enter(f))
    }

    /// Calls `add` with each job that is scheduled while `f` runs, but not with those that such jobs
    /// schedule. The process aborts if `add` unwinds.
    pub fn in_group<R>(add: &(dyn Fn(&JobRef) + Sync), f: impl FnOnce() -> R) -> R {
        Self::with(|outer| {
            let add_to_all = |job: &JobRef| {
                let guard = AbortOnUnwind;
                add(job);
                std::mem::forget(guard);
                outer.group.inspect(|add_to_outer| add_to_outer(job));
            };
            Context { group: Some(&add_to_all), ..*outer }.enter(f)
        })
    }

    /// The priority of work that starts here. A lift can raise it.
    #[inline]
    pub(crate) fn priority(&self) -> Priority {
        let inherited = self.record.map_or(Priority::Normal, |record| record.route().priority);
        inherited.max(self.least_priority)
    }

    #[inline]
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancellable.is_some_and(|record| record.state().is_cancelled())
    }
}

/// Becomes the thread's context again when it is dropped.
struct Outer(*const Context<'static>);

impl Drop for Outer {
    #[inline]
    fn drop(&mut self) {
        replace_current(self.0);
    }
}

#[inline]
fn replace_current(context: *const Context<'static>) -> *const Context<'static> {
    CURRENT.with(|current| current.replace(context))
}

/// Whether the innermost scheduled job was asked to stop. If so, it will end as cancelled.
#[inline]
pub fn is_cancelled() -> bool {
    Context::with(|context| context.scheduled.is_some_and(JobRef::tell_if_cancelled))
}

/// Fails the current job with a message that names it, for the panic hook's sake.
#[cold]
#[track_caller]
pub fn misuse(problem: std::fmt::Arguments<'_>) -> ! {
    match Context::with(|context| context.label.map(|label| label.name.clone())) {
        Some(name) => panic!("in job {name}, {problem}"),
        None => panic!("{problem}"),
    }
}
