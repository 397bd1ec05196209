//! Closures as jobs.
#![allow(unsafe_code)]

use std::panic::Location;
use std::sync::Arc;

use piecework_core::hosted;
use piecework_core::{Cancelled, JobRef, Payload, Prerequisites, Unpublished};

use crate::latch::Ticket;
use crate::place::Level;
use crate::registry::{Registry, label};
use crate::slots::Borrower;

/// Has the current pool run `func`, and returns at once.
///
/// Its panic goes to the pool's [`panic_handler`](crate::ThreadPoolBuilder::panic_handler), and
/// aborts the process if there is none.
#[track_caller]
pub fn spawn<F: FnOnce() + Send + 'static>(func: F) {
    let location = Location::caller();
    Registry::with_current(|registry| spawn_in(registry, location, func));
}

/// The same as [`spawn`]: Piecework's workers start jobs in the order in which they came.
#[track_caller]
pub fn spawn_fifo<F: FnOnce() + Send + 'static>(func: F) {
    spawn(func);
}

pub(crate) fn spawn_in(
    registry: &Arc<Registry>,
    location: &'static Location<'static>,
    func: impl FnOnce() + Send + 'static,
) {
    let (own, lifeline) = (Arc::clone(registry), registry.lifeline());
    let task = move || {
        own.run(Some(Level::Top), Borrower::ANYONE, || own.catch_for_handler(func));
        drop(lifeline);
    };
    schedule_detached(registry, "rayon spawn", location, task);
}

pub(crate) fn schedule_detached(
    registry: &Registry,
    name: &'static str,
    location: &'static Location<'static>,
    work: impl FnOnce() + Send + 'static,
) {
    // SAFETY: it borrows nothing.
    let job = || unsafe { schedule(name, location, None, work) };
    piecework_core::Context::in_pool(registry.pool.id(), job);
}

/// Schedules `work` in the current Piecework pool. This does not unwind.
///
/// # Safety
///
/// What `work` borrows stays valid until the job has finished or been evicted, or the ticket's latch
/// has opened.
#[inline]
pub(crate) unsafe fn schedule(
    name: &'static str,
    location: &'static Location<'static>,
    ticket: Option<Ticket>,
    work: impl FnOnce() + Send,
) -> JobRef {
    let (none, call) = (&mut Prerequisites::default(), Call { work: Some(work), _ticket: ticket });
    // SAFETY: the caller's promise.
    hosted::schedule(unsafe { Unpublished::job(label(name, location), none, call) })
}

/// The ticket comes last, so that it outlives the work.
struct Call<F> {
    work: Option<F>,
    _ticket: Option<Ticket>,
}

impl<F: FnOnce() + Send> Payload for Call<F> {
    unsafe fn run(&mut self) -> Result<(), Cancelled> {
        self.work.take().expect("a job runs once")();
        Ok(())
    }
}
