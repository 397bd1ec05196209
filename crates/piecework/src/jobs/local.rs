//! Jobs that run only on one thread.
#![allow(unsafe_code)]

use std::any::type_name;
use std::fmt;

use piecework_core::local::LocalJobs;
use piecework_core::{JobRef, Prerequisites, WeightedRef};

use super::Job;
use super::declared::Declared;
use super::work::Once;
use crate::args::{Arguments, Item};
use crate::tracked::Access;

/// Makes jobs that run only on the thread that made it, such as the one that owns the GPU.
///
/// Their closures need not be `Send`, and are dropped on this thread too. They take their place in
/// the order of jobs as any other does. They run when this thread waits for something that needs
/// them, or awaits it, or calls [`run_ready`](Self::run_ready). A poll does not run them.
///
/// Dropping it cancels those that have not started.
///
/// ```
/// use std::{cell::RefCell, rc::Rc};
/// use piecework::{Local, prelude::*};
///
/// let (local, gpu) = (Local::new(), Rc::new(RefCell::new(Vec::new())));
/// let mut vertices = Tracked::new(vec![1.0; 3]);
///
/// for_each(&mut vertices, |x| *x *= 2.0).schedule();
/// let buffer = Rc::clone(&gpu);
/// let upload = local.job_with(&vertices, move |v| buffer.borrow_mut().clone_from(v)).schedule();
///
/// upload.complete();
/// assert_eq!(*gpu.borrow(), [2.0; 3]);
/// ```
#[derive(Default)]
pub struct Local(LocalJobs);

impl Local {
    /// Makes one for the calling thread, which it cannot leave.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// As [`job`](fn@crate::job), for this thread.
    #[inline]
    pub fn job<'env, F, R>(&self, body: F) -> impl Job<'env, Output = R>
    where
        F: FnOnce() -> R + 'env,
    {
        let body = Unsent(body);
        let work = Once { parameters: (), body: Some(move |()| body.into_inner()()) };
        Declared::new(type_name::<F>(), OnThisThread(&self.0), work)
    }

    /// As [`job_with`](crate::job_with), for this thread.
    #[inline]
    pub fn job_with<'env, A, F, R>(&self, arguments: A, body: F) -> impl Job<'env, Output = R>
    where
        A: Arguments<'env>,
        F: FnOnce(Item<'_, A::Parameters>) -> R + 'env,
    {
        let ((access, parameters), body) = (arguments.bind().into_parts(), Unsent(body));
        let body = Some(move |item: Item<'_, A::Parameters>| body.into_inner()(item));
        // Last, since its part in scheduling may run the closure's destructor.
        Declared::new(type_name::<F>(), (access, OnThisThread(&self.0)), Once { parameters, body })
    }

    /// Runs those of its jobs that are ready, and those that become so meanwhile. It waits for none.
    ///
    /// In a pool with no workers, this first runs what they need, as any poll does.
    pub fn run_ready(&self) {
        self.0.run_ready();
    }
}

impl fmt::Debug for Local {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Local").finish_non_exhaustive()
    }
}

/// A closure in a job whose access has an [`OnThisThread`].
struct Unsent<F>(F);

// SAFETY: it is never used or dropped on another thread. Before the job is scheduled, its access is
// not `Send`. Afterwards, the scheduler lets no other thread touch the arguments of a bound job.
unsafe impl<F> Send for Unsent<F> {}

impl<F> Unsent<F> {
    /// A method, so that a closure captures the wrapper and not its field.
    fn into_inner(self) -> F {
        self.0
    }
}

struct OnThisThread<'a>(&'a LocalJobs);

// SAFETY: it covers no container.
unsafe impl Access for OnThisThread<'_> {
    type Uses = ();

    fn follow(&mut self, prerequisites: &mut Prerequisites) {
        prerequisites.add_this_thread();
    }

    unsafe fn uses(&self) {}

    unsafe fn register(self, job: &mut WeightedRef) {
        self.0.adopt(job);
    }

    unsafe fn poison(self, _: &JobRef) {}
}
