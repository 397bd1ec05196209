//! One allocation, cut into blocks of one class.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::NonNull;

use super::class::{Class, MAX_ALIGN};

/// Where a thread keeps a free block.
pub(super) type Place = Cell<NonNull<u8>>;

/// A bitmap tracks the blocks, so a free one is never touched and they come out in address order.
pub(super) struct Slab {
    start: NonNull<u8>,
    layout: Layout,
    free: Vec<u64>,
    next_word: usize,
    free_count: usize,
    block_count: usize,
    block_size: usize,
}

// SAFETY: a slab owns its memory, which belongs to no thread.
unsafe impl Send for Slab {}

impl Slab {
    pub(super) fn new(class: Class, bytes: usize) -> Self {
        let block_count = (bytes / class.size()).max(1);
        let layout = Layout::from_size_align(block_count * class.size(), MAX_ALIGN)
            .expect("classes are far smaller than the address space");
        // SAFETY: the layout holds at least one block, so its size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc(layout) })
            .unwrap_or_else(|| alloc::handle_alloc_error(layout));
        let free = (0..block_count.div_ceil(64))
            .map(|word| u64::MAX >> (64 - (block_count - word * 64).min(64)))
            .collect();
        Self {
            start,
            layout,
            free,
            next_word: 0,
            free_count: block_count,
            block_count,
            block_size: class.size(),
        }
    }

    pub(super) fn address(&self) -> usize {
        self.start.addr().get()
    }

    pub(super) fn bytes(&self) -> usize {
        self.layout.size()
    }

    pub(super) fn free_count(&self) -> usize {
        self.free_count
    }

    pub(super) fn is_unused(&self) -> bool {
        self.free_count == self.block_count
    }

    pub(super) fn holds(&self, address: usize) -> bool {
        address.wrapping_sub(self.address()) < self.layout.size()
    }

    /// Fills `places`, for which there are enough free blocks, from the last to the first.
    ///
    /// It carries on where it left off, even if earlier blocks have come back. Records that are made
    /// in a row then lie in a row, where prefetching expects them.
    pub(super) fn take(&mut self, mut places: &[Place]) {
        let size = self.block_size;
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
    pub(super) fn give(&mut self, blocks: &[Place]) -> usize {
        let size = self.block_size;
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
        // SAFETY: `new` allocated this with the same layout, and the central list drops only unused slabs.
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
        /// The call rounds its length up to pages, and no ordinary page is larger than this.
        const LARGEST_PAGE: usize = 64 << 10;
        /// A range that may begin a huge page is left alone, for the same reason.
        const SMALLEST_HUGE_PAGE: usize = 2 << 20;

        if !start.addr().get().is_multiple_of(SMALLEST_HUGE_PAGE) {
            // SAFETY: the pages lie within the range. A start that is not a page's is refused.
            unsafe {
                libc::madvise(start.as_ptr().cast(), len - len % LARGEST_PAGE, libc::MADV_DONTNEED)
            };
        }
    }
    let _ = (start, len);
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_block_is_out_at_most_once_and_all_come_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for class in (0..Class::COUNT).map(Class::at) {
            let (mut slab, mut out) = (Slab::new(class, 64 << 10), Vec::<Place>::new());
            for _ in 0..if cfg!(miri) { 3 } else { 50 } {
                let kept = out.len();
                out.resize(kept + random.usize(..=slab.free_count), Cell::new(NonNull::dangling()));
                slab.take(&out[kept..]);
                let offset = |block: &Place| block.get().addr().get() - slab.address();
                let offsets = BTreeSet::from_iter(out.iter().map(offset));
                assert_eq!(offsets.len(), out.len());
                assert!(offsets.iter().all(|at| at % class.size() == 0 && *at < slab.bytes()));

                let unordered = random.usize(..=out.len());
                random.shuffle(&mut out[..unordered]);
                let kept = random.usize(..=out.len());
                give_all(&mut slab, &out.split_off(kept));
            }
            give_all(&mut slab, &out);
            let free_bits: u32 = slab.free.iter().map(|word| word.count_ones()).sum();
            assert!(slab.is_unused() && free_bits as usize == slab.block_count);
        }
    }

    fn give_all(slab: &mut Slab, mut blocks: &[Place]) {
        while !blocks.is_empty() {
            blocks = &blocks[slab.give(blocks)..];
        }
    }
}
