//! The slabs that all threads share. Threads come here once per batch of blocks.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use super::class::{Class, MAX_ALIGN};

/// Large enough that the system allocator maps a slab by itself, and so can unmap it.
const SLAB_BYTES: usize = 256 << 10;
/// Which sizes a frame needs depends on timing, so each common class starts with a slab. Were it
/// made on first use, a program could meet that first use long after it seemed warm.
const STARTING_SLAB_BYTES: usize = 64 << 10;
/// How much memory in wholly free slabs is kept for the next frame. More than this is a spike, and
/// then all of it goes back, so that what one class no longer needs cannot keep another from warming.
const KEPT_BYTES: usize = 16 << 20;

static FREE_SLAB_BYTES: AtomicUsize = AtomicUsize::new(0);
/// Set from the end of a spike until a slab is next needed.
static RELEASING: AtomicBool = AtomicBool::new(false);
static DEPOTS: LazyLock<[Mutex<Depot>; Class::COUNT]> =
    LazyLock::new(|| std::array::from_fn(|index| Mutex::new(Depot::new(Class::at(index)))));

/// Where a thread keeps a free block.
pub(super) type Place = Cell<NonNull<u8>>;

/// One allocation, cut into blocks. A bitmap tracks them, so a free block is never touched and
/// blocks come out in address order.
struct Slab {
    start: NonNull<u8>,
    layout: Layout,
    free: Box<[u64]>,
    next_word: usize,
    free_count: usize,
    block_count: usize,
}

// SAFETY: a slab owns its memory, which belongs to no thread.
unsafe impl Send for Slab {}

impl Slab {
    fn new(class: Class, bytes: usize) -> Self {
        let block_count = (bytes / class.size()).max(1);
        let layout = Layout::from_size_align(block_count * class.size(), MAX_ALIGN)
            .expect("classes are far smaller than the address space");
        // SAFETY: the layout holds at least one block, so its size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc(layout) })
            .unwrap_or_else(|| alloc::handle_alloc_error(layout));
        let free = (0..block_count.div_ceil(64))
            .map(|word| u64::MAX >> (64 - (block_count - word * 64).min(64)))
            .collect();
        Self { start, layout, free, next_word: 0, free_count: block_count, block_count }
    }

    fn address(&self) -> usize {
        self.start.addr().get()
    }

    fn is_unused(&self) -> bool {
        self.free_count == self.block_count
    }

    fn holds(&self, address: usize) -> bool {
        address.wrapping_sub(self.address()) < self.layout.size()
    }

    /// Fills `places`, for which there are enough free blocks, from the last to the first.
    ///
    /// It carries on where it left off, even if earlier blocks have come back. Records that are made
    /// in a row then lie in a row, where prefetching expects them.
    fn take(&mut self, mut places: &[Place], size: usize) {
        self.free_count -= places.len();
        while !places.is_empty() {
            while self.free[self.next_word] == 0 {
                self.next_word = (self.next_word + 1) % self.free.len();
            }
            let mut bits = self.free[self.next_word];
            let (later, now) =
                places.split_at(places.len().saturating_sub(bits.count_ones() as usize));
            for place in now.iter().rev() {
                let index = self.next_word * 64 + bits.trailing_zeros() as usize;
                // SAFETY: only bits below `block_count` are ever set, so the block is in the slab.
                place.set(unsafe { self.start.add(index * size) });
                bits &= bits - 1;
            }
            (self.free[self.next_word], places) = (bits, later);
        }
    }

    /// Takes back the first of `blocks`, and those after it that share its word of the bitmap.
    /// Blocks that were taken together mostly come back together. Returns how many it took.
    fn give(&mut self, blocks: &[Place], size: usize) -> usize {
        // Exact for the start of a block, and far cheaper than dividing.
        let reciprocal = (1_u64 << 32).div_ceil(size as u64);
        let index_of = |offset: usize| ((offset as u64 * reciprocal) >> 32) as usize;
        let word = index_of(blocks[0].get().addr().get() - self.address()) / 64;
        let start = word * 64 * size;
        let (first, len) = (self.address() + start, (64 * size).min(self.layout.size() - start));
        let offsets = blocks.iter().map(|block| block.get().addr().get().wrapping_sub(first));
        let (mut bits, mut count) = (0, 0);
        for offset in offsets.take_while(|&offset| offset < len) {
            bits |= 1 << index_of(offset);
            count += 1;
        }
        self.free[word] |= bits;
        self.free_count += count;
        count
    }
}

impl Drop for Slab {
    fn drop(&mut self) {
        // SAFETY: `new` allocated this with the same layout, and the depot drops only unused slabs.
        unsafe {
            discard_pages(self.start, self.layout.size());
            alloc::dealloc(self.start.as_ptr(), self.layout);
        }
    }
}

/// glibc keeps freed memory that lies below any in use, and so would keep a sixth of a spike.
///
/// # Safety
///
/// The range is the caller's, and its contents are not needed.
unsafe fn discard_pages(start: NonNull<u8>, len: usize) {
    #[cfg(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64"),
        not(miri)
    ))]
    {
        use std::ffi::{c_int, c_void};

        unsafe extern "C" {
            fn madvise(start: *mut c_void, len: usize, advice: c_int) -> c_int;
        }
        const MADV_DONTNEED: c_int = 4;
        /// The call rounds its length up to pages, and none are larger than this.
        const LARGEST_PAGE: usize = 64 << 10;

        // SAFETY: the pages lie within the range. A start that is not that of a page is refused.
        unsafe { madvise(start.as_ptr().cast(), len - len % LARGEST_PAGE, MADV_DONTNEED) };
    }
    let _ = (start, len);
}

pub(super) struct Depot {
    class: Class,
    /// In address order.
    slabs: Vec<Slab>,
    /// The addresses of the slabs that have a free block. The last serves until it has none.
    available: Vec<usize>,
}

impl Depot {
    fn new(class: Class) -> Self {
        let mut depot = Self { class, slabs: Vec::new(), available: Vec::new() };
        if class.size() <= STARTING_SLAB_BYTES / 2 {
            depot.add_slab(STARTING_SLAB_BYTES);
        }
        depot
    }

    pub(super) fn of(class: Class) -> MutexGuard<'static, Self> {
        crate::sync::count_write(&DEPOTS[class.index()]);
        DEPOTS[class.index()].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add_slab(&mut self, bytes: usize) {
        let slab = Slab::new(self.class, bytes);
        RELEASING.store(false, Relaxed);
        FREE_SLAB_BYTES.fetch_add(slab.layout.size(), Relaxed);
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
        let size = self.class.size();
        let position = self.position_of(self.available[self.available.len() - 1]);
        let slab = &mut self.slabs[position];
        if slab.is_unused() {
            FREE_SLAB_BYTES.fetch_sub(slab.layout.size(), Relaxed);
        }
        let count = places.len().min(slab.free_count);
        slab.take(&places[..count], size);
        if slab.free_count == 0 {
            self.available.pop();
        }
        count
    }

    /// Takes blocks back.
    ///
    /// # Safety
    ///
    /// Each block came from this depot's `take`, and is no longer used.
    pub(super) unsafe fn give(&mut self, mut blocks: &[Place]) {
        let (size, mut position) = (self.class.size(), 0);
        while let Some(first) = blocks.first() {
            let address = first.get().addr().get();
            if !self.slabs.get(position).is_some_and(|slab| slab.holds(address)) {
                position = self.position_of(address);
            }
            let slab = &mut self.slabs[position];
            if slab.free_count == 0 {
                self.available.insert(self.available.len().saturating_sub(1), slab.address());
            }
            blocks = &blocks[slab.give(blocks, size)..];
            if slab.is_unused() {
                self.note_unused_slab(position);
            }
        }
    }

    fn note_unused_slab(&mut self, position: usize) {
        let bytes = self.slabs[position].layout.size();
        let is_spike = FREE_SLAB_BYTES.fetch_add(bytes, Relaxed) + bytes > KEPT_BYTES;
        if is_spike && !RELEASING.swap(true, Relaxed) {
            // Waiting for another depot could deadlock. One that is busy is in use, and is skipped.
            let others = DEPOTS.iter().filter_map(|depot| depot.try_lock().ok());
            others.for_each(|mut depot| depot.release_unused_slabs());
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
        let bytes = self.slabs[position].layout.size();
        if bytes > STARTING_SLAB_BYTES {
            FREE_SLAB_BYTES.fetch_sub(bytes, Relaxed);
            let slab = self.slabs.remove(position);
            self.available.retain(|&address| address != slab.address());
        }
    }
}
