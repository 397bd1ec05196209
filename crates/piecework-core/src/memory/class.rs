//! The sizes that pooled blocks come in.

use std::alloc::Layout;
use std::num::NonZero;

/// Most job records fit one of these. Above them, sizes are powers of two.
const SMALL_SIZES: [usize; 6] = [64, 128, 192, 256, 384, 512];
/// The small class for each count of 64-byte lines.
const CLASS_BY_LINES: [u8; 9] = [0, 0, 1, 2, 3, 4, 4, 5, 5];
/// The bytes of a cache line.
pub const LINE: usize = 64;
const FIRST_LARGE_SIZE: usize = 1 << 10;
const LARGEST_SIZE: usize = 4 << 20;

/// The alignment of every slab, and so the most that a block can offer.
pub(super) const MAX_ALIGN: usize = 4096;

/// Memory checkers see a use after free only in memory that really is freed.
const POOLED: bool = !cfg!(any(piecework_loom, piecework_unpooled, miri));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class(NonZero<u8>);

impl Class {
    pub(super) const COUNT: usize =
        SMALL_SIZES.len() + (LARGEST_SIZE / FIRST_LARGE_SIZE).ilog2() as usize + 1;

    /// The smallest class whose blocks fit `layout`, if there is one and blocks are pooled.
    #[inline]
    pub const fn of(layout: Layout) -> Option<Self> {
        if POOLED { Self::fitting(layout) } else { None }
    }

    #[inline]
    const fn fitting(layout: Layout) -> Option<Self> {
        let (size, align) = (layout.size(), layout.align());
        if align <= LINE && size.div_ceil(LINE) < CLASS_BY_LINES.len() {
            Some(Self::at(CLASS_BY_LINES[size.div_ceil(LINE)] as usize))
        } else if align <= MAX_ALIGN && size <= LARGEST_SIZE {
            let size = if size > align { size } else { align };
            let doublings = size.div_ceil(FIRST_LARGE_SIZE).next_power_of_two().ilog2();
            Some(Self::at(SMALL_SIZES.len() + doublings as usize))
        } else {
            None
        }
    }

    #[inline]
    pub(super) const fn at(index: usize) -> Self {
        debug_assert!(index < Self::COUNT);
        Self(NonZero::<u8>::MIN.saturating_add(index as u8))
    }

    #[inline]
    pub(super) const fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    pub(super) const fn size(self) -> usize {
        match self.index().checked_sub(SMALL_SIZES.len()) {
            None => SMALL_SIZES[self.index()],
            Some(doublings) => FIRST_LARGE_SIZE << doublings,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_fits_and_aligns_what_it_is_chosen_for() {
        for size in (0..3000).chain([LARGEST_SIZE - 1, LARGEST_SIZE]) {
            for align in (0..=MAX_ALIGN.ilog2()).map(|shift| 1 << shift) {
                let class = Class::fitting(Layout::from_size_align(size, align).unwrap()).unwrap();
                assert!(class.index() < Class::COUNT);
                assert!(class.size() >= size, "{size}");
                assert_eq!(class.size() % align, 0, "{size} aligned to {align}");
            }
        }
    }

    #[test]
    fn huge_sizes_and_alignments_have_no_class() {
        assert_eq!(Class::fitting(Layout::from_size_align(LARGEST_SIZE + 1, 8).unwrap()), None);
        assert_eq!(Class::fitting(Layout::from_size_align(8, 2 * MAX_ALIGN).unwrap()), None);
    }
}
