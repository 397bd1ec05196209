//! Pooled memory for job records and for the scheduler's own lists.
//!
//! Each thread keeps a few free blocks of each small size, and trades them in batches with a central
//! list. So a warm program never calls the system allocator, and a block that is taken on one
//! thread and freed on another costs no write to a shared cache line of its own.
#![allow(unsafe_code)]

mod cache;
mod central;
mod class;
mod prefetch;
mod slab;
mod vec;

use std::alloc::{Layout, handle_alloc_error};
use std::ptr::NonNull;

use allocator_api2::alloc::{AllocError, Allocator, Global};

pub(crate) use class::Class;
pub use class::LINE;
pub(crate) use prefetch::prefetch_record;
pub use prefetch::{Intent, prefetch};
pub use vec::PooledVec;

/// Takes a block of a layout's class, if this thread has one at hand.
#[inline(always)]
pub(crate) fn try_take(class: Option<Class>) -> Option<NonNull<u8>> {
    class.and_then(cache::take)
}

pub(crate) fn take(layout: Layout) -> NonNull<u8> {
    match Class::of(layout) {
        Some(class) => cache::take(class).unwrap_or_else(|| cache::take_from_central(class)),
        None => Global.allocate(layout).unwrap_or_else(|_| handle_alloc_error(layout)).cast(),
    }
}

/// Gives back a block of a layout that has a class.
///
/// # Safety
///
/// The block was taken for a layout of this class, and is not used again.
#[inline(always)]
pub(crate) unsafe fn give_of_class(block: NonNull<u8>, class: Class) {
    // SAFETY: the caller's promise.
    unsafe { cache::give(block, class) }
}

/// # Safety
///
/// The block was taken for this layout, and is not used again.
pub(crate) unsafe fn give(block: NonNull<u8>, layout: Layout) {
    // SAFETY: the caller's promise. A block with no class came from the system.
    unsafe {
        match Class::of(layout) {
            Some(class) => cache::give(block, class),
            None => Global.deallocate(block, layout),
        }
    }
}

/// The allocator of pooled memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pooled;

// SAFETY: a block is at least as large and as aligned as the layouts of its class. It is in one
// place at a time (a slab's bitmap, a cache, or the caller's hands), and its slab stays until every
// block is back in the bitmap. `allocate` reports the size that was asked for, so `deallocate` is
// given the same layout and finds the same class.
unsafe impl Allocator for Pooled {
    #[inline]
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        Ok(NonNull::slice_from_raw_parts(take(layout), layout.size()))
    }

    #[inline]
    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller gives up a block that `allocate` took for this layout.
        unsafe { give(block, layout) }
    }
}
