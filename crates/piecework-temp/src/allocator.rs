//! A [`Temp`] as an allocator for collections.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::ptr::NonNull;

use allocator_api2::alloc::{AllocError, Allocator};

use super::Temp;

type Allocation = Result<NonNull<[u8]>, AllocError>;

/// The allocator of our own collections. It is private so that allocator-api2 stays out of the
/// public interface unless its feature is on.
#[derive(Clone, Copy)]
pub(super) struct Scratch<'t>(pub &'t Temp);

impl Scratch<'_> {
    /// # Safety
    ///
    /// `start` is a live allocation from this `Temp`, with the layout `old`.
    #[inline]
    unsafe fn reallocate(self, start: NonNull<u8>, old: Layout, new: Layout) -> Allocation {
        let in_place = old.size() != 0
            && new.size() != 0
            && start.addr().get() & (new.align() - 1) == 0
            // SAFETY: the caller's promise, and a layout's size fits an `isize`.
            && (unsafe { self.0.arena().resize(self.0.depth, start, old.size(), new.size()) }
                || new.size() <= old.size());
        if in_place {
            return Ok(NonNull::slice_from_raw_parts(start, new.size()));
        }
        let moved = self.allocate(new)?;
        // SAFETY: both allocations are live, so they do not overlap, and each has this many bytes.
        // The old one is then no longer used.
        unsafe {
            start.copy_to_nonoverlapping(moved.cast(), old.size().min(new.size()));
            self.deallocate(start, old);
        }
        Ok(moved)
    }
}

// SAFETY: memory lasts until the `Temp`'s scope ends, which is after every borrow of the `Temp`,
// and copies of a `Scratch` share one `Temp`.
unsafe impl Allocator for Scratch<'_> {
    #[inline]
    fn allocate(&self, layout: Layout) -> Allocation {
        let start = self.0.arena().allocate(self.0.depth, layout).ok_or(AllocError)?;
        Ok(NonNull::slice_from_raw_parts(start, layout.size()))
    }

    #[inline]
    unsafe fn deallocate(&self, start: NonNull<u8>, layout: Layout) {
        if layout.size() != 0 {
            // SAFETY: the caller gives up a live allocation from this `Temp`.
            unsafe { self.0.arena().resize(self.0.depth, start, layout.size(), 0) };
        }
    }

    #[inline]
    unsafe fn grow(&self, start: NonNull<u8>, old: Layout, new: Layout) -> Allocation {
        // SAFETY: the caller makes the same promise.
        unsafe { self.reallocate(start, old, new) }
    }

    #[inline]
    unsafe fn shrink(&self, start: NonNull<u8>, old: Layout, new: Layout) -> Allocation {
        // SAFETY: the caller makes the same promise.
        unsafe { self.reallocate(start, old, new) }
    }
}

/// Lets collections that take an allocator-api2 0.2 allocator live in Temp memory: pass `temp`.
#[cfg(feature = "allocator-api2-02")]
// SAFETY: every call goes to `Scratch`. A `Temp` is only ever lent, so it cannot be moved.
unsafe impl Allocator for Temp {
    #[inline]
    fn allocate(&self, layout: Layout) -> Allocation {
        Scratch(self).allocate(layout)
    }

    #[inline]
    unsafe fn deallocate(&self, start: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller makes the same promise.
        unsafe { Scratch(self).deallocate(start, layout) }
    }

    #[inline]
    unsafe fn grow(&self, start: NonNull<u8>, old: Layout, new: Layout) -> Allocation {
        // SAFETY: the caller makes the same promise.
        unsafe { Scratch(self).reallocate(start, old, new) }
    }

    #[inline]
    unsafe fn shrink(&self, start: NonNull<u8>, old: Layout, new: Layout) -> Allocation {
        // SAFETY: the caller makes the same promise.
        unsafe { Scratch(self).reallocate(start, old, new) }
    }
}
