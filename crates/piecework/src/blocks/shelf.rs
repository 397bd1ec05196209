//! The free blocks that each thread keeps at hand.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr::NonNull;

use super::class::Class;
use super::depot::Depot;
use super::prefetch::{PREFETCH_DISTANCE, prefetch_block};
use super::slab::Place;

/// Threads keep blocks of up to 4 KiB.
const SHELVED_CLASSES: usize = 9;
const SHELF_BYTES: usize = 32 << 10;

thread_local! {
    /// These have no destructor, which would cost every use a check.
    static SHELVES: [Shelf; SHELVED_CLASSES] = const { [const { Shelf::new() }; _] };
    static KEEPER: Keeper = const { Keeper };
}

/// One thread's free blocks of one class, the most recently freed last.
struct Shelf {
    len: Cell<u8>,
    /// Zero unless the thread's [`Keeper`] is there to empty the shelf.
    capacity: Cell<u8>,
    last_trip: Cell<Option<Trip>>,
    /// There is a place for any `len`, so that no index needs checking.
    places: [Place; 1 << u8::BITS],
}

/// Why a thread goes to the depot.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trip {
    Take,
    Give,
}

impl Shelf {
    const fn new() -> Self {
        let places = [const { Cell::new(NonNull::dangling()) }; _];
        Self { len: Cell::new(0), capacity: Cell::new(0), last_trip: Cell::new(None), places }
    }

    #[inline(always)]
    fn place(&self, index: u8) -> &Place {
        &self.places[usize::from(index)]
    }

    #[inline(always)]
    fn pop(&self, class: Class) -> Option<NonNull<u8>> {
        let len = self.len.get().checked_sub(1)?;
        self.len.set(len);
        prefetch_block(self.place(len.saturating_sub(PREFETCH_DISTANCE as u8)).get(), class);
        Some(self.place(len).get())
    }

    #[inline(always)]
    fn push(&self, block: NonNull<u8>) -> Option<()> {
        let len = self.len.get();
        (len < self.capacity.get()).then(|| {
            self.place(len).set(block);
            self.len.set(len + 1);
        })
    }

    /// Opens the shelf, unless the thread is ending, and returns how full a trip should leave it:
    /// half, unless the thread only ever takes or only ever gives.
    fn plan(&self, trip: Trip, class: Class) -> Option<u8> {
        KEEPER.try_with(|_| {}).ok()?;
        let capacity = (SHELF_BYTES / class.size()).try_into().unwrap_or(u8::MAX);
        self.capacity.set(capacity);
        Some(match trip {
            _ if self.last_trip.replace(Some(trip)) != Some(trip) => capacity / 2,
            Trip::Take => capacity,
            Trip::Give => 0,
        })
    }

    /// Fills an empty shelf up to `len`, or as far as one slab goes.
    fn refill(&self, len: u8, class: Class) {
        let filled = &self.places[..Depot::of(class).take(&self.places[..len.into()])];
        self.len.set(filled.len() as u8);
        let first = filled.iter().rev().take(PREFETCH_DISTANCE);
        first.for_each(|block| prefetch_block(block.get(), class));
    }

    fn shrink_to(&self, len: u8, class: Class) {
        if len < self.len.get() {
            let surplus = &self.places[len.into()..self.len.replace(len).into()];
            // SAFETY: a shelf holds only free blocks of its class, and these have just left it.
            unsafe { Depot::of(class).give(surplus) };
        }
    }
}

/// Empties and closes the shelves when their thread ends.
struct Keeper;

impl Drop for Keeper {
    fn drop(&mut self) {
        for class in (0..SHELVED_CLASSES).map(Class::at) {
            with_shelf(class, |shelf| {
                shelf.capacity.set(0);
                shelf.shrink_to(0, class);
                Some(())
            });
        }
    }
}

/// Calls `f` with this thread's shelf, unless the class has none.
#[inline(always)]
fn with_shelf<R>(class: Class, f: impl FnOnce(&Shelf) -> Option<R>) -> Option<R> {
    SHELVES.try_with(|shelves| shelves.get(class.index()).and_then(f)).ok()?
}

/// Takes a block, if this thread has one at hand.
#[inline(always)]
pub(super) fn take(class: Class) -> Option<NonNull<u8>> {
    with_shelf(class, |shelf| shelf.pop(class))
}

/// For a thread that has no block at hand. It stocks up, if it has a shelf.
pub(super) fn take_from_depot(class: Class) -> NonNull<u8> {
    let restocked = with_shelf(class, |shelf| {
        shelf.refill(shelf.plan(Trip::Take, class)?, class);
        shelf.pop(class)
    });
    restocked.unwrap_or_else(|| {
        let place = [Cell::new(NonNull::dangling())];
        Depot::of(class).take(&place);
        place[0].get()
    })
}

/// # Safety
///
/// The block came from this class's depot, and is not used again.
#[inline(always)]
pub(super) unsafe fn give(block: NonNull<u8>, class: Class) {
    if with_shelf(class, |shelf| shelf.push(block)).is_none() {
        // SAFETY: the caller's promise.
        unsafe { give_to_depot(block, class) };
    }
}

/// For a thread whose shelf is full or not open, or that has none.
///
/// # Safety
///
/// As for [`give`].
#[cold]
#[inline(never)]
unsafe fn give_to_depot(block: NonNull<u8>, class: Class) {
    let shelved = with_shelf(class, |shelf| {
        shelf.shrink_to(shelf.plan(Trip::Give, class)?, class);
        shelf.push(block)
    });
    if shelved.is_none() {
        // SAFETY: the caller's promise.
        unsafe { Depot::of(class).give(&[Cell::new(block)]) };
    }
}
