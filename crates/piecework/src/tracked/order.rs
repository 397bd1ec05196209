//! Order inference: which jobs a container's next user must follow.
//!
//! The borrow checker does half of the work. A job borrows its containers until it is scheduled, so
//! no writer is scheduled while another thread is scheduling a reader, and a job's prerequisites
//! always exist before it does, which rules out cycles.
#![allow(unsafe_code)]

use std::panic::Location;
use std::ptr::NonNull;

use piecework_core::memory::PooledVec;
use piecework_core::sync::Mutex;
use piecework_core::{JobRef, JobSet, Link, Prerequisites, WeightedRef, wait};

use super::cell::{self, Header, Owned, Use};
use crate::trace::order::{self as trace, Origin};

/// The part of a `Tracked` that does not depend on its type. It owns the cell.
#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub struct Order {
    cell: NonNull<Header>,
    writer: Option<WeightedRef>,
    users: Mutex<Users>,
    origin: Origin,
}

#[derive(Default)]
struct Users {
    readers_since_write: JobSet,
    /// How many [`Use`]s of the cell there have ever been.
    issued: u64,
}

// SAFETY: the pointer serves only to count uses, which is atomic, and to drop a value that is `Send`.
unsafe impl Send for Order {}
// SAFETY: as above.
unsafe impl Sync for Order {}

impl Order {
    #[track_caller]
    pub(super) fn new<C: Owned>(cell: Box<C>) -> Self {
        Self {
            cell: cell::share(cell),
            writer: None,
            users: Mutex::default(),
            origin: Origin::here::<C::Value>(),
        }
    }

    #[inline]
    pub(super) fn cell(&self) -> NonNull<Header> {
        self.cell
    }

    #[inline]
    pub(super) fn writer(&self) -> Option<&JobRef> {
        self.writer.as_deref()
    }

    /// # Safety
    ///
    /// The job follows the writer and the readers, so whatever follows it does too.
    #[inline]
    unsafe fn set_writer(&mut self, job: WeightedRef) {
        self.users.get_mut().readers_since_write.clear();
        self.writer = Some(job);
    }

    pub(super) fn forget_writer(&mut self) {
        assert!(self.writer.as_ref().is_none_or(|writer| writer.is_finished()));
        self.writer = None;
    }

    /// Waits for the writer and the readers.
    #[track_caller]
    pub(super) fn wait_for_users(&mut self, call: &'static str) {
        let readers = &mut self.users.get_mut().readers_since_write;
        let users = self.writer.as_deref().into_iter().chain(readers.iter());
        let unfinished = PooledVec::from_iter(users.filter(|user| !user.is_finished()).cloned());
        if !unfinished.is_empty() {
            let _span = wait::span(call, &unfinished, Location::caller());
            wait::wait_for_all(&unfinished);
        }
        readers.clear();
    }

    /// A reader that has not finished, even after a poll.
    pub(super) fn unfinished_reader(&mut self) -> Option<JobRef> {
        self.users.get_mut().readers_since_write.iter().find_map(wait::unfinished_job)
    }
}

impl Drop for Order {
    fn drop(&mut self) {
        // SAFETY: we are the owner, and `Access::register` has counted every use.
        unsafe { cell::disown(self.cell, self.users.get_mut().issued) }
    }
}

/// The containers that a job has borrowed, each for reading or for writing.
///
/// # Safety
///
/// `follow` adds every job that conflicts with this access, `uses` keeps each container alive, and
/// `register` counts those uses, without unwinding.
pub unsafe trait Access {
    /// Keeps the containers' values alive.
    type Uses: Send + 'static;

    /// Adds the jobs that this one must follow.
    fn follow(&mut self, prerequisites: &mut Prerequisites);

    /// # Safety
    ///
    /// [`Self::register`] is called next, once, with no unwinding between.
    unsafe fn uses(&self) -> Self::Uses;

    /// Notes the job as its containers' latest user.
    ///
    /// # Safety
    ///
    /// The job follows all that [`Self::follow`] added, and owns the [`Self::uses`].
    unsafe fn register(self, job: &mut WeightedRef);

    /// Notes a job that ran on the spot and failed as the writer of what it could write.
    ///
    /// # Safety
    ///
    /// All that [`Self::follow`] added have finished.
    unsafe fn poison(self, failed: &JobRef);
}

// SAFETY: a reader conflicts with the last writer alone.
unsafe impl Access for &Order {
    type Uses = Use;

    #[inline]
    fn follow(&mut self, prerequisites: &mut Prerequisites) {
        trace::reads(&mut prerequisites.trace, &self.origin);
        if let Some(writer) = &self.writer {
            prerequisites.add_weighted(writer, Link::Result);
        }
    }

    #[inline]
    unsafe fn uses(&self) -> Use {
        // SAFETY: `register` counts it, and we borrow the owner until then.
        unsafe { Use::issue(self.cell) }
    }

    unsafe fn register(self, job: &mut WeightedRef) {
        let mut users = self.users.lock();
        users.issued += 1;
        users.readers_since_write.insert(job.split_one());
    }

    unsafe fn poison(self, _: &JobRef) {}
}

/// A container that is borrowed for writing.
///
/// Users can get hold of an access, through the supertraits of a bound. Were this a bare
/// `&mut Order`, they could swap the orders, and so the cells, of containers of different types.
#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub struct Writing<'a> {
    order: &'a mut Order,
    /// How the job depends on the last writer.
    link: Link,
}

impl<'a> Writing<'a> {
    #[inline]
    pub(super) fn new(order: &'a mut Order) -> Self {
        Self { order, link: Link::Result }
    }

    /// Lets the job run after a failed writer, which may have left no value.
    pub(crate) fn despite_failure(self) -> Self {
        Self { link: Link::Order, ..self }
    }
}

// SAFETY: a writer conflicts with the last writer and the readers since.
unsafe impl Access for Writing<'_> {
    type Uses = Use;

    #[inline]
    fn follow(&mut self, prerequisites: &mut Prerequisites) {
        trace::writes(&mut prerequisites.trace, &self.order.origin);
        if let Some(writer) = &self.order.writer {
            prerequisites.add_weighted(writer, self.link);
        }
        self.order.users.get_mut().readers_since_write.precede(prerequisites);
    }

    #[inline]
    unsafe fn uses(&self) -> Use {
        // SAFETY: `register` counts it, and we borrow the owner until then.
        unsafe { Use::issue(self.order.cell) }
    }

    #[inline]
    unsafe fn register(self, job: &mut WeightedRef) {
        self.order.users.get_mut().issued += 1;
        // SAFETY: the caller's promise.
        unsafe { self.order.set_writer(job.split()) }
    }

    unsafe fn poison(self, failed: &JobRef) {
        // SAFETY: the caller's promise.
        unsafe { self.order.set_writer(failed.clone().into()) }
    }
}

// SAFETY: it only forwards.
unsafe impl<A: Access> Access for Option<A> {
    type Uses = Option<A::Uses>;

    fn follow(&mut self, prerequisites: &mut Prerequisites) {
        self.iter_mut().for_each(|access| access.follow(prerequisites));
    }

    unsafe fn uses(&self) -> Self::Uses {
        // SAFETY: the caller's promise.
        self.as_ref().map(|access| unsafe { access.uses() })
    }

    unsafe fn register(self, job: &mut WeightedRef) {
        // SAFETY: the caller's promise.
        self.into_iter().for_each(|access| unsafe { access.register(job) });
    }

    unsafe fn poison(self, failed: &JobRef) {
        // SAFETY: the caller's promise.
        self.into_iter().for_each(|access| unsafe { access.poison(failed) });
    }
}

// SAFETY: it only forwards.
unsafe impl<A: Access> Access for PooledVec<A> {
    type Uses = PooledVec<A::Uses>;

    fn follow(&mut self, prerequisites: &mut Prerequisites) {
        self.iter_mut().for_each(|access| access.follow(prerequisites));
    }

    unsafe fn uses(&self) -> Self::Uses {
        // SAFETY: the caller's promise.
        self.iter().map(|access| unsafe { access.uses() }).collect()
    }

    unsafe fn register(self, job: &mut WeightedRef) {
        // SAFETY: the caller's promise.
        self.into_iter().for_each(|access| unsafe { access.register(job) });
    }

    unsafe fn poison(self, failed: &JobRef) {
        // SAFETY: the caller's promise.
        self.into_iter().for_each(|access| unsafe { access.poison(failed) });
    }
}

macro_rules! access_for_tuple {
    ($($name:ident $index:tt)*) => {
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit, reason = "the empty tuple")]
        // SAFETY: it only forwards.
        unsafe impl<$($name: Access),*> Access for ($($name,)*) {
            type Uses = ($($name::Uses,)*);

            #[inline(always)]
            fn follow(&mut self, prerequisites: &mut Prerequisites) {
                $(self.$index.follow(prerequisites);)*
            }

            #[inline]
            unsafe fn uses(&self) -> Self::Uses {
                // SAFETY: the caller's promise.
                unsafe { ($(self.$index.uses(),)*) }
            }

            #[inline(always)]
            unsafe fn register(self, job: &mut WeightedRef) {
                // SAFETY: the caller's promise.
                unsafe { $(self.$index.register(job);)* }
            }

            unsafe fn poison(self, failed: &JobRef) {
                // SAFETY: the caller's promise.
                unsafe { $(self.$index.poison(failed);)* }
            }
        }
    };
}
access_for_tuple!();
crate::tuples::for_each_tuple!(access_for_tuple);
