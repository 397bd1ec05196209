//! A loop's range, cut into a lane for each thread.
//!
//! A thread starts in the lane of its own index, so from one stage to the next it tends to get the
//! elements that are in its cache. When its lane is empty it goes on to the others. A lane is a
//! cursor that only moves forward, and a chunk belongs to the thread that moved it.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use crate::blocks::{Blocks, PooledVec};
use crate::sync::{AtomicUsize, Padded};

/// Four of the widest vectors of `f32`: a chunk of whole multiples has no scalar tail.
const VECTOR_STRIDE: usize = 64;

/// Rounds a count of units down to whole vector strides, if it is large enough to have any.
#[inline]
pub(super) fn round_to_vectors(units: usize) -> usize {
    if units >= VECTOR_STRIDE { units - units % VECTOR_STRIDE } else { units }
}

struct Lane {
    next: AtomicUsize,
    end: usize,
}

pub(super) struct Lanes(PooledVec<Padded<Lane>>);

impl Lanes {
    pub(super) fn new(units: Range<usize>, count: usize) -> Self {
        let mut lanes = PooledVec::with_capacity_in(count, Blocks);
        let mut start = units.start;
        for remaining_lanes in (1..=count).rev() {
            let share = (units.end - start) / remaining_lanes;
            let end = start + if remaining_lanes == 1 { share } else { round_to_vectors(share) };
            lanes.push(Padded(Lane { next: AtomicUsize::new(start), end }));
            start = end;
        }
        Self(lanes)
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    /// Takes a chunk from a lane. `size` is told how many units are left there, and says how many
    /// to take.
    pub(super) fn take(&self, lane: usize, size: impl Fn(usize) -> usize) -> Option<Range<usize>> {
        let Lane { next, end } = &*self.0[lane];
        let mut chunk = 0..0;
        let advance = |start: usize| {
            let left = end - start;
            chunk = start..start + round_to_vectors(size(left)).max(1).min(left);
            (left > 0).then_some(chunk.end)
        };
        // The cursor hands out indexes and publishes nothing: the loop's record orders the data.
        next.fetch_update(Relaxed, Relaxed, advance).ok().map(|_| chunk)
    }
}
