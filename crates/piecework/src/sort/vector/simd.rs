//! What the kernel needs of an instruction set.
#![allow(unsafe_code)]

use super::word::{Encoding, Word};

/// Operations on vectors of `W`. A value of the type is the proof that the CPU has them.
///
/// Comparisons are of signed integers. Bit `i` of a mask stands for lane `i`.
///
/// # Safety
///
/// A vector is plain bytes, for 4 to 16 words. A mask has no bit beyond the lanes.
pub(super) unsafe trait Simd<W: Word>: Copy + Send + Sync {
    type Vector: Copy;

    const LANES: usize = size_of::<Self::Vector>() / size_of::<W>();

    /// Calls `body` from a function that is compiled for these instructions. Only code that is
    /// inlined there gains by it.
    fn enable<R>(self, body: impl FnOnce() -> R) -> R;

    fn splat(self, bits: i64) -> Self::Vector;

    fn xor(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// Flips all but the top bit of each negative lane.
    fn flip_negatives(self, vector: Self::Vector) -> Self::Vector;

    fn less(self, a: Self::Vector, b: Self::Vector) -> u32;

    fn min_max(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];

    /// Moves the lanes in `mask` to the front, in their order, and the others behind them.
    fn pack(self, vector: Self::Vector, mask: u32) -> Self::Vector;

    /// Swaps each lane `i` with lane `i ^ bits`.
    fn swap_lanes(self, vector: Self::Vector, bits: usize) -> Self::Vector;

    /// Takes the lanes whose index has `bit` from `set`, and the others from `clear`.
    fn blend(self, clear: Self::Vector, set: Self::Vector, bit: usize) -> Self::Vector;

    /// The lanes of `a` and `b` in turn.
    fn interleave(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];

    /// Turns words into their ranks, or ranks into their words.
    #[inline(always)]
    fn recode(self, vector: Self::Vector) -> Self::Vector {
        match W::ENCODING {
            Encoding::Signed => vector,
            Encoding::Unsigned => self.xor(vector, self.splat(W::MIN_RANK)),
            Encoding::Float => self.flip_negatives(vector),
        }
    }

    #[inline(always)]
    fn load(self, words: &[W], start: usize) -> Self::Vector {
        let words = &words[start..start + Self::LANES];
        // SAFETY: these are a vector's bytes, and words have no padding.
        unsafe { words.as_ptr().cast::<Self::Vector>().read_unaligned() }
    }

    #[inline(always)]
    fn store(self, vector: Self::Vector, words: &mut [W], start: usize) {
        let words = &mut words[start..start + Self::LANES];
        // SAFETY: these are a vector's bytes, and any bits are a word.
        unsafe { words.as_mut_ptr().cast::<Self::Vector>().write_unaligned(vector) }
    }
}

/// For each mask, the order of `PARTS` equal parts of a vector that [`Simd::pack`] makes.
pub(super) const fn packings<const MASKS: usize, const PARTS: usize>() -> [[u8; PARTS]; MASKS] {
    let parts_per_lane = PARTS / MASKS.ilog2() as usize;
    let mut table = [[0; PARTS]; MASKS];
    let mut mask = 0;
    while mask < MASKS {
        // The next place of a part that is not in the mask, and of one that is.
        let mut places = [mask.count_ones() as usize * parts_per_lane, 0];
        let mut part = 0;
        while part < PARTS {
            let place = &mut places[(mask >> (part / parts_per_lane)) & 1];
            table[mask][*place] = part as u8;
            *place += 1;
            part += 1;
        }
        mask += 1;
    }
    table
}
