//! One thread's Temp memory: a cursor in a block, and the scopes that rewind it.
//!
//! Scopes on a thread form a stack and are known by their depth, from 1. These rules make it
//! sound to hand out the memory:
//!
//! 1. Only the innermost scope moves the cursor. What it takes lies past the point where the
//!    cursor stood when it opened, or in a block that it owns.
//! 2. Any other scope is served from side blocks that it owns, as is a large request. So the end
//!    of an inner scope never releases an outer scope's memory.
//! 3. A block leaves the thread only when its owner ends. The first block has no owner, and
//!    leaves when the last lease ends; every open scope is inside a lease.
//! 4. Scopes end innermost first. One that never ends is a leak.
//!
//! The fast paths are here. All that touches a block list is in `holdings.rs`.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::cell::{Cell, RefCell};
use std::ptr::{self, NonNull};

use super::holdings::Holdings;
use super::{Usage, pool};

/// Sizes are rounded up to this, so that the usual types need no arithmetic for alignment.
pub(super) const GRAIN: usize = 8;

/// How often a thread that keeps its block tells the pool that time has passed.
const CALLS_PER_REPORT: u32 = 128;

/// What debug builds write over released memory.
const RELEASED_BYTE: u8 = 0xDD;

/// Filling more than this at once would make the system commit a huge, unused reservation.
const MOST_BYTES_FILLED: usize = 16 << 20;

thread_local! {
    // No destructor, so it works while the thread exits. By rule 3 it is empty by then.
    pub(super) static ARENA: Arena = const { Arena::new() };
}

pub(super) struct Arena {
    /// The next free byte, a multiple of `GRAIN`; null while the thread has no block.
    cursor: Cell<*mut u8>,
    /// The address at which the cursor's block ends.
    limit: Cell<usize>,
    /// The address past which the cursor sets a new peak.
    peak_cursor: Cell<usize>,
    /// The innermost open scope.
    depth: Cell<usize>,
    /// Scopes this deep or less may own blocks, or have opened before the thread had one.
    untidy_depth: Cell<usize>,
    leases: Cell<usize>,
    unreported_calls: Cell<u32>,
    peak_bytes: Cell<usize>,
    holdings: RefCell<Holdings>,
}

/// An open scope. Dropping it releases what the scope took.
pub(super) struct Scope<'a> {
    arena: &'a Arena,
    pub depth: usize,
    mark: *mut u8,
}

impl Drop for Scope<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        let arena = self.arena;
        if arena.depth.get() == self.depth && arena.untidy_depth.get() < self.depth {
            // SAFETY: this is the innermost scope and it owns no block, so by rule 1 the bytes
            // from its mark to the cursor are all that it took.
            unsafe { arena.rewind(self.mark) };
        } else {
            arena.close_untidy(self.depth, self.mark);
        }
        arena.depth.set(self.depth - 1);
    }
}

impl Arena {
    const fn new() -> Self {
        Self {
            cursor: Cell::new(ptr::null_mut()),
            limit: Cell::new(0),
            peak_cursor: Cell::new(0),
            depth: Cell::new(0),
            untidy_depth: Cell::new(0),
            leases: Cell::new(0),
            unreported_calls: Cell::new(0),
            peak_bytes: Cell::new(0),
            holdings: RefCell::new(Holdings::new()),
        }
    }

    #[inline]
    pub fn begin_lease(&self) {
        self.leases.set(self.leases.get() + 1);
    }

    #[inline]
    pub fn end_lease(&self) {
        self.leases.set(self.leases.get() - 1);
        if self.leases.get() == 0 && !self.cursor.get().is_null() {
            self.give_back_all();
        }
    }

    /// Moves the pool's time on.
    #[inline]
    pub fn count_call(&self) {
        self.unreported_calls.set(self.unreported_calls.get() + 1);
        if self.unreported_calls.get() == CALLS_PER_REPORT {
            self.report_calls();
        }
    }

    /// Opens a scope, which must end before the current lease does.
    #[inline(always)]
    pub fn open(&self) -> Scope<'_> {
        let depth = self.depth.get() + 1;
        self.depth.set(depth);
        Scope { arena: self, depth, mark: self.cursor.get() }
    }

    /// Takes memory that lasts until the open scope at `depth` ends.
    #[inline(always)]
    pub fn allocate(&self, depth: usize, layout: Layout) -> Option<NonNull<u8>> {
        if layout.size() == 0 {
            return NonNull::new(ptr::without_provenance_mut(layout.align()));
        }
        let cursor = self.cursor.get();
        let (padding, size) = (padding(cursor, layout), rounded(layout.size()));
        if depth == self.depth.get() && padding + size <= self.limit.get() - cursor.addr() {
            // SAFETY: there is room, so the cursor is in a block and both offsets stay in it.
            unsafe {
                self.cursor.set(cursor.add(padding + size));
                Some(NonNull::new_unchecked(cursor.add(padding)))
            }
        } else {
            self.allocate_elsewhere(depth, layout)
        }
    }

    /// Changes an allocation's size without moving it, if nothing was taken after it.
    ///
    /// # Safety
    ///
    /// `start` is a live allocation of `old` bytes, not zero, from the scope at `depth`. `new` is
    /// at most `isize::MAX`, and nothing uses the bytes past `new` any more.
    #[inline]
    pub unsafe fn resize(&self, depth: usize, start: NonNull<u8>, old: usize, new: usize) -> bool {
        let (old, new) = (rounded(old), rounded(new));
        let (start, cursor) = (start.addr().get(), self.cursor.get());
        if depth != self.depth.get() || start + old != cursor.addr() {
            return self.holdings.borrow().has_side_blocks(depth)
                && self.resize_aside(depth, start, old, new);
        }
        if new > self.limit.get() - start {
            return false;
        }
        let end = cursor.with_addr(start + new);
        if new < old {
            // SAFETY: the allocation ends at the cursor, and the caller has given up its tail.
            unsafe { self.rewind(end) };
        } else {
            self.cursor.set(end);
        }
        true
    }

    /// # Safety
    ///
    /// `to` is in the cursor's block, at or before the cursor, and nothing uses the bytes between.
    #[inline(always)]
    unsafe fn rewind(&self, to: *mut u8) {
        let cursor = self.cursor.get();
        if cursor.addr() > self.peak_cursor.get() {
            self.update(|_, _| ());
        }
        // SAFETY: the caller's promise.
        unsafe { fill_released(to, cursor.addr() - to.addr()) };
        self.cursor.set(to);
    }

    /// Lets `change` work on the blocks and move the cursor, and keeps the peak up to date.
    #[cold]
    #[inline(never)]
    fn update<R>(&self, change: impl FnOnce(&mut Holdings, &mut *mut u8) -> R) -> R {
        let holdings = &mut *self.holdings.borrow_mut();
        let mut cursor = self.cursor.get();
        let before = holdings.bytes_in_use(cursor);
        let result = change(holdings, &mut cursor);
        let after = holdings.bytes_in_use(cursor);
        let peak = self.peak_bytes.get().max(before).max(after);
        pool::record_peak(peak);
        self.peak_bytes.set(peak);
        self.peak_cursor.set(cursor.addr().saturating_add(peak - after));
        self.cursor.set(cursor);
        self.limit.set(holdings.limit());
        result
    }

    #[cold]
    #[inline(never)]
    fn allocate_elsewhere(&self, depth: usize, layout: Layout) -> Option<NonNull<u8>> {
        self.untidy_depth.set(self.depth.get());
        let innermost = depth == self.depth.get();
        self.update(|holdings, cursor| holdings.allocate(cursor, depth, innermost, layout))
    }

    #[cold]
    fn resize_aside(&self, depth: usize, start: usize, old: usize, new: usize) -> bool {
        self.update(|holdings, _| holdings.resize_aside(depth, start, old, new))
    }

    #[cold]
    #[inline(never)]
    fn close_untidy(&self, depth: usize, mark: *mut u8) {
        if depth != self.depth.get() {
            // Only switching stacks breaks rule 4. Unwinding would release memory that is in use.
            eprintln!("piecework: a coroutine was suspended inside `Temp::with` or `Temp::scope`");
            std::process::abort();
        }
        self.untidy_depth.set(depth - 1);
        self.update(|holdings, cursor| holdings.release(cursor, depth, mark));
    }

    #[cold]
    fn give_back_all(&self) {
        let calls = self.unreported_calls.take();
        self.update(|holdings, cursor| holdings.give_back_all(cursor, calls));
    }

    #[cold]
    fn report_calls(&self) {
        super::holdings::give_back(Default::default(), self.unreported_calls.take());
    }

    /// Starts a new peak from the bytes now in use. Returns those, and the usage so far.
    pub fn restart_peak(&self) -> (usize, Usage) {
        let so_far = self.raise_peak(0);
        self.peak_bytes.set(0);
        (self.raise_peak(0).peak_bytes, so_far)
    }

    /// Returns the usage so far, then makes the peak at least `bytes`.
    pub fn raise_peak(&self, bytes: usize) -> Usage {
        self.update(|holdings, cursor| {
            let peak_bytes = self.peak_bytes.get().max(holdings.bytes_in_use(*cursor));
            self.peak_bytes.set(peak_bytes.max(bytes));
            Usage { peak_bytes, overflows: holdings.overflows() }
        })
    }
}

/// The bytes to skip at `cursor`, a multiple of `GRAIN`, to align `layout`. Adding the layout's
/// rounded size cannot overflow, because a layout fits an `isize` with its padding.
#[inline(always)]
pub(super) fn padding(cursor: *mut u8, layout: Layout) -> usize {
    if layout.align() <= GRAIN { 0 } else { cursor.addr().wrapping_neg() & (layout.align() - 1) }
}

#[inline(always)]
pub(super) fn rounded(size: usize) -> usize {
    (size + (GRAIN - 1)) & !(GRAIN - 1)
}

/// In debug builds, makes a stale pointer in someone's unsafe code read an obvious pattern.
///
/// # Safety
///
/// The `len` bytes at `start` are in a block, and nothing uses them any more.
#[inline(always)]
pub(super) unsafe fn fill_released(start: *mut u8, len: usize) {
    if cfg!(debug_assertions) && len != 0 {
        // SAFETY: the caller's promise.
        unsafe { start.write_bytes(RELEASED_BYTE, len.min(MOST_BYTES_FILLED)) }
    }
}
