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
use crate::trace::hooks::TempRequest;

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

/// A scope's depth, shifted left to leave room for an offset into a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Depth(u64);

impl Depth {
    /// Outside every scope.
    pub const NONE: Self = Self(0);

    /// More than the largest block. The stack runs out long before the upper half does.
    const STEP: u64 = 1 << 32;

    #[inline(always)]
    fn at(self, offset: usize) -> Position {
        Position(self.0 + offset as u64)
    }
}

/// The innermost scope's depth and the cursor's offset in one word. One store opens or closes a
/// scope, and one comparison tells both that a scope is the innermost and that it has room.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Position(u64);

impl Position {
    #[inline(always)]
    fn depth(self) -> Depth {
        Depth(self.0 & !(Depth::STEP - 1))
    }

    #[inline(always)]
    fn offset(self) -> usize {
        (self.0 % Depth::STEP) as usize
    }
}

pub(super) struct Arena {
    /// The offset is a multiple of `GRAIN`, and at most `capacity`.
    position: Cell<Position>,
    /// The first byte of the cursor's block; null while the thread has none.
    base: Cell<*mut u8>,
    capacity: Cell<usize>,
    /// The offset past which the cursor sets a new peak; at most `capacity`.
    peak_offset: Cell<usize>,
    /// No deeper scope owns a block.
    deepest_owner: Cell<Depth>,
    leases: Cell<usize>,
    unreported_calls: Cell<u32>,
    peak_bytes: Cell<usize>,
    holdings: RefCell<Holdings>,
}

/// An open scope. Closing or dropping it releases what the scope took.
pub(super) struct Scope<'a> {
    arena: &'a Arena,
    /// Where the arena stood before the scope opened.
    mark: Position,
}

impl Scope<'_> {
    #[inline(always)]
    pub fn depth(&self) -> Depth {
        Depth(self.mark.depth().0 + Depth::STEP)
    }

    /// The fast path. In `drop` it would be too large to inline where a panic unwinds, which
    /// would force the scope out of registers.
    #[inline(always)]
    pub fn close(self) {
        let depth = self.depth();
        let Self { arena, mark } = *ManuallyDrop::new(self);
        if arena.position.get() <= depth.at(arena.peak_offset.get())
            && arena.deepest_owner.get() < depth
        {
            // SAFETY: this is the innermost scope and it owns no block, so by rule 1 the bytes
            // from its mark to the cursor are all that it took.
            unsafe { arena.rewind(mark) };
        } else {
            arena.close_slowly(mark);
        }
    }
}

impl Drop for Scope<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.arena.close_slowly(self.mark);
    }
}

impl Arena {
    const fn new() -> Self {
        Self {
            position: Cell::new(Position(0)),
            base: Cell::new(ptr::null_mut()),
            capacity: Cell::new(0),
            peak_offset: Cell::new(0),
            deepest_owner: Cell::new(Depth::NONE),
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
        if self.leases.get() == 0 && !self.base.get().is_null() {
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
        let mark = self.position.get();
        self.position.set(Position(mark.0 + Depth::STEP));
        Scope { arena: self, mark }
    }

    /// Takes memory that lasts until the open scope at `depth` ends.
    #[inline(always)]
    pub fn allocate(&self, depth: Depth, layout: Layout) -> Option<NonNull<u8>> {
        if layout.size() == 0 {
            return NonNull::new(ptr::without_provenance_mut(layout.align()));
        }
        let position = self.position.get();
        let cursor = self.base.get().wrapping_add(position.offset());
        let padding = padding(cursor, layout);
        let end = Position(position.0 + (padding + rounded(layout.size())) as u64);
        if end <= depth.at(self.capacity.get()) {
            self.position.set(end);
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
        let position = self.position.get();
        // A header precedes each block, so no allocation in another block ends at the cursor.
        if position.depth() != depth || start + old != self.base.get().addr() + position.offset() {
            return self.deepest_owner.get() >= depth && self.resize_aside(depth, start, old, new);
        }
        let before = position.offset() - old;
        if new >= old {
            let fits = new <= self.capacity.get() - before;
            if fits {
                self.position.set(depth.at(before + new));
            }
            return fits;
        }
        if position.offset() > self.peak_offset.get() {
            self.update(|_, _| ());
        }
        // SAFETY: the allocation ends at the cursor, and the caller has given up its tail.
        unsafe { self.rewind(depth.at(before + new)) };
        true
    }

    /// # Safety
    ///
    /// `to` is in the cursor's block, at or before the cursor, and nothing uses the bytes between.
    #[inline(always)]
    unsafe fn rewind(&self, to: Position) {
        let len = self.position.replace(to).offset() - to.offset();
        // SAFETY: the caller's promise.
        unsafe { fill_released(self.base.get().wrapping_add(to.offset()), len) };
    }

    /// Lets `change` work on the blocks and move the cursor, and keeps the peak up to date.
    #[cold]
    #[inline(never)]
    fn update<R>(&self, change: impl FnOnce(&mut Holdings, &mut usize) -> R) -> R {
        let holdings = &mut *self.holdings.borrow_mut();
        let position = self.position.get();
        let mut cursor = position.offset();
        let before = holdings.bytes_elsewhere() + cursor;
        let result = change(holdings, &mut cursor);
        let peak = self.peak_bytes.get().max(before).max(holdings.bytes_elsewhere() + cursor);
        pool::record_peak(peak);
        self.peak_bytes.set(peak);

        let block = holdings.current();
        self.base.set(block.map_or(ptr::null_mut(), |block| block.at(0)));
        self.capacity.set(block.map_or(0, |block| block.capacity));
        self.position.set(position.depth().at(cursor));
        self.peak_offset.set((peak - holdings.bytes_elsewhere()).min(self.capacity.get()));
        self.deepest_owner.set(holdings.deepest_owner());
        result
    }

    #[cold]
    #[inline(never)]
    fn allocate_elsewhere(&self, depth: Depth, layout: Layout) -> Option<NonNull<u8>> {
        let innermost = depth == self.position.get().depth();
        self.update(|holdings, cursor| {
            let (request, overflows) = (TempRequest::begin(), holdings.overflows());
            let start = holdings.allocate(cursor, depth, innermost, layout);
            if holdings.overflows() > overflows {
                request.overflowed(layout.size());
            }
            start
        })
    }

    #[cold]
    fn resize_aside(&self, depth: Depth, start: usize, old: usize, new: usize) -> bool {
        self.update(|holdings, _| holdings.resize_aside(depth, start, old, new))
    }

    #[cold]
    #[inline(never)]
    fn close_slowly(&self, mark: Position) {
        let depth = self.position.get().depth();
        if depth.0 != mark.depth().0 + Depth::STEP {
            // Only switching stacks breaks rule 4. Unwinding would release memory that is in use.
            eprintln!("piecework: a coroutine was suspended inside `Temp::with` or `Temp::scope`");
            std::process::abort();
        }
        self.update(|holdings, cursor| holdings.release(cursor, depth, mark.offset()));
        self.position.set(mark);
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
