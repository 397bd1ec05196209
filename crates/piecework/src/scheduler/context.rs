//! What the calling thread is in the middle of: which job, and for which pool.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr;

use super::{JobRef, Label, PoolId};
use crate::sync::local;

local! {
    static CURRENT: Cell<*const Context<'static>> = Cell::new(ptr::null());
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Context<'a> {
    /// The innermost record that this thread is running. A job that is `run` has none of its own.
    pub(crate) record: Option<&'a JobRef>,
    /// The innermost job, whether or not it has a record.
    pub(crate) label: Option<&'a Label>,
    /// Where new jobs go. `None` stands for the default pool.
    pub(crate) pool: Option<PoolId>,
    /// The record whose handle can cancel the innermost job.
    pub(crate) cancellable: Option<&'a JobRef>,
    /// Set where a job overrides the background priority that it would inherit.
    pub(crate) urgent: bool,
}

impl Context<'_> {
    #[inline]
    pub(crate) fn with<R>(f: impl FnOnce(&Context<'_>) -> R) -> R {
        const OUTSIDE: &Context<'static> =
            &Context { record: None, label: None, pool: None, cancellable: None, urgent: false };
        // SAFETY: the pointer is null, or was set by a call of `enter` that is further up this
        // thread's stack and borrows the context. `f` cannot keep the reference.
        f(unsafe { CURRENT.with(Cell::get).as_ref() }.unwrap_or(OUTSIDE))
    }

    /// Makes this the thread's context while `f` runs.
    #[inline]
    pub(crate) fn enter<R>(&self, f: impl FnOnce() -> R) -> R {
        struct Restore(*const Context<'static>);

        impl Drop for Restore {
            #[inline]
            fn drop(&mut self) {
                CURRENT.with(|current| current.set(self.0));
            }
        }

        let _restore = Restore(CURRENT.with(|current| current.replace(ptr::from_ref(self).cast())));
        f()
    }

    /// Whether work that starts here yields to other work. A lift can change the answer.
    #[inline]
    pub(crate) fn is_background(&self) -> bool {
        !self.urgent && self.record.is_some_and(|record| record.state().is_background())
    }

    #[inline]
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancellable.is_some_and(|record| record.state().is_cancelled())
    }
}

/// Fails the current job with a message that names it, for the panic hook's sake.
#[cold]
#[track_caller]
pub(crate) fn misuse(problem: std::fmt::Arguments<'_>) -> ! {
    match Context::with(|context| context.label.map(|label| label.name.clone())) {
        Some(name) => panic!("in job {name}, {problem}"),
        None => panic!("{problem}"),
    }
}
