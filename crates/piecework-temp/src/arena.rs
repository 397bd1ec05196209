//! One thread's Temp memory: a cursor in a block, and the scopes that rewind it.
//!
//! Scopes on a thread form a stack and are known by their depth. These rules make it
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
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

use super::block::BlockList;
use super::holdings::Holdings;
use super::{Usage, pool};
use crate::overflow::Request;
use crate::tuning::{CALLS_PER_REPORT, MOST_BYTES_FILLED};

/// Sizes are rounded up to this, so that the usual types need no arithmetic for alignment.
pub(super) const GRAIN: usize = 8;

/// What debug builds write over released memory.
const RELEASED_BYTE: u8 = 0xDD;

thread_local! {
    // No destructor, so it works while the thread exits. By rule 3 it is empty by then.
    pub(super) static ARENA: Arena = const { Arena::new() };
}

/// How many scopes are open, up to and including this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Depth(usize);

impl Depth {
    /// Outside every scope.
    pub const NONE: Self = Self(0);
    /// Deeper than every scope.
    const ALL: Self = Self(usize::MAX);

    #[inline(always)]
    fn outer(self) -> Self {
        Self(self.0 - 1)
    }
}

pub(super) struct Arena {
    /// The next free byte, at a multiple of `GRAIN`; null while the thread has no block.
    cursor: Cell<*mut u8>,
    /// The address up to which the cursor moves on the fast path, in its block and not before it.
    limit: Cell<usize>,
    innermost: Cell<Depth>,
    /// A deeper scope ends by rewinding the cursor. This one or a shallower may own a block.
    ///
    /// The fast paths keep no statistics, so `limit` stops the cursor at its last peak. Passing
    /// that lifts the limit and makes this `ALL`, until the new peak has been recorded.
    deepest_slow: Cell<Depth>,
    /// This scope and those around it opened before the thread had a block: their marks are null.
    deepest_unmarked: Cell<Depth>,
    leases: Cell<usize>,
    unreported_calls: Cell<u32>,
    peak_bytes: Cell<usize>,
    holdings: RefCell<Holdings>,
}

/// An open scope. Closing or dropping it releases what the scope took.
pub(super) struct Scope<'a> {
    arena: &'a Arena,
    depth: Depth,
    /// Where the cursor stood when the scope opened.
    mark: *mut u8,
}

impl Scope<'_> {
    #[inline(always)]
    pub fn depth(&self) -> Depth {
        self.depth
    }

    /// The fast path. In `drop` it would be too large to inline where a panic unwinds, which
    /// would force the scope out of registers.
    #[inline(always)]
    pub fn close(self) {
        let Self { arena, depth, mark } = *ManuallyDrop::new(self);
        let innermost = arena.innermost.get();
        // `<=` means `==` here, which would make the compiler hold the outer depth in a register.
        if innermost <= depth && arena.deepest_slow.get() < depth {
            // SAFETY: this is the innermost scope and it owns no block, so by rule 1 the bytes
            // from its mark to the cursor are all that it took.
            unsafe { arena.rewind(mark) };
            arena.innermost.set(innermost.outer());
        } else {
            arena.close_slowly(depth, mark);
        }
    }
}

impl Drop for Scope<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.arena.close_slowly(self.depth, self.mark);
    }
}

impl Arena {
    const fn new() -> Self {
        Self {
            cursor: Cell::new(ptr::null_mut()),
            limit: Cell::new(0),
            innermost: Cell::new(Depth::NONE),
            deepest_slow: Cell::new(Depth::NONE),
            deepest_unmarked: Cell::new(Depth::NONE),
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
        let depth = Depth(self.innermost.get().0 + 1);
        self.innermost.set(depth);
        Scope { arena: self, depth, mark: self.cursor.get() }
    }

    /// Takes memory that lasts until the open scope at `depth` ends.
    #[inline(always)]
    pub fn allocate(&self, depth: Depth, layout: Layout) -> Option<NonNull<u8>> {
        if layout.size() == 0 {
            return NonNull::new(ptr::without_provenance_mut(layout.align()));
        }
        let cursor = self.cursor.get();
        let padding = padding(cursor, layout);
        let end = cursor.wrapping_add(padding + rounded(layout.size()));
        // Right even if `end` wrapped, since no layout takes more than half of all addresses.
        let room_left = self.limit.get().wrapping_sub(end.addr()).cast_signed();
        if depth == self.innermost.get() && room_left >= 0 {
            self.cursor.set(end);
            // SAFETY: there is room, so the thread has a block and the padding is inside it.
            Some(unsafe { NonNull::new_unchecked(cursor.add(padding)) })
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
    pub unsafe fn resize(&self, depth: Depth, start: NonNull<u8>, old: usize, new: usize) -> bool {
        let (start, old, new) = (start.addr().get(), rounded(old), rounded(new));
        let cursor = self.cursor.get();
        // A header precedes each block, so no allocation in another block ends at the cursor.
        if depth != self.innermost.get() || start + old != cursor.addr() {
            return self.deepest_slow.get() >= depth && self.resize_aside(depth, start, old, new);
        }
        if new >= old {
            let fits = new <= self.limit.get() - start || new <= self.lift_limit() - start;
            if fits {
                self.cursor.set(cursor.with_addr(start + new));
            }
            return fits;
        }
        if self.deepest_slow.get() == Depth::ALL {
            self.update(|_, _| ());
        }
        // SAFETY: the allocation ends at the cursor, and the caller has given up its tail.
        unsafe { self.rewind(cursor.with_addr(start + new)) };
        true
    }

    /// # Safety
    ///
    /// `to` is in the cursor's block, at or before the cursor, and nothing uses the bytes between.
    #[inline(always)]
    unsafe fn rewind(&self, to: *mut u8) {
        let len = self.cursor.replace(to).addr() - to.addr();
        // SAFETY: the caller's promise.
        unsafe { fill_released(to, len) };
    }

    /// Lets the cursor go on to the end of its block, and returns that address.
    #[cold]
    fn lift_limit(&self) -> usize {
        let holdings = self.holdings.borrow();
        self.limit.set(holdings.current().map_or(0, |block| block.at(block.capacity).addr()));
        self.deepest_slow.set(Depth::ALL);
        self.limit.get()
    }

    /// Lets `change` work on the blocks and move the cursor's offset, and records the peak.
    #[cold]
    #[inline(never)]
    fn update<R>(&self, change: impl FnOnce(&mut Holdings, &mut usize) -> R) -> R {
        let holdings = &mut *self.holdings.borrow_mut();
        let mut cursor = holdings.current().map_or(0, |block| block.offset_of(self.cursor.get()));
        let before = holdings.bytes_elsewhere() + cursor;
        let result = change(holdings, &mut cursor);
        let peak = self.peak_bytes.get().max(before).max(holdings.bytes_elsewhere() + cursor);
        pool::record_peak(peak);
        self.peak_bytes.set(peak);

        let at = |offset: usize| {
            holdings.current().map_or(ptr::null_mut(), |block| block.at(offset.min(block.capacity)))
        };
        self.cursor.set(at(cursor));
        self.limit.set(at(peak - holdings.bytes_elsewhere()).addr());
        self.deepest_slow.set(holdings.deepest_owner().max(self.deepest_unmarked.get()));
        result
    }

    #[cold]
    #[inline(never)]
    fn allocate_elsewhere(&self, depth: Depth, layout: Layout) -> Option<NonNull<u8>> {
        let innermost = depth == self.innermost.get();
        if self.cursor.get().is_null() {
            self.deepest_unmarked.set(self.innermost.get());
        }
        let start = self.update(|holdings, cursor| {
            let (request, overflows) = (Request::begin(), holdings.overflows());
            let start = holdings.allocate(cursor, depth, innermost, layout);
            if holdings.overflows() > overflows {
                request.overflowed(layout.size());
            }
            start
        });
        if innermost && self.cursor.get().addr() == self.limit.get() {
            self.lift_limit();
        }
        start
    }

    #[cold]
    fn resize_aside(&self, depth: Depth, start: usize, old: usize, new: usize) -> bool {
        self.update(|holdings, _| holdings.resize_aside(depth, start, old, new))
    }

    #[cold]
    #[inline(never)]
    fn close_slowly(&self, depth: Depth, mark: *mut u8) {
        if depth != self.innermost.get() {
            // Only switching stacks breaks rule 4. Unwinding would release memory that is in use.
            eprintln!("piecework: a coroutine was suspended inside `Temp::with` or `Temp::scope`");
            std::process::abort();
        }
        self.innermost.set(depth.outer());
        self.deepest_unmarked.set(self.deepest_unmarked.get().min(depth.outer()));
        self.update(|holdings, cursor| holdings.release(cursor, depth, mark));
    }

    #[cold]
    fn give_back_all(&self) {
        self.update(|holdings, _| holdings.give_back_all(self.unreported_calls.take()));
    }

    #[cold]
    fn report_calls(&self) {
        pool::give_back(BlockList::new(), self.unreported_calls.take());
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
            let peak_bytes = self.peak_bytes.get().max(holdings.bytes_elsewhere() + *cursor);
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
