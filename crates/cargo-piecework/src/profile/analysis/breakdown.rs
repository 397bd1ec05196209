//! Where a frame's time went: all of it, by job, span and wait.

use std::ops::AddAssign;

use serde::Serialize;

use super::frames::Frame;
use super::gaps::{self, Part, Step};
use super::load::Load;
use super::path::CriticalPath;
use super::pulls::{self, Pull};
use crate::profile::trace::{Interval, JobId, Kind, LabelId, Nanos, ThreadId, Trace};

/// What takes under this part of a frame explains nothing, and is not looked into.
pub const MINOR_DIVISOR: Nanos = 200;

/// They add up to the time that they are of.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Parts {
    pub job_ns: Nanos,
    pub queued_ns: Nanos,
    pub waiting_ns: Nanos,
    pub main_ns: Nanos,
}

impl Parts {
    fn of(&mut self, part: Part) -> &mut Nanos {
        match part {
            Part::Job => &mut self.job_ns,
            Part::Queued => &mut self.queued_ns,
            Part::Waiting => &mut self.waiting_ns,
            Part::Main => &mut self.main_ns,
        }
    }

    pub fn to_array(self) -> [Nanos; 4] {
        [self.job_ns, self.queued_ns, self.waiting_ns, self.main_ns]
    }
}

impl AddAssign<&Row> for Parts {
    fn add_assign(&mut self, row: &Row) {
        *self.of(row.longest.part) += row.time;
    }
}

#[derive(Debug)]
pub struct Breakdown {
    /// In the order of their first steps.
    pub rows: Vec<Row>,
    pub pulls: Vec<Pull>,
    /// The time in which a job was queued although a core was free.
    queued_in_vain: Nanos,
}

/// The steps that have one part and one label.
#[derive(Debug)]
pub struct Row {
    pub longest: Step,
    pub start: Nanos,
    pub time: Nanos,
    pub steps: u32,
    /// The job that had the thread or the core during the longest step, if that is time in a queue.
    pub behind: Option<JobId>,
}

impl Row {
    pub fn key(&self) -> (Part, Option<LabelId>) {
        (self.longest.part, self.longest.label)
    }
}

impl Breakdown {
    pub fn new(trace: &Trace, load: &Load, frame: &Frame, path: &CriticalPath) -> Self {
        let mut steps = gaps::steps_backwards(trace, frame, path);
        let pulls = pulls::find(trace, frame, &steps);
        let is_long_queue = |step: &Step| {
            step.part == Part::Queued && step.time.len() > frame.time.len() / MINOR_DIVISOR
        };
        let queues = steps.iter().filter(|step| is_long_queue(step));
        let queued_in_vain = queues.map(|step| load.with_a_free_core(step.time)).sum();

        steps.sort_by_key(|step| (step.part, step.label));
        let row = |steps: &[Step]| {
            let longest = *steps.iter().max_by_key(|step| step.time.len())?;
            let queued = longest.job.filter(|_| is_long_queue(&longest));
            Some(Row {
                longest,
                start: steps.last()?.time.start,
                time: steps.iter().map(|step| step.time.len()).sum(),
                steps: steps.len() as u32,
                behind: queued.and_then(|job| ahead_of(trace, load, job, longest.time)),
            })
        };
        let alike = steps.chunk_by(|a, b| (a.part, a.label) == (b.part, b.label));
        let mut rows: Vec<_> = alike.filter_map(row).collect();
        rows.sort_by_key(|row| row.start);
        Self { rows, pulls, queued_in_vain }
    }

    pub fn parts(&self) -> Parts {
        let mut parts = Parts::default();
        self.rows.iter().for_each(|row| parts += row);
        parts
    }

    /// A time that no further core would have shortened.
    pub fn beyond_cores(&self) -> Nanos {
        let parts = self.parts();
        parts.waiting_ns + parts.main_ns.max(self.queued_in_vain)
    }
}

/// The job that was running halfway through `job`'s time in the queue: on the thread that took `job`
/// in the end, or else, if no core was free, the longest on any thread.
fn ahead_of(trace: &Trace, load: &Load, job: JobId, queued: Interval) -> Option<JobId> {
    let running_on = |thread| {
        let (innermost, _) = trace.open_before(thread, queued.start.midpoint(queued.end) + 1);
        trace.enclosing_job(innermost.filter(|&id| trace.slice(id).kind != Kind::Sleep))
    };
    let first = trace.stretches(trace.job(job)).min_by_key(|stretch| stretch.time.start)?;
    running_on(first.thread).or_else(|| {
        let all = (0..trace.threads.len() as ThreadId).filter_map(running_on);
        let longest = all.max_by_key(|&job| trace.job(job).run.map(Interval::len));
        longest.filter(|_| load.with_a_free_core(queued) < queued.len() / 2)
    })
}
