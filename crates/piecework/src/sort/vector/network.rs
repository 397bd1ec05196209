//! A bitonic sorting network over a few vectors, its *rows*.
//!
//! While it sorts, the element at `row` and `lane` has the index `lane * ROWS + row`. Most steps
//! compare near indices, and so compare whole rows, with no shuffle.

use super::simd::Simd;
use super::word::Word;

/// More would not fit the registers.
pub(super) const MAX_ROWS: usize = 16;
pub(super) const MAX_LANES: usize = 16;

/// Sorts the first `ROWS` vectors of `words`.
#[inline(never)]
pub(super) fn sort_window<W: Word, S: Simd<W>, const ROWS: usize>(simd: S, words: &mut [W]) {
    simd.enable(
        #[inline(always)]
        || {
            let words = &mut words[..ROWS * S::LANES];
            let mut rows = [simd.splat(0); ROWS];
            for (index, row) in rows.iter_mut().enumerate() {
                *row = simd.recode(simd.load(words, index * S::LANES));
            }
            sort_rows(simd, &mut rows);
            for (index, row) in rows.iter().enumerate() {
                simd.store(simd.recode(*row), words, index * S::LANES);
            }
        },
    );
}

/// Sorts ranks, so that they ascend along each row and from one row to the next.
#[inline(always)]
pub(super) fn sort_rows<W: Word, S: Simd<W>, const ROWS: usize>(
    simd: S,
    rows: &mut [S::Vector; ROWS],
) {
    // Written out, since the rows stay in registers only if every index is a constant.
    macro_rules! merges {
        ($($len:literal: $($bits:literal)*;)*) => {$(
            if const { $len <= ROWS * S::LANES } {
                $(exchange::<W, S, ROWS, $bits>(simd, rows);)*
            }
        )*};
    }
    merges! {
        2: 1;
        4: 3 1;
        8: 7 2 1;
        16: 15 4 2 1;
        32: 31 8 4 2 1;
        64: 63 16 8 4 2 1;
        128: 127 32 16 8 4 2 1;
        256: 255 64 32 16 8 4 2 1;
    }
    // Each round moves one bit of the index from the row to the lane.
    macro_rules! transpose {
        ($($rows:literal)*) => {$(if const { $rows <= ROWS } { interleave_halves(simd, rows) })*};
    }
    transpose!(2 4 8 16);
}

/// Orders each element `i` with element `i ^ BITS`.
#[inline(always)]
fn exchange<W: Word, S: Simd<W>, const ROWS: usize, const BITS: usize>(
    simd: S,
    rows: &mut [S::Vector; ROWS],
) {
    let (row_bits, lane_bits) = const { (BITS % ROWS, BITS / ROWS) };
    // The element that has this bit in its index takes the greater of the two.
    let top = const { 1 << BITS.ilog2() };
    if const { BITS < ROWS } {
        for pair in 0..ROWS / 2 {
            let row = pair / top * 2 * top + pair % top;
            [rows[row], rows[row ^ row_bits]] = simd.min_max(rows[row], rows[row ^ row_bits]);
        }
    } else if const { BITS.is_multiple_of(ROWS) } {
        for row in rows {
            let [min, max] = simd.min_max(*row, simd.swap_lanes(*row, lane_bits));
            *row = simd.blend(min, max, top / ROWS);
        }
    } else {
        for row in 0..ROWS / 2 {
            let partners = simd.swap_lanes(rows[row ^ row_bits], lane_bits);
            let [min, max] = simd.min_max(rows[row], partners);
            rows[row] = simd.blend(min, max, top / ROWS);
            rows[row ^ row_bits] = simd.swap_lanes(simd.blend(max, min, top / ROWS), lane_bits);
        }
    }
}

#[inline(always)]
fn interleave_halves<W: Word, S: Simd<W>, const ROWS: usize>(
    simd: S,
    rows: &mut [S::Vector; ROWS],
) {
    let old = *rows;
    for row in 0..ROWS / 2 {
        [rows[2 * row], rows[2 * row + 1]] = simd.interleave(old[row], old[row + ROWS / 2]);
    }
}
