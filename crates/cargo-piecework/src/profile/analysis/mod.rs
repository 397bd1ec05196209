//! What can be worked out from a trace. Everything here is a pure function of it.

pub mod frames;
pub mod graph;
pub mod hierarchy;
pub mod load;
pub mod path;
pub mod spread;
mod steps;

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
    pub load: Load,
    pub hierarchy: Hierarchy,
}

impl Analysis {
    pub fn new(trace: Trace) -> Self {
        let frames = frames::split(&trace);
        let paths = || {
            let mut pathfinder = Pathfinder::new(&trace);
            frames.iter().map(|frame| pathfinder.find(frame)).collect()
        };
        let totals = || (Load::new(&trace, whole(&frames)), Hierarchy::new(&trace));
        let (paths, (load, hierarchy)) = side_by_side(paths, totals);
        Self { trace, frames, paths, load, hierarchy }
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
