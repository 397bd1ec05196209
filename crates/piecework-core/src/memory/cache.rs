//! The free blocks that each thread keeps at hand.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr::NonNull;

use super::central::CentralList;
use super::class::Class;
use super::prefetch::prefetch_record;
use super::slab::Place;
use crate::tuning::{PREFETCH_DISTANCE, THREAD_CACHE_BYTES};

/// Threads keep blocks of up to 4 KiB.
const CACHED_CLASSES: usize = 9;

thread_local! {
    /// These have no destructor, which would cost every use a check.
    static CACHES: [Cache; CACHED_CLASSES] = const { [const { Cache::new() }; _] };
    static FLUSH_ON_EXIT: FlushOnExit = const { FlushOnExit };
}

/// One thread's free blocks of one class, the most recently freed last.
struct Cache {
    len: Cell<u8>,
    /// Zero unless the thread's [`FlushOnExit`] is there to empty the cache.
    capacity: Cell<u8>,
    /// There is a place for any `len`, so that no index needs checking.
    places: [Place; 1 << u8::BITS],
}

impl Cache {
    const fn new() -> Self {
        let places = [const { Cell::new(NonNull::dangling()) }; _];
        Self { len: Cell::new(0), capacity: Cell::new(0), places }
    }

    #[inline(always)]
    fn place(&self, index: u8) -> &Place {
        &self.places[usize::from(index)]
    }

    #[inline(always)]
    fn pop(&self) -> Option<NonNull<u8>> {
        let len = self.len.get().checked_sub(1)?;
        self.len.set(len);
        prefetch_record(self.place(len.saturating_sub(PREFETCH_DISTANCE as u8)).get().addr().get());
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

    /// Opens the cache, unless the thread is ending, and returns half its capacity. A transfer leaves
    /// it that full, so that the next is far off whether the thread goes on to take or to give.
    fn open(&self, class: Class) -> Option<u8> {
        FLUSH_ON_EXIT.try_with(|_| {}).ok()?;
        let capacity = (THREAD_CACHE_BYTES / class.size()).try_into().unwrap_or(u8::MAX);
        self.capacity.set(capacity);
        Some(capacity / 2)
    }

    /// Fills an empty cache up to `len`, or as far as one slab goes.
    fn refill(&self, len: u8, class: Class) {
        let filled = &self.places[..CentralList::of(class).take(&self.places[..len.into()])];
        self.len.set(filled.len() as u8);
        let first = filled.iter().rev().take(PREFETCH_DISTANCE);
        first.for_each(|block| prefetch_record(block.get().addr().get()));
    }

    fn shrink_to(&self, len: u8, class: Class) {
        if len < self.len.get() {
            let surplus = &self.places[len.into()..self.len.replace(len).into()];
            // SAFETY: a cache holds only free blocks of its class, and these have just left it.
            unsafe { CentralList::of(class).give(surplus) };
        }
    }
}

/// Empties and closes the caches when their thread ends.
struct FlushOnExit;

impl Drop for FlushOnExit {
    fn drop(&mut self) {
        for class in (0..CACHED_CLASSES).map(Class::at) {
            with_cache(class, |cache| {
                cache.capacity.set(0);
                cache.shrink_to(0, class);
                Some(())
            });
        }
    }
}

/// Calls `f` with this thread's cache, unless the class has none.
#[inline(always)]
fn with_cache<R>(class: Class, f: impl FnOnce(&Cache) -> Option<R>) -> Option<R> {
    CACHES.try_with(|caches| caches.get(class.index()).and_then(f)).ok()?
}

/// Takes a block, if this thread has one at hand.
#[inline(always)]
pub(super) fn take(class: Class) -> Option<NonNull<u8>> {
    with_cache(class, Cache::pop)
}

/// For a thread that has no block at hand. It stocks up, if it has a cache.
#[cold]
pub(super) fn take_from_central(class: Class) -> NonNull<u8> {
    let restocked = with_cache(class, |cache| {
        cache.refill(cache.open(class)?, class);
        cache.pop()
    });
    restocked.unwrap_or_else(|| {
        let place = [Cell::new(NonNull::dangling())];
        CentralList::of(class).take(&place);
        place[0].get()
    })
}

/// # Safety
///
/// The block came from this class's central list, and is not used again.
#[inline(always)]
pub(super) unsafe fn give(block: NonNull<u8>, class: Class) {
    if with_cache(class, |cache| cache.push(block)).is_none() {
        // SAFETY: the caller's promise.
        unsafe { give_to_central(block, class) };
    }
}

/// For a thread whose cache is full or not open, or that has none.
///
/// # Safety
///
/// As for [`give`].
#[cold]
#[inline(never)]
unsafe fn give_to_central(block: NonNull<u8>, class: Class) {
    let cached = with_cache(class, |cache| {
        cache.shrink_to(cache.open(class)?, class);
        cache.push(block)
    });
    if cached.is_none() {
        // SAFETY: the caller's promise.
        unsafe { CentralList::of(class).give(&[Cell::new(block)]) };
    }
}
