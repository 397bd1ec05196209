//! A global allocator that counts. A program that wants it includes this file beside `mod.rs`.
#![allow(unsafe_code, dead_code, reason = "each test program uses its own part")]

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

use stats_alloc::INSTRUMENTED_SYSTEM;

thread_local!(static OWN_COUNT: Cell<usize> = const { Cell::new(0) });

/// The calling thread's allocations so far, which are all of those of a pool with no workers.
pub fn on_this_thread() -> usize {
    OWN_COUNT.get()
}

/// This includes those of the test harness and of the watchdog, which may come at any moment.
pub fn on_all_threads() -> usize {
    let stats = INSTRUMENTED_SYSTEM.stats();
    stats.allocations + stats.reallocations
}

pub fn live_bytes() -> usize {
    let stats = INSTRUMENTED_SYSTEM.stats();
    stats.bytes_allocated.saturating_sub(stats.bytes_deallocated)
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to another allocator, and counting neither allocates nor panics.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        OWN_COUNT.set(OWN_COUNT.get().wrapping_add(1));
        // SAFETY: the caller makes the same promise.
        unsafe { INSTRUMENTED_SYSTEM.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the caller makes the same promise.
        unsafe { INSTRUMENTED_SYSTEM.dealloc(start, layout) }
    }
}
