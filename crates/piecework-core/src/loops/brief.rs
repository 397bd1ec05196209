//! Short loops that follow each other so closely that even to pace them would show.

use std::ops::Range;

use super::history::{self, History};
use super::partition::piece_len;
use crate::context::Context;
use crate::events;
use crate::tuning::{FEWEST_PIECES, SLICE_TIME, WORTH_SHARING};

/// Runs the first `units` of such a loop, or all of them, and returns how many. For any other loop it
/// returns 0. The arguments are as in a [`Loop`](super::Loop), which is for the rest.
///
/// It reads the clock once, after the first piece, in case the loop has become long. The reading of
/// the loop before stands in for a start.
#[inline(always)]
pub fn run_if_brief(
    site: usize,
    units: usize,
    calls: usize,
    mut body: impl FnMut(Range<usize>),
) -> usize {
    let Some(estimate) = History::of(site).estimate() else { return 0 };
    let expected = estimate.time_of(calls);
    let is_brief = expected <= SLICE_TIME
        || (expected < WORTH_SHARING && Context::with(|context| context.cancellable.is_none()));
    if !is_brief || history::affords_timing() || events::is_observed() {
        return 0;
    }
    let mut piece = 0..piece_len(units, FEWEST_PIECES).min(units);
    loop {
        body(piece.clone());
        if piece.end == units || history::time_since_last_reading() > expected + WORTH_SHARING {
            return piece.end;
        }
        piece = piece.end..units;
    }
}
