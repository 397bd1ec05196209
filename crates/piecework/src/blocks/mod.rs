//! Pooled memory for job records and for the scheduler's own lists.
//!
//! Each thread keeps a few free blocks of each small size, and trades them with a shared depot in
//! batches. So a warm program never calls the system allocator, and a block that is taken on one
//! thread and freed on another costs no write to a shared cache line of its own.
#![allow(unsafe_code)]

mod class;
mod depot;
mod prefetch;

use std::alloc::{Layout, handle_alloc_error};
use std::cell::Cell;
use std::ptr::{self, NonNull};

use allocator_api2::alloc::{AllocError, Allocator, Global};

pub(crate) use class::Class;
use depot::Depot;
pub(crate) use prefetch::{PREFETCH_DISTANCE, prefetch};

/// A `Vec` in pooled memory.
pub(crate) type PooledVec<T> = allocator_api2::vec::Vec<T, Blocks>;

/// An empty list, which takes no memory until it is pushed to.
pub(crate) const fn pooled_vec<T>() -> PooledVec<T> {
    PooledVec::new_in(Blocks)
}

/// Threads keep blocks of up to 4 KiB.
const SHELVED_CLASSES: usize = 9;
const SHELF_BLOCKS: usize = 256;
const SHELF_BYTES: usize = 32 << 10;

/// Memory checkers see a use after free only in memory that really is freed.
const POOLED: bool = !cfg!(any(piecework_loom, piecework_unpooled, miri));

/// One thread's free blocks of one class, the most recently freed last.
struct Shelf {
    len: Cell<usize>,
    capacity: usize,
    blocks: [Cell<NonNull<u8>>; SHELF_BLOCKS],
}

impl Shelf {
    const fn new() -> Self {
        let blocks = [const { Cell::new(NonNull::dangling()) }; SHELF_BLOCKS];
        Self { len: Cell::new(0), capacity: 0, blocks }
    }

    #[inline]
    fn pop(&self, class: Class) -> NonNull<u8> {
        if self.len.get() == 0 {
            self.refill(class);
        }
        let len = self.len.get() - 1;
        self.len.set(len);
        prefetch(self.blocks[len.saturating_sub(PREFETCH_DISTANCE)].get().addr().get());
        self.blocks[len].get()
    }

    #[inline]
    fn push(&self, block: NonNull<u8>) {
        self.blocks[self.len.get()].set(block);
        self.len.set(self.len.get() + 1);
    }

    #[cold]
    fn refill(&self, class: Class) {
        Depot::of(class).take(self.capacity / 2, |block| self.push(block));
        let first = self.blocks[..self.len.get()].iter().rev().take(PREFETCH_DISTANCE);
        first.for_each(|block| prefetch(block.get().addr().get()));
    }

    #[cold]
    fn shrink_to(&self, len: usize, class: Class) {
        let surplus = &self.blocks[len..self.len.replace(len)];
        // SAFETY: a shelf holds only free blocks of its class, and these have just left it.
        unsafe { Depot::of(class).give(surplus.iter().map(Cell::get)) };
    }
}

struct Shelves([Shelf; SHELVED_CLASSES]);

impl Shelves {
    const fn new() -> Self {
        let mut shelves = [const { Shelf::new() }; SHELVED_CLASSES];
        let mut index = 0;
        while index < SHELVED_CLASSES {
            let fitting = SHELF_BYTES / Class::at(index).size();
            shelves[index].capacity = if fitting < SHELF_BLOCKS { fitting } else { SHELF_BLOCKS };
            index += 1;
        }
        Self(shelves)
    }
}

impl Drop for Shelves {
    fn drop(&mut self) {
        for (index, shelf) in self.0.iter().enumerate() {
            shelf.shrink_to(0, Class::at(index));
        }
    }
}

thread_local! {
    static SHELVES: Shelves = const { Shelves::new() };
}

/// Calls `f` with this thread's shelf, unless the class has none or the thread is ending.
#[inline(always)]
fn with_shelf<R>(class: Class, f: impl FnOnce(&Shelf) -> R) -> Option<R> {
    let shelves = SHELVES.try_with(ptr::from_ref).ok()?;
    // SAFETY: the thread-local has not been destroyed, and cannot be while this thread is in here.
    // Leaving `try_with` first keeps it small enough to be inlined.
    unsafe { &*shelves }.0.get(class.index()).map(f)
}

#[inline(always)]
fn take_of_class(class: Class) -> NonNull<u8> {
    #[cold]
    fn from_depot(class: Class) -> NonNull<u8> {
        let mut taken = None;
        Depot::of(class).take(1, |block| taken = Some(block));
        taken.expect("the depot gives at least one block")
    }

    with_shelf(class, |shelf| shelf.pop(class)).unwrap_or_else(|| from_depot(class))
}

/// Takes a block. Keeping its class saves working that out again to [`give`] it back.
#[inline(always)]
pub(crate) fn take(layout: Layout) -> (NonNull<u8>, Option<Class>) {
    #[cold]
    fn from_system(layout: Layout) -> NonNull<u8> {
        Global.allocate(layout).unwrap_or_else(|_| handle_alloc_error(layout)).cast()
    }

    match Class::of(layout) {
        Some(class) if POOLED => (take_of_class(class), Some(class)),
        _ => (from_system(layout), None),
    }
}

/// Gives a block back.
///
/// # Safety
///
/// [`take`] returned this block and class for this layout, and the block is not used again.
#[inline(always)]
pub(crate) unsafe fn give(
    block: NonNull<u8>,
    class: Option<Class>,
    layout: impl FnOnce() -> Layout,
) {
    /// # Safety
    ///
    /// As for `give`.
    #[cold]
    unsafe fn to_depot(block: NonNull<u8>, class: Class) {
        // SAFETY: the caller's promise.
        unsafe { Depot::of(class).give(std::iter::once(block)) }
    }

    let Some(class) = class else {
        // SAFETY: a block with no class came from the system.
        return unsafe { Global.deallocate(block, layout()) };
    };
    let shelve = |shelf: &Shelf| {
        if shelf.len.get() == shelf.capacity {
            shelf.shrink_to(shelf.capacity / 2, class);
        }
        shelf.push(block);
    };
    if with_shelf(class, shelve).is_none() {
        // SAFETY: the caller's promise.
        unsafe { to_depot(block, class) };
    }
}

/// The allocator of pooled memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Blocks;

// SAFETY: a block is at least as large and as aligned as the layouts of its class. It is in one
// place at a time (a slab's bitmap, a shelf, or the caller's hands), and its slab stays until every
// block is back in the bitmap. `allocate` reports the size that was asked for, so `deallocate` is
// given the same layout and finds the same class.
unsafe impl Allocator for Blocks {
    #[inline]
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        Ok(NonNull::slice_from_raw_parts(take(layout).0, layout.size()))
    }

    #[inline]
    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller gives up a block that `allocate` took for this layout.
        unsafe { give(block, Class::of(layout).filter(|_| POOLED), || layout) }
    }
}
