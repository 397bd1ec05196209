//! Cuts a trace into frames.

use super::spread::Spread;
use crate::profile::trace::{Interval, JobId, Kind, Nanos, SliceId, Trace};

#[derive(Debug)]
pub struct Frame {
    pub time: Interval,
    /// Whether it took over twice the median.
    pub is_slow: bool,
    /// Those that lie in it, even in part, in the trace's order.
    pub slices: Vec<SliceId>,
    /// Those that were scheduled in it, in that order.
    pub jobs: Vec<JobId>,
}

/// Frames run from mark to mark. The time before the first mark and after the last is a frame too
/// if a job or span began in it, so it does not matter at which end of its loop a program marks.
pub fn split(trace: &Trace) -> Vec<Frame> {
    let bounds = bounds(trace);
    let median = Spread::of(bounds.windows(2).map(|ends| ends[1] - ends[0]).collect()).median_ns;
    let frame = |ends: &[Nanos]| Frame {
        time: Interval { start: ends[0], end: ends[1] },
        is_slow: ends[1] - ends[0] > 2 * median,
        slices: Vec::new(),
        jobs: Vec::new(),
    };
    let mut frames: Vec<_> = bounds.windows(2).map(frame).collect();
    let (last, end) = (frames.len() - 1, bounds[bounds.len() - 1]);
    let frame_at = |time| bounds[1..].partition_point(|&end| end <= time).min(last);

    for (slice, id) in trace.slices.iter().zip(0..) {
        if slice.time.start <= end && slice.time.end >= bounds[0] {
            let first = frame_at(slice.time.start);
            let last = frame_at(slice.time.end.saturating_sub(1)).max(first);
            frames[first..=last].iter_mut().for_each(|frame| frame.slices.push(id));
        }
    }
    for (job, id) in trace.jobs.iter().zip(0..) {
        if let Some(time) = job.first_seen() {
            frames[frame_at(time)].jobs.push(id);
        }
    }
    frames
}

/// At least two times.
fn bounds(trace: &Trace) -> Vec<Nanos> {
    let instant = |time| Interval { start: time, end: time };
    let scheduled = trace.jobs.iter().filter_map(|job| job.first_seen()).map(instant);
    let spans = trace.slices.iter().filter(|slice| slice.kind == Kind::Span);
    let begun = scheduled.chain(spans.map(|span| instant(span.time.start))).reduce(Interval::hull);
    let awake = trace.slices.iter().filter(|slice| slice.kind != Kind::Sleep);
    let active = awake.map(|slice| slice.time).chain(begun).reduce(Interval::hull);
    let active = active.unwrap_or_default();

    let mut bounds = trace.marks.clone();
    if let (Some(begun), Some(&first), Some(&last)) = (begun, bounds.first(), bounds.last()) {
        if begun.start < first {
            bounds.insert(0, active.start);
        }
        if begun.end >= last && active.end > last {
            bounds.push(active.end);
        }
    }
    if bounds.len() < 2 { vec![active.start, active.end] } else { bounds }
}
