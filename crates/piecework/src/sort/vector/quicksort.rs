//! The quicksort of one thread.

use std::ops::Range;

use piecework_core::tuning::{ALL_EQUAL_STRIDE, LEAST_VECTORS_FOR_NINTHER};

use super::network::{MAX_LANES, MAX_ROWS, sort_rows, sort_window};
use super::partition::partition;
use super::simd::Simd;
use super::word::Word;
use crate::sort::sampling::sample_index;

/// What the partitions so far have shown about some words.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    least: i64,
    greatest: i64,
    /// How many more pivots are taken from samples. Later ones halve the range of ranks, which ends
    /// within a word's bits whatever the input is.
    samples: u32,
}

impl Bounds {
    pub fn new<W: Word>(words: &[W]) -> Self {
        Self { least: W::MIN_RANK, greatest: W::MAX_RANK, samples: 2 * (words.len() | 1).ilog2() }
    }

    /// The bounds of the words below `pivot`, and of the others.
    #[inline]
    pub fn split(self, pivot: i64) -> [Self; 2] {
        let samples = self.samples.saturating_sub(1);
        [Self { greatest: pivot - 1, samples, ..self }, Self { least: pivot, samples, ..self }]
    }
}

pub(super) fn quicksort<W: Word, S: Simd<W>>(simd: S, words: &mut [W], bounds: Bounds) {
    let len = words.len();
    if len >= MAX_ROWS * S::LANES {
        return sort_range(simd, words, 0..len, bounds);
    }
    let mut padded = [W::GREATEST; MAX_ROWS * MAX_LANES];
    padded[..len].copy_from_slice(words);
    sort_leaf(simd, &mut padded, 0..len);
    words.copy_from_slice(&padded[..len]);
}

/// No word before `range` is greater than one in it, and none after it is less.
fn sort_range<W: Word, S: Simd<W>>(
    simd: S,
    words: &mut [W],
    mut range: Range<usize>,
    mut bounds: Bounds,
) {
    while range.len() > MAX_ROWS * S::LANES {
        let part = &mut words[range.clone()];
        let Some(pivot) = choose_pivot(simd, part, bounds) else { return };
        let mid = range.start + partition(simd, part, pivot);
        let [front, back] = bounds.split(pivot);
        sort_range(simd, words, range.start..mid, front);
        (range.start, bounds) = (mid, back);
    }
    sort_leaf(simd, words, range);
}

/// Sorts a window of whole vectors around `range`, which needs no masks. Its other words are already
/// in their own partitions, so they stay there.
#[inline(always)]
fn sort_leaf<W: Word, S: Simd<W>>(simd: S, words: &mut [W], range: Range<usize>) {
    let len = words.len();
    let start = |rows: usize| range.start.min(len - rows * S::LANES);
    match range.len().div_ceil(S::LANES) {
        0 => {}
        1..=4 => sort_window::<W, S, 4>(simd, &mut words[start(4)..]),
        5..=8 => sort_window::<W, S, 8>(simd, &mut words[start(8)..]),
        _ => sort_window::<W, S, MAX_ROWS>(simd, &mut words[start(MAX_ROWS)..]),
    }
}

/// A rank that narrows `bounds` on both its sides, or none if the words are all equal. There are at
/// least [`MAX_ROWS`] vectors of them.
#[inline]
pub(super) fn choose_pivot<W: Word, S: Simd<W>>(
    simd: S,
    words: &[W],
    bounds: Bounds,
) -> Option<i64> {
    if bounds.least == bounds.greatest {
        return None;
    }
    if bounds.samples == 0 {
        return Some(between(bounds.least, bounds.greatest));
    }
    simd.enable(
        #[inline(always)]
        move || sample_pivot(simd, words, bounds.least),
    )
}

/// No word ranks below `bound`.
#[inline(always)]
fn sample_pivot<W: Word, S: Simd<W>>(simd: S, words: &[W], bound: i64) -> Option<i64> {
    let mut sample = [if words.len() < LEAST_VECTORS_FOR_NINTHER * S::LANES {
        sample_three(simd, words, 0, 1)
    } else {
        let (a, b) = (sample_three(simd, words, 0, 3), sample_three(simd, words, 1, 3));
        median(simd, a, b, sample_three(simd, words, 2, 3))
    }];
    sort_rows(simd, &mut sample);
    let mut ranks = [W::GREATEST; MAX_LANES];
    simd.store(sample[0], &mut ranks, 0);
    let [least, lower, upper, greatest] =
        [0, S::LANES / 2 - 1, S::LANES / 2, S::LANES - 1].map(|lane| ranks[lane].bits());
    if lower < upper {
        return Some(between(lower, upper));
    }
    if least == greatest && are_all_equal(words) {
        return None;
    }
    // The median has ties, which go to the side that has less without them.
    let median = simd.splat(upper);
    let below = simd.less(sample[0], median).count_ones();
    let above = simd.less(median, sample[0]).count_ones();
    Some(upper + i64::from(below < above || upper == bound))
}

/// The pivot that halves the ranks from `low` to `high`, which is greater.
#[inline(always)]
fn between(low: i64, high: i64) -> i64 {
    low.wrapping_add_unsigned(high.abs_diff(low) / 2) + 1
}

/// The median ranks, lane by lane, of three vectors from one of several equal parts of `words`.
#[inline(always)]
fn sample_three<W: Word, S: Simd<W>>(simd: S, words: &[W], part: usize, parts: usize) -> S::Vector {
    let start = |third| sample_index(3 * part + third, 3 * parts, words.len() - S::LANES);
    let a = simd.recode(simd.load(words, start(0)));
    let b = simd.recode(simd.load(words, start(1)));
    let c = simd.recode(simd.load(words, start(2)));
    median(simd, a, b, c)
}

#[inline(always)]
fn median<W: Word, S: Simd<W>>(simd: S, a: S::Vector, b: S::Vector, c: S::Vector) -> S::Vector {
    let [low, high] = simd.min_max(a, b);
    let [capped, _] = simd.min_max(high, c);
    simd.min_max(low, capped)[1]
}

#[inline(always)]
fn are_all_equal<W: Word>(words: &[W]) -> bool {
    let (strides, _) = words.as_chunks::<ALL_EQUAL_STRIDE>();
    let last = words.last_chunk().expect("there are more than a network takes");
    for stride in strides.iter().chain([last]) {
        if stride.iter().fold(false, |differs, word| differs | (word.bits() != words[0].bits())) {
            return false;
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halving_the_bounds_reaches_any_rank_within_a_words_bits() {
        for rank in [i64::MIN, i64::MIN + 1, -2, -1, 0, 1, 12_345, i64::MAX - 1, i64::MAX] {
            let mut bounds = Bounds::new::<i64>(&[]);
            for _ in 0..i64::BITS {
                let pivot = between(bounds.least, bounds.greatest);
                bounds = bounds.split(pivot)[usize::from(rank >= pivot)];
            }
            assert_eq!((bounds.least, bounds.greatest), (rank, rank));
        }
    }

    #[test]
    #[cfg(target_arch = "x86_64")]
    fn it_sorts_without_any_samples() {
        let Some(simd) = super::super::avx2::Avx2::detect() else { return };
        let mut random = fastrand::Rng::with_seed(1);
        let mut words = Vec::from_iter((0..5000).map(|_| random.u64(..) >> random.u32(..64)));
        let mut expected = words.clone();
        expected.sort();
        quicksort(simd, &mut words, Bounds::new::<u64>(&[]));
        assert!(words == expected);
    }
}
