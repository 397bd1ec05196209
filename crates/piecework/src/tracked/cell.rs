//! The heap cell that holds a tracked value, and keeps it alive for the jobs that use it.
//!
//! It is reference counted, with a twist that keeps the scheduling thread off the count's cache
//! line. Uses are *issued* by the owner, who only tallies them in its own memory. Each use subtracts
//! one from the balance when it ends, and the owner adds its tally when it goes. Until then the
//! balance is never positive, so it comes to zero from above once: after the last of them all.
#![allow(unsafe_code)]

use std::borrow::{Borrow, BorrowMut};
use std::cell::UnsafeCell;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::AcqRel;

use piecework_core::drop_with_care;
use piecework_core::sync::AtomicU64;

use crate::gathering::Parts;

pub(super) struct Header {
    balance: AtomicU64,
    free: unsafe fn(NonNull<Header>),
}

#[repr(C)]
pub(super) struct Cell<T> {
    header: Header,
    /// `None` until the job behind `schedule_value` has returned.
    value: UnsafeCell<Option<T>>,
    parts: UnsafeCell<Parts<T>>,
}

impl<T> Cell<T> {
    pub(super) fn new(value: Option<T>) -> Self {
        let header = Header { balance: AtomicU64::new(0), free: |_| () };
        Self { header, value: UnsafeCell::new(value), parts: UnsafeCell::default() }
    }

    pub(super) fn value(&mut self) -> &mut Option<T> {
        self.value.get_mut()
    }
}

/// A cell, with whatever says what becomes of it after its last use.
///
/// # Safety
///
/// The type starts with a `Cell<Self::Value>`.
pub(super) unsafe trait Owned: Send + 'static {
    type Value: Send + Sync + 'static;

    fn release(self: Box<Self>) {
        drop_with_care(self);
    }
}

// SAFETY: it is one.
unsafe impl<T: Send + Sync + 'static> Owned for Cell<T> {
    type Value = T;
}

/// Starts to count a cell's uses. Its owner must call [`disown`] once.
pub(super) fn share<C: Owned>(cell: Box<C>) -> NonNull<Header> {
    /// # Safety
    ///
    /// `header` came from `share::<C>`, and nobody will use it again.
    unsafe fn free<C: Owned>(header: NonNull<Header>) {
        // SAFETY: the caller's promise.
        unsafe { Box::from_raw(header.cast::<C>().as_ptr()) }.release();
    }

    let mut header = NonNull::from(Box::leak(cell)).cast::<Header>();
    // SAFETY: a cell starts with its header, and the box was ours. Its balance is zero, whether it
    // is new or has been released.
    unsafe { header.as_mut() }.free = free::<C>;
    header
}

/// # Safety
///
/// The caller gives up a use (`change` is -1) or its ownership (`change` is its tally).
#[inline]
unsafe fn settle(header: NonNull<Header>, change: u64) {
    // SAFETY: the caller's share keeps the cell alive up to this step. If it was the last share,
    // the step has acquired all that the others did, and the cell is ours to free.
    unsafe {
        if (*header.as_ptr()).balance.fetch_add(change, AcqRel).wrapping_add(change) == 0 {
            (header.as_ref().free)(header);
        }
    }
}

/// # Safety
///
/// The caller is the owner, has made `issued` uses in all, and does not use the cell again.
pub(super) unsafe fn disown(header: NonNull<Header>, issued: u64) {
    // SAFETY: the caller's promise.
    unsafe { settle(header, issued) }
}

/// Keeps a cell alive for one scheduled job.
#[derive(Debug)]
pub struct Use(NonNull<Header>);

// SAFETY: all that a use can do is drop the value, which `Owned` requires to be `Send`.
unsafe impl Send for Use {}

impl Use {
    /// # Safety
    ///
    /// The cell's owner counts this use in its tally before it calls [`disown`].
    #[inline]
    pub(super) unsafe fn issue(header: NonNull<Header>) -> Self {
        Self(header)
    }
}

impl Drop for Use {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this is one use, and it ends here.
        unsafe { settle(self.0, u64::MAX) }
    }
}

/// A job's way to a tracked value. It neither keeps the cell alive nor orders access to it.
#[derive(Debug)]
pub struct CellPtr<T>(NonNull<Cell<T>>);

// SAFETY: only `share` gives out cells, and it requires `T: Send + Sync`.
unsafe impl<T> Send for CellPtr<T> {}

/// Jobs are skipped when the producer of a value has failed, so none should see this.
const NO_VALUE: &str = "a tracked value is used only after it has been produced";

impl<T> CellPtr<T> {
    /// # Safety
    ///
    /// `header` came from `share`, of a cell of `T`.
    #[inline]
    pub(super) unsafe fn new(header: NonNull<Header>) -> Self {
        Self(header.cast())
    }

    /// # Safety
    ///
    /// For `'a`, the cell is alive and nobody writes it.
    #[inline]
    pub(crate) unsafe fn read<'a, U: ?Sized>(&self) -> &'a U
    where
        T: Borrow<U> + 'a,
    {
        // SAFETY: the caller's promise.
        unsafe { &*self.0.as_ref().value.get() }.as_ref().expect(NO_VALUE).borrow()
    }

    /// # Safety
    ///
    /// For `'a`, the cell is alive and nobody else uses it.
    #[inline]
    pub(crate) unsafe fn write<'a, U: ?Sized>(&self) -> &'a mut U
    where
        T: BorrowMut<U> + 'a,
    {
        // SAFETY: the caller's promise.
        unsafe { self.slot() }.as_mut().expect(NO_VALUE).borrow_mut()
    }

    /// The value, which may not have been produced.
    ///
    /// # Safety
    ///
    /// As for [`Self::write`].
    #[inline]
    pub(crate) unsafe fn slot<'a>(&self) -> &'a mut Option<T> {
        // SAFETY: the caller's promise.
        unsafe { &mut *self.0.as_ref().value.get() }
    }

    /// The value, and the parts that were last gathered into it.
    ///
    /// # Safety
    ///
    /// As for [`Self::write`].
    #[inline]
    pub(crate) unsafe fn gather<'a>(&self) -> (&'a mut T, &'a mut Parts<T>) {
        // SAFETY: the caller's promise.
        let (value, parts) =
            unsafe { (&mut *self.0.as_ref().value.get(), &mut *self.0.as_ref().parts.get()) };
        (value.as_mut().expect(NO_VALUE), parts)
    }
}
