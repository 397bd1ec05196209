//! Puts each thread's slices inside each other.

use std::cmp::Reverse;

use super::{Interval, Kind, Nanos, Slice, SliceId, ThreadId};

/// Slices deeper than this are only cut short, which bounds the time and the slices that it takes.
const MOST_CROSSING: usize = 32;

fn order(slice: &Slice) -> (ThreadId, Nanos, Reverse<Nanos>) {
    (slice.thread, slice.time.start, Reverse(slice.time.end))
}

/// Spans may cross, as guards can be dropped in any order. A slice that outlasts the one that it
/// began in is cut there, and goes on as a slice of its own. `slices` are in order, and stay so.
fn split_crossing(slices: &mut Vec<Slice>, may_cross: impl Fn(&Slice) -> bool) {
    let mut rests = Vec::new();
    // The innermost is last.
    let mut open: Vec<Slice> = Vec::new();
    let close_until = |open: &mut Vec<Slice>, rests: &mut Vec<Slice>, until: (ThreadId, Nanos)| {
        while let Some((first, end)) = (open.iter().enumerate())
            .map(|(depth, span)| (depth, span.time.end))
            .min_by_key(|&(_, end)| end)
            .filter(|&(_, end)| (open[0].thread, end) <= until)
        {
            open.remove(first);
            // The rests nest with the longest outermost.
            open[first..].sort_by_key(|inner| Reverse(inner.time.end));
            for inner in open[first..].iter().filter(|inner| inner.time.end > end) {
                let time = Interval { start: end, ..inner.time };
                let whole = Slice { amount: 0, parallel: 0, ..*inner };
                rests.push(Slice { time, own: time.len(), is_continued: true, ..whole });
            }
        }
    };
    for span in slices.iter().filter(|slice| may_cross(slice)) {
        close_until(&mut open, &mut rests, (span.thread, span.time.start));
        if open.len() < MOST_CROSSING {
            open.push(*span);
        }
    }
    close_until(&mut open, &mut rests, (ThreadId::MAX, Nanos::MAX));
    if !rests.is_empty() {
        rests.append(slices);
        *slices = rests;
        slices.sort_by_key(order);
    }
}

/// Sorts the slices and gives each its parent. One that would outlast its parent is cut short.
/// Returns the time that spans lose by that.
///
/// Only a span that the recorder has marked, if `has_crossing_span`, can cross a job or a wait.
pub fn nest(slices: &mut Vec<Slice>, has_crossing_span: bool) -> Nanos {
    // Of two that are equally long, the outer is later in the file, because it ended later.
    slices.reverse();
    slices.sort_by_key(order);
    let spans = |slices: &[Slice]| -> Nanos {
        slices.iter().filter(|slice| slice.kind == Kind::Span).map(|span| span.time.len()).sum()
    };
    let whole_time = spans(slices);
    split_crossing(slices, |slice| has_crossing_span || slice.kind == Kind::Span);
    for id in 0..slices.len() {
        let Slice { thread, time, kind, .. } = slices[id];
        let previous = id.checked_sub(1).filter(|&previous| slices[previous].thread == thread);
        let mut outwards =
            std::iter::successors(previous, |&at| slices[at].parent.map(|id| id as usize));
        let Some(parent) = outwards.find(|&at| time.start < slices[at].time.end) else { continue };
        let time = time.clip(slices[parent].time);
        slices[id] = Slice { time, own: time.len(), parent: Some(parent as SliceId), ..slices[id] };
        if kind != Kind::Sleep {
            slices[parent].own -= time.len();
        }
    }
    whole_time.saturating_sub(spans(slices))
}
