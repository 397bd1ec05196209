//! A loop's units, cut into a range for each thread.
//!
//! A thread starts at the front of the range of its own index. When that is empty it takes from the
//! back of the others. So from one stage to the next it gets nearly the same elements, which are in
//! its cache. Both ends of a range are in one word, and a chunk belongs to the thread that moved one.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use crate::memory::PooledVec;
use crate::sync::{AtomicU64, Padded};
use crate::tuning::VECTOR_STRIDE;

/// Rounds a count of units down to whole vector strides, if it is large enough to have any.
#[inline]
fn round_to_vectors(units: usize) -> usize {
    if units >= VECTOR_STRIDE { units - units % VECTOR_STRIDE } else { units }
}

/// The length of about `pieces` equal pieces. Whole vectors, also where they are few, save each piece
/// a scalar tail.
#[inline(always)]
pub(super) fn piece_len(units: usize, pieces: usize) -> usize {
    match units.div_ceil(pieces) {
        len @ ..=4 => len,
        len => round_to_vectors(len.next_multiple_of(8)),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Front,
    Back,
}

pub(super) struct Partition {
    units: Range<usize>,
    /// Positions count in steps of `1 << shift` units, so that they fit half a word.
    shift: u32,
    ranges: PooledVec<Padded<AtomicU64>>,
}

fn pack(steps: Range<usize>) -> u64 {
    (steps.start as u64) << 32 | steps.end as u64
}

fn unpack(word: u64) -> Range<usize> {
    (word >> 32) as usize..word as u32 as usize
}

impl Partition {
    pub(super) fn new(units: Range<usize>, count: usize) -> Self {
        let shift = units.len().ilog2().saturating_sub(30);
        let steps = units.len().div_ceil(1 << shift);
        let mut ranges = PooledVec::with_capacity(count);
        let mut start = 0;
        for remaining_ranges in (1..=count).rev() {
            let share = (steps - start) / remaining_ranges;
            let end = start + if remaining_ranges == 1 { share } else { round_to_vectors(share) };
            ranges.push(Padded(AtomicU64::new(pack(start..end))));
            start = end;
        }
        Self { units, shift, ranges }
    }

    pub(super) fn units(&self) -> &Range<usize> {
        &self.units
    }

    pub(super) fn count(&self) -> usize {
        self.ranges.len()
    }

    /// Takes a chunk from one end of a range. `size` is told how many units are left there, and says
    /// how many to take.
    pub(super) fn take(
        &self,
        range: usize,
        from: End,
        size: impl Fn(usize) -> usize,
    ) -> Option<Range<usize>> {
        let mut chunk = 0..0;
        let shrink = |word| {
            let Range { start, end } = unpack(word);
            let left = end - start;
            let wanted = size(left.saturating_mul(1 << self.shift)) >> self.shift;
            let rest;
            (chunk, rest) = match (from, round_to_vectors(wanted).max(1).min(left)) {
                (End::Front, steps) => (start..start + steps, start + steps..end),
                (End::Back, steps) => (end - steps..end, start..end - steps),
            };
            (left > 0).then(|| pack(rest))
        };
        // A range hands out indexes and publishes nothing: the loop's record orders the data.
        self.ranges[range].fetch_update(Relaxed, Relaxed, shrink).ok()?;
        let unit = |step: usize| {
            self.units.start + step.saturating_mul(1 << self.shift).min(self.units.len())
        };
        Some(unit(chunk.start)..unit(chunk.end))
    }
}

#[cfg(all(test, not(piecework_loom)))]
mod tests {
    use super::*;

    #[test]
    fn chunks_from_both_ends_cover_the_range_once() {
        for units in [0..2, 5..1000, 0..(1 << 31) + 7, 3..usize::MAX] {
            let ranges = Partition::new(units.clone(), 2);
            let mut chunks = Vec::new();
            for range in 0..ranges.count() {
                let ends = [End::Front, End::Back].into_iter().cycle();
                chunks.extend(ends.map_while(|end| ranges.take(range, end, |left| left / 3)));
            }
            chunks.sort_by_key(|chunk| chunk.start);
            let end = chunks.iter().fold(units.start, |next, chunk| {
                assert!(chunk.start == next && !chunk.is_empty());
                chunk.end
            });
            assert_eq!(end, units.end);
        }
    }
}
