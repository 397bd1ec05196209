//! The slabs that all threads share. Threads come here once per batch of blocks.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use super::class::Class;
use super::slab::{Place, Slab};
use crate::tuning::{KEPT_BYTES, SLAB_BYTES, STARTING_SLAB_BYTES};

static FREE_SLAB_BYTES: AtomicUsize = AtomicUsize::new(0);
/// Set from the end of a spike until a slab is next needed.
static RELEASING: AtomicBool = AtomicBool::new(false);
static CENTRAL_LISTS: LazyLock<Vec<Mutex<CentralList>>> = LazyLock::new(|| {
    (0..Class::COUNT).map(|index| Mutex::new(CentralList::new(Class::at(index)))).collect()
});

pub(super) struct CentralList {
    class: Class,
    /// In address order.
    slabs: Vec<Slab>,
    /// The addresses of the slabs that have a free block. The last serves until it has none.
    available: Vec<usize>,
}

impl CentralList {
    fn new(class: Class) -> Self {
        let mut list = Self { class, slabs: Vec::new(), available: Vec::new() };
        if class.size() <= STARTING_SLAB_BYTES / 2 {
            list.add_slab(STARTING_SLAB_BYTES);
        }
        list
    }

    pub(super) fn of(class: Class) -> MutexGuard<'static, Self> {
        crate::sync::count_write(&CENTRAL_LISTS[class.index()]);
        CENTRAL_LISTS[class.index()].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add_slab(&mut self, bytes: usize) {
        let slab = Slab::new(self.class, bytes);
        RELEASING.store(false, Relaxed);
        FREE_SLAB_BYTES.fetch_add(slab.bytes(), Relaxed);
        // Room for every slab, so that giving blocks back never allocates.
        self.available.reserve(self.slabs.len() + 1);
        self.available.push(slab.address());
        let position = self.slabs.partition_point(|other| other.address() < slab.address());
        self.slabs.insert(position, slab);
    }

    fn position_of(&self, address: usize) -> usize {
        self.slabs.partition_point(|slab| slab.address() <= address) - 1
    }

    /// Puts free blocks in the first of `places`, at least one, to be used from the last to the
    /// first. Returns how many.
    pub(super) fn take(&mut self, places: &[Place]) -> usize {
        if self.available.is_empty() {
            self.add_slab(SLAB_BYTES);
        }
        let position = self.position_of(self.available[self.available.len() - 1]);
        let slab = &mut self.slabs[position];
        if slab.is_unused() {
            FREE_SLAB_BYTES.fetch_sub(slab.bytes(), Relaxed);
        }
        let count = places.len().min(slab.free_count());
        slab.take(&places[..count]);
        if slab.free_count() == 0 {
            self.available.pop();
        }
        count
    }

    /// Takes blocks back.
    ///
    /// # Safety
    ///
    /// Each block came from this central list's `take`, and is no longer used.
    pub(super) unsafe fn give(&mut self, mut blocks: &[Place]) {
        let mut position = 0;
        while let Some(first) = blocks.first() {
            let address = first.get().addr().get();
            if !self.slabs.get(position).is_some_and(|slab| slab.holds(address)) {
                position = self.position_of(address);
            }
            let slab = &mut self.slabs[position];
            if slab.free_count() == 0 {
                self.available.insert(self.available.len().saturating_sub(1), slab.address());
            }
            blocks = &blocks[slab.give(blocks)..];
            if slab.is_unused() {
                self.note_unused_slab(position);
            }
        }
    }

    fn note_unused_slab(&mut self, position: usize) {
        let bytes = self.slabs[position].bytes();
        let is_spike = FREE_SLAB_BYTES.fetch_add(bytes, Relaxed) + bytes > KEPT_BYTES;
        if is_spike && !RELEASING.swap(true, Relaxed) {
            // Waiting for another central list could deadlock. One that is busy is in use, and is skipped.
            let others = CENTRAL_LISTS.iter().filter_map(|list| list.try_lock().ok());
            others.for_each(|mut list| list.release_unused_slabs());
            self.release_unused_slabs();
        } else if is_spike || RELEASING.load(Relaxed) {
            self.release(position);
        }
    }

    fn release_unused_slabs(&mut self) {
        for position in (0..self.slabs.len()).rev() {
            if self.slabs[position].is_unused() {
                self.release(position);
            }
        }
    }

    /// Frees an unused slab, unless it is the one that its class started with.
    fn release(&mut self, position: usize) {
        let bytes = self.slabs[position].bytes();
        if bytes > STARTING_SLAB_BYTES {
            FREE_SLAB_BYTES.fetch_sub(bytes, Relaxed);
            let slab = self.slabs.remove(position);
            self.available.retain(|&address| address != slab.address());
        }
    }
}
