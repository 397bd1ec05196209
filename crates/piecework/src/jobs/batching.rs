//! Where a parallel job's batches begin and end.
//!
//! `#[batch]` bodies and gathers can see the boundaries, so for them these depend on the job's
//! length, its `batch_size` and its gathers' shapes, and on nothing else.

use std::num::NonZero;
use std::ops::Range;

use piecework_core::tuning::{
    AMPLE_BATCH, FEW_BATCHES, FEWEST_BATCHES, LEAST_HEAVY_PARTS, LIGHT_BYTES,
    LONGEST_HEAVY_VISIBLE_BATCH, LONGEST_VISIBLE_BATCH, MANY_BATCHES, MOST_HEAVY_BYTES,
    MOST_SEGMENTS, SHORT_BATCH, SHORT_VISIBLE_BATCH,
};

use crate::args::{Batch, PartCosts, Segmentation};

/// The options that only parallel jobs have.
#[derive(Clone, Copy, Default)]
pub struct Tuning {
    pub(super) batch_size: Option<NonZero<usize>>,
    pub(super) max_threads: Option<NonZero<usize>>,
}

impl Tuning {
    /// Whether the user has neither asked to see the batches nor said how long they are.
    #[inline]
    pub(super) fn is_implicit(self, visible: bool) -> bool {
        !visible && self.batch_size.is_none()
    }
}

/// Divides a job's calls into the units that the scheduler hands to threads.
#[derive(Clone, Copy)]
pub(super) enum Batching {
    /// A unit is a call, and any run of units is a batch.
    Free { len: usize },
    /// A unit is a segment of `unit_len` calls, and any run of units is a batch of the first one's.
    Joined { len: usize, unit_len: usize },
    /// A unit is a segment of batches of one length.
    Fixed { len: usize, batch_len: usize, segment_len: usize },
}

impl Batching {
    /// There are `costs` if the job gathers.
    #[inline]
    pub(super) fn new(len: usize, tuning: Tuning, visible: bool, costs: Option<PartCosts>) -> Self {
        let part_bytes = costs.and_then(|costs| costs.per_batch);
        let (batch_len, most_segments) = match (tuning.batch_size, part_bytes) {
            (None, None) if !visible && costs.is_none() => return Self::Free { len },
            (None, None) if !visible => {
                return Self::Joined { len, unit_len: default_batch_len(len, visible) };
            }
            (None, Some(bytes)) if bytes > LIGHT_BYTES => {
                let parts = heavy_parts(len, bytes);
                let longest = if visible { LONGEST_HEAVY_VISIBLE_BATCH } else { usize::MAX };
                (default_batch_len(len, visible).max(even_share(len, parts)).min(longest), parts)
            }
            (None, _) if visible => {
                (default_batch_len(len, visible).min(LONGEST_VISIBLE_BATCH), MOST_SEGMENTS)
            }
            (None, _) => (default_batch_len(len, visible), MOST_SEGMENTS),
            (Some(size), _) => (size.get(), MOST_SEGMENTS),
        };
        let per_segment = part_bytes.map_or(1, |_| len.div_ceil(batch_len).div_ceil(most_segments));
        Self::Fixed { len, batch_len, segment_len: batch_len.saturating_mul(per_segment.max(1)) }
    }

    #[inline]
    pub(super) fn units(self) -> usize {
        match self {
            Self::Free { len } => len,
            Self::Joined { len, unit_len } => len.div_ceil(unit_len),
            Self::Fixed { len, segment_len, .. } => len.div_ceil(segment_len),
        }
    }

    #[inline]
    pub(super) fn segmentation(self) -> Segmentation {
        let merges_within_segments =
            matches!(self, Self::Fixed { batch_len, segment_len, .. } if segment_len > batch_len);
        Segmentation { segments: self.units(), merges_within_segments }
    }

    /// The same units, where nothing can see their batches.
    #[inline(always)]
    pub(super) fn joined(self) -> Self {
        match self {
            Self::Fixed { len, segment_len, .. } => Self::Joined { len, unit_len: segment_len },
            _ => self,
        }
    }

    /// The batches in `units`.
    #[inline(always)]
    pub(super) fn batches(
        self,
        units: Range<usize>,
        is_direct: bool,
    ) -> impl Iterator<Item = (Range<usize>, Batch)> {
        let (len, unit_len, batch_len, segment_len) = match self {
            // The units of uneven rows outnumber their calls.
            Self::Free { .. } => (usize::MAX, 1, usize::MAX, usize::MAX),
            Self::Joined { len, unit_len } => (len, unit_len, usize::MAX, usize::MAX),
            Self::Fixed { len, batch_len, segment_len } => {
                (len, segment_len, batch_len, segment_len)
            }
        };
        let (mut start, end) =
            (units.start * unit_len, len.min(units.end.saturating_mul(unit_len)));
        let (mut segment, mut done_in_segment) = (units.start, 0);
        std::iter::from_fn(move || {
            let calls = start..start + batch_len.min(end - start);
            let batch = Batch { segment, follows: done_in_segment > 0, is_direct };
            (start, done_in_segment) = (calls.end, done_in_segment + calls.len());
            if done_in_segment == segment_len {
                (segment, done_in_segment) = (segment + 1, 0);
            }
            (!calls.is_empty()).then_some((calls, batch))
        })
    }
}

/// A power of two, so that a body that works in fixed lanes has a remainder only at the very end.
#[inline]
fn default_batch_len(len: usize, visible: bool) -> usize {
    let short = if visible { SHORT_VISIBLE_BATCH } else { SHORT_BATCH };
    let short = len.div_ceil(FEWEST_BATCHES).min(short);
    let ample = len.div_ceil(FEW_BATCHES).min(AMPLE_BATCH);
    short.max(ample).max(len.div_ceil(MANY_BATCHES)).next_power_of_two()
}

fn heavy_parts(len: usize, part_bytes: usize) -> usize {
    let least = LEAST_HEAVY_PARTS.iter().find(|row| len <= row.0).map_or(1, |row| row.1);
    // A power of two, so that the usual numbers of threads end together.
    1 << least.max(len.min(MOST_HEAVY_BYTES) / part_bytes).ilog2()
}

/// The length of `parts` batches that are nearly equal, rounded up for a body's fixed lanes.
fn even_share(len: usize, parts: usize) -> usize {
    let share = len.div_ceil(parts);
    share.next_multiple_of((share / 32).next_power_of_two())
}

/// Shares out calls of unequal size, by giving each a unit for itself and one for each element.
#[derive(Clone, Copy)]
pub(super) struct Weights<F> {
    pub(super) len: usize,
    /// The elements of the calls before this one. It never falls.
    pub(super) before: F,
}

impl<F: Fn(usize) -> usize> Weights<F> {
    pub(super) fn units(&self) -> usize {
        self.first_unit(self.len)
    }

    fn first_unit(&self, call: usize) -> usize {
        (self.before)(call).saturating_add(call)
    }

    /// The calls whose first units are among `units`.
    pub(super) fn calls(&self, units: Range<usize>) -> Range<usize> {
        let start = self.first_call(0, units.start);
        start..if units.end == self.units() { self.len } else { self.first_call(start, units.end) }
    }

    /// The first call, from `low` on, that starts at `unit` or later.
    fn first_call(&self, mut low: usize, unit: usize) -> usize {
        let mut high = self.len;
        while low < high {
            let middle = low.midpoint(high);
            if self.first_unit(middle) < unit { low = middle + 1 } else { high = middle }
        }
        low
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fixed_batches_cover_every_call_once_and_in_order() {
        for len in [0, 1, 63, 64, 65, 1000, 1024, 1025, 5000, 300_000, 1_500_000] {
            let kinds = [(0, 0), (0, 4096), (0, usize::MAX), (1, 0), (3, 0), (64, 0), (!0, 0)];
            for (batch_size, part_bytes) in kinds {
                let tuning = Tuning { batch_size: NonZero::new(batch_size), max_threads: None };
                let costs = PartCosts { per_batch: Some(part_bytes), ..PartCosts::default() };
                let batching = Batching::new(len, tuning, true, Some(costs));
                assert!(batching.units() <= MOST_SEGMENTS);
                let mut next = 0;
                for unit in 0..batching.units() {
                    for (position, (calls, batch)) in
                        batching.batches(unit..unit + 1, false).enumerate()
                    {
                        assert_eq!(calls.start, next);
                        assert!(batch_size == 0 || calls.len() == batch_size || calls.end == len);
                        assert_eq!((batch.segment, batch.follows), (unit, position > 0));
                        assert!(!batch.follows || batching.segmentation().merges_within_segments);
                        next = calls.end;
                    }
                }
                assert_eq!(next, len);
            }
        }
    }

    #[test]
    fn weighted_units_cover_every_call_once() {
        let offsets = [0, 0, 5, 5, 5, 90, 91, 100];
        let weights = Weights { len: offsets.len() - 1, before: |call: usize| offsets[call] };
        for step in 1..=weights.units() {
            let starts = (0..weights.units()).step_by(step);
            let calls =
                starts.flat_map(|unit| weights.calls(unit..weights.units().min(unit + step)));
            assert!(calls.eq(0..weights.len));
        }
    }
}
