//! Where a parallel job's batches begin and end.
//!
//! `#[batch]` bodies and gathers can see the boundaries, so for them these depend on the job's
//! length and its `batch_size` and on nothing else. Changing a constant here changes the bits of
//! users' float sums, though never from one run of a build to another.

use std::num::NonZero;
use std::ops::Range;

use crate::args::Batch;

/// A short job has up to this many batches, so that a few heavy calls still spread over the cores.
const FEW_BATCHES: usize = 64;
/// A long job has up to this many. More would only lengthen the merge.
const MANY_BATCHES: usize = 256;
/// Between the two, batches stay at this length.
const AMPLE_BATCH: usize = 4096;
/// Bounds a gather's memory when `batch_size` is small.
const MOST_GROUPS: usize = 1024;

/// The options that only parallel jobs have.
#[derive(Clone, Copy, Default)]
pub struct Tuning {
    pub(super) batch_size: Option<NonZero<usize>>,
    pub(super) max_threads: Option<NonZero<usize>>,
}

/// Divides a job's calls into the units that the scheduler hands to threads.
#[derive(Clone, Copy)]
pub(super) enum Batching {
    /// A unit is a call, and any run of units is a batch.
    Free { len: usize },
    /// A unit is a group of batches of one length.
    Fixed { len: usize, batch_len: usize, group_len: usize },
}

impl Batching {
    #[inline]
    pub(super) fn new(len: usize, tuning: Tuning, visible: bool, gathers: bool) -> Self {
        let batch_len = match tuning.batch_size {
            Some(size) => size.get(),
            None if visible || gathers => default_batch_len(len),
            None => return Self::Free { len },
        };
        let per_group = if gathers { len.div_ceil(batch_len).div_ceil(MOST_GROUPS) } else { 1 };
        Self::Fixed { len, batch_len, group_len: batch_len.saturating_mul(per_group.max(1)) }
    }

    #[inline]
    pub(super) fn units(self) -> usize {
        match self {
            Self::Free { len } => len,
            Self::Fixed { len, group_len, .. } => len.div_ceil(group_len),
        }
    }

    #[inline]
    pub(super) fn is_fixed(self) -> bool {
        matches!(self, Self::Fixed { .. })
    }

    pub(super) fn merges_within_groups(self) -> bool {
        matches!(self, Self::Fixed { batch_len, group_len, .. } if group_len > batch_len)
    }

    /// The batches in `units`, which is a single unit if batches are fixed.
    #[inline]
    pub(super) fn batches(
        self,
        units: Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, Batch)> {
        let (calls, step) = match self {
            Self::Free { .. } => (units.clone(), usize::MAX),
            Self::Fixed { len, batch_len, group_len } => {
                debug_assert_eq!(units.len(), 1);
                let start = units.start * group_len;
                (start..start + group_len.min(len - start), batch_len)
            }
        };
        let mut start = calls.start;
        std::iter::from_fn(move || {
            let range = start..start + step.min(calls.end - start);
            let batch = Batch { group: units.start, follows: start > calls.start };
            start = range.end;
            (!range.is_empty()).then_some((range, batch))
        })
    }
}

/// A power of two, so that a body that works in fixed lanes has a remainder only at the very end.
fn default_batch_len(len: usize) -> usize {
    let ample = len.div_ceil(FEW_BATCHES).min(AMPLE_BATCH);
    ample.max(len.div_ceil(MANY_BATCHES)).next_power_of_two()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fixed_batches_cover_every_call_once_and_in_order() {
        for len in [0, 1, 63, 64, 65, 1000, 1024, 1025, 5000, 300_000] {
            for batch_size in [0, 1, 3, 64, usize::MAX] {
                let tuning = Tuning { batch_size: NonZero::new(batch_size), max_threads: None };
                let batching = Batching::new(len, tuning, true, true);
                assert!(batching.units() <= MOST_GROUPS);
                let mut next = 0;
                for unit in 0..batching.units() {
                    for (position, (calls, batch)) in batching.batches(unit..unit + 1).enumerate() {
                        assert_eq!(calls.start, next);
                        assert!(batch_size == 0 || calls.len() == batch_size || calls.end == len);
                        assert_eq!((batch.group, batch.follows), (unit, position > 0));
                        assert!(!batch.follows || batching.merges_within_groups());
                        next = calls.end;
                    }
                }
                assert_eq!(next, len);
            }
        }
    }
}
