//! Partitions words in place, a vector at a time.
//!
//! The slice is a finished front, a gap, the unread words, another gap, and a finished back. Each
//! vector is packed and stored whole into both gaps, and each end then grows over its own lanes.
//!
//! 1. The gaps together are as long as the words that have been read and not yet placed.
//! 2. A vector is placed only when each gap has room for all of it, or when no unread words are
//!    left and the one gap has.
#![allow(unsafe_code)]

use std::hint::select_unpredictable;

use super::simd::Simd;
use super::word::Word;

/// Vectors that are read from one end together.
const BLOCK: usize = 4;

/// Moves the words that rank below `pivot` to the front, and counts them.
///
/// # Panics
///
/// If there are fewer than two blocks.
pub(super) fn partition<W: Word, S: Simd<W>>(simd: S, words: &mut [W], pivot: i64) -> usize {
    simd.enable(
        #[inline(always)]
        move || from_both_ends(simd, words, pivot),
    )
}

#[inline(always)]
fn from_both_ends<W: Word, S: Simd<W>>(simd: S, words: &mut [W], pivot: i64) -> usize {
    let (len, block_len) = (words.len(), BLOCK * S::LANES);
    assert!(len >= 2 * block_len);
    let mut ends = Ends {
        simd,
        // The pivot's own flips rank the words of its sign, and leave the others on their side.
        flipped_bits: simd.splat(W::flipped_bits(pivot)),
        pivot: simd.splat(pivot),
        words: words.as_mut_ptr(),
        front: 0,
        unread_start: block_len,
        unread_end: len - block_len,
        back: len,
    };
    // SAFETY: two blocks are held from here on, so by rule 1 the longer gap has room for one.
    // `read` widens the shorter by as much as is then placed, which keeps rule 2. The last words
    // leave one gap of whole vectors, so the two stores of a vector are apart or the same.
    unsafe {
        let first = ends.load::<BLOCK>(0);
        let mut held = ends.load::<BLOCK>(ends.unread_end);
        while ends.unread_len() >= block_len {
            // Placing the block before this one keeps the loads from waiting for each other.
            let next = ends.read::<BLOCK>();
            ends.place_all(&held);
            held = next;
        }
        while ends.unread_len() >= S::LANES {
            let single = ends.read::<1>();
            ends.place_all(&single);
        }
        let [last] = ends.load(ends.unread_start);
        ends.place(last, ends.unread_len());
        ends.place_all(&held);
        ends.place_all(&first);
    }
    ends.front
}

struct Ends<W: Word, S: Simd<W>> {
    simd: S,
    flipped_bits: S::Vector,
    pivot: S::Vector,
    words: *mut W,
    front: usize,
    unread_start: usize,
    unread_end: usize,
    back: usize,
}

impl<W: Word, S: Simd<W>> Ends<W, S> {
    #[inline(always)]
    fn unread_len(&self) -> usize {
        self.unread_end - self.unread_start
    }

    /// # Safety
    ///
    /// The slice has `N` vectors from `start`.
    #[inline(always)]
    unsafe fn load<const N: usize>(&self, start: usize) -> [S::Vector; N] {
        let mut vectors = [self.pivot; N];
        for (index, vector) in vectors.iter_mut().enumerate() {
            // SAFETY: the caller's promise.
            *vector =
                unsafe { self.words.add(start).cast::<S::Vector>().add(index).read_unaligned() };
        }
        vectors
    }

    /// Takes the vectors next to the shorter gap.
    ///
    /// # Safety
    ///
    /// `N` vectors are unread.
    #[inline(always)]
    unsafe fn read<const N: usize>(&mut self) -> [S::Vector; N] {
        let (start, end, len) = (self.unread_start, self.unread_end, N * S::LANES);
        let from_front = start - self.front <= self.back - end;
        self.unread_start = select_unpredictable(from_front, start + len, start);
        self.unread_end = select_unpredictable(from_front, end, end - len);
        // SAFETY: the caller's promise.
        unsafe { self.load(select_unpredictable(from_front, start, end - len)) }
    }

    /// # Safety
    ///
    /// Rule 2 holds for each.
    #[inline(always)]
    unsafe fn place_all<const N: usize>(&mut self, vectors: &[S::Vector; N]) {
        for vector in vectors {
            // SAFETY: the caller's promise.
            unsafe { self.place(*vector, S::LANES) };
        }
    }

    /// Places the first `len` lanes. The others are packed between the two sides, and stay in the gap.
    ///
    /// # Safety
    ///
    /// Rule 2 holds.
    #[inline(always)]
    unsafe fn place(&mut self, vector: S::Vector, len: usize) {
        let simd = self.simd;
        let below = simd.less(simd.xor(vector, self.flipped_bits), self.pivot);
        let unused = (1 << S::LANES) - (1 << len);
        let packed = simd.pack(vector, below | unused);
        // SAFETY: by rule 2 both are in a gap.
        unsafe {
            self.words.add(self.front).cast::<S::Vector>().write_unaligned(packed);
            self.words.add(self.back - S::LANES).cast::<S::Vector>().write_unaligned(packed);
        }
        let in_front = (below & !unused).count_ones() as usize;
        self.front += in_front;
        self.back = self.back + in_front - len;
    }
}
