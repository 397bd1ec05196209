//! Short loops that follow each other so closely that even to pace them would show.

use std::ops::Range;

use super::history::{self, History};
use super::partition::piece_len;
use crate::clock::Time;
use crate::context::Context;
use crate::events;
use crate::tuning::{FEWEST_PIECES, SLICE_TIME, WORTH_SHARING};

/// A loop that is expected to be one of those.
pub struct Brief {
    expected: Time,
}

impl Brief {
    /// The arguments are as in a [`Loop`](super::Loop), which is for all other loops.
    #[inline(always)]
    pub fn new(site: usize, calls: usize) -> Option<Self> {
        let expected = History::of(site).estimate()?.time_of(calls);
        let is_one_slice = expected <= SLICE_TIME
            || (expected < history::sharing_threshold()
                && Context::with(|context| context.cancellable.is_none()));
        (calls > 0 && is_one_slice && !history::affords_timing() && !events::is_observed())
            .then_some(Self { expected })
    }

    /// Runs all `units`, or only the first if the loop has become long, and returns how many.
    ///
    /// It reads the clock once. The reading of the loop before stands in for a start.
    #[inline(always)]
    pub fn run(self, units: usize, mut body: impl FnMut(Range<usize>)) -> usize {
        let limit = self.expected + WORTH_SHARING;
        let mut piece = 0..piece_len(units, FEWEST_PIECES).min(units);
        loop {
            body(piece.clone());
            if piece.end == units || history::time_since_last_reading() > limit {
                return piece.end;
            }
            piece = piece.end..units;
        }
    }
}
