//! What can be worked out from a trace. Everything here is a pure function of it.

pub mod breakdown;
pub mod frames;
pub mod gaps;
pub mod graph;
pub mod hierarchy;
pub mod load;
pub mod path;
pub mod pulls;
pub mod spread;
mod steps;

use std::ops::Range;

use breakdown::Breakdown;
use frames::Frame;
use hierarchy::Hierarchy;
use load::Load;
use path::{CriticalPath, Pathfinder};

use super::concurrency::side_by_side;
use super::trace::{Interval, Nanos, Trace};

#[derive(Debug)]
pub struct Analysis {
    pub trace: Trace,
    /// Never empty, and each starts where the one before ends.
    pub frames: Vec<Frame>,
    /// One for each frame.
    pub paths: Vec<CriticalPath>,
    /// Likewise.
    pub breakdowns: Vec<Breakdown>,
    pub load: Load,
    pub hierarchy: Hierarchy,
}

impl Analysis {
    pub fn new(trace: Trace) -> Self {
        let frames = frames::split(&trace);
        let paths = || -> Vec<_> {
            let mut pathfinder = Pathfinder::new(&trace);
            frames.iter().map(|frame| pathfinder.find(frame)).collect()
        };
        let totals = || (Load::new(&trace, whole(&frames)), Hierarchy::new(&trace));
        let (paths, (load, hierarchy)) = side_by_side(paths, totals);
        let explain = |range: Range<usize>| -> Vec<_> {
            range.map(|at| Breakdown::new(&trace, &load, &frames[at], &paths[at])).collect()
        };
        let (half, all) = (frames.len() / 2, frames.len());
        let (mut breakdowns, rest) = side_by_side(|| explain(0..half), || explain(half..all));
        breakdowns.extend(rest);
        Self { trace, frames, paths, breakdowns, load, hierarchy }
    }

    /// The frame that `time` lies in, or else the nearest.
    pub fn frame_at(&self, time: Nanos) -> usize {
        self.frames[1..].partition_point(|frame| frame.time.start <= time)
    }

    /// The least that a frame could have taken on any number of cores. That is not known if much of it
    /// is forks: a trace has only those that another thread took.
    pub fn least_time(&self, frame: usize) -> Option<Nanos> {
        let (time, breakdown) = (self.frames[frame].time, &self.breakdowns[frame]);
        let is_fork = |label| matches!(&*self.trace.label(label).name, "join" | "rayon");
        let forks = breakdown.rows.iter().filter(|row| row.longest.label.is_some_and(is_fork));
        let without_work = time.len().saturating_sub(self.load.work(time));
        (forks.map(|row| row.time).sum::<Nanos>() <= time.len() / 20)
            .then(|| self.paths[frame].span.max(without_work).max(breakdown.beyond_cores()))
    }

    /// From the start of the first frame to the end of the last.
    pub fn window(&self) -> Interval {
        whole(&self.frames)
    }

    pub fn per_frame(&self, total: Nanos) -> Nanos {
        total / self.frames.len() as Nanos
    }

    /// `total` as a fraction of all frames' time.
    pub fn share(&self, total: Nanos) -> f64 {
        ratio(total, self.window().len()).unwrap_or(0.0)
    }
}

fn whole(frames: &[Frame]) -> Interval {
    frames[0].time.hull(frames[frames.len() - 1].time)
}

/// Rounded to the digits that a measurement can bear.
pub fn ratio(numerator: Nanos, denominator: Nanos) -> Option<f64> {
    (denominator > 0).then(|| (numerator as f64 / denominator as f64 * 1e4).round() / 1e4)
}
